"""Timing, peak memory and the printed table that all benchmarks share."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("ORDERSKETCH_TEST_DATA", ROOT.parent / "shared" / "data"))

# A child of this large process would start with its peak memory, so a small one stands between.
_WATCH = (
    "import resource, subprocess, sys, time; started = time.perf_counter();"
    "code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode;"
    "print(code, time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def best(work: Callable[[], Any], repeats: int = 5) -> float:
    """The shortest of several runs, in seconds."""
    times = []
    for _ in range(repeats):
        started = perf_counter()
        work()
        times.append(perf_counter() - started)
    return min(times)


def process(*words: object) -> tuple[float, float]:
    """The seconds and peak GiB of a fresh Python process with these arguments. Not for Windows."""
    command = [sys.executable, "-c", _WATCH, sys.executable, *map(str, words)]
    result = subprocess.run(command, capture_output=True, text=True, check=True, cwd=ROOT)
    code, seconds, peak = result.stdout.split()
    if int(code) not in (0, 1) or "Traceback" in result.stderr:
        raise RuntimeError(result.stderr)
    return float(seconds), int(peak) / (2**30 if sys.platform == "darwin" else 2**20)


def command(*words: object) -> tuple[float, float]:
    """The better of two runs of an ``ordersketch`` command."""
    return min(process("-m", "ordersketch_core", *words) for _ in range(2))


def heading(title: str, columns: Sequence[str]) -> None:
    print(f"\n## {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def row(*cells: object) -> None:
    shown = (
        f"{cell:,.0f}"
        if isinstance(cell, float) and cell >= 100
        else f"{cell:.3g}"
        if isinstance(cell, float)
        else cell
        for cell in cells
    )
    print(f"| {' | '.join(map(str, shown))} |", flush=True)


def against(job: str, ours: float, peer: str, theirs: float) -> None:
    """A row under `AGAINST`."""
    row(job, ours, peer, theirs, theirs / ours)


AGAINST = ("Job", "OrderSketch (s)", "Peer", "Peer (s)", "Times faster")
