"""What holds for the tests and for the examples in docstrings alike."""

import os
from pathlib import Path

# Before anything is imported, since these are read once. Numba's cache cannot tell checked code from unchecked.
os.environ.setdefault("ORDERSKETCH_KERNELS", "compiled")
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(__file__).parent / ".pytest_cache" / "numba"))

import numpy as np
import pandas as pd
import pytest

import ordersketch_core as osk


def pytest_report_header():
    return f"kernels: {os.environ['ORDERSKETCH_KERNELS']}"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("ORDERSKETCH_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def example_setting(request, doctest_namespace, tmp_path, monkeypatch):
    """An example has the usual imports, and an empty folder for its files."""
    if isinstance(request.node, pytest.DoctestItem):
        doctest_namespace.update(osk=osk, np=np, pd=pd, Path=Path)
        monkeypatch.chdir(tmp_path)
