"""An ontology with changes laid over it. Questions about one concept need no pass over the tables."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.arrays import Array
from ordersketch_core.arrays.strings import StringIndex, texts
from ordersketch_core.assembly import live_first, with_column
from ordersketch_core.ontology import CONCEPTS, EDIT, FACTS, LINKS, RELATION, Ontology
from ordersketch_core.workspace.log import ADD, CREATE, DECIDE, DROP, LINK, SET, UNLINK, Change

Fact = tuple[str, str]  # kind, value


class Draft:
    def __init__(self, base: Ontology) -> None:
        self.base = base
        self.decisions: defaultdict[str, dict[str, Any]] = defaultdict(dict)  # by topic
        self._answers: dict[Any, dict[Any, str]] = {}  # of the base, which never changes
        self._created: dict[str, dict[str, Any]] = {}
        self._fields: defaultdict[str, dict[str, Any]] = defaultdict(dict)  # of the source's concepts, by name
        # Each link and fact that was touched has its origin here, or None if it is gone.
        self._parents: defaultdict[str, dict[str, str | None]] = defaultdict(dict)
        self._children: defaultdict[str, dict[str, str | None]] = defaultdict(dict)
        self._facts: defaultdict[str, dict[Fact, str | None]] = defaultdict(dict)

    def apply(self, changes: Iterable[Change], origin: str) -> None:
        for action, id, key, value, old, merged_from, edit in changes:
            stated = merged_from or (f"{EDIT}{edit}" if edit else origin)
            if action in (LINK, UNLINK):
                self._parents[id][key] = self._children[key][id] = stated if action == LINK else None
            elif action in (ADD, DROP):
                self._facts[id][key, value] = stated if action == ADD else None
            elif action == CREATE and old:  # a later release holds it as a placeholder
                self._fields["label"][id], self._fields["placeholder"][id] = value, False
            elif action == CREATE:
                self._created[id] = {
                    "id": id,
                    "label": value,
                    "definition": "",
                    "placeholder": False,
                    "retired": False,
                    "origin": stated,
                }
            elif action == SET and id in self._created:
                self._created[id][key] = value
            elif action == SET:
                self._fields[key][id] = value
            elif action == DECIDE:
                self.decisions[id][key] = value

    def stacked(self, ontology: Ontology) -> "Draft":
        """A draft with no changes yet, over this one's `ontology`."""
        draft = Draft(ontology)
        draft.decisions.update({topic: dict(made) for topic, made in self.decisions.items()})
        return draft

    @property
    def size(self) -> int:
        """Roughly, the number of concepts touched."""
        return len(self._created) + len(self._parents) + len(self._facts)

    def has(self, id: str) -> bool:
        return id in self._created or self.base.row(id) >= 0

    def field(self, id: str, name: str) -> Any:
        if id in self._created:
            return self._created[id][name]
        if id in self._fields[name]:
            return self._fields[name][id]
        return self.base.concept_table[name][self.base.row(id)].as_py()

    def parents(self, id: str) -> dict[str, str]:
        """Each stated parent, retired or not, and the origin of its link."""
        return self._overlaid(id, self.base.stated_parents, self._parents)

    def children(self, id: str) -> dict[str, str]:
        return self._overlaid(id, self.base.stated_children, self._children)

    def facts(self, id: str) -> dict[Fact, str]:
        return self._overlaid(id, self.base.stated_facts, self._facts)

    def states(self, change: Change) -> bool:
        """Whether the link or fact that a change is about is there."""
        id, is_link = change.concept, change.action in (LINK, UNLINK)
        touched: Mapping[Any, str | None] = self._parents.get(id, {}) if is_link else self._facts.get(id, {})
        if (key := change.key if is_link else (change.key, change.value)) in touched:
            return touched[key] is not None
        return key in self._stated(id, self.base.stated_parents if is_link else self.base.stated_facts)

    def referrers(self, id: str) -> list[tuple[str, str]]:
        """Each concept that has a relation other than is-a to this one, and that relation's kind."""
        facts = self.base.facts(RELATION, retired=True)
        stated = self.base.by_id(facts.filter(pc.equal(facts["value"], id)))
        candidates = [*zip(stated["concept"].to_pylist(), stated["kind"].to_pylist(), strict=True)]
        candidates += [(other, kind) for other, facts in self._facts.items() for kind, value in facts if value == id]
        return [
            pair
            for pair in dict.fromkeys(candidates)
            if pair[1].startswith(RELATION) and self.states(Change(ADD, *pair, id))
        ]

    def is_live(self, id: str) -> bool:
        return self.has(id) and not self.field(id, "retired")

    def ontology(self) -> Ontology:
        """The tables with every change in them. Linear in the source, by column."""
        source = self.base
        if not (self._created or any(self._fields.values()) or self._parents or self._facts):
            return source
        created = StringIndex(texts(list(self._created)))

        def rows(ids: Iterable[str]) -> Array:
            wanted = texts(list(ids))
            found = source.id_index.find(wanted)
            return np.where(found >= 0, found, created.find(wanted) + len(source.ids)).astype(np.int32)

        concepts = source.concept_table
        for name, values in self._fields.items():
            if values:
                concepts = with_column(concepts, name, _replaced(concepts[name], rows(values), list(values.values())))
        concepts = pa.concat_tables([concepts, pa.Table.from_pylist(list(self._created.values()), CONCEPTS)])

        links = [(child, *link) for child, links in self._parents.items() for link in links.items()]
        children, parents, origins = zip(*links, strict=True) if links else ((), (), ())
        touched_links = pa.table([rows(children), rows(parents), list(origins)], schema=LINKS)
        facts = [(id, *fact, origin) for id, facts in self._facts.items() for fact, origin in facts.items()]
        ids, *columns = zip(*facts, strict=True) if facts else ((), (), (), ())
        touched_facts = pa.table([rows(ids), *map(list, columns)], schema=FACTS)

        tables = live_first(
            concepts,
            _patched(source.link_table, touched_links, len(concepts)),
            _patched(source.fact_table, touched_facts, len(concepts)),
        )
        return Ontology(*tables, source.source, source.notices)

    def _overlaid(self, id: str, stated: Callable[[int], dict[Any, str]], touched: Mapping[str, Any]) -> dict[Any, str]:
        merged = self._stated(id, stated) | touched.get(id, {})
        return {key: origin for key, origin in merged.items() if origin is not None}

    def _stated(self, id: str, question: Callable[[int], dict[Any, str]]) -> dict[Any, str]:
        if (id, question) not in self._answers:
            self._answers[id, question] = question(row) if (row := self.base.row(id)) >= 0 else {}
        return self._answers[id, question]


def _replaced(column: pa.ChunkedArray, rows: Array, values: list[Any]) -> pa.ChunkedArray:
    mask = np.zeros(len(column), bool)
    mask[rows] = True
    return pc.replace_with_mask(column, pa.array(mask), pa.array(values, column.type).take(np.argsort(rows)))


def _patched(table: pa.Table, touched: pa.Table, concept_count: int) -> pa.Table:
    """Links or facts without the touched ones, and then those of the touched that have an origin."""
    if not len(touched):
        return table
    is_touched = np.zeros(concept_count, bool)
    is_touched[touched.column(0).to_numpy()] = True
    suspects = np.flatnonzero(is_touched[table.column(0).to_numpy()])
    numbered = table.take(suspects).append_column("position", pa.array(suspects))
    gone = numbered.join(touched, table.column_names[:-1], join_type="left semi", use_threads=False)[
        "position"
    ].to_numpy()
    if len(gone):
        kept = np.ones(len(table), bool)
        kept[gone] = False
        table = table.filter(kept)
    return pa.concat_tables([table, touched.drop_null()]).combine_chunks()
