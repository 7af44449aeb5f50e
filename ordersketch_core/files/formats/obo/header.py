"""The lines of an OBO file before its first stanza."""

import re
from collections.abc import Mapping

import pyarrow.compute as pc

from ordersketch_core.base.strings import Texts, texts
from ordersketch_core.files.formats import headers
from ordersketch_core.files.formats.obo.escaping import quoted, unquoted
from ordersketch_core.ontology.iris import OBO, Declaration
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.prefixes import PrefixMap
from ordersketch_core.ontology.source import Identity

_VERSION_LINE = re.compile(
    rb"(?<![^\r\n])[ \t]*(?:data-version:|property_value:\s*(?:owl:|\S+/owl#)versionInfo\s)[^\r\n]*(?:\r\n?|\n)"
)
_FIRST_LINE = re.compile(rb"(?<![^\r\n])[ \t]*format-version:[^\r\n]*(?:\r\n?|\n)")


def identity(header: bytes, relations: Mapping[str, str]) -> Identity:
    """`relations` has the id of each relation, by name."""
    text = "\n".join(header.decode(errors="replace").splitlines())

    def values(tag: str) -> list[str]:
        found = re.findall(rf"(?m)^[ \t]*{tag}[ \t]*((?:\\.|[^!{{\n])*)", text)
        return [re.sub(r"\\(.)", r"\1", value.strip()) for value in found if value.strip()]

    name, version = (next(iter(values(tag)), "") for tag in ("ontology:", "data-version:"))
    name = "_".join(name.split())
    declared = [(words[0], words[1]) for words in map(str.split, values("idspace:")) if len(words) > 1]
    ours = headers.declarations(re.findall(rf'{headers.DECLARES} "([^"]*)"', text))
    if not name or ":" in name:
        relations = {relation: id for relation, id in relations.items() if ":" in id}
        stated = headers.stated_identity(name, version, declared + ours, relations)
    else:
        bare = f"{OBO}{name}#"  # the namespace that OBO 1.4 gives to ids with no prefix
        relations = {relation: id if ":" in id else bare + id for relation, id in relations.items()}
        stated = headers.stated_identity(f"{OBO}{name}.owl", version, declared + (ours or [("", bare)]), relations)
    return headers.with_derivation(stated, re.findall(rf'{headers.DERIVED_FROM} "([^"]*)"', text))


def afresh(ontology: Ontology, prefixes: PrefixMap) -> str:
    iri = headers.ontology_iri(ontology.source)
    short = re.fullmatch(rf"{re.escape(OBO)}([^:]+)\.owl", iri)
    lines = [
        "format-version: 1.4",
        *_version_lines(ontology),
        *_idspaces(prefixes.declared),
        f"ontology: {_unquoted(short[1] if short else iri)}",
        *(_property(headers.DECLARES, namespace) for prefix, namespace in prefixes.declared if not prefix),
    ]
    return "".join(f"{line}\n" for line in lines)


def revised(header: bytes, source_ids: Texts, edited: Ontology, newline: bytes) -> bytes:
    """With the edited ontology's version, and the prefixes that are new to the file."""
    stated = identity(header, {}).prefixes
    lines = _idspaces(
        [
            (prefix, namespace)
            for prefix, namespace in PrefixMap(edited).declared
            if prefix not in stated and not pc.starts_with(source_ids, f"{prefix}:").true_count
        ]
    )
    if edited.source.identity.is_edited:
        header = _VERSION_LINE.sub(b"", header)
        lines = [*_version_lines(edited), *lines]
    place = first.end() if (first := _FIRST_LINE.search(header)) else 0
    return header[:place] + b"".join(line.encode() + newline for line in lines) + header[place:]


def _version_lines(ontology: Ontology) -> list[str]:
    source, version = ontology.source, headers.version(ontology)
    lines = [f"data-version: {_unquoted(version)}"] if version else []
    release = headers.derivation(source)
    return [*lines, _property(headers.DERIVED_FROM, release)] if release else lines


def _idspaces(declared: list[Declaration]) -> list[str]:
    return [f"idspace: {prefix} {namespace}" for prefix, namespace in declared if prefix]


def _property(property: str, value: str) -> str:
    return f'property_value: {property} "{quoted(texts([value]))[0].as_py()}" xsd:string'


def _unquoted(value: str) -> str:
    return unquoted(texts([value]))[0].as_py()
