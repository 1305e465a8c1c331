"""The result of `benchmark`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from nereval.model.counts import Score
from nereval.model.display import SCORE_KEYS, Table, percent, score_values
from nereval.model.display import Cell as TableCell
from nereval.model.flat import Number, numbers_in
from nereval.model.result import Model, Result
from nereval.stats.leaderboard import Seeds, p_figure
from nereval.stats.resampling import TIE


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
    seeds: Seeds | None = None

    @property
    def f1(self) -> float | None:
        """Micro F1, or its mean over the seeds."""
        return self.seeds.mean if self.seeds else self.micro.f1 if self.micro else None


class Mean(Model):
    """A system's plain mean F1 over the splits. It is None if the system lacks one."""

    task: str
    system: str
    measure: str
    f1: float | None


class SystemPair(Model):
    """A test between two systems with seeds, with `a` the better. `p_adjusted` is over the column's pairs."""

    task: str
    split: str
    measure: str
    a: str
    b: str
    difference: float
    interval: tuple[float, float]
    p: float
    p_adjusted: float


def means_of(cells: Sequence[Cell]) -> list[Mean]:
    """The means over splits, if there are several."""
    groups = defaultdict(list)
    for cell in cells:
        groups[cell.task, cell.system, cell.measure].append(cell.f1)
    splits = len({cell.split for cell in cells})
    known = {key: [f1 for f1 in own if f1 is not None] for key, own in groups.items()}
    return [
        Mean(task=task, system=system, measure=measure, f1=fmean(own) if len(own) == splits else None)
        for (task, system, measure), own in known.items()
        if splits > 1
    ]


class Benchmark(Result):
    """All cells, which show as one table a task."""

    kind = "benchmark"

    cells: list[Cell]
    means: list[Mean] = []
    pairs: list[SystemPair] = []

    def tables(self) -> list[Table]:
        tables = []
        for task in dict.fromkeys(cell.task for cell in self.cells):
            tables.append(self._table(task))
            rows: list[list[TableCell]] = [
                [
                    p.measure,
                    p.split,
                    f"{p.a} - {p.b}",
                    percent(p.difference, signed=True),
                    p_figure(p.p_adjusted),
                ]
                for p in self.pairs
                if p.task == task
            ]
            columns = ("Measure", "Split", "Systems", "F1 gap", "Adjusted p")
            tables += [Table(f"{task}: tests between systems", columns, rows)] if rows else []
        return tables

    def _table(self, task: str) -> Table:
        cells = {(c.system, c.measure, c.split): c for c in self.cells if c.task == task}
        f1: dict[tuple[str, str, str | None], float | None] = {key: c.f1 for key, c in cells.items()}
        f1 |= {(mean.system, mean.measure, None): mean.f1 for mean in self.means if mean.task == task}
        systems, measures, splits = (list(dict.fromkeys(names)) for names in zip(*f1, strict=True))
        columns = [(measure, split) for measure in measures for split in splits]
        best = {column: max(f1.get((system, *column)) or 0 for system in systems) for column in columns}

        def shown(system: str, measure: str, split: str | None) -> TableCell:
            value = f1.get((system, measure, split))
            cell = None if split is None else cells.get((system, measure, split))
            bold = value is not None and value >= best[measure, split] - TIE
            return cell.seeds.figure(bold=bold) if cell and cell.seeds else percent(value, bold=bold)

        over = " ± its deviation over seeds" if any(cell.seeds for cell in cells.values()) else ""
        return Table(
            f"{task}: micro F1{over}, with each column's best marked",
            ["System", *("Mean" if split is None else split for _, split in columns)],
            [[system, *(shown(system, *column) for column in columns)] for system in systems],
            groups=["", *(measure for measure, _ in columns)],
        )

    def records(self) -> Table:
        more = ("n", "mean", "sd") if any(cell.seeds for cell in self.cells) else ()
        rows: list[list[TableCell]] = [
            [c.task, c.split, c.system, c.measure, *score_values(c.micro), *(c.interval or (None, None))]
            + [getattr(c.seeds, name, None) for name in more]
            for c in self.cells
        ]
        columns = ["task", "split", "system", "measure", *SCORE_KEYS, "low", "high"]
        return Table("", [*columns, *(("seeds", "mean", "sd") if more else ())], rows)

    def _numbers(self) -> Iterator[Number]:
        for cell in self.cells:
            for part in (cell.micro, {"seeds": cell.seeds}):
                yield from numbers_in(part, cell.task, cell.split, cell.system, cell.measure)
        for mean in self.means:
            yield from numbers_in({"f1": mean.f1}, mean.task, "mean", mean.system, mean.measure)
