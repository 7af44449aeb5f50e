import contextlib

import pytest
from hypothesis import given, strategies as st

import ordersketch_core as osk
from ordersketch_core.base.errors import OrderSketchError, ReadError
from ordersketch_core.files.reading import read_bytes

DESCRIPTORS = b"""<?xml version="1.0"?>
<!DOCTYPE DescriptorRecordSet SYSTEM "absent.dtd">
<DescriptorRecordSet><DescriptorRecord>
 <SeeRelatedList><DescriptorUI>D9</DescriptorUI></SeeRelatedList>
 <DescriptorUI>D1</DescriptorUI><DescriptorName><String>Cardiomegaly</String></DescriptorName>
 <TreeNumberList><TreeNumber>C14.280.195</TreeNumber><TreeNumber>C23.300</TreeNumber></TreeNumberList>
 <ConceptList>
  <Concept PreferredConceptYN="Y"><ConceptUI>M1</ConceptUI><ScopeNote> A large heart. </ScopeNote>
   <ConceptRelationList><ConceptRelation RelationName="NRW">
    <Concept1UI>M1</Concept1UI><Concept2UI>M2</Concept2UI></ConceptRelation></ConceptRelationList>
   <TermList><Term><String>Cardiomegaly</String></Term><Term><String>Enlarged Heart</String></Term></TermList>
  </Concept>
  <Concept PreferredConceptYN="N"><ConceptUI>M2</ConceptUI>
   <TermList><Term><String>Cardiac Hypertrophy</String></Term></TermList></Concept>
 </ConceptList>
</DescriptorRecord></DescriptorRecordSet>"""
TREE = b"Body Regions;A01\nFace;A01.456\nNose;A01.456.733\n"


def test_a_descriptor_names_all_its_positions():
    ontology = read_bytes("desc.xml", DESCRIPTORS)
    model = osk.build(ontology)
    assert (
        model.senses("D1")["id"].tolist() == model.senses("enlarged heart")["id"].tolist() == ["C14.280.195", "C23.300"]
    )
    assert sorted(model.hypernyms("D1")["id"]) == ["C14", "C14.280", "C23"]
    assert ontology.synonyms.set_index("synonym")["scope"].to_dict() == {
        "Enlarged Heart": "exact",
        "Cardiac Hypertrophy": "narrow",
    }
    assert model.findings("duplicate_label").empty


def test_the_real_tree_invents_no_hypernyms(data):
    model = osk.build(osk.read(data / "mesh" / "mtrees2014.bin.gz"))
    assert model.ontology.concepts["label"].nunique() == 27_147
    assert not model.loops
    assert {"Eye", "Hair"} <= (hypernyms := set(model.hypernyms("Eyebrows")["label"]))
    assert "Sense Organs" not in hypernyms


def test_real_descriptors(data):
    assert osk.read(data / "mesh" / "desc-samples.xml").concepts.query("~placeholder")["label"].nunique() == 43


def test_a_sloppy_line_costs_that_line_and_a_cut_file_is_an_error():
    ontology = read_bytes(
        "tree.bin", (TREE + b"oops\n\nEye;A01.456.505\n").decode().replace("\n", "\r\n").encode("utf-16")
    )
    assert (len(ontology), ontology.notices[0][-3:]) == (4, " 4.")
    for content in (TREE[:-3], DESCRIPTORS[:-30]):
        with pytest.raises(ReadError, match="line"):
            read_bytes("cut", content)


def test_an_external_entity_is_listed_and_not_read(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    doctype = f'[<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]'.encode()
    ontology = read_bytes("desc.xml", DESCRIPTORS.replace(b'SYSTEM "absent.dtd"', doctype).replace(b" A large", b"&x;"))
    assert "hidden" not in ontology.concepts.to_csv()
    assert "was not fetched" in ontology.notices[0]


@given(st.sampled_from([DESCRIPTORS, TREE]), st.integers(0, 900), st.integers(0, 40), st.binary(max_size=4))
def test_any_damage_gives_an_ontology_or_our_error(content, start, length, junk):
    start %= len(content)
    with contextlib.suppress(OrderSketchError):
        assert len(read_bytes("file", content[:start] + junk + content[start + length :])) < 20
