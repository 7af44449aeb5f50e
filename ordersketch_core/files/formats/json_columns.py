"""JSON to Arrow columns and back, with no Python object per value."""

import json
import re
from collections.abc import Iterable
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from ordersketch_core.base import limits, progress
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import ReadError
from ordersketch_core.base.notices import Notice, listing
from ordersketch_core.base.phrasing import counted
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import TEXT, Texts, as_bytes, joined, repeated, texts

Objects = Any  # an Arrow array of structs
Part = tuple[Array, Texts]  # for each piece of JSON, the row that it belongs to; and the pieces

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_ESCAPED = '\\"' + "".join(map(chr, range(32)))
_TYPE_NAMES = {"string": "text", "array": "a list", "object": "an object", "boolean": "true or false"}
_BATCH = 100_000


class Items(NamedTuple):
    values: Any
    owners: Array  # the position of the object whose list held each value


def nesting(name: str, text: bytes) -> int:
    """How deep the brackets go. Call it before `parse`, which would overflow its stack past the limit."""
    if b"\\" in text:
        text = text.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(text.translate(None, _NOT_STRUCTURE), np.uint8)
    quotes = marks == ord('"')
    brackets = marks[~(np.logical_xor.accumulate(quotes) | quotes)]
    steps = (brackets & 2).view(np.int8) - 1  # this bit is set in [ and {, and not in ] and }
    depth = int(steps.cumsum(dtype=np.int32).max(initial=0))
    limits.check(depth, limits.NESTING, f"the levels of nesting in {name}")
    return depth


def parse(name: str, text: bytes, shape: dict[str, Any]) -> Objects:
    """The document as one object. `shape` mirrors the parts to read, with types in place of values."""
    if not re.match(rb"\s*\{", text):
        raise ReadError(name, "it is JSON, but neither OBO Graphs nor a FHIR CodeSystem, which start with {.")
    progress.report("Reading JSON")
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(text),
            pyarrow.json.ReadOptions(use_threads=False, block_size=min(len(text) + 1, 2**31 - 1)),
            pyarrow.json.ParseOptions(pa.schema(list(_type(shape))), unexpected_field_behavior="ignore"),
        )
        table.validate(full=True)
    except pa.ArrowException as error:
        raise _explained(name, text, str(error)) from error
    if len(table) != 1:
        raise _explained(name, text, "it holds several documents")
    return table.to_struct_array().chunk(0)


def at(objects: Objects, *keys: str) -> Any:
    """Each object's value under these keys, or null."""
    return pc.struct_field(objects, list(keys))


def text_at(objects: Objects, *keys: str) -> Texts:
    return texts(at(objects, *keys))


def items(objects: Objects, *keys: str) -> Items:
    """All that the lists under these keys hold."""
    lists = at(objects, *keys)
    sizes = pc.list_value_length(lists).fill_null(0).to_numpy()
    return Items(lists.flatten(), np.repeat(np.arange(len(lists)), sizes))


def fact_columns(concepts: Texts, kinds: str | Texts, values: Texts) -> pa.Table:
    kinds = repeated(kinds, len(values)) if isinstance(kinds, str) else kinds
    return pa.table({"concept": concepts, "kind": kinds, "value": values})


def gap_notices(gaps: Array, noun: str, keys: str) -> list[Notice]:
    """Say which objects of a list lack a key that they need."""
    rows = np.flatnonzero(gaps)
    if not len(rows):
        return []
    places = [f"{noun} {row + 1}" for row in rows[:5]]
    return [listing(f"{counted(len(rows), noun)} with no {keys}, skipped:", "skipped", places, len(rows))]


def quoted(values: Texts) -> Texts:
    """Each text as a JSON string."""
    present = as_bytes(values).translate(None, bytes(set(range(256)) - set(_ESCAPED.encode())))
    for mark in _ESCAPED:
        if mark.encode() in present:
            values = pc.replace_substring(values, mark, json.dumps(mark)[1:-1])
    return joined('"', values, '"')


def member(key: str, values: Texts, wanted: Any) -> Texts:
    """``,"key":value`` where wanted, and nothing elsewhere."""
    return pc.if_else(wanted, joined(f',"{key}":', values), "")


def list_member(key: str, parts: list[Part], count: int) -> Texts:
    """For each of `count` rows, a member that lists its pieces, if it has any."""
    rows = np.concatenate([np.empty(0, np.int32), *(rows for rows, _ in parts)])
    groups = Ragged.grouped(rows, np.arange(len(rows)), count)
    pieces = pa.concat_arrays([texts([]), *(pieces for _, pieces in parts)]).take(groups.items)
    lists = pc.binary_join(pa.LargeListArray.from_arrays(groups.starts, pieces), pa.scalar(",", TEXT))
    return member(key, joined("[", lists, "]"), groups.sizes > 0)


def by_kind(facts: pa.Table) -> Iterable[tuple[str, Array, Texts]]:
    """Each kind of fact, with its concepts' rows and its values."""
    kinds, values = texts(facts["kind"]).dictionary_encode(), texts(facts["value"])
    groups = Ragged.grouped(kinds.indices.to_numpy(), np.arange(len(facts)), len(kinds.dictionary))
    rows = facts["concept"].to_numpy()
    for code, kind in enumerate(kinds.dictionary.to_pylist()):
        yield kind, rows[groups[code]], values.take(groups[code])


def write_list(stream: IO[bytes], key: str, parts: list[Texts]) -> None:
    """Write a further member that lists these values, one to a line."""
    values = pa.concat_arrays([texts([]), *parts])
    stream.write(f',\n"{key}":['.encode())
    for start in range(0, len(values), _BATCH):
        progress.report("Writing JSON", start / len(values))
        lines = as_bytes(joined(",\n", values[start : start + _BATCH]))
        stream.write(lines[1:] if start == 0 else lines)  # no comma before the first value
    stream.write(b"\n]")


def _type(shape: Any) -> pa.DataType:
    if isinstance(shape, dict):
        return pa.struct({key: _type(value) for key, value in shape.items()})
    if isinstance(shape, list):
        return pa.list_(_type(shape[0]))
    return {str: TEXT, bool: pa.bool_(), int: pa.int64(), float: pa.float64()}[shape]


def _explained(name: str, text: bytes, complaint: str) -> ReadError:
    """Arrow names no line, so Python's parser looks for it."""
    if found := re.search(r"Column\(/(.*)\) (?:changed from (\w+) to (\w+)|was specified twice)", complaint):
        wanted, given = (_TYPE_NAMES.get(type, "a number") for type in found.groups()[1:])
        cause = f"{wanted} is needed here, not {given}." if found[2] else "this key is given twice."
        return ReadError(name, cause, "at " + found[1].replace("/[]", "[]").replace("/", "."))
    try:
        json.loads(text, object_pairs_hook=len, parse_int=len)  # only the syntax matters, so values are not built
    except json.JSONDecodeError as error:
        is_cut = error.msg.startswith("Unterminated") or not re.search(r"[]}]", error.doc[error.pos :])
        cause = f"this is not valid JSON ({error.msg.removesuffix(' at')})."
        if is_cut and error.msg != "Extra data":
            cause = "the JSON stops before its end, so the file is cut short."
        return ReadError(name, cause, f"line {error.lineno:,}, column {error.colno:,}")
    return ReadError(name, f"a value in it cannot be read ({complaint}).")
