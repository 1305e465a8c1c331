"""The result of `errors`."""

from dataclasses import dataclass
from itertools import zip_longest
from typing import Annotated

from pydantic import Field

from nereval.diagnosis.breakdown import Breakdown
from nereval.diagnosis.excerpts import Shown, marked
from nereval.measures.error_classes import CLASSES
from nereval.measures.scores import Replies
from nereval.measures.table import measure_of
from nereval.model.arguments import Argument, by_interface
from nereval.model.display import Cell, Table
from nereval.model.result import Result
from nereval.model.runtime import default_missing_fields
from nereval.model.values import Fragments


@dataclass(frozen=True, slots=True)
class ErrorItem:
    """A gold span with the prediction that stands for it, or one of the two alone.

    Attributes:
        kind: Its error class, which is `class` in the JSON.
        detail: Its kind within the class, such as `too short`.
        docid: The document's id.
        gold: Gold's span, if there is one.
        pred: The predicted span, if there is one.
        context: The words around it, where the text is known.
        uncovered: Under `covered`, the parts of gold's span that stay readable, as places in `context`.
        stage: Where the link of a linked gold span was lost, under a measure that has stages.
    """

    kind: Annotated[str, Field(alias="class")]
    detail: str | None
    docid: str
    gold: Shown | None
    pred: Shown | None
    context: str | None
    uncovered: Fragments | None = None
    stage: str | None = None


default_missing_fields(ErrorItem)


class Errors(Breakdown, Result):
    """A run's errors in sum, and one by one. Filters narrow `items`; the sums are of the whole run.

    Attributes:
        items: The errors, one by one.
        replies: How the model's replies fared, for a run of replies.
        examples: How many examples the printed result shows.
        omitted: How many items `summary_only` left out of those that examples are drawn from.
    """

    kind = "errors"

    items: list[ErrorItem]
    replies: Replies | None = None
    examples: int = Field(10, exclude=True)
    omitted: int = Field(0, exclude=True)

    def tables(self) -> list[Table]:
        tables = self.summary()
        if self.replies:
            tables[0].notes += self.replies.notes()
        if self.examples:
            tables.append(self._examples_table())
        return tables

    def _examples_table(self) -> Table:
        wrong = [item for item in self.items if item.kind != "correct"] or self.items
        # Take the classes in turn, so that the first examples show each of them.
        by_class = ([item for item in wrong if item.kind == kind][: self.examples] for kind in CLASSES)
        first = [item for turn in zip_longest(*by_class) for item in turn if item][: self.examples]
        rows: list[list[Cell]] = []
        for item in sorted(first, key=lambda item: CLASSES.index(item.kind)):
            stage = [item.stage or ""] if self.stages else []
            rows.append(
                [", ".join(filter(None, (item.kind, item.detail))), *stage, item.docid, self._both(item)]
            )
        total = len(wrong) + self.omitted
        notes = [_how_to_see_more(with_stages=bool(self.stages))] if len(rows) < total else []
        title = f"Examples: {len(rows):,} of {total:,}"
        columns = ("Class", "Stage", "Document") if self.stages else ("Class", "Document")
        return Table(title, (*columns, "Context"), rows, notes=notes, prose=True)

    def _both(self, item: ErrorItem) -> str:
        nil = "NIL" if "entity_id" in measure_of(self.measure).needs else None
        lines = [
            f"gold: {marked(item.context, [item.gold], nil)}",
            f"pred: {marked(item.context, [item.pred], nil)}",
        ]
        if item.uncovered:
            leak = Shown(None, None, None, None, None, None, item.uncovered)
            lines.append(f"leak: {marked(item.context, [leak])}")
        return "\n".join(lines)

    def records(self) -> Table:
        parts = ("start", "end", "type", "entity_id", "text")
        rows: list[list[Cell]] = []
        for item in self.items:
            sides = [getattr(side, part, None) for side in (item.gold, item.pred) for part in parts]
            rows.append([item.kind, item.detail, item.docid, *sides, item.context])
        side_columns = [f"{side}_{part}" for side in ("gold", "pred") for part in parts]
        columns = ["class", "detail", "docid", *side_columns, "context"]
        if any(item.uncovered is not None for item in self.items):
            columns.append("uncovered")
            for row, item in zip(rows, self.items, strict=True):
                row.append(" ".join((item.context or "")[start:end] for start, end in item.uncovered or ()))
        if self.stages:
            columns.append("stage")
            for row, item in zip(rows, self.items, strict=True):
                row.append(item.stage)
        return Table("", columns, rows)


def _how_to_see_more(*, with_stages: bool) -> str:
    more = by_interface(shell=str(Argument("examples", "N")), python=str(Argument("examples")))
    keywords = ("classes", "stages", "types") if with_stages else ("classes", "types")
    filters = f"{', '.join(str(Argument(keyword)) for keyword in keywords)} and {Argument('docids')}"
    everything = by_interface(shell="-o FILE.csv", python="`to_pandas()`")
    return f"{more} shows more, {filters} narrow them, and {everything} holds all."
