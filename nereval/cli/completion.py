"""The values that a shell offers after a flag. They are looked up only when it asks."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, get_args, get_origin

from nereval.cli import listings
from nereval.options.schema import KEYWORD_TYPES

Completer = Callable[[str], list[str]]


def among(choices: Callable[[], Iterable[str]]) -> Completer:
    def complete(incomplete: str) -> list[str]:
        return [name for name in choices() if name.startswith(incomplete)]

    return complete


def _literals(kind: Any) -> list[str]:
    return [value for part in get_args(kind) if get_origin(part) is Literal for value in get_args(part)]


def for_option(keyword: str) -> Completer:
    """The values of an option of the schema."""
    if keyword.endswith("format"):
        return among(listings.formats)
    if keyword.endswith("scheme"):
        return among(listings.schemes)
    return among(lambda: _literals(KEYWORD_TYPES[keyword]))
