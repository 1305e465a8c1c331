"""From tags to the dicts of spans that the `dict` loader takes. Their ends are inclusive."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from nereval.compat.nervaluate._loading import conll_tags, from_tags

__all__ = ["collect_named_entities", "conll_to_spans", "list_to_spans"]


def collect_named_entities(tokens: Iterable[str]) -> list[dict[str, Any]]:
    """The spans of one document's tags.

    >>> collect_named_entities(["O", "B-PER", "I-PER"])
    [{'label': 'PER', 'start': 1, 'end': 2}]
    """
    return [asdict(entity) for entity in from_tags(tokens)]


def list_to_spans(doc: Iterable[Iterable[str]]) -> list[list[dict[str, Any]]]:
    """The spans of each list of tags."""
    return list(map(collect_named_entities, doc))


def conll_to_spans(doc: str) -> list[list[dict[str, Any]]]:
    """The spans of each document in CoNLL text."""
    return list_to_spans(conll_tags(doc))
