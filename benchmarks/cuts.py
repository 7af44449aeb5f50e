"""How often the suggested cuts are the wrong links that were planted, and how long they take.

``python -m benchmarks.cuts DATA_FOLDER`` prints both. ``--fit`` prints the weights, from HPO alone.
"""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from random import Random
from time import perf_counter

import networkx as nx
import numpy as np

from benchmarks.fetch import fetch
from benchmarks.synthetic import synthetic
from ordersketch_core.assembly import assemble
from ordersketch_core.errors import ReadError
from ordersketch_core.formats import read
from ordersketch_core.hierarchy.cut_evidence import WEIGHTS, Tangle
from ordersketch_core.hierarchy.cut_outcomes import outcomes
from ordersketch_core.hierarchy.loops import find_loops
from ordersketch_core.ontology import Ontology

Link = tuple[str, str]

HELD_OUT = [
    "obo/maxo-base.obo",
    "obo/symp.obo",
    "obo/DO_cancer_slim.obo",
    "loops/rxno.obo",
    "tables/UAT.csv",
    "tables/EDAM_1.25.csv",
]
SAMPLINGS = ["ancestor first", "descendant first", "any pair"]
TEXTS = ["label", "definition"]
PLANTED, LEVELS, SEEDS = 150, 4, 5


def as_graph(ontology: Ontology) -> nx.DiGraph:
    """An arrow from each child to its parent, but none to itself."""
    graph = nx.DiGraph()
    concepts, links = ontology.concepts, ontology.links
    graph.add_nodes_from(sorted(concepts.set_index("id")[TEXTS].to_dict("index").items()))
    graph.add_edges_from(
        sorted(link for link in links[["child", "parent"]].values.tolist() if link[0] != link[1])
    )
    return graph


def as_ontology(graph: nx.DiGraph, extra: set[Link]) -> Ontology:
    children, parents = zip(*graph.edges, *sorted(extra), strict=True)
    columns = {name: [text for _, text in graph.nodes(data=name, default="")] for name in TEXTS}
    return assemble({"id": list(graph), **columns}, {"child": children, "parent": parents})


def plant(graph: nx.DiGraph, sampling: str, seed: int, count: int = PLANTED) -> set[Link]:
    """Wrong links, each of which puts a concept under one of its descendants, 1 to 4 levels down."""
    random, planted = Random(seed), set()
    downwards = sampling == "ancestor first"
    steps = graph.pred if downwards else graph.succ
    starts = [node for node in graph if steps[node]]
    while len(planted) < count:
        start = end = random.choice(starts)
        if sampling == "any pair":
            near = sorted(nx.single_source_shortest_path_length(graph, start, LEVELS).keys() - {start})
            if (pick := random.randrange(max(len(near), 4 * LEVELS))) >= len(near):
                continue
            end = near[pick]
        else:
            for _ in range(random.randint(1, LEVELS)):
                end = random.choice(list(steps[end]) or [end])
        planted.add((start, end) if downwards else (end, start))
    return planted


def f1(graph: nx.DiGraph, planted: set[Link]) -> float:
    cuts = {cut for loop in find_loops(as_ontology(graph, planted)) for cut in loop.suggested_cuts}
    return 2 * len(cuts & planted) / (len(cuts) + len(planted))


def shapes(whole: nx.DiGraph) -> Iterator[nx.DiGraph]:
    """One ontology in the shapes that others have: whole, small, with many roots, and as a tree."""
    random = Random(0)
    depth = nx.multi_source_dijkstra_path_length(whole.reverse(), {n for n in whole if not whole.succ[n]})
    branches = [nx.ancestors(whole, node) | {node} for node in whole if depth[node] in (2, 3)]
    parts = [set(whole)] * 4 + [branch for branch in branches if 400 < len(branch) < 3000]
    for part, (top_levels, as_tree) in product(parts, [(0, False), (1, False), (2, False), (0, True)]):
        top = min(map(depth.get, part)) + top_levels + (len(part) == len(whole) and top_levels > 0)
        graph = nx.DiGraph()
        graph.add_nodes_from((node, whole.nodes[node]) for node in sorted(part) if depth[node] >= top)
        for node in list(graph):
            parents = [parent for parent in whole.succ[node] if parent in graph]
            graph.add_edges_from(
                (node, up) for up in random.sample(parents, len(parents))[: 1 if as_tree else None]
            )
        if random.random() < 0.3:  # some ontologies have only codes
            for name in TEXTS:
                nx.set_node_attributes(graph, "", name)
        yield graph


def choices(graph: nx.DiGraph, planted: set[Link]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each planted link, its clues and then its rivals': at first sight, and on review."""
    for loop in find_loops(as_ontology(graph, planted)):
        tangle = Tangle(loop.hierarchy, loop.rows)
        clues, ids = tangle.clues(), tangle.ids
        wrong = [link for link in tangle.links if (ids[link[0]], ids[link[1]]) in planted]
        for child, parent in wrong:
            tangle.parents[child].remove(parent)
        number = {id: member for member, id in enumerate(ids)}
        for child, parent in wrong:
            chain = [number[id] for id in nx.shortest_path(graph, ids[parent], ids[child])]
            ring = [tangle.links[link] for link in nx.utils.pairwise([child, *chain])]
            rivals = outcomes(tangle.parents, child, parent).items()
            yield clues[ring], np.array([[*clues[tangle.links[link]], *after] for link, after in rivals])


def conditional_logit(choices: list[np.ndarray], penalty: float = 1.0) -> np.ndarray:
    """The weights under which the first row of each choice is likeliest."""
    from scipy.optimize import minimize

    choices = [choice - choice[0] for choice in choices if len(choice) > 1]
    rows, owners = np.vstack(choices), np.repeat(np.arange(len(choices)), list(map(len, choices)))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(rows @ weights)
        totals = np.bincount(owners, odds)
        slope = (odds / totals[owners]) @ rows + 2 * penalty * weights
        return np.log(totals).sum() + penalty * weights @ weights, slope

    return minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x


def fit() -> None:
    runs = enumerate(product(shapes(as_graph(read(fetch() / "hp.obo"))), SAMPLINGS[:2]))
    found = [pair for seed, (graph, how) in runs for pair in choices(graph, plant(graph, how, 1000 + seed))]
    first_sight, on_review = (conditional_logit(list(stage)) for stage in zip(*found, strict=True))
    first_sight = np.pad(first_sight, (0, len(on_review) - len(first_sight)))
    for name, first, later in zip(WEIGHTS, first_sight, on_review, strict=True):
        print(f'    "{name}": ({first:.2f}, {later:.2f}),')


def print_accuracy(paths: list[Path]) -> None:
    print(f"F1 on {PLANTED} planted links: mean (worst) of {SEEDS} seeds. The weights come from hp.obo.\n")
    print("| Ontology |", " | ".join(SAMPLINGS), "|\n|---|---|---|---|")
    for path in paths:
        try:
            graph = as_graph(read(path))
        except ReadError as error:
            print(f"| {path.name} | {error} |")
            continue
        scores = [[f1(graph, plant(graph, how, seed)) for seed in range(SEEDS)] for how in SAMPLINGS]
        print(f"| {path.name} |", " | ".join(f"{np.mean(row):.3f} ({min(row):.3f})" for row in scores), "|")


def print_times() -> None:
    def ring(size: int, chords: int) -> Ontology:
        graph = nx.gnm_random_graph(size, chords, seed=0, directed=True)
        nx.add_cycle(graph, range(size))
        return as_ontology(nx.relabel_nodes(graph, "C{:06}".format), set())

    print("\n| Case | Loops | Cuts | Seconds |\n|---|---|---|---|")
    cases = {
        "500,000 concepts": synthetic(),
        "a loop of 1,000 with 1,500 links": ring(1000, 500),
        "a loop of 1,000 with 3,000 links": ring(1000, 2000),
        "a loop of 1,000 with 50,000 links": ring(1000, 49_000),
        "a ring of 5,000": ring(5000, 0),
    }
    for name, ontology in cases.items():
        loops = find_loops(ontology)
        started = perf_counter()
        cuts = sum(len(loop.cuts) for loop in loops)
        print(f"| {name} | {len(loops)} | {cuts:,} | {perf_counter() - started:.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("folder", nargs="?", type=Path)
    task.add_argument("--fit", action="store_true")
    if folder := parser.parse_args().folder:
        packaged = [fetch() / "icd10c-tabular-April-1-2026.xml", fetch() / "hp.obo"]
        print_accuracy([folder / name for name in HELD_OUT] + packaged)
        print_times()
    else:
        fit()
