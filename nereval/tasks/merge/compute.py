"""Several annotators' spans made into one gold by vote."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any, Unpack

import orjson
from pydantic import Field, GetPydanticSchema

from nereval.diagnosis.excerpts import excerpt
from nereval.files.output import write_files
from nereval.formats.records import jsonl
from nereval.inputs.annotators import People
from nereval.model.corpus import Corpus, Document
from nereval.model.display import Cell, Table
from nereval.model.problems import InputError, brief
from nereval.model.result import Result
from nereval.model.runtime import paused_gc
from nereval.model.span import Span, changed, in_order, is_located
from nereval.model.values import Fragments
from nereval.options.schema import MergeOptions
from nereval.prepare.aligned import Frame
from nereval.tasks.check.lint import overlapping_pairs

_REMEDY = "--review FILE lists them."


@dataclass(frozen=True, slots=True)
class Review:
    """A span that needs a person's decision."""

    reason: str
    """`no-majority`, for a span that was left out, or `conflict`, for one that was kept."""
    docid: str
    start: int | None
    end: int | None
    type: str | None
    entity_id: str | None
    fragments: Fragments | None
    text: str | None
    votes: int
    voters: list[str]
    out_of: int
    context: str | None


class Merged(Result):
    """The merged gold, and what the vote could not settle. It can be passed wherever gold is expected."""

    annotators: list[str]
    documents: int
    kept: int
    no_majority: int
    conflicts: int
    review: list[Review]
    corpus: Annotated[Corpus, GetPydanticSchema(lambda _, schema_of: schema_of(Any))] = Field(exclude=True)

    @property
    def spans(self) -> list[Span]:
        """The spans that won, each with its votes."""
        return list(self.corpus.spans)

    def jsonl(self) -> str:
        """The gold as span JSONL, one document a line."""
        return "".join(line + "\n" for line in jsonl.lines(self.corpus))

    def review_jsonl(self) -> str:
        """The spans to review, one a line."""
        return "".join(orjson.dumps(asdict(item)).decode() + "\n" for item in self.review)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the gold to a file, atomically."""
        write_files({path: self.jsonl()})

    def tables(self) -> list[Table]:
        rows: list[list[Cell]] = [
            ["Annotators", len(self.annotators)],
            ["Documents", self.documents],
            ["Spans kept", self.kept],
            ["Of those, in conflict with another", self.conflicts],
            ["Spans left out for lack of votes", self.no_majority],
        ]
        return [Table("Merged", ("What", "Count"), rows)]

    def records(self) -> Table:
        columns = (
            "reason",
            "docid",
            "start",
            "end",
            "type",
            "entity_id",
            "text",
            "votes",
            "out_of",
            "context",
        )
        rows: list[list[Cell]] = [
            [*(getattr(item, c) for c in columns), ", ".join(item.voters)] for item in self.review
        ]
        return Table("", (*columns, "voters"), rows)


@paused_gc()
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
    people = People.read(annotators, options)
    frame, nil = people.frame, "NIL" if "entity_id" in people.fields else None
    documents, kept = [], []
    review: list[Review] = []
    for docid, said in people.by_document().items():
        voters: defaultdict[Span, list[str]] = defaultdict(list)
        for name, spans in said.items():
            for span in spans:
                voters[span].append(name)
        needed = min_votes or len(said) // 2 + 1
        ordered = sorted(voters, key=in_order)
        winners = [span for span in ordered if len(voters[span]) >= needed and is_located(span)]
        reasons = (
            dict.fromkeys(ordered, "no-majority")
            | dict.fromkeys(winners, "")
            | dict.fromkeys(_conflicts(winners, voters), "conflict")
        )
        review += [_review(frame, span, why, voters[span], len(said)) for span, why in reasons.items() if why]
        kept += [
            changed(
                s,
                entity_id=s.entity_id or nil,
                votes=len(voters[s]),
                text=frame.surface(s),
                score=None,
                candidates=None,
                annotator=None,
            )
            for s in winners
        ]
        document = frame.documents.get(docid, Document(docid))
        meta = {key: value for key, value in document.meta.items() if key != "answer"}
        documents.append(replace(document, tags=None, annotator=None, unlocated=(), skipped=False, meta=meta))
    counts = {}
    for reason, code, message in (
        ("no-majority", "no-majority", f"Spans had too few votes and were left out. {_REMEDY}"),
        (
            "conflict",
            "conflicting-spans",
            f"Spans that won the vote contradict each other, and all were kept. {_REMEDY}",
        ),
    ):
        found = [item for item in review if item.reason == reason]
        frame.notices.add(
            code, None, message, (f"document {brief(i.docid)}, {i.start}-{i.end}" for i in found), len(found)
        )
        counts[reason] = len(found)
    declared = frame.unit != "char" or not all(side.follows for side in frame.sides)
    return Merged(
        signature=people.signature(min_votes=min_votes or "majority"),
        notices=list(frame.notices),
        annotators=list(people.spans),
        documents=len(documents),
        kept=len(kept),
        no_majority=counts["no-majority"],
        conflicts=counts["conflict"],
        review=review,
        corpus=Corpus(kept, documents, "<merged>", frame.unit if declared else None),
    )


def _conflicts(winners: list[Span], voters: Mapping[Span, list[str]]) -> Iterator[Span]:
    """Winners that overlap, unless one is nested in the other or stacked on it by people who meant both."""
    for other, span in overlapping_pairs(winners):
        both = set(voters[span]) & set(voters[other])
        same = (other.start, other.end) == (span.start, span.end)
        crossing = other.start < span.start and other.end < span.end
        if crossing or not both or (same and voters[span] != voters[other]):
            yield from (other, span)


def _review(frame: Frame, span: Span, reason: str, voters: list[str], out_of: int) -> Review:
    context, _ = excerpt(frame, [span])
    start, end = (span.start, span.end) if is_located(span) else (None, None)
    details = span.type, span.entity_id, span.fragments, frame.surface(span)
    return Review(reason, span.docid, start, end, *details, len(voters), voters, out_of, context)
