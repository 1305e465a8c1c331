"""Parsed records to batches, whether they are JSON, table rows or Python objects.

A batch is sorted by the records' form and keys. Each shape gets its layout once, and is read by column.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from operator import not_, or_
from typing import Any

from nereval.files.source import Parsed
from nereval.formats.detection import lists, token_lists
from nereval.formats.detection.field_names import FieldNames
from nereval.formats.records import documents, spans, word_pieces
from nereval.formats.records.documents import SHAPES
from nereval.formats.records.saved_lists import with_lists
from nereval.formats.records.spans import IS_EMPTY, IS_STRING, NOT_DONE, REJECTED, TUPLE
from nereval.formats.replies.reader import read_reply
from nereval.formats.shared.contents import holds_records, is_list, is_number
from nereval.formats.shared.format import Batch
from nereval.formats.shared.shapes import POSITION, Shape, by_field, by_form, by_shape, in_record_order
from nereval.formats.shared.vocabulary import USUAL_LISTS
from nereval.model.annotations import UNITS
from nereval.model.columns import Columns, present, rows_where, size_of, take, take_lines, take_rows
from nereval.model.problems import InputError, brief
from nereval.model.span import Span
from nereval.options.settings import Reading
from nereval.tags import is_tag


def read_records(
    batches: Iterable[Parsed], reading: Reading, names: FieldNames | None = None
) -> Iterator[Batch]:
    """Span lines, document lines and their tuple forms. The first records decide the names, unless given."""
    reader = None
    for parsed in batches:
        batch = Batch.of(parsed)
        if parsed.records:
            reader = reader or _Reader(
                reading, names or FieldNames.of(reading, parsed.records), parsed.records
            )
            try:
                reader.read(parsed.lines, parsed.records, batch)
            except InputError:
                # Only a record that is read alone can be blamed for an error.
                singles = (reader.read_one(*pair) for pair in zip(parsed.lines, parsed.records, strict=True))
                # A line before them all that did not parse, such as a code fence, is the likelier cause.
                is_first = bool(parsed.errors) and (parsed.errors[0].line or 0) < parsed.lines[0]
                yield from chain([Batch.of(parsed)] if is_first else [], singles)
                batch = Batch() if is_first else Batch.of(parsed)
            if error := reader.changed_midway(batch):
                raise error
        yield batch
    if reader and (error := reader.overlooked()):
        yield Batch(errors=[error])


class _Reader:
    """What the first records of a file say about the later ones."""

    def __init__(self, reading: Reading, names: FieldNames, first: Sequence[Any]) -> None:
        self._reading, self._names = reading, names
        objects = [record for record in first[:200] if isinstance(record, dict)]
        self._has_lists = False
        with suppress(InputError):
            self._has_lists = any(
                map(any, map(self._name_a_list, self._shapes(range(len(objects)), objects)))
            )
        self._has_lists |= names.replaces("spans") or names.replaces("response")
        self._doubt: InputError | None = None
        self._usual: set[str] = set()
        self._had_string_lines = False

    def overlooked(self) -> InputError | None:
        """The error for a file that is empty only because its annotations have another name."""
        return None if self._has_lists or self._names.names_the_answer else self._doubt

    def changed_midway(self, batch: Batch) -> InputError | None:
        """The error for a record that shows, too late, that those before it were read in the wrong way."""
        self._usual |= {
            name for name in batch.fields if name in self._reading.fields and name not in batch.fields_found
        }
        for name in sorted(batch.fields_found & self._usual - {"text"}):
            if not self._names.replaces(name):
                key = self._reading.fields[name]
                cause = (
                    f"{brief(key)} first comes late in the file, where another key was read as the {name}."
                )
                return InputError(
                    cause, f"Pass {self._reading.field_argument(name, key)}, which holds for the whole file."
                )
        self._had_string_lines |= bool(batch.strings) and "owner" not in batch.strings
        if self._had_string_lines and self._has_lists and (listed := batch.fields.get("spans")):
            cause = (
                "the first records were read as strings, and a later one is a document with a list of spans."
            )
            return InputError(
                cause, f"If all are documents, pass {self._reading.field_argument('spans', listed)}."
            )
        return None

    def read_one(self, line: int, record: Any) -> Batch:
        """One record as a batch, or its error."""
        try:
            self.read([line], [record], batch := Batch())
        except InputError as error:
            return Batch(errors=[error.at(None, line)])
        return batch

    def read(self, lines: Sequence[int], records: Sequence[Any], batch: Batch) -> None:
        """Fill a batch. A bad record raises, without its line."""
        span_parts, document_parts = [], []
        for form, positions, alike in by_form(records, self._form_of):
            if form == "reply":
                found_spans, replies = zip(*map(read_reply, alike), strict=True)
                document_parts.append({POSITION: positions, "spans": list(found_spans), "reply": replies})
                batch.fields_found.add("response")
            elif form == "span":
                span_parts.append(spans.of_spans(positions, alike))
            elif isinstance(form, int):
                span_parts.append(by_field(positions, TUPLE, alike))
            elif form == "tags":
                tags = [documents.read_tags(row, self._reading) for row in alike]
                document_parts.append({POSITION: positions, "tags": tags})
            elif form == "spans":
                document_parts.append({POSITION: positions, "spans": alike})
            else:
                for shape in self._shapes(
                    positions, alike if form == "object" else list(map(self._as_object, alike))
                ):
                    batch.fields_found |= self._names.found_in(shape.columns)
                    is_span = self._are_spans(shape) if form == "object" else [False]
                    mixed = any(is_span) and not all(is_span)
                    if any(is_span):
                        own = shape.take(rows_where(is_span)) if mixed else shape
                        span_parts.append(spans.of_objects(own, self._names, batch))
                    if not all(is_span):
                        own = shape.take(rows_where(map(not_, is_span))) if mixed else shape
                        document_parts.append(self._documents(own, lines, batch))
        if listed := in_record_order(document_parts):
            # As a list, each line number is one object, which a document shares with its spans.
            lines, positions = list(lines), list(listed.pop(POSITION))
            row_of = dict(zip(positions, count())) if batch.suspects else {}
            batch.suspects = [
                replace(one, said={row_of[p]: v for p, v in one.said.items()}) for one in batch.suspects
            ]
            answers = word_pieces.joined(listed.pop("spans", []), self._reading, batch, lines[0])
            names = FieldNames({}, frozenset()) if "reply" in listed else self._names
            # A key that the user names as the documents' id may mean something else on their spans.
            own_ids = not (self._names.replaces("docid") and "docid" in listed)
            if inner := spans.of_documents(answers, names, batch, own_ids=own_ids):
                span_parts.append(inner | {POSITION: take(positions, inner["owner"])})
            _add_documents(listed | {"line": take(lines, positions)}, batch)
        if found := in_record_order(span_parts):
            found["line"] = take_lines(lines, found.pop(POSITION))
            _add_spans(found, batch)

    def _shapes(self, positions: Sequence[int], records: Sequence[Any]) -> Iterator[Shape]:
        return (with_lists(shape, self._names) for shape in by_shape(positions, records))

    def _as_object(self, row: Sequence[Any]) -> dict[Any, Any]:
        """spaCy's `[text, {...}]`, or a list of tagged tokens, as a document object."""
        if isinstance(row[0], str):
            return {"text": row[0], **row[1]}
        return token_lists.as_document(row, self._reading.fields.get("tags"))

    def _documents(self, shape: Shape, lines: Sequence[int], batch: Batch) -> Columns:
        columns = documents.of_objects(shape, self._names, self._reading, batch)
        self._has_lists |= "spans" in columns or "tags" in columns
        settled = self._has_lists or self._doubt or self._reading.role == "texts"
        if not settled and (doubt := documents.overlooked(shape, self._names)):
            position, error = doubt
            self._doubt = error.at(None, lines[position])
        return columns

    def _form_of(self, record: Any) -> str | int:
        """What a record is. The form of a span's tuple is its length."""
        if self._names.is_reply and not isinstance(record, Mapping):
            return "reply"
        if not is_list(record):
            if not isinstance(record, Mapping | Span):
                raise InputError(f"{brief(record)} is neither a span nor a document.", SHAPES)
            return "span" if isinstance(record, Span) else "object"
        if len(record) == 2 and isinstance(record[0], str) and isinstance(record[1], Mapping):
            return "document"
        if self._is_span_tuple(record):
            if len(record) > len(TUPLE):
                raise InputError(f"the span has {len(record)} items.", f"Write [{', '.join(TUPLE)}].")
            return len(record)
        if record and not holds_records(record):
            return "tags"
        return "document" if record and token_lists.is_token_list(record) else "spans"

    def _is_span_tuple(self, row: Any) -> bool:
        if len(row) < 3 or not isinstance(row[0], (str, int, float)):
            return False
        docid, start, end = row[:3]
        if type(start) is not int or type(end) is not int:
            offsets = is_number(start), is_number(end)
            return all(offsets) or (any(offsets) and not (isinstance(docid, str) and is_tag(docid)))
        if type(docid) is not int or set(map(type, row)) != {int}:
            return True
        # Nothing but integers may be tags too.
        return len(row) == 3 and not self._reading.tag_names and 0 <= start < end

    def _name_a_list(self, shape: Shape) -> list[bool]:
        """Which records have a list of spans or tags, and so are documents whatever else they have."""
        found = [self._names.has_answer(shape.columns)] * len(shape.positions)
        for key, name in self._names.key_map(tuple(shape.columns), on_span=False).rest:
            if name in USUAL_LISTS and not {list, tuple, dict}.isdisjoint(map(type, shape.columns[key])):
                found = list(map(or_, found, (lists.is_annotation_list(name, v) for v in shape.columns[key])))
        return found

    def _are_spans(self, shape: Shape) -> list[bool]:
        """Which objects are spans: those with offsets, and those that name an entity and are no document."""
        keys = tuple(shape.columns)
        layout = self._names.key_map(keys, on_span=True)
        if self._reading.role == "texts":
            return [False]
        if not layout.paths.keys().isdisjoint(("start", "end", "span", "fragments")):
            return list(map(not_, listing)) if any(listing := self._name_a_list(shape)) else [True]
        if self._has_lists or "tokens" in self._names.key_map(keys, on_span=False).paths:
            return [False]
        listing = self._name_a_list(shape)
        if all(listing):
            return [False]
        fields, nothing = layout.values(shape.columns), [None] * len(listing)
        docids, types, ids = (fields.get(name, nothing) for name in ("docid", "type", "entity_id"))
        return [
            not has_list and has_docid and (isinstance(kind, str) or has_id)
            for has_list, has_docid, kind, has_id in zip(
                listing, present(docids), types, present(ids), strict=True
            )
        ]


def _add_documents(columns: Columns, batch: Batch) -> None:
    """Among the metadata, `offsets` gives the unit, and `answer` whether the document was done."""
    metas: list[dict[str, Any]] = [
        {} if meta is None else meta for meta in columns.get("meta") or [None] * size_of(columns)
    ]
    skipped = [False] * len(metas)
    for row in rows_where(metas):
        skipped[row] = metas[row].get("answer") in NOT_DONE
        if metas[row].get("offsets") in UNITS:
            batch.units.append((metas[row].pop("offsets"), columns["line"][row]))
    batch.documents = columns | {"meta": metas, "skipped": skipped}


def _add_spans(columns: Columns, batch: Batch) -> None:
    if any(rejected := columns.pop(REJECTED, ())):
        message = "Spans that were rejected or ignored were left out."
        batch.skipped += [(message, line) for line in take(columns["line"], rows_where(rejected))]
        columns = take_rows(columns, rows_where(map(not_, rejected)))
    if any(is_empty := columns.pop(IS_EMPTY, ())):
        batch.empty = take_rows(columns, rows_where(is_empty))
        columns = take_rows(columns, rows_where(map(not_, is_empty)))
    if any(is_string := columns.pop(IS_STRING, ())):
        batch.strings = take_rows(columns, rows_where(is_string))
        columns = take_rows(columns, rows_where(map(not_, is_string)))
    batch.spans = columns
