"""Strict mode: only the entities that the scheme allows are counted."""

import warnings
from collections.abc import Collection
from typing import Any

from nereval.compat.seqeval._counts import Sentences, check_lengths, count_entities, count_tags
from nereval.compat.seqeval._rates import RATES, Scores, report, scores, warn_of_weights
from nereval.compat.seqeval.scheme import Entities, Token, auto_detect
from nereval.model.problems import listed

__all__ = [
    "check_consistent_length",
    "classification_report",
    "precision_recall_fscore_support",
    "unique_labels",
]


def unique_labels(
    y_true: Sentences, y_pred: Sentences, scheme: type[Token], suffix: bool = False
) -> list[str]:
    """The types of the valid entities on either side, in the order that per-type scores have."""
    return sorted(Entities([*y_true, *y_pred], scheme, suffix).unique_tags)


def check_consistent_length(y_true: Sentences, y_pred: Sentences) -> None:
    """Raise unless both sides are lists of lists, of the same lengths."""
    if not all(isinstance(sentence, list) for side in (y_true, y_pred) for sentence in side):
        raise TypeError("Pass a list of sentences, each a list of tags.")
    check_lengths(y_true, y_pred)


def precision_recall_fscore_support(
    y_true: Sentences,
    y_pred: Sentences,
    *,
    average: str | None = None,
    warn_for: Collection[str] = RATES,
    beta: float = 1.0,
    sample_weight: Any = None,
    zero_division: Any = "warn",
    scheme: Any = None,
    suffix: bool = False,
    **kwargs: Any,
) -> Scores:
    """The four scores by type, or their average. Without a scheme, gold's is detected.

    `entities_true` and `entities_pred` take a side that is already decoded, as `Entities`.
    """
    warn_of_weights(sample_weight)
    gold, pred = kwargs.pop("entities_true", None), kwargs.pop("entities_pred", None)
    if kwargs:
        warnings.warn(f"These arguments have no effect, here as in seqeval: {listed(kwargs)}.", stacklevel=2)
    if gold or pred:
        check_lengths(y_true, y_pred)
        counts = count_entities(
            gold or Entities(y_true, scheme or auto_detect(y_true, suffix), suffix),
            pred or Entities(y_pred, scheme or auto_detect(y_true, suffix), suffix),
        )
    else:
        counts = count_tags(y_true, y_pred, suffix, True, scheme)
    return scores(counts, average, zero_division, warn_for, beta)


def classification_report(
    y_true: Sentences,
    y_pred: Sentences,
    *,
    sample_weight: Any = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: Any = "warn",
    suffix: bool = False,
    scheme: Any = None,
) -> Any:
    """Precision, recall, F1 and support by type. Without a scheme, gold's is detected."""
    warn_of_weights(sample_weight)
    return report(count_tags(y_true, y_pred, suffix, True, scheme), digits, output_dict, zero_division)
