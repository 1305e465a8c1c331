"""Score every system on every split of every task."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import Any, Unpack

from nereval.config import NO_MEASURES, settings_in
from nereval.diagnosis.diagnose import diagnose
from nereval.inputs.context import open_context
from nereval.inputs.gold import Gold
from nereval.inputs.seeds import Systems
from nereval.inputs.signature import Setting, Signature, digest_of
from nereval.inputs.unused import unused_throughout
from nereval.measures.table import align, common_measures
from nereval.model.arguments import Argument
from nereval.model.counts import Counts, total
from nereval.model.notice import Notice, reported, summed, unused_option
from nereval.model.result import Input
from nereval.model.runtime import entry_point
from nereval.options.described import lists_options
from nereval.options.schema import Options
from nereval.options.settings import Settings
from nereval.prepare.aligned import AlignedCorpora
from nereval.stats.resampling import Resampler, check_alpha
from nereval.stats.seeds import SystemTests
from nereval.stats.system import System
from nereval.stats.units import UnitList
from nereval.tasks.benchmark.column import Column
from nereval.tasks.benchmark.plan import BenchmarkFile, Task, lacks_split
from nereval.tasks.benchmark.result import Benchmark, Cell, SystemPair, Verdict, means_of

_OF_A_WHOLE_FILE = ("assumed-encoding", "assumed-unit", "repaired-tag", "single-seed", "skipped-record")
"""The codes of the notices that are the same in every split."""
_ROLES = ("gold", "pred", "texts")
_ALPHA = 0.05


@lists_options(Options)
def benchmark(
    path: str | os.PathLike[str],
    *,
    seeds: bool = False,
    significance: bool = False,
    alpha: float = _ALPHA,
    trials: int = 10_000,
    seed: int = 0,
    resample_by: str | None = None,
    **options: Unpack[Options],
) -> Benchmark:
    """Score systems by tasks and splits, as a benchmark file lists them.

    Args:
        path: The TOML file. Its paths are all checked before any is read.
        seeds: Each run is a folder, a pattern or a list of one system's training seeds.
        significance: Test the systems of each column in pairs. The tables then mark those that cannot be told
            from the best.
        alpha: The adjusted p under which a difference counts as clear.
        trials: How many times the documents are resampled for intervals and tests.
        seed: The seed of the resampling.
        resample_by: A metadata field, so that groups of documents are resampled together.
        **options: How the inputs are read and prepared, in place of what the file says. `Options` has them
            all.

    Returns:
        A `Benchmark`, with a cell for each task, split, system and measure.

    Raises:
        InputError: The file has a mistake, or an input cannot be read.

    Examples:
        >>> result = benchmark("fixtures/release-1.0/benchmark.toml", trials=100)
        >>> result.cells[0].micro.f1 > 0.5
        True
    """
    config = options.pop("config", None)
    defaults = {} if config is None else settings_in(config, NO_MEASURES, options)
    return run_file(
        path,
        defaults,
        seeds=seeds,
        significance=significance,
        alpha=alpha,
        trials=trials,
        seed=seed,
        resample_by=resample_by,
        **options,
    )


@entry_point
def run_file(
    path: str | os.PathLike[str],
    defaults: dict[str, Any],
    *,
    seeds: bool = False,
    significance: bool = False,
    alpha: float = _ALPHA,
    trials: int = 10_000,
    seed: int = 0,
    resample_by: str | None = None,
    **options: Any,
) -> Benchmark:
    """`benchmark`, with a project's settings as the `defaults` for what the file does not set."""
    questions = SystemTests(Resampler(trials, seed))
    check_alpha(alpha)
    overrides = {name: value for name, value in options.items() if value is not None}
    file = BenchmarkFile(path, overrides, defaults, seeds=seeds, significance=significance)
    scorer = _Scorer(file, questions, resample_by, alpha)
    for split in file.plan.splits:
        scorer.add_split(split)
    return scorer.result()


class _Scorer:
    """Scores a benchmark a split at a time, so that only one split's gold and runs are in memory."""

    def __init__(
        self, file: BenchmarkFile, questions: SystemTests, resample_by: str | None, alpha: float
    ) -> None:
        self._file = file
        self._questions = questions
        self._resample_by = resample_by
        self._alpha = alpha
        self._has_verdicts = any(map(file.has_significance, file.plan.tasks.values()))
        self._cells: list[Cell] = []
        self._pairs: list[SystemPair] = []
        self._inputs: list[Input] = []
        self._notices = list(file.notices)
        self._gold_digests: dict[str, str] = {}
        self._notices_by_options: defaultdict[str, list[Sequence[Notice]]] = defaultdict(list)
        """For each set of options, a run's notices from every split, which tell the unused options."""
        self._tasks_with: defaultdict[Setting, dict[str, None]] = defaultdict(dict)

    def add_split(self, split: str) -> None:
        golds: dict[str, Gold] = {}
        found = []
        for name, task in self._file.plan.tasks.items():
            options = repr(task.options)
            if options not in golds:
                golds[options] = Gold.read(
                    self._file.gold(split), open_context(self._file.options(task, split))
                )
            found += self._add_task(name, task, split, golds[options])
        self._notices = _with_split(
            self._notices, reported(one for one in found if one.code != "unused-option")
        )

    def _add_task(self, name: str, task: Task, split: str, gold: Gold) -> list[Notice]:
        """Score one task on one split, and return its notices."""
        systems, notices = _systems(self._file, name, task, split, gold)
        runs = list(chain.from_iterable(systems.values()))
        self._note_inputs(name, task, split, gold, runs)
        cells = [
            Cell(task=name, split=split, system=system, measure=measure)
            for system in task.systems
            if system not in systems
            for measure in task.measures
        ]
        if runs:
            scores = _TaskScores(systems, gold.context.settings)
            units = UnitList.of(runs, self._resample_by)
            for measure in common_measures(runs, task.measures):
                column = Column(name, split, measure, scores.under(measure), units, self._questions)
                verdicts = self._test(column, task)
                cells += column.cells(self._file.has_seeds(task), verdicts)
                notices += column.notices()
            notices += scores.notices()
        order = list(task.systems)
        self._cells += sorted(cells, key=lambda cell: order.index(cell.system))
        return notices

    def _test(self, column: Column, task: Task) -> dict[str, Verdict]:
        """Test a column's systems in pairs if the task asks for that, and return the verdicts to show."""
        has_significance = self._file.has_significance(task)
        if not (has_significance or self._file.has_seeds(task)):
            return {}
        pairs = column.pairs()
        self._pairs += pairs
        if not has_significance:
            return {}
        self._notices += column.too_few_trials(pairs, self._alpha)
        return column.verdicts(pairs, self._alpha)

    def _note_inputs(self, name: str, task: Task, split: str, gold: Gold, runs: list[AlignedCorpora]) -> None:
        """Keep what the result says of how it was made: the inputs, gold's hash and the settings."""
        self._gold_digests[split] = digest_of(gold.as_read)
        for setting in Signature.of(gold.context, []).settings:
            self._tasks_with[setting][name] = None
        if self._file.has_seeds(task):
            self._tasks_with[Setting("seeds", "true")][name] = None
        if self._file.has_significance(task):
            self._tasks_with[Setting("significance", "true")][name] = None
        if runs:
            self._inputs += [one for one in gold.heading(runs)["inputs"] if one not in self._inputs]
            self._notices_by_options[repr(task.options)].append(runs[0].notices)

    def _signature(self) -> Signature:
        draw = self._questions.draw
        settings = [Setting("trials", str(draw.trials)), Setting("seed", str(draw.seed))]
        if self._has_verdicts:
            settings.append(Setting("alpha", str(self._alpha)))
        if self._resample_by:
            settings.append(Setting("unit", ascii(self._resample_by)))
        for setting, tasks in self._tasks_with.items():
            is_of_all = len(tasks) == len(self._file.plan.tasks)
            settings.append(setting if is_of_all else setting._replace(tasks=tuple(tasks)))
        return Signature(settings, list(self._gold_digests.values()))

    def _unused_tests(self) -> list[Notice]:
        if self._has_verdicts and not self._pairs:
            why = "No column has two systems under a measure that adds up over documents."
            return [unused_option(Argument("significance", True), why)]
        if self._alpha != _ALPHA and not self._has_verdicts:
            why = f"It applies to {Argument('significance', True)}."
            return [unused_option(Argument("alpha", self._alpha), why)]
        return []

    def result(self) -> Benchmark:
        tasks = list(self._file.plan.tasks)
        cells = sorted(self._cells, key=lambda cell: tasks.index(cell.task))
        unused = chain.from_iterable(map(unused_throughout, self._notices_by_options.values()))
        return Benchmark(
            signature=str(self._signature()),
            notices=[*self._notices, *unused, *self._unused_tests()],
            inputs=sorted(self._inputs, key=lambda one: _ROLES.index(one.role)),
            cells=cells,
            means=means_of(cells),
            pairs=self._pairs,
            alpha=self._alpha if self._has_verdicts else None,
        )


class _TaskScores:
    """The systems of one task and split. Each run's counts under every measure are kept for diagnosis."""

    def __init__(self, systems: dict[str, list[AlignedCorpora]], settings: Settings) -> None:
        self._systems = systems
        self._settings = settings
        self._counts: dict[str, list[dict[str, Counts]]] = {
            name: [{} for _ in runs] for name, runs in systems.items()
        }

    def under(self, measure: str) -> dict[str, System]:
        scored = {}
        for name, runs in self._systems.items():
            alignments = [align(run, measure, self._settings) for run in runs]
            for counts, alignment in zip(self._counts[name], alignments, strict=True):
                counts[measure] = alignment.counts
            scored[name] = System(runs, alignments, {measure: total(one.counts for one in alignments)})
        return scored

    def notices(self) -> list[Notice]:
        notices = []
        for name, runs in self._systems.items():
            for run, counts in zip(runs, self._counts[name], strict=True):
                notices += [*run.notices, *diagnose(run, counts, self._settings)]
        return notices


def _with_split(notices: list[Notice], found: list[Notice]) -> list[Notice]:
    """What concerns a file as a whole is the same in every split; the rest adds up."""
    once = reported([*notices, *(notice for notice in found if notice.code in _OF_A_WHOLE_FILE)])
    return summed([*once, *(notice for notice in found if notice.code not in _OF_A_WHOLE_FILE)])


def _systems(
    file: BenchmarkFile, name: str, task: Task, split: str, gold: Gold
) -> tuple[dict[str, list[AlignedCorpora]], list[Notice]]:
    """The seeds of each system that has the split, and the notices of finding them."""
    paths = {system: file.run(task, system, split) for system in task.systems}
    inputs = Systems.of({system: path for system, path in paths.items() if path}, file.has_seeds(task))
    read = inputs.read(gold) if inputs.runs else {}
    systems = {}
    for system, seeds in read.items():
        # One file for all splits lacks this one if it has documents, and none of them is here.
        lacking = [run for run in seeds if run.shares_no_documents()]
        if not lacking:
            systems[system] = seeds
        elif len(lacking) < len(seeds) or not file.allows_missing(task):
            why = f"{lacking[-1].pred.source.name} has none of its documents"
            raise lacks_split(name, system, split, why, allowed=file.allows_missing(task)).at(file.name)
    return systems, list(inputs.notices)
