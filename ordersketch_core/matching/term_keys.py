"""An ontology's terms as integer keys, so that comparing two ontologies is a join."""

import re
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import TEXT, Texts, flags, hashes, joined, mixed, texts
from ordersketch_core.language.normalising import normalise
from ordersketch_core.language.terms import Terms
from ordersketch_core.language.words import Words
from ordersketch_core.matching import weights
from ordersketch_core.ontology.kinds import ALIAS, EXACT, IS_A, RELATED, SYNONYM
from ordersketch_core.ontology.ontology import Ontology

MOST_PAIRS = 100  # a key that joins more pairs than this tells nothing apart

_FILLERS = texts(["", "of", "the", "and", "in", "nos", "unspecified"])
_NUMERALS = [
    "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx xxi xxii xxiii xxiv xxv",
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth",
    "one two three four five six seven eight nine ten eleven twelve thirteen",
]
_DIGITS = {word: str(number) for row in _NUMERALS for number, word in enumerate(row.split(), 1)}
_CRANIAL_NERVES = (
    "olfactory|optic|oculomotor|trochlear|trigeminal|abducens|facial|vestibulocochlear|glossopharyngeal"
    "|vagus|accessory|hypoglossal"
)
_NOTATIONS = [
    (r"(\d)(st|nd|rd|th)\b", r"\1"),
    *((rf"\b{part[0]}(\d+ vertebra)", rf"{part} \1") for part in ("cervical", "thoracic", "lumbar", "sacral")),
    (rf"({_CRANIAL_NERVES}) [ivx]+ nerve", r"\1 nerve"),  # the number repeats the name
    (r"\b(i{1,3}|iv|vi{0,3}|ix)([a-d])$", r"\1 \2"),
    (r"\b(type|stage|grade|class) (i{1,3}|iv|vi{0,3}|ix)([a-d])\b", r"\1 \2 \3"),
    (r"(\d+)", r" \1 "),
]

# The plain word for a learned one.
_PLAIN = dict(
    re.findall(
        r"(\w+):(\w+)",
        """renal:kidney hepatic:liver cardiac:heart pulmonary:lung gastric:stomach cutaneous:skin
        ocular:eye nasal:nose oral:mouth dental:tooth lingual:tongue osseous:bone muscular:muscle
        venous:vein arterial:artery mammary:breast thoracic:thorax abdominal:abdomen testicular:testis
        biliary:bile neoplasm:tumor disorder:disease abnormality:abnormal anomaly:abnormal upper:superior
        lower:inferior inner:internal outer:external pediatric:childhood portion:part limb:extremity""",
    )
)
_ROOT_RULES = [
    (r"^(.{3,}[ny])x$", r"\1g"),  # larynx, laryngeal
    (r"^(.{4,}?)(eal|ea|ial|ian|ary|ous|ium|al|ar|ic|um|us|is|a|e|i|y)$", r"\1"),
    *((letter * 2, letter) for letter in "lm"),  # tonsil, tonsillar
]


class TermKeys:
    """An ontology's labels and synonyms, with hashed keys that are equal where two terms may mean the same.

    An *entry* numbers a term, as in `Terms`: the labels come first, so a concept's row is its label's entry.
    `keys`, `letter_keys`, `root_keys`, `concept` and `weights` have a value for each entry.
    """

    def __init__(self, ontology: Ontology) -> None:
        self.ontology, self.terms = ontology, ontology.terms
        words = Words(_respelled(self.terms))
        self.vocabulary = _translated(words.vocabulary, _DIGITS)
        self.word_keys = hashes(self.vocabulary).view(np.int64)
        kept = ~flags(pc.is_in(self.vocabulary, _FILLERS))[words.of_terms.items]
        self.words = Ragged.grouped(words.of_terms.owners[kept], words.of_terms.items[kept], len(self.terms))
        self.keys = sums(self.words, self.word_keys)  # the same for any order of words; 0 for no words
        self.concept = self.representative[self.terms.concept]
        self.is_label = np.arange(len(self.terms)) < len(ontology)
        # A concept without a label shows its id, and "1" is no name.
        unnamed = pc.and_(
            pc.equal(ontology.labels, ontology.ids),
            pc.match_substring_regex(ontology.labels, r"^(\pL?[\d._-]*\d|\S*[:_#/]\pL?\d+)$"),
        )
        self.keys[np.flatnonzero(flags(unnamed)[: len(ontology)])] = 0
        self.weights = self._weights()
        best_first = np.lexsort((hashes(self.terms.written), -self.weights))
        best_first = best_first[self.keys[best_first] != 0]
        # The entries worth comparing: of a concept's terms with the same words, only the surest.
        self.entries = best_first[is_first(scoped_keys(self.concept, self.keys)[best_first])]

    def _weights(self) -> Array:
        """How surely each entry names its concept."""
        kinds = self.ontology.facts(SYNONYM)["kind"]
        exact, related = (flags(pc.equal(kinds, kind)) for kind in (EXACT, RELATED))
        related_weight = weights.RELATED_SYNONYM if exact.any() else weights.UNSCOPED_SYNONYM
        of_synonyms = np.select([exact, related], [weights.EXACT_SYNONYM, related_weight], weights.LOOSE_SYNONYM)
        residual = pc.match_substring_regex(self.terms.normalised[: len(self.ontology)], "^other |elsewhere classified")
        is_example = flags(residual)[self.terms.concept[len(self.ontology) :]] & ~exact
        of_synonyms[is_example] = weights.LOOSE_SYNONYM
        short = pc.match_substring_regex(self.terms.written[len(self.ontology) :], "^[A-Z][A-Z0-9-]{0,5}s?$")
        of_synonyms[flags(short)] *= weights.ABBREVIATION_FACTOR
        return np.concatenate([np.ones(len(self.ontology)), of_synonyms])

    @cached_property
    def roots(self) -> Array:
        """A key for each word, in which "renal" is "kidney" and "ureteral" is "ureter"."""
        roots = _translated(self.vocabulary, _PLAIN)
        for pattern, replacement in _ROOT_RULES:
            roots = pc.replace_substring_regex(roots, pattern, replacement)
        return hashes(roots).view(np.int64)

    @cached_property
    def root_keys(self) -> Array:
        return sums(self.words, self.roots)

    @cached_property
    def letter_keys(self) -> Array:
        """Keys in which "fore limb" is "forelimb"."""
        return hashes(self._spelled(self.words, "")).view(np.int64)

    def heads(self, entries: Array) -> Array:
        """The root of each name's main word, the last; 0 if a preposition or comma may have moved it."""
        moved = flags(pc.match_substring_regex(self.terms.written.take(entries), "(?i),|[ _](of|in)[ _]"))
        return np.where(moved, 0, self.roots[self.words.items[self.words.starts[entries + 1] - 1]])

    def word_lists(self, entries: Array) -> list[list[str]]:
        return [label.split() for label in self._spelled(self.words.take(entries), " ").to_pylist()]

    def _spelled(self, words: Ragged, between: str) -> Texts:
        lists = pa.LargeListArray.from_arrays(words.starts, self.vocabulary.take(words.items))
        return pc.binary_join(lists, pa.scalar(between, TEXT))

    @cached_property
    def representative(self) -> Array:
        """For each concept, the lowest row with its alias and label: a MeSH descriptor's positions share one."""
        aliases = self.ontology.facts(ALIAS)
        rows = aliases["concept"].to_numpy()
        keys = mixed(hashes(texts(aliases["value"]))) + hashes(self.terms.normalised.take(rows))
        if self.ontology.source.format == "mesh":  # a tree file has no aliases, but headings are unique
            rows, keys = np.arange(len(self.ontology)), hashes(self.ontology.labels[: len(self.ontology)])
        shared, group = np.unique(keys, return_inverse=True)
        lowest = np.full(len(shared), len(self.ontology), np.int32)
        np.minimum.at(lowest, group, rows)
        representative = np.arange(len(self.ontology), dtype=np.int32)
        np.minimum.at(representative, rows, lowest[group])
        return representative[representative]

    @cached_property
    def parents(self) -> Ragged:
        """What each concept is a kind of or a part of."""
        wholes = [name for name in self.ontology.relations if name.endswith(("part_of", "BFO:0000050"))]
        lower, upper = np.hstack([self.ontology.edges(name) for name in (IS_A, *wholes)])
        return Ragged.sets(self.representative[lower], self.representative[upper], len(self.ontology))

    @cached_property
    def children(self) -> Ragged:
        return Ragged.grouped(self.parents.items, self.parents.owners, len(self.ontology))

    def quoted(self, entries: Array) -> Texts:
        """Such as: the synonym “Fits”."""
        kinds = {"the label “": self.is_label[entries], "the synonym “": self.terms.exact[entries]}
        return joined(select_texts(kinds, "the inexact synonym “"), self.terms.written.take(entries), "”")


def select_texts(cases: dict[str, Array], otherwise: str) -> Texts:
    """For each row, the first text whose mask is true there."""
    return texts([*cases, otherwise]).take(np.select(list(cases.values()), list(range(len(cases))), len(cases)))


def scoped_keys(groups: Array, keys: Array) -> Array:
    """Keys that are equal only within a group."""
    return mixed(groups.astype(np.uint64) + np.uint64(1)).view(np.int64) + keys


def is_first(keys: Array) -> Array:
    """Whether each key is the first of its value."""
    numbers = pa.array(keys).dictionary_encode().indices.to_numpy()
    return np.diff(np.maximum.accumulate(numbers), prepend=-1) > 0


def sums(rows: Ragged, values: Array) -> Array:
    """For each row, the total of its items' values."""
    return np.diff(np.concatenate([[0], np.cumsum(values[rows.items])])[rows.starts])


def join(first: Array, second: Array, most: int = MOST_PAIRS) -> tuple[Array, Array]:
    """The positions of all pairs of equal keys, except keys that would give more than `most` pairs."""
    if len(first) < len(second):
        return join(second, first, most)[::-1]
    encoded = pa.array(second).dictionary_encode()
    count = len(encoded.dictionary)
    holders = Ragged.grouped(encoded.indices.to_numpy(), np.arange(len(second)), count)
    groups = pc.index_in(pa.array(first), encoded.dictionary).fill_null(-1).to_numpy()
    found = np.flatnonzero(groups >= 0)
    found = found[(np.bincount(groups[found], minlength=count) * holders.sizes <= most)[groups[found]]]
    partners = holders.take(groups[found])
    return found[partners.owners], partners.items


def _translated(words: Texts, table: dict[str, str]) -> Texts:
    return pc.coalesce(texts(list(table.values())).take(pc.index_in(words, texts(list(table)))), words)


def _respelled(terms: Terms) -> Texts:
    unusual = pc.match_substring_regex(terms.written, r"(?i)\d|_s_|nerve|\b[ivx]+[a-d]\b")
    spelled = normalise(pc.replace_substring(terms.written.filter(unusual), "_s_", "s_"))  # Crohn_s_disease
    for pattern, replacement in _NOTATIONS:
        spelled = pc.replace_substring_regex(spelled, pattern, replacement)
    return pc.replace_with_mask(terms.normalised, unusual, spelled)
