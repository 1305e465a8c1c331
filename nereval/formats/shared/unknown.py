"""The errors for a file that no format recognises, and for a field that no record has."""

import csv
import re

from nereval.files.source import Source
from nereval.model.arguments import Argument
from nereval.model.problems import InputError, UnknownShapeError, brief
from nereval.options.settings import Reading

_TWEETNERD_ROW = r"[0-9]+\t[^\t]*(?:\t-?[0-9]+){2}\t[^\t]+(?:\t[-0-9.]+)?"
_is_column_name = re.compile(r"|[^\s,;]+(?: [^\s,;]+){0,2}").fullmatch


def unknown_format(source: Source, reading: Reading) -> InputError:
    """Says what the file looks like."""
    lines = [line for _, line in source.sample if not line.startswith("#")] or [""]
    option = reading.argument("format")
    remedy = f"If it is one of ours, name it with {option}. Otherwise, write the spans as JSON lines."
    # A PDF, Turtle and prose have no records to look at.
    error: type[InputError] = InputError
    if source.opening.startswith("<"):
        error = UnknownShapeError
        kind = "XML or HTML that is not BioC, and has no marks such as <PER>Ada</PER> in lines of text"
    elif source.opening.startswith("%PDF"):
        kind = "a PDF"
    elif re.match(r"@prefix|@base", source.opening):
        kind = "Turtle"
    elif all(re.fullmatch(_TWEETNERD_ROW, line) for line in lines):
        kind = "TweetNERD's columns without their header"
        remedy = f"If so, pass {reading.argument('format', 'tweetnerd')}."
    elif any(_is_delimiter(mark, lines) or _is_under_a_header(mark, lines) for mark in "\t,;"):
        error = UnknownShapeError
        kind = "a table with no column of tags, and no header that names a start and an end"
        numbered = Argument("field", {"docid": "1", "start": "2", "end": "3"})
        remedy = f"Name its columns, or number them, as in {numbered}."
    else:
        kind = "prose, or other text without annotations"
    return error(f"unknown format: this looks like {kind}.", remedy)


def _is_delimiter(mark: str, lines: list[str]) -> bool:
    """Whether every line has the mark, and as often as the others."""
    return mark in lines[0] and len({line.count(mark) for line in lines}) == 1


def _is_under_a_header(mark: str, lines: list[str]) -> bool:
    """Whether the first line is a few names, and most rows have a cell for each. Texts hold the mark too."""
    try:
        names, *rows = csv.reader(lines, delimiter=mark)
    except csv.Error:
        return False
    if len(names) < 2 or not all(map(_is_column_name, names)):
        return False
    return 2 * sum(len(row) >= len(names) for row in rows) > len(rows)


def unknown_field(name: str, key: str, file: str | None) -> InputError:
    """The error for a `--field` that names nothing."""
    cause = f"no record has {brief(key)}, which {Argument('field')} names as the {name}."
    return UnknownShapeError(cause, "Check the spelling.", file)
