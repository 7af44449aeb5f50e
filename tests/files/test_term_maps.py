import csv
import io
import json
import socket

import openpyxl
import pytest
from fhir.resources.R4B.conceptmap import ConceptMap

import ordersketch_core as osk
from ordersketch_core.files import file_from_bytes, pasted_terms, term_map_bytes, value_set_bytes
from tests.support import SAMPLE

ROWS = [
    ["id", "", "Diagnosis", "x", "x", "Code", ""],
    ["007", " a ", " COPD ", "#N/A", "<r>b</r>", "1.50", ""],
    ["", "", "", "", "", "", ""],
    ["008", "", "", "two\nlines", "", "", ""],
    ["id", "", "Diagnosis", "x", "x", "Code", ""],
    ["009", "", "hypertenison", "", "é, è", "", ""],
]


@pytest.fixture(scope="module")
def model():
    return osk.build(osk.read(SAMPLE))


@pytest.fixture
def mapped(tmp_path):
    workspace = osk.Workspace.create(tmp_path / "w", SAMPLE)
    workspace.decide_terms('knee OA, "left"', "Osteoarthritis", "broader")
    workspace.decide_terms("fall", match="no match")
    workspace.map_as_new_concept("podagra", ["Gout"])
    return workspace.map_terms(["COPD", "copd", 'knee OA, "left"', "fall", "podagra", "Mr Quenneville"])


def read(content, **options):
    return osk.read_terms(file_from_bytes("terms.csv", content.encode()), osk.ReadOptions(**options))


def parsed(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("header", ["Patient name,Dx / reason", "Name,Dx / reason", "Surname,Seen for"])
def test_a_column_of_peoples_names_is_not_taken_for_the_texts(header):
    terms = read(f"{header}\nAlexandra Quenneville,gout\nBartholomew Featherstone,flu\n", header_row=1)
    assert sorted(terms.distinct["text"]) == ["flu", "gout"]


def test_the_table_comes_back_whole(model):
    csv.writer(text := io.StringIO(), delimiter=";").writerows([["Ward report"], [], *ROWS])
    mapped = osk.TermMap(model, read(text.getvalue()))
    rows = parsed(term_map_bytes(mapped, ".csv"))
    assert [row[:7] for row in rows] == ROWS
    assert [(row[7], row[9], row[10]) for row in rows] == [
        ("code_2", "match_2", "suggested_code_2"),
        ("DEMO:0079", "sure", ""),
        *[("", "", "")] * 3,
        ("", "undecided", "DEMO:0117"),
    ]
    workbook = term_map_bytes(mapped, ".xlsx")
    assert [[cell or "" for cell in row] for row in openpyxl.load_workbook(io.BytesIO(workbook)).active.values] == rows
    again = osk.read_terms(file_from_bytes("terms.xlsx", workbook), osk.ReadOptions(header_row=1)).table
    assert [column.to_pylist() for column in again.columns[:7]] == list(map(list, zip(*ROWS[1:], strict=True)))


@pytest.mark.parametrize(
    "lines", [["Asthma", "", "Gout"], ["Diabetes, type 2", "OA, left knee"], ["Gout"], ["Gout", "a, b, c", "Gout"]]
)
def test_a_list_needs_no_header(lines):
    for text in ("\n".join(lines), "\n".join(["Diagnosis", *lines])):
        assert read(text + "\n").table.column(0).to_pylist() == lines
    assert pasted_terms("\r\n".join(lines)).table["text"].to_pylist() == lines


def test_an_unknown_column_is_guessed_with_a_notice_and_can_be_named():
    content = "Nr,Befund,Ort\n1,Lungenentzündung,Ulm\n2,Gicht,Bonn\n"
    assert read(content).distinct["text"].tolist() == ["Lungenentzündung", "Gicht"]
    assert read(content).notices
    assert read(content, columns={"text": "Ort"}).distinct["text"].tolist() == ["Ulm", "Bonn"]
    with pytest.raises(osk.ReadError, match="row 4"):
        read(content + "3,a,b,c\n")


def test_a_column_that_is_empty_has_nothing_to_map(model):
    mapped = osk.TermMap(model, read("Visit,Diagnosis\n1,\n2,\n"))
    assert mapped.coded["match"].to_pylist() == ["", ""]
    assert osk.TermMap(model, read("Visit,Diagnosis\n")).coded.num_rows == 0


def test_no_text_becomes_a_formula(model):
    assert parsed(term_map_bytes(osk.TermMap(model, ["=1+1"]), ".csv"))[1][0] == "'=1+1"


def test_the_table_that_was_read_is_never_replaced(model, tmp_path):
    (path := tmp_path / "terms.csv").write_text("Gout\n")
    with pytest.raises(osk.WriteError):
        osk.write_term_map(osk.TermMap(model, osk.read_terms(path)), path)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_sssom_is_valid(mapped, tmp_path, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("the network was used"))
    from click.testing import CliRunner
    from sssom.cli import main
    from sssom.parsers import parse_sssom_table

    osk.write_term_map(mapped, path := tmp_path / "m.sssom.tsv")
    assert CliRunner().invoke(main, ["validate", str(path)], catch_exceptions=False).exit_code == 0
    rows = parse_sssom_table(path).df.set_index("subject_label")
    assert set(rows.index) == {"COPD", "copd", 'knee OA, "left"', "fall", "podagra"}
    assert rows.loc["fall", "object_id"] == "sssom:NoTermFound"
    assert rows.loc['knee OA, "left"', "predicate_id"] == "skos:broadMatch"
    assert rows.loc[["COPD", "podagra"], "mapping_justification"].tolist() == [
        "semapv:LexicalMatching",
        "semapv:ManualMappingCuration",
    ]


def test_the_concept_map_is_valid_and_cites_what_a_value_set_does(mapped):
    groups = ConceptMap.model_validate_json(term_map_bytes(mapped, ".json", "https://example.org/cs")).group
    assert [[(item.code, item.target[0].equivalence) for item in group.element] for group in groups] == [
        [("COPD", "equivalent"), ("copd", "equivalent"), ('knee OA, "left"', "wider"), ("fall", "unmatched")],
        [("podagra", "equivalent")],
    ]
    value_set = value_set_bytes(mapped.model.ontology, osk.code_list(mapped.model, "Gout"), "https://example.org/cs")
    cited = [(part["system"], part.get("version")) for part in json.loads(value_set)["compose"]["include"]]
    assert [(group.target, group.targetVersion) for group in groups] == cited


@pytest.mark.parametrize("texts", [[], ["fall at home"]])
def test_no_mappings(model, texts):
    assert ConceptMap.model_validate_json(term_map_bytes(osk.TermMap(model, texts), ".json")).group is None
    assert term_map_bytes(osk.TermMap(model, texts), ".sssom.tsv").endswith(b"object_source\n")
