"""Ontologies as CSV, TSV or a workbook. `layout` finds what the columns mean, and `reading` makes the concepts."""

from ordersketch_core.files.formats.table.reading import read
from ordersketch_core.files.formats.table.writing import losses, write

__all__ = ["losses", "read", "write"]
