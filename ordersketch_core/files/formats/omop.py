"""OMOP's standardised vocabularies, as downloaded from Athena."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base import limits, progress
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import ReadError, UsageError
from ordersketch_core.base.notices import Notice
from ordersketch_core.base.phrasing import counted, some
from ordersketch_core.base.strings import TEXT, Texts, among, flags, texts
from ordersketch_core.files.file import File
from ordersketch_core.files.formats.release_rows import NUMBER, Release, as_ids, facts, relation_name
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.ontology.kinds import ALIAS, ANNOTATION, EXACT, IS_A, RELATION, REPLACED_BY
from ordersketch_core.ontology.ontology import Ontology

LANGUAGES = {"en": 4180186, "es": 4182511, "de": 4182504, "fr": 4180190, "zh": 4182948, "ko": 4175771}
_ANNOTATIONS = {
    "vocabulary_id": "vocabulary",
    "domain_id": "domain",
    "concept_class_id": "concept_class",
    "standard_concept": "standard_concept",
}
_CONCEPT = {
    "concept_id": NUMBER,
    **dict.fromkeys(["concept_name", "concept_code", "invalid_reason", *_ANNOTATIONS], TEXT),
}
_RELATIONSHIP = {
    "concept_id_1": NUMBER,
    "concept_id_2": NUMBER,
    "relationship_id": TEXT,
    "invalid_reason": TEXT,
}
_ANCESTRY = ("descendant_concept_id", "ancestor_concept_id", "min_levels_of_separation")
_SYNONYM = {"concept_id": NUMBER, "concept_synonym_name": TEXT, "language_concept_id": NUMBER}
_REPLACEMENTS = ("concept_replaced_by", "concept_same_as_to")
# Every relationship is stated in both directions. These are turned round, and then count once.
_REVERSES = {
    "subsumes": IS_A,
    "mapped_from": "maps_to",
    "concept_replaces": "concept_replaced_by",
    "concept_same_as_from": "concept_same_as_to",
    "concept_poss_eq_from": "concept_poss_eq_to",
}


def vocabularies(files: list[File]) -> dict[str, int]:
    """How many concepts each vocabulary has, retired ones included; the largest first."""
    file, counts = _needed(files, "CONCEPT"), Counter[str]()
    for table in Release("OMOP", [file]).tables(file, {"concept_id": NUMBER, "vocabulary_id": TEXT}):
        counts += _count(table)
    return dict(counts.most_common())


def read(files: list[File], options: ReadOptions) -> Ontology:
    concept_file, relationship_file = _needed(files, "CONCEPT"), _needed(files, "CONCEPT_RELATIONSHIP")
    synonym_files = _named(files, "CONCEPT_SYNONYM")
    ancestor_files = _named(files, "CONCEPT_ANCESTOR")
    kind_files = [] if ancestor_files else _named(files, "RELATIONSHIP")
    release = Release("OMOP", [concept_file, relationship_file, *synonym_files, *ancestor_files, *kind_files])
    language = _language(options.language)
    concepts, left_out = _concepts(release, concept_file, options.vocabularies)
    ids, labels = as_ids(concepts["concept_id"]), texts(concepts["concept_name"])
    kept = pd.Index(concepts["concept_id"].to_numpy())
    downward = {name for file in kind_files for name in _defining_ancestry(release, file)}
    pairs, found = _relationships(release, relationship_file, kept.unique(), left_out, downward)
    pairs += (direct for file in ancestor_files for direct in _direct_ancestors(release, file))
    links = _links(release, pairs, kept.unique(), left_out)
    if not ancestor_files + kind_files and pc.any(pc.equal(concepts["domain_id"], "Drug")).as_py():
        advice = "Drugs are not under their ingredients, since CONCEPT_ANCESTOR and RELATIONSHIP are both missing."
        release.notices.append(Notice(advice, "skipped"))

    first = ~kept.duplicated()
    index, first_labels = kept[first], labels.filter(first)
    for file in synonym_files:
        for table in release.tables(file, _SYNONYM):
            rows = index.get_indexer(table["concept_id"].to_numpy())
            wanted = (rows >= 0) & np.isin(table["language_concept_id"].to_numpy(), (language, 0))
            table = table.filter(wanted)
            table = table.filter(pc.not_equal(table["concept_synonym_name"], first_labels.take(rows[wanted])))
            found.append(facts(as_ids(table["concept_id"]), EXACT, table["concept_synonym_name"]))

    progress.report("Linking concepts")
    codes = pc.binary_join_element_wise(concepts["vocabulary_id"], concepts["concept_code"], pa.scalar(":", TEXT))
    found.append(facts(ids, ALIAS, codes))
    found += [facts(ids, ANNOTATION + name, concepts[column]) for column, name in _ANNOTATIONS.items()]
    return assemble(
        {"id": ids, "label": labels, "retired": _invalid(concepts)},
        links,
        pa.concat_tables(found),
        release.notices,
    )


def _concepts(release: Release, file: File, chosen: Sequence[str]) -> tuple[pa.Table, pd.Index]:
    """The concepts of the chosen vocabularies, and the ids of all the others."""
    chosen = [chosen] if isinstance(chosen, str) else chosen
    wanted = texts([name.strip().lower() for name in chosen])
    kept, left_out, counts = [], [], Counter[str]()
    for table in release.tables(file, _CONCEPT):
        counts += _count(table)
        keep = flags(pc.is_in(pc.utf8_lower(table["vocabulary_id"]), wanted)) | (not chosen)
        left_out.append(table["concept_id"].to_numpy()[~keep])
        kept.append(table.filter(keep))
        limits.check(sum(map(len, kept)), limits.CONCEPTS, "the number of concepts")
    if not counts:
        raise ReadError(file.name, "it holds no concepts.")
    present = {name.lower() for name in counts}
    if unknown := [f"“{name}”" for name in chosen if name.strip().lower() not in present]:
        raise UsageError(f"There is no vocabulary {some(unknown)} here, only {some(sorted(counts), most=200)}.")
    return pa.concat_tables(kept), pd.Index(np.concatenate(left_out)).unique()


def _relationships(
    release: Release, file: File, kept: pd.Index, left_out: pd.Index, downward: Set[str]
) -> tuple[list[Array], list[pa.Table]]:
    """Pairs of child and parent, and as facts the kept concepts' replacements and other relations.

    The `downward` relationships lead from a parent to its child, and stay relations too.
    """
    links, found = [], []
    for table in release.tables(file, _RELATIONSHIP):
        table = table.filter(~_invalid(table))
        stated = pc.dictionary_encode(texts(table["relationship_id"]))
        names = [relation_name(name) for name in stated.dictionary.to_pylist()]
        positions = stated.indices.to_numpy()  # of each row's relationship in `names`
        is_downward = np.isin(names, list(downward))[positions]
        turned = np.isin(names, list(_REVERSES))[positions]
        names = [_REVERSES.get(name, name) for name in names]
        ends = table["concept_id_1"].to_numpy(), table["concept_id_2"].to_numpy()
        sources, targets = np.where(turned, ends[::-1], ends)
        from_kept, to_left_out = kept.get_indexer(sources) >= 0, left_out.get_indexer(targets) >= 0
        is_link = np.isin(names, [IS_A])[positions]
        links.append(np.column_stack([sources, targets])[from_kept & is_link])
        links.append(np.column_stack(ends[::-1])[is_downward & (sources != targets)])
        # A standard concept maps to itself. A mapping or replacement is of use even in another vocabulary.
        may_leave = np.isin(names, ["maps_to", *_REPLACEMENTS])[positions]
        is_fact = from_kept & ~is_link & (sources != targets) & (may_leave | ~to_left_out)
        kinds = texts([REPLACED_BY if name in _REPLACEMENTS else RELATION + name for name in names])
        found.append(facts(as_ids(sources[is_fact]), kinds.take(positions[is_fact]), as_ids(targets[is_fact])))
    return links, found


def _defining_ancestry(release: Release, file: File) -> list[str]:
    table = pa.concat_tables(release.tables(file, {"relationship_id": TEXT, "defines_ancestry": NUMBER}))
    return [*map(relation_name, table["relationship_id"].filter(pc.equal(table["defines_ancestry"], 1)).to_pylist())]


def _direct_ancestors(release: Release, file: File) -> Iterator[Array]:
    """Pairs of child and parent. A step that is not hierarchical counts as no level."""
    for table in release.tables(file, dict.fromkeys(_ANCESTRY, NUMBER)):
        child, parent, levels = (table[name].to_numpy() for name in _ANCESTRY)
        yield np.column_stack([child, parent])[(levels <= 1) & (child != parent)]


def _links(release: Release, pairs: list[Array], kept: pd.Index, left_out: pd.Index) -> dict[str, Texts]:
    children, parents = pd.DataFrame(np.concatenate(pairs)).drop_duplicates().to_numpy().T
    from_kept, to_left_out = kept.get_indexer(children) >= 0, left_out.get_indexer(parents) >= 0
    is_dropped, is_kept = from_kept & to_left_out, from_kept & ~to_left_out
    if count := is_dropped.sum():
        sentence = f"{counted(count, 'link')} to vocabularies that were not chosen, left out."
        release.notices.append(Notice(sentence, "skipped", count, map(str, children[is_dropped][:5])))
    return {"child": as_ids(children[is_kept]), "parent": as_ids(parents[is_kept])}


def _invalid(table: pa.Table) -> Array:
    """Deleted or updated. Any other value, such as a database's NULL, means valid."""
    return among(pc.ascii_trim_whitespace(table["invalid_reason"]), ["D", "U", "d", "u"])


def _count(table: pa.Table) -> Counter[str]:
    return Counter({row["values"]: row["counts"] for row in pc.value_counts(table["vocabulary_id"]).to_pylist()})


def _language(language: str) -> int:
    code = language.strip().lower().replace("_", "-").partition("-")[0]
    if code not in LANGUAGES and not (code.isdecimal() and len(code) <= 18):
        known = ", ".join(LANGUAGES)
        raise UsageError(f"For OMOP, the language is one of {known} or a language_concept_id, not “{language}”.")
    return LANGUAGES.get(code) or int(code)


def _named(files: list[File], table: str) -> list[File]:
    names = [f"{table}.{ending}" for ending in ("CSV", "TSV", "TXT")]
    return [file for file in files if PurePosixPath(file.name).name.upper() in names]


def _needed(files: list[File], table: str) -> File:
    found = _named(files, table)
    if len(found) > 1:
        names = some([file.name for file in found])
        raise ReadError("OMOP", f"there are several downloads here ({names}). Open one.")
    if not found:
        raise ReadError("OMOP", f"its file {table}.csv is missing. Open the whole zip or folder from Athena.")
    return found[0]
