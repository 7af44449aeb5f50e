"""What the parts of a CodeSystem mean here, for reading and for writing."""

from urllib.parse import quote, unquote

import pyarrow.compute as pc

from ordersketch_core.base.strings import Texts, texts
from ordersketch_core.ontology.iris import OURS
from ordersketch_core.ontology.kinds import ANNOTATION, EQUIVALENT, RELATION, REPLACED_BY

STANDARD = "http://hl7.org/fhir/concept-properties#"
OUR_KIND = OURS + "fact:"  # followed by a kind of fact: a property's URI
OUR_USES = OURS + "synonym-scope"  # the system of designations that are not exact synonyms
PLACEHOLDER = "placeholder"
TRANSLATION = ANNOTATION + "designation@"  # followed by a language
HEADER = {
    **dict.fromkeys(["id", "url", "version", "name", "title", "status", "content"], str),
    **dict.fromkeys(["publisher", "description", "copyright"], str),
    "property": [{"code": str, "uri": str, "type": str}],
}

_MEANINGS = {
    **{name: name for name in ("parent", "child", "inactive", "status")},
    "subsumedby": "parent",
    "partof": RELATION + "part_of",
    "synonym": EQUIVALENT,
    "replacedby": REPLACED_BY,
}
_OUR_CODE = OURS + "code:"
_CODE = r"^[^\pZ\pC]+(?: [^\pZ\pC]+)*$"


def kind_of(code: str, uri: str) -> str:
    """A property's kind of fact, or its standard name. It is known by its URI before its code."""
    if uri.startswith(OUR_KIND):
        return unquote(uri.removeprefix(OUR_KIND))
    return _MEANINGS.get((uri.removeprefix(STANDARD) or code).strip().lower(), ANNOTATION + code)


def to_codes(ids: Texts) -> Texts:
    """Ids as they are, but for those with spacing that FHIR forbids in a code."""
    odd = pc.or_(pc.invert(pc.match_substring_regex(ids, _CODE)), pc.starts_with(ids, _OUR_CODE))
    return pc.replace_with_mask(ids, odd, texts([_OUR_CODE + quote(id) for id in ids.filter(odd).to_pylist()]))


def from_codes(codes: Texts) -> Texts:
    codes = pc.ascii_trim_whitespace(codes)
    ours = pc.starts_with(codes, _OUR_CODE)
    ids = [unquote(code[len(_OUR_CODE) :]) for code in codes.filter(ours).to_pylist()]
    return pc.replace_with_mask(codes, ours, texts(ids)) if ids else codes
