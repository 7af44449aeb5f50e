"""Mapping tables as SSSOM TSV (https://w3id.org/sssom), in which every id must be a declared CURIE."""

import codecs
import hashlib
import re
from collections.abc import Callable, Mapping
from itertools import count
from os import PathLike

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import yaml

from ordersketch_core.base.arguments import checked
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import ReadError, UsageError, WrongTypeError
from ordersketch_core.base.notices import Notice, listing
from ordersketch_core.base.phrasing import counted, some
from ordersketch_core.base.strings import StringIndex, Texts, flags, joined, renamed, texts
from ordersketch_core.files.decoding import utf8
from ordersketch_core.files.file import File, FileLike, as_file, file_from_bytes
from ordersketch_core.files.formats.headers import ontology_iri
from ordersketch_core.files.outputs import writing
from ordersketch_core.files.table.delimited import csv_bytes
from ordersketch_core.files.table.loading import read_rows
from ordersketch_core.files.table.workbook import SIGNATURES
from ordersketch_core.matching.joins import with_ids
from ordersketch_core.ontology.iris import OBO, OUR_ID, OURS, to_ids, to_iris
from ordersketch_core.ontology.kinds import XREF
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.prefixes import PrefixMap, converter
from ordersketch_core.ontology.well_known import PREFIXES, TERMINOLOGIES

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

_MOST_METADATA_ROWS = 1000  # of a workbook
_TRIPLE = ["subject_id", "predicate_id", "object_id"]
_UNSPECIFIED = "semapv:UnspecifiedMatching"
_BUILT_IN = ("owl", "rdf", "rdfs", "semapv", "skos", "sssom")  # prefixes that SSSOM lets no file redefine
_INVERSES = {"skos:broadMatch": "skos:narrowMatch", "rdfs:subClassOf": "sssom:superClassOf"}
_INVERSES |= {inverse: predicate for predicate, inverse in _INVERSES.items()}
_SYMMETRIC = ["skos:exactMatch", "skos:closeMatch", "skos:relatedMatch", "owl:equivalentClass", "owl:sameAs"]
_PREDICATES = {
    spelling.lower(): predicate
    for predicate in (*_SYMMETRIC, *_INVERSES)
    for prefix, name in [predicate.split(":")]
    for spelling in (predicate, name, PREFIXES[prefix] + name)
}
_PREFIX = re.compile("[A-Za-z][A-Za-z0-9_.-]*")
_SPLIT = "^(?P<start>.*[/#=:_])(?P<end>.+)$"


def sssom_bytes(mappings: pd.DataFrame, first: Ontology, second: Ontology) -> bytes:
    """The mappings, whose subjects are of `first`, as a file that `read_sssom` reads back."""
    if missing := [name for name in _TRIPLE if name not in mappings]:
        raise UsageError(f"The mappings have no column {some(missing)}.")
    table = mappings.reindex(columns=COLUMNS)
    curies = _Curies(first.source.identity.prefixes, second.source.identity.prefixes)
    for name in set(COLUMNS) - {"confidence"}:
        table[name] = table[name].astype("str").fillna("").str.replace(r"[\r\n]+", " ", regex=True)
    for name, ontology in (("subject_id", first), ("object_id", second)):
        ids = texts(mappings[name].astype("str"))
        table[name] = curies.of(_iris(ids, ontology)).to_pandas().array
    table["predicate_id"] = curies.of(curies.iris(texts(table["predicate_id"]))).to_pandas().array
    table["mapping_justification"] = table["mapping_justification"].replace("", _UNSPECIFIED)
    table = table.drop_duplicates([*_TRIPLE, "predicate_modifier", "mapping_justification"])
    if not (table["predicate_modifier"] != "").any():
        table = table.drop(columns="predicate_modifier")
    return _with_metadata(table, curies)


def literal_sssom_bytes(mappings: pd.DataFrame, ontology: Ontology) -> bytes:
    """Mappings whose subjects are texts, and so have only a label. An empty object_id means that none was found."""
    curies = _Curies(ontology.source.identity.prefixes)
    is_found = mappings["object_id"] != ""
    table = mappings.assign(object_id="sssom:NoTermFound", subject_type="rdfs literal")
    table.loc[is_found, "object_id"] = curies.of(_iris(texts(mappings["object_id"][is_found]), ontology)).to_pylist()
    table["object_label"] = table["object_label"].str.replace(r"[\r\n]+", " ", regex=True)
    table["object_source"] = curies.of(texts([ontology_iri(ontology.source)]))[0].as_py()  # where none was found
    return _with_metadata(table, curies)


def _with_metadata(table: pd.DataFrame, curies: "_Curies") -> bytes:
    body = csv_bytes(table, "\t").removeprefix(codecs.BOM_UTF8)  # which SSSOM forbids

    cited = pd.concat([table[name] for name in (*_TRIPLE, "mapping_justification", "object_source") if name in table])
    used = set(cited.str.replace(":.*", "", regex=True).unique())
    metadata = {
        "curie_map": {prefix: namespace for prefix, namespace in curies.converter.bimap.items() if prefix in used},
        "mapping_set_id": PREFIXES["sssom"] + "mappings/" + hashlib.sha256(body).hexdigest()[:32],
        "license": PREFIXES["sssom"] + "license/unspecified",
    }
    return "".join(f"#{line}\n" for line in yaml.safe_dump(metadata).splitlines()).encode() + body


@checked
def write_sssom(mappings: pd.DataFrame, first: Ontology, second: Ontology, path: str | PathLike[str]) -> None:
    """Write mappings as an SSSOM table, with the IRIs that the two ontologies' exports have.

    Args:
        mappings: A table with subject_id, predicate_id and object_id, such as `align` gives.
        first: The ontology of the subjects.
        second: The ontology of the objects.
        path: Ending in .tsv.

    Raises:
        UsageError: If the mappings lack one of those columns.
        UnknownConceptError: If a subject or an object names no single concept.
        WriteError: If the ending is wrong, the path is an input or a workspace, or the file cannot be written.

    Example:
        >>> first, second = osk.read(osk.sample()), osk.read(osk.sample("ward.csv"))
        >>> osk.write_sssom(osk.align(first, second), first, second, "matches.sssom.tsv")
    """
    if "confidence" in mappings and not pd.api.types.is_numeric_dtype(mappings["confidence"].infer_objects()):
        raise WrongTypeError("A mapping's confidence must be a number.")
    content = sssom_bytes(with_ids(mappings, first, second), first, second)
    with writing(path, [".tsv"], [*first.source.inputs, *second.source.inputs]) as stream:
        stream.write(content)


@checked
def read_sssom(file: FileLike, first: Ontology, second: Ontology) -> tuple[pd.DataFrame, list[Notice]]:
    """Read the mappings between two ontologies from an SSSOM table, whichever way round it states them.

    Args:
        file: Its path.
        first: The ontology whose concepts become the subjects.
        second: The ontology whose concepts become the objects.

    Returns:
        The mappings in SSSOM's columns, with the ontologies' own ids and labels; and notices of the rows that were
        skipped. A confidence that is not stated is NaN.

    Raises:
        ReadError: If the file is no SSSOM, or no row joins the two ontologies.

    Example:
        >>> first, second = osk.read(osk.sample()), osk.read(osk.sample("ward.csv"))
        >>> osk.write_sssom(osk.align(first, second)[:3], first, second, "matches.sssom.tsv")
        >>> mappings, notices = osk.read_sssom("matches.sssom.tsv", first, second)
        >>> len(mappings), notices
        (3, [])
    """
    file = as_file(file)
    table, namespaces, notices = _read_table(file)
    subjects, objects = (_spellings(texts(table[name]), namespaces) for name in ("subject_id", "object_id"))
    in_first, in_second = _finder(first), _finder(second)
    forward, backward = (in_first(subjects), in_second(objects)), (in_first(objects), in_second(subjects))
    # For each row, how many of its two ends are found: as it is stated, and with subject and object swapped.
    fit, swapped_fit = (sum(flags(pc.not_equal(ids, "")).astype(int) for ids in ends) for ends in (forward, backward))
    if len(table) and np.maximum(fit, swapped_fit).max() < 2:
        raise ReadError(
            file.name,
            f"no row joins a concept of {first.source.name} to one of {second.source.name}. "
            f"The first joins {table['subject_id'][0]} to {table['object_id'][0]}.",
        )
    is_used = np.maximum(fit, swapped_fit) == 2
    if len(numbers := table.pop("row")[~is_used]):
        what = f"{counted(len(numbers), 'row')} not about both {first.source.name} and {second.source.name}, skipped:"
        notices.append(listing(what, "skipped", [f"row {number}" for number in numbers.iloc[:5]], len(numbers)))
    # Where both ways fit alike, as when the two share ids, a row goes with the rest of the file.
    swapped = np.where(fit == swapped_fit, np.sum(swapped_fit) > np.sum(fit), swapped_fit > fit)
    for one, other in (("subject_id", "object_id"), ("subject_label", "object_label")):
        table[one], table[other] = (
            table[one].mask(swapped, table[other]),
            table[other].mask(swapped, table[one]),
        )
    table["predicate_id"] = table["predicate_id"].mask(swapped, table["predicate_id"].replace(_INVERSES))
    for side, ahead, behind in zip(("subject", "object"), forward, backward, strict=True):
        table[f"{side}_id"] = pc.if_else(swapped, behind, ahead).to_pandas()
    return _with_concepts(_with_concepts(table[is_used], "subject", first), "object", second), notices


def _descriptors(ontology: Ontology) -> pa.Table:
    """Each MeSH tree position (concept) beside its descriptor's CURIE (value); empty for other ontologies."""
    xrefs = ontology.facts(XREF) if ontology.source.format == "mesh" else ontology.fact_table[:0]
    return ontology.by_id(xrefs.filter(pc.and_(pc.starts_with(xrefs["value"], "MESH:"), pc.equal(xrefs["origin"], ""))))


def _iris(ids: Texts, ontology: Ontology) -> Texts:
    """The concepts' IRIs or, for MeSH, their descriptors'."""
    descriptors = _descriptors(ontology)
    cited = pc.replace_substring(texts(descriptors["value"]), "MESH:", PREFIXES["MESH"])
    return pc.coalesce(cited.take(pc.index_in(ids, texts(descriptors["concept"]))), PrefixMap(ontology).iris(ids))


class _Curies:
    """Makes a CURIE of any IRI, with a new prefix where its converter has none."""

    def __init__(self, *maps: Mapping[str, str]) -> None:
        # A namespace as wide as OBO's would hide the usual prefixes within it.
        usable = (
            {key: iri for key, iri in prefixes.items() if _PREFIX.fullmatch(key) and not OBO.startswith(iri)}
            for prefixes in maps
        )
        self.converter = converter({prefix: PREFIXES[prefix] for prefix in _BUILT_IN}, *usable, PREFIXES)

    def iris(self, ids: Texts) -> Texts:
        known = renamed(ids, lambda id: self.converter.expand(id) or "")
        return pc.if_else(pc.equal(known, ""), to_iris(ids, OURS + "id:"), known)

    def of(self, iris: Texts) -> Texts:
        parts = pc.extract_regex(iris, _SPLIT)
        return joined(renamed(texts(parts.field("start")), self._compressed), texts(parts.field("end")))

    def _compressed(self, start: str) -> str:
        if not self.converter.compress(start):
            prefix, namespace = "iri", re.sub("[^/#=:]*$", "", start)
            if usual := re.fullmatch(rf"{re.escape(OBO)}([A-Za-z]\w*)_", start, re.ASCII):
                prefix, namespace = usual[1], start
            elif ours := re.match(OUR_ID, start):
                prefix, namespace = "local", ours[0]
            names = (f"{prefix}.{number}" if number > 1 else prefix for number in count(1))
            self.converter.add_prefix(next(name for name in names if not self.converter.get_record(name)), namespace)
        return self.converter.compress_strict(start)


def _read_table(file: File) -> tuple[pd.DataFrame, dict[str, str], list[Notice]]:
    """The rows in `COLUMNS` and their numbers, the namespace of each prefix, and notices."""
    metadata, body = _split_metadata(file)
    rows, numbers, notices = read_rows(body, COLUMNS)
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
    namespaces = {str(prefix): iri for prefix, iri in (PREFIXES | declared).items() if isinstance(iri, str)}
    return table.assign(confidence=confidence.astype(float), row=numbers), namespaces, list(notices)


def _split_metadata(file: File) -> tuple[dict[str, object], File]:
    """The YAML in the top lines that start with #, and the file with those lines blank."""
    if file.head.startswith(SIGNATURES):
        firsts = read_rows(file, [])[0].columns[:1]
        return _metadata(file, [cell for column in firsts for cell in column[:_MOST_METADATA_ROWS].to_pylist()]), file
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
    """The ways to read each cell as an id, the likeliest first. The first is its IRI."""
    prefixes, declared = pc.replace_substring_regex(cells, ":.*", ""), texts(list(namespaces))
    in_any_case = pc.index_in(pc.utf8_lower(prefixes), pc.utf8_lower(declared))
    starts = texts(list(namespaces.values())).take(pc.coalesce(pc.index_in(prefixes, declared), in_any_case))
    iris = joined(starts, pc.replace_substring_regex(cells, "^[^:]*:", ""))
    iris = pc.if_else(pc.equal(iris, ""), cells, iris)
    usual = iris
    for prefix, namespace in PREFIXES.items():
        usual = pc.replace_substring_regex(usual, "^" + re.escape(namespace), prefix + ":")
    return [iris, to_ids(iris), cells, usual]


def _finder(ontology: Ontology) -> Callable[[list[Texts]], Texts]:
    """A function from `_spellings` to the id of the live concept or MeSH descriptor that each cell names, if any."""
    live = ontology.ids[: len(ontology)]
    names = pa.concat_arrays([live, texts(_descriptors(ontology)["value"])])
    by_iri, by_name = StringIndex(PrefixMap(ontology).iris(live)), StringIndex(_comparable(names, ontology))

    def find(spellings: list[Texts]) -> Texts:
        found = by_iri.find(spellings[0])
        for spelling in spellings:
            found = np.where(found < 0, ontology.rows(spelling), found)
        for spelling in spellings:
            found = np.where(found < 0, by_name.find(_comparable(spelling, ontology)), found)
        return texts(names.take(pa.array(found, mask=found < 0)))

    return find


def _comparable(ids: Texts, ontology: Ontology) -> Texts:
    """The ids with their prefix in upper case, or with none if it is the terminology's own."""
    prefixes = pc.utf8_upper(pc.replace_substring_regex(ids, "(?s)(^|:)[^:]*$", r"\1"))
    known = TERMINOLOGIES.get(ontology.source.format)
    own = texts([f"{prefix}:" for prefix in known.prefixes] if known else [])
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
