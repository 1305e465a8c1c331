"""Scores of tag sequences. The default mode reads tags as conlleval does."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import chain
from typing import Any

from nereval import labels, tags
from nereval.compat.seqeval._counts import (
    Sentences,
    check_lengths,
    count_tags,
    default_scheme,
    usual_spelling,
)
from nereval.compat.seqeval._rates import RATES, Scores, report, scores, warn_of_weights
from nereval.compat.seqeval.scheme import UNTYPED
from nereval.model.problems import choice

__all__ = [
    *("accuracy_score", "classification_report", "f1_score", "precision_score", "recall_score"),
    *("performance_measure", "precision_recall_fscore_support"),
    *("end_of_chunk", "get_entities", "start_of_chunk"),
]


def _is_strict(mode: str | None) -> bool:
    return choice("mode", str(mode), {"None": False, "strict": True, "default": False})


def _sentences(tagged: Iterable[Any]) -> list[Any]:
    """A flat list of tags is one sentence."""
    if isinstance(tagged, str):
        raise TypeError("Pass a list of tags, or a list of such lists.")
    rows = list(tagged)
    nested = [isinstance(row, Iterable) and not isinstance(row, str) for row in rows]
    if any(nested) and not all(nested):
        raise TypeError("Pass a list of tags, or a list of such lists, and not a mix of both.")
    return rows if all(nested) else [rows]


def _tokens(y_true: Any, y_pred: Any) -> tuple[list[Any], list[Any]]:
    gold, pred = _sentences(y_true), _sentences(y_pred)
    check_lengths(gold, pred)
    return list(chain.from_iterable(gold)), list(chain.from_iterable(pred))


def get_entities(seq: Iterable[Any], suffix: bool = False) -> list[tuple[str, int, int]]:
    """Each entity's type, first position and last position. Sentences are joined with an `O` between them.

    >>> get_entities([["B-PER", "I-PER"], ["B-LOC"]])
    [('PER', 0, 1), ('LOC', 3, 3)]
    """
    joined = [label for sentence in _sentences(seq) for label in (*sentence, tags.OUTSIDE)]
    names = usual_spelling(joined, suffix)
    starts, ends, types, _ = tags.decode(names, default_scheme(names))
    return [(kind or UNTYPED, start, end - 1) for start, end, kind in zip(starts, ends, types, strict=True)]


def _tag(letter: str, kind: str) -> tags.Tag:
    """conlleval takes a full stop to be outside every entity."""
    return tags.parse(tags.OUTSIDE if letter == "." else letter, "BIOES")._replace(type=kind)


def start_of_chunk(prev_tag: str, tag: str, prev_type: str, type_: str) -> bool:
    """Whether an entity starts at the second of two neighbours, given their letters and types."""
    before, own = _tag(prev_tag, prev_type), _tag(tag, type_)
    return own.prefix != tags.OUTSIDE and not tags.continues(before, own)


def end_of_chunk(prev_tag: str, tag: str, prev_type: str, type_: str) -> bool:
    """Whether an entity ends at the first of two neighbours, given their letters and types."""
    before, own = _tag(prev_tag, prev_type), _tag(tag, type_)
    return before.prefix != tags.OUTSIDE and not tags.continues(before, own)


def precision_recall_fscore_support(
    y_true: Sentences,
    y_pred: Sentences,
    *,
    average: str | None = None,
    warn_for: Collection[str] = RATES,
    beta: float = 1.0,
    sample_weight: Any = None,
    zero_division: Any = "warn",
    suffix: bool = False,
) -> Scores:
    """The four scores in default mode: arrays in the order of the types' names, or their average."""
    warn_of_weights(sample_weight)
    return scores(count_tags(y_true, y_pred, suffix, False), average, zero_division, warn_for, beta)


def _metric(name: str, rate: str, doc: str) -> Any:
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
        warn_of_weights(sample_weight)
        counts = count_tags(y_true, y_pred, suffix, _is_strict(mode) and scheme is not None, scheme)
        return scores(counts, average, zero_division, [rate])[RATES.index(rate)]

    metric.__name__ = metric.__qualname__ = name
    metric.__doc__ = f"{doc} Strict mode needs both `mode='strict'` and a `scheme`."
    return metric


precision_score = _metric("precision_score", "precision", "Entity-level precision.")
recall_score = _metric("recall_score", "recall", "Entity-level recall.")
f1_score = _metric("f1_score", "f-score", "Entity-level F1.")


def accuracy_score(y_true: Any, y_pred: Any) -> float:
    """The share of tokens whose tag is right."""
    return labels.accuracy(*_tokens(y_true, y_pred))


def performance_measure(y_true: Any, y_pred: Any) -> dict[str, int]:
    """Tokens in four classes. A wrong tag is `FN` if it is `O`, and otherwise `FP`."""
    gold, pred = _tokens(y_true, y_pred)
    usual_spelling({*gold, *pred}, suffix=False)  # Ids have no `O`, and are refused here.
    found = Counter(
        ("T" if true == label else "F") + ("N" if label == tags.OUTSIDE else "P")
        for true, label in zip(gold, pred, strict=True)
    )
    return {name: found[name] for name in ("TP", "FP", "FN", "TN")}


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
    """Precision, recall, F1 and support by type, as seqeval's function of this name gives them.

    For spans, files and notices, use `nereval.score`.

    Args:
        y_true: Each sentence's gold tags.
        y_pred: Each sentence's predicted tags.
        digits: How many decimals the text has.
        suffix: The prefix comes last, as in `PER-B`.
        output_dict: Return a dict in place of the text.
        mode: `"strict"` leaves out the entities that are not valid in `scheme`.
        sample_weight: It has no effect, as in seqeval, and gets a warning.
        zero_division: The value of a ratio that has nothing to divide by: 0, 1, or `"warn"`.
        scheme: A class of `nereval.compat.seqeval.scheme`, for the strict mode.

    Returns:
        The table as text, or as a dict.

    Raises:
        ValueError: The two sides differ in length, or a tag is not valid.

    Examples:
        >>> classification_report([["B-PER", "O"]], [["B-PER", "O"]], output_dict=True)["PER"]["f1-score"]
        1.0
    """
    warn_of_weights(sample_weight)
    counts = count_tags(y_true, y_pred, suffix, _is_strict(mode), scheme)
    return report(counts, digits, output_dict, zero_division)
