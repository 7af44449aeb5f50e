"""Ontologies as CSV, TSV or a workbook, and users' other tables.

A file becomes a `sheet` of text; `layout` finds what its columns mean; `reading` makes the ontology.
"""

from ordersketch_core.formats.table.delimited import csv_bytes
from ordersketch_core.formats.table.headers import ROLES
from ordersketch_core.formats.table.layout import ColumnsUnclearError, Preview, preview
from ordersketch_core.formats.table.loading import read_rows
from ordersketch_core.formats.table.reading import read
from ordersketch_core.formats.table.writing import losses, write

__all__ = [
    "ROLES",
    "ColumnsUnclearError",
    "Preview",
    "csv_bytes",
    "losses",
    "preview",
    "read",
    "read_rows",
    "write",
]
