"""A table that knows nothing of where it will be shown."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from itertools import groupby, islice, zip_longest

from nereval.model.counts import Rates, RecallScore, Score

GAP = 2
# Control characters move a terminal's cursor, and direction overrides reorder what follows them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_KEEP_TOGETHER = re.compile(r"(--[a-z-]+|(?<!\S)-[mo]|\bline(?= \d)) ")


def printable(text: str) -> str:
    """Users' text with everything that could steer a terminal written as an escape."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def printable_data(text: str) -> str:
    """CSV or JSON for a terminal. Line ends and tabs stay. The escapes are JSON's, which stays valid."""
    return _UNSAFE.sub(lambda found: found[0] if found[0] in "\n\t" else f"\\u{ord(found[0]):04x}", text)


def width_of(text: str) -> int:
    """How many terminal cells the text takes."""
    if text.isascii():
        return len(text)
    visible = (char for char in text if unicodedata.category(char) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in visible)


@dataclass(frozen=True, slots=True)
class Figure:
    """A number as people should see it."""

    text: str
    bold: bool = False

    def __str__(self) -> str:
        return self.text


Cell = str | int | float | Figure | None


def percent(rate: float | None, *, signed: bool = False, bold: bool = False) -> Figure:
    """A rate as a percentage, or a dash for one that is undefined."""
    if rate is None:
        return Figure("-")
    sign = "+" if signed else ""
    return Figure(f"{100 * rate:{sign}.2f}", bold)


def interval(bounds: Sequence[float], *, signed: bool = False) -> Figure:
    """An interval as percentages."""
    return Figure(" to ".join(percent(bound, signed=signed).text for bound in bounds))


def units_in_words(unit: str, count: int) -> str:
    """What was resampled, such as `12 documents` or `3 groups by genre`."""
    if unit in ("document", "article"):
        return f"{count:,} {unit}s"
    return f"{count:,} groups by {unit}"


def p_figure(value: float) -> Figure:
    """A p-value as papers give it."""
    return Figure("<0.001" if value < 0.001 else f"{value:.3f}")


RATE_COLUMNS = ("Precision", "Recall", "F1")
SCORE_COLUMNS = (*RATE_COLUMNS, "TP", "FP", "FN", "Support")
SCORE_KEYS = ("precision", "recall", "f1", "tp", "fp", "fn", "support")


def score_cells(score: Score | RecallScore | Rates) -> list[Cell]:
    """The cells under `SCORE_COLUMNS`. 0/0 shows as a dash."""
    if isinstance(score, Rates):
        return [percent(score.precision), percent(score.recall), percent(score.f1), None, None, None, None]
    if isinstance(score, RecallScore):
        recall = percent(score.recall if score.support else None)
        return [None, recall, None, score.tp, None, score.fn, score.support]
    predicted = score.tp + score.fp
    # Under `covered`, a type that only one side has earns that side's rate, and has no F1.
    is_one_sided = (score.recall_tp and not predicted) or (score.tp and not score.support)
    return [
        percent(score.precision if predicted else None),
        percent(score.recall if score.support else None),
        percent(score.f1 if (predicted or score.support) and not is_one_sided else None),
        score.tp,
        score.fp,
        score.fn,
        score.support,
    ]


def score_values(score: Score | RecallScore | Rates | None) -> list[Cell]:
    """The unrounded values under `SCORE_KEYS`, for files that programs read."""
    return [getattr(score, key, None) for key in SCORE_KEYS]


def shown(cell: Cell) -> str:
    """A cell as one safe line of text."""
    if cell is None:
        return ""
    if not isinstance(cell, int | float):
        return printable(str(cell))
    if cell == int(cell):
        return f"{int(cell):,}"
    return f"{cell:,.6g}" if cell < 1 else f"{cell:,.1f}"


def _starred(cell: Cell) -> str:
    """Plain text has no bold."""
    return f"*{cell}" if isinstance(cell, Figure) and cell.bold else shown(cell)


def wrapped(text: str, width: int, first: str = "", rest: str | None = None) -> str:
    """Prose within a width. Paths stay whole, and so do a flag with its value and a line with its number."""
    # While the lines are broken, a zero byte stands in for each space at which they must not be.
    glued = _KEEP_TOGETHER.sub("\\1\0", printable(text))
    indent = first if rest is None else rest
    wrapper = textwrap.TextWrapper(width, first, indent, break_long_words=False, break_on_hyphens=False)
    return wrapper.fill(glued).replace("\0", " ")


def _joint_width(widths: Sequence[int]) -> int:
    """The width of neighbouring columns, with the gaps between them."""
    return sum(widths) + GAP * (len(widths) - 1)


def _aligned(cells: Sequence[Cell], widths: Sequence[int], to_right: Sequence[bool]) -> str:
    """Cells as one line, each padded to its width. Cells beyond the last width are left out."""
    padded = []
    for cell, width, is_right in zip(cells, widths, to_right, strict=False):
        text = _starred(cell)
        padding = " " * (width - width_of(text))
        padded.append(padding + text if is_right else text + padding)
    return (" " * GAP).join(padded)


def _as_html(cell: Cell) -> str:
    lines: Sequence[Cell] = cell.split("\n") if isinstance(cell, str) else [cell]
    text = "<br>".join(escape(shown(line)) for line in lines)
    return f"<b>{text}</b>" if isinstance(cell, Figure) and cell.bold else text


@dataclass(slots=True)
class Table:
    """Rows under a title. The last `totals` rows sum up the others."""

    title: str
    columns: Sequence[str]
    rows: list[list[Cell]]
    totals: int = 0
    notes: list[str] = field(default_factory=list)
    groups: Sequence[str] = ()
    """An upper header row, with one entry a column. Neighbours with the same entry share it."""
    prose: bool = False
    """The last column is running text, which a terminal shows on lines of its own under each row."""
    notes_are_legend: bool = False
    """The table cannot be read without its notes, so LaTeX prints them and does not make comments of them."""

    def numeric(self) -> list[bool]:
        """Which columns hold numbers, and so align right."""
        return [not any(isinstance(row[i], str) for row in self.rows) for i in range(len(self.columns))]

    def runs(self) -> list[tuple[str, int]]:
        """Each entry of the upper header row, with the number of columns under it."""
        return [(name, len(list(run))) for name, run in groupby(self.groups)]

    def headings(self) -> list[str]:
        """The two header rows as one."""
        return [" ".join(filter(None, pair)) for pair in zip_longest(self.groups, self.columns)]

    def widths(self) -> list[int]:
        """The width that each column needs."""
        lines: list[Sequence[Cell]] = [self.columns, *self.rows]
        widths = [max(width_of(_starred(line[i])) for line in lines) for i in range(len(self.columns))]
        first = 0
        for name, size in self.runs():
            room = _joint_width(widths[first : first + size])
            widths[first] += max(0, width_of(shown(name)) - room)
            first += size
        return widths

    def fitted(self, width: int) -> Iterator["Table"]:
        """The table in parts that each fit the width and repeat the first column. Nothing is cut."""
        parts = self._columns_that_fit(width)
        for part in parts:
            yield replace(
                self,
                title=self.title if part is parts[0] else "",
                columns=[self.columns[index] for index in part],
                groups=[self.groups[index] for index in part] if self.groups else (),
                rows=[[row[index] for index in part] for row in self.rows],
                notes=self.notes if part is parts[-1] else [],
            )

    def _columns_that_fit(self, width: int) -> list[list[int]]:
        """The indexes of each part's columns. A part has the first column and at least one more."""
        widths = self.widths()
        parts = [[0]]
        for index in range(1, len(widths)):
            is_too_wide = _joint_width([widths[own] for own in (*parts[-1], index)]) > width
            if is_too_wide and len(parts[-1]) > 1 and not self.prose:
                parts.append([0])
            parts[-1].append(index)
        return parts

    def _upper_header(self, widths: Sequence[int]) -> str:
        """The line of `groups`, each to the right of the columns under it."""
        remaining = iter(widths)
        names = [name for name, _ in self.runs()]
        rooms = [sum(islice(remaining, size)) + GAP * (size - 1) for _, size in self.runs()]
        return _aligned(names, rooms, [True] * len(names))

    def lines(self, width: int) -> Iterator[tuple[str, str]]:
        """Each line of the plain form, with its kind: title, head, rule, row, total, prose or note."""
        widths = self.widths()[:-1] if self.prose else self.widths()
        numeric = self.numeric()

        def line(cells: Sequence[Cell]) -> str:
            return _aligned(cells, widths, numeric).rstrip()

        rule = "-" * min(width, _joint_width(widths))
        if self.title:
            yield "title", wrapped(self.title, width)
        if self.groups:
            yield "head", self._upper_header(widths)
        if self.rows:
            yield "head", line(self.columns)
            yield "rule", rule
        first_total = len(self.rows) - self.totals
        for index, row in enumerate(self.rows):
            if index and index == first_total:
                yield "rule", rule
            yield "total" if index >= first_total else "row", line(row)
            if self.prose and row[-1]:
                for text in str(row[-1]).split("\n"):
                    yield "prose", wrapped(text, width, "    ", "      ")
        for note in self.notes:
            yield "note", wrapped(note, width)

    def text(self, width: int = 80) -> str:
        """The table as plain text."""
        return "\n\n".join("\n".join(line for _, line in part.lines(width)) for part in self.fitted(width))

    def __str__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        sides = ["right" if numeric else "left" for numeric in self.numeric()]

        def line(cells: Sequence[Cell], tag: str) -> str:
            pairs = zip(sides, map(_as_html, cells), strict=True)
            return "<tr>" + "".join(f'<{tag} style="text-align:{s}">{t}</{tag}>' for s, t in pairs) + "</tr>"

        body = "".join(line(row, "td") for row in self.rows)
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        head = f"<caption>{escape(self.title)}</caption><thead>{line(self.headings(), 'th')}</thead>"
        return f"<table>{head}<tbody>{body}</tbody></table>{notes}"
