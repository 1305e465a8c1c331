"""Which documents are scored."""

from collections.abc import Collection, Container
from dataclasses import replace

from nereval.model.columns import column, where
from nereval.model.corpus import Corpus, Document
from nereval.model.notice import Notices
from nereval.model.problems import InputError, brief
from nereval.prepare.context import Context


def restricted(corpus: Corpus, docids: Container[str], *, keep: bool = True) -> Corpus:
    """The corpus with only those documents, or without them."""
    return replace(
        corpus,
        spans=where(corpus.spans, ((docid in docids) is keep for docid in column(corpus.spans, "docid"))),
        documents=[document for document in corpus.documents if (document.docid in docids) is keep],
    )


def skipped_ids(corpus: Corpus, notices: Notices, consequence: str) -> set[str]:
    """The documents that were rejected, ignored, cancelled or never done, with their notice."""
    skipped = [document for document in corpus.documents if document.skipped]
    message = f"Documents that were rejected, ignored, cancelled or never done {consequence}."
    places = (corpus.place(document.docid, document.line) for document in skipped)
    notices.add("skipped-record", corpus.name, message, places, len(skipped))
    return {document.docid for document in skipped}


def select(
    gold: Corpus, run: Corpus, texts: Corpus | None, context: Context, notices: Notices
) -> tuple[Corpus, Corpus]:
    """Both sides under `--documents`, with a notice for each document that only one of them has."""
    mode = context.options.documents
    if mode == "gold" and texts is not None and not gold.lists_documents:
        gold = replace(gold, documents=[Document(docid) for docid in texts.docids()], spans_only=False)
    for side in {"gold": [gold], "common": [gold, run]}.get(mode, []):
        if not side.lists_documents and (side is gold or side.spans or side.documents):
            raise InputError(
                f"--documents {mode} needs to know which documents this input has, "
                "and it names only those with a span.",
                "Write a line for each document"
                + (", or list them with --texts FILE." if mode == "gold" else "."),
                side.name,
            )
    if skipped := skipped_ids(gold, notices, "were left out on both sides"):
        gold, run = (restricted(side, skipped, keep=False) for side in (gold, run))
    if not_run := skipped_ids(run, notices, "count as not run"):
        run = replace(run, spans=restricted(run, not_run, keep=False).spans)
    if not (gold.lists_documents or run.lists_documents):
        return gold, run
    ours, theirs = gold.docids(), run.docids()

    def report(code: str, message: str, docids: Collection[str]) -> None:
        notices.add(code, run.name, message, (f"document {brief(docid)}" for docid in docids), len(docids))

    if gold.lists_documents:
        effect = (
            "count as false positives; --documents gold leaves them out" if mode == "all" else "were left out"
        )
        unknown = [docid for docid in theirs if docid not in ours]
        report("unknown-document", f"The run has documents that gold lacks. Their spans {effect}.", unknown)
    if run.lists_documents:
        effect = (
            "were left out" if mode == "common" else "count as misses; --documents common leaves them out"
        )
        missing = [docid for docid in ours if docid not in theirs]
        report("missing-document", f"The run lacks documents of gold. Their spans {effect}.", missing)
    if mode == "all":
        return gold, run
    kept = ours.keys() if mode == "gold" else (ours.keys() & theirs.keys()) - not_run
    if not kept:
        raise InputError(f"no document is also in {gold.name}.", "Check the document ids.", run.name)
    return restricted(gold, kept), restricted(run, kept)
