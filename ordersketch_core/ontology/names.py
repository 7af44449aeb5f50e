"""Which concepts an id or a term names."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import UnknownConceptError
from ordersketch_core.base.phrasing import some
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import StringIndex, Texts, texts
from ordersketch_core.ontology.kinds import ALIAS, REPLACED_BY
from ordersketch_core.ontology.ontology import Ontology


@dataclass(frozen=True)
class Resolved:
    rows: Array  # -1 where a name has no single meaning
    problems: dict[int, str]  # by position, why not


def senses(ontology: Ontology, names: Texts, *, inexact: bool = False) -> Ragged:
    """The concepts that each name names: as an id, or else as an alias, or else as a term.

    With `inexact`, a term that is no concept's label or exact synonym names those that it is related to.
    """
    names = pc.utf8_trim_whitespace(names)
    by_id = ontology.rows(names)
    rest = np.flatnonzero(by_id < 0)
    found = [(np.flatnonzero(by_id >= 0), by_id[by_id >= 0])]
    if len(rest):
        aliases = ontology.facts(ALIAS)  # those that several concepts share, as MeSH's descriptors do
        index = StringIndex(texts(aliases["value"]))
        shared = index.find(names.take(rest))
        owners = Ragged.grouped(index.first, aliases["concept"].to_numpy(), len(aliases)).take(shared[shared >= 0])
        found.append((rest[shared >= 0][owners.owners], owners.items))
        rest = rest[shared < 0]
        terms = ontology.terms
        entries = terms.find(names.take(rest))
        usable = entries >= 0
        usable[usable] = inexact | terms.is_exact(entries[usable])
        named = terms.senses(entries[usable])
        found.append((rest[usable][named.owners], named.items))
    positions, rows = map(np.concatenate, zip(*found, strict=True))
    return Ragged.sets(positions, rows, len(names))


def resolve(ontology: Ontology, names: Texts) -> Resolved:
    """The one concept that each id or term names. An ambiguous term is never guessed."""
    encoded = names.dictionary_encode()
    meanings = senses(ontology, encoded.dictionary)
    single = meanings.sizes == 1
    rows = np.full(len(meanings), -1, np.int32)
    rows[single] = meanings.items[meanings.starts[:-1][single]]
    reasons = {}
    for place in np.flatnonzero(~single).tolist():
        name, ids = (
            encoded.dictionary[place].as_py(),
            ontology.ids.take(meanings[place]).to_pylist() if len(meanings[place]) else [],
        )
        reasons[place] = f"“{name}” names several concepts ({some(ids)})" if ids else f"“{name}” names no live concept"
    places = encoded.indices.to_numpy()
    return Resolved(rows[places], {int(at): reasons[places[at]] for at in np.flatnonzero(~single[places])})


def unknown(ontology: Ontology, names: Texts, what: str = "id") -> UnknownConceptError:
    """The error for names that are not those of live concepts."""
    distinct = pc.unique(names)
    listed = distinct.to_pylist()
    row = ontology.id_index.find(distinct[:1])[0]
    if row < 0:
        return UnknownConceptError(
            f"No concept has the {what} {some([f'“{name}”' for name in listed[:5]], len(listed))}.", listed
        )
    replacements = ontology.facts(REPLACED_BY, retired=True)
    ids = replacements["value"].filter(pc.equal(replacements["concept"], row)).to_pylist()
    return UnknownConceptError(f"{listed[0]} is retired{f'; use {some(ids)}' if ids else ''}.", listed)
