"""How often a hidden leaf's true parent is proposed, and how fast. With ``fit``, the ranker's weights."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

import ordersketch_core as osk
from benchmarks import measure
from benchmarks.fitting import network
from benchmarks.synthetic import synthetic
from benchmarks.vocabularies import DISEASES, MONDO, packaged
from ordersketch_core.base.arrays import Array
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.matching.placing import WEIGHTS, Placer, as_table
from ordersketch_core.ontology.assembly import live_first, with_column

CACHE = measure.ROOT / ".data_cache"
FITTED_ON = {
    "HPO": CACHE / "hp.obo",
    "MeSH": measure.DATA / "mesh" / "mtrees2014.bin.gz",
    "Mouse anatomy": measure.DATA / "matching" / "mouse.owl",
    "Human anatomy": measure.DATA / "matching" / "human.owl",
}
UNSEEN = {
    "MAxO": measure.DATA / "obo" / "maxo-base.obo",
    "DO cancer slim": measure.DATA / "obo" / "DO_cancer_slim.obo",
    "Symptom Ontology": measure.DATA / "obo" / "symp.obo",
    "ICD-10-CM": CACHE / "icd10c-tabular-April-1-2026.xml",
    "EDAM": measure.DATA / "tables" / "EDAM_1.25.csv",
}

Trial = tuple[Placer, str, Array, list[str]]  # the label, and its parents' rows and ids


def trials(ontology: osk.Ontology, count: int, seed: int) -> Iterator[Trial]:
    """Random leaves' labels and parents, with a placer that lacks them. A twentieth hide at a time."""
    hierarchy = Hierarchy(ontology)
    leaves = np.flatnonzero((hierarchy.children.sizes == 0) & (hierarchy.parents.sizes > 0))
    chosen, step = np.random.default_rng(seed).permutation(leaves)[:count], max(1, len(leaves) // 20)
    for start in range(0, len(chosen), step):
        hidden = chosen[start : start + step]
        rest = without(ontology, hidden)
        placer = Placer(Hierarchy(rest))
        for row in hidden:
            parents = ontology.ids.take(hierarchy.parents[row])
            yield placer, ontology.labels[row].as_py(), rest.rows(parents), parents.to_pylist()


def without(ontology: osk.Ontology, rows: Array) -> osk.Ontology:
    retired = np.arange(len(ontology.ids)) >= len(ontology)
    retired[rows] = True
    concepts = with_column(ontology.concept_table, "retired", retired)
    return osk.Ontology(*live_first(concepts, ontology.link_table, ontology.fact_table))


def branches(ontology: osk.Ontology) -> Iterator[osk.Ontology]:
    """Branches of a few hundred concepts, which stand in for small ontologies."""
    hierarchy = Hierarchy(ontology)
    fits = hierarchy.descendant_counts <= 1500
    within_another = np.bincount(hierarchy.edges[0], fits[hierarchy.edges[1]], len(ontology)) > 0
    for top in np.flatnonzero(fits & (hierarchy.descendant_counts >= 400) & ~within_another):
        kept = hierarchy.below(np.array([top])).reached.items
        yield without(ontology, np.setdiff1d(np.arange(len(ontology)), kept))


def fit() -> None:
    """Maximise the chance given to the true parents, or to "none" where no candidate is one."""
    whole = {name: osk.read(path) for name, path in FITTED_ON.items()}
    sources = [trials(ontology, 2000 if name == "HPO" else 800, 1) for name, ontology in whole.items()]
    for name, count in (("HPO", 100), ("MeSH", 40)):
        sources += [trials(branch, count, 1) for branch in branches(whole[name])]
    tables, truths = [], []
    for placer, label, parents, _ in chain(*sources):
        rows, clues = placer.clues(label)
        if len(rows):
            tables.append(as_table(clues).astype(np.float32))
            truths.append(np.isin(rows, parents))
    choices = np.vstack(tables), np.array([len(truth) for truth in truths]), np.concatenate(truths)
    np.savez(WEIGHTS, placing=network(*choices, units=16, penalty=10, seed=0, may_be_none=True))


def accuracy(title: str, ontologies: dict[str, osk.Ontology]) -> None:
    measure.heading(title, ("Ontology", "Concepts", "Hidden leaves", "First", "In 5", "In 10"))
    for name, ontology in ontologies.items():
        ranks = [
            min(np.flatnonzero(placer.suggest(label)["id"].isin(parents)), default=10)
            for placer, label, _, parents in trials(ontology, 1000, 2)
        ]
        measure.row(name, len(ontology), len(ranks), *(np.less(ranks, most).mean() for most in (1, 5, 10)))


def speed(name: str, ontology: osk.Ontology) -> None:
    placer = Placer(Hierarchy(ontology))
    labels = ontology.labels.take(np.random.default_rng(0).integers(len(ontology), size=100)).to_pylist()
    times = [1000 * measure.best(partial(placer.suggest, f"severe {label}"), 1) for label in labels]
    measure.row(
        name,
        measure.best(lambda: Placer(Hierarchy(replace(ontology))).suggest("pain"), 3),
        *np.percentile(times, [50, 95]),
    )


def main() -> None:
    fitted_on, unseen = ({name: osk.read(path) for name, path in files.items()} for files in (FITTED_ON, UNSEEN))
    diseases = {"Disease Ontology": packaged(DISEASES), "Mondo": packaged(MONDO)}
    accuracy("A true parent of a hidden leaf: ontologies that the weights were fitted on", fitted_on)
    accuracy("A true parent of a hidden leaf: other ontologies", diseases | unseen)
    measure.heading("Speed of placing", ("Ontology", "Index (s)", "Median suggestion (ms)", "95th centile (ms)"))
    speed("HPO", osk.read(FITTED_ON["HPO"]))
    speed("500,000 concepts", synthetic())


if __name__ == "__main__":
    fit() if sys.argv[1:] == ["fit"] else main()
