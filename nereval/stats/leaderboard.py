"""The result of `compare`."""

from pydantic import Field

from nereval.measures.scores import Replies
from nereval.model.counts import Score
from nereval.model.display import (
    RATE_COLUMNS,
    SCORE_KEYS,
    Cell,
    Figure,
    Table,
    interval,
    percent,
    score_cells,
    score_values,
)
from nereval.model.result import Model, Result

TOO_CLOSE = "too close to call"


class Run(Model):
    """One run's place. `micro`, `interval` and `per_type` are under the primary measure."""

    name: str
    rank: int
    micro: Score
    interval: tuple[float, float]
    measures: dict[str, Score]
    per_type: dict[str, Score]
    replies: Replies | None = None


class TypeGap(Model):
    """Two runs' F1 on one type."""

    a: float
    b: float
    difference: float


class Pair(Model):
    """A paired test, with `a` the run with the higher F1."""

    a: str
    b: str
    difference: float
    interval: tuple[float, float]
    p: float
    p_adjusted: float
    only_a: int
    only_b: int
    per_type: dict[str, TypeGap]


def _p(value: float) -> Figure:
    return Figure("<0.001" if value < 0.001 else f"{value:.3f}")


class Comparison(Result):
    """Runs, best first, and the tests between them."""

    measure: str
    unit: str
    units: int
    trials: int
    seed: int
    alpha: float
    baseline: str | None
    runs: list[Run]
    pairs: list[Pair]
    omitted: int = Field(0, exclude=True)
    """How many tested pairs `summary_only` left out."""

    @property
    def reference(self) -> str:
        """The run that the others are held against: the baseline, or else the best."""
        return self.runs[0].name if self.baseline is None else self.baseline

    @property
    def resampled(self) -> str:
        """The units, in words."""
        return f"{self.units:,} " + (
            f"{self.unit}s" if self.unit in ("document", "article") else f"groups by {self.unit}"
        )

    @property
    def regressions(self) -> list[str]:
        """The runs that are below the baseline by more than noise."""
        return [pair.b for pair in self.pairs if pair.a == self.baseline and pair.p_adjusted < self.alpha]

    def verdict(self, run: str) -> str:
        """In words, how a run stands against the reference."""
        if run == self.reference:
            return "highest F1" if self.baseline is None else "baseline"
        pair = next(pair for pair in self.pairs if {pair.a, pair.b} == {run, self.reference})
        return (
            TOO_CLOSE
            if pair.p_adjusted >= self.alpha
            else "clearly better"
            if pair.a == run
            else "clearly worse"
        )

    def tables(self) -> list[Table]:
        several = len(self.runs) > 1
        heading = "Against the best" if self.baseline is None else "Against baseline"
        rows: list[list[Cell]] = [
            [
                f"{run.rank}. {run.name}",
                *score_cells(run.micro)[:3],
                interval(run.interval),
                self.verdict(run.name),
            ][: 5 + several]
            for run in self.runs
        ]
        notes = [f"Intervals come from {self.trials:,} resamples of {self.resampled}."]
        if any(TOO_CLOSE in row for row in rows):
            notes.insert(
                0,
                f'"{TOO_CLOSE.capitalize()}": on a test set of this size the gap could be luck. '
                "That does not show the runs to be equally good.",
            )
        columns = ("Run", *RATE_COLUMNS, "95% interval", heading)[: 5 + several]
        tables = [Table(f"Runs by {self.measure} F1", columns, rows, notes=notes)]
        if rows := [
            [run.name, score_cells(run.micro)[2], own.total, own.failed, own.strings, own.unlocated]
            for run in self.runs
            if (own := run.replies)
        ]:
            tables.append(
                Table("Replies", ("Run", "F1", "Replies", "Failed", "Strings", "Not in the text"), rows)
            )
        if len(self.runs[0].measures) > 1:
            rows = [
                [run.name, *(score_cells(score)[2] for score in run.measures.values())] for run in self.runs
            ]
            tables.append(Table("F1 under each measure", ("Run", *self.runs[0].measures), rows))
        if several:
            tables.append(self._gaps())
        if len(self.runs) == 2:
            pair = self.pairs[0]
            tables[-1].notes.append(
                f"Gold entities that only one found: {pair.only_a:,} by {pair.a}, "
                f"{pair.only_b:,} by {pair.b}."
            )
            rows = [
                [kind, percent(g.a), percent(g.b), percent(g.difference, signed=True)]
                for kind, g in pair.per_type.items()
            ]
            tables += [Table("F1 by type", ("Type", pair.a, pair.b, "Difference"), rows)] if rows else []
        return tables

    def _gaps(self) -> Table:
        rows: list[list[Cell]] = []
        for pair in self.pairs:
            if self.reference in (pair.a, pair.b):
                other, sign = (pair.b, -1) if pair.a == self.reference else (pair.a, 1)
                bounds = sorted(sign * bound + 0.0 for bound in pair.interval)
                gap = percent(sign * pair.difference + 0.0, signed=True)
                rows.append([other, gap, interval(bounds, signed=True), _p(pair.p), _p(pair.p_adjusted)])
        note = (
            f"An adjusted p under {self.alpha} counts as clear. Unlike the intervals, it allows for "
            f"testing {len(self.pairs) + self.omitted} pairs at once (Holm)."
        )
        columns = ("Run", "F1 gap", "95% interval", "p", "Adjusted p")
        return Table(
            f"Paired tests against {self.reference}",
            columns,
            rows,
            notes=[note] if len(self.pairs) > 1 else [],
        )

    def records(self) -> Table:
        rows: list[list[Cell]] = [
            [run.rank, run.name, name, *score_values(score)]
            + ([*run.interval, self.verdict(run.name)] if name == self.measure else [None] * 3)
            for run in self.runs
            for name, score in run.measures.items()
        ]
        return Table("", ("rank", "run", "measure", *SCORE_KEYS, "low", "high", "verdict"), rows)
