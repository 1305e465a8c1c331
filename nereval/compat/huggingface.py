"""`compute_metrics` for the Hugging Face `Trainer`, and `word_tags` for a token classifier's output."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Unpack

from nereval.compat.arrays import predicted_rows, sentences
from nereval.compat.windows import PaddingSide, Windows, require_side
from nereval.config import SCORING, configured
from nereval.formats.shared.tag_lists import read_tags
from nereval.model.flat import with_accepted_keys
from nereval.model.problems import InputError
from nereval.options.described import lists_options
from nereval.options.schema import MetricsOptions
from nereval.options.settings import Settings
from nereval.tags import MASKED, OUTSIDE
from nereval.tasks.score.accumulator import Accumulator
from nereval.tasks.score.result import Report

_Row = tuple[list[Any], list[Any]]
"""A sentence's or a window's labels, and its predicted ids."""
_RESET = "After an evaluation that was interrupted, call reset() on what compute_metrics returned."
_LEAST_TELLING_LABELS = 20
"""One sentence with fewer labels than this can equal another by chance."""


@dataclass
class _Metrics:
    """What `compute_metrics` returns. It is a class because a closure cannot be pickled."""

    total: Accumulator
    per_type: bool
    name_count: int
    windows: Windows | None = None
    padding_side: PaddingSide | None = None
    _waiting: tuple[list[_Row], ...] = ()
    """The batches of windows so far. They are scored at the end, since a document can be in several."""
    _first_labels: list[list[Any]] | None = None

    def __call__(self, prediction: Any, compute_result: bool = True) -> dict[str, float]:
        if hasattr(prediction, "label_ids"):
            outputs, labels = prediction.predictions, prediction.label_ids
        else:
            outputs, labels = prediction[:2]
        try:
            rows = list(sentences(outputs, labels, self.name_count))
            if self.windows is None:
                self._add_sentences(rows)
            else:
                self._add_windows(rows, self.windows, is_last=compute_result)
            if not compute_result:
                return {}
            report = self.total.compute()
        except BaseException:
            # The batches of an evaluation that failed must not count towards the next one.
            self.reset()
            raise
        self.reset()
        return self._numbers(report)

    def reset(self) -> None:
        """Forget the batches of an evaluation that was interrupted."""
        self.total.reset()
        self._waiting = ()
        self._first_labels = None

    def _add_sentences(self, rows: list[_Row]) -> None:
        labels = [gold for gold, _ in rows]
        if self._first_labels is None:
            self._first_labels = labels
        elif labels == self._first_labels and _is_telling(labels):
            warnings.warn(
                "This batch has the labels of the evaluation's first. If a new evaluation has begun, "
                f"its scores include the batches of the one before. {_RESET}",
                stacklevel=3,
            )
        self.total.update(labels, [pred for _, pred in rows])

    def _add_windows(self, rows: list[_Row], windows: Windows, *, is_last: bool) -> None:
        self._waiting += (rows,)
        count = sum(map(len, self._waiting))
        if count > len(windows) and len(self._waiting) > 1:
            windows.require_count(count, f"{_RESET} Other data needs its own word_ids.")
        if not is_last:
            return
        windows.require_count(count)
        labels = [gold for batch in self._waiting for gold, _ in batch]
        predictions = [pred for batch in self._waiting for _, pred in batch]
        documents = windows.labelled(labels, predictions, self.padding_side)
        self.total.update(
            [[gold for gold, _ in words] for words in documents],
            [[pred for _, pred in words] for words in documents],
        )

    def _numbers(self, report: Report) -> dict[str, float]:
        micro = report.micro
        found = {
            "precision": micro.precision,
            "recall": micro.recall,
            "f1": micro.f1,
            "macro_f1": report.macro.f1,
        }
        if self.per_type:
            found |= {f"f1_{kind}": score.f1 for kind, score in report.per_type.items()}
        return with_accepted_keys(found)


def _is_telling(batch: list[list[Any]]) -> bool:
    """Whether a batch's labels are unlikely to be those of another batch too."""
    labels = [label for row in batch for label in row if label != MASKED]
    return len(set(labels)) > 1 and (len(batch) > 1 or len(labels) >= _LEAST_TELLING_LABELS)


def _checked_names(label_names: Iterable[str] | Mapping[Any, str]) -> list[str] | Mapping[Any, str]:
    names = label_names if isinstance(label_names, Mapping) else list(label_names)
    if isinstance(label_names, set | frozenset) or not all(isinstance(tag, str) for tag in _tags(names)):
        raise InputError(
            "these are not label names in id order.", "Pass a list of names, or config.id2label."
        )
    return names


def _tags(names: list[str] | Mapping[Any, str]) -> list[str]:
    return list(names.values()) if isinstance(names, Mapping) else names


@lists_options(MetricsOptions)
@configured(SCORING)
def compute_metrics(
    label_names: Iterable[str] | Mapping[Any, str],
    *,
    per_type: bool = False,
    measures: str | Iterable[str] | None = None,
    zero_division: float = 0.0,
    word_ids: Iterable[Any] | None = None,
    documents: Iterable[Hashable] | Literal["all", "gold", "common"] | None = None,
    padding_side: PaddingSide | None = None,
    **options: Unpack[MetricsOptions],
) -> _Metrics:
    """A function for `Trainer(compute_metrics=...)`, from the label names in id order or `config.id2label`.

    It takes logits or ids, leaves out the positions where the label is -100, and works with
    `batch_eval_metrics` and `eval_do_concat_batches=False` too. It can be pickled. Its `reset()` forgets the
    batches of an evaluation that was interrupted.

    Args:
        label_names: The tag of each id.
        per_type: Also give each type's F1, under a key that MLflow accepts.
        measures: The measure, if it is not `ner`.
        zero_division: The value of a ratio that has nothing to divide by.
        word_ids: For each row of the evaluation data, the word of each piece. Each word then counts once,
            with the tag that `word_tags` gives it.
        documents: Each row's document, where long ones were cut into windows. A string is the option of
            `nereval.score`.
        padding_side: Where rows are longer than their `word_ids`. By default the labels show it.
        **options: How the inputs are read and prepared. `Options` has them all.

    Returns:
        The function, which gives `precision`, `recall`, `f1` and `macro_f1`.

    Raises:
        InputError: The names are no tags, or an option has a value that it does not take.

    Examples:
        >>> metrics = compute_metrics(["O", "B-PER", "I-PER"])
        >>> metrics(([[0, 1, 2, 1]], [[-100, 1, 2, 0]]))
        {'precision': 0.5, 'recall': 1.0, 'f1': 0.6666666666666666, 'macro_f1': 0.6666666666666666}
    """
    names = _checked_names(label_names)
    typed = any("-" in tag or len(tag) > 1 for tag in _tags(names))
    keywords: dict[str, Any] = {"tag_names": names, **options}
    if isinstance(documents, str):
        keywords["documents"] = documents
        documents = None
    if word_ids is None and (documents is not None or padding_side):
        raise InputError("documents and padding_side need word_ids.", "Also pass each row's word_ids.")
    if padding_side is not None:
        require_side(padding_side)
    windows = None if word_ids is None else Windows(word_ids, documents)
    total = Accumulator(measures or ("ner" if typed else "mention"), zero_division=zero_division, **keywords)
    return _Metrics(total, per_type, len(names), windows, padding_side)


def word_tags(
    predictions: Any,
    word_ids: Iterable[Any],
    names: Iterable[str] | Mapping[Any, str],
    documents: Iterable[Hashable] | None = None,
    *,
    padding_side: PaddingSide = "right",
) -> list[list[str]]:
    """One tag for each word of each document, from a token classifier's predictions for word pieces.

    A word takes its first piece's tag, from the window in which that piece is farthest from an edge.
    A word of which the tokenizer made no piece is `O`.

    Args:
        predictions: Logits or ids, with a row for each window.
        word_ids: For each window, the word of each piece, and None for a special token.
        names: The tag of each id, as a list or as `config.id2label`.
        documents: Each window's document, as `overflow_to_sample_mapping` gives it. By default each window is
            a document.
        padding_side: Where the rows of `predictions` are longer than their `word_ids`.

    Returns:
        A list of tags for each document, in the order in which the documents first appear.

    Raises:
        InputError: The predictions, the word ids and the documents do not fit each other.

    Examples:
        >>> word_tags([[0, 1, 2, 0, 0]], [[None, 0, 0, 1, None]], ["O", "B-PER", "I-PER"])
        [['B-PER', 'O']]
    """
    require_side(padding_side)
    checked = _checked_names(names)
    reading = Settings.of({"tag_names": checked}).reading("pred")
    windows = Windows(word_ids, documents)
    rows = predicted_rows(predictions, len(checked), len(windows))
    windows.require_count(len(rows))
    tags = []
    for ids in windows.predicted(rows, padding_side):
        if MASKED in ids:
            raise InputError(
                "a word's first piece has padding, -100, in place of a prediction.",
                "Check padding_side, and that word_ids is of the same data.",
            )
        named = read_tags([OUTSIDE if value is None else value for value in ids], reading)
        tags.append([tag or OUTSIDE for tag in named])
    return tags
