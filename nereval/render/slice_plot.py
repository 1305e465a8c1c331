"""The figure of a comparison within slices: a panel for each field."""

from typing import Any

from nereval.model.display import printable
from nereval.stats.leaderboard import Comparison
from nereval.stats.slice_results import FieldSlices, Slice, by_field

_MOST_SLICES = 12
_COLOURS = ("#1b3a57", "#e69f00", "#56a0d3", "#009e73", "#d55e00", "#cc79a7", "#6b7280")
_MARKERS = "osD^v"
"""Five shapes beside seven colours tell 35 runs apart, and the first five in grey print too."""


def _short(text: str) -> str:
    text = printable(text)
    return text if len(text) <= 24 else text[:23] + "…"


def draw_slices(figure: Any, result: Comparison) -> None:
    """Each run's interval in each slice. A star marks a clear difference from the reference."""
    fields = by_field(result.slices)
    row_inches = 0.2 + 0.14 * len(result.runs)
    heights = [0.9 + row_inches * min(len(field.slices), _MOST_SLICES) for field in fields]
    figure.set_size_inches(7, sum(heights) + 0.6 + 0.2 * (len(result.runs) // 4))
    panels = figure.subplots(len(fields), 1, squeeze=False, height_ratios=heights)[:, 0]
    for axes, field in zip(panels, fields, strict=True):
        _panel(axes, field, result)
    handles = panels[0].lines[1 : 2 * len(result.runs) : 2]
    title = None
    if len(result.runs) > 1:
        title = f"* differs from {_short(result.reference)}, with an adjusted p under {result.alpha}"
    # A label that starts with an underscore would be left out, so each starts with a space.
    names = [f" {_short(run.name)}" for run in result.runs]
    figure.legend(handles, names, loc="outside lower center", ncols=4, title=title)


def _panel(axes: Any, field: FieldSlices, result: Comparison) -> None:
    shown = field.shown(_MOST_SLICES)
    for row, one in enumerate(shown):
        if row % 2:
            axes.axhspan(row - 0.5, row + 0.5, color="#f3f4f6", zorder=0)
        _intervals(axes, row, one, result)
    axes.set_yticks(range(len(shown)), [f"{_short(one.value)} ({one.support:,.0f})" for one in shown])
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    cut = f", the {len(shown)} largest of {len(field.slices):,}" if len(shown) < len(field.slices) else ""
    axes.set(
        xlim=(-2, 104),
        ylim=(len(shown) - 0.5, -0.5),
        xlabel=f"{shown[0].statistic.capitalize()} (%), with its 95% interval (gold count in brackets)",
        title=f"{result.measure} by {_short(field.field)}{cut}",
    )


def _intervals(axes: Any, row: int, one: Slice, result: Comparison) -> None:
    """Two lines for each run: its interval, and then its marker."""
    for index, run in enumerate(one.runs):
        at = row + 0.8 * ((index + 0.5) / len(one.runs) - 0.5)
        colour = _COLOURS[index % len(_COLOURS)]
        low, high = (100 * bound for bound in run.interval)
        axes.plot([low, high], [at, at], color=colour, linewidth=1.5)
        axes.plot(100 * run.rate, at, _MARKERS[index % len(_MARKERS)], color=colour, markersize=5.5)
        tested = one.against(run.name, result.reference)
        if tested and tested[1].p_adjusted < result.alpha:
            axes.annotate("*", (high, at), (5, -2), textcoords="offset points", va="center", fontsize=12)
