"""Offsets that seem to count another unit than the one that they were read in."""

from heapq import nsmallest

from nereval.model.annotations import Unit
from nereval.model.arguments import Argument
from nereval.model.columns import group_rows
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError
from nereval.model.span_table import SpanTable
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.offsets import OffsetMap, to_code_points
from nereval.prepare.search import cuts_word
from nereval.prepare.units import UNIT_NAMES

_UNITS: tuple[Unit, ...] = ("char", "utf16", "byte")
_MOST_DOCUMENTS = 1000
_LEAST_OFF_EDGES = 3
_LEAST_GAIN = 5
"""Under another unit, so many times fewer spans must be off the edges of words."""


def likely_unit(aligned: AlignedCorpora) -> list[Notice]:
    """Another unit, if the spans cut words or take in spaces, and under that unit hardly any does."""
    source = aligned.gold.source
    if source.unit == "token":
        return []
    # Under code points and the wider units alike, a text of ASCII has the same offsets.
    wide = (one.docid for one in aligned.documents.values() if one.text and not one.text.isascii())
    sampled = set(nsmallest(_MOST_DOCUMENTS, wide))
    if not sampled:
        return []
    spans = source.spans.located().in_documents(sampled)
    as_read = _off_edges(spans, aligned.texts, source.unit or "char")
    if as_read < _LEAST_OFF_EDGES:
        return []
    fewest, unit = min((_off_edges(spans, aligned.texts, unit), unit) for unit in _UNITS)
    if _LEAST_GAIN * fewest > as_read:
        return []
    message = (
        f"The offsets seem to count {UNIT_NAMES[unit]}: so read, they fall on word edges. "
        f"Pass {Argument('gold_offsets', unit)}."
    )
    return notice("likely-offset-unit", source.name, message, count=as_read - fewest)


def _off_edges(spans: SpanTable, texts: dict[str, str], unit: Unit) -> int:
    """How many spans are not whole words, if their offsets count `unit`."""
    size = 0
    for docid, rows in group_rows(spans.docid).items():
        text = texts[docid]
        move = to_code_points(text, unit)
        size += sum(not _is_on_edges(text, move, spans.start[row], spans.end[row]) for row in rows)
    return size


def _is_on_edges(text: str, move: OffsetMap, start: int, end: int) -> bool:
    try:
        start, end = move(start, end)
    except InputError:
        return False
    if end > len(text) or cuts_word(text, start) or cuts_word(text, end):
        return False
    return not (text[start].isspace() or text[end - 1].isspace())
