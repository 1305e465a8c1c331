"""What a format cannot hold. To lose an annotation is an error; to lose its context gets a notice."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from nereval.formats.shared.format import Writer
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument
from nereval.model.columns import rows_where
from nereval.model.notice import Notice
from nereval.model.problems import InputError, listed
from nereval.prepare.annotators import annotators

DROPPABLE = {
    "type": "types",
    "entity_id": "entity ids",
    "score": "scores",
    "votes": "votes",
    "candidates": "candidates",
    "annotator": "annotators",
    "optional": "optional spans",
    "region": "annotated regions",
    "alternatives": "which labels are alternatives to which",
    "skipped": "documents that were rejected or never done",
    "strings": "strings that are not in the text",
}


def fitted(given: Annotations, writer: Writer, to: str, dropped: set[str]) -> Annotations:
    """The input less what was dropped, with a notice of what else stays behind."""
    to_write = _droppables_of(given) - dropped
    holds = set(writer.holds)
    messages = []
    if "votes as score" in holds and "votes" in to_write and "score" not in to_write:
        holds.add("votes")
        messages.append("Votes were written in the score column, and read back as scores.")
    if "fragments" not in holds:
        _refuse_fragments(given, to)
    if lost := [name for name in DROPPABLE if name in to_write - holds]:
        raise InputError(
            f"{to} cannot hold {' or '.join(DROPPABLE[name] for name in lost)}.",
            f"Convert to jsonl, or give them up with {Argument('drop', lost)}.",
        )
    given = _without(given, dropped)
    messages += _left_behind(given, writer, to)
    return given.noting(Notice("skipped-record", message, 1, given.name) for message in messages)


def _droppables_of(given: Annotations) -> set[str]:
    """The kinds of annotation in `DROPPABLE` that an input has."""
    fields = set(filter(given.spans.located().has, DROPPABLE))
    others = {
        "skipped": given.skipped,
        "strings": given.spans.unlocated,
        "region": given.regions,
        "alternatives": any(label.children for document in given.documents for label in document.labels),
    }
    return fields | {name for name, found in others.items() if found}


def _refuse_fragments(given: Annotations, to: str) -> None:
    spans = given.spans
    if rows := rows_where(spans.fragments):
        where = given.file_of(spans.docid[rows[0]]), spans.line[rows[0]]
        raise InputError(f"{to} cannot hold a discontinuous span.", "Convert to jsonl or csv.", *where)


def _left_behind(given: Annotations, writer: Writer, to: str) -> Iterator[str]:
    """The messages about what is no annotation, and will not be written."""
    if left := _context_not_held(given, writer.holds):
        yield f"{to} holds only spans, so these stay behind: {', '.join(left)}. jsonl holds them."
    names = annotators(given) if writer.is_folder else []
    if len(names) == 1:
        yield f"{to} names annotators only where there are several, so {listed(names)} stays behind."
    yield from writer.remarks(given)
    if unread := given.provenance.unread:
        yield f"These are not read, and so were not written: {listed(sorted(unread))}."


def _context_not_held(given: Annotations, holds: Collection[str]) -> list[str]:
    context = {
        "document_text": ("texts", given.has_text),
        "tokens": ("tokens", any(document.tokens for document in given.documents)),
        "meta": ("metadata", any(document.meta for document in given.documents)),
        "empty": ("documents without spans", len(set(given.spans.docid)) < len(given.docids)),
        "text": ("the spans' strings", any(given.spans.text)),
        "unit": (f"the fact that offsets count in {given.unit}", given.unit not in (None, "char")),
    }
    return [what for name, (what, present) in context.items() if present and name not in holds]


def _without(given: Annotations, dropped: set[str]) -> Annotations:
    gone = {(d.docid, d.annotator) for d in given.skipped} if "skipped" in dropped else set()
    documents = [d for d in given.documents if (d.docid, d.annotator) not in gone]
    if "annotator" in dropped:
        documents = [replace(document, annotator=None) for document in documents]
    if "region" in dropped:
        documents = [replace(document, region=None) for document in documents]
    spans = given.spans.located() if "strings" in dropped else given.spans
    spans = spans.where(key not in gone for key in spans.keys(("docid", "annotator")))
    spans = spans.replace(**dict.fromkeys(dropped, None))
    # A numbered document that follows a dropped one keeps its number only as an id.
    provenance = replace(given.provenance, numbered=given.provenance.numbered and not gone)
    return replace(given, spans=spans, documents=documents, provenance=provenance)
