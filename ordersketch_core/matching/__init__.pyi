from .gains import describe_gains as describe_gains
from .term_list import folded as folded
from .verdicts import standing as standing
