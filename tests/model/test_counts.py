from dataclasses import replace

import numpy as np
import pytest

from nereval import Counts
from nereval.model.counts import counts_of, f1_of_arrays


def test_two_numerators_add_apart():
    counts = counts_of(1, 2, 4, 3) + Counts(1, 2, 4)
    score = counts.score()
    assert (score.tp, score.recall_tp, score.fp, score.fn) == (2, 4, 2, 4)
    assert (score.precision, score.recall, score.f1) == (0.5, 0.5, 0.5)
    assert score.counts == counts


def test_f_score_of_two_numerators():
    counts = counts_of(1, 2, 4, 3)
    assert (counts.f1, counts.fbeta(2)) == pytest.approx((0.6, 15 / 22))
    assert f1_of_arrays(*np.array([[1, 3, 2, 4], [0, 0, 0, 0], [0, 0, 2, 4]]).T).tolist() == [0.6, 0, 0]


def test_one_numerator_serves_both_rates():
    assert Counts(1, 2, 2) == counts_of(1, 2, 2, 1)
    assert replace(Counts(1, 2, 2), correct=2).recall == 1
    assert repr(Counts(1, 2, 2)) == "Counts(correct=1, predicted=2, gold=2)"
