"""Annotations that are valid, but often a slip."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import nsmallest
from itertools import chain, compress

from nereval.measures.crossing import crossed_from_the_left
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument
from nereval.model.columns import rows_where, take
from nereval.model.document import Document, text_of
from nereval.model.notice import Notice, notice, places_to_keep
from nereval.model.problems import brief, listed
from nereval.model.span import EXTENT
from nereval.model.span_table import SpanTable
from nereval.model.values import Fragments
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.offsets import without_whitespace
from nereval.tasks.check.checked import Checked
from nereval.tasks.check.marks import Marks

_MOST_LABELS_SHOWN = 4


def span_notices(marks: Marks) -> list[Notice]:
    """Crossing spans, cut words and strings with several labels, in an input that stands alone."""
    source, spans = marks.aligned.gold.source, marks.spans
    return [
        *_crossing_notices(source, spans, marks.shared),
        *_stacked_notices(source, spans, _stacks(spans, marks.shared)),
        *_split_word_notices(marks.aligned, spans, marks.cutting_words),
        *_inconsistent_notices(marks),
    ]


def _crossing_notices(source: Annotations, spans: SpanTable, shared: Sequence[range]) -> list[Notice]:
    crossed = _crossed(spans, shared)
    places = (
        f"{source.place_of(spans, other)} and {spans.start[row]}-{spans.end[row]}"
        for rows in shared
        for row in rows
        if row in crossed
        for other in _crossing(spans, row, range(rows.start, row))
    )
    message = "Spans cross: each has a part outside the other. Check their boundaries."
    return notice("overlapping-spans", source.name, message, places, sum(crossed.values()))


def _crossed(spans: SpanTable, shared: Sequence[range]) -> dict[int, int]:
    """How many earlier spans cross each row that any does. `shared` are the runs of overlapping rows."""
    found = {}
    for rows in shared:
        sizes = crossed_from_the_left([(spans.start[row], spans.end[row]) for row in rows])
        has_gaps = any(take(spans.fragments, rows))
        for row, size in compress(zip(rows, sizes, strict=True), sizes):
            found[row] = len(list(_crossing(spans, row, range(rows.start, row)))) if has_gaps else size
    return {row: size for row, size in found.items() if size}


def _crossing(spans: SpanTable, row: int, earlier: range) -> Iterator[int]:
    """The earlier rows that start before a span, end inside it, and share a character with it."""
    docid, start, end = spans.docid[row], spans.start[row], spans.end[row]
    for other in earlier:
        crosses = spans.docid[other] == docid and spans.start[other] < start < spans.end[other] < end
        if crosses and _share_a_character(spans.pieces(row), spans.pieces(other)):
            yield other


def _share_a_character(pieces: Fragments, others: Fragments) -> bool:
    return any(
        start < other_end and other_start < end for start, end in pieces for other_start, other_end in others
    )


def _stacks(spans: SpanTable, shared: Sequence[range]) -> list[list[int]]:
    """The groups of rows with the same offsets. Only rows that overlap another need a look."""
    rows = list(chain.from_iterable(shared))
    return [take(rows, stack) for stack in spans.take(rows).repeats(EXTENT)]


def _stacked_notices(source: Annotations, spans: SpanTable, stacks: list[list[int]]) -> list[Notice]:
    message = "Spans have the same offsets and different labels. Keep one, unless both are meant."
    places = (source.place_of(spans, rows[0]) for rows in stacks)
    return notice("conflicting-spans", source.name, message, places, sum(map(len, stacks)))


def _split_word_notices(aligned: AlignedCorpora, spans: SpanTable, cut: list[int]) -> list[Notice]:
    source = aligned.gold.source
    places = (
        f"{source.place_of(spans, row)}: {brief(aligned.surfaces(spans.take([row]))[0])}" for row in cut
    )
    message = "Spans start or end inside a word. Check their offsets."
    return notice("split-word", source.name, message, places, len(cut))


def _inconsistent_notices(marks: Marks) -> list[Notice]:
    """Labels that are stacked on a string in the same way everywhere are consistent."""
    spans, strings, labels = marks.spans, marks.strings, marks.labels
    ways = Counter(string for string, _ in set(zip(strings, labels, strict=True)) if string)
    inconsistent = [string for string, size in ways.items() if size > 1]
    if not inconsistent:
        return []
    source = marks.aligned.gold.source
    places = []
    for string, rows in _commonest(inconsistent, strings).items():
        counts = Counter(take(labels, rows)).most_common()
        rarest, _ = counts[-1]
        example = next(row for row in rows if labels[row] == rarest)
        usage = ", ".join(f"{label} ({size})" for label, size in counts[:_MOST_LABELS_SHOWN])
        places.append(f"{source.place_of(spans, example)}: {brief(string)} is {usage}")
    message = "One string has several types or ids. Check that each is meant."
    return notice("inconsistent-label", source.name, message, places, len(inconsistent))


def _commonest(wanted: Sequence[str], strings: Sequence[str]) -> dict[str, list[int]]:
    """As many of the wanted strings as a notice lists, the most frequent first, each with its rows."""
    sizes = Counter(strings)
    shown = nsmallest(places_to_keep(), wanted, key=lambda string: (-sizes[string], string))
    rows: dict[str, list[int]] = {string: [] for string in shown}
    for row in rows_where(map(rows.__contains__, strings)):
        rows[strings[row]].append(row)
    return rows


def similar_types(types: Counter[str], file: str | None) -> Iterator[Notice]:
    """Type names that differ only by case."""
    spellings = defaultdict(list)
    for kind, _ in types.most_common():
        spellings[kind.casefold()].append(kind)
    for usual, *others in spellings.values():
        if others:
            message = (
                f"The types {listed([usual, *others])} differ only by case; "
                f"{Argument('map_type', {others[0]: usual})} joins them."
            )
            places = (f"type {brief(kind)}" for kind in others)
            yield from notice("likely-type-names", file, message, places, sum(types[kind] for kind in others))


def leaks(files: Sequence[Checked]) -> Iterator[Notice]:
    """Documents whose text is also in an earlier file, as when training data leaks into a test set."""
    first: dict[str, tuple[Annotations, str]] = {}
    message = "Documents have the same text as one in another file. Keep test data out of training."
    for file in files:
        given = file.whole
        documents: dict[str, Document] = {}
        for part in file.parts:
            documents.update(part.documents)
        for document in documents.values():
            text = text_of(document) or ""
            earlier, docid = first.setdefault(without_whitespace(text), (given, document.docid))
            if earlier is not given and text.strip():
                here = given.place(document.docid, document.line)
                place = f"{here} is document {brief(docid)} of {earlier.name}: {brief(text, 40)}"
                yield from notice("duplicate-document", given.name, message, [place])
