"""The user's own folder, and the name that signs their edits."""

import os
from pathlib import Path

from platformdirs import user_data_path

from ordersketch_core.formats.files import replacing


def home() -> Path:
    chosen = os.environ.get("ORDERSKETCH_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("OrderSketch", appauthor=False)


def author() -> str:
    path = home() / "author.txt"
    return path.read_text("utf-8", "replace").strip() if path.is_file() else ""


def set_author(name: str) -> None:
    home().mkdir(parents=True, exist_ok=True)
    with replacing(home() / "author.txt") as stream:
        stream.write(name.strip().encode())
