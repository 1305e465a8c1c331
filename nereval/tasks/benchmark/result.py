"""The result of `benchmark`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from statistics import fmean
from typing import Literal, NamedTuple

from nereval.model.counts import Score
from nereval.model.display import SCORE_KEYS, Figure, Table, p_figure, percent, score_values
from nereval.model.display import Cell as TableCell
from nereval.model.flat import Number, numbers_in
from nereval.model.result import Model, Result
from nereval.stats.leaderboard import TOO_CLOSE, Seeds
from nereval.stats.resampling import TIE

Verdict = Literal["highest F1", "too close to call", "clearly worse"]
_CLOSE_MARK = "†"


class Cell(Model):
    """One number of the benchmark. It is None, never 0, where a system lacks the split.

    Attributes:
        task: The task's name.
        split: The split's name.
        system: The system's name.
        measure: The measure's name.
        micro: The score over all items.
        interval: The 95% bootstrap interval of its F1.
        unit: What was resampled: `document`, `article`, or a metadata field.
        units: How many of those there are.
        seeds: The F1 under each training seed, if the runs were seeds.
        verdict: With `significance`, how the system stands against the best of its column, if that can be
            tested.
    """

    task: str
    split: str
    system: str
    measure: str
    micro: Score | None = None
    interval: tuple[float, float] | None = None
    unit: str | None = None
    units: int | None = None
    seeds: Seeds | None = None
    verdict: Verdict | None = None

    @property
    def f1(self) -> float | None:
        """Micro F1, or its mean over the seeds."""
        if self.seeds:
            return self.seeds.mean
        return self.micro.f1 if self.micro else None


class Mean(Model):
    """A system's plain mean F1 over the splits. It is None if the system lacks one.

    Attributes:
        task: The task's name.
        system: The system's name.
        measure: The measure's name.
        f1: The mean F1.
    """

    task: str
    system: str
    measure: str
    f1: float | None


class SystemPair(Model):
    """A test between two systems, with `a` the better. `p_adjusted` is over the column's pairs.

    Attributes:
        task: The task's name.
        split: The split's name.
        measure: The measure's name.
        a: The name of the better one.
        b: The name of the other.
        difference: The F1 of `a` less that of `b`.
        interval: The 95% bootstrap interval of the difference.
        p: The paired test's p-value.
        p_adjusted: The p-value after Holm's correction for the number of pairs.
    """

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
    splits = len({cell.split for cell in cells})
    if splits < 2:
        return []
    groups = defaultdict(list)
    for cell in cells:
        groups[cell.task, cell.system, cell.measure].append(cell.f1)
    means = []
    for (task, system, measure), values in groups.items():
        known = [f1 for f1 in values if f1 is not None]
        f1 = fmean(known) if len(known) == splits else None
        means.append(Mean(task=task, system=system, measure=measure, f1=f1))
    return means


class _Entry(NamedTuple):
    """What a task's table shows in one place."""

    f1: float | None = None
    seeds: Seeds | None = None
    verdict: Verdict | None = None


def _column(entries: Sequence[_Entry]) -> list[TableCell]:
    """The entries of all systems, with the best in bold and a mark on those that cannot be told from it."""
    best = max(entry.f1 or 0 for entry in entries)
    cells: list[TableCell] = []
    for f1, seeds, verdict in entries:
        bold = f1 is not None and f1 >= best - TIE
        figure = seeds.figure(bold=bold) if seeds else percent(f1, bold=bold)
        # The mark comes first, so that the digits of a column stay in line.
        cells.append(Figure(_CLOSE_MARK + figure.text) if verdict == TOO_CLOSE else figure)
    return cells


class Benchmark(Result):
    """All cells, which show as one table a task.

    Attributes:
        cells: A cell for each task, split, system and measure.
        means: Each system's mean over the splits, where there are several.
        pairs: The tests between the systems of each column, if any were made.
        alpha: With `significance`, the adjusted p under which a system is clearly worse than the best.
    """

    kind = "benchmark"

    cells: list[Cell]
    means: list[Mean] = []
    pairs: list[SystemPair] = []
    alpha: float | None = None

    def tables(self) -> list[Table]:
        tables = []
        for task in dict.fromkeys(cell.task for cell in self.cells):
            tables.append(self._table(task))
            if any(cell.seeds for cell in self.cells if cell.task == task):
                tables.append(self._tests(task))
        return [table for table in tables if table.rows]

    def _tests(self, task: str) -> Table:
        rows: list[list[TableCell]] = []
        for pair in self.pairs:
            if pair.task == task:
                gap = percent(pair.difference, signed=True)
                rows.append(
                    [pair.measure, pair.split, f"{pair.a} - {pair.b}", gap, p_figure(pair.p_adjusted)]
                )
        columns = ("Measure", "Split", "Systems", "F1 gap", "Adjusted p")
        return Table(f"{task}: tests between systems", columns, rows)

    def _entries(self, task: str) -> dict[tuple[str, str, str | None], _Entry]:
        """A task's numbers by system, measure and split. The mean over the splits has None for its split."""
        entries: dict[tuple[str, str, str | None], _Entry] = {}
        for cell in self.cells:
            if cell.task == task:
                entries[cell.system, cell.measure, cell.split] = _Entry(cell.f1, cell.seeds, cell.verdict)
        for mean in self.means:
            if mean.task == task:
                entries[mean.system, mean.measure, None] = _Entry(mean.f1)
        return entries

    def _table(self, task: str) -> Table:
        entries = self._entries(task)
        systems, measures, splits = (list(dict.fromkeys(names)) for names in zip(*entries, strict=True))
        headings, groups, columns = ["System"], [""], [systems]
        for measure, split in product(measures, splits):
            headings.append("Mean" if split is None else split)
            groups.append(measure)
            columns.append(_column([entries.get((system, measure, split), _Entry()) for system in systems]))
        over = " ± its deviation over seeds" if any(entry.seeds for entry in entries.values()) else ""
        title = f"{task}: micro F1{over}, with each column's best marked"
        rows = [list(row) for row in zip(*columns, strict=True)]
        return Table(title, headings, rows, notes=self._legend(task), groups=groups, notes_are_legend=True)

    def _legend(self, task: str) -> list[str]:
        """What the marks of a task's table mean, if its systems were tested."""
        cells = [cell for cell in self.cells if cell.task == task and cell.micro]
        if not any(cell.verdict for cell in cells):
            return []
        legend = (
            f"The highest F1 of each column is highlighted. {_CLOSE_MARK} marks a system that cannot be told "
            f"from the best: a paired test gives a p of at least {self.alpha:g}, after Holm's correction for "
            "all pairs in the column."
        )
        untested = list(dict.fromkeys(cell.measure for cell in cells if not cell.verdict))
        if self.means:
            untested.append("the means over splits")
        return [f"{legend} Not tested: {', '.join(untested)}." if untested else legend]

    def records(self) -> Table:
        has_seeds = any(cell.seeds for cell in self.cells)
        columns = ["task", "split", "system", "measure", *SCORE_KEYS, "low", "high"]
        if has_seeds:
            columns += ["seeds", "mean", "sd"]
        if self.alpha:
            columns.append("verdict")
        rows = []
        for cell in self.cells:
            row: list[TableCell] = [
                cell.task,
                cell.split,
                cell.system,
                cell.measure,
                *score_values(cell.micro),
            ]
            row += cell.interval or (None, None)
            if cell.seeds:
                row += [cell.seeds.n, cell.seeds.mean, cell.seeds.sd]
            elif has_seeds:
                row += [None, None, None]
            if self.alpha:
                row.append(cell.verdict)
            rows.append(row)
        return Table("", columns, rows)

    def _numbers(self) -> Iterator[Number]:
        for cell in self.cells:
            for part in (cell.micro, {"seeds": cell.seeds}):
                yield from numbers_in(part, cell.task, cell.split, cell.system, cell.measure)
        for mean in self.means:
            yield from numbers_in({"f1": mean.f1}, mean.task, "mean", mean.system, mean.measure)
