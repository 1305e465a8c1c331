"""Annotations that are valid, but often a slip."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from heapq import nsmallest
from itertools import chain, compress

from nereval.measures.crossing import crossed_from_the_left, overlapping_runs
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument
from nereval.model.columns import rows_where, take
from nereval.model.document import Document, text_of
from nereval.model.notice import KEPT_PLACES, Notice, notice
from nereval.model.problems import brief, listed
from nereval.model.span import EXTENT
from nereval.model.span_table import Key, SpanTable
from nereval.model.values import Fragments
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.offsets import without_whitespace
from nereval.prepare.search import cuts_word
from nereval.tasks.check.checked import Checked

_MOST_LABELS_SHOWN = 4
LONGEST_STRING = 1000
"""A longer span is a passage and not a name, so its labels are not held against others'."""


def span_notices(aligned: AlignedCorpora) -> list[Notice]:
    """Crossing spans, cut words and strings with several labels, in an input that stands alone."""
    spans = aligned.gold.spans.located()
    spans = spans.take(spans.in_order(range(len(spans))))
    in_chars = aligned.in_chars(spans)
    shared = [rows for rows in overlapping_runs(spans) if len(rows) > 1]
    stacks = _stacks(spans, shared)
    return [
        *_crossing_notices(aligned.gold.source, spans, shared),
        *_stacked_notices(aligned.gold.source, spans, stacks),
        *_split_word_notices(aligned, spans, in_chars),
        *_inconsistent_notices(aligned, spans, in_chars, shared),
    ]


def _crossing_notices(source: Annotations, spans: SpanTable, shared: Sequence[range]) -> list[Notice]:
    crossed = _crossed(spans, shared)
    places = (
        f"{source.place_of(spans, other)} and {spans.start[row]}-{spans.end[row]}"
        for row in crossed
        for other in _crossing(spans, row, range(row))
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


def _split_word_notices(aligned: AlignedCorpora, spans: SpanTable, in_chars: SpanTable) -> list[Notice]:
    if aligned.unit == "token":
        return []
    source = aligned.gold.source
    cut = _cutting_words(in_chars, aligned.documents)
    places = (
        f"{source.place_of(spans, row)}: {brief(aligned.surfaces(spans.take([row]))[0])}" for row in cut
    )
    message = "Spans start or end inside a word. Check their offsets."
    return notice("split-word", source.name, message, places, len(cut))


def _cutting_words(spans: SpanTable, documents: Mapping[str, Document]) -> list[int]:
    """The rows with an edge inside a word."""
    known = {docid: document.text for docid, document in documents.items() if document.text}
    texts = [known.get(docid, "") for docid in spans.docid]
    rows = {*rows_where(map(cuts_word, texts, spans.start)), *rows_where(map(cuts_word, texts, spans.end))}
    for row in rows_where(spans.fragments):
        if any(cuts_word(texts[row], edge) for edge in chain(*spans.pieces(row))):
            rows.add(row)
    return sorted(rows)


def _inconsistent_notices(
    aligned: AlignedCorpora, spans: SpanTable, in_chars: SpanTable, shared: Sequence[range]
) -> list[Notice]:
    """Labels that are stacked on a string in the same way everywhere are consistent."""
    strings = _names(aligned, spans, in_chars)
    labels = _labels(spans, with_ids="entity_id" in (aligned.gold.fields or ()))
    _join_stacked_labels(spans, shared, strings, labels)
    ways = Counter(string for string, _ in set(zip(strings, labels, strict=True)) if string)
    inconsistent = [string for string, size in ways.items() if size > 1]
    if not inconsistent:
        return []
    source = aligned.gold.source
    places = []
    for string, rows in _commonest(inconsistent, strings).items():
        counts = Counter(take(labels, rows)).most_common()
        rarest, _ = counts[-1]
        example = next(row for row in rows if labels[row] == rarest)
        usage = ", ".join(f"{label} ({size})" for label, size in counts[:_MOST_LABELS_SHOWN])
        places.append(f"{source.place_of(spans, example)}: {brief(string)} is {usage}")
    message = "One string has several types or ids. Check that each is meant."
    return notice("inconsistent-label", source.name, message, places, len(inconsistent))


def _names(aligned: AlignedCorpora, spans: SpanTable, in_chars: SpanTable) -> list[str]:
    """Each span's text with single spaces. It is empty for a passage, and where there is no text."""
    is_short = [end - start <= LONGEST_STRING for start, end in zip(spans.start, spans.end, strict=True)]
    surfaces = aligned.surfaces_in_chars(in_chars.where(is_short))
    strings = [""] * len(spans)
    for row, text in zip(rows_where(is_short), surfaces, strict=True):
        if text:
            strings[row] = " ".join(text.split())
    return strings


def _labels(spans: SpanTable, *, with_ids: bool) -> list[str]:
    types = [kind or "" for kind in spans.type]
    if not with_ids:
        return types
    return [f"{kind} {found or 'NIL'}".lstrip() for kind, found in zip(types, spans.entity_id, strict=True)]


def _join_stacked_labels(
    spans: SpanTable, shared: Sequence[range], strings: list[str], labels: list[str]
) -> None:
    """Give the first of the rows at one place all their labels, and blank the others' strings."""
    first_rows: dict[Key, int] = {}
    for row in chain.from_iterable(shared):
        first = first_rows.setdefault((strings[row], spans.docid[row], spans.start[row], spans.end[row]), row)
        if first != row:
            labels[first] += f"+{labels[row]}"
            strings[row] = ""


def _commonest(wanted: Sequence[str], strings: Sequence[str]) -> dict[str, list[int]]:
    """As many of the wanted strings as a notice lists, the most frequent first, each with its rows."""
    sizes = Counter(strings)
    shown = nsmallest(KEPT_PLACES, wanted, key=lambda string: (-sizes[string], string))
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
