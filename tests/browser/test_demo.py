import time

from playwright.sync_api import expect

import ordersketch_core as osk
from ordersketch_core.base import limits
from ordersketch_core.workspace.library import Library
from tests.browser.driver import Visitor, serving
from tests.support import SAMPLE


def is_emptied(folder):
    """Whether the visitors' folders go, once the server has noticed that they left."""
    for _ in range(600):
        if not any(folder.glob("ordersketch-demo-*")):
            return True
        time.sleep(0.1)
    return False


def with_limits(**values):
    imports = "from ordersketch_core import cli; from ordersketch_core.base import limits"
    return f"{imports}; vars(limits).update({values}); cli.main()"


def test_ten_visitors_never_see_each_others_data_or_the_hosts(browser, home, tmp_path, monkeypatch):
    private = Library.of_user().create("Private list", osk.read(SAMPLE))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with serving(home, "--demo", script=with_limits(DEMO_GRACE_SECONDS=1)) as address:
        visitors = [Visitor(browser, f"{address}/add?workspace={private.path.stem}") for _ in range(10)]
        for number, visitor in enumerate(visitors):
            visitor.type("Your name, to sign edits", f"Visitor {number}")
            visitor.type("Name of the new concept", f"Secret {number}")
            visitor.select("It is a kind of", "Nothing")
        for visitor in visitors:
            visitor.button("Add concept").click()
        for number, visitor in enumerate(visitors):
            visitor.sees(f"Added “Secret {number}” as a top concept.")
            visitor.go("Home")
            visitor.sees_figure("Concepts", "290")
        first = visitors[0]
        for words in ("Private list", "Download a public", "Path of a file"):
            expect(first.page.get_by_text(words)).to_have_count(0)
        first.sees(f"{limits.DEMO_UPLOAD_MEGABYTES}MB")
        histories = [osk.Workspace.open(path).history() for path in tmp_path.glob("ordersketch-demo-*/*.ordersketch")]
        assert sorted(history[["who", "what"]].to_numpy().tolist() for history in histories) == [
            [[f"Visitor {number}", f"Added “Secret {number}” as a top concept"]] for number in range(10)
        ]
        for visitor in visitors:
            visitor.page.context.close()
        assert is_emptied(tmp_path)
    assert sorted(path.name for path in home.iterdir()) == ["server.log", "workspaces"]


def test_the_demo_turns_away_one_visitor_too_many(browser, home, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with serving(home, "--demo", script=with_limits(DEMO_VISITORS=1, DEMO_GRACE_SECONDS=1)) as address:
        first, late = Visitor(browser, address), browser.new_page()
        late.goto(address)
        expect(late.get_by_text("The demo is full")).to_be_visible()
        first.page.context.close()
        assert is_emptied(tmp_path)
        late.reload()
        expect(late.get_by_text("Loops to review").first).to_be_visible()
        late.close()


def test_a_visitors_work_outlasts_a_dropped_connection_and_a_reload(browser, home):
    with serving(home, "--demo") as address:
        visitor = Visitor(browser, address)
        visitor.page.add_init_script(
            "window.WebSocket = class extends WebSocket { constructor(...all) { super(...all); window.socket = this } }"
        )
        visitor.page.reload()
        visitor.click("Repair the loops")
        visitor.click("Remove the link")
        with visitor.page.expect_websocket():
            visitor.page.evaluate("window.socket.close()")
        visitor.settle(1500)
        visitor.go("Home")
        visitor.sees_figure("Loops to review", "3")
        visitor.page.reload()
        visitor.sees_figure("Loops to review", "3")


def test_only_the_demo_may_listen_further(run):
    assert run("app", "--host", "127.0.0.2")[0] == run("app", "--demo", SAMPLE)[0] == 2
