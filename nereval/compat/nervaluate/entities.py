"""An entity, and the two kinds of result that `Evaluator.evaluate` returns."""

from dataclasses import dataclass, field

from nereval.model.counts import Counts, ratio

__all__ = ["Entity", "EvaluationIndices", "EvaluationResult"]

OUTCOMES = ("correct", "incorrect", "partial", "missed", "spurious")


@dataclass(unsafe_hash=True)
class Entity:
    """An entity in a document. Its end is inclusive."""

    label: str
    start: int
    end: int


@dataclass
class EvaluationResult:
    """The counts and rates of one scenario. `actual` is the run's size, and `possible` is gold's."""

    correct: int = 0
    incorrect: int = 0
    partial: int = 0
    missed: int = 0
    spurious: int = 0
    precision: float = 0.0
    recall: float = 0.0
    f1: float = 0.0
    actual: int = 0
    possible: int = 0

    def compute_metrics(self, partial_or_type: bool = False) -> None:
        """Fill in the sizes and rates. With `partial_or_type`, a partial match earns half."""
        paired = self.correct + self.incorrect + self.partial
        self.actual = paired + self.spurious
        self.possible = paired + self.missed
        credit = self.correct + self.partial / 2 if partial_or_type else self.correct
        counts = Counts(credit, self.actual, self.possible)
        self.precision = counts.precision
        self.recall = counts.recall
        # Going through the two rates, as nervaluate does, makes the last digit round in the same way.
        self.f1 = ratio(2 * self.precision * self.recall, self.precision + self.recall)


@dataclass
class EvaluationIndices:
    """For each outcome, pairs of a document's number and a place among its entities that were scored.

    The place is among gold's entities for `missed_indices`, and among the predicted ones for the others.
    """

    correct_indices: list[tuple[int, int]] = field(default_factory=list)
    incorrect_indices: list[tuple[int, int]] = field(default_factory=list)
    partial_indices: list[tuple[int, int]] = field(default_factory=list)
    missed_indices: list[tuple[int, int]] = field(default_factory=list)
    spurious_indices: list[tuple[int, int]] = field(default_factory=list)
