"""Which version a run was made on, and the run beside both versions."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from nereval.decoding import decoded
from nereval.inputs.accounting import refuse_unread_run
from nereval.model.annotations import Annotations
from nereval.model.document import Document, text_of
from nereval.model.problems import InputError
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.aligning import align_runs
from nereval.prepare.annotators import single_view
from nereval.prepare.by_text import all_texts, has_all_texts, new_ids, unequal_copies, unspaced
from nereval.prepare.pairing import masked, paired, paired_by_text, paired_texts, renamed
from nereval.prepare.selection import restricted
from nereval.prepare.target import Context
from nereval.tasks.diff.partners import partners_by_text
from nereval.tasks.diff.versions import Version, Versions

Origin = tuple[Version, Annotations]
"""The version that a run is taken to be made on, and the run under its ids."""


def possible_origins(run: Annotations, versions: Versions, context: Context) -> list[Origin]:
    """The version that fits a run best, with the run decoded. A run without texts may fit both as well."""
    run = single_view(run, context.settings.annotator)
    has_texts = bool(run.documents) and has_all_texts(run)
    by_text = has_texts and context.settings.pair_by == "text"
    found = [] if by_text else list(_by_id_or_position(run, versions))
    if has_texts:
        found += _by_text(run, versions)
    if not found:
        # Neither version takes it, and the error of the usual pairing says why.
        pair = paired_by_text if by_text else paired
        found = [(versions.old, pair(versions.old.side.whole, run))]
    fits = [_fit(*origin) for origin in found]
    best = [origin for origin, fit in zip(found, fits, strict=True) if fit == max(fits)]
    if has_texts or _read_runs_alike(versions):
        best = best[:1]
    reading = context.settings.reading("pred")
    return [(own, decoded(given, reading, own.side.whole.tagging.scheme)) for own, given in best]


def _by_id_or_position(run: Annotations, versions: Versions) -> Iterator[Origin]:
    for version in (versions.old, versions.new):
        with suppress(InputError):
            yield version, paired(version.side.whole, run)


def _by_text(run: Annotations, versions: Versions) -> Iterator[Origin]:
    for version in (versions.old, versions.new):
        if version.has_all_texts:
            whole, texts, own = version.side.whole, version.all_texts(), all_texts(run)
            partners = partners_by_text(texts, own)
            noted = run.noting(unequal_copies(run, own, texts, partners, unspaced))
            yield version, masked(whole, renamed(noted, new_ids(whole, run, partners)))


def _fit(version: Version, run: Annotations) -> int:
    """How many of a run's documents a version has, and not with another text."""
    count = 0
    for docid in filter(version.docids.__contains__, run.docids):
        text, own = text_of(version.document(docid)), text_of(run.by_docid.get(docid))
        if text is None or own is None or text == own or unspaced(text) == unspaced(own):
            count += 1
    return count


def _read_runs_alike(versions: Versions) -> bool:
    """Whether the versions have the same documents in the same order, with the same tokens and unit."""
    old, new = versions.old, versions.new
    if versions.respelt or old.side.source.unit != new.side.source.unit:
        return False
    return list(old.docids) == list(new.docids) and all(
        versions.old_ids.get(docid) == docid and _tokens(old, docid) == _tokens(new, docid)
        for docid in new.docids
    )


def _tokens(version: Version, docid: str) -> object:
    document = version.document(docid)
    return document and document.tokens


def beside_both(
    run: Annotations, own: Version, versions: Versions, unedited: Mapping[str, str], context: Context
) -> tuple[AlignedCorpora, AlignedCorpora]:
    """A run beside the old version and beside the new one."""
    is_of_old = own is versions.old
    other = versions.new if is_of_old else versions.old
    other_ids = {was: now for now, was in unedited.items()} if is_of_old else unedited
    if run.docids and run.docids.keys().isdisjoint(other_ids):
        cause = "it has none of the documents whose text is in both versions."
        raise InputError(cause, "Check that it is a run on this corpus, and its documents' ids.", run.name)
    first = _beside(own, run, other_ids, context)
    refuse_unread_run(first)
    run = renamed(_with_texts(first), other_ids)
    second = _beside(other, run, set(other_ids.values()), context)
    return (first, second) if is_of_old else (second, first)


def _beside(version: Version, run: Annotations, docids: Collection[str], context: Context) -> AlignedCorpora:
    gold = version.side.whole
    if texts := paired_texts(gold, context):
        # Once gold is cut to some documents, texts without ids could no longer pair with it.
        texts = replace(restricted(texts, docids), provenance=replace(texts.provenance, numbered=False))
    gold = replace(restricted(gold, docids), provenance=replace(gold.provenance, numbered=False))
    return align_runs(gold, {"run": restricted(run, docids)}, replace(context, texts=texts))["run"]


def _with_texts(aligned: AlignedCorpora) -> Annotations:
    """The run with the unit and the texts that it took from its own version. The other's may differ."""
    run = aligned.pred.source
    documents = []
    for own in run.documents or map(Document, aligned.documents):
        shared = aligned.documents[own.docid]
        if run.unit == "token":
            words = None if shared.text is None else shared.text.split()
            documents.append(own.with_content(own.text, own.tokens or shared.tokens or words, own.meta))
        else:
            text = text_of(shared) if own.text is None else own.text
            documents.append(own.with_content(text, own.tokens, own.meta))
    listed = {document.docid for document in documents}
    if not run.documents:
        documents += [Document(docid) for docid in aligned.docids if docid not in listed]
    return replace(run, documents=documents)
