"""The errors for a file that no format recognises, and for a field that no record has."""

import re

from nereval.files.source import Source
from nereval.model.problems import InputError, brief
from nereval.options.settings import Reading


def unknown_format(source: Source, reading: Reading) -> InputError:
    """Says what the file looks like."""
    lines = [line for _, line in source.sample if not line.startswith("#")] or [""]
    flag = reading.argument("format")
    remedy = f"If it is one of ours, name it with {flag}. Otherwise, write the spans as JSON lines."
    if source.opening.startswith("<"):
        kind = "XML or HTML that is not BioC, and has no marks such as <PER>Ada</PER> in lines of text"
    elif source.opening.startswith("%PDF"):
        kind = "a PDF"
    elif re.match(r"@prefix|@base", source.opening):
        kind = "Turtle"
    elif all(re.fullmatch(r"[0-9]+\t[^\t]*(?:\t-?[0-9]+){2}\t[^\t]+(?:\t[-0-9.]+)?", line) for line in lines):
        kind, remedy = "TweetNERD's columns without their header", f"If so, pass {flag} tweetnerd."
    elif any(len({line.count(mark) for line in lines}) == 1 and mark in lines[0] for mark in "\t,;"):
        kind = "a table with no column of tags, and no header that names a start and an end"
        remedy = "Name its columns, or number them, as in --field docid=1 --field start=2 --field end=3."
    else:
        kind = "prose, or other text without annotations"
    return InputError(f"unknown format: this looks like {kind}.", remedy)


def unknown_field(name: str, key: str, file: str | None) -> InputError:
    """The error for a `--field` that names nothing."""
    return InputError(
        f"no record has {brief(key)}, which --field names as the {name}.", "Check the spelling.", file
    )
