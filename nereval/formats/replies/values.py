"""The JSON values and Python literals in a reply's text. The time is in step with its length."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from nereval.files.json_stream import MAX_DEPTH
from nereval.files.literals import as_json
from nereval.formats.shared.vocabulary import snake_case

_OPENING = re.compile(r"""(?!(?<=[-*] )\[ \])\[\s*+(?:[\[\]{('"]|$)|\{\s*+(?:['"}]|\w++\s*+:|$)""")
"""Where a value starts. The box of a Markdown task list, `- [ ]`, is no empty list."""
_BRACKET_OR_STRING = re.compile(r"""[\[\]{}]|"(?:[^"\\]++|\\.)*+"?|(?<!\w)'(?:[^'\\]++|\\.)*+'?""", re.DOTALL)


class UnparsedError(Exception):
    """A reply that predicts nothing. The argument says why."""


class Pairs(list[tuple[str, Any]]):
    """An object's keys and values, with the keys that come twice."""


def with_snake_keys(value: Mapping[Any, Any]) -> dict[Any, Any]:
    """An API's object with `finishReason` as `finish_reason`. Keys that open with a capital may be types."""
    return {snake_case(str(key)) if str(key)[:1].islower() else key: item for key, item in value.items()}


def with_dicts(value: Any) -> Any:
    """A parsed value with dicts for its objects. One that has a key twice becomes a dict for each pair."""
    if not isinstance(value, Pairs):
        return list(map(with_dicts, value)) if isinstance(value, list) else value
    pairs = [(key, with_dicts(item)) for key, item in value]
    as_dict = dict(pairs)
    return as_dict if len(as_dict) == len(pairs) else [{key: item} for key, item in pairs]


def values_in(text: str) -> Iterator[Any]:
    """Each outermost list or object. One that is cut off or malformed raises."""
    at = 0
    while opening := _OPENING.search(text, at):
        at = _end_of(text, opening.start())
        yield _parsed(text[opening.start() : at])


def _end_of(text: str, start: int) -> int:
    depth = 0
    for found in _BRACKET_OR_STRING.finditer(text, start):
        if found[0] in "[{":
            depth += 1
        elif found[0] in "]}":
            depth -= 1
        if depth > MAX_DEPTH:
            raise UnparsedError("nested too deeply")
        if depth == 0:
            return found.end()
    raise UnparsedError("cut off")


def _parsed(text: str) -> Any:
    with suppress(ValueError):
        return json.loads(text, object_pairs_hook=Pairs)
    with suppress(ValueError, RecursionError):
        return json.loads(as_json(text) or "", object_pairs_hook=Pairs)
    raise UnparsedError("not valid JSON")
