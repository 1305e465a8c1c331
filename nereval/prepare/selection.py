"""Which documents are scored."""

from collections.abc import Container
from dataclasses import replace
from itertools import filterfalse

from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument
from nereval.model.document import Document
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief


def restricted(given: Annotations, docids: Container[str]) -> Annotations:
    """The input with only those documents."""
    documents = [document for document in given.documents if document.docid in docids]
    return replace(given, spans=given.spans.in_documents(docids), documents=documents)


def without_skipped_spans(given: Annotations, consequence: str) -> tuple[Annotations, list[Notice]]:
    """The input less the spans of the documents that were rejected, ignored, cancelled or never done."""
    if not given.skipped:
        return given, []
    message = f"Documents that were rejected, ignored, cancelled or never done {consequence}."
    places = (given.place(document.docid, document.line) for document in given.skipped)
    spans = given.spans.in_documents(done_ids(given))
    notices = notice("skipped-record", given.name, message, places, len(given.skipped))
    return replace(given, spans=spans), notices


def done_ids(given: Annotations) -> set[str]:
    """The documents that were not skipped."""
    return given.docids.keys() - {document.docid for document in given.skipped}


def select(
    gold: Annotations, run: Annotations, texts: Annotations | None, mode: str
) -> tuple[Annotations, Annotations, list[Notice]]:
    """Both sides under `--documents`, with a notice for each document that only one of them has."""
    if mode == "gold" and texts is not None and not gold.documents:
        gold = replace(gold, documents=[Document(docid) for docid in texts.docids])
    if mode != "all":
        _require_listed(gold, mode)
    if mode == "common" and run.spans:
        _require_listed(run, mode)
    gold, notices = without_skipped_spans(gold, "were left out on both sides")
    if skipped := {document.docid for document in gold.skipped}:
        gold, run = (restricted(side, side.docids.keys() - skipped) for side in (gold, run))
    run, not_run = without_skipped_spans(run, "count as not run")
    notices += not_run + _unpaired_notices(gold, run, mode)
    if mode == "all" or not (gold.documents or run.documents):
        return gold, run, notices
    kept = gold.docids.keys() if mode == "gold" else gold.docids.keys() & done_ids(run)
    if not kept:
        raise InputError(f"no document is also in {gold.name}.", "Check the document ids.", run.name)
    return restricted(gold, kept), restricted(run, kept), notices


def _require_listed(side: Annotations, mode: str) -> None:
    """Refuse an input that does not list its documents."""
    if side.documents:
        return
    or_texts = f", or list them with {Argument('texts', 'FILE')}" if mode == "gold" else ""
    raise InputError(
        f"{Argument('documents', mode)} needs to know which documents this input has, "
        "and it names only those with a span.",
        f"Write a line for each document{or_texts}.",
        side.name,
    )


def _unpaired_notices(gold: Annotations, run: Annotations, mode: str) -> list[Notice]:
    """A side is said to lack a document only if it lists its documents."""

    def lacking(code: str, message: str, side: Annotations, other: Annotations) -> list[Notice]:
        if not side.documents:
            return []
        docids = list(filterfalse(side.docids.__contains__, other.docids))
        return notice(code, run.name, message, (f"document {brief(docid)}" for docid in docids), len(docids))

    if_unknown = if_missing = "were left out"
    if mode == "all":
        if_unknown = f"count as false positives; {Argument('documents', 'gold')} leaves them out"
    if mode != "common":
        if_missing = f"count as misses; {Argument('documents', 'common')} leaves them out"
    unknown = f"The run has documents that gold lacks. Their spans {if_unknown}."
    missing = f"The run lacks documents of gold. Their spans {if_missing}."
    return lacking("unknown-document", unknown, gold, run) + lacking("missing-document", missing, run, gold)
