"""Per-type counts straight from tag sequences, with NumPy doing the walking.

The rules are those of `nereval.tags`, asked once for each pair of neighbouring labels that occurs.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np

from nereval import tags
from nereval.model.counts import Counts


class _Entities(NamedTuple):
    """One side's entities: the positions of their first and last tags, and their types' numbers."""

    starts: Any
    lasts: Any
    types: Any


class TagArrays:
    """Two sides' sentences as arrays of label numbers, with an `O` around every sentence."""

    def __init__(self, gold: Sequence[Sequence[str]], pred: Sequence[Sequence[str]]) -> None:
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        numbers[tags.OUTSIDE]  # asking for it first makes `O` number 0
        breaks = np.cumsum([0, *map(len, gold)])
        self._sides = [
            np.insert(
                np.fromiter(map(numbers.__getitem__, chain.from_iterable(side)), np.int64, breaks[-1]),
                breaks,
                0,
            )
            for side in (gold, pred)
        ]
        self.labels = list(numbers)

    def counts(self, parsed: Sequence[tags.Tag], scheme: str | None) -> dict[str | None, Counts]:
        """The counts by type, given each label taken apart. With a scheme, invalid entities are discarded."""
        kinds = list(dict.fromkeys(tag.type for tag in parsed))
        type_numbers = np.array([kinds.index(tag.type) for tag in parsed])
        gold, pred = (_entities(codes, parsed, type_numbers, scheme) for codes in self._sides)
        _, in_gold, in_pred = np.intersect1d(
            gold.starts, pred.starts, assume_unique=True, return_indices=True
        )
        is_right = (gold.lasts[in_gold] == pred.lasts[in_pred]) & (gold.types[in_gold] == pred.types[in_pred])
        correct, predicted, support = (
            np.bincount(types, minlength=len(kinds)).tolist()
            for types in (gold.types[in_gold][is_right], pred.types, gold.types)
        )
        return {
            kind: Counts(correct[number], predicted[number], support[number])
            for number, kind in enumerate(kinds)
            if predicted[number] or support[number]
        }


def _entities(codes: Any, parsed: Sequence[tags.Tag], type_numbers: Any, scheme: str | None) -> _Entities:
    def holds(rule: Callable[[tags.Tag, tags.Tag], bool], positions: Any) -> Any:
        """For each position, whether a rule holds of its tag and the next."""
        pairs, where = np.unique(codes[positions] * len(parsed) + codes[positions + 1], return_inverse=True)
        neighbours = (divmod(pair, len(parsed)) for pair in pairs.tolist())
        return np.array([rule(parsed[first], parsed[second]) for first, second in neighbours], bool)[where]

    inside = np.flatnonzero(codes)
    continues = holds(tags.continues, inside - 1)
    is_continued = np.append(continues[1:], False)[: len(inside)]
    starts, lasts = inside[~continues], inside[~is_continued]
    if scheme is not None:
        valid = holds(partial(tags.opens, scheme), starts - 1) & holds(partial(tags.closes, scheme), lasts)
        starts, lasts = starts[valid], lasts[valid]
    return _Entities(starts, lasts, type_numbers[codes[starts]])
