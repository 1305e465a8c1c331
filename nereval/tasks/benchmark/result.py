"""The result of `benchmark`."""

from itertools import product

from nereval.model.counts import Score
from nereval.model.display import SCORE_KEYS, Table, percent, score_values
from nereval.model.display import Cell as TableCell
from nereval.model.result import Model, Result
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
