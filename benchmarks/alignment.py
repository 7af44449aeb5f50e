"""How well and how fast `align` matches: OAEI Anatomy, diseases, and 500,000 synthetic concepts against 30,000.

``python -m benchmarks.alignment fit`` fits the weights of the clues anew.
"""

import json
import sys
import zlib
from collections import Counter
from itertools import chain
from time import perf_counter
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.fetch import fetch
from benchmarks.measure import DATA, best, heading, process, row
from benchmarks.synthetic import synthetic
from benchmarks.vocabularies import DISEASES, MONDO, MONDO_WITH_XREFS, mesh_diseases, packaged, xrefs
from ordersketch_core.base.strings import joined, texts
from ordersketch_core.files.reading import read
from ordersketch_core.matching.align import Proposals, align
from ordersketch_core.matching.clues import WEIGHTS
from ordersketch_core.matching.preview import Merge
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.ontology.ontology import Ontology

Pairs = set[tuple[str, str]]
ANATOMY = DATA / "matching"
SCORES = ("Precision", "Recall", "F1")
UNSEEN = "Disease Ontology and MeSH"


class Task(NamedTuple):
    first: Ontology
    second: Ontology
    wanted: Pairs
    is_complete: bool = False

    def judged(self, found: Pairs) -> Pairs:
        """Where the reference is incomplete, a match counts only if one of its concepts is in it."""
        known = set(chain.from_iterable(self.wanted))
        return {pair for pair in found if self.is_complete or not known.isdisjoint(pair)}


def reference() -> Pairs:
    def ids(tag: str) -> list[str]:
        return [id for end in tree.iterfind(f".//{{*}}{tag}") for id in end.attrib.values()]

    tree = ElementTree.parse(ANATOMY / "reference.rdf")
    return set(zip(ids("entity1"), ids("entity2"), strict=True))


def half(pairs: Pairs, number: int) -> Pairs:
    """The weights are fitted, and the rules were tuned, on half 0 alone."""
    return {pair for pair in pairs if zlib.crc32(pair[0].encode()) % 2 == number}


def exact_matches(first: Ontology, second: Ontology) -> Pairs:
    exact = align(first, second).query("predicate_id == 'skos:exactMatch'")
    return set(zip(exact["subject_id"], exact["object_id"], strict=True))


def scores(found: Pairs, wanted: Pairs) -> tuple[float, float, float]:
    right = len(found & wanted)
    return right / len(found), right / len(wanted), 2 * right / (len(found) + len(wanted))


def disease_tasks() -> dict[str, Task]:
    """No side has any xref. The reference is those that one side's own file has to the other."""
    diseases, mondo, mesh = packaged(DISEASES), packaged(MONDO), mesh_diseases()
    of_mondo = xrefs(MONDO_WITH_XREFS, "MONDO:")
    sides = {
        "Mondo and Disease Ontology": (mondo, diseases, of_mondo),
        "Mondo and MeSH": (mondo, mesh, of_mondo),
        UNSEEN: (diseases, mesh, xrefs(DISEASES)),
    }
    return {name: Task(one, other, _one_to_one(one, other, pairs)) for name, (one, other, pairs) in sides.items()}


def _one_to_one(first: Ontology, second: Ontology, pairs: Pairs) -> Pairs:
    """The xrefs between live concepts that have no rival. Of several, at most one means "the same"."""
    subjects, objects = set(first.concepts["id"]), set(second.concepts["id"])
    live = [(subject, object) for subject, object in pairs if subject in subjects and object in objects]
    uses = Counter(chain.from_iterable(live))
    return {pair for pair in live if uses[pair[0]] == uses[pair[1]] == 1}


def perturbed(large: Ontology, shared: int = 20_000, strangers: int = 10_000) -> tuple[Ontology, Pairs]:
    """Some of its concepts, with new ids and reordered, plural or upper-case labels, among strangers."""
    rows = np.random.default_rng(1).choice(len(large), shared, replace=False)
    labels = large.labels.take(rows)
    parts = [
        pc.replace_substring_regex(labels[0::3], r"^(\w+) (.*)", r"\2 of the \1"),
        pc.replace_substring_regex(labels[1::3], "([aeo])$", r"\1s"),
        pc.utf8_upper(labels[2::3]),
    ]
    old = large.ids.take(np.concatenate([rows[start::3] for start in range(3)]))
    new = joined("X", old)
    other = synthetic(strangers, seed=2)
    ids = pa.concat_arrays([new, joined("Y", other.ids)])
    small = assemble({"id": ids, "label": pa.concat_arrays([*map(texts, parts), other.labels])})
    return small, set(zip(old.to_pylist(), new.to_pylist(), strict=True))


def tasks() -> dict[str, Task]:
    anatomy = Task(read(ANATOMY / "mouse.owl"), read(ANATOMY / "human.owl"), reference(), is_complete=True)
    return {"OAEI Anatomy": anatomy, **disease_tasks()}


def fit(tasks: list[Task]) -> None:
    """A logistic regression on the proposals of half 0, where the reference can judge them. Each task counts alike."""
    from sklearn.linear_model import LogisticRegression

    tables, truths, shares = [], [], []
    for task in tasks:
        first, second, wanted, _ = task
        proposals = Proposals(first, second)
        ends = first.ids.take(proposals.named["subject"]), second.ids.take(proposals.named["object"])
        pairs = list(zip(*(ids.to_pylist() for ids in ends), strict=True))
        used = half(task.judged(set(pairs)), 0)
        tables.append(np.array(list(proposals.clues.values()), float).T[[pair in used for pair in pairs]])
        truths += [pair in wanted for pair in pairs if pair in used]
        shares += [2000 / len(used)] * len(used)
    fitted = LogisticRegression(fit_intercept=False, max_iter=1000).fit(np.vstack(tables), truths, shares)
    WEIGHTS.write_text(
        json.dumps(dict(zip(proposals.clues, fitted.coef_[0].round(2).tolist(), strict=True)), indent=2) + "\n"
    )


def main() -> None:
    heading("Exact matches, with no outside resource", ("Pair", "Part", "Seconds", *SCORES))
    for name, task in tasks().items():
        start = perf_counter()
        found = task.judged(exact_matches(task.first, task.second))
        row(name, "whole", perf_counter() - start, *scores(found, task.wanted))
        if name != UNSEEN:
            row(name, "held-out half", "", *scores(half(found, 1), half(task.wanted, 1)))

    heading("Merging into the Disease Ontology", ("Second", "Joined", "Duplicates", "Links kept", "Gain broader ones"))
    for name, second in ("Mondo", packaged(MONDO)), ("HPO", read(fetch() / "hp.obo")):
        merge = Merge(packaged(DISEASES), second)
        duplicates = (merge.mappings["predicate_id"] == "skos:exactMatch").sum() - merge.match_count
        kept = 1 - len(merge.set_aside) / len(second.edges()[0])
        row(name, merge.match_count, int(duplicates), kept, len(merge.gaining))

    heading("Aligning", ("Job", "Seconds", *SCORES))
    large = synthetic()
    small, wanted = perturbed(large)
    seconds = best(lambda: align(large, small), 1)
    row("500,000 against 30,000", seconds, *scores(exact_matches(large, small), wanted))
    print(f"\nPeak memory of the large job: {process('-m', 'benchmarks.alignment', 'large')[1]:.2f} GiB")


if __name__ == "__main__":
    if sys.argv[1:] == ["large"]:
        whole = synthetic()
        align(whole, perturbed(whole)[0])
    elif sys.argv[1:] == ["fit"]:
        fit([task for name, task in tasks().items() if name != UNSEEN])
    else:
        main()
