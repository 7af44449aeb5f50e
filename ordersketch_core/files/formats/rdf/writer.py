"""Concepts, links and facts as triples, and triples as a file."""

import re
import secrets
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyoxigraph import NamedNode, RdfFormat, parse, serialize

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import WriteError
from ordersketch_core.base.strings import TEXT, Texts, buffers, flags, joined, renamed, repeated, texts
from ordersketch_core.files.formats.rdf import header, vocabulary as vocab
from ordersketch_core.files.formats.rdf.graph import literals, triples
from ordersketch_core.ontology.iris import to_ids
from ordersketch_core.ontology.kinds import DISJOINT, EQUIVALENT, IS_A, RELATION, REPLACED_BY, SYNONYM
from ordersketch_core.ontology.logic_columns import split_conditions
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.prefixes import PrefixMap

NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
_ESCAPED_NOT_IN_XML = r"((?:^|[^\\])(?:\\\\)*)\\(?:[bf]|u00[01].|uFFF[EF])"
_RESTRICTION = re.compile(rb'\n\t<owl:Restriction rdf:nodeID="(\w+)">(?:\s*<[^<>]*/>)*\s*</owl:Restriction>')
_LINK_TO_BLANK = re.compile(rb'<rdfs:subClassOf rdf:nodeID="(\w+)"/>')
_TRUE = f'"true"^^<{vocab.XSD}boolean>'


def blanks(count: int) -> Texts:
    return joined(f"_:r{secrets.token_hex(8)}", pa.array(np.arange(count)).cast(TEXT))


def lists(heads: Texts, owners: Array, members: Texts) -> list[pa.Table]:
    """Lists that start at `heads`. `owners` is sorted, and gives the list of each member."""
    cells = pc.replace_with_mask(blanks(len(members)), pa.array(np.diff(owners, prepend=-1) != 0), heads)
    following = np.where(np.diff(owners, append=-1) != 0, len(cells), np.arange(len(cells)) + 1)
    rests = pa.concat_arrays([cells, texts([f"<{vocab.NIL}>"])]).take(following)
    return [triples(cells, vocab.FIRST, members), triples(cells, vocab.REST, rests)]


@dataclass(frozen=True)
class Phrasing:
    """Turns concepts, links and facts into triples of OWL or SKOS. Its tables name concepts by id, not by row."""

    skos: bool
    terms: Callable[[Texts], Texts]  # from ids to their IRIs in angle brackets
    relations: Mapping[str, str]  # from a relation's name to its IRI, where it has one
    stated: Collection[str] = ()  # the relations that the file has already
    suffix: str = ""  # the language tag of new texts, such as "@en"

    def declarations(self, ids: Texts) -> pa.Table:
        return triples(self.terms(ids), vocab.TYPE, f"<{vocab.SKOS}Concept>" if self.skos else f"<{vocab.OWL}Class>")

    def words(self, ids: Texts, property: str, values: Texts) -> pa.Table:
        return triples(self.terms(ids), property, literals(values, self.suffix))

    def marks(self, ids: Texts, property: str) -> pa.Table:
        return triples(self.terms(ids), property, _TRUE)

    def concepts(self, concepts: pa.Table, definition: str) -> list[pa.Table]:
        defined = concepts.filter(pc.not_equal(concepts["definition"], ""))
        return [
            self.declarations(concepts["id"]),
            self.words(concepts["id"], vocab.LABELS[self.skos][0], concepts["label"]),
            self.words(defined["id"], definition, defined["definition"]),
            self.marks(concepts["id"].filter(concepts["retired"]), vocab.DEPRECATED),
            self.marks(concepts["id"].filter(concepts["placeholder"]), vocab.PLACEHOLDER),
        ]

    def links(self, links: pa.Table) -> pa.Table:
        property = vocab.BROADER if self.skos else vocab.SUBCLASS
        return triples(self.terms(links["child"]), property, self.terms(links["parent"]))

    def facts(self, facts: pa.Table) -> list[pa.Table]:
        tables = []
        for kind in pc.unique(facts["kind"]).to_pylist():
            of_kind = facts.filter(pc.equal(facts["kind"], kind))
            subjects, values = self.terms(of_kind["concept"]), of_kind["value"]
            property = vocab.property_of(kind, self.skos)
            if kind.startswith(RELATION) and not self.skos:
                nodes, parts = self._restrictions(repeated(kind.removeprefix(RELATION), len(values)), values)
                tables += [triples(subjects, vocab.SUBCLASS, nodes), *parts]
            elif kind in vocab.OPERATORS and not self.skos:
                tables += self._definitions(subjects, vocab.OPERATORS[kind], values)
            elif kind.startswith(RELATION) or kind in (EQUIVALENT, DISJOINT, REPLACED_BY):
                tables.append(triples(subjects, property, self.terms(values)))
            else:
                suffix = self.suffix if kind.startswith(SYNONYM) else ""
                tables.append(triples(subjects, property, literals(values, suffix)))
        return tables

    def conditions(self, relations: Texts, ids: Texts) -> tuple[Texts, list[pa.Table]]:
        """A term for each condition, and the triples of those that are restrictions."""
        is_restriction = pc.not_equal(relations, IS_A)
        nodes, parts = self._restrictions(relations.filter(is_restriction), ids.filter(is_restriction))
        return pc.replace_with_mask(self.terms(ids), is_restriction, nodes), parts

    def _definitions(self, subjects: Texts, operator: str, values: Texts) -> list[pa.Table]:
        owners, relations, ids = split_conditions(values)
        order = np.lexsort((flags(pc.not_equal(relations, IS_A)), owners))  # the genus comes first
        members, parts = self.conditions(relations.take(order), ids.take(order))
        expressions, heads = blanks(len(subjects)), blanks(len(subjects))
        return [
            triples(subjects, vocab.EQUIVALENT, expressions),
            triples(expressions, vocab.TYPE, f"<{vocab.OWL}Class>"),
            triples(expressions, operator, heads),
            *lists(heads, owners, members),
            *parts,
        ]

    def _restrictions(self, relations: Texts, ids: Texts) -> tuple[Texts, list[pa.Table]]:
        def term(name: str) -> str:
            return f"<{self.relations.get(name) or vocab.relation_iri(name)}>"

        nodes, properties = blanks(len(ids)), renamed(relations, term)
        new = [name for name in pc.unique(relations).to_pylist() if name not in self.stated]
        labels = [_label(name) if name in self.relations else name for name in new]
        return nodes, [
            triples(texts([*map(term, new)]), vocab.TYPE, f"<{vocab.OWL}ObjectProperty>"),
            triples(texts([*map(term, new)]), vocab.LABEL, literals(texts(labels))),
            triples(nodes, vocab.TYPE, f"<{vocab.OWL}Restriction>"),
            triples(nodes, vocab.ON_PROPERTY, properties),
            triples(nodes, vocab.SOME, self.terms(ids)),
        ]


def relation_iris(prefixes: PrefixMap) -> dict[str, str]:
    """The IRI of each relation, by name, where reading that IRI back gives the same name."""
    iris = prefixes.relations()
    ids = to_ids(texts(list(iris.values()))).to_pylist()
    return {
        name: iri
        for (name, iri), id in zip(iris.items(), ids, strict=True)
        if vocab.relation_name(iri, id, _label(name)) == name
    }


def _label(relation: str) -> str:
    return relation.replace("_", " ")


def triples_afresh(ontology: Ontology, skos: bool) -> pa.Table:
    prefixes = PrefixMap(ontology)
    terms = joined("<", prefixes.iris(ontology.ids), ">")
    phrasing = Phrasing(
        skos, lambda ids: known_terms(ids, ontology.id_index.find(texts(ids)), terms, prefixes), relation_iris(prefixes)
    )
    tables = [
        header.afresh(ontology, prefixes.declared, skos),
        *phrasing.concepts(ontology.concept_table, vocab.DEFINITIONS[skos][0]),
        phrasing.links(ontology.by_id(ontology.link_table)),
        *phrasing.facts(ontology.by_id(ontology.fact_table)),
    ]
    if skos:
        roots = np.setdiff1d(np.arange(len(ontology)), ontology.edges()[0])
        tables.append(triples(terms, vocab.SKOS + "inScheme", header.term(ontology)))
        tables.append(triples(terms.take(roots), vocab.SKOS + "topConceptOf", header.term(ontology)))
    else:
        used = {iri for table in tables for iri in pc.unique(table["property"]).to_pylist()}
        tables.insert(1, header.annotation_properties(used))
    return pa.concat_tables(tables)


def known_terms(ids: Texts, positions: np.ndarray, terms: Texts, prefixes: PrefixMap) -> Texts:
    """The terms at `positions`, and new ones for the ids that have none."""
    missing = pa.array(positions < 0)
    found = terms.take(pa.array(positions, mask=positions < 0))
    return pc.replace_with_mask(found, missing, joined("<", prefixes.iris(texts(ids).filter(missing)), ">"))


def write_triples(table: pa.Table, stream: IO[bytes], as_xml: bool, prefixes: Mapping[str, str]) -> None:
    """Each subject's triples go together, its type first, and blank nodes are numbered in order."""
    subjects = texts(table["subject"]).dictionary_encode().indices.to_numpy().astype(np.int64)
    table = table.take(np.argsort(2 * subjects + flags(pc.not_equal(table["property"], vocab.TYPE)), kind="stable"))
    ends = texts(pa.chunked_array(table["subject"].chunks + table["object"].chunks, TEXT))
    is_blank = pc.starts_with(ends, "_")
    numbers = ends.filter(is_blank).dictionary_encode().indices.cast(TEXT)
    ends = pc.replace_with_mask(ends, is_blank, joined("_:b", numbers))
    objects = ends[len(table) :]
    if as_xml:
        _check_xml_names(table["property"])
        objects = _without_control_characters(objects)
    offsets, data = buffers(joined(ends[: len(table)], " <", table["property"], "> ", objects, " .\n"))
    prefixes = {short: iri for short, iri in {**vocab.PREFIXES, **prefixes}.items() if _is_usable(short, iri)}
    syntax = RdfFormat.RDF_XML if as_xml else RdfFormat.TURTLE
    try:
        parser = parse(data[: offsets[-1]].tobytes(), RdfFormat.N_TRIPLES, lenient=True)
        text = serialize(parser, format=syntax, prefixes=prefixes) or b""
    except (SyntaxError, ValueError, OSError) as error:
        raise WriteError(f"A statement cannot be written as {syntax.name}: {error}.") from error
    stream.write(_nested(text).replace(b"\r", b"&#13;") if as_xml else text)


def _check_xml_names(properties: Texts) -> None:
    for property in pc.unique(properties).to_pylist():
        if not re.search(r"[^\W\d][\w.-]*$", property):
            raise WriteError(f"RDF/XML cannot name the property {property}. Save as .ttl instead.")


def _without_control_characters(terms: Texts) -> Texts:
    for _ in range(2):  # neighbouring matches overlap
        terms = pc.replace_substring_regex(terms, _ESCAPED_NOT_IN_XML, r"\1 ")
    return pc.replace_substring_regex(terms, NOT_IN_XML, " ")


def _nested(xml: bytes) -> bytes:
    """Move each restriction inside the link to it, where tools that read OWL as plain XML look for it."""
    if b"<owl:Restriction rdf:nodeID" not in xml:
        return xml
    restrictions: dict[bytes, bytes] = {}

    def take(found: re.Match[bytes]) -> bytes:
        restrictions[found[1]] = found[0]
        return b""

    def put(found: re.Match[bytes]) -> bytes:
        inner = restrictions.pop(found[1], None)
        return b"<rdfs:subClassOf>%b\n\t\t</rdfs:subClassOf>" % inner.replace(b"\n", b"\n\t\t") if inner else found[0]

    body, end, last = _LINK_TO_BLANK.sub(put, _RESTRICTION.sub(take, xml)).rpartition(b"\n</")
    return b"".join([body, *restrictions.values(), end, last])


def _is_usable(short: str, iri: str) -> bool:
    """Whether both syntaxes allow this prefix, with no doubt about what it means."""
    try:
        NamedNode(iri)
    except ValueError:
        return False
    return (
        short[:1].isalpha()
        and not short.startswith("xml")
        and short[-1] != "."
        and (short != "rdf" or iri == vocab.RDF)
    )
