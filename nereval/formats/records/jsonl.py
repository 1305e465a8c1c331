"""Span lines and document lines, also as one JSON array."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import orjson

from nereval.files import json_stream
from nereval.files.source import Source
from nereval.formats.builder import Builder
from nereval.formats.format import Format, Writer
from nereval.formats.records.layout import ON_DOCUMENT, ON_SPAN, SPAN_LISTS, TAG_LISTS, normal
from nereval.formats.records.reader import MASKED, RecordReader
from nereval.formats.records.spans import span_fields
from nereval.model.corpus import Corpus, Document, group_by_document
from nereval.model.span import FIELDS, Span

_RESERVED = {"id", "meta", "offsets", *SPAN_LISTS, *TAG_LISTS}.union(*ON_SPAN.values(), *ON_DOCUMENT.values())
# JSON under a comment or in a code fence is refused as JSON, which names the cause best.
_FENCED = re.compile(r'(?:```|//|#).*\r?\n\s*(?:\{\s*"[^"\t]+":|\[\s*[\[{]\s*["\d])').match


def sniff(source: Source, builder: Builder) -> bool:
    if builder.reading.plain_labels and not json_stream.first_records(source):
        return source.opening.startswith('{"')
    return not source.opening or json_stream.is_json(source) or bool(_FENCED(source.opening))


def read(source: Source, builder: Builder) -> None:
    reader = RecordReader(builder)
    if not json_stream.is_line_based(source) and is_one_texts_output(json_stream.first_records(source)):
        reader.feed(
            [1], [[record for _, batch in json_stream.records(source, builder.fail) for record in batch]]
        )
    for numbers, texts in json_stream.pieces(source):
        flat = json_stream.parse_flat(texts)
        if not (flat and reader.feed_spans(numbers, flat)):
            reader.feed(*json_stream.parse(numbers, texts, builder.fail))
    reader.finish()


def is_one_texts_output(records: list[Any]) -> bool:
    """Whether a list is what a Hugging Face pipeline returns for a single text."""
    first = records[0] if records else None
    return isinstance(first, dict) and "entity_group" in first and not {*ON_SPAN["docid"]} & {*first}


def document_record(corpus: Corpus, document: Document, spans: list[Span]) -> dict[str, Any]:
    """A document line that reads back as the same document."""
    record: dict[str, Any] = {} if corpus.numbered else {"docid": document.docid}
    record |= {
        name: v for name in ("annotator", "text", "tokens") if (v := getattr(document, name)) is not None
    }
    if document.tags is not None:
        record["tags"] = [MASKED if tag is None else tag for tag in document.tags]
    else:
        if corpus.unit not in (None, "char") or (corpus.unit == "char" and document.text is None):
            record["offsets"] = corpus.unit
        shared = {"docid": document.docid, "annotator": document.annotator}.items()
        record["spans"] = [dict(item for item in span_fields(s).items() if item not in shared) for s in spans]
        record["spans"] += [{k: v for k, v in asdict(m).items() if v is not None} for m in document.unlocated]
    record |= {key: value for key, value in document.meta.items() if normal(key) not in _RESERVED}
    if nested := {key: value for key, value in document.meta.items() if normal(key) in _RESERVED}:
        record["meta"] = nested
    if document.skipped and record.get("answer") != "reject":
        record["answer"] = "ignore"
    return record


def records_of(corpus: Corpus) -> Iterator[dict[str, Any]]:
    """Document records where the corpus lists its documents, and span records where it does not."""
    if not corpus.lists_documents:
        yield from map(span_fields, corpus.spans)
        for document in corpus.documents:
            for mention in document.unlocated:
                given = {"docid": document.docid, **asdict(mention), "annotator": document.annotator}
                yield {name: value for name, value in given.items() if value is not None}
        return
    spans = group_by_document(corpus.spans)
    named = {(document.docid, document.annotator) for document in corpus.documents}
    for document in corpus.documents:
        own, others = list[Span](), list[Span]()
        for span in spans.pop(document.docid, ()):
            elsewhere = span.annotator != document.annotator and (span.docid, span.annotator) in named
            (others if elsewhere else own).append(span)
        if others:
            spans[document.docid] = others
        yield document_record(corpus, document, own)
    for docid, rest in spans.items():
        yield document_record(corpus, Document(docid), rest)


def lines(corpus: Corpus) -> Iterator[str]:
    return (orjson.dumps(record).decode() for record in records_of(corpus))


_EVERYTHING = frozenset((*FIELDS, "document_text", "tokens", "meta", "empty", "skipped", "strings", "unit"))
FORMAT = Format("jsonl", sniff, read, writer=Writer(lines, _EVERYTHING))
