"""The two lists of `check`: what an entry holds, and how it is shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from nereval.model.arguments import by_interface
from nereval.model.display import Cell, Table
from nereval.model.result import Model

_PLACES_SHOWN = 3
RECORD_COLUMNS = ("docid", "annotator", "line", "start", "end", "type", "marked", "number")
"""The columns that the lists add to the CSV."""


@dataclass(frozen=True, slots=True)
class UnmarkedPlace:
    """Where a string is outside any span. Offsets count tokens if the input's do, and else code points.

    Attributes:
        file: The input's name.
        docid: The document's id.
        annotator: Whose copy of the document it is, where an input has several annotators.
        line: The line on which the document was read.
        start: The offset at which the span starts.
        end: The offset just after the span's last position.
    """

    file: str
    docid: str
    annotator: str | None
    line: int | None
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Unmarked:
    """A string that is a whole span in some places, and whole words outside any span in others.

    Attributes:
        text: The span's string.
        type: The type that it has most often.
        marked: In how many places it is a whole span.
        unmarked: In how many it is whole words outside any span.
        context: The words around the first of `places`.
        places: Where it is not marked.
    """

    text: str
    type: str | None
    marked: int
    unmarked: int
    context: str
    places: list[UnmarkedPlace]


@dataclass(frozen=True, slots=True)
class DuplicatePlace:
    """One of the documents that share a text.

    Attributes:
        file: The input's name.
        docid: The document's id.
        line: The line on which the document was read.
    """

    file: str
    docid: str
    line: int | None


class Duplicate(Model):
    """Documents that have the same text, or nearly.

    Attributes:
        kind: `same` for equal texts, and `near` for texts that differ only in case, punctuation, addresses,
            @names or a leading RT.
        opening: How the first one's text begins.
        places: The documents that have the text.
    """

    kind: Literal["same", "near"]
    opening: str
    places: list[DuplicatePlace]


def _where(place: UnmarkedPlace | DuplicatePlace, with_file: bool) -> str:
    parts = [place.file] if with_file else []
    if place.line:
        parts.append(f"line {place.line}")
    parts.append(f"document {place.docid}")
    return ", ".join(parts)


def _where_the_rest_is(shown: int, total: int, attribute: str) -> list[str]:
    if shown == total:
        return []
    return [by_interface(shell="JSON and CSV list all, with every place.", python=f"`{attribute}` has all.")]


def unmarked_table(shown: Sequence[Unmarked], total: int, with_files: bool) -> Table:
    """Each string, with the first place where it is not marked."""
    rows: list[list[Cell]] = []
    for one in shown:
        first = one.places[0]
        by = f", by {first.annotator}" if first.annotator else ""
        rows.append(
            [one.text, one.type, one.marked, one.unmarked, f"{_where(first, with_files)}{by}: {one.context}"]
        )
    title = f"Marked here and not there: {len(rows):,} of {total:,}"
    columns = ("String", "Type", "Marked", "Unmarked", "First unmarked")
    return Table(title, columns, rows, notes=_where_the_rest_is(len(rows), total, "unmarked"), prose=True)


def duplicates_table(shown: Sequence[Duplicate], total: int, with_files: bool) -> Table:
    """Each text, with its first places. Every file that has it comes before any comes again."""
    rows: list[list[Cell]] = []
    for one in shown:
        first_in_file = {place.file: place for place in reversed(one.places)}
        in_order = dict.fromkeys([*reversed(first_in_file.values()), *one.places[:_PLACES_SHOWN]])
        places = [_where(place, with_files) for place in list(in_order)[:_PLACES_SHOWN]]
        if len(one.places) > len(places):
            places.append(f"and {len(one.places) - len(places):,} more")
        rows.append([one.kind, len(one.places), f"{one.opening}\n{'; '.join(places)}"])
    title = f"Duplicate texts: {len(rows):,} of {total:,}"
    notes = _where_the_rest_is(len(rows), total, "duplicates")
    return Table(title, ("Kind", "Documents", "Text and places"), rows, notes=notes, prose=True)


def list_records(unmarked: Sequence[Unmarked], duplicates: Sequence[Duplicate]) -> Iterator[dict[str, Cell]]:
    """A row of the CSV for each place. The places of one entry have the same `number`."""
    for number, string in enumerate(unmarked, 1):
        entry: dict[str, Cell] = {"group": "unmarked", "name": string.text, "count": string.unmarked}
        entry |= {"type": string.type, "marked": string.marked, "number": number}
        for place in string.places:
            yield entry | {key: getattr(place, key) for key in place.__slots__}
    for number, text in enumerate(duplicates, 1):
        entry = {"group": "duplicate", "name": text.kind, "count": len(text.places), "number": number}
        for copy in text.places:
            yield entry | {key: getattr(copy, key) for key in copy.__slots__}
