"""A model's reply under a layout: its JSON by paths, or its lines by a regular expression."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from nereval.formats.replies.reader import reply_json, reply_text, written_reply
from nereval.formats.replies.values import UnparsedError
from nereval.formats.shared.format import Batch
from nereval.formats.shared.shapes import POSITION
from nereval.formats.stated.columns import column
from nereval.formats.stated.leftovers import Audit
from nereval.formats.stated.levels import Level, MisfitError, Steps
from nereval.formats.stated.spans import SpanReader
from nereval.layouts.fields import Field, paths_in
from nereval.layouts.paths import Each
from nereval.model.columns import Columns, concat, size_of
from nereval.model.problems import InputError
from nereval.model.reply import Reply


def read_replies(
    records: Level, where: Field, readers: Sequence[SpanReader], batch: Batch, audit: Audit
) -> tuple[Columns, list[Reply]]:
    """The spans in the records' replies, each with its record's row, and the replies.

    A reply that does not fit has failed, which is no error. So each is read on its own.
    """
    way = next((records.way + path.steps for path in paths_in(where)), ())
    parts, replies = [], []
    for row, value in enumerate(column(records, where)):
        attempt = _Attempt(records.take([row]), way, readers, Audit(audit.layout))
        spans, fault = attempt.read(value)
        replies.append(Reply(written_reply(value), fault=fault, is_settled=True))
        if fault is None:
            parts.append(spans | {POSITION: [row] * size_of(spans)})
            batch.skipped += attempt.batch.skipped
            audit.extend(attempt.audit)
    return concat(parts), replies


@dataclass(frozen=True, slots=True)
class _Attempt:
    """The reading of one record's reply. What it finds besides spans counts only if it succeeds."""

    record: Level
    way: Steps
    readers: Sequence[SpanReader]
    audit: Audit
    batch: Batch = field(default_factory=Batch)

    def read(self, value: Any) -> tuple[Columns, str | None]:
        """The reply's spans, or why it has failed."""
        try:
            return self._spans(value), None
        except UnparsedError as error:
            return {}, str(error)
        except MisfitError as error:
            # A path that leads up out of the reply is about the file, and not about what the model said.
            if error.depth <= self.record.depth:
                raise
            return {}, f"it does not fit {error.path}, since {error.cause.found}"
        except InputError as error:
            return {}, error.cause.rstrip(".")

    def _spans(self, value: Any) -> Columns:
        for reader in self.readers:
            nothing = reader.table.nothing
            if nothing is not None and re.fullmatch(nothing, reply_text(value).strip(), re.MULTILINE):
                return {}
        parts = []
        if by_pattern := [reader for reader in self.readers if reader.table.pattern]:
            parts += self._of_matches(by_pattern, reply_text(value))
        if by_paths := [reader for reader in self.readers if not reader.table.pattern]:
            parts.append(self._of_json(by_paths, reply_json(value)))
        return concat(parts)

    def _level_of(self, reply: Any) -> Level:
        return self.record.beside([reply], self.way[-1] if self.way else None, self.way)

    def _of_matches(self, readers: list[SpanReader], text: str) -> list[Columns]:
        reply = self._level_of(text)
        matches = [_matches(reader.table.pattern or "", text) for reader in readers]
        if not any(matches):
            raise UnparsedError("nothing in it matches the layout's pattern")
        return [
            reader.checked(reader.spans_of_matches(reply.items([own]), self.batch))
            for reader, own in zip(readers, matches, strict=True)
        ]

    def _of_json(self, readers: list[SpanReader], values: list[Any]) -> Columns:
        """As in any reply, objects of one span each add up, and of answers that differ none can be chosen."""
        answers = [spans for value in values if size_of(spans := self._of_value(readers, value))]
        has_lists = any(Each.ITEM in reader.table.way().steps for reader in readers)
        are_objects = not has_lists and all(isinstance(value, dict) for value in values)
        if are_objects and all(size_of(spans) == 1 for spans in answers):
            return concat(answers)
        if any(spans != answers[0] for spans in answers):
            raise UnparsedError("several answers that differ")
        return answers[0] if answers else {}

    def _of_value(self, readers: list[SpanReader], value: Any) -> Columns:
        reply = self._level_of(value)
        self.audit.add(reply, documents={})
        return concat(
            reader.checked(reader.spans_in(reply, {}, self.batch, self.audit)) for reader in readers
        )


def _matches(pattern: str, text: str) -> list[dict[str, Any]]:
    return [found.groupdict() for found in re.finditer(pattern, text, re.MULTILINE) if found[0]]
