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
        types: list[list[Cell]] = [[kind, count] for kind, count in self.types.items()]
        first_spans: list[list[Cell]] = [
            [found.file, "\n".join(found.first_spans)] for found in self.files if found.first_spans
        ]
        tables = [self._contents()]
        if types:
            tables.append(Table("Types", ("Type", "Spans"), types))
        if first_spans:
            tables.append(Table("First spans", ("File", "Context"), first_spans, prose=True))
        if self.runs:
            tables.append(self._likely_gold_errors())
        return tables

    def _contents(self) -> Table:
        rows: list[list[Cell]] = [[found.file, found.documents, found.spans] for found in self.files]
        totals: list[list[Cell]] = [["all", self.documents, self.spans]] if len(rows) > 1 else []
        columns = ("File", "Documents", "Spans")
        return Table("Contents", columns, rows + totals, totals=len(totals), notes=[self._verdict()])

    def _verdict(self) -> str:
        if not self.passed:
            return "Faults were found; see the notices."
        if self.notices:
            return "No faults; see the notices for doubts."
        return "Nothing looks wrong."

    def _likely_gold_errors(self) -> Table:
        rows: list[list[Cell]] = []
        for suspect in self.suspects[: self.examples]:
            gold = marked(suspect.context, [suspect.gold])
            runs = marked(suspect.context, [suspect.pred])
            votes = Figure(f"{suspect.votes} of {len(self.runs)}")
            rows.append([suspect.docid, votes, f"gold: {gold}\nruns: {runs}"])
        unanimous = sum(suspect.votes == len(self.runs) for suspect in self.suspects)
        note = (
            f"All {len(self.runs)} runs agree on {unanimous:,}. Runs share their blind spots, "
            "so read each before you change gold."
        )
        title = f"Likely gold errors: {len(rows):,} of {len(self.suspects):,}"
        return Table(title, ("Document", "Runs", "Context"), rows, notes=[note], prose=True)

    def records(self) -> Table:
        return self._suspect_records() if self.runs else self._content_records()

    def _suspect_records(self) -> Table:
        rows: list[list[Cell]] = []
        for one in self.suspects:
            text = one.pred.text if one.pred else None
            rows.append(
                [one.docid, one.votes, one.kind, text, str(one.pred), str(one.gold or ""), one.context]
            )
        return Table("", ("docid", "votes", "class", "text", "runs", "gold", "context"), rows)

    def _content_records(self) -> Table:
        rows: list[list[Cell]] = [
            ["documents", None, None, self.documents, None],
            ["spans", None, None, self.spans, None],
        ]
        rows += [["type", kind, None, count, None] for kind, count in self.types.items()]
        rows += [["notice", one.code, one.file, one.count, "; ".join(one.places)] for one in self.notices]
        return Table("", ("group", "name", "file", "count", "places"), rows)
