import dataclasses
import pickle
from dataclasses import replace

import numpy as np
import pytest

from nereval import Counts, Span
from nereval.model.span import trusted_span


def test_values_are_normalised():
    assert Span(7, "12", 13.0, " Socie\u0301te\u0301 ", np.int64(5)) == Span("7", 12, 13, "Société", "5")


def test_equality_looks_at_six_fields():
    assert len({Span("d", 0, 3, score=0.5, votes=2, text="Ada", annotator="a"), Span("d", 0, 3)}) == 1
    assert (
        Span("d", 0, 9, fragments=[(5, 9), (0, 3)]) != Span("d", 0, 9) == Span("d", 0, 9, fragments=[(0, 9)])
    )


@pytest.mark.parametrize(
    "values",
    [
        ("d", 3, 3),
        ("d", -1, 3),
        ("d", 0, 12.5),
        ("d", True, 3),
        ("d", 0, "1.000"),
        ("1.45719E+18", 0, 3),
        (1.45719e18, 0, 3),
        ("1457190000000000000.0", 0, 3),
        (None, 0, 3),
        ("", 0, 3),
        ("d", 0, float("nan")),
    ],
)
def test_bad_values_are_refused(values):
    with pytest.raises(ValueError, match=r"docid|start|end"):
        Span(*values)


def test_a_trusted_span_is_a_real_one():
    span = replace(trusted_span("d", 0, 3, score=0.5), type="PER")
    assert type(span) is Span
    assert pickle.loads(pickle.dumps(span)) == span == Span("d", 0, 3, "PER")
    with pytest.raises(dataclasses.FrozenInstanceError):
        span.start = 1


def test_counts_add():
    assert sum([Counts(1, 2, 4), Counts(1, 2, 0)]) == Counts(2, 4, 4)
    assert (Counts().f1, Counts().score(1).precision) == (0, 1)
