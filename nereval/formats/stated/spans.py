"""One `[spans]` table: the spans that it leads to and keeps, as columns."""

from collections.abc import Sequence
from itertools import compress
from operator import and_, not_
from typing import Any

from nereval.files.xml_objects import TEXT, XmlObject
from nereval.formats.collecting.validation import valid_spans
from nereval.formats.shared.asked_keys import asked_in_each
from nereval.formats.shared.contents import SCALARS, without_empty_strings
from nereval.formats.shared.format import BASE, Batch
from nereval.formats.shared.shapes import POSITION
from nereval.formats.shared.span_columns import IS_STRING, set_apart, with_marks
from nereval.formats.stated.columns import column, column_of_lists
from nereval.formats.stated.leftovers import Audit
from nereval.formats.stated.levels import Level
from nereval.formats.stated.offsets import Offsets
from nereval.formats.stated.steps import Absence, opened
from nereval.layouts.fields import Condition, Field, First
from nereval.layouts.model import SpansTable
from nereval.layouts.paths import Path
from nereval.model.columns import Columns, present, size_of, take_rows
from nereval.model.notice import Notice, notice
from nereval.model.problems import brief
from nereval.options.settings import Reading


class SpanReader:
    """Reads the spans of one table of a layout."""

    def __init__(self, table: SpansTable, reading: Reading) -> None:
        self.table = table
        self.fields = table.fields()
        self._way = table.way()
        self._where, self._unless = table.conditions("where"), table.conditions("unless")
        self._reading = reading
        self._offsets = Offsets(reading)
        self._has_strings_with_a_base = False
        self._nearly_met: dict[Path, Any] = {}
        """For a condition's path, a value that differs from a wanted one only in how it is written."""
        self._was_found: dict[str, bool] = {}
        """For each field that has alternatives, whether any span so far had one of them."""

    def spans_in(self, records: Level, documents: Columns, batch: Batch, audit: Audit) -> Columns:
        """The spans of some records, each with its record's row. `documents` has their texts and tokens."""
        *above, last = records, *records.descend(self._way)
        for level in above[1:]:
            audit.add_nested(level, take_rows(documents, level.rows_in(records)))
        if above:
            last = self._without_nulls(last, batch)
        # The rows are taken first, since a record that is itself a span has no level above to keep its row.
        rows = last.rows_in(records)
        if (kept := self._kept(last, batch)) is not None:
            last, rows = last.where(kept), list(compress(rows, kept))
        spans = self._columns(last)
        audit.add(last, spans=spans)
        return spans | {POSITION: rows}

    def spans_of_matches(self, matches: Level, batch: Batch) -> Columns:
        """The spans of the matches of `pattern`, which are objects of its named groups."""
        kept = self._kept(matches, batch)
        return self._columns(matches if kept is None else matches.where(kept))

    def _without_nulls(self, level: Level, batch: Batch) -> Level:
        """A null in a list is named. One under the key of a single span only says that there is none."""
        if all(level.values):
            return level
        is_there = list(present(level.values))
        if self._way.ends_at_each:
            lines = compress(level.lines(), map(not_, is_there))
            batch.skipped += [("Nulls among the spans were left out.", line) for line in lines]
        return level.where(is_there)

    def _kept(self, level: Level, batch: Batch) -> list[bool] | None:
        """Which spans meet all of `where` and none of `unless`, or None if there are no conditions."""
        if not self._where and not self._unless:
            return None
        kept = [True] * len(level)
        for condition in self._where:
            kept = list(map(and_, kept, self._meets(level, condition)))
        for condition in self._unless:
            kept = list(map(and_, kept, map(not_, self._meets(level, condition))))
        message = "Spans were left out, as the layout's where or unless says."
        batch.skipped += [(message, line) for line in compress(level.lines(), map(not_, kept))]
        return kept

    def _meets(self, level: Level, condition: Condition) -> list[bool]:
        values = level.follow(condition.path, Absence.ANY)
        for value in {value for value in values if isinstance(value, SCALARS)}:
            if condition.is_nearly_met_by(value):
                self._nearly_met[condition.path] = value
        return list(map(condition.is_met_by, values))

    def _columns(self, level: Level) -> Columns:
        spans = {name: self._column(level, name, field) for name, field in self.fields.items()}
        spans["line"] = level.lines()
        if "text" in spans:
            spans["text"] = self._offsets.valid("text", spans["text"], spans["line"])
        self._offsets.work_out(spans)
        if BASE in spans and _has_a_string_with_a_base(spans):
            self._has_strings_with_a_base = True
        if self._reading.span_keys:
            asked = asked_in_each(list(map(opened, level.values)), self._reading.span_keys)
            spans |= {name: list(map(_texts_of_elements, values)) for name, values in asked.items()}
        return spans

    def _column(self, level: Level, name: str, field: Field) -> Sequence[Any]:
        values = column_of_lists(level, field) if name in ("indices", "candidates") else column(level, field)
        if isinstance(field, First) and values and not any(path.optional for path in field.paths):
            self._was_found[name] = self._was_found.get(name) or any(present(values))
        if name == "text":
            return values
        values = without_empty_strings(values)
        return list(map(opened, values)) if name == "fragments" else values

    def checked(self, spans: Columns) -> Columns:
        """The same spans, or the error that validation would raise for them later."""
        strings, located = set_apart(with_marks(spans, may_be_empty=False), IS_STRING)
        for raw in filter(size_of, (strings, located)):
            _, errors = valid_spans(
                raw,
                self._reading,
                inclusive=self._offsets.inclusive,
                located=raw is located,
                docids=[""] * size_of(raw),
            )
            if errors:
                raise errors[min(errors)]
        return spans

    def notices(self) -> list[Notice]:
        """The notices for what the layout says, and the whole file gave no effect."""
        found = []
        if self._has_strings_with_a_base:
            message = (
                "The layout's base does not act on spans without offsets. They are looked for in the whole "
                "document, and one that two windows name is predicted twice."
            )
            found += notice("unused-option", None, message)
        for path, value in self._nearly_met.items():
            message = f"{path} is {brief(value)} in the file, which does not meet the layout's condition."
            found += notice("unused-option", None, f"{message} If it should, write it so in the layout.")
        for name, was_found in self._was_found.items():
            if not was_found:
                message = (
                    f"No span has any of the paths that the layout gives for {name} ({self.fields[name]}). "
                    "If that is right, end one of them with ?."
                )
                found += notice("missing-field", None, message)
        return found


def _has_a_string_with_a_base(spans: Columns) -> bool:
    nothing = [None] * size_of(spans)
    rows = zip(spans[BASE], spans.get("end", nothing), spans.get("fragments", nothing), strict=True)
    return any(base and end is None and not fragments for base, end, fragments in rows)


def _texts_of_elements(value: Any) -> Any:
    """In XML, a key may be the name of a span's children."""
    if not isinstance(value, list):
        return value
    return [item[TEXT] if isinstance(item, XmlObject) else item for item in value]
