"""How often `map_terms` finds the concept of a synonym that it was not given, and how fast, beside TF-IDF.

With ``fit``, the ranker's weights.
"""

import os
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

import ordersketch_core as osk
from benchmarks import measure, vocabularies
from benchmarks.fetch import fetch
from benchmarks.fitting import network
from benchmarks.placing import without
from benchmarks.synthetic import synthetic
from ordersketch_core.base.strings import texts
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.matching.candidates import Finder
from ordersketch_core.matching.mapper import WEIGHTS
from ordersketch_core.ontology.kinds import EXACT, SYNONYM

FITTED_ON = {
    "Mondo": partial(vocabularies.packaged, vocabularies.MONDO),
    "Uberon": partial(vocabularies.packaged, vocabularies.UBERON),
    "Cell Ontology": partial(vocabularies.packaged, vocabularies.CELLS),
    "MAxO": partial(osk.read, measure.DATA / "obo" / "maxo-base.obo"),
}
UNSEEN = {
    "HPO": lambda: osk.read(fetch() / "hp.obo"),
    "Disease Ontology": partial(vocabularies.packaged, vocabularies.DISEASES),
    "Symptom Ontology": partial(osk.read, measure.DATA / "obo" / "symp.obo"),
    "FBcv": partial(osk.read, measure.DATA / "loops" / "fbcv.obo"),
    "EDAM": partial(osk.read, measure.DATA / "tables" / "EDAM_1.25.csv"),
}
# What people add to a name in a list of diagnoses. Model-written.
DETAILS = (
    *("left {}", "{}, right", "L {}", "{} (bilateral)", "{}, severe", "mild {}", "{} NOS", "?{}", "hx of {}"),
    *("known {}", "{} since 2019", "{} - stable", "likely {}", "{}, on treatment", "{} (resolved)", "old {}"),
)
DENIALS = ("no", "not", "without")

Trial = tuple[osk.Ontology, list[str], list[str]]  # texts, and the id that each means


def _bag(term: str) -> tuple[str, ...]:
    return tuple(sorted(set(re.findall(r"\w+", term.lower())) - {"of", "the"}))


def hidden_synonyms(ontology: osk.Ontology, count: int, seed: int) -> Trial:
    """Up to a third of the exact synonyms are hidden, each with its re-orderings.

    None is a re-ordered label, or has the words of another concept's term, since it would have no one right answer.
    """
    facts = ontology.by_id(ontology.fact_table)
    rows = list(zip(*(facts[name].to_pylist() for name in ("concept", "kind", "value")), strict=True))
    labels = dict(zip(ontology.concepts["id"], map(_bag, ontology.concepts["label"]), strict=True))
    synonyms = {(id, _bag(term)): term for id, kind, term in rows if kind == EXACT and id in labels}
    owners = Counter(bag for _, bag in synonyms.keys() | labels.items())
    keys = sorted((id, bag) for id, bag in synonyms if bag != labels[id] and owners[bag] == 1)
    chosen = dict.fromkeys(random.Random(seed).sample(keys, min(count, len(keys) // 3)))
    kept = [not kind.startswith(SYNONYM) or (id, _bag(term)) not in chosen for id, kind, term in rows]
    rest = replace(ontology, fact_table=ontology.fact_table.filter(kept))
    return rest, [synonyms[key] for key in chosen], [id for id, _ in chosen]


def hidden_concepts(ontology: osk.Ontology, count: int, seed: int) -> Trial:
    """Leaves' labels, and the ontology without those leaves: no concept is right for them."""
    leaves = np.flatnonzero(Hierarchy(ontology).children.sizes == 0)
    chosen = np.random.default_rng(seed).permutation(leaves)[: min(count, len(leaves) // 10)]
    return without(ontology, chosen), ontology.labels.take(chosen).to_pylist(), ontology.ids.take(chosen).to_pylist()


def as_typed(term: str, chance: random.Random) -> str:
    """With a slip of the finger, a word cut short, two parts turned round, or a detail added."""
    words, at = term.split(), chance.randrange(max(len(term) - 1, 1))
    longest = max(words, key=len, default="")
    return chance.choice(
        [
            term[:at] + term[at + 1 : at + 2] + term[at : at + 1] + term[at + 2 :],
            term[:at] + chance.choice(["", "e", "a", "i", "s"]) + term[at + 1 :],
            term.replace(longest, longest[: max(5, len(longest) * 2 // 3)]),
            " ".join(words[-1:] + words[:-1]),
            *(chance.choice(DETAILS).format(term) for _ in range(3)),
        ]
    )


def typed_labels(ontology: osk.Ontology, count: int, seed: int) -> Trial:
    """Short labels, such as a list of diagnoses has, `as_typed`."""
    chance = random.Random(seed)
    short = [(id, label) for id, label in ontology.concepts[["id", "label"]].to_numpy() if label.count(" ") < 4]
    chosen = chance.sample(short, min(count, len(short)))
    return ontology, [as_typed(label, chance) for _, label in chosen], [id for id, _ in chosen]


def _lessons(ontology: osk.Ontology) -> Iterator[Trial]:
    count = min(len(ontology) // 4, 2500)
    yield hidden_synonyms(ontology, count, 1)
    rest, terms, ids = hidden_synonyms(ontology, count, 2)
    chance = random.Random(0)
    yield rest, [as_typed(term, chance) if chance.random() < 0.3 else term for term in terms], ids
    yield typed_labels(ontology, count // 2, 1)
    yield hidden_concepts(ontology, count // 4, 1)
    denied = [
        f"{chance.choice(DENIALS)} {label}" for label in ontology.concepts["label"].sample(count // 10, random_state=0)
    ]
    yield ontology, denied, [""] * len(denied)


def fit() -> None:
    tables, sizes, truths = [], [], []
    for load in FITTED_ON.values():
        for ontology, terms, ids in _lessons(load()):
            matches = ontology.terms.words.same_meaning(texts(terms))
            named = matches.text, ontology.terms.concept[matches.entry]
            rows, _, clues = Finder(Hierarchy(ontology)).find(texts(terms), named)
            tables.append(np.array(list(clues.values()), np.float32).T)
            sizes.append(rows.sizes)
            truths.append(rows.items == ontology.rows(texts(ids))[rows.owners])
    choices = np.vstack(tables), np.concatenate(sizes), np.concatenate(truths)
    np.savez(WEIGHTS, mapping=network(*choices, units=16, penalty=5, seed=0, may_be_none=True))


def tf_idf(ontology: osk.Ontology, terms: list[str]) -> list[list[str]]:
    """The method of text2term, with its libraries: cosines of character trigrams. The first five ids for each."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sparse_dot_topn import sp_matmul_topn

    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32)
    known = vectorizer.fit_transform(ontology.terms.written.to_pylist())
    best = sp_matmul_topn(vectorizer.transform(terms), known.T.tocsr(), top_n=40, sort=True, n_threads=os.cpu_count())
    ids = np.array(ontology.ids.to_pylist(), object)[ontology.terms.concept[best.indices]]
    return [list(dict.fromkeys(row))[:5] for row in np.split(ids, best.indptr[1:-1])]


def scores(trial: Trial) -> tuple[float, float, int, int]:
    """The shares that are right first and within five, and the numbers of sure matches and of right ones among them."""
    ontology, terms, ids = trial
    found = osk.build(ontology).map_terms(terms)
    right = found[found["id"] == np.array(ids)[found["row"]]]
    return (right["rank"] == 1).sum() / len(ids), len(right) / len(ids), found["sure"].sum(), right["sure"].sum()


def _peers_scores(trial: Trial) -> tuple[float, float]:
    found = list(zip(trial[2], tf_idf(*trial[:2]), strict=True))
    return np.mean([ids[:1] == [id] for id, ids in found]), np.mean([id in ids for id, ids in found])


def accuracy() -> None:
    columns = ["Ontology", "Texts", "First", "In five", "TF-IDF: first", "TF-IDF: in five", "Sure", "Sure and right"]
    ontologies = {name: load() for name, load in (UNSEEN | FITTED_ON).items()}
    for title, make in {"Hidden synonyms": hidden_synonyms, "Labels as typed": typed_labels}.items():
        measure.heading(title, columns)
        for name, ontology in ontologies.items():
            trial = make(ontology, 1000, 7)
            first, in_five, *sure = scores(trial)
            measure.row(name, len(trial[1]), first, in_five, *_peers_scores(trial), *sure)
    measure.heading("Texts whose concept is hidden", ["Ontology", "Texts", "Sure of another"])
    for name, ontology in ontologies.items():
        trial = hidden_concepts(ontology, 1000, 7)
        measure.row(name, len(trial[1]), scores(trial)[2])


def speed() -> None:
    measure.heading("Mapping 10,000 distinct texts, index included", measure.AGAINST)
    for name, ontology in {
        "HPO": UNSEEN["HPO"](),
        "Mondo": FITTED_ON["Mondo"](),
        "500,000 concepts": synthetic(),
    }.items():
        chance = random.Random(0)
        terms = [as_typed(term, chance) for term in chance.sample(ontology.terms.written.to_pylist(), 10_000)]
        models = iter([osk.build(replace(ontology)) for _ in range(3)])
        ours = measure.best(lambda models=models, terms=terms: next(models).map_terms(terms), 3)
        measure.against(name, ours, "TF-IDF", measure.best(partial(tf_idf, ontology, terms), 1))


if __name__ == "__main__":
    for job in [fit] if sys.argv[1:] == ["fit"] else [accuracy, speed]:
        job()
