"""Annotations that are valid, but often a slip."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from heapq import nsmallest
from itertools import chain, compress

from nereval.measures.crossing import crossed_from_the_left, overlapping_runs
from nereval.model.annotations import Annotations, Unit
from nereval.model.columns import group_rows, rows_where, take
from nereval.model.document import Document, text_of
from nereval.model.notice import KEPT_PLACES, Notice, notice
from nereval.model.problems import InputError, brief, listed
from nereval.model.span import EXTENT
from nereval.model.span_table import Key, SpanTable
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.offsets import OffsetMap, to_code_points, without_whitespace
from nereval.prepare.search import cuts_word
from nereval.prepare.units import UNIT_NAMES

_MOST_DOCUMENTS, _LEAST_OFF_EDGES = 1000, 3
LONGEST_STRING = 1000
"""A longer span is a passage and not a name, so its labels are not held against others'."""


def span_notices(aligned: AlignedCorpora) -> list[Notice]:
    """Crossing spans, cut words and strings with several labels, in an input that stands alone."""
    source, spans = aligned.gold.source, aligned.gold.spans.located()
    spans = spans.take(spans.in_order(range(len(spans))))
    in_chars = aligned.in_chars(spans)
    crossed = _crossed(spans)
    pairs = ((other, row) for row in crossed for other in _crossing(spans, row, range(row)))
    places = (
        f"{source.place_of(spans, other)} and {spans.start[row]}-{spans.end[row]}" for other, row in pairs
    )
    message = "Spans cross: each has a part outside the other. Check their boundaries."
    notices = notice("overlapping-spans", source.name, message, places, sum(crossed.values()))
    stacked = spans.repeats(EXTENT)
    message = "Spans have the same offsets and different labels. Keep one, unless both are meant."
    places = (source.place_of(spans, rows[0]) for rows in stacked)
    notices += notice("conflicting-spans", source.name, message, places, sum(map(len, stacked)))
    cut = [] if aligned.unit == "token" else _cutting_words(in_chars, aligned.documents)
    places = (
        f"{source.place_of(spans, row)}: {brief(aligned.surfaces(spans.take([row]))[0])}" for row in cut
    )
    notices += notice(
        "split-word", source.name, "Spans start or end inside a word. Check their offsets.", places, len(cut)
    )
    short = [end - start <= LONGEST_STRING for start, end in zip(spans.start, spans.end, strict=True)]
    return notices + _inconsistent(
        aligned, spans.where(short), aligned.surfaces_in_chars(in_chars.where(short))
    )


def likely_unit(aligned: AlignedCorpora) -> list[Notice]:
    """Another unit, if the spans cut words or take in spaces, and under that unit hardly any does."""
    source = aligned.gold.source
    if source.unit == "token" or not aligned.documents:
        return []
    # Under code points and the wider units alike, a text of ASCII has the same offsets.
    wide = nsmallest(
        _MOST_DOCUMENTS, (d.docid for d in aligned.documents.values() if d.text and not d.text.isascii())
    )
    spans = source.spans.located().in_documents(set(wide))
    rows = group_rows(spans.docid)

    def off_edges(unit: Unit) -> int:
        size = 0
        for docid, members in rows.items():
            move = to_code_points(text := aligned.texts[docid], unit)
            size += sum(not _is_on_edges(text, move, spans.start[row], spans.end[row]) for row in members)
        return size

    own = off_edges(source.unit or "char")
    others: list[Unit] = ["char", "utf16", "byte"]
    size, unit = min((off_edges(unit), unit) for unit in others) if own >= _LEAST_OFF_EDGES else (own, "char")
    message = (
        f"The offsets seem to count {UNIT_NAMES[unit]}: so read, they fall on word edges. "
        f"Pass --gold-offsets {unit}."
    )
    return notice("likely-offset-unit", source.name, message, count=own - size if 5 * size <= own else 0)


def _is_on_edges(text: str, move: OffsetMap, start: int, end: int) -> bool:
    try:
        start, end = move(start, end)
    except InputError:
        return False
    is_whole = end <= len(text) and not (cuts_word(text, start) or cuts_word(text, end))
    return is_whole and not (text[start].isspace() or text[end - 1].isspace())


def _crossing(spans: SpanTable, row: int, earlier: range) -> Iterator[int]:
    """The earlier rows that start before a span, end inside it, and share a character with it."""
    docid, start, end = spans.docid[row], spans.start[row], spans.end[row]
    for other in earlier:
        crosses = spans.docid[other] == docid and spans.start[other] < start < spans.end[other] < end
        if crosses and any(a < d and c < b for a, b in spans.pieces(other) for c, d in spans.pieces(row)):
            yield other


def _crossed(spans: SpanTable) -> dict[int, int]:
    """How many earlier spans cross each row that any does."""
    found = {}
    for rows in overlapping_runs(spans):
        if len(rows) > 1:
            sizes = crossed_from_the_left([(spans.start[row], spans.end[row]) for row in rows])
            with_gaps = any(take(spans.fragments, rows))
            for row, size in compress(zip(rows, sizes, strict=True), sizes):
                found[row] = len(list(_crossing(spans, row, range(rows[0], row)))) if with_gaps else size
    return {row: size for row, size in found.items() if size}


def _cutting_words(spans: SpanTable, documents: Mapping[str, Document]) -> list[int]:
    texts = [(document and document.text) or "" for document in map(documents.get, spans.docid)]
    rows = {*rows_where(map(cuts_word, texts, spans.start)), *rows_where(map(cuts_word, texts, spans.end))}
    inner = (
        row
        for row in rows_where(spans.fragments)
        if any(cuts_word(texts[row], at) for at in chain(*spans.pieces(row)))
    )
    return sorted(rows.union(inner))


def _inconsistent(aligned: AlignedCorpora, spans: SpanTable, surfaces: list[str | None]) -> list[Notice]:
    """Labels that are stacked on a string in the same way everywhere are consistent."""
    with_ids = "entity_id" in (aligned.gold.fields or ())
    labels = [kind or "" for kind in spans.type]
    if with_ids:
        labels = [
            f"{kind} {found or 'NIL'}".lstrip() for kind, found in zip(labels, spans.entity_id, strict=True)
        ]
    strings = [" ".join(text.split()) if text else "" for text in surfaces]
    first_rows: dict[Key, int] = {}
    for row, place in enumerate(zip(strings, spans.docid, spans.start, spans.end, strict=True)):
        if (first := first_rows.setdefault(place, row)) != row:
            labels[first], strings[row] = f"{labels[first]}+{labels[row]}", ""
    ways = Counter(string for string, _ in set(zip(strings, labels, strict=True)) if string)
    sizes = Counter(strings)
    found = [(-sizes[string], string) for string, size in ways.items() if size > 1]
    shown = {string: list[int]() for _, string in nsmallest(KEPT_PLACES, found)}
    for row in rows_where(map(shown.__contains__, strings)):
        shown[strings[row]].append(row)
    places = []
    for string, rows in shown.items():
        counts = Counter(take(labels, rows)).most_common()
        rarest = next(row for row in rows if labels[row] == counts[-1][0])
        usage = ", ".join(f"{way} ({size})" for way, size in counts[:4])
        places.append(f"{aligned.gold.source.place_of(spans, rarest)}: {brief(string)} is {usage}")
    message = "One string has several types or ids. Check that each is meant."
    return notice("inconsistent-label", aligned.gold.source.name, message, places, len(found))


def similar_types(types: Counter[str], file: str | None) -> Iterator[Notice]:
    """Type names that differ only by case."""
    spellings = defaultdict(list)
    for kind, _ in types.most_common():
        spellings[kind.casefold()].append(kind)
    for usual, *others in spellings.values():
        if others:
            message = (
                f"The types {listed([usual, *others])} differ only by case; "
                f"--map-type {others[0]}={usual} joins them."
            )
            places = (f"type {brief(kind)}" for kind in others)
            yield from notice("likely-type-names", file, message, places, sum(types[kind] for kind in others))


def leaks(files: list[tuple[Annotations, list[AlignedCorpora]]]) -> Iterator[Notice]:
    """Documents whose text is also in an earlier file, as when training data leaks into a test set."""
    first: dict[str, tuple[Annotations, str]] = {}
    message = "Documents have the same text as one in another file. Keep test data out of training."
    for given, parts in files:
        for document in {docid: d for part in parts for docid, d in part.documents.items()}.values():
            text = text_of(document) or ""
            earlier, docid = first.setdefault(without_whitespace(text), (given, document.docid))
            if earlier is not given and text.strip():
                here = given.place(document.docid, document.line)
                place = f"{here} is document {brief(docid)} of {earlier.name}: {brief(text, 40)}"
                yield from notice("duplicate-document", given.name, message, [place])
