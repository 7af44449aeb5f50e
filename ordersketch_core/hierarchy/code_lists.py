"""Lists of codes for other systems: all beneath some concepts, or a hospital's own list checked."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ordersketch_core.base.strings import Texts, flags
from ordersketch_core.hierarchy.lookup import as_texts
from ordersketch_core.ontology.ontology import Ontology


def check_codes(ontology: Ontology, codes: Sequence[str]) -> pd.DataFrame:
    """code, status (current, alias, retired or unknown), id and label, and for a retired one replaced_by."""
    written = pc.utf8_trim_whitespace(as_texts(codes))
    written = written.filter(pc.not_equal(written, ""))
    found = [(ontology.rows(form), ontology.id_index.find(form)) for form in (written, _upper(ontology, written))]
    as_written = (found[0][0] >= 0) | (found[0][1] >= 0)
    live, own = (np.where(as_written, *sides) for sides in zip(*found, strict=True))
    rows = np.where(own >= 0, own, live)
    defined = np.append(~flags(ontology.concept_table["placeholder"]), False)[rows]
    status = np.select([~defined, rows >= len(ontology), own < 0], ["unknown", "retired", "alias"], "current")
    table = ontology.describe(rows[defined]).set_axis(np.flatnonzero(defined)).reindex(range(len(rows)), fill_value="")
    heirs = {id: "|".join(ontology.successors(id)) for id in table["id"][status == "retired"].unique()}
    table = table.assign(replaced_by=table["id"].map(heirs).astype(object).fillna("").astype("str"))
    return pd.concat([pd.DataFrame({"code": written.to_pandas(), "status": status}), table], axis=1)


def _upper(ontology: Ontology, codes: Texts) -> Texts:
    """In capitals, unless ids with the same prefix have small letters: case then matters, as in Read codes."""

    def prefixes(ids: Texts) -> Texts:
        return pc.utf8_upper(pc.replace_substring_regex(ids, "[^:]+$", ""))

    cased = ontology.ids.filter(pc.match_substring_regex(ontology.ids, r"\p{Ll}[^:]*$"))
    return pc.if_else(pc.is_in(prefixes(codes), prefixes(cased)), codes, pc.utf8_upper(codes))
