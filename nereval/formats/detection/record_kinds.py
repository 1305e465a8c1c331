"""Span or document?"""

from collections.abc import Sequence
from typing import Any

from nereval.formats.detection.field_names import FieldNames
from nereval.formats.detection.token_lists import is_word_piece
from nereval.formats.shared.vocabulary import ON_SPAN, normal
from nereval.options.settings import Reading


def is_one_texts_output(records: Sequence[Any], reading: Reading) -> bool:
    """Whether a list is what a Hugging Face pipeline, GLiNER or Presidio returns for a single text."""
    first = records[0] if records else None
    if not isinstance(first, dict) or FieldNames.of(reading).own_path("docid", first):
        return False
    is_gliner = (
        {"start", "end", "text", "label"} <= first.keys() <= {"start", "end", "text", "label", "score"}
    )
    is_named = (
        "entity_group" in first
        or is_word_piece(first)
        or first.keys() >= {"entity_type", "start", "end", "score"}
    )
    return is_gliner or (is_named and set(map(normal, first)).isdisjoint(ON_SPAN["docid"]))
