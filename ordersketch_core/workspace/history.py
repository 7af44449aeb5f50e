"""The log as a table for people."""

from collections.abc import Iterable

import pandas as pd

from ordersketch_core.workspace.log import UNDO, Entry, Log


def history_table(entries: Iterable[Entry]) -> pd.DataFrame:
    """The entries, newest first. An edit is `in_force` unless undone; a redo is, while the edit that it restored is."""
    replayed = Log()
    edit_of = {}  # for each entry's number, that of the edit that it made or restored
    for entry in entries:
        replayed.append(entry)
        edit_of[entry.number] = replayed.done[-1].number if entry.kind != UNDO else 0
    done = {entry.number for entry in replayed.done}
    rows = [
        (entry.number, entry.time, entry.author, entry.summary, entry.why, edit_of[entry.number] in done)
        for entry in reversed(replayed.entries)
    ]
    history = pd.DataFrame(rows, columns=["number", "when", "who", "what", "why", "in_force"])
    return history.assign(when=pd.to_datetime(history["when"], utc=True))
