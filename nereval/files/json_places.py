"""The lines on which the parts of one long JSON value start."""

import json
import re
from collections.abc import Iterable, Iterator

_SKIP = json.JSONDecoder(parse_int=len, parse_float=len, object_pairs_hook=len).raw_decode
_KEY = json.JSONDecoder().raw_decode
_PUNCTUATION = re.compile(r"[\s,:]*")


def _parts(text: str, at: int) -> Iterator[tuple[str | None, int]]:
    """The key and the start of each value in the valid object or array that starts at `at`."""

    def after(position: int) -> int:
        return _PUNCTUATION.match(text, position).end()  # type: ignore[union-attr]

    is_object = text[at] == "{"
    key = None
    at = after(at + 1)
    while text[at] not in "]}":
        if is_object:
            key, key_end = _KEY(text, at)
            at = after(key_end)
        yield key, at
        _, value_end = _SKIP(text, at)
        at = after(value_end)


def keys_and_lines(text: str, path: Iterable[str], first_line: int) -> list[tuple[str | None, int]]:
    """The key and the line of each value in the object or array that a path of keys leads to."""
    at = 0
    for step in path:
        at = dict(_parts(text, at))[step]
    found = []
    line = first_line
    counted = 0
    line_end = "\n" if "\n" in text else "\r"
    for key, start in _parts(text, at):
        line += text.count(line_end, counted, start)
        counted = start
        found.append((key, line))
    return found
