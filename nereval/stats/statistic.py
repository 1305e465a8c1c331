"""The F1 that runs are ranked by, as a function of summed counts, so that it can be resampled."""

from collections.abc import Callable
from typing import Any

import numpy as np

from nereval.model.counts import f1_of_arrays

Statistic = Callable[[Any], Any]
"""From rows of summed counts to an F1 for each. A row has four counts, or four for each type."""


def micro_f1(sums: Any) -> Any:
    return f1_of_arrays(*sums.T)


def _by_type(sums: Any) -> Any:
    """Four arrays, each with a row a sample and a column a type."""
    return np.moveaxis(sums.reshape(len(sums), -1, 4), 2, 0)


def macro_f1(sums: Any) -> Any:
    """The mean F1 of the types that a sample has on either side."""
    correct, recalled, predicted, gold = _by_type(sums)
    types = (predicted + gold > 0).sum(axis=1)
    return f1_of_arrays(correct, recalled, predicted, gold).sum(axis=1) / types.clip(min=1)


def macro_f1_of_rates(sums: Any) -> Any:
    """The F1 of mean precision and mean recall, for a measure whose sides each keep their own types."""
    correct, recalled, predicted, gold = _by_type(sums)
    precisions, recalls = [
        (part / (size + (size == 0))).sum(axis=1) for part, size in ((correct, predicted), (recalled, gold))
    ]
    return f1_of_arrays(precisions, recalls, (predicted > 0).sum(axis=1), (gold > 0).sum(axis=1))
