"""Files as readers meet them, whether loose, in a folder, compressed or uploaded."""

import gzip
import hashlib
import io
import lzma
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import IO, Any

from ordersketch_core.base import limits, progress
from ordersketch_core.base.arguments import expect
from ordersketch_core.base.errors import ReadError

HEAD_BYTES = 2**16
SQLITE_SIGNATURE = b"SQLite format 3\0"
_ZIP_SIGNATURE, _GZIP_SIGNATURE = b"PK\x03\x04", b"\x1f\x8b"
_ZIP_ENCRYPTED = 1  # a flag of a member
_BLOCK_BYTES = 2**22
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError)


@dataclass(frozen=True)
class File:
    """A file that may be on disk, in an archive or in memory. Readers take one in place of a path."""

    name: str  # with its folders, if it came in a folder or archive
    size: int  # when unpacked
    opener: Callable[[], AbstractContextManager[Any]]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                yield stream
        except _DAMAGE as error:
            cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
            raise ReadError(self.name, f"{cause}.") from error

    @cached_property
    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(HEAD_BYTES)

    @property
    def fingerprint(self) -> str:
        """Its size and a digest of its start: enough to know it under another name, at no cost to reading."""
        return f"{self.size}:{hashlib.sha256(self.head).hexdigest()[:32]}"

    @cached_property
    def content(self) -> bytes:
        limits.check(self.size, limits.WHOLE_FILE_BYTES, f"the bytes of {self.name}")
        with self.open() as stream:
            return stream.read()


FileLike = str | PathLike[str] | File


def as_file(given: FileLike) -> File:
    """A file itself, or the one file at a path."""
    return given if isinstance(given, File) else file_at(Path(given).expanduser())


def as_files(given: FileLike | Iterable[FileLike]) -> list[File]:
    """Files themselves, and all the files at each path."""
    if isinstance(given, File):
        return [given]
    if isinstance(given, str | PathLike):
        return files_at(Path(given).expanduser())
    parts = list(given)
    for part in parts:
        expect("each file", part, FileLike)
    return [file for part in parts for file in as_files(part)]


def file_from_bytes(name: str, content: bytes) -> File:
    return File(name, len(content), partial(io.BytesIO, content))


def file_on_disk(name: str, path: Path) -> File:
    return File(name, path.stat().st_size, partial(path.open, "rb"))


def file_at(path: Path) -> File:
    """The one file at `path`, unpacked."""
    return only_file(path.name, files_at(path))


def only_file(name: str, files: list[File]) -> File:
    if len(files) != 1:
        raise ReadError(name, f"it holds {len(files):,} files, and one is needed.")
    return files[0]


def files_at(path: Path) -> list[File]:
    """The file at `path`, or all in the folder or archive there."""
    try:
        if path.is_file():
            return unpacked(file_on_disk(path.name, path))
        if not path.is_dir():
            return unpacked(_drained(path))
        found = [(entry.relative_to(path).as_posix(), entry) for entry in sorted(path.rglob("*"))]
        return [
            _gunzipped(file_on_disk(name, entry)) for name, entry in found if entry.is_file() and not _is_hidden(name)
        ]
    except OSError as error:
        raise ReadError(str(path), f"{error.strerror}.") from error


def unpacked(file: File) -> list[File]:
    """The members of a zip archive, or else the file itself, without its gzip."""
    file = _gunzipped(file)
    if not file.head.startswith(_ZIP_SIGNATURE):
        return [file]
    with file.open() as stream, _damage_as_bad_zip(), zipfile.ZipFile(stream) as archive:
        members = [entry for entry in archive.infolist() if not entry.is_dir()]
    limits.check(sum(entry.file_size for entry in members), limits.UNPACKED_BYTES, "the unpacked bytes")
    if any(entry.flag_bits & _ZIP_ENCRYPTED for entry in members):
        raise ReadError(file.name, "the archive has a password. Unpack it first.")
    if any(entry.filename in ("[Content_Types].xml", "mimetype") for entry in members):
        return [file]  # an office document, not an archive of files
    return [
        _gunzipped(File(entry.filename, entry.file_size, partial(_open_member, file, entry.filename)))
        for entry in members
        if not _is_hidden(entry.filename)
    ]


def is_database(path: Path) -> bool:
    """Whether it is an SQLite file, as a workspace is. A pipe is not looked into, since that would use it up."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as stream:
            return stream.read(len(SQLITE_SIGNATURE)) == SQLITE_SIGNATURE
    except OSError:
        return False


@contextmanager
def _open_member(archive_file: File, name: str) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        with _damage_as_bad_zip():
            archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(archive_file.opener())))
            member = stack.enter_context(archive.open(name))
        yield member


@contextmanager
def _damage_as_bad_zip() -> Iterator[None]:
    """A damaged offset or name makes `zipfile` raise errors that are not its own."""
    try:
        yield
    except (ValueError, OverflowError, IndexError, KeyError, RuntimeError, struct.error) as error:
        raise zipfile.BadZipFile(error) from error


@contextmanager
def _open_gzip(file: File) -> Iterator[gzip.GzipFile]:
    with file.opener() as stream, gzip.open(stream) as inner:
        yield inner


def _gunzipped(file: File) -> File:
    if not file.head.startswith(_GZIP_SIGNATURE):
        return file
    # A gzip file states its size only modulo 4 GiB, and need not tell the truth.
    opener = partial(_open_gzip, file)
    size = 0
    progress.report("Unpacking")
    with File(file.name, 0, opener).open() as stream:
        while block := stream.read(_BLOCK_BYTES):
            size += len(block)
            limits.check(size, limits.WHOLE_FILE_BYTES, f"the unpacked bytes of {file.name}")
    return File(file.name.removesuffix(".gz"), size, opener)


def _drained(pipe: Path) -> File:
    """Read a pipe into memory, since it can be read only once."""
    content = io.BytesIO()
    with pipe.open("rb") as stream:
        while block := stream.read(_BLOCK_BYTES):
            content.write(block)
            limits.check(content.tell(), limits.WHOLE_FILE_BYTES, f"the bytes of {pipe.name}")
    return file_from_bytes(pipe.name, content.getvalue())


def _is_hidden(name: str) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts)
