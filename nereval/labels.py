"""Scores for sequences of labels: any hashable values, in lists or NumPy arrays.

Precision and recall are one function. Precision is accuracy over the items predicted as a class, and
recall is accuracy over the items that are that class:

>>> truth, said = ["cat", "cat", "dog"], ["cat", "dog", "dog"]
>>> precision(truth, said, "dog") == recall(said, truth, "dog") == 0.5
True
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import compress, repeat
from operator import eq
from typing import Any

from nereval.model.counts import Counts, Rates, Score, average, ratio, total
from nereval.model.display import SCORE_COLUMNS, Table, percent, score_cells
from nereval.model.habits import explains_average
from nereval.model.problems import InputError

__all__ = [
    "LabelReport",
    "accuracy",
    "confusion_matrix",
    "f1",
    "fbeta",
    "masked_accuracy",
    "precision",
    "recall",
    "report",
]

Labels = Iterable[Any]
Weights = Iterable[float] | None

_scores_one_label = explains_average(
    "This scores one label. nereval.labels.report(y_true, y_pred) has micro, macro and weighted."
)


def _listed(values: Labels, name: str) -> list[Any]:
    if isinstance(values, str) or getattr(values, "ndim", 1) != 1:
        raise InputError(f"{name} is not a flat sequence.", "Pass one label an item.")
    items: list[Any] = values.tolist() if hasattr(values, "tolist") else list(values)
    kinds = set(map(type, items))
    if not all(issubclass(kind, Hashable) for kind in kinds):
        raise InputError(f"{name} holds lists.", "Flatten it, or use nereval.score for tag sequences.")
    if not kinds <= {str, int, bool} and any(item != item for item in items):
        raise InputError(f"{name} holds NaN, which equals nothing.", "Give missing labels a name.")
    return items


def _aligned(
    y_true: Labels, y_pred: Labels, weight: Weights
) -> tuple[list[Any], list[Any], list[float] | None]:
    true, pred = _listed(y_true, "y_true"), _listed(y_pred, "y_pred")
    weights = None if weight is None else _listed(weight, "sample_weight")
    for name, other in (("y_pred", pred), ("sample_weight", weights)):
        if other is not None and len(other) != len(true):
            raise InputError(f"y_true has {len(true)} items and {name} has {len(other)}.", "Align them.")
    if weights is not None and not all(0 <= value < math.inf for value in weights):
        raise InputError("sample_weight holds a negative or infinite weight.", "Use weights from 0 up.")
    kinds = [set(map(type, true)), set(map(type, pred))]
    if {str} in kinds and {int} in kinds:
        raise InputError("one side's labels are strings and the other's are numbers.", "Convert one side.")
    return true, pred, weights


def _weigh(mask: Iterable[Any], weights: list[float] | None) -> float:
    return sum(map(bool, mask)) if weights is None else math.fsum(compress(weights, mask))


def _tally(items: Iterable[Any], weights: Iterable[float] | None) -> Mapping[Any, float]:
    if weights is None:
        return Counter(items)
    sums: defaultdict[Any, float] = defaultdict(float)
    for item, weight in zip(items, weights, strict=True):
        sums[item] += weight
    return sums


def _sorted(labels: Iterable[Any]) -> list[Any]:
    distinct = list(dict.fromkeys(labels))
    try:
        return sorted(distinct)
    except TypeError:
        return sorted(distinct, key=repr)


def masked_accuracy(
    y_true: Labels, y_pred: Labels, mask: Labels, *, sample_weight: Weights = None, zero_division: float = 0.0
) -> float:
    """The share of right labels among the items where `mask` is true.

    Args:
        y_true: The right labels.
        y_pred: The predicted labels, as many as `y_true`.
        mask: For each item, whether it counts.
        sample_weight: A weight for each item. Default: 1.
        zero_division: The value of a ratio that has nothing to divide by.

    Returns:
        The accuracy, from 0 to 1.

    Raises:
        InputError: The sequences differ in length or are not flat, or a weight is negative.

    Examples:
        >>> masked_accuracy([1, 2, 3], [1, 0, 0], [True, True, False])
        0.5
    """
    true, pred, weights = _aligned(y_true, y_pred, sample_weight)
    kept = _listed(mask, "mask")
    if len(kept) != len(true):
        raise InputError(f"y_true has {len(true)} items and mask has {len(kept)}.", "Align them.")
    right = (keep and a == b for keep, a, b in zip(kept, true, pred, strict=True))
    return ratio(_weigh(right, weights), _weigh(kept, weights), zero_division)


def accuracy(
    y_true: Labels, y_pred: Labels, *, sample_weight: Weights = None, zero_division: float = 0.0
) -> float:
    """The share of right labels.

    Args:
        y_true: The right labels.
        y_pred: The predicted labels, as many as `y_true`.
        sample_weight: A weight for each item. Default: 1.
        zero_division: The value of a ratio that has nothing to divide by.

    Returns:
        The accuracy, from 0 to 1.

    Raises:
        InputError: The sequences differ in length or are not flat, or a weight is negative.

    Examples:
        >>> accuracy([1, 2, 3, 4], [1, 2, 3, 0])
        0.75
    """
    true = _listed(y_true, "y_true")
    everything = repeat(True, len(true))
    return masked_accuracy(true, y_pred, everything, sample_weight=sample_weight, zero_division=zero_division)


@_scores_one_label
def recall(
    y_true: Labels, y_pred: Labels, label: Any, *, sample_weight: Weights = None, zero_division: float = 0.0
) -> float:
    """Accuracy over the items that are `label`; `zero_division` where there are none.

    Args:
        y_true: The right labels.
        y_pred: The predicted labels, as many as `y_true`.
        label: The class to score.
        sample_weight: A weight for each item. Default: 1.
        zero_division: The value of a ratio that has nothing to divide by.

    Returns:
        The recall, from 0 to 1.

    Raises:
        InputError: The sequences differ in length or are not flat, or a weight is negative.

    Examples:
        >>> recall([1, 1], [1, 0], 1, sample_weight=[3, 1])
        0.75
    """
    true = _listed(y_true, "y_true")
    mask = map(eq, true, repeat(label))
    return masked_accuracy(true, y_pred, mask, sample_weight=sample_weight, zero_division=zero_division)


@_scores_one_label
def precision(
    y_true: Labels, y_pred: Labels, label: Any, *, sample_weight: Weights = None, zero_division: float = 0.0
) -> float:
    """Accuracy over the items predicted as `label`: recall with the sides swapped.

    Args:
        y_true: The right labels.
        y_pred: The predicted labels, as many as `y_true`.
        label: The class to score.
        sample_weight: A weight for each item. Default: 1.
        zero_division: The value of a ratio that has nothing to divide by.

    Returns:
        The precision, from 0 to 1.

    Raises:
        InputError: The sequences differ in length or are not flat, or a weight is negative.

    Examples:
        >>> precision([1, 0], [1, 1], 1)
        0.5
    """
    true, pred, weights = _aligned(y_true, y_pred, sample_weight)
    return recall(pred, true, label, sample_weight=weights, zero_division=zero_division)


@_scores_one_label
def fbeta(
    y_true: Labels,
    y_pred: Labels,
    label: Any,
    beta: float = 1.0,
    *,
    sample_weight: Weights = None,
    zero_division: float = 0.0,
) -> float:
    """The F-score of `label` that weighs recall `beta` times as much as precision.

    Args:
        y_true: The right labels.
        y_pred: The predicted labels, as many as `y_true`.
        label: The class to score.
        beta: How many times as much as precision recall weighs.
        sample_weight: A weight for each item. Default: 1.
        zero_division: The value of a ratio that has nothing to divide by.

    Returns:
        The F-score, from 0 to 1.

    Raises:
        InputError: The sequences differ in length or are not flat, or a weight is negative.

    Examples:
        >>> round(fbeta([1, 0], [1, 1], 1, beta=2), 3)
        0.833
    """
    if not 0 <= beta < math.inf:
        raise InputError(f"beta is {beta}.", "Use a finite beta from 0 up.")
    counts = _counts(*_aligned(y_true, y_pred, sample_weight))
    return counts.get(label, Counts()).fbeta(beta, zero_division)


@_scores_one_label
def f1(
    y_true: Labels, y_pred: Labels, label: Any, *, sample_weight: Weights = None, zero_division: float = 0.0
) -> float:
    """The harmonic mean of the precision and recall of `label`.

    Args:
        y_true: The right labels.
        y_pred: The predicted labels, as many as `y_true`.
        label: The class to score.
        sample_weight: A weight for each item. Default: 1.
        zero_division: The value of a ratio that has nothing to divide by.

    Returns:
        The F1, from 0 to 1.

    Raises:
        InputError: The sequences differ in length or are not flat, or a weight is negative.

    Examples:
        >>> f1("a a b".split(), "a b b".split(), "a")
        0.6666666666666666
    """
    return fbeta(y_true, y_pred, label, sample_weight=sample_weight, zero_division=zero_division)


def _counts(true: list[Any], pred: list[Any], weights: list[float] | None) -> dict[Any, Counts]:
    right = list(map(eq, true, pred))
    correct = _tally(compress(true, right), None if weights is None else compress(weights, right))
    gold, predicted = _tally(true, weights), _tally(pred, weights)
    return {
        label: Counts(correct.get(label, 0), predicted.get(label, 0), gold.get(label, 0))
        for label in _sorted([*gold, *predicted])
    }


def confusion_matrix(
    y_true: Labels, y_pred: Labels, *, sample_weight: Weights = None
) -> dict[Any, Counter[Any]]:
    """Count how often each label was predicted as each other.

    Args:
        y_true: The right labels.
        y_pred: The predicted labels, as many as `y_true`.
        sample_weight: A weight for each item. Default: 1.

    Returns:
        The counts as `matrix[true][predicted]`. Only cells that occur are stored, and the others read as 0.

    Raises:
        InputError: The sequences differ in length or are not flat, or a weight is negative.

    Examples:
        >>> matrix = confusion_matrix(["cat", "dog", "dog"], ["cat", "cat", "cat"])
        >>> matrix["dog"]["cat"], matrix["cat"]["dog"]
        (2, 0)
    """
    true, pred, weights = _aligned(y_true, y_pred, sample_weight)
    cells = _tally(zip(true, pred, strict=True), weights)
    matrix: dict[Any, Any] = {label: Counter() for label in _sorted([*true, *pred])}
    for row, column in _sorted(cells):
        matrix[row][column] = cells[row, column]
    return matrix


@dataclass(frozen=True, slots=True, repr=False)
class LabelReport:
    """Accuracy, and the scores of each class with their averages.

    Attributes:
        accuracy: The share of right labels.
        micro: The score over all items.
        macro: The plain mean of the types' rates.
        weighted: The mean of the types' rates, weighted by their support.
        per_type: The score of each type.
    """

    accuracy: float
    micro: Score
    macro: Rates
    weighted: Rates
    per_type: dict[Any, Score]

    def table(self, title: str = "") -> Table:
        """The report as a table."""
        sums: dict[str, Score | Rates] = {"micro": self.micro, "macro": self.macro, "weighted": self.weighted}
        rows = [[str(label), *score_cells(score)] for label, score in self.per_type.items()]
        rows += [[name, *score_cells(score)] for name, score in sums.items()]
        notes = [f"Accuracy: {percent(self.accuracy)}"]
        return Table(title, ("Label", *SCORE_COLUMNS), rows, totals=len(sums), notes=notes)

    def __repr__(self) -> str:
        return self.table().text()

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()


def report(
    y_true: Labels,
    y_pred: Labels,
    *,
    ignore: Collection[Any] = (),
    sample_weight: Weights = None,
    zero_division: float = 0.0,
) -> LabelReport:
    """Score every class at once.

    Args:
        y_true: The right labels.
        y_pred: The predicted labels, as many as `y_true`.
        ignore: Labels that count in the accuracy only, such as `O`.
        sample_weight: A weight for each item. Default: 1.
        zero_division: The value of a ratio that has nothing to divide by.

    Returns:
        A `LabelReport`, with the accuracy, each class's score and the averages.

    Raises:
        InputError: The sequences differ in length or are not flat, or a weight is negative.

    Examples:
        >>> report(["O", "PER", "PER"], ["O", "PER", "O"], ignore=["O"]).micro.recall
        0.5
    """
    counts = _counts(*_aligned(y_true, y_pred, sample_weight))
    everything = total(counts.values())
    ignored = [ignore] if isinstance(ignore, str) else ignore
    for label in ignored:
        counts.pop(label, None)
    scores = {label: count.score(zero_division) for label, count in counts.items()}
    return LabelReport(
        accuracy=everything.score(zero_division).recall,
        micro=total(counts.values()).score(zero_division),
        macro=average(scores.values(), zero_division=zero_division),
        weighted=average(scores.values(), weighted=True, zero_division=zero_division),
        per_type=scores,
    )
