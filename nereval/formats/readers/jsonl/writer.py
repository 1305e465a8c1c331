"""Writing JSON lines that read back as the same input."""

from collections.abc import Iterator
from typing import Any

import orjson

from nereval.formats.shared.format import Writer, by_lines
from nereval.formats.shared.vocabulary import (
    ON_DOCUMENT,
    ON_SPAN,
    SPARE_ON_DOCUMENT,
    SPARE_ON_SPAN,
    USUAL_LISTS,
    normal,
)
from nereval.model.annotations import Annotations, Unit
from nereval.model.document import Document
from nereval.model.span import FIELDS
from nereval.tags import MASKED

Record = dict[str, Any]

_RESERVED = {"id", "meta", "offsets", *USUAL_LISTS}.union(
    *ON_SPAN.values(), *ON_DOCUMENT.values(), *SPARE_ON_SPAN.values(), *SPARE_ON_DOCUMENT.values()
)
"""Metadata under one of these names would be read as a field, so it goes under `meta`."""


def _records(given: Annotations) -> Iterator[Record]:
    """Document records where the input lists its documents, and span records where it does not."""
    spans = _span_records(given)
    if not given.documents:
        yield from spans
        return
    owned = _by_document(spans, given.documents)
    for document in given.documents:
        yield _document_record(given, document, owned.pop((document.docid, document.annotator), []))
    for (docid, _), unlisted in owned.items():
        yield _document_record(given, Document(docid), unlisted)


def _span_records(given: Annotations) -> list[Record]:
    """A string follows the spans that have offsets, and its text comes straight after its docid."""
    strings = given.spans.take(given.spans.unlocated).records()
    return [*given.spans.located().records(), *({"docid": None, "text": "", **string} for string in strings)]


def _by_document(
    spans: list[Record], documents: list[Document]
) -> dict[tuple[str, str | None], list[Record]]:
    """Each span goes to its annotator's copy of its document, or else to the first copy."""
    owned: dict[tuple[str, str | None], list[Record]] = {(d.docid, d.annotator): [] for d in documents}
    first_annotator = {document.docid: document.annotator for document in reversed(documents)}
    for span in spans:
        docid, annotator = span["docid"], span.get("annotator")
        if (docid, annotator) not in owned:
            annotator = first_annotator.get(docid)
        owned.setdefault((docid, annotator), []).append(span)
    return owned


def _document_record(given: Annotations, document: Document, spans: list[Record]) -> Record:
    fields = {
        "docid": None if given.provenance.numbered else document.docid,
        "annotator": document.annotator,
        "text": document.text,
        "tokens": document.tokens,
        "region": document.region,
    }
    record = {name: value for name, value in fields.items() if value is not None}
    record |= _annotations(given.unit, document, spans) | _metadata(document.meta)
    if document.skipped and record.get("answer") != "reject":
        record["answer"] = "ignore"
    return record


def _annotations(unit: Unit | None, document: Document, spans: list[Record]) -> Record:
    if document.tags is not None:
        return {"tags": [MASKED if tag is None else tag for tag in document.tags]}
    shared = {"docid": document.docid, "annotator": document.annotator}.items()
    own = [dict(item for item in span.items() if item not in shared) for span in spans]
    # Beside a text, offsets count characters unless the record says otherwise.
    if unit is None or (unit == "char" and document.text is not None):
        return {"spans": own}
    return {"offsets": unit, "spans": own}


def _metadata(meta: Record) -> Record:
    record = {key: value for key, value in meta.items() if normal(key) not in _RESERVED}
    if reserved := {key: value for key, value in meta.items() if key not in record}:
        record["meta"] = reserved
    return record


def _lines(given: Annotations) -> Iterator[str]:
    return (orjson.dumps(record).decode() for record in _records(given))


_EVERYTHING = frozenset(
    (*FIELDS, "document_text", "tokens", "meta", "empty", "skipped", "strings", "unit", "region")
)
as_text = by_lines(_lines)
WRITER = Writer(as_text, _EVERYTHING)
