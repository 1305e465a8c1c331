"""A Hugging Face pipeline's word pieces, joined as its aggregation strategy `simple` joins them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from nereval.formats.detection.token_lists import is_word_piece
from nereval.formats.shared.format import Batch
from nereval.formats.shared.tag_lists import name_the_tags
from nereval.layouts.paths import Path
from nereval.model.arguments import Argument
from nereval.model.problems import InputError, brief
from nereval.model.values import to_score, to_whole
from nereval.options.settings import Reading
from nereval.tags import OUTSIDE

ORIGINS = {"type": Path(("entity",)), "score": Path(("score",))}
"""The keys of the pieces from which an entity's are made."""


def joined(lists: list[Any], reading: Reading, batch: Batch, line: int) -> list[Any]:
    """Documents' lists of spans, with entities in place of any word pieces."""
    first = next(filter(None, lists), None)
    if not (isinstance(first, list) and isinstance(first[0], Mapping) and is_word_piece(first[0])):
        return lists
    batch.units.append(("char", line))
    return [_entities(pieces, reading) if pieces else pieces for pieces in lists]


def _label(piece: Any, reading: Reading) -> str:
    if not (isinstance(piece, Mapping) and is_word_piece(piece)) or piece.get("start") is None:
        cause = f"{brief(piece)} is not a pipeline's word piece with offsets."
        raise InputError(
            cause, "Run the pipeline with a fast tokenizer, and one aggregation strategy throughout."
        )
    label, names = piece["entity"], reading.tag_names or ()
    if (unnamed := re.fullmatch(r"LABEL_([0-9]{1,6})", label)) and label not in reading.tag_map:
        if int(unnamed[1]) >= len(names):
            raise InputError(f"the model does not name its tag {label}.", name_the_tags())
        label = names[int(unnamed[1])]
    return reading.label(label) or OUTSIDE


def _entities(pieces: Sequence[Any], reading: Reading) -> list[dict[str, Any]]:
    """A piece continues the one directly before it if it has its type and is no `B-`."""
    groups: list[tuple[str, list[Any]]] = []
    last = None
    for piece in pieces:
        label, index = _label(piece, reading), to_whole(piece["index"], "index")
        if label.startswith(("E-", "S-", "L-", "U-")):
            cause = f"the pipeline's simple strategy does not know the prefix of {brief(label)}."
            prefix = "B" if label[0] in "SU" else "I"
            raise InputError(cause, f"Pass {Argument('map_tag', {label: prefix + label[1:]})}.")
        kind = label[2:] if label.startswith(("B-", "I-")) else label
        if label.startswith("B-") or last != (kind, index - 1):
            groups.append((kind, []))
        groups[-1][1].append(piece)
        last = kind, index
    return [
        {"start": own[0]["start"], "end": own[-1].get("end"), "type": kind, "score": _mean_score(own)}
        for kind, own in groups
        if kind != OUTSIDE
    ]


def _mean_score(pieces: Sequence[Any]) -> float | None:
    scores = [score for piece in pieces if (score := to_score(piece.get("score"))) is not None]
    return sum(scores) / len(scores) if scores else None
