"""Finding, in the text, the strings that a system named without offsets or at wrong ones."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import filterfalse

from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument, command_name, where_to_name
from nereval.model.columns import group_rows, take
from nereval.model.document import Document, text_of
from nereval.model.problems import InputError, brief
from nereval.model.span_table import NAMED, SpanTable
from nereval.prepare.offsets import Extent
from nereval.prepare.search import SearchedText
from nereval.prepare.target import Prepared, Target


def unlocatable(source: Annotations, role: str, documents: Mapping[str, Document]) -> InputError | None:
    """Why an input's strings get no offsets, if they get none.

    It is an error only for a measure of offsets.
    """
    spans = source.spans
    if not spans.unlocated:
        return None
    row = spans.unlocated[0]
    where = source.file_of(spans.docid[row]), spans.line[row]
    name_the_start = where_to_name("start", source.provenance.layout)
    if role == "gold":
        return InputError(
            f"gold's span {brief(spans.text[row] or '')} has no start and end.",
            f"Name their keys {name_the_start}, locate the strings with {command_name('convert')}, "
            f"or pass {Argument('measures', 'strings')}.",
            *where,
        )
    if all(text_of(document) is None for document in documents.values()):
        cause = "the spans have no start and end, and there is no text to find their strings in."
        remedy = f"Pass {Argument('texts', 'FILE')}, or name the offsets {name_the_start}."
        return InputError(cause, remedy, *where)
    return None


def locate_strings(spans: SpanTable, target: Target) -> Prepared:
    """Offsets for the strings that have none. One that is not found keeps none, and so matches no span.

    Each takes its first free occurrence: as written before ignoring case and white space, whole words
    before parts of words, and outside the spans so far before inside them.
    """
    source = target.source
    if not (spans.unlocated and target.to_char) or unlocatable(source, target.reading.role, target.documents):
        return spans, []
    places: dict[int, list[Extent]] = {}
    ambiguous: list[int] = []
    for docid, rows in group_rows(spans.docid).items():
        strings = {row: _string_of(spans, row) for row in rows if spans.end[row] is None}
        for annotator in dict.fromkeys(take(spans.annotator, strings)):
            text = _searched(text_of(target.documents.get(docid)), strings)
            for row in filterfalse(strings.__contains__, rows):
                text.take(spans.start[row], spans.end[row], spans.type[row])
            own = {row: string for row, string in strings.items() if spans.annotator[row] == annotator}
            places |= _places(own, spans.type, text, every=target.settings.occurrences == "all")
            ambiguous += _with_occurrences_left(own, text)
    place = partial(source.place_of, spans)
    message = (
        "Strings occur more often than they were named, and mark their first occurrences. "
        f"{Argument('occurrences', 'all')} marks each."
    )
    notices = source.notices_at("ambiguous-string", message, spans, ambiguous, place)
    message = "Strings are not in the text, or not so often, and count as false positives."
    missing = [row for row in spans.unlocated if row not in places]
    notices += source.notices_at("unlocated-span", message, spans, missing, place)
    return _placed(spans, places), notices


def _string_of(spans: SpanTable, row: int) -> str:
    return (spans.text[row] or "").strip()


def _searched(text: str | None, strings: Mapping[int, str]) -> SearchedText:
    return SearchedText(text or "", set(filter(None, strings.values())))


def _with_occurrences_left(strings: Mapping[int, str], text: SearchedText) -> list[int]:
    """The last row of each string that also stands where no span is."""
    last_rows = {string: row for row, string in strings.items()}
    return [
        row
        for string, row in last_rows.items()
        if any(text.is_free(*extent) for extent in text.whole_words(string))
    ]


def _places(
    strings: Mapping[int, str], types: Sequence[str | None], text: SearchedText, *, every: bool
) -> dict[int, list[Extent]]:
    """Where the strings of some rows are. With `every`, one that is named again is a copy of the first."""
    places = {}
    earlier: dict[tuple[str, str | None], list[Extent]] = {}
    for row, string in strings.items():
        kind = types[row]
        found: list[Extent] = []
        if every:
            found = earlier.get((string, kind), [])[:1] or text.whole_words(string)
        if not found:
            best = text.find(string, kind)
            found = [best] if best else []
        if found:
            places[row] = earlier[string, kind] = found
        for start, end in found:
            text.take(start, end, kind)
    return places


def _placed(spans: SpanTable, places: Mapping[int, Sequence[Extent]]) -> SpanTable:
    """The table with a row for each place of a string."""
    rows, starts, ends = [], [], []
    for row, own in enumerate(zip(spans.start, spans.end, strict=True)):
        for start, end in places.get(row, [own]):
            rows.append(row)
            starts.append(start)
            ends.append(end)
    named = [spans.text[row] if row in places else None for row in rows]
    return spans.take(rows).replace(start=starts, end=ends, **{NAMED: named})


def relocated(spans: SpanTable, texts: Sequence[str | None], rows: Sequence[int]) -> dict[int, Extent]:
    """For those rows, the nearest occurrence of the text that each states, where there is one."""
    found: dict[int, Extent] = {}
    for members in group_rows(take(spans.docid, rows)).values():
        own_rows = take(rows, members)
        strings = {row: _string_of(spans, row) for row in own_rows}
        text = _searched(texts[own_rows[0]], strings)
        for row, string in strings.items():
            nearest = text.nearest(string, spans.start[row]) if string else None
            if nearest:
                found[row] = nearest
    return found
