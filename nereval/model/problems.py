"""The errors that bad input raises."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType
from typing import Any, TypeVar

T = TypeVar("T")

LAYOUT_REMEDY = "Say in a layout where the annotations are."


class InputError(ValueError):
    """Input that cannot be scored as it stands: where it is, what is wrong and what to do."""

    advice = ""
    """What to do about the file as a whole. It comes once, after every bad line."""

    def __init__(
        self, cause: str, remedy: str = "", file: str | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause, remedy, file, line)
        self.cause = cause
        self.remedy = remedy
        self.file = file
        self.line = line
        self.others: Sequence[InputError] = ()
        """Further bad lines, where a command collects them."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Whatever a subclass's arguments are, the attributes are all there is to keep."""
        return type(self).__new__, (type(self), *self.args), vars(self)

    def at(self, file: str | None, line: int | None = None) -> "InputError":
        """Fill in the place, where it is not known yet."""
        if self.file is None:
            self.file = file
        if self.line is None:
            self.line = line
        return self

    @property
    def headline(self) -> str:
        """The place and the cause, without the remedy."""
        where = name_place(self.file, self.line)
        return f"{where}: {self.cause}" if where else self.cause

    def __str__(self) -> str:
        faults = [f"{error.headline}\n{error.remedy}".rstrip() for error in (self, *self.others)]
        return "\n".join([*faults, self.advice]).rstrip()


class UnknownShapeError(InputError):
    """Detection cannot tell where a file's annotations are. Looking at what is in the file may help."""


class UnnamedFieldError(UnknownShapeError):
    """Its remedy is to name some fields. The remedy stands only if a trial shows that it works."""

    def __init__(self, cause: str, remedy: str, fields: Mapping[str, str]) -> None:
        super().__init__(cause, remedy)
        self.fields = fields


class UnknownOptionError(InputError, TypeError):
    """A misspelt keyword. It is also a `TypeError`, as Python's own would be."""


def raise_all(errors: Sequence[InputError]) -> None:
    """Raise the first error, if there is one, with the others attached."""
    if errors:
        errors[0].others = errors[1:]
        raise errors[0]


def name_line(file: str | None, line: int | None) -> str:
    """`line 3`, or nothing. Data in memory is named in angle brackets, and has items, not lines."""
    if not line:
        return ""
    in_memory = file is not None and file.startswith("<") and file != "<stdin>"
    return f"item {line}" if in_memory else f"line {line}"


def name_place(file: str | None, line: int | None) -> str:
    """`run.jsonl, line 3`, or as much of that as is known."""
    return ", ".join(filter(None, [file, name_line(file, line)]))


def brief(value: object, most: int = 60) -> str:
    """A value as a message quotes it."""
    text = repr(value[: most + 1] if isinstance(value, str | list) else value)
    return text if len(text) <= most else text[: most - 3] + "..."


def listed(values: Iterable[object], most: int = 8) -> str:
    """The first few values, quoted."""
    items = list(values)
    return ", ".join(map(brief, items[:most])) + (", ..." if len(items) > most else "")


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that a word may be a misspelling of."""
    return next(iter(get_close_matches(word, list(choices), n=1)), None)


def suggest(word: str, choices: Iterable[str]) -> str:
    """The remedy for a name that is none of the choices."""
    names = list(choices)
    if close := nearest(word, names):
        return f"Did you mean {close}?"
    return f"Choose from: {', '.join(names)}."


def choice(name: str, value: str, choices: Mapping[str, T]) -> T:
    """Look a name up, or say which names there are."""
    if value not in choices:
        raise InputError(f"there is no {name} {brief(value)}.", suggest(str(value), choices))
    return choices[value]


def require(module: str, purpose: str) -> ModuleType:
    """Import an optional library, or say how to get it."""
    try:
        return import_module(module)
    except ImportError:
        library = module.partition(".")[0]
        raise InputError(
            f"{purpose} needs {library}, which is not installed.", f"Run: pip install {library}"
        ) from None
