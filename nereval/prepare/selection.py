"""Which documents are scored."""

from collections.abc import Collection, Container
from dataclasses import replace
from itertools import filterfalse

from nereval.model.annotations import Annotations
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
    return replace(given, spans=spans), notice(
        "skipped-record", given.name, message, places, len(given.skipped)
    )


def done_ids(given: Annotations) -> set[str]:
    """The documents that were not skipped."""
    return given.docids.keys() - {document.docid for document in given.skipped}


def select(
    gold: Annotations, run: Annotations, texts: Annotations | None, mode: str
) -> tuple[Annotations, Annotations, list[Notice]]:
    """Both sides under `--documents`, with a notice for each document that only one of them has."""
    if mode == "gold" and texts is not None and not gold.documents:
        gold = replace(gold, documents=[Document(docid) for docid in texts.docids])
    for side in {"gold": [gold], "common": [gold, run]}.get(mode, []):
        if not side.documents and (side is gold or side.spans):
            raise InputError(
                f"--documents {mode} needs to know which documents this input has, "
                "and it names only those with a span.",
                "Write a line for each document"
                + (", or list them with --texts FILE." if mode == "gold" else "."),
                side.name,
            )
    gold, notices = without_skipped_spans(gold, "were left out on both sides")
    if skipped := {document.docid for document in gold.skipped}:
        gold, run = (restricted(side, side.docids.keys() - skipped) for side in (gold, run))
    run, not_run = without_skipped_spans(run, "count as not run")
    notices += not_run

    def unpaired(code: str, message: str, docids: Collection[str]) -> list[Notice]:
        return notice(code, run.name, message, (f"document {brief(docid)}" for docid in docids), len(docids))

    if gold.documents:
        effect = (
            "count as false positives; --documents gold leaves them out" if mode == "all" else "were left out"
        )
        unknown = list(filterfalse(gold.docids.__contains__, run.docids))
        notices += unpaired(
            "unknown-document", f"The run has documents that gold lacks. Their spans {effect}.", unknown
        )
    if run.documents:
        effect = (
            "were left out" if mode == "common" else "count as misses; --documents common leaves them out"
        )
        missing = list(filterfalse(run.docids.__contains__, gold.docids))
        notices += unpaired(
            "missing-document", f"The run lacks documents of gold. Their spans {effect}.", missing
        )
    if mode == "all" or not (gold.documents or run.documents):
        return gold, run, notices
    kept = gold.docids.keys() if mode == "gold" else gold.docids.keys() & done_ids(run)
    if not kept:
        raise InputError(f"no document is also in {gold.name}.", "Check the document ids.", run.name)
    return restricted(gold, kept), restricted(run, kept), notices
