"""A layout as TOML for people to read, with a comment on each key."""

from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.items import Table

from nereval.layouts.model import VERSION, Layout

_COMMENTS = {
    "records": "Where the records are.",
    "unit": "What the offsets count: char, utf16, byte or token.",
    "ends": "An inclusive end is the span's last position, and an exclusive one is the next.",
    "ignore": "Keys that hold nothing to score.",
    "document.docid": "The document's id.",
    "document.text": "The document's text.",
    "document.tokens": "The list of the document's tokens.",
    "document.tags": "The list with a tag for each token.",
    "document.annotator": "Who annotated the document.",
    "document.error": "What a failed request has in place of annotations.",
    "document.reply": "The model's reply.",
    "document.meta": "Metadata, by which scores can be sliced.",
    "spans.each": "The way to each span. The paths below start from there.",
    "spans.pattern": "Each match of this in the reply is a span.",
    "spans.nothing": "A reply that found nothing.",
    "spans.start": "Where the span starts.",
    "spans.end": "Where the span ends.",
    "spans.length": "How long the span is.",
    "spans.indices": "The positions that the span covers.",
    "spans.fragments": "The [start, end] pairs of a span with gaps.",
    "spans.base": "This is added to the offsets.",
    "spans.type": "The entity's type.",
    "spans.entity_id": "The entity's id in a knowledge base.",
    "spans.text": "The span's string. It is looked for in the text if there are no offsets.",
    "spans.score": "The system's confidence.",
    "spans.votes": "How many annotators marked the span.",
    "spans.candidates": "The candidate ids, best first.",
    "spans.annotator": "Who marked the span.",
    "spans.optional": "Whether a run may leave the span out.",
    "spans.where": "A span is kept only if it meets all of these.",
    "spans.unless": "A span is left out if it meets one of these.",
}


def toml_text(layout: Layout | Mapping[str, Any], comments: Mapping[str, str] | None = None) -> str:
    """A layout's file. A mapping is written unchecked, so it may be a draft.

    `comments` stand in for the usual ones, by keys such as `spans.start`. That of `""` opens the file.

    >>> print(toml_text(Layout(spans={"each": "found[*]", "text": "."}), {"spans.text": "A name."}))
    version = 1
    <BLANKLINE>
    [spans]
    # The way to each span. The paths below start from there.
    each = "found[*]"
    # A name.
    text = "."
    <BLANKLINE>
    """
    written = layout.model_dump(exclude_defaults=True) if isinstance(layout, Layout) else dict(layout)
    comments = _COMMENTS | dict(comments or {})
    document, spans = written.pop("document", None), written.pop("spans", [])
    file = tomlkit.document()
    _add_comment(file, comments.get("", ""))
    _fill(file, {"version": VERSION} | written, "", comments)
    if document:
        file["document"] = _table(document, "document", comments)
    tables = [_table(one, "spans", comments) for one in ([spans] if isinstance(spans, Mapping) else spans)]
    if tables:
        file["spans"] = tables[0] if len(tables) == 1 else tomlkit.items.AoT(tables)
    return tomlkit.dumps(file)


def _table(values: Mapping[str, Any], heading: str, comments: Mapping[str, str]) -> Table:
    table = tomlkit.table()
    _fill(table, {key: value for key, value in values.items() if key != "meta"}, f"{heading}.", comments)
    if values.get("meta"):
        meta = tomlkit.table()
        _add_comment(meta, comments["document.meta"])
        _fill(meta, values["meta"], "document.meta.", comments)
        table["meta"] = meta
    return table


def _fill(
    table: tomlkit.TOMLDocument | Table, values: Mapping[str, Any], prefix: str, comments: Mapping[str, str]
) -> None:
    for key, value in values.items():
        # One at the end of the line would be quoted in the error for a bad value.
        _add_comment(table, comments.get(prefix + key, ""))
        table[key] = _on_one_line(value)


def _add_comment(table: tomlkit.TOMLDocument | Table, comment: str) -> None:
    """A comment may quote a file's keys, and TOML allows no control characters in it."""
    for line in comment.splitlines():
        table.add(tomlkit.comment("".join(char if char.isprintable() else " " for char in line)))


def _on_one_line(value: Any) -> Any:
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()
        table.update({key: _on_one_line(inner) for key, inner in value.items()})
        return table
    if isinstance(value, list | tuple):
        items = tomlkit.array()
        items.extend(map(_on_one_line, value))
        return items
    if isinstance(value, str):
        # Single quotes spare the backslashes in a quoted key and in a pattern.
        is_literal = ('"' in value or "\\" in value) and "'" not in value and value.isprintable()
        return tomlkit.string(value, literal=is_literal)
    return value
