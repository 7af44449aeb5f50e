"""Every feature by API and by command, from the sample to 5,000,000 concepts."""

import os
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import ordersketch_core as osk
from benchmarks import measure
from benchmarks.alignment import perturbed
from benchmarks.fetch import fetch
from benchmarks.synthetic import synthetic
from ordersketch_core.repair.checks import CHECKS

SAMPLES = measure.ROOT / "sample_ontologies"
TITLES = ("Sample", "HPO", "500,000", "5,000,000")


def api_jobs(path: Path, second: Path, runs: int) -> Iterator[tuple[str, float]]:
    """Each job after the build starts from a new model, as it does after an edit."""
    ontology = osk.read(path)
    concepts = ontology.concepts
    id, label = concepts.iloc[len(concepts) // 2][["id", "label"]]
    xs, ys = (
        concepts["id"].take(side) for side in np.random.default_rng(0).integers(len(concepts), size=(2, 1_000_000))
    )
    yield "read", measure.best(lambda: osk.read(path), runs)
    for dim in (10, 100, 300):
        yield f"build, d={dim}", measure.best(partial(osk.build, ontology, dim), runs + 1)
    yield (
        "find loops and cuts",
        measure.best(lambda: [loop.suggested_cuts for loop in osk.find_loops(ontology)], runs),
    )
    other = osk.read(second)
    yield (
        "align and merge",
        measure.best(lambda: osk.merge(ontology, other, osk.align(ontology, other)), runs),
    )
    for job, work in {
        "a million is-a tests by id": lambda model: model.is_a(xs, ys),
        "a million LCH scores by id": lambda model: model.similarity(xs, ys),
        "hypernyms": lambda model: model.hypernyms(id),
        "search": lambda model: model.search(label),
        "all checks": lambda model: [model.findings(kind) for kind in CHECKS],
        "evaluate": lambda model: model.evaluate().summary(),
        "most similar": lambda model: model.most_similar(id),
        "similarity codes": lambda model: model.similarity_codes(id),
        "tag a note": lambda model: model.tag(f"No {label}."),
        "suggest parents": lambda model: model.suggest_parents(f"Acute {label}"),
    }.items():
        yield job, min(measure.best(partial(work, osk.build(ontology)), 1) for _ in range(runs))


def command_jobs(path: Path, second: Path, folder: Path) -> dict[str, list[object]]:
    id, label = osk.read(path).concepts.iloc[9][["id", "label"]]
    (folder / "pairs.csv").write_text(f"{id},{id}\n")
    (folder / "note.txt").write_text(f"No {label}.")
    return {
        "check": ["check", path],
        "build": ["build", path, "-o", folder / "out.npz"],
        "build, to Parquet": ["build", path, "-o", folder / "out.parquet"],
        "hypernyms": ["hypernyms", path, id],
        "evaluate": ["evaluate", path],
        "convert": ["convert", path, folder / "out.csv"],
        "diff": ["diff", path, folder / "out.csv"],
        "similarity": ["similarity", path, folder / "pairs.csv"],
        "merge": ["merge", path, second, "-o", folder / "merged.csv"],
        "tag": ["tag", path, folder / "note.txt"],
    }


def first_run() -> None:
    measure.heading("A first run, with nothing compiled", ["Command", "Seconds"])
    for title, words in {
        "--help": ["--help"],
        "check, sample": ["check", SAMPLES / "clinical_with_loops.csv"],
        "check, HPO": ["check", fetch() / "hp.obo"],
    }.items():
        with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
            measure.row(title, measure.process("-m", "ordersketch_core", *words)[0])
    del os.environ["NUMBA_CACHE_DIR"]


def main(sizes: tuple[int, ...] = (500_000, 5_000_000)) -> None:
    api: dict[str, list[float]] = {}
    commands: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        inputs = [
            (SAMPLES / "clinical_with_loops.csv", SAMPLES / "ward.csv"),
            (fetch() / "hp.obo", measure.DATA / "obo" / "symp.obo"),
        ]
        for size in sizes:
            inputs.append((folder / f"{size}.obo", folder / f"{size}-second.obo"))
            osk.write(ontology := synthetic(size, seed=1), inputs[-1][0])
            osk.write(perturbed(ontology)[0], inputs[-1][1])
            del ontology
        for path, second in inputs:
            runs = 1 if path.stat().st_size > 2e8 else 2
            for job, seconds in api_jobs(path, second, runs):
                api.setdefault(job, []).append(seconds)
            for job, words in command_jobs(path, second, folder).items():
                seconds, peak = min(measure.process("-m", "ordersketch_core", *words) for _ in range(runs))
                commands.setdefault(job, []).append(f"{seconds:.1f} s, {peak:.2f} GiB")
            print(f"{path.name} done", file=sys.stderr)
    for title, results in (("By API (seconds)", api), ("By command, from OBO, with imports", commands)):
        measure.heading(title, ["Job", *TITLES[: len(inputs)]])
        for job, cells in results.items():
            measure.row(job, *cells)
    first_run()


if __name__ == "__main__":
    main()
