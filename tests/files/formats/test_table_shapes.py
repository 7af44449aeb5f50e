"""Flat lists, nested codes, coded levels, closures, ROBOT templates, DataFrames and graphs."""

import networkx as nx
import pandas as pd
import pytest

import ordersketch_core as osk
from ordersketch_core.base.errors import ColumnsUnclearError, ReadError, UsageError
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.files.previews import preview
from tests.files.formats.test_table_reading import file, links, table, told, workbook
from tests.support import SAMPLE


@pytest.mark.parametrize("text", ["code,name\nW1,Gout\nW2,Lupus\n", "Diagnosis\nGout\nLupus\n", "Gout\nLupus\n"])
def test_a_flat_list(text):
    ontology = table(text)
    assert (ontology.labels.to_pylist(), links(ontology)) == (["Gout", "Lupus"], set())


def test_a_column_that_names_other_rows_is_asked_about():
    with pytest.raises(ColumnsUnclearError):
        table("name,see\nArthritis,\nGout,Arthritis\n")


@pytest.mark.parametrize(
    ("codes", "expected"),
    [
        ("N N02 N02B N02BE01 M01", {("N02", "N"), ("N02B", "N02"), ("N02BE01", "N02B")}),
        ("008 008.5 008.52 008.61", {("008.5", "008"), ("008.52", "008.5"), ("008.61", "008")}),
        ("1 1.1 1.1.1 1.1.10", {("1.1", "1"), ("1.1.1", "1.1"), ("1.1.10", "1.1")}),
        ("1 1.1 1.10 10 10.1", {("1.1", "1"), ("1.10", "1"), ("10.1", "10")}),
        ("8 8.5 8.52 80 800.1", {("8.5", "8"), ("8.52", "8.5")}),
        (
            "A00 A00-A09 A00-B99 A09.1 A15 C00",
            {("A00-A09", "A00-B99"), ("A00", "A00-A09"), ("A09.1", "A00-A09"), ("A15", "A00-B99")},
        ),
        (
            "A00-A09 A00 A20-28 A21 A01.- A01.1",
            {("A00", "A00-A09"), ("A21", "A20-28"), ("A01.-", "A00-A09"), ("A01.1", "A01.-")},
        ),
        ("C00-D49 C76-C80 C7A (A15-A19) A15", {("C76-C80", "C00-D49"), ("C7A", "C00-D49"), ("A15", "(A15-A19)")}),
        ("10004-69990 10021 0001F-9007F 2000F", {("10021", "10004-69990"), ("2000F", "0001F-9007F")}),
        ("8 8.5 80 800 800-829", {("8.5", "8"), ("800", "800-829")}),
        ("1-9 1 10-18 11 1-18", {("1", "1-9"), ("11", "10-18"), ("1-9", "1-18"), ("10-18", "1-18")}),
        ("1. 1.1. 1.1.1.", {("1.1.", "1."), ("1.1.1.", "1.1.")}),
        ("G.... G3... G30..", {("G3...", "G...."), ("G30..", "G3...")}),
        ("I II III I10-I15 I10 I11", {("I10", "I10-I15"), ("I11", "I10-I15")}),
        ("20 20-10 20-30", {("20-10", "20"), ("20-30", "20")}),
    ],
)
def test_nested_codes_are_offered_and_never_assumed(codes, expected):
    text = "Code\n" + codes.replace(" ", "\n")
    assert (links(table(text)), preview(file(text), ReadOptions()).seems_nested) == (set(), True)
    assert links(table(text, nested_codes="Code")) == expected


def test_a_name_with_different_concepts_beneath_it_is_a_concept_for_each_place():
    ontology = table("Level 1,Level 2,Level 3\nLung,Other,Cough\nSkin,Other,Rash\nLung,Lupus,\nSkin,Lupus,\n")
    model = osk.build(ontology)
    assert told(ontology.notices) == [("assumed", 1, ("Other",))]
    assert model.hypernyms("Cough")["id"].tolist() == ["Lung > Other", "Lung"]
    assert model.hypernyms("Lupus")["id"].tolist() == ["Lung", "Skin"]


def test_a_group_that_one_place_lists_in_full_is_one_concept():
    ontology = table("Level 1,Level 2,Level 3\nLung,Pneumonia,Viral pneumonia\nInfection,Pneumonia,\n")
    assert (len(ontology), told(ontology.notices)) == (4, [("assumed", 1, ("Pneumonia",))])


def test_two_columns_that_could_hold_the_ids_are_asked_about():
    text = "Row,Ref,Name,Parent\n1,2,Infection,\n2,1,Cancer,\n3,4,Flu,2\n4,3,Lymphoma,1\n"
    with pytest.raises(ColumnsUnclearError, match="“Row” and “Ref”"):
        table(text)
    assert links(table(text, id="Ref")) == {("Flu", "Infection"), ("Lymphoma", "Cancer")}


def test_rows_of_one_name_that_another_column_tells_apart_are_named():
    ontology = table("Ref,Name,Parent\nK1,Infection,\nK2,Cancer,\nK3,Other,Infection\nK4,Other,Cancer\n")
    assert [(notice.places, notice.option) for notice in ontology.notices] == [(("row 5",), "column id=Ref")]


def test_an_error_in_place_of_a_code_or_a_level_is_refused():
    for content in (
        "id,label,parents\nA,Infection,\n#N/A,Cold,A\n",
        workbook([["Level 1", "Level 2"], ["Heart", "Valve"], ["#N/A", "Airway"]]),
    ):
        with pytest.raises(ReadError, match="A3"):
            table(content)


def test_codes_under_an_unknown_header_are_known_by_the_parents():
    ontology = table("Ref,Name,Parent\nW1,Arthritis,\nW2,Gout,W1\n")
    assert (ontology.ids.to_pylist(), links(ontology)) == (["W1", "W2"], {("Gout", "Arthritis")})


def test_cells_with_an_error_or_an_unsaved_formula_are_named():
    ontology = table(workbook([["id", "label", "parents"], ["a", "A", "#N/A"], ["b", "B", "=A2"], ["c", "C", "a"]]))
    assert (links(ontology), told(ontology.notices)) == ({("C", "A")}, [("assumed", 2, ("C2", "C3"))])


def test_unread_attributes_of_edges_are_named():
    graph = nx.DiGraph([("gout", "arthritis", {"weight": 2})])
    assert told(osk.read(graph).notices) == [("skipped", 1, ("weight",))]


def test_a_templates_second_definition_is_kept_as_a_column():
    text = "Id,Name,Meaning,For patients\nID,LABEL,A IAO:0000115,A IAO:0000115\nW:1,Gout,Urate arthritis,A sore toe\n"
    assert preview(file(text), ReadOptions()).roles["definition"] == ["Meaning"]
    assert table(text).fact_table["value"].to_pylist() == ["A sore toe"]


def test_serial_numbers_do_not_seem_nested():
    assert not preview(file("id\n" + "".join(f"W{n}\n" for n in range(1, 200))), ReadOptions()).seems_nested


def test_a_code_and_a_label_for_each_level():
    ontology = table(
        "Code,Level 1 code,Level 1,Level 2 code,Level 2\nx1,1,Lung,1.1,Other\nx2,2,Skin,2.1,Other\nx3,2,Skin,,\n"
    )
    pairs = set(zip(ontology.links["child"], ontology.links["parent"], strict=True))
    assert pairs == {("1.1", "1"), ("2.1", "2"), ("x1", "1.1"), ("x2", "2.1"), ("x3", "2")}
    assert (ontology.label("2.1"), ontology.notices) == ("Other", ())


def test_codes_that_share_a_last_level_go_beneath_it():
    ontology = table("Code,Category,Subcategory\nx1,Lung,Asthma\nx2,Lung,Asthma\n")
    assert links(ontology) == {("Asthma", "Lung"), ("x1", "Asthma"), ("x2", "Asthma")}


@pytest.mark.parametrize("columns", [{}, {"levels": "CCS LVL 1|CCS LVL 2|CCS LVL 3|CCS LVL 4"}])
def test_ccs_has_its_own_top_categories(data, columns):
    model = osk.build(osk.read(data / "tables" / "ccs_multi_dx_tool_2015.csv.gz", columns=columns))
    assert sorted(map(int, model.roots()["id"])) == list(range(1, 19))
    assert model.hypernyms("01000")["id"].tolist() == ["1.1.1", "1.1", "1"]


@pytest.mark.parametrize("header", ["code,ancestor", "child,parent"])
def test_a_closure_gives_its_nearest_links(header):
    ontology = table(f"{header}\na,a\nb,b\nc,c\nb,a\nc,b\nc,a\n")
    assert (links(ontology), ontology.notices[0].count) == ({("b", "a"), ("c", "b")}, 4)


def test_a_written_closure_reads_back(tmp_path):
    model = osk.build(osk.read(SAMPLE))
    osk.write_closure(model, tmp_path / "closure.csv")
    again, ids = osk.build(osk.read(tmp_path / "closure.csv")), model.ontology.concepts["id"]
    assert all((again.is_a(ids, id) == model.is_a(ids, id)).all() for id in ids[::10])


def test_a_robot_template():
    ontology = table(
        "Number,What,Under,Part,Says,Also,Sort\n"
        "ID,LABEL,SC % SPLIT=;,SC 'part of' some %,A IAO:0000115,AL oboInOwl:hasExactSynonym@en SPLIT=/,TYPE\n"
        "W:1,Care site,,,,,class\n"
        "W:2,Ward,'Care site';'next to' some W:1,Care site,Has beds,Unit/Floor,\n"
        "W:3,next to,,,,,object property\n"
    )
    ward = ontology.concept("W:2")
    assert (len(ontology), links(ontology), ward.definition) == (2, {("Ward", "Care site")}, "Has beds")
    assert ward.facts == {"relation:part_of": ["W:1"], "synonym:exact": ["Unit", "Floor"]}
    assert told(ontology.notices) == [("skipped", 1, ("row 4",)), ("skipped", 1, ("row 5",))]


def test_a_dataframe():
    frame = pd.DataFrame(
        {"name": ["=Disease", "Gout"], "up": [None, 123456789012.0], "synonyms": [[], ["Podagra", "Urate; arthritis"]]},
        pd.Index([123456789012, 7], name="code"),
    )
    ontology = osk.read(frame, columns={"parents": "up"})
    assert (ontology.ids.to_pylist(), links(ontology)) == (["123456789012", "7"], {("Gout", "=Disease")})
    assert ontology.synonyms["synonym"].tolist() == ["Podagra", "Urate; arthritis"]
    assert links(osk.read(pd.read_csv(SAMPLE))) == links(osk.read(SAMPLE))
    assert links(osk.read(pd.DataFrame([["a", "b"]]), columns={"id": 0, "parents": 1})) == {("a", "b")}


def test_any_object_in_a_dataframe_is_text():
    assert osk.read(pd.DataFrame({"id": ["a"], "x": [{1: 2}]})).concept("a").facts == {"annotation:x": ["{1: 2}"]}


def test_an_id_that_a_float_has_rounded_is_refused():
    with pytest.raises(ReadError, match="rounded"):
        osk.read(pd.DataFrame({"id": ["a", "b"], "parent": [None, 900000000000207008]}))


def test_a_graph_goes_out_and_comes_back(tmp_path):
    graph = osk.read(SAMPLE).to_networkx()
    again = osk.read(graph)
    assert nx.utils.graphs_equal(again.to_networkx(), graph)
    assert len(osk.Workspace.create(tmp_path / "w", again).ontology) == len(graph)


def test_other_graphs():
    ontology = osk.read(nx.MultiDiGraph([(1, 2, "is_a"), (1, 3, "part_of")]))
    assert (links(ontology), ontology.relations) == ({("1", "2")}, ["is_a", "part_of"])
    for unusable in (nx.Graph([(1, 2)]), nx.DiGraph([(1, "1")]), pd.DataFrame(), 42):
        with pytest.raises(UsageError):
            osk.read(unusable)
