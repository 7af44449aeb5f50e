"""All that OrderSketch knows of English, as data. The files are model-written, and each explains its own entries."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def entries(topic: str) -> dict[str, Any]:
    """The content of one file."""
    return tomllib.loads(Path(__file__).with_name(f"{topic}.toml").read_text("utf-8"))


@cache
def word_list(topic: str, name: str) -> tuple[str, ...]:
    """An entry that is words with spaces between."""
    return tuple(entries(topic)[name].split())


@cache
def groups(topic: str, name: str) -> tuple[tuple[str, ...], ...]:
    """An entry that has a group in each line, with commas between its members."""
    return tuple(tuple(line.split(", ")) for line in entries(topic)[name].splitlines())
