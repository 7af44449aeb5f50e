"""Save what a model has computed, in the format that a path's ending names. Pages take the same as bytes."""

import io
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from ordersketch_core.base.arguments import checked
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import UsageError
from ordersketch_core.files.exports import embeddings
from ordersketch_core.files.inputs.notes import Notes
from ordersketch_core.files.outputs import ending_of, writing
from ordersketch_core.files.table.delimited import csv_bytes
from ordersketch_core.model import Model
from ordersketch_core.ontology.source import Input

Writer = Callable[[IO[bytes]], object]


@checked
def write_embeddings(model: Model, path: str | PathLike[str]) -> None:
    """Write every concept's vector and order code, with the settings that made them.

    Args:
        model: The model to write.
        path: Ending in .npz, .parquet or .txt. The last is word2vec's text, with the settings beside it in .txt.json.

    Raises:
        WriteError: If the ending is wrong, the path is an input or a workspace, or the file cannot be written.

    Example:
        >>> model = osk.build(osk.read(osk.sample()))
        >>> osk.write_embeddings(model, "embeddings.npz")
        >>> np.load("embeddings.npz")["vectors"].shape
        (288, 100)
    """
    path, inputs = Path(path).expanduser(), model.ontology.source.inputs
    if path.suffix.lower() != ".txt":
        _write(path, _embedding_writers(model), inputs)
        return
    with writing(f"{path}.json", [".json"], inputs) as settings:  # first, so that a refusal leaves neither
        _write(path, _embedding_writers(model), inputs)
        settings.write(embedding_settings_bytes(model))


@checked
def write_closure(model: Model, path: str | PathLike[str]) -> None:
    """Write the transitive closure: descendant, ancestor and distance for every is-a pair.

    Args:
        model: The model to write.
        path: Ending in .parquet or .csv.

    Raises:
        WriteError: If the ending is wrong, the path is an input or a workspace, or the file cannot be written.

    Example:
        >>> model = osk.build(osk.read(osk.sample()))
        >>> osk.write_closure(model, "closure.csv")
        >>> pd.read_csv("closure.csv").columns.tolist()
        ['descendant', 'ancestor', 'distance']
    """
    _write(path, _closure_writers(model), model.ontology.source.inputs)


@checked
def write_similarity_codes(model: Model, path: str | PathLike[str], bits: int = 128, method: str = "fitted") -> None:
    """Write the ids, and the similarity codes as the rows of bytes that FAISS's binary indexes take.

    Args:
        model: The model to write.
        path: Ending in .npz.
        bits: The length of the codes, a multiple of 64.
        method: fitted, which is the most accurate; or from the paper fse, fse_base, gray or isometric.

    Raises:
        UsageError: If the method is unknown or needs more bits, or `bits` is no multiple of 64.
        WriteError: If the ending is wrong, the path is an input or a workspace, or the file cannot be written.

    Example:
        >>> model = osk.build(osk.read(osk.sample()))
        >>> osk.write_similarity_codes(model, "codes.npz", bits=128, method="fse")
        >>> np.load("codes.npz")["codes"].shape
        (288, 16)
    """
    _write(path, {".npz": partial(_save_similarity_codes, model, bits, method)}, model.ontology.source.inputs)


@checked
def write_note_vectors(model: Model, notes: Notes, vectors: Array, path: str | PathLike[str]) -> None:
    """Write the notes' names and vectors, with the settings that made them.

    Args:
        model: The model that made the vectors.
        notes: The notes, from `read_notes`.
        vectors: A row for each note, from `Model.note_vectors`.
        path: Ending in .npz.

    Raises:
        UsageError: If the vectors do not fit the notes or the model.
        WriteError: If the ending is wrong, the path is an input or a workspace, or the file cannot be written.

    Example:
        >>> model = osk.build(osk.read(osk.sample()))
        >>> notes = osk.read_notes(osk.sample("notes.csv"))
        >>> osk.write_note_vectors(model, notes, model.note_vectors(notes.texts), "notes.npz")
        >>> np.load("notes.npz")["vectors"].shape
        (4, 100)
    """
    _write(path, {".npz": partial(_save_note_vectors, model, notes, vectors)}, model.ontology.source.inputs)


def write_table(table: Any, path: Path) -> None:
    """Write any table of results as ``.csv``, ``.tsv`` or ``.parquet``."""
    from pyarrow import parquet

    rows = pa.table(table)
    writers: dict[str, Writer] = {
        ".csv": lambda stream: stream.write(csv_bytes(rows)),
        ".tsv": lambda stream: stream.write(csv_bytes(rows, "\t")),
        ".parquet": partial(parquet.write_table, rows),
    }
    _write(path, writers, [])


def embeddings_bytes(model: Model, ending: str) -> bytes:
    return _as_bytes(_embedding_writers(model)[ending])


def embedding_settings_bytes(model: Model) -> bytes:
    return embeddings.settings_json(model.embedding).encode()


def closure_bytes(model: Model, ending: str) -> bytes:
    return _as_bytes(_closure_writers(model)[ending])


def similarity_codes_bytes(model: Model, bits: int) -> bytes:
    return _as_bytes(partial(_save_similarity_codes, model, bits, "fitted"))


def note_vectors_bytes(model: Model, notes: Notes, vectors: Array) -> bytes:
    return _as_bytes(partial(_save_note_vectors, model, notes, vectors))


def _embedding_writers(model: Model) -> dict[str, Writer]:
    return {ending: partial(write, model.embedding) for ending, write in embeddings.EMBEDDING_WRITERS.items()}


def _closure_writers(model: Model) -> dict[str, Writer]:
    return {ending: partial(write, model.embedding) for ending, write in embeddings.CLOSURE_WRITERS.items()}


def _save_similarity_codes(model: Model, bits: int, method: str, stream: IO[bytes]) -> None:
    codes = model.similarity_codes(bits=bits, method=method).astype("<u8").view(np.uint8)
    embeddings.save_npz(model.embedding, stream, ids=np.array(model.ontology.concepts["id"], str), codes=codes)


def _save_note_vectors(model: Model, notes: Notes, vectors: Array, stream: IO[bytes]) -> None:
    if vectors.shape != (len(notes.names), model.dim):
        raise UsageError("There must be one of the model's vectors for each note.")
    embeddings.save_npz(model.embedding, stream, notes=np.array(notes.names.to_pylist(), str), vectors=vectors)


def _as_bytes(write: Writer) -> bytes:
    write(stream := io.BytesIO())
    return stream.getvalue()


def _write(path: str | PathLike[str], writers: Mapping[str, Writer], inputs: Iterable[Input]) -> None:
    with writing(path, writers, inputs) as stream:
        writers[ending_of(Path(path).name, writers)](stream)
