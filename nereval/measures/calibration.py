"""Whether a run's confidence can be trusted."""

import math
from bisect import bisect_left
from collections import Counter

from nereval.measures import ranking
from nereval.measures.alignment import Alignment
from nereval.measures.scores import Calibration, ConfidenceBin
from nereval.model.counts import ratio

_BINS = 10
_EDGES = [step / _BINS for step in range(_BINS + 1)]


def calibration_of(alignment: Alignment) -> Calibration | None:
    """None if no prediction has a score. Those without one are in no bin."""
    right, wrong = ranking.items_by_score(alignment)
    del right[ranking.NO_SCORE], wrong[ranking.NO_SCORE]
    size = right.total() + wrong.total()
    if not size:
        return None

    scores_by_bin: list[list[float]] = [[] for _ in range(_BINS)]
    for score in right | wrong:
        # A score on an edge belongs to the bin below it, as in scikit-learn.
        scores_by_bin[max(bisect_left(_EDGES, score) - 1, 0)].append(score)
    bins = [_bin(index, scores, right, wrong) for index, scores in enumerate(scores_by_bin)]
    gaps = (one.count * abs(one.gap) for one in bins if one.gap is not None)
    squared_errors = (right[score] * (1 - score) ** 2 + wrong[score] * score**2 for score in right | wrong)
    return Calibration(
        ece=math.fsum(gaps) / size,
        brier=math.fsum(squared_errors) / size,
        average_precision=_average_precision(alignment),
        bins=bins,
    )


def _bin(index: int, scores: list[float], right: Counter[float], wrong: Counter[float]) -> ConfidenceBin:
    low, high = _EDGES[index], _EDGES[index + 1]
    if not scores:
        return ConfidenceBin(low=low, high=high, count=0, confidence=None, precision=None)
    count = sum(right[score] + wrong[score] for score in scores)
    confidence = math.fsum(score * (right[score] + wrong[score]) for score in scores) / count
    precision = sum(right[score] for score in scores) / count
    return ConfidenceBin(low=low, high=high, count=count, confidence=confidence, precision=precision)


def _average_precision(alignment: Alignment) -> float:
    """The sum of each threshold's precision times its gain in recall, over all of gold."""
    terms = []
    found_before = 0.0
    for _, counts in ranking.sweep(alignment):
        terms.append(counts.precision * (counts.correct - found_before))
        found_before = counts.correct
    return ratio(math.fsum(terms), alignment.counts.gold, 0.0)
