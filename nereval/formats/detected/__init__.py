"""The layout that says what detection decided about an input."""

from nereval.formats.detected.comments import comments_on
from nereval.formats.detected.layout import detected_layout
from nereval.formats.detected.refusal import NoLayoutError

__all__ = ["NoLayoutError", "comments_on", "detected_layout"]
