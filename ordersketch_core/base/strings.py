"""Strings in bulk: Arrow arrays, their stable hashes, and an index that finds them."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import helper, in_parallel, kernel

TEXT = pa.large_string()
Texts = Any  # an Arrow array of TEXT; Arrow ships no types to say so
Buffers = tuple[Array, Array]

_FNV_START = np.uint64(0xCBF29CE484222325)
_FNV_PRIME = np.uint64(0x100000001B3)


def texts(values: Iterable[str | None] | Texts) -> Texts:
    """Any column of strings as one Arrow array, in which a missing value is empty."""
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        values = pa.array(values, TEXT if isinstance(values, list | tuple) else None, from_pandas=True)
    if isinstance(values, pa.ChunkedArray):
        values = values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()
    column: Texts = values
    if len(column) and pa.types.is_primitive(column.type) and not pa.types.is_null(column.type):
        raise TypeError(f"expected text, not {column.type}")
    column = column.cast(TEXT)
    return column.fill_null("") if column.null_count else column


def repeated(text: str, count: int) -> Texts:
    return pa.repeat(pa.scalar(text, TEXT), count)


def joined(*parts: str | Texts) -> Texts:
    """Row by row, the parts one after the other."""
    columns = [pa.scalar(part, TEXT) if isinstance(part, str) else part for part in (*parts, "")]
    return texts(pc.binary_join_element_wise(*columns))


def as_bytes(strings: Texts) -> bytes:
    """All the strings, one after the other."""
    offsets, data = buffers(strings)
    return data[offsets[0] : offsets[-1]].tobytes()


def flags(mask: Any) -> Array:
    """An Arrow mask as a NumPy one."""
    return np.asarray(mask.to_numpy(zero_copy_only=False), np.bool_)


def among(values: Texts, wanted: list[str] | Texts) -> Array:
    return flags(pc.is_in(values, texts(wanted)))


def renamed(values: Texts, rename: Callable[[str], str]) -> Texts:
    """Apply `rename` once to each distinct value."""
    encoded = values.dictionary_encode()
    return texts([rename(value) for value in encoded.dictionary.to_pylist()]).take(encoded.indices)


def buffers(strings: Texts) -> Buffers:
    """The offsets and the UTF-8 bytes behind an array, without a copy."""
    _, offsets, data = strings.buffers()
    offsets = np.frombuffer(offsets, np.int64)[strings.offset : strings.offset + len(strings) + 1]
    data = np.frombuffer(data or b"", np.uint8)
    offsets.flags.writeable = data.flags.writeable = False  # or Numba compiles for both kinds
    return offsets, data


def from_buffers(offsets: Array, data: Array) -> Texts:
    return pa.Array.from_buffers(TEXT, len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)])


def hashes(strings: Texts) -> Array:
    """64 well-mixed bits for each string, the same in every process and on every machine."""
    result = np.empty(len(strings), np.uint64)
    _fnv1a(buffers(strings), result)
    return mixed(result)


def mixed(values: Array) -> Array:
    """SplitMix64's finaliser: each input bit flips about half of the output bits."""
    values = values ^ values >> np.uint64(30)
    values *= np.uint64(0xBF58476D1CE4E5B9)
    values ^= values >> np.uint64(27)
    values *= np.uint64(0x94D049BB133111EB)
    values ^= values >> np.uint64(31)
    return values


class StringIndex:
    """A hash table over an array of strings. Arrow's ``index_in`` builds its own anew at every call."""

    def __init__(self, strings: Texts) -> None:
        self.hashes = hashes(strings)
        self.first = np.empty(len(strings), np.int32)  # for each string, the first position of its equal
        self._buffers = buffers(strings)
        self._slots = np.full(1 << (2 * len(strings)).bit_length(), -1, np.int32)
        _probe(self._slots, self._buffers, self.hashes, self._buffers, self.hashes, self.first, True)

    def find(self, strings: Texts) -> Array:
        """The first position of each string, or -1."""
        found = np.empty(len(strings), np.int32)

        def find_part(part: slice) -> None:
            wanted = strings[part]
            _probe(self._slots, self._buffers, self.hashes, buffers(wanted), hashes(wanted), found[part], False)

        in_parallel(find_part, len(strings))
        return found


@kernel
def _fnv1a(strings: Buffers, result: Array) -> None:
    offsets, data = strings
    for position in range(len(result)):
        state = _FNV_START
        for at in range(offsets[position], offsets[position + 1]):
            state = (state ^ np.uint64(data[at])) * _FNV_PRIME
        result[position] = state


@helper
def _same(first: Buffers, first_position: int, second: Buffers, second_position: int) -> bool:
    start, other_start = first[0][first_position], second[0][second_position]
    size = first[0][first_position + 1] - start
    same = size == second[0][second_position + 1] - other_start
    for step in range(size if same else 0):
        same &= first[1][start + step] == second[1][other_start + step]
    return same


@kernel
def _probe(
    slots: Array,
    held: Buffers,
    held_hashes: Array,
    wanted: Buffers,
    wanted_hashes: Array,
    found: Array,
    insert: bool,
) -> None:
    last = len(slots) - 1
    for position, wanted_hash in enumerate(wanted_hashes):
        slot = np.int64(wanted_hash & np.uint64(last))
        while slots[slot] >= 0 and not (
            held_hashes[slots[slot]] == wanted_hash and _same(held, slots[slot], wanted, position)
        ):
            slot = (slot + 1) & last
        if insert and slots[slot] < 0:
            slots[slot] = position
        found[position] = slots[slot]
