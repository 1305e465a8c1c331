"""The result of `check`."""

import sys
from dataclasses import dataclass
from typing import Annotated, ClassVar

from pydantic import Field

from nereval.diagnosis.excerpts import Shown, marked
from nereval.model.display import Cell, Figure, Table
from nereval.model.result import Model, Result
from nereval.tasks.check.lists import (
    RECORD_COLUMNS,
    Duplicate,
    Unmarked,
    duplicates_table,
    list_records,
    unmarked_table,
)


@dataclass(frozen=True, slots=True)
class Suspect:
    """A span that most runs agree on, and that gold lacks or labels otherwise.

    Attributes:
        kind: Its error class, which is `class` in the JSON.
        docid: The document's id.
        votes: How many runs agree on it.
        runs: The names of those runs.
        gold: Gold's span, if there is one.
        pred: The predicted span, if there is one.
        context: The words around it, where the text is known.
    """

    kind: Annotated[str, Field(alias="class")]
    docid: str
    votes: int
    runs: list[str]
    gold: Shown | None
    pred: Shown | None
    context: str | None


class FileCounts(Model):
    """What one input holds.

    Attributes:
        file: The input's name.
        documents: How many documents it has.
        spans: How many spans it has.
        first_spans: Its first spans in their context, which show whether it was read rightly.
    """

    file: str
    documents: int
    spans: int
    first_spans: list[str] = []


class Check(Result):
    """Counts over all inputs, with the findings as notices.

    Attributes:
        documents: How many documents the inputs have.
        spans: How many spans they have.
        types: How many spans each type has.
        files: The counts of each input.
        faults: How many spans of the checked inputs contradict their text or have invalid tags.
        runs: The names of the runs of `against`.
        suspects: The likely errors of gold, the most widely shared first.
        unmarked: The strings that are marked here and not there, those most nearly always marked first.
        unmarked_total: How many there are, also where `summary_only` lists fewer.
        duplicates: The groups of documents that share a text, those across files first.
        duplicates_total: How many there are, also where `summary_only` lists fewer.
        examples: How many examples the printed result shows.
    """

    kind = "check"

    documents: int
    spans: int
    types: dict[str, int]
    files: list[FileCounts]
    faults: int
    runs: list[str] = []
    suspects: list[Suspect] = []
    unmarked: list[Unmarked] = []
    unmarked_total: int = 0
    duplicates: list[Duplicate] = []
    duplicates_total: int = 0
    examples: int = Field(15, exclude=True)
    most_places: ClassVar[int] = sys.maxsize
    """`check` itself cuts the notices' places to as many as were asked for."""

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
        tables += self._lists()
        if self.runs:
            tables.append(self._likely_gold_errors())
        return tables

    def _lists(self) -> list[Table]:
        unmarked, duplicates = self.unmarked[: self.examples], self.duplicates[: self.examples]
        named = {one.places[0].file for one in unmarked} | {p.file for one in duplicates for p in one.places}
        with_files = len(named.union(found.file for found in self.files)) > 1
        tables = []
        if self.unmarked_total:
            tables.append(unmarked_table(unmarked, self.unmarked_total, with_files))
        if self.duplicates_total:
            tables.append(duplicates_table(duplicates, self.duplicates_total, with_files))
        return tables

    def _contents(self) -> Table:
        rows: list[list[Cell]] = [[found.file, found.documents, found.spans] for found in self.files]
        totals: list[list[Cell]] = [["all", self.documents, self.spans]] if len(rows) > 1 else []
        columns = ("File", "Documents", "Spans")
        return Table("Contents", columns, rows + totals, totals=len(totals), notes=[self._verdict()])

    def _verdict(self) -> str:
        if not self.passed:
            return "Faults were found; see the notices."
        has_lists = self.unmarked_total or self.duplicates_total or self.suspects
        if self.notices and has_lists:
            return "No faults; see the lists below and the notices for doubts."
        if self.notices:
            return "No faults; see the notices for doubts."
        if has_lists:
            return "No faults; see the lists below for doubts."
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
        columns = ("group", "name", "file", "count", "places", *RECORD_COLUMNS)
        rows = [row + [None] * len(RECORD_COLUMNS) for row in rows]
        rows += [list(map(record.get, columns)) for record in list_records(self.unmarked, self.duplicates)]
        return Table("", columns, rows)
