"""The user's own folder, the name that signs their edits, and the key to their app."""

import os
import re
import secrets
from pathlib import Path

from platformdirs import user_data_path

from ordersketch_core.files.outputs import replacing


def home() -> Path:
    chosen = os.environ.get("ORDERSKETCH_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("OrderSketch", appauthor=False)


def author() -> str:
    path = home() / "author.txt"
    return path.read_text("utf-8", "replace").strip() if path.is_file() else ""


def set_author(name: str) -> None:
    save_private("author.txt", name.strip())


def access_key() -> str:
    """The secret that opens the app. It is made once, so a browser's cookie outlasts a restart."""
    path = home() / "access-key.txt"
    key = path.read_text("ascii", "replace").strip() if path.is_file() else ""
    if not re.fullmatch(r"[\w-]{32,}", key, re.ASCII):
        key = secrets.token_urlsafe(32)
        save_private(path.name, key)
    return key


def save_private(name: str, text: str) -> Path:
    """Write a file in the user's folder that no one else can read."""
    with replacing(path := home() / name, private=True) as stream:
        stream.write(text.encode())
    return path
