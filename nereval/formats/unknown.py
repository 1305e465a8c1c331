"""The error for a file that no format recognises."""

import re

from nereval.files.source import Source
from nereval.model.problems import InputError


def unknown_format(source: Source) -> InputError:
    """Says what the file looks like."""
    lines = [line for _, line in source.sample if not line.startswith("#")] or [""]
    remedy = "If it is one of ours, name it with --input-format. Otherwise, write the spans as JSON lines."
    if source.opening.startswith("<"):
        kind = "XML or HTML"
    elif source.opening.startswith("%PDF"):
        kind = "a PDF"
    elif re.match(r"@prefix|@base", source.opening):
        kind = "Turtle"
    elif any(len({line.count(mark) for line in lines}) == 1 and mark in lines[0] for mark in "\t,;"):
        kind = "a table with no column of tags, and no header that names a start and an end"
        remedy = "Name its columns with --field docid=NAME --field start=NAME --field end=NAME."
    else:
        kind = "prose, or other text without annotations"
    return InputError(f"unknown format: this looks like {kind}.", remedy)
