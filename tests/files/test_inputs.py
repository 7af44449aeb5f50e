"""Notes, pairs, counts, codes and pasted rows go through the reader of ontologies' tables."""

import pandas as pd
import pytest

import ordersketch_core as osk
from ordersketch_core.base.errors import EditError, ReadError
from ordersketch_core.files.inputs.codes import read_codes
from ordersketch_core.files.inputs.labelled_pairs import read_labelled_pairs
from ordersketch_core.files.inputs.notes import read_notes
from ordersketch_core.files.inputs.similarity import read_information, score_pairs
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.workspace.pasting import tidied_rows
from tests.files.formats.test_table_reading import file, table, told
from tests.support import SAMPLE


@pytest.fixture(scope="module")
def model():
    return osk.build(osk.read(SAMPLE))


@pytest.mark.parametrize(
    "text",
    [
        "Ward,Kind,Summary\nA,Letter,Has asthma\nB,Report,Has a fever\n",
        "A,Letter,Has asthma\nB,Report,Has a fever\n",
        "Record,Seen,What was written\n1,2026-01-01,Has asthma\n2,2026-01-02,Has a fever\n",
        "Has asthma\nHas a fever\n",
    ],
)
def test_every_note_is_read_and_no_header_is_one(text):
    assert read_notes([file(text)]).texts.to_pylist() == ["Has asthma", "Has a fever"]


def test_no_note_is_cut_at_its_commas():
    with pytest.raises(ReadError, match="quotation marks"):
        read_notes([file("Has asthma, and no fever at all\nNo cough, but she has gout\n")])


def test_pairs_under_general_and_specific():
    pairs = read_labelled_pairs(file("General,Specific,Label\narthritis,gout,yes\n"))
    assert (pairs.lower.to_pylist(), pairs.upper.to_pylist()) == (["gout"], ["arthritis"])


def test_the_notes_column_is_named_and_can_be_changed(run, tmp_path):
    (path := tmp_path / "n.csv").write_text("Seen,Plan,Findings\n1,Review again next week,Asthma\n")
    assert "--notes-column text=" in run("tag", SAMPLE, path)[2]
    assert "Asthma" in run("tag", SAMPLE, path, "--notes-column", "text=Findings")[1]
    assert "Asthma" in run("tag", SAMPLE, path, "--text-column", "Findings")[1]


def test_a_lost_note_stops_the_reading():
    with pytest.raises(ReadError, match="row 3"):
        read_notes([file("id,text\n1,Asthma\n2,Fever, cough\n3,Gout\n")])


@pytest.mark.parametrize(
    "text",
    [
        "gout,disease,yes\nchild,parent,no\n",
        "narrower term,broader term,yes or no\ngout,disease,yes\nchild,parent,no\n",
        "broader term,narrower term,label\ndisease,gout,yes\nparent,child,no\n",
        "id,child,parent,label\n0,gout,disease,1\n1,child,parent,0\n",
        "pair,this,that,true?\n1,gout,disease,yes\n2,child,parent,no\n",
    ],
)
def test_labelled_pairs_are_read_by_their_headers(text):
    pairs = read_labelled_pairs(file(text))
    assert (pairs.lower.to_pylist(), pairs.upper.to_pylist()) == (["gout", "child"], ["disease", "parent"])
    assert pairs.related.tolist() == [True, False]


def test_the_direction_of_pairs_can_be_changed_and_unknown_pairs_are_named(model):
    options = ReadOptions({"narrower": "2", "broader": "1"}, header_row=0)
    result = model.evaluate_pairs(read_labelled_pairs(file("disease,asthma,yes\nhorse,zebra,no\n"), options))
    assert told(result.notices) == [("skipped", 1, ("row 2 (“zebra”)",))]


def test_pairs_to_score_under_a_users_own_headers(model):
    scored, notices = score_pairs(model, file("Case,Before,After\n1,Asthma,Asthma\n2,Asthma,zebra\n"), ["path"])
    assert scored["path"].fillna(-1).tolist() == [1, -1]
    assert told(notices)[-1] == ("skipped", 1, ("row 3",))


def test_what_a_disease_never_has_is_not_counted(model):
    header, present = "database_id\tqualifier\thpo_id\tfrequency\n", "D1\t\tAsthma\t10/20\nD2\t\tFever\t\n"
    absent = "D3\tNOT\tAsthma\t\nD4\t\tAsthma\t0/7\nD5\t\tAsthma\t0%\nD6\t\tAsthma\tHP:0040285\n"
    information, notices = read_information(model, file(header + present + absent))
    assert model.similarity("DEMO:0077", "DEMO:0077", "resnik", information)[0] == pytest.approx(0.693, abs=1e-3)
    assert told(notices) == [("skipped", 4, ("row 4", "row 5", "row 6", "row 7"))]


def test_a_header_may_also_be_a_concepts_name(model):
    assert read_information(model, file("patient,concept,Fever\nAnn,Asthma,yes\n"))[1] == []


def test_unclear_counts_name_the_option(run, tmp_path):
    (tmp_path / "pairs.csv").write_text("Asthma,Fever\n")
    (tmp_path / "counts.csv").write_text("What,Seen\nAsthma,3\nFever,1\n")
    words = ["similarity", SAMPLE, tmp_path / "pairs.csv", "--information", tmp_path / "counts.csv"]
    assert "--information-column" in run(*words)[2]
    assert run(*words, "--information-column", "count=Seen")[0] == 0


def test_codes_are_found_under_any_header(model):
    codes, notices = read_codes(model.ontology, file("Ward,Ours\nEast,DEMO:0077\nWest,\nNorth,X9\n"))
    assert (codes, told(notices)[-1]) == (["DEMO:0077", "X9"], ("skipped", 1, ("row 3",)))


@pytest.mark.parametrize("top", ["Our codes\nCode\n", "What,When\nCode,Seen\n"])
def test_a_header_may_stand_right_under_a_title(model, top):
    rows = "DEMO:0077,1\nX9,2\n" if "," in top else "DEMO:0077\nX9\n"
    assert read_codes(model.ontology, file(top + rows))[0] == ["DEMO:0077", "X9"]


@pytest.mark.parametrize("count", ["1 500", "1.5E+03", "1500.0"])
def test_counts_as_spreadsheets_write_them(model, count):
    information, _ = read_information(model, file(f"concept,count\nAsthma,{count}\nFever,1500\n"))
    assert model.similarity("DEMO:0077", "DEMO:0077", "resnik", information)[0] == pytest.approx(0.693, abs=1e-3)


def test_case_is_forgiven_only_where_it_tells_no_codes_apart():
    ontology = table("id,parents\nAb1c,\nAB1C,\nHP:1,\n")
    assert osk.check_codes(ontology, ["ab1C", "Ab1c", "hp:1"])["id"].tolist() == ["", "Ab1c", "HP:1"]


@pytest.mark.parametrize("block", ['"Needle\tKit\nSwab\tKit\nTape 2"\tKit', "Name\tParent\nSwab\tKit\tSponge"])
def test_no_pasted_cell_is_lost(block):
    with pytest.raises(EditError):
        tidied_rows(pd.DataFrame({"label": [block]}))
