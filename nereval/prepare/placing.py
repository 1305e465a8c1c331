"""Checking a side's offsets against the text, and moving them into the unit that is scored."""

from collections.abc import Callable, Container, Iterator, Mapping
from functools import partial
from itertools import filterfalse

from nereval.model.annotations import Unit
from nereval.model.columns import columns_of, group_rows, rows_where, take
from nereval.model.document import Document, text_of
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief
from nereval.model.span import EXTENT
from nereval.model.span_table import SpanTable
from nereval.model.values import LINE_BREAKS, Fragments
from nereval.prepare.locate import relocated
from nereval.prepare.offsets import (
    Extent,
    OffsetMap,
    are_same_text,
    counts_code_points,
    identity,
    loosely,
    respelling,
    to_code_points,
)
from nereval.prepare.target import Prepared, Target
from nereval.prepare.text_check import TextCheck


def own_text(unit: Unit, own: Document | None, shared: Document) -> str | None:
    """The text that a side's offsets refer to: its own if it has one, and else the shared one."""
    if unit == "token" or own is None or own.text is None:
        return text_of(shared)
    return own.text


def own_map(text: str, unit: Unit, own: Document | None, shared: Document) -> OffsetMap:
    """From a side's offsets to code points of `own_text`."""
    return to_code_points(text, unit, own.tokens if own and own.tokens else shared.tokens)


def shared_map(text: str, shared: Document) -> OffsetMap:
    """From code points of `own_text` to those of the shared text, if that is a spelling of the same."""
    other = text_of(shared) or ""
    return respelling(text, other) if are_same_text(text, other) else identity


def moves_by_document(
    spans: SpanTable, docids: Container[str], map_of: Callable[[str], OffsetMap]
) -> Iterator[tuple[int, OffsetMap]]:
    """The rows of some documents, each with its document's map.

    A map is made once, and dropped when its rows are done.
    """
    rows = rows_where(map(docids.__contains__, spans.docid))
    for docid, members in group_rows(take(spans.docid, rows)).items():
        move = map_of(docid)
        if move is not identity:
            for member in members:
                yield rows[member], move


def place_offsets(spans: SpanTable, target: Target) -> Prepared:
    """The spans checked against their texts, trimmed, and in code points if the target asks for them."""
    # Spans from tags cannot contradict their tokens.
    needs_check = not target.source.from_tags or bool(target.reading.shift)
    if not target.documents or not (needs_check or target.to_char):
        return spans, []
    texts = _own_texts(target)
    notices = _words_as_tokens(spans.located(), texts, target) if target.unit == "token" else []
    placed = spans if target.unit == "char" else _in_code_points(spans, texts, target)
    if needs_check:
        placed, found = _checked(spans, placed, list(map(texts.get, spans.docid)), target)
        notices += found
    if not target.to_char:
        return spans, notices
    placed = _in_shared_texts(placed, texts, target)
    if placed is not spans:
        placed = placed.replace(given_start=spans.start, given_end=spans.end)
    return placed, notices


def _own_texts(target: Target) -> dict[str, str]:
    """The text that the input's offsets refer to, for each of its documents that has one."""
    source = target.source
    texts = {}
    if target.unit != "token":
        texts = {d.docid: d.text for d in source.documents if d.text is not None}
    for docid in filterfalse(texts.__contains__, source.docids):
        if shared := target.documents.get(docid):
            text = text_of(shared) if target.trust_tokens else shared.text
            if text is not None:
                texts[docid] = text
    return texts


def _in_shared_texts(spans: SpanTable, texts: Mapping[str, str], target: Target) -> SpanTable:
    """From code points of the input's own texts to those of the texts that all sides share."""
    shared = target.documents
    respelt = {
        d.docid for d in target.source.documents if d.text is not None and d.text != shared[d.docid].text
    }
    if not respelt:
        return spans
    return spans.moved(
        moves_by_document(spans, respelt, lambda docid: shared_map(texts[docid], shared[docid]))
    )


def placed_regions(target: Target) -> dict[str, tuple[int, int]]:
    """The annotated regions, in the unit that the spans are brought to."""
    regions = target.source.regions
    filled = [
        {"docid": docid, "start": start, "end": end} for docid, (start, end) in regions.items() if start < end
    ]
    if not (filled and target.to_char):
        return regions
    placed, _ = place_offsets(SpanTable(columns_of(filled)), target)
    return regions | {docid: (start, end) for docid, start, end in placed.keys(EXTENT)}


def _words_as_tokens(spans: SpanTable, texts: Mapping[str, str], target: Target) -> list[Notice]:
    """Token offsets into a document for which no side has tokens count the words of its text."""
    source, rows = target.source, []
    for docid, (row, *_) in group_rows(spans.docid).items():
        own = source.by_docid.get(docid)
        if docid not in texts or (own and own.tokens):
            continue
        shared = target.documents[docid]
        if shared.tokens:
            continue
        words = len(texts[docid].split())
        if shared.length not in (None, words):
            cause = (
                f"document {brief(docid)} has {shared.length} tags, no tokens, and {words} words in its text."
            )
            raise InputError(
                cause, "Give the tokens beside the tags.", source.file_of(docid), spans.line[row]
            )
        rows.append(row)
    message = "No side has tokens, so the text's words were taken as the tokens."
    return notice(
        "assumed-unit", source.name, message, (source.place_of(spans, row) for row in rows), len(rows)
    )


def _in_code_points(spans: SpanTable, texts: Mapping[str, str], target: Target) -> SpanTable:
    def map_of(docid: str) -> OffsetMap:
        return own_map(texts[docid], target.unit, target.source.by_docid.get(docid), target.documents[docid])

    differing = {docid for docid, text in texts.items() if not counts_code_points(text, target.unit)}
    current = 0

    def moves() -> Iterator[tuple[int, OffsetMap]]:
        """Notes the row that is being moved, for the place of an error."""
        nonlocal current
        for row, move in moves_by_document(spans, differing, map_of):
            current = row
            yield row, move

    try:
        return spans.moved(moves())
    except InputError as error:
        docid = spans.docid[current]
        remedy = f"The offsets may count something else: set {target.reading.argument('offsets')}."
        cause = f"document {brief(docid)}: {error.cause}"
        raise InputError(cause, remedy, target.source.file_of(docid), spans.line[current]) from None


def _relocated(spans: SpanTable, texts: list[str | None], target: Target) -> Prepared:
    columns = zip(texts, spans.start, spans.end, spans.text, spans.fragments, strict=True)
    wrong = rows_where(
        text and end and stated and not fragments and not _quotes(stated, text, start, end)
        for text, start, end, stated, fragments in columns
    )
    places, source = relocated(spans, texts, wrong), target.source
    message = "Spans were moved to the nearest occurrence of the text that they state."
    notices = source.notices_at("realigned", message, spans, list(places), partial(source.place_of, spans))
    return spans.moved((row, partial(_fixed, extent)) for row, extent in places.items()), notices


def _quotes(stated: str, text: str, start: int, end: int) -> bool:
    """Whether a stated text is at its offsets. Offsets that are one too far often take in a space."""
    actual = text[start:end]
    if end > len(text):
        return False
    return stated == actual or (loosely(stated) == loosely(actual) and actual == actual.strip())


def _fixed(extent: Extent, start: int, end: int) -> Extent:
    """With `extent` given, the map that moves any span there."""
    return extent


def _checked(given: SpanTable, placed: SpanTable, texts: list[str | None], target: Target) -> Prepared:
    """Spans in code points held to each row's text, and relocated or trimmed where that is asked for."""
    notices: list[Notice] = []
    if target.settings.relocate and target.reading.role != "gold" and target.to_char:
        placed, notices = _relocated(placed, texts, target)
    check = TextCheck(given, placed, texts, target)
    notices += check.notices()
    if check.to_trim:
        placed = placed.moved((row, partial(trimmed, texts[row] or "")) for row in check.to_trim)
    return placed, notices


def trimmed(text: str, start: int, end: int) -> Extent:
    """A stretch without the white space at its edges, unless that is all of it."""
    piece = text[start:end]
    if piece.isspace():
        return start, end
    return end - len(piece.lstrip()), start + len(piece.rstrip())


def join_at_line_breaks(spans: SpanTable, target: Target) -> Prepared:
    """Fragments that only a line break separates are one stretch: brat has to cut a span there."""
    if not spans.has("fragments") or not (target.to_char or target.unit == "char"):
        return spans, []
    fragments = list(spans.fragments)
    for row in rows_where(fragments):
        document = target.documents.get(spans.docid[row])
        if document and document.text:
            fragments[row] = _joined_lines(spans.pieces(row), document.text)
    return spans.replace(fragments=fragments), []


def _joined_lines(fragments: Fragments, text: str) -> Fragments | None:
    joined = [fragments[0]]
    for start, end in fragments[1:]:
        last_start, last_end = joined[-1]
        gap = text[last_end:start]
        if gap.isspace() and any(char in LINE_BREAKS for char in gap):
            joined[-1] = (last_start, end)
        else:
            joined.append((start, end))
    return tuple(joined) if len(joined) > 1 else None
