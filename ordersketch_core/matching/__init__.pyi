from .term_list import folded as folded
from .verdicts import standing as standing
