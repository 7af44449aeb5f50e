from .questions import AFFIRMED as AFFIRMED, with_status as with_status
