"""The tagger's quality on GSC+, and its speed beside FastHPOCR."""

import contextlib
import io
import random
from pathlib import Path

import ordersketch_core as osk
from benchmarks import measure
from benchmarks.fetch import fetch
from benchmarks.synthetic import synthetic

PHENOTYPIC_ABNORMALITY = "HP:0000118"


def gsc_plus(folder: Path, held_out: bool = False) -> tuple[list[str], list[set[str]]]:
    """Abstracts, and the ids that GSC+'s authors labelled in each: 62 for development, or 40 others."""
    dev, more = (
        [block.splitlines() for block in (folder / "tagging" / name).read_text("utf-8").strip().split("\n\n")]
        for name in ("GSCplus_dev_gold.tsv", "GSCplus_more_gold.tsv")
    )
    records = more[1::2] if held_out else dev + more[::2]
    return [record[1] for record in records], [{line.split("\t")[3] for line in record[2:]} for record in records]


def document_scores(model: osk.Model, gold: list[set[str]], found: list[set[str]]) -> tuple[float, float, float]:
    """Precision, recall and F1 over (abstract, phenotypic abnormality) pairs, with old ids brought up to date."""

    def pairs(by_document: list[set[str]]) -> set[tuple[int, str]]:
        concepts = [(place, model.ontology.concept(id)) for place, ids in enumerate(by_document) for id in ids]
        current = [
            (place, concept.facts.get("replaced_by", [concept.id])[0])
            for place, concept in concepts
            if concept and (not concept.retired or "replaced_by" in concept.facts)
        ]
        return {(place, id) for place, id in current if model.is_a(id, PHENOTYPIC_ABNORMALITY)[0]}

    true, ours = pairs(gold), pairs(found)
    both = len(true & ours)
    return both / len(ours), both / len(true), 2 * both / (len(true) + len(ours))


def tagged_ids(model: osk.Model, notes: list[str]) -> list[set[str]]:
    by_document = model.tag(notes).groupby("document")["id"].agg(set)
    return [by_document.get(place, set()) for place in range(len(notes))]


def fast_hpo_cr() -> object:
    """Its index takes minutes to make, so it is kept."""
    from FastHPOCR.HPOAnnotator import HPOAnnotator
    from FastHPOCR.IndexHPO import IndexHPO

    if not (fetch() / "hp.index").exists():
        with contextlib.redirect_stdout(io.StringIO()):
            IndexHPO(str(fetch() / "hp.obo"), str(fetch())).index()
    return HPOAnnotator(str(fetch() / "hp.index"))


def main() -> None:
    hpo, (abstracts, _), peer = osk.read(fetch() / "hp.obo"), gsc_plus(measure.DATA), fast_hpo_cr()
    model = osk.build(hpo)
    measure.heading("GSC+", ["Part", "Tagger", "Precision", "Recall", "F1"])
    for part, (texts, gold) in {
        "Development": gsc_plus(measure.DATA),
        "Held out": gsc_plus(measure.DATA, True),
    }.items():
        theirs = [{found.hpoUri for found in peer.annotate(text)} for text in texts]
        measure.row(part, "OrderSketch", *document_scores(model, gold, tagged_ids(model, texts)))
        measure.row(part, "FastHPOCR", *document_scores(model, gold, theirs))

    # Definitions are mixed in, so that the text is not the same few words again and again.
    notes = random.Random(0).choices(abstracts * 100 + hpo.concepts["definition"].tolist(), k=20_000)
    megabytes = sum(map(len, notes)) / 1e6
    measure.heading("Tagging", measure.AGAINST)
    theirs = measure.best(lambda: [peer.annotate(note) for note in notes], 1)
    measure.against(
        f"{megabytes:.1f} MB in 20,000 notes", measure.best(lambda: model.tag(notes), 3), "FastHPOCR", theirs
    )
    measure.against(
        "One abstract",
        measure.best(lambda: model.tag(abstracts[0])),
        "FastHPOCR",
        measure.best(lambda: peer.annotate(abstracts[0])),
    )
    for name, ontology in (("HPO", hpo), ("500,000 concepts", synthetic(seed=1))):
        models = iter([osk.build(ontology) for _ in range(3)])
        measure.row(
            f"First note after an edit, {name}",
            measure.best(lambda models=models: next(models).tag("fever"), 3),
            "",
            "",
            "",
        )


if __name__ == "__main__":
    main()
