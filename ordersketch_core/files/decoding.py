"""Bytes to text, for the formats that fix no encoding."""

import codecs

import numpy as np

from ordersketch_core.base.errors import ReadError
from ordersketch_core.files.file import File

_BLOCK = 256  # bytes
_SAMPLE_BLOCKS = 800  # the most that chardet is given
_OPENING_BLOCKS = 8  # given even if they are ASCII


def utf8(file: File) -> bytes:
    """The file's text as valid UTF-8, without a byte-order mark."""
    import chardet

    content = file.content
    encoding = chardet.detect(
        _telling_parts(content),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise ReadError(file.name, "it holds binary data, not text.")
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        cause = f"this is not {encoding} text like the rest. The file is cut short or mixes encodings."
        raise ReadError(file.name, cause, f"line {line:,}") from error
    unchanged = encoding.startswith("utf-8") or (text.isascii() and len(text) == len(content))
    return (content if unchanged else text.encode()).removeprefix(codecs.BOM_UTF8)


def _telling_parts(content: bytes) -> bytes:
    """A sample for chardet, which reads only so far: the start, and the blocks that are not ASCII."""
    starts = np.arange(0, len(content), _BLOCK)
    telling = np.maximum.reduceat(np.frombuffer(content, np.uint8), starts) > 127
    telling[:_OPENING_BLOCKS] = True
    return b"".join(content[start : start + _BLOCK] for start in starts[telling][:_SAMPLE_BLOCKS])
