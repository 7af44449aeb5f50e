import difflib
import io
from dataclasses import replace

import fastobo
import pytest
from hypothesis import given, strategies as st

from ordersketch_core.base.errors import WriteError
from ordersketch_core.files.reading import read, read_bytes
from ordersketch_core.files.writing import losses, write, write_bytes
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.ontology.source import Source
from tests.files.formats.editing import from_rows, tables
from tests.files.formats.test_obo_reader import CLINIC, SAVES, in_pronto, obo
from tests.support import assert_same

AWKWARD = ["http://purl.obolibrary.org/obo/A_1", "http://a.org/b#c", "http://a b", "a:b:c", ":a", "a:", "1:2"]
TEXTS = st.text('ab W!{}="\\\n\r\t:,[]é/#%\xa0', min_size=1, max_size=8) | st.sampled_from(AWKWARD)
KINDS = st.sampled_from(
    [
        *("synonym:exact", "synonym:related", "synonym:broad", "synonym:narrow", "alias", "xref"),
        *("equivalent_to", "disjoint_from", "replaced_by", "annotation:consider", "annotation:Review date!"),
        *("relation:part_of", "relation:develops_from", "relation:has site"),
    ]
)
FIELDS = {
    "label": TEXTS,
    "definition": TEXTS | st.just(""),
    "placeholder": st.booleans(),
    "retired": st.booleans(),
}


@st.composite
def edited(draw, original, ids):
    concepts, links, facts = ([row for row in rows if draw(st.integers(0, 4)) < 4] for rows in tables(original))
    for concept in concepts:
        concept.update(draw(st.fixed_dictionaries({}, optional=FIELDS)))
    concepts += draw(st.lists(st.fixed_dictionaries({"id": ids, **FIELDS}), min_size=1, max_size=3))
    ids = st.sampled_from([concept["id"] for concept in concepts]) | ids
    links += draw(st.lists(st.fixed_dictionaries({"child": ids, "parent": ids}), max_size=4))
    facts += draw(st.lists(st.fixed_dictionaries({"concept": ids, "kind": KINDS, "value": ids | TEXTS}), max_size=6))
    return replace(from_rows(concepts, links, facts), source=original.source)


def parsed_strictly(content):
    # Against the grammar, fastobo refuses a quoted text that ends in an escaped backslash.
    return fastobo.load(io.BytesIO(content.replace(b"\\\\", b"x")))


def assert_reads_back(ontology):
    content = write_bytes(ontology, ".obo")
    assert_same(read_bytes("back.obo", content), ontology)
    return content


@given(edited(assemble({"id": ["a"]}), TEXTS))
def test_any_ontology_reads_back_and_is_valid(ontology):
    frames = parsed_strictly(assert_reads_back(ontology))
    assert sum(isinstance(frame, fastobo.term.TermFrame) for frame in frames) == len(ontology.ids)


def test_pronto_reads_what_we_write(tmp_path):
    label = 'say "ah!" {twice}\\\n'
    ontology = assemble(
        {"id": ["sore throat", "b"], "label": [label, ""]},
        {"child": ["sore throat"], "parent": ["never defined"]},
        {"concept": ["b", "b"], "kind": ["relation:part_of", "annotation:Seen by"], "value": ["b", "me"]},
    )
    assert write(ontology, tmp_path / "a.obo") == []
    theirs = in_pronto(tmp_path / "a.obo")
    assert [it.name for it in theirs.terms()].count(label) == 1
    assert theirs["b"].name == "b"
    assert theirs["b"].relationships[theirs.get_relationship("part_of")].ids == {"b"}


@pytest.mark.parametrize("name", ["obo/maxo-base.obo", "loops/fbcv.obo", "loops/rxno.obo"])
def test_real_files(data, name, tmp_path):
    ontology = read(data / name)
    assert write_bytes(ontology, ".obo") == (data / name).read_bytes()
    (tmp_path / "a.obo").write_bytes(assert_reads_back(replace(ontology, source=Source())))
    assert len(in_pronto(tmp_path / "a.obo").terms()) == len(ontology.ids)
    concepts, links, facts = tables(ontology)
    thinned = replace(from_rows(concepts[::2], links[::2], facts[::2]), source=ontology.source)
    assert len(parsed_strictly(assert_reads_back(thinned))) > len(concepts) / 2


def test_a_null_character_is_refused():
    with pytest.raises(WriteError, match="null character"):
        write_bytes(assemble({"id": ["a\0"]}), ".obo")


def test_unknown_kinds_are_named_as_lost():
    ontology = assemble({"id": ["a"]}, None, {"concept": ["a"], "kind": ["colour"], "value": ["red"]})
    assert "colour" in losses(ontology, ".obo")[0]


@pytest.mark.parametrize("save", sorted(SAVES.keys() - {"gzip"}))
def test_an_unedited_file_keeps_its_bytes(save):
    assert write_bytes(read_bytes("a.obo", SAVES[save]), ".obo") == SAVES[save]


@given(st.data(), st.sampled_from(sorted(SAVES)))
def test_any_edits_read_back(data, save):
    ids = st.sampled_from(["X:1", "X:11", "X:9", "X:5", "new one"])
    content = assert_reads_back(data.draw(edited(read_bytes("a.obo", SAVES[save]), ids)))
    if save in ("crlf", "cp1252", "no last break"):
        assert len(parsed_strictly(content))
        assert content.count(b"\r") == content.count(b"\n") * (save == "crlf")


def changed_lines(edit):
    original = obo(CLINIC)
    parts = tables(original)
    edit(*parts)
    content = assert_reads_back(replace(from_rows(*parts), source=original.source))
    lines = difflib.ndiff(CLINIC.splitlines(), content.decode().splitlines())
    return [line for line in lines if line[0] in "+-"]


def test_rewording_keeps_comments_references_and_modifiers():
    lines = changed_lines(lambda concepts, *_: concepts[0].update(label="disease!", definition="Illness."))
    assert [line for line in lines if line[0] == "+"] == [
        r"+ name: disease\! ! the root",
        '+ def: "Illness." [PMID:1] {source="a"}',
    ]
    assert len(lines) == 4


def test_removing_a_link_made_through_an_alt_id():
    assert changed_lines(lambda _, links, __: links.pop(0)) == ["- is_a: X:11 ! by its other id"]


def test_removing_an_alt_id_keeps_the_link_made_through_it():
    assert changed_lines(lambda _, __, facts: facts.pop(0)) == [
        "- alt_id: X:11",
        "- is_a: X:11 ! by its other id",
        "+ is_a: X:1 ! maladie générale",
    ]


def test_removing_a_genus_leaves_the_other_conditions_as_plain_lines():
    assert [line for line in changed_lines(lambda _, links, __: links.pop(2)) if line[0] == "+"] == ["+ is_a: X:2"]


def test_retiring_and_adding():
    def edit(concepts, links, facts):
        concepts[1]["retired"] = True
        concepts.append({**concepts[2], "id": "X:5", "label": "new"})
        facts.append({"concept": "X:4", "kind": "replaced_by", "value": "X:5"})
        facts.append({"concept": "X:5", "kind": "relation:part_of", "value": "X:1"})

    assert sorted(changed_lines(edit)) == [
        *("+ ", "+ [Term]", "+ id: X:5", "+ is_obsolete: true", "+ name: new"),
        *("+ relationship: BFO:0000050 X:1 ! maladie générale", "+ replaced_by: X:5 ! new"),
    ]
