"""The bootstrap interval of the mean F1 over pairs of annotators, by documents."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nereval.model.counts import f1_of_arrays
from nereval.stats.count_arrays import COUNTS_PER_TYPE, Floats, Integers
from nereval.stats.resampling import Resampler, middle_95


class PairCounts(NamedTuple):
    """The documents in which either of two annotators has a span."""

    documents: Integers
    """Their numbers among all documents."""
    counts: Floats
    """A row for each."""


def mean_f1_interval(pairs: Sequence[PairCounts], size: int, draw: Resampler) -> tuple[float, float] | None:
    """`size` is the number of all documents. A pair with no span in a resample is left out of its mean."""
    rng = np.random.default_rng(draw.seed)
    grouped, copies = _by_equal_documents(pairs, size, rng)
    stacks = list(_stacked(grouped, len(copies)))
    means = []
    for trials in draw.blocks(len(copies)):
        # A row for each group of documents, and a column for each resample.
        times = np.ascontiguousarray(rng.multinomial(size, copies / size, size=trials).T, dtype=float)
        total = np.zeros(trials)
        present = np.zeros(trials)
        for documents, counts in stacks:
            correct, recalled, predicted, gold = np.moveaxis(counts @ times[documents], 1, 0)
            total += f1_of_arrays(correct, recalled, predicted, gold).sum(axis=0)
            present += (predicted + gold > 0).sum(axis=0)
        means.append(total[present > 0] / present[present > 0])
    found = np.concatenate(means)
    return middle_95(found) if len(found) else None


def _by_equal_documents(
    pairs: Sequence[PairCounts], size: int, rng: np.random.Generator
) -> tuple[list[PairCounts], Integers]:
    """The pairs over groups of documents that have the same counts under every pair, and each group's size.

    A group's documents are drawn together. A randomly weighted sum of its counts tells a document's group.
    """
    weighted = np.zeros(size)
    for pair in pairs:
        weighted[pair.documents] += (pair.counts * rng.random(COUNTS_PER_TYPE)).sum(axis=1)
    _, firsts, groups, sizes = np.unique(weighted, return_index=True, return_inverse=True, return_counts=True)
    grouped = []
    for pair in pairs:
        is_first = firsts[groups[pair.documents]] == pair.documents
        grouped.append(PairCounts(groups[pair.documents[is_first]], pair.counts[is_first]))
    return grouped, sizes


def _stacked(pairs: Sequence[PairCounts], most_rows: int) -> Iterator[tuple[Integers, Floats]]:
    """Pairs with equally many documents as one array, so that a crowd's many pairs take few steps.

    The documents are indexed by pair and document, and the counts by pair, count and document.
    """
    by_length = defaultdict(list)
    for pair in pairs:
        if len(pair.documents):
            by_length[len(pair.documents)].append(pair)
    for length, alike in by_length.items():
        step = max(1, most_rows // max(length, COUNTS_PER_TYPE))
        for first in range(0, len(alike), step):
            stack = alike[first : first + step]
            yield np.array([pair.documents for pair in stack]), np.array([pair.counts.T for pair in stack])
