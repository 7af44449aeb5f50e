"""An ontology with changes laid over it. Questions about one concept need no pass over the tables."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import StringIndex, texts
from ordersketch_core.language.normalising import normalise, normalise_one
from ordersketch_core.ontology import logic
from ordersketch_core.ontology.assembly import live_first, with_column, with_current_notices
from ordersketch_core.ontology.kinds import ALIAS, EDIT, EXACT, REPLACED_BY
from ordersketch_core.ontology.ontology import CONCEPTS, FACTS, LINKS, Ontology, first_live
from ordersketch_core.workspace.log import ADD, CREATE, DROP, LINK, SET, UNLINK, Change, Entry
from ordersketch_core.workspace.stated import Fact, Stated


class _Overlay:
    """A dict of dicts that is copied on write: a copy shares each inner dict until it changes it."""

    def __init__(self) -> None:
        self.by_key: dict[str, dict[Any, Any]] = {}
        self._unshared: set[str] = set()

    def __getitem__(self, key: str) -> Mapping[Any, Any]:
        return self.by_key.get(key, {})

    def put(self, key: str, item: Any, value: Any) -> None:
        if key not in self._unshared:
            self._unshared.add(key)
            self.by_key[key] = dict(self[key])
        self.by_key[key][item] = value

    def copy(self) -> "_Overlay":
        self._unshared = set()
        other = _Overlay()
        other.by_key = self.by_key.copy()
        return other


class Draft:
    """A base ontology with changes applied on top, without rebuilding its tables.

    Make a `copy` before changing a draft that others can see, so that a plan keeps the state that it saw.
    """

    def __init__(self, base: Stated, entries: Iterable[Entry] = ()) -> None:
        self.base = base
        self._ontology: Ontology | None = base.ontology
        self._decisions = _Overlay()  # by topic
        self._created: dict[str, dict[str, Any]] = {}
        self._fields = _Overlay()  # of the base's concepts, by the field's name
        # Each link and fact that was touched has its origin here, or None if it is gone.
        self._parents, self._children, self._facts = _Overlay(), _Overlay(), _Overlay()
        # Nothing is ever removed from these two indexes, so each hit must be checked against the concept.
        self._referrers = _Overlay()
        self._new_names = _NewNames()
        for entry in entries:
            self.apply(entry.changes, entry.origin)

    def copy(self) -> "Draft":
        other = copy.copy(self)
        for name, part in vars(self).items():
            if isinstance(part, _Overlay | _NewNames | dict):
                setattr(other, name, part.copy())
        return other

    def rebased(self) -> "Draft":
        """An equal draft whose base already has all the changes in it."""
        draft = Draft(Stated(self.ontology()))
        draft._decisions = self._decisions.copy()
        return draft

    def apply(self, changes: Iterable[Change], origin: str) -> None:
        for change in changes:
            action, id, key, value, old, merged_from, edit = change
            stated = merged_from or (f"{EDIT}{edit}" if edit else origin)
            if action in (LINK, UNLINK):
                self._parents.put(id, key, stated if action == LINK else None)
                self._children.put(key, id, stated if action == LINK else None)
            elif action in (ADD, DROP):
                self._facts.put(id, (key, value), stated if action == ADD else None)
                for target in [value] if key == ALIAS else logic.mentioned(key, value):
                    self._referrers.put(target, id, None)
            elif action == CREATE and old:  # a later release holds it as a placeholder
                self._fields.put("label", id, value)
                self._fields.put("placeholder", id, False)
            elif action == CREATE:
                flags = {"placeholder": False, "retired": False}
                self._created[id] = {"id": id, "label": value, "definition": "", **flags, "origin": stated}
            elif action == SET and id in self._created:
                self._created[id] = self._created[id] | {key: value}
            elif action == SET:
                self._fields.put(key, id, value)
            else:
                self._decisions.put(id, key, value)
                continue
            self._ontology = None
            if change.gives_name:
                self._new_names.add(value, id)

    @property
    def size(self) -> int:
        """Roughly, the number of concepts touched."""
        return len(self._created) + len(self._parents.by_key) + len(self._facts.by_key)

    def has(self, id: str) -> bool:
        return id in self._created or self.base.row(id) >= 0

    def is_live(self, id: str) -> bool:
        return self.has(id) and not self.field(id, "retired")

    def field(self, id: str, name: str) -> Any:
        if id in self._created:
            return self._created[id][name]
        return self._fields[name][id] if id in self._fields[name] else self.base.field(id, name)

    def label(self, id: str) -> str:
        """A concept's label, or the id itself if there is no such concept."""
        return self.field(id, "label") if self.has(id) else id

    def parents(self, id: str) -> dict[str, str]:
        """Each stated parent, retired or not, and the origin of its link."""
        return _overlaid(self.base.parents(id), self._parents[id])

    def live_parents(self, id: str) -> list[str]:
        return [parent for parent in self.parents(id) if self.is_live(parent)]

    def at_or_above(self, ids: Iterable[str]) -> Iterator[str]:
        """These concepts and their hypernyms, one at a time, so that a caller can stop early."""
        queue = list(dict.fromkeys(ids))
        seen = set(queue)
        for id in filter(self.is_live, queue):
            yield id
            unseen = [parent for parent in self.parents(id) if parent not in seen]
            queue += unseen
            seen.update(unseen)

    def children(self, id: str) -> dict[str, str]:
        return _overlaid(self.base.children(id), self._children[id])

    def facts(self, id: str, kinds: str | tuple[str, ...] = "") -> list[Fact]:
        """A concept's facts, or those whose kind starts so."""
        return [fact for fact in _overlaid(self.base.facts(id), self._facts[id]) if fact[0].startswith(kinds)]

    def values(self, id: str, kind: str) -> list[str]:
        return [value for stated_kind, value in self.facts(id, kind) if stated_kind == kind]

    def decisions(self, topic: str) -> Mapping[str, Any]:
        """The decisions on a topic, by key. One that was withdrawn is None."""
        return self._decisions[topic]

    def states(self, change: Change) -> bool:
        """Whether the link or fact that a change is about is there."""
        id = change.concept
        key = change.key if change.is_link else (change.key, change.value)
        touched = self._parents if change.is_link else self._facts
        if key in touched[id]:
            return touched[id][key] is not None
        return key in (self.base.parents(id) if change.is_link else self.base.facts(id))

    def referrers(self, id: str) -> list[str]:
        """The concepts that may have a fact that refers to this id."""
        return list(dict.fromkeys([*self.base.referrers(id), *self._referrers[id]]))

    def alias_owners(self, alias: str) -> list[str]:
        """The live concepts that have this as another id."""
        stated = self.base.ontology.find(alias)
        candidates = dict.fromkeys([*([stated.id] if stated else []), *self._referrers[alias]])
        return [id for id in candidates if self.is_live(id) and alias in self.values(id, ALIAS)]

    def successors(self, id: str) -> list[str]:
        """The live concepts that an id leads to: itself, else its replacements', else the owners of the alias."""
        return first_live([id], self.is_live, lambda name: self.values(name, REPLACED_BY) or self.alias_owners(name))

    def names(self, id: str) -> list[str]:
        """A concept's label and exact synonyms."""
        return [self.label(id), *self.values(id, EXACT)]

    def named(self, term: str) -> list[str]:
        """The live concepts with this label or exact synonym, however it is written."""
        if not (wanted := normalise_one(term)):
            return []
        candidates = dict.fromkeys([*self.base.named(term), *self._new_names.find(term)])
        return [id for id in candidates if self.is_live(id) and wanted in normalise(texts(self.names(id))).to_pylist()]

    def shares_label(self, id: str) -> bool:
        """Whether a live concept other than this one has its label."""
        label = self.label(id)
        others = (other for other in (*self.base.labelled(label), *self._new_names.find(label)) if other != id)
        return any(self.is_live(other) and self.label(other).lower() == label.lower() for other in others)

    def ontology(self) -> Ontology:
        """The ontology with every change applied. The first call after a change is linear in the size of the base."""
        if self._ontology is None:
            self._ontology = with_current_notices(
                Ontology(*self._tables(), self.base.ontology.source.edited()), self.base.ontology
            )
        return self._ontology

    def _tables(self) -> tuple[pa.Table, pa.Table, pa.Table]:
        base = self.base.ontology
        created = StringIndex(texts(list(self._created)))

        def rows(ids: Iterable[str]) -> Array:
            wanted = texts(list(ids))
            found = base.id_index.find(wanted)
            return np.where(found >= 0, found, created.find(wanted) + len(base.ids)).astype(np.int32)

        concepts = base.concept_table
        for name, values in self._fields.by_key.items():
            concepts = with_column(concepts, name, _replaced(concepts[name], rows(values), list(values.values())))
        concepts = pa.concat_tables([concepts, pa.Table.from_pylist(list(self._created.values()), CONCEPTS)])

        links = [(child, *link) for child, links in self._parents.by_key.items() for link in links.items()]
        children, parents, origins = zip(*links, strict=True) if links else ((), (), ())
        touched_links = pa.table([rows(children), rows(parents), list(origins)], schema=LINKS)
        facts = [(id, *fact, origin) for id, facts in self._facts.by_key.items() for fact, origin in facts.items()]
        ids, *columns = zip(*facts, strict=True) if facts else ((), (), (), ())
        touched_facts = pa.table([rows(ids), *map(list, columns)], schema=FACTS)
        return live_first(
            concepts,
            _patched(base.link_table, touched_links, len(concepts)),
            _patched(base.fact_table, touched_facts, len(concepts)),
        )


class _NewNames:
    """The names that changes gave to concepts. They are normalised together, when one is first looked for."""

    def __init__(self) -> None:
        self._waiting: list[tuple[str, str]] = []
        self._ids = _Overlay()

    def add(self, name: str, id: str) -> None:
        self._waiting.append((name, id))

    def find(self, name: str) -> Iterable[str]:
        if waiting := self._waiting:
            for term, (_, id) in zip(normalise(texts([name for name, _ in waiting])).to_pylist(), waiting, strict=True):
                self._ids.put(term, id, None)
            self._waiting = []
        return self._ids[normalise_one(name)] if self._ids.by_key else ()

    def copy(self) -> "_NewNames":
        other = _NewNames()
        other._waiting, other._ids = self._waiting.copy(), self._ids.copy()
        return other


def _overlaid(stated: dict[Any, str], touched: Mapping[Any, str | None]) -> dict[Any, str]:
    return {key: origin for key, origin in {**stated, **touched}.items() if origin is not None}


def _replaced(column: pa.ChunkedArray, rows: Array, values: list[Any]) -> pa.ChunkedArray:
    mask = np.zeros(len(column), bool)
    mask[rows] = True
    return pc.replace_with_mask(column, pa.array(mask), pa.array(values, column.type).take(np.argsort(rows)))


def _patched(table: pa.Table, touched: pa.Table, concept_count: int) -> pa.Table:
    """The links or facts of `table`, updated by `touched`, in which a null origin marks a removal."""
    if not len(touched):
        return table
    is_touched = np.zeros(concept_count, bool)
    is_touched[touched.column(0).to_numpy()] = True
    candidates = np.flatnonzero(is_touched[table.column(0).to_numpy()])
    numbered = table.take(candidates).append_column("position", pa.array(candidates))
    matched = numbered.join(touched, table.column_names[:-1], join_type="left semi", use_threads=False)
    gone = matched["position"].to_numpy()
    if len(gone):
        kept = np.ones(len(table), bool)
        kept[gone] = False
        table = table.filter(kept)
    return pa.concat_tables([table, touched.drop_null()]).combine_chunks()
