"""Search by label, synonym or id, quickly enough to follow typing."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import in_parallel, kernel
from ordersketch_core.base.strings import Buffers, Texts, buffers, flags, texts
from ordersketch_core.language.normalising import normalise, normalise_one
from ordersketch_core.ontology.kinds import ALIAS
from ordersketch_core.ontology.ontology import Ontology

_SPACE = ord(" ")


class Search:
    """A scan of every name. At half a million concepts that is quicker than an index is to rebuild."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology, terms = ontology, ontology.terms
        aliases, retired = ontology.facts(ALIAS), np.arange(len(ontology), len(ontology.ids))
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
        concepts = self._concept[entries]
        faults = [  # the weightiest first
            ~flags(pc.equal(names, typed)),
            concepts >= len(self._ontology),
            entries >= self._term_count,
            ~self._exact[entries],
            ~flags(pc.starts_with(names, typed)),
            entries >= len(self._ontology),
        ]
        rank = np.zeros(len(entries), np.int64)
        for fault in faults:
            rank = 2 * rank + fault
        rank = (rank << 20 | np.minimum(pc.binary_length(names).to_numpy(), 2**20 - 1)) << 32 | entries
        enough = min(len(rank), 20 * limit)
        best = np.sort(np.partition(rank, enough - 1)[:enough]) & 0xFFFFFFFF
        best = best[~pd.Series(self._concept[best]).duplicated().to_numpy()][:limit]
        rows = self._concept[best]
        return self._ontology.describe(rows, matched=_take(self._written, best), retired=rows >= len(self._ontology))


def _take(parts: list[Texts], entries: Array) -> Texts:
    """As from the parts end to end, which Arrow would first copy into one."""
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
