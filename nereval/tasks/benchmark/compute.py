"""Score every system on every split of every task."""

import os
from collections.abc import Iterator
from itertools import product
from typing import Unpack

from nereval.diagnosis.diagnose import diagnose
from nereval.inputs.loading import Gold, open_context
from nereval.inputs.signature import digest_of, signature
from nereval.model.counts import Score
from nereval.model.display import SCORE_KEYS, Table, percent, score_values
from nereval.model.display import Cell as TableCell
from nereval.model.notice import Notices
from nereval.model.result import Model, Result
from nereval.model.runtime import paused_gc
from nereval.options.schema import Options
from nereval.prepare.aligned import Frame
from nereval.stats.resampling import TIE, Resampler
from nereval.stats.units import UnitList, resampler
from nereval.tasks.benchmark.plan import BenchmarkFile, Task, lacks_split
from nereval.tasks.compare.compute import common_measures
from nereval.tasks.score.compute import matches_of


class Cell(Model):
    """One number of the benchmark. It is None, never 0, where a system lacks the split."""

    task: str
    split: str
    system: str
    measure: str
    micro: Score | None = None
    interval: tuple[float, float] | None = None
    unit: str | None = None
    units: int | None = None


class Benchmark(Result):
    """All cells, which show as one table a task."""

    cells: list[Cell]

    def tables(self) -> list[Table]:
        return [self._table(task) for task in dict.fromkeys(cell.task for cell in self.cells)]

    def _table(self, task: str) -> Table:
        f1 = {
            (c.system, c.measure, c.split): c.micro.f1 if c.micro else None
            for c in self.cells
            if c.task == task
        }
        systems, measures, splits = (list(dict.fromkeys(names)) for names in zip(*f1, strict=True))
        columns = list(product(measures, splits))
        best = {column: max(f1[system, *column] or 0 for system in systems) for column in columns}
        rows: list[list[TableCell]] = [
            [
                system,
                *(percent(v := f1[system, *c], bold=v is not None and v >= best[c] - TIE) for c in columns),
            ]
            for system in systems
        ]
        groups = ["", *(measure for measure, _ in columns)]
        return Table(
            f"{task}: micro F1, with each column's best marked",
            ["System", *(s for _, s in columns)],
            rows,
            groups=groups,
        )

    def records(self) -> Table:
        rows: list[list[TableCell]] = [
            [c.task, c.split, c.system, c.measure, *score_values(c.micro), *(c.interval or (None, None))]
            for c in self.cells
        ]
        return Table("", ("task", "split", "system", "measure", *SCORE_KEYS, "low", "high"), rows)


@paused_gc()
def benchmark(
    path: str | os.PathLike[str],
    *,
    trials: int = 10_000,
    seed: int = 0,
    resample_by: str | None = None,
    **options: Unpack[Options],
) -> Benchmark:
    """Run a benchmark file. Its paths are all checked first. `options` override those in the file."""
    draw, notices = resampler(trials, seed), Notices()
    file = BenchmarkFile(path, notices, {name: value for name, value in options.items() if value is not None})
    cells: list[Cell] = []
    digests: dict[str, str] = {}
    settings: dict[str, dict[str, None]] = {}
    for split in file.plan.splits:
        golds: dict[str, Gold] = {}
        found = Notices()
        for name, task in file.plan.tasks.items():
            keywords = file.options(task, split)
            if (key := repr(task.options)) not in golds:
                golds[key] = Gold.read(file.gold(split), open_context(keywords))
            gold = golds[key]
            digests[split] = digest_of(gold.as_read)
            for part in signature(gold.context, []).split("|")[1:-1]:
                settings.setdefault(part, {})[name] = None
            frames = _frames(file, name, task, split, gold)
            cells += _cells(name, task, split, gold, frames, draw, resample_by, found)
        for notice in found:
            # What concerns a file as a whole is the same in every split; the rest adds up.
            if notice.code in ("assumed-encoding", "assumed-unit", "repaired-tag", "skipped-record"):
                notices.extend([notice])
            else:
                notices.add(notice.code, notice.file, notice.message, notice.places, notice.count)
    order = {name: index for index, name in enumerate(file.plan.tasks)}
    head, *_, tail = signature(gold.context, digests.values()).split("|")
    own = [
        part if len(tasks) == len(order) else f"{part}@{','.join(map(ascii, tasks))}"
        for part, tasks in settings.items()
    ]
    drawn = [f"trials:{trials}", f"seed:{seed}", *([f"unit:{resample_by!a}"] if resample_by else [])]
    return Benchmark(
        signature="|".join([head, *drawn, *own, tail]),
        notices=list(notices),
        cells=sorted(cells, key=lambda cell: order[cell.task]),
    )


def _frames(file: BenchmarkFile, name: str, task: Task, split: str, gold: Gold) -> dict[str, Frame]:
    paths = {system: path for system in task.systems if (path := file.run(task, system, split))}
    frames = gold.frames(paths) if paths else {}
    for system, frame in list(frames.items()):
        # One file for all splits lacks this one if it has documents, and none of them is here.
        if frame.strangers():
            if not file.allows_missing(task):
                raise lacks_split(name, system, split, f"{paths[system]} has none of its documents").at(
                    file.name
                )
            del frames[system]
    return frames


def _cells(
    name: str,
    task: Task,
    split: str,
    gold: Gold,
    frames: dict[str, Frame],
    draw: Resampler,
    field: str | None,
    notices: Notices,
) -> Iterator[Cell]:
    measures = common_measures(frames.values(), task.measures, notices) if frames else {}
    units = UnitList.of(frames.values(), field) if frames else None
    for system in task.systems:
        where = {"task": name, "split": split, "system": system}
        if (frame := frames.get(system)) is None or units is None:
            yield from (Cell(**where, measure=measure) for measure in task.measures)  # type: ignore[arg-type]
            continue
        counts = {}
        for measure_name, measure in measures.items():
            matches = matches_of(frame, measure, gold.context.options)
            counts[measure_name] = matches.counts
            bounds = None if measure.match == "surface" else draw.interval(units.counts(matches))
            yield Cell(
                **where,
                measure=measure_name,
                micro=matches.counts.score(),
                interval=bounds,
                unit=units.name,
                units=units.size,
            )
        diagnose(frame, measures, counts, gold.context.options)
        notices.extend(frame.notices)
