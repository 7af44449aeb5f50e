"""A merge from start to end: propose the mappings, apply a person's verdicts, and join the concepts."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from ordersketch_core.base.arguments import checked
from ordersketch_core.base.errors import UsageError
from ordersketch_core.base.phrasing import listed
from ordersketch_core.base.strings import texts
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.matching.align import align
from ordersketch_core.matching.gains import gains
from ordersketch_core.matching.joins import EXACT_MATCH, Joins, Pair, concept_rows, with_ids
from ordersketch_core.matching.merge import merge_joins, with_links_to, with_terms_of
from ordersketch_core.matching.related_terms import add_related_terms
from ordersketch_core.matching.verdicts import Verdict, reviewed
from ordersketch_core.ontology.differences import compare
from ordersketch_core.ontology.kinds import SYNONYM
from ordersketch_core.ontology.ontology import Ontology

Method = Literal["join", "link", "terms"]
_METHODS = {"join": merge_joins, "link": with_links_to, "terms": with_terms_of}


class Merge:
    """What merging two ontologies would give. Each part is worked out when it is first asked for.

    Args:
        first: The ontology whose ids, labels and order are kept.
        second: The ontology to merge into it.
        mappings: A table such as `align` or `read_sssom` gives. By default, what `align` proposes.
        bridge: A third ontology that helps to propose the mappings.
        overrule: Pairs of a subject and an object whose links are all taken, whatever they imply.
        method: join makes each match one concept, and adds second's other concepts. link only lets the matched concepts
            answer to second's ids, and terms only lends them second's terms.
        related_terms: Use no mappings, and borrow terms by the paper's rule, as `add_related_terms` does.
        only_matched: With `related_terms`, keep only the concepts that gain terms.
        verdicts: A person's verdicts on the mappings. `Workspace.preview_merge` passes its own.

    Raises:
        UsageError: If the arguments belong to different kinds of merge, or the mappings lack a column.

    Example:
        >>> merge = osk.Merge(osk.read(osk.sample()), osk.read(osk.sample("ward.csv")))
        >>> merge.set_aside[["child_label", "parent_label"]].values.tolist()
        [['Pulmonary embolism', 'Heart disease']]
        >>> len(merge.merged) > len(merge.first)
        True
    """

    @checked
    def __init__(
        self,
        first: Ontology,
        second: Ontology,
        mappings: pd.DataFrame | None = None,
        *,
        bridge: Ontology | None = None,
        overrule: Collection[Pair] = (),
        method: Method = "join",
        related_terms: bool = False,
        only_matched: bool = False,
        verdicts: Mapping[str, Verdict | None] | None = None,
    ) -> None:
        self.first, self.second = first, second
        self.method, self.related_terms, self.only_matched = method, related_terms, only_matched
        self._given, self._bridge, self._overrule, self._verdicts = mappings, bridge, list(overrule), verdicts
        if method not in _METHODS:
            raise UsageError(f"The method is {listed(list(_METHODS), conjunction='or')}.")
        if related_terms and (mappings is not None or bridge is not None or self._overrule or method != "join"):
            raise UsageError(
                "The paper's merge joins no concepts, so it takes no mappings, bridge, overrule or method."
            )
        if only_matched and not related_terms:
            raise UsageError("Only a merge that borrows terms can keep the matched concepts alone.")
        if mappings is not None:
            self._given = with_ids(mappings, first, second)
        elif related_terms:
            self._given = pd.DataFrame(columns=["subject_id", "object_id"], dtype="str")

    def __repr__(self) -> str:
        return f"<Merge of {self.second.source.name!r} into {self.first.source.name!r}>"

    @cached_property
    def mappings(self) -> pd.DataFrame:
        """The mappings in SSSOM's columns, each with a person's `verdict`, which is empty if there is none."""
        mappings = align(self.first, self.second, self._bridge) if self._given is None else self._completed(self._given)
        return (
            mappings.assign(verdict="")
            if self._verdicts is None
            else reviewed(mappings, self._verdicts, self.first, self.second)
        )

    @property
    def match_count(self) -> int:
        """How many of second's concepts are taken to be one of first's."""
        return self._joins.count

    @property
    def disagreeing(self) -> pd.DataFrame:
        """The mappings that disagree with first's order, as from `check_mappings`."""
        return self._joins.disagreeing

    @property
    def set_aside(self) -> pd.DataFrame:
        """Second's links that a join leaves out: child_id, child_label, parent_id, parent_label, reason and chain."""
        return self._joins.set_aside if self.method == "join" else self._joins.set_aside[:0]

    @property
    def gaining(self) -> pd.DataFrame:
        """First's concepts that gain broader concepts: id, label, and the `count` of those. The most come first."""
        return self._gains[0]

    @property
    def gained(self) -> pd.DataFrame:
        """Those broader concepts: id, label, and the `count` of first's concepts that gain each. The most first."""
        return self._gains[1]

    @cached_property
    def added_terms(self) -> pd.DataFrame:
        """The terms that first's concepts gain: id, label, term and scope."""
        facts = compare(self.first, self.merged).added_facts.to_pandas()
        rows = self.first.rows(texts(facts["concept"]))
        is_term = (rows >= 0) & facts["kind"].str.startswith(SYNONYM).to_numpy(bool)
        terms, scopes = facts["value"][is_term], facts["kind"][is_term].str.removeprefix(SYNONYM)
        return self.first.describe(rows[is_term], term=texts(terms), scope=texts(scopes))

    @cached_property
    def _gains(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        return gains(Hierarchy(self.first), Hierarchy(self.merged))

    @cached_property
    def merged(self) -> Ontology:
        """The result. Its `notices` say how many concepts were joined."""
        if self.related_terms:
            return add_related_terms(self.first, self.second, only_matched=self.only_matched)
        return _METHODS[self.method](self._joins)

    @cached_property
    def _joins(self) -> Joins:
        overruled = self.mappings[self.mappings["verdict"] == "overruled"]
        pairs = [*self._overrule, *zip(overruled["subject_id"], overruled["object_id"], strict=True)]
        return Joins(self.first, self.second, self.mappings, pairs)

    def _completed(self, mappings: pd.DataFrame) -> pd.DataFrame:
        """With the columns that a table of mere pairs lacks."""
        defaults: dict[str, object] = {
            "predicate_id": EXACT_MATCH,
            "mapping_justification": "",
            "confidence": np.nan,
            "comment": "",
        }
        for side, ontology in (("subject", self.first), ("object", self.second)):
            if f"{side}_label" not in mappings:
                labels = ontology.labels.take(concept_rows(ontology, mappings[f"{side}_id"]))
                defaults[f"{side}_label"] = labels.to_pandas().array
        return mappings.assign(**{name: value for name, value in defaults.items() if name not in mappings})
