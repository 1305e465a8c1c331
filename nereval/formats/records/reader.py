"""Parsed records to batches, whether they are JSON, table rows or Python objects.

A batch is sorted by the records' form and keys. Each shape is looked at once, and is then read by column.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from operator import not_
from typing import Any

from nereval.files.source import Parsed
from nereval.formats.detection import token_lists
from nereval.formats.detection.field_names import FieldNames
from nereval.formats.detection.record_kinds import Form, RecordKinds
from nereval.formats.records import documents, span_lists, spans, word_pieces
from nereval.formats.records.answers import of_replies
from nereval.formats.records.history import History
from nereval.formats.records.saved_lists import with_lists
from nereval.formats.records.spans import REJECTED
from nereval.formats.shared.contents import NOT_DONE
from nereval.formats.shared.decisions import ITSELF, Keys, Origins, Part
from nereval.formats.shared.format import Batch
from nereval.formats.shared.shapes import POSITION, Shape, by_field, by_form, by_shape, in_record_order
from nereval.formats.shared.span_columns import add_spans, set_apart
from nereval.formats.shared.tag_lists import read_tags
from nereval.formats.shared.vocabulary import IN_REPLY
from nereval.layouts.paths import Path
from nereval.model.annotations import UNITS
from nereval.model.columns import Columns, rows_where, size_of, take, take_lines
from nereval.model.notice import failed_requests
from nereval.model.problems import InputError
from nereval.model.span import IDENTITY
from nereval.options.settings import Reading

_FIRST_RECORDS = 200
_OF_REPLIES = dict.fromkeys(IN_REPLY, ITSELF)
"""The spans of replies have our keys, whichever the model chose."""


def read_records(
    batches: Iterable[Parsed], reading: Reading, names: FieldNames | None = None
) -> Iterator[Batch]:
    """Span lines, document lines and their tuple forms. The first records decide the names, unless given."""
    reader = None
    for parsed in batches:
        if not parsed.records:
            yield Batch.of(parsed)
            continue
        if reader is None:
            reader = _Reader(names or FieldNames.of(reading, parsed.records), reading, parsed.records)
        yield from reader.read(parsed)
    if reader and (error := reader.history.overlooked()):
        yield Batch(errors=[error])


@dataclass(slots=True)
class _Parts:
    """A batch that is being filled, with the columns of each shape of record so far."""

    batch: Batch
    lines: Sequence[int]
    spans: list[Columns] = field(default_factory=list)
    documents: list[Columns] = field(default_factory=list)


class _Reader:
    """Reads the batches of one file."""

    def __init__(self, names: FieldNames, reading: Reading, first: Sequence[Any]) -> None:
        self._names, self._reading = names, reading
        self._kinds = RecordKinds(names, reading)
        has_lists = names.replaces("spans") or names.replaces("response") or self._any_has_a_list(first)
        self.history = History(names, reading, has_lists)

    def _any_has_a_list(self, records: Sequence[Any]) -> bool:
        objects = [record for record in records[:_FIRST_RECORDS] if isinstance(record, dict)]
        try:
            shapes = self._shapes(range(len(objects)), objects)
            return any(any(self._kinds.have_lists(shape)) for shape in shapes)
        except InputError:
            # The same error is raised with its line when the record is read.
            return False

    def read(self, parsed: Parsed) -> Iterable[Batch]:
        """The records as one batch or, if one is bad, as a batch each, so that its error has its line."""
        batch = Batch.of(parsed)
        try:
            self._fill(_Parts(batch, parsed.lines), parsed.records)
        except InputError:
            return self._one_by_one(parsed)
        self.history.require_consistent(batch)
        return [batch]

    def _one_by_one(self, parsed: Parsed) -> Iterator[Batch]:
        # A line before them all that did not parse, such as a code fence, is the likelier cause.
        errors_lead = bool(parsed.errors) and (parsed.errors[0].line or 0) < parsed.lines[0]
        if errors_lead:
            yield Batch.of(parsed)
        for line, record in zip(parsed.lines, parsed.records, strict=True):
            batch = Batch()
            try:
                self._fill(_Parts(batch, [line]), [record])
            except InputError as error:
                batch = Batch(errors=[error.at(None, line)])
            yield batch
        if not errors_lead:
            yield Batch.of(parsed)

    def _fill(self, parts: _Parts, records: Sequence[Any]) -> None:
        """A bad record raises, without its line."""
        for form, positions, alike in by_form(records, self._kinds.form_of):
            self._add(parts, form, positions, alike)
        if listed := in_record_order(parts.documents):
            self._add_listed(parts, listed)
        if found := in_record_order(parts.spans):
            found["line"] = take_lines(parts.lines, found.pop(POSITION))
            _add_spans(found, parts.batch)
        parts.batch.fields = parts.batch.decisions.names()

    def _add(self, parts: _Parts, form: Form, positions: Sequence[int], records: Sequence[Any]) -> None:
        """Add the records of one form."""
        decided = parts.batch.decisions.keys
        if form is Form.OBJECT:
            for shape in self._shapes(positions, records):
                self._add_objects(parts, shape)
        elif form is Form.SPAN:
            parts.spans.append(spans.of_spans(positions, records))
        elif form is Form.SPAN_TUPLE:
            parts.spans.append(by_field(positions, IDENTITY, records))
            decided.append(Keys.of_tuples(Part.SPAN_RECORD, parts.spans[-1], IDENTITY))
        elif form is Form.SPAN_LIST:
            parts.documents.append({POSITION: positions, "spans": records})
            decided.append(Keys.keyless(Part.DOCUMENT, parts.documents[-1], {"spans": ITSELF}))
        elif form is Form.TAG_LIST:
            tags = [read_tags(row, self._reading) for row in records]
            parts.documents.append({POSITION: positions, "tags": tags})
            decided.append(Keys.keyless(Part.DOCUMENT, parts.documents[-1], {"tags": ITSELF}))
        elif form is Form.REPLY:
            parts.documents.append({POSITION: positions, **of_replies(records)})
            parts.batch.fields_found.add("response")
        else:
            self._add_as_objects(parts, form, positions, records)

    def _add_as_objects(
        self, parts: _Parts, form: Form, positions: Sequence[int], rows: Sequence[Any]
    ) -> None:
        """Add documents that are lists, and are read as the objects that would say the same."""
        origins: dict[Any, Path] = {}
        if form is Form.TEXT_AND_OBJECT:
            objects = [{"text": text, **rest} for text, rest in rows]
            keys = dict.fromkeys(chain.from_iterable(rest for _, rest in rows))
            origins = {"text": Path((0,))} | {key: Path((1, str(key))) for key in keys}
        else:
            objects = [
                token_lists.as_document(row, self._reading.fields.get("tags"), origins) for row in rows
            ]
        decided = parts.batch.decisions.keys
        for shape in self._shapes(positions, objects):
            parts.batch.fields_found |= self._names.found_in(shape.columns)
            self._add_document_objects(parts, shape)
            decided[-1] = decided[-1].with_origins(origins)

    def _shapes(self, positions: Sequence[int], records: Sequence[Any]) -> Iterator[Shape]:
        return (with_lists(shape, self._kinds) for shape in by_shape(positions, records))

    def _add_objects(self, parts: _Parts, shape: Shape) -> None:
        parts.batch.fields_found |= self._names.found_in(shape.columns)
        are_spans = self._kinds.are_spans(shape, file_has_lists=self.history.has_lists)
        if any(are_spans):
            parts.spans.append(spans.of_objects(shape.where(are_spans), self._names, parts.batch))
        if not all(are_spans):
            self._add_document_objects(parts, shape.where(list(map(not_, are_spans))))

    def _add_document_objects(self, parts: _Parts, shape: Shape) -> None:
        columns = documents.of_objects(shape, self._names, self._reading, parts.batch)
        parts.documents.append(columns)
        self.history.note_documents(shape, columns, parts.lines)

    def _add_listed(self, parts: _Parts, listed: Columns) -> None:
        """Add the documents to the batch, and the spans in their lists to the parts."""
        # As a list, each line number is one object, which a document shares with its spans.
        parts.lines = list(parts.lines)
        positions = list(listed.pop(POSITION))
        if errors := listed.pop(documents.FAILURE, None):
            parts.batch.notices += failed_requests(errors, take(parts.lines, positions))
        written = listed.pop("spans", [])
        lists = word_pieces.joined(written, self._reading, parts.batch, parts.lines[0])
        names = FieldNames.usual() if "reply" in listed else self._names
        if inner := span_lists.of_lists(lists, names, parts.batch):
            # A key that the user names as the documents' id may mean something else on their spans.
            if self._names.replaces("docid") and "docid" in listed:
                inner.pop("docid", None)
            parts.spans.append(inner | {POSITION: take(positions, inner["owner"])})
        if "reply" in listed:
            _note_rebuilt(
                parts.batch, _OF_REPLIES, "each model's reply is read by what it holds, in any shape"
            )
        elif lists is not written:
            _note_rebuilt(parts.batch, word_pieces.ORIGINS, "a pipeline's word pieces are joined to entities")
        _add_documents(listed | {"line": take(parts.lines, positions), POSITION: positions}, parts.batch)


def _note_rebuilt(batch: Batch, origins: Origins, how: str) -> None:
    """The spans in the documents' lists were not those of the file."""
    batch.decisions.add_origins(origins, Part.LISTED_SPAN)
    batch.decisions.obstacle = how


def _add_documents(columns: Columns, batch: Batch) -> None:
    """Among the metadata, `offsets` gives the unit, and `answer` whether the document was done."""
    given = columns.get("meta") or [None] * size_of(columns)
    metas: list[dict[str, Any]] = [{} if meta is None else meta for meta in given]
    skipped = [False] * len(metas)
    for row in rows_where(metas):
        skipped[row] = metas[row].get("answer") in NOT_DONE
        if metas[row].get("offsets") in UNITS:
            batch.units.append((metas[row].pop("offsets"), columns["line"][row]))
    batch.documents = columns | {"meta": metas, "skipped": skipped}


def _add_spans(columns: Columns, batch: Batch) -> None:
    rejected, columns = set_apart(columns, REJECTED)
    for line in rejected.get("line", ()):
        batch.skipped.append(("Spans that were rejected or ignored were left out.", line))
    add_spans(columns, batch)
