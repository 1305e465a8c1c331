"""The result of `compare`."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Literal

from pydantic import Field

from nereval.measures.scores import Replies
from nereval.model.counts import Rates, RecallScore, Score
from nereval.model.display import (
    RATE_COLUMNS,
    SCORE_KEYS,
    Cell,
    Figure,
    Table,
    interval,
    p_figure,
    percent,
    score_cells,
    score_values,
    units_in_words,
)
from nereval.model.flat import Number, numbers_in
from nereval.model.result import Model, Result
from nereval.stats.slice_results import Slice, by_field

TOO_CLOSE = "too close to call"


class Seeds(Model):
    """A system's F1 under each of its training seeds.

    Attributes:
        n: How many seeds there are.
        mean: Their mean F1.
        sd: The sample deviation, which one seed does not have.
        f1: The F1 of each.
        files: The file of each.
    """

    n: int
    mean: float
    sd: float | None
    f1: list[float]
    files: list[str]

    def figure(self, *, bold: bool = False) -> Figure:
        """The mean and the deviation, as papers give them."""
        return Figure(f"{percent(self.mean)} ± {'?' if self.sd is None else percent(self.sd)}", bold)


class Run(Model):
    """One run's place under the primary measure. With seeds, the counts are theirs added up.

    Attributes:
        name: The run's name.
        rank: Its place, from 1.
        micro: The score over all items.
        interval: The 95% bootstrap interval of its F1.
        measures: Its micro score under each measure.
        per_type: The score of each type.
        replies: How the model's replies fared, for a run of replies.
        macro: The plain mean of the types' rates.
        seeds: The F1 under each training seed, if the runs were seeds.
        alone: How many of gold's items no other run found. None in the result of an earlier release.
    """

    name: str
    rank: int
    micro: Score
    interval: tuple[float, float]
    measures: dict[str, Score]
    per_type: dict[str, Score]
    replies: Replies | None = None
    macro: Rates | None = None
    seeds: Seeds | None = None
    alone: int | None = None

    @property
    def f1(self) -> float:
        """What the run is ranked by, and what `interval` is around."""
        if self.seeds:
            return self.seeds.mean
        return (self.macro or self.micro).f1


class TypeGap(Model):
    """Two runs' F1 on one type.

    Attributes:
        a: The F1 of the pair's run `a`.
        b: The F1 of its run `b`.
        difference: The F1 of `a` less that of `b`.
    """

    a: float
    b: float
    difference: float


class Pair(Model):
    """A paired test, with `a` the run with the higher F1.

    Attributes:
        a: The name of the better one.
        b: The name of the other.
        difference: The F1 of `a` less that of `b`.
        interval: The 95% bootstrap interval of the difference.
        p: The paired test's p-value.
        p_adjusted: The p-value after Holm's correction for the number of pairs.
        only_a: How many gold items only `a` found.
        only_b: How many only `b` found.
        per_type: The two runs' F1 on each type.
    """

    a: str
    b: str
    difference: float
    interval: tuple[float, float]
    p: float
    p_adjusted: float
    only_a: int
    only_b: int
    per_type: dict[str, TypeGap]


class Found(Model):
    """What the runs find together. With seeds, a system has found what most of its seeds found.

    Attributes:
        support: Gold's items.
        by_any: Those that at least one run found, which is the most that choosing among the runs could find.
        by_all: Those that every run found.
    """

    support: int
    by_any: int
    by_all: int


def _rate_cells(score: Score | Rates) -> list[Cell]:
    """The cells under `RATE_COLUMNS`."""
    return score_cells(score)[: len(RATE_COLUMNS)]


def _score_values(score: Score | RecallScore) -> dict[str, Cell]:
    return dict(zip(SCORE_KEYS, score_values(score), strict=True))


def _f1_cell(score: Score) -> Cell:
    _, _, f1 = _rate_cells(score)
    return f1


class Comparison(Result):
    """Runs, best first, and the tests between them.

    Attributes:
        measure: The primary measure, by which the runs are ranked.
        unit: What was resampled: `document`, `article`, or a metadata field.
        units: How many of those there are.
        trials: How many resamples were drawn.
        seed: The seed of the resampling.
        alpha: The adjusted p under which a difference counts as clear.
        baseline: The run against which the others were tested, if one was named.
        runs: The runs, the best first.
        pairs: The tests between them.
        average: Whether they are ranked by micro or by macro F1.
        found: What the runs find together. None in the result of an earlier release.
        slices: The same comparison within each slice of each field of `by`.
        omitted: How many tested pairs `summary_only` left out.
    """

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
    found: Found | None = None
    slices: list[Slice] = []
    omitted: int = Field(0, exclude=True)

    @property
    def reference(self) -> str:
        """The run that the others are held against: the baseline, or else the best."""
        return self.runs[0].name if self.baseline is None else self.baseline

    @property
    def ranked_by(self) -> str:
        """The F1 that orders the runs, in words."""
        mean = "mean " if self._has_seeds else ""
        macro = "macro " if self.average == "macro" else ""
        return f"{mean}{self.measure} {macro}F1"

    @property
    def _has_seeds(self) -> bool:
        return self.runs[0].seeds is not None

    @property
    def resampled(self) -> str:
        """The units, in words."""
        return units_in_words(self.unit, self.units)

    @property
    def regressions(self) -> list[str]:
        """The runs that are below the baseline by more than noise."""
        return [pair.b for pair in self.pairs if pair.a == self.baseline and pair.p_adjusted < self.alpha]

    def verdict(self, run: str) -> str:
        """In words, how a run stands against the reference."""
        if run == self.reference:
            return "highest F1" if self.baseline is None else "baseline"
        pair = next(pair for pair in self.pairs if {pair.a, pair.b} == {run, self.reference})
        if pair.p_adjusted >= self.alpha:
            return TOO_CLOSE
        return "clearly better" if pair.a == run else "clearly worse"

    def tables(self) -> list[Table]:
        tables = [self._ranking(), self._each_seed(), self._replies()]
        if len(self.runs[0].measures) > 1:
            tables.append(self._each_measure())
        if len(self.runs) > 1:
            tables.append(self._gaps())
        if len(self.runs) == 2:
            tables.append(self._by_type(self.pairs[0]))
        elif len(self.runs) > 2 and self.found:
            tables.append(self._alone())
        tests = len(self.pairs) + self.omitted
        tables += [
            own.table(self.measure, self.reference, self.alpha, tests) for own in by_field(self.slices)
        ]
        return [table for table in tables if table.rows]

    def _ranking(self) -> Table:
        has_verdicts = len(self.runs) > 1
        columns = ["Run", *(("Seeds", "F1 ± SD") if self._has_seeds else RATE_COLUMNS), "95% interval"]
        if has_verdicts:
            columns.append("Against the best" if self.baseline is None else "Against baseline")
        rows = []
        for run in self.runs:
            row: list[Cell] = [f"{run.rank}. {run.name}"]
            if run.seeds:
                row += [run.seeds.n, run.seeds.figure()]
            else:
                row += _rate_cells(run.macro or run.micro)
            row.append(interval(run.interval))
            if has_verdicts:
                row.append(self.verdict(run.name))
            rows.append(row)
        return Table(f"Runs by {self.ranked_by}", columns, rows, notes=self._ranking_notes())

    def _ranking_notes(self) -> list[str]:
        has_spread = any(run.seeds and run.seeds.n > 1 for run in self.runs)
        notes = []
        if any(self.verdict(run.name) == TOO_CLOSE for run in self.runs):
            why = "with these seeds and this test set" if has_spread else "on a test set of this size"
            meaning = f"{why} the gap could be luck. That does not show the runs to be equally good."
            notes.append(f'"{TOO_CLOSE.capitalize()}": {meaning}')
        if not has_spread:
            notes.append(f"Intervals come from {self.trials:,} resamples of {self.resampled}.")
        elif self.units > 1:
            notes.append(
                f"Intervals and tests allow for the seeds, and for the choice of the {self.resampled}."
            )
        else:
            notes.append("With one unit to resample, the test set's luck is left out.")
        return notes

    def _each_seed(self) -> Table:
        rows: list[list[Cell]] = []
        for run in self.runs:
            if run.seeds:
                for file, f1 in zip(run.seeds.files, run.seeds.f1, strict=True):
                    rows.append([run.name, file, percent(f1)])
        return Table("F1 of each seed", ("Run", "Seed", "F1"), rows)

    def _replies(self) -> Table:
        rows: list[list[Cell]] = []
        for run in self.runs:
            if own := run.replies:
                rows.append(
                    [run.name, _f1_cell(run.micro), own.total, own.failed, own.strings, own.unlocated]
                )
        return Table("Replies", ("Run", "F1", "Replies", "Failed", "Strings", "Not in the text"), rows)

    def _pooled_title(self, title: str) -> str:
        return f"{title}, from the seeds' counts added up" if self._has_seeds else title

    def _each_measure(self) -> Table:
        rows: list[list[Cell]] = [[run.name, *map(_f1_cell, run.measures.values())] for run in self.runs]
        f1 = "Micro F1" if self.average == "macro" else "F1"
        return Table(self._pooled_title(f"{f1} under each measure"), ("Run", *self.runs[0].measures), rows)

    def _by_type(self, pair: Pair) -> Table:
        rows: list[list[Cell]] = [
            [kind, percent(gap.a), percent(gap.b), percent(gap.difference, signed=True)]
            for kind, gap in pair.per_type.items()
        ]
        return Table(self._pooled_title("F1 by type"), ("Type", pair.a, pair.b, "Difference"), rows)

    def _alone(self) -> Table:
        rows: list[list[Cell]] = [[run.name, run.alone] for run in self.runs]
        return Table("Gold entities that only one run found", ("Run", "Alone"), rows, notes=self._together())

    def _together(self) -> list[str]:
        if self.found is None:
            return []
        support, by_any, by_all = self.found.support, self.found.by_any, self.found.by_all
        return [f"Of {support:,} gold entities, {by_any:,} were found by some run, and {by_all:,} by all."]

    def _gaps(self) -> Table:
        rows = [self._gap_row(pair) for pair in self.pairs if self.reference in (pair.a, pair.b)]
        notes = []
        if len(self.pairs) > 1:
            notes.append(
                f"An adjusted p under {self.alpha} counts as clear. Unlike the intervals, it allows for "
                f"testing {len(self.pairs) + self.omitted} pairs at once (Holm)."
            )
        if len(self.runs) == 2:
            pair = self.pairs[0]
            found = "found with most seeds" if self._has_seeds else "found"
            notes.append(
                f"Gold entities that only one {found}: "
                f"{pair.only_a:,} by {pair.a}, {pair.only_b:,} by {pair.b}."
            )
            notes += self._together()
        columns = ("Run", "F1 gap", "95% interval", "p", "Adjusted p")
        return Table(f"Paired tests against {self.reference}", columns, rows, notes=notes)

    def _gap_row(self, pair: Pair) -> list[Cell]:
        """The other run of a pair, with its F1 less the reference's."""
        if pair.a == self.reference:
            other, sign = pair.b, -1
        else:
            other, sign = pair.a, 1
        # Adding 0.0 turns -0.0, which would show with a minus, into 0.0.
        bounds = sorted(sign * bound + 0.0 for bound in pair.interval)
        gap = percent(sign * pair.difference + 0.0, signed=True)
        return [other, gap, interval(bounds, signed=True), p_figure(pair.p), p_figure(pair.p_adjusted)]

    def records(self) -> Table:
        records: list[dict[str, Cell]] = []
        for run in self.runs:
            for name, score in run.measures.items():
                record: dict[str, Cell] = {"rank": run.rank, "run": run.name, "measure": name}
                more = self._primary_cells(run) if name == self.measure else {}
                records.append(record | _score_values(score) | more)
        records += (record for one in self.slices for record in self._slice_records(one))
        columns = list(dict.fromkeys(key for record in records for key in record))
        return Table("", columns, [list(map(record.get, columns)) for record in records])

    def _slice_records(self, one: Slice) -> Iterator[dict[str, Cell]]:
        """Each run in a slice, with its test against the reference."""
        for run in one.runs:
            low, high = run.interval
            record: dict[str, Cell] = {"run": run.name, "measure": self.measure, **_score_values(run.micro)}
            record |= {"low": low, "high": high, "field": one.field, "value": one.value}
            if run.mean is not None:
                record["mean"] = run.mean
            if tested := one.against(run.name, self.reference):
                gap, pair = tested
                record |= {"gap": gap, "p": pair.p, "p_adjusted": pair.p_adjusted}
            yield record

    def _primary_cells(self, run: Run) -> dict[str, Cell]:
        """What a run has under the primary measure only, by column."""
        low, high = run.interval
        cells: dict[str, Cell] = {"low": low, "high": high, "verdict": self.verdict(run.name)}
        if run.macro:
            cells |= {"average": "macro", "macro_f1": run.macro.f1}
        if run.seeds:
            cells |= {"seeds": run.seeds.n, "mean": run.seeds.mean, "sd": run.seeds.sd}
        if run.alone is not None:
            cells["alone"] = run.alone
        return cells

    def _numbers(self) -> Iterator[Number]:
        for run in self.runs:
            low, high = run.interval
            ranked = {"rank": run.rank, "low": low, "high": high, "seeds": run.seeds, "alone": run.alone}
            own = {"macro": asdict(run.macro) | ranked} if run.macro else ranked
            yield from numbers_in(run.measures, run.name)
            yield from numbers_in(own, run.name, self.measure)
            yield from numbers_in(run.per_type, run.name, self.measure)
        for pair in self.pairs:
            tested = {"difference": pair.difference, "p": pair.p, "p_adjusted": pair.p_adjusted}
            yield from numbers_in(tested, pair.a, "against", pair.b)
        yield from numbers_in(self.found, "found")
        for one in self.slices:
            for sliced in one.runs:
                low, high = sliced.interval
                rates = asdict(sliced.micro) | {"low": low, "high": high, "mean": sliced.mean}
                yield from numbers_in(rates, sliced.name, self.measure, "by", one.field, one.value)
