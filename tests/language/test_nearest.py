import math
import random

import numpy as np
import pytest

from ordersketch_core.base.strings import texts
from ordersketch_core.language.nearest import MOST_PER_WORD, Nearest


def word(number):
    return "w" + "".join("bcdfghjklm"[int(digit)] for digit in str(number))


def phrases(chance, count, words):
    return [" ".join(word(int(words ** chance.random())) for _ in range(chance.randint(0, 4))) for _ in range(count)]


def search(named, queries, count):
    """For each query, the keys and scores found among (term, key) pairs."""
    keys = list(dict.fromkeys(key for _, key in named))
    entries = np.array([keys.index(key) for _, key in named], int)
    found = Nearest(texts([term for term, _ in named]), entries, texts(keys)).search(texts(queries), count)
    results = [[] for _ in queries]
    for query, entry, score in zip(*found, strict=True):
        results[query].append((keys[entry], score))
    return results


@pytest.mark.parametrize(("seed", "queries"), [(0, 20), (1, 20), (2, 11_000)])  # the last is compiled, in threads
def test_scores_are_those_of_comparing_all_pairs(seed, queries):
    chance = random.Random(seed)
    named = [(term, f"e{chance.randrange(60)}") for term in phrases(chance, 150, 40)]
    queries, keys = phrases(chance, queries, 50), {key for _, key in named}
    spread = {word(n): len({key for term, key in named if word(n) in term.split()}) or 1 for n in range(51)}

    def mass(words):
        return sum(math.log1p(len(keys) / spread[word]) ** 2 for word in set(words))

    for query, found in list(zip(queries, search(named, queries, 4), strict=True))[-40:]:
        best = {}
        for term, key in named:
            if shared := mass(set(term.split()) & set(query.split())):
                best[key] = max(best.get(key, 0), shared / math.sqrt(mass(term.split()) * mass(query.split())))
        assert [score for _, score in found] == pytest.approx(sorted(best.values())[::-1][:4], abs=1e-3)
        assert [score for _, score in found] == pytest.approx([best[key] for key in dict(found)], abs=1e-3)


def test_row_order_decides_nothing_even_where_the_work_is_bounded():
    chance = random.Random(0)
    named = [(term, f"e{number}") for number, term in enumerate(phrases(chance, 6 * MOST_PER_WORD, 6))]
    queries = phrases(chance, 30, 8)
    assert search(named, queries, 3) == search(chance.sample(named, len(named)), queries, 3)


def test_nothing_to_find():
    assert search([("loss of hair", "a")], ["of", "", "gout"], 3) == [[], [], []]
    assert search([], ["gout"], 3) == search([("gout", "a")], ["gout"], 0) == [[]]
    assert search([("gout", "a")], [], 3) == []
