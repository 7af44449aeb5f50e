"""Read a CodeSystem, one level of nested concepts at a time."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base import progress
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import ReadError
from ordersketch_core.base.notices import Notice
from ordersketch_core.base.strings import TEXT, Texts, among, flags, renamed, texts
from ordersketch_core.files.decoding import utf8
from ordersketch_core.files.file import File
from ordersketch_core.files.formats.fhir.vocabulary import (
    HEADER,
    OUR_USES,
    PLACEHOLDER,
    TRANSLATION,
    from_codes,
    kind_of,
)
from ordersketch_core.files.formats.headers import with_derivation
from ordersketch_core.files.formats.json_columns import (
    Objects,
    at,
    fact_columns,
    gap_notices,
    items,
    nesting,
    parse,
    text_at,
)
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.ontology.kinds import ANNOTATION, EXACT, RELATION, SYNONYM
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.source import Identity, Source
from ordersketch_core.ontology.well_known import TERMINOLOGIES

_ARTIFACT = {"type": str, "display": str}
_CODING = {"system": str, "code": str}
_PLAIN_VALUES = {
    "valueString": str,
    "valueCode": str,
    "valueBoolean": bool,
    "valueInteger": int,
    "valueDecimal": float,
    "valueDateTime": str,
}
_CONCEPT = {
    "code": str,
    "display": str,
    "definition": str,
    "designation": [{"language": str, "use": _CODING, "value": str}],
    "property": [{"code": str, **_PLAIN_VALUES, "valueCoding": _CODING}],
}
_HEADER = {**HEADER, "language": str, "hierarchyMeaning": str, "extension": [{"valueRelatedArtifact": _ARTIFACT}]}


def read(file: File, options: ReadOptions) -> Ontology:
    system = _parsed(file)
    progress.report("Linking concepts")
    header = {key: at(system, key)[0].as_py() for key in _HEADER}
    concepts, parents = _flattened(system)
    ids = from_codes(text_at(concepts, "code"))
    codeless = among(ids, [""])
    if codeless.all():
        cause = "it lists no concepts with a code"
        raise ReadError(file.name, cause + (" (content: not-present)." if header["content"] == "not-present" else "."))
    notices = gap_notices(codeless, "concept", "code")
    if header["content"] in ("fragment", "example", "supplement"):
        notices.append(Notice(f"This is only part of a code system: its content is marked “{header['content']}”."))

    stated, owners = _properties(concepts, ids, header["property"] or [])
    kinds, values = texts(stated["kind"]), texts(stated["value"])
    words = pc.ascii_lower(values)
    is_true, is_status = among(words, ["true"]), among(kinds, ["status"])
    retiring = is_true & among(kinds, ["inactive"]) | is_status & among(words, ["retired", "inactive"])
    plain = among(kinds, ["parent", "child", "inactive", PLACEHOLDER]) | retiring | is_status & among(words, ["active"])
    labels, names = _names(concepts, ids, header["language"] or "", options.language)
    kinds = pc.if_else(is_status, ANNOTATION + "status", kinds)
    facts = [*names, stated.set_column(1, "kind", kinds).filter(~plain)]

    links = _links(ids, parents, stated)
    if (meaning := (header["hierarchyMeaning"] or "is-a").lower().replace("-", "_")) != "is_a":
        facts.append(fact_columns(links["child"], RELATION + meaning, links["parent"]))
        sentence = f"The hierarchy does not mean is-a, so it is kept as the relation {meaning}."
        notices.append(Notice(sentence, "info", len(links), links["child"][:5].to_pylist()))
        links = links[:0]
    columns = {
        "id": ids,
        "label": labels,
        "definition": text_at(concepts, "definition"),
        "retired": np.bincount(owners[retiring], minlength=len(ids)) > 0,
        "placeholder": np.bincount(owners[is_true & among(kinds, [PLACEHOLDER])], minlength=len(ids)) > 0,
    }
    ontology = assemble(pa.table(columns).filter(~codeless), links, pa.concat_tables(facts), notices)
    url = header["url"] or ""
    namespaces = {known.system: known.namespace for known in TERMINOLOGIES.values() if known.system}
    codes = {"": namespaces[url]} if url in namespaces else {}
    artifacts = (extension["valueRelatedArtifact"] for extension in header["extension"] or [] if extension)
    releases = [artifact["display"] or "" for artifact in artifacts if artifact and artifact["type"] == "derived-from"]
    identity = with_derivation(Identity(url, header["version"] or "", codes=codes), releases)
    return replace(ontology, source=Source(identity=identity))


def _parsed(file: File) -> Objects:
    text = utf8(file)
    concept: dict[str, Any] = _CONCEPT
    for _ in range(nesting(file.name, text) // 2):  # a level of concepts takes two brackets: a list and an object
        concept = {**_CONCEPT, "concept": [concept]}
    try:
        system = parse(file.name, text, {"resourceType": str, **_HEADER, "concept": [concept]})
    except ReadError:  # other resources use the same keys for other things
        _check_type(file, parse(file.name, text, {"resourceType": str}))
        raise
    _check_type(file, system)
    return system


def _check_type(file: File, resource: Objects) -> None:
    type = text_at(resource, "resourceType")[0].as_py()
    if not type:
        cause = "it is JSON, but neither FHIR (it has no “resourceType”) nor OBO Graphs."
        raise ReadError(file.name, cause)
    if type != "CodeSystem":
        raise ReadError(file.name, f"it is a FHIR {type[:60]}. Only a CodeSystem can be read.")


def _flattened(system: Objects) -> tuple[Objects, Array]:
    """The concepts of all levels, and the position of the one that each is nested in, or -1."""
    levels, parents = [], []
    level = system
    start = -1  # the position of the first item of `level`; the system itself counts as -1
    while "concept" in level.type.names:
        count_above = len(level)
        level, owners = items(level, "concept")
        levels.append(pa.StructArray.from_arrays([at(level, key) for key in _CONCEPT], list(_CONCEPT)))
        parents.append(start + owners)
        start += count_above
    filled = [level for level in levels if len(level)] or levels
    return filled[0] if len(filled) == 1 else pa.concat_arrays(filled), np.concatenate(parents)


def _properties(concepts: Objects, ids: Texts, declarations: list[Any]) -> tuple[pa.Table, Array]:
    """Each property as a fact, and its concept's position."""
    properties, owners = items(concepts, "property")
    uris = {entry["code"]: entry["uri"] or "" for entry in declarations if entry}
    kinds = renamed(text_at(properties, "code"), lambda code: kind_of(code, uris.get(code, "")))
    columns = [at(properties, key).cast(TEXT) for key in _PLAIN_VALUES]
    values = texts(pc.coalesce(*columns, at(properties, "valueCoding", "code")))
    is_code = pc.is_valid(at(properties, "valueCode"))
    values = pc.replace_with_mask(values, is_code, from_codes(values.filter(is_code)))
    return fact_columns(ids.take(owners), kinds, values), owners


def _links(ids: Texts, parents: Array, stated: pa.Table) -> pa.Table:
    nested = np.flatnonzero(parents >= 0)
    ups, downs = (stated.filter(pc.equal(stated["kind"], kind)) for kind in ("parent", "child"))
    pairs = [
        [ids.take(nested), ids.take(parents[nested])],
        [ups["concept"], ups["value"]],
        [downs["value"], downs["concept"]],
    ]
    links = pa.concat_tables(pa.table(pair, ["child", "parent"]) for pair in pairs)
    return links.filter(~(among(links["child"], [""]) | among(links["parent"], [""])))


def _names(concepts: Objects, ids: Texts, own: str, wanted: str) -> tuple[Texts, list[pa.Table]]:
    """The labels in the wanted language, and the other names as facts. `own` is the displays' language."""
    designations, owners = items(concepts, "designation")
    displays, values = text_at(concepts, "display"), text_at(designations, "value")
    tags, uses = text_at(designations, "language"), text_at(designations, "use", "code")
    own = own or "en"
    fit = _fit(renamed(tags, lambda tag: tag or own), wanted)
    is_ours = among(at(designations, "use", "system"), [OUR_USES])
    is_definition = among(uses, ["definition", "900000000000550004"])  # the number is SNOMED CT's "Definition"
    kinds = renamed(tags, lambda tag: TRANSLATION + tag)
    kinds = pc.if_else((fit > 0) | among(tags, [""]), EXACT, kinds)
    kinds = pc.if_else(is_ours, renamed(uses, lambda use: SYNONYM + use), kinds)
    kinds = pc.if_else(is_definition, ANNOTATION + "definition", kinds)

    # A designation becomes the label if its language fits better than the display's, or if there is no display.
    own_fit = _fit(texts([own]), wanted)[0]
    to_beat = np.where(among(displays, [""]), -1, own_fit)
    rivals = np.flatnonzero((fit > to_beat[owners]) & ~is_ours & ~is_definition & ~among(values, [""]))
    is_lesser = ~among(uses.take(rivals), ["", "display", "preferredForLanguage"])
    rivals = rivals[np.lexsort((is_lesser, -fit[rivals], owners[rivals]))]
    chosen = rivals[np.diff(owners[rivals], prepend=-1) != 0]  # the first, and so the best, of each concept
    relabelled = np.bincount(owners[chosen], minlength=len(ids)) > 0
    facts = [
        fact_columns(ids.take(owners), kinds, values).filter(np.bincount(chosen, minlength=len(owners)) == 0),
        fact_columns(ids, EXACT if own_fit else TRANSLATION + own, displays).filter(relabelled),
    ]
    return pc.replace_with_mask(displays, pa.array(relabelled), values.take(chosen)), facts


def _fit(tags: Texts, wanted: str) -> Array:
    """For each language tag: 2 if it is the wanted one, 1 if only the dialect differs, or else 0."""
    tags, wanted = pc.ascii_lower(tags), wanted.lower()
    language = wanted.partition("-")[0]
    is_same_language = among(tags, [language]) | flags(pc.starts_with(tags, language + "-"))
    return np.select([among(tags, [wanted]), is_same_language], [2, 1], default=0)
