"""The four scenarios of SemEval 2013, overall and by type."""

import warnings
from collections.abc import Collection, Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from nereval.compat.nervaluate._loading import Documents, load
from nereval.compat.nervaluate._pairing import SCENARIOS, outcomes, overlaps
from nereval.compat.nervaluate._reports import as_csv, as_listing, as_table
from nereval.compat.nervaluate.entities import OUTCOMES, EvaluationIndices, EvaluationResult
from nereval.model.problems import InputError, brief, choice, listed

__all__ = ["Evaluator"]


def _result(indices: EvaluationIndices) -> EvaluationResult:
    result = EvaluationResult(*(len(getattr(indices, f"{outcome}_indices")) for outcome in OUTCOMES))
    result.compute_metrics(partial_or_type=True)
    return result


def _require_known(mode: str, scenario: str) -> None:
    choice("scenario", scenario, dict.fromkeys(SCENARIOS))
    choice("mode", mode, dict.fromkeys(("overall", "entities")))


class Evaluator:
    """Scores the entities of `pred` whose type is among `tags` against those of `true`.

    `loader` is `list` for lists of tags, `conll` for text, `dict` for spans with inclusive ends, or `default`
    to tell from the input. An overlap counts if it covers `min_overlap_percentage` of the gold entity.
    """

    def __init__(
        self,
        true: Any,
        pred: Any,
        tags: Iterable[str],
        loader: str = "default",
        min_overlap_percentage: float = 1.0,
    ) -> None:
        if isinstance(tags, str) or not isinstance(tags, Iterable):
            raise InputError(f"tags is {brief(tags)}.", 'Pass a list of types, such as ["PER", "LOC"].')
        if not 1 <= min_overlap_percentage <= 100:
            raise InputError(
                f"min_overlap_percentage is {min_overlap_percentage}.", "Pass a number between 1 and 100."
            )
        self.tags = list(tags)
        self.min_overlap_percentage = min_overlap_percentage
        self.true, self.pred = load(true, pred, loader)
        types = self._types()
        if types and types.isdisjoint(self.tags):
            warnings.warn(
                f"Nothing is scored, because tags names none of the types: {listed(sorted(types))}.",
                stacklevel=2,
            )

    def _types(self) -> set[str]:
        return {entity.label for document in self.true + self.pred for entity in document}

    def _scored_types(self) -> list[str]:
        return sorted(self._types().intersection(self.tags))

    def _only(self, types: Collection[str]) -> tuple[Documents, Documents]:
        gold, pred = (
            [[entity for entity in document if entity.label in types] for document in side]
            for side in (self.true, self.pred)
        )
        return gold, pred

    def _indices(self, types: Iterable[str]) -> dict[str, EvaluationIndices]:
        """Each scenario's outcomes, as if there were no other types."""
        found = {scenario: EvaluationIndices() for scenario in SCENARIOS}
        for number, (gold, pred) in enumerate(zip(*self._only(set(types)), strict=True)):
            if not (gold or pred):
                continue
            places = overlaps(gold, pred, self.min_overlap_percentage)
            for scenario, indices in found.items():
                for outcome, place in outcomes(scenario, gold, pred, places):
                    getattr(indices, f"{outcome}_indices").append((number, place))
        return found

    def evaluate(self) -> dict[str, Any]:
        """`overall` and `overall_indices` by scenario, and `entities` and `entity_indices` also by type."""
        overall = self._indices(self.tags)
        by_type = {kind: self._indices([kind]) for kind in self._scored_types()}
        return {
            "overall": {scenario: _result(indices) for scenario, indices in overall.items()},
            "entities": {
                kind: {scenario: _result(indices) for scenario, indices in own.items()}
                for kind, own in by_type.items()
            },
            "overall_indices": overall,
            "entity_indices": by_type,
        }

    def _rows(self, mode: str, scenario: str) -> dict[str, EvaluationResult]:
        # The overall rows are all the scenarios, so `scenario` is not looked at.
        if mode == "overall":
            return {name: _result(indices) for name, indices in self._indices(self.tags).items()}
        _require_known(mode, scenario)
        return {kind: _result(self._indices([kind])[scenario]) for kind in self._scored_types()}

    def summary_report(self, mode: str = "overall", scenario: str = "strict", digits: int = 2) -> str:
        """A table of all scenarios, or with `mode="entities"` of all types under one scenario."""
        return as_table("all" if mode == "overall" else scenario, self._rows(mode, scenario), digits)

    def results_to_csv(
        self, mode: str = "overall", scenario: str = "strict", file_path: str | PathLike[str] | None = None
    ) -> str | None:
        """The rows of `summary_report` as CSV: returned, or written to `file_path`."""
        text = as_csv("Strategy" if mode == "overall" else "Entity", self._rows(mode, scenario))
        if not file_path:
            return text
        Path(file_path).write_text(text, encoding="utf-8", newline="")
        return None

    def summary_report_indices(
        self, mode: str = "overall", scenario: str = "strict", colors: bool = False
    ) -> str:
        """Each entity under its outcome in one scenario: all together, or with `mode="entities"` by type."""
        _require_known(mode, scenario)
        parts = (
            [(None, self.tags)] if mode == "overall" else [(kind, [kind]) for kind in self._scored_types()]
        )
        return "".join(
            as_listing(scenario, kind, self._indices(types)[scenario], *self._only(types), colors)
            for kind, types in parts
        )
