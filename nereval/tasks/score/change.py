"""The part of a report that says how it differs from a stored one."""

from typing import Literal

from nereval.measures.scores import MeasureReport
from nereval.model.counts import BetaScore, Score
from nereval.model.display import Cell, Table, percent, score_cells
from nereval.model.result import Model


class ChangedSetting(Model):
    """A part of the signature that differs. Its value is None in the result that does not have it.

    Attributes:
        name: The setting's name.
        baseline: Its value in the stored result.
        now: Its value in this one.
    """

    name: str
    baseline: str | None
    now: str | None


class Baseline(Model):
    """A stored result's scores under the primary measure, and the change since.

    Attributes:
        file: The stored result's name.
        signature: The stored result's.
        measure: The measure's name.
        micro: The stored score.
        per_type: The stored scores.
        difference: Micro F1 now, less the stored one.
        per_type_difference: The same for each type of either result. Where a result lacks a type, its F1
            counts as 0.
        settings: The settings that differ between the two.
        gold_compared_by: Gold that shares a file with the run has no hash of its own, so only its support is
            compared.
    """

    file: str
    signature: str
    measure: str
    micro: BetaScore | Score
    per_type: dict[str, BetaScore | Score]
    difference: float
    per_type_difference: dict[str, float]
    settings: list[ChangedSetting]
    gold_compared_by: Literal["hash", "support"]

    def tables(self, now: MeasureReport) -> list[Table]:
        """The change in F1, and the settings that differ if any do."""
        rows: list[list[Cell]] = [
            [kind, _f1(self.per_type.get(kind)), _f1(now.per_type.get(kind)), percent(change, signed=True)]
            for kind, change in self.per_type_difference.items()
        ]
        rows.append(["micro", _f1(self.micro), _f1(now.micro), percent(self.difference, signed=True)])
        title = f"{self.measure} against {self.file}"
        columns = ("Type", "Baseline F1", "F1", "Change")
        tables = [Table(title, columns, rows, totals=1, notes=self._notes(now))]
        if self.settings:
            rows = [[one.name, one.baseline or "not set", one.now or "not set"] for one in self.settings]
            tables.append(Table("Settings that differ", ("Setting", "Baseline", "Now"), rows))
        return tables

    def _notes(self, now: MeasureReport) -> list[str]:
        notes = []
        if self.micro.support != now.micro.support:
            notes.append(
                f"The support was {self.micro.support:,} and is {now.micro.support:,}, "
                "so the two scores are not over the same part of gold."
            )
        if self.gold_compared_by == "support":
            notes.append("Gold has no hash of its own here, so only its support was found to be the same.")
        return notes


def _f1(score: Score | None) -> Cell:
    if score is None:
        return percent(None)
    _, _, f1, *_ = score_cells(score)
    return f1
