"""Span lines and document lines, also as one JSON array."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import orjson

from nereval.files import json_stream
from nereval.files.source import Parsed, Source
from nereval.formats.format import Batch, Format, Writer
from nereval.formats.records import prodigy
from nereval.formats.records.layout import ON_DOCUMENT, ON_SPAN, SPAN_LISTS, TAG_LISTS, FieldNames, normal
from nereval.formats.records.reader import read_records
from nereval.model.annotations import Annotations
from nereval.model.document import Document
from nereval.model.span import FIELDS
from nereval.options.settings import Reading
from nereval.tags import MASKED

_RESERVED = {"id", "meta", "offsets", *SPAN_LISTS, *TAG_LISTS}.union(*ON_SPAN.values(), *ON_DOCUMENT.values())
# JSON under a comment or in a code fence is refused as JSON, which names the cause best.
_FENCED = re.compile(r'(?:```|//|#).*\r?\n\s*(?:\{\s*"[^"\t]+":|\[\s*[\[{]\s*["\d])').match


def sniff(source: Source, reading: Reading) -> bool:
    if reading.plain_labels and not json_stream.first_records(source):
        return source.opening.startswith('{"')
    return not source.opening or json_stream.is_json(source) or bool(_FENCED(source.opening))


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    if not json_stream.is_line_based(source) and is_one_texts_output(
        json_stream.first_records(source), reading
    ):
        batches = list(json_stream.records(source))
        spans = [record for batch in batches for record in batch.records]
        return read_records([Parsed([1], [spans], [e for batch in batches for e in batch.errors])], reading)
    if any(
        isinstance(record, dict) and prodigy.KEY in record for record in json_stream.first_records(source)
    ):
        return prodigy.read(json_stream.records(source), source, reading)
    return read_records(json_stream.records(source), reading)


def is_one_texts_output(records: Sequence[Any], reading: Reading) -> bool:
    """Whether a list is what a Hugging Face pipeline, or GLiNER, returns for a single text."""
    first = records[0] if records else None
    if not isinstance(first, dict) or FieldNames.of(reading).own_path("docid", first):
        return False
    is_gliner = (
        {"start", "end", "text", "label"} <= first.keys() <= {"start", "end", "text", "label", "score"}
    )
    return is_gliner or ("entity_group" in first and first.keys().isdisjoint(ON_SPAN["docid"]))


def _document_record(given: Annotations, document: Document, spans: list[dict[str, Any]]) -> dict[str, Any]:
    """A document line that reads back as the same document."""
    record: dict[str, Any] = {} if given.provenance.numbered else {"docid": document.docid}
    record |= {
        name: v for name in ("annotator", "text", "tokens") if (v := getattr(document, name)) is not None
    }
    if document.tags is not None:
        record["tags"] = [MASKED if tag is None else tag for tag in document.tags]
    else:
        if given.unit not in (None, "char") or (given.unit == "char" and document.text is None):
            record["offsets"] = given.unit
        shared = {"docid": document.docid, "annotator": document.annotator}.items()
        record["spans"] = [dict(item for item in span.items() if item not in shared) for span in spans]
    record |= {key: value for key, value in document.meta.items() if normal(key) not in _RESERVED}
    if nested := {key: value for key, value in document.meta.items() if normal(key) in _RESERVED}:
        record["meta"] = nested
    if document.skipped and record.get("answer") != "reject":
        record["answer"] = "ignore"
    return record


def _records(given: Annotations) -> Iterator[dict[str, Any]]:
    """Document records where the input lists its documents, and span records where it does not."""
    # A string follows the spans that have offsets, and leads with its text.
    strings = given.spans.take(given.spans.unlocated).records()
    spans = [*given.spans.located().records(), *({"docid": None, "text": "", **string} for string in strings)]
    if not given.documents:
        yield from spans
        return
    owned: dict[tuple[str, str | None], list[dict[str, Any]]] = {
        (d.docid, d.annotator): [] for d in given.documents
    }
    first = {document.docid: document.annotator for document in reversed(given.documents)}
    for span in spans:
        key = span["docid"], span.get("annotator")
        owned.setdefault(key if key in owned else (span["docid"], first.get(span["docid"])), []).append(span)
    for document in given.documents:
        yield _document_record(given, document, owned.pop((document.docid, document.annotator), []))
    for (docid, _), unlisted in owned.items():
        yield _document_record(given, Document(docid), unlisted)


def lines(given: Annotations) -> Iterator[str]:
    return (orjson.dumps(record).decode() for record in _records(given))


_EVERYTHING = frozenset((*FIELDS, "document_text", "tokens", "meta", "empty", "skipped", "strings", "unit"))
FORMAT = Format("jsonl", sniff, read, writer=Writer(lines, _EVERYTHING))
