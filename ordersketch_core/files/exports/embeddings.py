"""Embeddings and the closure table, as files that open in other tools."""

import hashlib
import json
from collections.abc import Callable, Iterator
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base import progress
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import WriteError
from ordersketch_core.base.kernels import kernel, take_rows
from ordersketch_core.base.strings import TEXT, Buffers, Texts, buffers, mixed
from ordersketch_core.embedding.embedding import Embedding
from ordersketch_core.embedding.order_codes import BITS_PER_CONCEPT
from ordersketch_core.hierarchy.graph import Hierarchy

Writer = Callable[[Embedding, IO[bytes]], None]

_ROWS_AT_ONCE = 50_000
_PAIRS_AT_ONCE = 1_000_000  # of the closure, on average
_FORMULA = r"^\s*(?:[=@]|[-+].*[^\d.])|^[\t\r]"  # what a spreadsheet would run; a signed number is safe
_CLOSURE = pa.schema({"descendant": TEXT, "ancestor": TEXT, "distance": pa.int32()})


def fingerprint(hierarchy: Hierarchy) -> str:
    """A digest of the ids and links, which with the settings decide every vector. Row order is no part of it."""
    hashes = hierarchy.ontology.id_index.hashes[: len(hierarchy)]
    children, parents = hierarchy.edges
    digest = hashlib.sha256()
    for part in (hashes, mixed(mixed(hashes[children]) + hashes[parents])):
        digest.update(np.sort(part).astype("<u8").tobytes())
    return digest.hexdigest()


def settings_json(embedding: Embedding) -> str:
    hierarchy = embedding.hierarchy
    settings = {
        "dim": embedding.dim,
        "seed": embedding.seed,
        "relation": hierarchy.relation,
        "order_bits": embedding.order_bits,
        "bits_per_concept": BITS_PER_CONCEPT,
        "concepts": len(hierarchy),
        "fingerprint": fingerprint(hierarchy),
    }
    return json.dumps(settings)


def save_npz(embedding: Embedding, stream: IO[bytes], **arrays: Array) -> None:
    """The arrays, with the settings that made them and no pickles."""
    np.savez(stream, allow_pickle=False, **arrays, settings=np.array(settings_json(embedding)))


def write_npz(embedding: Embedding, stream: IO[bytes]) -> None:
    hierarchy = embedding.hierarchy
    save_npz(
        embedding,
        stream,
        ids=np.array(hierarchy.ontology.ids[: len(hierarchy)].to_pylist(), str),
        vectors=embedding.vectors,
        upper_set_sizes=hierarchy.upper_sets.sizes[hierarchy.group],
        order_codes=take_rows(embedding.codes, hierarchy.group),
    )


def write_parquet(embedding: Embedding, stream: IO[bytes]) -> None:
    hierarchy = embedding.hierarchy
    sizes = hierarchy.upper_sets.sizes

    def batch(part: slice) -> pa.Table:
        groups = hierarchy.group[part]
        columns = {
            "id": hierarchy.ontology.ids[part],
            "label": hierarchy.ontology.labels[part],
            "vector": _lists(embedding.vectors[part]),
            "upper_set_size": sizes[groups],
            "order_code": _lists(embedding.codes[groups]),
        }
        return pa.table(columns)

    _write_parquet(embedding, stream, batch(slice(0, 0)).schema, map(batch, _parts(hierarchy)), ["vector.list.element"])


def write_word2vec(embedding: Embedding, stream: IO[bytes]) -> None:
    hierarchy = embedding.hierarchy
    stream.write(f"{len(hierarchy)} {embedding.dim}\n".encode())
    for part in _parts(hierarchy):
        keys, vectors = _word2vec_keys(hierarchy.ontology.ids[part]), embedding.vectors[part]
        widest = len(str(-int(np.abs(vectors).max()))) + 1
        text = np.empty(keys.nbytes + len(keys) + widest * vectors.size, np.uint8)
        stream.write(text[: _print_rows(buffers(keys), vectors, text)].data)


def write_closure_parquet(embedding: Embedding, stream: IO[bytes]) -> None:
    _write_parquet(embedding, stream, _CLOSURE, _closure(embedding.hierarchy), True)


def check_closure_csv(embedding: Embedding) -> None:
    """Refuse ids that a spreadsheet would run as formulas. They cannot be escaped, as that would break SQL joins."""
    ids = embedding.hierarchy.ontology.ids[: len(embedding.hierarchy)]
    if len(formulas := ids.filter(pc.match_substring_regex(ids, _FORMULA))):
        raise WriteError(f"A spreadsheet would run the id “{formulas[0]}” as a formula. Save the closure as Parquet.")


def write_closure_csv(embedding: Embedding, stream: IO[bytes]) -> None:
    from pyarrow import csv

    check_closure_csv(embedding)
    with csv.CSVWriter(stream, _CLOSURE) as writer:
        for batch in _closure(embedding.hierarchy):
            writer.write(batch)


EMBEDDING_WRITERS: dict[str, Writer] = {".npz": write_npz, ".parquet": write_parquet, ".txt": write_word2vec}
CLOSURE_WRITERS: dict[str, Writer] = {".parquet": write_closure_parquet, ".csv": write_closure_csv}


def _closure(hierarchy: Hierarchy) -> Iterator[pa.Table]:
    ids = hierarchy.ontology.ids
    concepts_at_once = max(1, _PAIRS_AT_ONCE * len(hierarchy) // max(1, hierarchy.descendant_counts.sum()))
    for part in _parts(hierarchy, concepts_at_once):
        reached, distances = hierarchy.above(np.arange(part.start, part.stop))
        yield pa.table([ids.take(reached.owners + part.start), ids.take(reached.items), distances], schema=_CLOSURE)


def _parts(hierarchy: Hierarchy, size: int = _ROWS_AT_ONCE) -> Iterator[slice]:
    for start in range(0, len(hierarchy), size):
        progress.report("Writing", start / len(hierarchy))
        yield slice(start, min(start + size, len(hierarchy)))


def _write_parquet(
    embedding: Embedding, stream: IO[bytes], schema: pa.Schema, batches: Iterator[pa.Table], dictionary: Any
) -> None:
    from pyarrow import parquet

    schema = schema.with_metadata({"ordersketch": settings_json(embedding)})
    with parquet.ParquetWriter(stream, schema, use_dictionary=dictionary) as writer:
        for batch in batches:
            writer.write(batch)


def _lists(matrix: Array) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])


def _word2vec_keys(ids: Texts) -> Texts:
    """A key cannot hold white space, so that is percent-encoded, as in a URL."""
    for character in "% \t\r\n":
        ids = pc.replace_substring(ids, character, f"%{ord(character):02X}")
    return ids


@kernel
def _print_rows(keys: Buffers, vectors: Array, text: Array) -> int:
    """Write a line of ASCII into `text` for each key and its vector of integers. Returns the number of bytes."""
    offsets, data = keys
    end = 0
    for row in range(len(vectors)):
        for at in range(offsets[row], offsets[row + 1]):
            text[end] = data[at]
            end += 1
        for value in vectors[row]:
            text[end], text[end + 1] = ord(" "), ord("-")
            end += 1 + int(value < 0)  # otherwise the first digit overwrites the minus sign
            size, unit = abs(int(value)), 1
            while unit * 10 <= size:
                unit *= 10
            while unit > 1:
                text[end] = ord("0") + size // unit
                end, size, unit = end + 1, size % unit, unit // 10
            text[end] = ord("0") + size
            end += 1
        text[end] = ord("\n")
        end += 1
    return end
