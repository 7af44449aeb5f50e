"""What the predicates of OBO Graphs mean here, for reading and for writing."""

import re

from ordersketch_core.files.formats.obsolescence import OBSOLETE_CLASS
from ordersketch_core.ontology.iris import OBO, OURS
from ordersketch_core.ontology.kinds import ALIAS, BROAD, CONSIDER, EXACT, NARROW, RELATED, REPLACED_BY

OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
OWL = "http://www.w3.org/2002/07/owl#"
NO_CONCEPTS = ["", OWL + "Thing", OWL + "Nothing", "owl:Thing", "owl:Nothing", OBSOLETE_CLASS]
PLACEHOLDER = OURS + "placeholder"
OUR_KIND = OURS + "fact:"  # followed by a kind of fact that has no predicate of its own

SCOPES = {
    "hasExactSynonym": EXACT,
    "hasRelatedSynonym": RELATED,
    "hasBroadSynonym": BROAD,
    "hasNarrowSynonym": NARROW,
}
ID_PROPERTIES = {
    OBO_IN_OWL + "hasAlternativeId": ALIAS,
    OBO + "IAO_0100001": REPLACED_BY,
    OBO_IN_OWL + "consider": CONSIDER,
}


def relation_name(id: str, label: str) -> str:
    """A relation goes by its label unless its IRI ends in a name."""
    if id == "BFO:0000050":
        return "part_of"
    name = id.rpartition("#")[2]
    return "_".join(label.split()) if label.strip() and re.search(r":|\d{4}", name) else name
