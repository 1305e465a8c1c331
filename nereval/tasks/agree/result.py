"""The result of `agree`."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from nereval.diagnosis.excerpts import Shown, marked
from nereval.model.display import Cell, Figure, Table, interval, percent
from nereval.model.result import Model, Result


class AnnotatorPair(Model):
    """Two annotators over the documents that both had. `f1` is None if neither marked anything."""

    a: str
    b: str
    f1: float | None
    documents: int
    token_kappa: float | None


@dataclass(frozen=True, slots=True)
class Disagreement:
    """One place where annotators differ. The class is that of the runner-up against the commonest view."""

    kind: Annotated[str, Field(alias="class")]
    docid: str
    said: dict[str, list[Shown]]
    context: str | None


def _coefficient(value: float | None) -> Figure:
    return Figure("-" if value is None else f"{value:.3f}")


class Agreement(Result):
    """Pairwise F1, chance-corrected agreement on tokens, and each disagreement."""

    kind = "agree"

    measure: str
    mean_f1: float | None
    per_type: dict[str, float]
    per_annotator: dict[str, float | None]
    pairs: list[AnnotatorPair]
    token_alpha: float | None
    token_kappa: float | None
    """Cohen's kappa, where there are exactly two annotators."""
    documents: dict[str, int]
    """The number of disagreements in each document that has any, most first."""
    disagreements: list[Disagreement]
    interval: tuple[float, float] | None = None
    """The 95% bootstrap interval of `mean_f1`, over the documents that several had."""
    pooled_f1: float | None = None
    """The F1 of all pairs' counts added up, in which a pair that shares more weighs more."""
    per_annotator_type: dict[str, dict[str, float]] = {}
    examples: int = Field(5, exclude=True)

    def matrix(self) -> dict[str, dict[str, float | None]]:
        """Pairwise F1 as `matrix[a][b]`."""
        f1 = {pair: found.f1 for found in self.pairs for pair in ((found.a, found.b), (found.b, found.a))}
        return {a: {b: f1.get((a, b)) for b in self.per_annotator} for a in self.per_annotator}

    def _by_type(self) -> Table:
        """With two annotators, each one's F1 is the pair's."""
        people = self.per_annotator_type if len(self.per_annotator_type) > 2 else {}
        rows: list[list[Cell]] = [
            [kind, percent(f1), *(percent(own.get(kind)) for own in people.values())]
            for kind, f1 in self.per_type.items()
        ]
        gaps = [
            (self.per_type[kind] - f1, who, kind) for who, own in people.items() for kind, f1 in own.items()
        ]
        gap, who, kind = max(gaps, default=(0, "", ""))
        notes = [f"Furthest out of line: {who} on {kind}, {percent(gap)} points under the mean."]
        return Table("By type", ("Type", "Mean F1", *people), rows, notes=notes if gap > 1e-4 else [])

    def tables(self) -> list[Table]:
        rows: list[list[Cell]] = [
            ["Mean pairwise F1", percent(self.mean_f1)],
            ["Its 95% interval", interval(self.interval) if self.interval else percent(None)],
            ["Pooled F1", percent(self.pooled_f1)],
            ["Krippendorff's alpha, on tokens", _coefficient(self.token_alpha)],
        ]
        if len(self.pairs) == 1:
            rows.append(["Cohen's kappa, on tokens", _coefficient(self.token_kappa)])
        tables = [Table(f"Agreement under {self.measure}", ("Statistic", "Value"), rows)]
        rows = [
            [a, *(None if a == b else percent(f1) for b, f1 in row.items()), percent(self.per_annotator[a])]
            for a, row in self.matrix().items()
        ]
        means = sorted((f1, name) for name, f1 in self.per_annotator.items() if f1 is not None)
        odd = (
            [f"{means[0][1]} agrees least with the others."]
            if len(means) > 2 and means[0][0] < means[1][0]
            else []
        )
        tables.append(
            Table("F1 between annotators", ("Annotator", *self.per_annotator, "Mean"), rows, notes=odd)
        )
        tables += [self._by_type()] if self.per_type else []
        if self.disagreements and self.examples:
            rows = [[docid, count] for docid, count in list(self.documents.items())[:5]]
            tables.append(Table("Documents with most disagreement", ("Document", "Disagreements"), rows))
            rows = [
                [found.kind, found.docid, _who_said_what(found)]
                for found in self.disagreements[: self.examples]
            ]
            size = sum(self.documents.values())
            title = f"Disagreements: {len(rows):,} of {size:,}"
            note = ["--examples N shows more, and -o FILE.csv holds all."] if len(rows) < size else []
            tables.append(Table(title, ("Class", "Document", "Who said what"), rows, notes=note, prose=True))
        return tables

    def records(self) -> Table:
        parts = ("start", "end", "type", "entity_id", "text")
        rows: list[list[Cell]] = [
            [
                number,
                found.kind,
                found.docid,
                name,
                *(getattr(span, part, None) for part in parts),
                found.context,
            ]
            for number, found in enumerate(self.disagreements, 1)
            for name, spans in found.said.items()
            for span in spans or [None]  # type: ignore[list-item]
        ]
        return Table("", ("disagreement", "class", "docid", "annotator", *parts, "context"), rows)


def _who_said_what(found: Disagreement) -> str:
    camps = defaultdict(list)
    for name, spans in found.said.items():
        camps[marked(found.context, spans)].append(name)
    return "\n".join(f"{', '.join(names)}: {view}" for view, names in camps.items())
