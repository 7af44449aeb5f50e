"""Texts and ids, as OBO's syntax allows them."""

import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.errors import WriteError
from ordersketch_core.base.strings import StringIndex, Texts, as_bytes, flags, joined, texts
from ordersketch_core.ontology import iris
from ordersketch_core.ontology.iris import OBO_IRI, OUR_ID

_PLAIN_IRI = r"^https?://[A-Za-z][\w.-]*(/[\w./~:=&+-]*)?(\?[\w.=&-]*)?(#[\w./-]*)?$"
_BLANKS = " \N{NO-BREAK SPACE}"


class Spelling:
    """Writes the ids of concepts and relations. OWLAPI refuses one with a blank, so that is written as a local IRI.

    `ids` are those that a file has already, and `written` is how it has them.
    """

    def __init__(self, local: str, ids: Texts = (), written: Texts = ()) -> None:
        self._local = local
        self._ids, self._written = texts(ids), texts(written)
        self._index = StringIndex(self._ids)

    def __call__(self, ids: Texts) -> Texts:
        ids = texts(ids)
        spelled = escaped_ids(ids)
        if not len(self._ids) and spelled.equals(ids) and not pc.starts_with(ids, iris.OURS).true_count:
            return ids
        rows = self._index.find(ids)
        is_odd = flags(pc.match_substring_regex(ids, rf"[\s{_BLANKS}]|{OUR_ID}")) & (rows < 0)
        spelled = pc.replace_with_mask(spelled, pa.array(is_odd), joined(self._local, iris.escaped(ids.filter(is_odd))))
        written = self._written.take(pa.array(rows, mask=rows < 0))
        return pc.if_else(pc.not_equal(written, ids).fill_null(False), written, spelled)

    def one(self, id: str) -> str:
        return self([id])[0].as_py()


def quoted(values: Texts) -> Texts:
    return escaped(values, '"')


def unquoted(values: Texts) -> Texts:
    values = escaped(values, '"!{}')
    if pc.utf8_trim(values, _BLANKS).equals(values):
        return values
    return pc.replace_substring_regex(values, f"^[{_BLANKS}]|[{_BLANKS}]$", r"\\\0")


def escaped_ids(ids: Texts) -> Texts:
    ids = escaped(ids, '"!{}[],' + _BLANKS)
    if not flags(pc.match_substring_regex(ids, ":/|^:")).any():
        return ids
    # Strict parsers take any such id for an IRI, and our reader shortens OBO-style ones.
    plain = pc.and_not(pc.match_substring_regex(ids, _PLAIN_IRI), pc.match_substring_regex(ids, OBO_IRI))
    odd = pc.and_not(pc.match_substring_regex(ids, ":/|^:"), plain)
    return pc.if_else(odd, pc.replace_substring(ids, ":", r"\:"), ids)


def escaped(values: Texts, marks: str) -> Texts:
    present = as_bytes(values)
    if b"\0" in present:
        raise WriteError("An id or text holds the null character, which OBO cannot. Choose another format.")
    for mark, escape in zip(f"\\\n\t\r\f{marks}", f"\\ntrf{marks}", strict=True):
        if mark.encode() in present:
            values = pc.replace_substring(values, mark, "\\" + escape)
    return values
