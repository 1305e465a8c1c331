"""A report beside a stored one: what changed, and whether F1 dropped too far."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nereval.files.source import Progress, Source
from nereval.inputs.signature import parts_of
from nereval.inputs.stored import kind_of, result_json, validated
from nereval.measures.scores import MeasureReport
from nereval.model.arguments import Argument, command_name
from nereval.model.counts import Score
from nereval.model.problems import InputError, brief, suggest
from nereval.model.result import Result
from nereval.model.values import is_path, natural
from nereval.options.gates import EVERY_TYPE, Limits
from nereval.tasks.score.change import Baseline, ChangedSetting
from nereval.tasks.score.gates import ROUNDING, Gate
from nereval.tasks.score.result import Report

_IN_MEMORY = "<baseline>"
_NOT_SETTINGS = ("nereval", "gold")


@dataclass(frozen=True, slots=True)
class Stored:
    """The result that `baseline` names."""

    name: str
    report: Report

    @classmethod
    def read(cls, given: Any, progress: Progress | None) -> "Stored":
        if is_path(given):
            with Source(given, progress) as source:
                return cls(os.fspath(given), _report_in(result_json(source)))
        data = given.to_dict() if isinstance(given, Result) else given
        if not isinstance(data, Mapping):
            raise InputError(
                f"{Argument('baseline')} is {brief(given)}, which is not a result.",
                f"Pass a result of {command_name('score')}, or the path of its JSON.",
            )
        try:
            return cls(_IN_MEMORY, _report_in(data))
        except InputError as error:
            raise error.at(_IN_MEMORY) from None


def _report_in(data: Any) -> Report:
    kind = kind_of(data)
    if kind != Report.kind:
        raise InputError(
            f"this result is of the kind {brief(kind)}, and a baseline is one of {command_name('score')}.",
            "Score the earlier run, and store that result as JSON.",
        )
    return validated(Report, data)


def with_baseline(report: Report, stored: Stored, limits: Limits, *, gold_holds_run: bool) -> Report:
    """The report with its change from a stored one, and with a gate for each limit."""
    then, now = parts_of(stored.report.signature), parts_of(report.signature)
    # The hash of a file with both columns changes with the run, and Spark's data frames have none.
    by_hash = not gold_holds_run and bool(then.get("gold") and now["gold"])
    if by_hash:
        _require_same_hashes(then, now, stored.name)
    old, new = _under_primary_measure(stored, report.primary), report[report.primary]
    if not by_hash:
        _require_same_support(old, new, stored.name)
    elif "common" in (then.get("documents"), now.get("documents")):
        _require_same_part(old, new, stored.name)

    types = sorted(old.per_type.keys() | new.per_type.keys(), key=natural)
    baseline = Baseline(
        file=stored.name,
        signature=stored.report.signature,
        measure=report.primary,
        micro=old.micro,
        per_type=old.per_type,
        difference=_f1(new.micro) - _f1(old.micro),
        per_type_difference={
            kind: _f1(new.per_type.get(kind)) - _f1(old.per_type.get(kind)) for kind in types
        },
        settings=[
            ChangedSetting(name=name, baseline=then.get(name), now=now.get(name))
            for name in then | now
            if name not in _NOT_SETTINGS and then.get(name) != now.get(name)
        ],
        gold_compared_by="hash" if by_hash else "support",
    )
    _require_known_types(limits, types, report.primary)
    gates = [*report.gates, *_drop_gates(old, new, limits, types)]
    return report.model_copy(update={"baseline": baseline, "gates": gates})


def _other_gold(evidence: str, file: str) -> InputError:
    return InputError(
        f"this baseline was scored on other gold: {evidence}.",
        "Score the earlier run on this gold, and store that result as the baseline.",
        file,
    )


def _require_same_hashes(then: Mapping[str, str], now: Mapping[str, str], file: str) -> None:
    for part in ("gold", "gold-texts"):
        if part in then and part in now and then[part] != now[part]:
            raise _other_gold(f"its signature has {part}:{then[part]}, and this one {part}:{now[part]}", file)


def _other_support(old: MeasureReport, new: MeasureReport) -> str | None:
    def support(scores: MeasureReport) -> dict[str, float]:
        return {kind: score.support for kind, score in scores.per_type.items() if score.support}

    if old.micro.support != new.micro.support:
        return f"its support is {old.micro.support:,}, and this gold's {new.micro.support:,}"
    return "its types have another support" if support(old) != support(new) else None


def _require_same_support(old: MeasureReport, new: MeasureReport, file: str) -> None:
    if evidence := _other_support(old, new):
        raise _other_gold(evidence, file)


def _require_same_part(old: MeasureReport, new: MeasureReport, file: str) -> None:
    """Where a run decides which of gold's documents are scored, equal hashes do not show equal gold."""
    if evidence := _other_support(old, new):
        raise InputError(
            f"this baseline was scored on another part of gold: {evidence}. "
            f"{Argument('documents', 'common')} leaves out the documents that a run lacks.",
            f"Score both runs with {Argument('documents', 'gold')}, and store the baseline again.",
            file,
        )


def _under_primary_measure(stored: Stored, primary: str) -> MeasureReport:
    if primary not in stored.report:
        raise InputError(
            f"this baseline has no score under {primary}, which is the primary measure. "
            f"It has {', '.join(stored.report.measures) or 'none'}.",
            f"Name one of those first with {Argument('measures')}, or score the earlier run under {primary}.",
            stored.name,
        )
    return stored.report[primary]


def _f1(score: Score | None) -> float:
    """A type that a result lacks earned nothing, and neither did one whose F1 is undefined."""
    return 0.0 if score is None or math.isnan(score.f1) else score.f1


def _require_known_types(limits: Limits, types: list[str], measure: str) -> None:
    for kind in limits:
        if kind is None:
            continue
        if not types:
            raise InputError(
                f"{Argument('max_drop')} has a limit for {brief(kind)}, and {measure} has no scores by type.",
                "Give a number alone, which is the limit for micro F1.",
            )
        if kind != EVERY_TYPE and kind not in types:
            cause = f"{Argument('max_drop')}: neither result has the type {brief(kind)} under {measure}."
            raise InputError(cause, suggest(kind, types))


def _drop_gates(old: MeasureReport, new: MeasureReport, limits: Limits, types: list[str]) -> list[Gate]:
    """A type's own limit replaces that for every type, under which losing a type fails however low its F1."""
    gates = []
    if None in limits:
        gates.append(_drop_gate("f1", old.micro, new.micro, limits[None]))
    for kind in types:
        before, after = old.per_type.get(kind), new.per_type.get(kind)
        if kind in limits:
            gates.append(_drop_gate(f"{kind}.f1", before, after, limits[kind]))
        elif EVERY_TYPE in limits:
            gate = _drop_gate(f"{kind}.f1", before, after, limits[EVERY_TYPE])
            if gate.passed and _is_lost(before, after):
                gate = Gate(
                    condition=f"{kind}.predicted>=1", value=0, least=1, passed=False, baseline=_f1(before)
                )
            gates.append(gate)
    return gates


def _is_lost(before: Score | None, after: Score | None) -> bool:
    is_predicted = after is not None and after.tp + after.fp > 0
    return _f1(before) > 0 and not is_predicted


def _drop_gate(rate: str, before: Score | None, after: Score | None, limit: float) -> Gate:
    least = _f1(before) - limit
    return Gate(
        condition=f"{rate}>=baseline-{limit:g}",
        value=_f1(after),
        least=least,
        passed=_f1(after) >= least - ROUNDING,
        baseline=_f1(before),
    )
