"""Precision, recall and F1 of plain tuples, as single numbers."""

from __future__ import annotations

from typing import Any

from nereval.formats.load import load
from nereval.inputs.gold import Gold
from nereval.measures.table import align
from nereval.model.counts import Counts, Score
from nereval.model.data import Data
from nereval.model.habits import HABITS, explains_average
from nereval.model.runtime import entry_point
from nereval.model.values import to_type
from nereval.options.settings import Settings
from nereval.prepare.target import Context

_gives_micro_only = explains_average(f"This gives the micro average. {HABITS['average']}")


@entry_point
def _score(measure: str, y_true: Any, y_pred: Any, kind: str | None, zero_division: float) -> Score:
    context = Context(Settings.of({}))
    gold = Gold.of(load(y_true, context.settings.reading("gold"), "y_true"), context)
    alignment = align(gold.read_runs({"y_pred": y_pred})["y_pred"], measure, context.settings)
    counts = alignment.counts if kind is None else alignment.by_type().get(to_type(kind), Counts())
    return counts.score(zero_division)


@_gives_micro_only
def precision_ner(
    y_true: Data, y_pred: Data, type: str | None = None, *, zero_division: float = 0.0
) -> float:
    """The share of predicted `(docid, start, end, type)` tuples that gold has. Ids are ignored.

    Args:
        y_true: The gold spans, as tuples or in any form that `score` takes.
        y_pred: The predicted spans.
        type: Score only the spans of this type. Default: all, as a micro average.
        zero_division: The value of a ratio that has nothing to divide by.

    Returns:
        The precision, from 0 to 1.

    Raises:
        InputError: An input cannot be read.

    Examples:
        >>> gold = [(0, 0, 3, "PER"), (0, 5, 9, "LOC")]
        >>> precision_ner(gold, gold[:1]), precision_ner(gold, gold[:1], "PER")
        (1.0, 1.0)
    """
    return _score("ner", y_true, y_pred, type, zero_division).precision


@_gives_micro_only
def recall_ner(y_true: Data, y_pred: Data, type: str | None = None, *, zero_division: float = 0.0) -> float:
    """The share of gold's `(docid, start, end, type)` tuples that were predicted. Ids are ignored.

    Args:
        y_true: The gold spans, as tuples or in any form that `score` takes.
        y_pred: The predicted spans.
        type: Score only the spans of this type. Default: all, as a micro average.
        zero_division: The value of a ratio that has nothing to divide by.

    Returns:
        The recall, from 0 to 1.

    Raises:
        InputError: An input cannot be read.

    Examples:
        >>> gold = [(0, 0, 3, "PER"), (0, 5, 9, "LOC")]
        >>> recall_ner(gold, gold[:1]), recall_ner(gold, gold[:1], "PER")
        (0.5, 1.0)
    """
    return _score("ner", y_true, y_pred, type, zero_division).recall


@_gives_micro_only
def f1_ner(y_true: Data, y_pred: Data, type: str | None = None, *, zero_division: float = 0.0) -> float:
    """The harmonic mean of `precision_ner` and `recall_ner`.

    Args:
        y_true: The gold spans, as tuples or in any form that `score` takes.
        y_pred: The predicted spans.
        type: Score only the spans of this type. Default: all, as a micro average.
        zero_division: The value of a ratio that has nothing to divide by.

    Returns:
        The F1, from 0 to 1.

    Raises:
        InputError: An input cannot be read.

    Examples:
        >>> gold = [(0, 0, 3, "PER"), (0, 5, 9, "LOC")]
        >>> f1_ner(gold, gold[:1]), f1_ner(gold, gold[:1], "PER")
        (0.6666666666666666, 1.0)
    """
    return _score("ner", y_true, y_pred, type, zero_division).f1


@_gives_micro_only
def precision_nerd(
    y_true: Data, y_pred: Data, type: str | None = None, *, zero_division: float = 0.0
) -> float:
    """The share of predicted `(docid, start, end, type, entity_id)` tuples that gold has.

    Args:
        y_true: The gold spans, as tuples or in any form that `score` takes.
        y_pred: The predicted spans.
        type: Score only the spans of this type. Default: all, as a micro average.
        zero_division: The value of a ratio that has nothing to divide by.

    Returns:
        The precision, from 0 to 1.

    Raises:
        InputError: An input cannot be read.

    Examples:
        >>> gold = [(0, 0, 3, "PER", "Q1"), (0, 5, 9, "LOC", "Q2")]
        >>> precision_nerd(gold, gold[:1]), precision_nerd(gold, gold[:1], "PER")
        (1.0, 1.0)
    """
    return _score("nerd", y_true, y_pred, type, zero_division).precision


@_gives_micro_only
def recall_nerd(y_true: Data, y_pred: Data, type: str | None = None, *, zero_division: float = 0.0) -> float:
    """The share of gold's `(docid, start, end, type, entity_id)` tuples that were predicted.

    Args:
        y_true: The gold spans, as tuples or in any form that `score` takes.
        y_pred: The predicted spans.
        type: Score only the spans of this type. Default: all, as a micro average.
        zero_division: The value of a ratio that has nothing to divide by.

    Returns:
        The recall, from 0 to 1.

    Raises:
        InputError: An input cannot be read.

    Examples:
        >>> gold = [(0, 0, 3, "PER", "Q1"), (0, 5, 9, "LOC", "Q2")]
        >>> recall_nerd(gold, gold[:1]), recall_nerd(gold, gold[:1], "PER")
        (0.5, 1.0)
    """
    return _score("nerd", y_true, y_pred, type, zero_division).recall


@_gives_micro_only
def f1_nerd(y_true: Data, y_pred: Data, type: str | None = None, *, zero_division: float = 0.0) -> float:
    """The harmonic mean of `precision_nerd` and `recall_nerd`.

    Args:
        y_true: The gold spans, as tuples or in any form that `score` takes.
        y_pred: The predicted spans.
        type: Score only the spans of this type. Default: all, as a micro average.
        zero_division: The value of a ratio that has nothing to divide by.

    Returns:
        The F1, from 0 to 1.

    Raises:
        InputError: An input cannot be read.

    Examples:
        >>> gold = [(0, 0, 3, "PER", "Q1"), (0, 5, 9, "LOC", "Q2")]
        >>> f1_nerd(gold, gold[:1]), f1_nerd(gold, gold[:1], "PER")
        (0.6666666666666666, 1.0)
    """
    return _score("nerd", y_true, y_pred, type, zero_division).f1
