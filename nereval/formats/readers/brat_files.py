"""A folder for brat to open. Several annotators get a subfolder each."""

import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from nereval.formats.shared.format import Writer
from nereval.formats.shared.passes import passes_with_text
from nereval.model.annotations import Annotations
from nereval.model.problems import InputError, brief
from nereval.model.span_table import SpanTable

_OURS = "nereval:"
"""brat's ids have a database, so one without gets this, and is percent-encoded."""
_is_file_name = re.compile(r"(?!\.|__MACOSX$)[^\\\x00-\x1f]{1,200}").fullmatch


def id_as_read(reference: str) -> str:
    return unquote(reference.removeprefix(_OURS)) if reference.startswith(_OURS) else reference


def _reference(entity_id: str) -> str:
    has_database = re.fullmatch(r"[^\s:]+:\S+", entity_id) and not entity_id.startswith(_OURS)
    return entity_id if has_database else _OURS + quote(entity_id)


def _annotations(spans: SpanTable, rows: list[int], text: str) -> Iterator[str]:
    for number, row in enumerate(rows, 1):
        kind, where = spans.type[row], f"document {brief(spans.docid[row])}"
        if not kind or re.search(r"\s", kind):
            cause = f"brat needs a type without spaces, and a span in {where} has {brief(kind)}."
            remedy = "Rename it with --map-type" if kind else "Give it a type"
            raise InputError(cause, f"{remedy}, or convert to label-studio.")
        # A line cannot quote a line break, so brat has a fragment on each side of it.
        pieces = [
            (start + line.start(), start + line.end())
            for start, end in spans.pieces(row)
            for line in re.finditer(r"[^\r\n]+", text[start:end])
        ]
        if not pieces or (pieces[0][0], pieces[-1][1]) != (spans.start[row], spans.end[row]):
            cause = f"a span in {where} starts or ends with a line break, or ends past the text."
            raise InputError(cause, "Pass --trim, or correct it.")
        quoted = " ".join(text[start:end] for start, end in pieces)
        yield f"T{number}\t{kind} {';'.join(f'{start} {end}' for start, end in pieces)}\t{quoted}\n"
        if entity_id := spans.entity_id[row]:
            yield f"N{number}\tReference T{number} {_reference(entity_id)}\t{quoted}\n"


def _files(given: Annotations) -> dict[str, str]:
    documents = list(passes_with_text(given, "brat"))
    several = len({document.annotator for _, passes in documents for document, _ in passes}) > 1
    types = "".join(f"{kind}\n" for kind in sorted(filter(None, set(given.spans.type))))
    files = {"annotation.conf": f"[entities]\n{types}\n[relations]\n\n[events]\n\n[attributes]\n"}
    for text, passes in documents:
        for document, rows in passes:
            folder = f"{(document.annotator or 'unnamed').replace('/', '_')}/" if several else ""
            stem = folder + document.docid
            if not all(map(_is_file_name, stem.split("/"))) or f"{stem}.txt" in files:
                remedy = "Give the documents plain ids, or convert to label-studio."
                raise InputError(f"{brief(stem)} cannot be the name of a file.", remedy)
            files[f"{stem}.txt"] = text
            if not document.skipped:
                files[f"{stem}.ann"] = "".join(_annotations(given.spans, rows, text))
    return files


_HOLDS = ("type", "entity_id", "fragments", "annotator", "text", "document_text", "empty", "skipped")
WRITER = Writer(_files, frozenset(_HOLDS), "char", is_folder=True)
