"""The rules of OWL and SKOS, in every syntax."""

import contextlib
import random

import pytest

import ordersketch_core as osk
from ordersketch_core.base.errors import LimitError, OrderSketchError, ReadError
from ordersketch_core.files.file import file_from_bytes
from ordersketch_core.files.formats.rdf.vocabulary import OWL, PREFIXES, RDFS, XL
from ordersketch_core.files.formats.registry import FORMATS
from ordersketch_core.files.reading import read_bytes
from tests.support import assert_same

EX = "http://example.org/"
NAMES = {**PREFIXES, "xl": XL}
HEAD = "".join(f"@prefix {short}: <{iri}> . " for short, iri in {**NAMES, "": EX}.items()) + "\n"
ROOT = "<rdf:RDF " + " ".join(f'xmlns:{short}="{iri}"' for short, iri in NAMES.items()) + ">\n"
CLASSES = f"""<owl:Class rdf:about="{EX}a"><rdfs:label>Ménière</rdfs:label>
<rdfs:subClassOf rdf:resource="{EX}b"/></owl:Class>
<owl:Class rdf:about="{EX}b"/>"""
SYNTAXES = {
    "rdf/xml": f"{ROOT}{CLASSES}</rdf:RDF>",
    "turtle": f'# it\'s (a) note\n{HEAD}:a rdfs:label "Ménière" ;\n rdfs:subClassOf :b . :b a owl:Class .',
    "n-triples": f'<{EX}a> <{RDFS}label> "Ménière" .\n<{EX}a> <{RDFS}subClassOf> <{EX}b> .\n'
    f'<{EX}b> <{RDFS}label> "b" .',
    "functional": f"""Prefix(:=<{EX}>)\nOntology(<{EX}> Declaration(Class(:a)) Declaration(Class(:b))
        SubClassOf(:a :b) AnnotationAssertion(rdfs:label :a "Ménière"))""",
    "owl/xml": f"""<Ontology xmlns="{OWL}" xml:base="{EX}" ontologyIRI="{EX}"><Prefix name="" IRI="{EX}other#"/>
        <Declaration><Class IRI="b"/></Declaration>
        <SubClassOf><Class IRI="a"/><Class IRI="{EX}b"/></SubClassOf>
        <AnnotationAssertion><AnnotationProperty IRI="{RDFS}label"/><IRI>a</IRI>
        <Literal>Ménière</Literal></AnnotationAssertion></Ontology>""",
}


def text(content, **options):
    return read_bytes("file.owl", content.encode(), **options)


def turtle(statements, **options):
    return text(HEAD + statements, **options)


def links(ontology):
    pairs = zip(ontology.links["child"], ontology.links["parent"], strict=True)
    return {(child.removeprefix(EX), parent.removeprefix(EX)) for child, parent in pairs}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("syntax", SYNTAXES)
def test_syntaxes_are_known_by_content(syntax, encoding):
    ontology = read_bytes("file.csv", SYNTAXES[syntax].replace("\n", "\r\n").encode(encoding))
    assert (links(ontology), set(ontology.labels.to_pylist())) == ({("a", "b")}, {"Ménière", "b"})


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16"])
def test_xml_is_read_in_its_declared_encoding(encoding):
    content = f'<?xml version="1.0" encoding="{encoding}"?>{SYNTAXES["rdf/xml"]}'.encode(encoding)
    assert_same(read_bytes("file", content), text(SYNTAXES["rdf/xml"]))


@pytest.mark.parametrize(
    "start",
    [
        f"# note\nid,label\n{EX}a,A\n",
        f"<{EX}a>\t<{EX}b>\t<{EX}c>\n",
        "Ontology (name),Prefix\n",
        '<?xml version="1.0"?><ICD10CM.tabular>',
        '<?xml version="1.0"?><!DOCTYPE DescriptorRecordSet SYSTEM "x.dtd"><DescriptorRecordSet a="b">',
    ],
)
def test_other_formats_are_not_taken_for_rdf(start):
    file = file_from_bytes("file.owl", start.encode())
    assert "rdf" not in [format.name for format in FORMATS if format.recognises(file)]


def test_intersections_give_parents_and_restrictions_give_relations():
    ontology = turtle("""
        :a owl:equivalentClass :same, [ owl:unionOf (:x :y) ], [ owl:intersectionOf (
             :b [ owl:intersectionOf (:c owl:Thing) ] [ owl:onProperty obo:BFO_0000050; owl:someValuesFrom :d ]) ];
           rdfs:subClassOf owl:Thing, [ owl:onProperty obo:RO_0002202; owl:someValuesFrom obo:HP_1 ],
             [ owl:onProperty :only; owl:allValuesFrom :e ] .
        obo:RO_0002202 rdfs:label "develops from". owl:Thing a owl:Class. :b a owl:Class. :same a owl:Class.""")
    assert links(ontology) == {("a", "b"), ("a", "c")}
    assert ontology.concept(EX + "a").facts == {
        "equivalent_to": [EX + "same"],
        "relation:part_of": [EX + "d"],
        "relation:develops_from": ["HP:1"],
        "logic:partly_read": [f"is_a {EX}b\nis_a {EX}c\npart_of {EX}d"],
        "logic:any_of": [f"is_a {EX}x\nis_a {EX}y"],
    }
    assert len(ontology) == 4
    assert ontology.concept(EX + "c").placeholder


def test_is_a_in_both_directions_is_a_loop_and_a_ring_of_list_cells_ends():
    ring = ":c owl:equivalentClass [ owl:intersectionOf _:l ]. _:l rdf:first :a; rdf:rest _:l."
    assert links(turtle(":a rdfs:subClassOf :b. :b rdfs:subClassOf :a. " + ring)) == {
        ("a", "b"),
        ("b", "a"),
        ("c", "a"),
    }


def test_retirement_aliases_and_xrefs():
    ontology = turtle("""
        obo:X_1 a owl:Class; owl:deprecated true; obo:IAO_0100001 obo:X_2 .
        obo:X_2 a owl:Class; owl:deprecated false; oboInOwl:hasAlternativeId "X:3"; oboInOwl:hasDbXref "Y:1".""")
    assert ontology.retired[["id", "replaced_by"]].to_numpy().tolist() == [["X:1", "X:2"]]
    assert ontology.concept("X:3").facts == {"alias": ["X:3"], "xref": ["Y:1"]}


@pytest.mark.parametrize(
    ("language", "labels", "synonyms"),
    [
        ("en", ["tumour", "Herz", "plain"], ["growth", "Pumpe"]),
        ("fr-CA", ["tumeur", "coeur", "plain"], ["grosseur"]),
        ("ja", ["tumour", "Herz", "plain"], ["growth", "Pumpe"]),
    ],
)
def test_languages(language, labels, synonyms):
    statements = """
        :a skos:prefLabel "tumeur"@fr, "tumour"@en-GB; skos:altLabel "growth"@en-GB, "grosseur"@fr .
        :b skos:prefLabel "coeur"@fr, "Herz"@de; skos:altLabel "Pumpe"@de . :c skos:prefLabel "Eben"@de, "plain" ."""
    ontology = turtle(statements, language=language)
    assert (ontology.labels.to_pylist(), ontology.synonyms["synonym"].tolist()) == (labels, synonyms)


def test_skos_links_and_labels_that_are_nodes():
    ontology = turtle("""
        :a skos:broader :b; skos:broaderTransitive :z; xl:prefLabel :l; xl:altLabel [ xl:literalForm "Alt"@en ].
        :l xl:literalForm "A"@en. :b skos:narrower :c; skos:topConceptOf :s.
        :s a skos:ConceptScheme; skos:prefLabel "Scheme". :c oboInOwl:hasBroadSynonym [ rdfs:label "Wide" ].""")
    assert links(ontology) == {("a", "b"), ("c", "b")}
    assert (len(ontology), ontology.label(EX + "a")) == (3, "A")
    assert ontology.synonyms[["synonym", "scope"]].to_numpy().tolist() == [
        ["Alt", "exact"],
        ["Wide", "broad"],
    ]


def test_imports_and_external_entities_are_listed_and_internal_ones_work(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("hidden")
    ontology = text(f"""<!DOCTYPE rdf:RDF [<!ENTITY ex '{EX}'><!ENTITY a "&ex;a"><!ENTITY s SYSTEM "{secret}">]>
        {ROOT}<owl:Ontology rdf:about="&ex;"><owl:imports rdf:resource="&ex;other"/></owl:Ontology>
        <owl:Class rdf:about="&a;"><rdfs:label>A&s;&amp;<![CDATA[&a;]]></rdfs:label></owl:Class></rdf:RDF>""")
    assert ontology.label(EX + "a") == "A&&a;"
    assert "secret.txt" in ontology.notices[0]
    assert EX + "other" in ontology.notices[1]


BOMB = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))


@pytest.mark.parametrize(
    "content",
    [
        f'<!DOCTYPE rdf:RDF [<!ENTITY e0 "ha">{BOMB}]>{ROOT}<owl:Class rdf:about="&e12;"/></rdf:RDF>',
        f'<!DOCTYPE rdf:RDF [<!ENTITY e "&e;">]>{ROOT}<owl:Class rdf:about="&e;"/></rdf:RDF>',
        ROOT + "<owl:Class><!-- </a></a> --><rdfs:subClassOf>" * 101,
        HEAD + ":a :b " + "[ :c " * 201,
        HEAD + ":a :b " + "<<( :a :c " * 201,
        HEAD + ":a :b " + "<< :a :c " * 201,
        f"Ontology(<{EX}> SubClassOf(<{EX}a> " + "ObjectComplementOf(" * 201,
    ],
    ids=range(7),
)
def test_bombs_and_deep_nesting_are_refused(content):
    with pytest.raises(LimitError):
        text(content)


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_a_truncated_file_is_an_error_with_its_place(syntax):
    for cut in (1, 5, 10, 11):
        with pytest.raises(ReadError, match=r"line \d.*cut short"):
            text(SYNTAXES[syntax][:-cut])


@pytest.mark.parametrize(
    "content",
    [
        SYNTAXES["turtle"].replace(":a rdfs:label", ":x no:such :y .\n:a rdfs:label"),
        SYNTAXES["turtle"].replace(":a rdfs:label", ':x rdfs:label "open .\n:a rdfs:label'),
        SYNTAXES["rdf/xml"].replace("</owl:Class>", "stray</owl:Class>"),
        SYNTAXES["rdf/xml"].replace("</owl:Class>", "<rdfs:comment>a <b>b</b> c</rdfs:comment></owl:Class>"),
        SYNTAXES["rdf/xml"].replace("</owl:Class>", '</owl:Class><owl:Class rdf:ID="1 2"><a/></owl:Class>'),
    ],
    ids=range(5),
)
def test_a_sloppy_statement_costs_only_itself(content):
    ontology = text(content)
    assert_same(ontology, text(SYNTAXES["turtle"]))
    assert ontology.notices == ("1 statement not understood, and skipped: line 3.",)


def test_synonyms_under_a_misspelt_namespace_count(data):
    assert len(osk.read(data / "owl" / "ocimido.owl").synonyms) > 200


def test_an_id_that_starts_with_a_digit_is_kept():
    ontology = text(f'{ROOT}<owl:Class rdf:ID="1a"/></rdf:RDF>')
    assert (ontology.labels.to_pylist(), ontology.notices) == (["1a"], ())


def test_a_text_too_long_for_the_parser_is_refused():
    with pytest.raises(LimitError):
        turtle(f':a rdfs:label "{"x" * 2**24}" .')


def test_an_iri_with_a_blank_is_kept():
    assert links(turtle(f"<{EX}a b> rdfs:subClassOf :c .")) == {("a b", "c")}


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_any_damage_gives_an_ontology_or_our_error(syntax):
    chance = random.Random(syntax)
    for _ in range(60):
        content = bytearray(SYNTAXES[syntax].encode())
        at = chance.randrange(len(content) // 2, len(content))
        content[at : at + chance.randrange(4)] = chance.choices(b'<>"\\&\n .([_\0\xff', k=chance.randrange(3))
        with contextlib.suppress(OrderSketchError):
            assert len(read_bytes("file.owl", bytes(content)).ids)


@pytest.mark.parametrize(
    ("name", "concepts", "link_count"),
    [
        ("owl/ocimido.owl", 661, 690),
        ("owl/d3o.owl", 294, 282),
        ("owl/schemaorg-current-https.ttl", 1031, 1007),
        ("skos/UAT.rdf", 2275, 2645),
        ("matching/mouse.owl", 2742, 1807),
        ("matching/human.owl", 3303, 3761),
    ],
)
def test_counts_of_real_files(data, name, concepts, link_count):
    ontology = osk.read(data / name)
    assert (len(ontology), len(ontology.links)) == (concepts, link_count)
    if name.startswith("matching"):
        assert ontology.relations == ["is_a", "part_of"]
        assert len(ontology.synonyms) > 300


@pytest.mark.parametrize("name", ["symp.owl", "symp-edit.owl"])
def test_owl_says_what_obo_says(data, name):
    assert_same(osk.read(data / "owl" / name), osk.read(data / "obo" / "symp.obo"))


def test_the_thesaurus_has_the_hierarchy_of_its_table(data):
    def by_label(ontology):
        return {tuple(ontology.label(id).strip() for id in link[:2]) for link in ontology.links.to_numpy()}

    assert by_label(osk.read(data / "skos" / "UAT.rdf")) == by_label(osk.read(data / "tables" / "UAT.csv"))
