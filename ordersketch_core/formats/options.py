"""What a user may tell the readers, where a file alone does not settle it."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)  # for tables: a role, and its column's header
