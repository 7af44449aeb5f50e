"""The largest input that OrderSketch accepts. docs/formats.md states these to users."""

from ordersketch_core.base.errors import LimitError

UNPACKED_BYTES = 32 * 2**30  # all files of a release, which are streamed
WHOLE_FILE_BYTES = 2 * 2**30  # a file that is held in memory at once
CONCEPTS = 30_000_000
NESTING = 200  # levels of XML, JSON or brackets
UPPER_SET_ENTRIES = 500_000_000
MOST_DIMENSIONS = 4096
ORDER_BITS = 8192
RESULT_BYTES = 8 * 2**30  # one array of vectors or codes
MATRIX_BYTES = 2 * 2**30  # one matrix of scores

DEMO_VISITORS = 20  # at once
DEMO_WORKSPACES = 5  # for each of them
DEMO_GRACE_SECONDS = 120  # for which a visitor's work is kept after their last connection ends
DEMO_UPLOAD_MEGABYTES = 12  # enough for HPO


def tighten_for_demo() -> None:
    """Strangers share one machine, so none may take much of it."""
    global UNPACKED_BYTES, WHOLE_FILE_BYTES, CONCEPTS, UPPER_SET_ENTRIES, RESULT_BYTES, MATRIX_BYTES
    UNPACKED_BYTES = WHOLE_FILE_BYTES = RESULT_BYTES = MATRIX_BYTES = 64 * 2**20
    CONCEPTS, UPPER_SET_ENTRIES = 100_000, 5_000_000


def check(amount: float, limit: int, what: str) -> None:
    """Refuse `amount` if it is past `limit`; `what` says what is counted."""
    if amount > limit:
        raise LimitError(f"Too large: {what} would reach {amount:,.0f}, and the limit is {limit:,}.")
