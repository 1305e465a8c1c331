"""The report: one HTML file that needs no network and no server."""

from __future__ import annotations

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
from nereval.model.data import Data
from nereval.model.display import interval, p_figure, percent, score_cells, shown
from nereval.options.described import lists_options
from nereval.options.schema import Options, files_named
from nereval.slices.bins import BinsGiven
from nereval.stats.leaderboard import TOO_CLOSE
from nereval.stats.ranking import Average
from nereval.stats.slice_results import Slice, by_field
from nereval.tasks.report.compute import explore
from nereval.tasks.report.result import Exploration

MOST_LABELS = 40
"""A larger confusion matrix shows as a list of its fullest cells."""
_SCRIPTS = ("items", "address", "direction", "drawing", "cards", "list", "place", "page")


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


@lists_options(Options)
@configured(SCORING)
def report(
    gold: Data,
    runs: Mapping[str, Data] | Iterable[Data],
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
    train: Data | None = None,
    entities: Data | None = None,
    bins: BinsGiven = None,
    **options: Unpack[Options],
) -> str:
    """Make one HTML page on which to explore runs and their errors.

    Args:
        gold: The right annotations: a path, or data in memory.
        runs: The systems' outputs, as a list of paths or as a dict from names to data.
        path: A file to write the page to.
        measures: A measure's name, or a list of them, of which the first is the primary one. Default: by what
            gold has.
        seeds: Each run is a folder, a pattern or a list of one system's training seeds.
        average: Rank by `"micro"` or by `"macro"` F1.
        trials: How many times the documents are resampled for intervals and tests.
        seed: The seed of the resampling.
        alpha: The adjusted p under which a difference counts as clear.
        resample_by: A metadata field, so that groups of documents are resampled together.
        by: The fields to slice by, such as `docid`, `length`, a metadata field, `entity:COLUMN`, `span:KEY`
            or `train:string`.
        train: The training data, for `train:string`, `train:entity` and `train:link`.
        entities: The columns of the slices `entity:COLUMN`: a path, a data frame, a list of dicts, or a dict
            of dicts by id.
        bins: The edges that group a numeric slice, as in `{"length": [2, 5]}`.
        **options: How the inputs are read and prepared. `Options` has them all.

    Returns:
        The page's HTML.

    Raises:
        InputError: An input cannot be read, or the file cannot be written.

    Examples:
        >>> page = report([("d", 0, 3, "PER")], {"run": [("d", 0, 3, "PER")]}, trials=100)
        >>> "<html" in page
        True
    """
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
