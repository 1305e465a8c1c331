"""The benchmark file: tasks by splits by systems, in TOML."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from nereval.files.source import Source
from nereval.files.toml import parse_toml
from nereval.measures.table import named
from nereval.model.problems import InputError, brief, raise_all, suggest
from nereval.model.result import Model
from nereval.options.schema import files_named
from nereval.options.settings import Settings

_Paths = str | list[str]
"""A list has a path for each seed."""


class Task(Model):
    """One table: its measures, and each system's path, or its path for each split."""

    measures: list[str] = Field(min_length=1)
    systems: dict[str, _Paths | dict[str, _Paths]] = Field(min_length=1)
    allow_missing: bool | None = None
    seeds: bool | None = None
    significance: bool | None = None
    options: dict[str, Any] = {}


class Plan(Model):
    """A whole benchmark file."""

    splits: dict[str, str] = Field(min_length=1)
    tasks: dict[str, Task] = Field(min_length=1)
    options: dict[str, Any] = {}
    allow_missing: bool = False
    seeds: bool = False
    significance: bool = False


def _exists(path: str) -> bool:
    return os.path.exists(path) or bool(glob.glob(path, recursive=True))


class BenchmarkFile:
    """A validated plan whose paths all exist."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        overrides: dict[str, Any],
        defaults: dict[str, Any],
        *,
        seeds: bool,
        significance: bool,
    ) -> None:
        self.name = os.fspath(path)
        self._folder = Path(path).parent
        self._overrides = overrides
        self._defaults = defaults
        self._seeds = seeds
        self._significance = significance
        with Source(path, overrides.get("progress")) as source:
            self.plan = _parse(source.text())
            raise_all([error.at(self.name) for error in self._problems()])
        self.notices = source.notices

    def _path(self, written: str, split: str) -> str:
        return str(self._folder / written.replace("{split}", split))

    def gold(self, split: str) -> str:
        """A split's gold."""
        return self._path(self.plan.splits[split], split)

    def _paths(self, task: Task, system: str, split: str) -> list[str]:
        entry = task.systems[system]
        written = entry.get(split, []) if isinstance(entry, dict) else entry
        paths = [written] if isinstance(written, str) else written
        return [self._path(path, split) for path in paths if path]

    def run(self, task: Task, system: str, split: str) -> _Paths | None:
        """A system's output for a split, if it has one."""
        paths = self._paths(task, system, split)
        if not any(map(_exists, paths)):
            return None
        return paths if self.has_seeds(task) else paths[0]

    def has_seeds(self, task: Task) -> bool:
        """Whether a system's path stands for its training seeds."""
        if self._seeds:
            return True
        return self.plan.seeds if task.seeds is None else task.seeds

    def has_significance(self, task: Task) -> bool:
        """Whether a task's table marks the systems that cannot be told from the best."""
        if self._significance:
            return True
        return self.plan.significance if task.significance is None else task.significance

    def allows_missing(self, task: Task) -> bool:
        """Whether a system may lack a split."""
        return self.plan.allow_missing if task.allow_missing is None else task.allow_missing

    def options(self, task: Task, split: str) -> dict[str, Any]:
        """The input options for one task and split."""
        given = {name.replace("-", "_"): value for name, value in (self.plan.options | task.options).items()}
        paths = {name: self._path(path, split) for name, path in files_named(given).items()}
        return self._defaults | given | paths | self._overrides

    def _problems(self) -> Iterator[InputError]:
        needed = {self.gold(split): f"the split {brief(split)}" for split in self.plan.splits}
        for name, task in self.plan.tasks.items():
            needed |= self._checked_options(task)
            for system in task.systems:
                yield from self._entry_problems(task, system)
                yield from self._lacking_splits(name, task, system)
        for path, what in needed.items():
            if not _exists(path):
                yield InputError(
                    f"{path}, for {what}, does not exist.", "Paths are relative to the benchmark file."
                )

    def _checked_options(self, task: Task) -> dict[str, str]:
        """Refuse a task's unknown measures and options. Returns the option that names each file."""
        named(task.measures)
        files: dict[str, str] = {}
        for split in self.plan.splits:
            options = self.options(task, split)
            Settings.of(options)
            files |= {path: key for key, path in files_named(options).items()}
        return files

    def _entry_problems(self, task: Task, system: str) -> Iterator[InputError]:
        entry = task.systems[system]
        paths = entry.values() if isinstance(entry, dict) else [entry]
        if any(isinstance(one, list) for one in paths) and not self.has_seeds(task):
            remedy = "If they are its training seeds, put seeds = true at the top of the file."
            yield InputError(f"{brief(system)} has a list of paths.", remedy)
        if isinstance(entry, dict):
            for split in entry:
                if split not in self.plan.splits:
                    yield InputError(f"there is no split {brief(split)}.", suggest(split, self.plan.splits))

    def _lacking_splits(self, name: str, task: Task, system: str) -> Iterator[InputError]:
        lacking = [split for split in self.plan.splits if self.run(task, system, split) is None]
        if self.allows_missing(task) and len(lacking) < len(self.plan.splits):
            return
        for split in lacking:
            paths = self._paths(task, system, split)
            why = f"{paths[0]} does not exist" if paths else "no path is given"
            yield lacks_split(name, system, split, why, allowed=self.allows_missing(task))


def lacks_split(task: str, system: str, split: str, why: str, *, allowed: bool) -> InputError:
    """The error for a system without output for a split."""
    if allowed:
        remedy = (
            "Correct the path. Even with allow_missing, a system needs one split, "
            "and all its seeds the same ones."
        )
    else:
        remedy = "Correct the path, or put allow_missing = true at the top of the file to show a dash."
    return InputError(
        f"in the task {brief(task)}, {brief(system)} lacks the split {brief(split)}: {why}.", remedy
    )


def _parse(text: str) -> Plan:
    raw = parse_toml(text)
    for key in ("allow_missing", "seeds", "significance"):
        if isinstance(raw.get("options"), dict) and key in raw["options"]:
            raw[key] = raw["options"].pop(key)
    try:
        return Plan.model_validate(raw)
    except ValidationError as error:
        raise _invalid_plan(error) from None


def _invalid_plan(error: ValidationError) -> InputError:
    """An unknown key is named first, since it is often a missing one misspelt."""
    for problem in error.errors():
        if problem["type"] == "extra_forbidden":
            keys = list(map(str, problem["loc"]))
            known = Task.model_fields if len(keys) > 1 else Plan.model_fields
            return InputError(f"there is no key {'.'.join(keys)}.", suggest(keys[-1], known))
    problem = error.errors()[0]
    where = ".".join(map(str, problem["loc"]))
    remedy = "The file needs [splits], and a [tasks.NAME] with measures and systems."
    return InputError(f"{where}: {problem['msg'].lower()}.", remedy)
