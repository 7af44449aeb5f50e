"""Find the concepts of two ontologies that mean the same.

Names and codes propose pairs, contrasts in the labels strike some out, and the matches around each pair weigh in.
A pair is an exact match if it scores well and neither of its concepts has a rival as good.
"""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base import progress
from ordersketch_core.base.arguments import checked
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged, best_of_each, pair_keys
from ordersketch_core.base.strings import Texts, flags, joined, texts
from ordersketch_core.language.contrasts import contrast
from ordersketch_core.matching import weights
from ordersketch_core.matching.clues import chance, clues
from ordersketch_core.matching.evidence import LEXICAL, SIMILAR, bridged, evidence, of_plain_names, shared_codes
from ordersketch_core.matching.names import Likeness, equal_names, glossed, name_comments
from ordersketch_core.matching.neighbours import Ends, Support, differ_in_kind, differ_in_role, support
from ordersketch_core.matching.term_keys import TermKeys, is_first, scoped_keys, select_texts
from ordersketch_core.matching.variants import variants
from ordersketch_core.ontology.ontology import Ontology

if TYPE_CHECKING:
    import pandas as pd


@checked
def align(first: Ontology, second: Ontology, bridge: Ontology | None = None) -> "pd.DataFrame":
    """Propose which concepts of two ontologies mean the same.

    Args:
        first: The ontology of the subjects.
        second: The ontology of the objects.
        bridge: A third ontology, which lends its synonyms and xrefs.

    Returns:
        Mappings in SSSOM's columns, the most confident first. The skos:exactMatch rows are one-to-one, except that all
        tree positions of a MeSH descriptor match together. The skos:closeMatch rows are for a person to review.

    Raises:
        WrongTypeError: If an argument is of another type.

    Example:
        >>> first, second = osk.read(osk.sample()), osk.read(osk.sample("ward.csv"))
        >>> osk.align(first, second).loc[0, ["subject_label", "predicate_id"]].tolist()
        ['Community-acquired pneumonia', 'skos:exactMatch']
    """
    proposals = Proposals(first, second, bridge)
    pairs = proposals.scored()
    return _mappings(proposals.ours, proposals.theirs, pairs.filter(pc.field("score") >= weights.CLOSE_MATCH))


class Proposals:
    """The pairs of concepts that are `named` alike, and those that are `coded` alike. Each has every pair once."""

    def __init__(self, first: Ontology, second: Ontology, bridge: Ontology | None = None) -> None:
        progress.report("Reading names", 0)
        smaller = min(first, second, key=len)  # its thesaurus is the cheaper to learn, and knows the shared words
        thesaurus = smaller.terms.words.thesaurus
        self.ours, self.theirs = ours, theirs = TermKeys(first, thesaurus), TermKeys(second, thesaurus)
        progress.report("Comparing names and codes", 0.25)
        names, codes = equal_names(ours, theirs), list(shared_codes(ours, theirs))
        if bridge is not None:
            codes.append(bridged(ours, theirs, TermKeys(bridge, thesaurus)))
        self.coded = _without_contrasts(ours, theirs, _combined(pa.concat_tables(codes)))
        is_gloss = glossed(ours, theirs, names)
        names = pa.concat_tables([_without_contrasts(ours, theirs, names.filter(~is_gloss)), names.filter(is_gloss)])
        plain = _combined(pa.concat_tables([of_plain_names(names), self.coded]))
        self._anchors = _ends(plain.filter(_chosen(plain)))
        progress.report("Comparing similar names", 0.55)
        similar = _without_contrasts(ours, theirs, variants(ours, theirs, *self._anchors))
        self.named = _best_names(ours, theirs, pa.concat_tables([names, similar]))
        progress.report("Comparing the hierarchies", 0.85)
        self._around = support(ours, theirs, _ends(self.named), self._anchors)
        self.clues = clues(ours, theirs, self.named, self._around)

    def scored(self) -> pa.Table:
        """Each pair once. Names and codes are independent, so each removes its share of the other's doubt."""
        coded, around = self.coded, support(self.ours, self.theirs, _ends(self.coded), self._anchors)
        scores = coded["score"].to_numpy()
        scores = scores + (1 - scores) * weights.PLACED_CODE * (around.ancestor | around.child)
        coded = evidence(*_ends(coded), scores, "", joined(texts(coded["comment"]), _remarks(around)))
        return _combined(pa.concat_tables([self._by_names(), coded.set_column(3, "how", self.coded["how"])]), True)

    def _by_names(self) -> pa.Table:
        named, around = self.named, self._around
        likeness = named["likeness"].to_numpy()
        is_placed = around.ancestor | around.child
        is_foreign = differ_in_kind(self.ours, self.theirs, _ends(named), self._anchors) & ~is_placed
        is_foreign |= differ_in_role(self.ours, self.theirs, _ends(named)) & ~is_placed
        # A shared parent is no evidence that order or endings do not matter: siblings differ in just such ways.
        is_loose = np.isin(likeness, [Likeness.REORDERED, Likeness.SAME_ROOTS, Likeness.ADDED])
        is_mere_likeness = is_loose & ~around.child | (likeness > Likeness.REWORDED) & ~is_placed
        is_mere_likeness |= likeness == Likeness.BRACKETED  # they may hold a gloss, or a side or a type
        scores = chance(self.clues) * _scope_factors(self.ours, self.theirs, named)
        scores = np.where(is_mere_likeness | is_foreign, scores * weights.DOUBTFUL, scores)
        scores = np.maximum(scores, weights.CLOSE_MATCH * _are_sound(named))  # a person should see a shared name
        remarks = pc.if_else(is_foreign, " They seem to be different kinds of thing.", _remarks(around))
        found = evidence(
            *_ends(named), scores, "", joined(name_comments(self.ours, self.theirs, named), texts(remarks))
        )
        return found.set_column(3, "how", select_texts({LEXICAL: likeness <= Likeness.REWORDED}, SIMILAR))


def _ends(pairs: pa.Table) -> Ends:
    return pairs["subject"].to_numpy(), pairs["object"].to_numpy()


def _are_sound(names: pa.Table) -> Array:
    """Whether each pair is of labels or exact synonyms that mean the same."""
    return (names["likeness"].to_numpy() <= Likeness.REWORDED) & (names["weight"].to_numpy() >= weights.EXACT_MATCH)


def _best_names(ours: TermKeys, theirs: TermKeys, names: pa.Table) -> pa.Table:
    """Each pair of concepts once, with its best pair of terms and the `count` of its terms that are in any."""
    here, there, likeness, trust, weight = (
        names[name].to_numpy() for name in ("here", "there", "likeness", "trust", "weight")
    )
    pairs, pair = np.unique(pair_keys(*_ends(names)), return_inverse=True)
    is_sound = _are_sound(names)
    ties = ours.letter_keys[here], theirs.letter_keys[there]
    best = best_of_each(pair, ~is_sound, -weight * is_sound, likeness, -trust, -weight, *ties)
    counts = (
        np.bincount(pair[is_first(scoped_keys(pair, keys))], minlength=len(pairs))
        for keys in (ours.root_keys[here], theirs.root_keys[there])
    )
    return names.take(best).append_column("count", pa.array(np.minimum(*counts)))


def _scope_factors(ours: TermKeys, theirs: TermKeys, named: pa.Table) -> Array:
    """What the inexact synonyms and abbreviations in each pair take away. The fitted weights allow for exact ones."""
    sureness = (
        side.weights[entries]
        for side, entries in ((ours, named["here"].to_numpy()), (theirs, named["there"].to_numpy()))
    )
    return np.prod([np.where(weight < weights.UNSCOPED_SYNONYM, weight, 1) for weight in sureness], axis=0)


def _remarks(around: Support) -> Texts:
    remarks = {
        " Their broader and narrower concepts match too.": around.ancestor & around.child,
        " Their broader concepts match too.": around.ancestor,
        " Their narrower concepts match too.": around.child,
    }
    return select_texts(remarks, "")


def _combined(found: pa.Table, are_independent: bool = False) -> pa.Table:
    """Each pair once, with its best evidence. The rest, unless independent, removes at most a third of the doubt."""
    found = found.sort_by([("score", "descending"), ("comment", "ascending")])
    _, best, pair = np.unique(pair_keys(*_ends(found)), return_index=True, return_inverse=True)
    scores = found["score"].to_numpy()
    further = np.bincount(pair, scores, len(best)) - scores[best]
    share = further if are_independent else further / (further + 1) / 3
    return found.take(best).set_column(2, "score", pa.array(scores[best] + (1 - scores[best]) * share))


def _without_contrasts(ours: TermKeys, theirs: TermKeys, pairs: pa.Table) -> pa.Table:
    """Drop the pairs whose labels contrast, as left does with right. Equal or missing labels need no check."""
    distinct, pair = np.unique(pair_keys(*_ends(pairs)), return_inverse=True)
    subjects, objects = np.divmod(distinct, 2**32)
    kept = ours.letter_keys[subjects] == theirs.letter_keys[objects]
    kept &= ours.keys[subjects] == theirs.keys[objects]
    unnamed = (ours.keys[subjects] == 0) | (theirs.keys[objects] == 0)
    kept |= unnamed
    doubted = np.flatnonzero(~kept)
    labels = ours.word_lists(subjects[doubted]), theirs.word_lists(objects[doubted])
    kept[doubted] = [not contrast(*pair) for pair in zip(*labels, strict=True)]
    return pairs.filter(kept[pair])


def _chosen(pairs: pa.Table) -> Array:
    """Which pairs are exact matches: greedily, the confident ones that beat all rivals. In a tie, none is."""
    scores, ends = pairs["score"].to_numpy().round(9), _ends(pairs)
    chosen = np.zeros(len(pairs), bool)
    pending = np.flatnonzero(scores >= weights.EXACT_MATCH)
    while len(pending):
        unbeaten, untied = np.ones((2, len(pending)), bool)
        for end in ends:
            rows = end[pending]
            best = np.zeros(rows.max() + 1)
            np.maximum.at(best, rows, scores[pending])
            top = scores[pending] == best[rows]
            unbeaten &= top
            untied &= np.bincount(rows, top)[rows] == 1
        chosen[pending[unbeaten & untied]] = True
        settled = pending[unbeaten]
        pending = pending[~np.isin(ends[0][pending], ends[0][settled]) & ~np.isin(ends[1][pending], ends[1][settled])]
    return chosen


def _mappings(ours: TermKeys, theirs: TermKeys, pairs: pa.Table) -> "pd.DataFrame":
    exact = _chosen(pairs)
    subjects, objects = _ends(pairs)
    subject_free, object_free = ~np.isin(subjects, subjects[exact]), ~np.isin(objects, objects[exact])
    strong = pairs["score"].to_numpy() >= weights.EXACT_MATCH
    pairs = pairs.append_column("exact", pa.array(exact)).append_column("rivalled", pa.array(strong & ~exact))
    # A close match needs both concepts to be without an exact match, or just one if the pair is strong.
    # Second's concept would stay a duplicate if it had only a name in common with one that is taken.
    shares_name = flags(pc.equal(pairs["how"], LEXICAL))
    pairs = pairs.filter(exact | object_free & (subject_free | strong | shares_name) | subject_free & strong)
    pairs = _with_ids(_with_ids(pairs, "subject", ours), "object", theirs)
    scores, exact, rivalled = pairs["score"].to_numpy(), flags(pairs["exact"]), flags(pairs["rivalled"])
    remarks = select_texts({" Another concept fits as well or better.": rivalled}, "")
    columns = {
        **{name: pairs[name] for name in ("subject_id", "subject_label")},
        "predicate_id": select_texts({"skos:exactMatch": exact}, "skos:closeMatch"),
        **{name: pairs[name] for name in ("object_id", "object_label")},
        "mapping_justification": pairs["how"],
        "confidence": np.where(rivalled, scores * weights.RIVALLED_FACTOR, scores).round(3),
        "comment": joined(texts(pairs["comment"]), remarks),
    }
    order = [("confidence", "descending"), ("subject_id", "ascending"), ("object_id", "ascending")]
    return pa.table(columns).sort_by(order).to_pandas()


def _with_ids(pairs: pa.Table, end: str, side: TermKeys) -> pa.Table:
    """Add the id and label of one end, repeating each pair for every concept that its end represents."""
    count = len(side.representative)
    members = Ragged.grouped(side.representative, np.arange(count), count).take(pairs[end].to_numpy())
    pairs = pairs.take(members.owners).append_column(f"{end}_id", side.ontology.ids.take(members.items))
    return pairs.append_column(f"{end}_label", side.ontology.labels.take(members.items))
