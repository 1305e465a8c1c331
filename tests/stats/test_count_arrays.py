"""Counts of many types are held as a sparse array, which changes no seeded result."""

import random

import numpy as np
import pytest
from scipy.sparse import csr_array

import nereval
from nereval.stats import count_arrays
from nereval.stats.count_arrays import distinct_rows


@pytest.mark.parametrize("size", [0, 1, 300])
def test_sparse_rows_sort_as_dense_ones(size):
    dense = np.random.default_rng(0).choice([0, 0, 0, 0, 1, 0.5, -1, -2], (size, 4))
    rows, copies = distinct_rows(csr_array(dense))
    expected_rows, expected_copies = distinct_rows(dense)
    assert rows.toarray().tolist() == expected_rows.tolist()
    assert copies.tolist() == expected_copies.tolist()


@pytest.mark.parametrize("seeds", [False, True])
def test_a_macro_comparison_is_the_same_on_sparse_counts(monkeypatch, seeds):
    rng = random.Random(0)
    gold = [(docid, start, start + 2, f"T{rng.randrange(30)}") for docid in range(40) for start in (0, 5)]

    def run():
        return [(*span[:3], span[3] if rng.random() < 0.7 else "T0") for span in gold]

    runs = {name: [run(), run()] if seeds else run() for name in "ab"}

    def numbers():
        result = nereval.compare(gold, runs, average="macro", seeds=seeds, trials=300)
        [pair] = result.pairs
        return [*result.runs[0].interval, *pair.interval, pair.p]

    dense = numbers()
    monkeypatch.setattr(count_arrays, "MOST_CELLS", 1000)
    assert numbers() == pytest.approx(dense, abs=1e-12)
