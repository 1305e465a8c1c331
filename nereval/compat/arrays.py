"""Labels and predicted ids, from the arrays, tensors and lists that a model or a `Trainer` gives."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from nereval.model.problems import InputError, brief
from nereval.tags import MASKED

_SHAPES = "Pass labels as (sentences, tokens), and predictions likewise or as (sentences, tokens, labels)."


def _depth(values: Any) -> int:
    """How many levels of arrays or lists there are."""
    if hasattr(values, "ndim") and getattr(values, "dtype", None) != "O":
        return int(values.ndim)
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        return 0
    deepest = 0
    for item in values:
        depth = _depth(item)
        # An empty list does not show how deep its neighbours are.
        if depth == 0 or len(item):
            return 1 + depth
        deepest = depth
    return 1 + deepest


def _first_output(outputs: Any) -> Any:
    """A model that returns more than its logits has them first."""
    while isinstance(outputs, tuple) and outputs and _depth(outputs[0]) >= 2:
        outputs = outputs[0]
    return outputs


def _ids(row: Any, name_count: int) -> list[Any]:
    """A sentence's ids, from its ids or its logits."""
    depth = _depth(row)
    if depth not in (1, 2):
        raise InputError(f"{brief(row)} is not a sentence's ids or logits.", _SHAPES)
    if depth == 2 and getattr(row, "ndim", 0) == 2:
        row = _argmax(row, name_count)
    elif depth == 2:
        row = [_argmax(np.array(plain(token)), name_count) for token in row]
    ids = list(plain(row))
    if any(isinstance(value, float) and not value.is_integer() for value in ids):
        raise InputError(f"{brief(ids)} are not ids.", _SHAPES)
    # A row of floats would be read as the offsets of a span.
    return [int(value) if isinstance(value, float) else value for value in ids]


def _argmax(logits: Any, name_count: int) -> Any:
    if logits.shape[-1] < 2:
        raise InputError(
            "the logits have only one column, so every token would get the first label.", _SHAPES
        )
    if logits.shape[-1] != name_count:
        warnings.warn(
            f"The logits have {logits.shape[-1]} columns, and there are {name_count} label names. "
            "If the names are another model's, the scores are wrong: pass config.id2label.",
            stacklevel=1,
        )
    ids = logits.argmax(-1)
    # The Trainer joins batches of different widths by adding logits of -100.
    return np.where(plain((logits == MASKED).all(-1)), MASKED, plain(ids)).tolist()


def plain(values: Any) -> Any:
    """An array or a tensor as lists, and one of its elements as a number."""
    return values.tolist() if hasattr(values, "tolist") else values


def sentences(outputs: Any, labels: Any, name_count: int) -> Iterator[tuple[Any, Any]]:
    """Each sentence's labels and predicted ids. Labels of three levels are batches that were not joined."""
    outputs, depth = _first_output(outputs), _depth(labels)
    if depth == 0 or _depth(outputs) == 0:
        raise InputError(
            "the labels or the predictions are missing.",
            "Give the evaluation data a column of labels, and check label_names in TrainingArguments.",
        )
    if isinstance(labels, tuple) and depth > 2:
        labels = _only_array(labels)
        depth -= 1
    if len(outputs) != len(labels):
        raise InputError(
            f"there are labels for {len(labels)} {'batches' if depth > 2 else 'sentences'}, "
            f"and predictions for {len(outputs)}.",
            "Pass both in the same batches.",
        )
    if depth > 2:
        for batch in zip(outputs, labels, strict=True):
            yield from sentences(*batch, name_count)
    elif depth == 2:
        yield from _sentences_of_batch(outputs, labels, name_count)
    elif _depth(outputs) > 1:
        raise InputError("the labels are one flat list, as in classifying whole texts.", _SHAPES)
    elif len(labels):
        yield _ids(labels, name_count), _ids(outputs, name_count)


def _only_array(labels: tuple[Any, ...]) -> Any:
    if len(labels) > 1:
        raise InputError(
            "the labels are a tuple of arrays, and nothing says which holds the tags.",
            "Pass (predictions, labels) with only that array, or pass batches as a list.",
        )
    return labels[0]


def _sentences_of_batch(outputs: Any, labels: Any, name_count: int) -> Iterator[tuple[Any, Any]]:
    ids = _argmax(outputs, name_count) if getattr(outputs, "ndim", 0) == 3 else outputs
    for gold, pred in zip(plain(labels), ids, strict=True):
        if _depth(gold) != 1:
            raise InputError(f"{brief(gold)} is not a sentence's labels.", _SHAPES)
        yield _ids(gold, name_count), _ids(pred, name_count)


def predicted_rows(outputs: Any, name_count: int, count: int) -> list[list[Any]]:
    """The ids of `count` windows, from ids or logits that may be in batches."""
    outputs = _first_output(outputs)
    depth = _depth(outputs)
    if depth == 0:
        raise InputError("the predictions are missing.", _SHAPES)
    are_batches_of_ids = depth == 3 and len(outputs) != count and sum(map(len, outputs)) == count
    if depth > 3 or are_batches_of_ids:
        return [_ids(row, name_count) for batch in outputs for row in _first_output(batch)]
    return [_ids(row, name_count) for row in outputs]
