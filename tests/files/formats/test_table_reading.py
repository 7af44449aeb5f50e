import csv
import io
from contextlib import suppress
from datetime import date

import openpyxl
import pytest
from hypothesis import given, strategies as st

from ordersketch_core.base.errors import ColumnsUnclearError, LimitError, OrderSketchError, ReadError, UsageError
from ordersketch_core.files.decoding import utf8
from ordersketch_core.files.file import file_from_bytes
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.files.previews import preview
from ordersketch_core.files.reading import read, read_bytes
from ordersketch_core.files.table.loading import read_rows
from ordersketch_core.files.writing import write
from tests.support import SAMPLE, assert_same

CLEAN = 'id,label,parents\n1,Maladie,\n2,"Fièvre, aiguë",1\n3,Maladie de Ménière,1|2\n'
LUNGS = {("Pneumonia", "Disease"), ("Viral pneumonia", "Pneumonia"), ("Asthma", "Disease")}


def table(content, **columns):
    return read_bytes("t.csv", content.encode() if isinstance(content, str) else content, columns=columns)


def file(text):
    return file_from_bytes("t.csv", text.encode())


def workbook(rows, change=lambda sheet: None):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(stream)
    return stream.getvalue()


def told(notices):
    return [(notice.kind, notice.count, notice.places) for notice in notices]


def links(ontology):
    labels = ontology.concepts.set_index("id")["label"]
    return set(zip(labels[ontology.links["child"]], labels[ontology.links["parent"]], strict=True))


def test_the_sample_reads_as_the_csv_module_sees_it():
    rows = list(csv.DictReader(io.StringIO(SAMPLE.read_text("utf-8"))))
    stated = [(row["id"], parent) for row in rows for parent in row["parents"].split("|") if parent]
    assert list(read(SAMPLE).links[["child", "parent"]].itertuples(index=False)) == stated


@pytest.mark.parametrize(
    ("name", "concepts", "link_count"),
    [
        ("UAT.csv", 2275, 2645),
        ("EDAM_1.25.csv", 3473, 4553 - 5),  # five links go to owl:Thing
        ("bcto.xlsx", 306 + 1, 306),  # one parent is a placeholder
        ("BCIO-bcto-hierarchy.xlsx", 310, 309),
    ],
)
def test_real_tables(data, name, concepts, link_count):
    ontology = read(data / "tables" / name)
    assert (len(ontology.concept_table), len(ontology.link_table)) == (concepts, link_count)


@pytest.mark.parametrize(
    "text",
    [
        "Code,Diagnosis,Is a kind of\n1,Disease,-\n2,Pneumonia,disease\n3,Viral pneumonia,2\n4,Asthma,1",
        "Name,Broader\nDisease,\nPneumonia,Disease\nViral pneumonia,Pneumonia\nAsthma,Disease",
        "Parent,Child\nDisease,Pneumonia\nPneumonia,Viral pneumonia\nDisease,Asthma",
        "child_id,child_label,parent_id,parent_label\n"
        "2,Pneumonia,1,Disease\n3,Viral pneumonia,2,Pneumonia\n4,Asthma,1,Disease",
        "Parent,Children\nDisease,Pneumonia|Asthma\nPneumonia,Viral pneumonia",
        "child,relation,parent\n"
        "Pneumonia,is a,Disease\nViral pneumonia,is_a,Pneumonia\nAsthma,Is-A,Disease\nAsthma,site,Disease",
        "Level 1,Level 2,Level 3\nDisease,Pneumonia,Viral pneumonia\nDisease,Asthma,",
        "Level 1,Level 2,Level 3\nDisease,,\n,Pneumonia,\n,,Viral pneumonia\n,Asthma,",
        "ID,Label,,\n1,Disease,,\n2,,Pneumonia,\n3,,,Viral pneumonia\n4,,Asthma,",
        "Code,Category,Subcategory,Name\n2,Disease,,Pneumonia\n3,Disease,Pneumonia,Viral pneumonia\n4,Disease,,Asthma",
    ],
)
def test_every_shape_gives_the_same_hierarchy(text):
    ontology = table(text + "\n")
    assert (links(ontology), len(ontology), ontology.notices) == (LUNGS, 4, ())


@pytest.mark.parametrize("parents", ["a|b", "a; b", '"a, b"', "A|B", "a\nc,C,b", "a\n,C,b", '"a\nb"'])
def test_several_parents(parents):
    assert links(table(f"id,label,parents\na,A,\nb,B,\nc,C,{parents}\n")) == {("C", "A"), ("C", "B")}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("cp1252"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace("; ", ", "),
        CLEAN.replace(",", "\t").replace("\t ", ", "),
        "sep=,\r\n" + CLEAN,
        "Ward 7, diagnoses\n\n" + CLEAN.replace("\n", "\n,,\n\n"),
        "," + CLEAN.replace("\n", ",\n,"),
        CLEAN.replace("id,label,parents", " ID , Label,PARENTS ").replace(',"', ', "').replace(",1", " , 1 "),
        workbook([["Ward 7"], [], *csv.reader(io.StringIO(CLEAN))]),
    ],
    ids=lambda content: "",
)
def test_files_as_people_save_them(content):
    assert_same(table(CLEAN), table(content))


def test_an_accent_late_in_a_large_file():
    text = "plain line\n" * 100_000 + "Maladie de Ménière, fièvre\n"
    for encoding in ("cp1252", "utf-8"):
        assert utf8(file_from_bytes("t", text.encode(encoding))) == text.encode()


def test_ids_are_text():
    ontology = table("id,parents\n0042,\n042,0042\n5135.,042\nNA,\nhttp://purl.obolibrary.org/obo/HP_01,NA\n")
    assert ontology.concepts["id"].tolist() == ["0042", "042", "5135.", "NA", "HP:01"]


def test_loops_placeholders_retired_concepts_and_extra_columns():
    ontology = table("id,parents,obsolete,replaced by,Ward\na,b,,,7\nb,a|x,no,,\nold,,TRUE,a,\n")
    assert links(ontology) == {("a", "b"), ("b", "a"), ("b", "x")}
    assert ontology.concepts["placeholder"].tolist() == [False, False, True]
    assert ontology.retired["replaced_by"].tolist() == ["a"]
    assert ontology.facts("annotation:Ward")["value"].to_pylist() == ["7"]


def test_a_ragged_row_costs_a_notice():
    ontology = table('id,label,parents\n1,"A\nA"\n\n2,B, b,1\n3,C,1\n4,D,1,,\n')
    assert ontology.concepts["id"].tolist() == ["1", "3", "4"]
    assert told(ontology.notices) == [("skipped", 1, ("row 4",)), ("assumed", 1, ("row 2",))]


def test_merged_cells_and_numbers_in_a_workbook():
    rows = [["id", "parent"], [1, None], [2, 1], [3.5, None]]
    assert links(table(workbook(rows, lambda sheet: sheet.merge_cells("B3:B4")))) == {
        ("2", "1"),
        ("3.5", "1"),
    }


def test_a_stray_cell_in_the_far_corner_is_refused():
    with pytest.raises(LimitError):
        table(workbook([["id", "parent"]], lambda sheet: sheet.cell(1_048_576, 16_384, "x")))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN + '4,"Cut sh', "line 5.*cut short"),
        (CLEAN + "4,Cut sh", "row 5.*cut short"),
        (CLEAN.replace("1,Maladie", '1,"Maladie'), "line 2.*quote"),
        ("Dear colleague,\nthank you for seeing this patient.\nShe has a cough.\n", "plain text"),
        ("<!DOCTYPE html><html><body>Sign in</body></html>", "HTML"),
        ('{"error": "not found"}', "JSON"),
        (bytes(range(256)) * 9, "binary"),
        (CLEAN + "3.9733E+16,X,1\n", r"A5 \(3.9733E\+16\)"),
        (CLEAN + "4,X,1|02-Mar\n", r"C5 \(02-Mar\)"),
        (workbook([["id", "parent"], [39733000000000107, None]]), "A2"),
        (workbook([["id", "parent"], ["a", date(2020, 3, 1)]]), "B2"),
        ("id,label,parents\n1,Cold,\n2,Cold,\n3,X,cold\n", r"C4.*\(1, 2\)"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_the_cause_is_named(content, cause):
    with pytest.raises(ReadError, match=cause):
        table(content)


def test_a_direction_is_never_guessed():
    text = "Ward 7\nsource,target\nFlu,Disease\n"
    with pytest.raises(ColumnsUnclearError, match="--column parents=HEADER"):
        table(text)
    asked = preview(file(text), ReadOptions())
    assert (list(asked.rows), asked.rows.values.tolist(), asked.shape) == (
        ["source", "target"],
        [["Flu", "Disease"]],
        "",
    )
    assert links(table(text, id="source", parents="Target")) == {("Flu", "Disease")}
    assert links(table("Flu,Disease\n", id="1", parents="2")) == {("Flu", "Disease")}


def test_the_command_takes_the_columns(run, tmp_path):
    (tmp_path / "pairs.csv").write_text("from,to\nFlu,Disease\n")
    with pytest.raises(ColumnsUnclearError, match="--column parents=HEADER"):
        read(tmp_path / "pairs.csv")
    assert (
        "Disease" in run("hypernyms", tmp_path / "pairs.csv", "Flu", "--column", "id=from", "--column", "parents=to")[1]
    )


def test_extra_columns_are_kept(tmp_path):
    write(table("id,label,parents,Seen by\n1,A,,Dr Ng\n"), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines() == [
        "id,label,parents,synonyms,related_synonyms,definition,Seen by",
        "1,A,,,,,Dr Ng",
    ]


def test_an_indented_workbook_agrees_with_its_twin(data):
    indented, twin = (read(data / "tables" / name) for name in ("BCIO-bcto-hierarchy.xlsx", "bcto.xlsx"))
    assert len(set(links(indented)) & set(links(twin))) > 250


def test_the_user_corrects_a_guess():
    guessed = preview(file(CLEAN), ReadOptions())
    assert (guessed.roles, guessed.shape) == (
        {"id": ["id"], "label": ["label"], "parents": ["parents"]},
        "concepts",
    )
    assert guessed.is_plain
    assert links(table(CLEAN, parents="")) == set()
    with pytest.raises(ColumnsUnclearError, match="no column “Above”"):
        table(CLEAN, parents="Above")
    with pytest.raises(UsageError, match="roles are"):
        table(CLEAN, mother="parents")


def test_any_table_as_rows():
    rows, numbers, _ = read_rows(file("My pairs\nTerm 1;Other\n\n007;b\n"), ["term_1"])
    assert (rows.to_pydict(), list(numbers)) == ({"term_1": ["007"], "Other": ["b"]}, [4])
    assert read_rows(file("a,b\nc,d\n"), ["term"])[0].to_pydict() == {"1": ["a", "c"], "2": ["b", "d"]}
    assert read_rows(file("Note\nFever, cough\n"), ["note"])[0].to_pydict() == {"note": ["Fever, cough"]}


@given(
    st.sampled_from(["", "id,label,parents\n", "child;parent\n", "level 1,level 2\n", "id,name,,\n", "sep=;\n"]),
    st.binary() | st.text('ab1,,;|"\\ \n\n\r\t\0').map(str.encode),
)
def test_any_bytes_give_an_ontology_or_our_own_error(header, body):
    with suppress(OrderSketchError):
        assert "" not in table(header.encode() + body).ids.to_pylist()


def test_a_parent_is_found_however_its_accents_are_stored():
    assert links(table("id,label,parents\n1,Fièvre,\n2,X,Fie\u0300vre\n")) == {("X", "Fièvre")}


def test_one_code_for_two_names_is_refused():
    with pytest.raises(ReadError, match=r"row 3.*“Stroke” in row 2 and “Cellulitis”"):
        read_bytes("ward.csv", b"Code,Name,Parent\n19,Stroke,Vascular\n19,Cellulitis,Infection\n")
