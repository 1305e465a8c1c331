"""Per-type counts straight from tag sequences, with NumPy doing the walking.

The rules are those of `nereval.tags`, asked once for each pair of neighbouring labels that occurs.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, count
from typing import Any

import numpy as np

from nereval import tags
from nereval.model.counts import Counts


class TagArrays:
    """Two sides' sentences as arrays of label numbers, with an `O` around every sentence."""

    def __init__(self, gold: Sequence[Sequence[str]], pred: Sequence[Sequence[str]]) -> None:
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        numbers[tags.OUTSIDE]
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
        kind_of = np.array([kinds.index(tag.type) for tag in parsed])
        found = []
        for codes in self._sides:
            inside = np.flatnonzero(codes)

            def ask(rule: Callable[[tags.Tag, tags.Tag], bool], first: Any, codes: Any = codes) -> Any:
                pairs, where = np.unique(codes[first] * len(parsed) + codes[first + 1], return_inverse=True)
                return np.array(
                    [rule(*(parsed[n] for n in divmod(p, len(parsed)))) for p in pairs.tolist()], bool
                )[where]

            joined = ask(tags.continues, inside - 1)
            starts, lasts = inside[~joined], inside[~np.append(joined[1:], False)[: len(inside)]]
            if scheme is not None:
                valid = ask(lambda a, b: tags.opens(scheme, a, b), starts - 1) & ask(
                    lambda a, b: tags.closes(scheme, a, b), lasts
                )
                starts, lasts = starts[valid], lasts[valid]
            found.append((starts, lasts, kind_of[codes[starts]]))
        (gold_starts, gold_lasts, gold), (pred_starts, pred_lasts, pred) = found
        _, in_gold, in_pred = np.intersect1d(
            gold_starts, pred_starts, assume_unique=True, return_indices=True
        )
        correct = gold[in_gold][
            (gold_lasts[in_gold] == pred_lasts[in_pred]) & (gold[in_gold] == pred[in_pred])
        ]
        columns = zip(
            *(np.bincount(side, minlength=len(kinds)).tolist() for side in (correct, pred, gold)), strict=True
        )
        return {kind: Counts(*sizes) for kind, sizes in zip(kinds, columns, strict=True) if any(sizes)}
