from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from ordersketch_core.base.errors import LimitError, UsageError
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.similarity import fse
from ordersketch_core.similarity.tree import cut_to_tree
from tests.support import ontologies, ontology_of


def numbers(method, ontology, *bits, **switches):
    """Each id's code as one integer."""
    tree = cut_to_tree(Hierarchy(ontology))
    codes = method(tree, *bits, **switches)[tree.nodes]
    return {
        id: int.from_bytes(code.tobytes(), "little") for id, code in zip(ontology.ids.to_pylist(), codes, strict=True)
    }


def chain(length):
    return ontology_of([(f"c{level + 1}", f"c{level}") for level in range(length)])


@given(ontologies(loops=False))
def test_isometric_distance_is_distance_in_the_first_parent_tree(ontology):
    first_parents = ontology.links.drop_duplicates("child").set_index("child")["parent"]
    codes = numbers(fse.isometric, ontology)
    distances = dict(nx.shortest_path_length(nx.Graph((id, first_parents.get(id, "top")) for id in codes)))
    for x, y in product(codes, repeat=2):
        assert (codes[x] ^ codes[y]).bit_count() == distances[x][y]


@pytest.mark.parametrize("method", [fse.fse, fse.fse_base, fse.gray, fse.isometric])
@given(ontology=ontologies())
def test_only_the_members_of_a_loop_share_a_code(method, ontology):
    codes, groups = numbers(method, ontology).values(), Hierarchy(ontology).group
    assert len(set(codes)) == len(set(groups)) == len(set(zip(codes, groups, strict=True)))


def test_each_optimisation_on_five_children():
    ontology = ontology_of([*((child, "root") for child in "abcde"), ("leaf", "d")])

    def ones(**switches):
        codes = numbers(fse.fse, ontology, 64, **switches)
        return [codes[child].bit_count() for child in "abcde"]

    assert sorted(ones(word_alignment=False, value_sorting=False)) == [1, 1, 1, 2, 2]
    assert ones(word_alignment=False)[3] == 1
    assert ones() == [1] * 5
    assert max(numbers(fse.fse_base, ontology)[child] for child in "abcde") == 5


def test_value_sorting_takes_single_bits_first():
    star = ontology_of([(child, "root") for child in "abc"] + [("d", "root")])
    assert sorted(numbers(fse.fse, star, word_alignment=False).values()) == [0, 1, 2, 3, 4]
    star = ontology_of([(f"c{child}", "root") for child in range(8)])
    assert sorted(numbers(fse.fse, star, word_alignment=False).values()) == [0, 1, 2, 3, 4, 5, 6, 8, 9]


def test_signatures_cross_words():
    links = [(f"c{level + 1}", f"c{level}") for level in range(62)] + [(f"leaf{n}", "c62") for n in range(30)]
    codes = numbers(fse.fse, ontology_of(links), 128)
    assert {codes[f"leaf{n}"] ^ codes["c62"] for n in range(30)} == {1 << bit for bit in range(62, 92)}


def test_gray_neighbours_in_preorder_differ_in_one_bit():
    assert list(map(numbers(fse.gray, chain(4)).get, ["c0", "c1", "c2", "c3", "c4"])) == [0, 1, 3, 2, 6]


@pytest.mark.parametrize("method", [fse.fse, fse.isometric])
def test_too_few_bits_says_how_many(method):
    assert numbers(method, chain(64), 64)["c64"] == 2**64 - 1
    with pytest.raises(UsageError, match=r"need 65 bits, not 64\. Ask for 128"):
        numbers(method, chain(65), 64)


def test_huge_isometric_codes_are_refused():
    with pytest.raises(LimitError, match="isometric codes of 140,032 bits"):
        numbers(fse.isometric, ontology_of([], np.arange(140_000).astype(str).tolist()))
