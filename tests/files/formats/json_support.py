"""What the tests of both JSON formats share."""

import json
from contextlib import suppress

from hypothesis import strategies as st

from ordersketch_core.base.errors import OrderSketchError
from ordersketch_core.files.reading import read_bytes
from ordersketch_core.ontology import kinds
from ordersketch_core.ontology.assembly import assemble
from tests.support import HOSTILE_LABEL

AWKWARD = ["HP:1", "0042", "5135.", "NA", " a  b\t", 'q"\\', "é\n😀", "\0", HOSTILE_LABEL]
AWKWARD += [
    "http://purl.obolibrary.org/obo/HP_1",
    "urn:ordersketch:code:x",
]
NAMES = [
    "part_of",
    "is_a",
    "parent",
    "status",
    "inactive",
    "placeholder",
    "consider",
    "a b",
    "designation@de",
]
KINDS = [kinds.EXACT, kinds.RELATED, kinds.BROAD, kinds.NARROW, kinds.ALIAS, kinds.XREF, kinds.EQUIVALENT]
KINDS += [
    kinds.REPLACED_BY,
    *(family + name for family in (kinds.RELATION, kinds.ANNOTATION) for name in NAMES),
]

words = st.sampled_from([*AWKWARD, "true", "retired", "active"]) | st.text(min_size=1, max_size=5)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=5,
)


def read(document, **options):
    content = document if isinstance(document, bytes) else json.dumps(document, indent=1).encode()
    return read_bytes("sample.txt", content, **options)


def reads_or_refuses(document):
    with suppress(OrderSketchError):
        assert "" not in read(document).ids.to_pylist()


def links_of(ontology):
    return set(zip(ontology.links["child"], ontology.links["parent"], strict=True))


def rich_ontology():
    """Every kind of fact, several parents, a loop, a placeholder and a retired concept."""
    count = len(AWKWARD)
    concepts = {
        "id": AWKWARD,
        "label": AWKWARD[::-1],
        "definition": AWKWARD,
        "retired": [id == "NA" for id in AWKWARD],
    }
    links = {"child": [*AWKWARD, "HP:1"], "parent": [*AWKWARD[1:], "HP:1", "undefined"]}
    facts = {
        "concept": [AWKWARD[row % count] for row in range(len(KINDS)) for _ in AWKWARD],
        "kind": [kind for kind in KINDS for _ in AWKWARD],
        "value": AWKWARD * len(KINDS),
    }
    return assemble(concepts, links, facts)


@st.composite
def rich_ontologies(draw):
    def columns(least=0, **strategies):
        rows = draw(st.lists(st.fixed_dictionaries(strategies), min_size=least, max_size=6))
        return {name: [row[name] for row in rows] for name in strategies}

    concepts = columns(1, id=words, label=words, definition=words | st.just(""), retired=st.booleans())
    ids = st.sampled_from(concepts["id"])
    return assemble(
        concepts,
        columns(child=ids, parent=ids | words),
        columns(concept=ids, kind=st.sampled_from(KINDS), value=ids | words),
    )


@st.composite
def mutations(draw, document):
    """The document with one value replaced or removed, or with some bytes changed."""
    text = json.dumps(document).encode()
    if draw(st.integers(0, 3)) == 0:
        start = draw(st.integers(0, len(text)))
        return text[:start] + draw(st.binary(max_size=4)) + text[start + draw(st.integers(0, 9)) :]
    holder, key = draw(st.sampled_from(list(_places(copy := json.loads(text)))))
    holder[key] = draw(st.none() | json_values)
    if draw(st.booleans()):
        del holder[key]
    return copy


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])
