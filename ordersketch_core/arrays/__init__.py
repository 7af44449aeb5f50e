"""Array tools that know nothing of ontologies: compiled loops, ragged rows and bulk strings."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
