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
from nereval.prepare.locate import relocated
from nereval.prepare.offsets import (
    Extent,
    OffsetMap,
    counts_code_points,
    identity,
    loosely,
    respelling,
    to_code_points,
    without_whitespace,
)
from nereval.prepare.target import Prepared, Target


def own_text(unit: Unit, own: Document | None, shared: Document) -> str | None:
    """The text that a side's offsets refer to: its own if it has one, and else the shared one."""
    return text_of(shared) if unit == "token" or own is None or own.text is None else own.text


def own_map(text: str, unit: Unit, own: Document | None, shared: Document) -> OffsetMap:
    """From a side's offsets to code points of `own_text`."""
    return to_code_points(text, unit, own.tokens if own and own.tokens else shared.tokens)


def shared_map(text: str, shared: Document) -> OffsetMap:
    """From code points of `own_text` to those of the shared text, if the two differ only in white space."""
    other = text_of(shared) or ""
    return (
        respelling(text, other)
        if text != other and without_whitespace(text) == without_whitespace(other)
        else identity
    )


def moves_by_document(
    spans: SpanTable, docids: Container[str], map_of: Callable[[str], OffsetMap]
) -> Iterator[tuple[int, OffsetMap]]:
    """The rows of some documents, each with its document's map.

    A map is made once, and dropped when its rows are done.
    """
    rows = rows_where(map(docids.__contains__, spans.docid))
    for docid, members in group_rows(take(spans.docid, rows)).items():
        if (move := map_of(docid)) is not identity:
            for member in members:
                yield rows[member], move


def place_offsets(spans: SpanTable, target: Target) -> Prepared:
    """The spans checked against their texts, trimmed, and in code points if the target asks for them."""
    source, shared, unit = target.source, target.documents, target.unit
    # Spans from tags cannot contradict their tokens.
    check = not source.from_tags or bool(target.reading.shift)
    if not (shared and (check or target.to_char)):
        return spans, []
    texts = {} if unit == "token" else {d.docid: d.text for d in source.documents if d.text is not None}
    for docid in filterfalse(texts.__contains__, source.docids):
        document = shared.get(docid)
        if document and (text := text_of(document) if target.trust_tokens else document.text) is not None:
            texts[docid] = text
    notices = _words_as_tokens(spans.located(), texts, target) if unit == "token" else []
    placed = spans if unit == "char" else _in_code_points(spans, texts, target)
    if check:
        own_texts = list(map(texts.get, spans.docid))
        if target.settings.relocate and target.reading.role != "gold" and target.to_char:
            placed, found = _relocated(placed, own_texts, target)
            notices += found
        placed, found = _checked(spans, placed, own_texts, target)
        notices += found
    if not target.to_char:
        return spans, notices
    if respelt := {
        d.docid for d in source.documents if d.text is not None and d.text != shared[d.docid].text
    }:
        placed = placed.moved(moves_by_document(placed, respelt, lambda d: shared_map(texts[d], shared[d])))
    return spans if placed is spans else placed.replace(given_start=spans.start, given_end=spans.end), notices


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
        if docid not in texts or (shared := target.documents[docid]).tokens or (own and own.tokens):
            continue
        if shared.length not in (None, words := len(texts[docid].split())):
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
    try:
        return spans.moved(
            (current := row, move) for row, move in moves_by_document(spans, differing, map_of)
        )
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
    return end <= len(text) and (
        stated == actual or (loosely(stated) == loosely(actual) and actual == actual.strip())
    )


def _fixed(extent: Extent, start: int, end: int) -> Extent:
    return extent


def _checked(given: SpanTable, placed: SpanTable, texts: list[str | None], target: Target) -> Prepared:
    """Hold spans in code points to their texts. Notices show the offsets as they were given."""

    def actual(row: int) -> str:
        return " ".join((texts[row] or "")[start:end] for start, end in placed.pieces(row))

    def is_past_tokens(row: int) -> bool:
        length = (document := target.documents.get(given.docid[row])) and document.length
        return target.unit == "token" and length is not None and given.end[row] > length

    past, misquoted, spaced = [], [], []
    columns = zip(texts, placed.start, placed.end, placed.text, placed.fragments, strict=True)
    for row, (text, start, end, stated, fragments) in enumerate(columns):
        if end is None or (text is None and not is_past_tokens(row)):
            continue
        if text is None or end > len(text):
            past.append(row)
            continue
        if stated and (fragments or stated != text[start:end]) and loosely(stated) != loosely(actual(row)):
            misquoted.append(row)
        if text[start].isspace() or text[(fragments[-1][1] if fragments else end) - 1].isspace():
            spaced.append(row)
    spaced = [] if target.unit == "token" else spaced
    trimmed = {row for row in spaced if target.settings.trim and actual(row).strip()}
    spaced = [row for row in spaced if row not in trimmed]

    def noted(code: str, message: str, rows: list[int], detail: Callable[[int], str]) -> list[Notice]:
        source = target.source
        return source.notices_at(
            code, message, given, rows, lambda row: source.place_of(given, row) + detail(row)
        )

    flags = f"Check {target.reading.argument('offsets')} and {target.reading.argument('end')}."
    notices = noted("out-of-range", f"Spans end past their text. {flags}", past, lambda row: "")
    message = f"Spans state a text that is not the text at their offsets. {flags}"
    if target.reading.role == "pred" and not target.settings.relocate:
        message += " If a model made its offsets up, pass --relocate."
    notices += noted(
        "text-mismatch", message, misquoted, lambda r: f": {brief(given.text[r])} is {brief(actual(r))}"
    )
    message = "Spans start or end with white space, and were scored so. --trim trims them."
    notices += noted("edge-whitespace", message, spaced, lambda row: f": {brief(actual(row))}")
    return placed.moved(
        (row, partial(_trimmed, texts[row] or "")) for row in trimmed
    ) if trimmed else placed, notices


def _trimmed(text: str, start: int, end: int) -> Extent:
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
        text = ((document := target.documents.get(spans.docid[row])) and document.text) or ""
        first, *others = spans.pieces(row)
        joined = [first]
        for start, end in others:
            gap = text[joined[-1][1] : start]
            if gap.isspace() and ("\n" in gap or "\r" in gap):
                start = joined.pop()[0]
            joined.append((start, end))
        fragments[row] = tuple(joined) if len(joined) > 1 else None
    return spans.replace(fragments=fragments), []
