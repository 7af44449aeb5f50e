"""Save what a model has computed, in the format that a path's ending names."""

import io
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np
import pyarrow as pa

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import Texts
from ordersketch_core.files.exports import embeddings as exports
from ordersketch_core.files.outputs import ending_of, writing
from ordersketch_core.files.table.delimited import csv_bytes
from ordersketch_core.model import Model
from ordersketch_core.ontology.source import Input

T = TypeVar("T")


def write_embeddings(model: Model, path: str | PathLike[str]) -> None:
    """Write ``.npz``, ``.parquet`` or word2vec ``.txt``, which has its settings beside it in ``.txt.json``."""
    path, inputs = Path(path).expanduser(), model.ontology.source.inputs
    if path.suffix.lower() != ".txt":
        _write(model.embedding, path, exports.EMBEDDING_WRITERS, inputs)
        return
    with writing(f"{path}.json", [".json"], inputs) as settings:  # first, so that a refusal leaves neither
        _write(model.embedding, path, exports.EMBEDDING_WRITERS, inputs)
        settings.write(exports.settings_json(model.embedding).encode())


def write_closure(model: Model, path: str | PathLike[str]) -> None:
    """Write descendant, ancestor and distance for every is-a pair, as ``.parquet`` or ``.csv``."""
    _write(model.embedding, path, exports.CLOSURE_WRITERS, model.ontology.source.inputs)


def write_similarity_codes(model: Model, path: str | PathLike[str], bits: int = 128) -> None:
    """Write ``.npz`` with ids, and codes as the rows of bytes that FAISS's binary indexes take."""
    _write(model, path, {".npz": similarity_codes_writer(bits)}, model.ontology.source.inputs)


def write_note_vectors(model: Model, names: Texts, vectors: Array, path: Path) -> None:
    _write(model, path, {".npz": note_vectors_writer(names, vectors)}, model.ontology.source.inputs)


def write_table(table: Any, path: Path) -> None:
    """Write any table of results as ``.csv``, ``.tsv`` or ``.parquet``."""
    from pyarrow import parquet

    writers: dict[str, Callable[[pa.Table, IO[bytes]], object]] = {
        ".csv": lambda rows, stream: stream.write(csv_bytes(rows)),
        ".tsv": lambda rows, stream: stream.write(csv_bytes(rows, "\t")),
        ".parquet": parquet.write_table,
    }
    _write(pa.table(table), path, writers, [])


def similarity_codes_writer(bits: int) -> Callable[[Model, IO[bytes]], None]:
    def write(model: Model, stream: IO[bytes]) -> None:
        codes = model.similarity_codes(bits=bits).astype("<u8").view(np.uint8)
        exports.save_npz(model.embedding, stream, ids=np.array(model.ontology.concepts["id"], str), codes=codes)

    return write


def note_vectors_writer(names: Texts, vectors: Array) -> Callable[[Model, IO[bytes]], None]:
    def write(model: Model, stream: IO[bytes]) -> None:
        exports.save_npz(model.embedding, stream, notes=np.array(names.to_pylist(), str), vectors=vectors)

    return write


def to_bytes(content: T, writer: Callable[[T, IO[bytes]], object]) -> bytes:
    stream = io.BytesIO()
    writer(content, stream)
    return stream.getvalue()


def _write(
    content: T,
    path: str | PathLike[str],
    writers: Mapping[str, Callable[[T, IO[bytes]], object]],
    inputs: Iterable[Input],
) -> None:
    with writing(path, writers, inputs) as stream:
        writers[ending_of(Path(path).name, writers)](content, stream)
