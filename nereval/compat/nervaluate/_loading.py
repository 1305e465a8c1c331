"""Entities from the three forms of input: lists of tags, CoNLL text and dicts of spans."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

from nereval import tags
from nereval.compat.nervaluate.entities import Entity
from nereval.model.problems import InputError, brief, choice

Documents = list[list[Entity]]


def _listed(values: Any, what: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"{brief(values)} is not a list of {what}.", "Pass a list for each document.")
    return list(values)


def _is_outside_or_typed(label: str) -> bool:
    return label == tags.OUTSIDE or (tags.is_tag(label) and "-" in label)


def from_tags(labels: Iterable[Any]) -> list[Entity]:
    """One document's entities, read as conlleval reads them."""
    labels = _listed(labels, "tags")
    for label in labels:
        if not (isinstance(label, str) and _is_outside_or_typed(label)):
            raise InputError(
                f"{brief(label)} is not a tag.", "A tag is O, or a prefix and a type such as B-PER."
            )
    # BIOES has every letter that another scheme has.
    starts, ends, _, _ = tags.decode(labels, "BIOES")
    return [Entity(labels[start][2:], start, end - 1) for start, end in zip(starts, ends, strict=True)]


def conll_tags(text: Any) -> list[list[str]]:
    """The second column of each document. A blank line ends a document."""
    if not isinstance(text, str):
        raise InputError(f"{brief(text)} is not CoNLL text.", "Pass one string, or choose another loader.")
    lines = [line.rstrip() for line in text.split("\n")]
    for number, line in enumerate(lines, 1):
        if line and "\t" not in line:
            raise InputError(
                f"{brief(line)} has no tag.", "Write a token, a tab and the token's tag.", line=number
            )
    body = "\n".join(lines).rstrip()
    documents = body.split("\n\n") if body else []
    return [[line.split("\t")[1] for line in document.split("\n") if line] for document in documents]


def _from_dict(span: Any) -> Entity:
    if not isinstance(span, Mapping) or not all(key in span for key in ("label", "start", "end")):
        raise InputError(f"{brief(span)} is not a span.", "A span is a dict with label, start and end.")
    label, start, end = span["label"], span["start"], span["end"]
    whole = all(isinstance(offset, Integral) and not isinstance(offset, bool) for offset in (start, end))
    if not isinstance(label, str) or not whole:
        raise InputError(
            f"{brief(span)} is not a span.", "Its label is a string, and its offsets are integers."
        )
    if end < start:
        raise InputError(f"{brief(span)} ends before it starts.", "Its end is its last position, inclusive.")
    return Entity(label, int(start), int(end))


def load(true: Any, pred: Any, loader: str) -> tuple[Documents, Documents]:
    """Both sides' entities by document."""
    choice("loader", loader, dict.fromkeys(("default", "list", "dict", "conll")))
    if loader == "conll" or (loader == "default" and isinstance(true, str)):
        loader = "list"
        gold, run = conll_tags(true), conll_tags(pred)
    else:
        gold, run = _documents(true), _documents(pred)
    if len(gold) != len(run):
        raise InputError(
            f"true has {len(gold)} documents, and pred has {len(run)}.", "Give both the same documents."
        )
    if loader == "default":
        first = next((row[0] for row in gold + run if row), None)
        loader = "dict" if isinstance(first, Mapping) else "list"
    if loader == "dict":
        return [list(map(_from_dict, row)) for row in gold], [list(map(_from_dict, row)) for row in run]
    _require_same_lengths(gold, run)
    return list(map(from_tags, gold)), list(map(from_tags, run))


def _documents(side: Any) -> list[list[Any]]:
    return [_listed(row, "tags or spans") for row in _listed(side, "documents")]


def _require_same_lengths(gold: list[list[str]], run: list[list[str]]) -> None:
    for number, (true, pred) in enumerate(zip(gold, run, strict=True)):
        if len(true) != len(pred):
            raise InputError(
                f"document {number} has different lengths: {len(true)} in true, and {len(pred)} in pred.",
                "Give each token one tag on each side.",
            )
