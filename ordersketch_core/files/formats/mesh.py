"""MeSH, as descriptor XML or as its tree file.

Each tree position is a concept. To collapse them into descriptors would invent hypernyms: Eyebrows
would land under Sense Organs. A descriptor's id and terms name all of its positions.
"""

import re

from ordersketch_core.base.errors import ReadError
from ordersketch_core.base.notices import listing
from ordersketch_core.base.phrasing import counted
from ordersketch_core.files.decoding import utf8
from ordersketch_core.files.file import File
from ordersketch_core.files.formats.xml_records import Element, records, text
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.ontology.assembly import Records
from ordersketch_core.ontology.kinds import ALIAS, BROAD, EXACT, NARROW, RELATED, XREF
from ordersketch_core.ontology.ontology import Ontology

_TREE_LINE = re.compile(r"(.+);\s*([A-Z]\d\d(?:\.\d{3})*)")
_SCOPES = {"NRW": NARROW, "BRD": BROAD}


def read(file: File, options: ReadOptions) -> Ontology:
    found = Records()
    if b"<DescriptorRecord" in file.head.replace(b"\0", b""):
        for descriptor in records(file, "DescriptorRecord", "Reading MeSH", found.notices):
            _read_descriptor(descriptor, found)
    else:
        _read_tree(file, found)
    linked = set()
    for position, *_ in found.concepts:
        while "." in position and position not in linked:  # an excerpt may lack the positions between
            linked.add(position)
            parent = position.rpartition(".")[0]
            found.link(position, parent)
            position = parent
    return found.assemble()


def _read_descriptor(descriptor: Element, found: Records) -> None:
    id, label = text(descriptor, "DescriptorUI"), text(descriptor, "DescriptorName/String")
    if not id:
        place = f"line {descriptor.sourceline:,}"
        found.notices.append(listing("A descriptor with no DescriptorUI was skipped:", "skipped", [place]))
        return
    concepts = descriptor.findall("ConceptList/Concept")
    definition = ""
    scopes = {}  # by ConceptUI, the kind of synonym that its terms are
    facts = [(XREF, f"MESH:{id}")]
    for preferred in (concept for concept in concepts if concept.get("PreferredConceptYN") == "Y"):
        own_id, definition = text(preferred, "ConceptUI"), text(preferred, "ScopeNote")
        for relation in preferred.iterfind("ConceptRelationList/ConceptRelation"):
            if text(relation, "Concept1UI") == own_id:
                scopes[text(relation, "Concept2UI")] = _SCOPES.get(relation.get("RelationName"), RELATED)
        scopes[own_id] = EXACT
    for concept in concepts:
        scope = scopes.get(text(concept, "ConceptUI"), RELATED)
        facts += [(scope, term) for term in map(text, concept.iterfind("TermList/Term/String")) if term != label]
    for position in [*filter(None, map(text, descriptor.iterfind("TreeNumberList/TreeNumber")))] or [id]:
        found.concept(position, label, definition)
        found.facts += [(position, *fact) for fact in facts]
        if position != id:
            found.fact(position, ALIAS, id)


def _read_tree(file: File, found: Records) -> None:
    lines, skipped = utf8(file).decode().splitlines(), []
    for number, line in enumerate(map(str.strip, lines), 1):
        if match := _TREE_LINE.fullmatch(line):
            found.concept(match[2], match[1].strip())
        elif line.strip(";") and number == len(lines):
            raise ReadError(file.name, "the file stops in the middle of a line.", f"line {number:,}")
        elif line.strip(";"):
            skipped.append(f"line {number:,}")
    if skipped:
        what = f"{counted(len(skipped), 'line')} skipped, not being “heading;tree number”:"
        found.notices.append(listing(what, "skipped", skipped))
