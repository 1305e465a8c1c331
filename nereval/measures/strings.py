"""Strings without their places: each string of each type counts once in a document."""

import string
import unicodedata

from nereval.measures.alignment import Alignment, Conditions, Matching, Measure
from nereval.measures.exact import intersect
from nereval.model.columns import coalesce
from nereval.model.span_table import NAMED, SpanTable

STRING = "string"
"""The column of what is compared."""
_ARTICLES = ("a", "an", "the")


def compared_as(text: str, normalize: bool) -> str:
    """A string with its white space collapsed, and perhaps without case, punctuation and articles.

    >>> compared_as("The  U.S.", False), compared_as("The  U.S.", True)
    ('The U.S.', 'us')
    """
    text = unicodedata.normalize("NFC", text)
    if not normalize:
        return " ".join(text.split())
    kept = (c for c in text.lower() if c not in string.punctuation and unicodedata.category(c)[0] != "P")
    return " ".join(word for word in "".join(kept).split() if word not in _ARTICLES)


def _with_strings(spans: SpanTable, conditions: Conditions) -> SpanTable:
    """A string that was named counts as it was named, wherever it was then found."""
    texts = coalesce(spans[NAMED], conditions.corpora.surfaces(spans))
    forms = {text: compared_as(text or "", conditions.normalize) for text in set(texts)}
    return spans.replace(**{STRING: list(map(forms.get, texts))})


def _align(measure: Measure, gold: SpanTable, pred: SpanTable, conditions: Conditions) -> Alignment:
    return intersect(measure, _with_strings(gold, conditions), _with_strings(pred, conditions))


STRINGS = Matching(_align, by_equality=True, needs="strings")
