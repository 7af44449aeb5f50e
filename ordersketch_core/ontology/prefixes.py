"""The one prefix map of an ontology, by which every writer turns its ids into IRIs."""

from collections.abc import Mapping
from typing import TYPE_CHECKING
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.notices import Notice, listing
from ordersketch_core.base.strings import StringIndex, Texts, among, flags, joined, renamed, texts
from ordersketch_core.ontology import well_known
from ordersketch_core.ontology.iris import IRI, OBO, OURS, Declaration, escaped, to_ids, to_iris
from ordersketch_core.ontology.logic_columns import mentions
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.source import Source

if TYPE_CHECKING:
    import curies


def local_iri(source: Source) -> str:
    """The workspace's own IRI or, outside a workspace, one made of the file's name."""
    return source.identity.local or OURS + quote(source.name, safe="")


def local_namespace(source: Source) -> str:
    return local_iri(source) + ":id:"


def code_namespace(source: Source) -> str:
    """Of the source's own bare ids."""
    known = well_known.TERMINOLOGIES.get(source.format)
    return source.identity.codes.get("") or (known.namespace if known else local_namespace(source))


def converter(*maps: Mapping[str, str]) -> "curies.Converter":
    """The first meaning of a prefix wins, and further prefixes of one namespace are its synonyms."""
    import curies

    chained = curies.Converter([])
    for prefixes in maps:
        is_valid = flags(pc.match_substring_regex(texts(list(prefixes.values())), IRI))
        for (prefix, namespace), valid in zip(prefixes.items(), is_valid, strict=True):
            if valid and prefix and chained.standardize_prefix(prefix) is None:
                chained.add_prefix(prefix, namespace, merge=True)
    return chained


class PrefixMap:
    def __init__(self, ontology: Ontology) -> None:
        self.source = source = ontology.source
        self.local = local_namespace(source)
        self._converter = converter(source.identity.prefixes, well_known.PREFIXES)
        ids = pa.concat_arrays([ontology.ids, mentions(ontology.fact_table)[1]])
        used = pc.unique(_prefixes(ids)).to_pylist()
        known = {prefix: self._converter.expand_pair(prefix, "") or f"{OBO}{prefix}_" for prefix in used if prefix}
        declared = [(prefix, namespace) for prefix, namespace in known.items() if namespace != f"{OBO}{prefix}_"]

        # A bare id is a code of the ontology that its concept came from.
        bare = ontology.concept_table.filter(pc.invert(pc.match_substring(ontology.ids, ":")))
        self._own = code_namespace(source)
        by_origin = {**source.identity.codes, "": self._own, source.name: self._own}
        namespaces = renamed(texts(bare["origin"]), lambda origin: by_origin.get(origin, self.local))
        declared += [("", namespace) for namespace in pc.unique(namespaces).to_pylist()]
        is_foreign = pc.not_equal(namespaces, self._own)
        self._foreign = StringIndex(texts(bare["id"].filter(is_foreign)))
        self._namespaces = pa.concat_arrays([namespaces.filter(is_foreign), texts([self._own])])

        # A reader shortens every IRI in a declared namespace, so declare none that would capture other ids' IRIs.
        taken = texts([f"{OBO}{prefix}_" for prefix in known.keys() - dict(declared).keys()])
        if source.format == "rdf":
            taken = pa.concat_arrays([taken, ids.filter(pc.starts_with(ids, "http"))])
        self.declared: list[Declaration] = [
            (prefix, namespace) for prefix, namespace in declared if not pc.starts_with(taken, namespace).true_count
        ]

    def iris(self, ids: Texts) -> Texts:
        """A valid IRI for each id, which `to_ids` turns back, given `declared`."""
        ids = texts(ids)
        if not self.declared:
            return to_iris(ids, self.local)
        by_prefix = dict(self.declared) | {"": ""}
        is_bare = ~flags(pc.match_substring(ids, ":"))
        namespaces = renamed(_prefixes(ids), lambda prefix: by_prefix.get(prefix, ""))
        namespaces = pc.replace_with_mask(namespaces, pa.array(is_bare), self._code_namespaces(ids.filter(is_bare)))
        rests = pc.replace_substring_regex(ids, "^[^:]*:", "")
        iris = joined(namespaces, pc.replace_with_mask(rests, pa.array(is_bare), escaped(ids.filter(is_bare))))
        is_sound = flags(pc.not_equal(namespaces, "")) & flags(pc.match_substring_regex(iris, IRI))
        is_sound[is_sound] = flags(pc.equal(to_ids(iris.filter(is_sound), self.declared), ids.filter(is_sound)))
        return pc.replace_with_mask(iris, pa.array(~is_sound), to_iris(ids.filter(~is_sound), self.local))

    def relations(self) -> dict[str, str]:
        """The IRI of each relation that has one, by name. No two names share one."""
        stated = self.source.identity.relations
        defaults = to_iris(to_ids(texts(list(stated.values()))), self.local).to_pylist()
        iris = {name: self._converter.expand(stated[name]) or iri for name, iri in zip(stated, defaults, strict=True)}
        names: dict[str, str] = {}
        for name, iri in [*iris.items(), *(item for item in well_known.RELATIONS.items() if item[0] not in iris)]:
            names.setdefault(iri, name)
        return {name: iri for iri, name in names.items() if not iri.startswith(OURS)}

    def _code_namespaces(self, ids: Texts) -> Texts:
        """The namespace of each bare id; empty if it is a published terminology's and the id is no valid code."""
        # An id that is not foreign is found at -1, which wraps round to the last namespace: the source's own.
        namespaces = self._namespaces.take(self._foreign.find(ids) % len(self._namespaces))
        is_published = among(namespaces, [known.namespace for known in well_known.TERMINOLOGIES.values()])
        return pc.if_else(is_published & ~flags(pc.match_substring_regex(ids, well_known.CODE)), "", namespaces)


def lost_prefixes(ontology: Ontology) -> list[Notice]:
    """For formats that hold ids but no IRIs: the prefixes in use that only the source could explain."""
    stated = {
        (prefix, namespace)
        for prefix, namespace in ontology.source.identity.prefixes.items()
        if not namespace.startswith((OURS, OBO)) and namespace != well_known.PREFIXES.get(prefix)
    }
    lost = sorted(prefix for prefix, _ in stated.intersection(PrefixMap(ontology).declared if stated else []))
    return [listing("The IRIs that these prefixes stand for:", "left out", lost)] if lost else []


def _prefixes(ids: Texts) -> Texts:
    """What precedes each id's first colon; empty if it has none."""
    parts = pc.split_pattern(ids, ":", max_splits=1)
    offsets = parts.offsets.to_numpy()
    return pc.if_else(np.diff(offsets) > 1, parts.values.take(offsets[:-1]), "")
