"""The model: everything computed from one ontology, behind the verbs that pages and scripts use."""

from collections.abc import Callable, Collection, Hashable, Iterable
from threading import Lock
from time import perf_counter
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ordersketch_core.base import limits, progress
from ordersketch_core.base.arguments import checked, expect_columns
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import UsageError
from ordersketch_core.base.kernels import take_rows
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.embedding.embedding import Embedding
from ordersketch_core.embedding.evaluation import DEFAULT_SAMPLE, Evaluation
from ordersketch_core.embedding.labelled_pairs import LabelledPairs, PairEvaluation, evaluate_pairs
from ordersketch_core.hierarchy import tables
from ordersketch_core.hierarchy.code_lists import codes_beneath
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.hierarchy.lookup import Ids, Index, Lookup, as_texts
from ordersketch_core.matching.mapper import Mapper
from ordersketch_core.matching.placing import Placer
from ordersketch_core.notes import questions as notes
from ordersketch_core.notes.tagger import Tagger
from ordersketch_core.ontology import names
from ordersketch_core.ontology.kinds import IS_A
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.repair import checks
from ordersketch_core.repair.loops import Loop, loops_in
from ordersketch_core.similarity.codes import Agreement, agreement, hamming, similarity_codes
from ordersketch_core.similarity.exact import Measures
from ordersketch_core.similarity.information import Information, from_annotations, from_counts

T = TypeVar("T")


@checked
def build(
    ontology: Ontology, dim: int = 100, seed: int = 0, relation: str = IS_A, order_bits: int | None = None
) -> "Model":
    """Compute an ontology's upper sets, vectors and order codes. All else is computed when it is first needed.

    Args:
        ontology: The ontology. Each of its loops counts as one concept.
        dim: The length of the vectors.
        seed: The seed of the hashes. With a concept's id, it decides that concept's part in every vector.
        relation: is_a, or another transitive relation of the ontology, such as part_of.
        order_bits: The width of the order codes, a multiple of 64. By default, it is chosen from the sizes of the upper
            sets.

    Returns:
        The model.

    Raises:
        UsageError: If a setting is out of range, or there is no such relation.
        LimitError: If the upper sets or the vectors are too large.

    Example:
        >>> osk.build(osk.read(osk.sample()), dim=50).vectors().shape
        (288, 50)
    """
    return Model(ontology, dim, seed, relation, order_bits).embedded()


class Model:
    """Answers come from the exact upper sets. Vectors and codes are for export, and for scores beside them.

    Get one from `build` or from a workspace. Wherever a method takes an id, it also takes a label or exact synonym
    that only one concept has; and wherever it takes several, an `Index`. `xs` and `ys` have the same length, or one
    is a single id, which is broadcast. A *table of concepts* has the columns id, label and in_loop.
    """

    @checked
    def __init__(self, ontology: Ontology, dim: int, seed: int, relation: str, order_bits: int | None) -> None:
        _check_settings(dim, order_bits)
        relation = relation if relation in ontology.relations else relation.strip().replace("-", "_")
        self.ontology, self.dim, self.seed, self.relation = ontology, int(dim), int(seed), relation
        self.timings: dict[str, float] = {}  # seconds, by stage
        self._made: dict[Hashable, Any] = {}
        self._making: dict[Hashable, Lock] = {}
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
        """Compute all vectors and order codes now, and not on first use. `build` does so, and a workspace does not.

        Returns:
            The model itself, whose `timings` then have every stage.

        Raises:
            LimitError: If the vectors or codes are too large.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> "Sketching vectors" in workspace.model.embedded().timings
            True
        """
        self._timed("Sketching vectors", lambda: self.embedding.vectors)
        self._timed("Setting order codes", lambda: self.embedding.codes)
        return self

    # The hierarchy

    @checked
    def index(self, ids: Ids) -> Index:
        """Look concepts up once, for many questions.

        Args:
            ids: Ids or terms.

        Returns:
            An index, which this model takes wherever it takes ids.

        Raises:
            UnknownConceptError: If an id or term names no single live concept.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> lungs = model.index(["Asthma", "Pneumonia"])
            >>> model.is_a(lungs, "Lung disease").tolist()
            [True, True]
        """
        return Index(self.hierarchy, self.lookup.rows(ids))

    @checked
    def resolve(self, ids_or_terms: str | Iterable[str]) -> tuple[Index, dict[int, str]]:
        """Look up those ids or terms that name exactly one concept, and say why each of the others does not.

        Args:
            ids_or_terms: Ids or terms.

        Returns:
            An index of the concepts that were found, and a sentence for each other position.

        Raises:
            WrongTypeError: If one is not text.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> found, problems = model.resolve(["Asthma", "Zebra"])
            >>> len(found), problems
            (1, {1: '“Zebra” names no live concept'})
        """
        found = self.lookup.resolve(ids_or_terms)
        return Index(self.hierarchy, found.rows[found.rows >= 0]), found.problems

    @checked
    def is_a(self, xs: Ids, ys: Ids) -> Array:
        """Say exactly whether each x is a kind of the y beside it. Every concept is a kind of itself.

        Args:
            xs: The narrower concepts.
            ys: The broader concepts: as many, or one.

        Returns:
            An array of booleans.

        Raises:
            UnknownConceptError: If an id or term names no single live concept.
            UsageError: If the lengths differ, and neither is 1.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.is_a(["DEMO:0066", "Asthma"], "Pneumonia").tolist()
            [True, False]
        """
        return self.hierarchy.is_a(*self.lookup.pairs(xs, ys))

    @checked
    def chain(self, x: Ids, y: Ids) -> pd.DataFrame:
        """Show why one concept is a kind of another.

        Args:
            x: The narrower concept.
            y: The broader concept.

        Returns:
            A table of the concepts along a shortest chain of links, from x to y. It is empty if x is no kind of y.

        Raises:
            UnknownConceptError: If an id or term names no single live concept.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.chain("Viral pneumonia", "Lung disease")["label"].tolist()
            ['Viral pneumonia', 'Pneumonia', 'Lung disease']
        """
        return tables.described(self.hierarchy, np.array(self.hierarchy.chain(self.lookup.row(x), self.lookup.row(y))))

    @checked
    def senses(self, id_or_term: Ids) -> pd.DataFrame:
        """List the concepts that an id, a label or an exact synonym names.

        Args:
            id_or_term: One, or several.

        Returns:
            A table of concepts.

        Raises:
            UnknownConceptError: If it names no live concept.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.senses("heart attack")["label"].tolist()
            ['Myocardial infarction']
        """
        return tables.described(self.hierarchy, self.lookup.senses(id_or_term).items)

    @checked
    def hypernyms(self, id_or_term: Ids) -> pd.DataFrame:
        """List all the concepts above one, nearest first.

        Args:
            id_or_term: An id or term. A term with several senses has the hypernyms of them all.

        Returns:
            A table of concepts, with their `distance` in links, and as their `score` the sketch's ratio R.

        Raises:
            UnknownConceptError: If it names no live concept.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.hypernyms("heart attack")["label"].tolist()[:2]
            ['Ischemic heart disease', 'Heart disease']
        """
        if len(senses := self.lookup.senses(id_or_term)) != 1:
            raise UsageError("`hypernyms` takes one id or term.")
        found, rows = tables.hypernyms(self.hierarchy, senses.items)
        found.insert(3, "score", self.embedding.scores_above(senses, rows))
        return found

    @checked
    def parents(self, id: Ids) -> pd.DataFrame:
        """List the concepts directly above one.

        Args:
            id: An id or term.

        Returns:
            A table of concepts, in the order in which the links are stated.

        Raises:
            UnknownConceptError: If an id or term names no single live concept.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.parents("Pneumonia")["label"].tolist()
            ['Lung disease', 'Respiratory tract infection']
        """
        return tables.described(self.hierarchy, self.hierarchy.parents[self.lookup.row(id)])

    @checked
    def children(self, id: Ids) -> pd.DataFrame:
        """List the concepts directly beneath one.

        Args:
            id: An id or term.

        Returns:
            A table of concepts by label, each with its own number of `children`.

        Raises:
            UnknownConceptError: If an id or term names no single live concept.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.children("Pneumonia")["label"].tolist()[:2]
            ['Bacterial pneumonia', 'Community-acquired pneumonia']
        """
        return tables.children(self.hierarchy, self.lookup.row(id))

    def roots(self) -> pd.DataFrame:
        """List the concepts with nothing above them. Of a loop at the top, one member is listed.

        Returns:
            A table of concepts, each with its number of `children`. Those with children come first.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.roots()["label"].tolist()
            ['Clinical concept']
        """
        return self._once("roots", lambda: tables.roots(self.hierarchy)).copy()

    @checked
    def shared_hypernyms(self, x: str, y: str) -> pd.DataFrame:
        """List the concepts that are at or above both of two, nearest first.

        Args:
            x: One concept.
            y: The other.

        Returns:
            A table of concepts, with their distances `from_x` and `from_y`.

        Raises:
            UnknownConceptError: If an id or term names no single live concept.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.shared_hypernyms("Viral pneumonia", "Bacterial pneumonia")["label"][0]
            'Pneumonia'
        """
        return tables.shared_hypernyms(self.hierarchy, *self.lookup.pairs(x, y))

    @checked
    def links_among(self, ids: Ids) -> pd.DataFrame:
        """List the links that have both ends among some concepts.

        Args:
            ids: Ids or terms.

        Returns:
            A table with the `child` and `parent` of each link.

        Raises:
            UnknownConceptError: If an id or term names no single live concept.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.links_among(["Viral pneumonia", "Pneumonia", "Gout"]).values.tolist()
            [['DEMO:0066', 'DEMO:0065']]
        """
        return tables.links_among(self.hierarchy, self.lookup.rows(ids))

    @property
    def loop_count(self) -> int:
        """The number of loops, which is known without ranking them."""
        return int(self.hierarchy.is_loop.sum())

    @property
    def loops(self) -> list[Loop]:
        """The loops, worst first, as from `find_loops`."""
        return self._once("loops", lambda: loops_in(self.hierarchy))

    @checked
    def findings(self, kind: str) -> pd.DataFrame:
        """Run one check of the ontology.

        Args:
            kind: undefined_parent (linked to but never defined), retired_parent, duplicate_label, redundant_link
                (implied by other links), cut_off (outside the main hierarchy) or missing_link (suggested by the
                labels).

        Returns:
            A row for each finding. `id` and `label` are its concept. `other_id` and `other_label` are the parent or the
            namesake. `third_id` and `third_label` are a retired parent's replacement, or the parent that implies a
            link. Those that do not apply are empty.

        Raises:
            UsageError: If there is no such check.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.add_link("Viral pneumonia", "Lung disease")
            >>> workspace.model.findings("redundant_link")[["label", "other_label"]].values.tolist()
            [['Viral pneumonia', 'Lung disease']]
        """
        return self._once(("findings", kind), lambda: checks.findings(self.hierarchy, kind)).copy()

    # Embeddings

    @checked
    def vectors(self, ids: Ids | None = None) -> Array:
        """Get the concepts' vectors: the count sketches of their upper sets.

        Args:
            ids: Ids or terms. By default, all the concepts, in the order of `ontology.concepts`.

        Returns:
            An array of integers with a row for each concept. That of all concepts is read-only.

        Raises:
            UnknownConceptError: If an id or term names no single live concept.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.vectors(["Asthma", "Gout"]).shape
            (2, 100)
        """
        vectors = self.embedding.vectors
        return vectors if ids is None else take_rows(vectors, self.lookup.rows(ids))

    @checked
    def term_vectors(self, terms: str | Iterable[str]) -> Array:
        """Get for each term the sketch of the union of its senses' upper sets.

        Args:
            terms: Ids, labels or synonyms of any scope.

        Returns:
            An array of integers with a row for each term.

        Raises:
            UnknownConceptError: If a term names no live concept.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.term_vectors("heart attack").shape
            (1, 100)
        """
        return self.embedding.joint_vectors(self.lookup.senses(terms, inexact=True))

    @checked
    def order_codes(self, ids: Ids | None = None) -> Array:
        """Get the bit codes in which, if x is a kind of y, y's bits are a subset of x's.

        Args:
            ids: Ids or terms. By default, all the concepts, in the order of `ontology.concepts`.

        Returns:
            An array with a row of 64-bit words for each concept.

        Raises:
            UnknownConceptError: If an id or term names no single live concept.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> narrower, broader = model.order_codes(["Viral pneumonia", "Pneumonia"])
            >>> bool((broader & ~narrower == 0).all())
            True
        """
        group = self.hierarchy.group
        return take_rows(self.embedding.codes, group if ids is None else group[self.lookup.rows(ids)])

    @property
    def can_be_evaluated(self) -> bool:
        """Whether any concept lies beneath another, as `evaluate` needs."""
        return len(self.hierarchy.group_parents.items) > 0

    @checked
    def evaluate(self, sample: int | None = DEFAULT_SAMPLE) -> Evaluation:
        """Test how well the embeddings keep the order.

        Args:
            sample: The number of terms and of concepts to draw, by the model's seed. None tests them all.

        Returns:
            An evaluation, whose figures are computed when they are first asked for.

        Raises:
            UsageError: If no concept lies beneath another, or the sample is empty.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.evaluate().area > 0.98
            True
        """
        if not self.can_be_evaluated:
            raise UsageError("There is nothing to evaluate yet: no concept lies beneath another.")
        return self._once(("evaluation", sample), lambda: Evaluation(self.embedding, self.ontology.terms, sample))

    @checked
    def evaluate_pairs(self, pairs: LabelledPairs) -> PairEvaluation:
        r"""Test the sketch on your own labelled pairs of terms.

        Args:
            pairs: The pairs, from `read_labelled_pairs`.

        Returns:
            Their `scores`, `coverage` and `notices`. A pair with an unknown term is left out, and named in a notice.

        Raises:
            WrongTypeError: If an argument is of another type.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> _ = Path("pairs.csv").write_text("Asthma,Lung disease,yes\nAsthma,Gout,no\n")
            >>> model.evaluate_pairs(osk.read_labelled_pairs("pairs.csv")).scores.area
            1.0
        """
        lower, upper = (names.senses(self.ontology, side, inexact=True) for side in (pairs.lower, pairs.upper))
        return evaluate_pairs(self.embedding, pairs, lower, upper)

    # Similarity

    @checked
    def information(self, ids: Ids, *, counts: Any = None, items: Any = None) -> Information:
        """Compute information content from your own data, for the measures resnik, lin and jiang.

        Args:
            ids: Ids or terms, which may repeat.
            counts: How often each occurs: a list beside `ids`, or a dict or Series by id.
            items: In place of counts, the item (such as a patient) that has each.

        Returns:
            What `similarity` takes as `information`.

        Raises:
            UsageError: Unless exactly one of `counts` and `items` is given, with a value for each id.
            UnknownConceptError: If an id or term names no single live concept.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> information = model.information(["Asthma", "Gout"], counts=[1, 3])
            >>> model.similarity("Asthma", "Asthma", "resnik", information).round(2).tolist()
            [1.39]
        """
        rows, given = self.lookup.rows(ids), pd.Series(items if counts is None else counts)
        if counts is not None and not isinstance(ids, Index) and pd.api.types.is_string_dtype(given.index):
            given = given.reindex(as_texts(ids).to_pylist())  # a dict, or a Series by id
        if (counts is None) == (items is None) or len(given) != len(rows):
            raise UsageError("Give either counts or items, one for each id.")
        if counts is None:
            return from_annotations(self.hierarchy, given, rows)
        return from_counts(self.hierarchy, rows, pd.to_numeric(given, errors="coerce").to_numpy(float))

    @checked
    def similarity(self, xs: Ids, ys: Ids, measure: str = "lch", information: Information | None = None) -> Array:
        """Measure exactly how alike each x is to the y beside it.

        Args:
            xs: Ids or terms.
            ys: As many, or one.
            measure: path, lch, wup, resnik, lin, jiang or jaccard.
            information: Information content of your own, from `Model.information` or `read_information`. By default, it
                comes from the hierarchy.

        Returns:
            An array of scores; higher is more alike.

        Raises:
            UsageError: If the measure is unknown, or the lengths differ.
            UnknownConceptError: If an id or term names no single live concept.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.similarity("Viral pneumonia", ["Pneumonia", "Viral pneumonia"], "path").tolist()
            [0.5, 1.0]
        """
        return self.measures.scores(*self.lookup.pairs(xs, ys), measure, information)

    @checked
    def similarity_matrix(
        self, xs: Ids, ys: Ids | None = None, measure: str = "lch", information: Information | None = None
    ) -> Array:
        """Measure how alike each x is to every y.

        Args:
            xs: The concepts of the rows.
            ys: The concepts of the columns. By default, `xs` again.
            measure: path, lch, wup, resnik, lin, jiang or jaccard.
            information: Information content of your own, from `Model.information` or `read_information`. By default, it
                comes from the hierarchy.

        Returns:
            A matrix of scores.

        Raises:
            UsageError: If the measure is unknown.
            UnknownConceptError: If an id or term names no single live concept.
            LimitError: If the matrix is too large.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.similarity_matrix(["Viral pneumonia", "Pneumonia"], measure="path").tolist()
            [[1.0, 0.5], [0.5, 1.0]]
        """
        rows = self.lookup.rows(xs)
        return self.measures.matrix(rows, rows if ys is None else self.lookup.rows(ys), measure, information)

    @checked
    def most_similar(
        self, id: Ids, k: int = 10, measure: str = "lch", information: Information | None = None
    ) -> pd.DataFrame:
        """List the other concepts that are most like one.

        Args:
            id: An id or term.
            k: How many to list.
            measure: path, lch, wup, resnik, lin, jiang or jaccard.
            information: Information content of your own, from `Model.information` or `read_information`. By default, it
                comes from the hierarchy.

        Returns:
            A table of concepts with their `score`, best first. Ties go by id.

        Raises:
            UsageError: If the measure is unknown.
            UnknownConceptError: If an id or term names no single live concept.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.most_similar("Viral pneumonia", k=1, measure="lin")["label"].tolist()
            ['Influenza pneumonia']
        """
        rows, scores = self.measures.most_similar(self.lookup.row(id), k, measure, information)
        return tables.described(self.hierarchy, rows, score=scores)

    @checked
    def set_similarity(
        self, xs: Iterable[Ids], ys: Iterable[Ids], measure: str = "lin", information: Information | None = None
    ) -> Array:
        """Compare sets of concepts, such as patients' findings, by their best-match averages.

        Args:
            xs: The sets of the rows, each a list of ids or terms.
            ys: The sets of the columns.
            measure: path, lch, wup, resnik, lin, jiang or jaccard.
            information: Information content of your own, from `Model.information` or `read_information`. By default, it
                comes from the hierarchy.

        Returns:
            A matrix of scores.

        Raises:
            UsageError: If a set is empty, or the measure is unknown.
            UnknownConceptError: If an id or term names no single live concept.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.set_similarity([["Asthma", "Gout"]], [["Gout", "Asthma"]]).tolist()
            [[1.0]]
        """
        return self.measures.best_match_averages(self.lookup.sets(xs), self.lookup.sets(ys), measure, information)

    @checked
    def similarity_codes(self, ids: Ids | None = None, bits: int = 128, method: str = "fitted") -> Array:
        """Get short bit codes whose Hamming distance follows the measure lch. Any edit may change them all.

        Args:
            ids: Ids or terms. By default, all the concepts, in the order of `ontology.concepts`.
            bits: The length of the codes, a multiple of 64.
            method: fitted, which is the most accurate; or from the paper fse, fse_base, gray or isometric.

        Returns:
            An array with a row of 64-bit words for each concept.

        Raises:
            UsageError: If the method is unknown or needs more bits, or `bits` is no multiple of 64.
            UnknownConceptError: If an id or term names no single live concept.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.similarity_codes("Asthma", bits=128).shape
            (1, 2)
        """
        codes = self._similarity_codes(bits, method)
        return codes.copy() if ids is None else take_rows(codes, self.lookup.rows(ids))

    @checked
    def code_distances(self, xs: Ids, ys: Ids, bits: int = 128, method: str = "fitted") -> Array:
        """Count the bits in which the similarity codes of each x and the y beside it differ.

        Args:
            xs: Ids or terms.
            ys: As many, or one.
            bits: The length of the codes, a multiple of 64.
            method: fitted, which is the most accurate; or from the paper fse, fse_base, gray or isometric.

        Returns:
            An array of Hamming distances.

        Raises:
            UsageError: If the method is unknown or needs more bits, or `bits` is no multiple of 64.
            UnknownConceptError: If an id or term names no single live concept.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> near, far = model.code_distances("Viral pneumonia", ["Pneumonia", "Gout"])
            >>> bool(near < far)
            True
        """
        return hamming(self._similarity_codes(bits, method), *self.lookup.pairs(xs, ys))

    @checked
    def code_agreement(self, bits: int = 128, method: str = "fitted") -> Agreement:
        """Test how well the similarity codes follow the measure lch, on seeded random pairs.

        Args:
            bits: The length of the codes, a multiple of 64.
            method: fitted, which is the most accurate; or from the paper fse, fse_base, gray or isometric.

        Returns:
            The pairs' `distances` and `lch`, and the correlations `pearson` and `spearman`.

        Raises:
            UsageError: If the method is unknown or needs more bits, or `bits` is no multiple of 64.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.code_agreement().pearson > 0.8
            True
        """
        return agreement(self.measures, self._similarity_codes(bits, method), self.seed)

    # Text

    @checked
    def search(self, query: str, limit: int = 20) -> pd.DataFrame:
        """Find concepts by the starts of the words in a label, synonym, id or xref; and after those, by `map_terms`.

        Args:
            query: What was typed.
            limit: The most concepts to list.

        Returns:
            A table with id, label, `matched` (the name that fits), `retired`, and `near`, which is true where the name
            only resembles what was typed. The best come first.

        Raises:
            WrongTypeError: If an argument is of another type.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.search("vir pneu")["label"].tolist()[:1]
            ['Viral pneumonia']
            >>> model.search("hypertenison").loc[0, ["label", "near"]].tolist()
            ['Hypertension', np.True_]
        """
        found = self.lookup.search.find(query, limit).assign(near=False)
        return found if len(found) >= limit else self._mapper().with_near(found, query, limit)

    @checked
    def map_terms(self, texts: str | Iterable[str], k: int = 5) -> pd.DataFrame:
        """Rank the concepts that each text may mean, through typing errors, word order, abbreviations and lay words.

        Args:
            texts: One text, or several.
            k: The most concepts to list for each, up to 24.

        Returns:
            A table with `row` (the text's position), text, `rank` (from 1), id, label, `score` (the estimated chance
            that the concept is the one) and `sure`. A sure match keeps the text's meaning, and may be accepted unseen.
            A text that resembles nothing has no row.

        Raises:
            UsageError: If `k` is out of range.
            WrongTypeError: If one is not text.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.map_terms(["failure of the heart", "hypertenison"], k=1)[["label", "sure"]].values.tolist()
            [['Heart failure', True], ['Hypertension', False]]
        """
        return self._mapper().map(as_texts(texts), k)

    @checked
    def tag(self, texts: str | Iterable[str], *, inexact: bool = False, sentences: bool = False) -> pd.DataFrame:
        """Find the concepts that notes mention.

        Args:
            texts: One note, or several.
            inexact: Whether related, broad and narrow synonyms match too.
            sentences: Whether to add each mention's `sentence` as written, or of a long one 300 characters.

        Returns:
            A row for each mention: `document` (the note's position), start, end, id, label, text, and `status`, which
            is affirmed, negated, uncertain or relative.

        Raises:
            WrongTypeError: If a note is not text.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.tag("Heart attack last year. No fever.")[["label", "status"]].values.tolist()
            [['Myocardial infarction', 'affirmed'], ['Fever', 'negated']]
        """
        tagger = self._once(("tagger", inexact), lambda: Tagger(self.hierarchy, self.ontology.terms, inexact))
        return tagger.tag(as_texts(texts), sentences)

    @checked
    def mentions_beneath(
        self, mentions: pd.DataFrame, id_or_term: str, statuses: Collection[str] = notes.AFFIRMED
    ) -> pd.DataFrame:
        """Keep the mentions that are of any kind of one concept.

        Args:
            mentions: What `tag` found.
            id_or_term: The broader concept. A term with several senses stands for them all.
            statuses: The statuses of the mentions that count. By default, affirmed.

        Returns:
            Those mentions with all their columns, `sentence` included. Each gains the `chain` of labels that says why,
            and `in_loop`: whether that passes through a loop.

        Raises:
            UnknownConceptError: If `id_or_term` names no live concept.
            UsageError: If a status is unknown.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.mentions_beneath(model.tag(["Gout.", "Heart attack."]), "heart disease")["document"].tolist()
            [1]
        """
        return notes.beneath(
            self.hierarchy, notes.with_status(mentions, statuses), self.lookup.senses(id_or_term).items
        )

    @checked
    def missed_beneath(
        self,
        texts: str | Iterable[str],
        answer: pd.DataFrame,
        id_or_term: str,
        statuses: Collection[str] = notes.AFFIRMED,
    ) -> pd.DataFrame:
        """Find what related, broad and narrow synonyms would add to an answer, in the notes that it lacks.

        Args:
            texts: The notes.
            answer: What `mentions_beneath` found in them.
            id_or_term: The broader concept that was asked for.
            statuses: The statuses of the mentions that count. By default, affirmed.

        Returns:
            The further mentions, as from `mentions_beneath`.

        Raises:
            UnknownConceptError: If `id_or_term` names no live concept.

        Example:
            >>> model, texts = osk.build(osk.read(osk.sample())), ["Heart attack.", "Known CHF."]
            >>> answer = model.mentions_beneath(model.tag(texts), "heart disease")
            >>> model.missed_beneath(texts, answer, "heart disease")[["document", "text"]].values.tolist()
            [[1, 'CHF']]
        """
        expect_columns("answer", answer, "document")
        written = as_texts(texts)
        rest = np.setdiff1d(np.arange(len(written)), answer["document"])
        found = self.mentions_beneath(self.tag(written.take(rest), inexact=True), id_or_term, statuses)
        return found.assign(document=rest[found["document"]])

    @checked
    def note_vectors(self, texts: str | Iterable[str], statuses: Collection[str] = notes.AFFIRMED) -> Array:
        """Get for each note the sketch of the union of its concepts' upper sets.

        Args:
            texts: One note, or several.
            statuses: The statuses of the mentions that count. By default, affirmed.

        Returns:
            An array of integers with a row for each note.

        Raises:
            UsageError: If a status is unknown.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.note_vectors(["Asthma.", "No fever."]).any(axis=1).tolist()
            [True, False]
        """
        wanted = as_texts(texts)
        return self.mention_vectors(self.tag(wanted), len(wanted), statuses)

    @checked
    def mention_vectors(
        self, mentions: pd.DataFrame, note_count: int, statuses: Collection[str] = notes.AFFIRMED
    ) -> Array:
        """Get the vectors of `note_vectors`, for notes that are tagged already.

        Args:
            mentions: What `tag` found.
            note_count: The number of notes that were tagged, since some may mention nothing.
            statuses: The statuses of the mentions that count. By default, affirmed.

        Returns:
            An array of integers with a row for each note.

        Raises:
            UsageError: If a status is unknown, or a mention is of a further note.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.mention_vectors(model.tag(["Asthma.", "Well."]), 2).shape
            (2, 100)
        """
        counted = notes.with_status(mentions, statuses)
        if len(counted) and not 0 <= counted["document"].min() <= counted["document"].max() < note_count:
            raise UsageError(f"The mentions are of other notes than these {note_count:,}.")
        rows = self.lookup.rows(counted["id"])
        return self.embedding.joint_vectors(Ragged.grouped(counted["document"].to_numpy(), rows, note_count))

    @checked
    def suggest_parents(self, label: str, count: int = 10) -> pd.DataFrame:
        """Suggest where a new concept belongs, from its label alone.

        Args:
            label: The new concept's label.
            count: The most parents to suggest.

        Returns:
            A table with id, label and `score` (the estimated chance of being its parent), best first.

        Raises:
            WrongTypeError: If an argument is of another type.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> "Viral pneumonia" in model.suggest_parents("Measles pneumonia")["label"].tolist()
            True
        """
        return self._once("placer", lambda: Placer(self.hierarchy)).suggest(label, count)

    @checked
    def namesakes(self, label: str) -> pd.DataFrame:
        """List the concepts that a new label seems to name already, in other words or with a typing error.

        Args:
            label: The new label.

        Returns:
            A table with id, label and `matched`, the term as the ontology has it.

        Raises:
            WrongTypeError: If an argument is of another type.

        Example:
            >>> model = osk.build(osk.read(osk.sample()))
            >>> model.namesakes("heart attacks")["label"].tolist()
            ['Myocardial infarction']
        """
        return self._mapper().namesakes(label)

    def _mapper(self) -> Mapper:
        return self._once("mapper", lambda: Mapper(self.hierarchy))

    def _similarity_codes(self, bits: int, method: str) -> Array:
        return self._once(("codes", bits, method), lambda: similarity_codes(self.measures, bits, self.seed, method))

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._making.setdefault(key, Lock()):  # another thread may be at it already
            if key not in self._made:
                self._made[key] = make()
        return self._made[key]

    def _timed(self, stage: str, compute: Callable[[], T]) -> T:
        progress.report(stage)
        started = perf_counter()
        result = compute()
        self.timings.setdefault(stage, perf_counter() - started)
        return result


def _check_settings(dim: int, order_bits: int | None) -> None:
    if not 1 <= dim <= limits.MOST_DIMENSIONS:
        raise UsageError(f"The dimension must be a whole number from 1 to {limits.MOST_DIMENSIONS:,}.")
    if order_bits is not None and order_bits not in range(64, limits.ORDER_BITS + 1, 64):
        raise UsageError(f"Order codes take a multiple of 64 bits, up to {limits.ORDER_BITS:,}.")


@checked
def code_list(model: Model, under: Ids, excluding: Ids = ()) -> pd.DataFrame:
    """List everything at or beneath some concepts, for a query, a form or an audit.

    A placeholder is no code, and is left out.

    Args:
        model: The model to ask.
        under: Ids or terms. A term with several senses stands for them all.
        excluding: Ids or terms that are left out, with all beneath them.

    Returns:
        A table of concepts, by id.

    Raises:
        UnknownConceptError: If an id or term names no live concept.

    Example:
        >>> model = osk.build(osk.read(osk.sample()))
        >>> codes = osk.code_list(model, "Pneumonia", excluding=["Viral pneumonia"])
        >>> {"Bacterial pneumonia", "Viral pneumonia"} & set(codes["label"])
        {'Bacterial pneumonia'}
    """

    return codes_beneath(model.hierarchy, model.lookup.senses(under).items, model.lookup.senses(excluding).items)
