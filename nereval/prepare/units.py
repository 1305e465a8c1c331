"""What an input's offsets count, where it does not say."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from nereval.model.annotations import UNITS, Annotations, Unit
from nereval.model.arguments import Argument
from nereval.model.columns import group_rows, take
from nereval.model.document import Document, text_of
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError
from nereval.model.span_table import SpanTable
from nereval.prepare.offsets import locate_tokens, loosely
from nereval.prepare.placing import own_map, own_text

UNIT_NAMES = {"char": "code points", "utf16": "UTF-16 units", "byte": "UTF-8 bytes", "token": "tokens"}


class ShownUnit(NamedTuple):
    """The unit that an input states or shows, if any."""

    unit: Unit | None
    reason: str = ""
    """For a unit that is not stated, the clause that says how it shows."""


def with_units(
    sides: Sequence[Annotations], shared: Mapping[str, Document]
) -> tuple[list[Annotations], list[Notice], bool]:
    """Every side with a unit; the notices; and whether any unit is known, and not just the default."""
    shown = [ShownUnit(side.unit) if side.unit else shown_unit(side, shared) for side in sides]
    own_units = list(map(_own_unit, sides, shown))
    first_known: Unit = next(filter(None, own_units), "char")
    with_unit, notices = [], []
    for side, own_unit, (_, reason) in zip(sides, own_units, shown, strict=True):
        unit = own_unit or first_known
        with_unit.append(side.with_unit(unit))
        if side.unit is None and unit != "char" and side.spans.has("end"):
            option = Argument("gold_offsets" if side is sides[0] else "pred_offsets")
            notices += assumed_unit(side, reason or f"so the other side's unit, {unit}, was assumed", option)
    return with_unit, notices, any(found.unit for found in shown)


def _own_unit(side: Annotations, shown: ShownUnit) -> Unit | None:
    """A side with a text of its own counts code points, unless it shows otherwise."""
    if shown.unit is None and side.has_text:
        return "char"
    return shown.unit


def assumed_unit(side: Annotations, reason: str, option: Argument) -> list[Notice]:
    """The notice for a unit that the input did not state, and that `option` would set."""
    message = f"The input does not say what its offsets count, {reason}. {option} sets it."
    return notice("assumed-unit", side.name, message)


def shown_unit(side: Annotations, shared: Mapping[str, Document]) -> ShownUnit:
    """The unit that an input's stated texts or its tokens show, if they show one, and why."""
    spans = side.spans.located()
    stated = spans.where(spans.text) if spans.has("text") else None
    if stated:
        found: dict[Unit, int] = {}
        for unit in UNITS:
            found[unit] = _found_under(unit, stated, side, shared)
            if found[unit] == len(stated):
                break
        best = max(found, key=found.__getitem__)
        with_a_text = sum(text_of(shared.get(docid)) is not None for docid in stated.docid)
        if 2 * found[best] > with_a_text:
            return ShownUnit(best, f"and its spans' texts are found under {best}")
    if spans and not spans.has("text") and _fit_tokens(spans, side):
        return ShownUnit("token", "and has tokens that no span ends after, so token was assumed")
    return ShownUnit(None)


def _found_under(unit: Unit, spans: SpanTable, side: Annotations, shared: Mapping[str, Document]) -> int:
    """How many spans' stated texts are at their offsets, if those count `unit`."""
    found = 0
    for docid, rows in group_rows(spans.docid).items():
        own, common = side.by_docid.get(docid), shared.get(docid)
        if common is None:
            continue
        text = own_text(unit, own, common)
        if text is None:
            continue
        move = own_map(text, unit, own, common)
        for row in rows:
            with suppress(InputError):
                actual = " ".join([text[slice(*move(*piece))] for piece in spans.pieces(row)])
                stated = spans.text[row] or ""
                if stated == actual or loosely(stated) == loosely(actual):
                    found += 1
    return found


def _fit_tokens(spans: SpanTable, side: Annotations) -> bool:
    """Whether every span is within its tokens, and they are not all whole tokens as code points."""
    if not any(document.tokens for document in side.documents):
        return False
    as_characters = True
    for docid, rows in group_rows(spans.docid).items():
        own = side.by_docid.get(docid)
        if own is None or max(take(spans.end, rows)) > len(own.tokens or ()):
            return False
        as_characters = as_characters and _on_token_edges(spans, rows, own)
    return not as_characters


def _on_token_edges(spans: SpanTable, rows: Sequence[int], document: Document) -> bool:
    """Whether some spans, taken as code points of the document's text, are all whole tokens."""
    if document.text is None:
        return False
    starts, ends = locate_tokens(document.text, document.tokens)
    return set(starts).issuperset(take(spans.start, rows)) and set(ends).issuperset(take(spans.end, rows))
