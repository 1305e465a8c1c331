"""Score every system on every split of every task."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Unpack

from nereval.diagnosis.diagnose import diagnose
from nereval.inputs.accounting import unused_throughout
from nereval.inputs.context import open_context
from nereval.inputs.gold import Gold
from nereval.inputs.signature import Setting, Signature, digest_of
from nereval.measures.table import align, common_measures
from nereval.model.notice import Notice, reported, summed
from nereval.model.runtime import entry_point
from nereval.options.schema import Options
from nereval.prepare.aligned import AlignedCorpora
from nereval.stats.resampling import Resampler
from nereval.stats.units import UnitList
from nereval.tasks.benchmark.plan import BenchmarkFile, Task, lacks_split
from nereval.tasks.benchmark.result import Benchmark, Cell


@entry_point
def benchmark(
    path: str | os.PathLike[str],
    *,
    trials: int = 10_000,
    seed: int = 0,
    resample_by: str | None = None,
    **options: Unpack[Options],
) -> Benchmark:
    """Run a benchmark file. Its paths are all checked first. `options` override those in the file."""
    draw = Resampler(trials, seed)
    file = BenchmarkFile(path, {name: value for name, value in options.items() if value is not None})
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
            runs = _runs(file, name, task, split, gold)
            if runs:
                inputs += [one for one in gold.heading(runs.values())["inputs"] if one not in inputs]
                unused[key].append(next(iter(runs.values())).notices)
            measures = common_measures(runs.values(), task.measures) if runs else {}
            units = UnitList.of(runs.values(), resample_by) if runs else None
            for system in task.systems:
                cell = partial(Cell, task=name, split=split, system=system)
                if units is None or system not in runs:
                    cells += (cell(measure=measure) for measure in task.measures)
                    continue
                counts = {}
                for measure in measures:
                    alignment = align(runs[system], measure, settings)
                    counts[measure] = alignment.counts
                    bounds = draw.interval(units.counts(alignment)) if alignment.measure.additive else None
                    cells.append(
                        cell(
                            measure=measure,
                            micro=alignment.counts.score(),
                            interval=bounds,
                            unit=units.name,
                            units=units.size,
                        )
                    )
                found += [*runs[system].notices, *diagnose(runs[system], counts, settings)]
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
        signature=str(Signature(parts, list(digests.values()))), notices=notices, inputs=inputs, cells=cells
    )


def _with_split(notices: list[Notice], found: list[Notice]) -> list[Notice]:
    """What concerns a file as a whole is the same in every split; the rest adds up."""
    whole_file = ("assumed-encoding", "assumed-unit", "repaired-tag", "skipped-record")
    once = reported([*notices, *(notice for notice in found if notice.code in whole_file)])
    return summed([*once, *(notice for notice in found if notice.code not in whole_file)])


def _runs(file: BenchmarkFile, name: str, task: Task, split: str, gold: Gold) -> dict[str, AlignedCorpora]:
    paths = {system: path for system in task.systems if (path := file.run(task, system, split))}
    runs = gold.read_runs(paths) if paths else {}
    # One file for all splits lacks this one if it has documents, and none of them is here.
    lacking = [system for system, run in runs.items() if run.shares_no_documents()]
    if lacking and not file.allows_missing(task):
        raise lacks_split(name, lacking[0], split, f"{paths[lacking[0]]} has none of its documents").at(
            file.name
        )
    return {system: run for system, run in runs.items() if system not in lacking}
