"""The result of `merge`."""

import os
from dataclasses import asdict, dataclass
from typing import Annotated, Any, cast

import orjson
from pydantic import Field, GetPydanticSchema

from nereval.files.output import refuse_overwrite, write_files
from nereval.formats.records import jsonl
from nereval.model.corpus import Corpus, from_corpus
from nereval.model.display import Cell, Table
from nereval.model.problems import InputError
from nereval.model.result import Result
from nereval.model.span import Span
from nereval.model.values import Fragments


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
    read_from: list[Any] = Field([], exclude=True)
    """The inputs that are paths."""
    corpus: Annotated[Corpus, GetPydanticSchema(lambda _, schema_of: schema_of(Any))] = Field(
        cast(Corpus, None), exclude=True
    )
    """None in a result that was read from JSON, which does not hold the gold."""

    def _gold(self) -> Corpus:
        if self.corpus is None:
            raise InputError("a stored result does not hold the merged gold.", "Read the file that -o wrote.")
        return self.corpus

    @property
    def spans(self) -> list[Span]:
        """The spans that won, each with its votes."""
        return list(self._gold().spans)

    def jsonl(self) -> str:
        """The gold as span JSONL, one document a line."""
        return "".join(line + "\n" for line in jsonl.lines(from_corpus(self._gold())))

    def review_jsonl(self) -> str:
        """The spans to review, one a line."""
        return "".join(orjson.dumps(asdict(item)).decode() + "\n" for item in self.review)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the gold to a file, atomically. No input is overwritten."""
        refuse_overwrite([path], self.read_from)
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
