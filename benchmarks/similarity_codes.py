"""Table 1 and Figure 3 of the FSE paper, and the fitted codes beside them."""

import re
from pathlib import Path
from time import perf_counter

import numpy as np

import ordersketch_core as osk
from benchmarks import measure
from benchmarks.fetch import fetch
from benchmarks.order_quality import parts_of_speech
from benchmarks.synthetic import synthetic
from ordersketch_core.base.arrays import Array
from ordersketch_core.files.file import files_at
from ordersketch_core.files.formats.wordnet import Corpus
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.similarity import fse
from ordersketch_core.similarity.codes import agreement, correlations, hamming, similarity_codes
from ordersketch_core.similarity.exact import Measures
from ordersketch_core.similarity.tree import cut_to_tree

WIDTHS = (64, 128, 256, 512)


def core_nouns(folder: Path) -> list[str]:
    corpus = Corpus(files_at(folder / "wordnet.zip"))
    keys = re.findall(r"^n \[(.+?)\]", (folder / "core-wordnet.txt").read_text("utf-8"), re.MULTILINE)
    senses = {lemma.key(): lemma.synset().name() for key in keys for lemma in corpus.lemmas(key.split("%")[0], "n")}
    return sorted({senses[key.lower()] for key in keys if key.lower() in senses})


def all_pairs(ontology: osk.Ontology, ids: list[str]) -> tuple[Array, Array]:
    rows = np.array([ontology.row(id) for id in ids], np.int32)
    firsts, seconds = np.triu_indices(len(rows), 1)
    return rows[firsts], rows[seconds]


def shown(distances: Array, similarities: Array) -> str:
    return "{:.3f} / {:.3f}".format(*correlations(-distances, similarities))


def paper(nouns: osk.Ontology, core: list[str]) -> None:
    measures, (xs, ys) = Measures(Hierarchy(nouns)), all_pairs(nouns, core)
    tree, lch = cut_to_tree(measures.hierarchy), measures.scores(xs, ys, "lch")
    # The isometric codes would take 800 MB, and their distances are the tree's.
    links = nouns.links.drop_duplicates("child")
    in_tree = Measures(Hierarchy(assemble({"id": nouns.ids}, dict(links)))).distances(xs, ys)

    def distances(codes: Array) -> Array:
        return hamming(codes[tree.nodes], xs, ys)

    measure.heading(f"{len(core):,} Core nouns, {len(xs):,} pairs", ["Code", "Bits", "r / rho with LCH"])
    measure.row("Gray", (len(nouns) - 1).bit_length(), shown(distances(fse.gray(tree)), lch))
    measure.row("FSE-Base", fse.least_bits(tree), shown(distances(fse.fse_base(tree)), lch))
    measure.row("FSE-Best", 128, shown(distances(fse.fse(tree, 128)), lch))
    measure.row("Isometric", len(nouns) - 1, shown(in_tree, lch))
    measure.row("Exact distance", "", shown(measures.distances(xs, ys), lch))
    seeds = [cut_to_tree(measures.hierarchy, seed) for seed in range(1, 5)]
    print("\nFSE-Base, other seeds:", [shown(hamming(fse.fse_base(t)[t.nodes], xs, ys), lch) for t in seeds])

    measure.heading("Pearson's r with tree distance", ["Sorting", "Unaligned", "128", "192", "256", "512"])
    for title, children, values in [
        ("None", False, False),
        ("Children", True, False),
        ("Values", False, True),
        ("Both", True, True),
    ]:
        codes = (
            fse.fse(tree, bits, word_alignment=bool(bits), children_sorting=children, value_sorting=values)
            for bits in (None, 128, 192, 256, 512)
        )
        measure.row(title, *(f"{np.corrcoef(distances(each), in_tree)[0, 1]:.3f}" for each in codes))


def main() -> None:
    folder = measure.DATA / "wordnet"
    wordnet, core = osk.read(folder / "wordnet.zip"), core_nouns(folder)
    nouns = parts_of_speech(wordnet, "n")
    paper(nouns, core)

    measure.heading("Fitted codes: r / rho with LCH", ["Pairs", *map(str, WIDTHS), "Seconds at 128"])
    for title, ontology, ids in [
        ("Core, model of the nouns", nouns, core),
        ("Core, model of all WordNet", wordnet, core),
        ("HPO, random", osk.read(fetch() / "hp.obo"), None),
        ("ICD-10-CM, random", osk.read(next(fetch().glob("icd10c-tabular*.xml"))), None),
        ("Synthetic 500,000, random", synthetic(seed=1), None),
    ]:
        hierarchy, cells, seconds = Hierarchy(ontology), [], {}
        for bits in WIDTHS:
            measures, started = Measures(hierarchy), perf_counter()
            codes = similarity_codes(measures, bits)
            seconds[bits] = perf_counter() - started
            if ids:
                xs, ys = all_pairs(ontology, ids)
                cells.append(shown(hamming(codes, xs, ys), measures.scores(xs, ys, "lch")))
            else:
                cells.append(shown(*agreement(measures, codes, pairs=200_000)[:2]))
        measure.row(title, *cells, seconds[128])

    codes = similarity_codes(Measures(Hierarchy(nouns)))
    xs, ys = np.random.default_rng(0).integers(0, len(nouns), (2, 10_000_000), np.int32)
    print(f"\nHamming, 128 bits: {10 / measure.best(lambda: hamming(codes, xs, ys)):.0f} million pairs a second")


if __name__ == "__main__":
    main()
