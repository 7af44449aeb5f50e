"""What a file says of the ontology as a whole: its name, its version and its prefixes."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from string import ascii_letters, digits

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.errors import WriteError
from ordersketch_core.base.notices import Notice, listing
from ordersketch_core.base.phrasing import counted
from ordersketch_core.base.strings import Texts, flags, hashes, joined, mixed, texts
from ordersketch_core.ontology import well_known
from ordersketch_core.ontology.iris import OBO_IRI, OURS, Declaration
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.prefixes import local_iri
from ordersketch_core.ontology.source import Identity, Source

VERSION_INFO = well_known.PREFIXES["owl"] + "versionInfo"
DERIVED_FROM = "http://purl.org/dc/terms/source"
LOCAL_VERSION = "local-"  # how the version of an edited ontology starts
DECLARES = OURS + "prefix"  # its value is a prefix and a namespace, or the namespace of bare ids

Statement = tuple[str, str]  # a property of the ontology, and its text


def refuse_empty(ontology: Ontology) -> None:
    """Readers take a file with no concepts for a damaged one."""
    if not len(ontology.ids):
        raise WriteError("The ontology has no concepts yet, so there is nothing to write.")


def ontology_iri(source: Source) -> str:
    return source.identity.iri or local_iri(source)


def version(ontology: Ontology) -> str:
    """The release's version. An edited ontology has its own, which depends on its content alone."""
    if not ontology.source.identity.is_edited:
        return ontology.source.identity.version
    ids = hashes(ontology.ids)
    concepts, links, facts = ontology.concept_table, ontology.link_table, ontology.fact_table
    marks = (2 * flags(concepts["retired"]) + flags(concepts["placeholder"])).astype(np.uint64)
    tables = [
        [ids, hashes(ontology.labels), hashes(texts(concepts["definition"])), marks],
        [ids[links["child"].to_numpy()], ids[links["parent"].to_numpy()]],
        [ids[facts["concept"].to_numpy()], hashes(texts(facts["kind"])), hashes(texts(facts["value"]))],
    ]
    sums = []
    for row_hashes, *columns in tables:
        for column in columns:
            row_hashes = mixed(row_hashes) + column
        sums.append(int(mixed(row_hashes).sum()))  # a sum does not depend on the order of rows
    return LOCAL_VERSION + hashlib.sha256(str(sums).encode()).hexdigest()[:12]


def version_iri(source: Source, version: str) -> str:
    """Empty for a release whose version is mere text."""
    if source.identity.is_edited:
        return f"{local_iri(source)}:version:{version}"
    return version if _is_iri(version) else ""


def derivation(source: Source) -> str:
    """The release that an edited ontology derives from; empty for a release."""
    identity = source.identity
    if not identity.is_edited:
        return identity.derived_from
    if _is_iri(identity.version):
        return identity.version
    return f"{identity.iri or source.name} {identity.version}".strip()


def statements(source: Source, version: str, declared: Iterable[Declaration]) -> list[Statement]:
    """For the header of OWL, SKOS or OBO Graphs."""
    found = [(VERSION_INFO, version)] if version and not _is_iri(version) else []
    if release := derivation(source):
        found.append((DERIVED_FROM, release))
    return found + [(DECLARES, f"{prefix} {namespace}".strip()) for prefix, namespace in declared]


def declarations(values: Iterable[str]) -> list[Declaration]:
    """Read the values of `DECLARES`."""
    return [(prefix, namespace) for prefix, _, namespace in (value.rpartition(" ") for value in values) if namespace]


def stated_identity(iri: str, version: str, declared: Iterable[Declaration], relations: Mapping[str, str]) -> Identity:
    """The identity that a header states. Ids with no prefix get a namespace only if exactly one is declared."""
    declared = list(declared)
    bare = {namespace for prefix, namespace in declared if not prefix}
    prefixes = {prefix: namespace for prefix, namespace in declared if prefix}
    return Identity(iri, version, prefixes, {"": bare.pop()} if len(bare) == 1 else {}, relations)


def with_derivation(identity: Identity, releases: Sequence[str]) -> Identity:
    """Record the first value of `DERIVED_FROM` as the original release, if OrderSketch wrote the file after edits."""
    return replace(identity, derived_from=releases[0]) if releases and LOCAL_VERSION in identity.version else identity


def import_notices(names: list[str]) -> list[Notice]:
    if not names:
        return []
    return [listing(f"{counted(len(names), 'import')} listed, not fetched:", "skipped", names, most=20)]


def implied(iris: Texts) -> list[Declaration]:
    """The namespaces that a file's concepts lose as their IRIs become ids. These outrank any well-known ones."""
    starts = pc.unique(pc.ascii_rtrim(iris, ascii_letters + digits + ".-"))
    in_obo = starts.filter(pc.match_substring_regex(joined(starts, "1"), OBO_IRI)).to_pylist()
    found = [(start.rpartition("/")[2].removesuffix("_"), start) for start in in_obo]
    return [*found, ("", OURS + "id:")] if pc.starts_with(starts, OURS + "id:").true_count else found


def _is_iri(text: str) -> bool:
    return text.startswith(("http://", "https://", "urn:")) and not set(text) & set(' <>"{}|^`\\')
