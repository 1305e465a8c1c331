"""The result of `score`."""

from collections.abc import Iterable, Iterator, Mapping

from nereval.measures.scores import MeasureReport, Replies, Sweep
from nereval.model.counts import Counts, Rates, Score, ratio
from nereval.model.display import (
    RATE_COLUMNS,
    SCORE_COLUMNS,
    SCORE_KEYS,
    Cell,
    Figure,
    Table,
    percent,
    score_cells,
    score_values,
)
from nereval.model.flat import Number, numbers_in
from nereval.model.result import Model, Result
from nereval.tasks.score.gates import Gate

_SHOWN_POINTS = 10


class Linking(Model):
    """Finding apart from linking."""

    mention: Score
    correct: int
    """Found mentions whose id is right. NIL for NIL is right."""
    accuracy: float

    @classmethod
    def of(cls, mention: Counts, correct: int, zero_division: float) -> "Linking":
        accuracy = ratio(correct, mention.correct, zero_division)
        return cls(mention=mention.score(zero_division), correct=correct, accuracy=accuracy)


class Candidates(Model):
    """How often gold's id is among the first K candidates, over all linked gold spans."""

    recall_at: dict[int, float]
    support: int


class Report(Result):
    """Scores by measure. The first measure is the primary one, which `micro` and its like refer to."""

    kind = "score"

    measures: dict[str, MeasureReport]
    linking: Linking | None = None
    candidates: Candidates | None = None
    beta: float | None = None
    replies: Replies | None = None
    gates: list[Gate] = []

    def __getitem__(self, measure: str) -> MeasureReport:
        return self.measures[measure]

    def __contains__(self, measure: str) -> bool:
        return measure in self.measures

    @property
    def primary(self) -> str:
        """The primary measure's name."""
        return next(iter(self.measures))

    @property
    def micro(self) -> Score:
        return self[self.primary].micro

    @property
    def macro(self) -> Rates:
        return self[self.primary].macro

    @property
    def weighted(self) -> Rates:
        return self[self.primary].weighted

    @property
    def per_type(self) -> dict[str, Score]:
        return self[self.primary].per_type

    @property
    def passed(self) -> bool:
        """Whether every condition of `require` holds."""
        return all(gate.passed for gate in self.gates)

    def _numbers(self) -> Iterator[Number]:
        for name, result in self.measures.items():
            rest = dict(result)
            yield from numbers_in(rest.pop("micro"), name)
            types = rest.pop("per_type")
            yield from numbers_in(rest, name)
            yield from numbers_in(types, name)
        yield from numbers_in(
            {"linking": self.linking, "candidates": self.candidates, "replies": self.replies}
        )

    def _score_table(
        self, title: str, heading: str, rows: Iterable[tuple[str, Score | Rates]], totals: int = 0
    ) -> Table:
        columns, cells = [heading, *SCORE_COLUMNS], list[list[Cell]]()
        after_f1 = 1 + len(RATE_COLUMNS)
        for name, score in rows:
            cells.append([name, *score_cells(score)])
            cells[-1][after_f1:after_f1] = [] if self.beta is None else [percent(score.fbeta)]
        columns[after_f1:after_f1] = [] if self.beta is None else [f"F{self.beta:g}"]
        return Table(title, columns, cells, totals)

    def tables(self) -> list[Table]:
        tables = [
            self._score_table(name, "Type", [*result.per_type.items(), *result.averages().items()], 3)
            for name, result in self.measures.items()
            if result.per_type
        ]
        if len(self.measures) > 1 or not tables:
            tables.append(
                self._score_table(
                    "Micro averages", "Measure", ((n, m.micro) for n, m in self.measures.items())
                )
            )
        tables[0].notes += self.replies.notes() if self.replies else []
        by_document: list[list[Cell]] = [
            [
                name,
                *map(percent, (own.precision, own.recall, own.f1)),
                own.documents,
                own.perfect,
                own.with_miss,
            ]
            for name, result in self.measures.items()
            if (own := result.per_document)
        ]
        if by_document:
            columns = ("Measure", *RATE_COLUMNS, "Documents", "Perfect", "With a miss")
            tables.append(Table("Means over documents", columns, by_document))
        if self.linking:
            found = self.linking.mention
            rows: list[list[Cell]] = [
                [
                    "Finding: mention F1",
                    score_cells(found)[2],
                    f"{found.tp:,} of {found.support:,} gold mentions found",
                ],
                [
                    "Linking: accuracy",
                    percent(self.linking.accuracy if found.tp else None),
                    f"{self.linking.correct:,} of those {found.tp:,} have the right id or NIL",
                ],
            ]
            tables.append(Table("Finding and linking", ("Step", "Score", "Counts"), rows))
        if self.candidates:
            rows = [[Figure(str(k)), percent(rate)] for k, rate in self.candidates.recall_at.items()]
            tables.append(
                Table(
                    f"Candidates for {self.candidates.support:,} linked gold spans",
                    ("K", "Recall at K"),
                    rows,
                )
            )
        for name, result in self.measures.items():
            tables += [
                self._score_table(f"{name} by {field}", field, rows.items())
                for field, rows in result.by.items()
            ]
            if result.seen and result.unseen:
                parts = {"seen in training": result.seen, "unseen": result.unseen}.items()
                rows = [
                    [part, percent(r.recall if r.support else None), r.found, r.support] for part, r in parts
                ]
                tables.append(
                    Table(f"{name} by mention string", ("String", "Recall", "Found", "Support"), rows)
                )
            if result.sweep:
                tables.append(_sweep_table(name, result.sweep, self.beta))
        return tables

    def records(self) -> Table:
        rows: list[list[Cell]] = []
        betas: dict[tuple[Cell, ...], float | None] = {}
        for name, result in self.measures.items():
            groups: dict[str, Mapping[str, Score | Rates]] = {
                "type": result.per_type,
                "average": result.averages(),
            }
            groups |= {f"by {field}": scores for field, scores in result.by.items()}
            rows += [
                [name, group, row, *score_values(s)]
                for group, scores in groups.items()
                for row, s in scores.items()
            ]
            betas |= {(name, g, row): s.fbeta for g, scores in groups.items() for row, s in scores.items()}
            betas |= {
                (name, "threshold", p.threshold): p.fbeta
                for p in (result.sweep.points if result.sweep else ())
            }
            if own := result.per_document:
                rows.append([name, "average", "per document", own.precision, own.recall, own.f1, *[None] * 4])
            for point in result.sweep.points if result.sweep else ():
                rows.append(
                    [name, "threshold", point.threshold, *(getattr(point, key, None) for key in SCORE_KEYS)]
                )
            for part, found in (("seen", result.seen), ("unseen", result.unseen)):
                if found:
                    rows.append(
                        [
                            name,
                            "string",
                            part,
                            None,
                            found.recall,
                            None,
                            found.found,
                            None,
                            None,
                            found.support,
                        ]
                    )
        if ranked := self.candidates:
            rows += [
                ["candidates", "recall at", k, None, rate, *[None] * 4, ranked.support]
                for k, rate in ranked.recall_at.items()
            ]
        if self.beta is None:
            return Table("", ("measure", "group", "name", *SCORE_KEYS), rows)
        for row in rows:
            row.append(betas.get(tuple(row[:3])))
        return Table("", ("measure", "group", "name", *SCORE_KEYS, "fbeta"), rows)


def _sweep_table(name: str, sweep: Sweep, beta: float | None) -> Table:
    best = f"F{beta or 1:g}"
    step = -(-len(sweep.points) // _SHOWN_POINTS)
    points = {point.threshold: point for point in (*sweep.points[::step], sweep.points[-1], sweep.best)}
    rows: list[list[Cell]] = [
        [
            Figure(f"{t:.6g}"),
            percent(p.precision),
            percent(p.recall),
            percent(p.fbeta or p.f1, bold=p == sweep.best),
            p.tp,
            p.fp,
            p.fn,
        ]
        for t, p in sorted(points.items(), reverse=True)
    ]
    note = (
        f"{len(rows)} of {len(sweep.points):,} thresholds. "
        f"The best {best} is at --min-score {sweep.best.threshold!r}. "
        "Choose a threshold on development data: one tuned on the test set overstates the score."
    )
    return Table(
        f"{name} by threshold",
        ("Threshold", "Precision", "Recall", best, "TP", "FP", "FN"),
        rows,
        notes=[note],
    )
