"""Labels that look alike and must never be equated: they differ in side, number, type or polarity."""

import re
from functools import lru_cache
from itertools import pairwise

# Each axis lists its poles; a pole is a pattern for a whole word, as `Names` spells it.
_AXES = {
    "side": ["left|sinister|sinistra", "right|dexter|dextra", "bilateral", "unilateral"],
    "height": ["upper|superior|supra.+", "lower|inferior|infra.+", "middle|mid"],
    "face": ["anterior|ventral|front|antero.+", "posterior|dorsal|postero.+"],
    "midline": ["medial", "lateral"],
    "reach": ["proximal", "distal"],
    "depth": ["deep", "superficial"],
    "within": ["inner|internal|intra.*|endo.+", "outer|external|extra.*|exo.+|ecto.+"],
    "size": ["major|greater|large|big|macro.*|mega.+", "minor|lesser|small|little|micro.*"],
    "length": ["long|longus|tall", "short|brevis"],
    "width": ["wide|broad|thick", "narrow|thin"],
    "way": ["ascending", "descending"],
    "flow": ["afferent", "efferent"],
    "bend": ["flex(or|ion)", "extens(or|ion)"],
    "turn": ["abduct.+|valg.+", "adduct.+|var(us|um|a)"],
    "level": [
        "hyper.*|increased?|elevated|high|raised|excess(ive)?|tachy.+",
        "hypo.*|decreased?|reduced|low|diminished|deficiency|brady.+",
    ],
    "malignancy": ["benign", "malignant|malignancy|cancer|.*carcinoma|.*sarcoma"],
    "course": ["acute", "subacute", "chronic"],
    "severity": ["mild", "moderate", "severe", "profound"],
    "rank": ["primary", "secondary", "tertiary"],
    "onset": ["congenital|hereditary|inherited", "acquired"],
    "time": ["early|pre|prenatal|antenatal", "late|post|postnatal"],
    "age": ["child|childhood|juvenile|pediatric|infantile|neonatal", "adult"],
    "sex": ["male|man|men|paternal", "female|woman|women|maternal"],
    "result": [r"positive|\+", "negative"],
    "limit": ["<", ">"],
    "presence": ["present|presence", "absent|absence"],
    "inheritance": ["dominant", "recessive"],
    "extent": ["complete|total", "partial|incomplete"],
    "opening": ["open", "closed"],
    "beat": ["systolic", "diastolic"],
    "vessel": ["artery|arterial", "vein|venous"],
}
_POLES = [(axis, pole, re.compile(pole)) for axis, poles in _AXES.items() for pole in poles]
_COUNTED = {"number": re.compile(r"\d+"), "letter": re.compile("[a-zα-ω]")}
_GREEK = {"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "kappa": "κ", "lambda": "λ"}
_ORDERED = ("side", "number", "letter")  # "left-to-right" is not "right-to-left"
_NEGATIONS = {"non", "not", "no", "without", "except", "excluding"}
_DIRECTIONS = {"to", "by", "from"}
_OPPOSED_PREFIXES = re.compile(
    "(non|un|in|im|ir|an|a|anti|dys|ab|pseudo|sub|pre|post|hyper|hypo|mono|poly|uni|bi|tri|hemi|para|inter|intra)"
)

Label = list[str]


def contrast(first: Label, second: Label) -> bool:
    """Whether the labels say opposite things, or one only adds such a distinction to the other.

    >>> contrast("left kidney".split(), "right kidney".split()), contrast(["renal", "cyst"], ["kidney", "cyst"])
    (True, False)
    """
    ours, theirs = _poles(first), _poles(second)
    for axis in ours.keys() & theirs.keys():
        here, there = ours[axis], theirs[axis]
        if here != there if axis in _ORDERED else set(here) - set(there) and set(there) - set(here):
            return True
    if ("side" in ours) != ("side" in theirs):
        return True
    after = _following(first, _DIRECTIONS), _following(second, _DIRECTIONS)
    if all(after) and after[0] != after[1] and set(first) == set(second):
        return True
    return _departs(first, second) or _departs(second, first)


def _departs(label: Label, other: Label) -> bool:
    """Whether `label` denies a word of `other`, or is `other` with a qualifier."""
    own, others = set(label) - set(other), set(other) - set(label)
    if (_denied(label) - _denied(other)) & set(other):
        return True
    for word in own:
        for rival in others:
            if len(rival) > 3 and word.endswith(rival) and _OPPOSED_PREFIXES.fullmatch(word[: -len(rival)]):
                return True
            if _rest(word) == _rest(rival) != "":
                return True
    if "cancer" in own and others <= {"neoplasm", "tumor"}:
        return True
    if others:
        return bool(_denied(label)) and not _denied(other) and "with" in others
    axes = _poles(list(own)).keys() - {"vessel"}
    if "nerve" in other and "cranial" not in other and "spinal" not in other and len(other) > 1:
        axes -= {"number"}  # a named cranial nerve has just one number
    return bool(axes or own & _NEGATIONS or "with" in own)


@lru_cache(1 << 16)
def _rest(word: str) -> str:
    """What follows an opposing prefix, as "natal" in "prenatal"."""
    found = re.fullmatch(_OPPOSED_PREFIXES.pattern + "(.{5,})", word)
    return found[2] if found else ""


def _denied(label: Label) -> set[str]:
    return _following(label, _NEGATIONS) | {word[3:] for word in label if word.startswith("non") and word[3:]}


def _following(label: Label, marks: set[str]) -> set[str]:
    return {word for mark, word in pairwise(label) if mark in marks}


def _poles(label: Label) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for word in label:
        for axis, pole in _poles_of_word(word):
            found.setdefault(axis, []).append(pole)
    return found


@lru_cache(1 << 16)
def _poles_of_word(word: str) -> list[tuple[str, str]]:
    word = _GREEK.get(word, word)
    counted = [(axis, word) for axis, pattern in _COUNTED.items() if pattern.fullmatch(word)]
    return counted or [(axis, pole) for axis, pole, pattern in _POLES if pattern.fullmatch(word)]
