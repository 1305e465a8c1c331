"""What a model's reply names, as far as accounting needs it. Nothing in a reply is ever run."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import orjson

from nereval.formats.records.layout import ON_SPAN, normal

_LONGEST_LITERAL = 100_000
_ELEMENT = re.compile(r"<([A-Z][A-Z_]+)>([^<>]{1,200})</\1>|<ENAMEX TYPE=\"(\w+)\">([^<>]{1,200})</ENAMEX>")
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\(([A-Z][A-Z_]+)\)")
_TEXT_KEYS = frozenset((*ON_SPAN["text"], "name", "entity"))
_TYPE_KEYS = frozenset((*ON_SPAN["type"], "category"))


def parse_reply(text: str) -> Any:
    """The marks in a text as pairs, or the JSON or Python literal in it; else None."""
    marks = [[found[2] or found[4], found[1] or found[3]] for found in _ELEMENT.finditer(text)]
    if marks := marks or [list(found) for found in _LINK.findall(text)]:
        return marks
    opening = re.search(r"[\[{]", text)
    if (
        opening
        and len(literal := text[opening.start() : max(text.rfind("]"), text.rfind("}")) + 1])
        <= _LONGEST_LITERAL
    ):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(literal)
        # Only quotes without escapes are tried, since the parser warns about odd ones.
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return (
                ast.literal_eval(literal)
                if re.match(r"[\[{(\s]+'", literal) and "\\" not in literal
                else None
            )
    return None


def named_strings(value: Any, kind: str | None = None, depth: int = 0) -> Iterator[tuple[str, str | None]]:
    """The strings in a parsed reply, each with its type where it has one."""
    if isinstance(value, str):
        yield value, kind
    elif depth > 5:
        return
    elif isinstance(value, Mapping):
        texts, types = (
            [v for k, v in value.items() if normal(k) in keys] for keys in (_TEXT_KEYS, _TYPE_KEYS)
        )
        if texts and isinstance(texts[0], str):
            yield texts[0], str(types[0]) if types else kind
            return
        for key, item in value.items():
            is_typed_string = isinstance(item, str) and item.isupper() and not str(key).isupper()
            yield from [(str(key), item)] if is_typed_string else named_strings(item, str(key), depth + 1)
    elif isinstance(value, list | tuple):
        for item in value:
            is_pair = (
                isinstance(item, list | tuple)
                and len(item) == 2
                and all(isinstance(part, str) for part in item)
            )
            yield from [(item[0], item[1])] if is_pair else named_strings(item, kind, depth + 1)
