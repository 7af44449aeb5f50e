"""The sketch tested on a user's own labelled pairs of terms, in the style of the BLESS data set."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.arrays import Array
from ordersketch_core.arrays.ragged import Ragged
from ordersketch_core.arrays.strings import Texts, flags, texts
from ordersketch_core.embedding.embedding import Embedding
from ordersketch_core.embedding.evaluation import score_pairs
from ordersketch_core.embedding.scores import Scores
from ordersketch_core.errors import ReadError
from ordersketch_core.formats.files import File

_RELATED = ("true", "yes", "y", "1", "hyper", "hypernym", "hypernymy", "is_a", "is-a", "isa")
_UNRELATED = (
    *("false", "no", "n", "0", "hypo", "rhyper", "hyponym", "coord", "cohypo", "mero", "attri", "event"),
    *("random", "random-n", "random-j", "random-v", "synonym", "antonym"),
)
_LOWER = ("child", "hyponym", "narrower", "word1", "term1", "concept")
_UPPER = ("parent", "hypernym", "broader", "word2", "term2", "relatum")


@dataclass(frozen=True)
class LabelledPairs:
    lower: Texts
    upper: Texts
    related: Array  # whether the lower is said to be a kind of the upper


@dataclass(frozen=True)
class PairEvaluation:
    scores: Scores
    covered: int  # the pairs of which the ontology knows both terms
    pairs: int

    @property
    def coverage(self) -> float:
        return self.covered / self.pairs

    def summary(self) -> dict[str, float | None]:
        area = None if np.isnan(self.scores.area) else self.scores.area
        return {"pairs": self.pairs, "covered": self.covered, "coverage": self.coverage, "area": area}


def read_labelled_pairs(file: File) -> LabelledPairs:
    """Read rows of narrower term, broader term and label; or BLESS's concept, class, relation and relatum."""
    from ordersketch_core.formats.table import read_rows

    table, _, notices = read_rows(file, (*_LOWER, *_UPPER, "label", "relation", "related"))
    if notices:
        raise ReadError(file.name, f"not every row can be used. {notices[0]}")
    columns = {name.lower(): texts(table[name]) for name in table.column_names}
    known = {
        name: flags(pc.is_in(pc.utf8_lower(cells), texts(_RELATED + _UNRELATED))) for name, cells in columns.items()
    }
    if len(columns) < 3 or not len(table) or not any(found.any() for found in known.values()):
        raise ReadError(file.name, "each row needs a narrower term, a broader term, and yes or no.")
    label = max(known, key=lambda name: known[name].sum())
    if not known[label].all():
        odd = columns[label][int(np.argmin(known[label]))]
        raise ReadError(file.name, f"the label “{odd}” is not understood. Write yes or no.")
    others = [name for name in columns if name != label and not known[name].all()]
    if len(others) < 2:
        raise ReadError(file.name, "each row needs two terms beside its label.")
    is_bless = len(others) == 3 and list(columns).index(label) == 2
    upper = next((name for name in others if name in _UPPER), None)
    lower = next((name for name in others if name in _LOWER), next(name for name in others if name != upper))
    upper = upper or [name for name in others if name != lower][-1 if is_bless else 0]
    related = flags(pc.is_in(pc.utf8_lower(columns[label]), texts(_RELATED)))
    return LabelledPairs(_without_part_of_speech(columns[lower]), _without_part_of_speech(columns[upper]), related)


def evaluate_pairs(embedding: Embedding, lower: Ragged, upper: Ragged, related: Array) -> PairEvaluation:
    """Score each pair of senses by R, for the sense of the upper term that fits best."""
    covered = np.flatnonzero((lower.sizes > 0) & (upper.sizes > 0))
    sets, upper = embedding.joint_upper_sets(lower.take(covered)), upper.take(covered)
    by_sense = score_pairs(
        embedding, sets, upper.owners, embedding.hierarchy.group[upper.items], "ratio", embedding.dim
    )
    scores = np.maximum.reduceat(by_sense, upper.starts[:-1])
    return PairEvaluation(Scores(scores[related[covered]], scores[~related[covered]]), len(covered), len(related))


def _without_part_of_speech(terms: Texts) -> Texts:
    """BLESS writes "alligator-n"."""
    tagged = pc.all(pc.match_substring_regex(terms, "-[njv]$")).as_py()
    return pc.utf8_slice_codeunits(terms, 0, -2) if tagged else terms
