from playwright.sync_api import expect

import ordersketch_core as osk
from benchmarks.releases import write_omop
from benchmarks.synthetic import synthetic


def test_unclear_columns_are_asked_about(visitor, tmp_path):
    (tmp_path / "ward.csv").write_text("What we call it;Goes with\nFlu;Infection\nMeasles;Infection\n")
    visitor.upload(tmp_path / "ward.csv")
    visitor.sees("Say which column holds the concepts")
    for role, header in [("Name of the concept", "What we call it"), ("Its broader concepts", "Goes with")]:
        visitor.main.get_by_test_id("stMultiSelect").filter(has_text=role).get_by_role("combobox").first.click()
        visitor.page.get_by_role("option", name=header).click()
        visitor.page.keyboard.press("Escape")
        visitor.settle()
    visitor.click("Open this table")
    visitor.sees_figure("Links", "2")


def test_a_release_is_opened_by_path_and_an_export_says_what_it_leaves_out(visitor, tmp_path):
    (folder := tmp_path / "athena").mkdir()
    write_omop(synthetic(200), folder)
    visitor.option("Large release, or another language")
    visitor.type("Path of a file or folder on this computer", str(folder))
    visitor.click("Open these vocabularies")
    visitor.sees_figure("Concepts", f"{len(osk.read(folder)):,}")
    visitor.go("Download")
    visitor.select("Format of the ontology", "Excel")
    expect(visitor.main).to_contain_text("cannot hold everything")
    assert len(osk.read(visitor.download("Download the ontology"))) == len(osk.read(folder))
