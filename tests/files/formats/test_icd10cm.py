import pytest

import ordersketch_core as osk
from ordersketch_core.base.errors import ReadError
from ordersketch_core.files.reading import read_bytes


@pytest.fixture(scope="module")
def icd(packaged_data):
    return osk.read(packaged_data / "icd10c-tabular-April-1-2026.xml")


def test_the_codes_are_those_of_an_independent_list(icd, packaged_data):
    listed = {
        code
        for code in (packaged_data / "code-list-April-2026.txt").read_text().split()
        if "-" not in code and not code.isdigit()
    }
    ids = icd.concepts["id"]
    assert set(ids[~ids.str.contains("-")].str.replace(".", "")) == listed
    assert (ids.str.contains("-") | (ids.str.len() < 8)).sum() <= 47_200
    assert len(icd.links) == len(icd) - 22
    assert icd.notices == ()


def test_blocks_padding_and_dots(icd):
    model = osk.build(icd)
    assert model.hypernyms("B998")["id"].tolist() == ["B99", "B99-B99", "Chapter-1"]
    assert model.parents("T07.XXXA")["id"].tolist() == ["T07"]
    assert icd.label("S06.0X0D") == "Concussion without loss of consciousness, subsequent encounter"
    assert icd.concept("S06").facts == {"synonym:narrow": ["traumatic brain injury"]}
    assert not model.loops


def test_blocks_nest_by_their_ranges_and_none_is_empty(icd):
    model = osk.build(icd)
    assert model.hypernyms("C01")["id"].tolist() == ["C00-C14", "C00-C75", "C00-C96", "Chapter-2"]
    assert model.hypernyms("C7A")["id"].tolist() == ["C7A-C7A", "C00-C96", "Chapter-2"]
    ids = icd.concepts["id"]
    assert set(ids[ids.str.contains("-")]) <= set(icd.links["parent"])


@pytest.mark.parametrize("body", [b"<chapter><name>1", b"</ICD10CM.tabular>", b"<chapter>" + b"<diag>" * 5000])
def test_cut_empty_and_too_deep(body):
    with pytest.raises(ReadError, match="icd"):
        read_bytes("icd.xml", b"<ICD10CM.tabular>" + body)
