"""A project's settings: defaults for the commands and the functions, from a TOML file."""

import inspect
import os
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from nereval.files.source import Progress, Source
from nereval.measures.table import named
from nereval.model.problems import InputError, brief, suggest
from nereval.model.values import is_path
from nereval.options.gates import drop_limits, least_f1, notice_codes
from nereval.options.schema import OPTIONS, ReadingOptions, files_named
from nereval.options.settings import Settings, require_known

_SCORING_KEYS = ("measures", *(name for name, option in OPTIONS.items() if option.help))
_SCORE_ONLY_KEYS = ("baseline", "fail_under", "require", "max_drop")
KEYS = (*_SCORING_KEYS, *_SCORE_ONLY_KEYS, "fail_on")
"""`fail_on` decides an exit status, so every command takes it, and no function does."""
_OWN = "nereval.toml"
_SHARED = "pyproject.toml"
_FOR_BOTH_SIDES = {"input_format": "format", "encoding": "encoding", "scheme": "scheme", "layout": "layout"}


P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Scope:
    """Which of a project's settings a command takes, and so does its function."""

    keys: frozenset[str]
    has_one_measure: bool = False

    def select(self, found: Mapping[str, Any], given: Collection[str]) -> dict[str, Any]:
        """The settings that apply, less those that a flag or a keyword replaces."""
        replaced = set(given)
        for for_both, own in _FOR_BOTH_SIDES.items():
            if for_both in given:
                replaced |= {f"gold_{own}", f"pred_{own}"}
        used = {key: value for key, value in found.items() if key in self.keys and key not in replaced}
        if self.has_one_measure and "measures" in used:
            used["measures"] = used["measures"][:1]
        return used


SCORING = Scope(frozenset(_SCORING_KEYS))
GATED = Scope(SCORING.keys.union(_SCORE_ONLY_KEYS))
ONE_MEASURE = Scope(SCORING.keys, has_one_measure=True)
NO_MEASURES = Scope(SCORING.keys - {"measures"})
NO_RUNS = Scope(frozenset(key for key in NO_MEASURES.keys if not key.startswith(("gold_", "pred_", "min_"))))
"""What has no gold and run passes over the settings that are for either, or for scoring one by the other."""
READING = Scope(NO_RUNS.keys.intersection(ReadingOptions.__annotations__))


def file_in_working_folder() -> str | None:
    """The settings file that the command line reads unless it is told another."""
    return next(filter(os.path.isfile, (_OWN, _SHARED)), None)


def file_passed_over() -> str | None:
    """`pyproject.toml`, if it has settings and `nereval.toml` is read in its place."""
    if not (os.path.isfile(_OWN) and os.path.isfile(_SHARED)):
        return None
    # A fault in a file whose settings are not used stops nothing.
    with suppress(InputError), Source(_SHARED, None) as source:
        if _table(source.text(), is_shared=True):
            return _SHARED
    return None


def read_config(path: str | os.PathLike[str], progress: Progress | None = None) -> dict[str, Any]:
    """A file's settings, checked, under their keywords."""
    with Source(path, progress) as source:
        return _checked(_table(source.text(), Path(path).name == _SHARED), Path(path).parent)


def configured(scope: Scope) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Let a public function take `config`. Its settings stand in for the arguments that are not given."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        signature = inspect.signature(function)
        own = [name for name, one in signature.parameters.items() if one.kind is not one.VAR_KEYWORD]

        @wraps(function)
        def call(*arguments: P.args, **keywords: P.kwargs) -> T:
            path = keywords.pop("config", None)
            require_known(keywords, [*own, *OPTIONS, "config"])
            if path is not None:
                by_position = signature.bind_partial(*arguments).arguments
                keywords.update(settings_in(path, scope, by_position | keywords))
            return function(*arguments, **keywords)

        return call

    return decorate


def settings_in(path: object, scope: Scope, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of the file that `config` names, for a call with those arguments. None is no argument."""
    if not is_path(path):
        raise InputError(f"config is {brief(path)}.", "Pass the path of a TOML file.")
    return scope.select(read_config(path), [name for name, value in arguments.items() if value is not None])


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
    if not isinstance(table, dict):
        raise InputError("tool.nereval is not a table.", "Write [tool.nereval], and the settings under it.")
    found = _by_keyword(table, folder)
    names = _strings(found, "measures", "names", "ner")
    Settings.of({key: value for key, value in found.items() if key in OPTIONS})
    if names:
        found["measures"] = list(named(names))
    return found | _gates(found, folder)


def _gates(found: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The baseline and the gates, as their flags give them."""
    gates: dict[str, Any] = {}
    if "baseline" in found:
        if not (isinstance(found["baseline"], str) and found["baseline"]):
            raise InputError("baseline is not a path.", 'Write it as in baseline = "baseline.json".')
        gates["baseline"] = str(folder / found["baseline"])
    if "fail_on" in found:
        gates["fail_on"] = notice_codes(_strings(found, "fail_on", "notice codes", "duplicate-span"))
    if "fail_under" in found:
        gates["fail_under"] = least_f1(found["fail_under"])
    if "require" in found:
        gates["require"] = _strings(found, "require", "conditions", "PER.recall>=0.9")
    if "max_drop" in found:
        drop_limits(found["max_drop"])  # so that a mistake names this file
    return gates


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


def _strings(found: Mapping[str, Any], key: str, what: str, example: str) -> list[str]:
    """A setting that is one string or a list of them."""
    value = found.get(key, [])
    strings = [value] if isinstance(value, str) else value
    if not isinstance(strings, list) or not all(isinstance(string, str) for string in strings):
        raise InputError(f"{key} is not a list of {what}.", f'Write it as in {key} = ["{example}"].')
    return strings
