"""How often the suggested cuts are the wrong links that were planted, and how long they take.

``python -m benchmarks.cuts [DATA_FOLDER]`` prints both. ``--fit`` writes the weights instead, from HPO,
WordNet, MeSH and synthetic ontologies.
"""

import argparse
import gzip
from collections.abc import Iterator
from pathlib import Path
from random import Random
from time import perf_counter

import networkx as nx
import numpy as np

from benchmarks.fetch import fetch
from benchmarks.fitting import network
from benchmarks.measure import DATA, heading, row
from benchmarks.synthetic import synthetic
from ordersketch_core.base.errors import ReadError
from ordersketch_core.files.reading import read
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.repair.cut_evidence import WEIGHTS, Tangle
from ordersketch_core.repair.cut_outcomes import outcomes
from ordersketch_core.repair.loops import find_loops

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
SLICES, NETWORKS, UNITS, PENALTY = 800, 3, 16, 3.0


def as_graph(ontology: Ontology) -> nx.DiGraph:
    """An arrow from each child to its parent, but none to itself."""
    graph = nx.DiGraph()
    concepts, links = ontology.concepts, ontology.links
    graph.add_nodes_from(sorted(concepts.set_index("id")[TEXTS].to_dict("index").items()))
    graph.add_edges_from(sorted(link for link in links[["child", "parent"]].values.tolist() if link[0] != link[1]))
    return graph


def as_ontology(graph: nx.DiGraph, extra: set[Link]) -> Ontology:
    children, parents = zip(*graph.edges, *sorted(extra), strict=True)
    columns = {name: [text for _, text in graph.nodes(data=name, default="")] for name in TEXTS}
    return assemble({"id": list(graph), **columns}, {"child": children, "parent": parents})


def plant(graph: nx.DiGraph, sampling: str, seed: int, count: int = PLANTED) -> set[Link]:
    """Wrong links, each of which puts a concept under one of its descendants, 1 to 4 levels down."""
    random, planted = Random(seed), set[Link]()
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


def mesh(path: Path) -> nx.DiGraph:
    """The headings of a tree file, without the few links that lie in loops."""
    lines = gzip.decompress(path.read_bytes()).decode(errors="replace").splitlines()
    names = {code: name for name, _, code in (line.rpartition(";") for line in lines)}
    graph = nx.DiGraph((name, names[code.rpartition(".")[0]]) for code, name in names.items() if "." in code)
    nx.set_node_attributes(graph, {name: name for name in graph}, "label")
    graph = nx.relabel_nodes(graph, "mesh:{}".format)  # a label that equals its id counts as none
    for part in list(nx.strongly_connected_components(graph)):
        graph.remove_edges_from(list(graph.subgraph(part).edges))
    return graph


def branches(whole: nx.DiGraph) -> list[nx.DiGraph]:
    parts = (nx.ancestors(whole, top) | {top} for top in whole if len(whole.pred[top]) > 3)
    return [whole.subgraph(part) for part in parts if 500 < len(part) < 8000]


def reshaped(branch: nx.DiGraph, random: Random) -> nx.DiGraph:
    """A branch in a shape that other ontologies have: sparse, many-rooted, a tree, tangled, or unnamed."""
    kept = sorted(branch)
    if len(kept) > 1200 and random.random() < 0.5:  # as when a few concepts are imported
        picks = random.sample(kept, len(kept) // random.randint(3, 8))
        kept = sorted(set(picks).union(*(nx.descendants(branch, pick) for pick in picks)))
    texts = TEXTS[: random.choices([0, 1, 2], [15, 30, 55])[0]]
    graph = nx.DiGraph()
    graph.add_nodes_from((node, {name: branch.nodes[node].get(name, "") for name in texts}) for node in kept)
    graph.add_edges_from(sorted(branch.subgraph(kept).edges))
    for _ in range(random.choice([0, 0, 1, 2])):
        graph.remove_nodes_from([node for node in graph if not graph.succ[node]])
    if (shape := random.random()) < 0.15:
        for node in graph:
            links = list(graph.out_edges(node))
            graph.remove_edges_from(random.sample(links, len(links))[1:])
    elif shape < 0.45:
        add_cousins_as_parents(graph, random)
    return graph


def add_cousins_as_parents(graph: nx.DiGraph, random: Random) -> None:
    of_leaves, redundant = random.uniform(0, 0.6), random.choice([0, 0, 0.1])
    of_others = of_leaves * random.random()
    for node in graph:
        if random.random() < (of_others if graph.pred[node] else of_leaves):
            cousin, levels = node, random.randint(2, 4)
            for steps in [graph.succ] * levels + [graph.pred] * (levels - random.randint(0, 1)):
                cousin = random.choice(list(steps[cousin]) or [cousin])
            fits = graph.succ[node] and graph.pred[cousin] and not nx.has_path(graph, cousin, node)
            if fits and (random.random() < redundant or not nx.has_path(graph, node, cousin)):
                graph.add_edge(node, cousin)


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


def ensemble(choices: list[np.ndarray]) -> np.ndarray:
    """The mean of several networks, under which the first row of each choice is likeliest."""
    rows, sizes = np.vstack(choices).astype(np.float32), np.array([len(choice) for choice in choices])
    is_first = np.isin(np.arange(len(rows)), sizes.cumsum() - sizes)
    settings = {"units": UNITS, "penalty": PENALTY, "may_be_none": False}
    weights = np.vstack([network(rows, sizes, is_first, seed=seed, **settings) for seed in range(NETWORKS)])
    weights[:, -1] /= NETWORKS
    return weights


def fit(folder: Path) -> None:
    random, found = Random(0), list[tuple[np.ndarray, np.ndarray]]()
    wholes = [as_graph(read(path)) for path in (fetch() / "hp.obo", folder / "wordnet/wordnet.zip")]
    sources = [branches(whole) for whole in (*wholes, mesh(folder / "mesh/mtrees2014.bin.gz"))]
    made_up = [(random.randint(600, 4000), random.uniform(0, 0.7), random.uniform(1, 5)) for _ in range(40)]
    sources.append([as_graph(synthetic(size, size, 0, *shape)) for size, *shape in made_up])
    for seed, source in enumerate(random.choices(sources, [4, 2, 3, 1], k=SLICES), 1000):
        if len((graph := reshaped(random.choice(source), random)).edges) >= 2 * PLANTED:
            found += choices(graph, plant(graph, random.choices(SAMPLINGS, [2, 1, 1])[0], seed))
    first_sight, review = (ensemble([one for one in stage if len(one) > 1]) for stage in zip(*found, strict=True))
    np.savez(WEIGHTS, first_sight=first_sight, review=review)


def print_accuracy(paths: list[Path]) -> None:
    heading(f"F1 on {PLANTED} planted links: mean (worst) of {SEEDS} seeds", ["Ontology", *SAMPLINGS])
    for path in paths:
        try:
            graph = as_graph(read(path))
        except ReadError as error:
            row(path.name, error)
            continue
        scores = [[f1(graph, plant(graph, how, seed)) for seed in range(SEEDS)] for how in SAMPLINGS]
        row(path.name, *(f"{np.mean(runs):.3f} ({min(runs):.3f})" for runs in scores))


def print_times() -> None:
    def ring(size: int, chords: int) -> Ontology:
        graph = nx.gnm_random_graph(size, chords, seed=0, directed=True)
        nx.add_cycle(graph, range(size))
        return as_ontology(nx.relabel_nodes(graph, "C{:06}".format), set())

    heading("Time to suggest all cuts", ["Case", "Loops", "Cuts", "Seconds"])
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
        row(name, len(loops), f"{cuts:,}", perf_counter() - started)


def main(folder: Path = DATA) -> None:
    packaged = [fetch() / "icd10c-tabular-April-1-2026.xml", fetch() / "hp.obo"]
    print_accuracy([folder / name for name in HELD_OUT] + packaged)
    print_times()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=DATA)
    parser.add_argument("--fit", action="store_true")
    arguments = parser.parse_args()
    (fit if arguments.fit else main)(arguments.folder)
