"""Runs compared within each slice, as a `Comparison` holds and shows them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nereval.model.counts import RecallScore, Score
from nereval.model.display import Cell, Figure, Table, interval, p_figure, percent
from nereval.model.result import Model
from nereval.slices.shown import largest, notes_if_cut


class SliceRun(Model):
    """One run within a slice.

    Attributes:
        name: The run's name.
        micro: With seeds, their counts added up.
        interval: The 95% interval of `rate`.
        mean: With seeds, the mean of their F1s, or of their recalls where there is only that.
    """

    name: str
    micro: Score | RecallScore
    interval: tuple[float, float]
    mean: float | None = None

    @property
    def has_items(self) -> bool:
        """Whether gold or the run has anything in the slice. If not, `rate` is 0/0, and is given as 0."""
        return bool(self.micro.support or self.micro.tp or self.micro.fp)

    @property
    def rate(self) -> float:
        """What is tested: F1, or recall where there is only that."""
        if self.mean is not None:
            return self.mean
        return self.micro.recall if self.micro.f1 is None else self.micro.f1


class SlicePair(Model):
    """A paired test within a slice, with `a` the run that is ahead there.

    Attributes:
        a: The name of the better one.
        b: The name of the other.
        difference: The F1 of `a` less that of `b`, or their recall where there is only that.
        interval: The 95% interval of the difference.
        p: The paired test's p-value.
        p_adjusted: After Holm's correction over the pairs of all the field's slices.
    """

    a: str
    b: str
    difference: float
    interval: tuple[float, float]
    p: float
    p_adjusted: float


class Slice(Model):
    """The items that have one value of a field.

    Attributes:
        field: The field that was sliced by.
        value: The slice's value of that field.
        support: How many of gold's items it has.
        units: How many documents, or other units of resampling, have any of its items.
        runs: In the order of the whole comparison.
        pairs: The tests between the runs within this slice.
    """

    field: str
    value: str
    support: int | float
    units: int
    runs: list[SliceRun]
    pairs: list[SlicePair]

    @property
    def statistic(self) -> str:
        """`F1` or `recall`."""
        return "recall" if self.runs[0].micro.f1 is None else "F1"

    def against(self, run: str, reference: str) -> tuple[float, SlicePair] | None:
        """A run's rate less the reference's, and their test. None for the reference itself."""
        for pair in self.pairs:
            if {pair.a, pair.b} == {run, reference}:
                # Adding 0.0 turns -0.0, which would show with a minus, into 0.0.
                return (pair.difference if pair.a == run else -pair.difference) + 0.0, pair
        return None


@dataclass(frozen=True, slots=True)
class FieldSlices:
    """The slices of one field."""

    field: str
    slices: list[Slice]

    @property
    def supports(self) -> dict[str, float]:
        return {one.value: one.support for one in self.slices}

    def shown(self, most: int | None = None) -> list[Slice]:
        """Those that there is room for."""
        values = set(largest(self.supports, most))
        return [one for one in self.slices if one.value in values]

    def notes_if_cut(self) -> list[str]:
        return notes_if_cut(self.field, self.supports)

    def table(self, measure: str, reference: str, alpha: float, tests_per_slice: int) -> Table:
        """Each run in each slice, with its test against the reference."""
        first = self.slices[0]
        columns = [self.field, "Support", "Run", first.statistic.capitalize(), "95% interval"]
        notes = self.notes_if_cut()
        if tests_per_slice:
            columns += ["Gap", "Adjusted p"]
            notes.append(
                f"Gaps are to {reference}. An adjusted p is marked if it is under {alpha}, and allows for "
                f"the {tests_per_slice * len(self.slices):,} tests of this field at once (Holm)."
            )
        rows = [row[: len(columns)] for one in self.shown() for row in _rows(one, reference, alpha)]
        rate = "mean " + first.statistic if first.runs[0].mean is not None else first.statistic
        return Table(f"{measure} {rate} by {self.field}", columns, rows, notes=notes)


def by_field(slices: Sequence[Slice]) -> list[FieldSlices]:
    """The slices of each field, in order."""
    fields: dict[str, list[Slice]] = {}
    for one in slices:
        fields.setdefault(one.field, []).append(one)
    return [FieldSlices(field, own) for field, own in fields.items()]


def _rows(one: Slice, reference: str, alpha: float) -> Iterator[list[Cell]]:
    for run in one.runs:
        row: list[Cell] = [one.value, one.support] if run is one.runs[0] else ["", None]
        if run.has_items:
            row += [run.name, percent(run.rate), interval(run.interval)]
        else:
            row += [run.name, percent(None), None]
        if tested := one.against(run.name, reference):
            gap, pair = tested
            row += [
                percent(gap, signed=True),
                Figure(p_figure(pair.p_adjusted).text, pair.p_adjusted < alpha),
            ]
        else:
            row += [None, None]
        yield row
