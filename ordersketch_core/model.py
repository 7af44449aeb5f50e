"""The model: everything computed from one ontology, behind the verbs that pages and scripts use."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ordersketch_core import limits, progress
from ordersketch_core.arrays import Array
from ordersketch_core.arrays.kernels import take_rows
from ordersketch_core.arrays.ragged import Ragged
from ordersketch_core.arrays.strings import Texts, texts
from ordersketch_core.embedding.embedding import Embedding
from ordersketch_core.embedding.evaluation import DEFAULT_SAMPLE, Evaluation
from ordersketch_core.embedding.labelled_pairs import LabelledPairs, PairEvaluation, evaluate_pairs
from ordersketch_core.embedding.sketch import ratios
from ordersketch_core.errors import UsageError
from ordersketch_core.hierarchy import checks
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.hierarchy.loops import Loop, loops_in
from ordersketch_core.ontology import IS_A, Ontology
from ordersketch_core.similarity import information
from ordersketch_core.similarity.codes import hamming, similarity_codes
from ordersketch_core.similarity.exact import Measures
from ordersketch_core.similarity.information import Information
from ordersketch_core.terms import Terms
from ordersketch_core.text import names, notes
from ordersketch_core.text.search import Search
from ordersketch_core.text.tagging.tagger import Tagger

if TYPE_CHECKING:
    from ordersketch_core.text.placing import Placer


@dataclass(frozen=True, eq=False)
class Index:
    """Ids already looked up in one model. Slice or subscript it as an array."""

    hierarchy: Hierarchy
    rows: Array

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, positions: Any) -> "Index":
        return Index(self.hierarchy, np.atleast_1d(self.rows[positions]))


Ids = str | Iterable[str] | Index


def build(
    ontology: Ontology, dim: int = 100, seed: int = 0, relation: str = IS_A, order_bits: int | None = None
) -> "Model":
    """Compute the upper sets, vectors and order codes; the rest follows on first use.

    `order_bits` is a multiple of 64, by default chosen from the sizes of the upper sets.
    """
    return Model(ontology, dim, seed, relation, order_bits)


class Model:
    """Answers come from the exact upper sets. Vectors and codes are for export, and for scores beside them."""

    def __init__(
        self, ontology: Ontology, dim: int, seed: int, relation: str, order_bits: int | None
    ) -> None:
        check_settings(dim, seed, order_bits)
        self.ontology, self.dim, self.seed = ontology, int(dim), int(seed)
        self.relation = relation.strip().replace("-", "_") if relation not in ontology.relations else relation
        self.timings: dict[str, float] = {}  # seconds, by stage
        self._findings: dict[str, pd.DataFrame] = {}
        self._similarity_codes: dict[tuple[int, str], Array] = {}
        self._taggers: dict[bool, Tagger] = {}
        self._evaluations: dict[int | None, Evaluation] = {}
        self.hierarchy: Hierarchy = self._timed("Finding loops", lambda: Hierarchy(ontology, self.relation))
        self._timed("Collecting upper sets", lambda: self.hierarchy.upper_sets)
        self.embedding: Embedding = self._timed(
            "Hashing", lambda: Embedding(self.hierarchy, self.dim, self.seed, order_bits)
        )
        self._timed("Sketching vectors", lambda: self.embedding.vectors)
        self._timed("Setting order codes", lambda: self.embedding.codes)
        self.order_bits = self.embedding.order_bits

    def __repr__(self) -> str:
        return f"<Model of {self.ontology!r}, {self.relation}, dim={self.dim}, seed={self.seed}>"

    @cached_property
    def terms(self) -> Terms:
        return Terms(self.ontology)

    @cached_property
    def measures(self) -> Measures:
        return Measures(self.hierarchy)

    @cached_property
    def loops(self) -> list[Loop]:
        return loops_in(self.hierarchy)

    @property
    def can_be_evaluated(self) -> bool:
        return len(self.hierarchy.group_parents.items) > 0

    def findings(self, kind: str) -> pd.DataFrame:
        """What one of the checks finds: see `hierarchy.checks`."""
        if kind not in self._findings:
            self._findings[kind] = checks.findings(self.hierarchy, self.terms, kind)
        return self._findings[kind]

    def index(self, ids: Ids) -> Index:
        """Look ids up once, for many questions."""
        if isinstance(ids, Index):
            if ids.hierarchy is not self.hierarchy:
                raise UsageError("This index belongs to another model. Look the ids up again.")
            return ids
        wanted = _as_texts(ids)
        rows = self.ontology.rows(wanted)
        if (rows < 0).any():
            raise names.unknown(self.ontology, wanted.filter(rows < 0))
        return Index(self.hierarchy, rows)

    def is_a(self, xs: Ids, ys: Ids) -> Array:
        """Whether each x lies beneath the y beside it, exactly. Every concept is-a itself."""
        return self.hierarchy.is_a(*self._pairs(xs, ys))

    def chain(self, x: str, y: str) -> pd.DataFrame:
        """Why x is-a y: id, label and in_loop along a shortest chain of links. Empty if it is not."""
        (lower,), (upper,) = self._pairs(x, y)
        return self._describe(np.array(self.hierarchy.chain(int(lower), int(upper)), np.int32))

    def senses(self, id_or_term: str) -> pd.DataFrame:
        """id, label and in_loop of each concept that an id, a label or an exact synonym names."""
        return self._describe(self._senses(id_or_term).items)

    def hypernyms(self, id_or_term: str) -> pd.DataFrame:
        """id, label, distance, score and in_loop of all concepts above, nearest first.

        A term with several senses has the hypernyms of them all. The score is the sketch's ratio R.
        """
        senses = self._senses(id_or_term)
        reached, distances = self.hierarchy.above(senses.items)
        rows, distances = reached.items[distances > 0], distances[distances > 0]
        vector, upper = self.embedding.joint_vectors(senses), self.embedding.vectors[rows]
        scores = ratios(vector, upper, np.zeros(len(rows), int), np.arange(len(rows)))
        found = self._describe(rows, distance=distances.astype(np.int64), score=scores)
        return found.sort_values(["distance", "label", "id"]).drop_duplicates("id", ignore_index=True)

    def parents(self, id: str) -> pd.DataFrame:
        return self._describe(self.hierarchy.parents[self.index(id).rows[0]])

    def children(self, id: str) -> pd.DataFrame:
        """id, label, in_loop, and each child's own number of children."""
        rows = self.hierarchy.children[self.index(id).rows[0]]
        found = self._describe(rows, children=self.hierarchy.children.sizes[rows])
        return found.sort_values(["label", "id"], ignore_index=True)

    def roots(self) -> pd.DataFrame:
        """The concepts with nothing above them; of such a loop, one member. Those with children come first."""
        members = self.hierarchy.members
        rows = members.items[members.starts[:-1][self.hierarchy.group_parents.sizes == 0]]
        roots = self._describe(rows, children=self.hierarchy.children.sizes[rows])
        return roots.iloc[np.lexsort((roots["label"].rank(), roots["children"] == 0))]

    def links_among(self, ids: Ids) -> pd.DataFrame:
        """child and parent of each link with both ends among the ids."""
        rows, all_ids = self.index(ids).rows, self.ontology.ids
        parents = self.hierarchy.parents.take(rows)
        inside = np.isin(parents.items, rows)
        ends = {"child": rows[parents.owners[inside]], "parent": parents.items[inside]}
        return pa.table({name: all_ids.take(end) for name, end in ends.items()}).to_pandas()

    def search(self, query: str, limit: int = 20) -> pd.DataFrame:
        """id, label, matched and retired of the concepts whose label, synonym or id fits; best first."""
        return self._search.find(query, limit)

    def vectors(self, ids: Ids | None = None) -> Array:
        """The concepts' sketches. Without ids, a read-only view of all, in the order of `ontology.concepts`."""
        vectors = self.embedding.vectors
        return vectors if ids is None else take_rows(vectors, self.index(ids).rows)

    def term_vectors(self, terms: str | Iterable[str]) -> Array:
        """For each term, the sketch of the union of its senses' upper sets."""
        return self.embedding.joint_vectors(self._senses(terms, inexact=True))

    def order_codes(self, ids: Ids | None = None) -> Array:
        """Bit codes in which x is-a y when y's bits are a subset of x's. Without ids, those of all concepts."""
        group = self.hierarchy.group
        return take_rows(self.embedding.codes, group if ids is None else group[self.index(ids).rows])

    def evaluate(self, sample: int | None = DEFAULT_SAMPLE) -> Evaluation:
        """Test the embeddings on a seeded sample of this many terms and concepts, or with None on all."""
        if not self.can_be_evaluated:
            raise UsageError("There is nothing to evaluate yet: no concept lies beneath another.")
        if sample not in self._evaluations:
            self._evaluations[sample] = Evaluation(self.embedding, self.terms, sample)
        return self._evaluations[sample]

    def evaluate_pairs(self, pairs: LabelledPairs) -> PairEvaluation:
        """Test the sketch on labelled pairs of terms. Those with an unknown term are counted and left out."""
        lower, upper = (
            names.senses(self.ontology, self.terms, side, inexact=True) for side in (pairs.lower, pairs.upper)
        )
        return evaluate_pairs(self.embedding, lower, upper, pairs.related)

    def information(self, ids: Ids, *, counts: Any = None, items: Any = None) -> Information:
        """Information content from a count beside each id, or from the item (say a patient) that has each."""
        rows, given = self.index(ids).rows, pd.Series(items if counts is None else counts)
        if (counts is None) == (items is None) or len(given) != len(rows):
            raise UsageError("Give either counts or items, one for each id.")
        if counts is None:
            return information.from_annotations(self.hierarchy, given, rows)
        return information.from_counts(
            self.hierarchy, rows, pd.to_numeric(given, errors="coerce").to_numpy(float)
        )

    def similarity(
        self, xs: Ids, ys: Ids, measure: str = "lch", information: Information | None = None
    ) -> Array:
        """Exactly how alike each x is to the y beside it, by path, lch, wup, resnik, lin, jiang or jaccard."""
        return self.measures.scores(*self._pairs(xs, ys), measure, information)

    def similarity_matrix(
        self, xs: Ids, ys: Ids | None = None, measure: str = "lch", information: Information | None = None
    ) -> Array:
        rows = self.index(xs).rows
        return self.measures.matrix(rows, rows if ys is None else self.index(ys).rows, measure, information)

    def most_similar(
        self, id: str, k: int = 10, measure: str = "lch", information: Information | None = None
    ) -> pd.DataFrame:
        """id, label, score and in_loop of the k other concepts that are most like this one."""
        rows, scores = self.measures.most_similar(self.index(id).rows[0], k, measure, information)
        return self._describe(rows, score=scores)

    def set_similarity(
        self,
        firsts: Iterable[Ids],
        seconds: Iterable[Ids],
        measure: str = "lin",
        information: Information | None = None,
    ) -> Array:
        """A matrix of best-match averages: each of the first sets of concepts against each of the second."""
        return self.measures.best_match_averages(
            self._sets(firsts), self._sets(seconds), measure, information
        )

    def shared_hypernyms(self, x: str, y: str) -> pd.DataFrame:
        """id, label, in_loop, from_x and from_y of each concept at or above both, nearest first."""
        sides = []
        for name, id in (("from_x", x), ("from_y", y)):
            reached, distances = self.hierarchy.above(self.index(id).rows)
            sides.append(self._describe(reached.items, **{name: distances}))
        shared = sides[0].merge(sides[1])
        return shared.iloc[np.argsort(shared["from_x"] + shared["from_y"], kind="stable")].reset_index(
            drop=True
        )

    def similarity_codes(self, ids: Ids | None = None, bits: int = 128, method: str = "fitted") -> Array:
        """Bit codes whose Hamming distance follows LCH. Any edit may change them all."""
        if (bits, method) not in self._similarity_codes:
            self._similarity_codes[bits, method] = similarity_codes(self.measures, bits, self.seed, method)
        codes = self._similarity_codes[bits, method]
        return codes.copy() if ids is None else take_rows(codes, self.index(ids).rows)

    def code_distances(self, xs: Ids, ys: Ids, bits: int = 128) -> Array:
        """The Hamming distance between the similarity codes of each pair."""
        self.similarity_codes([], bits)
        return hamming(self._similarity_codes[bits, "fitted"], *self._pairs(xs, ys))

    def tag(self, texts: str | Iterable[str], *, inexact: bool = False) -> pd.DataFrame:
        """document, start, end, id, label, text and status of each mention. With `inexact`, of any synonym."""
        if inexact not in self._taggers:
            self._taggers[inexact] = Tagger(self.hierarchy, self.terms, inexact)
        return self._taggers[inexact].tag(_as_texts(texts))

    def mentions_beneath(
        self, mentions: pd.DataFrame, id: str, statuses: Collection[str] = notes.AFFIRMED
    ) -> pd.DataFrame:
        """The mentions that are of any kind of a concept, each with the `chain` of labels that says why."""
        return notes.beneath(self.hierarchy, notes.with_status(mentions, statuses), self._senses(id).items)

    def note_vectors(self, texts: str | Iterable[str], statuses: Collection[str] = notes.AFFIRMED) -> Array:
        """For each note, the sketch of the union of its concepts' upper sets."""
        wanted = _as_texts(texts)
        return self.mention_vectors(self.tag(wanted), len(wanted), statuses)

    def mention_vectors(
        self, mentions: pd.DataFrame, note_count: int, statuses: Collection[str] = notes.AFFIRMED
    ) -> Array:
        """`note_vectors` for notes that are tagged already."""
        counted = notes.with_status(mentions, statuses)
        if not counted["document"].between(0, note_count - 1).all():
            raise UsageError(f"These mentions come from more than {note_count:,} notes.")
        return self.embedding.joint_vectors(
            Ragged.grouped(counted["document"].to_numpy(), self.index(counted["id"]).rows, note_count)
        )

    def suggest_parents(self, label: str, count: int = 10) -> pd.DataFrame:
        """id, label and score of the likeliest parents of a new concept; best first."""
        return self._placer.suggest(label, count)

    def namesakes(self, label: str) -> pd.DataFrame:
        """id, label and matched of the concepts that a new label seems to name already."""
        return self._placer.existing(label)

    def resolve(self, ids_or_terms: Iterable[str]) -> names.Resolved:
        """The row of the one concept that each id or term names, and the reason where there is none."""
        wanted = _as_texts(ids_or_terms)
        if ((rows := self.ontology.rows(wanted)) >= 0).all():
            return names.Resolved(rows, {})
        return names.resolve(self.ontology, self.terms, wanted)

    def _sets(self, sets: Iterable[Ids]) -> Ragged:
        sets = list(sets)
        if any(isinstance(ids, str) for ids in sets):
            raise UsageError("Give a list of sets of ids, such as [[a, b], [c]].")
        rows = [np.unique(self.index(ids).rows) for ids in sets]
        return Ragged.sized(np.array([*map(len, rows)]), np.concatenate([*rows, np.empty(0, np.int32)]))

    @cached_property
    def _placer(self) -> "Placer":
        from ordersketch_core.text.placing import Placer

        return Placer(self.hierarchy, self.terms)

    @cached_property
    def _search(self) -> Search:
        return Search(self.ontology, self.terms)

    def _pairs(self, xs: Ids, ys: Ids) -> tuple[Array, Array]:
        """Rows of equal length; a single id on one side stands beside each on the other."""
        first, second = self.index(xs).rows, self.index(ys).rows
        if len(first) == len(second):
            return first, second
        if 1 not in (len(first), len(second)):
            raise UsageError(f"{len(first):,} ids cannot be paired with {len(second):,}.")
        return (
            (np.repeat(first, len(second)), second)
            if len(first) == 1
            else (first, np.repeat(second, len(first)))
        )

    def _senses(self, ids_or_terms: str | Iterable[str], *, inexact: bool = False) -> Ragged:
        wanted = _as_texts(ids_or_terms)
        if ((rows := self.ontology.rows(wanted)) >= 0).all():  # spares the index of terms
            return Ragged(np.arange(len(rows) + 1), rows)
        senses = names.senses(self.ontology, self.terms, wanted, inexact=inexact)
        if not senses.sizes.all():
            what = "id or term" if inexact else "id, label or exact synonym"
            raise names.unknown(self.ontology, wanted.filter(senses.sizes == 0), what)
        return senses

    def _describe(self, rows: Array, **columns: Any) -> pd.DataFrame:
        return self.ontology.describe(rows, **columns, in_loop=self.hierarchy.in_loop(rows))

    def _timed(self, stage: str, compute: Any) -> Any:
        progress.report(stage)
        started = perf_counter()
        result = compute()
        self.timings[stage] = perf_counter() - started
        return result


def check_settings(dim: int, seed: int, order_bits: int | None) -> None:
    if not isinstance(dim, Integral) or not 1 <= dim <= limits.DIMENSION:
        raise UsageError(f"The dimension must be a whole number from 1 to {limits.DIMENSION:,}.")
    if not isinstance(seed, Integral):
        raise UsageError("The seed must be a whole number.")
    if order_bits is not None and order_bits not in range(64, limits.ORDER_BITS + 1, 64):
        raise UsageError(f"Order codes take a multiple of 64 bits, up to {limits.ORDER_BITS:,}.")


def _as_texts(values: Any) -> Texts:
    """Numbers are refused: code 42 must never be taken for row 42."""
    try:
        if isinstance(values, str):
            values = [values]
        elif not isinstance(values, list | np.ndarray | pd.Series | pd.Index | pa.Array | pa.ChunkedArray):
            values = list(values)
        return texts(values)
    except UnicodeError as error:
        raise UsageError("A text holds half of a surrogate pair, which is no character.") from error
    except (TypeError, pa.ArrowException) as error:
        raise UsageError('Ids and terms are text: write "42", not 42.') from error
