"""Bringing several inputs to the same documents, unit, types and ids."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, filterfalse
from operator import not_
from typing import NamedTuple

from nereval.decoding import decoded
from nereval.model.annotations import Annotations, Unit
from nereval.model.arguments import Argument
from nereval.model.columns import rows_where
from nereval.model.document import Document, text_of
from nereval.model.notice import Notice
from nereval.model.problems import InputError, brief
from nereval.model.span_table import SpanTable
from nereval.options.settings import Reading, Role, Settings
from nereval.prepare import filters
from nereval.prepare.aligned import AlignedCorpora, Side
from nereval.prepare.annotators import single_view
from nereval.prepare.locate import unlocatable
from nereval.prepare.pairing import paired, paired_by_text, paired_texts
from nereval.prepare.placing import placed_regions
from nereval.prepare.selection import restricted, select, without_skipped_spans
from nereval.prepare.steps import prepare
from nereval.prepare.target import Context, Prepared, Target
from nereval.prepare.texts import compare_documents, no_text_remedy, shared_documents, without_addresses
from nereval.prepare.units import with_units


def pair_and_decode(
    given: Annotations, reading: Reading, context: Context, anchor: Annotations | None = None
) -> Annotations:
    """An input with one annotator a document, paired with the anchor, and with its tags decoded.

    Decoding comes last, because the anchor's -100 mask and sentence breaks change the entities.
    """
    given = single_view(given, context.settings.annotator)
    if anchor is None:
        return decoded(given, reading)
    if context.settings.pair_by == "text":
        given = paired_by_text(anchor, given, paired_texts(anchor, context))
        if reading.role == "pred" and given.docids and given.docids.keys().isdisjoint(anchor.docids):
            cause = f"no document has a text that is also in {anchor.name}."
            raise InputError(cause, "Check that both inputs are of the same corpus.", given.name)
    else:
        given = paired(anchor, given)
    return decoded(given, reading, anchor.tagging.scheme)


def align_runs(
    gold: Annotations, runs: Mapping[str, Annotations], context: Context, only: Collection[str] | None = None
) -> dict[str, AlignedCorpora]:
    """Each run beside gold, all paired and decoded. `only` narrows them to some documents."""
    texts = paired_texts(gold, context)
    golds = _PreparedGolds()
    aligned = {}
    for name, run in runs.items():
        gold_part, run_part, unpaired = select(gold, run, texts, context.settings.documents)
        if only is not None:
            gold_part, run_part = restricted(gold_part, only), restricted(run_part, only)
        plan = _plan([gold_part, run_part], ("gold", "pred"), texts, context)
        gold_target, run_target = plan.targets
        gold_spans, gold_notices = golds.prepared(gold_target)
        run_spans, run_notices = prepare(run_target)
        gold_side = _side(gold, gold_part, gold_target, gold_spans)
        run_side = _side(run, run_part, run_target, run_spans)
        notices = [
            *context.notices,
            *gold.notices,
            *run.notices,
            *unpaired,
            *plan.notices,
            *gold_notices,
            *run_notices,
            *_label_notices(gold_side, run_side, context.settings),
        ]
        aligned[name] = _without_unannotated(
            AlignedCorpora(
                [gold_side, run_side], gold_target.documents, plan.unit, notices, context.type_weights
            )
        )
    return aligned


class _PreparedGolds:
    """Gold is prepared again only for a run that changes what it is brought to, such as its unit."""

    def __init__(self) -> None:
        self._done: list[tuple[Target, Prepared]] = []

    def prepared(self, target: Target) -> Prepared:
        for earlier, prepared in self._done:
            if _deciding(earlier) == _deciding(target):
                return prepared
        prepared = prepare(target)
        self._done.append((target, prepared))
        return prepared


def _deciding(target: Target) -> tuple[object, ...]:
    """All in gold's target that a run can change, and that decides gold's prepared spans."""
    documents = map(target.documents.get, target.source.docids)
    contents = [(d.text, d.tokens, d.length) if d else None for d in documents]
    return target.unit, target.ids, target.to_char, target.trust_tokens, target.source.docids, contents


def _label_notices(gold: Side, run: Side, settings: Settings) -> list[Notice]:
    """The notices for types, and for ids such as `NA`, that only one side has."""
    notices = filters.type_notices(set(gold.spans.type), Counter(run.spans.type), run.whole.name, settings)
    if gold.spans.has("entity_id") and run.spans.has("entity_id"):
        counts = [(side.whole.name, filters.missing_values_in(side.spans)) for side in (gold, run)]
        notices += filters.missing_value_notices(counts)
    return notices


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


def align_peers(
    inputs: Sequence[Annotations], context: Context, *, role: Role = "only", without: Collection[str] = ()
) -> AlignedCorpora:
    """Paired and decoded inputs that have one role. Each keeps its documents, but for those of `without`."""
    parts, skipped = zip(*(without_skipped_spans(given, "were left out") for given in inputs), strict=True)
    if without:
        parts = tuple(restricted(part, part.docids.keys() - without) for part in parts)
    plan = _plan(parts, [role] * len(parts), paired_texts(inputs[0], context), context)
    notices = list(chain(context.notices, *(given.notices for given in inputs), *skipped, plan.notices))
    sides = []
    for whole, part, target in zip(inputs, parts, plan.targets, strict=True):
        spans, own_notices = prepare(target)
        sides.append(_side(whole, part, target, spans))
        notices += own_notices
    return AlignedCorpora(sides, plan.targets[0].documents, plan.unit, notices)


def _side(whole: Annotations, selected: Annotations, target: Target, spans: SpanTable) -> Side:
    fields = frozenset(filter(whole.spans.has, ("type", "entity_id"))) if whole.spans else None
    follows = selected.unit is None and not selected.has_text
    unplaced = unlocatable(target.source, target.reading.role, target.documents)
    return Side(target.source, spans, fields, follows, whole, unplaced, placed_regions(target), target.ids)


class _Plan(NamedTuple):
    """What each side has to be brought to."""

    targets: list[Target]
    unit: Unit
    """The unit that all sides then have."""
    notices: list[Notice]


def _plan(
    given: Sequence[Annotations], roles: Sequence[Role], texts: Annotations | None, context: Context
) -> _Plan:
    settings = context.settings
    given = [without_addresses(side, texts) for side in given]
    shared = shared_documents(given, texts)
    sides, unit_notices, any_unit_is_known = with_units(given, shared)
    by_token = all(side.unit == "token" for side in sides)
    differences = [found for side in sides for found in compare_documents(side, shared, by_token)]
    has_text = any(text_of(document) is not None for document in shared.values())
    if not (has_text or by_token):
        _refuse_options_that_need_text(settings)
    units = _units_of_offsets(sides)
    if len(units) > 1:
        _require_text(sides, shared)
    to_char = (
        len(units) > 1
        or any(found.code == "realigned" for found in differences)
        or (has_text and _works_on_text(sides, settings))
    )
    targets = _targets(
        sides, roles, shared, context, to_char=to_char, trust_tokens=to_char or any_unit_is_known
    )
    return _Plan(targets, "char" if to_char else units.pop(), unit_notices + differences)


def _targets(
    sides: Sequence[Annotations],
    roles: Sequence[Role],
    shared: dict[str, Document],
    context: Context,
    *,
    to_char: bool,
    trust_tokens: bool,
) -> list[Target]:
    settings = context.settings
    with_roles = list(zip(sides, roles, strict=True))
    filters.require_thresholds(settings, [(side.name, role, side.spans.has) for side, role in with_roles])
    composite = any(side.provenance.composite_ids for side in sides)
    targets = []
    for side, role in with_roles:
        ids = context.ids.for_format(side.provenance.nil_pattern, composite=composite)
        reading = settings.reading(role)
        gold = sides[0] if role == "pred" else None
        targets.append(Target(side, reading, settings, ids, shared, to_char, trust_tokens, gold=gold))
    return targets


def _units_of_offsets(sides: Sequence[Annotations]) -> set[Unit]:
    """The units of the sides that have offsets, or else that of the first side."""
    with_offsets = [side for side in sides if side.spans.has("end")]
    return {side.unit or "char" for side in with_offsets or sides[:1]}


def _works_on_text(sides: Sequence[Annotations], settings: Settings) -> bool:
    """Whether strings are to be located, or an option needs offsets in the text."""
    has_strings = any(side.spans.unlocated for side in sides)
    return has_strings or settings.needs_code_points(by_token=_units_of_offsets(sides) == {"token"})


def _refuse_options_that_need_text(settings: Settings) -> None:
    for option, need in settings.text_needs().items():
        if not need.checked_by_step:
            cause = f"{Argument(option)} needs the documents' text, and no input has it."
            raise InputError(cause, no_text_remedy())


def _require_text(sides: list[Annotations], shared: dict[str, Document]) -> None:
    """Offsets in different units can only be compared through the text."""
    with_text = {docid for docid, document in shared.items() if document.text is not None or document.tokens}
    seen: dict[str, Annotations] = {}
    first = next(side for side in sides if side.spans.has("end"))
    for side in sides:
        for docid in dict.fromkeys(filterfalse(with_text.__contains__, side.spans.located().docid)):
            # Where there is no text at all, the units must agree even if the sides share no document.
            other = seen.setdefault(docid, side) if with_text else first
            if other.unit != side.unit:
                raise InputError(
                    f"its offsets count in {side.unit} and those of {other.name} in {other.unit}, "
                    f"and there is no text for document {brief(docid)} to convert them through.",
                    no_text_remedy(),
                    side.name,
                )
