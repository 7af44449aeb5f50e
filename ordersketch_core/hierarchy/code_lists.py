"""Lists of codes for other systems: all beneath some concepts, or a hospital's own list checked."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ordersketch_core.base.arguments import checked
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import Texts, flags
from ordersketch_core.hierarchy import tables
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.hierarchy.lookup import as_texts
from ordersketch_core.ontology.ontology import Ontology


def codes_beneath(hierarchy: Hierarchy, under: Array, excluding: Array) -> pd.DataFrame:
    """The concepts at or beneath the rows `under`, and not at or beneath those `excluding`, without placeholders."""
    wanted = np.zeros(len(hierarchy), bool)
    wanted[hierarchy.below(np.unique(under)).reached.items] = True
    wanted[hierarchy.below(np.unique(excluding)).reached.items] = False
    wanted &= ~flags(hierarchy.ontology.concept_table["placeholder"][: len(wanted)])
    return tables.described(hierarchy, np.flatnonzero(wanted)).sort_values("id", ignore_index=True)


@checked
def check_codes(ontology: Ontology, codes: Sequence[str]) -> pd.DataFrame:
    """Say which of some codes are current, retired or unknown.

    Args:
        ontology: The ontology to check against.
        codes: The codes. Blank ones are left out, and small letters are forgiven unless the ontology's own codes have
            some.

    Returns:
        A row for each code: code, status (current, alias, retired or unknown), id, label and replaced_by.

    Raises:
        WrongTypeError: If a code is not text.

    Example:
        >>> osk.check_codes(osk.read(osk.sample()), ["demo:0066", "X99"])["status"].tolist()
        ['current', 'unknown']
    """
    written = pc.utf8_trim_whitespace(as_texts(codes))
    written = written.filter(pc.not_equal(written, ""))
    is_known = (ontology.rows(written) >= 0) | (ontology.id_index.find(written) >= 0)
    ids = pc.if_else(is_known, written, _in_capitals(ontology, written))
    live, own = ontology.rows(ids), ontology.id_index.find(ids)  # by id or alias; and by id, live or retired
    rows = np.where(own >= 0, own, live)
    defined = np.append(~flags(ontology.concept_table["placeholder"]), False)[rows]
    status = np.select([~defined, rows >= len(ontology), own < 0], ["unknown", "retired", "alias"], "current")
    table = ontology.describe(rows[defined]).set_axis(np.flatnonzero(defined)).reindex(range(len(rows)), fill_value="")
    heirs = {id: "|".join(ontology.successors(id)) for id in table["id"][status == "retired"].unique()}
    table = table.assign(replaced_by=table["id"].map(heirs).astype(object).fillna("").astype("str"))
    return pd.concat([pd.DataFrame({"code": written.to_pandas(), "status": status}), table], axis=1)


def _in_capitals(ontology: Ontology, codes: Texts) -> Texts:
    """In capitals, unless ids with the same prefix have small letters: case then matters, as in Read codes."""

    def prefixes(ids: Texts) -> Texts:
        return pc.utf8_upper(pc.replace_substring_regex(ids, "[^:]+$", ""))

    cased = ontology.ids.filter(pc.match_substring_regex(ontology.ids, r"\p{Ll}[^:]*$"))
    return pc.if_else(pc.is_in(prefixes(codes), prefixes(cased)), codes, pc.utf8_upper(codes))
