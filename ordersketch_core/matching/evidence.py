"""Reasons beside their own names to think that two concepts are the same. Each gives a table of scored pairs."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import join
from ordersketch_core.base.strings import Texts, flags, hashes, joined, repeated, texts
from ordersketch_core.matching import weights
from ordersketch_core.matching.names import Likeness, equal_names
from ordersketch_core.matching.term_keys import TermKeys, is_first, scoped_keys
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
    """A table of pairs of concept rows. `how` is their SSSOM mapping justification."""
    return pa.table(
        {
            "subject": subjects.astype(np.int32),
            "object": objects.astype(np.int32),
            "score": np.zeros(len(subjects)) + scores,
            "how": repeated(how, len(subjects)),
            "comment": comments,
        }
    )


def of_plain_names(pairs: pa.Table) -> pa.Table:
    """A first score for the pairs of names that mean the same, by how surely each names its concept."""
    plain = pairs.filter(pc.field("likeness") <= int(Likeness.REWORDED))
    subjects, objects, scores = (plain[name].to_numpy() for name in ("subject", "object", "weight"))
    return evidence(subjects, objects, scores, LEXICAL, repeated("", len(plain)))


class Codes:
    """The ids that an ontology's concepts bear, are declared equivalent to, or refer to."""

    def __init__(self, side: TermKeys) -> None:
        ontology, count = side.ontology, len(side.ontology)
        facts = [ontology.facts(kind) for kind in (ALIAS, EQUIVALENT, XREF)]
        self.written = pa.concat_arrays([ontology.ids[:count], *(texts(part["value"]) for part in facts)])
        rows = np.concatenate([np.arange(count), *(part["concept"].to_numpy() for part in facts)])
        self.concept = side.representative[rows]
        sizes = [count, *map(len, facts)]
        # In the order of `written`: ids, aliases, equivalents, cross-references.
        self.is_own = np.repeat([True, True, False, False], sizes)
        self.is_declared = np.repeat([False, False, True, False], sizes)
        plain = pc.ascii_upper(self.written)
        for pattern, replacement in _ID_RULES:
            plain = pc.replace_substring_regex(plain, pattern, replacement)
        self.keys = hashes(plain).view(np.int64)
        self.is_qualified = flags(pc.match_substring(plain, ":"))  # "1" could come from anywhere


def shared_codes(ours: TermKeys, theirs: TermKeys) -> Iterator[pa.Table]:
    """Pairs of concepts that mention the same id, scored by whose own id it is and how alike their labels are."""
    left, right = Codes(ours), Codes(theirs)
    here, there = join(left.keys, right.keys)
    subjects, objects = left.concept[here], right.concept[there]
    likeness = overlap(ours, theirs, subjects, objects)
    both_own = left.is_own[here] & right.is_own[there]
    one_owns = left.is_own[here] ^ right.is_own[there]
    neither_owns = ~both_own & ~one_owns
    declared = ~both_own & (left.is_own | left.is_declared)[here] & (right.is_own | right.is_declared)[there]
    qualified = left.is_qualified[here]
    cited = ~declared & (qualified | (likeness > 0))
    least_overlap = np.where(qualified, weights.LEAST_OVERLAP_PREFIXED_ID, weights.LEAST_OVERLAP_BARE_ID)
    same_id = both_own & (likeness >= least_overlap)
    undefined = flags(ours.ontology.concept_table["placeholder"])[subjects]
    undefined |= flags(theirs.ontology.concept_table["placeholder"])[objects]
    imported = both_own & qualified & undefined & ~same_id
    no_gain = np.zeros(len(here))
    id_gain, xref_gain = weights.SAME_ID_GAIN * likeness, weights.XREF_GAIN * likeness
    for wanted, scores, how, remark in (
        (declared, weights.DECLARED_EQUIVALENT + no_gain, DECLARED, "They are declared equivalent, through the id "),
        (imported, weights.IMPORTED_ID + no_gain, CHAINED, "One ontology only refers to the other’s concept, "),
        (same_id, weights.SAME_ID + id_gain, COMPOSITE, "They have like names and the same id, "),
        (cited & one_owns, weights.DIRECT_XREF + xref_gain, CHAINED, "One has a cross-reference to the other, "),
        (cited & neither_owns, weights.SHARED_XREF + xref_gain, CHAINED, "Both have a cross-reference to "),
    ):
        comments = joined(remark, left.written.take(here[wanted]), ".")
        yield evidence(subjects[wanted], objects[wanted], scores[wanted], how, comments)


def bridged(ours: TermKeys, theirs: TermKeys, bridge: TermKeys) -> pa.Table:
    """Pairs that both match one concept of a third ontology."""
    left, right = (
        pa.concat_tables([of_plain_names(equal_names(side, bridge)), *shared_codes(side, bridge)])
        .group_by(["subject", "object"])
        .aggregate([("score", "max")])
        for side in (ours, theirs)
    )
    here, there = join(left["object"].to_numpy(), right["object"].to_numpy())
    left, right = left.take(here), right.take(there)
    scores = weights.BRIDGE_FACTOR * np.minimum(left["score_max"].to_numpy(), right["score_max"].to_numpy())
    labels = texts(bridge.ontology.labels.take(left["object"]))
    comments = joined("Both match “", labels, "” in the third ontology.")
    return evidence(left["subject"].to_numpy(), right["subject"].to_numpy(), scores, BACKGROUND, comments)


def overlap(ours: TermKeys, theirs: TermKeys, here: Array, there: Array) -> Array:
    """The share of their words that each two entries have in common (Dice's coefficient)."""
    left, right = ours.words.take(here), theirs.words.take(there)
    keys = (
        scoped_keys(left.owners, ours.roots[left.items]),
        scoped_keys(right.owners, theirs.roots[right.items]),
    )
    shared = flags(pc.is_in(pa.array(keys[0]), pa.array(keys[1]))) & is_first(keys[0])
    common = left.totals(shared)
    common[ours.keys[here] == 0] = 0  # an id shown as a label has no words
    return 2 * common / np.maximum(left.sizes + right.sizes, 1)
