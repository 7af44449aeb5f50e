"""All concepts here are invented."""

import csv
import io

import pytest
from hypothesis import given

import ordersketch_core as osk
from benchmarks.releases import write_omop
from benchmarks.synthetic import synthetic
from ordersketch_core.base.errors import ReadError, UsageError
from ordersketch_core.files.file import file_from_bytes
from ordersketch_core.files.formats import omop
from ordersketch_core.files.reading import read_bytes
from tests.files.formats.test_rf2 import assert_sound_or_refused, contents, links, mutations, read


def concept(id, name, vocabulary, code, invalid=""):
    return [id, name, "Condition", vocabulary, "Woe", "S", code, 19700101, 20991231, invalid]


def both_ways(first, second, name, reverse, invalid=""):
    dates = [19700101, 20991231, invalid]
    return [[first, second, name, *dates], [second, first, reverse, *dates]]


TABLES = {
    "CONCEPT.csv": [
        [
            "concept_id",
            "concept_name",
            "domain_id",
            "vocabulary_id",
            "concept_class_id",
            "standard_concept",
            "concept_code",
            "valid_start_date",
            "valid_end_date",
            "invalid_reason",
        ],
        concept(1, "Ailment", "Woes", "042"),
        concept(2, '"Gray" ache, 5" wide', "Woes", "0042"),
        concept(3, "NA", "Billing", "042"),
        concept(4, "Former ache", "Woes", "X", "U"),
        concept(5, "Limb", "Woes", "L"),
    ],
    "CONCEPT_RELATIONSHIP.csv": [
        [
            "concept_id_1",
            "concept_id_2",
            "relationship_id",
            "valid_start_date",
            "valid_end_date",
            "invalid_reason",
        ],
        *both_ways(2, 1, "Is a", "Subsumes"),
        *both_ways(3, 1, "Is a", "Subsumes"),
        *both_ways(5, 1, "Is a", "Subsumes", "D"),
        *both_ways(3, 2, "Maps to", "Mapped from"),
        *both_ways(2, 2, "Maps to", "Mapped from"),
        *both_ways(4, 2, "Concept replaced by", "Concept replaces"),
        *both_ways(2, 5, "Has finding site", "Finding site of"),
    ],
    "CONCEPT_SYNONYM.csv": [
        ["concept_id", "concept_synonym_name", "language_concept_id"],
        [1, "Ailment", 4180186],
        [1, "Malady", 4180186],
        [1, "Dolencia", 4182511],
    ],
}
FILES = {name: "".join("\t".join(map(str, row)) + "\n" for row in rows).encode() for name, rows in TABLES.items()}


def with_relationships(*lines):
    name = "CONCEPT_RELATIONSHIP.csv"
    return FILES | {name: FILES[name] + "".join(f"{line}\t1\t2\t\n" for line in lines).encode()}


def test_is_a_and_subsumes_are_one_link_and_nothing_else_is():
    ontology = read(FILES)
    assert (links(ontology), len(ontology.links), ontology.notices) == ({("2", "1"), ("3", "1")}, 2, ())
    assert ontology.concept("3").facts["relation:maps_to"] == ["2"]
    assert ontology.relations == ["is_a", "finding_site_of", "has_finding_site", "maps_to"]
    assert "relation:maps_to" not in ontology.concept("2").facts


def test_subsumes_alone_is_a_link_and_can_close_a_loop():
    assert {("1", "2"), ("2", "1")} <= links(read(with_relationships("2\t1\tSubsumes")))


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("RELATIONSHIP.csv", ["relationship_id\tdefines_ancestry", "Ing of\t1", "Has ing\t0", "Maps to\t0"]),
        (
            "CONCEPT_ANCESTOR.csv",
            ["ancestor_concept_id\tdescendant_concept_id\tmin_levels_of_separation", "2\t5\t1", "1\t5\t2", "5\t5\t0"],
        ),
    ],
)
def test_either_table_of_ancestry_adds_the_links_that_are_not_called_is_a(name, lines):
    files = with_relationships("2\t5\tIng of", "5\t2\tHas ing") | {name: "\n".join([*lines, ""]).encode()}
    assert links(read(files)) == {("2", "1"), ("3", "1"), ("5", "2")}


def test_codes_are_aliases_and_names_are_kept_as_they_are():
    ontology = read(FILES)
    found = [ontology.concept(code) for code in ("Woes:042", "Woes:0042", "Billing:042")]
    assert [(each.id, each.label) for each in found] == [
        ("1", "Ailment"),
        ("2", '"Gray" ache, 5" wide'),
        ("3", "NA"),
    ]


def test_an_invalid_concept_is_retired_with_its_replacement():
    assert read(FILES).retired.to_numpy().tolist() == [["4", "Former ache", "", "2"]]


@pytest.mark.parametrize(("language", "synonym"), [("en-GB", "Malady"), ("es", "Dolencia"), ("4182511", "Dolencia")])
def test_synonyms_are_in_the_chosen_language(language, synonym):
    assert read(FILES, language=language).synonyms["synonym"].tolist() == [synonym]


def test_vocabularies_are_counted_and_chosen():
    files = [file_from_bytes(*file) for file in FILES.items()]
    assert omop.vocabularies(files) == {"Woes": 4, "Billing": 1}
    ontology = read(FILES, vocabularies=["billing"])
    assert ontology.ids.to_pylist() == ["3"]
    assert ontology.concept("3").facts["relation:maps_to"] == ["2"]
    assert ontology.notices == ("1 link to vocabularies that were not chosen, left out.",)


def test_unknown_choices_list_the_known():
    with pytest.raises(UsageError, match="no vocabulary “Joys” here, only Billing, Woes"):
        read(FILES, vocabularies=["Woes", "Joys"])
    with pytest.raises(UsageError, match="one of en, es"):
        read(FILES, language="xx")


def test_an_undefined_parent_is_a_placeholder():
    assert read(with_relationships("1\t77\tIs a")).concept("77").placeholder


def test_a_sloppy_row_costs_that_row():
    ontology = read(with_relationships("five\t1\tIs a", "5\t2\tIs a"))
    assert ("5", "2") in links(ontology)
    assert "RELATIONSHIP.csv: 1 row left out: line 16 (concept_id_1 is “five”" in ontology.notices[0]


@pytest.mark.parametrize(("separator", "quoting"), [(",", 0), (";", 0), ("\t", csv.QUOTE_ALL)])
def test_a_spreadsheets_copy_reads_the_same(separator, quoting):
    saved = {}
    for name, (header, *rows) in TABLES.items():
        text = io.StringIO()
        lines = [["Title"], [cell.upper() for cell in header], [""] * len(header), *rows]
        csv.writer(text, delimiter=separator, quoting=quoting).writerows(lines)
        saved[name.lower()] = text.getvalue().encode("utf-8-sig")
    assert contents(read(saved)) == contents(read(FILES))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (FILES | {"CONCEPT.csv": FILES["CONCEPT.csv"][:-9]}, "CONCEPT.csv, line 6: it is cut short"),
        (FILES | {"CONCEPT.csv": b"id\tname\n"}, "CONCEPT.csv, line 1: its header lacks concept_id"),
        (FILES | {"CONCEPT.csv": FILES["CONCEPT.csv"].replace(b"\n", b"\r")}, "bare carriage return"),
        (FILES | {"CONCEPT_RELATIONSHIP.csv": b""}, "CONCEPT_RELATIONSHIP.csv: it is empty"),
        ({name: FILES[name] for name in list(FILES)[::2]}, "CONCEPT_RELATIONSHIP.csv is missing"),
        ({name: FILES[name] for name in list(FILES)[1:]}, "CONCEPT.csv is missing"),
    ],
)
def test_a_broken_download_is_one_error(files, message):
    with pytest.raises(ReadError, match=message):
        read(files)


def test_a_table_called_concept_is_still_a_table():
    assert read_bytes("concept.csv", b"id,label,parent\n1,Ache,\n2,Limb ache,1\n").source.format == "table"


@given(mutations(FILES))
def test_damage_gives_an_ontology_or_our_error(files):
    assert_sound_or_refused(files)


def test_a_written_download_reads_back(tmp_path):
    original = synthetic(300)
    write_omop(original, tmp_path)
    ontology = osk.read(tmp_path)
    assert (ontology.labels, ontology.link_table) == (original.labels, original.link_table)
    assert ontology.facts("synonym:") == original.fact_table
