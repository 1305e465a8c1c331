"""Write a corpus in another format, or say what that format cannot hold."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Unpack

from pydantic import Field

from nereval.files.output import plain_name, refuse_overwrite, write_files
from nereval.formats.format import Writer
from nereval.formats.load import load
from nereval.formats.registry import FORMATS
from nereval.inputs.loading import open_context, require_names_used
from nereval.inputs.signature import digest_of, signature
from nereval.model.columns import has_field
from nereval.model.corpus import Corpus
from nereval.model.display import Table
from nereval.model.notice import Notices
from nereval.model.problems import InputError, choice, listed
from nereval.model.result import Result
from nereval.model.runtime import paused_gc
from nereval.model.span import changed
from nereval.model.values import many
from nereval.options.schema import Options
from nereval.prepare import recasting
from nereval.prepare.annotators import single_view
from nereval.prepare.decoding import decode_corpus
from nereval.tags import to_scheme

WRITERS = {name: found.writer for name, found in FORMATS.items() if found.writer}
_BY_SUFFIX = {".jsonl": "jsonl", ".conll": "conll", ".csv": "csv"}
DROPPABLE = {
    "type": "types",
    "entity_id": "entity ids",
    "score": "scores",
    "votes": "votes",
    "candidates": "candidates",
    "annotator": "annotators",
    "skipped": "documents that were rejected or never done",
    "strings": "strings that are not in the text",
}


class Converted(Result):
    """What was written."""

    format: str
    documents: int
    spans: int
    content: str = Field(exclude=True)

    def tables(self) -> list[Table]:
        return [self.records()]

    def records(self) -> Table:
        return Table("", ("Format", "Documents", "Spans"), [[self.format, self.documents, self.spans]])


def format_for(target: str | os.PathLike[str] | None, to: str | None) -> str:
    """The format that was named, or else that of the target's extension."""
    to = to or _BY_SUFFIX.get(plain_name(target or "x").suffix.lower())
    if to is None:
        raise InputError("the format to write is not given.", f"Pass --to with one of: {', '.join(WRITERS)}.")
    return to


@paused_gc()
def convert(
    source: Any,
    target: str | os.PathLike[str] | None = None,
    *,
    to: str | None = None,
    to_scheme: str | None = None,
    drop: str | Iterable[str] | None = None,
    **options: Unpack[Options],
) -> Converted:
    """Convert an input, and write it to `target` if there is one.

    An annotation that the format cannot hold is an error, unless `drop` names it.

    >>> print(convert([{"text": "Ada sang", "spans": [[0, 3, "PER"]]}], to="conll").content.split())
    ['Ada', 'B-PER', 'sang', 'O']
    """
    to = format_for(target, to)
    writer, scheme = choice("format to write", to, WRITERS), _scheme(to_scheme)
    dropped = {name for name in many(drop) if choice("thing to drop", name, DROPPABLE)}
    refuse_overwrite([target], [source, options.get("texts"), options.get("map_ids")])
    context = open_context(options, source)
    reading = context.options.reading("only")
    given = load(source, reading, "input")
    require_names_used(context, [given])
    corpus = decode_corpus(
        given if context.options.annotator is None else single_view(given, context.options.annotator), reading
    )
    notices = Notices([*context.notices, *corpus.notices])
    try:
        corpus = _held(
            recasting.prepared(corpus, reading, context, writer.unit, notices), writer, to, dropped, notices
        )
        if writer.unit == "token" or (corpus.scheme and "tokens" in writer.holds):
            corpus = recasting.tagged(corpus, scheme)
        content = "".join(line + "\n" for line in writer.lines(corpus))
    except InputError as error:
        raise error.at(corpus.name) from None
    if target is not None:
        write_files({target: content})
    stamp = signature(context, [digest_of(given)], to=to, drop=sorted(dropped))
    return Converted(
        signature=stamp,
        notices=list(notices),
        format=to,
        documents=len(corpus.docids()),
        spans=len(corpus.spans),
        content=content,
    )


def _scheme(name: str | None) -> str:
    return to_scheme(name) or "BIO"


def _held(corpus: Corpus, writer: Writer, to: str, dropped: set[str], notices: Notices) -> Corpus:
    """The corpus less what was dropped. To lose an annotation is an error; its context, a notice."""
    fields = [name for name in DROPPABLE if name not in ("skipped", "strings")]
    has = {name for name in (*fields, "fragments") if has_field(corpus.spans, name)}
    has |= {"skipped"} if any(document.skipped for document in corpus.documents) else set()
    has |= {"strings"} if any(document.unlocated for document in corpus.documents) else set()
    holds = set(writer.holds)
    if "votes as score" in holds and "votes" in has - dropped and "score" not in has - dropped:
        holds.add("votes")
        notices.add(
            "skipped-record", corpus.name, "Votes were written in the score column, and read back as scores."
        )
    if "fragments" in has - holds:
        span = next(span for span in corpus.spans if span.fragments)
        raise InputError(
            f"{to} cannot hold a discontinuous span.",
            "Convert to jsonl or csv.",
            corpus.file_of(span.docid),
            span.line,
        )
    if lost := [name for name in DROPPABLE if name in has - holds - dropped]:
        flags = " ".join(f"--drop {name}" for name in lost)
        raise InputError(
            f"{to} cannot hold {' or '.join(DROPPABLE[name] for name in lost)}.",
            f"Convert to jsonl, or give them up with {flags}.",
        )
    gone = {(d.docid, d.annotator) for d in corpus.documents if d.skipped} if "skipped" in dropped else set()
    documents = [d for d in corpus.documents if (d.docid, d.annotator) not in gone]
    documents = [
        replace(
            d,
            unlocated=() if "strings" in dropped else d.unlocated,
            annotator=None if "annotator" in dropped else d.annotator,
        )
        for d in documents
    ]
    spans = [span for span in corpus.spans if (span.docid, span.annotator) not in gone]
    if blank := dict.fromkeys(dropped & has & {*fields}):
        spans = [changed(span, **blank) for span in spans]
    # A numbered document that follows a dropped one keeps its number only as an id.
    corpus = replace(corpus, spans=spans, documents=documents, numbered=corpus.numbered and not gone)
    context = {
        "document_text": ("texts", any(d.text is not None for d in documents)),
        "tokens": ("tokens", any(d.tokens for d in documents)),
        "meta": ("metadata", any(d.meta for d in documents)),
        "empty": ("documents without spans", not all(corpus.by_document().values())),
        "text": ("the spans' strings", has_field(spans, "text")),
        "unit": (f"the fact that offsets count in {corpus.unit}", corpus.unit not in (None, "char")),
    }
    if left := [what for name, (what, present) in context.items() if present and name not in holds]:
        notices.add(
            "skipped-record",
            corpus.name,
            f"{to} holds only spans, so these stay behind: {', '.join(left)}. jsonl holds them.",
        )
    if corpus.unread:
        notices.add(
            "skipped-record",
            corpus.name,
            f"These are not read, and so were not written: {listed(sorted(corpus.unread))}.",
        )
    return corpus
