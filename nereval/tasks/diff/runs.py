"""How the change of gold moves each run's score and rank."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from nereval.decoding import decoded
from nereval.inputs.accounting import refuse_unread_run
from nereval.measures.table import align, common_measures, notices_under
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument
from nereval.model.counts import Score
from nereval.model.document import Document, text_of
from nereval.model.notice import Notice
from nereval.model.problems import InputError
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.aligning import align_runs
from nereval.prepare.annotators import single_view
from nereval.prepare.by_text import all_texts, has_all_texts, new_ids, unspaced
from nereval.prepare.pairing import masked, paired, paired_by_text, paired_texts, renamed
from nereval.prepare.selection import done_ids, restricted
from nereval.prepare.target import Context
from nereval.tasks.diff.partners import partners_by_text
from nereval.tasks.diff.result import RunChange
from nereval.tasks.diff.versions import Version, Versions


class Scored(NamedTuple):
    """The runs, each against both versions."""

    measure: str
    documents: int
    runs: list[RunChange]
    inputs: list[Annotations]
    """The runs, decoded."""
    notices: list[Notice]


def scored(
    versions: Versions, loaded: Mapping[str, Annotations], names: Sequence[str], context: Context
) -> Scored:
    """Each run's scores on the documents whose text is in both versions, the best on the new one first."""
    unedited = {now: was for now, was in versions.old_ids.items() if now not in versions.edited}
    if not unedited:
        cause = "no document has the same text in both versions, so the runs cannot be scored against both."
        raise InputError(cause, "Score each version's own runs against it.")
    paired_runs = {name: _with_own_version(run, versions, context) for name, run in loaded.items()}
    if context.settings.documents == "common":
        unedited = _in_every_run(unedited, paired_runs.values(), versions)
    pairs = {
        name: _beside_both(run, own, versions, unedited, context) for name, (own, run) in paired_runs.items()
    }
    old_runs, new_runs = zip(*pairs.values(), strict=True)
    [measure] = common_measures(old_runs, names or _shared_measure(old_runs, new_runs))
    common_measures(new_runs, [measure])
    notices: list[Notice] = []
    old_scores: dict[str, Score] = {}
    new_scores: dict[str, Score] = {}
    for name, pair in pairs.items():
        for scores, run in zip((old_scores, new_scores), pair, strict=True):
            alignment = align(run, measure, context.settings)
            scores[name] = alignment.counts.score()
            notices += notices_under(run, [measure], alignment)
    rows = [
        RunChange(
            name=name,
            old=old_scores[name],
            new=new_scores[name],
            difference=new_scores[name].f1 - old_scores[name].f1,
            old_rank=_rank(name, old_scores),
            new_rank=_rank(name, new_scores),
        )
        for name in pairs
    ]
    rows.sort(key=lambda row: row.new_rank)
    return Scored(measure, len(unedited), rows, [run for _, run in paired_runs.values()], notices)


def _in_every_run(
    old_ids: dict[str, str], runs: Iterable[tuple[Version, Annotations]], versions: Versions
) -> dict[str, str]:
    """Under `--documents common`, all runs are ranked on the same documents."""
    for own, run in runs:
        if run.documents:
            done = done_ids(run)
            old_ids = {
                now: was for now, was in old_ids.items() if (was if own is versions.old else now) in done
            }
    if not old_ids:
        cause = "no document of both versions is in every run."
        raise InputError(cause, f"Leave {Argument('documents', 'common')} out.")
    return old_ids


def _shared_measure(old_runs: Sequence[AlignedCorpora], new_runs: Sequence[AlignedCorpora]) -> list[str]:
    """The usual measure of the version that has fewer labels."""
    fewer = min(old_runs, new_runs, key=lambda runs: len(runs[0].gold.fields or ("type", "entity_id")))
    return list(common_measures(fewer, []))


def _rank(name: str, scores: Mapping[str, Score]) -> int:
    """Runs with the same F1 share a rank."""
    return 1 + sum(score.f1 > scores[name].f1 for score in scores.values())


def _beside_both(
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


def _with_own_version(run: Annotations, versions: Versions, context: Context) -> tuple[Version, Annotations]:
    """The version that a run was made on, and the run under its ids and decoded. The best fit decides."""
    run = single_view(run, context.settings.annotator)
    found = list(_pairings(run, versions, context))
    if not found:
        # Neither version takes it, and the error of the usual pairing says why.
        by_text = context.settings.pair_by == "text"
        pair = paired_by_text if by_text else paired
        found = [(versions.old, pair(versions.old.side.whole, run))]
    own, run = max(found, key=lambda pairing: _fit(*pairing))
    return own, decoded(run, context.settings.reading("pred"), own.side.whole.tagging.scheme)


def _pairings(
    run: Annotations, versions: Versions, context: Context
) -> Iterator[tuple[Version, Annotations]]:
    both = versions.old, versions.new
    if context.settings.pair_by != "text":
        for version in both:
            with suppress(InputError):
                yield version, paired(version.side.whole, run)
    if run.documents and has_all_texts(run):
        for version in both:
            if version.has_all_texts:
                whole = version.side.whole
                partners = partners_by_text(version.all_texts(), all_texts(run))
                yield version, masked(whole, renamed(run, new_ids(whole, run, partners)))


def _fit(version: Version, run: Annotations) -> int:
    """How many of a run's documents a version has, and not with another text."""
    count = 0
    for docid in filter(version.docids.__contains__, run.docids):
        text, own = text_of(version.document(docid)), text_of(run.by_docid.get(docid))
        if text is None or own is None or text == own or unspaced(text) == unspaced(own):
            count += 1
    return count
