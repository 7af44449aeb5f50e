"""Seeded ontologies of any size, shaped like a large clinical terminology."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.strings import TEXT, repeated, texts
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.ontology.kinds import EXACT
from ordersketch_core.ontology.ontology import Ontology


def synthetic(
    count: int = 500_000,
    seed: int = 0,
    loops: int | None = None,
    second_parents: float = 0.5,
    reach: float = 2.1,
) -> Ontology:
    """About 1.5 parents and 18 hypernyms a concept, a fifth with a synonym, 835 loops in 500,000.

    Rows are shuffled, so that no method gains from meeting parents first.
    """
    random = np.random.default_rng(seed)
    nodes = np.arange(1, count)
    branching = count ** (1 / 9)
    first = ((nodes - 1) / branching * random.uniform(0.9999, 1, count - 1)).astype(np.int64)
    # A second parent is a cousin of the first, as in real terminologies.
    twice = random.random(count - 1) < second_parents
    offset = np.exp(random.uniform(0, reach, twice.sum())).astype(np.int64)
    second = np.abs(first[twice] - offset) % nodes[twice]
    looped = random.choice(nodes[count // 10 :], count * 835 // 500_000 if loops is None else loops, False)
    child = np.concatenate([nodes, nodes[twice], first[looped - 1]])
    parent = np.concatenate([first, second, looped])

    syllables = [start + vowel for start in "bcdfghlmnprstv" for vowel in "aeiou"]
    words = texts(["".join(parts) for parts in random.choice(syllables, (60_000, 4))])

    def phrases(size: int) -> pa.Array:
        picks = (np.exp(random.uniform(0, np.log(len(words)), (3, size))) - 1).astype(np.int64)
        rare = words.take(random.integers(len(words), size=size))
        return pc.binary_join_element_wise(*map(words.take, picks), rare, pa.scalar(" ", TEXT))

    numbers = pc.utf8_lpad(pa.array(np.arange(1, count + 1)).cast(TEXT), 7, "0")
    ids = pc.binary_join_element_wise(pa.scalar("HP", TEXT), numbers, pa.scalar(":", TEXT))
    order = random.permutation(count)
    by_row = np.argsort(np.argsort(order)[child], kind="stable")
    named = ids.take(order[::5])
    return assemble(
        {"id": ids.take(order), "label": phrases(count)},
        {"child": ids.take(child[by_row]), "parent": ids.take(parent[by_row])},
        {"concept": named, "kind": repeated(EXACT, len(named)), "value": phrases(len(named))},
    )
