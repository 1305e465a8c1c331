"""The counts that every score comes from, and the only place that divides them."""

import math
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from typing import Any

from pydantic import computed_field


def ratio(part: float, whole: float, zero_division: float = 0.0) -> float:
    """`part / whole`, with 0/0 decided by the caller."""
    return part / whole if whole else zero_division


def f1_of_arrays(correct: Any, recalled: Any, predicted: Any, gold: Any) -> Any:
    """`Counts.f1` for NumPy arrays, as resampling needs it."""
    whole = correct * gold + recalled * predicted
    # Where the whole is 0 the numerator is too. Dividing by 1 there gives 0, and needs no import of NumPy.
    return 2 * correct * recalled / (whole + (whole == 0))


@dataclass(frozen=True, slots=True)
class Counts:
    """How many items were right, out of how many on each side.

    Attributes:
        correct: How many predictions are right.
        predicted: How many predictions there are.
        gold: How many gold items there are.

    >>> (Counts(1, 2, 2) + Counts(2, 2, 4)).precision
    0.75
    """

    correct: float = 0
    predicted: float = 0
    gold: float = 0

    def __add__(self, other: "Counts") -> "Counts":
        return counts_of(
            correct=self.correct + other.correct,
            predicted=self.predicted + other.predicted,
            gold=self.gold + other.gold,
            recalled=self.recalled + other.recalled,
        )

    def __radd__(self, other: int) -> "Counts":
        """Lets `sum` start from its 0."""
        return self if other == 0 else NotImplemented

    @property
    def recalled(self) -> float:
        """Recall's numerator."""
        return self.correct

    @property
    def precision(self) -> float:
        """Accuracy over the predicted items."""
        return ratio(self.correct, self.predicted)

    @property
    def recall(self) -> float:
        """Accuracy over the gold items."""
        return ratio(self.recalled, self.gold)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return self.fbeta(1)

    def fbeta(self, beta: float, zero_division: float = 0.0) -> float:
        """The F-score that weighs recall `beta` times as much as precision."""
        return ratio((1 + beta**2) * self.correct, beta**2 * self.gold + self.predicted, zero_division)

    def score(self, zero_division: float = 0.0, beta: float | None = None) -> "Score":
        """The counts and rates as results report them."""
        score = Score(
            tp=self.correct,
            fp=self.predicted - self.correct,
            fn=self.gold - self.recalled,
            support=self.gold,
            precision=ratio(self.correct, self.predicted, zero_division),
            recall=ratio(self.recalled, self.gold, zero_division),
            f1=self.fbeta(1, zero_division),
        )
        return score if beta is None else BetaScore(**asdict(score), fbeta=self.fbeta(beta, zero_division))

    def recall_score(self, zero_division: float = 0.0) -> "RecallScore":
        """Gold's side of the counts alone."""
        recall = ratio(self.recalled, self.gold, zero_division)
        return RecallScore(tp=self.recalled, fn=self.gold - self.recalled, support=self.gold, recall=recall)


@dataclass(frozen=True, slots=True)
class UnequalCounts(Counts):
    """The counts of a measure that credits gold with something other than what it credits the run with."""

    recalled: float = 0

    def fbeta(self, beta: float, zero_division: float = 0.0) -> float:
        return ratio((1 + beta**2) * self.precision * self.recall, beta**2 * self.precision + self.recall)


def counts_of(correct: float, predicted: float, gold: float, recalled: float) -> Counts:
    """Counts from precision's numerator, the two sizes, and recall's numerator.

    >>> counts_of(1, 2, 4, 3).recall, counts_of(1, 2, 4, 1)
    (0.75, Counts(correct=1, predicted=2, gold=4))
    """
    if recalled == correct:
        return Counts(correct, predicted, gold)
    return UnequalCounts(correct, predicted, gold, recalled)


def total(counts: Iterable[Counts]) -> Counts:
    """The sum, which is empty counts for nothing."""
    return sum(counts, Counts())


@dataclass(frozen=True, slots=True)
class Score:
    """Counts with their rates, in fractions of 1.

    Attributes:
        tp: How many predictions are right.
        fp: How many predictions are wrong.
        fn: How many gold items were missed.
        support: How many gold items there are.
        precision: The share of predictions that are right.
        recall: The share of gold that was found.
        f1: The harmonic mean of precision and recall.
    """

    tp: int | float
    fp: int | float
    fn: int | float
    support: int | float
    precision: float
    recall: float
    f1: float

    @computed_field  # type: ignore[prop-decorator]
    @property
    def recall_tp(self) -> int | float:
        """Recall's numerator, as `tp` is precision's."""
        return self.support - self.fn

    @property
    def fbeta(self) -> float | None:
        """The F-score under `beta`, where that was given."""
        return None

    @property
    def counts(self) -> Counts:
        """The addable form."""
        return counts_of(self.tp, self.tp + self.fp, self.support, self.recall_tp)


@dataclass(frozen=True, slots=True)
class BetaScore(Score):
    """A score with an F-beta.

    Attributes:
        fbeta: The F-score under `beta`, if that was given.
    """

    fbeta: float = 0.0


@dataclass(frozen=True, slots=True, kw_only=True)
class RecallScore:
    """The score of a slice that only gold's spans are in. What would need false positives is None.

    Attributes:
        tp: How many predictions are right.
        fp: How many predictions are wrong.
        fn: How many gold items were missed.
        support: How many gold items there are.
        precision: The share of predictions that are right.
        recall: The share of gold that was found.
        f1: The harmonic mean of precision and recall.
    """

    tp: int | float
    fp: None = None
    fn: int | float
    support: int | float
    precision: None = None
    recall: float
    f1: None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def recall_tp(self) -> int | float:
        """Recall's numerator, which is `tp`."""
        return self.tp

    @property
    def fbeta(self) -> None:
        """Like `f1`, it would need a precision."""
        return None


@dataclass(frozen=True, slots=True)
class Rates:
    """An average of several scores' rates.

    Attributes:
        precision: The mean precision.
        recall: The mean recall.
        f1: The mean F1.
    """

    precision: float
    recall: float
    f1: float

    @property
    def fbeta(self) -> float | None:
        """The average F-score under `beta`, where that was given."""
        return None


@dataclass(frozen=True, slots=True)
class BetaRates(Rates):
    """An average with an F-beta.

    Attributes:
        fbeta: The mean F-score under `beta`.
    """

    fbeta: float = 0.0


def average(scores: Collection[Score], *, weighted: bool = False, zero_division: float = 0.0) -> Rates:
    """The plain mean of the rates, or the mean weighted by gold support. NaN rates are left out."""

    def mean(rate: str) -> float:
        pairs = [(getattr(score, rate), score.support if weighted else 1) for score in scores]
        defined = [(value, weight) for value, weight in pairs if not math.isnan(value)]
        weighted_sum = math.fsum(value * weight for value, weight in defined)
        return ratio(weighted_sum, math.fsum(weight for _, weight in defined), zero_division)

    rates = mean("precision"), mean("recall"), mean("f1")
    if any(isinstance(score, BetaScore) for score in scores):
        return BetaRates(*rates, mean("fbeta"))
    return Rates(*rates)
