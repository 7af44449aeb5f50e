from .kinds import (
    BROAD as BROAD,
    EDIT as EDIT,
    EXACT as EXACT,
    LOGICAL as LOGICAL,
    NARROW as NARROW,
    RELATED as RELATED,
    SYNONYM as SYNONYM,
)
from .logic import REFERENCES as REFERENCES
from .release_notes import KINDS as KINDS
from .source import Input as Input
