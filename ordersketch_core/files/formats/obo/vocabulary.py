"""What OBO's tags mean here, for reading and for writing."""

from ordersketch_core.files.formats.obo.scanner import Tag
from ordersketch_core.ontology import kinds

PART_OF = "BFO:0000050"

SCOPES = {
    Tag.EXACT: kinds.EXACT,
    Tag.RELATED: kinds.RELATED,
    Tag.BROAD: kinds.BROAD,
    Tag.NARROW: kinds.NARROW,
}
KINDS = {
    Tag.ALT_ID: kinds.ALIAS,
    **SCOPES,
    Tag.XREF: kinds.XREF,
    Tag.EQUIVALENT_TO: kinds.EQUIVALENT,
    Tag.DISJOINT_FROM: kinds.DISJOINT,
    Tag.REPLACED_BY: kinds.REPLACED_BY,
    Tag.CONSIDER: kinds.CONSIDER,
}
