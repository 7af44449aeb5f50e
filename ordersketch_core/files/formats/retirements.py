"""The concepts that were retired since a source was written, and what takes their place in its statements."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import pyarrow.compute as pc

from ordersketch_core.base.notices import Notice, listing
from ordersketch_core.base.strings import Texts, texts
from ordersketch_core.ontology.kinds import ALIAS
from ordersketch_core.ontology.ontology import Ontology


@dataclass(frozen=True)
class Retirements:
    ids: list[str]
    successors: dict[str, str]  # from a retired id or its alias to the successor, where there is exactly one
    merged: dict[str, str]  # the same, for ids that became aliases: their successors also inherit their axioms

    @classmethod
    def since(cls, retired_in_source: Texts, edited: Ontology) -> "Retirements":
        retired = edited.ids[len(edited) :]
        ids = retired.filter(pc.invert(pc.is_in(retired, retired_in_source))).to_pylist()
        successors, merged = dict[str, str](), dict[str, str]()
        for id in ids:
            if len(found := edited.successors(id)) != 1:
                continue
            aliases = [value for kind, value in edited.stated_facts(edited.row(id)) if kind == ALIAS]
            successors |= dict.fromkeys([id, *(alias for alias in aliases if not edited.find(alias))], found[0])
            if edited.rows(texts([id]))[0] >= 0:
                merged[id] = found[0]
        return cls(ids, successors, merged)

    @property
    def unreplaced(self) -> list[str]:
        return [id for id in self.ids if id not in self.successors]

    def inherited(self, axioms: Iterable[tuple[int, str, int]]) -> dict[int, str]:
        """The successor that each axiom of a merged concept moves to, by its row.

        `axioms` holds (row, concept id, form) for the axioms of merged concepts and of their successors. The form
        numbers a definition's operator, such as intersection or union, and is 0 for other axioms.
        A definition moves only if the successor has none of that form yet.
        """
        definers: dict[tuple[str, int], str] = {}
        heirs = {}
        for row, concept, form in sorted(axioms, key=lambda axiom: axiom[1] in self.merged):
            definer = definers.setdefault((self.merged.get(concept, concept), form), concept)
            if concept in self.merged and (definer == concept or not form):
                heirs[row] = self.merged[concept]
        return heirs

    def losses(self, still_named: Collection[str]) -> list[Notice]:
        """A notice of the ids in `still_named` that were retired with no successor."""
        ids = [id for id in self.unreplaced if id in still_named]
        sentence = "Logical statements that OrderSketch does not read still name what was retired with no replacement"
        return [listing(f"{sentence}:", "info", ids)] if ids else []
