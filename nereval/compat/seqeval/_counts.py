"""From seqeval's arguments to counts by type."""

import warnings
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, zip_longest
from typing import Any

from nereval import tags
from nereval.compat.seqeval.scheme import SCHEMES, UNTYPED, Entities, Token, auto_detect
from nereval.measures.tag_arrays import TagArrays
from nereval.model.counts import Counts
from nereval.model.problems import InputError

Sentences = Sequence[Sequence[str]]


def check_lengths(y_true: Sentences, y_pred: Sentences) -> None:
    """Refuse sides that are not sentences of the same lengths."""
    if any(issubclass(kind, str) for side in (y_true, y_pred) for kind in set(map(type, side))):
        raise TypeError("Pass a list of sentences, each a list of tags.")
    gold, pred = list(map(len, y_true)), list(map(len, y_pred))
    if gold != pred:
        at = next(index for index, (true, said) in enumerate(zip_longest(gold, pred)) if true != said)
        raise InputError(
            f"y_true and y_pred have inconsistent numbers of samples, first in sentence {at}.",
            "Give each token one tag on each side.",
        )


def usual_spelling(labels: Collection[str], suffix: bool) -> list[str]:
    """Each label with its letter first."""
    if not all(isinstance(label, str) for label in labels):
        raise InputError(
            "the tags are not strings.", "Map the ids to their names, or use nereval.compute_metrics."
        )
    return [_usual(label, suffix) for label in labels]


def _usual(label: str, suffix: bool) -> str:
    if suffix and label[-2:-1] == "-":
        label = f"{label[-1]}-{label[:-2]}"
    is_untyped = label[1:] == f"-{UNTYPED}"
    return label[0] if is_untyped else label


def default_scheme(names: Sequence[str]) -> str:
    """A scheme that has all these labels, for reading them as conlleval does."""
    found = tags.detect([names])
    if found == tags.BARE:
        warnings.warn("The labels have no prefixes, so each run of one label is an entity.", stacklevel=4)
    return found


def _strict_scheme(gold: Iterable[str], names: Sequence[str]) -> str | None:
    """The scheme that gold shows. Gold without entities shows none, so the prediction decides."""
    found, inside = tags.detect([names]), set(gold) - {tags.OUTSIDE}
    if inside and found != "BMES":
        return tags.to_scheme(auto_detect([inside]).__name__)
    if found == "BIOES" and not any(name[0] in "BS" for name in names):
        return "IOE2"
    return "BIO" if found in ("IO", "IOB1") else found


def count_entities(gold: Entities, pred: Entities) -> dict[str, Counts]:
    """The counts by type of entities that are already decoded."""
    sides = {kind: (gold.filter(kind), pred.filter(kind)) for kind in gold.unique_tags | pred.unique_tags}
    return {kind: Counts(len(a & b), len(b), len(a)) for kind, (a, b) in sorted(sides.items())}


def count_tags(
    y_true: Sentences, y_pred: Sentences, suffix: bool, strict: bool, scheme: Any = None
) -> dict[str, Counts]:
    """The counts by type, in the order of the types' names."""
    check_lengths(y_true, y_pred)
    users_own = isinstance(scheme, type) and issubclass(scheme, Token) and scheme not in SCHEMES.values()
    if strict and users_own:
        return count_entities(Entities(y_true, scheme, suffix), Entities(y_pred, scheme, suffix))
    arrays = TagArrays(y_true, y_pred)
    names = usual_spelling(arrays.labels, suffix)
    if not strict:
        found = None
    elif scheme is None:
        found = _strict_scheme(usual_spelling(set(chain.from_iterable(y_true)), suffix), names)
    else:
        found = tags.to_scheme(getattr(scheme, "__name__", scheme))
    read_as = found or default_scheme(names)
    counts = arrays.counts([tags.parse(name, read_as) for name in names], found)
    return dict(sorted((kind or UNTYPED, count) for kind, count in counts.items()))
