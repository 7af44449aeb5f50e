"""Make XML safe for the RDF and OWL parsers: check that it is complete and not too deep, and expand its entities."""

import re
from collections import Counter
from contextlib import suppress
from html import escape
from xml.parsers import expat

import numpy as np

from ordersketch_core.base import limits
from ordersketch_core.base.errors import ReadError
from ordersketch_core.base.notices import Notice, listing
from ordersketch_core.base.phrasing import counted
from ordersketch_core.files.formats.rdf.nesting import xml_depths

PROLOG = rb"(?s:\s|<\?.*?\?>|<!--.*?-->)*+"
_REFERENCE = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos);)([^\s#&;<>]+);")
_CDATA_OR_REFERENCE = re.compile(rb"(?s)<!\[CDATA\[.*?(?:\]\]>|\Z)|" + _REFERENCE.pattern)
_COMMENT_OR_CDATA = re.compile(rb"(?s)(<!--.*?-->|<\?.*?\?>)|<!\[CDATA\[(.*?)\]\]>")
# Entities may expand to this many times the file's size, or to this many bytes if that is more. Set by judgement.
_GROWTH, _FREE_BYTES = 10, 2**22


class _EndOfDoctype(Exception):
    pass


def plain_xml(name: str, text: bytes, notices: list[Notice]) -> bytes:
    """Takes and gives UTF-8. Lines keep their numbers."""
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if declaration := re.match(rb"(\s*)<\?xml\s[^>]*>", text):
        text = _blank(declaration[0]) + text[declaration.end() :]
    if doctype := re.match(PROLOG + rb"(?=<!DOCTYPE)", text):
        text = _without_entities(name, text, doctype.end(), notices)
    deepest, unclosed = xml_depths(np.frombuffer(text, np.uint8))
    limits.check(deepest, limits.NESTING, f"the nesting of {name}")
    if unclosed or not deepest:
        check_well_formed(name, text)
    if b"<![CDATA[" in text:  # which the RDF parser refuses
        text = _COMMENT_OR_CDATA.sub(lambda found: found[1] or escape(found[2].decode()).encode(), text)
    return text


def check_well_formed(name: str, text: bytes) -> None:
    """Only needed once something is amiss: Expat knows the place, and the other parsers do not."""
    try:
        expat.ParserCreate("utf-8").Parse(text, True)
    except expat.ExpatError as error:
        raise _damage(name, error) from error


def _damage(name: str, error: expat.ExpatError) -> ReadError:
    cause = f"the XML is damaged or cut short ({expat.ErrorString(error.code)})."
    return ReadError(name, cause, f"line {error.lineno:,}")


def _blank(text: bytes) -> bytes:
    return b"\n" * text.count(b"\n")


def _without_entities(name: str, text: bytes, start: int, notices: list[Notice]) -> bytes:
    values, external, end = _read_doctype(name, text)
    if external:
        notices.append(listing(f"{counted(len(external), 'external file')} listed, not fetched:", "skipped", external))
    text = _blank(text[:start]) + _blank(text[start:end]) + text[end:]
    room = min(max(_GROWTH * len(text), _FREE_BYTES), limits.WHOLE_FILE_BYTES)
    expansions: dict[bytes, bytes] = {}
    spent = 0

    def expanded(part: bytes, depth: int) -> bytes:
        nonlocal spent
        limits.check(depth, limits.NESTING, f"the nesting of entities in {name}")
        for entity, uses in Counter(_REFERENCE.findall(part)).items():
            if entity in values:
                if entity not in expansions:
                    expansions[entity] = expanded(values[entity], depth + 1)
                spent += uses * len(expansions[entity])
                limits.check(spent, room, f"the bytes that the entities of {name} stand for")
        return _CDATA_OR_REFERENCE.sub(lambda found: expansions.get(found[1], found[0]), part)

    return expanded(text, 0)


def _read_doctype(name: str, text: bytes) -> tuple[dict[bytes, bytes], list[str], int]:
    """The entities' values, the addresses of outside files, and where the declaration ends."""
    values: dict[bytes, bytes] = {}
    addresses: list[str | None] = []
    parser, end = expat.ParserCreate("utf-8"), 0

    def declare(
        entity: str, is_parameter: bool, value: str | None, base: object, address: str | None, *_: object
    ) -> None:
        addresses.append(address)
        value = value or ""
        if "<" not in value:  # so it may stand in an attribute
            value = value.replace('"', "&quot;").replace("'", "&apos;")
        if not is_parameter:
            values[entity.encode()] = value.encode()

    def stop() -> None:
        nonlocal end
        end = text.index(b">", parser.CurrentByteIndex) + 1
        raise _EndOfDoctype

    parser.StartDoctypeDeclHandler = lambda root, address, *rest: addresses.append(address)
    parser.EntityDeclHandler, parser.EndDoctypeDeclHandler = declare, stop
    try:
        with suppress(_EndOfDoctype):
            parser.Parse(text, True)
    except expat.ExpatError as error:
        raise _damage(name, error) from error
    return values, [address for address in addresses if address], end
