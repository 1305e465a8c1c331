"""Results as figures. matplotlib is imported only here, and only when one is drawn."""

import io
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nereval.diagnosis.breakdown import MISSED
from nereval.files.output import write_files
from nereval.measures.scores import Calibration, Sweep
from nereval.model.counts import Counts, Score
from nereval.model.display import printable
from nereval.model.problems import InputError, require
from nereval.model.result import Result
from nereval.render.slice_plot import draw_slices
from nereval.stats.leaderboard import TOO_CLOSE, Comparison, Seeds
from nereval.tags import OUTSIDE
from nereval.tasks.agree.result import Agreement
from nereval.tasks.benchmark.result import Benchmark
from nereval.tasks.errors.result import Errors
from nereval.tasks.score.result import Report
from nereval.tasks.tokens.result import TokenReport

SUFFIXES = (".png", ".svg", ".pdf")
MOST_ROWS = 30
BLUE, ORANGE, DARK, GREY = "#56a0d3", "#e69f00", "#1b3a57", "#6b7280"
_STYLE = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.hashsalt": "nereval",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.axisbelow": True,
    "grid.color": "#e5e7eb",
    "legend.frameon": False,
}


def _label(text: str) -> str:
    text = printable(text)
    return text if len(text) <= 32 else text[:31] + "…"


def _if_cut(rows: int) -> str:
    """What a title adds if not all rows are shown."""
    return f", the {MOST_ROWS} largest" if rows > MOST_ROWS else ""


def _rows(axes: Any, names: Sequence[str], xlabel: str) -> None:
    axes.set_yticks(range(len(names)), [_label(name) for name in names])
    axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=xlabel)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def _bars(axes: Any, scores: Mapping[str, Score], title: str) -> None:
    names = sorted(scores, key=lambda name: -scores[name].support)[:MOST_ROWS]
    styles = ("precision", BLUE, ""), ("recall", ORANGE, "///"), ("f1", DARK, "")
    for step, (rate, colour, hatch) in enumerate(styles):
        values = [100 * getattr(scores[name], rate) for name in names]
        at = np.arange(len(names)) + (step - 1) * 0.27
        bars = axes.barh(
            at,
            values,
            0.26,
            color=colour,
            hatch=hatch,
            edgecolor="white",
            linewidth=0,
            label=rate.capitalize(),
        )
        axes.bar_label(bars, fmt="%.1f", padding=2, fontsize=8)
    _rows(
        axes,
        [f"{_label(name)[:22]} ({scores[name].support:,})" for name in names],
        "Percent (gold count in brackets)",
    )
    axes.set(xlim=(0, 107), title=title + _if_cut(len(scores)))
    axes.figure.legend(loc="outside lower center", ncols=3)


def _report(figure: Any, result: Report) -> None:
    sweep, calibration = result[result.primary].sweep, result[result.primary].calibration
    if sweep and calibration:
        figure.set_size_inches(12, 6.4)
        left, right = figure.subfigures(1, 2)
        _curve(left, result.primary, sweep)
        _reliability(right, result.primary, calibration)
    elif calibration:
        figure.set_size_inches(6, 6.8)
        _reliability(figure, result.primary, calibration)
    elif sweep:
        figure.set_size_inches(6, 5.6)
        _curve(figure, result.primary, sweep)
    else:
        _scores(figure, result)


def _scores(figure: Any, result: Report) -> None:
    if result.per_type:
        scores = result.per_type
        title = f"{result.primary} by type (micro F1 {100 * result.micro.f1:.2f})"
    else:
        scores = {name: found.micro for name, found in result.measures.items()}
        title = "Micro averages by measure"
    figure.set_size_inches(7, 1.6 + 0.62 * min(len(scores), MOST_ROWS))
    _bars(figure.subplots(), scores, title)


def _curve(figure: Any, measure: str, sweep: Sweep) -> None:
    axes = figure.subplots()
    best = sweep.best
    recall, precision = (
        [100 * getattr(point, rate) for point in sweep.points] for rate in ("recall", "precision")
    )
    axes.plot(recall, precision, color=DARK, marker="." if len(recall) < 60 else "")
    label = f"Best F1, {100 * best.f1:.2f}, at threshold {best.threshold:.4g}"
    axes.plot(
        100 * best.recall,
        100 * best.precision,
        "*",
        color=ORANGE,
        markersize=16,
        markeredgecolor="black",
        label=label,
    )
    axes.set(
        xlim=(0, 103),
        ylim=(0, 103),
        xlabel="Recall (%)",
        ylabel="Precision (%)",
        title=f"{measure}: precision and recall by threshold",
    )
    axes.grid()
    axes.legend(loc="lower left")


def _reliability(figure: Any, measure: str, calibration: Calibration) -> None:
    """Each bin's precision against its confidence, and below that how many predictions it has."""
    axes, sizes = figure.subplots(2, sharex=True, height_ratios=[4, 1])
    bins = [own for own in calibration.bins if own.count]
    points = 100 * np.array([(own.confidence, own.precision) for own in bins])
    axes.plot([0, 100], [0, 100], linestyle="dashed", color=GREY, label="Perfectly calibrated")
    axes.plot(*points.T, "o-", color=DARK, label="This run", clip_on=False)
    title = f"{measure}: reliability (ECE {100 * calibration.ece:.2f}, Brier {100 * calibration.brier:.2f})"
    axes.set(xlim=(0, 100), ylim=(0, 100), ylabel="Precision (%)")
    axes.set_title(title, pad=10)
    axes.grid()
    axes.legend(loc="upper left")
    bars = sizes.bar([50 * (own.low + own.high) for own in bins], [own.count for own in bins], 9, color=BLUE)
    sizes.bar_label(bars, fmt="{:,.0f}", fontsize=8)
    sizes.set(xlabel="Confidence (%)", ylabel="Predictions", yticks=[])
    sizes.margins(y=0.25)


def _interval(
    axes: Any, row: float, f1: float, bounds: Sequence[float], *, filled: bool, label: str | None = None
) -> None:
    colour = DARK if filled else GREY
    axes.plot([100 * bound for bound in bounds], [row, row], color=colour, linewidth=2, marker="|")
    axes.plot(
        100 * f1,
        row,
        "o",
        color=colour,
        markerfacecolor=colour if filled else "white",
        markersize=8,
        label=label,
    )
    axes.annotate(
        f"{100 * f1:.2f}", (100 * f1, row), (0, 7), textcoords="offset points", ha="center", fontsize=8
    )


def _seeds(axes: Any, row: float, seeds: Seeds | None) -> None:
    if seeds:
        axes.plot([100 * f1 for f1 in seeds.f1], [row + 0.2] * seeds.n, "^", color=ORANGE, label=" one seed")


def _comparison(figure: Any, result: Comparison) -> None:
    if result.slices:
        draw_slices(figure, result)
        return
    figure.set_size_inches(7, 1.8 + 0.45 * len(result.runs))
    axes = figure.subplots()
    for row, run in enumerate(result.runs):
        close = run.name == result.reference or result.verdict(run.name) == TOO_CLOSE
        label = f"{_label(result.reference)}, or {TOO_CLOSE}" if close else "clearly different from it"
        _interval(axes, row, run.f1, run.interval, filled=close, label=" " + label)
        _seeds(axes, row, run.seeds)
    _rows(axes, [run.name for run in result.runs], f"{result.average.title()} F1 (%), with its 95% interval")
    axes.set_title(f"Runs by {result.ranked_by}")
    _legend_below(figure)


def _legend_below(figure: Any) -> None:
    """One legend for all panels, with each label once."""
    by_label: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        by_label.update(zip(labels, handles, strict=True))
    figure.legend(by_label.values(), by_label.keys(), loc="outside lower center", ncols=3)


def _benchmark(figure: Any, result: Benchmark) -> None:
    rows = list(dict.fromkeys((cell.task, cell.measure) for cell in result.cells))
    splits = list(dict.fromkeys(cell.split for cell in result.cells))
    most = len({cell.system for cell in result.cells})
    figure.set_size_inches(1.5 + 3.6 * len(splits), len(rows) * (1.1 + 0.4 * most))
    grid = figure.subplots(len(rows), len(splits), squeeze=False, sharey="row", sharex=True)
    for (task, measure), panels in zip(rows, grid, strict=True):
        for split, axes in zip(splits, panels, strict=True):
            cells = [
                cell
                for cell in result.cells
                if (cell.task, cell.measure, cell.split) == (task, measure, split)
            ]
            for row, cell in enumerate(cells):
                if cell.f1 is not None:
                    bounds = cell.interval or [cell.f1] * 2
                    filled = cell.verdict != "clearly worse"
                    label = f"best, or {TOO_CLOSE}" if filled else cell.verdict
                    _interval(axes, row, cell.f1, bounds, filled=filled, label=cell.verdict and label)
                    _seeds(axes, row, cell.seeds)
                else:
                    axes.text(
                        0.02, row, "no run", transform=axes.get_yaxis_transform(), va="center", color=GREY
                    )
            _rows(axes, [cell.system for cell in cells], f"{measure} F1 (%), 95% interval")
            is_untested = result.alpha and not any(cell.verdict for cell in cells)
            axes.set_title(f"{_label(task)}, {_label(split)}{' (not tested)' if is_untested else ''}")
    if any(cell.verdict for cell in result.cells):
        _legend_below(figure)


def _heat(axes: Any, shades: Any, texts: list[list[str]], rows: Sequence[str], columns: Sequence[str]) -> Any:
    image = axes.imshow(shades, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    axes.set_xticks(
        range(len(columns)), list(map(_label, columns)), rotation=35, ha="right", rotation_mode="anchor"
    )
    axes.set_yticks(range(len(rows)), list(map(_label, rows)))
    for (row, column), shade in np.ndenumerate(shades):
        axes.text(
            column,
            row,
            texts[row][column],
            ha="center",
            va="center",
            fontsize=9,
            color="white" if shade > 0.55 else "black",
        )
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return image


def _confusion(axes: Any, confusion: Mapping[str, Mapping[str, int]], last: str | None = None) -> None:
    """`last` names the last column, where that is not the last row's label."""
    largest = set(sorted(confusion, key=lambda row: -sum(confusion[row].values()))[:MOST_ROWS])
    rows = [row for row in confusion if row in largest]
    columns = rows
    if last is not None:
        *_, last_row = confusion
        columns = [*(row for row in rows if row != last_row), last]
    counts = np.array([[confusion[row].get(column, 0) for column in columns] for row in rows]).reshape(
        len(rows), len(columns)
    )
    shades = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    _heat(axes, shades, [[f"{count:,}" for count in row] for row in counts], rows, columns)
    cut = _if_cut(len(confusion))
    axes.set(xlabel="Predicted", ylabel="Gold", title=f"Confusion, shaded by share of the row{cut}")


def _side(classes: int) -> float:
    """The inches that a side of a matrix takes."""
    return 2.6 + 0.6 * min(classes, MOST_ROWS)


def _tokens(figure: Any, result: TokenReport) -> None:
    if len(result.confusion) != 2:
        figure.set_size_inches(_side(len(result.confusion)) + 1, _side(len(result.confusion)))
        _confusion(figure.subplots(), result.confusion)
        return
    figure.set_size_inches(14, 4.6)
    matrix, *panels = figure.subplots(1, 3, width_ratios=[0.75, 1, 1])
    _confusion(matrix, result.confusion)
    _possible_outcomes(figure, panels, result)


def _possible_outcomes(figure: Any, panels: Sequence[Any], result: TokenReport) -> None:
    """With two labels: the accuracy and the rarer label's F1 of any system on this gold, and of this one."""
    name = min(
        (label for label in result.per_type if label != OUTSIDE),
        key=lambda label: result.per_type[label].support,
    )
    own = result.per_type[name]
    size = sum(sum(row.values()) for row in result.confusion.values())
    others = size - own.support
    true_positives = np.unique(np.linspace(0, own.support, 60).round())
    false_positives = np.unique(
        np.append(np.linspace(0, others, 70), np.geomspace(1, max(others, 1), 40).clip(max=others)).round()
    )
    possible = [Counts(tp, tp + fp, own.support) for tp in true_positives for fp in false_positives]
    accuracy = [100 * (others + 2 * c.correct - c.predicted) / size for c in possible]
    for axes, rate in zip(panels, ("precision", "recall"), strict=True):
        shades = [100 * getattr(counts, rate) for counts in possible]
        dots = axes.scatter(
            accuracy,
            [100 * c.f1 for c in possible],
            c=shades,
            s=12,
            vmin=0,
            vmax=100,
            linewidths=0,
            rasterized=True,
        )
        figure.colorbar(dots, label=f"{rate.capitalize()} (%)")
        label = f"This system: accuracy {100 * result.accuracy:.1f}, F1 {100 * own.f1:.1f}"
        axes.plot(
            100 * result.accuracy,
            100 * own.f1,
            "*",
            color="red",
            markersize=18,
            markeredgecolor="white",
            label=label,
        )
        axes.set(
            xlim=(-2, 102),
            ylim=(-2, 108),
            xlabel="Accuracy (%)",
            ylabel=f"F1 of {_label(name)} (%)",
            title=f"Possible outcomes on this gold, by {rate}",
        )
        axes.legend(loc="upper left")


def _errors(figure: Any, result: Errors) -> None:
    side = _side(len(result.confusion))
    figure.set_size_inches(side + 6, side * 0.8)
    costs, matrix = figure.subplots(1, 2, width_ratios=[4.5, side])
    gains = {
        f"{name} ({found.count:,})": 100 * (found.f1_if_fixed - result.micro.f1)
        for name, found in result.classes.items()
        if found.count and name != "correct"
    }
    names = sorted(gains, key=lambda name: -gains[name])
    costs.bar_label(
        costs.barh(range(len(names)), [gains[name] for name in names], 0.6, color=DARK),
        fmt="%+.2f",
        padding=2,
    )
    _rows(costs, names, "F1 points gained by fixing the class alone")
    costs.margins(x=0.15)
    costs.set_title(f"What errors cost ({result.measure} F1 is {100 * result.micro.f1:.2f})")
    _confusion(matrix, result.confusion, MISSED)


def _percent(rate: float | None) -> str:
    return "-" if rate is None else f"{100 * rate:.1f}"


def _agreement(figure: Any, result: Agreement) -> None:
    matrix = result.matrix()
    figure.set_size_inches(_side(len(matrix)) + 1, _side(len(matrix)) - 0.4)
    axes = figure.subplots()
    shades = np.array([list(row.values()) for row in matrix.values()], dtype=float)
    texts = [["" if a == b else _percent(f1) for b, f1 in row.items()] for a, row in matrix.items()]
    bar = figure.colorbar(_heat(axes, shades, texts, list(matrix), list(matrix)), label="F1 (%)")
    bar.set_ticks([0, 0.25, 0.5, 0.75, 1], labels=["0", "25", "50", "75", "100"])
    axes.set_title(f"Agreement between annotators ({result.measure} F1)")


_DRAW: dict[type, Callable[[Any, Any], None]] = {
    Report: _report,
    TokenReport: _tokens,
    Comparison: _comparison,
    Benchmark: _benchmark,
    Errors: _errors,
    Agreement: _agreement,
}


def check_target(path: str | os.PathLike[str]) -> None:
    """Refuse a plot that could not be written, before any work is done for it."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(
            "the extension names no kind of image.",
            f"End it in one of {', '.join(SUFFIXES)}.",
            os.fspath(path),
        )
    require("matplotlib", "Plotting")


def image(figure: Any, path: str | os.PathLike[str]) -> bytes:
    """The figure in the format of a file's extension."""
    kind = Path(path).suffix.lower().removeprefix(".")
    buffer = io.BytesIO()
    with require("matplotlib", "Plotting").rc_context(_STYLE):
        figure.savefig(
            buffer,
            format=kind,
            dpi=150,
            metadata={"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind),
        )
    return buffer.getvalue()


def plot(result: Result, path: str | os.PathLike[str] | None = None) -> Any:
    """Draw a result. This needs matplotlib.

    Args:
        result: What `score`, `score_tokens`, `compare`, `benchmark`, `errors` or `agree` returned.
        path: A PNG, SVG or PDF file to save the figure to.

    Returns:
        The matplotlib `Figure`.

    Raises:
        InputError: The result has no plot, matplotlib is not installed, or the file cannot be written.

    Examples:
        >>> import nereval
        >>> figure = plot(nereval.score([["B-PER", "O"]], [["B-PER", "O"]]))
        >>> len(figure.axes)
        1
    """
    if type(result) not in _DRAW:
        raise InputError(
            f"a {type(result).__name__} has no plot.",
            f"These have one: {', '.join(kind.__name__ for kind in _DRAW)}.",
        )
    if path is not None:
        check_target(path)
    with require("matplotlib", "Plotting").rc_context(_STYLE):
        figure = require("matplotlib.figure", "Plotting").Figure(layout="constrained")
        _DRAW[type(result)](figure, result)
    if path is not None:
        write_files({path: image(figure, path)})
    return figure
