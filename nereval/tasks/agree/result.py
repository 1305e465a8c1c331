"""The result of `agree`."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import islice
from typing import Annotated

from pydantic import Field

from nereval.diagnosis.excerpts import Shown, marked
from nereval.model.arguments import by_interface
from nereval.model.display import Cell, Figure, Table, interval, percent
from nereval.model.result import Model, Result

MOST_IN_MATRIX = 100
"""Of more annotators, the tables show each one's mean F1 and not every pair's."""
_MOST_DOCUMENTS = 5
_LEAST_GAP = 1e-4
"""A smaller gap would show as 0.00 points."""


class AnnotatorPair(Model):
    """Two annotators over the documents that both had. `f1` is None if neither marked anything.

    Attributes:
        a: One annotator.
        b: The other.
        f1: The F1 of either against the other.
        documents: How many documents both had.
        token_kappa: Cohen's kappa over their tokens, where the text is known.
    """

    a: str
    b: str
    f1: float | None
    documents: int
    token_kappa: float | None


@dataclass(frozen=True, slots=True)
class Disagreement:
    """One place where annotators differ. The class is that of the runner-up against the commonest view.

    Attributes:
        kind: Its error class, which is `class` in the JSON.
        docid: The document's id.
        said: Each annotator's spans there.
        context: The words around it, where the text is known.
    """

    kind: Annotated[str, Field(alias="class")]
    docid: str
    said: dict[str, list[Shown]]
    context: str | None


def _coefficient(value: float | None) -> Figure:
    return Figure("-" if value is None else f"{value:.3f}")


class Agreement(Result):
    """Pairwise F1, chance-corrected agreement on tokens, and each disagreement.

    Attributes:
        measure: The measure's name.
        mean_f1: The mean of the pairs' F1.
        per_type: The agreement on each type, as F1.
        per_annotator: Each annotator's mean F1 with the others.
        pairs: The agreement of each pair.
        token_alpha: Krippendorff's alpha over the tokens, where the text is known.
        token_kappa: Cohen's kappa, where there are exactly two annotators.
        documents: The number of disagreements in each document that has any, most first.
        disagreements: The places where annotators differ.
        interval: The 95% bootstrap interval of `mean_f1`, over the documents that several had.
        pooled_f1: The F1 of all pairs' counts added up, in which a pair that shares more weighs more.
        per_annotator_type: Each annotator's F1 with the others on each type.
        examples: How many examples the printed result shows.
    """

    kind = "agree"

    measure: str
    mean_f1: float | None
    per_type: dict[str, float]
    per_annotator: dict[str, float | None]
    pairs: list[AnnotatorPair]
    token_alpha: float | None
    token_kappa: float | None
    documents: dict[str, int]
    disagreements: list[Disagreement]
    interval: tuple[float, float] | None = None
    pooled_f1: float | None = None
    per_annotator_type: dict[str, dict[str, float]] = {}
    examples: int = Field(5, exclude=True)

    def matrix(self) -> dict[str, dict[str, float | None]]:
        """Pairwise F1 as `matrix[a][b]`."""
        f1 = {}
        for pair in self.pairs:
            f1[pair.a, pair.b] = f1[pair.b, pair.a] = pair.f1
        return {a: {b: f1.get((a, b)) for b in self.per_annotator} for a in self.per_annotator}

    def tables(self) -> list[Table]:
        tables = [self._summary(), self._between_annotators()]
        if self.per_type:
            tables.append(self._by_type())
        if self.disagreements and self.examples:
            tables += [self._worst_documents(), self._examples()]
        return tables

    def _summary(self) -> Table:
        rows: list[list[Cell]] = [
            ["Mean pairwise F1", percent(self.mean_f1)],
            ["Its 95% interval", interval(self.interval) if self.interval else percent(None)],
            ["Pooled F1", percent(self.pooled_f1)],
            ["Krippendorff's alpha, on tokens", _coefficient(self.token_alpha)],
        ]
        if len(self.per_annotator) == 2:
            rows.append(["Cohen's kappa, on tokens", _coefficient(self.token_kappa)])
        return Table(f"Agreement under {self.measure}", ("Statistic", "Value"), rows)

    def _between_annotators(self) -> Table:
        title = "F1 between annotators"
        notes = self._least_agreeing()
        rows: list[list[Cell]]
        if len(self.per_annotator) > MOST_IN_MATRIX:
            rows = [[name, percent(f1)] for name, f1 in self.per_annotator.items()]
            notes.append("There are too many annotators for a matrix. The JSON has each pair's F1.")
            return Table(title, ("Annotator", "Mean"), rows, notes=notes)
        rows = [
            [a, *(None if a == b else percent(f1) for b, f1 in row.items()), percent(self.per_annotator[a])]
            for a, row in self.matrix().items()
        ]
        return Table(title, ("Annotator", *self.per_annotator, "Mean"), rows, notes=notes)

    def _least_agreeing(self) -> list[str]:
        """A note on the one annotator with the lowest mean, if there is one."""
        means = sorted((f1, name) for name, f1 in self.per_annotator.items() if f1 is not None)
        if len(means) < 3:
            return []
        (lowest, name), (next_lowest, _), *_ = means
        return [f"{name} agrees least with the others."] if lowest < next_lowest else []

    def _by_type(self) -> Table:
        """With two annotators, each one's F1 is the pair's, so they get no columns."""
        people = self.per_annotator_type if len(self.per_annotator_type) > 2 else {}
        rows: list[list[Cell]] = [
            [kind, percent(f1), *(percent(own.get(kind)) for own in people.values())]
            for kind, f1 in self.per_type.items()
        ]
        gaps = [
            (self.per_type[kind] - f1, who, kind) for who, own in people.items() for kind, f1 in own.items()
        ]
        gap, who, kind = max(gaps, default=(0, "", ""))
        notes = []
        if gap > _LEAST_GAP:
            notes.append(f"Furthest out of line: {who} on {kind}, {percent(gap)} points under the mean.")
        return Table("By type", ("Type", "Mean F1", *people), rows, notes=notes)

    def _worst_documents(self) -> Table:
        rows: list[list[Cell]] = [
            [docid, size] for docid, size in islice(self.documents.items(), _MOST_DOCUMENTS)
        ]
        return Table("Documents with most disagreement", ("Document", "Disagreements"), rows)

    def _examples(self) -> Table:
        rows: list[list[Cell]] = [
            [found.kind, found.docid, _who_said_what(found)] for found in self.disagreements[: self.examples]
        ]
        size = sum(self.documents.values())
        notes = []
        if len(rows) < size:
            more = by_interface(shell="--examples N", python="A higher `examples`")
            everything = by_interface(shell="-o FILE.csv", python="`to_pandas()`")
            notes.append(f"{more} shows more, and {everything} holds all.")
        title = f"Disagreements: {len(rows):,} of {size:,}"
        return Table(title, ("Class", "Document", "Who said what"), rows, notes=notes, prose=True)

    def records(self) -> Table:
        parts = ("start", "end", "type", "entity_id", "text")
        rows: list[list[Cell]] = []
        for number, found in enumerate(self.disagreements, 1):
            for name, spans in found.said.items():
                said = [[getattr(span, part) for part in parts] for span in spans]
                if not said:
                    said.append([None] * len(parts))
                rows += [[number, found.kind, found.docid, name, *cells, found.context] for cells in said]
        return Table("", ("disagreement", "class", "docid", "annotator", *parts, "context"), rows)


def _who_said_what(found: Disagreement) -> str:
    names_by_view = defaultdict(list)
    for name, spans in found.said.items():
        names_by_view[marked(found.context, spans)].append(name)
    return "\n".join(f"{', '.join(names)}: {view}" for view, names in names_by_view.items())
