"""The bootstrap interval of the mean F1 over pairs of annotators, by documents."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nereval.stats.resampling import Resampler, Units, middle_95
from nereval.stats.statistic import micro_f1


def mean_f1_interval(
    pairs: Sequence[tuple[Any, Units]], size: int, draw: Resampler
) -> tuple[float, float] | None:
    """Each pair is its documents' numbers among `size`, and their counts. Most pairs of a crowd share few.

    A pair that has no span in a resample is left out of its mean.
    """
    rng = np.random.default_rng(draw.seed)
    # Documents with the same counts under every pair are drawn together. A random weighted sum finds them.
    weighted = np.zeros(size)
    for documents, counts in pairs:
        weighted[documents] += (counts * rng.random(4)).sum(axis=1)
    _, firsts, groups, sizes = np.unique(weighted, return_index=True, return_inverse=True, return_counts=True)
    leads = [(documents, counts, firsts[groups[documents]] == documents) for documents, counts in pairs]
    distinct = [(groups[documents[kept]], counts[kept]) for documents, counts, kept in leads]
    means = []
    for trials in draw.blocks(len(sizes)):
        times = rng.multinomial(size, sizes / size, size=trials).astype(float)
        total, present = np.zeros((2, len(times)))
        for columns, counts in distinct:
            sums = times[:, columns] @ counts
            total += micro_f1(sums)
            present += sums[:, 2:].any(axis=1)
        means.append(total[present > 0] / present[present > 0])
    found = np.concatenate(means)
    return middle_95(found) if len(found) else None
