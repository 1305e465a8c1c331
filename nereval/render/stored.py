"""A JSON result, read back as the object that wrote it."""

import math
import os
from dataclasses import fields
from typing import Any

import orjson
from pydantic import ValidationError

from nereval.files.source import Source
from nereval.model.counts import BetaRates, BetaScore, Rates, Score
from nereval.model.problems import InputError, brief
from nereval.model.result import SCHEMA, Result
from nereval.stats.leaderboard import Comparison
from nereval.tasks.agree.result import Agreement
from nereval.tasks.benchmark.result import Benchmark
from nereval.tasks.check.result import Check
from nereval.tasks.convert.result import Converted
from nereval.tasks.errors.result import Errors
from nereval.tasks.inspect.result import Inspection
from nereval.tasks.merge.result import Merged
from nereval.tasks.score.result import Report
from nereval.tasks.tokens.result import TokenReport

_LATER_OR_EDITED = "If a later release wrote this result, upgrade nereval. If it was edited, restore it."
_BY_OWN_KEY: dict[str, type[Result]] = {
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
"""Releases 1.0 and 1.1 wrote no `kind`. A result of theirs is of the first class whose key it has."""
_RESULTS = (
    Report,
    TokenReport,
    Comparison,
    Benchmark,
    Errors,
    Check,
    Agreement,
    Merged,
    Converted,
    Inspection,
)
_BY_KIND = {result.kind: result for result in _RESULTS}
_SCORE_BY_KEYS = {
    frozenset(field.name for field in fields(score)): score for score in (Score, BetaScore, Rates, BetaRates)
}


def load_result(path: str | os.PathLike[str]) -> Result:
    """The result in a file that `--json` or `to_dict` gave, of this release or an earlier one."""
    with Source(path, None) as source:
        data = _parsed("".join(source.chunks()))
        if (schema := data.pop("schema")) != SCHEMA:
            raise InputError(f"this result has format version {schema}.", "Upgrade nereval to read it.")
        result_class = _class_of(data)
        data.pop("kind", None)
        try:
            return result_class.model_validate(_with_scores(data))
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"]))
            raise InputError(f"{place}: {problem['msg'].lower()}.", _LATER_OR_EDITED) from None


def _parsed(text: str) -> dict[str, Any]:
    try:
        data = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        remedy = "Name a file that holds a result as JSON, and check that it is whole."
        raise InputError(f"this is not valid JSON: {error.msg}.", remedy, line=error.lineno) from None
    if not (isinstance(data, dict) and "schema" in data and "signature" in data):
        raise _not_a_result()
    return data


def _not_a_result() -> InputError:
    return InputError(
        "this is not a result.", "Name a file that holds a result as JSON. nereval.read reads spans."
    )


def _class_of(data: dict[str, Any]) -> type[Result]:
    if "kind" in data:
        kind = data["kind"]
        if not (isinstance(kind, str) and kind in _BY_KIND):
            cause = f"this result's kind is {brief(kind)}, which is none of {', '.join(sorted(_BY_KIND))}."
            raise InputError(cause, _LATER_OR_EDITED)
        return _BY_KIND[kind]
    for key, result_class in _BY_OWN_KEY.items():
        if key in data:
            return result_class
    raise _not_a_result()


def _with_scores(value: Any) -> Any:
    """A score's keys say which class it is. JSON has null for a rate that was NaN."""
    if isinstance(value, list):
        return list(map(_with_scores, value))
    if not isinstance(value, dict):
        return value
    stored = {key: number for key, number in value.items() if key != "recall_tp"}
    score_class = _SCORE_BY_KEYS.get(frozenset(stored))
    if score_class and all(isinstance(number, int | float | None) for number in value.values()):
        return score_class(**{key: math.nan if number is None else number for key, number in stored.items()})
    return {key: _with_scores(inner) for key, inner in value.items()}
