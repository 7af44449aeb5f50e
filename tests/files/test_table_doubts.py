"""Each row is used or named, and each doubtful reading can be changed."""

import json

import pytest

import ordersketch_core as osk
from ordersketch_core.base.errors import ColumnsUnclearError, ReadError, UsageError
from ordersketch_core.files.reading import read_bytes
from tests.files.formats.test_table_reading import links, table, told, workbook

SORTED = "A1,Gout,M\nB2,Lupus,M\ncode,name,parent\nM,Rheumatic disease,\n"


def read(text, **options):
    return read_bytes("t.csv", text.encode(), **options)


def synonyms(ontology):
    return ontology.synonyms["synonym"].tolist()


def test_rows_that_were_sorted_above_the_header_are_read():
    ontology = read(SORTED)
    assert links(ontology) == {("Gout", "Rheumatic disease"), ("Lupus", "Rheumatic disease")}
    assert told(ontology.notices) == [("assumed", 2, ("row 1", "row 2"))]


def test_the_header_row_can_be_stated():
    ontology = read(SORTED, header_row=3)
    assert (len(ontology), told(ontology.notices)) == (1, [("assumed", 2, ("row 1", "row 2"))])
    assert "code" in read(SORTED, header_row=0, columns={"id": 1, "parents": 3}).ids.to_pylist()
    with pytest.raises(ReadError, match="row 9"):
        read(SORTED, header_row=9)
    with pytest.raises(UsageError):
        read(SORTED, header_row="3")


def test_a_concept_named_like_a_header_is_none():
    content = workbook([["Our terms"], [], ["Illness", None], ["Disease", "Illness"], ["Gout", "Disease"]])
    with pytest.raises(ColumnsUnclearError):
        table(content)
    ontology = table(content, label="1", parents="2")
    assert links(ontology) == {("Disease", "Illness"), ("Gout", "Disease")}
    assert [notice.places for notice in ontology.notices] == [("row 1",), ("row 3",)]


def test_a_repeated_header_and_a_last_line_with_no_end_are_named():
    ontology = read("id,parents\nT:1,\nid,parents\nT:12,\nT:13,T:1")
    assert told(ontology.notices) == [("info", 1, ("row 3",)), ("assumed", 1, ("row 5",))]


def test_stray_quotes_do_not_swallow_rows_unseen():
    text = 'id,label,parents\n1,Kit,\n2,"Needle,1\n3,Swab,1\n4,Tape 2",1\n'
    assert told(read(text).notices) == [("assumed", 1, ("row 3",))]
    with pytest.raises(ReadError, match="line 3"):
        read(text.replace(",", "\t"))


def test_a_cell_may_hold_an_obo_stanza():
    assert read('id,parents,definition\na,,"Like so:\n[Term]\nid: b"\n').ids.to_pylist() == ["a"]


def test_a_mistyped_parent_is_named_with_its_row():
    ontology = table("Rash,Goes with\nEczema,\nAtopic eczema,Eczemma\n", label="Rash", parents="Goes with")
    assert ontology.concepts["placeholder"].tolist() == [False, False, True]
    assert told(ontology.notices)[0] == ("placeholder", 1, ("row 3",))
    assert "Did you mean “Eczema”" in ontology.notices[0]


def test_a_workbook_keeps_the_zeros_that_it_shows():
    def show_zeros(sheet):
        sheet["A2"].number_format, sheet["A3"].number_format, sheet["B3"].number_format = "0000", "0.00", "0000"

    ontology = table(workbook([["id", "parent"], [42, None], [250.1, 42]], show_zeros))
    assert links(ontology) == {("250.10", "0042")}


def test_a_sheet_is_chosen(run, tmp_path):
    def add_sheet(sheet):
        newer = sheet.parent.create_sheet("Newer")
        for row in (["Term", "Parent"], ["Gout", "Arthritis"]):
            newer.append(row)

    (path := tmp_path / "t.xlsx").write_bytes(workbook([["Term", "Parent"], ["Podagra", None]], add_sheet))
    assert "--sheet" in run("check", path)[2]
    assert "Arthritis" in run("hypernyms", path, "Gout", "--sheet", "Newer")[1]
    options = osk.Workspace.create(tmp_path / "w", osk.read(path, sheet="Newer")).ontology.source.options
    assert links(osk.read(path, **json.loads(json.dumps(options)))) == {("Gout", "Arthritis")}
    with pytest.raises(ReadError, match="no sheet “Old”"):
        osk.read(path, sheet="Old")


@pytest.mark.parametrize(
    ("cell", "separator", "values"),
    [
        ("Shingles; Zona", None, ["Shingles", "Zona"]),
        ("Shingles; Zona", "|", ["Shingles; Zona"]),
        ("Diabetes mellitus, type 2", None, ["Diabetes mellitus, type 2"]),
        ("DNP,2,4-dinitrophenol", ",", ["DNP", "2,4-dinitrophenol"]),
        ("a|b; c", None, ["a", "b; c"]),
    ],
)
def test_the_separator_within_a_cell(cell, separator, values):
    ontology = read(f'id,label,parents,synonyms\n1,A,,"{cell}"\n', separator=separator)
    assert synonyms(ontology) == values
    assert told(ontology.notices) == ([] if separator else [("assumed", 1, ("row 2",))])


def test_commas_part_parents_that_are_known_or_nearly_so():
    text = 'name,parent\nEczema,\nViral rash,\nA,"Eczema, Viral rsh"\nB,"Eczema, unspecified"\n'
    assert links(read(text)) == {("A", "Eczema"), ("A", "Viral rsh"), ("B", "Eczema, unspecified")}
    assert ("A", "Eczema, Viral rsh") in links(read(text, separator="|"))


def test_a_command_names_the_option(run, tmp_path):
    (tmp_path / "t.csv").write_text("Our list\ncode,name,synonyms\nA1,Gout,a; b\nA1.1,Tophus,\n")
    said = run("check", tmp_path / "t.csv")[2]
    assert all(option in said for option in ("--header-row", "--separator", "--column nested_codes=code"))
