import json

import networkx as nx
from fhir.resources.valueset import ValueSet
from hypothesis import given, strategies as st

import ordersketch_core as osk
from tests.support import SAMPLE, graph_of, obo, ontologies


@given(ontologies(), st.data())
def test_everything_under_except(ontology, data):
    graph = graph_of(ontology)
    under, excluding = (data.draw(st.lists(st.sampled_from(sorted(graph)), max_size=3)) for _ in range(2))
    wanted, unwanted = (set(ids).union(*(nx.ancestors(graph, id) for id in ids)) for ids in (under, excluding))
    assert osk.code_list(osk.build(ontology), under, excluding)["id"].tolist() == sorted(wanted - unwanted)


def test_a_value_set_keeps_local_concepts_out_of_the_sources_system(run, tmp_path):
    workspace = osk.Workspace.create(tmp_path / "w", SAMPLE)
    local = workspace.add_concept(None, "Ward asthma", ["DEMO:0077"])
    assert run("codes", workspace.path, "--under", "asthma", "--system", "urn:x", "-o", tmp_path / "set.json")[0] == 0
    theirs, ours = ValueSet.model_validate_json((tmp_path / "set.json").read_text()).compose.include
    assert (theirs.system, theirs.concept[0].code, theirs.concept[0].display) == ("urn:x", "DEMO:0077", "Asthma")
    assert ours.system == workspace.ontology.source.identity.local
    assert [concept.code for concept in ours.concept] == [local]


def test_a_fhir_source_gives_its_system(data, tmp_path):
    path = data / "fhir" / "CodeSystem-v3-Race.json"
    model = osk.build(osk.read(path))
    osk.write_value_set(model.ontology, osk.code_list(model, "Asian"), tmp_path / "set.json")
    (include,) = json.loads((tmp_path / "set.json").read_text())["compose"]["include"]
    assert include["system"] == json.loads(path.read_text("utf-8"))["url"]


def test_hospital_codes_are_checked(run, tmp_path):
    workspace = osk.Workspace.create(tmp_path / "w", SAMPLE)
    workspace.retire("DEMO:0066", "DEMO:0065")
    workspace.retire("DEMO:0065", "DEMO:0064")
    workspace.merge_concepts("DEMO:0090", "DEMO:0091")
    (tmp_path / "codes.csv").write_text("Ward codes\n\nCode;Seen\n demo:0077;1\nDEMO:0066;2\n0042;3\nDEMO:0091;4\n")
    rows = json.loads(run("codes", workspace.path, "--check", tmp_path / "codes.csv", "--json")[1])
    assert [(row["status"], row["id"], row["replaced_by"]) for row in rows] == [
        ("current", "DEMO:0077", ""),
        ("retired", "DEMO:0066", "DEMO:0064"),
        ("unknown", "", ""),
        ("retired", "DEMO:0091", "DEMO:0090"),
    ]
    assert osk.check_codes(workspace.ontology, []).empty


def test_a_retired_code_has_its_own_replacements_whoever_lists_it_as_another_id():
    ontology = obo(a="alt_id: old", b="", c="", old="is_obsolete: true; replaced_by: b; replaced_by: c")
    assert osk.check_codes(ontology, ["old"])["replaced_by"].tolist() == ["b|c"]


def test_an_undefined_id_is_no_code():
    assert osk.code_list(osk.build(obo(gout="is_a: ZZ")), "ZZ")["id"].tolist() == ["gout"]
