"""What the properties of OWL and SKOS mean here, for reading and for writing."""

import re
from urllib.parse import unquote

from ordersketch_core.ontology import kinds
from ordersketch_core.ontology.iris import OBO, OURS
from ordersketch_core.ontology.well_known import PART_OF

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
XL = "http://www.w3.org/2008/05/skos-xl#"
DCTERMS = "http://purl.org/dc/terms/"
SWRL = "http://www.w3.org/2003/11/swrl#"
IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
STANDARD_PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD}
PREFIXES = {**STANDARD_PREFIXES, "skos": SKOS, "dcterms": DCTERMS, "oboInOwl": IN_OWL, "obo": OBO}

TYPE, LABEL, COMMENT, SUBCLASS = RDF + "type", RDFS + "label", RDFS + "comment", RDFS + "subClassOf"
BROADER, NARROWER = SKOS + "broader", SKOS + "narrower"
ON_PROPERTY, SOME = OWL + "onProperty", OWL + "someValuesFrom"
EQUIVALENT, DISJOINT = OWL + "equivalentClass", OWL + "disjointWith"
ALL_DISJOINT, MEMBERS = OWL + "AllDisjointClasses", OWL + "members"
INTERSECTION, UNION = OWL + "intersectionOf", OWL + "unionOf"
OPERATORS = {kinds.ALL_OF: INTERSECTION, kinds.ANY_OF: UNION}
FIRST, REST, NIL = RDF + "first", RDF + "rest", RDF + "nil"
SOURCE, PROPERTY, TARGET = (OWL + "annotated" + part for part in ("Source", "Property", "Target"))
DEPRECATED, PLACEHOLDER = OWL + "deprecated", OURS + "placeholder"
OUR_FACT, OUR_RELATION = OURS + "fact.", OURS + "relation."  # each followed by an escaped name

# Each of these is keyed by whether the vocabulary is SKOS. Earlier properties win, and are written.
LABELS = {
    False: (LABEL, SKOS + "prefLabel", XL + "prefLabel"),
    True: (SKOS + "prefLabel", XL + "prefLabel", LABEL),
}
DEFINITIONS = {
    False: (OBO + "IAO_0000115", SKOS + "definition", IN_OWL + "hasDefinition"),
    True: (SKOS + "definition", OBO + "IAO_0000115", IN_OWL + "hasDefinition"),
}
_OWL_KINDS = {
    IN_OWL + "hasExactSynonym": kinds.EXACT,
    IN_OWL + "hasRelatedSynonym": kinds.RELATED,
    IN_OWL + "hasBroadSynonym": kinds.BROAD,
    IN_OWL + "hasNarrowSynonym": kinds.NARROW,
    IN_OWL + "hasSynonym": kinds.RELATED,
    IN_OWL + "hasAlternativeId": kinds.ALIAS,
    IN_OWL + "hasDbXref": kinds.XREF,
    IN_OWL + "consider": kinds.CONSIDER,
    OBO + "IAO_0000118": kinds.EXACT,
    OBO + "IAO_0100001": kinds.REPLACED_BY,
    EQUIVALENT: kinds.EQUIVALENT,
    SKOS + "hiddenLabel": kinds.RELATED,
    XL + "hiddenLabel": kinds.RELATED,
}
_SHARED_KINDS = {
    SKOS + "altLabel": kinds.EXACT,
    XL + "altLabel": kinds.EXACT,
    DCTERMS + "isReplacedBy": kinds.REPLACED_BY,
}
_SKOS_KINDS = {
    SKOS + "exactMatch": kinds.EQUIVALENT,
    SKOS + "notation": kinds.ALIAS,
    SKOS + "related": kinds.RELATION + "related",
}
KINDS = {
    False: _OWL_KINDS | _SHARED_KINDS | {DISJOINT: kinds.DISJOINT},
    True: _SKOS_KINDS | _SHARED_KINDS | _OWL_KINDS,
}


def kind_of(property: str, skos: bool) -> str:
    """The kind of fact that a property states, if any."""
    if property.startswith(OUR_FACT):
        return _unescaped(property.removeprefix(OUR_FACT))
    return KINDS[skos].get(property.replace("oboInOWL#", "oboInOwl#"), "")  # a common misspelling


def property_of(kind: str, skos: bool) -> str:
    return next((iri for iri, meant in KINDS[skos].items() if meant == kind), OUR_FACT + _escaped(kind))


def relation_name(property: str, id: str, label: str, shorthand: str = "") -> str:
    """As in OBO: its shorthand, or else the end of its IRI, or its label where that is a mere number."""
    if property.startswith(OUR_RELATION):
        return _unescaped(property.removeprefix(OUR_RELATION))
    if property == PART_OF:
        return "part_of"
    name = re.split("[#/]", id.rstrip("#/"))[-1].removeprefix("UNDEFINED_")
    if shorthand.strip():
        name = "_".join(shorthand.split())
    elif label.strip() and re.search(r":|\d{4}", name):
        name = "_".join(label.split())
    return "is_a_relation" if name == kinds.IS_A else name  # kept apart from the hierarchy


def relation_iri(name: str) -> str:
    return OUR_RELATION + _escaped(name)


def _escaped(name: str) -> str:
    """RDF/XML needs a property to end in an XML name, which rules out percent signs."""
    return re.sub(r"\W", lambda odd: "-" + odd[0].encode().hex("-"), name, flags=re.ASCII)


def _unescaped(name: str) -> str:
    return unquote(name.replace("-", "%"))
