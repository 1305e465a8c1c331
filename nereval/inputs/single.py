"""One input on its own, as `read` and `convert` take it."""

from typing import Any

from nereval.decoding import decoded
from nereval.formats.load import load
from nereval.inputs.context import require_names_used
from nereval.model.annotations import Annotations
from nereval.prepare.annotators import single_view
from nereval.prepare.target import Context


def read_single(data: Any, context: Context) -> tuple[Annotations, Annotations]:
    """The input as it was read, and decoded. It keeps all its annotators, unless one is chosen."""
    reading, annotator = context.settings.reading("only"), context.settings.annotator
    given = load(data, reading, "input")
    require_names_used(context, [given])
    return given, decoded(given if annotator is None else single_view(given, annotator), reading)
