"""Several annotators' spans made into one gold: by vote, and then by a person's decisions."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

from nereval.diagnosis.excerpts import Excerpts
from nereval.inputs.annotators import Annotators
from nereval.inputs.signature import HASH_LENGTH
from nereval.measures.crossing import overlapping_runs
from nereval.model.columns import group_rows, rows_where, take
from nereval.model.corpus import Corpus
from nereval.model.document import Document
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief, choice, raise_all
from nereval.model.runtime import entry_point
from nereval.model.span import EXTENT, IDENTITY
from nereval.model.span_table import WRITTEN_ID, SpanTable
from nereval.model.values import is_path, many
from nereval.options.schema import MergeOptions
from nereval.prepare.ids import IdRules
from nereval.tasks.merge.adjudicated import settled
from nereval.tasks.merge.conflicts import conflicts
from nereval.tasks.merge.decisions import MOST_ERRORS, Decision, edited_cell, key_of, read_decisions
from nereval.tasks.merge.result import Merged, Review
from nereval.tasks.merge.voting import CONFLICT, NO_LABEL, NO_MAJORITY, WINNER, Ballots, Candidate, Vote

_Path = str | os.PathLike[str]
_NOTICES = {
    NO_MAJORITY: ("no-majority", "Spans had too few votes and were left out. --review FILE lists them."),
    NO_LABEL: (
        "no-label",
        "Spans were kept without a type or an id, which had no majority. --review FILE lists them.",
    ),
    CONFLICT: (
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
    vote: Vote = "span",
    decisions: _Path | Iterable[_Path] | Mapping[str, str | None] | None = None,
    adjudicated: Any = None,
    **options: Unpack[MergeOptions],
) -> Merged:
    """Keep the spans that a strict majority of those who had the document marked, or at least `min_votes`.

    `vote="mention"` votes on the offsets first, and then on the labels. `decisions` is a filled-in review
    file, or a dict from a review's key to `keep` or `drop`. The documents of `adjudicated` replace the vote.

    >>> merge({"a": [("d", 0, 3, "PER")], "b": [("d", 0, 3, "PER")], "c": [("d", 0, 3, "LOC")]}).spans
    [Span('d', 0, 3, 'PER', votes=2)]
    """
    if min_votes is not None and min_votes < 1:
        raise InputError(f"--min-votes is {min_votes}.", "Use a whole number from 1.")
    choice("vote", vote, dict.fromkeys(("span", "mention")))
    people = Annotators.read(annotators, options, adjudicated)
    aligned, marked = people.aligned, people.together(people.spans)
    aligned.require_offsets()
    needed = {docid: min_votes or len(names) // 2 + 1 for docid, names in people.by_document.items()}
    found = Ballots(marked, needed).candidates(vote)
    spans = marked.take([one.row for one in found]).replace(
        type=[one.type for one in found], entity_id=[one.entity_id for one in found]
    )
    excerpts = Excerpts(aligned, spans)
    spans = spans.replace(votes=[len(one.voters) for one in found], text=excerpts.surfaces)
    final_documents, final_spans, notices = settled(people)
    rows = read_decisions(decisions, people.context.settings.reading("only")) if decisions else []
    decided = _matched(rows, spans, final_documents)
    message = "--decisions has no keep or drop. Write them in the column decision; kept is not read."
    notices += notice("unused-option", None, message, count=int(bool(decisions) and not decided))
    kept, reasons = _outcome(spans, found, decided, final_documents)
    listed = _listed(people, spans, found, kept, reasons, excerpts)
    review = [item for item in listed if item.reason != WINNER]
    gold = spans.take(rows_where(kept))
    if final_spans:
        final_spans = _as_written(final_spans).replace(votes=None, text=aligned.surfaces(final_spans))
        gold = people.in_order(SpanTable.concat([gold, final_spans]))
    documents = {d: _as_gold(aligned.documents.get(d) or Document(d)) for d in people.by_document}
    unit = aligned.unit if aligned.unit != "char" or not all(side.follows for side in aligned.sides) else None
    disputed = {item.docid: None for item in review}
    versions = _as_written(marked.in_documents(set(disputed)))
    copies = [replace(documents[d], annotator=name) for d in disputed for name in people.by_document[d]]
    settings = {"vote": None if vote == "span" else vote, "decisions": _digest(spans, decided)}
    return Merged(
        **people.heading(min_votes=min_votes or "majority", **settings),
        notices=[*aligned.notices, *notices, *people.unchecked(final_documents), *_notices(review)],
        annotators=list(people.spans),
        documents=len(documents),
        kept=len(gold),
        no_majority=reasons.count(NO_MAJORITY),
        conflicts=reasons.count(CONFLICT),
        review=review,
        winners=[item for item in listed if item.reason == WINNER],
        decided=len(decided),
        adjudicated=len(final_documents),
        read_from=[
            *people.paths,
            *filter(is_path, () if isinstance(decisions, Mapping) else many(decisions)),
        ],
        corpus=Corpus(_plain(gold.replace(annotator=None)), list(documents.values()), "<merged>", unit),
        disputed=Corpus(_plain(versions.replace(votes=None)), copies, "<disputed>", unit),
    )


def _as_gold(document: Document) -> Document:
    meta = {key: value for key, value in document.meta.items() if key != "answer"}
    return replace(document, tags=None, annotator=None, skipped=False, meta=meta)


def _as_written(spans: SpanTable) -> SpanTable:
    """NIL apart from no id, and in its own spelling if that reads back as NIL without an option."""
    written = spans[WRITTEN_ID]
    usual = {old: old for old, new in IdRules().changes(written).items() if new is None}
    ids = zip(spans.entity_id, written, strict=True)
    return spans.replace(entity_id=[entity_id or (own and usual.get(own, "NIL")) for entity_id, own in ids])


def _plain(spans: SpanTable) -> Any:
    return spans.replace(score=None, candidates=None).to_spans()


def _key(spans: SpanTable, row: int) -> str:
    return key_of(*(spans[name][row] for name in (*IDENTITY, "fragments", "text")))


def _digest(spans: SpanTable, decided: Mapping[int, bool]) -> str | None:
    """A hash of the decisions, for the signature."""
    if not decided:
        return None
    key = key_of(sorted((_key(spans, row), keep) for row, keep in decided.items()))
    return key.removeprefix("k")[:HASH_LENGTH]


def _matched(decisions: Sequence[Decision], spans: SpanTable, final_documents: set[str]) -> dict[int, bool]:
    """Whether to keep each candidate that has a decision."""
    rows = {_key(spans, row): row for row in range(len(spans))} if decisions else {}
    decided, errors = dict[int, bool](), []
    chosen: dict[tuple[Any, ...], dict[int, str]] = {}
    for one in decisions:
        if (row := rows.get(one.key)) is None:
            remedy = "Pass the annotators' files and the options with which the review was written."
            errors.append(one.error(f"no span has the key {brief(one.key)}.", remedy))
        elif one.keep is not False and (cell := edited_cell(one, {n: spans[n][row] for n in IDENTITY[1:]})):
            remedy = "A row can only be kept or dropped. Restore the cell, or correct the span in the tool."
            errors.append(one.error(f"the cell {cell} was changed to {brief(one.cells[cell])}.", remedy))
        elif one.keep is None:
            continue
        elif spans.docid[row] in final_documents:
            errors.append(
                one.error("this document was also decided in the tool.", "Leave the decision blank.")
            )
        elif one.keep and not spans.end[row]:
            errors.append(one.error("this string is not in the text, so it cannot be kept.", "Drop it."))
        else:
            if one.keep:
                # A later file's choice of a label replaces an earlier file's.
                rivals = chosen.setdefault((spans.docid[row], spans.start[row], spans.end[row]), {})
                decided |= {other: False for other, file in rivals.items() if file != one.file}
                rivals[row] = one.file
            decided[row] = one.keep
    raise_all(errors[:MOST_ERRORS])
    return decided


def _outcome(
    spans: SpanTable, found: Sequence[Candidate], decided: Mapping[int, bool], final_documents: set[str]
) -> tuple[list[bool], list[str]]:
    """Whether each candidate is kept, and why it still needs a person, if it does."""
    kept, reasons = [one.kept for one in found], [one.reason for one in found]
    for row in rows_where(map(final_documents.__contains__, spans.docid)):
        kept[row], reasons[row] = False, ""
    for rows in group_rows(spans.keys(EXTENT)).values() if decided else ():
        # To keep one version of a label is to choose it over the span without one.
        for row in rows if any(map(decided.get, rows)) else ():
            kept[row], reasons[row] = kept[row] and reasons[row] != NO_LABEL, ""
    for row, keep in decided.items():
        kept[row], reasons[row] = keep, ""
    winners = rows_where(kept)
    for row in take(winners, conflicts(spans.take(winners), [found[row].voters for row in winners])):
        reasons[row] = reasons[row] or ("" if row in decided else CONFLICT)
    return kept, reasons


def _listed(
    people: Annotators,
    spans: SpanTable,
    found: Sequence[Candidate],
    kept: Sequence[bool],
    reasons: Sequence[str],
    excerpts: Excerpts,
) -> list[Review]:
    """The open spans, and the winners that overlap them."""
    disputes = (rows for rows in overlapping_runs(spans) if any(reasons[rows.start : rows.stop]))
    return [
        Review(
            reasons[row] or WINNER,
            **{name: spans[name][row] for name in (*IDENTITY, "fragments", "text", "votes")},
            voters=found[row].voters,
            out_of=len(people.by_document[spans.docid[row]]),
            context=excerpts.around([row])[0],
            key=_key(spans, row),
            dispute=number,
            kept=kept[row],
        )
        for number, rows in enumerate(disputes, 1)
        for row in rows
        if reasons[row] or kept[row]
    ]


def _notices(review: Sequence[Review]) -> list[Notice]:
    notices = []
    for reason, (code, message) in _NOTICES.items():
        found = [item for item in review if item.reason == reason]
        places = (f"document {brief(item.docid)}, {item.start}-{item.end}" for item in found)
        notices += notice(code, None, message, places, len(found))
    return notices
