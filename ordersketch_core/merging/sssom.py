"""Mapping tables as SSSOM TSV (https://w3id.org/sssom), in which every id must be a declared CURIE."""

import codecs
import hashlib
import re
from urllib.parse import quote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import yaml

from ordersketch_core.arrays import Array
from ordersketch_core.arrays.strings import StringIndex, Texts, flags, joined, texts
from ordersketch_core.errors import ReadError, UsageError, some
from ordersketch_core.formats.decoding import utf8
from ordersketch_core.formats.files import File, file_from_bytes
from ordersketch_core.formats.iris import OBO, OURS, to_ids
from ordersketch_core.formats.table.delimited import csv_bytes
from ordersketch_core.formats.table.loading import read_rows
from ordersketch_core.formats.table.workbook import SIGNATURES
from ordersketch_core.ontology import XREF, Ontology

COLUMNS = [
    "subject_id",
    "subject_label",
    "predicate_id",
    "predicate_modifier",
    "object_id",
    "object_label",
    "mapping_justification",
    "confidence",
    "comment",
]

_TRIPLE = ["subject_id", "predicate_id", "object_id"]
_UNSPECIFIED = "semapv:UnspecifiedMatching"
_OUR_PREFIX = "ordersketch"  # for ids that are neither CURIEs nor IRIs
_NAMESPACES = {
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "sssom": "https://w3id.org/sssom/",
    "oboInOwl": "http://www.geneontology.org/formats/oboInOwl#",
    "MESH": "http://id.nlm.nih.gov/mesh/",
    "SCTID": "http://snomed.info/id/",
    "ICD10CM": "http://purl.bioontology.org/ontology/ICD10CM/",
    _OUR_PREFIX: OURS + "id:",
}
# Releases whose ids are bare codes: the prefix to write, then others that are in use.
_CODE_PREFIXES = {
    "mesh": ["MESH", "MSH"],
    "rf2": ["SCTID", "SNOMED", "SNOMEDCT", "SNOMEDCT_US", "SCT"],
    "icd10cm": ["ICD10CM"],
}
_INVERSES = {"skos:broadMatch": "skos:narrowMatch", "rdfs:subClassOf": "sssom:superClassOf"}
_INVERSES |= {inverse: predicate for predicate, inverse in _INVERSES.items()}
_SYMMETRIC = ["skos:exactMatch", "skos:closeMatch", "skos:relatedMatch", "owl:equivalentClass", "owl:sameAs"]
_PREDICATES = {
    spelling.lower(): predicate
    for predicate in (*_SYMMETRIC, *_INVERSES)
    for prefix, name in [predicate.split(":")]
    for spelling in (predicate, name, _NAMESPACES[prefix] + name)
}
_LOCAL = "[A-Za-z0-9_][A-Za-z0-9_.-]*"
_CURIE = rf"^(?P<prefix>[A-Za-z][A-Za-z0-9_.-]*):(?P<local>{_LOCAL})$"
_IRI = rf"^(?P<prefix>https?://[A-Za-z0-9_.~:/%?=&-]+[/#=])(?P<local>{_LOCAL})$"


def sssom_bytes(mappings: pd.DataFrame, first: Ontology, second: Ontology) -> bytes:
    """The mappings, whose subjects are of `first`, as a file that `read_sssom` reads back."""
    if missing := [name for name in _TRIPLE if name not in mappings]:
        raise UsageError(f"The mappings have no column {some(missing)}.")
    table, namespaces = mappings.reindex(columns=COLUMNS), dict(_NAMESPACES)
    for name in set(COLUMNS) - {"confidence"}:
        table[name] = table[name].astype("str").fillna("").str.replace(r"[\r\n]+", " ", regex=True)
    for name, ontology in (("subject_id", first), ("object_id", second)):
        ids = _cited(texts(mappings[name].astype("str")), ontology)
        table[name] = _curies(ids, namespaces).to_pandas().array
    table["predicate_id"] = _curies(texts(table["predicate_id"]), namespaces).to_pandas().array
    table["mapping_justification"] = table["mapping_justification"].replace("", _UNSPECIFIED)
    table = table.drop_duplicates([*_TRIPLE, "predicate_modifier", "mapping_justification"])
    if not (table["predicate_modifier"] != "").any():
        table = table.drop(columns="predicate_modifier")
    body = csv_bytes(table, "\t").removeprefix(codecs.BOM_UTF8)  # which SSSOM forbids

    cited = pd.concat([table[name] for name in (*_TRIPLE, "mapping_justification")])
    used = set(cited.str.replace(":.*", "", regex=True).unique())
    metadata = {
        "curie_map": {prefix: namespace for prefix, namespace in namespaces.items() if prefix in used},
        "mapping_set_id": _NAMESPACES["sssom"] + "mappings/" + hashlib.sha256(body).hexdigest()[:32],
        "license": _NAMESPACES["sssom"] + "license/unspecified",
    }
    return "".join(f"#{line}\n" for line in yaml.safe_dump(metadata).splitlines()).encode() + body


def read_sssom(file: File, first: Ontology, second: Ontology) -> pd.DataFrame:
    """A file's mappings in `COLUMNS`, with the ontologies' own ids and labels, and subjects from `first`.

    An id that its ontology lacks stays as it is written, and a confidence that is not stated is NaN.
    """
    table, namespaces = _read_table(file)
    subjects, objects = (_spellings(texts(table[name]), namespaces) for name in ("subject_id", "object_id"))
    forward = _known(subjects, first), _known(objects, second)
    backward = _known(objects, first), _known(subjects, second)
    fit, turned_fit = (sum(flags(pc.not_equal(ids, "")).astype(int) for ids in ends) for ends in (forward, backward))
    if len(table) and np.maximum(fit, turned_fit).max() < 2:
        raise ReadError(
            file.name,
            f"no row joins a concept of {first.source.name} to one of {second.source.name}. "
            f"The first joins {table['subject_id'][0]} to {table['object_id'][0]}.",
        )
    # Where both ways fit alike, as when the two share ids, a row goes with the rest of the file.
    turned = np.where(fit == turned_fit, np.sum(turned_fit) > np.sum(fit), turned_fit > fit)
    for one, other in (("subject_id", "object_id"), ("subject_label", "object_label")):
        table[one], table[other] = (
            table[one].mask(turned, table[other]),
            table[other].mask(turned, table[one]),
        )
    table["predicate_id"] = table["predicate_id"].mask(turned, table["predicate_id"].replace(_INVERSES))
    for side, ahead, behind in zip(("subject", "object"), forward, backward, strict=True):
        known = pc.if_else(turned, behind, ahead).to_pandas()
        table[f"{side}_id"] = known.where(known != "", table[f"{side}_id"])
    return _with_concepts(_with_concepts(table, "subject", first), "object", second)


def _descriptors(ontology: Ontology) -> pa.Table:
    """Each MeSH tree position (concept) beside its descriptor's CURIE (value); empty for other ontologies."""
    xrefs = ontology.facts(XREF) if ontology.source.format == "mesh" else ontology.fact_table[:0]
    return ontology.by_id(xrefs.filter(pc.and_(pc.starts_with(xrefs["value"], "MESH:"), pc.equal(xrefs["origin"], ""))))


def _cited(ids: Texts, ontology: Ontology) -> Texts:
    """Ids as the rest of the world knows them."""
    descriptors = _descriptors(ontology)
    ids = texts(pc.coalesce(descriptors["value"].take(pc.index_in(ids, texts(descriptors["concept"]))), ids))
    if prefixes := _CODE_PREFIXES.get(ontology.source.format):
        return pc.replace_substring_regex(ids, r"^([A-Z]?[0-9][0-9A-Z.-]*)$", prefixes[0] + r":\1")
    return ids


def _curies(ids: Texts, namespaces: dict[str, str]) -> Texts:
    """A CURIE for any id. New prefixes are added to `namespaces`."""
    parts = pc.coalesce(pc.extract_regex(ids, _CURIE), pc.extract_regex(ids, _IRI))
    starts, prefixes = pc.struct_field(parts, "prefix").dictionary_encode(), []
    for start in starts.dictionary.to_pylist():
        if "/" not in start:
            namespaces.setdefault(start, f"{OBO}{start}_")
            prefixes.append(None if start == _OUR_PREFIX or start.startswith("iri.") else start)
        else:
            known = (prefix for prefix, namespace in namespaces.items() if namespace == start)
            prefixes.append(prefix := next(known, f"iri.{len(namespaces) - len(_NAMESPACES) + 1}"))
            namespaces[prefix] = start
    curies = joined(pa.array(prefixes, ids.type).take(starts.indices), ":", pc.struct_field(parts, "local"))
    odd = pc.equal(curies, "")
    quoted = [f"{_OUR_PREFIX}:{quote(id, safe='')}" for id in ids.filter(odd).to_pylist()]
    return pc.replace_with_mask(curies, odd, texts(quoted))


def _read_table(file: File) -> tuple[pd.DataFrame, dict[str, str]]:
    """The rows in `COLUMNS`, and the namespace of each prefix."""
    metadata, body = _split_metadata(file)
    rows, numbers, notices = read_rows(body, COLUMNS)
    if any("left out" in notice for notice in notices):
        raise ReadError(file.name, notices[0].replace(", left out", ""))
    table = rows.to_pandas().reindex(columns=COLUMNS).astype("str").fillna("")
    for name, default in (("predicate_id", ""), ("mapping_justification", _UNSPECIFIED)):
        table[name] = table[name].replace("", stated if isinstance(stated := metadata.get(name), str) else default)

    def refuse(wrong: Array, cause: str) -> None:
        if wrong.any():
            raise ReadError(file.name, cause, f"row {numbers[np.argmax(wrong)]}")

    for name in _TRIPLE:
        if name not in rows.column_names and name not in metadata:
            raise ReadError(file.name, f"it has no column {name}, so it is not a table of SSSOM mappings.")
        refuse(table[name] == "", f"{name} is empty.")
    table["predicate_id"] = (
        table["predicate_id"].str.lower().map(_PREDICATES).fillna(table["predicate_id"]).astype("str")
    )
    for name in ("predicate_modifier", "confidence"):  # as R and pandas write an empty cell
        table[name] = table[name].mask(table[name].str.lower().isin(["na", "n/a", "nan"]), "")
    table["predicate_modifier"] = table["predicate_modifier"].str.capitalize()
    refuse(~table["predicate_modifier"].isin(["", "Not"]), "predicate_modifier must be “Not” or empty.")
    written = table["confidence"].str.replace(",", ".")
    confidence = pd.to_numeric(written.str.rstrip("% "), errors="coerce") / np.where(written.str.endswith("%"), 100, 1)
    refuse((written != "") & ~confidence.between(0, 1), "confidence must be a number from 0 to 1.")

    declared = stated if isinstance(stated := metadata.get("curie_map"), dict) else {}
    namespaces = {str(prefix): iri for prefix, iri in (_NAMESPACES | declared).items() if isinstance(iri, str)}
    return table.assign(confidence=confidence.astype(float)), namespaces


def _split_metadata(file: File) -> tuple[dict[str, object], File]:
    """The YAML in the top lines that start with #, and the file with those lines blank."""
    if file.head.startswith(SIGNATURES):
        firsts = read_rows(file, [])[0].columns[:1]
        return _metadata(file, [cell for column in firsts for cell in column[:1000].to_pylist()]), file
    content = utf8(file)
    top = re.match(rb'(?:(?:"?#[^\r\n]*|[ \t,;]*)(?:\r\n?|\n))*+', content)
    lines = top[0].decode().splitlines() if top else []
    return _metadata(file, lines), file_from_bytes(file.name, b"\n" * len(lines) + content[top.end() if top else 0 :])


def _metadata(file: File, lines: list[str]) -> dict[str, object]:
    cells = [line.rstrip(" \t,;") for line in lines]  # a spreadsheet pads and quotes these lines
    cells = [cell[1:-1].replace('""', '"') if cell.startswith('"') else cell for cell in cells]
    try:
        metadata = yaml.safe_load("\n".join(cell[1:] if cell.startswith("#") else "" for cell in cells))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        place = f"line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise ReadError(file.name, "the lines that start with # are not valid YAML.", place) from error
    return metadata if isinstance(metadata, dict) else {}


def _spellings(cells: Texts, namespaces: dict[str, str]) -> list[Texts]:
    """What each cell may be as an id, the likeliest first."""
    prefixes, declared = pc.replace_substring_regex(cells, ":.*", ""), texts(list(namespaces))
    in_any_case = pc.index_in(pc.utf8_lower(prefixes), pc.utf8_lower(declared))
    starts = texts(list(namespaces.values())).take(pc.coalesce(pc.index_in(prefixes, declared), in_any_case))
    iris = joined(starts, pc.replace_substring_regex(cells, "^[^:]*:", ""))
    iris = pc.if_else(pc.equal(iris, ""), cells, iris)
    usual = iris
    for prefix, namespace in _NAMESPACES.items():
        usual = pc.replace_substring_regex(usual, "^" + re.escape(namespace), prefix + ":")
    return [to_ids(iris), iris, cells, usual]


def _known(spellings: list[Texts], ontology: Ontology) -> Texts:
    """The id of the live concept or MeSH descriptor that each cell names; empty if there is none."""
    names = pa.concat_arrays([ontology.ids[: len(ontology)], texts(_descriptors(ontology)["value"])])
    index = StringIndex(_comparable(names, ontology))
    found = np.full(len(spellings[0]), -1)
    for spelling in spellings:
        found = np.where(found < 0, ontology.rows(spelling), found)
    for spelling in spellings:
        found = np.where(found < 0, index.find(_comparable(spelling, ontology)), found)
    return texts(names.take(pa.array(found, mask=found < 0)))


def _comparable(ids: Texts, ontology: Ontology) -> Texts:
    """With the prefix in upper case, or without it if it only names the ontology's own release."""
    prefixes = pc.utf8_upper(pc.replace_substring_regex(ids, "(?s)(^|:)[^:]*$", r"\1"))
    own = texts([f"{prefix}:" for prefix in _CODE_PREFIXES.get(ontology.source.format, [])])
    return joined(pc.if_else(pc.is_in(prefixes, own), "", prefixes), pc.replace_substring_regex(ids, "(?s)^.*:", ""))


def _with_concepts(table: pd.DataFrame, side: str, ontology: Ontology) -> pd.DataFrame:
    """One row for each position of a descriptor, and the ontology's label wherever it has one."""
    id, label = f"{side}_id", f"{side}_label"
    positions = _descriptors(ontology).select(["value", "concept"]).rename_columns([id, "position"]).to_pandas()
    table = table.merge(positions, how="left", on=id)
    table[id] = table.pop("position").fillna(table[id])
    rows = ontology.rows(texts(table[id]))
    table[label] = ontology.labels.take(pa.array(rows, mask=rows < 0)).to_pandas().fillna(table[label])
    return table
