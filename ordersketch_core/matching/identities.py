"""The ids that the second ontology's concepts have in a merge."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import join
from ordersketch_core.base.strings import StringIndex, Texts, among, flags, hashes, joined, texts
from ordersketch_core.matching.term_keys import are_unnamed, scoped_keys
from ordersketch_core.ontology.assembly import assemble, with_column
from ordersketch_core.ontology.kinds import ALIAS, DISJOINT, EXACT, LOGICAL, RELATION
from ordersketch_core.ontology.logic_columns import mentions, of_kinds
from ordersketch_core.ontology.ontology import Ontology


class _Ids:
    """An ontology's ids and then its aliases, each with its concept and its origin."""

    def __init__(self, ontology: Ontology) -> None:
        aliases = ontology.facts(ALIAS, retired=True)
        self.written = pa.concat_arrays([ontology.ids, texts(aliases["value"])])
        self.concept = np.append(np.arange(len(ontology.ids)), aliases["concept"].to_numpy())
        self.origin = pa.concat_arrays([texts(table["origin"]) for table in (ontology.concept_table, aliases)])


class Identities:
    """Where first uses one of second's ids for something else, second's gets a prefix made of its `name`."""

    def __init__(self, first: Ontology, second: Ontology) -> None:
        self._first, self._second, self._ours, self._theirs = first, second, _Ids(first), _Ids(second)
        self.name = second.source.name + (" (2)" if second.source.name == first.source.name else "")
        self._stem = ("".join(filter(str.isalnum, self.name.rpartition(".")[0] or self.name)) or "second") + ":"
        # The ids of first that are one of second's, as it is or as an earlier merge kept it apart.
        prefixed = np.flatnonzero(flags(pc.match_substring(self._ours.written, self._stem)))
        bare = pc.replace_substring_regex(self._ours.written.take(prefixed), f"^x*{self._stem}", "")
        here, self._there = join(hashes(pa.concat_arrays([self._ours.written, bare])), hashes(self._theirs.written))
        self._here = np.append(np.arange(len(self._ours.written)), prefixed)[here]

    def merged_before(self) -> tuple[Array, Array]:
        """The rows, in first and in second, of the concepts that came with an earlier merge of this ontology."""
        first, second = self._first, self._second
        is_id = self._there < len(second.ids)
        here, objects = self._here[is_id], self._there[is_id]
        subjects = self._ours.concept[here]
        has_come = among(self._ours.origin.take(here), [self.name, second.source.name]) | (objects >= len(second))
        has_come &= (objects < len(second)) | (subjects >= len(first))
        subjects, objects = subjects[has_come], objects[has_come]
        # Another file may have had this one's name, and its own use for the ids.
        labels, synonyms = second.labels.take(objects), first.facts(EXACT, retired=True)
        synonyms = synonyms.filter(np.isin(synonyms["concept"].to_numpy(), subjects))
        known = scoped_keys(synonyms["concept"].to_numpy(), hashes(texts(synonyms["value"])).view(np.int64))
        is_named = np.isin(scoped_keys(subjects, hashes(labels).view(np.int64)), known)
        is_named |= flags(pc.equal(labels, first.labels.take(subjects))) | are_unnamed(second)[objects]
        # If most agree, it is the same file, and the others have been renamed on one side.
        is_live = objects < len(second)
        is_same = is_named | is_live & (2 * is_named[is_live].sum() > is_live.sum())
        return subjects[is_same], objects[is_same]

    def spelling(self, partner: Array) -> "Spelling":
        """`partner` has for each of second's concepts the row in first that it joins, or -1."""
        is_same = self._ours.concept[self._here] == partner[self._theirs.concept[self._there]]
        known = self._theirs.written.take(self._there[is_same]), self._ours.written.take(self._here[is_same])
        # A bare id that first only points at is no sign that it means second's concept; a CURIE is.
        facts = self._first.fact_table
        targets = mentions(facts.filter(of_kinds(facts, RELATION, LOGICAL, DISJOINT)))[1]
        taken = StringIndex(
            pa.concat_arrays([self._ours.written, targets.filter(pc.invert(pc.match_substring(targets, ":")))])
        )
        colliding = self._theirs.written.filter(
            (taken.find(self._theirs.written) >= 0) & ~among(self._theirs.written, known[0])
        )
        prefix, used = self._stem, StringIndex(self._theirs.written)
        while any((index.find(joined(prefix, colliding)) >= 0).any() for index in (taken, used)):
            prefix = "x" + prefix
        return Spelling(taken, prefix, *known)


def with_retirements(first: Ontology, second: Ontology) -> tuple[Ontology, Texts]:
    """Second without reviving what first has retired since an earlier merge; and the ids of those concepts."""
    if len(first.ids) == len(first):
        return second, texts([])
    subjects, objects = Identities(first, second).merged_before()
    is_gone = np.isin(np.arange(len(second.ids)), objects[(subjects >= len(first)) & (objects < len(second))])
    if not is_gone.any():
        return second, texts([])
    concepts = with_column(second.concept_table, "retired", pa.array(is_gone | flags(second.concept_table["retired"])))
    links = second.link_table
    links = links.filter(~is_gone[links["child"].to_numpy()] & ~is_gone[links["parent"].to_numpy()])
    facts = second.fact_table.filter(~is_gone[second.fact_table["concept"].to_numpy()])
    rest = assemble(concepts, second.by_id(links), second.by_id(facts))
    return replace(rest, source=second.source), second.ids.filter(is_gone)


class Spelling:
    """Writes second's ids and aliases so that they stay apart from first's."""

    def __init__(self, taken: StringIndex, prefix: str, known: Texts, known_as: Texts) -> None:
        self.prefix, self._taken, self._known, self._known_as = prefix, taken, known, known_as

    def __call__(self, ids: Texts) -> Texts:
        apart = pc.if_else(self._taken.find(ids) >= 0, joined(self.prefix, ids), ids)
        return pc.coalesce(self._known_as.take(pc.index_in(ids, self._known)), apart)
