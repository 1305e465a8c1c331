"""A result as a plain table, JSON, CSV, Markdown or LaTeX. Users' text stays text in each."""

import re
from collections.abc import Callable, Iterator, Sequence

import orjson

from nereval.files.delimited import csv_line
from nereval.model.display import Cell, Figure, Table, printable, shown
from nereval.model.result import Result

_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~#$]|(?<![^\W_])_|_(?![^\W_])")
_MENTION = re.compile(r"@(?=\w)|#(?=\d)")
_LATEX = str.maketrans(
    {char: "\\" + char for char in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"±": r"$\pm$", "†": r"$^\dagger$"}
)


def signature_lines(result: Result, width: int) -> Iterator[tuple[str, str]]:
    """The signature, broken only after its separators."""
    line = ""
    for part in re.split(r"(?<=\|)", printable(result.signature)):
        if line and len(line) + len(part) > width:
            yield "note", line
            line = ""
        line += part
    yield "note", line


def table_lines(result: Result, width: int) -> Iterator[tuple[str, str]]:
    """Each line of the plain form, with its kind."""
    for table in result.tables():
        for part in table.fitted(width):
            yield from part.lines(width)
            yield "row", ""
    yield from (("note", line) for line in result.input_lines(width))
    yield from signature_lines(result, width)


def as_table(result: Result) -> str:
    return "".join(line + "\n" for _, line in table_lines(result, 80))


def as_json(result: Result) -> str:
    return orjson.dumps(result.to_dict(), option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode()


def as_csv(result: Result) -> str:
    table = result.records()
    return "".join(csv_line(row) + "\n" for row in (table.columns, *table.rows))


def _cells(row: Sequence[Cell], escape: Callable[[str], str], bold: str, newline: str) -> list[str]:
    def one(cell: Cell) -> str:
        parts = cell.split("\n") if isinstance(cell, str) else [shown(cell)]
        text = newline.join(escape(printable(part)) for part in parts)
        return bold.format(text) if isinstance(cell, Figure) and cell.bold else text

    return list(map(one, row))


def _markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text))


def _markdown(table: Table) -> Iterator[str]:
    def line(row: Sequence[Cell]) -> str:
        return "| " + " | ".join(_cells(row, _markdown_text, "**{}**", "<br>")) + " |"

    if table.title:
        yield from (f"**{_markdown_text(table.title)}**", "")
    yield line(table.headings())
    yield "|" + "|".join(" ---: " if numeric else " :--- " for numeric in table.numeric()) + "|"
    yield from map(line, table.rows)
    for note in table.notes:
        yield from ("", _markdown_text(note))
    yield ""


def as_markdown(result: Result) -> str:
    lines = [line for table in result.tables() for line in _markdown(table)]
    lines += [f"{_markdown_text(str(given))}\n" for given in result.inputs]
    text = "\n".join([*lines, f"Signature: {_markdown_text(result.signature)}\n"])
    # A space of no width keeps GitHub from notifying @name, and from linking #12 to an issue.
    return _MENTION.sub(r"\g<0>&#8203;", text) if result.is_for_comments else text


def _latex_text(text: str) -> str:
    return printable(text).translate(_LATEX)


def _latex(table: Table) -> Iterator[str]:
    def line(row: Sequence[Cell]) -> str:
        return " & ".join(_cells(row, _latex_text, r"\textbf{{{}}}", r" \newline ")) + r" \\"

    sides = ["r" if numeric else "l" for numeric in table.numeric()]
    if table.prose:
        sides[-1] = r"p{0.55\linewidth}"
    yield from (f"% {printable(table.title)}", rf"\begin{{tabular}}{{{''.join(sides)}}}", r"\hline")
    if table.groups:
        groups = [rf"\multicolumn{{{size}}}{{c}}{{{_latex_text(name)}}}" for name, size in table.runs()]
        yield " & ".join(groups) + r" \\"
    yield from (line(table.columns), r"\hline")
    for index, row in enumerate(table.rows):
        if index and index == len(table.rows) - table.totals:
            yield r"\hline"
        yield line(row)
    yield from (r"\hline", r"\end{tabular}")
    for note in table.notes:
        if table.notes_are_legend:
            yield rf"\par\smallskip{{\footnotesize {_latex_text(note)}\par}}"
        else:
            yield f"% {printable(note)}"
    yield ""


def as_latex(result: Result) -> str:
    lines = [line for table in result.tables() for line in _latex(table)]
    lines += [f"% {printable(str(given))}" for given in result.inputs]
    return "\n".join([*lines, f"% {printable(result.signature)}\n"])


FORMS = {"table": as_table, "json": as_json, "csv": as_csv, "markdown": as_markdown, "latex": as_latex}
