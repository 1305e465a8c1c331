"""Calibration, and the ranks of candidates."""

import random

import pytest

import nereval
from tests.helpers import library, notices


def spans(scores):
    return [
        {"docid": docid, "start": 0, "end": 3, "type": "PER", "score": score}
        for docid, score in enumerate(scores)
    ]


def calibrated(scores, right, **options):
    gold = [(docid, 0, 3, "PER") for docid in right]
    return nereval.score(gold, spans(scores), calibration=True, **options)


@pytest.mark.parametrize("digits", [1, 2, 9])
def test_against_scikit_learn(digits):
    metrics, curves = library("sklearn.metrics"), library("sklearn.calibration")
    rng = random.Random(digits)
    scores = [round(rng.random(), digits) for _ in range(500)]
    is_right = [rng.random() < score**2 for score in scores]
    never_predicted = range(500, 540)
    found = calibrated(scores, [*(d for d in range(500) if is_right[d]), *never_predicted])["ner"].calibration

    precision, confidence = curves.calibration_curve(is_right, scores, n_bins=10)
    assert [own.precision for own in found.bins] == pytest.approx(precision)
    assert [own.confidence for own in found.bins] == pytest.approx(confidence)
    sizes = [own.count for own in found.bins]
    assert sum(sizes) == 500
    assert found.ece == pytest.approx(abs(precision - confidence) @ sizes / 500)
    assert found.brier == pytest.approx(metrics.brier_score_loss(is_right, scores))
    # scikit-learn's recall is over the predictions, and so knows nothing of gold that was never predicted.
    recall = sum(is_right) / (sum(is_right) + len(never_predicted))
    assert found.average_precision == pytest.approx(
        metrics.average_precision_score(is_right, scores) * recall
    )


def test_edges_and_empty_bins():
    bins = calibrated([0, 0.1, 0.3, 1], [3])["ner"].calibration.bins
    assert [own.count for own in bins] == [2, 0, 1, 0, 0, 0, 0, 0, 0, 1]
    assert dict(bins[1]) == {"low": 0.1, "high": 0.2, "count": 0, "confidence": None, "precision": None}


@pytest.mark.parametrize("least", [None, 0.5])
def test_a_prediction_without_a_score_is_named(least):
    report = calibrated([None, 0.75, 0.75], [0, 1], min_score=least)
    found = report["ner"].calibration
    assert (found.ece, found.average_precision) == pytest.approx((0.25, 2 / 3))
    assert notices(report)["missing-score"] == 1


def test_an_item_has_the_best_score_of_its_spans():
    pred = [
        {"docid": "d", "start": start, "end": start + 3, "entity_id": "Q1", "score": score}
        for start, score in [(0, 0.25), (5, 0.75)]
    ]
    assert (
        nereval.score(pred[:1], pred, measures="entity", calibration=True)["entity"].calibration.ece == 0.25
    )


@pytest.mark.parametrize(
    ("scores", "options", "message"),
    [
        ([0.5, 1.5], {}, "from 0 to 1, and one is 1.5"),
        ([-0.1], {}, "from 0 to 1"),
        ([None], {}, "calibration.* needs scores"),
        ([0.5], {"measures": "overlap"}, "calibration.* needs an exact measure"),
        ([0.5], {"merge_adjacent": True}, "instead of .*calibration"),
    ],
)
def test_what_cannot_be_calibrated(scores, options, message):
    with pytest.raises(nereval.InputError, match=message):
        calibrated(scores, [0], **options)


def test_the_csv_has_the_statistics_and_the_bins():
    table = calibrated([0.75, 0.75], [0]).records()
    rows = {(row[1], row[2]): dict(zip(table.columns, row, strict=True)) for row in table.rows}
    assert rows["calibration", "ece"]["value"] == 0.25
    assert [rows["confidence bin", 8][key] for key in ("count", "confidence", "precision")] == [2, 0.75, 0.5]


@pytest.mark.parametrize("sweep", [False, True])
def test_the_reliability_diagram(sweep):
    library("matplotlib")
    figure = nereval.plot(calibrated([0.25, 0.75, 0.75], [1], sweep=sweep))
    *curves, diagram, sizes = figure.axes
    assert len(curves) == sweep
    assert diagram.lines[-1].get_xydata().tolist() == [[25, 0], [75, 50]]
    assert [bar.get_height() for bar in sizes.patches] == [1, 2]


def linked(docid, entity_id, *candidates):
    return {"docid": docid, "start": 0, "end": 3, "entity_id": entity_id, "candidates": candidates or None}


def test_ranks_over_all_gold_and_over_what_was_found():
    gold = [*(linked(docid, "Q1") for docid in "abcde"), linked("f", "NIL")]
    pred = [
        linked("a", "Q1"),
        linked("b", "Q2", "Q2", "Q3", "Q4", "Q1"),
        linked("c", "Q2"),
        linked("d", "NIL"),
    ]
    report = nereval.score(gold, pred, at=[1, 2])
    assert report.to_dict()["candidates"] == {
        "recall_at": {"1": 0.2, "2": 0.2},
        "support": 5,
        "mrr": 1.25 / 5,
        "found": {"recall_at": {"1": 0.25, "2": 0.25}, "support": 4, "mrr": 1.25 / 4},
    }
    assert [row[-1] for row in report.records().rows if row[2] == "mrr"] == [1.25 / 5, 1.25 / 4]


def test_ranks_where_nothing_was_found():
    found = nereval.score([linked("a", "Q1")], [linked("b", "Q1")], at=1).candidates.found
    assert (found.support, found.mrr) == (0, 0)
