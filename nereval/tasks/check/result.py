"""The result of `check`."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from pydantic import Field

from nereval.diagnosis.excerpts import Shown, marked
from nereval.model.display import Cell, Figure, Table
from nereval.model.notice import KEPT_PLACES
from nereval.model.result import Model, Result


@dataclass(frozen=True, slots=True)
class Suspect:
    """A span that most runs agree on, and that gold lacks or labels otherwise."""

    kind: Annotated[str, Field(alias="class")]
    docid: str
    votes: int
    runs: list[str]
    gold: Shown | None
    pred: Shown | None
    context: str | None


class FileCounts(Model):
    """What one input holds."""

    file: str
    documents: int
    spans: int
    first_spans: list[str] = []


class Check(Result):
    """Counts over all inputs, with the findings as notices."""

    kind = "check"

    documents: int
    spans: int
    types: dict[str, int]
    files: list[FileCounts]
    faults: int
    """How many spans of the checked inputs contradict their text or have invalid tags."""
    runs: list[str] = []
    suspects: list[Suspect] = []
    examples: int = Field(15, exclude=True)
    most_places: ClassVar[int] = KEPT_PLACES

    @property
    def passed(self) -> bool:
        """False if offsets contradict the text or tags are invalid. Other notices are only doubts."""
        return not self.faults

    def tables(self) -> list[Table]:
        rows: list[list[Cell]] = [[found.file, found.documents, found.spans] for found in self.files]
        rows += [["all", self.documents, self.spans]] if len(rows) > 1 else []
        verdict = (
            "Faults were found; see the notices."
            if not self.passed
            else "No faults; see the notices for doubts."
            if self.notices
            else "Nothing looks wrong."
        )
        tables = [Table("Contents", ("File", "Documents", "Spans"), rows, int(len(rows) > 1), [verdict])]
        if self.types:
            tables.append(
                Table("Types", ("Type", "Spans"), [[kind, count] for kind, count in self.types.items()])
            )
        rows = [[found.file, "\n".join(found.first_spans)] for found in self.files if found.first_spans]
        if rows:
            tables.append(Table("First spans", ("File", "Context"), rows, prose=True))
        if self.runs:
            rows = [
                [
                    s.docid,
                    Figure(f"{s.votes} of {len(self.runs)}"),
                    f"gold: {marked(s.context, [s.gold])}\nruns: {marked(s.context, [s.pred])}",
                ]
                for s in self.suspects[: self.examples]
            ]
            unanimous = sum(suspect.votes == len(self.runs) for suspect in self.suspects)
            note = (
                f"All {len(self.runs)} runs agree on {unanimous:,}. Runs share their blind spots, "
                "so read each before you change gold."
            )
            tables.append(
                Table(
                    f"Likely gold errors: {len(rows):,} of {len(self.suspects):,}",
                    ("Document", "Runs", "Context"),
                    rows,
                    notes=[note],
                    prose=True,
                )
            )
        return tables

    def records(self) -> Table:
        rows: list[list[Cell]]
        if self.runs:
            rows = [
                [
                    s.docid,
                    s.votes,
                    s.kind,
                    s.pred.text if s.pred else None,
                    str(s.pred),
                    str(s.gold or ""),
                    s.context,
                ]
                for s in self.suspects
            ]
            return Table("", ("docid", "votes", "class", "text", "runs", "gold", "context"), rows)
        rows = [["documents", None, None, self.documents, None], ["spans", None, None, self.spans, None]]
        rows += [["type", kind, None, count, None] for kind, count in self.types.items()]
        rows += [["notice", n.code, n.file, n.count, "; ".join(n.places)] for n in self.notices]
        return Table("", ("group", "name", "file", "count", "places"), rows)
