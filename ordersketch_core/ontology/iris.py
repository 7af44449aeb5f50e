"""Ids and IRIs, so that one ontology has the same ids in every syntax. `prefixes` adds what one ontology knows."""

from collections.abc import Iterable
from urllib.parse import quote, unquote

import pyarrow.compute as pc

from ordersketch_core.base.strings import Texts, joined, texts

OBO = "http://purl.obolibrary.org/obo/"
OURS = "urn:ordersketch:"  # for ids and properties that have no IRI of their own

OUR_ID = rf"^{OURS}(?:[^:]+:)?id:"  # a local namespace, with the key of a workspace or the name of a file
# The last underscore parts them, since a prefix may hold one: APOLLO_SV_00000001.
_PREFIX, _LOCAL = "([A-Za-z][A-Za-z0-9_]*?)", "([A-Za-z0-9.-]+)"
OBO_IRI = rf"^https?://purl\.obolibrary\.org/obo/{_PREFIX}_{_LOCAL}$"
_CURIE = rf"^{_PREFIX}:{_LOCAL}$"
_URL_PART = r"(?:[\p{L}\p{N}_.~!$&'()*+,;=:@/?-]|%[0-9A-Fa-f]{2})*"
_URL = rf"^https?://[A-Za-z0-9.-]+(?:/{_URL_PART})?(?:#{_URL_PART})?$"
IRI = rf"^[A-Za-z][A-Za-z0-9+.-]*:{_URL_PART}(?:#{_URL_PART})?$"

Declaration = tuple[str, str]  # a prefix, which is empty for bare ids, and its namespace


def to_ids(iris: Texts, declared: Iterable[Declaration] = ()) -> Texts:
    """OBO's IRIs become CURIEs, ours and the declared ones become what they were made from, and the rest stay.

    >>> iris = texts([OBO + "HP_0001250", "urn:ordersketch:id:a%20b", "http://snomed.info/id/22298006"])
    >>> to_ids(iris, [("", "http://snomed.info/id/")]).to_pylist()
    ['HP:0001250', 'a b', '22298006']
    """
    ids, ours = pc.replace_substring_regex(iris, OBO_IRI, r"\1:\2"), pc.starts_with(iris, OURS)
    if ours.true_count:
        ours = pc.match_substring_regex(iris, OUR_ID + ".")
        ids = pc.replace_with_mask(ids, ours, _unescaped(pc.replace_substring_regex(iris.filter(ours), OUR_ID, "")))
    for prefix, namespace in sorted(declared, key=lambda pair: (len(pair[1]), not pair[0])):  # the last one wins
        if not namespace.startswith(OURS):
            within = pc.and_(pc.starts_with(iris, namespace), pc.not_equal(iris, namespace))
            rests = pc.utf8_slice_codeunits(iris.filter(within), len(namespace))
            ids = pc.replace_with_mask(ids, within, joined(f"{prefix}:", rests) if prefix else _unescaped(rests))
    return ids


def to_iris(ids: Texts, local: str) -> Texts:
    """A valid IRI for any id, which `to_ids` turns back. `local` is the namespace of last resort."""
    iris = pc.replace_substring_regex(ids, _CURIE, OBO + r"\1_\2")
    odd = pc.or_(pc.invert(pc.match_substring_regex(iris, _URL)), pc.match_substring_regex(ids, OBO_IRI))
    return pc.replace_with_mask(iris, odd, joined(local, escaped(ids.filter(odd))))


def escaped(ids: Texts) -> Texts:
    """With percent escapes for all that cannot end an IRI."""
    odd = pc.match_substring_regex(ids, "[^A-Za-z0-9_.~-]")
    return pc.replace_with_mask(ids, odd, texts([quote(id, safe="") for id in ids.filter(odd).to_pylist()]))


def _unescaped(ids: Texts) -> Texts:
    odd = pc.match_substring(ids, "%")
    return pc.replace_with_mask(ids, odd, texts([unquote(id) for id in ids.filter(odd).to_pylist()]))
