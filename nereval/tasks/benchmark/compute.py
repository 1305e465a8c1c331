"""Score every system on every split of every task."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, Unpack

from nereval.diagnosis.diagnose import diagnose
from nereval.inputs.accounting import unused_throughout
from nereval.inputs.context import open_context
from nereval.inputs.gold import Gold
from nereval.inputs.seeds import Systems
from nereval.inputs.signature import Setting, Signature, digest_of
from nereval.measures.table import align, common_measures
from nereval.model.counts import Counts, total
from nereval.model.notice import Notice, reported, summed
from nereval.model.runtime import entry_point
from nereval.options.schema import Options
from nereval.prepare.aligned import AlignedCorpora
from nereval.stats.resampling import Resampler
from nereval.stats.seeds import SystemTests
from nereval.stats.system import System, identical_seeds
from nereval.stats.units import UnitList
from nereval.tasks.benchmark.column import Column
from nereval.tasks.benchmark.plan import BenchmarkFile, Task, lacks_split
from nereval.tasks.benchmark.result import Benchmark, Cell, SystemPair, means_of


def benchmark(
    path: str | os.PathLike[str],
    *,
    seeds: bool = False,
    trials: int = 10_000,
    seed: int = 0,
    resample_by: str | None = None,
    **options: Unpack[Options],
) -> Benchmark:
    """Run a benchmark file. Its paths are all checked first. `options` override those in the file."""
    return run_file(path, {}, seeds=seeds, trials=trials, seed=seed, resample_by=resample_by, **options)


@entry_point
def run_file(
    path: str | os.PathLike[str],
    defaults: dict[str, Any],
    *,
    seeds: bool = False,
    trials: int = 10_000,
    seed: int = 0,
    resample_by: str | None = None,
    **options: Any,
) -> Benchmark:
    """`benchmark`, with a project's settings as the `defaults` for what the file does not set."""
    questions = SystemTests(Resampler(trials, seed))
    overrides = {name: value for name, value in options.items() if value is not None}
    file = BenchmarkFile(path, overrides, defaults, seeds)
    pairs: list[SystemPair] = []
    cells: list[Cell] = []
    notices, digests, inputs = list(file.notices), {}, []
    unused: defaultdict[str, list[Sequence[Notice]]] = defaultdict(list)
    tasks_with: defaultdict[Setting, dict[str, None]] = defaultdict(dict)
    for split in file.plan.splits:
        golds: dict[str, Gold] = {}
        found: list[Notice] = []
        for name, task in file.plan.tasks.items():
            if (key := repr(task.options)) not in golds:
                golds[key] = Gold.read(file.gold(split), open_context(file.options(task, split)))
            gold, settings = golds[key], golds[key].context.settings
            digests[split] = digest_of(gold.as_read)
            for setting in Signature.of(gold.context, []).settings:
                tasks_with[setting][name] = None
            systems, said = _systems(file, name, task, split, gold)
            runs, with_seeds = list(chain(*systems.values())), file.has_seeds(task)
            if with_seeds:
                tasks_with[Setting("seeds", "true")][name] = None
            if runs:
                inputs += [one for one in gold.heading(runs)["inputs"] if one not in inputs]
                unused[key].append(runs[0].notices)
            cell = partial(Cell, task=name, split=split)
            own = [cell(system=s, measure=m) for s in task.systems if s not in systems for m in task.measures]
            counts: defaultdict[int, dict[str, Counts]] = defaultdict(dict)
            units = UnitList.of(runs, resample_by) if runs else UnitList("document", 0, {})
            for measure in common_measures(runs, task.measures) if runs else ():
                scored = {s: _score(seed_runs, measure, gold, counts) for s, seed_runs in systems.items()}
                column = Column(name, split, measure, scored, units, questions)
                own += column.cells(with_seeds)
                pairs += column.pairs() if with_seeds else []
                said += identical_seeds(scored, column.per_unit) if column.per_unit else []
            cells += sorted(own, key=lambda one: list(task.systems).index(one.system))
            found += said
            for run in runs:
                found += [*run.notices, *diagnose(run, counts[id(run)], settings)]
        notices = _with_split(notices, reported(one for one in found if one.code != "unused-option"))
    notices += chain.from_iterable(map(unused_throughout, unused.values()))
    inputs.sort(key=lambda one: ("gold", "pred", "texts").index(one.role))
    order = list(file.plan.tasks)
    parts = [Setting("trials", str(trials)), Setting("seed", str(seed))]
    parts += [Setting("unit", ascii(resample_by))] if resample_by else []
    parts += [
        s if len(tasks) == len(order) else s._replace(tasks=tuple(tasks)) for s, tasks in tasks_with.items()
    ]
    cells.sort(key=lambda cell: order.index(cell.task))
    return Benchmark(
        signature=str(Signature(parts, list(digests.values()))),
        notices=notices,
        inputs=inputs,
        cells=cells,
        means=means_of(cells),
        pairs=pairs,
    )


def _with_split(notices: list[Notice], found: list[Notice]) -> list[Notice]:
    """What concerns a file as a whole is the same in every split; the rest adds up."""
    whole_file = ("assumed-encoding", "assumed-unit", "repaired-tag", "single-seed", "skipped-record")
    once = reported([*notices, *(notice for notice in found if notice.code in whole_file)])
    return summed([*once, *(notice for notice in found if notice.code not in whole_file)])


def _score(
    runs: list[AlignedCorpora], measure: str, gold: Gold, counts: Mapping[int, dict[str, Counts]]
) -> System:
    """A system under one measure. Each run's counts are also noted in `counts`, for diagnosis."""
    alignments = [align(run, measure, gold.context.settings) for run in runs]
    for run, alignment in zip(runs, alignments, strict=True):
        counts[id(run)][measure] = alignment.counts
    return System(runs, alignments, {measure: total(alignment.counts for alignment in alignments)})


def _systems(
    file: BenchmarkFile, name: str, task: Task, split: str, gold: Gold
) -> tuple[dict[str, list[AlignedCorpora]], list[Notice]]:
    paths = {system: path for system in task.systems if (path := file.run(task, system, split))}
    inputs = Systems.of(paths, file.has_seeds(task))
    systems = inputs.read(gold) if paths else {}
    # One file for all splits lacks this one if it has documents, and none of them is here.
    lacking = {s: run for s, own in systems.items() for run in own if run.shares_no_documents()}
    for system, run in lacking.items():
        if file.allows_missing(task) and all(seed.shares_no_documents() for seed in systems[system]):
            continue
        why = f"{run.pred.source.name} has none of its documents"
        raise lacks_split(name, system, split, why, allowed=file.allows_missing(task)).at(file.name)
    return {system: own for system, own in systems.items() if system not in lacking}, list(inputs.notices)
