"""All ids but those of the format itself, and all terms, are invented."""

import io
import zipfile

import pytest
from hypothesis import given, strategies as st

import ordersketch_core as osk
from benchmarks.releases import write_rf2
from benchmarks.synthetic import synthetic
from ordersketch_core.base import progress
from ordersketch_core.base.errors import OrderSketchError, ReadError, UsageError
from ordersketch_core.files.formats import release_rows
from ordersketch_core.files.reading import read_bytes

US, GB, DUTCH = 900000000000509007, 900000000000508004, 7701
NAME, SYNONYM, DEFINITION = 900000000000003001, 900000000000013009, 900000000000550004
PREFERRED, ACCEPTABLE = 900000000000548007, 900000000000549004
IS_A, INFERRED, LONG = 116680003, 900000000000011006, 999999999999999901
DESCRIPTION = "conceptId languageCode typeId term caseSignificanceId"
RELATIONSHIP = "sourceId destinationId relationshipGroup typeId characteristicTypeId modifierId"
FILES = {
    "concepts": ("sct2_Concept_", "definitionStatusId"),
    "descriptions": ("sct2_Description_", DESCRIPTION),
    "definitions": ("sct2_TextDefinition_", DESCRIPTION),
    "relationships": ("sct2_Relationship_", RELATIONSHIP),
    "stated": ("sct2_StatedRelationship_", RELATIONSHIP),
    "members": ("der2_cRefset_Language", "refsetId referencedComponentId acceptabilityId"),
    "associations": ("der2_cRefset_Association", "refsetId referencedComponentId targetComponentId"),
}
CONCEPTS = "sct2_Concept_Snapshot_INT_20200131.txt"
DESCRIPTIONS = "sct2_Description_Snapshot_INT_20200131.txt"


def row(id, *fields, active=1, day=20200131):
    return "\t".join(map(str, [id, day, active, 7, *fields]))


def concept(id, **version):
    return row(id, 900000000000074008, **version)


def term(id, owner, text, type=SYNONYM, language="en", **version):
    return row(id, owner, language, type, text, 900000000000448009, **version)


def link(id, source, target, type=IS_A, characteristic=INFERRED, **version):
    return row(id, source, target, 0, type, characteristic, 900000000000451002, **version)


def member(refset, description, acceptability=PREFERRED, **version):
    return row(f"ab-{refset}-{description}", refset, description, acceptability, **version)


ROWS = {
    "concepts": [concept(1), concept(2), concept(LONG), concept(4, active=0), concept(5)],
    "descriptions": [
        term(11, 1, "Ailment (made up) (woe)", NAME),
        term(21, 2, "Gray ache of limb (woe)", NAME),
        term(22, 2, "Limb ache"),
        term(23, 2, "Gray ache"),
        term(24, 2, "Grey ache"),
        term(25, 2, "Old ache", active=0),
        term(26, 2, "Unaccepted ache"),
        term(27, 2, "Grijze pijn", language="nl"),
        term(31, LONG, '"Sjø" ache, 5" wide'),
        term(41, 4, "Former ache (woe)", NAME),
        term(51, 5, "Felt in"),
    ],
    "definitions": [term(28, 2, "An ache with no hue.", DEFINITION)],
    "relationships": [
        link(101, 2, 1),
        link(102, LONG, 2),
        link(103, LONG, 1, active=0),
        link(104, 2, LONG, type=5),
        link(105, 2, 1, type=5, characteristic=900000000000225001),
    ],
    "stated": [link(201, 5, 1, characteristic=900000000000010007)],
    "members": [
        *(member(US, description) for description in (11, 21, 23, 28, 31, 51)),
        member(US, 22, ACCEPTABLE),
        member(US, 25, ACCEPTABLE),
        member(US, 26, active=0),
        member(GB, 24),
        member(DUTCH, 27),
    ],
    "associations": [
        row("a", 900000000000526001, 4, LONG),
        row("b", 900000000000527005, 4, 1, active=0),
        row("c", 900000000000524003, 4, 5),  # moved to a namespace, which replaces nothing
    ],
}


def package(form="Snapshot", issue="INT_20200131", base=ROWS, **more):
    files = {}
    for kind in {**base, **more}:
        start, columns = FILES[kind]
        header = f"id effectiveTime active moduleId {columns}".replace(" ", "\t")
        lines = [header, *more.get(kind, []), *base.get(kind, []), ""]
        files[f"{start}{form}_{issue}.txt"] = "\r\n".join(lines).encode()
    return files


def read(files, **options):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            archive.writestr(f"Release/{name}", content)
    return read_bytes("release.zip", stream.getvalue(), **options)


def links(ontology):
    return set(zip(ontology.links["child"], ontology.links["parent"], strict=True))


def contents(ontology):
    return {id: ontology.concept(id) for id in ontology.ids.to_pylist()}, links(ontology)


def assert_sound_or_refused(files):
    try:
        ontology = read(files)
    except OrderSketchError:
        return
    ontology.concept_table.validate(full=True)
    ontology.fact_table.validate(full=True)


@st.composite
def mutations(draw, files):
    """The files, one of them with a few stretches replaced."""
    name = draw(st.sampled_from(sorted(files)))
    content = files[name]
    pieces = [b"", b"\t", b"\n", b"\r", b'"', b"\xff", b"\0", b"-", b"9" * 20, b"1", b"\xed\xa0\x80"]
    for _ in range(draw(st.integers(1, 3))):
        start, size = draw(st.integers(0, len(content))), draw(st.sampled_from([0, 1, 5, 9999]))
        content = content[:start] + draw(st.sampled_from(pieces)) + content[start + size :]
    return {**files, name: content}


def test_links_are_the_active_inferred_ones_and_long_ids_stay_exact():
    ontology = read(package())
    assert links(ontology) == {("2", "1"), ("999999999999999901", "2")}
    assert ontology.notices == ()


def test_a_concept_has_its_terms_tag_definition_and_attributes():
    ache = read(package(), language="en-US").concept("2")
    assert (ache.label, ache.definition) == ("Gray ache", "An ache with no hue.")
    assert ache.facts == {
        "synonym:exact": ["Limb ache", "Gray ache of limb"],
        "annotation:semantic_tag": ["woe"],
        "relation:felt_in": [str(LONG)],
    }


def test_plain_english_accepts_both_spellings():
    assert "Grey ache" in read(package()).concept("2").facts["synonym:exact"]


def test_quote_marks_are_data_and_only_the_last_brackets_are_a_tag():
    ontology = read(package())
    assert (ontology.label(str(LONG)), ontology.label("1")) == ('"Sjø" ache, 5" wide', "Ailment (made up)")


@pytest.mark.parametrize(
    ("language", "label"),
    [("en", "Gray ache"), ("EN_gb", "Grey ache"), ("nl", "Grijze pijn"), (str(GB), "Grey ache")],
)
def test_the_language_picks_labels_and_english_fills_its_gaps(language, label):
    ontology = read(package(), language=language)
    assert (ontology.label("2"), ontology.label("5")) == (label, "Felt in")


def test_an_unknown_language_lists_those_present():
    with pytest.raises(UsageError, match=r"no language “sv”.*en-US.*nl \(7701\)"):
        read(package(), language="sv")


def test_an_inactive_concept_is_retired_with_its_replacement():
    assert read(package()).retired.to_numpy().tolist() == [["4", "Former ache", "", str(LONG)]]


LATER = {
    "concepts": [concept(5, active=0, day=20210131), concept(4, day=20190131)],
    "relationships": [link(101, 2, 1, active=0, day=20210131), link(103, LONG, 1, day=20210131)],
    "members": [member(US, 23, ACCEPTABLE, day=20210131), member(US, 22, day=20210131)],
}


@pytest.mark.parametrize(
    "files",
    [package("Full", **LATER), package() | package(issue="XX1000001_20210131", base=LATER), package(**LATER)],
    ids=["full", "extension", "snapshot with older rows"],
)
def test_the_latest_row_comes_first_and_active_second(files):
    ontology = read(files)
    assert links(ontology) == {(str(LONG), "2"), (str(LONG), "1")}
    assert (set(ontology.retired["id"]), ontology.label("2")) == ({"4", "5"}, "Limb ache")


def test_snapshot_is_preferred_to_full_and_delta():
    ontology = read(package("Full", **LATER) | package("Delta", base=LATER) | package())
    assert (contents(ontology), ontology.notices) == (contents(read(package())), ())


def test_a_delta_cannot_stand_alone():
    with pytest.raises(ReadError, match="Delta holds only changes"):
        read(package("Delta"))


def test_an_undefined_parent_is_a_placeholder():
    assert read(package(relationships=[link(106, 1, 77)])).concept("77").placeholder


def test_without_a_language_refset_labels_are_full_names():
    ontology = read(package(base={kind: rows for kind, rows in ROWS.items() if kind != "members"}))
    assert (ontology.label("2"), ontology.label("5")) == ("Gray ache of limb", "Felt in")
    assert "no language refset" in ontology.notices[0]


def test_a_concept_with_no_description_is_noticed():
    assert "1 concept with no description" in read(package(concepts=[concept(6)])).notices[0]


def test_a_missing_file_is_named():
    with pytest.raises(ReadError, match="lacks sct2_Relationship_Snapshot"):
        read({name: content for name, content in package().items() if "_Relationship" not in name})


@pytest.mark.parametrize("lost", [5, 30])
def test_a_truncated_file_is_an_error(lost):
    files = package()
    with pytest.raises(ReadError, match=f"{CONCEPTS}, line 6: it is cut short"):
        read(files | {CONCEPTS: files[CONCEPTS][:-lost]})


@pytest.mark.parametrize("block", [200, 2**22])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (term(29, 2, "a\ttab").encode(), "10 fields, not 9"),
        (term(29, "3.9733E+16", "rounded").encode(), "conceptId is “3.9733E+16”, not a whole number"),
        (term(29, 2, "café").encode("latin-1"), "not UTF-8 text"),
    ],
)
def test_a_sloppy_row_costs_that_row(line, cause, block, monkeypatch):
    monkeypatch.setattr(release_rows, "BLOCK_BYTES", block)
    files = package()
    lines = files[DESCRIPTIONS].split(b"\r\n")
    ontology = read(files | {DESCRIPTIONS: b"\r\n".join([*lines[:2], b"", *lines[2:8], line, *lines[8:]])})
    assert ontology.notices == (f"Release/{DESCRIPTIONS}: 1 row left out: line 10 ({cause}).",)
    assert contents(ontology) == contents(read(files))


def test_files_that_were_saved_again_read_the_same():
    saved = {name: b"\xef\xbb\xbf" + text.replace(b"\r\n", b"\n")[:-1] for name, text in package().items()}
    assert contents(read(saved)) == contents(read(package()))


def test_progress_rises_to_nearly_all():
    fractions = []
    with progress.listening(lambda step, fraction: fraction is None or fractions.append(fraction)):
        read(package())
    assert fractions == sorted(fractions)
    assert 0.7 < fractions[-1] <= 1


@given(mutations(package()) | mutations(package("Full")))
def test_damage_gives_an_ontology_or_our_error(files):
    assert_sound_or_refused(files)


def test_a_written_release_reads_back(tmp_path):
    original = synthetic(300)
    write_rf2(original, tmp_path)
    ontology = osk.read(tmp_path)
    assert ontology.labels[: len(original)] == original.labels
    assert ontology.link_table == original.link_table


def test_the_fictitious_release(data):
    path = data / "rf2" / "fictitious-release.zip"
    with zipfile.ZipFile(path) as archive:
        full = read(
            {name: archive.read(name) for name in archive.namelist() if name.endswith(".txt") and "/Full/" in name}
        )
    snapshot = osk.read(path)
    assert [(len(each), len(each.links)) for each in (snapshot, full)] == [(101, 113), (100, 112)]
