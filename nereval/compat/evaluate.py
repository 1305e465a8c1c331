"""The `seqeval` metric of Hugging Face's `evaluate`, with nothing to download.

>>> load("seqeval").compute(predictions=[["B-PER", "O"]], references=[["B-PER", "B-LOC"]], zero_division=0)[
...     "overall_recall"
... ]
0.5
"""

from collections.abc import Iterable
from typing import Any

from nereval.compat.seqeval import accuracy_score, classification_report
from nereval.compat.seqeval._counts import check_lengths
from nereval.compat.seqeval.scheme import SCHEMES
from nereval.model.problems import InputError, UnknownOptionError, brief, choice

__all__ = ["Seqeval", "load"]

_Sentences = Iterable[Iterable[str]]
_STORAGE_OPTIONS = (
    "cache_dir",
    "download_config",
    "download_mode",
    "experiment_id",
    "keep_in_memory",
    "max_concurrent_cache_files",
    "revision",
    "seed",
    "timeout",
    "trust_remote_code",
)
"""What `evaluate` needs for its downloads and cache files. None of it changes a score."""


def _copied(references: _Sentences | None, predictions: _Sentences | None) -> list[list[Any]]:
    """Both sides as new lists, so that the caller may reuse its own."""
    if references is None or predictions is None:
        raise InputError("one side is missing.", "Pass both the predictions and the references.")
    sides = [
        [row if isinstance(row, str) else list(row) for row in side] for side in (references, predictions)
    ]
    check_lengths(*sides)
    return sides


class Seqeval:
    """Collects sentences of tags until `compute` scores them."""

    name = "seqeval"

    def __init__(self) -> None:
        self._references: list[list[str]] = []
        self._predictions: list[list[str]] = []

    def __len__(self) -> int:
        return len(self._references)

    def add(
        self,
        *,
        prediction: Iterable[str] | None = None,
        reference: Iterable[str] | None = None,
        predictions: Iterable[str] | None = None,
        references: Iterable[str] | None = None,
    ) -> None:
        """Add one sentence. As in `evaluate`, the plural names mean the same as the singular ones."""
        self.add_batch(
            predictions=[row for row in (prediction, predictions) if row is not None] or None,
            references=[row for row in (reference, references) if row is not None] or None,
        )

    def add_batch(
        self, *, predictions: _Sentences | None = None, references: _Sentences | None = None
    ) -> None:
        """Add several sentences."""
        gold, pred = _copied(references, predictions)
        self._references += gold
        self._predictions += pred

    def compute(
        self,
        *,
        predictions: _Sentences | None = None,
        references: _Sentences | None = None,
        suffix: bool = False,
        scheme: str | None = None,
        mode: str | None = None,
        sample_weight: Any = None,
        zero_division: str | int = "warn",
    ) -> dict[str, Any]:
        """Score what was added and what is passed here, and then forget it. An error forgets nothing."""
        gold, pred = self._references, self._predictions
        if predictions is not None or references is not None:
            more_gold, more_pred = _copied(references, predictions)
            gold, pred = gold + more_gold, pred + more_pred
        if not gold:
            raise InputError(
                "there is nothing to score.", "Pass predictions and references, or call add_batch first."
            )
        rows = classification_report(
            gold,
            pred,
            suffix=suffix,
            output_dict=True,
            mode=mode,
            sample_weight=sample_weight,
            zero_division=zero_division,
            scheme=None if scheme is None else choice("scheme", scheme, SCHEMES),
        )
        keys = {"precision": "precision", "recall": "recall", "f1": "f1-score", "number": "support"}
        found = {name: {key: row[old] for key, old in keys.items()} for name, row in rows.items()}
        micro = found.pop("micro avg")
        del found["macro avg"], found["weighted avg"]
        overall = {f"overall_{rate}": micro[rate] for rate in ("precision", "recall", "f1")}
        self._references, self._predictions = [], []
        return {**found, **overall, "overall_accuracy": accuracy_score(gold, pred)}


def load(
    path: str,
    config_name: str | None = None,
    module_type: str | None = None,
    process_id: int = 0,
    num_process: int = 1,
    **options: Any,
) -> Seqeval:
    """A new `seqeval` metric. There is no other."""
    if path not in ("seqeval", "evaluate-metric/seqeval") or module_type not in (None, "metric"):
        raise InputError(
            f"there is no {module_type or 'metric'} {brief(path)} here, only the metric 'seqeval'.",
            "Load any other with the evaluate library itself.",
        )
    choice("config_name", config_name or "default", {"default": None})
    if (process_id, num_process) != (0, 1):
        raise InputError(
            "this metric does not gather sentences from several processes.",
            "Gather them first, or merge a nereval.Accumulator from each process.",
        )
    if unknown := [name for name in options if name not in _STORAGE_OPTIONS]:
        raise UnknownOptionError(
            f"load has no argument {brief(unknown[0])}.", "Pass the options for scoring to compute."
        )
    return Seqeval()
