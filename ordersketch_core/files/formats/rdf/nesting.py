"""How deep a text nests. The parsers set no limit, and some overflow the stack or accept an open end."""

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import helper, kernel

_LESS, _MORE, _SLASH, _BANG, _QUERY, _DASH, _HASH, _BACKSLASH, _QUOTE, _APOSTROPHE = b"<>/!?-#\\\"'"
_ROUND, _ROUND_END, _SQUARE, _SQUARE_END, _CURLY, _CURLY_END, _LF, _CR = b"()[]{}\n\r"


@helper
def _find(data: Array, at: int, byte: int) -> int:
    while at < len(data) and data[at] != byte:
        at += 1
    return at


@kernel
def xml_depths(data: Array) -> tuple[int, int]:
    """The greatest depth of elements, and the depth at the end."""
    deepest = depth = 0
    at = _find(data, 0, _LESS)
    while at + 2 < len(data):
        kind = data[at + 1]
        if kind == _BANG:  # a comment or CDATA
            mark = _DASH if data[at + 2] == _DASH else _SQUARE_END
            at = _find(data, at + 6, _MORE)
            while at < len(data) and not (data[at - 1] == mark and data[at - 2] == mark):
                at = _find(data, at + 1, _MORE)
        elif kind == _QUERY:
            at = _find(data, at, _MORE)
            while at < len(data) and data[at - 1] != _QUERY:
                at = _find(data, at + 1, _MORE)
        else:
            while at < len(data) and data[at] != _MORE:
                if data[at] == _QUOTE or data[at] == _APOSTROPHE:
                    at = _find(data, at + 1, int(data[at]))
                at += 1
            if at >= len(data):
                return deepest, depth + 1
            if kind == _SLASH:
                depth -= 1
            else:
                deepest = max(deepest, depth + 1)
                depth += 0 if data[at - 1] == _SLASH else 1
        at = _find(data, at, _LESS)
    return deepest, depth


@helper
def _is_tripled(data: Array, at: int) -> bool:
    return at + 2 < len(data) and data[at] == data[at + 1] and data[at] == data[at + 2]


@kernel
def bracket_depth(data: Array, is_turtle: bool) -> int:
    """The greatest depth of brackets in Turtle or functional syntax, outside strings, IRIs and comments."""
    deepest = depth = at = 0
    while at < len(data):
        byte = data[at]
        if byte == _QUOTE or (byte == _APOSTROPHE and is_turtle):
            is_long = is_turtle and _is_tripled(data, at)
            at += 3 if is_long else 1
            while at < len(data) and not (data[at] == byte and (not is_long or _is_tripled(data, at))):
                at += 2 if data[at] == _BACKSLASH else 1
            at += 2 if is_long else 0
        elif byte == _BACKSLASH:
            at += 1
        elif byte in (_LESS, _MORE) and at + 1 < len(data) and data[at + 1] == byte:  # a quoted triple
            depth = depth + 1 if byte == _LESS else max(depth - 1, 0)
            deepest = max(deepest, depth)
            at += 1
        elif byte == _LESS:
            at = _find(data, at, _MORE)
        elif byte == _HASH:
            while at < len(data) and data[at] != _LF and data[at] != _CR:
                at += 1
        elif byte in (_ROUND, _SQUARE, _CURLY):
            depth += 1
            deepest = max(deepest, depth)
        elif byte in (_ROUND_END, _SQUARE_END, _CURLY_END):
            depth = max(depth - 1, 0)
        at += 1
    return deepest
