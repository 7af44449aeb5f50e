"""Search by label, synonym, id or xref, quickly enough to follow typing."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import in_parallel, kernel
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import Buffers, StringIndex, Texts, buffers, flags, texts
from ordersketch_core.language.normalising import normalise, normalise_one
from ordersketch_core.ontology.kinds import ALIAS, XREF
from ordersketch_core.ontology.ontology import Ontology

_SPACE = ord(" ")
_LENGTH_BITS, _ENTRY_BITS = 20, 32  # in a sort key
_NAMES_PER_RESULT = 20  # only so many are sorted, which allows for concepts that match by many names; set by judgement


class Search:
    """A scan of every name. At half a million concepts that is quicker than an index is to rebuild."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        terms, aliases = ontology.terms, pa.concat_tables([ontology.facts(ALIAS), ontology.facts(XREF)])
        retired = np.arange(len(ontology), len(ontology.ids))
        # An entry numbers a name, in this order: live labels, synonyms, retired labels, ids, aliases, xrefs.
        others = [ontology.labels[len(ontology) :], ontology.ids, texts(aliases["value"])]
        self._written, self._names = [terms.written, *others], [terms.normalised, *map(normalise, others)]
        self._concept = np.concatenate(
            [terms.concept, retired, np.arange(len(ontology.ids)), aliases["concept"].to_numpy()]
        )
        self._term_count = len(terms) + len(retired)
        self._exact = np.concatenate([terms.exact, np.ones(len(self._concept) - len(terms), bool)])

    def find(self, query: str, limit: int = 20) -> pd.DataFrame:
        """id, label, matched (the name that fits), retired. Each word typed must begin a word of the name."""
        typed = normalise_one(query.rstrip("- "))  # a dash at the end is a word half typed
        longest, *rest = sorted(set(typed.split()), key=len, reverse=True) or [" "]  # no word starts with that
        entries = np.flatnonzero(np.concatenate([_has_word_starting(names, longest) for names in self._names]))
        names = _take(self._names, entries)
        for word in rest:
            fits = _has_word_starting(names, word)
            entries, names = entries[fits], names.filter(fits)
        keys = self._sort_keys(entries, names, typed)
        enough = min(len(keys), _NAMES_PER_RESULT * limit)
        best = np.sort(np.partition(keys, enough - 1)[:enough]) & (2**_ENTRY_BITS - 1)
        best = best[~pd.Series(self._concept[best]).duplicated().to_numpy()][:limit]
        rows = self._concept[best]
        return self._ontology.describe(rows, matched=_take(self._written, best), retired=rows >= len(self._ontology))

    def _sort_keys(self, entries: Array, names: Texts, typed: str) -> Array:
        """An integer for each match, lowest for the best: a bit for each penalty, the name's length, the entry."""
        penalties = [  # the weightiest first
            ~flags(pc.equal(names, typed)),
            self._concept[entries] >= len(self._ontology),  # a retired concept
            entries >= self._term_count,  # a code
            ~self._exact[entries],  # an inexact synonym
            ~flags(pc.starts_with(names, typed)),
            entries >= len(self._ontology),  # anything but a live label
        ]
        keys = np.zeros(len(entries), np.int64)
        for penalty in penalties:
            keys = keys << 1 | penalty
        lengths = np.minimum(pc.binary_length(names).to_numpy(), 2**_LENGTH_BITS - 1)
        return (keys << _LENGTH_BITS | lengths) << _ENTRY_BITS | entries


class Codes:
    """The live concepts by their ids, aliases and xrefs, in any case."""

    def __init__(self, ontology: Ontology) -> None:
        aliases = ontology.facts(ALIAS)
        facts = [aliases, ontology.facts(XREF), _without_prefixes(ontology, aliases)]
        codes = pa.concat_arrays([ontology.ids[: len(ontology)], *(texts(table["value"]) for table in facts)])
        self._concept = np.concatenate([np.arange(len(ontology)), *(table["concept"].to_numpy() for table in facts)])
        self._own_count, self._shared_count = len(ontology) + len(aliases), len(facts[-1])
        self._codes, self._index = codes, StringIndex(pc.utf8_lower(codes))
        self._equals = Ragged.grouped(self._index.first, np.arange(len(codes)), len(codes))

    def find(self, codes: Texts) -> tuple[Array, Array, Array]:
        """Each match: its position in `codes`, its concept, and whether it is that concept's own id, as written."""
        codes = pc.utf8_trim_whitespace(codes)
        first = self._index.find(pc.utf8_lower(codes))
        equals = self._equals.take(first[first >= 0])
        places = np.flatnonzero(first >= 0)[equals.owners]
        as_written = flags(pc.equal(codes.take(places), self._codes.take(equals.items)))
        is_shared = np.isin(places, places[equals.items >= len(self._codes) - self._shared_count])
        return places, self._concept[equals.items], as_written & (equals.items < self._own_count) & ~is_shared


def _without_prefixes(ontology: Ontology, aliases: pa.Table) -> pa.Table:
    """The ids that a merged-in ontology uses for other concepts. Its own list may still say 2 for "ward:2"."""
    aliases = aliases.filter(pc.not_equal(aliases["origin"], ""))
    bare = pc.replace_substring_regex(texts(aliases["value"]), "^[^:]*:", "")
    rows = ontology.id_index.find(bare)
    is_shared = (rows >= 0) & (rows != aliases["concept"].to_numpy())
    return pa.table({"concept": aliases["concept"], "value": bare}).filter(is_shared)


def _take(parts: list[Texts], entries: Array) -> Texts:
    """``pa.concat_arrays(parts).take(entries)``, without copying all the parts first."""
    order, starts = np.argsort(entries, kind="stable"), np.cumsum([0, *map(len, parts)])
    pieces = np.split(entries[order], np.searchsorted(entries[order], starts[1:-1]))
    taken = [part.take(piece - start) for part, piece, start in zip(parts, pieces, starts, strict=False)]
    return pa.concat_arrays(taken).take(np.argsort(order, kind="stable"))


def _has_word_starting(names: Texts, word: str) -> Array:
    found = np.zeros(len(names), np.bool_)
    start = np.frombuffer(word.encode(), np.uint8)
    in_parallel(lambda part: _scan(buffers(names[part]), start, found[part]), len(names))
    return found


@kernel
def _scan(names: Buffers, start: Array, found: Array) -> None:
    offsets, data = names
    for name in range(len(found)):
        for at in range(offsets[name], offsets[name + 1] - len(start) + 1):
            if data[at] == start[0] and (at == offsets[name] or data[at - 1] == _SPACE):
                same = 1
                while same < len(start) and data[at + same] == start[same]:
                    same += 1
                found[name] |= same == len(start)
