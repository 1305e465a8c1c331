"""Span lines and document lines, also as one JSON array."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import orjson

from nereval.files import json_stream
from nereval.files.json_places import keys_and_lines
from nereval.files.source import Parsed, Source
from nereval.formats.detection.record_kinds import is_one_texts_output
from nereval.formats.readers import prodigy
from nereval.formats.records.reader import read_records
from nereval.formats.rows import accounted, in_batches, read_rows
from nereval.formats.shared.dotted_paths import WHOLE_RECORD
from nereval.formats.shared.format import Batch, Format, Writer, by_lines
from nereval.formats.shared.vocabulary import (
    ON_DOCUMENT,
    ON_SPAN,
    SPAN_LISTS,
    SPARE_ON_DOCUMENT,
    SPARE_ON_SPAN,
    TAG_LISTS,
    normal,
)
from nereval.formats.wrappers import Contents, unwrap
from nereval.model.annotations import UNITS, Annotations
from nereval.model.document import Document
from nereval.model.problems import InputError, brief
from nereval.model.span import FIELDS
from nereval.options.settings import Reading
from nereval.tags import MASKED

_RESERVED = {"id", "meta", "offsets", *SPAN_LISTS, *TAG_LISTS}.union(
    *ON_SPAN.values(), *ON_DOCUMENT.values(), *SPARE_ON_SPAN.values(), *SPARE_ON_DOCUMENT.values()
)
# JSON under a comment or in a code fence is refused as JSON, which names the cause best.
_FENCED = re.compile(r'(?:```|//|#).*\r?\n\s*(?:\{\s*"[^"\t]+":|\[\s*[\[{]+\s*["\d])').match


def sniff(source: Source, reading: Reading) -> bool:
    if reading.plain_labels and not json_stream.first_records(source):
        return source.opening.startswith('{"')
    return not source.opening or json_stream.is_json(source) or bool(_FENCED(source.opening))


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    first = json_stream.first_records(source)
    if reading.fields.get("response") == WHOLE_RECORD and reading.role != "gold":
        return read_records(json_stream.records(source), reading)
    if not json_stream.is_line_based(source) and is_one_texts_output(first, reading):
        batches = list(json_stream.records(source))
        spans = [record for batch in batches for record in batch.records]
        return read_records([Parsed([1], [spans], [e for batch in batches for e in batch.errors])], reading)
    if any(isinstance(record, dict) and prodigy.KEY in record for record in first):
        return prodigy.read(json_stream.records(source), source, reading)
    if first and ("documents" in reading.fields or _is_alone(source)) and unwrap(first[0], reading):
        return _read_wrapped(source, reading)
    return read_rows(json_stream.records(source), reading)


def _is_alone(source: Source) -> bool:
    """Whether the file has one record only."""
    if len(json_stream.first_records(source)) > 1:
        return False
    texts = (text for _, texts in json_stream.texts_of_records(source, peek=True) for text in texts)
    return len(list(islice(texts, 2))) == 1


def _read_wrapped(source: Source, reading: Reading) -> Iterator[Batch]:
    """The records in the file's one object, or under the named key of each of its objects."""
    wrappers: list[Batch] = []

    def unwrapped() -> Iterator[Parsed]:
        for lines, texts in json_stream.texts_of_records(source):
            for line, text in zip(lines, texts, strict=True):
                parsed = json_stream.parse([line], [text])
                if parsed.errors:
                    yield parsed
                elif contents := unwrap(parsed.records[0], reading):
                    wrappers.append(accounted(contents, reading))
                    if (unit := parsed.records[0].get("offsets")) in UNITS:
                        wrappers[-1].units.append((unit, line))
                    yield from in_batches(contents, _lines_of(contents, text.strip(), line))
                else:
                    cause = f"the record has no {brief(reading.fields.get('documents'))}."
                    raise InputError(cause, "Give every record the list that --field names.", line=line)

    yield from read_rows(unwrapped(), reading)
    yield from wrappers


def _lines_of(contents: Contents, text: str, line: int) -> list[int]:
    """A key that comes twice is an error, since parsing keeps only its last value."""
    found: list[tuple[str | None, int]] = []
    # A path that leads through a list, or is spelt in another case, has no one place in the text.
    with suppress(KeyError):
        found = [] if contents.listed_at is None else keys_and_lines(text, contents.listed_at, line)
    first_lines: dict[str, int] = {}
    for key, at in found:
        if key in first_lines:
            cause = f"the key {brief(key)} comes again (first on line {first_lines[key]})."
            raise InputError(cause, "Give each document one key.", line=at)
        first_lines |= {} if key is None else {key: at}
    return [at for _, at in found] if len(found) == len(contents.records) else [line] * len(contents.records)


def _document_record(given: Annotations, document: Document, spans: list[dict[str, Any]]) -> dict[str, Any]:
    """A document line that reads back as the same document."""
    record: dict[str, Any] = {} if given.provenance.numbered else {"docid": document.docid}
    record |= {
        name: v for name in ("annotator", "text", "tokens") if (v := getattr(document, name)) is not None
    }
    if document.region:
        record["region"] = document.region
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


def _lines(given: Annotations) -> Iterator[str]:
    return (orjson.dumps(record).decode() for record in _records(given))


_EVERYTHING = frozenset(
    (*FIELDS, "document_text", "tokens", "meta", "empty", "skipped", "strings", "unit", "region")
)
as_text = by_lines(_lines)
FORMAT = Format("jsonl", sniff, read, writer=Writer(as_text, _EVERYTHING))
