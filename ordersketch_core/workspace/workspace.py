"""The workspace's public methods. Each opens a step of the `journal`, and hands it to the module that does the work."""

import secrets
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ordersketch_core.base import progress
from ordersketch_core.base.arguments import checked, expect
from ordersketch_core.base.errors import UsageError
from ordersketch_core.files.reading import read
from ordersketch_core.matching.preview import Merge
from ordersketch_core.matching.term_list import TermList
from ordersketch_core.matching.term_map import Match, TermMap
from ordersketch_core.matching.verdicts import Verdict
from ordersketch_core.model import Model
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.ontology.iris import OURS
from ordersketch_core.ontology.kinds import IS_A
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.repair.loops import Loop
from ordersketch_core.workspace import (
    edits,
    loop_decisions,
    merges,
    pasting,
    repairs,
    settling,
    term_decisions,
    upgrade,
)
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.file import WorkspaceFile
from ordersketch_core.workspace.history import history_table
from ordersketch_core.workspace.journal import Journal
from ordersketch_core.workspace.log import LOOP, MAPPING, REDO, TERM, UNDO, Log
from ordersketch_core.workspace.loop_decisions import Decision
from ordersketch_core.workspace.models import Models
from ordersketch_core.workspace.plan import Plan
from ordersketch_core.workspace.step import Step
from ordersketch_core.workspace.upgrade import SIDES, Upgrade


class Workspace:
    """A source ontology that is never changed, and a log of local edits, in one file.

    Get one from `create` or `open`. Each edit is one step of the history, and is on disk when it returns.
    Wherever a method takes a concept, it takes an id, or a label or exact synonym that only one concept has.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._journal = Journal(path)
        self._models = Models(self._journal)

    @classmethod
    @checked
    def create(cls, path: str | PathLike[str], source: "SourceLike | None" = None, name: str | None = None) -> Self:
        """Make a workspace file.

        Args:
            path: Where to make it. The usual ending is .ordersketch.
            source: An ontology, the path of one, or another workspace. By default, it starts empty.
            name: The name under which the app lists it. By default, the file's.

        Returns:
            The open workspace.

        Raises:
            WorkspaceError: If the file exists already, or cannot be made.
            ReadError: If the source cannot be read.

        Example:
            >>> osk.Workspace.create("ward.ordersketch", osk.sample()).name
            'ward'
        """
        path = Path(path).expanduser().absolute()
        ontology = assemble({"id": []}) if source is None else _as_ontology(source)
        key = secrets.token_hex(8)
        # Part of the key is in the prefix, so that two curators' new ids do not collide.
        settings = {"key": key, "name": name or path.stem, "prefix": f"LOCAL{key[:4].upper()}"}
        settings["iri"] = ontology.source.identity.local or OURS + key
        progress.report("Saving the workspace")
        WorkspaceFile(path).create(ontology, settings | {"dim": 100, "seed": 0, "order_bits": {}})
        return cls.open(path)

    @classmethod
    @checked
    def open(cls, path: str | PathLike[str]) -> Self:
        """Open a workspace file, and check it for damage.

        Args:
            path: Its path.

        Returns:
            The open workspace.

        Raises:
            WorkspaceError: If the file is missing, damaged, no workspace, or from a newer release.

        Example:
            >>> _ = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> len(osk.Workspace.open("ward.ordersketch").ontology)
            288
        """
        workspace = cls(Path(path).expanduser().absolute())
        workspace._journal.verify()
        return workspace

    def __repr__(self) -> str:
        return f"<Workspace {self.name!r} at {self.path}>"

    def refresh(self) -> None:
        """Look at the file now, as every answer does.

        Raises:
            WorkspaceError: If it is gone or damaged, or is now another workspace.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.refresh()
        """
        with self._journal.current():
            pass

    # What it holds

    @property
    def name(self) -> str:
        """The name under which the app lists it."""
        return self._journal.settings["name"]

    @property
    def author(self) -> str | None:
        """The name that signs new edits. If it is None, the name in the user's profile does."""
        return self._journal.author

    @author.setter
    def author(self, name: str | None) -> None:
        expect("author", name, str | None)
        self._journal.author = name

    @property
    def source(self) -> Ontology:
        """The ontology without the local edits."""
        with self._journal.current():
            return self._journal.source.ontology

    @property
    def ontology(self) -> Ontology:
        """The ontology with the local edits."""
        return self._journal.ontology()

    @property
    def draft(self) -> Draft:
        """The edited ontology in a form that answers for one concept at a time. Later edits do not change it."""
        with self._journal.current() as (draft, _):
            return draft

    @property
    def log(self) -> Log:
        """The entries behind `history`, with their changes."""
        with self._journal.current():
            return self._journal.log

    @property
    def position(self) -> str:
        """A name for the present state, which changes with every edit, undo and redo."""
        with self._journal.current():
            return self._journal.position

    def history(self) -> pd.DataFrame:
        """List every entry of the log, newest first.

        Returns:
            A table with number, when, who, what, why and `in_force`, which is false for an undo and for what it undid.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.rename("Gout", "Urate arthritis", why="Ward round")
            >>> workspace.history().loc[0, ["what", "why"]].tolist()
            ['Renamed “Gout” to “Urate arthritis”', 'Ward round']
        """
        return history_table(list(self.log.entries))

    def to_bytes(self) -> bytes:
        """Copy the whole workspace, for a backup or a colleague.

        Returns:
            The content of a workspace file that opens on any computer, and holds no path of this one.

        Raises:
            WorkspaceError: If the file is damaged.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> _ = Path("copy.ordersketch").write_bytes(workspace.to_bytes())
            >>> osk.Workspace.open("copy.ordersketch").name
            'ward'
        """
        return self._journal.file.snapshot()

    # Its models

    @property
    def model(self) -> Model:
        """The is-a model of the ontology as it is now, at the workspace's settings."""
        return self._models.current(IS_A)

    @property
    def builds(self) -> int:
        """The number of models that it has made since it was opened."""
        return self._models.builds

    @checked
    def model_of(self, relation: str) -> Model:
        """Get the model of the ontology as it is now, by any relation. Its vectors and codes are computed on first use.

        Args:
            relation: is_a, or another of `ontology.relations`.

        Returns:
            The model, at the workspace's settings.

        Raises:
            UsageError: If there is no such relation.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.model_of("is_a") is workspace.model
            True
        """
        return self._models.current(relation)

    @checked
    def settings(self, relation: str = IS_A) -> dict[str, Any]:
        """Get the workspace's arguments to `build`.

        Args:
            relation: The relation whose width of order codes is wanted.

        Returns:
            A dict with dim, seed and order_bits, which is None until a build has chosen it.

        Raises:
            WrongTypeError: If an argument is of another type.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.settings()
            {'dim': 100, 'seed': 0, 'order_bits': None}
        """
        return self._models.settings(relation)

    @checked
    def rebuild(self, relation: str = IS_A, **settings: Any) -> Model:
        """Build the model afresh, and keep its settings for every later model.

        Args:
            relation: is_a, or another of `ontology.relations`.
            **settings: Any of dim, seed and order_bits, as for `build`.

        Returns:
            The new model.

        Raises:
            UsageError: If a setting is out of range.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.rebuild(dim=50).dim
            50
        """
        return self._models.rebuild(relation, settings)

    # Steps and plans

    @checked
    def step(self, summary: str = "", why: str = "") -> AbstractContextManager[Step]:
        """Make the edits inside a ``with`` block one step, with one undo. If any fails, none is saved.

        Args:
            summary: The line that the history gets. By default, it lists the first few edits.
            why: The reason, for the history.

        Returns:
            A context manager.

        Raises:
            EditError: If an edit failed half-way, and the block caught its error.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> with workspace.step("Tidy the names"):
            ...     workspace.rename("Gout", "Urate arthritis")
            ...     workspace.add_synonym("Urate arthritis", "Gout")
            >>> workspace.undo()
            'Tidy the names'
        """
        return self._journal.step(summary, why)

    @checked
    def plan(self, edit: Callable[..., object], /, *arguments: Any, **named: Any) -> Plan:
        """Work out what an edit would change, and save nothing.

        Args:
            edit: One of this workspace's edits, or a function of your own that makes several.
            *arguments: The edit's arguments.
            **named: Its keyword arguments.

        Returns:
            The plan, with its `summary`, `changes` and `concerns`.

        Raises:
            EditError: If the edit does not fit the ontology.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> plan = workspace.plan(workspace.add_link, "Pneumonia", "Viral pneumonia")
            >>> [concern.kind for concern in plan.concerns]
            ['loop']
        """
        return self._journal.plan(partial(edit, *arguments, **named), {})

    @checked
    def undo(self, position: str | None = None) -> str:
        """Take back the latest step, also after a restart.

        Args:
            position: If it is given, the `position` at which the workspace must still be.

        Returns:
            The step's summary.

        Raises:
            EditError: If there is nothing to undo.
            StalePlanError: If the workspace is no longer at `position`.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.retire("Gout")
            >>> workspace.undo()
            'Retired “Gout”'
        """
        return self._journal.undo_or_redo(UNDO, position)

    @checked
    def redo(self, position: str | None = None) -> str:
        """Restore the step that was undone last.

        Args:
            position: If it is given, the `position` at which the workspace must still be.

        Returns:
            The step's summary.

        Raises:
            EditError: If there is nothing to redo.
            StalePlanError: If the workspace is no longer at `position`.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.retire("Gout")
            >>> workspace.undo() == workspace.redo()
            True
        """
        return self._journal.undo_or_redo(REDO, position)

    # Edits

    @checked
    def add_concept(
        self,
        id: str | None,
        label: str,
        parents: Iterable[str] | None = (),
        synonyms: Iterable[str] | None = (),
        definition: str | None = "",
        why: str = "",
    ) -> str:
        """Add a concept.

        Args:
            id: Its id, or None to mint one.
            label: Its name.
            parents: The concepts that it is a kind of.
            synonyms: Its exact synonyms.
            definition: Its meaning, in words.
            why: The reason, for the history.

        Returns:
            Its id.

        Raises:
            EditError: If the id is taken, the label is empty, or a parent names no single live concept.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> new = workspace.add_concept(None, "Measles pneumonia", ["Viral pneumonia"])
            >>> workspace.model.is_a(new, "Lung disease").tolist()
            [True]
        """
        with self.step(why=why) as step:
            return edits.add_concept(step, id, label, parents, synonyms, definition or "")

    @checked
    def add_concepts(self, rows: pd.DataFrame, why: str = "") -> None:
        """Add many concepts as one step. A row for a concept that exists is left out, which a plan shows as a concern.

        Args:
            rows: A table with the column label, and any of parents, synonyms, definition and id. A cell may list
                several parents or synonyms, with ; or | between them, and a parent may be another row.
            why: The reason, for the history.

        Raises:
            EditError: If any row has a fault. The message names each, and nothing is added.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.add_concepts(pd.DataFrame({"label": ["Podagra", "Gonagra"], "parents": "Gout"}))
            >>> workspace.model.children("Gout")["label"].tolist()
            ['Gonagra', 'Podagra']
        """
        with self.step(why=why) as step:
            pasting.add_rows(step, rows)

    @checked
    def add_link(self, child: str, parent: str, why: str = "") -> None:
        """Say that one concept is a kind of another. A link that makes a loop is allowed.

        Args:
            child: The narrower concept.
            parent: The broader concept.
            why: The reason, for the history.

        Raises:
            EditError: If either names no single live concept, or the link exists.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.add_link("Gout", "Kidney disease")
            >>> workspace.model.is_a("Gout", "Kidney disease").tolist()
            [True]
        """
        with self.step(why=why) as step:
            edits.add_link(step, child, parent)

    @checked
    def remove_link(self, child: str, parent: str, why: str = "") -> None:
        """Remove a link. A logical definition that has this parent as its genus goes with it.

        Args:
            child: The narrower concept.
            parent: The broader concept.
            why: The reason, for the history.

        Raises:
            EditError: If there is no such link.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.remove_link("Viral pneumonia", "Pneumonia")
            >>> workspace.model.is_a("Viral pneumonia", "Pneumonia").tolist()
            [False]
        """
        with self.step(why=why) as step:
            edits.remove_link(step, child, parent)

    @checked
    def reverse_link(self, child: str, parent: str, why: str = "") -> None:
        """Turn a link round, so that its parent becomes a kind of its child.

        Args:
            child: The narrower concept, as the link stands.
            parent: The broader concept, as the link stands.
            why: The reason, for the history.

        Raises:
            EditError: If there is no such link between live concepts.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.reverse_link("Viral pneumonia", "Pneumonia")
            >>> workspace.model.is_a("Pneumonia", "Viral pneumonia").tolist()
            [True]
        """
        with self.step(why=why) as step:
            edits.reverse_link(step, child, parent)

    @checked
    def move(self, id: str, old_parent: str, new_parent: str, why: str = "") -> None:
        """Put a concept under another parent, in place of one that it has.

        Args:
            id: The concept.
            old_parent: The parent that it loses.
            new_parent: The parent that it gains.
            why: The reason, for the history.

        Raises:
            EditError: If it has no such parent, or the new one is itself or no single live concept.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.move("Viral pneumonia", "Pneumonia", "Lung disease")
            >>> workspace.history()["what"][0]
            'Moved “Viral pneumonia” from “Pneumonia” to “Lung disease”'
        """
        with self.step(why=why) as step:
            edits.move(step, id, old_parent, new_parent)

    @checked
    def rename(self, id: str, label: str, why: str = "") -> None:
        """Give a concept another label. A placeholder thereby becomes a concept like any other.

        Args:
            id: The concept.
            label: Its new label.
            why: The reason, for the history.

        Raises:
            EditError: If `id` names no single live concept, or the label is empty.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.rename("DEMO:0077", "Bronchial asthma")
            >>> workspace.ontology.label("DEMO:0077")
            'Bronchial asthma'
        """
        with self.step(why=why) as step:
            edits.rename(step, id, label)

    @checked
    def define(self, id: str, definition: str | None, why: str = "") -> None:
        """Set a concept's written definition.

        Args:
            id: The concept.
            definition: The text. An empty one removes the definition.
            why: The reason, for the history.

        Raises:
            EditError: If `id` names no single live concept.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.define("Gout", "Arthritis from urate crystals.")
            >>> workspace.ontology.concept("Gout").definition
            'Arthritis from urate crystals.'
        """
        with self.step(why=why) as step:
            edits.define(step, id, definition or "")

    @checked
    def add_synonym(self, id: str, synonym: str, scope: str = "exact", why: str = "") -> None:
        """Give a concept a synonym. One that it has already takes the new scope.

        Args:
            id: The concept.
            synonym: The term.
            scope: exact, related, broad or narrow.
            why: The reason, for the history.

        Raises:
            EditError: If `id` names no single live concept, the term is empty, or the scope is unknown.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.add_synonym("Gout", "Urate arthritis")
            >>> workspace.ontology.label("urate arthritis")
            'Gout'
        """
        with self.step(why=why) as step:
            edits.add_synonym(step, id, synonym, scope)

    @checked
    def remove_synonym(self, id: str, synonym: str, why: str = "") -> None:
        """Take a synonym from a concept.

        Args:
            id: The concept.
            synonym: The term, exactly as the concept has it.
            why: The reason, for the history.

        Raises:
            EditError: If the concept has no such synonym.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.remove_synonym("Myocardial infarction", "Heart attack")
            >>> workspace.ontology.concept("Heart attack") is None
            True
        """
        with self.step(why=why) as step:
            edits.remove_synonym(step, id, synonym)

    @checked
    def retire(self, id: str, replacement: str | None = None, why: str = "") -> None:
        """Take a concept out of use. It can still be found by its id.

        Args:
            id: The concept.
            replacement: The concept that takes its children, and the definitions and relations that name it. With none,
                its children move up to its parents, and those definitions and relations are removed.
            why: The reason, for the history.

        Raises:
            EditError: If either names no single live concept, or they are the same.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.retire("Viral pneumonia", replacement="Pneumonia")
            >>> workspace.ontology.retired[["label", "replaced_by"]].values.tolist()
            [['Viral pneumonia', 'DEMO:0065']]
        """
        with self.step(why=why) as step:
            edits.retire(step, id, replacement)

    @checked
    def merge_concepts(self, keep: str, absorb: str, why: str = "") -> None:
        """Make two concepts one.

        Args:
            keep: The concept that stays. It gains the other's names, links and id, and all that refers to the other.
            absorb: The concept that is retired.
            why: The reason, for the history.

        Raises:
            EditError: If either names no single live concept, or they are the same.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.merge_concepts("Pneumonia", "Viral pneumonia")
            >>> workspace.model.senses("DEMO:0066")["label"].tolist()
            ['Pneumonia']
        """
        with self.step(why=why) as step:
            edits.merge_concepts(step, keep, absorb)

    # Loops and other findings

    def open_loops(self) -> list[Loop]:
        """List the loops that wait for a decision: all but those that were kept as they are.

        Returns:
            The loops, worst first.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample("clinical_with_loops.csv"))
            >>> len(workspace.open_loops())
            4
        """
        loops, kept = self.model.loops, self.kept_loops()
        return [loop for loop in loops if loop not in kept]

    def kept_loops(self) -> dict[Loop, str]:
        """List the loops that were kept as they are. One that has since gained or lost a member is open again.

        Returns:
            The note of each such loop.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample("clinical_with_loops.csv"))
            >>> workspace.keep_loop("Viral pneumonia", why="Asked the owners")
            >>> workspace.kept_loops()
            {Loop(['DEMO:0065', 'DEMO:0066']): 'Asked the owners'}
        """
        return loop_decisions.kept(self.draft, self.model.loops)

    @checked
    def decide_loop(self, loop: Loop | str, decision: Decision, why: str = "") -> None:
        """Carry out one decision on a loop, and enter it in `loop_report`.

        Args:
            loop: A loop, or any concept in it.
            decision: The link to remove or reverse, or the concepts to merge.
            why: The note for the history and the report.

        Raises:
            EditError: If the concept is in no loop, or the decision does not fit the ontology.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample("clinical_with_loops.csv"))
            >>> workspace.decide_loop("Pneumonia", osk.Decision("remove", ("Pneumonia", "Viral pneumonia")))
            >>> len(workspace.open_loops())
            3
        """
        with self._journal.step(why=why, kind=LOOP) as step:
            loop_decisions.decide(step, loop_decisions.as_loop(step, loop), decision, why)

    @checked
    def keep_loop(self, loop: Loop | str, why: str) -> None:
        """Accept a loop as it is. Its concepts go on counting as one, and ``ordersketch check`` no longer fails on it.

        Args:
            loop: A loop, or any concept in it.
            why: Why it should stay.

        Raises:
            EditError: If the concept is in no loop, or `why` is empty.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample("clinical_with_loops.csv"))
            >>> workspace.keep_loop(workspace.open_loops()[0], why="Asked the owners")
            >>> len(workspace.open_loops())
            3
        """
        with self._journal.step(why=why, kind=LOOP) as step:
            loop = loop_decisions.as_loop(step, loop)
            loop_decisions.decide(step, loop, Decision("keep", (loop.concepts[0],)), why)

    @checked
    def reopen_loop(self, loop: Loop | str, why: str = "") -> None:
        """Put a loop that was kept back among the open ones.

        Args:
            loop: A loop, or any concept in it.
            why: The reason, for the history.

        Raises:
            EditError: If the concept is in no loop.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample("clinical_with_loops.csv"))
            >>> workspace.keep_loop("Viral pneumonia", why="Asked the owners")
            >>> workspace.reopen_loop("Viral pneumonia")
            >>> workspace.kept_loops()
            {}
        """
        with self._journal.step(why=why, kind=LOOP) as step:
            loop_decisions.reopen(step, loop_decisions.as_loop(step, loop))

    @checked
    def accept_suggestions(
        self, loops: Iterable[Loop | str] | Loop | None = None, prefix: str = "", why: str = ""
    ) -> None:
        """Make the suggested merges and cuts, until the loops are gone, as one step.

        A suggestion that would remove a logical definition is left out, and its loop stays open.

        Args:
            loops: Loops, or a concept of each. By default, all the open ones.
            prefix: In a merge, the concept whose id starts so stays. By default, the one with most links does.
            why: The reason, for the history.

        Raises:
            EditError: If a concept is in no loop, or a loop is no longer as it was found.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample("clinical_with_loops.csv"))
            >>> workspace.accept_suggestions()
            >>> workspace.open_loops()
            []
        """
        with self._journal.step(why=why, kind=LOOP) as step:
            chosen = self.open_loops() if loops is None else loop_decisions.as_loops(step, loops)
            loop_decisions.accept_suggestions(step, chosen, prefix, why)

    def loop_report(self) -> pd.DataFrame:
        """List the decisions on loops that are in force, for the ontology's owners.

        Returns:
            A table with loop, decision, id, label, other_id, other_label, note, who and when. For a link, `id` is its
            child; for a merge, the concept that stayed.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample("clinical_with_loops.csv"))
            >>> workspace.accept_suggestions()
            >>> workspace.loop_report()["decision"].tolist()
            ['remove', 'remove', 'merge', 'remove']
        """
        return loop_decisions.report(self.log)

    @checked
    def repair(self, kind: str, findings: pd.DataFrame | None = None, why: str = "") -> None:
        """Repair findings of one kind, as one step.

        Args:
            kind: redundant_link removes the link, retired_parent moves the concept to its parent's replacement, and
                missing_link adds the link.
            findings: Rows of `model.findings(kind)`; by default, all. Of several, those that would touch a logical
                definition are left. A missing link is a guess, so it is repaired only on its own.
            why: The reason, for the history.

        Raises:
            UsageError: If this kind has no repair, or several missing links are given.
            EditError: If a finding no longer holds.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.add_link("Viral pneumonia", "Lung disease")
            >>> workspace.repair("redundant_link")
            >>> len(workspace.model.findings("redundant_link"))
            0
        """
        with self.step(why=why) as step:
            repairs.repair(step, self.model, kind, findings)

    # People's own words

    @checked
    def map_terms(self, terms: TermList | str | Iterable[str]) -> TermMap:
        """Map texts to concepts, following the decisions that were made in this workspace. Nothing is saved.

        Args:
            terms: What `read_terms` gives, or texts. A `TermList` is ranked again only when the ontology has changed.

        Returns:
            The texts as they stand now, with their `table`, `sure`, `waiting` and `candidates`.

        Raises:
            WrongTypeError: If one is not text.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.map_terms(["?asthma", "COPD", "copd"]).table[["text", "count", "match"]].values.tolist()
            [['COPD', 2, 'sure'], ['?asthma', 1, 'undecided']]
        """
        with self._journal.lock:
            return TermMap(self.model, terms, self.term_decisions())

    def term_decisions(self) -> pd.DataFrame:
        """List the decided texts. Each follows a concept that is merged, or retired with one replacement.

        Returns:
            A table with text, match, id, label, and a `reason` if the concept is no longer the one that was chosen.
            Where it has no single replacement, the match is undecided. The index is the text in small letters.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.decide_terms("flu in the lungs", "Influenza pneumonia")
            >>> workspace.merge_concepts("Viral pneumonia", "Influenza pneumonia")
            >>> workspace.term_decisions()["label"].tolist()
            ['Viral pneumonia']
        """
        with self._journal.current() as (draft, _):
            decisions, ontology = draft.decisions(TERM), draft.ontology()
        return term_decisions.standing(decisions, ontology)

    @checked
    def decide_terms(
        self, texts: str | Iterable[str], ids: str | Iterable[str] | None = None, match: Match = "exact", why: str = ""
    ) -> None:
        """Remember what texts mean, for every later table, as one step. Their case and blanks do not matter.

        Args:
            texts: One text, or several.
            ids: A concept for each, or one for all. Only an exact or broader match takes any.
            match: exact; broader, if the concept is broader than the text; no match; or undecided, which withdraws.
            why: The reason, for the history.

        Raises:
            UsageError: If the match is unknown, or the concepts do not go with it or with the texts.
            EditError: If a text is empty, or an id names no single live concept.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.decide_terms("left knee OA", "Osteoarthritis", "broader")
            >>> workspace.map_terms("Left knee  OA").table[["match", "label"]].values.tolist()
            [['broader', 'Osteoarthritis']]
        """
        with self._journal.step(why=why, kind=TERM) as step:
            term_decisions.decide(step, texts, ids, match)

    @checked
    def map_as_synonym(self, text: str, id: str, why: str = "") -> None:
        """Make a text an exact synonym of a concept, and decide that it means that concept, as one step.

        Args:
            text: The text.
            id: The concept.
            why: The reason, for the history.

        Raises:
            EditError: If the text is empty, or `id` names no single live concept.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.map_as_synonym("sugar diabetes", "Diabetes mellitus")
            >>> workspace.ontology.label("sugar diabetes")
            'Diabetes mellitus'
        """
        with self.step(why=why) as step:
            term_decisions.as_synonym(step, text, id)

    @checked
    def map_as_new_concept(
        self, text: str, parents: Iterable[str] | None = (), label: str | None = None, why: str = ""
    ) -> str:
        """Add a concept, and decide that a text means it, as one step.

        Args:
            text: The text.
            parents: The concepts that the new one is a kind of.
            label: Its name. By default, the text.
            why: The reason, for the history.

        Returns:
            Its id.

        Raises:
            EditError: If the text or the label is empty, or a parent names no single live concept.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> new = workspace.map_as_new_concept("measles pna", ["Viral pneumonia"], "Measles pneumonia")
            >>> workspace.term_decisions()["id"].tolist() == [new]
            True
        """
        with self.step(why=why) as step:
            return term_decisions.as_new_concept(step, text, parents, label)

    # Another ontology

    @checked
    def preview_merge(self, second: "SourceLike", mappings: pd.DataFrame | None = None, **options: Any) -> Merge:
        """Work out what `merge` would do, following the verdicts that were given in this workspace.

        Args:
            second: The ontology to merge in, or its path.
            mappings: A table such as `align` or `read_sssom` gives. By default, what `align` proposes.
            **options: Those of `Merge`: bridge, overrule, method, related_terms and only_matched.

        Returns:
            The preview, with its `mappings`, `set_aside`, `gained` and `merged`.

        Raises:
            UsageError: If the options belong to different kinds of merge.
            ReadError: If `second` cannot be read.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.preview_merge(osk.sample("ward.csv")).set_aside["child_label"].tolist()
            ['Pulmonary embolism']
        """
        return Merge(self.ontology, _as_ontology(second), mappings, verdicts=self.draft.decisions(MAPPING), **options)

    @checked
    def merge(
        self, second: "SourceLike | Merge", mappings: pd.DataFrame | None = None, why: str = "", **options: Any
    ) -> Merge:
        """Merge another ontology in, as one step. The links that it sets aside wait among `held_edits`.

        Args:
            second: The ontology or its path; or a preview, which is saved just as it is.
            mappings: As for `preview_merge`.
            why: The reason, for the history.
            **options: As for `preview_merge`.

        Returns:
            The merge that was saved.

        Raises:
            EditError: If the workspace has changed since the preview was made.
            UsageError: If the options belong to different kinds of merge.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> _ = workspace.merge(osk.sample("ward.csv"))
            >>> workspace.model.is_a("Ventilator-associated pneumonia", "Lung disease").tolist()
            [True]
        """
        if isinstance(second, Merge) and (mappings is not None or options):
            raise UsageError("A preview is saved as it is, and takes no further mappings or options.")
        merge = second if isinstance(second, Merge) else self.preview_merge(second, mappings, **options)
        _ = merge.merged  # worked out now, before the file is locked
        with self._journal.step(why=why, kind="merge") as step:
            merges.save(step, merge)
        return merge

    @checked
    def decide_mappings(self, mappings: pd.DataFrame, verdict: Verdict, why: str = "") -> None:
        """Remember a verdict on some mappings, for every later merge with their ontology.

        Args:
            mappings: Rows of a preview's `mappings`.
            verdict: accepted, rejected, or overruled, which also takes their links against this workspace's order.
            why: The reason, for the history.

        Raises:
            UsageError: If the verdict is unknown, or the rows lack their ids or labels.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> mappings = workspace.preview_merge(osk.sample("ward.csv")).mappings
            >>> workspace.decide_mappings(mappings[mappings["subject_label"] == "Asthma"], "rejected")
            >>> workspace.preview_merge(osk.sample("ward.csv")).mappings["verdict"].iloc[-1]
            'rejected'
        """
        with self._journal.step(why=why, kind=MAPPING) as step:
            merges.decide(step, mappings, verdict)

    @checked
    def redirect_mappings(self, mappings: pd.DataFrame, subject: str, why: str = "") -> None:
        """Reject some proposed matches, and decide that their objects are the same as another concept.

        Args:
            mappings: Rows of a preview's `mappings`.
            subject: The concept of this workspace that is meant.
            why: The reason, for the history.

        Raises:
            EditError: If `subject` names no single live concept.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> mappings = workspace.preview_merge(osk.sample("ward.csv")).mappings
            >>> workspace.redirect_mappings(mappings[mappings["object_label"] == "Anaemia"], "Iron deficiency anemia")
            >>> workspace.preview_merge(osk.sample("ward.csv")).merged.label("WARD:40")
            'Iron deficiency anemia'
        """
        with self._journal.step(why=why, kind=MAPPING) as step:
            merges.redirect(step, mappings, subject)

    # A new release

    @checked
    def upgrade(self, new_source: "SourceLike", why: str = "") -> Upgrade:
        """Move to a new release of the source and carry the local edits over, as one step.

        Where an edit does not fit, the release stands, and the edit waits among `held_edits`.

        Args:
            new_source: The new release, or its path.
            why: The reason, for the history.

        Returns:
            The fate of each edit (`edits`), and the `release_notes` and `new_loops`.

        Raises:
            ReadError: If the release cannot be read.
            EditError: If it is called inside a step that has other edits.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.rename("Gout", "Urate arthritis")
            >>> workspace.upgrade(osk.sample("clinical_with_loops.csv")).edits["status"].tolist()
            ['still applies']
        """
        source = _as_ontology(new_source)
        with self.step(f"Moved to the release {source.source.name}", why) as step:
            return upgrade.move_to(step, self._journal.log, self._journal.source, source)

    @checked
    def preview_upgrade(self, new_source: "SourceLike") -> Upgrade:
        """Work out what `upgrade` would do, and save nothing.

        Args:
            new_source: The new release, or its path.

        Returns:
            What `upgrade` would return.

        Raises:
            ReadError: If the release cannot be read.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> len(workspace.preview_upgrade(osk.sample("clinical_with_loops.csv")).new_loops)
            4
        """
        return self.plan(self.upgrade, _as_ontology(new_source)).result

    def held_edits(self) -> pd.DataFrame:
        """List what waits for `settle`: edits that did not fit a new release, and links that a merge set aside.

        Returns:
            A table with key, edit (its number in the history), id, label, status, reason, and `choices`: a dict of the
            ways to settle it, each with its meaning.

        Example:
            >>> old, new = (osk.read(pd.DataFrame({"id": ["1"], "label": [name]})) for name in ("Flu", "Influenza"))
            >>> workspace = osk.Workspace.create("ward.ordersketch", old)
            >>> workspace.rename("Flu", "Grippe")
            >>> _ = workspace.upgrade(new)
            >>> workspace.held_edits().loc[0, "choices"]
            {'edited': 'Keep mine', 'target': 'Follow the release'}
        """
        return settling.held_edits(self.draft, SIDES)

    @checked
    def settle(self, key: str, choice: settling.Choice, why: str = "") -> None:
        """Settle an edit that was held at a new release, or a link that a merge set aside.

        Args:
            key: Its key in `held_edits`.
            choice: One of its choices. edited makes the edit after all, and brings back any retired concept that it
                needs; target follows the release; replacement makes the edit on a retired concept's replacement; and
                merge joins two concepts of one name.
            why: The reason, for the history.

        Raises:
            EditError: If no such edit waits, or it has no such choice.

        Example:
            >>> old, new = (osk.read(pd.DataFrame({"id": ["1"], "label": [name]})) for name in ("Flu", "Influenza"))
            >>> workspace = osk.Workspace.create("ward.ordersketch", old)
            >>> workspace.rename("Flu", "Grippe")
            >>> _ = workspace.upgrade(new)
            >>> workspace.settle(workspace.held_edits()["key"][0], "edited")
            >>> workspace.ontology.label("1")
            'Grippe'
        """
        with self.step(why=why) as step:
            settling.settle(step, key, choice, SIDES)


SourceLike = Ontology | Workspace | str | PathLike[str]


def _as_ontology(source: SourceLike) -> Ontology:
    source = source.ontology if isinstance(source, Workspace) else source
    return source if isinstance(source, Ontology) else read(source)
