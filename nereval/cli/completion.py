"""The values that a shell offers after a flag. They are looked up only when it asks."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, get_args, get_origin

from nereval.options.schema import KEYWORD_TYPES

Completer = Callable[[str], list[str]]


def among(choices: Callable[[], Iterable[str]]) -> Completer:
    def complete(incomplete: str) -> list[str]:
        return [name for name in choices() if name.startswith(incomplete)]

    return complete


def measures() -> Iterable[str]:
    from nereval.measures.table import MEASURES

    return MEASURES


def _formats() -> Iterable[str]:
    from nereval.formats.registry import all_formats

    return all_formats()


def _schemes() -> Iterable[str]:
    from nereval.tags import SCHEMES

    return SCHEMES


def _literals(kind: Any) -> list[str]:
    return [value for part in get_args(kind) if get_origin(part) is Literal for value in get_args(part)]


def for_option(keyword: str) -> Completer:
    """The values of an option of the schema."""
    named = {"format": _formats, "scheme": _schemes}.get(keyword.rpartition("_")[2])
    return among(named or (lambda: _literals(KEYWORD_TYPES[keyword])))
