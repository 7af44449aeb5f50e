"""Write files atomically, and never over an input or a workspace."""

import os
import secrets
import signal
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO

from ordersketch_core.base.errors import WriteError
from ordersketch_core.base.phrasing import listed
from ordersketch_core.files.file import file_on_disk, files_at, is_database
from ordersketch_core.ontology.source import Input


@contextmanager
def writing(path: str | PathLike[str], endings: Collection[str], inputs: Iterable[Input]) -> Iterator[IO[bytes]]:
    """A stream for a result. It never replaces one of `inputs` or a workspace, and its name has one of `endings`."""
    path = Path(path).expanduser()
    ending_of(path.name, endings)
    guard(path, inputs)
    with replacing(path) as stream:
        yield stream


def ending_of(name: str, endings: Collection[str]) -> str:
    """The longest of `endings` that a file's name has."""
    if not (fitting := [ending for ending in endings if name.lower().endswith(ending)]):
        raise WriteError(f"“{name}” cannot be written: its name must end in {listed([*endings], len(endings), 'or')}.")
    return max(fitting, key=len)


def guard(path: Path, inputs: Iterable[Input]) -> None:
    """Refuse to replace a workspace, an input, or a file in a folder that is one, by whatever name it goes."""
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        return
    if is_database(path):
        raise WriteError(f"{path} is a workspace or another database, and is never replaced. Choose another name.")
    if not path.is_file():
        raise WriteError(f"{path} is a folder or a device. Choose the name of a file.")
    places = [path, *path.absolute().parents, *path.resolve().parents]
    for given in inputs:
        if given.path and given.path.exists() and any(place.samefile(given.path) for place in places):
            what = "in a folder that is" if given.path.is_dir() else "a file that is"
            raise WriteError(f"{path} is {what} the source of this result, or an input to it. Choose another name.")
        if _is_moved_from(given, path):
            raise WriteError(f"{path} is the source of this result, moved or renamed. Choose another name.")


def _is_moved_from(given: Input, path: Path) -> bool:
    """Whether `path` is the input, moved or renamed. If the input is still in place, an equal file is a copy."""
    if not given.fingerprints or (fingerprint := file_on_disk(path.name, path).fingerprint) not in given.fingerprints:
        return False
    if not given.path or not (given.path.is_file() or given.path.is_dir()):
        return True
    return all(file.fingerprint != fingerprint for file in files_at(given.path))


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[IO[bytes]]:
    """A stream whose bytes take the place of `path`, or of what it links to, all at once and only if all went well.

    A `private` file is for its owner's eyes alone, and its folder is made if need be.
    """
    try:
        if private:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
        target = Path(os.path.realpath(path))
        with scratch_beside(target) as scratch:
            scratch.touch(0o600 if private else 0o666, exist_ok=False)
            with scratch.open("wb") as stream:
                if target.is_file() and not private:
                    scratch.chmod(target.stat().st_mode)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            scratch.replace(target)
    except OSError as error:
        raise WriteError(f"{path} could not be written: {error.strerror or error}.") from error


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """A name for a file that is removed at the end, even if the program is told to stop."""
    scratch = path.parent / f".{secrets.token_hex(8)}.part"

    def stop(number: int, _: object) -> None:
        raise SystemExit(128 + number)

    handles_signal = (
        threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    )
    if handles_signal:  # by default the signal ends the program with no `finally`
        signal.signal(signal.SIGTERM, stop)
    try:
        yield scratch
    finally:
        if scratch.exists():
            scratch.unlink()
        if handles_signal:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
