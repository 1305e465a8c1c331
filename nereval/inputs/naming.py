"""The names of runs and annotators."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from nereval.files.folders import is_pattern
from nereval.files.output import plain_name
from nereval.files.source import STDIN, name_of
from nereval.model.corpus import Corpus
from nereval.model.problems import InputError, brief
from nereval.model.values import is_path


def named_inputs(inputs: Any, what: str) -> dict[str, Any]:
    """Inputs by name: a mapping as it is, `NAME=PATH`, or a path under its file name less the extension."""
    if isinstance(inputs, Mapping):
        return {name_of(str(name)): data for name, data in inputs.items()}
    named: dict[str, Any] = {}
    for entry in _entries(inputs):
        name, data = _name_and_data(entry, what)
        if name in named:
            raise _named_twice(name, what)
        named[name] = data
    return named


def named_entries(
    inputs: Any, what: str, pattern_name: Callable[[str], str] | None = None
) -> list[tuple[str, Any]]:
    """As `named_inputs`, but `NAME=PATH` may repeat a name. `pattern_name` names a pattern that has none."""
    if isinstance(inputs, Mapping):
        return list(named_inputs(inputs, what).items())
    entries: list[tuple[str, Any]] = []
    for entry in _entries(inputs):
        name, data = _name_and_data(entry, what)
        if data is entry:  # the user gave it no name
            if pattern_name and is_path(entry) and is_pattern(entry):
                name = pattern_name(os.fspath(entry))
            if name in dict(entries):
                raise _named_twice(name, what)
        entries.append((name, data))
    return entries


def _entries(inputs: Any) -> Iterable[object]:
    """One input or several. A `Corpus` is one, though it can be iterated."""
    return [inputs] if is_path(inputs) or isinstance(inputs, Corpus) else list(inputs)


def _name_and_data(entry: object, what: str) -> tuple[str, object]:
    if isinstance(entry, Corpus):
        return name_of(plain_name(entry.name.strip("<>")).stem), entry
    if not is_path(entry):
        raise InputError(f"{what}s in memory need names.", "Pass a dict from each name to its data.")
    name, _, path = os.fspath(entry).partition("=")
    is_one_path = os.sep in name or os.path.exists(entry)
    if name and path and not is_one_path:
        return name_of(name), path
    return name_of(_default_name(os.fspath(entry))), entry


def _named_twice(name: str, what: str) -> InputError:
    return InputError(f"two {what}s are named {brief(name)}.", "Name them, as in NAME=PATH.")


def _default_name(path: str) -> str:
    if path == STDIN:
        return "stdin"
    return Path(os.path.abspath(path)).name if os.path.isdir(path) else plain_name(path).stem
