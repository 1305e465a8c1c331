"""The result of `merge`."""

import copy
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Annotated, Any, cast

import orjson
from pydantic import Field, GetPydanticSchema

from nereval.files.output import refuse_overwrite, write_files
from nereval.formats.readers import jsonl
from nereval.formats.shared.format import Content
from nereval.model.arguments import by_interface
from nereval.model.corpus import Corpus, from_corpus
from nereval.model.display import Cell, Table
from nereval.model.notice import Notice
from nereval.model.problems import InputError
from nereval.model.result import Result
from nereval.model.runtime import default_missing_fields
from nereval.model.span import Span
from nereval.model.values import Fragments
from nereval.tasks.merge import files
from nereval.tasks.merge.voting import NO_LABEL


@dataclass(frozen=True, slots=True)
class Review:
    """A span that needs a person's decision.

    Attributes:
        reason: `no-majority` for a span that was left out; `conflict`, `no-label` or `winner` for a kept one.
        docid: The document's id.
        start: The offset at which the span starts.
        end: The offset just after the span's last position.
        type: The span's type.
        entity_id: The id of the span's entity.
        fragments: The start and end of each piece of a discontinuous span.
        text: The span's string.
        votes: How many annotators marked it.
        voters: Their names.
        out_of: How many annotators had the document.
        context: The words around it, where the text is known.
        key: What a decision refers to.
        dispute: The number that overlapping rows share.
        kept: Whether the span is in the merged gold.
    """

    reason: str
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
    key: str | None = None
    dispute: int | None = None
    kept: bool | None = None


default_missing_fields(Review)


class DeferredCorpus:
    """A corpus that is built when it is first asked for. It compares and pickles as that corpus."""

    def __init__(self, build: Callable[[], Corpus]) -> None:
        self._build = build

    @cached_property
    def corpus(self) -> Corpus:
        return self._build()

    def __eq__(self, other: object) -> bool:
        return self.corpus == other

    def __reduce__(self) -> tuple[Callable[[Corpus], Corpus], tuple[Corpus]]:
        return copy.copy, (self.corpus,)


_UNCHECKED = GetPydanticSchema(lambda _, schema_of: schema_of(Any))
_KEPT = {True: "yes", False: "no", None: None}
_COLUMNS = ("reason", "docid", "start", "end", "type", "entity_id", "text", "votes", "out_of", "context")


class Merged(Result):
    """The merged gold, and what the vote could not settle. It can be passed wherever gold is expected.

    Attributes:
        annotators: The annotators' names.
        documents: How many documents the merged gold has.
        kept: How many spans it has.
        no_majority: How many spans were left out for too few votes.
        conflicts: How many kept spans contradict another.
        review: The spans that need a person's decision.
        winners: The kept spans that overlap those to review, which the review file lists with them.
        decided: How many spans a decision kept or dropped.
        adjudicated: How many documents were taken from the annotation tool.
        read_from: The inputs that are paths.
        corpus: None in a result that was read from JSON, which does not hold the gold.
        versions: What `disputed` gives.
    """

    kind = "merge"

    annotators: list[str]
    documents: int
    kept: int
    no_majority: int
    conflicts: int
    review: list[Review]
    winners: list[Review] = []
    decided: int = 0
    adjudicated: int = 0
    read_from: list[Any] = Field([], exclude=True)
    corpus: Annotated[Corpus, _UNCHECKED] = Field(cast(Corpus, None), exclude=True)
    versions: Annotated[Corpus | DeferredCorpus, _UNCHECKED] = Field(
        cast(Corpus, None), alias="disputed", exclude=True
    )

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle from 1.1 holds `versions` under the name `disputed`."""
        values = dict(state["__dict__"])
        if "disputed" in values:
            values["versions"] = values.pop("disputed")
        super().__setstate__(state | {"__dict__": values})

    @property
    def disputed(self) -> Corpus:
        """Every annotator's version of the documents that have a span to review."""
        return self.versions.corpus if isinstance(self.versions, DeferredCorpus) else self.versions

    def _gold(self) -> Corpus:
        if self.corpus is None:
            writer = by_interface(shell="-o", python="`write`")
            raise InputError(
                "a stored result does not hold the merged gold.", f"Read the file that {writer} wrote."
            )
        return self.corpus

    @property
    def spans(self) -> list[Span]:
        """The spans that won, each with its votes."""
        return list(self._gold().spans)

    def jsonl(self) -> str:
        """The gold as span JSONL, one document a line."""
        return jsonl.as_text(from_corpus(self._gold()))

    def _rows(self) -> list[Review]:
        return sorted([*self.review, *self.winners], key=lambda row: (row.dispute or 0, -row.votes))

    def review_jsonl(self) -> str:
        """The spans to review, one a line, with the winners of each dispute."""
        return "".join(orjson.dumps(asdict(row) | {"decision": None}).decode() + "\n" for row in self._rows())

    def gold_file(self, path: str | os.PathLike[str]) -> tuple[Content, list[Notice]]:
        """What `write` writes, and the notices of what its format cannot hold."""
        return files.gold(self._gold(), path)

    def review_file(self, path: str | os.PathLike[str]) -> str:
        """What `write_review` writes. A review that someone has begun to fill in is not replaced."""
        return files.review(self.records(), self.review_jsonl, path)

    def disputed_file(self, path: str | os.PathLike[str]) -> tuple[Content, list[Notice]]:
        """What `write_disputed` writes, and the notices of what its format cannot hold."""
        self._gold()  # A stored result holds neither, and this says so.
        if self.disputed is None:
            cause = "this result is from release 1.0, which did not keep the annotators' versions."
            raise InputError(cause, "Merge the annotators' files again.")
        return files.disputed(self.disputed, path)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the gold atomically, as `.conll`, `.csv` or else JSONL. No input is overwritten."""
        content, _ = self.gold_file(path)
        self._write(path, content)

    def write_review(self, path: str | os.PathLike[str]) -> None:
        """Write the spans to decide, as `.csv` or else JSONL."""
        self._write(path, self.review_file(path))

    def write_disputed(self, path: str | os.PathLike[str]) -> None:
        """Write `disputed`: `.json` for Label Studio, a name that ends in a slash for brat, or else JSONL."""
        content, _ = self.disputed_file(path)
        self._write(path, content)

    def _write(self, path: str | os.PathLike[str], content: Content) -> None:
        if isinstance(content, str):
            refuse_overwrite([path], self.read_from)
        write_files({path: content})

    def tables(self) -> list[Table]:
        rows: list[list[Cell]] = [
            ["Annotators", len(self.annotators)],
            ["Documents", self.documents],
            ["Spans kept", self.kept],
            ["Of those, in conflict with another", self.conflicts],
            ["Spans left out for lack of votes", self.no_majority],
        ]
        more = {
            "Spans kept without a label": sum(row.reason == NO_LABEL for row in self.review),
            "Decisions applied": self.decided,
            "Documents decided in the tool": self.adjudicated,
        }
        rows += [[what, count] for what, count in more.items() if count]
        return [Table("Merged", ("What", "Count"), rows)]

    def records(self) -> Table:
        rows: list[list[Cell]] = []
        for row in self._rows():
            cells = [getattr(row, name) for name in _COLUMNS]
            rows.append([*cells, ", ".join(row.voters), row.key, row.dispute, _KEPT[row.kept], None])
        return Table("", (*_COLUMNS, "voters", "key", "dispute", "kept", "decision"), rows)
