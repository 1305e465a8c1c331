import numpy as np
import pytest
from scipy import stats

from nereval.stats.resampling import Resampler, holm


def simulate(rng, gold, skill):
    correct = rng.binomial(gold, skill)
    return np.column_stack([correct, correct, correct + rng.poisson(0.4, len(gold)), gold]).astype(float)


def f1(units, rows, axis=-1):
    sums = units[rows.astype(int)].sum(axis=-2)
    return 2 * sums[..., 0] / (sums[..., 2] + sums[..., 3])


@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_scipy(seed):
    rng = np.random.default_rng(seed)
    gold = rng.poisson(1.5, 120)
    a, b = simulate(rng, gold, 0.7), simulate(rng, gold, 0.63)
    both, rows, ours = np.vstack([a, b]), np.arange(120), Resampler(20_000, 0)
    shared = {"vectorized": True, "n_resamples": 10_000, "random_state": 1}

    def gap(x, y, axis):
        return f1(both, x) - f1(both, y)

    expected = stats.permutation_test((rows, rows + 120), gap, permutation_type="samples", **shared)
    assert ours.p_value(a, b) == pytest.approx(expected.pvalue, abs=0.025)
    expected = stats.bootstrap((rows,), lambda x, axis: f1(a, x), method="percentile", **shared)
    assert ours.interval(a) == pytest.approx(tuple(expected.confidence_interval), abs=0.004)
    expected = stats.bootstrap((rows, rows + 120), gap, paired=True, method="percentile", **shared)
    assert ours.difference_interval(a, b) == pytest.approx(tuple(expected.confidence_interval), abs=0.005)


def test_equally_good_systems_differ_one_time_in_twenty():
    rng = np.random.default_rng(0)
    golds = rng.poisson(1.5, (1000, 150))
    called = [
        Resampler(400, n).p_value(simulate(rng, g, 0.7), simulate(rng, g, 0.7)) < 0.05
        for n, g in enumerate(golds)
    ]
    assert 0.03 < np.mean(called) < 0.07


def test_ties_are_hits():
    a = np.array([[1.0, 1, 1, 1], [0, 0, 1, 1]])
    assert Resampler(99, 0).p_value(a, a) == Resampler(99, 0).p_value(a, a[::-1]) == 1


def test_holm_never_falls():
    assert holm([0.04, 0.03, 0.6, 0.001]) == pytest.approx([0.09, 0.09, 0.6, 0.004])
