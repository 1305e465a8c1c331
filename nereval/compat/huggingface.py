"""`compute_metrics` for the Hugging Face `Trainer`."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from nereval.config import SCORING, configured
from nereval.model.problems import InputError, brief
from nereval.options.schema import Options
from nereval.tasks.score.accumulator import Accumulator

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
        row = [_argmax(np.array(_plain(token)), name_count) for token in row]
    ids = list(_plain(row))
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
    return _plain(logits.argmax(-1))


def _plain(values: Any) -> Any:
    return values.tolist() if hasattr(values, "tolist") else values


def _sentences(outputs: Any, labels: Any, name_count: int) -> Iterator[tuple[Any, Any]]:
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
            yield from _sentences(*batch, name_count)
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
    for gold, pred in zip(_plain(labels), ids, strict=True):
        if _depth(gold) != 1:
            raise InputError(f"{brief(gold)} is not a sentence's labels.", _SHAPES)
        yield _ids(gold, name_count), _ids(pred, name_count)


@dataclass
class _Metrics:
    """What `compute_metrics` returns. It is a class because a closure cannot be pickled."""

    total: Accumulator
    per_type: bool
    name_count: int

    def __call__(self, prediction: Any, compute_result: bool = True) -> dict[str, float]:
        if hasattr(prediction, "label_ids"):
            outputs, labels = prediction.predictions, prediction.label_ids
        else:
            outputs, labels = prediction[:2]
        try:
            rows = list(_sentences(outputs, labels, self.name_count))
            self.total.update([gold for gold, _ in rows], [pred for _, pred in rows])
            if not compute_result:
                return {}
            report = self.total.compute()
        except BaseException:
            # The batches of an evaluation that failed must not count towards the next one.
            self.total.reset()
            raise
        self.total.reset()
        micro = report.micro
        found = {
            "precision": micro.precision,
            "recall": micro.recall,
            "f1": micro.f1,
            "macro_f1": report.macro.f1,
        }
        if self.per_type:
            found |= {f"f1_{kind}": score.f1 for kind, score in report.per_type.items()}
        return found


@configured(SCORING)
def compute_metrics(
    label_names: Iterable[str] | Mapping[Any, str],
    *,
    per_type: bool = False,
    measures: str | Iterable[str] | None = None,
    zero_division: float = 0.0,
    **options: Unpack[Options],
) -> Callable[..., dict[str, float]]:
    """A function for `Trainer(compute_metrics=...)`, from the label names in id order or `config.id2label`.

    It takes logits or ids, leaves out the positions where the label is -100, and works with
    `batch_eval_metrics` and `eval_do_concat_batches=False` too. It can be pickled. `options` are those of
    `nereval.score`.

    >>> metrics = compute_metrics(["O", "B-PER", "I-PER"])
    >>> metrics(([[0, 1, 2, 1]], [[-100, 1, 2, 0]]))
    {'precision': 0.5, 'recall': 1.0, 'f1': 0.6666666666666666, 'macro_f1': 0.6666666666666666}
    """
    names = label_names if isinstance(label_names, Mapping) else list(label_names)
    tags = list(names.values()) if isinstance(names, Mapping) else names
    if isinstance(label_names, set | frozenset) or not all(isinstance(tag, str) for tag in tags):
        raise InputError(
            "these are not label names in id order.", "Pass a list of names, or config.id2label."
        )
    typed = any("-" in tag or len(tag) > 1 for tag in tags)
    options.setdefault("tag_names", names)
    total = Accumulator(measures or ("ner" if typed else "mention"), zero_division=zero_division, **options)
    return _Metrics(total, per_type, len(names))
