"""Bring a workspace of format 1 to format 2. The same file always gives the same result."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base import progress
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import repeated, texts
from ordersketch_core.files.formats.obsolescence import OBSOLETE_CLASS
from ordersketch_core.files.reading import read_bytes
from ordersketch_core.ontology import logic
from ordersketch_core.ontology.differences import compare
from ordersketch_core.ontology.iris import OURS
from ordersketch_core.ontology.kinds import DISJOINT, LOGICAL, RELATION
from ordersketch_core.ontology.ontology import FACTS, Ontology
from ordersketch_core.workspace import retirement
from ordersketch_core.workspace.conflicts import Conflict
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.log import (
    CONFLICT,
    CREATE,
    DECIDE,
    FIRST_SOURCE,
    LINK,
    REDO,
    RETIREMENT,
    SET,
    UNDO,
    UPGRADE,
    Change,
    Entry,
    Log,
)
from ordersketch_core.workspace.rereading import renamed_relations, reread
from ordersketch_core.workspace.stated import Stated
from ordersketch_core.workspace.step import Step
from ordersketch_core.workspace.store import FORMAT_VERSION, Store, entry_from


def from_format_1(store: Store) -> None:
    progress.report("Bringing the workspace up to date")
    store.check_structure()
    store.run("ALTER TABLE sources ADD COLUMN digest TEXT")
    store.run("ALTER TABLE sources ADD COLUMN identity TEXT DEFAULT '{}'")
    store.run(f"PRAGMA user_version = {FORMAT_VERSION}")
    with store.damage_named():
        sources = {id: Stated(_migrated_source(store, id)) for id in store.source_digests()}
        kinds = {
            old: new for stated in sources.values() for old, new in renamed_relations(stated.ontology.source).items()
        }
        entries = [_with_kinds(entry_from(row), kinds) for row in store.run("SELECT * FROM log ORDER BY number")]
        store.run("DELETE FROM log")
        store.save_settings({"position": "", "iri": OURS + store.unchecked_settings()["key"]})
        for entry in _migrated_entries(entries, sources):
            store.append(entry, store.settings()["position"])


def _migrated_source(store: Store, id: int) -> Ontology:
    (sentences,) = store.run("SELECT notices FROM sources WHERE id = ?", (id,)).fetchone()
    notices = [[sentence, _kind_of(sentence)] for sentence in json.loads(sentences)]
    store.run("UPDATE sources SET notices = ? WHERE id = ?", (json.dumps(notices), id))
    store.seal_source(id)
    stored = store.source(id, store.original)
    source = stored.source
    if not source.content:
        return stored
    fresh = read_bytes(source.name, source.content(), **source.options)
    if source.format == "rdf":
        stored = reread(stored, fresh)
    if source.format in ("obo", "rdf"):
        stored = _with_logic(stored, fresh)
    identity = fresh.source.edited().identity if compare(stored, fresh) else fresh.source.identity
    store.save_identity(id, identity)
    store.save_fingerprints(id, fresh.source.fingerprints)
    store.save_tables(id, stored, ["concept_table", "link_table", "fact_table"])
    return store.source(id, store.original)


def _with_logic(stored: Ontology, fresh: Ontology) -> Ontology:
    """Format 1 kept logical definitions and disjointness only in the original file."""
    differences = compare(stored, fresh)
    facts = differences.added_facts
    kind = pc.field("kind")
    # A workspace can be made from an ontology that was edited, and its file's definitions may not fit that.
    relinked = texts(differences.added_links["child"])
    facts = facts.filter(pc.field("concept").isin(stored.ids) & ~pc.field("concept").isin(relinked))
    defined = texts(facts.filter(kind.isin(logic.INTERSECTIONS))["concept"])
    is_condition = pc.starts_with(kind, RELATION) & pc.field("concept").isin(defined)
    facts = facts.filter(pc.starts_with(kind, LOGICAL) | (kind == DISJOINT) | is_condition)
    columns = [stored.id_index.find(texts(facts["concept"])), facts["kind"], facts["value"], repeated("", len(facts))]
    kept = stored.fact_table.filter(~_misread_relations(stored, differences.removed_facts))
    return replace(stored, fact_table=pa.concat_tables([kept, pa.table(columns, schema=FACTS)]))


def _with_kinds(entry: Entry, kinds: Mapping[str, str]) -> Entry:
    changes = (change._replace(key=kinds.get(change.key, change.key)) for change in entry.changes)
    return replace(entry, changes=tuple(changes))


def _kind_of(notice: str) -> str:
    """The kind of a notice, worked out from its wording, since format 1 stored only the sentence."""
    kinds = {"kept as placeholders:": "placeholder", "to a retired parent, left out": "retired parent"}
    return next((kind for words, kind in kinds.items() if words in notice), "info")


def _misread_relations(stored: Ontology, not_in_file: pa.Table) -> Array:
    """Format 1 took an OBO line such as ``part_of X {cardinality="0"}`` for a plain relation."""
    facts = stored.by_id(stored.fact_table).append_column("row", pa.array(np.arange(len(stored.fact_table))))
    facts = facts.filter(pc.starts_with(pc.field("kind"), RELATION) & (pc.field("origin") == ""))
    rows = facts.join(not_in_file, not_in_file.column_names, join_type="left semi")["row"].to_numpy()
    return np.isin(np.arange(len(stored.fact_table)), rows)


def _migrated_entries(entries: list[Entry], sources: Mapping[int, Stated]) -> Iterator[Entry]:
    """The entries in format 2, renumbered without gaps.

    A file that was replaced while it was open may have gaps, and an undo or redo of an entry that it lacks.
    """
    log = Log()
    numbers: dict[int, int] = {}  # each entry's new number, by its old one
    draft: Draft | None = None
    for entry in entries:
        if entry.kind in (UNDO, REDO) and not (log.done if entry.kind == UNDO else log.undone):
            continue
        numbers[entry.number] = len(log.entries) + 1
        if entry.kind in (UNDO, REDO):
            draft = None
        else:
            before = draft or Draft(sources[log.source], log.in_force)
            is_upgrade = entry.kind == UPGRADE
            start = Draft(sources[entry.details.get("source", FIRST_SOURCE)]) if is_upgrade else before
            step = _replayed(entry, start, numbers)
            if is_upgrade:
                _hold_conflicts(step, entry, before, numbers)
            details = {key: value for key, value in entry.details.items() if key != "outcomes"}
            entry = replace(entry, changes=tuple(step.changes), details=details)
            draft = step.draft
        entry = replace(entry, number=numbers[entry.number])
        log.append(entry)
        yield entry


def _replayed(entry: Entry, start: Draft, numbers: Mapping[int, int]) -> Step:
    """Apply an entry's changes, then update the logical definitions and references, which format 1 left alone."""
    step = Step(start, "", iter(()))
    for change in entry.changes:
        if (change.action, change.concept) == (DECIDE, UPGRADE):
            change = Change(DECIDE, CONFLICT, change.key, None)
        elif change.is_link and change.key == OBSOLETE_CLASS and not step.draft.has(change.key):
            is_retired = change.action == LINK  # format 1 took this for an ordinary parent
            change = Change(SET, change.concept, "retired", is_retired, not is_retired)
        elif change.action not in (CREATE, DECIDE):
            for id in [change.concept, change.key] if change.is_link else [change.concept]:
                if not step.draft.has(id):  # it was made in an entry that is lost
                    step.do(CREATE, id, "label", id)
                    step.do(SET, id, "placeholder", True, False)
        step.do(*change._replace(edit=numbers.get(change.edit, 0)))
    retired = [change.concept for change in entry.changes if (change.action, change.key) == (SET, "retired")]
    retirement.clear_away(step, [id for id in retired if id in step.draft.decisions(RETIREMENT)])
    for id in dict.fromkeys(change.concept for change in entry.changes if change.is_removal):
        step.drop_unfounded_definition(id)
    return step


def _hold_conflicts(step: Step, entry: Entry, before: Draft, numbers: Mapping[int, int]) -> None:
    """Format 1 kept the held changes in the entry's details."""
    for place, outcome in enumerate(entry.details["outcomes"]):
        if held := [Change(*change)._replace(edit=numbers.get(outcome["edit"], 1)) for change in outcome["held"]]:
            if retired := before.decisions(RETIREMENT).get(outcome["id"]):
                held.append(Change(DECIDE, RETIREMENT, outcome["id"], retired))
            edited = before.copy()
            edited.apply([change for change in held if change.action != CREATE], "")
            conflict = Conflict.of(outcome["id"], outcome["status"], held, edited, step.draft)
            step.do(DECIDE, CONFLICT, f"{entry.number}.{place}", conflict.to_json())
