"""The result of `score`."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from nereval.measures.scores import MeasureReport, PerDocument, Point, Recall, Replies, Sweep
from nereval.model.arguments import Argument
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
)
from nereval.model.flat import Number, numbers_in
from nereval.model.result import Model, Result
from nereval.tasks.score.change import Baseline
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
    baseline: Baseline | None = None
    """The change from the stored result that `baseline` named."""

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
        """Whether every gate holds: those of `require`, `fail_under` and `max_drop`."""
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
        if self.baseline:
            yield from numbers_in(self.baseline.difference, "baseline", "difference")
            for kind, change in self.baseline.per_type_difference.items():
                yield from numbers_in(change, "baseline", kind, "difference")

    def _score_table(
        self, title: str, heading: str, rows: Iterable[tuple[str, Score | Rates]], totals: int = 0
    ) -> Table:
        columns = [heading, *SCORE_COLUMNS]
        after_f1 = 1 + len(RATE_COLUMNS)
        if self.beta is not None:
            columns.insert(after_f1, f"F{self.beta:g}")
        body = []
        for name, score in rows:
            cells = [name, *score_cells(score)]
            if self.beta is not None:
                cells.insert(after_f1, percent(score.fbeta))
            body.append(cells)
        return Table(title, columns, body, totals)

    def tables(self) -> list[Table]:
        tables = self._main_tables()
        if self.replies:
            tables[0].notes += self.replies.notes()
        if means := {name: own.per_document for name, own in self.measures.items() if own.per_document}:
            tables.append(_per_document_table(means))
        if self.linking:
            tables.append(_linking_table(self.linking))
        if self.candidates:
            tables.append(_candidates_table(self.candidates))
        for name, result in self.measures.items():
            tables += self._detail_tables(name, result)
        if self.baseline:
            tables += self.baseline.tables(self[self.primary])
        return tables

    def _main_tables(self) -> list[Table]:
        """A table for each measure with types, and one of all measures unless that would repeat it."""
        tables = []
        for name, result in self.measures.items():
            if result.per_type:
                averages = result.averages()
                rows = [*result.per_type.items(), *averages.items()]
                tables.append(self._score_table(name, "Type", rows, totals=len(averages)))
        if len(self.measures) > 1 or not tables:
            micro = [(name, result.micro) for name, result in self.measures.items()]
            tables.append(self._score_table("Micro averages", "Measure", micro))
        return tables

    def _detail_tables(self, name: str, result: MeasureReport) -> Iterator[Table]:
        for field, slices in result.by.items():
            yield self._score_table(f"{name} by {field}", field, slices.items())
        if result.seen and result.unseen:
            yield _training_table(name, result.seen, result.unseen)
        if result.sweep:
            yield _sweep_table(name, result.sweep, self.beta)

    def records(self) -> Table:
        records = [record for name, result in self.measures.items() for record in _records(name, result)]
        if self.candidates:
            support = self.candidates.support
            for k, rate in self.candidates.recall_at.items():
                records.append(_Record("candidates", "recall at", k, {"recall": rate, "support": support}))
        if self.baseline:
            records += _baseline_records(self.baseline)
        keys = SCORE_KEYS if self.beta is None else (*SCORE_KEYS, "fbeta")
        rows: list[list[Cell]] = [
            [record.measure, record.group, record.name, *map(record.values.get, keys)] for record in records
        ]
        return Table("", ("measure", "group", "name", *keys), rows)


class _Record(NamedTuple):
    """A row of the CSV. A column that `values` lacks is empty."""

    measure: str
    group: str
    name: Cell
    values: Mapping[str, Cell]


def _values(score: Score | Rates | Point | PerDocument) -> dict[str, Cell]:
    return {key: getattr(score, key, None) for key in (*SCORE_KEYS, "fbeta")}


def _records(name: str, result: MeasureReport) -> Iterator[_Record]:
    groups: dict[str, Mapping[str, Score | Rates]] = {"type": result.per_type, "average": result.averages()}
    groups |= {f"by {field}": slices for field, slices in result.by.items()}
    for group, scores in groups.items():
        for row, score in scores.items():
            yield _Record(name, group, row, _values(score))
    if result.per_document:
        yield _Record(name, "average", "per document", _values(result.per_document))
    if result.sweep:
        for point in result.sweep.points:
            yield _Record(name, "threshold", point.threshold, _values(point))
    for part, own in (("seen", result.seen), ("unseen", result.unseen)):
        if own:
            yield _Record(
                name, "string", part, {"recall": own.recall, "tp": own.found, "support": own.support}
            )


def _baseline_records(baseline: Baseline) -> Iterator[_Record]:
    for kind, score in baseline.per_type.items():
        yield _Record(baseline.measure, "baseline type", kind, _values(score))
    yield _Record(baseline.measure, "baseline average", "micro", _values(baseline.micro))
    for kind, change in baseline.per_type_difference.items():
        yield _Record(baseline.measure, "difference type", kind, {"f1": change})
    yield _Record(baseline.measure, "difference average", "micro", {"f1": baseline.difference})


def _per_document_table(means: Mapping[str, PerDocument]) -> Table:
    rows: list[list[Cell]] = []
    for name, own in means.items():
        rates = map(percent, (own.precision, own.recall, own.f1))
        rows.append([name, *rates, own.documents, own.perfect, own.with_miss])
    columns = ("Measure", *RATE_COLUMNS, "Documents", "Perfect", "With a miss")
    return Table("Means over documents", columns, rows)


def _linking_table(linking: Linking) -> Table:
    mention = linking.mention
    _, _, f1, *_ = score_cells(mention)
    accuracy = percent(linking.accuracy if mention.tp else None)
    found = f"{mention.tp:,} of {mention.support:,} gold mentions found"
    linked = f"{linking.correct:,} of those {mention.tp:,} have the right id or NIL"
    rows: list[list[Cell]] = [["Finding: mention F1", f1, found], ["Linking: accuracy", accuracy, linked]]
    return Table("Finding and linking", ("Step", "Score", "Counts"), rows)


def _candidates_table(candidates: Candidates) -> Table:
    rows: list[list[Cell]] = [[Figure(str(k)), percent(rate)] for k, rate in candidates.recall_at.items()]
    return Table(f"Candidates for {candidates.support:,} linked gold spans", ("K", "Recall at K"), rows)


def _training_table(name: str, seen: Recall, unseen: Recall) -> Table:
    rows: list[list[Cell]] = [
        [part, percent(own.recall if own.support else None), own.found, own.support]
        for part, own in (("seen in training", seen), ("unseen", unseen))
    ]
    return Table(f"{name} by mention string", ("String", "Recall", "Found", "Support"), rows)


def _sweep_table(name: str, sweep: Sweep, beta: float | None) -> Table:
    """Evenly spaced thresholds, with the lowest and the best."""
    step = math.ceil(len(sweep.points) / _SHOWN_POINTS)
    shown = {point.threshold: point for point in (*sweep.points[::step], sweep.points[-1], sweep.best)}
    rows: list[list[Cell]] = []
    for threshold, point in sorted(shown.items(), reverse=True):
        f_score = percent(point.fbeta or point.f1, bold=point == sweep.best)
        rates = percent(point.precision), percent(point.recall), f_score
        rows.append([Figure(f"{threshold:.6g}"), *rates, point.tp, point.fp, point.fn])
    f_name = f"F{beta or 1:g}"
    note = (
        f"{len(rows)} of {len(sweep.points):,} thresholds. "
        f"The best {f_name} is at {Argument('min_score', sweep.best.threshold)}. "
        "Choose a threshold on development data: one tuned on the test set overstates the score."
    )
    columns = ("Threshold", "Precision", "Recall", f_name, "TP", "FP", "FN")
    return Table(f"{name} by threshold", columns, rows, notes=[note])
