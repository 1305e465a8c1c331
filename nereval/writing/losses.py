"""What a format cannot hold. To lose an annotation is an error; to lose its context gets a notice."""

from dataclasses import replace

from nereval.formats.shared.format import Writer
from nereval.model.annotations import Annotations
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
    spans, located = given.spans, given.spans.located()
    has = {name for name in DROPPABLE if located.has(name)} | ({"skipped"} if given.skipped else set())
    has |= {"strings"} if spans.unlocated else set()
    has |= {"region"} if given.regions else set()
    has |= {"alternatives"} if any(label.children for d in given.documents for label in d.labels) else set()
    holds, messages = set(writer.holds), []
    if "votes as score" in holds and "votes" in has - dropped and "score" not in has - dropped:
        holds.add("votes")
        messages.append("Votes were written in the score column, and read back as scores.")
    for row in () if "fragments" in holds else rows_where(spans.fragments):
        where = given.file_of(spans.docid[row]), spans.line[row]
        raise InputError(f"{to} cannot hold a discontinuous span.", "Convert to jsonl or csv.", *where)
    if lost := [name for name in DROPPABLE if name in has - holds - dropped]:
        raise InputError(
            f"{to} cannot hold {' or '.join(DROPPABLE[name] for name in lost)}.",
            f"Convert to jsonl, or give them up with {' '.join(f'--drop {name}' for name in lost)}.",
        )
    given = _without(given, dropped)
    context = {
        "document_text": ("texts", given.has_text),
        "tokens": ("tokens", any(document.tokens for document in given.documents)),
        "meta": ("metadata", any(document.meta for document in given.documents)),
        "empty": ("documents without spans", len(set(given.spans.docid)) < len(given.docids)),
        "text": ("the spans' strings", any(given.spans.text)),
        "unit": (f"the fact that offsets count in {given.unit}", given.unit not in (None, "char")),
    }
    if left := [what for name, (what, present) in context.items() if present and name not in holds]:
        messages.append(f"{to} holds only spans, so these stay behind: {', '.join(left)}. jsonl holds them.")
    if writer.is_folder and len(names := annotators(given)) == 1:
        messages.append(
            f"{to} names annotators only where there are several, so {listed(names)} stays behind."
        )
    if unread := given.provenance.unread:
        messages.append(f"These are not read, and so were not written: {listed(sorted(unread))}.")
    return given.noting(Notice("skipped-record", message, 1, given.name) for message in messages)


def _without(given: Annotations, dropped: set[str]) -> Annotations:
    gone = {(d.docid, d.annotator) for d in given.skipped if "skipped" in dropped}
    documents = [d for d in given.documents if (d.docid, d.annotator) not in gone]
    if "annotator" in dropped:
        documents = [replace(document, annotator=None) for document in documents]
    if "region" in dropped:
        documents = [replace(document, region=None) for document in documents]
    spans = given.spans.located() if "strings" in dropped else given.spans
    spans = spans.where(key not in gone for key in spans.keys(("docid", "annotator"))).replace(
        **dict.fromkeys(dropped)
    )
    # A numbered document that follows a dropped one keeps its number only as an id.
    provenance = replace(given.provenance, numbered=given.provenance.numbered and not gone)
    return replace(given, spans=spans, documents=documents, provenance=provenance)
