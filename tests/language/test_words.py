import pytest

from ordersketch_core.base.strings import texts
from ordersketch_core.language.words import Words, spelled, stems

SAME = """arteries:artery abscesses:abscess headaches:headache stomachs:stomach reflexes:reflex teeth:tooth
feet:foot children:child calves:calf vertebrae:vertebra bronchi:bronchus nuclei:nucleus calculi:calculus
naevi:nevus phalanges:phalanx appendices:appendix cortices:cortex foramina:foramen carcinomata:carcinoma
ganglia:ganglion atria:atrium stenoses:stenosis diagnoses:diagnosis metastases:metastasis testes:testis
epiphyses:epiphysis viruses:virus sinuses:sinus doses:dose noses:nose diseases:disease causes:cause
tumours:tumor behavioural:behavioral oedema:edema anaemia:anemia diarrhoea:diarrhea foetuses:fetus
fibres:fiber centre:center generalised:generalized sulphate:sulfate leucocytes:leukocyte grey:gray toes:toe"""
DIFFERENT = "ileum:ilium four:for hour:hor toe:te shoe:she mucus:mucous pus:pu acre:acer aorta:atrium"


@pytest.mark.parametrize("pair", SAME.split())
def test_plurals_and_spellings_share_a_stem(pair):
    assert len(set(stems(texts(pair.split(":"))).to_pylist())) == 1


@pytest.mark.parametrize("pair", DIFFERENT.split())
def test_different_words_stay_apart(pair):
    assert len(set(stems(texts(pair.split(":"))).to_pylist())) == 2


def test_words_are_numbered_by_stem_with_numbers_apart():
    words = Words(texts(["tumours of the 2nd toe", "", "sca1 type iib"]))
    assert spelled(words.of_terms, words.vocabulary).to_pylist() == ["tumor 2 toe", "", "sca 1 type 2 b"]
