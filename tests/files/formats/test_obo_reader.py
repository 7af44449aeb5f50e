import gzip
import warnings

import networkx as nx
import pronto
import pytest
from hypothesis import given, strategies as st

from ordersketch_core.base import progress
from ordersketch_core.base.errors import OrderSketchError, ReadError
from ordersketch_core.files.formats.obo import scanner
from ordersketch_core.files.reading import read, read_bytes
from tests.support import assert_same, graph_of

CLINIC = """format-version: 1.4
remark: model-written
ontology: clinic

[Term]
id: X:1
name: maladie générale ! the root
alt_id: X:11
def: "Any \\"illness\\"! Fièvre, œdème." [PMID:1] {source="a"}

[Term]
id: X:2
name: maladie de Ménière {source="b"}
comment: kept as it is
synonym: "vertige {récurrent}" EXACT [] {source="c"}
synonym: "hydrops" RELATED []
xref: UMLS:C1 "a description" {source="d"}
is_a: X:11 ! by its other id
relationship: BFO:0000050 X:3

[Term]
id: X:3
name: oreille
is_a: X:9
intersection_of: X:1
intersection_of: X:2
intersection_of: RO:0002202 X:1

[Term]
id: X:4
name: périmé
is_obsolete: true
replaced_by: X:2
consider: X:3

[Term]
id: X:3
name: ear
equivalent_to: X:2
relationship: RO:0002202 X:1

[Typedef]
id: RO:0002202
name: develops from
is_a: BFO:0000050

[Typedef]
id: BFO:0000050
"""


def obo(text):
    return read_bytes("test.obo", text.encode())


def term(*lines):
    return obo("\n".join(["[Term]", "id: A:1", *lines, "", "[Term]", "id: A:2", ""]))


def facts(ontology):
    return {(it["concept"], it["kind"], it["value"]) for it in ontology.by_id(ontology.fact_table).to_pylist()}


def links(ontology):
    return set(graph_of(ontology).edges)


def test_everything_that_is_read():
    ontology = obo(CLINIC)
    assert ontology.concepts[["id", "label", "definition", "placeholder"]].values.tolist() == [
        ["X:1", "maladie générale", 'Any "illness"! Fièvre, œdème.', False],
        ["X:2", "maladie de Ménière", "", False],
        ["X:3", "oreille", "", False],
        ["X:9", "X:9", "", True],
    ]
    assert ontology.retired.values.tolist() == [["X:4", "périmé", "", "X:2"]]
    assert links(ontology) == {("X:2", "X:1"), ("X:3", "X:9"), ("X:3", "X:1"), ("X:3", "X:2")}
    assert facts(ontology) == {
        ("X:1", "alias", "X:11"),
        ("X:2", "synonym:exact", "vertige {récurrent}"),
        ("X:2", "synonym:related", "hydrops"),
        ("X:2", "xref", "UMLS:C1"),
        ("X:2", "relation:part_of", "X:3"),
        ("X:3", "synonym:related", "ear"),
        ("X:3", "equivalent_to", "X:2"),
        ("X:3", "relation:develops_from", "X:1"),
        ("X:3", "logic:all_of", "develops_from X:1\nis_a X:1\nis_a X:2"),
        ("X:4", "replaced_by", "X:2"),
        ("X:4", "annotation:consider", "X:3"),
    }
    assert any("placeholders: X:9" in notice for notice in ontology.notices)


@pytest.mark.parametrize(
    ("written", "label"),
    [
        (r"a\! b ! c", "a! b"),
        ('the "no!" sign ! c', 'the "no!" sign'),
        ('5" disc ! c', '5" disc'),
        (r"a\nb\tc\Wd\\e\:f", "a\nb\tc d\\e:f"),
        ("2-{[(4-amino)]oxy}", "2-{[(4-amino)]oxy}"),
        ('a {b} c {note="x ! }"} ! d', "a {b} c"),
        ("NA", "NA"),
        ("ends in \\", "ends in \\"),
    ],
)
def test_names(written, label):
    assert term(f"name: {written}").labels[0].as_py() == label


@pytest.mark.parametrize(
    ("line", "scope"),
    [
        ('synonym: "s" BROAD layperson [a:b]', "broad"),
        ('synonym: "s" narrow []', "narrow"),
        ('synonym: "s" []', "related"),
        ('synonym: "s" EXACTLY []', "related"),
        ('synonym: "s" [EXACT:1]', "related"),
        ('exact_synonym: "s" []', "exact"),
    ],
)
def test_synonym_scopes(line, scope):
    assert facts(term(line)) == {("A:1", f"synonym:{scope}", "s")}


def test_conditional_lines_say_nothing():
    condition = '{gci_relation="part_of", gci_filler="A:3"}'
    ontology = term(f"is_a: A:2 {condition}", f"relationship: part_of A:2 {condition}")
    assert (links(ontology), facts(ontology), ontology.notices) == (set(), set(), ())
    assert links(term('is_a: A:2 {source="gci_relation study"} ! gci_filler')) == {("A:1", "A:2")}


def test_instances_are_not_concepts_and_false_is_not_retired():
    ontology = obo("[Term]\nid: 042\nis_obsolete: false\n[Instance]\nid: i\nis_a: 042\n[Term]\nid: 0042\n")
    assert ontology.concepts["label"].tolist() == ["042", "0042"]
    assert not links(ontology)


def test_obo_iris_become_curies():
    root = "http://purl.obolibrary.org/obo/"
    ontology = term(f"is_a: {root}A_2", f"relationship: {root}BFO_0000050 {root}A_2", "is_a: http://a.org/B_1")
    assert links(ontology) == {("A:1", "A:2"), ("A:1", "http://a.org/B_1")}
    assert facts(ontology) == {("A:1", "relation:part_of", "A:2")}


def test_imports_are_listed():
    assert obo("import: other.obo\n[Term]\nid: a\n").notices == ("1 import listed, not fetched: other.obo.",)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "line",
    [
        "no colon",
        'def: "open',
        "synonym: bare",
        "is_a:",
        "isa: X:1",
        "is_a: X:1, X:3",
        "relationship: a",
        "name: b",
    ],
)
def test_a_sloppy_line_costs_that_line(line, newline):
    ontology = obo(CLINIC.replace("comment: kept as it is", line).replace("\n", newline))
    assert_same(ontology, obo(CLINIC))
    assert ontology.notices[0].endswith("skipped: line 14.")


def test_notices_are_capped():
    (notice,) = term(*["junk"] * 50).notices
    assert notice.endswith("line 7 and 45 more.")


def test_lines_of_a_damaged_stanza_never_go_to_the_one_above():
    ontology = obo("[Term]\nid: a\n\nid: b\nis_a: a\n[Term]\nname: c\nis_a: b\n[Trem]\nid: d\nis_a: b\n")
    assert links(ontology) == {("b", "a")}
    assert [notice.split(": ")[-1] for notice in ontology.notices] == ["line 6, line 9.", "line 4."]


@pytest.mark.parametrize(
    "end",
    ["[Te", "[Term]\n", "[Term]\nid: X:", 'def: "Any', 'def: "Any" [PMID', "is_a: X:", "synon", "name: "],
)
def test_a_file_cut_short_is_refused(end):
    with pytest.raises(ReadError, match=r"line \d+: .* cut short"):
        obo(f"[Term]\nid: X:1\nname: a\n\n[Term]\nid: X:2\nname: b\n{end}")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"format-version: 1.4\n", "no terms"),
        (b"[Typedef]\nid: a\n", "no terms"),
        (b"format-version: 1.4\n" + bytes(range(256)) * 9, "binary"),
        (CLINIC.encode() * 9 + bytes(99), "binary"),
    ],
    ids=range(4),
)
def test_what_is_no_ontology_is_refused(content, cause):
    with pytest.raises(ReadError, match=cause):
        read_bytes("test.obo", content)


SAVES = {
    **{encoding: CLINIC.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")},
    "crlf": CLINIC.replace("\n", "\r\n").encode(),
    "padded": CLINIC.replace("\n", " \n\n\t").encode(),
    "comment lines": CLINIC.replace("\n\n", "\n! is_a: X:4\n").encode(),
    "no-break spaces": CLINIC.replace(": ", ":\xa0").replace("\n", "\xa0\n").encode(),
    "tabs": CLINIC.replace(": ", ":\t").encode(),
    "capitals": CLINIC.replace("[Term]", "[TERM]").replace("is_a:", "Is_A :").encode(),
    "no last break": CLINIC.rstrip().encode(),
    "gzip": gzip.compress(CLINIC.encode()),
}


@pytest.mark.parametrize("save", SAVES)
def test_other_saves_read_the_same(save):
    ontology = read_bytes("test.txt", SAVES[save])
    assert_same(ontology, obo(CLINIC))
    assert ontology.notices == obo(CLINIC).notices


def test_blocks_join_up_and_report_progress(monkeypatch):
    whole, fractions = obo(CLINIC), []
    monkeypatch.setattr(scanner, "_BLOCK_BYTES", 1)
    with progress.listening(lambda step, fraction: fractions.append(fraction)):
        assert_same(obo(CLINIC), whole)
    assert any(fraction and 0 < fraction < 1 for fraction in fractions)


PIECES = st.binary(max_size=8) | st.sampled_from([bytes([byte]) for byte in b'\n\r"\\!{}[: '])


@given(st.lists(st.tuples(st.integers(0, len(CLINIC)), st.integers(0, 30), PIECES), max_size=12), st.binary())
def test_any_damage_gives_an_ontology_or_our_error(changes, junk):
    content = bytearray(CLINIC.encode())
    for at, size, piece in changes:
        content[at : at + size] = piece
    for candidate in (content, content[: len(junk) * 9], b"[Term]\nid: " + junk):
        try:
            ontology = read_bytes("test.obo", bytes(candidate))
        except OrderSketchError as error:
            assert "test.obo" in str(error)
        else:
            ontology.concept_table.validate(full=True)
            ontology.fact_table.validate(full=True)


def test_a_release_cut_inside_a_name_is_refused(hpo_path):
    content = hpo_path.read_bytes()
    with pytest.raises(ReadError, match="cut short"):
        read_bytes("hp.obo", content[: content.index(b"\nname: ", 10**6) + 10])


def test_hpo_counts(hpo_path):
    ontology = read(hpo_path)
    assert (len(ontology), len(ontology.links), ontology.notices) == (19_034, 23_392, ())


@pytest.mark.parametrize(
    ("name", "concepts", "asserted", "loops"),
    [
        ("obo/symp.obo", 895, 898, 0),
        ("obo/DO_cancer_slim.obo", 729, 657, 0),
        ("obo/maxo-base.obo", 1903, 2646, 0),
        ("loops/fbcv.obo", 2063, 2983, 75),
        ("loops/rxno.obo", 985, 1105, 1),
    ],
)
def test_real_counts(data, name, concepts, asserted, loops):
    ontology = read_bytes(name, (data / name).read_bytes().replace(b"\nintersection_of:", b"\n!"))
    graph = graph_of(ontology)
    assert ((~ontology.concepts["placeholder"]).sum(), len(ontology.links)) == (concepts, asserted)
    graph = graph_of(read(data / name))
    sizes = [len(group) for group in nx.strongly_connected_components(graph)]
    assert sum(size > 1 for size in sizes) + nx.number_of_selfloops(graph) == loops


def in_pronto(path):
    with warnings.catch_warnings(action="ignore"):
        return pronto.Ontology(str(path), import_depth=0, encoding="utf-8")


@pytest.mark.parametrize("name", ["obo/symp.obo", "loops/fbcv.obo"])
def test_agrees_with_pronto(data, name):
    ours, terms = read(data / name), list(in_pronto(data / name).terms())
    columns = ours.concept_table.select(["id", "label", "definition", "retired"]).to_pylist()
    assert {tuple(row.values()) for row in columns} == {
        (it.id, it.name or it.id, str(it.definition or ""), it.obsolete) for it in terms
    }
    assert links(ours) == {(it.id, up.id) for it in terms for up in it.superclasses(1) if up != it}
    assert {fact for fact in facts(ours) if fact[1].startswith(("synonym", "alias", "xref"))} == {
        *((it.id, f"synonym:{s.scope.lower()}", s.description) for it in terms for s in it.synonyms),
        *((it.id, "alias", alias) for it in terms for alias in it.alternate_ids),
        *((it.id, "xref", xref.id.replace("\\:", ":")) for it in terms for xref in it.xrefs),
    }
