from dataclasses import astuple

import numpy as np
import pytest
from sklearn import metrics

from nereval import InputError, labels


@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    names = np.array(["a", "b", "c", "d"]) if seed % 2 else np.arange(4)
    true, pred = rng.choice(names[:3], 40), rng.choice(names[1:], 40)
    zero = seed % 4 // 2
    weighed = {"sample_weight": rng.random(40) if seed % 3 else None}
    options = weighed | {"zero_division": zero}
    assert labels.accuracy(true, pred, **weighed) == pytest.approx(
        metrics.accuracy_score(true, pred, **weighed)
    )
    expected = metrics.precision_recall_fscore_support(true, pred, **options)
    halves = metrics.fbeta_score(true, pred, beta=0.5, average=None, **options)
    report = labels.report(true, pred, **options)
    for index, name in enumerate(names):
        found = [rate(true, pred, name, **options) for rate in (labels.precision, labels.recall, labels.f1)]
        assert found == pytest.approx([column[index] for column in expected[:3]])
        assert list(astuple(report.per_type[name])[4:]) == pytest.approx(found)
        assert labels.fbeta(true, pred, name, 0.5, **options) == pytest.approx(halves[index])
    for average in ("micro", "macro", "weighted"):
        expected = metrics.precision_recall_fscore_support(true, pred, average=average, **options)
        assert astuple(getattr(report, average))[-3:] == pytest.approx(expected[:3])
    matrix = labels.confusion_matrix(true, pred, **weighed)
    assert np.allclose(
        [[matrix[a][b] for b in names] for a in names], metrics.confusion_matrix(true, pred, **weighed)
    )


def test_many_classes_need_no_matrix():
    true = np.arange(100_000)
    report = labels.report(true, np.where(true % 4, true, -1))
    assert (report.accuracy, len(report.per_type)) == (0.75, 100_001)


def test_labels_of_any_kind():
    assert labels.report([None, ("a", 1), 2], [None, ("a", 1), "2"]).accuracy == 2 / 3


@pytest.mark.parametrize(
    ("true", "pred", "weights", "cause"),
    [
        ([1, 2], [1], None, "2 items"),
        ([1], [1], [1, 2], "sample_weight"),
        ([1], [1], [-1], "negative"),
        ([[1]], [[1]], None, "lists"),
        (np.eye(2), np.eye(2), None, "flat"),
        ([float("nan")], [1.0], None, "NaN"),
        (["1"], [1], None, "strings"),
    ],
)
def test_bad_arguments_are_refused(true, pred, weights, cause):
    with pytest.raises(InputError, match=cause):
        labels.accuracy(true, pred, sample_weight=weights)
