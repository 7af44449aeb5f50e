from .questions import AFFIRMED as AFFIRMED, describe_missed as describe_missed, with_status as with_status
