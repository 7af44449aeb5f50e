"""Save what a model has computed, in the format that a path's ending names."""

import io
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from ordersketch_core.embedding import exports
from ordersketch_core.embedding.exports import Writer
from ordersketch_core.errors import WriteError
from ordersketch_core.formats import protect_source
from ordersketch_core.formats.files import replacing
from ordersketch_core.model import Model


def write_embeddings(model: Model, path: str | PathLike[str]) -> None:
    """Write ``.npz``, ``.parquet`` or word2vec ``.txt``. The last has its settings beside it, in ``.txt.json``."""
    path = Path(path).expanduser()
    _write(model, path, exports.EMBEDDING_WRITERS)
    if path.suffix.lower() == ".txt":
        with replacing(path.with_name(f"{path.name}.json")) as stream:
            stream.write(exports.settings_json(model.embedding).encode())


def write_closure(model: Model, path: str | PathLike[str]) -> None:
    """Write descendant, ancestor and distance for every is-a pair, as ``.parquet`` or ``.csv``."""
    _write(model, Path(path).expanduser(), exports.CLOSURE_WRITERS)


def to_bytes(model: Model, writer: Writer) -> bytes:
    stream = io.BytesIO()
    writer(model.embedding, stream)
    return stream.getvalue()


def _write(model: Model, path: Path, writers: Mapping[str, Writer]) -> None:
    if path.suffix.lower() not in writers:
        raise WriteError(f"{path.name} must end in one of {', '.join(writers)}.")
    protect_source(model.ontology, path)
    with replacing(path) as stream:
        writers[path.suffix.lower()](model.embedding, stream)
