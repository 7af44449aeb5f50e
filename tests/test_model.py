import numpy as np
import pandas as pd
import pytest

import ordersketch_core as osk
from ordersketch_core.base.errors import UnknownConceptError, UsageError
from ordersketch_core.ontology.assembly import Records
from ordersketch_core.ontology.kinds import ALIAS, EXACT, RELATED, RELATION, REPLACED_BY
from tests.support import SAMPLE, SAMPLE_WITH_LOOPS


@pytest.fixture(scope="module")
def model():
    records = Records()
    for id, label in [
        ("1", "Disease"),
        ("42", "Viral pneumonia"),
        ("3", "Pneumonia"),
        ("4", "Cold"),
        ("5", "Chill"),
    ]:
        records.concept(id, label)
    records.concept("6", "Lung fever", retired=True)
    for link in [("42", "3"), ("3", "1"), ("4", "1")]:
        records.link(*link)
    for fact in [
        ("3", EXACT, "Lung infection"),
        ("3", RELATED, "Chest infection"),
        ("3", ALIAS, "J18"),
        ("5", EXACT, "cold"),
        ("6", REPLACED_BY, "3"),
        ("5", RELATION + "part_of", "4"),
    ]:
        records.fact(*fact)
    return osk.build(records.assemble())


@pytest.mark.parametrize("kind", [list, tuple, iter, np.array, pd.Series, lambda ids: pd.Series(ids, dtype="category")])
def test_ids_come_in_any_container(model, kind):
    assert model.is_a(kind(["42", "1"]), "3").tolist() == [True, False]


@pytest.mark.parametrize("numbers", [42, [42], np.array([1]), pd.Series([1]), range(2), ["1", 3], [1.0]])
def test_numbers_are_never_taken_for_ids_or_rows(model, numbers):
    with pytest.raises(UsageError, match="text"):
        model.index(numbers)


def test_an_index_is_bound_to_its_model(model):
    index = model.index(["42", "J18"])
    assert model.is_a(index[0], index[1:]).tolist() == [True]
    with pytest.raises(UsageError, match="another model"):
        osk.build(model.ontology).vectors(index)


def test_unknown_and_retired_ids_are_named(model):
    with pytest.raises(UnknownConceptError, match="“nope”"):
        model.is_a("nope", "1")
    with pytest.raises(UnknownConceptError, match="6 is retired; use 3"):
        model.hypernyms("6")
    with pytest.raises(UsageError, match="cannot be paired"):
        model.is_a(["1", "3"], ["1", "3", "4"])


def test_terms_name_concepts_but_a_related_one_gives_no_exact_answer(model):
    assert model.hypernyms(" lung  INFECTION")["id"].tolist() == ["1"]
    assert model.senses("cold")["id"].tolist() == ["4", "5"]
    assert (model.term_vectors("chest infection") == model.vectors("3")).all()
    with pytest.raises(UnknownConceptError):
        model.hypernyms("Chest infection")


def test_relations_are_kept_apart(model):
    assert not model.is_a("5", "4")[0]
    assert osk.build(model.ontology, relation="part-of").is_a(["5", "42"], ["4", "3"]).tolist() == [
        True,
        False,
    ]


@pytest.mark.parametrize("setting", [{"dim": 0}, {"dim": 1.5}, {"order_bits": 100}, {"relation": "x"}, {"seed": "a"}])
def test_bad_settings(model, setting):
    with pytest.raises(UsageError):
        osk.build(model.ontology, **setting)


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("pneu", ["3", "42"]),
        ("pneumonia vir", ["42"]),
        ("lung", ["3", "6"]),
        ("j18", ["3"]),
        ("42", ["42"]),
        ("(", []),
        ("neum", []),
    ],
)
def test_search(model, query, ids):
    assert model.search(query).query("not near")["id"].tolist() == ids


def test_the_samples_are_as_described():
    clean, looped = osk.read(SAMPLE), osk.read(SAMPLE_WITH_LOOPS)
    assert clean.notices == looped.notices == ()
    assert osk.find_loops(clean) == []
    assert sorted(len(loop.concepts) for loop in osk.find_loops(looped)) == [1, 2, 2, 4]


@pytest.mark.parametrize(
    "function", [osk.build, osk.find_loops, lambda path: osk.align(path, path), lambda path: osk.diff(path, path)]
)
def test_a_path_is_no_ontology(function):
    with pytest.raises(UsageError, match="must be an Ontology"):
        function(SAMPLE)


def test_a_near_miss_gets_a_hint_and_a_table_is_no_column(model):
    with pytest.raises(UnknownConceptError, match=r"Did you mean 3 \(Pneumonia\)"):
        model.is_a("pneumon", "1")
    with pytest.raises(UsageError, match="one column"):
        model.tag(pd.DataFrame({"note": ["cold"]}))
