"""What an input's offsets count, where it does not say."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from nereval.model.annotations import UNITS, Annotations, Unit
from nereval.model.columns import group_rows, take
from nereval.model.document import Document, text_of
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError
from nereval.model.span_table import SpanTable
from nereval.prepare.offsets import locate_tokens, loosely
from nereval.prepare.placing import own_map, own_text

UNIT_NAMES = {"char": "code points", "utf16": "UTF-16 units", "byte": "UTF-8 bytes", "token": "tokens"}


def with_units(
    sides: Sequence[Annotations], shared: Mapping[str, Document]
) -> tuple[list[Annotations], list[Notice], bool]:
    """Every side with a unit; the notices; and whether any unit is known, and not just the default."""
    shown = [(side.unit, "") if side.unit else shown_unit(side, shared) for side in sides]
    units = [
        unit or ("char" if side.has_text else None) for side, (unit, _) in zip(sides, shown, strict=True)
    ]
    known: Unit = next(filter(None, units), "char")
    notices = []
    for side, unit, (_, why) in zip(sides, units, shown, strict=True):
        flag = "--gold-offsets" if side is sides[0] else "--pred-offsets"
        if side.unit is None and (unit or known) != "char" and side.spans.has("end"):
            why = why or f"so the other side's unit, {known}, was assumed"
            notices += notice(
                "assumed-unit",
                side.name,
                f"The input does not say what its offsets count, {why}. {flag} sets it.",
            )
    with_unit = [side.with_unit(unit or known) for side, unit in zip(sides, units, strict=True)]
    return with_unit, notices, any(unit for unit, _ in shown)


def shown_unit(side: Annotations, shared: Mapping[str, Document]) -> tuple[Unit | None, str]:
    """The unit that an input's stated texts or its tokens show, if they show one, and why."""
    spans = side.spans.located()
    if spans.has("text") and (stated := spans.where(spans.text)):
        found: dict[Unit, int] = {}
        for unit in UNITS:
            found[unit] = _found_under(unit, stated, side, shared)
            if found[unit] == len(stated):
                break
        best = max(found, key=found.__getitem__)
        if 2 * found[best] > sum(text_of(shared.get(docid)) is not None for docid in stated.docid):
            return best, f"and its spans' texts are found under {best}"
    if spans and not spans.has("text") and _fit_tokens(spans, side):
        return "token", "and has tokens that no span ends after, so token was assumed"
    return None, ""


def _found_under(unit: Unit, spans: SpanTable, side: Annotations, shared: Mapping[str, Document]) -> int:
    """How many spans' stated texts are at their offsets, if those count `unit`."""
    found = 0
    for docid, rows in group_rows(spans.docid).items():
        own, common = side.by_docid.get(docid), shared.get(docid)
        if common is None or (text := own_text(unit, own, common)) is None:
            continue
        move = own_map(text, unit, own, common)
        for row in rows:
            with suppress(InputError):
                actual = " ".join([text[slice(*move(*piece))] for piece in spans.pieces(row)])
                stated = spans.text[row] or ""
                found += stated == actual or loosely(stated) == loosely(actual)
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
        starts, ends = ([], []) if own.text is None else locate_tokens(own.text, own.tokens)
        as_characters &= set(take(spans.start, rows)) <= set(starts) and set(take(spans.end, rows)) <= set(
            ends
        )
    return not as_characters
