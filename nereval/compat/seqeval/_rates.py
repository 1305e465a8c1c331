"""From counts by type to seqeval's rates, averages and report."""

import math
import sys
import warnings
from collections.abc import Collection
from functools import cache
from typing import Any

import numpy as np

from nereval.compat.seqeval.reporters import DictReporter, StringReporter
from nereval.model.counts import Counts, ratio, total
from nereval.model.problems import InputError, brief, choice

Scores = tuple[Any, Any, Any, Any]
"""Precision, recall, F-score and support: numbers, or arrays with one for each type."""
RATES = ("precision", "recall", "f-score")
_AVERAGES = ("micro", "macro", "weighted")


class UndefinedMetricWarning(UserWarning):
    """A rate was 0/0, and `zero_division` was left at "warn"."""


@cache
def _warning_that_is_also(other: type) -> type[Warning]:
    return type(UndefinedMetricWarning.__name__, (UndefinedMetricWarning, other), {})


def _warn_if_undefined(counts: Counts, warn_for: Collection[str]) -> None:
    sizes = counts.predicted, counts.gold, counts.predicted + counts.gold
    if any(rate in warn_for and not size for rate, size in zip(RATES, sizes, strict=True)):
        # seqeval warns with scikit-learn's class. A program that filters on that class has imported it.
        sklearn = sys.modules.get("sklearn.exceptions")
        warnings.warn(
            "A rate is 0/0 and was set to 0.0; zero_division chooses its value.",
            _warning_that_is_also(sklearn.UndefinedMetricWarning) if sklearn else UndefinedMetricWarning,
            stacklevel=5,
        )


def _rates(counts: Counts, zero_division: Any, warn_for: Collection[str], beta: float) -> Scores:
    if zero_division == "warn":
        _warn_if_undefined(counts, warn_for)
    score = counts.score(0.0 if zero_division == "warn" else float(zero_division))
    precision, recall = score.precision, score.recall
    # Going through the two rates, as seqeval does, makes the last digit round in the same way.
    fscore = ratio((1 + beta**2) * precision * recall, beta**2 * precision + recall)
    return precision, recall, recall if math.isinf(beta) else fscore, int(counts.gold)


def warn_of_weights(sample_weight: Any) -> None:
    """Say that weights were given in vain."""
    if sample_weight is not None:
        warnings.warn("sample_weight has no effect, here as in seqeval.", stacklevel=3)


def scores(
    counts: dict[str, Counts],
    average: str | None,
    zero_division: Any,
    warn_for: Collection[str] = RATES,
    beta: float = 1.0,
) -> Scores:
    """The rates for each type, or an average of them."""
    if average is not None:
        choice("average", average, dict.fromkeys(_AVERAGES))
    choice("zero_division", str(zero_division), dict.fromkeys(("warn", "0", "1", "0.0", "1.0")))
    if not beta >= 0:
        raise InputError(f"beta is {brief(beta)}.", "Pass 0 or more.")
    everything = total(counts.values())
    has_nothing_to_average = not everything.gold if average == "weighted" else not counts
    if average == "micro" or (average and has_nothing_to_average):
        return _rates(everything, zero_division, warn_for, beta)
    rows = np.array([_rates(count, zero_division, warn_for, beta) for count in counts.values()])
    precision, recall, fscore, support = np.ascontiguousarray(rows.reshape(-1, 4).T)
    if average is None:
        return precision, recall, fscore, support.astype(int)
    weights = support if average == "weighted" else None

    def mean(rates: Any) -> float:
        return float(np.average(rates, weights=weights))

    return mean(precision), mean(recall), mean(fscore), int(everything.gold)


def report(counts: dict[str, Counts], digits: int, output_dict: bool, zero_division: Any) -> Any:
    """A row for each type and each average, as text or as a dict."""
    types = {kind: scores({kind: count}, "micro", zero_division) for kind, count in counts.items()}
    averages = {f"{average} avg": scores(counts, average, zero_division) for average in _AVERAGES}
    width = max(digits, *map(len, types | averages))
    reporter = DictReporter() if output_dict else StringReporter(width=width, digits=digits)
    for rows in (types, averages):
        for name, row in rows.items():
            reporter.write(name, *row)
        reporter.write_blank()
    return reporter.report()
