from .arrays import Array as Array
from .limits import (
    DEMO_GRACE_SECONDS as DEMO_GRACE_SECONDS,
    DEMO_UPLOAD_MEGABYTES as DEMO_UPLOAD_MEGABYTES,
    DEMO_VISITORS as DEMO_VISITORS,
    DEMO_WORKSPACES as DEMO_WORKSPACES,
    MOST_DIMENSIONS as MOST_DIMENSIONS,
    tighten_for_demo as tighten_for_demo,
)
from .phrasing import counted as counted, listed as listed, some as some
from .progress import listening as listening
from .strings import TEXT as TEXT, texts as texts
