"""The model: everything computed from one ontology, behind the verbs that pages and scripts use."""

from collections.abc import Callable, Collection, Hashable, Iterable
from numbers import Integral
from time import perf_counter
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ordersketch_core.base import limits, progress
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import UsageError
from ordersketch_core.base.kernels import take_rows
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import flags
from ordersketch_core.embedding.embedding import Embedding
from ordersketch_core.embedding.evaluation import DEFAULT_SAMPLE, Evaluation
from ordersketch_core.embedding.labelled_pairs import LabelledPairs, PairEvaluation, evaluate_pairs
from ordersketch_core.hierarchy import tables
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.hierarchy.lookup import Ids, Index, Lookup, as_texts
from ordersketch_core.matching.placing import Placer
from ordersketch_core.notes import questions as notes
from ordersketch_core.notes.tagger import Tagger
from ordersketch_core.ontology import names
from ordersketch_core.ontology.kinds import IS_A
from ordersketch_core.ontology.ontology import Ontology, expect_ontologies
from ordersketch_core.repair import checks
from ordersketch_core.repair.loops import Loop, loops_in
from ordersketch_core.similarity.codes import hamming, similarity_codes
from ordersketch_core.similarity.exact import Measures
from ordersketch_core.similarity.information import Information, from_annotations, from_counts

T = TypeVar("T")


def build(
    ontology: Ontology, dim: int = 100, seed: int = 0, relation: str = IS_A, order_bits: int | None = None
) -> "Model":
    """Compute the upper sets, vectors and order codes; the rest follows on first use.

    `order_bits` is a multiple of 64, by default chosen from the sizes of the upper sets.
    """
    return Model(ontology, dim, seed, relation, order_bits).embedded()


class Model:
    """Answers come from the exact upper sets. Vectors and codes are for export, and for scores beside them.

    Tables of concepts have id, label and in_loop. In pairs, a single id on one side stands beside each on the other.
    """

    def __init__(self, ontology: Ontology, dim: int, seed: int, relation: str, order_bits: int | None) -> None:
        expect_ontologies(ontology)
        _check_settings(dim, seed, order_bits)
        relation = relation if relation in ontology.relations else str(relation).strip().replace("-", "_")
        self.ontology, self.dim, self.seed, self.relation = ontology, int(dim), int(seed), relation
        self.timings: dict[str, float] = {}  # seconds, by stage
        self._made: dict[Hashable, Any] = {}
        self.hierarchy = self._timed("Finding loops", lambda: Hierarchy(ontology, relation))
        self._timed("Collecting upper sets", lambda: self.hierarchy.upper_sets)
        self.embedding = self._timed(
            "Hashing", lambda: Embedding(self.hierarchy, self.dim, self.seed, int(order_bits or 0))
        )
        self.order_bits = self.embedding.order_bits
        self.lookup, self.measures = Lookup(self.hierarchy), Measures(self.hierarchy)

    def __repr__(self) -> str:
        return f"<Model of {self.ontology!r}, {self.relation}, dim={self.dim}, seed={self.seed}>"

    def embedded(self) -> "Model":
        """Compute all vectors and order codes now, and not on first use."""
        self._timed("Sketching vectors", lambda: self.embedding.vectors)
        self._timed("Setting order codes", lambda: self.embedding.codes)
        return self

    # The hierarchy

    def index(self, ids: Ids) -> Index:
        """Look ids up once, for many questions."""
        return Index(self.hierarchy, self.lookup.rows(ids))

    def is_a(self, xs: Ids, ys: Ids) -> Array:
        """Whether each x lies beneath the y beside it, exactly. Every concept is-a itself."""
        return self.hierarchy.is_a(*self.lookup.pairs(xs, ys))

    def chain(self, x: Ids, y: Ids) -> pd.DataFrame:
        """Why x is-a y: the concepts along a shortest chain of links. Empty if it is not."""
        return tables.described(self.hierarchy, np.array(self.hierarchy.chain(self.lookup.row(x), self.lookup.row(y))))

    def senses(self, id_or_term: Ids) -> pd.DataFrame:
        """The concepts that an id, a label or an exact synonym names."""
        return tables.described(self.hierarchy, self.lookup.senses(id_or_term).items)

    def hypernyms(self, id_or_term: Ids) -> pd.DataFrame:
        """All concepts above, nearest first, with their distance and the sketch's ratio R as their score.

        A term with several senses has the hypernyms of them all.
        """
        if len(senses := self.lookup.senses(id_or_term)) != 1:
            raise UsageError("`hypernyms` takes one id or term.")
        found, rows = tables.hypernyms(self.hierarchy, senses.items)
        found.insert(3, "score", self.embedding.scores_above(senses, rows))
        return found

    def parents(self, id: Ids) -> pd.DataFrame:
        return tables.described(self.hierarchy, self.hierarchy.parents[self.lookup.row(id)])

    def children(self, id: Ids) -> pd.DataFrame:
        """By label, each with its own number of children."""
        return tables.children(self.hierarchy, self.lookup.row(id))

    def roots(self) -> pd.DataFrame:
        """The concepts with nothing above them, and of such a loop one member. Those with children come first."""
        return self._once("roots", lambda: tables.roots(self.hierarchy)).copy()

    def shared_hypernyms(self, x: str, y: str) -> pd.DataFrame:
        """The concepts at or above both, nearest first, with their distances from_x and from_y."""
        return tables.shared_hypernyms(self.hierarchy, *self.lookup.pairs(x, y))

    def links_among(self, ids: Ids) -> pd.DataFrame:
        """child and parent of each link with both ends among the ids."""
        return tables.links_among(self.hierarchy, self.lookup.rows(ids))

    @property
    def loops(self) -> list[Loop]:
        return self._once("loops", lambda: loops_in(self.hierarchy))

    def findings(self, kind: str) -> pd.DataFrame:
        """What one of `checks.CHECKS` finds."""
        return self._once(("findings", kind), lambda: checks.findings(self.hierarchy, kind)).copy()

    # Embeddings

    def vectors(self, ids: Ids | None = None) -> Array:
        """The concepts' sketches. Without ids, a read-only view of all, in the order of `ontology.concepts`."""
        vectors = self.embedding.vectors
        return vectors if ids is None else take_rows(vectors, self.lookup.rows(ids))

    def term_vectors(self, terms: str | Iterable[str]) -> Array:
        """For each term, the sketch of the union of its senses' upper sets."""
        return self.embedding.joint_vectors(self.lookup.senses(terms, inexact=True))

    def order_codes(self, ids: Ids | None = None) -> Array:
        """Bit codes in which x is-a y when y's bits are a subset of x's. Without ids, those of all concepts."""
        group = self.hierarchy.group
        return take_rows(self.embedding.codes, group if ids is None else group[self.lookup.rows(ids)])

    @property
    def can_be_evaluated(self) -> bool:
        return len(self.hierarchy.group_parents.items) > 0

    def evaluate(self, sample: int | None = DEFAULT_SAMPLE) -> Evaluation:
        """Test the embeddings on a seeded sample of this many terms and concepts, or with None on all."""
        if not self.can_be_evaluated:
            raise UsageError("There is nothing to evaluate yet: no concept lies beneath another.")
        return self._once(("evaluation", sample), lambda: Evaluation(self.embedding, self.ontology.terms, sample))

    def evaluate_pairs(self, pairs: LabelledPairs) -> PairEvaluation:
        """Test the sketch on labelled pairs of terms. Those with an unknown term are named and left out."""
        lower, upper = (names.senses(self.ontology, side, inexact=True) for side in (pairs.lower, pairs.upper))
        return evaluate_pairs(self.embedding, pairs, lower, upper)

    # Similarity

    def information(self, ids: Ids, *, counts: Any = None, items: Any = None) -> Information:
        """Information content from a count beside each id, or from the item (say a patient) that has each."""
        rows, given = self.lookup.rows(ids), pd.Series(items if counts is None else counts)
        if counts is not None and not isinstance(ids, Index) and pd.api.types.is_string_dtype(given.index):
            given = given.reindex(as_texts(ids).to_pylist())  # a dict, or a Series by id
        if (counts is None) == (items is None) or len(given) != len(rows):
            raise UsageError("Give either counts or items, one for each id.")
        if counts is None:
            return from_annotations(self.hierarchy, given, rows)
        return from_counts(self.hierarchy, rows, pd.to_numeric(given, errors="coerce").to_numpy(float))

    def similarity(self, xs: Ids, ys: Ids, measure: str = "lch", information: Information | None = None) -> Array:
        """Exactly how alike each x is to the y beside it, by path, lch, wup, resnik, lin, jiang or jaccard."""
        return self.measures.scores(*self.lookup.pairs(xs, ys), measure, information)

    def similarity_matrix(
        self, xs: Ids, ys: Ids | None = None, measure: str = "lch", information: Information | None = None
    ) -> Array:
        rows = self.lookup.rows(xs)
        return self.measures.matrix(rows, rows if ys is None else self.lookup.rows(ys), measure, information)

    def most_similar(
        self, id: Ids, k: int = 10, measure: str = "lch", information: Information | None = None
    ) -> pd.DataFrame:
        """The k other concepts that are most like this one, with their score."""
        rows, scores = self.measures.most_similar(self.lookup.row(id), k, measure, information)
        return tables.described(self.hierarchy, rows, score=scores)

    def set_similarity(
        self, xs: Iterable[Ids], ys: Iterable[Ids], measure: str = "lin", information: Information | None = None
    ) -> Array:
        """A matrix of best-match averages: each set of concepts in `xs` against each in `ys`."""
        return self.measures.best_match_averages(self.lookup.sets(xs), self.lookup.sets(ys), measure, information)

    def similarity_codes(self, ids: Ids | None = None, bits: int = 128, method: str = "fitted") -> Array:
        """Bit codes whose Hamming distance follows LCH. Any edit may change them all."""
        codes = self._similarity_codes(bits, method)
        return codes.copy() if ids is None else take_rows(codes, self.lookup.rows(ids))

    def code_distances(self, xs: Ids, ys: Ids, bits: int = 128) -> Array:
        """The Hamming distance between the similarity codes of each pair."""
        return hamming(self._similarity_codes(bits, "fitted"), *self.lookup.pairs(xs, ys))

    # Text

    def search(self, query: str, limit: int = 20) -> pd.DataFrame:
        """id, label, matched and retired of the concepts whose label, synonym or id fits; best first."""
        return self.lookup.search.find(query, limit)

    def tag(self, texts: str | Iterable[str], *, inexact: bool = False) -> pd.DataFrame:
        """document, start, end, id, label, text and status of each mention. With `inexact`, of any synonym."""
        return self._once(("tagger", inexact), lambda: Tagger(self.hierarchy, self.ontology.terms, inexact)).tag(
            as_texts(texts)
        )

    def mentions_beneath(
        self, mentions: pd.DataFrame, id_or_term: str, statuses: Collection[str] = notes.AFFIRMED
    ) -> pd.DataFrame:
        """The mentions that are of any kind of a concept, each with the `chain` of labels that says why."""
        return notes.beneath(
            self.hierarchy, notes.with_status(mentions, statuses), self.lookup.senses(id_or_term).items
        )

    def note_vectors(self, texts: str | Iterable[str], statuses: Collection[str] = notes.AFFIRMED) -> Array:
        """For each note, the sketch of the union of its concepts' upper sets."""
        wanted = as_texts(texts)
        return self.mention_vectors(self.tag(wanted), len(wanted), statuses)

    def mention_vectors(
        self, mentions: pd.DataFrame, note_count: int, statuses: Collection[str] = notes.AFFIRMED
    ) -> Array:
        """As `note_vectors`, for notes that are tagged already."""
        counted = notes.with_status(mentions, statuses)
        rows = self.lookup.rows(counted["id"])
        return self.embedding.joint_vectors(Ragged.grouped(counted["document"].to_numpy(), rows, note_count))

    def suggest_parents(self, label: str, count: int = 10) -> pd.DataFrame:
        """id, label and score of the likeliest parents of a new concept; best first."""
        return self._placer().suggest(label, count)

    def namesakes(self, label: str) -> pd.DataFrame:
        """id, label and matched of the concepts that a new label seems to name already."""
        return self._placer().existing(label)

    def _placer(self) -> Placer:
        return self._once("placer", lambda: Placer(self.hierarchy, self.ontology.terms))

    def _similarity_codes(self, bits: int, method: str) -> Array:
        return self._once(("codes", bits, method), lambda: similarity_codes(self.measures, bits, self.seed, method))

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def _timed(self, stage: str, compute: Callable[[], T]) -> T:
        progress.report(stage)
        started = perf_counter()
        result = compute()
        self.timings.setdefault(stage, perf_counter() - started)
        return result


def _check_settings(dim: int, seed: int, order_bits: int | None) -> None:
    if not isinstance(dim, Integral) or not 1 <= dim <= limits.DIMENSION:
        raise UsageError(f"The dimension must be a whole number from 1 to {limits.DIMENSION:,}.")
    if not isinstance(seed, Integral):
        raise UsageError("The seed must be a whole number.")
    if order_bits is not None and order_bits not in range(64, limits.ORDER_BITS + 1, 64):
        raise UsageError(f"Order codes take a multiple of 64 bits, up to {limits.ORDER_BITS:,}.")


def code_list(model: Model, under: Ids, excluding: Ids = ()) -> pd.DataFrame:
    """The concepts at or beneath any of `under`, but not at or beneath any of `excluding`; by id.

    A placeholder is no code, and is left out.
    """

    def beneath(names: Ids) -> Array:
        return model.hierarchy.below(np.unique(model.lookup.senses(names).items)).reached.items

    wanted = np.zeros(len(model.ontology), bool)
    wanted[beneath(under)], wanted[beneath(excluding)] = True, False
    wanted &= ~flags(model.ontology.concept_table["placeholder"][: len(wanted)])
    return tables.described(model.hierarchy, np.flatnonzero(wanted)).sort_values("id", ignore_index=True)
