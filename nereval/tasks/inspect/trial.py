"""An attempt to read an input as any other command would, and the first spans that it gave."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from nereval.decoding import decoded
from nereval.diagnosis.excerpts import Excerpts, marked
from nereval.files.source import name_of
from nereval.formats.collecting.collector import Collector
from nereval.formats.load import load
from nereval.formats.shared.format import Batch
from nereval.inputs.context import require_names_used
from nereval.inputs.unused import unused_in
from nereval.model.annotations import Annotations
from nereval.model.columns import size_of
from nereval.model.notice import Notice
from nereval.model.values import is_path
from nereval.options.settings import Reading
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.aligning import align_peers
from nereval.prepare.annotators import single_view, views
from nereval.prepare.target import Context

MOST_BYTES = 2**25
MOST_ROWS = 300_000
"""Of documents and spans together."""
_FIRST_SPANS = 3
_LONGEST_EXCERPT = 240


def name_for(data: Any) -> str:
    """What messages call an input."""
    return name_of(data) if is_path(data) else "<input>"


@dataclass(frozen=True, slots=True)
class Trial:
    """An input that could be read."""

    as_read: Annotations
    whole: Annotations
    """With its tags decoded."""
    parts: list[AlignedCorpora]
    """Each annotator's work, checked against the texts."""
    is_partial: bool

    @classmethod
    def of(cls, data: Any, reading: Reading, context: Context) -> "Trial":
        """An input that cannot be read raises `InputError`."""
        collector = _BoundedCollector(reading)
        try:
            as_read = load(data, collector.reading, "input", collector)
        except _EnoughError:
            as_read = collector.finish(name_for(data))
        require_names_used(context, [as_read])
        annotator = context.settings.annotator
        chosen = as_read if annotator is None else single_view(as_read, annotator)
        own = [decoded(view, reading) for view in views(chosen).values()]
        whole = own[0] if len(own) == 1 else decoded(chosen, reading)
        return cls(as_read, whole, [align_peers([view], context) for view in own], collector.is_partial)

    def notices(self, context: Context) -> list[Notice]:
        found = [one for part in self.parts for one in part.notices]
        return [*found, *unused_in(context, [self.whole])]

    def first_spans(self) -> list[str]:
        """The first spans in their context, and the first after a character on which the units differ."""
        part = next((part for part in self.parts if part.gold.spans), self.parts[0])
        spans = part.gold.spans
        rows = [*range(min(_FIRST_SPANS, len(spans))), *islice(_rows_that_show_the_unit(part), 1)]
        shown = spans.take(list(dict.fromkeys(rows)))
        excerpts = Excerpts(part, shown)
        lines = [f"{shown.docid[row]}: {marked(*excerpts.around([row]))}" for row in range(len(shown))]
        return [line if len(line) <= _LONGEST_EXCERPT else f"{line[:_LONGEST_EXCERPT]}…" for line in lines]


def _rows_that_show_the_unit(part: AlignedCorpora) -> Iterable[int]:
    """UTF-16 differs from code points only after a character such as an emoji, so those come first."""
    if part.unit == "token":
        return
    spans = part.gold.spans
    for widest in ("\uffff", "\x7f"):
        first_at = {
            docid: next(at for at, char in enumerate(text) if char > widest)
            for docid, text in part.texts.items()
            if not text.isascii() and max(text) > widest
        }
        for row, (docid, start) in enumerate(zip(spans.docid, spans.start, strict=True)):
            if start is not None and start > first_at.get(docid, start):
                yield row


class _EnoughError(Exception):
    """So much has been read that the rest is left."""


class _BoundedCollector(Collector):
    """Stops the reading of a large input."""

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self.reading = replace(reading, progress=self._note_progress)
        self.is_partial = False
        self._progress = reading.progress
        self._bytes_read = 0
        self._bytes_of_file: dict[str, int] = {}
        self._rows = 0

    def _note_progress(self, name: str, done: int, size: int | None) -> None:
        self._bytes_read += done - self._bytes_of_file.get(name, 0)
        self._bytes_of_file[name] = done
        if self._progress:
            self._progress(name, done, size)

    def add(self, batches: Iterable[Batch], file: str, *, one_of_several: bool = False) -> None:
        for batch in batches:
            rows = size_of(batch.documents) + size_of(batch.spans) + size_of(batch.strings)
            if rows and self._rows and (self._rows > MOST_ROWS or self._bytes_read > MOST_BYTES):
                self.is_partial = True
                raise _EnoughError
            self._rows += rows
            super().add([batch], file, one_of_several=one_of_several)
