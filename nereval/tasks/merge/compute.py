"""Several annotators' spans made into one gold: by vote, and then by a person's decisions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Unpack

from nereval.config import NO_RUNS, configured
from nereval.inputs.annotators import Annotators
from nereval.model.annotations import Unit
from nereval.model.arguments import Argument, by_interface
from nereval.model.corpus import Corpus
from nereval.model.data import Data
from nereval.model.document import Document
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief, choice
from nereval.model.runtime import entry_point
from nereval.model.span import Span
from nereval.model.span_table import WRITTEN_ID, SpanTable
from nereval.model.values import is_path, many
from nereval.options.described import lists_options
from nereval.options.schema import MergeOptions
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.ids import IdRules
from nereval.tasks.merge.adjudicated import settled
from nereval.tasks.merge.decisions import Decisions, read_decisions
from nereval.tasks.merge.outcome import Outcome
from nereval.tasks.merge.result import DeferredCorpus, Merged, Review
from nereval.tasks.merge.voting import CONFLICT, NO_LABEL, NO_MAJORITY, WINNER, Ballots, Vote

_NOTICES = {
    NO_MAJORITY: ("no-majority", "Spans had too few votes and were left out."),
    NO_LABEL: ("no-label", "Spans were kept without a type or an id, which had no majority."),
    CONFLICT: ("conflicting-spans", "Spans that won the vote contradict each other, and all were kept."),
}
"""The code and the finding for each reason to review a span."""


@lists_options(MergeOptions)
@entry_point
@configured(NO_RUNS)
def merge(
    annotators: Mapping[str, Data] | Iterable[Data] | str,
    *,
    min_votes: int | None = None,
    vote: Vote = "span",
    decisions: Decisions | None = None,
    adjudicated: Data | None = None,
    **options: Unpack[MergeOptions],
) -> Merged:
    """Make one gold of several annotators' work, by vote.

    Args:
        annotators: An input for each annotator, as a list of paths or a dict from names to data; or one
            export that has several.
        min_votes: How many annotators must have marked a span. Default: a strict majority of those who had
            the document.
        vote: `"span"` votes on whole spans. `"mention"` votes on the offsets first, and then on the labels.
        decisions: A review file that was filled in, or a dict from a review's key to `keep` or `drop`.
        adjudicated: Documents that were decided in the annotation tool. They replace the vote.
        **options: How the inputs are read and prepared. `Options` has them all.

    Returns:
        A `Merged`, which can be passed wherever gold is expected. Its `review` has what the vote left open.

    Raises:
        InputError: An input cannot be read, or there are fewer than two annotators.

    Examples:
        >>> merge({"a": [("d", 0, 3, "PER")], "b": [("d", 0, 3, "PER")], "c": [("d", 0, 3, "LOC")]}).spans
        [Span('d', 0, 3, 'PER', votes=2)]
    """
    if min_votes is not None and min_votes < 1:
        raise InputError(f"{Argument('min_votes')} is {min_votes}.", "Use a whole number from 1.")
    choice("vote", vote, dict.fromkeys(("span", "mention")))
    people = Annotators.read(annotators, options, adjudicated)
    people.aligned.require_offsets()
    marked = people.together(people.spans)
    needed = {docid: min_votes or len(names) // 2 + 1 for docid, names in people.by_document.items()}
    outcome = Outcome(people, marked, Ballots(marked, needed).candidates(vote))
    final = settled(people)
    reading = people.context.settings.reading("only")
    outcome.settle(read_decisions(decisions or [], reading), final.docids)
    disputes = outcome.disputes()
    review = [item for item in disputes if item.reason != WINNER]
    gold = _gold(people, outcome.kept_spans(), final.spans)
    notices = [*people.aligned.notices, *final.notices]
    if decisions and not outcome.decided:
        message = (
            f"{Argument('decisions')} has no keep or drop. "
            "Write them in the column decision; kept is not read."
        )
        notices += notice("unused-option", None, message)
    heading = people.heading(
        min_votes=min_votes or "majority", vote=None if vote == "span" else vote, decisions=outcome.digest()
    )
    return Merged(
        **heading,
        notices=[*notices, *people.unchecked(final.docids), *_review_notices(review)],
        annotators=list(people.spans),
        documents=len(people.by_document),
        kept=len(gold.spans),
        no_majority=outcome.reasons.count(NO_MAJORITY),
        conflicts=outcome.reasons.count(CONFLICT),
        review=review,
        winners=[item for item in disputes if item.reason == WINNER],
        decided=len(outcome.decided),
        adjudicated=len(final.docids),
        read_from=[*people.paths, *_paths_in(decisions)],
        corpus=gold,
        disputed=_disputed(people, marked, review),
    )


def _paths_in(decisions: Decisions | None) -> list[object]:
    if isinstance(decisions, Mapping):
        return []
    return list(filter(is_path, many(decisions)))


def _gold(people: Annotators, voted: SpanTable, adjudicated: SpanTable) -> Corpus:
    """The spans that were kept, with those of the documents that were decided in the tool."""
    spans = voted
    if adjudicated:
        adjudicated = _as_written(adjudicated).replace(votes=None, text=people.aligned.surfaces(adjudicated))
        spans = people.in_order(SpanTable.concat([voted, adjudicated]))
    documents = [_copy_for(None, docid, people.aligned.documents) for docid in people.by_document]
    return Corpus(_plain(spans.replace(annotator=None)), documents, "<merged>", _stated_unit(people.aligned))


def _disputed(people: Annotators, marked: SpanTable, review: Sequence[Review]) -> DeferredCorpus:
    """Every annotator's version of the documents that have a span to review."""
    names = {item.docid: people.by_document[item.docid] for item in review}
    return DeferredCorpus(
        partial(_versions, marked, names, people.aligned.documents, _stated_unit(people.aligned))
    )


def _versions(
    marked: SpanTable, names: Mapping[str, list[str]], documents: Mapping[str, Document], unit: Unit | None
) -> Corpus:
    spans = _as_written(marked.in_documents(names)).replace(votes=None)
    copies = [_copy_for(name, docid, documents) for docid, own in names.items() for name in own]
    return Corpus(_plain(spans), copies, "<disputed>", unit)


def _stated_unit(aligned: AlignedCorpora) -> Unit | None:
    """None if code points were only assumed, since no input says what its offsets count."""
    is_assumed = aligned.unit == "char" and all(side.follows for side in aligned.sides)
    return None if is_assumed else aligned.unit


def _copy_for(annotator: str | None, docid: str, documents: Mapping[str, Document]) -> Document:
    """A document without the tags and the answer of whoever's copy it was."""
    document = documents.get(docid) or Document(docid)
    meta = {key: value for key, value in document.meta.items() if key != "answer"}
    return replace(document, tags=None, annotator=annotator, skipped=False, meta=meta)


def _as_written(spans: SpanTable) -> SpanTable:
    """NIL apart from no id, and in its own spelling if that reads back as NIL without an option."""
    usual_nils = {old for old, new in IdRules().changes(spans[WRITTEN_ID]).items() if new is None}
    ids = []
    for entity_id, written in zip(spans.entity_id, spans[WRITTEN_ID], strict=True):
        if entity_id:
            ids.append(entity_id)
        elif not written or written in usual_nils:
            ids.append(written)
        else:
            ids.append("NIL")
    return spans.replace(entity_id=ids)


def _plain(spans: SpanTable) -> list[Span]:
    return spans.replace(score=None, candidates=None).to_spans()


def _review_notices(review: Sequence[Review]) -> list[Notice]:
    listing = by_interface(shell="--review FILE", python="The result's `review`")
    notices = []
    for reason, (code, finding) in _NOTICES.items():
        found = [item for item in review if item.reason == reason]
        places = (f"document {brief(item.docid)}, {item.start}-{item.end}" for item in found)
        notices += notice(code, None, f"{finding} {listing} lists them.", places, len(found))
    return notices
