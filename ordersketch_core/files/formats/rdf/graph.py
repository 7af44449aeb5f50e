"""Triples by column. A *row* numbers a triple; a *node* numbers an IRI or a blank node.

Subjects and objects are *terms*, spelled as in N-Triples. Properties are bare IRIs.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.notices import Notice
from ordersketch_core.base.strings import TEXT, Texts, among, buffers, flags, from_buffers, joined, repeated, texts
from ordersketch_core.files.formats.headers import DECLARES, declarations
from ordersketch_core.ontology.iris import Declaration, to_ids

TRIPLES = pa.schema(dict.fromkeys(["subject", "property", "object"], TEXT))
_END = b" .\n"
_BLOCK_BYTES = 2**21


def triples(subjects: Texts, properties: Texts | str, objects: Texts | str) -> pa.Table:
    rest = (repeated(part, len(subjects)) if isinstance(part, str) else part for part in (properties, objects))
    return pa.table([subjects, *rest], schema=TRIPLES)


def literals(values: Texts, suffixes: Texts | str = "") -> Texts:
    for plain, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("\r", "\\r")):
        values = pc.replace_substring(values, plain, escaped)
    return joined('"', values, '"', suffixes)


def split_ntriples(text: bytes) -> pa.Table:
    """Split the serialiser's own output, which is spaced regularly, though sloppy IRIs hold blanks."""
    parts, start = [TRIPLES.empty_table()], 0
    while start < len(text):
        end = text.find(_END, min(start + _BLOCK_BYTES, len(text) - len(_END)))
        block = from_buffers(np.array([start, end]), np.frombuffer(text, np.uint8))
        subjects, rest = _halves(pc.split_pattern(block, _END).flatten(), " <")
        parts.append(pa.table([subjects, *_halves(rest, "> ")], schema=TRIPLES))
        start = end + len(_END)
    return pa.concat_tables(parts)


def _halves(lines: Texts, separator: str) -> tuple[Texts, Texts]:
    pieces = pc.split_pattern(lines, separator, max_splits=1)
    offsets = pieces.offsets.to_numpy()
    return pieces.values.take(offsets[:-1]), pieces.values.take(offsets[1:] - 1)


class Graph:
    """Triples with numbered nodes. A literal object has the node -1, so arrays by node end in an extra entry for it."""

    def __init__(
        self,
        triples: pa.Table,
        prefixes: Mapping[str, str],
        notices: Sequence[Notice] = (),
        skipped: Sequence[str] = (),
    ) -> None:
        self.triples, self.prefixes, self.notices, self.skipped = triples, prefixes, notices, skipped
        self.object_terms = texts(triples["object"])
        properties = triples["property"].dictionary_encode().combine_chunks()
        self.properties: list[str] = properties.dictionary.to_pylist()
        self.property = properties.indices.to_numpy()
        is_node = ~flags(pc.starts_with(self.object_terms, '"'))
        ends = pa.chunked_array([*triples["subject"].chunks, self.object_terms.filter(is_node)], TEXT)
        nodes = ends.dictionary_encode().combine_chunks()
        self.terms, numbers = texts(nodes.dictionary), nodes.indices.to_numpy()
        self.subject = numbers[: len(triples)]
        self.object = np.full(len(triples), -1, np.int32)
        self.object[is_node] = numbers[len(triples) :]
        self.is_blank = np.append(flags(pc.starts_with(self.terms, "_")), False)
        self.is_named = np.append(np.diff(buffers(self.terms)[0]) > len("<>"), False) & ~self.is_blank

    @cached_property
    def iris(self) -> Texts:
        return pc.utf8_slice_codeunits(self.terms, 1, -1)

    @cached_property
    def ids(self) -> Texts:
        return to_ids(self.iris, self.declared)

    @cached_property
    def declared(self) -> list[Declaration]:
        """The prefixes by which an export of ours gives its concepts their ids."""
        return declarations(self.values(self.rows(DECLARES)))

    def values(self, rows: Array) -> list[str]:
        """The literals' texts and the IRIs, for a few rows."""
        nodes = self.object[rows]
        return self.iris.take(nodes[self.is_named[nodes]]).to_pylist() + self.literals(rows[nodes < 0])[0].to_pylist()

    def rows(self, *properties: str) -> Array:
        wanted = np.array([property in properties for property in self.properties], bool)
        return np.flatnonzero(wanted[self.property]) if wanted.any() else np.zeros(0, np.int64)

    def marked(self, nodes: Array) -> Array:
        """For each node, whether it is among `nodes`."""
        marks = np.zeros(len(self.is_blank), bool)
        marks[nodes] = True
        marks[-1] = False
        return marks

    def among(self, *iris: str) -> Array:
        return np.append(among(self.terms, [f"<{iri}>" for iri in iris]), False)

    def having(self, *properties: str) -> Array:
        return self.marked(self.subject[self.rows(*properties)])

    def follow(self, property: str) -> Array:
        """For each node, its object under a property that has only one, or -1."""
        rows, objects = self.rows(property), np.full(len(self.is_blank), -1, np.int32)
        objects[self.subject[rows]] = self.object[rows]
        return objects

    def literals(self, rows: Array) -> tuple[Texts, Texts]:
        """The text of these rows' literals, and what follows it: a language, a type or nothing."""
        terms = self.object_terms.take(rows)
        offsets, data = buffers(terms)
        quotes = np.flatnonzero(data[: offsets[-1]] == ord('"'))
        closing = quotes[np.searchsorted(quotes, offsets[1:]) - 1]
        # Four pieces for each literal: the opening quote, the text, the closing quote and the suffix.
        cuts = np.column_stack([offsets[:-1], offsets[:-1] + 1, closing, closing + 1]).ravel()
        pieces = from_buffers(np.append(np.maximum.accumulate(cuts), offsets[-1]), data)
        values, suffixes = (pieces.take(np.arange(first, len(pieces), 4)) for first in (1, 3))
        if flags(escaped := pc.match_substring(values, "\\")).any():  # these escapes are also JSON's
            plain = json.loads('["' + '","'.join(values.filter(escaped).to_pylist()) + '"]', strict=False)
            values = pc.replace_with_mask(values, escaped, texts(plain))
        return values, suffixes
