import csv
import io

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, strategies as st

from ordersketch_core.base.errors import WriteError
from ordersketch_core.files.reading import read, read_bytes
from ordersketch_core.files.table import workbook
from ordersketch_core.files.table.delimited import csv_bytes
from ordersketch_core.files.writing import write_bytes
from ordersketch_core.ontology.assembly import assemble
from tests.support import SAMPLE, assert_same

ENDINGS = pytest.mark.parametrize("ending", [".csv", ".tsv", ".xlsx"])
FORMULAS = ["=1+1", "+ve culture", "-ve culture", "@risk", "'=quoted", "{=A1}"]
PIECES = [
    *"|;,\"'\\\n\r\t =-@aAé\0\x85\xa0\u2028😀",
    "u0041",
    "_x0041_",
    "<r>",
    "</r>",
    "none",
    "name",
    "1E+16",
]
WORDS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join) | st.sampled_from(
    ["0042", "2020-03-01", "http://purl.obolibrary.org/obo/HP_1", "owl:Thing", "Parent", "level 1", "type"]
)
KINDS = st.sampled_from(["synonym:exact", "synonym:broad", "alias", "xref", "replaced_by", "other"]) | st.builds(
    str.__add__, st.sampled_from(["relation:", "annotation:"]), WORDS
)


def round_trip(ontology, ending):
    return read_bytes(f"copy{ending}", write_bytes(ontology, ending))


def named(rows, *names):
    return {name: [row[position] for row in rows] for position, name in enumerate(names)}


@st.composite
def awkward_ontologies(draw):
    ids = draw(st.lists(WORDS, min_size=1, max_size=5, unique=True))
    known = st.sampled_from(ids)
    concepts = [(id, draw(WORDS), draw(WORDS), draw(st.booleans())) for id in ids]
    return assemble(
        named(concepts, "id", "label", "definition", "retired"),
        named(draw(st.lists(st.tuples(known, known | WORDS), max_size=5)), "child", "parent"),
        named(draw(st.lists(st.tuples(known, KINDS, WORDS), max_size=8)), "concept", "kind", "value"),
    )


@ENDINGS
@given(awkward_ontologies())
def test_any_ontology_reads_back_the_same(ending, ontology):
    assert_same(ontology, round_trip(ontology, ending))


@ENDINGS
def test_an_empty_ontology_reads_back(ending):
    assert len(round_trip(assemble({"id": []}), ending)) == 0


@ENDINGS
def test_a_real_table_with_many_columns_reads_back(data, ending):
    ontology = read(data / "tables" / "bcto.xlsx")
    assert_same(ontology, round_trip(ontology, ending))


@pytest.mark.parametrize(("ending", "separator"), [(".csv", ","), (".tsv", "\t")])
def test_the_plain_table_has_no_further_columns(ending, separator):
    written = pd.read_csv(io.BytesIO(write_bytes(read(SAMPLE), ending)), sep=separator)
    pd.testing.assert_frame_equal(written, pd.read_csv(SAMPLE))


def test_formulas_stay_text_in_csv():
    ontology = assemble({"id": FORMULAS})
    cells = [cell for row in csv.reader(io.StringIO(write_bytes(ontology, ".csv").decode())) for cell in row]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
    assert_same(ontology, round_trip(ontology, ".csv"))


def test_formulas_and_codes_stay_text_in_a_workbook():
    ids = [*FORMULAS, "0042", "900000000000207008"]
    sheet = openpyxl.load_workbook(io.BytesIO(write_bytes(assemble({"id": ids}), ".xlsx"))).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [(id, "s") for id in ids]


def test_accents_come_with_the_mark_that_excel_needs():
    assert write_bytes(assemble({"id": ["Ménière"]}), ".csv").startswith(b"\xef\xbb\xbfid,")


def test_what_excel_cannot_hold_is_refused(monkeypatch):
    with pytest.raises(WriteError, match=r"32,767 characters in a cell \(definition of a\)"):
        write_bytes(assemble({"id": ["a"], "definition": ["x" * 40_000]}), ".xlsx")
    monkeypatch.setattr(workbook, "MOST_ROWS", 2)
    with pytest.raises(WriteError, match="at most 2 rows"):
        write_bytes(assemble({"id": ["a", "b"]}), ".xlsx")


def test_results_keep_numbers_and_guard_text():
    frame = pd.DataFrame({"=a": ["-x", None], "n": [-1, 2], "score": [-0.5, None], "ok": [True, False]})
    expected = b"'=a,n,score,ok\n'-x,-1,-0.5,true\n,2,,false\n"
    assert csv_bytes(frame) == csv_bytes(pa.Table.from_pandas(frame)) == expected


def test_results_may_hold_lists_categories_and_mixed_values():
    frame = pd.DataFrame({"ids": [["=a", "b"], []], "kind": pd.Categorical(["@x", "y"]), "any": [-1, "=z"]})
    assert csv_bytes(frame) == b"ids,kind,any\n'=a|b,'@x,-1\n,y,'=z\n"
