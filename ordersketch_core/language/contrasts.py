"""Labels that look alike and must never be equated: they differ in side, number, type or polarity."""

import re
from functools import lru_cache
from itertools import pairwise

_MALIGNANT = "malignant|malignancy|cancer|.*carcinoma|.*sarcoma"
_GROWTHS = {"neoplasm", "neoplasia", "tumor"}

# Each axis lists its poles; a pole is a pattern for a whole word, as `TermKeys` spells it.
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
    "malignancy": ["benign", _MALIGNANT],
    "course": ["acute", "subacute", "chronic"],
    "severity": ["mild", "moderate", "severe", "profound"],
    "rank": ["primary", "secondary", "tertiary"],
    "onset": ["congenital|hereditary|inherited", "acquired"],
    "time": ["early|pre|prenatal|antenatal", "late|post|postnatal"],
    "age": ["child|childhood|juvenile|pediatric|infantile|neonatal", "adult"],
    "sex": ["male|man|men|paternal", "female|woman|women|maternal"],
    "result": [r"positive|\+", "negative|minus"],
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
    "(hyper|hypo|inter|intra|anti|mono|poly|uni|bi|tri|hemi|para|pseudo|sub|pre|post|dys|non|un|i[nmr]|a[bn]?)"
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
    if any(_opposed(word, rival, other) for word in own for rival in others):
        return True
    if _GROWTHS & others and _MALIGNANT in _poles(label).get("malignancy", ()) and "malignancy" not in _poles(other):
        return True  # a tumour need not be a cancer
    if others:
        if own and all(_is_counted(word) for word in own | others):
            return True  # "X-linked", read as ten, and "Y-linked"
        return bool(_denied(label)) and not _denied(other) and "with" in others
    return bool(_poles(list(own)).keys() - {"vessel"} or own & _NEGATIONS or own > {"with"})


def _opposed(word: str, rival: str, rival_label: Label) -> bool:
    """Such as "atypical" and "typical", or "prenatal" and "postnatal"."""
    prefix = word.removesuffix(rival)
    if len(rival) > 3 and prefix != word and _OPPOSED_PREFIXES.fullmatch(prefix):
        said = _poles(rival_label)  # the rival's label may say the prefix in a word of its own
        return prefix not in rival_label and not any(
            pole in said.get(axis, ()) for axis, pole in _poles_of_word(prefix)
        )
    return _rest(word) == _rest(rival) != ""


def _is_counted(word: str) -> bool:
    return any(axis in _COUNTED for axis, _ in _poles_of_word(word))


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
