"""The tables of `sweep` and `calibration`."""

import math

from nereval.measures.scores import Calibration, Sweep
from nereval.model.arguments import Argument
from nereval.model.display import Cell, Figure, Table, percent

_SHOWN_POINTS = 10


def sweep_table(name: str, sweep: Sweep, beta: float | None) -> Table:
    """Evenly spaced thresholds, with the lowest and the best."""
    step = math.ceil(len(sweep.points) / _SHOWN_POINTS)
    shown = {point.threshold: point for point in (*sweep.points[::step], sweep.points[-1], sweep.best)}
    rows: list[list[Cell]] = []
    for threshold, point in sorted(shown.items(), reverse=True):
        f_score = percent(point.fbeta or point.f1, bold=point == sweep.best)
        rates = percent(point.precision), percent(point.recall), f_score
        rows.append([Figure(f"{threshold:.6g}"), *rates, point.tp, point.fp, point.fn])
    f_name = f"F{beta or 1:g}"
    note = (
        f"{len(rows)} of {len(sweep.points):,} thresholds. "
        f"The best {f_name} is at {Argument('min_score', sweep.best.threshold)}. "
        "Choose a threshold on development data: one tuned on the test set overstates the score."
    )
    columns = ("Threshold", "Precision", "Recall", f_name, "TP", "FP", "FN")
    return Table(f"{name} by threshold", columns, rows, notes=[note])


def calibration_tables(name: str, calibration: Calibration) -> list[Table]:
    """The three statistics, and the bins that are not empty."""
    summary: list[list[Cell]] = [
        ["Expected calibration error", percent(calibration.ece), "lower"],
        ["Brier score", percent(calibration.brier), "lower"],
        ["Average precision", percent(calibration.average_precision), "higher"],
    ]
    bins: list[list[Cell]] = []
    for own in calibration.bins:
        if own.count:
            rates = percent(own.confidence), percent(own.precision), percent(own.gap, signed=True)
            bins.append([f"{own.low:.1f} to {own.high:.1f}", own.count, *rates])
    columns = ("Score", "Predictions", "Confidence", "Precision", "Gap")
    note = "Confidence is the mean score. A positive gap means that the run is too sure."
    return [
        Table(f"{name}: calibration", ("Statistic", "Percent", "Better is"), summary),
        Table(f"{name} by confidence", columns, bins, notes=[note]),
    ]
