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
from ordersketch_core.matching.evidence import bridged, equal_names, equal_places, shared_codes
from ordersketch_core.matching.names import Names
from ordersketch_core.matching.variants import variants
from ordersketch_core.ontology.ontology import Ontology

if TYPE_CHECKING:
    import pandas as pd

_CONFIDENT, _PLAUSIBLE = 0.75, 0.55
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
    ours, theirs = Names(first), Names(second)
    progress.report("Comparing names and codes", 0.25)
    found = [*equal_names(ours, theirs), equal_places(ours, theirs), *shared_codes(ours, theirs)]
    if bridge is not None:
        found.append(bridged(ours, theirs, Names(bridge)))
    pairs = _without_contrasts(ours, theirs, _combined(pa.concat_tables(found)))
    anchors = pairs.filter(_chosen(pairs))
    progress.report("Comparing similar names", 0.55)
    similar = variants(ours, theirs, *_ends(anchors.filter(pc.field("score") > 0.85)))
    pairs = _combined(pa.concat_tables([pairs, _without_contrasts(ours, theirs, _combined(similar, 0))]))
    progress.report("Comparing the hierarchies", 0.85)
    pairs = _with_support(ours, theirs, pairs, anchors)
    return _mappings(ours, theirs, pairs.filter(pc.field("score") >= _PLAUSIBLE))


def _ends(pairs: pa.Table) -> tuple[Array, Array]:
    return pairs["subject"].to_numpy(), pairs["object"].to_numpy()


def _combined(found: pa.Table, corroboration: float = 1 / 3) -> pa.Table:
    """Each pair once, with its best evidence. Further evidence removes up to that share of the doubt."""
    found = found.sort_by([("score", "descending"), ("comment", "ascending")])
    _, best, pair = np.unique(pair_keys(*_ends(found)), return_index=True, return_inverse=True)
    scores = found["score"].to_numpy()
    further = np.bincount(pair, scores, len(best)) - scores[best]
    scores = scores[best] + (1 - scores[best]) * further / (further + 1) * corroboration
    return found.take(best).set_column(2, "score", pa.array(scores))


def _without_contrasts(ours: Names, theirs: Names, pairs: pa.Table) -> pa.Table:
    subjects, objects = _ends(pairs)
    kept = ours.letter_keys[subjects] == theirs.letter_keys[objects]
    kept &= ours.keys[subjects] == theirs.keys[objects]
    unnamed = (ours.keys[subjects] == 0) | (theirs.keys[objects] == 0)
    kept |= unnamed
    doubted = np.flatnonzero(~kept)
    labels = ours.word_lists(subjects[doubted]), theirs.word_lists(objects[doubted])
    kept[doubted] = [not contrast(*pair) for pair in zip(*labels, strict=True)]
    return pairs.filter(kept)


def _with_support(ours: Names, theirs: Names, pairs: pa.Table, anchors: pa.Table) -> pa.Table:
    """Raise the pairs whose broader or narrower concepts match each other."""
    partner = np.full(len(ours.ontology), -1)
    partner[_ends(anchors)[0]] = _ends(anchors)[1]
    subjects, objects = _ends(pairs)
    above = _meet(_near(ours.parents, subjects), _near(theirs.parents, objects), partner)
    direct = _meet(ours.parents.take(subjects), theirs.parents.take(objects), partner)
    below = _meet(_few(ours.children, subjects), _few(theirs.children, objects), partner)
    scores = pairs["score"].to_numpy()
    scores = scores + (1 - scores) * (0.15 * above + 0.1 * direct + 0.15 * below)
    remarks = [
        "",
        *(f" Their {which} concepts match too." for which in ("broader", "narrower", "broader and narrower")),
    ]
    comments = joined(texts(pairs["comment"]), texts(remarks).take(above + 2 * below))
    return pairs.set_column(2, "score", pa.array(scores)).set_column(4, "comment", comments)


def _few(links: Ragged, rows: Array) -> Ragged:
    """The rows' links, but none of a concept with so many that a match among them says little."""
    few = links.sizes[rows] <= _MOST_NEIGHBOURS
    return Ragged.sized(links.sizes[rows] * few, links.take(rows[few]).items)


def _near(links: Ragged, rows: Array) -> Ragged:
    """What lies one or two links away."""
    one = _few(links, rows)
    two = _few(links, one.items)
    owners = np.concatenate([one.owners, one.owners[two.owners]])
    return Ragged.grouped(owners, np.concatenate([one.items, two.items]), len(rows))


def _meet(here: Ragged, there: Ragged, partner: Array) -> Array:
    """For each row, whether a concept `here` has its partner `there`."""
    keys = pair_keys(here.owners, partner[here.items]), pair_keys(there.owners, there.items)
    met = flags(pc.is_in(pa.array(keys[0]), pa.array(keys[1])))
    return np.bincount(here.owners[met], minlength=len(here)) > 0


def _chosen(pairs: pa.Table) -> Array:
    """The confident pairs that beat all rivals, best first. A tie leaves its concepts to a person."""
    scores, ends = pairs["score"].to_numpy().round(9), _ends(pairs)
    chosen, left = np.zeros(len(pairs), bool), np.flatnonzero(scores >= _CONFIDENT)
    while len(left):
        leads, alone = np.ones((2, len(left)), bool)
        for end in ends:
            rows = end[left]
            best = np.zeros(rows.max() + 1)
            np.maximum.at(best, rows, scores[left])
            top = scores[left] == best[rows]
            leads &= top
            alone &= np.bincount(rows, top)[rows] == 1
        chosen[left[leads & alone]] = True
        settled = left[leads]
        left = left[~np.isin(ends[0][left], ends[0][settled]) & ~np.isin(ends[1][left], ends[1][settled])]
    return chosen


def _mappings(ours: Names, theirs: Names, pairs: pa.Table) -> "pd.DataFrame":
    exact = _chosen(pairs)
    subjects, objects = _ends(pairs)
    taken = np.isin(subjects, subjects[exact]).astype(int) + np.isin(objects, objects[exact])
    strong = pairs["score"].to_numpy() >= _CONFIDENT
    pairs = pairs.append_column("exact", pa.array(exact)).append_column("rivalled", pa.array(strong & ~exact))
    pairs = pairs.filter(exact | (taken == 0) | (taken == 1) & strong)
    for end, names in ("subject", ours), ("object", theirs):
        units = Ragged.grouped(names.unit, np.arange(len(names.unit)), len(names.unit))
        members = units.take(pairs[end].to_numpy())
        pairs = pairs.take(members.owners)
        pairs = pairs.append_column(f"{end}_id", names.ontology.ids.take(members.items))
        pairs = pairs.append_column(f"{end}_label", names.ontology.labels.take(members.items))
    scores, exact, rivalled = pairs["score"].to_numpy(), flags(pairs["exact"]), flags(pairs["rivalled"])
    remarks = texts(["", " Another concept fits as well or better."]).take(rivalled.astype(np.int8))
    columns = {
        **{name: pairs[name] for name in ("subject_id", "subject_label")},
        "predicate_id": texts(["skos:closeMatch", "skos:exactMatch"]).take(exact.astype(np.int8)),
        **{name: pairs[name] for name in ("object_id", "object_label")},
        "mapping_justification": pairs["how"],
        "confidence": np.where(rivalled, scores * 0.74, scores).round(3),
        "comment": joined(texts(pairs["comment"]), remarks),
    }
    order = [("confidence", "descending"), ("subject_id", "ascending"), ("object_id", "ascending")]
    return pa.table(columns).sort_by(order).to_pandas()
