"""SNOMED CT's descriptions as labels, synonyms, semantic tags and definitions, in the user's dialect."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base import progress
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import UsageError
from ordersketch_core.base.kernels import in_parallel
from ordersketch_core.base.notices import Notice, listing
from ordersketch_core.base.phrasing import counted, some
from ordersketch_core.base.strings import Texts, flags, texts
from ordersketch_core.files.formats.release_rows import facts
from ordersketch_core.files.formats.rf2.components import Components
from ordersketch_core.ontology.assembly import distinct_rows
from ordersketch_core.ontology.kinds import ANNOTATION, EXACT

FULL_NAME, SYNONYM, DEFINITION = 900000000000003001, 900000000000013009, 900000000000550004
PREFERRED, ACCEPTABLE = 900000000000548007, 900000000000549004
DIALECTS = {"en-US": 900000000000509007, "en-GB": 900000000000508004}
_UNRANKED = np.iinfo(np.int16).max  # worse than the rank of any language refset


def wording(components: Components, index: pd.Index, ids: Texts, language: str) -> tuple[Texts, Texts, list[pa.Table]]:
    """Each concept's label and definition, and the facts that hold its other terms and its tag."""
    descriptions = pa.concat_tables([components.active("Description"), components.active("TextDefinition")])
    descriptions = distinct_rows(descriptions, descriptions["id"].to_numpy(), ["id"])  # one may be in both files
    members = components.active("Language")
    progress.report("Choosing labels")
    if not len(members):
        components.notices.append(
            Notice("The release has no language refset, so labels are fully specified names.", "assumed")
        )
    accepted, preferred, wanted_count = _ranks(descriptions, members, language)
    owners = _positions(descriptions["conceptId"].to_numpy(), index)
    types, terms = descriptions["typeId"].to_numpy(), texts(descriptions["term"])

    def best(type: int, ranks: Array, among: Array | bool = True) -> Array:
        """For each concept, its description of this type with the lowest rank, or -1."""
        rows = np.flatnonzero((types == type) & (owners >= 0) & among)
        # A key has the rank in its high half and the row in its low half, where all ones reads as -1.
        keys = np.full(len(ids), (_UNRANKED + 1) << 32 | 0xFFFFFFFF)
        np.minimum.at(keys, owners[rows], ranks[rows].astype(np.int64) << 32 | rows)
        return keys.astype(np.int32)

    def terms_at(rows: Array) -> Texts:
        return texts(terms.take(pa.array(rows, mask=rows < 0)))

    names, tags = _without_tags(terms_at(best(FULL_NAME, preferred)))
    label_rows = best(SYNONYM, preferred, preferred < _UNRANKED)
    nameless = (label_rows < 0) & flags(pc.equal(names, ""))
    if nameless.any():
        label_rows[nameless] = best(SYNONYM, accepted)[nameless]
    labels = pc.if_else(label_rows < 0, names, terms_at(label_rows))
    if len(unnamed := ids.filter(pc.equal(labels, ""))):
        what = f"{counted(len(unnamed), 'concept')} with no description, as when a file is incomplete:"
        components.notices.append(listing(what, "assumed", unnamed[:5].to_pylist(), len(unnamed)))

    # A concept that the dialect does not cover takes its synonyms from where it took its label.
    label_ranks = np.append(preferred, _UNRANKED)[label_rows]
    worst_rank = np.append(np.maximum(label_ranks, wanted_count - 1), -1)  # the last is for unknown concepts
    synonyms = np.flatnonzero((types == SYNONYM) & (accepted <= worst_rank[owners]))
    synonyms = synonyms[synonyms != label_rows[owners[synonyms]]]
    other_names = pc.not_equal(names, labels)
    found = [
        facts(ids.take(owners[synonyms]), EXACT, terms.take(synonyms)),
        facts(ids.filter(other_names), EXACT, names.filter(other_names)),
        facts(ids, ANNOTATION + "semantic_tag", tags),
    ]
    return labels, terms_at(best(DEFINITION, preferred)), found


def _ranks(descriptions: pa.Table, members: pa.Table, language: str) -> tuple[Array, Array, int]:
    """For each description, the best rank of a language refset that accepts it, and of one that prefers it.

    The refsets of the user's language rank first, from 0. The third result is how many of those there are.
    """
    numbers = descriptions["id"].to_numpy()
    rows = _positions(members["referencedComponentId"].to_numpy(), pd.Index(numbers))
    positions, refsets = pd.factorize(members["refsetId"].to_numpy())
    codes = pc.dictionary_encode(texts(descriptions["languageCode"]))
    languages = [code.strip().lower() for code in codes.dictionary.to_pylist()]
    known = rows >= 0
    rows, positions = rows[known], positions[known]
    usage = pd.Series(positions * len(languages) + codes.indices.to_numpy()[rows]).value_counts()
    spoken: dict[int, str] = {}  # each refset's main language, largest refset first
    for pair in usage.index:
        spoken.setdefault(int(refsets[pair // len(languages)]), languages[pair % len(languages)])

    wanted = _wanted_refsets(spoken, language)
    order = dict.fromkeys([*wanted, *DIALECTS.values(), *spoken])
    ranks = pd.Index(list(order)).get_indexer(refsets).astype(np.int16)[positions]
    accepted, preferred = np.full((2, len(numbers)), _UNRANKED, np.int16)
    prefers = members["acceptabilityId"].to_numpy()[known] == PREFERRED
    np.minimum.at(accepted, rows, ranks)
    np.minimum.at(preferred, rows[prefers], ranks[prefers])
    return accepted, preferred, len(wanted)


def _positions(ids: Array, index: pd.Index) -> Array:
    """``index.get_indexer(ids)`` on all cores."""
    index.get_indexer(ids[:1])  # it builds its table at the first question, which the threads must not race for
    return np.concatenate(in_parallel(lambda part: index.get_indexer(ids[part]), len(ids)))


def _wanted_refsets(spoken: dict[int, str], language: str) -> list[int]:
    code, _, region = language.strip().lower().replace("_", "-").partition("-")
    dialect = DIALECTS.get(f"{code}-{'GB' if region == 'uk' else region.upper()}")
    named = [refset for refset in spoken if refset == dialect or str(refset) == code]
    by_language = [refset for refset in dict.fromkeys([*DIALECTS.values(), *spoken]) if spoken.get(refset) == code]
    if region and code == "en" and not dialect:  # such as en-AU: the national refset comes first
        by_language.sort(key=lambda refset: refset in DIALECTS.values())
    if not (named or by_language or code == "en"):
        names = {refset: name for name, refset in DIALECTS.items()}
        present = [f"{names.get(refset, code)} ({refset})" for refset, code in spoken.items()]
        raise UsageError(
            f"This release has no language “{language}”. It has {some(present, most=20) or 'no language refset'}."
        )
    return named or by_language


def _without_tags(full_names: Texts) -> tuple[Texts, Texts]:
    """Each fully specified name without its last brackets, and what they hold."""
    parts = pc.split_pattern(full_names, " (", max_splits=1, reverse=True)
    offsets = parts.offsets.to_numpy()
    tagged = flags(pc.ends_with(full_names, ")")) & (np.diff(offsets) == 2)
    tags = parts.values.take(pa.array(offsets[1:] - 1, mask=~tagged))
    names = pc.if_else(tagged, parts.values.take(offsets[:-1]), full_names)
    return names, texts(pc.utf8_slice_codeunits(tags, 0, -1))
