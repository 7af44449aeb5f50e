"""Find the concepts of two ontologies that mean the same.

Names and codes propose pairs, contrasts in the labels strike some out, the hierarchy adds support, and
a pair is an exact match if it scores well and neither of its concepts has a rival as good.
"""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base import progress
from ordersketch_core.base.arguments import checked
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged, pair_keys
from ordersketch_core.base.strings import flags, joined, texts
from ordersketch_core.language.contrasts import contrast
from ordersketch_core.matching import weights
from ordersketch_core.matching.evidence import bridged, equal_names, equal_places, shared_codes
from ordersketch_core.matching.term_keys import TermKeys, select_texts
from ordersketch_core.matching.variants import variants
from ordersketch_core.ontology.ontology import Ontology

if TYPE_CHECKING:
    import pandas as pd

_MOST_NEIGHBOURS = 30  # of one concept, in each direction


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
        ['Lung disease', 'skos:exactMatch']
    """
    progress.report("Reading names", 0)
    ours, theirs = TermKeys(first), TermKeys(second)
    progress.report("Comparing names and codes", 0.25)
    found = [*equal_names(ours, theirs), equal_places(ours, theirs), *shared_codes(ours, theirs)]
    if bridge is not None:
        found.append(bridged(ours, theirs, TermKeys(bridge)))
    pairs = _without_contrasts(ours, theirs, _combined(pa.concat_tables(found)))
    anchors = pairs.filter(_chosen(pairs))
    progress.report("Comparing similar names", 0.55)
    similar = variants(ours, theirs, *_ends(anchors.filter(pc.field("score") > weights.SETTLED)))
    similar = _without_contrasts(ours, theirs, _combined(similar, corroboration=0))
    pairs = _combined(pa.concat_tables([pairs, similar]))
    progress.report("Comparing the hierarchies", 0.85)
    pairs = _with_support(ours, theirs, pairs, anchors)
    return _mappings(ours, theirs, pairs.filter(pc.field("score") >= weights.CLOSE_MATCH))


def _ends(pairs: pa.Table) -> tuple[Array, Array]:
    return pairs["subject"].to_numpy(), pairs["object"].to_numpy()


def _combined(found: pa.Table, corroboration: float = weights.FURTHER_EVIDENCE) -> pa.Table:
    """Each pair once, with its best evidence. Further evidence removes up to `corroboration` of 1 - score."""
    found = found.sort_by([("score", "descending"), ("comment", "ascending")])
    _, best, pair = np.unique(pair_keys(*_ends(found)), return_index=True, return_inverse=True)
    scores = found["score"].to_numpy()
    further = np.bincount(pair, scores, len(best)) - scores[best]
    scores = scores[best] + (1 - scores[best]) * further / (further + 1) * corroboration
    return found.take(best).set_column(2, "score", pa.array(scores))


def _without_contrasts(ours: TermKeys, theirs: TermKeys, pairs: pa.Table) -> pa.Table:
    """Drop the pairs whose labels contrast, as left does with right. Equal or missing labels need no check."""
    subjects, objects = _ends(pairs)
    kept = ours.letter_keys[subjects] == theirs.letter_keys[objects]
    kept &= ours.keys[subjects] == theirs.keys[objects]
    unnamed = (ours.keys[subjects] == 0) | (theirs.keys[objects] == 0)
    kept |= unnamed
    doubted = np.flatnonzero(~kept)
    labels = ours.word_lists(subjects[doubted]), theirs.word_lists(objects[doubted])
    kept[doubted] = [not contrast(*pair) for pair in zip(*labels, strict=True)]
    return pairs.filter(kept)


def _with_support(ours: TermKeys, theirs: TermKeys, pairs: pa.Table, anchors: pa.Table) -> pa.Table:
    """Raise the pairs whose broader or narrower concepts match each other."""
    partner = np.full(len(ours.ontology), -1)
    partner[_ends(anchors)[0]] = _ends(anchors)[1]
    subjects, objects = _ends(pairs)
    above = _any_matched(_within_two_links(ours.parents, subjects), _within_two_links(theirs.parents, objects), partner)
    direct = _any_matched(ours.parents.take(subjects), theirs.parents.take(objects), partner)
    below = _any_matched(_neighbours(ours.children, subjects), _neighbours(theirs.children, objects), partner)
    scores = pairs["score"].to_numpy()
    support = weights.MATCHED_ANCESTOR * above + weights.MATCHED_PARENT * direct + weights.MATCHED_CHILD * below
    scores = scores + (1 - scores) * support
    remarks = {
        " Their broader and narrower concepts match too.": above & below,
        " Their broader concepts match too.": above,
        " Their narrower concepts match too.": below,
    }
    comments = joined(texts(pairs["comment"]), select_texts(remarks, ""))
    return pairs.set_column(2, "score", pa.array(scores)).set_column(4, "comment", comments)


def _neighbours(links: Ragged, rows: Array) -> Ragged:
    """The rows' links, but none of a concept with so many that a match among them says little."""
    few = links.sizes[rows] <= _MOST_NEIGHBOURS
    return Ragged.sized(np.where(few, links.sizes[rows], 0), links.take(rows[few]).items)


def _within_two_links(links: Ragged, rows: Array) -> Ragged:
    one = _neighbours(links, rows)
    two = _neighbours(links, one.items)
    owners = np.concatenate([one.owners, one.owners[two.owners]])
    return Ragged.grouped(owners, np.concatenate([one.items, two.items]), len(rows))


def _any_matched(here: Ragged, there: Ragged, partner: Array) -> Array:
    """For each row, whether a concept `here` has its partner `there`."""
    keys = pair_keys(here.owners, partner[here.items]), pair_keys(there.owners, there.items)
    met = flags(pc.is_in(pa.array(keys[0]), pa.array(keys[1])))
    return np.bincount(here.owners[met], minlength=len(here)) > 0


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
    pairs = pairs.filter(exact | (subject_free & object_free) | (strong & (subject_free | object_free)))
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
