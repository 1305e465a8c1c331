"""Two tables that a terminal shows in ways of their own: long paths, and the lines of a file."""

import re
from collections.abc import Iterator
from html import escape

from nereval.model.display import GAP, Table, printable, shown, width_of, wrapped

_LEAST_EXAMPLE = 14
_COMMENT = re.compile(r"""((?:[^#"']|"(?:[^"\\]|\\.)*"|'[^']*')*)#(.*)""")


def cut(text: str, width: int) -> str:
    """A text within so many cells of a terminal."""
    if width_of(text) <= width:
        return text
    text = text[:width]
    while text and width_of(text) >= width:
        text = text[:-1]
    return text + "…"


def _padded(text: str, width: int) -> str:
    return text + " " * (width - width_of(text))


class PathTable(Table):
    """Its first column is never cut, and its last is. A long path has a line to itself."""

    def fitted(self, width: int) -> Iterator[Table]:
        yield self

    def lines(self, width: int) -> Iterator[tuple[str, str]]:
        longest, *middle, _ = self.widths()
        others = sum(middle) + GAP * (len(middle) + 1)
        room = max(width - others - _LEAST_EXAMPLE, len(self.columns[0]))
        own = (width_of(shown(row[0])) for row in (self.columns, *self.rows))
        first = longest if longest <= room else max(size for size in own if size <= room)
        numeric = self.numeric()[1:-1]
        yield "title", wrapped(self.title, width)
        for index, (path, *cells, example) in enumerate((self.columns, *self.rows)):
            kind, start = "row" if index else "head", shown(path)
            if width_of(start) > first:
                yield from ((kind, start[at : at + width]) for at in range(0, len(start), width))
                start = ""
            parts = [
                shown(cell).rjust(size) if is_number else _padded(shown(cell), size)
                for cell, size, is_number in zip(cells, middle, numeric, strict=True)
            ]
            last = cut(shown(example), width - first - others)
            yield kind, (" " * GAP).join([_padded(start, first), *parts, last]).rstrip()
            if not index:
                yield "rule", "-" * width
        yield from (("note", wrapped(note, width)) for note in self.notes)


class Listing(Table):
    """The lines of a file, one a row. Those of TOML stay valid where they have to be broken."""

    @classmethod
    def of(cls, title: str, text: str, notes: list[str] | None = None) -> "Listing":
        return cls(title, ("Line",), [[line] for line in text.rstrip("\n").split("\n")], notes=notes or [])

    @classmethod
    def of_prose(cls, title: str, texts: list[str]) -> "Listing":
        return cls(title, ("Text",), [[text] for text in texts], prose=True)

    def lines(self, width: int) -> Iterator[tuple[str, str]]:
        yield "title", wrapped(self.title, width)
        for [line] in self.rows:
            parts = [wrapped(str(line), width, "", "  ")] if self.prose else _within(shown(line), width)
            yield from (("row", part) for part in parts)
        if self.notes:
            yield "row", ""
        yield from (("note", wrapped(note, width)) for note in self.notes)

    def _repr_html_(self) -> str:
        text = "\n".join(escape(shown(line)) for [line] in self.rows)
        notes = "".join(f"<p>{escape(printable(note))}</p>" for note in self.notes)
        return f"<p>{escape(printable(self.title))}</p><pre>{text}</pre>{notes}"


def _within(line: str, width: int) -> list[str]:
    """A comment that is too long goes on lines of its own, above what it is about."""
    found = _COMMENT.fullmatch(line)
    is_choice = line.startswith("#") and not line.startswith("# ")
    if width_of(line) <= width or not found or is_choice:
        return [line]
    return [*wrapped(found[2].strip(), width, "# ").split("\n"), *filter(None, [found[1].rstrip()])]
