"""Precision, recall and F1 of plain tuples, as single numbers."""

from typing import Any

from nereval.formats.load import load
from nereval.inputs.gold import Gold
from nereval.measures.table import align
from nereval.model.counts import Counts, Score
from nereval.model.runtime import entry_point
from nereval.model.values import to_type
from nereval.options.settings import Settings
from nereval.prepare.target import Context


@entry_point
def _score(measure: str, y_true: Any, y_pred: Any, kind: str | None, zero_division: float) -> Score:
    context = Context(Settings.of({}))
    gold = Gold.of(load(y_true, context.settings.reading("gold"), "y_true"), context)
    alignment = align(gold.read_runs({"y_pred": y_pred})["y_pred"], measure, context.settings)
    counts = alignment.counts if kind is None else alignment.by_type().get(to_type(kind), Counts())
    return counts.score(zero_division)


def precision_ner(y_true: Any, y_pred: Any, type: str | None = None, *, zero_division: float = 0.0) -> float:
    """The share of predicted `(docid, start, end, type)` tuples that gold has. Ids are ignored.

    >>> precision_ner([(0, 0, 3, "PER")], [(0, 0, 3, "PER"), (0, 5, 9, "LOC")])
    0.5
    >>> precision_ner([(0, 0, 3, "PER")], [(0, 0, 3, "PER")], "ORG")
    0.0
    """
    return _score("ner", y_true, y_pred, type, zero_division).precision


def recall_ner(y_true: Any, y_pred: Any, type: str | None = None, *, zero_division: float = 0.0) -> float:
    """The share of gold's `(docid, start, end, type)` tuples that were predicted."""
    return _score("ner", y_true, y_pred, type, zero_division).recall


def f1_ner(y_true: Any, y_pred: Any, type: str | None = None, *, zero_division: float = 0.0) -> float:
    """The harmonic mean of `precision_ner` and `recall_ner`."""
    return _score("ner", y_true, y_pred, type, zero_division).f1


def precision_nerd(y_true: Any, y_pred: Any, type: str | None = None, *, zero_division: float = 0.0) -> float:
    """The share of predicted `(docid, start, end, type, entity_id)` tuples that gold has.

    >>> precision_nerd([(0, 0, 3, "PER", "Q1")], [(0, 0, 3, "PER", "Q2")])
    0.0
    """
    return _score("nerd", y_true, y_pred, type, zero_division).precision


def recall_nerd(y_true: Any, y_pred: Any, type: str | None = None, *, zero_division: float = 0.0) -> float:
    """The share of gold's `(docid, start, end, type, entity_id)` tuples that were predicted."""
    return _score("nerd", y_true, y_pred, type, zero_division).recall


def f1_nerd(y_true: Any, y_pred: Any, type: str | None = None, *, zero_division: float = 0.0) -> float:
    """The harmonic mean of `precision_nerd` and `recall_nerd`."""
    return _score("nerd", y_true, y_pred, type, zero_division).f1
