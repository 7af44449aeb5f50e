"""Loops that are written once, and run interpreted on small input and compiled on large.

Loading Numba takes longer than a small ontology's whole build, and its first compilation takes
seconds. A kernel therefore runs as plain Python until its input is large or it has been busy.
ORDERSKETCH_KERNELS, set to "interpreted" or "compiled", forces one way, as the tests do.
"""

import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from itertools import pairwise
from time import perf_counter
from typing import Any, ParamSpec, TypeVar

import numpy as np

from ordersketch_core.base.arrays import Array

P = ParamSpec("P")
R = TypeVar("R")

mode = os.environ.get("ORDERSKETCH_KERNELS", "auto")

# For the mode "auto". These are set by judgement, against the half second that loading Numba takes.
SMALL_INPUT = 100_000  # array elements
SMALL_INPUT_ONCE_LOADED = 5_000
PATIENCE = 0.3  # seconds that one kernel may spend interpreted, over all its calls
THREADS = min(os.cpu_count() or 1, 8)

_unregistered_helpers: list[Callable[..., Any]] = []
_compiler_lock = threading.Lock()


def helper(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a function that kernels call. Keep it in their file: Numba's cache watches no other."""
    _unregistered_helpers.append(function)
    return function


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a loop over arrays and numbers. Only array arguments count toward the size at which it is compiled."""
    compiled: Callable[P, R] | None = None
    seconds_interpreted = 0.0

    def is_worth_compiling(args: tuple[object, ...]) -> bool:
        small = SMALL_INPUT_ONCE_LOADED if "numba" in sys.modules else SMALL_INPUT
        return compiled is not None or seconds_interpreted >= PATIENCE or _elements(args) >= small

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        nonlocal compiled, seconds_interpreted
        if mode == "interpreted" or (mode == "auto" and not is_worth_compiling(args)):
            started = perf_counter()
            with np.errstate(over="ignore"):  # hashes wrap around on purpose
                result = function(*args, **kwargs)
            seconds_interpreted += perf_counter() - started
            return result
        compiled = compiled or _compile(function)
        return compiled(*args, **kwargs)

    return run


def in_parallel(work: Callable[[slice], R], count: int, least: int = 20_000) -> list[R]:
    """Run `work` on slices of ``range(count)``, each in its own thread and of at least `least` items.

    Numba's own ``parallel=True`` is not safe under Streamlit's threads.
    """
    parts = max(1, min(THREADS, count // least))
    slices = [slice(*ends) for ends in pairwise(count * part // parts for part in range(parts + 1))]
    if parts == 1:
        return [work(slices[0])]
    with ThreadPoolExecutor(parts) as pool:
        return list(pool.map(work, slices))


def take_rows(matrix: Array, rows: Array) -> Array:
    """``matrix[rows]`` on all cores, for rows that are known to be valid."""
    taken = np.empty((len(rows), matrix.shape[1]), matrix.dtype)
    in_parallel(lambda part: matrix.take(rows[part], 0, taken[part], "clip"), len(rows))
    return taken


def _elements(value: object) -> int:
    if isinstance(value, tuple):
        return sum(map(_elements, value))
    return value.size if isinstance(value, np.ndarray) else 0


def _compile(function: Callable[P, R]) -> Callable[P, R]:
    with _compiler_lock:
        from numba import njit
        from numba.extending import register_jitable

        while _unregistered_helpers:
            register_jitable(_unregistered_helpers.pop())
        try:
            return njit(cache=True, nogil=True)(function)
        except RuntimeError:  # there is no folder that a cache could be written to
            return njit(nogil=True)(function)
