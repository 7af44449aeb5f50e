"""Write an ontology as one OBO graph, a column at a time."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import IO
from urllib.parse import quote

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.notices import Notice
from ordersketch_core.base.strings import Texts, flags, joined, renamed, repeated, texts
from ordersketch_core.files.formats import headers
from ordersketch_core.files.formats.json_columns import Part, by_kind, list_member, member, quoted, write_list
from ordersketch_core.files.formats.obographs.vocabulary import (
    ID_PROPERTIES,
    NO_CONCEPTS,
    OUR_KIND,
    PLACEHOLDER,
    SCOPES,
    relation_name,
)
from ordersketch_core.ontology.iris import to_ids
from ordersketch_core.ontology.kinds import ALL_OF, EQUIVALENT, IS_A, RELATION, XREF
from ordersketch_core.ontology.logic_columns import split_conditions
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.prefixes import PrefixMap

_PRED_OF_KIND = {kind: pred for pred, kind in (SCOPES | ID_PROPERTIES).items()}
_PLAIN_ID = r'^[^\pZ\pC"\\]+$'  # strict parsers refuse any other as an xref or id


def losses(ontology: Ontology, ending: str) -> list[Notice]:
    ids = [id for id in NO_CONCEPTS if ontology.row(id) >= 0]
    return [Notice(f"“{id}” and its links: it is no concept here.", "left out", 1, [id]) for id in ids]


def write(ontology: Ontology, stream: IO[bytes], ending: str) -> None:
    headers.refuse_empty(ontology)
    prefixes = PrefixMap(ontology)
    preds = _PRED_OF_KIND | _relation_preds(prefixes)
    iris, links = quoted(prefixes.iris(ontology.ids)), ontology.link_table
    edges = [_edges(iris.take(links["child"].to_numpy()), "is_a", iris.take(links["parent"].to_numpy()))]
    properties, equivalences, definitions = [], [], []
    meta: dict[str, list[Part]] = defaultdict(list)
    for kind, rows, values in by_kind(ontology.fact_table):
        pred = _pred(kind, preds)
        if kind.startswith(RELATION):
            edges.append(_edges(iris.take(rows), pred, quoted(prefixes.iris(values))))
            properties.append(json.dumps({"id": pred, "lbl": kind[len(RELATION) :], "type": "PROPERTY"}))
        elif kind == EQUIVALENT:
            equivalences.append(joined('{"nodeIds":[', iris.take(rows), ",", quoted(prefixes.iris(values)), "]}"))
        elif kind == ALL_OF:
            definitions.append(_definitions(iris.take(rows), values, prefixes, preds))
        elif kind == XREF:
            plain = flags(pc.match_substring_regex(values, _PLAIN_ID))
            meta["xrefs"].append((rows[plain], joined('{"val":', quoted(values.filter(plain)), "}")))
            meta["basicPropertyValues"].append((rows[~plain], _values(pred, values.filter(~plain))))
        else:
            if pred in ID_PROPERTIES:  # these are ids, spelt out as IRIs only where they must be
                plain = pc.and_(
                    pc.equal(to_ids(values, prefixes.declared), values), pc.match_substring_regex(values, _PLAIN_ID)
                )
                values = pc.if_else(plain, values, prefixes.iris(values))
            meta["synonyms" if pred in SCOPES else "basicPropertyValues"].append((rows, _values(pred, values)))
    rows = np.flatnonzero(flags(ontology.concept_table["placeholder"]))
    meta["basicPropertyValues"].append((rows, _values(PLACEHOLDER, repeated("true", len(rows)))))

    stream.write(b'{"graphs":[' + json.dumps(_header(ontology, prefixes)).removesuffix("}").encode())
    write_list(stream, "nodes", [_nodes(ontology, iris, meta), texts(properties)])
    write_list(stream, "edges", edges)
    write_list(stream, "equivalentNodesSets", equivalences)
    write_list(stream, "logicalDefinitionAxioms", definitions)
    stream.write(b"}]}\n")


def _header(ontology: Ontology, prefixes: PrefixMap) -> dict[str, object]:
    source, version = ontology.source, headers.version(ontology)
    values = [{"pred": pred, "val": text} for pred, text in headers.statements(source, version, prefixes.declared)]
    meta = {"version": headers.version_iri(source, version), "basicPropertyValues": values}
    return {"id": headers.ontology_iri(source), "meta": {key: value for key, value in meta.items() if value}}


def _pred(kind: str, preds: Mapping[str, str]) -> str:
    return preds.get(kind) or OUR_KIND + quote(kind, safe=":")


def _relation_preds(prefixes: PrefixMap) -> dict[str, str]:
    """By kind, the relations' IRIs that will be read under the same name."""
    return {
        RELATION + name: iri
        for name, iri in prefixes.relations().items()
        if relation_name(to_ids(texts([iri]))[0].as_py(), name) == name
    }


def _definitions(classes: Texts, values: Texts, prefixes: PrefixMap, preds: Mapping[str, str]) -> Texts:
    owners, relations, ids = split_conditions(values)
    is_genus, iris = flags(pc.equal(relations, IS_A)), quoted(prefixes.iris(ids))
    properties = renamed(relations, lambda relation: _pred(RELATION + relation, preds))
    restrictions = joined('{"propertyId":"', properties, '","fillerId":', iris, "}")
    members = (
        list_member(key, [(owners[wanted], pieces.filter(wanted))], len(classes))
        for key, pieces, wanted in [("genusIds", iris, is_genus), ("restrictions", restrictions, ~is_genus)]
    )
    return joined('{"definedClassId":', classes, *members, "}")


def _nodes(ontology: Ontology, iris: Texts, lists: dict[str, list[Part]]) -> Texts:
    definitions = texts(ontology.concept_table["definition"])
    meta = joined(
        member("definition", joined('{"val":', quoted(definitions), "}"), pc.not_equal(definitions, "")),
        *(list_member(key, parts, len(iris)) for key, parts in lists.items()),
        member("deprecated", repeated("true", len(iris)), flags(ontology.concept_table["retired"])),
    )
    meta = member("meta", joined("{", pc.ascii_ltrim(meta, ","), "}"), pc.not_equal(meta, ""))
    return joined('{"id":', iris, ',"lbl":', quoted(ontology.labels), ',"type":"CLASS"', meta, "}")


def _edges(subjects: Texts, pred: str, objects: Texts) -> Texts:
    return joined('{"sub":', subjects, f',"pred":"{pred}","obj":', objects, "}")


def _values(pred: str, values: Texts) -> Texts:
    return joined(f'{{"pred":"{pred}","val":', quoted(values), "}")
