"""FHIR CodeSystem resources in JSON (R4 and R5)."""

from ordersketch_core.files.formats.fhir.reader import read
from ordersketch_core.files.formats.fhir.writer import losses, write

__all__ = ["losses", "read", "write"]
