"""The counts that every score comes from, and the only place that divides them."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any


def ratio(part: float, whole: float, zero_division: float = 0.0) -> float:
    """`part / whole`, with 0/0 decided by the caller."""
    return part / whole if whole else zero_division


def f1_of_arrays(correct: Any, recalled: Any, predicted: Any, gold: Any) -> Any:
    """`Counts.f1` for NumPy arrays, as resampling needs it."""
    whole = correct * gold + recalled * predicted
    return 2 * correct * recalled / (whole + (whole == 0))


class _PickledAsValues:
    """Pickles hold the fields' values in order. Those from 1.0 lack the last, which takes its default."""

    def __getstate__(self) -> list[Any]:
        return list(vars(self).values())

    def __setstate__(self, values: list[Any]) -> None:
        type(self).__init__(self, *values)


@dataclass(frozen=True, repr=False)
class Counts(_PickledAsValues):
    """How many items were right, out of how many on each side.

    >>> (Counts(1, 2, 2) + Counts(2, 2, 4)).precision
    0.75
    >>> Counts(1, 2, 4, recall_correct=3).recall
    0.75
    """

    correct: float = 0
    predicted: float = 0
    gold: float = 0
    recall_correct: float | None = None
    """Recall's numerator, where a measure credits gold with something other than `correct`."""

    def __post_init__(self) -> None:
        if self.recall_correct == self.correct:
            object.__setattr__(self, "recall_correct", None)

    def __repr__(self) -> str:
        second = "" if self.recall_correct is None else f", recall_correct={self.recall_correct}"
        return f"Counts(correct={self.correct}, predicted={self.predicted}, gold={self.gold}{second})"

    def __add__(self, other: "Counts") -> "Counts":
        sizes = self.predicted + other.predicted, self.gold + other.gold
        return Counts(self.correct + other.correct, *sizes, self._recalled + other._recalled)

    def __radd__(self, other: int) -> "Counts":
        """Lets `sum` start from its 0."""
        return self if other == 0 else NotImplemented

    @property
    def _recalled(self) -> float:
        return self.correct if self.recall_correct is None else self.recall_correct

    @property
    def precision(self) -> float:
        """Accuracy over the predicted items."""
        return ratio(self.correct, self.predicted)

    @property
    def recall(self) -> float:
        """Accuracy over the gold items."""
        return ratio(self._recalled, self.gold)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return self.fbeta(1)

    def fbeta(self, beta: float, zero_division: float = 0.0) -> float:
        """The F-score that weighs recall `beta` times as much as precision."""
        if self.recall_correct is None:
            return ratio((1 + beta**2) * self.correct, beta**2 * self.gold + self.predicted, zero_division)
        return ratio((1 + beta**2) * self.precision * self.recall, beta**2 * self.precision + self.recall)

    def score(self, zero_division: float = 0.0) -> "Score":
        """The counts and rates as results report them."""
        return Score(
            tp=self.correct,
            fp=self.predicted - self.correct,
            fn=self.gold - self._recalled,
            support=self.gold,
            precision=ratio(self.correct, self.predicted, zero_division),
            recall=ratio(self._recalled, self.gold, zero_division),
            f1=self.fbeta(1, zero_division),
            recall_tp=self._recalled,
        )


def total(counts: Iterable[Counts]) -> Counts:
    """The sum, which is empty counts for nothing."""
    return sum(counts, Counts())


@dataclass(frozen=True)
class Score(_PickledAsValues):
    """Counts with their rates, in fractions of 1."""

    tp: int | float
    fp: int | float
    fn: int | float
    support: int | float
    precision: float
    recall: float
    f1: float
    recall_tp: int | float | None = None
    """Recall's numerator. It is `tp` unless it is given."""

    def __post_init__(self) -> None:
        if self.recall_tp is None:
            object.__setattr__(self, "recall_tp", self.tp)

    @property
    def counts(self) -> Counts:
        """The addable form."""
        return Counts(self.tp, self.tp + self.fp, self.support, self.recall_tp)


@dataclass(frozen=True, slots=True)
class Rates:
    """An average of several scores' rates."""

    precision: float
    recall: float
    f1: float


def average(scores: Collection[Score], *, weighted: bool = False, zero_division: float = 0.0) -> Rates:
    """The plain mean of the rates, or the mean weighted by gold support. NaN rates are left out."""

    def mean(rate: str) -> float:
        pairs = [
            (value, score.support if weighted else 1)
            for score in scores
            if not math.isnan(value := getattr(score, rate))
        ]
        return ratio(math.fsum(v * w for v, w in pairs), math.fsum(w for _, w in pairs), zero_division)

    return Rates(mean("precision"), mean("recall"), mean("f1"))
