"""Readers' batches to one input's `Annotations`. Every format is validated here, and only here."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import chain
from operator import attrgetter, itemgetter
from typing import Any

from nereval.formats.collecting.documents import DocumentList
from nereval.formats.collecting.several_runs import FileContents
from nereval.formats.collecting.validation import Errors, valid_column, valid_spans
from nereval.formats.shared.format import UNANNOTATED, Batch, Format
from nereval.formats.shared.unknown import unknown_field
from nereval.model.annotations import Annotations, Provenance, Tagging, Unit
from nereval.model.columns import Columns, coalesce, extend, size_of, take
from nereval.model.document import Document, text_of
from nereval.model.notice import Notice, notice, summed
from nereval.model.problems import InputError, brief, listed, name_place, raise_all
from nereval.model.span_table import SpanTable
from nereval.model.unread import Unread, by_key
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE, is_tag, usual_spellings


class Collector:
    """Takes the batches of one input's files. Readers never see it.

    With a `sink`, each batch's spans go there, with the format and whether documents were listed.
    """

    def __init__(
        self, reading: Reading, sink: Callable[[SpanTable, str | None, bool], None] | None = None
    ) -> None:
        self._reading, self._sink = reading, sink
        self._spans: Columns = {}
        self._documents = DocumentList()
        self._errors: list[InputError] = []
        self._unit: Unit | None = None
        self._tagging = Tagging()
        self._empty: list[Document] = []
        self._files: dict[str, str] = {}
        self._unread: set[str] = set()
        self._suspects: list[Unread] = []
        self._fields: dict[str, str] = {}
        self._unannotated: dict[str, Any] = {}
        self._own_ids: defaultdict[str, set[str]] = defaultdict(set)
        self._texts_beside, self._texts = False, list[Any]()
        self.parts = FileContents()
        self._provenance = Provenance(inclusive=reading.is_inclusive(False))
        self.fields_found: set[str] = set()
        self.notices: list[Notice] = []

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
        self._unit, self._texts_beside = found.unit or self._unit, found.texts_beside

    def add(self, batches: Iterable[Batch], file: str, *, one_of_several: bool = False) -> None:
        """Validate a file's batches. Bad lines raise, once there are as many as the reading collects."""
        for batch in batches:
            errors = {error.line: error for error in reversed(self._add(batch, file, one_of_several))}
            self._errors += (error.at(file) for error in (*batch.errors, *errors.values()))
            if len(self._errors) >= self._reading.most_errors:
                self._raise_errors()

    def _add(self, batch: Batch, file: str, one_of_several: bool) -> list[InputError]:
        self.fields_found |= batch.fields_found
        self._unread |= batch.unread
        self._fields = batch.fields | self._fields
        self._tagging = batch.tagging or self._tagging
        if batch.has_tag_columns or batch.unordered:
            self._provenance = replace(
                self._provenance, has_tag_columns=batch.has_tag_columns, unordered=batch.unordered
            )
        notices = [found if found.file else replace(found, file=file) for found in batch.notices]
        for what, line in batch.skipped:
            notices += notice(
                "skipped-record", file, what, [name_place(file, line).removeprefix(f"{file}, ")]
            )
        errors = []
        for unit, line in batch.units:
            if self._unit not in (None, unit):
                cause = f"these offsets count in {unit}, and earlier ones in {self._unit}."
                errors.append(InputError(cause, "Use one unit throughout.", line=line))
            self._unit = self._unit or unit
        errors += self._add_empty(batch.empty, file, notices)
        owners: Columns = {"docid": []}
        if size_of(batch.documents):
            if self._provenance.inclusive and (regions := batch.documents.get("region")):
                batch.documents["region"] = [region and (region[0], region[1] + 1) for region in regions]
            if self._texts_beside:
                self._texts.append((batch.documents["docid"], batch.documents.get("text")))
            owners, again, bad = self._documents.add(batch.documents)
            errors += _placed(bad, batch.documents)
            places = (f"line {document.line}" for document in again)
            notices += notice(
                "duplicate-document",
                file,
                "A tagged document came again and was read once.",
                places,
                len(again),
            )
        docids = owners["docid"]
        self._suspects += (
            replace(one, said={docids[row]: v for row, v in one.said.items()}) for one in batch.suspects
        )
        self._unannotated |= filter(
            itemgetter(1), zip(docids, batch.documents.get(UNANNOTATED, ()), strict=False)
        )
        if one_of_several and docids:
            self.parts.add_documents(file, batch.documents, owners)
        for raw in filter(size_of, (batch.spans, batch.strings)):
            all_owned = "owner" in raw and "docid" not in raw
            inherited = take(owners["docid"], raw["owner"]) if all_owned else None
            spans, bad = valid_spans(
                _with_owners(raw, owners, ("annotator",) if all_owned else ("docid", "annotator")),
                self._reading,
                inclusive=self._provenance.inclusive and not self._tagging.decoded,
                located=raw is batch.spans,
                docids=inherited,
            )
            errors += _placed(bad, raw)
            if not bad:
                spans["line"] = raw["line"]
                extend(self._spans, spans)
                if one_of_several:
                    docids = docids + spans["docid"]
                    self.parts.add_spans(file, SpanTable(spans))
                if self._documents.has_ids is False and "owner" in raw and "docid" in raw:
                    for row, own, docid in zip(raw["owner"], raw["docid"], spans["docid"], strict=True):
                        if row is not None and own is not None:
                            self._own_ids[owners["docid"][row]].add(docid)
        if one_of_several:
            self._files.update(dict.fromkeys(docids, file))
        self.notices += summed(notices)
        if self._sink:
            self._sink(SpanTable(self._spans), self._provenance.format, bool(self._documents.known))
            self._spans = {}
        return errors

    def _add_empty(self, rows: Columns, file: str, notices: list[Notice]) -> list[InputError]:
        if not size_of(rows):
            return []
        if self._sink:
            places = (f"line {line}" for line in rows["line"])
            notices += notice(
                "skipped-record", file, "Rows that hold no span were left out.", places, size_of(rows)
            )
            return []
        errors: Errors = {}
        docids, names = (
            valid_column(n, rows.get(n) or [None] * size_of(rows), errors) for n in ("docid", "annotator")
        )
        self._empty += (
            Document(d, annotator=n, line=at) for d, n, at in zip(docids, names, rows["line"], strict=True)
        )
        return _placed(errors, rows)

    def _raise_errors(self) -> None:
        ordered = sorted(self._errors, key=lambda error: (error.file or "", error.line or 0))
        raise_all(ordered[: self._reading.most_errors])

    def finish(self, name: str, digest: str | None = None) -> Annotations:
        """The input, with its tags not yet decoded."""
        self._raise_errors()
        spans, documents = SpanTable(self._spans), list(self._documents.known.values())
        numbered = self._documents.has_ids is False
        if numbered and any(ids != {number} for number, ids in self._own_ids.items()):
            documents, numbered = _named_by_spans(documents, self._own_ids, spans, name), False
        if self._empty:
            documents = _all_listed([*documents, *self._empty], spans)
        unit = "token" if self._tagging.decoded else self._reading.unit or self._unit
        if spans and not any(map(attrgetter("tags"), documents)):
            # An empty list under `ner` was no spans, then.
            for document in filter(lambda one: one.tags is not None, documents):
                document.tags = None
        elif any(document.tags is not None for document in documents):
            if spans:
                raise InputError("some records have tags and some have spans.", "Use one kind.", name)
            unit = "token"
            if self._tagging.scheme is None:
                _respell_tags(documents)
            for document in documents:
                if document.tags is None and document.tokens is None and document.text is None:
                    document.tags = ()
        if documents or spans or (self._sink and self._provenance.format):
            for field in sorted(self._reading.own_fields - self.fields_found):
                raise unknown_field(field, self._reading.fields[field], name)
        suspects = () if self._reading.role == "texts" else by_key(self._suspects)
        for one in suspects:
            message = (
                f"{brief(one.key)} could hold annotations, and was not read. "
                f"{one.remedy(self._reading.argument('field').option)}"
            )
            self.notices += notice("unread-field", name, message, count=one.count)
        provenance = replace(
            self._provenance,
            numbered=numbered,
            suspects=suspects,
            fields=self._fields,
            unannotated=self._unannotated,
            text_digest=hashlib.sha256(ascii(self._texts).encode()).hexdigest() if self._texts else None,
            digest=digest,
            files=self._files,
            fields_found=frozenset(self.fields_found),
            unread=frozenset(self._unread),
        )
        return Annotations(name, spans, documents, unit, summed(self.notices), provenance, self._tagging)


def _all_listed(documents: list[Document], spans: SpanTable) -> list[Document]:
    """A table with a row for each empty document names all of its documents. They keep the file's order."""
    listed = {(document.docid, document.annotator): document for document in reversed(documents)}
    for docid, annotator, line in spans.keys(("docid", "annotator", "line")):
        if (docid, annotator) not in listed:
            listed[docid, annotator] = Document(docid, annotator=annotator, line=line)
    return sorted(listed.values(), key=lambda document: document.line or 0)


def _respell_tags(documents: list[Document]) -> None:
    """Tags in the usual spelling, where a whole input has another. One usual tag shows that it has not."""
    labels = chain.from_iterable(document.tags or () for document in documents)
    if not is_tag(first := next(filter(OUTSIDE.__ne__, filter(None, labels)), OUTSIDE)) and (
        usual := usual_spellings({first, *labels})
    ):
        for document in documents:
            document.tags = document.tags and [usual.get(tag, tag) for tag in document.tags]


def _named_by_spans(
    documents: list[Document], own_ids: Mapping[str, set[str]], spans: SpanTable, file: str
) -> list[Document]:
    """A record without an id, whose spans have one, is that document if it has a text, and else a wrapper."""
    named = []
    for document in documents:
        ids = own_ids.get(document.docid, set())
        if text_of(document) is not None and len(ids) == 1:
            named.append(replace(document, docid=min(ids)))
        elif ids and text_of(document) is not None:
            cause = f"the record has one text, and its spans name the documents {listed(sorted(ids))}."
            raise InputError(
                cause, "Give each document a record and a docid of its own.", file, document.line
            )
    if not set().union(*own_ids.values()).issuperset(spans.docid):
        raise InputError("some spans have a docid and some have none.", "Give every document its id.", file)
    return list({document.docid: document for document in named}.values())


def _placed(errors: Errors, raw: Columns) -> list[InputError]:
    return [errors[row].at(None, raw["line"][row]) for row in sorted(errors)]


def _with_owners(raw: Columns, owners: Columns, names: Iterable[str]) -> Columns:
    """Spans with the docid and the annotator of the document that holds them, where they have none."""
    inherited = {}
    for name in names if "owner" in raw else ():
        if any(values := owners.get(name, ())):
            inherited[name] = coalesce(
                raw.get(name), [None if row is None else values[row] for row in raw["owner"]]
            )
    return raw | inherited
