import socket
from dataclasses import replace

import pandas as pd
import pytest

from ordersketch_core.base.errors import ReadError
from ordersketch_core.files.file import file_from_bytes
from ordersketch_core.files.sssom import COLUMNS, read_sssom, sssom_bytes
from ordersketch_core.files.writing import write
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.ontology.kinds import ALIAS, XREF
from ordersketch_core.ontology.source import Source
from tests.support import ontology_of

IDS = [
    *("HP:0001250", "hp:0001250", "DEMO:1", "skos:x", "ordersketch:x", "NO:1", "a:b:c", "007", "NA"),
    *("http://mouse.owl#MA_0002401", "http://example.org/a/b", "http://example.org/a/", "urn:x:y"),
    *("heart attack", "Heart attack", "Ménière’s", "50%", "=1+1", 'a "b", #c', "a|b", "-x"),
]
FIRST, SECOND = ontology_of([], ["HP:1", "HP:2"]), ontology_of([], ["http://example.org/b#X", "MP:2"])
HEADER = "subject_id\tpredicate_id\tobject_id\n"


def mappings_of(subjects, objects):
    values = [
        subjects,
        subjects,
        "skos:exactMatch",
        "",
        objects,
        objects,
        "semapv:LexicalMatching",
        0.9,
        "@a; b",
    ]
    return pd.DataFrame(dict(zip(COLUMNS, values, strict=True)))


def read(content, first=FIRST, second=SECOND):
    content = content if isinstance(content, bytes) else content.encode()
    return read_sssom(file_from_bytes("m.sssom.tsv", content), first, second)[0]


def triples(table):
    return list(zip(table["subject_id"], table["predicate_id"], table["object_id"], strict=True))


@pytest.fixture
def odd():
    mappings, ontology = mappings_of(IDS, IDS[1:] + IDS[:1]), ontology_of([], IDS)
    mappings.loc[0, "predicate_modifier"] = "Not"
    mappings.loc[1, "confidence"] = None
    return mappings, ontology, sssom_bytes(mappings, ontology, ontology)


def test_every_kind_of_id_reads_back(odd):
    mappings, ontology, content = odd
    pd.testing.assert_frame_equal(read(content, ontology, ontology), mappings)
    assert b"\t'=1+1\t" in content and b"\t=" not in content


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_reference_validator_accepts_every_kind_of_id(odd, tmp_path, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("the network was used"))
    from click.testing import CliRunner
    from sssom.cli import main
    from sssom.parsers import parse_sssom_table

    (path := tmp_path / "m.sssom.tsv").write_bytes(odd[2])
    result = CliRunner().invoke(main, ["validate", str(path)], catch_exceptions=False)
    assert result.exit_code == 0
    assert len(parse_sssom_table(path).df) == len(IDS)  # it drops malformed rows without failing


def test_no_mappings():
    assert read(sssom_bytes(mappings_of([], []), FIRST, SECOND)).columns.tolist() == COLUMNS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "confidence\t" + HEADER + "NA\tHP:1\tskos:broadMatch\thttp://example.org/b#X\n",
        HEADER + "hp:1\tskos:broadMatch\thttp://example.org/b#X\n",
        f"# curie_map:\t\t\n#   b: http://example.org/b#\n#   pheno: http://purl.obolibrary.org/obo/HP_\n{HEADER}"
        "B:X\tSKOS:narrowMatch\tpheno:1\n",
        "#predicate_id: skos:broadMatch\r\nSubject ID,Object ID\r\nHP:1,http://example.org/b#X\r\n",
    ],
)
def test_files_of_other_programs(text, encoding):
    table = read(text.encode(encoding))
    assert triples(table) == [("HP:1", "skos:broadMatch", "http://example.org/b#X")]
    assert table["confidence"].isna().all()


def test_rows_about_no_term_or_a_third_ontology_are_skipped_and_named(run, tmp_path):
    pairs = [("MP:2", "HP:2"), ("MP:9", "HP:1"), ("HP:1", "sssom:NoTermFound"), ("DOID:1", "MONDO:1")]
    text = HEADER + "".join(f"{subject}\tskos:exactMatch\t{object}\n" for subject, object in pairs)
    table, (notice,) = read_sssom(file_from_bytes("m.tsv", text.encode()), FIRST, SECOND)
    assert triples(table) == [("HP:2", "skos:exactMatch", "MP:2")]
    assert (notice.kind, notice.count, notice.places) == ("skipped", 3, ("row 3", "row 4", "row 5"))

    first, second, mappings, merged = (tmp_path / name for name in ("a.obo", "b.obo", "m.tsv", "merged.obo"))
    write(FIRST, first), write(SECOND, second), mappings.write_text(text)
    code, _, said = run("merge", first, second, "--mappings", mappings, "-o", merged)
    assert code == 0 and "row 3, row 4, row 5" in said and "alt_id: MP:2" in merged.read_text()
    assert run("merge", first, second, "--mappings", mappings, "--related-terms", "-o", merged)[0] == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "m.sssom.tsv"),
        ("id,label\n1,a\n", "no column subject_id"),
        (HEADER + "A:1\tskos:exactMatch\tB:1\n", "no row joins"),
        ("#a: b\n" + HEADER + "HP:1\tskos:exactMatch\t\n", "row 3: object_id is empty"),
        ("#a: [\n" + HEADER, "not valid YAML"),
        ("confidence\t" + HEADER + "high\tHP:1\tskos:exactMatch\tMP:2\n", "from 0 to 1"),
    ],
)
def test_bad_files(text, cause):
    with pytest.raises(ReadError, match=cause):
        read(text)


def test_mesh_is_cited_by_descriptor():
    positions, values = ["C01.1", "C08.2", "C09"], ["D1", "D1", "D2", "MESH:D1", "MESH:D1", "MESH:D2"]
    facts = {"concept": positions * 2, "kind": [ALIAS] * 3 + [XREF] * 3, "value": values}
    mesh = replace(assemble({"id": positions}, facts=facts), source=Source(format="mesh"))
    mappings = mappings_of(["HP:1", "HP:1", "HP:2"], positions)
    content = sssom_bytes(mappings, FIRST, mesh)
    assert content.count(b"\tMESH:D1\t") == 1
    for written in (content, content.replace(b"MESH:D", b"msh:D")):
        assert triples(read(written, FIRST, mesh)) == triples(mappings)
