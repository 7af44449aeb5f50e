import contextlib
import datetime
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ordersketch_core as osk
from ordersketch_core.errors import OrderSketchError, ReadError
from ordersketch_core.formats import read_bytes
from ordersketch_core.formats.table import ColumnsUnclearError
from tests.support import assert_same

CLEAN = "id,label,parents,synonyms\n042,Maladie,,\n0042,Fièvre aiguë,042,Pyrexie|Température élevée\n5135.,NA,0042|042,\n"


def table(text, **options):
    return read_bytes("ward.csv", text.encode() if isinstance(text, str) else text, **options)


def links(ontology):
    return sorted(
        (ontology.label(child), ontology.label(parent)) for child, parent, _ in ontology.links.to_numpy()
    )


def workbook(*rows):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(stream)
    return stream.getvalue()


def test_ids_and_labels_are_text():
    assert table(CLEAN).concepts[["id", "label"]].to_numpy().tolist() == [
        ["042", "Maladie"],
        ["0042", "Fièvre aiguë"],
        ["5135.", "NA"],
    ]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.encode("utf-8-sig"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Ward list, March\n\n" + CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("id,label,parents,synonyms", "CODE,Preferred Label,Broader,Synonyms"),
        workbook(["Ward list"], [], *(line.split(",") for line in CLEAN.splitlines())),
    ],
    ids=lambda saved: repr(saved[:24]),
)
def test_a_table_saved_another_way_reads_the_same(saved):
    assert_same(table(saved), table(CLEAN))


@pytest.mark.parametrize(
    "text",
    [
        "Name,Parent\nDisease,\nLung,disease\nFlu,Disease; Lung\n",
        "Code,Name,Parent\n1,Disease,\n2,Lung,1\n3,Flu,1\n3,Flu,Lung\n",
        "parent,child\nDisease,Lung\nLung,Flu\nDisease,Flu\n",
        "Level 1,Level 2,Level 3\nDisease,Lung,Flu\nDisease,Flu,\n",
        "Level 1,Level 2,Level 3\nDisease,,\n,Lung,\n,,Flu\n,Flu,\n",
    ],
)
def test_every_shape(text):
    assert links(table(text)) == [("Flu", "Disease"), ("Flu", "Lung"), ("Lung", "Disease")]


def test_a_direction_is_never_guessed(run, tmp_path):
    (tmp_path / "pairs.csv").write_text("from,to\nFlu,Disease\n")
    with pytest.raises(ColumnsUnclearError, match="--column parents=HEADER"):
        osk.read(tmp_path / "pairs.csv")
    assert (
        "Disease"
        in run("hypernyms", tmp_path / "pairs.csv", "Flu", "--column", "id=from", "--column", "parents=to")[1]
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,label,parents\n1,A,\n3.9733E+16,B,1\n", "A3"),
        (workbook(["id", "label", "parents"], [900000000000207008, "A"]), "A2"),
        (workbook(["id", "label", "parents"], ["a", "A", datetime.date(2020, 3, 1)]), "C2"),
        ("id,label,parents\n1,Cold,\n2,Cold,\n3,X,Cold\n", "several concepts"),
        ('id,label,parents\n1,"Cut', "cut short"),
        ("<!DOCTYPE html><p>Not found", "web page"),
    ],
    ids=range(6),
)
def test_the_cause_is_named(content, cause):
    with pytest.raises(ReadError, match=cause):
        table(content)


def test_a_ragged_row_costs_that_row():
    ontology = table("id,label,parents\n1,A,\n2,B, or b,1\n3,C,1\n")
    assert (len(ontology), "row 3" in ontology.notices[0]) == (2, True)


def test_extra_columns_are_kept(tmp_path):
    osk.write(table("id,label,parents,Seen by\n1,A,,Dr Ng\n"), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines() == [
        "id,label,parents,synonyms,related_synonyms,definition,Seen by",
        "1,A,,,,,Dr Ng",
    ]


@pytest.mark.parametrize(
    ("name", "concepts", "links"),
    [("UAT.csv", 2275, 2645), ("EDAM_1.25.csv", 3473, 4553), ("bcto.xlsx", 306, 306)],
)
def test_real_tables(data, name, concepts, links):
    ontology = osk.read(data / "tables" / name)
    assert (len(ontology.ids) - ontology.concepts["placeholder"].sum(), len(ontology.link_table)) == (
        concepts,
        links,
    )


def test_an_indented_workbook_agrees_with_its_twin(data):
    indented, twin = (osk.read(data / "tables" / name) for name in ("BCIO-bcto-hierarchy.xlsx", "bcto.xlsx"))
    assert len(set(links(indented)) & set(links(twin))) > 250


@given(st.binary() | st.text(',;"\n\r\t|a1é ').map(lambda text: (CLEAN[:40] + text).encode()))
def test_any_bytes_give_an_ontology_or_our_error(content):
    with contextlib.suppress(OrderSketchError):
        assert isinstance(table(content), osk.Ontology)
