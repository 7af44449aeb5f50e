"""The OrderSketch paper's WordNet figures, and the precision of order codes."""

from dataclasses import replace

import numpy as np

import ordersketch_core as osk
from benchmarks import measure
from benchmarks.fetch import fetch
from benchmarks.synthetic import synthetic
from ordersketch_core.embedding import order_codes
from ordersketch_core.ontology.assembly import assemble

FIGURES = (
    "area",
    "related_deviation",
    "unrelated_deviation",
    "corrected_area",
    "sibling_area",
    "mean_average_precision",
)


def parts_of_speech(wordnet: osk.Ontology, letters: str) -> osk.Ontology:
    concepts, links = wordnet.concepts, wordnet.links
    concepts = concepts[concepts["id"].str.contains(rf"\.[{letters}]\.\d+$")]
    kept = assemble(dict(concepts), dict(links[links["child"].isin(concepts["id"])]), wordnet.by_id(wordnet.fact_table))
    return replace(kept, source=wordnet.source)


def dense(count: int = 50_000, seed: int = 0) -> osk.Ontology:
    """Two or three parents a concept, so that the largest upper sets have about 120 members."""
    return synthetic(count, seed, loops=0, second_parents=1, reach=7)


def main() -> None:
    wordnet = osk.read(measure.DATA / "wordnet" / "wordnet.zip")
    measure.heading("WordNet at d=100, every term", ["Relation", *FIGURES])
    for title, ontology, relation in [
        ("is-a", wordnet, "is_a"),
        ("is-a, without verbs", parts_of_speech(wordnet, "nasr"), "is_a"),
        ("is-a, nouns", parts_of_speech(wordnet, "n"), "is_a"),
        ("part-of", wordnet, "part_of"),
        ("substance-of", wordnet, "substance_of"),
    ]:
        summary = osk.build(ontology, relation=relation).evaluate(None).summary()
        measure.row(title, *(f"{summary[figure]:.4f}" for figure in FIGURES))
    areas = [osk.build(wordnet, seed=seed).evaluate().area for seed in range(40)]
    print(
        f"\nArea over 40 seeds, sampled: least {min(areas):.4f}, median {np.median(areas):.4f}, most {max(areas):.4f}"
    )

    measure.heading(
        "Order codes, each against all",
        ["Ontology", "Largest upper set", "Bits", "Least precision of 3 seeds"],
    )
    for title, ontology in [
        ("WordNet nouns", parts_of_speech(wordnet, "n")),
        ("HPO", osk.read(fetch() / "hp.obo")),
        ("Synthetic, 500,000", synthetic(seed=1)),
        ("Synthetic, dense", dense()),
    ]:
        models = [osk.build(ontology, seed=seed) for seed in range(3)]
        groups = np.arange(len(models[0].embedding.codes))
        least = min(order_codes.precision(model.hierarchy, model.embedding.codes, groups) for model in models)
        measure.row(
            title,
            models[0].hierarchy.upper_sets.sizes.max(),
            max(model.order_bits for model in models),
            f"{least:.5f}",
        )


if __name__ == "__main__":
    main()
