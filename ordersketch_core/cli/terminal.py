"""Results go to stdout; progress and notices go to stderr."""

import io
import json
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ordersketch_core.base import listening

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # a label must not steer the terminal or break a row
_ROWS_AT_ONCE = 100_000
_DECIMALS = 6


def say(*cells: object) -> None:
    print(*(_CONTROL.sub(" ", str(cell)) for cell in cells), sep="\t")


def say_lines(text: str) -> None:
    """Text that has its own tabs and line breaks."""
    for line in text.removesuffix("\n").split("\n"):
        say(*line.split("\t"))


def note(text: str) -> None:
    print(_CONTROL.sub(" ", text), file=sys.stderr)


def say_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def say_table(table: "pa.Table | pd.DataFrame", as_json: bool = False) -> None:
    import pyarrow as pa
    import pyarrow.compute as pc

    from ordersketch_core.base import TEXT, texts

    table = table if isinstance(table, pa.Table) else pa.Table.from_pandas(table, preserve_index=False)
    if as_json:
        say_json(table.to_pylist())
        return
    say(*table.column_names)
    for batch in table.to_batches(_ROWS_AT_ONCE):
        cells = (
            pc.round(column, _DECIMALS)
            if pa.types.is_floating(column.type)
            else pc.replace_substring_regex(column.cast(TEXT), _CONTROL.pattern, " ")
            for column in batch.columns
        )
        if lines := pc.binary_join_element_wise(
            *(texts(column.cast(TEXT)) for column in cells), pa.scalar("\t", TEXT)
        ).to_pylist():
            print("\n".join(lines))


@contextmanager
def prepared() -> Iterator[None]:
    """Write UTF-8 on every platform, and once a second say what a long job is doing."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    finished = threading.Event()
    current = ""

    def remember(step: str, fraction: float | None) -> None:
        nonlocal current
        current = f"{step}…" if fraction is None else f"{step}… {fraction:.0%}"

    def tick() -> None:
        shown = ""
        while not finished.wait(1):
            if current != shown:
                note(shown := current)

    threading.Thread(target=tick, daemon=True).start()
    try:
        with listening(remember):
            yield
    finally:
        finished.set()
