"""When the order of words carries meaning."""

import re
from collections import Counter
from collections.abc import Sequence

from ordersketch_core.language.contrasts import axes_of
from ordersketch_core.language.lexicon import entries, word_list

HINGES = frozenset(word_list("words", "hinges"))
_PIVOTS = frozenset(word_list("words", "pivots") + word_list("words", "negations"))
_QUALIFIERS = frozenset(word_list("words", "qualifiers"))
_CLASSIFIERS = frozenset(word_list("words", "classifiers"))
_CONDITION = re.compile(entries("words")["conditions"])

Phrase = Sequence[str]  # the senses of its words, with its hinges, and "of" for a comma


def is_same_order(first: Phrase, second: Phrase) -> bool:
    """Whether two orders of the same words mean the same.

    What follows a hinge may stand in front of the noun instead, and qualifiers may stand anywhere.

    >>> is_same_order("chronic pain of knee".split(), "chronic knee pain".split())
    True
    >>> is_same_order("metastasis of lung in liver".split(), "metastasis of liver in lung".split())
    False
    """
    first, second = _without_shared_tail(first, second)
    free = _free_words([word for word in first if word not in HINGES])
    if (HINGES - {"of"}).intersection(first, second):  # "gout in pregnancy" is no "pregnancy in gout"
        free = {word for word in free if not _CONDITION.fullmatch(word)}
    ours, theirs = _readings(first, free), _readings(second, free)
    # Where both have a hinge, no word may cross it: a "small tumor of bone" is no "tumor of small bone".
    if not HINGES.isdisjoint(first) and not HINGES.isdisjoint(second):
        return ours[0] == theirs[0]
    return ours[0] in theirs or theirs[0] in ours


def _without_shared_tail(first: Phrase, second: Phrase) -> tuple[Phrase, Phrase]:
    """A closing "with ..." or number is about all that comes before it, in whichever order that is."""
    for size in range(min(len(first), len(second)) - 1, 0, -1):
        if (first[-size] in _PIVOTS or first[-size].isdigit()) and first[-size:] == second[-size:]:
            return first[: -size - (first[-size - 1] in HINGES)], second[: -size - (second[-size - 1] in HINGES)]
    return first, second


def _free_words(words: list[str]) -> set[str]:
    """Those that may move. None may if there is a pivot to cross, or another of its kind to be mistaken for."""
    if not _PIVOTS.isdisjoint(words):
        return set()
    axes = Counter(axis for word in words for axis in axes_of(word))
    free = {word for word in words if word in _QUALIFIERS or word.isdigit()}
    if len(_CLASSIFIERS.intersection(words)) == 1:
        free |= {word for word in words if word in _CLASSIFIERS or len(word) == 1}
    conditions = [word for word in words if word not in free and _CONDITION.fullmatch(word)]
    if len(conditions) == 1 and "a" not in words:  # "a hepatitis" is not hepatitis A
        free.update(conditions)
    return {word for word in free if all(axes[axis] == 1 for axis in axes_of(word))}


def _readings(phrase: Phrase, free: set[str]) -> list[list[str]]:
    """The ways to say it without hinges or free words: "pain of knee" is "knee pain". The plainest is first."""
    chunks: list[list[str]] = [[]]
    for place, word in enumerate(phrase, 1):
        if word in HINGES and place < len(phrase):  # at the end it is none: "type In"
            chunks.append([])
        elif word not in free:
            chunks[-1].append(word)
    main, *others = chunks
    moved = [word for chunk in reversed(others) for word in chunk]
    return [main[:place] + moved + main[place:] for place in range(max(len(main), 1))]
