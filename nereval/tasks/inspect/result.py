"""The result of `inspect`."""

import json
from collections.abc import Iterator
from typing import Any

from nereval.model.arguments import Argument, command_name
from nereval.model.display import Cell, Table, printable
from nereval.model.result import Model, Result
from nereval.tasks.inspect.listing import Listing, PathTable, cut
from nereval.tasks.inspect.shapes import Kind

_WIDEST_EXAMPLE = 60
_WIDEST_LINE = 76


def example_text(value: Any, width: int = _WIDEST_EXAMPLE) -> str:
    """A value as JSON spells it, on one safe line."""
    start = value[:width] if isinstance(value, str | list | tuple) else value
    return cut(printable(json.dumps(start, ensure_ascii=False, default=str, skipkeys=True)), width)


class FoundPath(Model):
    """The values of one kind at one path.

    Attributes:
        path: As a layout spells it, from where reading starts.
        kind: None where every value is null.
        count: How many values there are.
        example: The first value that is not empty, shortened. A list or an object has its parts as examples
            instead.
        role: The field that it is read as, `harmless` or `unread`. None where it only leads to other paths,
            or where a format's own rules decide.
        keys: For a path that ends in `.*`, the first keys that this stands for.
    """

    path: str
    kind: Kind | None
    count: int
    example: bool | int | float | str | None
    role: str | None
    keys: list[str] = []


class LayoutPath(Model):
    """A path of a layout that does not fit, and how often the input has it.

    Attributes:
        key: The layout's key that has the path.
        path: From where reading starts.
        count: How many values the input has there.
    """

    key: str
    path: str
    count: int


class Inspection(Result):
    """What is in an input, how it is read, and what is left unread.

    Attributes:
        file: None where only a layout was asked for.
        readable: Whether the input can be read.
        cause: Why it cannot be read.
        remedy: What to do if it cannot.
        bundled: A bundled layout that reads an input which detection refuses, or in which it finds no span.
        format: The name of its format.
        documents: How many documents it has.
        spans: How many spans it has.
        partial: The input is large, and only its start was read. The counts and the notices are of that part.
        fields: Our names to the input's.
        starts_from: Where the paths start, in words.
        paths: Each path in its records, with what is there and how it is read.
        sampled: The paths and their counts are of a sample.
        first_lines: For a file that is not made of records.
        first_spans: Its first spans in their context.
        layout: The layout that was stated or detected, as the keyword `layout` takes it.
        layout_name: The name of one that was stated.
        layout_text: That layout as TOML.
        layout_paths: The paths of a layout that does not fit.
        no_layout: Why no layout can say how the input was read.
        draft: A layout to fill in, as TOML.
    """

    kind = "inspect"

    file: str | None = None
    readable: bool
    cause: str | None = None
    remedy: str | None = None
    bundled: str | None = None
    format: str | None = None
    documents: int = 0
    spans: int = 0
    partial: bool = False
    fields: dict[str, str] = {}
    starts_from: str | None = None
    paths: list[FoundPath] = []
    sampled: bool = False
    first_lines: list[str] = []
    first_spans: list[str] = []
    layout: dict[str, Any] | None = None
    layout_name: str | None = None
    layout_text: str | None = None
    layout_paths: list[LayoutPath] = []
    no_layout: str | None = None
    draft: str | None = None

    def tables(self) -> list[Table]:
        found = [self._verdict(), self._paths(), self._first_lines(), self._fields(), self._layout_paths()]
        return list(filter(None, [*found, self._first_spans(), self._layout(), self._draft()]))

    def records(self) -> Table:
        rows: list[list[Cell]] = [
            [one.path, one.kind, one.count, None if one.example is None else str(one.example), one.role]
            for one in self.paths
        ]
        return Table("", ("path", "kind", "count", "example", "role"), rows)

    def _verdict(self) -> Table | None:
        if self.file is None:
            return None
        if self.bundled:
            title = f"A bundled layout reads this: pass {Argument('layout', self.bundled)}."
            notes = [f"Without it: {self.cause or 'no span is found.'}"]
        elif not self.readable:
            title = f"This cannot be read{f' under {self.layout_name}' if self.layout_name else ''}."
            notes = [text for text in (self.cause, self.remedy) if text]
        else:
            how = f"under {self.layout_name}" if self.layout_name else f"as {self.format or 'it is given'}"
            title = f"Read {how}: {_counted(self.documents, 'document')}, {_counted(self.spans, 'span')}."
            notes = []
        if self.partial:
            notes.append(f"It is large, so only its start was read. {command_name('check')} reads it all.")
        return Table(title, ("",), [], notes=notes)

    def _paths(self) -> Table | None:
        rows: list[list[Cell]] = [
            [one.path, one.kind or "null", one.count, one.role or "", _shown_example(one)]
            for one, following in zip(self.paths, [*self.paths[1:], None], strict=False)
            if not _goes_without_saying(one, following)
        ]
        if not rows:
            return None
        columns = ("Path", "Kind", "Count", "Role", "Example")
        return PathTable(f"Paths, from {self.starts_from}", columns, rows, notes=list(self._path_notes()))

    def _path_notes(self) -> Iterator[str]:
        if self.sampled:
            yield "These paths and counts are of a sample, from the start of the input."
        roles = {one.role for one in self.paths}
        if self.readable and "unread" in roles:
            yield "unread: not read, and could hold annotations."
        if "harmless" in roles:
            yield "harmless: not read, and does not look like annotations."
        if self.readable and self.layout is None:
            yield "A path without a role is left to the format's own rules."

    def _first_lines(self) -> Table | None:
        lines = [cut(printable(line.expandtabs(4)), _WIDEST_LINE) for line in self.first_lines]
        return Listing.of("First lines", "\n".join(lines)) if lines else None

    def _fields(self) -> Table | None:
        if self.paths or not self.fields:
            return None
        rows: list[list[Cell]] = [[name, key] for name, key in self.fields.items()]
        return Table("Fields", ("Field", "Key or column"), rows)

    def _layout_paths(self) -> Table | None:
        rows: list[list[Cell]] = [
            [one.path, one.key, f"{one.count:,}" if one.count else "none"] for one in self.layout_paths
        ]
        return PathTable("The layout's paths", ("Path", "Key", "Found"), rows) if rows else None

    def _first_spans(self) -> Table | None:
        return Listing.of_prose("First spans", self.first_spans) if self.first_spans else None

    def _layout(self) -> Table | None:
        if self.layout_text is None:
            return (
                Table("Layout", ("",), [], notes=[f"None is shown: {self.no_layout}."])
                if self.no_layout
                else None
            )
        if self.layout_name:
            return Listing.of(f"Layout {self.layout_name}", self.layout_text)
        note = f"To keep it, so that nothing is guessed next time, pass {Argument('save', 'layout.toml')}."
        return Listing.of("Layout, as detected", self.layout_text, [note])

    def _draft(self) -> Table | None:
        if self.draft is None:
            return None
        name = "layout.toml"
        note = (
            f"{Argument('draft', name)} writes this to a file. Fill it in, and inspect again with "
            f"{Argument('layout', name)} until the first spans are right. "
            f"Then score with {Argument('gold_layout', name)} or {Argument('pred_layout', name)}."
        )
        return Listing.of("Draft of a layout", self.draft, [note])


def _counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def _goes_without_saying(one: FoundPath, following: FoundPath | None) -> bool:
    """The row of a list or an object adds nothing to those of its parts, unless it has its own role."""
    if one.kind not in ("array", "object") or following is None or one.path.endswith("*") or one.keys:
        return False
    leads_on = one.path == "." or following.path.startswith((f"{one.path}.", f"{one.path}["))
    is_only_text = following.path == f'{one.path}."#text"'
    is_item = (one.path.endswith("[*]") or one.path == ".") and not is_only_text
    return leads_on and not is_item and one.role in (None, following.role)


def _shown_example(one: FoundPath) -> str:
    keys = ", ".join(map(example_text, one.keys))
    if one.example is None:
        return f"keys {keys}" if keys else ""
    return f"{example_text(one.keys[0])}: {example_text(one.example)}" if keys else example_text(one.example)
