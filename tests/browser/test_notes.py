from playwright.sync_api import expect

from tests.browser.driver import Visitor, serving
from tests.support import HOSTILE_LABEL


def test_notes_are_tagged_asked_about_and_exported(visitor):
    visitor.click("Open the clean sample")
    visitor.go("Notes")
    visitor.click("Sample notes")
    expect(visitor.main.locator("mark.osk-relative")).to_have_text("asthma")
    visitor.tab("Ask")
    visitor.type("Which notes mention any kind of…", "heart disease")
    visitor.sees("a kind of Heart disease: 2 of 4.")
    visitor.sees("Myocardial infarction → Ischemic heart disease → Heart disease")
    visitor.click("about a relative")
    visitor.sees("3 of 4.")
    visitor.main.get_by_title("Read this note").last.click()
    visitor.sees_chosen("Show the note", "4")
    visitor.tab("Export")
    assert "Heart attack" in visitor.download("Download the mentions").read_text("utf-8")
    assert visitor.download("Download a vector for each note").stat().st_size


def test_an_answer_shows_its_sentence_and_what_related_terms_would_add(visitor):
    visitor.click("Open the clean sample")
    visitor.go("Notes")
    visitor.type("Note", "Seen today. Known CHF since May.")
    visitor.tab("Ask")
    visitor.type("Which notes mention any kind of…", "haert disease")
    visitor.select("Which notes mention any kind of…: matches", "Near match: Heart disease")
    visitor.sees("Related terms (“CHF”) would find 1 more note.")
    visitor.click("Count those too")
    expect(visitor.main.get_by_role("cell", name="Known CHF since May.")).to_be_visible()


def test_a_phrase_chosen_in_a_note_becomes_a_concept(visitor):
    visitor.click("Open the clean sample")
    visitor.go("Notes")
    visitor.type("Note", f"Legionellosis {HOSTILE_LABEL}")
    visitor.sees(HOSTILE_LABEL)
    visitor.main.locator(".osk-note").dblclick(position={"x": 20, "y": 12})
    expect(visitor.page.get_by_label("Name of the new concept")).to_have_value("Legionellosis")
    visitor.type("Name of the new concept", "heart attacks")
    visitor.sees("This seems to exist already: Myocardial infarction")
    visitor.type("Name of the new concept", "Legionellosis pneumonia")
    visitor.select("It is a kind of", "pneumonia")
    visitor.click("Add concept")
    visitor.type("Note", "Legionellosis pneumonia")
    visitor.tab("Ask")
    visitor.type("Which notes mention any kind of…", "Lung disease")
    visitor.sees("1 of 1.")


def test_patient_text_reaches_no_file_log_or_address(browser, home, tmp_path, monkeypatch):
    secret = "Quenneville"
    (tmp_path / "notes.csv").write_text(
        "text\n" + f"Mr {secret} has asthma and nothing else to report today\n" * 40_000
    )
    (scratch := home / "scratch").mkdir(parents=True)
    monkeypatch.setenv("TMPDIR", str(scratch))
    with serving(home) as address:
        visitor = Visitor(browser, address)
        visitor.click("Open the clean sample")
        visitor.go("Notes")
        visitor.type("Note", f"Mr {secret} has a fever")
        visitor.click("fever")
        visitor.go("Notes")
        untouched = scratch.stat().st_mtime_ns
        visitor.click("Upload many")
        visitor.upload(tmp_path / "notes.csv")
        visitor.sees("40,000 notes")
        visitor.sees(secret)
        assert scratch.stat().st_mtime_ns == untouched
        addresses = [
            *visitor.requests,
            visitor.page.url,
            visitor.page.evaluate("JSON.stringify(localStorage)"),
        ]
    assert secret not in "".join(addresses)
    assert not [path for path in home.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()]
