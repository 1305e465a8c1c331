"""The result of `score`."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from nereval.measures.scores import MeasureReport, PerDocument, Point, Recall, Replies
from nereval.model.counts import Counts, Rates, RecallScore, Score, ratio
from nereval.model.display import (
    RATE_COLUMNS,
    SCORE_COLUMNS,
    SCORE_KEYS,
    Cell,
    Table,
    interval,
    percent,
    score_cells,
    units_in_words,
)
from nereval.model.flat import Number, numbers_in
from nereval.model.result import MicroRates, Model, Result
from nereval.slices.request import TRAIN_STRING
from nereval.slices.shown import largest, notes_if_cut
from nereval.tasks.score.change import Baseline
from nereval.tasks.score.confidence_tables import calibration_tables, sweep_table
from nereval.tasks.score.gates import Gate

_FURTHER_KEYS = ("low", "high", "count", "confidence", "value")
"""The CSV's columns that are there only if a row has them."""


class Linking(Model):
    """Finding apart from linking.

    Attributes:
        mention: How well the spans were found, whatever their ids.
        correct: Found mentions whose id is right. NIL for NIL is right.
        accuracy: The share of found mentions whose id is right.
    """

    mention: Score
    correct: int
    accuracy: float

    @classmethod
    def of(cls, mention: Counts, correct: int, zero_division: float) -> "Linking":
        accuracy = ratio(correct, mention.correct, zero_division)
        return cls(mention=mention.score(zero_division), correct=correct, accuracy=accuracy)


class FoundCandidates(Model):
    """The same numbers as `Candidates`, over the linked gold spans with a prediction at their offsets.

    Attributes:
        recall_at: For each K, the share whose id is among the first K candidates.
        support: How many such gold spans there are.
        mrr: The mean of 1 over the rank of gold's id.
    """

    recall_at: dict[int, float]
    support: int
    mrr: float


class Candidates(Model):
    """How often gold's id is among the first K candidates, over all linked gold spans.

    Attributes:
        recall_at: For each K, the share whose id is among the first K candidates.
        support: How many linked gold spans there are.
        mrr: The mean of 1 over the rank of gold's id among all candidates, with 0 where it is not among them.
        found: The same over the gold spans that have a prediction at their offsets.
    """

    recall_at: dict[int, float]
    support: int
    mrr: float | None = None
    found: FoundCandidates | None = None


class Resampling(Model):
    """How the intervals were drawn.

    Attributes:
        unit: `document`, `article`, or the metadata field that documents were grouped by.
        units: How many of those there are.
        trials: How many resamples were drawn.
        seed: The seed of the resampling.
    """

    unit: str
    units: int
    trials: int
    seed: int


class Report(Result, MicroRates):
    """Scores by measure. The first measure is the primary one, which `micro` and its like refer to.

    Attributes:
        measures: The scores under each measure, by its name.
        linking: Finding apart from linking, where both sides have ids.
        candidates: The ranks of gold's ids, if `at` was given.
        beta: The `beta` that was given.
        replies: How the model's replies fared, for a run of replies.
        gates: Each gate, and whether it holds.
        baseline: The change from the stored result that `baseline` named.
        resampling: With `interval`, how each measure's interval was drawn.
    """

    kind = "score"

    measures: dict[str, MeasureReport]
    linking: Linking | None = None
    candidates: Candidates | None = None
    beta: float | None = None
    replies: Replies | None = None
    gates: list[Gate] = []
    baseline: Baseline | None = None
    resampling: Resampling | None = None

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
        """The primary measure's score over all spans."""
        return self[self.primary].micro

    @property
    def macro(self) -> Rates:
        """The plain mean of the types' rates."""
        return self[self.primary].macro

    @property
    def weighted(self) -> Rates:
        """The mean of the types' rates, weighted by their number of gold spans."""
        return self[self.primary].weighted

    @property
    def per_type(self) -> dict[str, Score]:
        """The primary measure's score for each type."""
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
            if result.interval:
                rest["low"], rest["high"] = result.interval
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
        self,
        title: str,
        heading: str,
        rows: Iterable[tuple[str, Score | RecallScore | Rates]],
        totals: int = 0,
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
        if self.resampling:
            tables.append(_intervals_table(self.measures, self.resampling))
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
            yield self._slice_table(f"{name} by {field}", field, slices)
        if result.seen and result.unseen and TRAIN_STRING not in result.by:
            yield _training_table(name, result.seen, result.unseen)
        if result.sweep:
            yield sweep_table(name, result.sweep, self.beta)
        if result.calibration:
            yield from calibration_tables(name, result.calibration)

    def _slice_table(self, title: str, field: str, slices: Mapping[str, Score | RecallScore]) -> Table:
        supports = {value: score.support for value, score in slices.items()}
        shown = [(value, slices[value]) for value in largest(supports)]
        if any(isinstance(score, RecallScore) for score in slices.values()):
            table = _recall_table(title, field, shown)
        else:
            table = self._score_table(title, field, shown)
        table.notes += notes_if_cut(field, supports)
        return table

    def records(self) -> Table:
        records = [record for name, result in self.measures.items() for record in _records(name, result)]
        if self.candidates:
            records += _candidate_records(self.candidates)
        if self.baseline:
            records += _baseline_records(self.baseline)
        keys = [*SCORE_KEYS] if self.beta is None else [*SCORE_KEYS, "fbeta"]
        keys += [key for key in _FURTHER_KEYS if any(key in record.values for record in records)]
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


def _values(score: Score | RecallScore | Rates | Point | PerDocument) -> dict[str, Cell]:
    return {key: getattr(score, key, None) for key in (*SCORE_KEYS, "fbeta")}


def _records(name: str, result: MeasureReport) -> Iterator[_Record]:
    groups: dict[str, Mapping[str, Score | RecallScore | Rates]] = {
        "type": result.per_type,
        "average": result.averages(),
    }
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
    if result.interval:
        low, high = result.interval
        yield _Record(name, "interval", "micro", {"f1": result.micro.f1, "low": low, "high": high})
    if result.calibration:
        for key in ("ece", "brier", "average_precision"):
            yield _Record(name, "calibration", key, {"value": getattr(result.calibration, key)})
        for number, one_bin in enumerate(result.calibration.bins, 1):
            yield _Record(name, "confidence bin", number, dict(one_bin))


def _candidate_records(candidates: Candidates) -> Iterator[_Record]:
    for name, own in (("candidates", candidates), ("candidates found", candidates.found)):
        if own is None:
            continue
        for k, rate in own.recall_at.items():
            yield _Record(name, "recall at", k, {"recall": rate, "support": own.support})
        if own.mrr is not None:
            yield _Record(name, "rank", "mrr", {"value": own.mrr, "support": own.support})


def _intervals_table(measures: Mapping[str, MeasureReport], drawn: Resampling) -> Table:
    rows: list[list[Cell]] = [
        [name, percent(own.micro.f1), interval(own.interval)]
        for name, own in measures.items()
        if own.interval
    ]
    note = f"Intervals come from {drawn.trials:,} resamples of {units_in_words(drawn.unit, drawn.units)}."
    return Table("Intervals of micro F1", ("Measure", "F1", "95% interval"), rows, notes=[note])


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
    rows: list[list[Cell]] = []
    for name, own in (("all", candidates), ("found", candidates.found)):
        if own:
            rates = [percent(rate if own.support else None) for rate in (*own.recall_at.values(), own.mrr)]
            rows.append([name, own.support, *rates])
    columns = ("Linked gold spans", "Support", *(f"Recall at {k}" for k in candidates.recall_at), "MRR")
    notes = ["A span is found if a prediction has its offsets."] if candidates.found else []
    return Table("Candidates", columns, rows, notes=notes)


def _recall_table(title: str, field: str, slices: Iterable[tuple[str, Score | RecallScore]]) -> Table:
    rows: list[list[Cell]] = [
        [value, percent(own.recall if own.support else None), own.tp, own.support] for value, own in slices
    ]
    return Table(title, (field, "Recall", "Found", "Support"), rows)


def _training_table(name: str, seen: Recall, unseen: Recall) -> Table:
    rows: list[list[Cell]] = [
        [part, percent(own.recall if own.support else None), own.found, own.support]
        for part, own in (("seen in training", seen), ("unseen", unseen))
    ]
    return Table(f"{name} by mention string", ("String", "Recall", "Found", "Support"), rows)
