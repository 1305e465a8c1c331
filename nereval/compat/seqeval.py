"""seqeval's functions, with its signatures, numbers and report text: change one import.

>>> f1_score([["B-PER", "I-PER", "O", "B-LOC"]], [["B-PER", "I-PER", "O", "O"]])
0.6666666666666666
"""

import warnings
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from nereval import labels, tags
from nereval.measures.tag_arrays import TagArrays
from nereval.model.counts import Counts, ratio, total
from nereval.model.problems import InputError, choice
from nereval.tags import to_scheme

__all__ = [
    *("BILOU", "IOB1", "IOB2", "IOBES", "IOE1", "IOE2", "UndefinedMetricWarning"),
    *("accuracy_score", "classification_report", "f1_score", "precision_score", "recall_score"),
]

Sentences = Sequence[Sequence[str]]
_AVERAGES = ("micro", "macro", "weighted")


class IOB1:
    """`B-` only separates neighbours of one type."""


class IOB2:
    """Every entity opens with `B-`."""


class IOE1:
    """`E-` only separates neighbours of one type."""


class IOE2:
    """Every entity closes with `E-`."""


class IOBES:
    """`B-`, `I-`, `E-`, and `S-` for a single token."""


class BILOU:
    """`B-`, `I-`, `L-`, and `U-` for a single token."""


class UndefinedMetricWarning(UserWarning):
    """A rate was 0/0, and `zero_division` was left at "warn"."""


class _Row(NamedTuple):
    precision: Any
    recall: Any
    f1: Any
    support: Any


def _counts(
    y_true: Sentences, y_pred: Sentences, suffix: bool, strict: bool, scheme: Any
) -> dict[str, Counts]:
    if any(kind is str for side in (y_true, y_pred) for kind in set(map(type, side))):
        raise TypeError("Pass a list of sentences, each a list of tags.")
    ours, theirs = list(map(len, y_true)), list(map(len, y_pred))
    if ours != theirs:
        at = next(
            (i for i, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b),
            min(len(ours), len(theirs)),
        )
        raise InputError(
            f"y_true and y_pred have inconsistent numbers of samples, first in sentence {at}.",
            "Give each token one tag on each side.",
        )
    arrays = TagArrays(y_true, y_pred)
    if not all(isinstance(label, str) for label in arrays.labels):
        raise InputError(
            "the tags are not strings.", "Map the ids to their names, or use nereval.compute_metrics."
        )
    names = [f"{n[-1]}-{n[:-2]}" if suffix and n[-2:-1] == "-" else n for n in arrays.labels]
    name = to_scheme(getattr(scheme, "__name__", scheme)) if strict else None
    found = name or tags.detect([names])
    if strict and not name and found in ("IO", "IOB1", "BIO"):
        found = "BIO"
    elif strict and not name and not any(label[0] in "BSU" for label in names):
        found = "IOE2"
    parsed = [tags.parse(label, found) for label in names]
    counts = arrays.counts(parsed, found if strict else None)
    return dict(sorted((kind or "_", count) for kind, count in counts.items()))


def _rates(counts: Counts, zero_division: Any, needed: str) -> _Row:
    if zero_division == "warn" and (
        ("p" in needed and not counts.predicted) or ("r" in needed and not counts.gold)
    ):
        warnings.warn(
            "A rate is 0/0 and was set to 0.0; zero_division chooses its value.",
            UndefinedMetricWarning,
            stacklevel=5,
        )
    score = counts.score(0.0 if zero_division == "warn" else float(zero_division))
    # Going through the two rates, as seqeval does, makes the last digit round in the same way.
    f1 = ratio(2 * score.precision * score.recall, score.precision + score.recall)
    return _Row(score.precision, score.recall, f1, int(counts.gold))


def _row(counts: dict[str, Counts], average: str | None, zero_division: Any, needed: str = "pr") -> _Row:
    choice("average", str(average), dict.fromkeys((*_AVERAGES, "None")))
    choice("zero_division", str(zero_division), dict.fromkeys(("warn", "0", "1", "0.0", "1.0")))
    everything = total(counts.values())
    if average == "micro" or (average and not counts):
        return _rates(everything, zero_division, needed)
    rows = np.array([_rates(count, zero_division, needed) for count in counts.values()]).reshape(-1, 4)
    precision, recall, f1, support = np.ascontiguousarray(rows.T)
    if average is None:
        return _Row(precision, recall, f1, support)
    if average == "weighted" and not everything.gold:
        return _rates(everything, zero_division, needed)
    weights = support if average == "weighted" else None
    return _Row(
        *(float(np.average(column, weights=weights)) for column in (precision, recall, f1)),
        int(everything.gold),
    )  # type: ignore[call-arg]


def _unused(mode: str | None, sample_weight: Any) -> None:
    choice("mode", str(mode), dict.fromkeys(("None", "strict", "default")))
    if sample_weight is not None:
        warnings.warn("sample_weight has no effect, here as in seqeval.", stacklevel=4)


def _metric(field: str, needed: str, doc: str) -> Any:
    def metric(
        y_true: Sentences,
        y_pred: Sentences,
        *,
        average: str | None = "micro",
        suffix: bool = False,
        mode: str | None = None,
        sample_weight: Any = None,
        zero_division: Any = "warn",
        scheme: Any = None,
    ) -> Any:
        _unused(mode, sample_weight)
        counts = _counts(y_true, y_pred, suffix, mode == "strict" and scheme is not None, scheme)
        return getattr(_row(counts, average, zero_division, needed), field)

    metric.__name__ = metric.__qualname__ = f"{field}_score"
    metric.__doc__ = f"{doc} Strict mode needs both `mode='strict'` and a `scheme`."
    return metric


precision_score = _metric("precision", "p", "Entity-level precision.")
recall_score = _metric("recall", "r", "Entity-level recall.")
f1_score = _metric("f1", "", "Entity-level F1.")


def accuracy_score(y_true: Any, y_pred: Any) -> float:
    """The share of tokens whose tag is right."""
    nested = any(not isinstance(row, str) for row in y_true)
    return labels.accuracy(*(chain.from_iterable(side) if nested else side for side in (y_true, y_pred)))


def classification_report(
    y_true: Sentences,
    y_pred: Sentences,
    digits: int = 2,
    suffix: bool = False,
    output_dict: bool = False,
    mode: str | None = None,
    sample_weight: Any = None,
    zero_division: Any = "warn",
    scheme: Any = None,
) -> Any:
    """Precision, recall, F1 and support by type, as text or as a dict."""
    _unused(mode, sample_weight)
    counts = _counts(y_true, y_pred, suffix, mode == "strict", scheme)
    types = {kind: _row({kind: count}, "micro", zero_division) for kind, count in counts.items()}
    averages = {f"{average} avg": _row(counts, average, zero_division) for average in _AVERAGES}
    headings = ("precision", "recall", "f1-score", "support")
    if output_dict:
        return {name: dict(zip(headings, row, strict=True)) for name, row in (types | averages).items()}
    width = max(digits, *map(len, types | averages))

    def line(name: str, cells: Sequence[Any]) -> str:
        return f"{name:>{width}} " + "".join(f" {cell:>9}" for cell in cells) + "\n"

    def block(rows: dict[str, _Row]) -> str:
        return "".join(
            line(name, [*(f"{rate:.{digits}f}" for rate in row[:3]), row.support])
            for name, row in rows.items()
        )

    return "\n".join([line("", headings), block(types), block(averages)])
