"""Where an ontology came from, and what it is called elsewhere."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    pass


@dataclass(frozen=True)
class Identity:
    """What an ontology and its ids are called elsewhere."""

    iri: str = ""  # of the ontology, or the URL of the code system
    version: str = ""  # of the release
    prefixes: Mapping[str, str] = field(default_factory=dict)  # the namespace of each
    codes: Mapping[str, str] = field(default_factory=dict)  # the namespace of bare ids, by their concepts' origin
    relations: Mapping[str, str] = field(default_factory=dict)  # the IRI or CURIE of each, by name
    local: str = ""  # the workspace's IRI, under which it names what nobody else does
    is_edited: bool = False  # if so, it is no longer the release
    derived_from: str = ""  # of an edited ontology that was saved and read again: the release that it names

    def including(self, other: "Identity") -> "Identity":
        """With the other's prefixes, codes and relations, where this has none of that name."""
        return replace(
            self,
            prefixes={**other.prefixes, **self.prefixes},
            codes={**other.codes, **self.codes},
            relations={**other.relations, **self.relations},
        )


@dataclass(frozen=True)
class Input:
    """A file or folder that an ontology was made from, and that no result may replace."""

    path: Path | None  # an upload has none
    fingerprints: tuple[str, ...] = ()  # of its files, by which they are known after a move


@dataclass(frozen=True)
class Source:
    """The file that an ontology was read from."""

    name: str = "Untitled"
    format: str = ""
    path: Path | None = None
    options: Mapping[str, Any] = field(default_factory=dict)  # what `read` was told
    content: Callable[[], bytes] | None = None  # kept where a writer can patch the original
    identity: Identity = field(default_factory=Identity)
    fingerprints: tuple[str, ...] = ()  # as in `Input`
    other_inputs: tuple[Input, ...] = ()  # ontologies that were merged in, and a workspace's other releases

    @property
    def inputs(self) -> list[Input]:
        """Itself, then the others."""
        return [Input(self.path, self.fingerprints), *self.other_inputs]

    def original(self, format: str) -> bytes:
        """The file that it was read from, if that is kept and is in this format."""
        return self.content() if self.format == format and self.content else b""

    def edited(self, *others: "Source") -> "Source":
        """The source of an ontology that was made from this one's, and from the others'."""
        inputs = (*self.other_inputs, *(given for other in others for given in other.inputs))
        return replace(self, identity=replace(self.identity, is_edited=True), other_inputs=inputs)
