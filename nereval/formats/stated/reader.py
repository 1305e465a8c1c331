"""Records to batches, by the paths of a layout. It reads a batch of records at a time, by column."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import not_

from nereval.files.source import Parsed
from nereval.formats.shared.format import Batch
from nereval.formats.shared.shapes import POSITION, in_record_order
from nereval.formats.shared.span_columns import add_spans, with_marks
from nereval.formats.stated.documents import DocumentReader
from nereval.formats.stated.leftovers import Audit
from nereval.formats.stated.levels import Level, MisfitError, Steps
from nereval.formats.stated.replies import read_replies
from nereval.formats.stated.spans import SpanReader
from nereval.formats.stated.steps import Absence
from nereval.layouts.loading import StatedLayout
from nereval.layouts.model import way_to_records
from nereval.layouts.paths import Path
from nereval.model.arguments import Argument, command_name
from nereval.model.columns import Columns, coalesce, present, rows_where, size_of, take
from nereval.model.notice import failed_requests
from nereval.model.problems import InputError, brief, nearest
from nereval.options.settings import Reading


@dataclass(frozen=True, slots=True)
class Starts:
    """A batch of the values at which reading starts."""

    parsed: Parsed
    first_index: int | None
    """The place of the first among all of the file's, or None for a file's one value."""
    records: Path | None = None
    """What is left of the layout's `records`, where these values are already some steps along it."""
    way: Steps = ()
    """Those steps."""
    record_lines: Sequence[int] = ()
    """The line of each record within the values, where that is known."""

    def level(self, file: str) -> Level:
        values, first = self.parsed.records, self.first_index
        keys = None if first is None else range(first, first + len(values))
        return Level(values, lambda: keys, file, own_lines=self.parsed.lines, way=self.way)


def read_stated(
    starts: Iterable[Starts], stated: StatedLayout, reading: Reading, file: str
) -> Iterator[Batch]:
    """The documents and spans that a layout finds. `file` is what `@file` gives."""
    reader = _Reader(stated, reading)
    for batch in starts:
        yield Batch.of(batch.parsed)
        if batch.parsed.records:
            try:
                yield reader.read(batch, file)
            except MisfitError as error:
                raise _explained(error, stated, reading) from None
    yield reader.last_batch()


class PathError(InputError):
    """A path of the layout that does not fit the input."""

    def __init__(self, cause: str, remedy: str, misfit: MisfitError) -> None:
        super().__init__(cause, remedy, line=misfit.line)
        self.path, self.depth = misfit.path, misfit.depth


def _explained(misfit: MisfitError, stated: StatedLayout, reading: Reading) -> PathError:
    where = f" at {misfit.place}" if misfit.place else ""
    cause = f"the path {misfit.path} of {stated.name} does not fit{where}: {misfit.cause.found}."
    remedy = ""
    if reading.gives_advice:
        remedy = (
            f"{command_name('inspect')} with {Argument('layout')} shows the file's paths beside the layout's."
        )
    if misfit.cause.missing is not None:
        remedy = f"If it may be absent, write {misfit.path}?. {remedy}"
        if close := nearest(str(misfit.cause.missing), misfit.cause.keys):
            remedy = f"Did you mean {brief(close)}? {remedy}"
    return PathError(cause, remedy.rstrip(), misfit)


class _Reader:
    """Reads the batches of one file."""

    def __init__(self, stated: StatedLayout, reading: Reading) -> None:
        self._layout = layout = stated.layout
        self._documents = DocumentReader(layout.document, reading)
        self._spans = [SpanReader(table, reading) for table in layout.spans]
        # Records that are spans themselves say nothing of the documents without any.
        self._lists_documents = (
            any(table.each for table in layout.spans)
            or self._documents.has_content
            or "docid" not in self._documents.fields
        )

    def read(self, starts: Starts, file: str) -> Batch:
        batch, audit = Batch(), Audit(self._layout)
        records = self._records(starts, file, audit)
        identity = self._documents.identity(records)
        errors = self._documents.errors(records)
        batch.notices += failed_requests(errors, identity["line"])
        has_failed = list(present(errors))
        content, spans = self._answers(records.where(list(map(not_, has_failed))), batch, audit)
        spans["owner"] = spans.pop(POSITION, [])
        if any(has_failed):
            answered_rows = rows_where(map(not_, has_failed))
            spans["owner"] = take(answered_rows, spans["owner"])
            failed = self._documents.content(records.where(has_failed), Absence.ANY)
            content = in_record_order(
                [content | {POSITION: answered_rows}, failed | {POSITION: rows_where(has_failed)}]
            )
        self._add(identity | content, spans, batch)
        audit.hand_over(batch)
        return batch

    def _records(self, starts: Starts, file: str, audit: Audit) -> Level:
        top = starts.level(file)
        *above, records = top, *top.descend(starts.records or way_to_records(self._layout))
        for level in above:
            audit.add(level, documents={})
        if len(starts.record_lines) == len(records):
            return replace(records, own_lines=starts.record_lines)
        return records

    def _answers(self, records: Level, batch: Batch, audit: Audit) -> tuple[Columns, Columns]:
        """The content of some records' documents, and their spans, each with its record's row."""
        content = self._documents.content(records)
        texts: Columns = {name: content[name] for name in ("text", "tokens") if name in content}
        if field := self._documents.fields.get("reply"):
            spans, content["reply"] = read_replies(records, field, self._spans, batch, audit)
        else:
            spans = in_record_order(reader.spans_in(records, texts, batch, audit) for reader in self._spans)
        if self._lists_documents:
            audit.add(records, documents=texts)
        return content, spans

    def _add(self, documents: Columns, spans: Columns, batch: Batch) -> None:
        if self._lists_documents:
            batch.documents = documents
        elif size_of(spans):
            owners = spans.pop("owner")
            spans["docid"] = take(documents["docid"], owners)
            if "annotator" in documents:
                spans["annotator"] = coalesce(spans.get("annotator"), take(documents["annotator"], owners))
        add_spans(with_marks(spans, may_be_empty=not self._lists_documents), batch)

    def last_batch(self) -> Batch:
        """What the result says of how the file was read."""
        fields = {
            name: str(field) for reader in reversed(self._spans) for name, field in reader.fields.items()
        }
        fields |= {name: str(field) for name, field in self._documents.fields.items()}
        if ways := [table.each for table in self._layout.spans if table.each]:
            fields["spans"] = ",".join(ways)
        if self._layout.records:
            fields["documents"] = self._layout.records
        return Batch(fields=fields, notices=[found for reader in self._spans for found in reader.notices()])
