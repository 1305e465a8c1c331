"""Reading JSON records: as lines, as one array, or inside one object."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from nereval.files import json_stream
from nereval.files.json_places import keys_and_lines
from nereval.files.source import Parsed, Source
from nereval.formats.detection.record_kinds import RecordKinds, are_annotations
from nereval.formats.detection.token_lists import is_token_list
from nereval.formats.readers.jsonl import prodigy
from nereval.formats.records.reader import read_records
from nereval.formats.records.rewritten import with_origins
from nereval.formats.rows import accounted, in_batches, read_rows
from nereval.formats.shared.decisions import Decisions
from nereval.formats.shared.dotted_paths import WHOLE_RECORD
from nereval.formats.shared.format import Batch
from nereval.formats.token_tables.headed import are_token_records
from nereval.formats.wrappers import Contents, unwrap
from nereval.layouts.paths import Path
from nereval.model.annotations import UNITS
from nereval.model.arguments import Argument
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading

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
    if not json_stream.is_line_based(source) and _is_one_document(first, source, reading):
        return _read_as_one_document(source, reading)
    if any(isinstance(record, dict) and prodigy.KEY in record for record in first):
        return prodigy.read(json_stream.records(source), source, reading)
    may_be_wrapped = first and ("documents" in reading.fields or _is_alone(source))
    if may_be_wrapped and unwrap(first[0], reading, is_a_line=json_stream.is_named_as_lines(source)):
        return _read_wrapped(source, reading)
    return read_rows(json_stream.records(source), reading)


def _is_one_document(items: Sequence[Any], source: Source, reading: Reading) -> bool:
    """Whether the items of a file's only array are one document's spans or tokens, and no records."""
    kinds = RecordKinds.of(reading)
    if kinds.are_one_texts_spans(items):
        return True
    is_one_line = json_stream.is_named_as_lines(source) and "\n" not in source.opening.strip()
    if not is_one_line or not items or reading.role == "texts" or reading.plain_labels:
        return False
    # Of a document's two lists, its tokens and its tags, the second would pass for a record.
    looked_at = items[:1] if is_token_list(items) else items
    are_records = any(map(kinds.is_listed_record, looked_at)) or are_token_records(items, reading)
    return are_annotations(items) and not are_records


def _read_as_one_document(source: Source, reading: Reading) -> Iterator[Batch]:
    """The file's array as one record."""
    batches = list(json_stream.records(source))
    spans = [record for batch in batches for record in batch.records]
    errors = [error for batch in batches for error in batch.errors]
    yield from read_records([Parsed([1], [spans], errors)], reading)
    yield Batch(decisions=Decisions(obstacle="the file's whole array is read as one document"))


def _is_alone(source: Source) -> bool:
    """Whether the file has one record only."""
    if len(json_stream.first_records(source)) > 1:
        return False
    texts = (text for _, texts in json_stream.texts_of_records(source, peek=True) for text in texts)
    return len(list(islice(texts, 2))) == 1


def _read_wrapped(source: Source, reading: Reading) -> Iterator[Batch]:
    """The records in the file's one object, or under the named key of each of its objects."""
    wrappers: list[Batch] = []
    origins: dict[Any, Path] = {}

    def unwrapped() -> Iterator[Parsed]:
        for lines, texts in json_stream.texts_of_records(source):
            for line, text in zip(lines, texts, strict=True):
                parsed = json_stream.parse([line], [text])
                if parsed.errors:
                    yield parsed
                    continue
                contents, wrapper = _unwrapped(parsed.records[0], line, reading)
                wrappers.append(wrapper)
                origins.update(contents.origins)
                yield from in_batches(contents, _lines_of(contents, text.strip(), line))

    yield from with_origins(read_rows(unwrapped(), reading), origins)
    yield from wrappers


def _unwrapped(record: Any, line: int, reading: Reading) -> tuple[Contents, Batch]:
    """The records in an object, and what the object itself says."""
    contents = unwrap(record, reading)
    if contents is None:
        cause = f"the record has no {brief(reading.fields.get('documents'))}."
        raise InputError(cause, f"Give every record the list that {Argument('field')} names.", line=line)
    wrapper = accounted(contents, reading)
    if record.get("offsets") in UNITS:
        wrapper.units.append((record["offsets"], line))
    return contents, wrapper


def _lines_of(contents: Contents, text: str, line: int) -> list[int]:
    """The line of each record in an object's text, or the object's own line where that is not known."""
    places: list[tuple[str | None, int]] = []
    if contents.listed_at is not None:
        # A path that leads through a list, or is spelt in another case, has no one place in the text.
        with suppress(KeyError):
            places = keys_and_lines(text, contents.listed_at, line)
    _refuse_repeated_keys(places)
    if len(places) != len(contents.records):
        return [line] * len(contents.records)
    return [at for _, at in places]


def _refuse_repeated_keys(places: list[tuple[str | None, int]]) -> None:
    """Parsing keeps only the last value of a key that comes twice."""
    first_lines: dict[str, int] = {}
    for key, line in places:
        if key in first_lines:
            cause = f"the key {brief(key)} comes again (first on line {first_lines[key]})."
            raise InputError(cause, "Give each document one key.", line=line)
        if key is not None:
            first_lines[key] = line
