"""The values that spans have of their own: their length, and any key that gold gives them."""

from typing import Any

from nereval.formats.shared.asked_keys import column_for
from nereval.formats.shared.vocabulary import normal
from nereval.model.arguments import by_interface
from nereval.model.problems import InputError, brief, listed
from nereval.model.span import EXTENT
from nereval.model.span_table import SpanTable
from nereval.model.values import to_slice_name
from nereval.prepare.aligned import AlignedCorpora, Side

_FIELDS = ("votes", "type", "entity_id", "text", "score", "annotator")
"""The fields that can be asked for under our names, whatever the input calls them."""


def lengths(spans: SpanTable) -> list[int | None]:
    """None for a string that is not in the text."""
    return [length or None for length in spans.lengths()]


def values_of_key(key: str, run: AlignedCorpora, spans: SpanTable) -> list[Any]:
    """A key's value for those of gold's spans that a measure scores."""
    gold = run.gold
    if normal(key) == "text" and set(_read_as(key, gold)) <= {"text"} and any(texts := run.surfaces(spans)):
        return texts
    column = _column_of(key, gold)
    values = spans[column]
    if not spans.has(column):
        # ELEVANT's measures have a table of their own, with only the places and the ids.
        link = (*EXTENT, "entity_id")
        by_link = dict(zip(gold.spans.keys(link), gold.spans[column], strict=True))
        values = list(map(by_link.get, spans.keys(link)))
    return list(map(to_slice_name, values)) if column == "score" else values


def _read_as(key: str, gold: Side) -> list[str]:
    """The fields that were read from a key."""
    return [name for name in _FIELDS if normal(gold.whole.provenance.fields.get(name)) == normal(key)]


def _column_of(key: str, gold: Side) -> str:
    """A key that was read as a field has that field's values, which options may have changed."""
    given = gold.whole
    ours = [name for name in _FIELDS if name == normal(key)]
    for column in (*_read_as(key, gold), column_for(key), *ours):
        if given.spans.has(column):
            return column
    fields = [name for name in _FIELDS if given.spans.has(name)]
    remedy = f"Spans have {listed(fields) or 'only offsets'}."
    if unread := sorted(given.provenance.unread):
        remedy += f" The input's other keys are {listed(unread, 20)}."
    remedy += by_interface(shell="", python=" A Corpus keeps no other keys, so pass the file or the records.")
    raise InputError(f"no span has a value for {brief(key)}.", remedy, given.name)
