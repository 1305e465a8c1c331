"""Readers' batches to one input's `Annotations`. Every format is validated here, and only here."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from nereval.formats.collecting.documents import DocumentList
from nereval.formats.collecting.several_runs import FileContents
from nereval.formats.collecting.span_ids import SpanIds
from nereval.formats.collecting.suspects import FieldTrial, Suspects, unread_notices
from nereval.formats.collecting.tagged import settle_tags
from nereval.formats.collecting.validation import Errors, valid_column, valid_spans
from nereval.formats.collecting.windows import once_across_windows
from nereval.formats.shared.format import UNANNOTATED, Batch, Format
from nereval.formats.shared.unknown import unknown_field
from nereval.model.annotations import Annotations, Provenance, Tagging, Unit
from nereval.model.columns import Columns, coalesce, extend, size_of, take
from nereval.model.document import Document
from nereval.model.notice import Notice, notice, summed
from nereval.model.problems import InputError, name_place, raise_all
from nereval.model.span_table import SpanTable
from nereval.options.settings import Reading

Sink = Callable[[SpanTable, str | None, bool], None]
"""Takes a batch's spans, the format's name, and whether the input has listed documents."""


class Collector:
    """Takes the batches of one input's files. With a `sink`, the spans go there, and are not kept."""

    def __init__(self, reading: Reading, sink: Sink | None = None) -> None:
        self._reading, self._sink = reading, sink
        self._spans: Columns = {}
        self._documents = DocumentList(reading)
        self._empty: list[Document] = []
        self._span_ids = SpanIds()
        self._suspects = Suspects(reading)
        self._errors: list[InputError] = []
        self._unit: Unit | None = None
        self._tagging = Tagging()
        self._provenance = Provenance(inclusive=reading.is_inclusive(False))
        self._files: dict[str, str] = {}
        self._unread: set[str] = set()
        self._fields: dict[str, str] = {}
        self._unannotated: dict[str, Any] = {}
        self._hashes_texts = False
        self._texts: list[Any] = []
        self.parts = FileContents(reading.role)
        self.fields_found: set[str] = set()
        self.notices: list[Notice] = []
        # The file of the batches that are being added.
        self._file = ""
        self._is_one_of_several = False

    def adopt(self, found: Format) -> None:
        """Take a format's conventions for the batches that follow."""
        if self._provenance.format not in (None, found.name):
            cause = f"this is {found.name}, and the files before it are {self._provenance.format}."
            raise InputError(cause, "Use one format.")
        self._provenance = Provenance(
            format=found.name,
            inclusive=self._reading.is_inclusive(found.inclusive),
            nil_pattern=found.nil_pattern,
            composite_ids=found.composite_ids,
            own_measure=found.own_measure,
        )
        self._unit = found.unit or self._unit
        self._hashes_texts = found.texts_beside

    def add(self, batches: Iterable[Batch], file: str, *, one_of_several: bool = False) -> None:
        """Validate a file's batches. Bad lines raise, once there are as many as the reading collects."""
        self._file, self._is_one_of_several = file, one_of_several
        for batch in batches:
            errors = self._add(batch)
            first_of_each_line = {error.line: error for error in reversed(errors)}
            self._errors += (error.at(file) for error in (*batch.errors, *first_of_each_line.values()))
            if len(self._errors) >= self._reading.most_errors:
                self._raise_errors()

    def _add(self, batch: Batch) -> list[InputError]:
        self._note_conventions(batch)
        self._note_findings(batch)
        errors = self._add_units(batch.units) + self._add_empty(batch.empty)
        owners, bad_documents = self._add_documents(batch.documents)
        errors += bad_documents
        self._suspects.add(batch, owners["docid"])
        errors += self._add_spans(batch.spans, owners, located=True)
        errors += self._add_spans(batch.strings, owners, located=False)
        if self._sink:
            self._sink(SpanTable(self._spans), self._provenance.format, bool(self._documents.known))
            self._spans = {}
        return errors

    def _note_conventions(self, batch: Batch) -> None:
        self.fields_found |= batch.fields_found
        self._unread |= batch.unread
        self._fields = batch.fields | self._fields
        self._tagging = batch.tagging or self._tagging
        if batch.has_tag_columns or batch.unordered:
            self._provenance = replace(
                self._provenance, has_tag_columns=batch.has_tag_columns, unordered=batch.unordered
            )

    def _note_findings(self, batch: Batch) -> None:
        file = self._file
        notices = [found if found.file else replace(found, file=file) for found in batch.notices]
        for what, line in batch.skipped:
            place = name_place(file, line).removeprefix(f"{file}, ")
            notices += notice("skipped-record", file, what, [place])
        self.notices += summed(notices)

    def _note_lines(self, code: str, message: str, lines: list[Any]) -> None:
        self.notices += notice(code, self._file, message, (f"line {line}" for line in lines), len(lines))

    def _add_units(self, units: Iterable[tuple[Unit, int]]) -> list[InputError]:
        errors = []
        for unit, line in units:
            if self._unit is None:
                self._unit = unit
            elif unit != self._unit:
                cause = f"these offsets count in {unit}, and earlier ones in {self._unit}."
                errors.append(InputError(cause, "Use one unit throughout.", line=line))
        return errors

    def _add_empty(self, rows: Columns) -> list[InputError]:
        size = size_of(rows)
        if not size:
            return []
        if self._sink:
            self._note_lines("skipped-record", "Rows that hold no span were left out.", rows["line"])
            return []
        errors: Errors = {}
        docids = valid_column("docid", rows.get("docid") or [None] * size, errors)
        annotators = valid_column("annotator", rows.get("annotator") or [None] * size, errors)
        for docid, annotator, line in zip(docids, annotators, rows["line"], strict=True):
            self._empty.append(Document(docid, annotator=annotator, line=line))
        return _with_lines(errors, rows)

    def _add_documents(self, raw: Columns) -> tuple[Columns, list[InputError]]:
        """Returns each row's docid and annotator, and the errors."""
        if not size_of(raw):
            return {"docid": []}, []
        if self._provenance.inclusive and raw.get("region"):
            raw["region"] = [(region[0], region[1] + 1) if region else None for region in raw["region"]]
        if self._hashes_texts:
            self._texts.append((raw["docid"], raw.get("text")))
        owners, repeated, errors = self._documents.add(raw)
        message = "A tagged document came again and was read once."
        self._note_lines("duplicate-document", message, [document.line for document in repeated])
        for docid, stretches in zip(owners["docid"], raw.get(UNANNOTATED, ()), strict=False):
            if stretches:
                self._unannotated[docid] = stretches
        if self._is_one_of_several:
            self.parts.add_documents(self._file, raw, owners)
            self._files.update(dict.fromkeys(owners["docid"], self._file))
        return owners, _with_lines(errors, raw)

    def _add_spans(self, raw: Columns, owners: Columns, *, located: bool) -> list[InputError]:
        if not size_of(raw):
            return []
        spans, errors = self._validated(raw, owners, located)
        if errors:
            return _with_lines(errors, raw)
        spans["line"] = raw["line"]
        extend(self._spans, spans)
        if self._is_one_of_several:
            self.parts.add_spans(self._file, SpanTable(spans))
            self._files.update(dict.fromkeys(spans["docid"], self._file))
        if self._documents.are_numbered:
            self._span_ids.add(raw, spans["docid"], owners["docid"])
        return []

    def _validated(self, raw: Columns, owners: Columns, located: bool) -> tuple[Columns, Errors]:
        docids = None
        if "owner" in raw:
            raw = _with_owners(raw, owners, "annotator")
            if "docid" in raw or None in raw["owner"]:
                raw = _with_owners(raw, owners, "docid")
            else:
                # The documents' ids have been validated already.
                docids = take(owners["docid"], raw["owner"])
        inclusive = self._provenance.inclusive and not self._tagging.decoded
        return valid_spans(raw, self._reading, inclusive=inclusive, located=located, docids=docids)

    def _raise_errors(self) -> None:
        ordered = sorted(self._errors, key=lambda error: (error.file or "", error.line or 0))
        raise_all(ordered[: self._reading.most_errors])

    def finish(self, name: str, digest: str | None = None, trial: FieldTrial | None = None) -> Annotations:
        """The input, with its tags not yet decoded. Without a `trial`, no notice suggests a flag."""
        self._raise_errors()
        spans = once_across_windows(SpanTable(self._spans))
        documents = list(self._documents.known.values())
        numbered = self._documents.are_numbered
        if numbered and self._span_ids.differ_from_numbers():
            documents = self._span_ids.named(documents, spans, name)
            numbered = False
        if self._empty:
            documents = _all_listed([*documents, *self._empty], spans)
        has_tags = settle_tags(documents, spans, self._tagging, name)
        unit = "token" if has_tags or self._tagging.decoded else self._reading.stated_unit or self._unit
        if documents or spans or (self._sink and self._provenance.format):
            self._require_named_fields(name)
        suspects = self._suspects.result(ids_repeat=self._documents.ids_repeat, trial=trial)
        provenance = replace(
            self._provenance,
            numbered=numbered,
            mapped_labels=frozenset(self._reading.labels_seen.intersection(self._reading.tag_map)),
            has_labels=bool(self._reading.labels_seen),
            layout=self._reading.layout_name,
            suspects=suspects,
            fields=self._fields,
            unannotated=self._unannotated,
            text_digest=hashlib.sha256(ascii(self._texts).encode()).hexdigest() if self._texts else None,
            digest=digest,
            files=self._files,
            fields_found=frozenset(self.fields_found),
            unread=frozenset(self._unread),
        )
        notices = summed([*self.notices, *unread_notices(suspects, name, self._reading)])
        return Annotations(name, spans, documents, unit, notices, provenance, self._tagging)

    def _require_named_fields(self, name: str) -> None:
        if missing := sorted(self._reading.own_fields - self.fields_found):
            raise unknown_field(missing[0], self._reading.fields[missing[0]], name)


def _all_listed(documents: list[Document], spans: SpanTable) -> list[Document]:
    """A table with a row for each empty document names all of its documents. They keep the file's order."""
    listed = {(document.docid, document.annotator): document for document in reversed(documents)}
    for docid, annotator, line in spans.keys(("docid", "annotator", "line")):
        if (docid, annotator) not in listed:
            listed[docid, annotator] = Document(docid, annotator=annotator, line=line)
    return sorted(listed.values(), key=lambda document: document.line or 0)


def _with_lines(errors: Errors, raw: Columns) -> list[InputError]:
    return [errors[row].at(None, raw["line"][row]) for row in sorted(errors)]


def _with_owners(raw: Columns, owners: Columns, name: str) -> Columns:
    """Spans with their document's value of a field, where they have none of their own."""
    values = owners.get(name, ())
    if not any(values):
        return raw
    inherited = [None if row is None else values[row] for row in raw["owner"]]
    return raw | {name: coalesce(raw.get(name), inherited)}
