"""The names that terminologies and relations have in the wider world."""

from typing import NamedTuple

from ordersketch_core.ontology.iris import OBO


class Terminology(NamedTuple):
    """One whose ids are bare codes."""

    namespace: str
    system: str  # in FHIR, if its ids are the codes that FHIR uses
    prefixes: tuple[str, ...]  # the one to write, then others that are in use


# By format. A MeSH concept is a tree number, which has an IRI but is no FHIR code.
TERMINOLOGIES = {
    "rf2": Terminology(
        "http://snomed.info/id/", "http://snomed.info/sct", ("SCTID", "SNOMED", "SNOMEDCT", "SNOMEDCT_US", "SCT")
    ),
    "mesh": Terminology("http://id.nlm.nih.gov/mesh/", "", ("MESH", "MSH")),
    "icd10cm": Terminology(
        "http://purl.bioontology.org/ontology/ICD10CM/", "http://hl7.org/fhir/sid/icd-10-cm", ("ICD10CM",)
    ),
}
CODE = "^[A-Z]?[0-9][0-9A-Z.-]*$"  # of any of these; a chapter's id is our own

# Any other prefix follows OBO's rule.
PREFIXES = {
    **{prefix: known.namespace for known in TERMINOLOGIES.values() for prefix in known.prefixes},
    "EFO": "http://www.ebi.ac.uk/efo/EFO_",
    "Orphanet": "http://www.orpha.net/ORDO/Orphanet_",
    "ORPHA": "http://www.orpha.net/ORDO/Orphanet_",
    "OMIM": "https://omim.org/entry/",
    "LOINC": "https://loinc.org/",
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "semapv": "https://w3id.org/semapv/vocab/",
    "sssom": "https://w3id.org/sssom/",
    "oboInOwl": "http://www.geneontology.org/formats/oboInOwl#",
}

PART_OF = OBO + "BFO_0000050"
RELATIONS = {
    "part_of": PART_OF,
    "has_part": OBO + "BFO_0000051",
    "preceded_by": OBO + "BFO_0000062",
    "precedes": OBO + "BFO_0000063",
    "occurs_in": OBO + "BFO_0000066",
    "participates_in": OBO + "RO_0000056",
    "has_participant": OBO + "RO_0000057",
    "has_role": OBO + "RO_0000087",
    "derives_from": OBO + "RO_0001000",
    "located_in": OBO + "RO_0001025",
    "develops_from": OBO + "RO_0002202",
    "regulates": OBO + "RO_0002211",
    "negatively_regulates": OBO + "RO_0002212",
    "positively_regulates": OBO + "RO_0002213",
}
