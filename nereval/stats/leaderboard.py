"""The result of `compare`."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Literal

from pydantic import Field

from nereval.measures.scores import Replies
from nereval.model.counts import Rates, Score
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
from nereval.model.flat import Number, numbers_in
from nereval.model.result import Model, Result

TOO_CLOSE = "too close to call"


class Seeds(Model):
    """A system's F1 under each of its training seeds."""

    n: int
    mean: float
    sd: float | None
    """The sample deviation, which one seed does not have."""
    f1: list[float]
    files: list[str]

    def figure(self, *, bold: bool = False) -> Figure:
        """The mean and the deviation, as papers give them."""
        return Figure(f"{percent(self.mean)} ± {'?' if self.sd is None else percent(self.sd)}", bold)


class Run(Model):
    """One run's place under the primary measure. With seeds, the counts are theirs added up."""

    name: str
    rank: int
    micro: Score
    interval: tuple[float, float]
    measures: dict[str, Score]
    per_type: dict[str, Score]
    replies: Replies | None = None
    macro: Rates | None = None
    seeds: Seeds | None = None

    @property
    def f1(self) -> float:
        """What the run is ranked by, and what `interval` is around."""
        return self.seeds.mean if self.seeds else (self.macro or self.micro).f1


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


def p_figure(value: float) -> Figure:
    return Figure("<0.001" if value < 0.001 else f"{value:.3f}")


class Comparison(Result):
    """Runs, best first, and the tests between them."""

    kind = "compare"

    measure: str
    unit: str
    units: int
    trials: int
    seed: int
    alpha: float
    baseline: str | None
    runs: list[Run]
    pairs: list[Pair]
    average: Literal["micro", "macro"] = "micro"
    omitted: int = Field(0, exclude=True)
    """How many tested pairs `summary_only` left out."""

    @property
    def reference(self) -> str:
        """The run that the others are held against: the baseline, or else the best."""
        return self.runs[0].name if self.baseline is None else self.baseline

    @property
    def ranked_by(self) -> str:
        """The F1 that orders the runs, in words."""
        return f"{'mean ' * bool(self.runs[0].seeds)}{self.measure} {'macro ' * (self.average == 'macro')}F1"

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

    def _ranking(self) -> Table:
        several, seeds = len(self.runs) > 1, [run.seeds for run in self.runs if run.seeds]
        heading = "Against the best" if self.baseline is None else "Against baseline"
        columns = ["Run", *(("Seeds", "F1 ± SD") if seeds else RATE_COLUMNS), "95% interval", heading]
        rows: list[list[Cell]] = []
        for run in self.runs:
            rates: list[Cell] = score_cells(run.macro or run.micro)[:3]
            rates = [run.seeds.n, run.seeds.figure()] if run.seeds else rates
            rows.append([f"{run.rank}. {run.name}", *rates, interval(run.interval), self.verdict(run.name)])
        notes = [f"Intervals come from {self.trials:,} resamples of {self.resampled}."]
        why = "on a test set of this size"
        if any(own.n > 1 for own in seeds):
            notes = [f"Intervals and tests allow for the seeds, and for the choice of the {self.resampled}."]
            notes = (
                notes if self.units > 1 else ["With one unit to resample, the test set's luck is left out."]
            )
            why = "with these seeds and this test set"
        if any(TOO_CLOSE in row for row in rows):
            meaning = f"{why} the gap could be luck. That does not show the runs to be equally good."
            notes.insert(0, f'"{TOO_CLOSE.capitalize()}": {meaning}')
        shown = len(columns) - (not several)
        return Table(f"Runs by {self.ranked_by}", columns[:shown], [row[:shown] for row in rows], notes=notes)

    def tables(self) -> list[Table]:
        several, tables = len(self.runs) > 1, [self._ranking()]
        rows: list[list[Cell]] = [
            [run.name, file, percent(f1)]
            for run in self.runs
            if run.seeds
            for file, f1 in zip(run.seeds.files, run.seeds.f1, strict=True)
        ]
        tables += [Table("F1 of each seed", ("Run", "Seed", "F1"), rows)] if rows else []
        pooled = ", from the seeds' counts added up" if rows else ""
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
            tables.append(
                Table(
                    f"{'Micro F1' if self.average == 'macro' else 'F1'} under each measure{pooled}",
                    ("Run", *self.runs[0].measures),
                    rows,
                )
            )
        if several:
            tables.append(self._gaps())
        if len(self.runs) == 2:
            pair = self.pairs[0]
            tables[-1].notes.append(
                f"Gold entities that only one found{' with most seeds' * bool(pooled)}: "
                f"{pair.only_a:,} by {pair.a}, "
                f"{pair.only_b:,} by {pair.b}."
            )
            rows = [
                [kind, percent(g.a), percent(g.b), percent(g.difference, signed=True)]
                for kind, g in pair.per_type.items()
            ]
            tables += (
                [Table(f"F1 by type{pooled}", ("Type", pair.a, pair.b, "Difference"), rows)] if rows else []
            )
        return tables

    def _gaps(self) -> Table:
        rows: list[list[Cell]] = []
        for pair in self.pairs:
            if self.reference in (pair.a, pair.b):
                other, sign = (pair.b, -1) if pair.a == self.reference else (pair.a, 1)
                bounds = sorted(sign * bound + 0.0 for bound in pair.interval)
                gap = percent(sign * pair.difference + 0.0, signed=True)
                rows.append(
                    [other, gap, interval(bounds, signed=True), p_figure(pair.p), p_figure(pair.p_adjusted)]
                )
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
        rows: list[list[Cell]] = []
        for run in self.runs:
            primary: dict[str, Cell] = {"low": run.interval[0], "high": run.interval[1]}
            primary["verdict"] = self.verdict(run.name)
            primary |= {"average": "macro", "macro_f1": run.macro.f1} if run.macro else {}
            primary |= {"seeds": run.seeds.n, "mean": run.seeds.mean, "sd": run.seeds.sd} if run.seeds else {}
            for name, score in run.measures.items():
                more = primary.values() if name == self.measure else [None] * len(primary)
                rows.append([run.rank, run.name, name, *score_values(score), *more])
        return Table("", ("rank", "run", "measure", *SCORE_KEYS, *primary), rows)

    def _numbers(self) -> Iterator[Number]:
        for run in self.runs:
            low, high = run.interval
            ranked = {"rank": run.rank, "low": low, "high": high, "seeds": run.seeds}
            own = {"macro": asdict(run.macro) | ranked} if run.macro else ranked
            yield from numbers_in(run.measures, run.name)
            yield from numbers_in(own, run.name, self.measure)
            yield from numbers_in(run.per_type, run.name, self.measure)
        for pair in self.pairs:
            tested = {"difference": pair.difference, "p": pair.p, "p_adjusted": pair.p_adjusted}
            yield from numbers_in(tested, pair.a, "against", pair.b)
