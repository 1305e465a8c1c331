"""Systems that were trained several times: which files are their seeds."""

import glob
import os
import re
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import PurePath
from typing import Any

from nereval.files.folders import folder_at, is_pattern, matching_files, top_files
from nereval.files.source import name_of
from nereval.inputs.gold import Gold
from nereval.inputs.naming import named_entries, named_inputs
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief
from nereval.model.values import is_path, natural
from nereval.prepare.aligned import AlignedCorpora

_BACKUPS = ("~", ".bak", ".old", ".orig", ".swp", ".tmp")
_FEWEST_TO_TELL = 5
"""Two seeds with spans in fewer documents than this may share none by chance."""


@dataclass(frozen=True, slots=True)
class Systems:
    """Each system's runs, by name. Without seeds, a system is one run."""

    runs: dict[str, list[Any]]
    with_seeds: bool
    notices: list[Notice]

    @classmethod
    def of(cls, runs: Any, seeds: bool) -> "Systems":
        if not seeds:
            return cls({name: [run] for name, run in named_inputs(runs, "run").items()}, False, [])
        found: dict[str, list[Any]] = {}
        notices: list[Notice] = []
        for name, given in named_entries(runs, "run", _pattern_name):
            for entry in given if isinstance(given, list | tuple) else [given]:
                files, left_out = _files(entry) if is_path(entry) else ([entry], [])
                found.setdefault(name, []).extend(files)
                notices += left_out
            if name not in found:
                raise InputError(
                    f"{brief(name)} has no seed.", "Give it a folder, a pattern or a list of runs."
                )
        for name, own in found.items():
            _refuse_repeated_seed(name, own)
        alone = [name for name, own in found.items() if len(own) == 1]
        message = (
            "With one seed, the seeds' spread is unknown, and is left out of the intervals and tests. "
            "Pass each system as a folder or a quoted pattern."
        )
        return cls(found, True, notices + notice("single-seed", None, message, alone, len(alone)))

    def all_runs(self) -> list[Any]:
        return [run for own in self.runs.values() for run in own]

    def read(self, gold: Gold) -> dict[str, list[AlignedCorpora]]:
        """Every run beside gold, over the same documents."""
        labels = {name: self._labels(name) for name in self.runs}
        runs: dict[str, Any] = {}
        for name, seeds in self.runs.items():
            runs.update(zip(labels[name], seeds, strict=True))
        aligned = gold.read_runs(runs)
        systems = {name: [aligned[label] for label in own] for name, own in labels.items()}
        for name, own in systems.items():
            if len(own) > 1:
                _refuse_parts(name, own)
                systems[name] = [_checked(name, seed, gold) for seed in own]
        return systems

    def _labels(self, name: str) -> list[str]:
        """A name for each of a system's runs."""
        if not self.with_seeds:
            return [name]
        return [f"{name}, seed {number}" for number in range(1, len(self.runs[name]) + 1)]


def _refuse_repeated_seed(name: str, seeds: list[Any]) -> None:
    paths = [os.path.realpath(seed) for seed in seeds if is_path(seed)]
    for path in paths:
        if paths.count(path) > 1:
            raise InputError(f"this is a seed of {brief(name)} twice.", "Name it once.", path)


def _pattern_name(pattern: str) -> str:
    """What stands before the first wildcard: `bert` for `runs/bert/*` and for `runs/bert-*.conll`."""
    return name_of(PurePath(re.split(r"[*?[]", pattern)[0].rstrip("-_.")).name or pattern)


def _files(path: Any) -> tuple[list[Any], list[Notice]]:
    """A brat corpus is a folder, so it is one seed, and so is each folder that a pattern matches."""
    name = os.fspath(path)
    notices: list[Notice] = []
    folder = folder_at(path)
    if folder is not None:
        if any(file.endswith(".ann") and "/" not in file for file in folder):
            return [path], []
        files, notices = top_files(folder, name)
    else:
        matches = glob.glob(name) if is_pattern(path) else []
        files = matches if matches and all(map(os.path.isdir, matches)) else matching_files(path)
    backups = [os.fspath(file) for file in files if len(files) > 1 and os.fspath(file).endswith(_BACKUPS)]
    notices += notice("skipped-record", name, "Backup files were left out.", backups, len(backups))
    seeds = [file for file in files if os.fspath(file) not in backups] or files
    return sorted(seeds, key=lambda file: natural(os.fspath(file))), notices


def _checked(name: str, seed: AlignedCorpora, gold: Gold) -> AlignedCorpora:
    """Refuse a file that only lies among the seeds, and name one that a crashed job may have left."""
    given = seed.pred.whole
    if os.path.exists(given.name) and os.path.realpath(given.name) == os.path.realpath(gold.as_read.name):
        remedy = "Move it, or pass a pattern that matches only the seeds."
        raise InputError(f"this is gold, and also among the seeds of {brief(name)}.", remedy, given.name)
    if given.docids:
        return seed
    message = "This seed is empty, and was scored as finding nothing. If its job failed, leave it out."
    return replace(seed, notices=[*seed.notices, *notice("missing-document", given.name, message)])


def _refuse_parts(name: str, seeds: list[AlignedCorpora]) -> None:
    """Refuse seeds that share no document: they are the parts of one run."""
    marked = [(seed.pred.source.name, set(seed.pred.spans.docid)) for seed in seeds]
    for (first, first_docids), (second, second_docids) in combinations(marked, 2):
        can_tell = min(len(first_docids), len(second_docids)) >= _FEWEST_TO_TELL
        if can_tell and first_docids.isdisjoint(second_docids):
            raise InputError(
                f"{first} and {second} share no document, so they are parts of a run and not seeds of "
                f"{brief(name)}.",
                "Put each seed's parts in a folder of its own, and pass a pattern that matches the folders.",
            )
