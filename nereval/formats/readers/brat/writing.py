"""A folder for brat to open. Several annotators get a subfolder each."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from nereval.formats.readers.brat.standoff import OWN_DATABASE
from nereval.formats.shared.passes import passes_with_text
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument
from nereval.model.document import Document
from nereval.model.problems import InputError, brief, listed
from nereval.model.span_table import SpanTable
from nereval.model.values import LINE_BREAKS

_is_file_name = re.compile(r"(?!\.|__MACOSX$)[^\\\x00-\x1f]{1,200}").fullmatch
_CONFIGURATION_SYNTAX = re.compile(r"<.*>|\||^[#!]|^\[.*\]$|^-+$")
"""What brat reads as a macro, a list, a comment, a switch, a section or a rule, and not as a type."""
_LINE = re.compile(f"[^{LINE_BREAKS}]+")


def files(given: Annotations) -> dict[str, str]:
    """The text of each file, by its path in the folder."""
    documents = list(passes_with_text(given, "brat"))
    annotators = {document.annotator for _, passes in documents for document, _ in passes}
    written = {"annotation.conf": _configuration(given.spans)}
    for text, passes in documents:
        for document, rows in passes:
            stem = _stem(document, in_subfolder=len(annotators) > 1)
            if not all(map(_is_file_name, stem.split("/"))) or f"{stem}.txt" in written:
                remedy = "Give the documents plain ids, or convert to label-studio."
                raise InputError(f"{brief(stem)} cannot be the name of a file.", remedy)
            written[f"{stem}.txt"] = text
            if not document.skipped:
                written[f"{stem}.ann"] = "".join(_annotations(given.spans, rows, text))
    return written


def _configuration(spans: SpanTable) -> str:
    types = "".join(f"{kind}\n" for kind in _types(spans) if not _CONFIGURATION_SYNTAX.search(kind))
    return f"[entities]\n{types}\n[relations]\n\n[events]\n\n[attributes]\n"


def _types(spans: SpanTable) -> list[str]:
    return sorted(filter(None, set(spans.type)))


def remarks(given: Annotations) -> Iterator[str]:
    """What the folder lacks."""
    if left_out := list(filter(_CONFIGURATION_SYNTAX.search, _types(given.spans))):
        yield (
            f"annotation.conf cannot name the types {listed(left_out)}, so brat will not offer them. "
            f"Their spans were written. {Argument('map_type')} renames a type."
        )


def _stem(document: Document, *, in_subfolder: bool) -> str:
    if not in_subfolder:
        return document.docid
    folder = (document.annotator or "unnamed").replace("/", "_")
    return f"{folder}/{document.docid}"


def _annotations(spans: SpanTable, rows: list[int], text: str) -> Iterator[str]:
    for number, row in enumerate(rows, 1):
        kind = _type(spans, row)
        fragments = _fragments(spans, row, text)
        offsets = ";".join(f"{start} {end}" for start, end in fragments)
        quoted = " ".join(text[start:end] for start, end in fragments)
        yield f"T{number}\t{kind} {offsets}\t{quoted}\n"
        if entity_id := spans.entity_id[row]:
            yield f"N{number}\tReference T{number} {_reference(entity_id)}\t{quoted}\n"


def _type(spans: SpanTable, row: int) -> str:
    kind = spans.type[row]
    if kind and not re.search(r"\s", kind):
        return kind
    where = f"document {brief(spans.docid[row])}"
    cause = f"brat needs a type without spaces, and a span in {where} has {brief(kind)}."
    remedy = f"Rename it with {Argument('map_type')}" if kind else "Give it a type"
    raise InputError(cause, f"{remedy}, or convert to label-studio.")


def _fragments(spans: SpanTable, row: int, text: str) -> list[tuple[int, int]]:
    """A line cannot quote a line break, so brat has a fragment on each side of it."""
    fragments = [
        (start + line.start(), start + line.end())
        for start, end in spans.pieces(row)
        for line in _LINE.finditer(text[start:end])
    ]
    if fragments:
        first_start, _ = fragments[0]
        _, last_end = fragments[-1]
        if first_start == spans.start[row] and last_end == spans.end[row]:
            return fragments
    where = f"document {brief(spans.docid[row])}"
    cause = f"a span in {where} starts or ends with a line break, or ends past the text."
    raise InputError(cause, f"Pass {Argument('trim', True)}, or correct it.")


def _reference(entity_id: str) -> str:
    has_database = re.fullmatch(r"[^\s:]+:\S+", entity_id) and not entity_id.startswith(OWN_DATABASE)
    return entity_id if has_database else OWN_DATABASE + quote(entity_id)
