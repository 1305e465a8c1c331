"""Bringing several inputs to the same documents, unit, types and ids."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, filterfalse
from operator import not_
from typing import Any

from nereval.decoding import decoded
from nereval.model.annotations import Annotations, Unit
from nereval.model.columns import rows_where
from nereval.model.document import Document, text_of
from nereval.model.notice import Notice
from nereval.model.problems import InputError, brief
from nereval.model.span_table import SpanTable
from nereval.options.settings import Reading, Role
from nereval.prepare import filters
from nereval.prepare.aligned import NO_TEXT, AlignedCorpora, Side
from nereval.prepare.annotators import single_view
from nereval.prepare.locate import unlocatable
from nereval.prepare.pairing import paired
from nereval.prepare.placing import placed_regions
from nereval.prepare.selection import restricted, select, without_skipped_spans
from nereval.prepare.steps import prepare
from nereval.prepare.target import Context, Prepared, Target
from nereval.prepare.texts import compare_documents, shared_documents
from nereval.prepare.units import with_units


def pair_and_decode(
    given: Annotations, reading: Reading, context: Context, anchor: Annotations | None = None
) -> Annotations:
    """An input with one annotator a document, paired with the anchor, and with its tags decoded.

    Decoding comes last, because the anchor's -100 mask and sentence breaks change the entities.
    """
    given = single_view(given, context.settings.annotator)
    return decoded(
        given if anchor is None else paired(anchor, given), reading, anchor.tagging.scheme if anchor else None
    )


def align_runs(
    gold: Annotations, runs: Mapping[str, Annotations], context: Context, only: Collection[str] | None = None
) -> dict[str, AlignedCorpora]:
    """Each run beside gold, all paired and decoded. `only` narrows them to some documents."""
    texts = None if context.texts is None else paired(gold, context.texts)
    # Gold is prepared again only for a run that changes what it is brought to, such as its unit.
    prepared_golds: list[tuple[Target, Prepared]] = []
    aligned = {}
    for name, run in runs.items():
        *sides, unpaired = select(gold, run, texts, context.settings.documents)
        sides = sides if only is None else [restricted(side, only) for side in sides]
        targets, unit, notices = _targets(sides, ("gold", "pred"), texts, context)
        gold_target, run_target = targets
        done = next((found for target, found in prepared_golds if _same_work(target, gold_target)), None)
        if done is None:
            prepared_golds.append((gold_target, done := prepare(gold_target)))
        (gold_spans, gold_notices), (run_spans, run_notices) = done, prepare(run_target)
        types = filters.type_notices(
            set(gold_spans.type), Counter(run_spans.type), run.name, context.settings
        )
        notices = [
            *context.notices,
            *gold.notices,
            *run.notices,
            *unpaired,
            *notices,
            *gold_notices,
            *run_notices,
            *types,
        ]
        ready = list(map(_side, (gold, run), sides, targets, (gold_spans, run_spans)))
        if gold_spans.has("entity_id") and run_spans.has("entity_id"):
            notices += filters.missing_value_notices(
                [(side.whole.name, filters.missing_values_in(side.spans)) for side in ready]
            )
        aligned[name] = _without_unannotated(
            AlignedCorpora(ready, gold_target.documents, unit, notices, context.type_weights)
        )
    return aligned


def _without_unannotated(aligned: AlignedCorpora) -> AlignedCorpora:
    """Where gold's annotation is missing, a prediction is neither right nor wrong."""
    gaps = aligned.gold.source.provenance.unannotated
    if not gaps:
        return aligned
    spans = aligned.in_chars(aligned.pred.spans)
    unscored = [
        any(start < b and a < end for start, end in spans.pieces(row) for a, b in gaps.get(docid, ()))
        for row, docid in enumerate(spans.docid)
    ]
    message = "Predictions that touch tokens whose gold annotation is missing were left out."
    source, rows = aligned.pred.source, rows_where(unscored)
    notices = source.notices_at(
        "skipped-record", message, spans, rows, partial(source.place_of, aligned.pred.spans)
    )
    pred = replace(aligned.pred, spans=aligned.pred.spans.where(map(not_, unscored)))
    return replace(aligned, sides=[aligned.gold, pred], notices=[*aligned.notices, *notices])


def align_peers(inputs: Sequence[Annotations], context: Context) -> AlignedCorpora:
    """Paired and decoded inputs of which none is gold. Each keeps the documents that it had."""
    sides, skipped = zip(*(without_skipped_spans(given, "were left out") for given in inputs), strict=True)
    texts = None if context.texts is None else paired(inputs[0], context.texts)
    targets, unit, shared_notices = _targets(sides, ["only"] * len(sides), texts, context)
    spans, own_notices = zip(*map(prepare, targets), strict=True)
    notices = chain(
        context.notices, *(given.notices for given in inputs), *skipped, shared_notices, *own_notices
    )
    return AlignedCorpora(
        list(map(_side, inputs, sides, targets, spans)), targets[0].documents, unit, list(notices)
    )


def _side(whole: Annotations, selected: Annotations, target: Target, spans: SpanTable) -> Side:
    fields = frozenset(filter(whole.spans.has, ("type", "entity_id"))) if whole.spans else None
    follows = selected.unit is None and not selected.has_text
    unplaced = unlocatable(target.source, target.reading.role, target.documents)
    return Side(target.source, spans, fields, follows, whole, unplaced, placed_regions(target), target.ids)


def _same_work(one: Target, other: Target) -> bool:
    """Whether preparing gold for two targets gives the same spans."""

    def deciding(target: Target) -> tuple[Any, ...]:
        documents = map(target.documents.get, target.source.docids)
        contents = [document and (document.text, document.tokens, document.length) for document in documents]
        return target.unit, target.ids, target.to_char, target.trust_tokens, target.source.docids, contents

    return deciding(one) == deciding(other)


def _targets(
    given: Sequence[Annotations], roles: Sequence[Role], texts: Annotations | None, context: Context
) -> tuple[list[Target], Unit, list[Notice]]:
    """What each side has to be brought to, and the unit that all then have."""
    settings = context.settings
    shared = shared_documents(given, texts)
    sides, notices, any_known = with_units(given, shared)
    units: set[Unit] = {s.unit or "char" for s in sides if s.spans.has("end")} or {sides[0].unit or "char"}
    by_token = all(side.unit == "token" for side in sides)
    differences = [found for side in sides for found in compare_documents(side, shared, by_token)]
    has_text = any(text_of(document) is not None for document in shared.values())
    for flag in () if has_text or by_token else ("trim", "relocate"):
        if getattr(settings, flag):
            raise InputError(f"--{flag} needs the documents' text, and no input has it.", NO_TEXT)
    if len(units) > 1:
        _require_text(sides, shared)
    to_char = (
        len(units) > 1
        or (has_text and any(side.spans.unlocated for side in sides))
        or any(found.code == "realigned" for found in differences)
        or ((settings.trim or settings.merge_adjacent) and units != {"token"} and has_text)
        or (settings.relocate and has_text)
    )
    trust_tokens = to_char or any_known
    composite = any(side.provenance.composite_ids for side in sides)
    filters.require_thresholds(
        settings, [(s.name, role, s.spans.has) for s, role in zip(sides, roles, strict=True)]
    )
    targets = []
    for side, role in zip(sides, roles, strict=True):
        ids = context.ids.for_format(side.provenance.nil_pattern, composite=composite)
        targets.append(Target(side, settings.reading(role), settings, ids, shared, to_char, trust_tokens))
    return targets, "char" if to_char else units.pop(), notices + differences


def _require_text(sides: list[Annotations], shared: dict[str, Document]) -> None:
    """Offsets in different units can only be compared through the text."""
    with_text = {docid for docid, document in shared.items() if document.text is not None or document.tokens}
    seen: dict[str, Annotations] = {}
    first = next(side for side in sides if side.spans.has("end"))
    for side in sides:
        for docid in dict.fromkeys(filterfalse(with_text.__contains__, side.spans.located().docid)):
            other = seen.setdefault(docid, side) if with_text else first
            if other.unit != side.unit:
                raise InputError(
                    f"its offsets count in {side.unit} and those of {other.name} in {other.unit}, "
                    f"and there is no text for document {brief(docid)} to convert them through.",
                    NO_TEXT,
                    side.name,
                )
