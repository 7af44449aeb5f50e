"""How well and how fast `align` matches: OAEI Anatomy, and 500,000 synthetic concepts against 30,000."""

import sys
import zlib
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.measure import DATA, best, heading, process, row
from benchmarks.synthetic import synthetic
from ordersketch_core.base.strings import joined, texts
from ordersketch_core.files.reading import read
from ordersketch_core.matching.align import align
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.ontology.ontology import Ontology

Pairs = set[tuple[str, str]]
ANATOMY = DATA / "matching"
SCORES = ("Precision", "Recall", "F1")


def reference() -> Pairs:
    def ids(tag: str) -> list[str]:
        return [id for end in tree.iterfind(f".//{{*}}{tag}") for id in end.attrib.values()]

    tree = ElementTree.parse(ANATOMY / "reference.rdf")
    return set(zip(ids("entity1"), ids("entity2"), strict=True))


def half(pairs: Pairs, number: int) -> Pairs:
    """The rules were tuned on the errors of half 0 alone."""
    return {pair for pair in pairs if zlib.crc32(pair[0].encode()) % 2 == number}


def exact_matches(first: Ontology, second: Ontology) -> Pairs:
    exact = align(first, second).query("predicate_id == 'skos:exactMatch'")
    return set(zip(exact["subject_id"], exact["object_id"], strict=True))


def scores(found: Pairs, wanted: Pairs) -> tuple[float, float, float]:
    right = len(found & wanted)
    return right / len(found), right / len(wanted), 2 * right / (len(found) + len(wanted))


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


def main() -> None:
    mouse, human = read(ANATOMY / "mouse.owl"), read(ANATOMY / "human.owl")
    found, wanted = exact_matches(mouse, human), reference()
    heading("OAEI Anatomy, exact matches, no outside resource", ("Part", *SCORES))
    row("Tuning half", *scores(half(found, 0), half(wanted, 0)))
    row("Held-out half", *scores(half(found, 1), half(wanted, 1)))
    row("Whole", *scores(found, wanted))

    heading("Aligning", ("Job", "Seconds", *SCORES))
    row("Anatomy", best(lambda: align(mouse, human), 2), *scores(found, wanted))
    large = synthetic()
    small, wanted = perturbed(large)
    seconds = best(lambda: align(large, small), 1)
    row("500,000 against 30,000", seconds, *scores(exact_matches(large, small), wanted))
    print(f"\nPeak memory of the large job: {process('-m', 'benchmarks.alignment', 'large')[1]:.2f} GiB")


if __name__ == "__main__":
    if sys.argv[1:] == ["large"]:
        whole = synthetic()
        align(whole, perturbed(whole)[0])
    else:
        main()
