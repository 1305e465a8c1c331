"""The text and CSV forms of results, in nervaluate's layout."""

import csv
import io
from collections.abc import Mapping

from nereval.compat.nervaluate._loading import Documents
from nereval.compat.nervaluate.entities import OUTCOMES, EvaluationIndices, EvaluationResult

_RATES = ("precision", "recall", "f1")
_HEADINGS = (*OUTCOMES, "precision", "recall", "f1-score")
_BOLD, _CYAN, _WHITE = 1, 96, 97
_COLOUR_OF = {"correct": 92, "incorrect": 91, "partial": 93, "missed": 95, "spurious": 94}


def as_csv(first_heading: str, rows: Mapping[str, EvaluationResult]) -> str:
    """A line for each result, with unrounded rates."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([first_heading, *map(str.title, _HEADINGS)])
    for name, result in rows.items():
        writer.writerow([name, *(getattr(result, key) for key in (*OUTCOMES, *_RATES))])
    return text.getvalue()


def as_table(title: str, rows: Mapping[str, EvaluationResult], digits: int) -> str:
    """A line for each result, by name."""
    width = max(digits, len("correct"), *map(len, rows))

    def line(name: str, *cells: object) -> str:
        return f"{name:>{width}} " + "".join(f" {cell:>11}" for cell in cells) + "\n"

    body = (
        line(
            name,
            *(getattr(rows[name], outcome) for outcome in OUTCOMES),
            *(f"{getattr(rows[name], rate):.{digits}f}" for rate in _RATES),
        )
        for name in sorted(rows)
    )
    return f"Scenario: {title}\n\n{line('', *_HEADINGS)}\n{''.join(body)}"


def as_listing(
    scenario: str,
    kind: str | None,
    indices: EvaluationIndices,
    gold: Documents,
    pred: Documents,
    colors: bool,
) -> str:
    """A line for each entity, by outcome. `kind` is the one type that was scored, if any."""

    def paint(text: str, code: int) -> str:
        return f"\033[{code}m{text}\033[0m" if colors else text

    def line(name: str, document: object, place: object, details: str) -> str:
        return f"{name:<20} {document:<10} {place:<8} {details:<10}"

    quoted = f"'{paint(scenario, _CYAN)}'"
    if kind is None:
        lines = ["", f"{paint('Indices for error schema', _BOLD)} {quoted}:"]
    else:
        lines = ["", f"{paint('Entity Type', _BOLD)}: {paint(kind, _CYAN)}"]
        lines.append(f"{paint('Error Schema', _BOLD)}: {quoted}")
    lines += ["", paint(line("Category", "Instance", "Entity", "Details".ljust(25)), _BOLD)]
    lines.append(paint("-" * 78, _WHITE))
    for outcome in OUTCOMES:
        name = paint(outcome.title(), _COLOUR_OF[outcome])
        places = getattr(indices, f"{outcome}_indices")
        side = gold if outcome == "missed" else pred
        for document, place in places:
            found = side[document][place]
            lines.append(
                line(name, document, place, f"Label={found.label}, Start={found.start}, End={found.end}")
            )
        if not places:
            lines.append(line(name, "-", "-", "None"))
    return "\n".join(lines) + "\n"
