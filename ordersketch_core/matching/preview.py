"""A merge from start to end: propose the mappings, apply a person's verdicts, and join the concepts."""

from collections.abc import Collection, Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from ordersketch_core.base.arguments import checked
from ordersketch_core.base.errors import UsageError
from ordersketch_core.matching.align import align
from ordersketch_core.matching.joins import EXACT_MATCH, Joins, Pair, concept_rows, with_ids
from ordersketch_core.matching.merge import merge_joins
from ordersketch_core.matching.related_terms import add_related_terms
from ordersketch_core.matching.verdicts import Verdict, reviewed
from ordersketch_core.ontology.ontology import Ontology


class Merge:
    """What merging two ontologies would give. Each part is worked out when it is first asked for.

    Args:
        first: The ontology whose ids, labels and order are kept.
        second: The ontology to merge into it.
        mappings: A table such as `align` or `read_sssom` gives. By default, what `align` proposes.
        bridge: A third ontology that helps to propose the mappings.
        overrule: Pairs of a subject and an object to join even if they disagree with first's order.
        related_terms: Join nothing, and only borrow second's terms, as `add_related_terms` does.
        only_matched: With `related_terms`, keep only the concepts that gain terms.
        verdicts: A person's verdicts on the mappings. `Workspace.preview_merge` passes its own.

    Raises:
        UsageError: If the arguments belong to different kinds of merge, or the mappings lack a column.

    Example:
        >>> merge = osk.Merge(osk.read(osk.sample()), osk.read(osk.sample("ward.csv")))
        >>> merge.held_back["subject_label"].tolist()
        ['Pulmonary embolism']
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
        related_terms: bool = False,
        only_matched: bool = False,
        verdicts: Mapping[str, Verdict | None] | None = None,
    ) -> None:
        self.first, self.second = first, second
        self.related_terms, self.only_matched = related_terms, only_matched
        self._given, self._bridge, self._overrule, self._verdicts = mappings, bridge, list(overrule), verdicts
        if related_terms and (mappings is not None or bridge is not None or self._overrule):
            raise UsageError("Borrowing terms joins no concepts, so it takes no mappings, bridge or pairs to overrule.")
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
        return mappings.assign(verdict="") if self._verdicts is None else reviewed(mappings, self._verdicts)

    @property
    def held_back(self) -> pd.DataFrame:
        """The mappings that are not joined because they disagree with first's order, as from `check_mappings`."""
        return self._joins.held_back

    @cached_property
    def merged(self) -> Ontology:
        """The result. Its `notices` say how many concepts were joined."""
        if self.related_terms:
            return add_related_terms(self.first, self.second, only_matched=self.only_matched)
        return merge_joins(self._joins)

    @cached_property
    def _joins(self) -> Joins:
        overruled = self.mappings[self.mappings["verdict"] == "overruled"]
        pairs = [*self._overrule, *zip(overruled["subject_id"], overruled["object_id"], strict=True)]
        return Joins(self.first, self.second, self.mappings, pairs)

    def _completed(self, mappings: pd.DataFrame) -> pd.DataFrame:
        """With the columns that a table of mere pairs lacks."""
        defaults: dict[str, object] = {"predicate_id": EXACT_MATCH, "mapping_justification": "", "confidence": np.nan}
        for side, ontology in (("subject", self.first), ("object", self.second)):
            if f"{side}_label" not in mappings:
                labels = ontology.labels.take(concept_rows(ontology, mappings[f"{side}_id"]))
                defaults[f"{side}_label"] = labels.to_pandas().array
        return mappings.assign(**{name: value for name, value in defaults.items() if name not in mappings})
