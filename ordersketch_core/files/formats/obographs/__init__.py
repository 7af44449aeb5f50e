"""OBO Graphs JSON, as the OBO Foundry publishes it."""

from ordersketch_core.files.formats.obographs.reader import read
from ordersketch_core.files.formats.obographs.writer import losses, write

__all__ = ["losses", "read", "write"]
