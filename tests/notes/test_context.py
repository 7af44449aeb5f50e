"""Notes as clinicians write them. All are fictitious, model-written and model-labelled.

A label has a letter for each mention: affirmed, negated, uncertain or relative.
"""

import pytest
from hypothesis import given, settings, strategies as st

import ordersketch_core as osk
from benchmarks import negation
from ordersketch_core.notes.structure import LONGEST_SENTENCE
from ordersketch_core.ontology.assembly import Records
from ordersketch_core.ontology.kinds import EXACT

LABELS = "Asthma; Gout; Stroke; Fever; Cough; Pneumonia; Epilepsy; Chest pain"
CUE_LIKE = (
    "Family history; Family history of cancer; Suspicion of; Risk of falls; Lack of insight; Sister chromatid exchange"
)
ACRONYMS = {
    "Pulmonary embolism": "PE",
    "Multiple sclerosis": "MS",
    "Mitral regurgitation": "MR",
    "Rheumatoid arthritis": "RA",
    "Familial hypercholesterolemia": "FH",
    "Hypertension": "HTN",
    "Cerebrovascular accident": "CVA",
    "Polycystic kidney disease": "PKD",
    "Pyruvate kinase deficiency": "PKD",
}


@pytest.fixture(scope="module")
def model():
    records = Records()
    for label in [*LABELS.split("; "), *CUE_LIKE.split("; "), *ACRONYMS]:
        records.concept(label)
    records.facts += [(label, EXACT, acronym) for label, acronym in ACRONYMS.items()]
    return osk.build(records.assemble())


HEADINGS = [
    ("FAMILY HISTORY\nASTHMA\nGOUT\nWARD ROUND\nFever", "rra"),
    ("# Family Hx\n\n* Stroke\n\n# Today\n* Cough", "ra"),
    ("**Family history**\nMother - asthma\nFather: gout\n**Plan**\nTreat pneumonia", "rra"),
    ("Family history\n\nStroke\n\nNow has gout.", "ra"),
    ("Fam hx: sister with epilepsy. She also has asthma. Patient has gout.", "rra"),
    ("FH: nil. She has asthma.", "a"),
    ("PMH: asthma FH: stroke SH: smoker with cough", "ara"),
    ("Differential diagnosis\n1. Pneumonia\n2. Asthma\nProblems\n1. Gout", "uua"),
    ("Risks explained:\n- stroke\n- pneumonia", "uu"),
    ("Pertinent negatives: fever, cough.", "nn"),
    ("No signs of:\n- pneumonia\n- stroke\nGout is quiet", "nna"),
    ("Come back if you get:\n- fever\n- chest pain\nInhalers for asthma.", "uua"),
    ("Denies the following: fever, cough.", "nn"),
    ("PE: lungs clear", ""),
    ("PE\nLungs clear", ""),
    ("Assessment:\n1. PE: on heparin", "a"),
    ("Medical history\nAsthma\nPE\nGout", "aaa"),
]
FORMS = [
    ("Asthma: N Stroke: Y Gout: N", "nan"),
    ("Epilepsy? No. Asthma? Yes.", "na"),
    ("Have you ever had a stroke or epilepsy?\nNo\nDo you have asthma? Yes", "nna"),
    ("Fever N Cough Y", "na"),
    ("Fever - no\r\nCough - yes", "na"),
    ("| Asthma | Yes |\n| Epilepsy | No |", "an"),
    ("☒ Asthma ☐ Epilepsy", "an"),
    ("Asthma [ ]  Gout [X]", "na"),
    ("Fever (-), cough (+)", "na"),
    ("Asthma: ☐ Yes ☒ No\nGout: Yes [x] No [ ]", "na"),
    ("Epilepsy: Y/N\nGout: unknown", "uu"),
    ("Asthma: no recent attacks.", "a"),
    ("Stroke: father", "r"),
    ("Cough: 0\nFever: 0, gout: 2", "nna"),
    ("Stroke score: 0\nCough: 0.5 days", "aa"),
    ("Cough: -\nGout +, fever -", "nan"),
    ("Cough:-\nworse at night\nGout -\nleft toe", "aa"),
    ("Gout: not examined\nAsthma: N/A", "uu"),
    ("°cough °chest pain, 39° fever, 2°epilepsy", "nnaa"),
    ("Smoker: no\nasthma since school", "a"),
]
REACH = [
    ("No fever since the pneumonia.", "na"),
    ("Not a smoker with asthma, gout and epilepsy.", "aaa"),
    ("No flying after a stroke or pneumonia.", "aa"),
    ("No chest pain with exertion, cough or fever.", "nnn"),
    ("No change in appetite, fever or cough.", "nn"),
    ("Pneumonia unlikely given her asthma.", "ua"),
    ("Unlikely to be due to asthma.", "u"),
    ("No fever and her asthma is well controlled.", "na"),
    ("No fever - cough only.", "na"),
    ("Fever, cough and chest pain have all resolved.", "nnn"),
    ("Has asthma, fever and cough resolved.", "ann"),
    ("Was never formally diagnosed with epilepsy.", "n"),
    ("The film fails to demonstrate any pneumonia.", "n"),
    ("No opacity suggestive of pneumonia.", "n"),
    ("Stroke can't be reliably ruled out.", "u"),
    ("If the child has fever, seek help.", "u"),
    ("May 2021: gout. Seen 3 May for asthma. This may well be pneumonia.", "aau"),
    ("Alarm symptoms denied (fever, chest pain) and asthma is quiet.", "nna"),
    ("Pulses absent (stroke in 2019).", "a"),
    ("Risks and benefits were explained, including pneumonia and stroke.", "uu"),
    ("Counselled on common side effects: cough, gout.", "uu"),
    ("Stopped it for side effects including cough.", "a"),
    ("Gran is worried about epilepsy. She is concerned about his cough.", "ua"),
    ("Gout was considered but urate is low. Asthma is considered mild.", "ua"),
    ("Gout was considered less likely.", "u"),
    ("Surgery for epilepsy was considered.", "a"),
    ("Took the gout booklet to the stroke unit. Asthma - clinic next week.", "uua"),
    ("Well today, no\ncough or fever.", "nn"),
    ("Denies\nchest pain", "n"),
    ("The film that was taken on Monday night failed\nto show pneumonia.", "n"),
]
RELATIVES = [
    ("Son visited and asked about her pneumonia.", "a"),
    ("Mum has noticed a cough.", "a"),
    ("Mother of two with asthma.", "a"),
    ("His brother was found to have epilepsy.", "r"),
    ("Lives with her husband, who has gout.", "r"),
    ("Granny passed away after she had a stroke.", "r"),
    ("Asthma in two of his older sisters.", "r"),
    ("Paternal history of gout, admitted with fever.", "ra"),
    ("Father had gout. He died of a stroke. Has asthma.", "rra"),
    ("Her aunt has gout. She also has asthma.", "ru"),
    ("Her uncle has gout. She also has asthma.", "ra"),
    ("Her aunt has gout. She has asthma.", "ra"),
    ("Her aunt has gout. She also reports a cough.", "ra"),
    ("Wife at bedside. She died of pneumonia.", "a"),
    ("Born at term to a mother with epilepsy.", "r"),
]
TERMS_LIKE_CUES = [
    ("Strong family history of gout.", "ar"),
    ("No family history of asthma.", "nr"),
    ("Family history of cancer, gout and stroke.", "arr"),
    ("Suspicion of pneumonia.", "au"),
    ("Risk of falls and stroke.", "au"),
    ("Lack of insight and epilepsy.", "aa"),
    ("Sister chromatid exchange with fever.", "aa"),
]
AMBIGUOUS = [
    ("Discussed at the MS meeting.", "u"),
    ("Multiple sclerosis since 2010. Seen by the MS nurse.", "aa"),
    ("Known RA. Trivial MR. PE in 2019. MS relapse.", "aaaa"),
    ("HTN, RA and MS", "aaa"),
    ("Problem list\n- RA\n- MS", "aa"),
    ("No PE.", "n"),
    ("MS JONES ATTENDED", ""),
    ("Nifedipine MR 20mg. MR: 00412345. MR brain booked.", ""),
    ("Sats 94% RA. No CVA tenderness.", ""),
    ("Known PKD.", "uu"),
    ("Polycystic kidney disease (PKD).", "aa"),
]
CASES = HEADINGS + FORMS + REACH + RELATIVES + TERMS_LIKE_CUES + AMBIGUOUS


@pytest.mark.parametrize(("note", "label"), CASES)
def test_status(model, note, label):
    assert "".join(status[0] for status in model.tag(note)["status"]) == label


PIECES = sorted({piece for note, _ in CASES for piece in note.split(" ")} | {*"\n\n\n:?.,-#(", ""})
NOTES = st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join) | st.sampled_from([note for note, _ in CASES])


@settings(deadline=None)
@given(st.lists(NOTES, min_size=1, max_size=4))
def test_a_note_is_read_the_same_beside_any_others(model, notes):
    together = model.tag(notes).drop(columns="document").to_numpy().tolist()
    assert together == [row for note in notes for row in model.tag(note).drop(columns="document").to_numpy().tolist()]


def test_each_mention_has_its_sentence(model):
    mentions = model.tag(
        ["Vu à 9 h 😀. Fièvre: no  fever, 37.5 °C! Dr. Ng saw gout\n- Asthma? No.", "Cough"], sentences=True
    )
    assert mentions.columns.tolist() == ["document", "start", "end", "id", "label", "text", "status", "sentence"]
    assert mentions["sentence"].tolist() == ["Fièvre: no  fever, 37.5 °C!", "Dr. Ng saw gout", "Asthma? No.", "Cough"]
    assert model.mentions_beneath(mentions, "Gout")["sentence"].tolist() == ["Dr. Ng saw gout"]


def test_a_huge_sentence_is_cut_between_words(model):
    sentences = model.tag("unremitting cough " * 20_000, sentences=True)["sentence"]
    assert len(sentences) == 20_000
    assert sentences.str.len().between(LONGEST_SENTENCE - 30, LONGEST_SENTENCE).all()
    assert set(" ".join(sentences.unique()).split()) == {"unremitting", "cough"}


def test_negation_on_the_negex_set_does_not_slip(data):
    assert negation.scores(negation.negex(data))[2] >= 0.98
