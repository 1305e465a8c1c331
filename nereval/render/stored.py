"""A JSON result, read back as the object that wrote it."""

import os
from dataclasses import fields
from typing import Any

import orjson
from pydantic import ValidationError

from nereval.files.source import Source
from nereval.model.counts import BetaRates, BetaScore, Rates, Score
from nereval.model.problems import InputError
from nereval.model.result import SCHEMA, Result
from nereval.stats.leaderboard import Comparison
from nereval.tasks.agree.result import Agreement
from nereval.tasks.benchmark.result import Benchmark
from nereval.tasks.check.result import Check
from nereval.tasks.convert.result import Converted
from nereval.tasks.errors.result import Errors
from nereval.tasks.merge.result import Merged
from nereval.tasks.score.result import Report
from nereval.tasks.tokens.result import TokenReport

_BY_KEY: dict[str, type[Result]] = {
    "faults": Check,
    "runs": Comparison,
    "cells": Benchmark,
    "items": Errors,
    "mean_f1": Agreement,
    "no_majority": Merged,
    "accuracy": TokenReport,
    "measures": Report,
    "format": Converted,
}
"""A result is of the first kind whose key it has."""
_SCORES = {frozenset(f.name for f in fields(kind)): kind for kind in (Score, BetaScore, Rates, BetaRates)}


def _with_scores(value: Any) -> Any:
    """A score's keys say which class it is. JSON has null for a rate that was NaN."""
    if isinstance(value, list):
        return list(map(_with_scores, value))
    if not isinstance(value, dict):
        return value
    kind = _SCORES.get(frozenset(value) - {"recall_tp"})
    if kind and all(isinstance(number, int | float | None) for number in value.values()):
        return kind(**{k: float("nan") if v is None else v for k, v in value.items() if k != "recall_tp"})
    return {key: _with_scores(own) for key, own in value.items()}


def load_result(path: str | os.PathLike[str]) -> Result:
    """The result in a file that `--json` or `to_dict` gave, of this release or an earlier one."""
    with Source(path, None) as source:
        try:
            data = orjson.loads("".join(source.chunks()))
        except orjson.JSONDecodeError as error:
            remedy = "Name a file that --json wrote, and check that it is whole."
            raise InputError(f"this is not valid JSON: {error.msg}.", remedy, line=error.lineno) from None
        is_ours = isinstance(data, dict) and {"schema", "signature"} <= data.keys()
        kind = next((kind for key, kind in _BY_KEY.items() if is_ours and key in data), None)
        if kind is None:
            raise InputError(
                "this is not a result.", "Name a file that --json wrote. nereval.read reads spans."
            )
        if (schema := data.pop("schema")) != SCHEMA:
            raise InputError(f"this result has format version {schema}.", "Upgrade nereval to read it.")
        try:
            return kind.model_validate(_with_scores(data))
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(
                f"{'.'.join(map(str, problem['loc']))}: {problem['msg'].lower()}.",
                "If a later release wrote this result, upgrade nereval. If it was edited, restore it.",
            ) from None
