"""A project's settings: defaults for the command line, from a TOML file in the working folder."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from nereval.cli import console
from nereval.files.source import Progress, Source
from nereval.model.problems import InputError, suggest
from nereval.options.schema import OPTIONS, files_named

KEYS = ("measures", *(name for name, option in OPTIONS.items() if option.help))
_OWN = "nereval.toml"
_SHARED = "pyproject.toml"
_FOR_BOTH_SIDES = {"input_format": "format", "encoding": "encoding", "scheme": "scheme", "layout": "layout"}


def settings_for(
    path: str | None, accepted: Collection[str], flags: Mapping[str, Any], progress: Progress
) -> dict[str, Any]:
    """The file's settings that a command takes and no flag sets. Standard error names them."""
    path = path or next(filter(os.path.isfile, (_OWN, _SHARED)), None)
    if path is None:
        return {}
    with Source(path, progress) as source:
        found = _checked(_table(source.text(), Path(path).name == _SHARED), Path(path).parent)
    overridden = set(flags)
    for for_both, own in _FOR_BOTH_SIDES.items():
        if for_both in flags:
            overridden |= {f"gold_{own}", f"pred_{own}"}
    used = {key: value for key, value in found.items() if key in accepted and key not in overridden}
    if found:
        console.say("settings", f"from {path}: {', '.join(used) or 'none that apply'}.")
    return used


def _table(text: str, is_shared: bool) -> Any:
    """Another tool's mistake in `pyproject.toml` is not our concern, unless the file names us."""
    if is_shared and "nereval" not in text:
        return {}
    from nereval.files.toml import parse_toml

    whole = parse_toml(text)
    tools = whole.get("tool")
    if isinstance(tools, dict) and "nereval" in tools and (is_shared or len(whole) == 1):
        return tools["nereval"]
    return {} if is_shared else whole


def _checked(table: Any, folder: Path) -> dict[str, Any]:
    if table == {}:
        return {}
    from nereval.measures.table import named
    from nereval.options.settings import Settings

    if not isinstance(table, dict):
        raise InputError("tool.nereval is not a table.", "Write [tool.nereval], and the settings under it.")
    found = _by_keyword(table, folder)
    names = _measure_names(found.get("measures", []))
    Settings.of({key: value for key, value in found.items() if key != "measures"})
    if names:
        found["measures"] = list(named(names))
    return found


def _by_keyword(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The settings under their keywords, with paths taken from the file's folder."""
    found: dict[str, Any] = {}
    for written, value in table.items():
        key = written.replace("-", "_")
        if key not in KEYS:
            remedy = "Put its keys at the top of the file." if key == "options" else suggest(key, KEYS)
            raise InputError(f"there is no setting {written!r}.", remedy)
        if key in found:
            raise InputError(f"{key} is set twice.", "Keep one.")
        found[key] = value
    found |= {key: str(folder / path) for key, path in files_named(found).items()}
    return found


def _measure_names(value: object) -> list[str]:
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise InputError("measures is not a list of names.", 'Write it as in measures = ["ner"].')
    return names
