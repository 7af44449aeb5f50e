"""What an edit would do to the hierarchy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ordersketch_core.arrays.strings import texts
from ordersketch_core.errors import counted, some
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.ontology import Ontology
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.log import LINK, UNLINK, Change

_MOST_DESCRIBED = 3


@dataclass(frozen=True)
class Effects:
    before: Hierarchy
    draft: Draft  # after the edit
    changes: list[Change]

    @cached_property
    def ontology(self) -> Ontology:
        return self.draft.ontology()

    @cached_property
    def after(self) -> Hierarchy:
        return Hierarchy(self.ontology)

    @cached_property
    def new_loop(self) -> list[tuple[str, str]]:
        """A shortest cycle through the first added link that makes or enlarges a loop; empty if none does."""
        links = [change for change in self.changes if change.action == LINK]
        if not any(self.draft.children(change.concept) for change in links):  # leaves close no loop
            return []
        ends = texts([end for change in links for end in (change.concept, change.key)])

        def looped(hierarchy: Hierarchy) -> np.ndarray:
            rows = hierarchy.ontology.id_index.find(ends).reshape(-1, 2)
            live: np.ndarray = (rows.min(axis=1) >= 0) & (rows.max(axis=1) < len(hierarchy))
            live[live] = np.equal(*hierarchy.group[rows[live]].T) & hierarchy.in_loop(rows[live, 0])
            return live

        new = np.flatnonzero(looped(self.after) & ~looped(self.before))
        return self.after.cycle(links[new[0]].concept, links[new[0]].key) if len(new) else []

    def sentences(self, loop: list[str] | None = None) -> list[str]:
        """What would become of the concepts whose parents change, and of the members of `loop`."""
        sentences = [self._about_loop(loop)] if loop else []
        relinked = dict.fromkeys(change.concept for change in self.changes if change.action in (LINK, UNLINK))
        for id in [*(loop or ()), *relinked]:
            if len(sentences) > _MOST_DESCRIBED:
                break
            if id in relinked and (sentence := self._about_concept(id)):
                sentences.append(sentence)
                del relinked[id]
        return sentences

    def _about_loop(self, loop: list[str]) -> str:
        rows = self.ontology.id_index.find(texts(loop))
        left = int(self.after.in_loop(rows[rows < len(self.ontology)]).sum())
        return f"A loop would remain, with {counted(left, 'concept')} of these." if left else "The loop would end."

    def _about_concept(self, id: str) -> str:
        old_row, row = self.before.ontology.row(id), self.ontology.row(id)
        if not (0 <= old_row < len(self.before) and row < len(self.after)):
            return ""
        old, new = _hypernyms(self.before, old_row), _hypernyms(self.after, row)
        lost = [
            label for other, label in old.items() if other not in new and self.ontology.row(other) < len(self.after)
        ]
        gained = [label for other, label in new.items() if other not in old]
        clauses = [
            f"{verb} a kind of {some(labels, most=4)}"
            for verb, labels in (("no longer be", lost), ("become", gained))
            if labels
        ]
        if not clauses:
            return ""
        beneath = len(self.after.below(np.array([row])).distances) - 1
        return (
            f"“{self.ontology.label(id)}” would {', and '.join(clauses)}."
            + (f" It has {counted(beneath, 'concept')} beneath it." if beneath else "")
            + ("" if new else " It would have nothing above it.")
        )


def _hypernyms(hierarchy: Hierarchy, row: int) -> dict[str, str]:
    above = hierarchy.ontology.describe(hierarchy.above(np.array([row])).reached.items[1:])
    return dict(zip(above["id"], "“" + above["label"] + "”", strict=True))
