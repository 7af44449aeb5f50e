import pytest
from hypothesis import given, strategies as st

from ordersketch_core.base.strings import texts
from ordersketch_core.language.normalising import normalise, normalise_one


@pytest.mark.parametrize(
    ("term", "normalised"),
    [
        ("  Non-Hodgkin's   LYMPHOMA.", "non hodgkins lymphoma"),
        ("Sjögren’s œdème", "sjogrens oedeme"),
        ("CD4+cell ≥5%", "cd4 + cell > = 5 %"),
        ("ΒΉΤΑ Straße", "βητα strasse"),
        ("बुखार 肺炎", "बुखार 肺炎"),
        ("--", ""),
    ],
)
def test_normaliser(term, normalised):
    assert normalise_one(term) == normalised


@given(st.lists(st.text()))
def test_normalising_in_bulk_equals_one_at_a_time(terms):
    assert normalise(texts(terms)).to_pylist() == [normalise_one(term) for term in terms]
