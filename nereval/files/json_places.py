"""The lines on which the parts of one long JSON value start."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from nereval.model.problems import InputError, brief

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


def lines_at(text: str, way: Sequence[str | int | None], first_line: int) -> list[int]:
    """The line of each value that some steps lead to in a valid JSON text. None stands for every part."""
    line_end = "\n" if "\n" in text else "\r"
    lines, line, counted = [], first_line, 0
    try:
        for start in _starts(text, 0, way):
            line += text.count(line_end, counted, start)
            counted = start
            lines.append(line)
    except _RepeatedKeyError as error:
        line = first_line + text.count(line_end, 0, error.at)
        raise InputError(
            f"the key {brief(error.key)} comes again.", "Give each record one key.", line=line
        ) from None
    return lines


class _RepeatedKeyError(Exception):
    """Parsing keeps only the last value of a key that comes twice, so a record would be lost."""

    def __init__(self, key: str, at: int) -> None:
        self.key, self.at = key, at


def _starts(text: str, at: int, way: Sequence[str | int | None]) -> Iterator[int]:
    if not way:
        yield at
    elif text[at] in "[{":
        step, *rest = way
        seen = set()
        for index, (key, start) in enumerate(_parts(text, at)):
            if step is None or step == (index if key is None else key):
                if key is not None and key in seen:
                    raise _RepeatedKeyError(key, start)
                seen.add(key)
                yield from _starts(text, start, rest)
