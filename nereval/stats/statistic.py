"""The F1 that runs are ranked by, as a function of summed counts, so that it can be resampled."""

from collections.abc import Callable

import numpy as np

from nereval.model.counts import f1_of_arrays
from nereval.stats.count_arrays import COUNTS_PER_TYPE, Floats

Statistic = Callable[[Floats], Floats]
"""From rows of summed counts to an F1 for each. A row has four counts, or four for each type."""


def micro_f1(sums: Floats) -> Floats:
    f1: Floats = f1_of_arrays(*sums.T)
    return f1


def recall(sums: Floats) -> Floats:
    """For a slice that only gold's items are in."""
    _, recalled, _, gold = sums.T
    rates: Floats = recalled / np.where(gold == 0, 1, gold)
    return rates


def _by_type(sums: Floats) -> Floats:
    """Four arrays, each with a row a sample and a column a type."""
    return np.moveaxis(sums.reshape(len(sums), -1, COUNTS_PER_TYPE), 2, 0)


def macro_f1(sums: Floats) -> Floats:
    """The mean F1 of the types that a sample has on either side."""
    correct, recalled, predicted, gold = _by_type(sums)
    types = (predicted + gold > 0).sum(axis=1)
    f1: Floats = f1_of_arrays(correct, recalled, predicted, gold).sum(axis=1) / types.clip(min=1)
    return f1


def macro_f1_of_rates(sums: Floats) -> Floats:
    """The F1 of mean precision and mean recall, for a measure whose sides each keep their own types."""
    correct, recalled, predicted, gold = _by_type(sums)
    precisions = (correct / np.where(predicted == 0, 1, predicted)).sum(axis=1)
    recalls = (recalled / np.where(gold == 0, 1, gold)).sum(axis=1)
    f1: Floats = f1_of_arrays(precisions, recalls, (predicted > 0).sum(axis=1), (gold > 0).sum(axis=1))
    return f1
