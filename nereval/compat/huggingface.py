"""`compute_metrics` for the Hugging Face `Trainer`."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Unpack

from nereval.options.schema import Options
from nereval.tasks.score.accumulator import Accumulator


def _tag_ids(predictions: Any) -> Any:
    """Ids from ids or logits. A model that returns more than its logits has them first."""
    if isinstance(predictions, tuple):
        predictions = predictions[0]
    if hasattr(predictions, "argmax"):
        return predictions.argmax(-1) if predictions.ndim == 3 else predictions
    return [
        [_best(token) for token in row] if getattr(row, "ndim", 1) == 1 else row.argmax(-1)
        for row in predictions
    ]


def _best(token: Any) -> Any:
    return max(range(len(token)), key=token.__getitem__) if isinstance(token, list | tuple) else token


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
    `batch_eval_metrics` too. `options` are those of `nereval.score`.

    >>> metrics = compute_metrics(["O", "B-PER", "I-PER"])
    >>> metrics(([[0, 1, 2, 1]], [[-100, 1, 2, 0]]))
    {'precision': 0.5, 'recall': 1.0, 'f1': 0.6666666666666666, 'macro_f1': 0.6666666666666666}
    """
    names = label_names if isinstance(label_names, Mapping) else list(label_names)
    typed = any(
        "-" in name or len(name) > 1 for name in (names.values() if isinstance(names, Mapping) else names)
    )
    options.setdefault("tag_names", names)
    total = Accumulator(measures or ("ner" if typed else "mention"), zero_division=zero_division, **options)

    def metrics(prediction: Any, compute_result: bool = True) -> dict[str, float]:
        outputs, labels = (
            (prediction.predictions, prediction.label_ids)
            if hasattr(prediction, "label_ids")
            else prediction[:2]
        )
        total.update(labels, _tag_ids(outputs))
        if not compute_result:
            return {}
        report = total.compute()
        total.reset()
        micro = report.micro
        found = {
            "precision": micro.precision,
            "recall": micro.recall,
            "f1": micro.f1,
            "macro_f1": report.macro.f1,
        }
        return found | {f"f1_{kind}": score.f1 for kind, score in report.per_type.items() if per_type}

    return metrics
