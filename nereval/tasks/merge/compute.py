"""Several annotators' spans made into one gold by vote."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import accumulate, compress
from typing import Any, Unpack

from nereval.diagnosis.excerpts import Excerpts
from nereval.inputs.annotators import Annotators
from nereval.measures.crossing import crossed_from_the_left, overlapping_runs
from nereval.model.columns import group_rows, rows_where, take
from nereval.model.corpus import Corpus
from nereval.model.document import Document
from nereval.model.notice import notice
from nereval.model.problems import InputError, brief
from nereval.model.runtime import entry_point
from nereval.model.span import IDENTITY
from nereval.model.span_table import SpanTable
from nereval.options.schema import MergeOptions
from nereval.tasks.merge.result import Merged, Review

_NOTICES = {
    "no-majority": ("no-majority", "Spans had too few votes and were left out. --review FILE lists them."),
    "conflict": (
        "conflicting-spans",
        "Spans that won the vote contradict each other, and all were kept. --review FILE lists them.",
    ),
}
"""The code and the message for each reason to review a span."""


@entry_point
def merge(
    annotators: Mapping[str, Any] | Iterable[Any] | str,
    *,
    min_votes: int | None = None,
    **options: Unpack[MergeOptions],
) -> Merged:
    """Keep the spans that a strict majority of those who had the document marked, or at least `min_votes`.

    >>> merge({"a": [("d", 0, 3, "PER")], "b": [("d", 0, 3, "PER")], "c": [("d", 0, 3, "LOC")]}).spans
    [Span('d', 0, 3, 'PER', votes=2)]
    """
    if min_votes is not None and min_votes < 1:
        raise InputError(f"--min-votes is {min_votes}.", "Use a whole number from 1.")
    people = Annotators.read(annotators, options)
    aligned, marked = people.aligned, people.together(people.spans)
    aligned.require_offsets()
    copies = list(group_rows(marked.keys(IDENTITY)).values())
    voters = [[marked.annotator[row] or "" for row in rows] for rows in copies]
    spans = marked.take([rows[0] for rows in copies])
    excerpts = Excerpts(aligned, spans)
    had = [len(people.by_document[docid]) for docid in spans.docid]
    enough = (len(names) >= (min_votes or size // 2 + 1) for names, size in zip(voters, had, strict=True))
    winners = rows_where(map(all, zip(enough, spans.end, strict=True)))
    conflicts = take(winners, _conflicts(spans.take(winners), take(voters, winners)))
    reasons = (
        dict.fromkeys(range(len(spans)), "no-majority")
        | dict.fromkeys(winners, "")
        | dict.fromkeys(conflicts, "conflict")
    )
    review = [
        Review(
            reason,
            **{name: spans[name][row] for name in (*IDENTITY, "fragments")},
            text=excerpts.surfaces[row],
            votes=len(voters[row]),
            voters=voters[row],
            out_of=had[row],
            context=excerpts.around([row])[0],
        )
        for row, reason in reasons.items()
        if reason
    ]
    notices = list(aligned.notices)
    for reason, (code, message) in _NOTICES.items():
        found = [item for item in review if item.reason == reason]
        notices += notice(
            code, None, message, (f"document {brief(i.docid)}, {i.start}-{i.end}" for i in found), len(found)
        )
    gold = spans.replace(
        votes=list(map(len, voters)), text=excerpts.surfaces, score=None, candidates=None, annotator=None
    )
    gold = gold.renamed("entity_id", {None: "NIL"} if "entity_id" in people.fields else {}).take(winners)
    documents = [_as_gold(aligned.documents.get(docid) or Document(docid)) for docid in people.by_document]
    declared = aligned.unit != "char" or not all(side.follows for side in aligned.sides)
    return Merged(
        **people.heading(min_votes=min_votes or "majority"),
        notices=notices,
        annotators=list(people.spans),
        documents=len(documents),
        kept=len(winners),
        no_majority=len(spans) - len(winners),
        conflicts=len(conflicts),
        review=review,
        read_from=people.paths,
        corpus=Corpus(gold.to_spans(), documents, "<merged>", aligned.unit if declared else None),
    )


def _as_gold(document: Document) -> Document:
    meta = {key: value for key, value in document.meta.items() if key != "answer"}
    return replace(document, tags=None, annotator=None, skipped=False, meta=meta)


def _conflicts(winners: SpanTable, voters: list[list[str]]) -> list[int]:
    """Winners that overlap, unless one is nested in the other or stacked on it by people who meant both."""
    found: set[int] = set()
    for rows in overlapping_runs(winners):
        if len(rows) == 1:
            continue
        extents = [(winners.start[row], winners.end[row]) for row in rows]
        names = [frozenset(voters[row]) for row in rows]
        found.update(compress(rows, crossed_from_the_left(extents)))
        found.update(compress(rows, crossed_from_the_left([(-end, -start) for start, end in extents])))
        for stack in group_rows(extents).values():
            found.update(take(rows, stack) if len(set(take(names, stack))) > 1 else ())
        for own, members in group_rows(names).items():
            rivals = [extent for extent, other in zip(extents, names, strict=True) if own.isdisjoint(other)]
            reached = list(accumulate((end for _, end in rivals), max, initial=0))
            found.update(
                rows[i] for i in members if reached[bisect_left(rivals, (extents[i][1],))] > extents[i][0]
            )
    return sorted(found)
