from playwright.sync_api import expect

import ordersketch_core as osk
from benchmarks.releases import write_omop
from benchmarks.synthetic import synthetic
from tests.files.formats.test_table_reading import workbook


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


def test_the_sheet_and_the_separator_are_chosen(visitor, tmp_path):
    def add_sheet(sheet):
        newer = sheet.parent.create_sheet("Newer")
        for row in (["Term", "Parent", "Synonyms"], ["Rash", None, None], ["Zoster", "Rash", "Shingles, Zona"]):
            newer.append(row)

    (tmp_path / "terms.xlsx").write_bytes(workbook([["Term", "Parent"], ["Old", None]], add_sheet))
    visitor.upload(tmp_path / "terms.xlsx")
    visitor.select("Sheet", "Newer")
    visitor.sees("2 concepts and 1 link")
    visitor.select("Between several values in a cell", "Commas")
    visitor.click("Open this table")
    visitor.sees_figure("Synonyms", "2")


def test_rows_above_the_header_stay_when_a_column_is_changed(visitor, tmp_path):
    (tmp_path / "sorted.csv").write_text("A1,Gout,M\ncode,name,parent\nM,Arthritis,\nM2,Lupus,M\n")
    visitor.upload(tmp_path / "sorted.csv")
    visitor.main.get_by_test_id("stMultiSelect").filter(has_text="Its broader").get_by_label("Clear all").click()
    visitor.sees("3 concepts and 0 links")
    visitor.option("The rows above it are only titles")
    visitor.sees("2 concepts and 0 links")


def test_nesting_is_offered(visitor, tmp_path):
    (tmp_path / "drugs.csv").write_text("code,name\nN02,Analgesics\nN02A,Opioids\nN02AA01,Morphine\n")
    visitor.upload(tmp_path / "drugs.csv")
    visitor.sees("3 concepts and 0 links")
    expect(visitor.main).not_to_contain_text("--column")
    visitor.option("Put each code under the code that it starts with, as A01.1 under A01")
    visitor.click("Open this table")
    visitor.sees_figure("Links", "2")


def test_the_reading_of_notes_pairs_and_counts_can_be_changed(visitor, tmp_path):
    (tmp_path / "notes.csv").write_text("Ward,Written\nEast,Has asthma\nWest,Has a fever\n")
    (tmp_path / "pairs.csv").write_text("disease,asthma,yes\nasthma,fever,no\nhorse,zebra,no\n")
    (tmp_path / "counts.csv").write_text("What,Seen\nAsthma,3\nFever,1\n")
    visitor.page.set_viewport_size({"width": 1280, "height": 1200})  # a list of choices closes if the page scrolls
    visitor.click("Open the clean sample")
    visitor.go("Notes")
    visitor.option("Upload many")
    visitor.upload(tmp_path / "notes.csv")
    visitor.sees("3 notes")
    visitor.select("The columns are named in", "Row 1")
    visitor.leave_and_return("Notes")
    visitor.sees("2 notes")

    visitor.go("Embeddings")
    visitor.tab("Your own pairs")
    visitor.upload(tmp_path / "pairs.csv")
    visitor.select("The narrower term", "2")
    visitor.select("The broader term", "1")
    visitor.sees("row 3 (“zebra”)")

    visitor.go("Similarity")
    visitor.option("Weigh concepts by your own counts or annotations")
    visitor.upload(tmp_path / "counts.csv")
    visitor.select("How often it occurs", "Seen")
    visitor.sees("are weighed by your own file")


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
