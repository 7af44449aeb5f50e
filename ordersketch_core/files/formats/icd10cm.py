"""The tabular XML of ICD-10-CM: chapters, blocks and codes, with their seventh characters spelled out."""

from ordersketch_core.base.notices import listing
from ordersketch_core.files.file import File
from ordersketch_core.files.formats.xml_records import Element, records, text
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.ontology.assembly import Records
from ordersketch_core.ontology.kinds import ALIAS, NARROW
from ordersketch_core.ontology.ontology import Ontology

_FULL_LENGTH = len("S06.0X0")


def read(file: File, options: ReadOptions) -> Ontology:
    found = Records()
    for chapter in records(file, "chapter", "Reading ICD-10-CM", found.notices):
        chapter_id = f"Chapter-{text(chapter, 'name')}"
        found.concept(chapter_id, text(chapter, "desc"))
        blocks = [(_range_of(block), block) for block in chapter.iterchildren("section")]
        # Sections are listed flat. One with no category of its own is a heading over those in its range.
        headings = [codes for codes, block in blocks if block.find("diag") is None]
        for codes, block in blocks:
            found.concept(block_id := "-".join(codes), text(block, "desc"))
            found.link(block_id, _narrowest_around(codes, headings) or chapter_id)
            for category in block.iterchildren("diag"):
                _read_code(category, block_id, {}, found)
    return found.assemble()


def _range_of(block: Element) -> tuple[str, str]:
    first, _, last = block.get("id", f"line{block.sourceline}").partition("-")
    return first, last or first  # the block B99 holds the category B99


def _narrowest_around(codes: tuple[str, str], headings: list[tuple[str, str]]) -> str:
    around = [other for other in headings if other != codes and other[0] <= codes[0] and codes[1] <= other[1]]
    by_end = sorted(around, key=lambda other: other[1])
    return "-".join(max(by_end, key=lambda other: other[0], default=()))


def _read_code(diag: Element, parent: str, sevenths: dict[str, str], found: Records) -> None:
    code, label, narrower = "", "", []
    terms: list[str] = []
    for part in diag:
        if part.tag == "name":
            code = (part.text or "").strip()
        elif part.tag == "desc":
            label = " ".join((part.text or "").split())
        elif part.tag == "diag":
            narrower.append(part)
        elif part.tag == "sevenChrDef":
            sevenths = {extension.get("char", ""): text(extension) for extension in part.iterchildren("extension")}
        elif part.tag in ("inclusionTerm", "includes"):  # filed under the code, but need not mean the same
            terms += map(text, part.iterchildren("note"))
    if code:
        _add(code, label, parent, found)
        found.facts += [(code, NARROW, term) for term in terms]
    else:
        found.notices.append(listing("An entry with no code was skipped:", "skipped", [f"line {diag.sourceline:,}"]))
    for child in narrower:
        _read_code(child, code or parent, sevenths, found)
    if code and not narrower:
        stem = (code if "." in code else f"{code}.").ljust(_FULL_LENGTH, "X")
        for character, meaning in sevenths.items():
            # A note at S06 says so: no encounter follows a death, which is a sixth character of 7 or 8.
            if not (stem.startswith("S06") and stem[-1] in "78" and character in "DS"):
                _add(stem + character, f"{label}, {meaning}", code, found)


def _add(code: str, label: str, parent: str, found: Records) -> None:
    found.concept(code, label)
    found.link(code, parent)
    if "." in code:
        found.fact(code, ALIAS, code.replace(".", ""))
