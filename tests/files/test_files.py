"""What holds for every format: archives, limits and safe writing."""

import contextlib
import gzip
import io
import itertools
import zipfile

import pytest

import ordersketch_core as osk
from ordersketch_core.base import limits
from ordersketch_core.base.errors import LimitError, ReadError, WriteError
from ordersketch_core.files.formats import obo
from ordersketch_core.files.formats.registry import FORMATS
from ordersketch_core.files.reading import read_bytes
from tests.support import SAMPLE, assert_same

ENDINGS = [ending for format in FORMATS for ending in format.endings]


def zipped(path, **members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("ending", ENDINGS)
def test_convert_reads_back_equal_under_any_name_and_packing(run, tmp_path, ending):
    assert run("convert", SAMPLE, "-o", tmp_path / f"out{ending}")[0] == 0
    content = (tmp_path / f"out{ending}").read_bytes()
    (tmp_path / "packed.gz").write_bytes(gzip.compress(content))
    archive = zipped(
        tmp_path / "a.zip", **{f"release/out{ending}": content, "README.md": "Read me", "__MACOSX/._out": "x"}
    )
    for path in (tmp_path / "packed.gz", archive):
        assert_same(osk.read(path), osk.read(SAMPLE))


def test_an_archive_that_is_ambiguous_or_cut_short(tmp_path):
    archive = zipped(tmp_path / "a.zip", **{"a.csv": SAMPLE.read_bytes(), "b.csv": SAMPLE.read_bytes()})
    with pytest.raises(ReadError, match="several ontologies"):
        osk.read(archive)
    for content in (archive.read_bytes()[:-99], gzip.compress(SAMPLE.read_bytes())[:-99]):
        archive.write_bytes(content)
        with pytest.raises(ReadError, match="cut short"):
            osk.read(archive)


@pytest.mark.parametrize("limit", ["UNPACKED_BYTES", "WHOLE_FILE_BYTES", "CONCEPTS"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(LimitError, match="the limit is 100"):
        osk.read(zipped(tmp_path / "a.zip", **{"a.csv": SAMPLE.read_bytes()}))


def test_the_source_is_replaced_only_when_asked(run, tmp_path):
    (path := tmp_path / "ward.csv").write_bytes(SAMPLE.read_bytes())
    workspace = osk.Workspace.create(tmp_path / "w", path)
    workspace.retire("DEMO:0066")
    assert run("convert", workspace.path, path)[0] == 2
    assert path.read_bytes() == SAMPLE.read_bytes()
    assert run("convert", workspace.path, path, "--replace-source")[0] == 0
    assert_same(osk.read(path), workspace.ontology)


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fill_the_disk(ontology, stream, ending):
        stream.write(b"half")
        raise OSError(28, "No space left on device")

    (tmp_path / "out.obo").write_text("old")
    monkeypatch.setattr(obo, "write", fill_the_disk)
    with pytest.raises(WriteError, match="No space"):
        osk.write(osk.read(SAMPLE), tmp_path / "out.obo")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_export_says_what_of_the_source_it_leaves_out(run, tmp_path):
    osk.write(osk.read(SAMPLE), tmp_path / "a.obo")
    assert "comments" in run("convert", tmp_path / "a.obo", tmp_path / "b.csv")[2]
    assert "Left out" not in run("convert", tmp_path / "a.obo", tmp_path / "b.obo")[2]


def test_a_prefix_with_an_underscore_gives_one_id_in_every_syntax(tmp_path):
    iri = "http://purl.obolibrary.org/obo/APOLLO_SV_0001"
    for text in (f"[Term]\nid: {iri}\nname: x\n", f"<{iri}> a <http://www.w3.org/2002/07/owl#Class> .\n"):
        (tmp_path / "source").write_text(text)
        assert osk.read(tmp_path / "source").concepts["id"].tolist() == ["APOLLO_SV:0001"]


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_with_any_one_byte_damaged_is_read_whole_or_refused(method):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as archive:
        archive.writestr("é.obo", "[Term]\nid: a\nis_a: b\n\n[Term]\nid: b\n")
    for place, mask in itertools.product(range(4, len(stream.getvalue())), (0x01, 0x80, 0xFF)):
        damaged = bytearray(stream.getvalue())
        damaged[place] ^= mask
        with contextlib.suppress(osk.OrderSketchError):
            assert len(read_bytes("x.zip", bytes(damaged)).links) == 1
