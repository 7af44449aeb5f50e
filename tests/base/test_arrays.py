import numpy as np
import pytest
from hypothesis import given, strategies as st

from ordersketch_core.base import kernels
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import StringIndex, texts

words = st.lists(st.text("abé", max_size=3))


@given(words, words)
def test_string_index_finds_first_positions(held, wanted):
    index = StringIndex(texts(held))
    assert index.first.tolist() == [held.index(word) for word in held]
    assert index.find(texts(wanted)).tolist() == [held.index(word) if word in held else -1 for word in wanted]


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 6))))
def test_ragged_sets(pairs):
    sets = Ragged.sets(*np.array(pairs, np.int32).reshape(-1, 2).T, 5)
    assert [sets[row].tolist() for row in range(5)] == [sorted({b for a, b in pairs if a == row}) for row in range(5)]
    rows, items = np.divmod(np.arange(35, dtype=np.int32), 7)
    assert sets.contains(rows, items).tolist() == [pair in pairs for pair in zip(rows, items, strict=True)]


def test_parallel_slices_cover_the_range_in_order():
    assert [at for part in kernels.in_parallel(lambda part: range(101)[part], 101, 10) for at in part] == [*range(101)]


@pytest.mark.parametrize(("mode", "runs_in_python"), [("interpreted", True), ("compiled", False)])
@pytest.mark.parametrize("size", [1, kernels.SMALL_INPUT])
def test_a_forced_mode_holds_at_any_size(monkeypatch, mode, runs_in_python, size):
    monkeypatch.setattr(kernels, "mode", mode)
    assert isinstance(first_item(np.ones(size, np.int32)), np.int32) == runs_in_python  # Numba gives a plain int


def test_a_compiled_kernel_checks_its_bounds(monkeypatch):
    monkeypatch.setattr(kernels, "mode", "compiled")
    with pytest.raises(IndexError):
        first_item(np.ones(0, np.int32))


@kernels.kernel
def first_item(items):
    return items[0]
