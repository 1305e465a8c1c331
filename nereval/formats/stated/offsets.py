"""A span's offsets, from a start and a length, a text, positions or a base."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from nereval.formats.collecting.validation import Errors, valid_column
from nereval.formats.shared.format import BASE
from nereval.model.annotations import CODECS, Unit
from nereval.model.columns import Columns, present, rows_where, take
from nereval.options.settings import Reading

Stretch = tuple[int, int]


class Offsets:
    """Works out `start`, `end` and `fragments`, with ends as the layout says that they are written."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._unit: Unit = reading.stated_unit or "char"
        self.inclusive = reading.is_inclusive(False)
        # Validation adds 1 to every inclusive end, so an end that is worked out here has to be 1 less.
        self._to_written_end = -1 if self.inclusive else 0

    def work_out(self, spans: Columns) -> None:
        """Replace the columns `length`, `indices` and `base`, in place."""
        if "indices" in spans:
            spans["fragments"] = list(map(self._stretches, spans.pop("indices"), spans["line"]))
        if "end" in spans:
            _drop_ends_without_starts(spans)
        elif "length" in spans or ("start" in spans and "fragments" not in spans):
            self._add_ends(spans)
        if "base" in spans:
            self._add_bases(spans)

    def valid(self, name: str, values: Sequence[Any], lines: Sequence[int]) -> list[Any]:
        """A field's valid values, with None for each null. The first bad one raises."""
        rows = range(len(values)) if all(present(values)) else rows_where(present(values))
        errors: Errors = {}
        valid = valid_column(name, take(values, rows), errors, self._reading) if rows else []
        if errors:
            raise errors[min(errors)].at(None, lines[rows[min(errors)]])
        if len(rows) == len(values):
            return valid
        by_row = dict(zip(rows, valid, strict=True))
        return list(map(by_row.get, range(len(values))))

    def _stretches(self, indices: list[Any] | None, line: int) -> list[Stretch] | None:
        """Positions as stretches. A gap makes fragments."""
        if not indices:
            return None
        positions = sorted(set(self.valid("indices", indices, [line] * len(indices))) - {None})
        stretches = []
        # Within a stretch, a position's distance from its place in the list stays the same.
        for _, pairs in groupby(enumerate(positions), key=lambda pair: pair[1] - pair[0]):
            run = [position for _, position in pairs]
            stretches.append((run[0], run[-1] + 1 + self._to_written_end))
        return stretches

    def _add_ends(self, spans: Columns) -> None:
        """The ends follow from the lengths, or else from the texts."""
        lines = spans["line"]
        spans["start"] = self.valid("start", spans["start"], lines)
        if "length" in spans:
            lengths = self.valid("length", spans.pop("length"), lines)
        else:
            lengths = list(map(self._length_of, self.valid("text", spans["text"], lines)))
        spans["end"] = [
            None if start is None or length is None else start + length + self._to_written_end
            for start, length in zip(spans["start"], lengths, strict=True)
        ]

    def _length_of(self, text: str | None) -> int | None:
        if text is None:
            return None
        if self._unit == "token":
            return len(text.split())
        if self._unit == "char" or text.isascii():
            return len(text)
        codec, width = CODECS[self._unit]
        return len(text.encode(codec, "surrogatepass")) // width

    def _add_bases(self, spans: Columns) -> None:
        lines = spans["line"]
        bases = spans[BASE] = [base or 0 for base in self.valid("base", spans.pop("base"), lines)]
        for name in ("start", "end"):
            if name in spans:
                spans[name] = _moved(self.valid(name, spans[name], lines), bases)
        if "fragments" in spans:
            fragments = self.valid("fragments", spans["fragments"], lines)
            spans["fragments"] = list(map(_moved_stretches, fragments, bases))


def _drop_ends_without_starts(spans: Columns) -> None:
    """A span whose start is null is a string to locate, whatever its end is."""
    if not all(present(spans["start"])):
        pairs = zip(spans["start"], spans["end"], strict=True)
        spans["end"] = [None if start is None else end for start, end in pairs]


def _moved(offsets: Sequence[int | None], bases: Sequence[int]) -> list[int | None]:
    """A negative offset stays as it is, so that no base hides it from validation."""
    return [at if at is None or at < 0 else at + base for at, base in zip(offsets, bases, strict=True)]


def _moved_stretches(stretches: Sequence[Stretch] | None, base: int) -> list[Stretch] | None:
    return [(start + base, end + base) for start, end in stretches] if stretches else None
