import pytest
from playwright.sync_api import expect

from tests.browser.driver import Visitor, serving
from tests.support import HOSTILE_LABEL


def press(visitor, *keys, gap=0):
    visitor.page.wait_for_timeout(700)  # as long as it takes to read a text
    for key in keys:
        visitor.page.keyboard.press(key)
        visitor.page.wait_for_timeout(gap)
    visitor.settle(500)


def shows(visitor, text):
    expect(visitor.main.get_by_role("heading", level=2)).to_have_text(text)


def paste(visitor, *texts):
    visitor.click("Open the clean sample")
    visitor.go("Map terms")
    visitor.click("Paste a list")
    visitor.type_and_press("One text on each line", "\n".join(texts), "Map these texts")
    visitor.sees("Review them one by one")


def test_the_keyboard_is_enough(visitor):
    texts = ["chest infection", "fall at home", "sugar diabetes", "measles pna", HOSTILE_LABEL]
    paste(visitor, "COPD", "copd", *texts)
    press(visitor, "Enter")
    shows(visitor, "chest infection")
    press(visitor, "Enter")  # no doubtful guess is chosen for the person
    press(visitor, "/")
    visitor.page.keyboard.type("respiratory tract inf")  # these letters are keys too
    visitor.settle(600)
    press(visitor, "Enter", "1")
    visitor.leave_and_return("Map terms")
    press(visitor, "b")
    visitor.sees("Mapped “chest infection” to the broader concept “Respiratory tract infection”")
    press(visitor, "s")
    shows(visitor, "sugar diabetes")
    press(visitor, "x")
    press(visitor, "u")
    press(visitor, "ArrowDown", "y")
    visitor.sees("Added the synonym “sugar diabetes” to “Diabetes mellitus”")
    press(visitor, "1", "n")
    expect(visitor.field("Name of the new concept")).to_be_focused()
    visitor.field("Name of the new concept").fill("Measles pneumonia")
    press(visitor, "Enter")
    shows(visitor, HOSTILE_LABEL)
    press(visitor, "x")
    shows(visitor, "fall at home")
    press(visitor, "x")
    press(visitor, "Enter")
    visitor.sees("6 distinct texts: 3 exact, 1 broader, 2 no match.")
    assert "Measles pneumonia,exact" in visitor.download("Your table with codes (CSV)").read_text("utf-8")
    for name in ("Your table with codes (Excel)", "SSSOM", "FHIR ConceptMap"):
        assert visitor.download(name).stat().st_size

    visitor.tab("Decided")
    visitor.type("Find a text or a concept", "CHEST")
    visitor.click("Change")
    shows(visitor, "chest infection")
    press(visitor, "1", "Enter")
    visitor.tab("Decided")
    visitor.sees("Pneumonia")
    visitor.click("Withdraw")
    visitor.sees("5 of 6 decided")


def test_a_double_press_decides_one_text(visitor):
    paste(visitor, "COPD", "Gout", "Asthma", "Stroke", "Fever", "Cough", "Anemia")
    press(visitor, "o")
    shows(visitor, "COPD")
    for done, (key, gap) in enumerate([("Enter", 0), ("Enter", 300), ("x", 500)], 1):
        press(visitor, key, key, gap=gap)
        visitor.sees(f"{done} of 7 decided")
    for done, gap in enumerate([30, 400], 4):
        visitor.page.wait_for_timeout(700)
        visitor.double_click("X No match", gap)
        visitor.sees(f"{done} of 7 decided")
    visitor.tab("Decided")
    press(visitor, "x")
    visitor.go("History")
    press(visitor, "x")
    visitor.go("Map terms")
    visitor.sees("5 of 7 decided")


@pytest.mark.parametrize("width", [820, 1280])
def test_the_sample_in_a_demo_fits_the_window(browser, home, width):
    with serving(home, "--demo") as address:
        visitor = Visitor(browser, address, width)
        visitor.go("Map terms")
        visitor.click("Try the sample table")
        visitor.sees("Review them one by one")
        press(visitor, "Enter")
        shows(visitor, "chest infection")
        expect(visitor.main.get_by_role("radio").nth(4)).to_be_in_viewport(ratio=1)
        assert visitor.main.evaluate("main => main.scrollWidth <= main.clientWidth")


def test_only_decided_texts_reach_a_file_log_or_address(browser, home, tmp_path, monkeypatch):
    secret = "Quenneville"
    rows = f"{secret},COPD\n{secret},Mr {secret} fell\n{secret},podagra attack\n"
    (tmp_path / "visits.csv").write_text("Patient,Diagnosis\n" + rows * 30_000)
    (tmp_path / f"{secret}.csv").write_text("Patient,Diagnosis\n1,a\n2,b,c\n3,d\n")
    (scratch := home / "scratch").mkdir(parents=True)
    monkeypatch.setenv("TMPDIR", str(scratch))
    with serving(home) as address:
        visitor = Visitor(browser, address)
        visitor.click("Open the clean sample")
        visitor.go("Map terms")
        untouched = scratch.stat().st_mtime_ns
        visitor.upload(tmp_path / f"{secret}.csv")
        visitor.sees("not every row can be read")
        visitor.upload(tmp_path / "visits.csv")
        visitor.leave_and_return("Map terms")
        visitor.sees("3 distinct texts in 90,000 rows")
        visitor.click("Map these texts")
        visitor.sees("Accept 1 sure text")
        press(visitor, "Enter")
        shows(visitor, f"Mr {secret} fell")
        press(visitor, "s")
        press(visitor, "x")
        visitor.tab("Download")
        assert secret in visitor.download("Your table with codes (CSV)").read_text("utf-8")
        assert secret not in visitor.download("SSSOM").read_text("utf-8")
        assert scratch.stat().st_mtime_ns == untouched
        addresses = [*visitor.requests, visitor.page.url, visitor.page.evaluate("JSON.stringify(localStorage)")]
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"podagra attack" in stored
    assert secret.lower().encode() not in (stored + "".join(addresses).encode()).lower()
