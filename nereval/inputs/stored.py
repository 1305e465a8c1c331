"""The JSON of a stored result, of this release or an earlier one."""

import math
from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeVar

import orjson
from pydantic import ValidationError

from nereval.files.source import Source
from nereval.model.counts import BetaRates, BetaScore, Rates, Score
from nereval.model.problems import InputError
from nereval.model.result import SCHEMA, Result

R = TypeVar("R", bound=Result)

LATER_OR_EDITED = "If a later release wrote this result, upgrade nereval. If it was edited, restore it."
_KIND_BY_OWN_KEY = {
    "faults": "check",
    "runs": "compare",
    "cells": "benchmark",
    "items": "errors",
    "mean_f1": "agree",
    "no_majority": "merge",
    "accuracy": "tokens",
    "measures": "score",
    "format": "convert",
}
"""Releases 1.0 and 1.1 wrote no `kind`. A result of theirs is of the first kind whose key it has."""
_SCORE_BY_KEYS = {
    frozenset(field.name for field in fields(score)): score for score in (Score, BetaScore, Rates, BetaRates)
}


def result_json(source: Source) -> Any:
    """The one JSON value of a file that should hold a result."""
    try:
        return orjson.loads("".join(source.chunks()))
    except orjson.JSONDecodeError as error:
        cause = f"this is not a result, since it is not valid JSON: {error.msg}."
        remedy = "Name a file that holds a result as JSON, and check that it is whole."
        raise InputError(cause, remedy, line=error.lineno) from None


def kind_of(data: Any) -> object:
    """The kind that a result states, or that its keys show. Anything but a result is refused."""
    if isinstance(data, Mapping) and "schema" in data and "signature" in data:
        if data["schema"] != SCHEMA:
            cause = f"this result has format version {data['schema']}."
            raise InputError(cause, "Upgrade nereval to read it.")
        if "kind" in data:
            return data["kind"]
        for key, kind in _KIND_BY_OWN_KEY.items():
            if key in data:
                return kind
    raise InputError(
        "this is not a result.", "Name a file that holds a result as JSON. nereval.read reads spans."
    )


def validated(result_class: type[R], data: Mapping[str, Any]) -> R:
    """The object that wrote a result."""
    own = {key: value for key, value in data.items() if key not in ("schema", "kind")}
    try:
        return result_class.model_validate(_with_scores(own))
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise InputError(f"{place}: {problem['msg'].lower()}.", LATER_OR_EDITED) from None


def _with_scores(value: Any) -> Any:
    """A score's keys say which class it is. JSON has null for a rate that was NaN."""
    if isinstance(value, list):
        return list(map(_with_scores, value))
    if not isinstance(value, dict):
        return value
    stored = {key: number for key, number in value.items() if key != "recall_tp"}
    score_class = _SCORE_BY_KEYS.get(frozenset(stored))
    if score_class is Score and stored["fp"] is None:
        recall = math.nan if stored["recall"] is None else stored["recall"]
        return stored | {"recall": recall}  # The field's type makes a `RecallScore` of it.
    if score_class and all(isinstance(number, int | float | None) for number in value.values()):
        return score_class(**{key: math.nan if number is None else number for key, number in stored.items()})
    return {key: _with_scores(inner) for key, inner in value.items()}
