import json

import networkx as nx
import pytest
from hypothesis import given

import ordersketch_core as osk
from ordersketch_core.ontology.assembly import Records
from ordersketch_core.ontology.kinds import ALL_OF, REPLACED_BY
from ordersketch_core.repair.checks import CHECKS
from ordersketch_core.workspace import repairs
from tests.support import SAMPLE, graph_of, id_of, obo, ontologies, ontology_of


@pytest.fixture
def workspace(tmp_path):
    records = Records()
    for id, label, parents in [
        ("liver", "Liver disease", ["disease"]),
        ("hep", "Viral hepatitis", ["liver", "disease"]),
        ("acute", "Acute viral hepatitis", ["liver"]),
        ("non", "Non-viral hepatitis", ["liver", "old"]),
        ("twin", "liver  Disease", ["disease"]),
        ("alone", "Alone", []),
    ]:
        records.concept(id, label)
        records.links += [(id, parent) for parent in parents]
    records.concept("old", "Hepatopathy", retired=True)
    records.fact("old", REPLACED_BY, "twin")
    return osk.Workspace.create(tmp_path / "w", records.assemble())


def test_each_check_finds_its_case(workspace, run):
    code, out, _ = run("check", workspace.path, "--json")
    assert code == 0
    assert [(found["kind"], found["id"], found["other_id"]) for found in json.loads(out)["findings"]] == [
        ("undefined_parent", "disease", ""),
        ("retired_parent", "non", "old"),
        ("duplicate_label", "twin", "liver"),
        ("redundant_link", "hep", "disease"),
        ("cut_off", "alone", ""),
        ("missing_link", "acute", "hep"),
    ]


@pytest.mark.parametrize("kind", repairs.REPAIRS)
def test_a_repair_ends_its_finding(workspace, kind):
    workspace.repair(kind, workspace.model.findings(kind))
    assert workspace.model.findings(kind).empty
    assert len(workspace.history()) == 1


def test_a_genus_is_no_redundant_link_and_is_left_out_of_a_bulk_move(tmp_path):
    defined = "intersection_of: {}; intersection_of: site top"
    source = obo(
        top="",
        a="is_a: top",
        b="is_a: a; " + defined.format("top"),
        oldest="is_obsolete: true; replaced_by: old",
        old="is_obsolete: true; replaced_by: a",
        c=defined.format("oldest"),
        d="is_a: oldest",
    )
    workspace = osk.Workspace.create(tmp_path / "defined", source)
    assert workspace.model.findings("redundant_link").empty
    for left, definition in ((["c"], "is_a oldest\nsite top"), ([], "is_a a\nsite top")):
        workspace.repair("retired_parent", workspace.model.findings("retired_parent"))
        assert workspace.model.findings("retired_parent")["id"].tolist() == left
        assert workspace.ontology.concept("c").facts[ALL_OF] == [definition]


def test_a_branch_beside_the_main_hierarchy_is_cut_off(tmp_path):
    workspace = osk.Workspace.create(tmp_path / "sample", SAMPLE)
    workspace.remove_link(*(id_of(workspace.ontology, label) for label in ("Ischemic heart disease", "Heart disease")))
    assert workspace.model.findings("cut_off")["label"].tolist() == ["Ischemic heart disease"]
    chapters = ontology_of([(f"{top}{number}", top) for top in "abc" for number in range(3)])
    assert osk.build(chapters).findings("cut_off").empty


def redundant(ontology):
    return set(osk.build(ontology).findings("redundant_link")[["id", "other_id"]].itertuples(index=False))


@given(ontologies(loops=False))
def test_redundant_links_are_those_outside_the_transitive_reduction(ontology):
    graph = graph_of(ontology)
    assert redundant(ontology) == graph.edges - nx.transitive_reduction(graph).edges


@given(ontologies())
def test_removing_redundant_links_loses_nothing_however_loops_are_cut(ontology):
    graph = graph_of(ontology)
    links = redundant(ontology)
    graph.remove_edges_from([*links, *(link for link in graph.edges if nx.has_path(graph, *link[::-1]))])
    assert all(nx.has_path(graph, *link) for link in links)


@pytest.mark.parametrize("kind", CHECKS)
def test_an_empty_ontology_has_no_findings(kind):
    assert osk.build(ontology_of([])).findings(kind).empty
