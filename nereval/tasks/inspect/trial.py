"""An attempt to read an input as any other command would, and the first spans that it gave."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from nereval.decoding import decoded
from nereval.diagnosis.excerpts import Excerpts, marked
from nereval.files.folders import folder_at
from nereval.files.source import STDIN, STDIN_NAME, Parsed, Replay, name_of
from nereval.formats.advice import bundled_layouts_reading
from nereval.formats.collecting.collector import Collector
from nereval.formats.load import load
from nereval.formats.shared.format import Batch, open_source
from nereval.formats.stated.reader import Starts
from nereval.inputs.context import require_names_used
from nereval.inputs.unused import unused_in
from nereval.layouts.loading import load_layout
from nereval.model.annotations import Annotations
from nereval.model.columns import size_of
from nereval.model.notice import Notice
from nereval.model.problems import InputError
from nereval.model.values import is_path
from nereval.options.settings import Reading
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.aligning import align_peers
from nereval.prepare.annotators import single_view, views
from nereval.prepare.target import Context
from nereval.tasks.inspect.listing import cut
from nereval.tasks.inspect.sample import Sample

MOST_BYTES = 2**25
MOST_ROWS = 300_000
"""Of documents and spans together."""
MOST_OF_TOKEN_TABLE = 2**22
"""In characters. These readers yield nothing until they have seen a whole file, so the file itself is cut."""
_TOKEN_TABLES = ("conll", "conllu", "hipe", "aida")
_FIRST_SPANS = 3
_WIDEST_DOCID = 24
_WIDEST_EXCERPT = 240


def name_for(data: Any) -> str:
    """What messages call an input."""
    if not is_path(data):
        return "<input>"
    return STDIN_NAME if os.fspath(data) == STDIN else name_of(data)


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
    def of(cls, data: Any, sample: Sample, reading: Reading, context: Context) -> "Trial":
        """An input that cannot be read raises `InputError`."""
        opening = _opening_of_token_table(data, reading) if sample.format in _TOKEN_TABLES else None
        collector = _BoundedCollector(replace(reading, encoding=None) if opening else reading)
        try:
            as_read = load(opening or data, collector.reading, "input", collector)
        except _EnoughError:
            as_read = collector.finish(name_for(data))
        require_names_used(context, [as_read])
        annotator = context.settings.annotator
        chosen = as_read if annotator is None else single_view(as_read, annotator)
        own = [decoded(view, reading) for view in views(chosen).values()]
        whole = own[0] if len(own) == 1 else decoded(chosen, reading)
        parts = [align_peers([view], context) for view in own]
        return cls(as_read, whole, parts, collector.is_partial or opening is not None)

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
        return [
            f"{cut(docid, _WIDEST_DOCID)}: {cut(marked(*excerpts.around([row])), _WIDEST_EXCERPT)}"
            for row, docid in enumerate(shown.docid)
        ]


def bundled_layout_of(data: Any, sample: Sample, reading: Reading, context: Context) -> str | None:
    """The first bundled layout that reads spans from the sample, and then from the input too."""
    if sample.container in ("csv", "xlsx") or not sample.values:
        return None
    lines = range(1, len(sample.values) + 1)
    for name in bundled_layouts_reading(Starts(Parsed(lines, sample.values), 0), reading):
        stated = replace(reading, layout=load_layout(name), format=None, fields={}, own_fields=frozenset())
        with suppress(InputError):
            Trial.of(data, sample, stated, context)
            return name
    return None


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


def _opening_of_token_table(data: Any, reading: Reading) -> Replay | None:
    """The first sentences of one large file. None for any other input."""
    if not (isinstance(data, Replay) or (is_path(data) and os.path.isfile(data))) or folder_at(data):
        return None
    text = ""
    with open_source(data, reading) as source:
        for lines in source.whole_lines():
            if len(text) > MOST_OF_TOKEN_TABLE:
                sentences, _, _ = text.rpartition("\n\n")
                return Replay(os.fspath(data), (sentences or text).encode())
            text += lines
    return None


class _EnoughError(Exception):
    """So much has been read that the rest is left."""


class _BoundedCollector(Collector):
    """Stops the reading of a large input."""

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self.reading = replace(reading, progress=self._note_progress, gives_advice=False)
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
