"""What a user may tell the readers, where a file alone does not settle it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)  # for tables: a role, and its column's header
    language: str = "en"  # of labels, where a file has several; or a SNOMED CT dialect such as en-GB
    vocabularies: Sequence[str] = ()  # for OMOP: which to read; by default, all
