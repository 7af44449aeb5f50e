"""What the headers of a table say about its columns."""

import re
import unicodedata
from collections.abc import Collection, Mapping

from ordersketch_core.base.errors import UsageError
from ordersketch_core.ontology.kinds import (
    ALIAS,
    ANNOTATION,
    BROAD,
    EQUIVALENT,
    EXACT,
    NARROW,
    RELATED,
    RELATION,
    REPLACED_BY,
    XREF,
)

ROLES = {
    "id": "Code or id of the concept",
    "label": "Name of the concept",
    "parents": "Its broader concepts (what it is a kind of)",
    "parent_label": "Name of the broader concept, beside its code",
    "children": "Its narrower concepts",
    "levels": "A column for each level, broadest first",
    "level_codes": "A code for each of those levels",
    "nested_codes": "Codes that start with the code of their broader concept",
    "relation": "Kind of link (is a, part of, ...)",
    "definition": "Definition",
    "synonyms": "Synonyms",
    "related_synonyms": "Related terms",
    "broad_synonyms": "Synonyms with a broader meaning",
    "narrow_synonyms": "Synonyms with a narrower meaning",
    "aliases": "Other codes of the same concept",
    "xrefs": "Codes in other terminologies",
    "equivalent_to": "Equivalent concepts",
    "retired": "Whether it is retired",
    "replaced_by": "What replaces it",
    "placeholder": "Whether it is only a placeholder",
}
FACT_KINDS = {
    "synonyms": EXACT,
    "related_synonyms": RELATED,
    "broad_synonyms": BROAD,
    "narrow_synonyms": NARROW,
    "aliases": ALIAS,
    "xrefs": XREF,
    "equivalent_to": EQUIVALENT,
    "replaced_by": REPLACED_BY,
}
PLAIN_HEADERS = ["id", "label", "parents", "synonyms", "related_synonyms", "definition"]  # as tables are written
OTHER_FACT = "fact:"  # followed by a kind that has no header of its own

_THING = (
    "(?:concept|class|term|node|item|entity|diagnosis|dx|disease|disorder|condition|finding|symptom"
    r"|procedure|drug|snomed(?:ct)?|icd\d*(?:cm)?|hpo|atc|loinc|phenotype)"
)
_ID = "(?:id|identifier|code|curie|iri|uri|sctid|phecode)"
_NAME = "(?:label|name|term|title)"
_UP = f"(?:(?:has|direct)?parent|broader|hypernym|superclass|supertype|superordinate)(?:{_THING}|category)?"
_DOWN = f"(?:child|descendant|narrower|hyponym|subclass|subtype){_THING}?"
_LEVEL = r"(?:[a-z]*(?:level|lvl)|l|tier|niveau|ebene|nivel|atc)\d{1,3}"
_GROUP = "(?:sub)*(?:category|group)"
IS_A_WORDS = "(?:is)?a?(?:kind|type|subtype|subclass|child)of|isa|broader|(?:has)?parent|116680003"

# The first pattern that fits a whole header says what it means. Where several columns could have
# one role, the earlier pattern is the likelier.
_MEANINGS = [
    ("id", f"(?:local|ward)?{_THING}*{_ID}|notation"),
    ("label", f"(?:preferred|pref|display){_NAME}|{_THING}?(?:label|name)"),
    ("label", f"{_THING}|{_THING}?{_NAME}|display|nom|libelle|nombre|bezeichnung|begriff|diagnos(?:e|tic)"),
    ("parent_id", rf"{_UP}{_ID}s?\d*"),
    ("parent_name", f"{_UP}(?:{_NAME}|description)s?"),
    ("parents", rf"(?:{_UP}s?|{IS_A_WORDS}|(?:belongs|falls|comes)(?:to|under)|oberbegriff|padres?)\d*"),
    ("ancestors", f"ancestor{_THING}?{_ID}?s?"),
    ("child_name", "(?:child|narrower|hyponym|subclass)(?:label|name|description)"),
    ("child", f"{_DOWN}{_ID}?"),
    ("children", f"children|subclasses|{_DOWN}{_ID}?s"),
    ("level", _LEVEL),
    ("level_name", f"{_LEVEL}(?:{_NAME}|description)"),
    ("level_code", _LEVEL + _ID),
    ("group", _GROUP),
    ("group_name", f"{_GROUP}(?:{_NAME}|description)"),
    ("group_code", _GROUP + _ID),
    ("relation", "(?:relation|relationship)(?:type)?|predicate|linktype"),
    ("definition", "definitions?|def|meaning"),
    ("description", f"{_THING}?description"),
    ("synonyms", r"(?:(?:has)?(?:exact)?synonyme?s?|alsoknownas|alsocalled|aka|abbreviations?)\d*"),
    ("synonyms", r"(?:alt|alternative|alternate|other)(?:label|name|term)s?\d*"),
    ("related_synonyms", "(?:has)?relatedsynonyms?"),
    ("broad_synonyms", "(?:has)?broadsynonyms?"),
    ("narrow_synonyms", "(?:has)?narrowsynonyms?"),
    ("aliases", f"aliases|(?:has)?(?:alt|alternative){_ID}s?"),
    ("xrefs", "(?:has)?(?:db)?xrefs?|crossreferences?"),
    ("equivalent_to", "equivalentto"),
    ("retired", "(?:is)?(?:retired|obsolete|deprecated|inactive)"),
    ("replaced_by", "(?:term)?replacedby"),
    ("placeholder", "placeholder"),
]
_MEANING = re.compile("|".join(f"({pattern})" for _, pattern in _MEANINGS))


def loose(header: str) -> str:
    """A header without its case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", header[:200]).casefold()))


def meaning(header: str) -> tuple[int, str]:
    """The rank of the pattern that a header matches (lower is likelier) and its meaning, or ``(0, "")``.

    >>> [meaning(header)[1] for header in ("Class ID", "Parent(s)", "skos:prefLabel", "Seen by")]
    ['id', 'parents', 'label', '']
    """
    if not header.startswith((RELATION, ANNOTATION, OTHER_FACT)):
        bare = re.sub(r"(?i)^(?:https?://\S*oboInOwl#|skos:|rdfs:|owl:)", "", header[:200])
        for words in (bare, bare.partition("(")[0]):
            if (match := _MEANING.fullmatch(loose(words))) and match.lastindex:
                return match.lastindex, _MEANINGS[match.lastindex - 1][0]
    return 0, ""


def chosen_headers(columns: Mapping[str, str] | None, roles: Collection[str]) -> dict[str, str]:
    """The header that the user gave for each role."""
    chosen = {role: str(header) for role, header in (columns or {}).items()}
    if unknown := sorted(chosen.keys() - roles):
        raise UsageError(f"A column cannot have the role “{unknown[0]}”. The roles are {', '.join(roles)}.")
    return chosen


def named_words(chosen: Mapping[str, str]) -> set[str]:
    """The user's headers in `loose` form, for finding the header row. Column numbers are left out."""
    words = {loose(part) for header in chosen.values() for part in (header, *header.split("|"))}
    return {word for word in words if word and not word.isdigit()}


def kind_of(header: str) -> str:
    """The kind of fact that a column with no role holds."""
    if header.startswith((RELATION, ANNOTATION, OTHER_FACT)):
        return header.removeprefix(OTHER_FACT)
    return ANNOTATION + header


def header_of(kind: str) -> str:
    """The plainest header that reads back as this kind of fact."""
    name = kind.removeprefix(ANNOTATION)
    headers = [role for role in FACT_KINDS if FACT_KINDS[role] == kind]
    headers += [
        header
        for header in (name, kind)
        if header == header.strip() != "" and kind_of(header) == kind and not meaning(header)[1]
    ]
    return headers[0] if headers else OTHER_FACT + kind
