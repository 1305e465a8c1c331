"""The options as `help` shows them, in the words of the schema."""

import re
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from nereval.model.arguments import flag_of
from nereval.options.schema import OPTIONS, Option, Options

__all__ = ["Options", "lists_options"]

T = TypeVar("T", bound=Callable[..., object])

_KEYWORDS = {flag_of(name): f"`{name}`" for name in OPTIONS}
_IN_PYTHON = {
    "{formats}": "The name of a format, such as conll",
    "{schemes}": "A tag scheme, such as BIO",
}
_CONFIG = "A project's settings file, whose values stand in for the arguments that are not given."


def description_of(option: Option) -> str:
    """An option's help, for someone who passes it as a keyword."""
    text = option.help or option.python_help
    text = text.replace(
        "Repeatable.", "Give several as a dict." if "=" in option.metavar else "It may be a list."
    )
    for in_shell, in_python in _IN_PYTHON.items():
        text = text.replace(in_shell, in_python)
    return re.sub(r"-[a-z-]+", lambda word: _KEYWORDS.get(word[0], word[0]), text)


@cache
def _lines_for(options: type) -> list[str]:
    names = [name for name in OPTIONS if name in options.__annotations__]
    return [*(f"{name}: {description_of(OPTIONS[name])}" for name in names), f"config: {_CONFIG}"]


def lists_options(options: type) -> Callable[[T], T]:
    """End a docstring with the keywords of one of the schema's classes, and what each does."""

    def decorate(documented: T) -> T:
        if documented.__doc__:
            indent = re.search(r"^ *(?=Args:)", documented.__doc__, re.MULTILINE)
            section = "\n    ".join(["Keyword Args:", *_lines_for(options)])
            lines = [(indent[0] if indent else "") + line for line in section.splitlines()]
            documented.__doc__ = "\n".join([documented.__doc__.rstrip(), "", *lines])
        return documented

    return decorate


lists_options(Options)(Options)
