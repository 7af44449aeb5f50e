"""Reasons to think that two concepts are the same. Each function gives a table of scored pairs."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged, pair_keys
from ordersketch_core.base.strings import Texts, flags, hashes, joined, repeated, texts
from ordersketch_core.matching.names import Names, firsts, join, sums, within
from ordersketch_core.ontology.kinds import ALIAS, EQUIVALENT, XREF

LEXICAL = "semapv:LexicalMatching"
SIMILAR = "semapv:LexicalSimilarityThresholdMatching"
CHAINED = "semapv:MappingChaining"
BACKGROUND = "semapv:BackgroundKnowledgeBasedMatching"
DECLARED = "semapv:LogicalReasoning"
COMPOSITE = "semapv:CompositeMatching"

# Applied in order to upper-case ids, so that each source has one prefix.
_ID_RULES = [
    (r"^HTTPS?://PURL\.OBOLIBRARY\.ORG/OBO/([A-Z]+)_", r"\1:"),
    (r"^(SNOMED[A-Z0-9_]*|SCTID):", "SNOMEDCT:"),
    (r"^UMLS_CUI:", "UMLS:"),
    (r"^MSH:", "MESH:"),
    (r"^NCI:", "NCIT:"),
]


def evidence(subjects: Array, objects: Array, scores: Array | float, how: str, comments: Texts) -> pa.Table:
    return pa.table(
        {
            "subject": subjects.astype(np.int32),
            "object": objects.astype(np.int32),
            "score": np.zeros(len(subjects)) + scores,
            "how": repeated(how, len(subjects)),
            "comment": comments,
        }
    )


def of_names(
    ours: Names,
    theirs: Names,
    here: Array,
    there: Array,
    likeness: Array | float,
    how: str,
    *remark: str | Texts,
) -> pa.Table:
    """Evidence from pairs of entries."""
    comments = joined("T", pc.utf8_slice_codeunits(ours.quoted(here), 1), " and ", theirs.quoted(there), *remark)
    scores = likeness * ours.weights[here] * theirs.weights[there]
    return evidence(ours.concept[here], theirs.concept[there], scores, how, comments)


def equal_names(ours: Names, theirs: Names) -> Iterator[pa.Table]:
    seen = np.empty(0, np.int64)
    for left, right, likeness, remark in (
        (ours.keys, theirs.keys, 0.97, " have the same words."),
        (ours.letter_keys, theirs.letter_keys, 0.95, " differ only in spacing."),
        (ours.root_keys, theirs.root_keys, 0.88, " use forms of the same words."),
    ):
        found = join(left[ours.entries], right[theirs.entries])
        here, there = ours.entries[found[0]], theirs.entries[found[1]]
        seen = np.concatenate([seen, pair_keys(here, there)])
        new = firsts(seen)[len(seen) - len(here) :]
        here, there = here[new], there[new]
        verbatim = flags(pc.equal(ours.terms.normalised.take(here), theirs.terms.normalised.take(there)))
        scores = likeness + 0.01 * verbatim
        if left is ours.root_keys:  # a pelvic kidney is no kidney pelvis
            heads = ours.heads(here), theirs.heads(there)
            scores[(heads[0] != heads[1]) & (heads[0] != 0) & (heads[1] != 0)] = 0.7
        yield of_names(ours, theirs, here, there, scores, LEXICAL, remark)


def equal_places(ours: Names, theirs: Names) -> pa.Table:
    """A label that very many concepts share, such as "Other", is told apart by its parent's label."""
    places = [within(names.keys[names.parents.items], names.keys[names.parents.owners]) for names in (ours, theirs)]
    left, right = join(places[0], places[1])
    here, there = ours.parents.owners[left], theirs.parents.owners[right]
    named = ours.keys[here] != 0
    return of_names(ours, theirs, here[named], there[named], 0.96, LEXICAL, " have the same words.")


class Codes:
    """The ids that an ontology's concepts bear, are declared equivalent to, or refer to."""

    def __init__(self, names: Names) -> None:
        ontology, count = names.ontology, len(names.ontology)
        facts = [ontology.facts(kind) for kind in (ALIAS, EQUIVALENT, XREF)]
        self.written = pa.concat_arrays([ontology.ids[:count], *(texts(part["value"]) for part in facts)])
        rows = np.concatenate([np.arange(count), *(part["concept"].to_numpy() for part in facts)])
        self.concept = names.unit[rows]
        sizes = [count, *map(len, facts)]
        self.is_own = np.repeat([True, True, False, False], sizes)
        self.is_declared = np.repeat([False, False, True, False], sizes)
        plain = pc.ascii_upper(self.written)
        for pattern, replacement in _ID_RULES:
            plain = pc.replace_substring_regex(plain, pattern, replacement)
        self.keys = hashes(plain).view(np.int64)
        self.is_qualified = flags(pc.match_substring(plain, ":"))  # "1" could come from anywhere


def shared_codes(ours: Names, theirs: Names) -> Iterator[pa.Table]:
    left, right = Codes(ours), Codes(theirs)
    here, there = join(left.keys, right.keys)
    subjects, objects = left.concept[here], right.concept[there]
    likeness = overlap(ours, theirs, subjects, objects)
    owners = left.is_own[here].astype(int) + right.is_own[there]
    declared = (owners < 2) & (left.is_own | left.is_declared)[here] & (right.is_own | right.is_declared)[there]
    cited = ~declared & (left.is_qualified[here] | (likeness > 0))
    qualified = left.is_qualified[here]
    same_id = (owners == 2) & (likeness >= np.where(qualified, 0.5, 0.6))
    undefined = flags(ours.ontology.concept_table["placeholder"])[subjects]
    undefined |= flags(theirs.ontology.concept_table["placeholder"])[objects]
    imported = (owners == 2) & qualified & undefined & ~same_id
    for wanted, scores, how, remark in (
        (declared, np.ones(len(here)), DECLARED, "They are declared equivalent, through the id "),
        (imported, np.full(len(here), 0.9), CHAINED, "One ontology only refers to the other’s concept, "),
        (same_id, 0.4 + 0.4 * likeness, COMPOSITE, "They have like names and the same id, "),
        (cited & (owners == 1), 0.62 + 0.2 * likeness, CHAINED, "One has a cross-reference to the other, "),
        (cited & (owners == 0), 0.5 + 0.2 * likeness, CHAINED, "Both have a cross-reference to "),
    ):
        comments = joined(remark, left.written.take(here[wanted]), ".")
        yield evidence(subjects[wanted], objects[wanted], scores[wanted], how, comments)


def bridged(ours: Names, theirs: Names, bridge: Names) -> pa.Table:
    """Pairs that both match one concept of a third ontology."""
    left, right = (
        pa.concat_tables([*equal_names(names, bridge), *shared_codes(names, bridge)])
        .group_by(["subject", "object"])
        .aggregate([("score", "max")])
        for names in (ours, theirs)
    )
    here, there = join(left["object"].to_numpy(), right["object"].to_numpy())
    left, right = left.take(here), right.take(there)
    scores = 0.95 * np.minimum(left["score_max"].to_numpy(), right["score_max"].to_numpy())
    labels = texts(bridge.ontology.labels.take(left["object"]))
    comments = joined("Both match “", labels, "” in the third ontology.")
    return evidence(left["subject"].to_numpy(), right["subject"].to_numpy(), scores, BACKGROUND, comments)


def overlap(ours: Names, theirs: Names, here: Array, there: Array) -> Array:
    """The share of their words that each two entries have in common (Dice's coefficient)."""
    left, right = ours.words.take(here), theirs.words.take(there)
    keys = (
        within(left.owners, ours.word_keys[left.items]),
        within(right.owners, theirs.word_keys[right.items]),
    )
    shared = flags(pc.is_in(pa.array(keys[0]), pa.array(keys[1]))) & firsts(keys[0])
    common = sums(Ragged(left.starts, np.arange(len(shared))), shared) * (ours.keys[here] != 0)
    return 2 * common / np.maximum(left.sizes + right.sizes, 1)
