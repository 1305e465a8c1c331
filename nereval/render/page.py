"""The report: one HTML file that needs no network and no server."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files
from pathlib import PurePath
from typing import Any, Unpack

import orjson
from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from nereval.config import SCORING, configured
from nereval.diagnosis.breakdown import MEANINGS, MISSED
from nereval.files.output import refuse_overwrite, write_files
from nereval.formats.reviews import refuse_decided
from nereval.inputs.seeds import Systems
from nereval.measures.stages import STAGE_MEANINGS
from nereval.model.display import interval, p_figure, percent, score_cells, shown
from nereval.options.schema import Options, files_named
from nereval.slices.bins import BinsGiven
from nereval.stats.leaderboard import TOO_CLOSE
from nereval.stats.ranking import Average
from nereval.stats.slice_results import Slice, by_field
from nereval.tasks.report.compute import explore
from nereval.tasks.report.result import Exploration

MOST_LABELS = 40
"""A larger confusion matrix shows as a list of its fullest cells."""
_SCRIPTS = ("items", "address", "drawing", "page")


def _asset(name: str) -> str:
    return files("nereval.render").joinpath("assets", name).read_text(encoding="utf-8")


def _embedded(data: Any) -> Markup:
    """JSON in which nothing can end the script element around it."""
    text = orjson.dumps(data).decode()
    return Markup(text.replace("&", "\\u0026").replace("<", "\\u003c").replace(">", "\\u003e"))


def _axis(rates: list[float]) -> tuple[float, float]:
    """The nearest multiples of 5% that lie outside some rates, within 0 and 1."""
    steps = 20
    low = math.ceil(steps * min(rates)) - 1
    high = math.floor(steps * max(rates)) + 1
    return max(0, low) / steps, min(steps, high) / steps


def _slice_name(one: Slice) -> str:
    """How a slice is named in the page's address, and on the button that ends its filter."""
    return f"{one.field}: {one.value}"


def render(found: Exploration) -> str:
    """The page."""
    comparison = found.comparison
    environment = Environment(
        loader=FunctionLoader(_asset),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "interval": interval, "shown": shown, "cells": score_cells}
    environment.filters |= {"p": p_figure, "slice_name": _slice_name}
    low, high = _axis([bound for run in comparison.runs for bound in run.interval])
    data = {
        "runs": [run.name for run in comparison.runs],
        "pairs": [
            {**pair.model_dump(exclude={"per_type"}), "clear": pair.p_adjusted < comparison.alpha}
            for pair in comparison.pairs
        ],
        "only": found.only,
        "slices": list(map(_slice_name, found.slices)),
        "passages": found.passages,
        "sampled": found.sampled,
    }
    return environment.get_template("page.html").render(
        page=found,
        comparison=comparison,
        gold=PurePath(found.gold).name,
        on_axis=lambda rate: round(100 * min(1, max(0, (rate - low) / (high - low))), 2),
        axis=(low, high),
        meanings=MEANINGS,
        stage_meanings=STAGE_MEANINGS,
        fields=by_field(comparison.slices),
        missed=MISSED,
        too_close=TOO_CLOSE,
        most_labels=MOST_LABELS,
        style=Markup(_asset("page.css")),
        script=Markup('"use strict";\n' + "".join(_asset(f"{name}.js") for name in _SCRIPTS)),
        data=_embedded(data),
    )


@configured(SCORING)
def report(
    gold: Any,
    runs: Mapping[str, Any] | Iterable[Any],
    path: str | os.PathLike[str] | None = None,
    *,
    measures: str | Iterable[str] | None = None,
    seeds: bool = False,
    average: Average = "micro",
    trials: int = 10_000,
    seed: int = 0,
    alpha: float = 0.05,
    resample_by: str | None = None,
    by: str | Iterable[str] | None = None,
    train: Any = None,
    entities: Any = None,
    bins: BinsGiven = None,
    **options: Unpack[Options],
) -> str:
    """The HTML report, also written to `path` if there is one. The options are those of `compare`."""
    runs = list(runs) if isinstance(runs, Iterator) else runs
    inputs = [gold, train, entities, *Systems.of(runs, seeds).all_runs(), *files_named(options).values()]
    refuse_overwrite([path], inputs)
    refuse_decided([path])
    page = render(
        explore(
            gold,
            runs,
            seeds=seeds,
            average=average,
            measures=measures,
            trials=trials,
            seed=seed,
            alpha=alpha,
            resample_by=resample_by,
            by=by,
            train=train,
            entities=entities,
            bins=bins,
            **options,
        )
    )
    if path is not None:
        write_files({path: page})
    return page
