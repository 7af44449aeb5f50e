"""All terms here are model-written."""

from collections import Counter

import pytest

from ordersketch_core.base.strings import texts
from ordersketch_core.language.lexicon import groups
from ordersketch_core.language.normalising import normalise
from ordersketch_core.ontology.assembly import Records
from ordersketch_core.ontology.kinds import EXACT

PLACES = ["arm", "leg", "neck", "back", "scalp"]


def index_of(*concepts):
    records = Records()
    for label, *synonyms in concepts:
        records.concept(label)
        records.facts += [(label, EXACT, synonym) for synonym in synonyms]
    return records.assemble().terms.words


def are_same(index, *words):
    return len(set(index.thesaurus.spell(texts(words)).to_pylist())) == 1


def test_synonyms_teach_which_words_stand_for_each_other():
    taught = [(f"glorp of {place}", f"{place} snarfle") for place in PLACES]
    assert are_same(index_of(*taught, ["glorp of toe"]), "glorp", "snarfle")
    assert not are_same(index_of(*taught[:2]), "glorp", "snarfle")
    clashes = [[f"{word} of {place}"] for word in ("glorp", "snarfle") for place in ("toe", "ear")]
    assert not are_same(index_of(*taught, *clashes), "glorp", "snarfle")


def test_one_synonym_is_enough_to_propose():
    index = index_of(("glorp of arm", "snarfle of arm"))
    assert "snarfle" in index.stems.vocabulary.take(index.likeness.of(texts(["glorp"])).sense).to_pylist()


def test_synonyms_never_teach_opposites():
    assert not are_same(
        index_of(*((f"hyperglorp {place}", f"hypoglorp {place}") for place in PLACES)), "hyperglorp", "hypoglorp"
    )


def test_an_ontology_overrules_the_lexicon():
    assert are_same(index_of(["arm disease"]), "disease", "disorder")
    apart = [[f"{place} {word}"] for place in PLACES for word in ("disease", "disorder")]
    assert not are_same(index_of(*apart), "disease", "disorder")


@pytest.mark.parametrize("pair", ["ureteral ureter", "stenotic stenosis", "corneal cornea", "weak weakness"])
def test_an_adjective_meets_its_noun_whichever_the_ontology_has(pair):
    assert all(are_same(index_of([known]), *pair.split()) for known in pair.split())


@pytest.mark.parametrize("pair", ["limbic limb", "cloned clonus", "macula macule", "ileum ileus", "positive position"])
def test_a_shared_root_is_not_enough(pair):
    assert not are_same(index_of(*([word] for word in pair.split())), *pair.split())


def test_the_lexicon_is_written_as_it_is_looked_up():
    same = Counter(word for group in groups("thesaurus", "same") for word in group)
    assert [word for word, count in same.items() if count > 1 or " " in word] == []
    phrases = [
        phrase for kind in ("same", "alike", "abbreviations") for group in groups("thesaurus", kind) for phrase in group
    ]
    assert normalise(texts(phrases)).to_pylist() == phrases
