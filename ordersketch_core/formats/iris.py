"""Ids and IRIs, so that one ontology has the same ids in every syntax."""

from urllib.parse import quote, unquote

import pyarrow.compute as pc

from ordersketch_core.arrays.strings import Texts, texts

OBO = "http://purl.obolibrary.org/obo/"
OURS = "urn:ordersketch:"  # for ids and properties that have no IRI of their own

_OUR_ID = OURS + "id:"
# The last underscore parts them, since a prefix may hold one: APOLLO_SV_00000001.
_PREFIX, _LOCAL = "([A-Za-z][A-Za-z0-9_]*?)", "([A-Za-z0-9.-]+)"
OBO_IRI = rf"^https?://purl\.obolibrary\.org/obo/{_PREFIX}_{_LOCAL}$"
_CURIE = rf"^{_PREFIX}:{_LOCAL}$"
_URL_PART = r"(?:[\p{L}\p{N}_.~!$&'()*+,;=:@/?-]|%[0-9A-Fa-f]{2})*"
_URL = rf"^https?://[A-Za-z0-9.-]+(?:/{_URL_PART})?(?:#{_URL_PART})?$"


def to_ids(iris: Texts) -> Texts:
    """OBO's IRIs become CURIEs, ours become what they were made from, and the rest stay.

    >>> to_ids(texts([OBO + "HP_0001250", "urn:ordersketch:id:a%20b"])).to_pylist()
    ['HP:0001250', 'a b']
    """
    ids, ours = pc.replace_substring_regex(iris, OBO_IRI, r"\1:\2"), pc.starts_with(iris, _OUR_ID)
    return pc.replace_with_mask(
        ids, ours, texts([unquote(iri[len(_OUR_ID) :]) for iri in iris.filter(ours).to_pylist()])
    )


def to_iris(ids: Texts) -> Texts:
    """A valid IRI for any id, which `to_ids` turns back."""
    iris = pc.replace_substring_regex(ids, _CURIE, OBO + r"\1_\2")
    odd = pc.or_(pc.invert(pc.match_substring_regex(iris, _URL)), pc.match_substring_regex(ids, OBO_IRI))
    return pc.replace_with_mask(iris, odd, texts([_OUR_ID + quote(id, safe="") for id in ids.filter(odd).to_pylist()]))
