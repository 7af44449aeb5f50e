"""Each export opens in the tool that it is meant for."""

import json
from urllib.parse import unquote

import duckdb
import networkx as nx
import numpy as np
import pyarrow.parquet as pq
import pytest
from gensim.models import KeyedVectors

import ordersketch_core as osk
from benchmarks.synthetic import synthetic
from ordersketch_core.files.exports.embeddings import fingerprint
from tests.support import graph_of, ontology_of

LINKS = [("viral flu", "0042"), ("0042", "é, 5%"), ("é, 5%", "0042"), ("é, 5%", '"top"')]


@pytest.fixture(scope="module", params=["small", pytest.param("large", marks=pytest.mark.large)])
def model(request):
    return osk.build(ontology_of(LINKS) if request.param == "small" else synthetic(60_000), dim=2, seed=3)


def assert_settings(text, model):
    assert json.loads(text).items() >= {"dim": 2, "seed": 3, "fingerprint": fingerprint(model.hierarchy)}.items()


def test_npz(model, tmp_path):
    osk.write_embeddings(model, tmp_path / "out.npz")
    saved = np.load(tmp_path / "out.npz", allow_pickle=False)
    assert (saved["vectors"] == model.vectors(saved["ids"])).all()
    assert (saved["order_codes"] == model.order_codes(saved["ids"])).all()
    assert_settings(saved["settings"].item(), model)


def test_parquet(model, tmp_path):
    osk.write_embeddings(model, tmp_path / "out.parquet")
    saved = duckdb.read_parquet(str(tmp_path / "out.parquet")).df()
    assert (np.stack(saved["vector"]) == model.vectors()).all()
    assert (np.stack(saved["order_code"]) == model.order_codes(saved["id"])).all()
    assert_settings(pq.read_schema(tmp_path / "out.parquet").metadata[b"ordersketch"], model)


def test_word2vec(model, tmp_path):
    osk.write_embeddings(model, tmp_path / "out.txt")
    saved = KeyedVectors.load_word2vec_format(tmp_path / "out.txt")
    assert (saved.vectors == model.vectors([unquote(key) for key in saved.index_to_key])).all()
    assert_settings((tmp_path / "out.txt.json").read_text(), model)


@pytest.mark.parametrize("name", ["closure.parquet", "closure.csv"])
def test_closure_in_sql(tmp_path, name):
    ontology = ontology_of(LINKS)
    osk.write_closure(osk.build(ontology), tmp_path / name)
    rows = duckdb.sql(f"SELECT descendant, ancestor, distance FROM '{tmp_path / name}'").fetchall()
    lengths = nx.all_pairs_shortest_path_length(graph_of(ontology))
    assert sorted(rows) == sorted((x, y, distance) for x, above in lengths for y, distance in above.items())


def test_the_fingerprint_follows_the_links_and_not_their_order():
    same, reordered, other = (
        fingerprint(osk.build(ontology_of(links)).hierarchy)
        for links in (LINKS, LINKS[::-1], [*LINKS[:3], LINKS[3][::-1]])
    )
    assert same == reordered != other
