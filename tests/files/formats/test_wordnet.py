import zipfile

import pytest

import ordersketch_core as osk
from ordersketch_core.base.errors import ReadError


def test_counts_and_terms(wordnet):
    nouns = r"\.n\.\d+$"
    assert wordnet.concepts["id"].str.contains(nouns).sum() == 82_115
    assert wordnet.links["child"].str.contains(nouns).sum() == 84_427
    model = osk.build(wordnet)
    assert model.is_a(["dog.n.01", "sprint.v.01"], ["animal.n.01", "travel_rapidly.v.01"]).all()
    assert {"animal.n.01", "sausage.n.01", "pursue.v.02"} <= set(model.hypernyms("dog")["id"])
    assert model.order_bits <= 800


@pytest.mark.parametrize(
    ("relation", "pair"),
    [
        ("is_a", ("oak.n.02", "tree.n.01")),
        ("part_of", ("finger.n.01", "arm.n.01")),
        ("substance_of", ("flour.n.01", "bread.n.01")),
    ],
)
def test_the_papers_areas(wordnet, relation, pair):
    model = osk.build(wordnet, relation=relation)
    assert model.is_a(*pair)[0]
    assert model.evaluate(50_000).area >= 0.985


def test_a_folder_with_a_file_missing_or_cut_short(data, tmp_path):
    with zipfile.ZipFile(data / "wordnet" / "wordnet.zip") as archive:
        archive.extractall(tmp_path)
    adjectives = tmp_path / "wordnet" / "data.adj"
    adjectives.write_bytes(adjectives.read_bytes()[:5000])
    with pytest.raises(ReadError, match="cut short"):
        osk.read(tmp_path)
    (tmp_path / "wordnet" / "lexnames").unlink()
    with pytest.raises(ReadError, match="lexnames is missing"):
        osk.read(tmp_path)
