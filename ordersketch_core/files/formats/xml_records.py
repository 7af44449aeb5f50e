"""The records of a large XML file, one at a time."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from ordersketch_core.base import progress
from ordersketch_core.base.errors import ReadError
from ordersketch_core.base.notices import Notice, listing
from ordersketch_core.files.file import File

Element = Any


def records(file: File, tag: str, step: str, notices: list[Notice]) -> Iterator[Element]:
    """Each is dropped when the next is asked for. The parser bounds nesting and entities, and fetches nothing."""
    with file.open() as stream:
        parser = etree.iterparse(
            stream, tag=tag, resolve_entities=False, load_dtd=False, no_network=True, remove_blank_text=True
        )
        count = 0
        try:
            for count, (_, element) in enumerate(parser, 1):
                yield element
                element.clear()
                if count % 500 == 1:
                    progress.report(step, stream.tell() / file.size)
        except etree.XMLSyntaxError as error:
            cause = f"the XML is malformed or cut short ({error.msg.split(', line')[0]})."
            raise ReadError(file.name, cause, f"line {error.lineno:,}") from error
    if not count:
        raise ReadError(file.name, f"it has no {tag} elements.")
    if dtd := parser.root.getroottree().docinfo.internalDTD:
        notices += [
            listing("An external entity was not fetched:", "skipped", [entity.system_url])
            for entity in dtd.entities()
            if entity.system_url
        ]


def text(element: Element, path: str = ".") -> str:
    return " ".join((element.findtext(path) or "").split())
