"""How well negation is marked, on half of the NegEx test set (Chapman and others; labelled by a physician)."""

import csv
import gzip
from pathlib import Path

import pandas as pd

import ordersketch_core as osk
from benchmarks import measure
from ordersketch_core.ontology.assembly import Records

NEUTRAL_TERM = "malady"


def negex(folder: Path) -> pd.DataFrame:
    """For each labelled condition: its sentence as `text`, and whether it is `negated`.

    The set writes the condition in capitals, which would give it away, so a neutral term takes its place.
    """
    with gzip.open(folder / "tagging" / "negex-half.tsv.gz", "rt", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return pd.DataFrame(
        {
            "text": row["sentence"][: int(row["start"])] + NEUTRAL_TERM + row["sentence"][int(row["end"]) :],
            "negated": row["negation"] == "negated",
        }
        for row in rows
    )


def marked_negated(cases: pd.DataFrame) -> pd.Series:
    """Whether the tagger marks each case's condition as negated."""
    records = Records()
    records.concept(NEUTRAL_TERM)
    mentions = osk.build(records.assemble()).tag(cases["text"])
    marked = cases.index[mentions.loc[mentions["status"] == "negated", "document"]]
    return pd.Series(cases.index.isin(marked), cases.index)


def scores(cases: pd.DataFrame) -> tuple[float, float, float]:
    """Precision, recall and F1 of the status `negated`."""
    true, ours = cases["negated"], marked_negated(cases)
    both = (true & ours).sum()
    return both / ours.sum(), both / true.sum(), 2 * both / (true.sum() + ours.sum())


def main() -> None:
    measure.heading("Negation, on the NegEx set", ["Conditions", "Negated", "Precision", "Recall", "F1"])
    cases = negex(measure.DATA)
    measure.row(len(cases), cases["negated"].sum(), *scores(cases))


if __name__ == "__main__":
    main()
