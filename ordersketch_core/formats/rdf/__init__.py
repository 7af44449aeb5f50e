"""OWL and SKOS, in RDF/XML, Turtle, N-Triples, OWL/XML or functional syntax."""

from ordersketch_core.errors import ReadError
from ordersketch_core.formats.files import File
from ordersketch_core.formats.options import ReadOptions
from ordersketch_core.formats.rdf.parsing import read_graph
from ordersketch_core.formats.rdf.reader import Reading
from ordersketch_core.ontology import Ontology


def read(file: File, options: ReadOptions) -> Ontology:
    ontology = Reading(read_graph(file.name, file.content), options.language).ontology()
    if not len(ontology.ids):
        raise ReadError(file.name, " ".join(["it has no OWL classes or SKOS concepts.", *ontology.notices]))
    return ontology
