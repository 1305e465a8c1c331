"""The names of runs and annotators."""

import os
from collections.abc import Callable, Mapping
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
    for data in [inputs] if is_path(inputs) or isinstance(inputs, Corpus) else inputs:
        if isinstance(data, Corpus):
            name = plain_name(data.name.strip("<>")).stem
        elif not is_path(data):
            raise InputError(f"{what}s in memory need names.", "Pass a dict from each name to its data.")
        else:
            name, _, path = os.fspath(data).partition("=")
            if path and name and os.sep not in name and not os.path.exists(data):
                data = path
            else:
                name = _default_name(os.fspath(data))
        if (name := name_of(name)) in named:
            raise InputError(f"two {what}s are named {brief(name)}.", "Name them, as in NAME=PATH.")
        named[name] = data
    return named


def named_entries(
    inputs: Any, what: str, pattern_name: Callable[[str], str] | None = None
) -> list[tuple[str, Any]]:
    """As `named_inputs`, but `NAME=PATH` may repeat a name. `pattern_name` names a pattern that has none."""
    if isinstance(inputs, Mapping):
        return list(named_inputs(inputs, what).items())
    entries: list[tuple[str, Any]] = []
    for entry in [inputs] if is_path(inputs) or isinstance(inputs, Corpus) else inputs:
        [(name, data)] = named_inputs([entry], what).items()
        if data is entry:  # the user gave it no name
            if pattern_name and is_path(entry) and is_pattern(entry):
                name = pattern_name(os.fspath(entry))
            if name in dict(entries):
                raise InputError(f"two {what}s are named {brief(name)}.", "Name them, as in NAME=PATH.")
        entries.append((name, data))
    return entries


def _default_name(path: str) -> str:
    if path == STDIN:
        return "stdin"
    return Path(os.path.abspath(path)).name if os.path.isdir(path) else plain_name(path).stem
