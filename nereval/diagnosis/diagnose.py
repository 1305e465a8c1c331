"""Whether a low score is only a convention. Diagnosis gives notices, and never changes a score."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from nereval.diagnosis.boundary_causes import neighbour_cause, white_space_cause, word_piece_cause
from nereval.diagnosis.name_causes import id_causes, type_causes
from nereval.diagnosis.offset_causes import offset_causes
from nereval.diagnosis.sample import LEAST_GAIN, SAMPLE, Cause, Sample, is_count
from nereval.diagnosis.swapped_fields import swapped_fields
from nereval.measures.alignment import Conditions, Measure
from nereval.measures.optional import align_with_optional
from nereval.measures.table import measure_of
from nereval.model.arguments import Argument, where_to_name
from nereval.model.counts import Counts
from nereval.model.notice import Notice, notice
from nereval.model.problems import brief
from nereval.options.settings import Settings
from nereval.prepare.aligned import AlignedCorpora

_NEVER_MEET = "No document id is on both sides."


def _same_ids_remedy(aligned: AlignedCorpora) -> str:
    layout = aligned.pred.source.provenance.layout or aligned.gold.source.provenance.layout
    return f"Give both the same ids, or name their key {where_to_name('docid', layout)}."


def diagnose(
    aligned: AlignedCorpora,
    counts: Mapping[str, Counts],
    settings: Settings,
    *,
    shared: bool | None = None,
    whole: bool = True,
) -> list[Notice]:
    """Try the usual causes on a sample, given the counts by measure.

    `shared` says whether the sides have a document in common, and `whole` that they are not a sample already.
    """
    unused = _unused_options(aligned, counts, settings)
    return unused + (swapped_fields(aligned) or _likely_causes(aligned, counts, settings, shared, whole))


def _unused_options(aligned: AlignedCorpora, names: Iterable[str], settings: Settings) -> list[Notice]:
    """Notices for the options that apply to none of the measures."""
    measures = list(map(measure_of, names))
    notices = []
    if settings.normalize and not any(measure.matching.needs == "strings" for measure in measures):
        message = f"{Argument('normalize')} changed nothing. It applies to {Argument('measures', 'strings')}."
        notices += notice("unused-option", None, message)
    if aligned.type_weights and not any(measure.typed for measure in measures):
        message = f"{Argument('type_weights')} changed nothing. No measure compares types."
        notices += notice("unused-option", None, message)
    return notices


def _likely_causes(
    aligned: AlignedCorpora,
    counts: Mapping[str, Counts],
    settings: Settings,
    shared: bool | None,
    whole: bool,
) -> list[Notice]:
    file = aligned.pred.source.name
    if not aligned.pred.spans or any(side.unplaced for side in aligned.sides):
        # Without offsets to try, only the document ids can be looked at.
        if aligned.shares_no_documents():
            return notice("no-shared-documents", file, f"{_NEVER_MEET} {_same_ids_remedy(aligned)}")
        return []
    if not aligned.gold.spans or all(found.correct == found.predicted for found in counts.values()):
        return []
    if shared is None:
        shared = any(found.correct for found in counts.values()) or not aligned.shares_no_documents()
    sample = Sample.of(aligned, settings)
    notices = []
    for cause in _causes(sample, shared):
        trial = _trial(cause, sample, counts)
        # Sides without a common document are told so, whether or not a fix gains anything.
        if shared and not (trial and trial.gains):
            continue
        message = cause.finding
        if trial:
            message += " " + _outlook(cause, trial, counts[trial.measure], whole and sample.is_whole)
        notices += _notice_of(cause, message.strip(), aligned)
    return notices


def _notice_of(cause: Cause, message: str, aligned: AlignedCorpora) -> list[Notice]:
    """A cause without a finding of its own adds its fix to the notice that preparing gave."""
    if cause.finding:
        return notice(cause.code, aligned.pred.source.name, message, count=cause.count)
    given = [found for found in aligned.notices if found.code == cause.code]
    return [Notice(cause.code, message, count=0, file=given[-1].file)]


class _Trial(NamedTuple):
    """The sample's counts under one measure, before and after a cause is put right."""

    measure: str
    before: Counts
    after: Counts

    @property
    def gains(self) -> bool:
        return self.after.f1 > self.before.f1


def _trial(cause: Cause, sample: Sample, names: Iterable[str]) -> _Trial | None:
    """Under the first measure that can show the fix, if there is one."""
    name = next((name for name in names if _can_show(measure_of(name), cause)), None)
    if name is None or cause.pred is None:
        return None
    measure, conditions = measure_of(name), Conditions.of(sample.aligned, sample.settings)
    before = align_with_optional(measure, sample.gold, sample.pred, conditions)
    after = align_with_optional(measure, cause.gold or sample.gold, cause.pred, conditions)
    return _Trial(name, before.counts, after.counts)


def _outlook(cause: Cause, trial: _Trial, now: Counts, is_exact: bool) -> str:
    """The sentence that says what a fix would gain."""
    fixed = f"{100 * trial.after.f1:.2f}"
    estimate = f"{cause.bound}{fixed}" if is_exact else f"{cause.bound or 'about '}{fixed} (on a sample)"
    return f"{trial.measure} F1 is {100 * now.f1:.2f}; {cause.fix} it would be {estimate}."


def _can_show(measure: Measure, cause: Cause) -> bool:
    """Whether a measure can say, on a sample, what putting a cause right would gain."""
    return measure.additive and not measure.matching.knows_optional and cause.field in measure.fields


def _causes(sample: Sample, shared: bool) -> list[Cause]:
    """The best explanation for misplaced spans. Other causes are looked at only if there is none."""
    if shared:
        candidates = [_numbering_cause(sample), offset_causes(sample)]
    else:
        candidates = [_numbering_cause(sample) or _other_ids_cause(sample)]
    best = max(filter(None, candidates), key=lambda cause: cause.count, default=None)
    spaces = white_space_cause(sample)
    if best:
        return [best, spaces] if spaces and spaces.count >= best.count else [best]
    others = type_causes(sample), id_causes(sample), word_piece_cause(sample), neighbour_cause(sample)
    return [cause for cause in (*others, spaces) if cause]


def _numbering_cause(sample: Sample) -> Cause | None:
    """Document ids that count from another number than gold's."""
    pred = sample.pred
    if not all(map(is_count, pred.docid)):
        return None
    before = sample.at_gold_places(pred)
    for change, step in (("taken from", -1), ("added to", 1)):
        moved = pred.replace(docid=[str(int(docid) + step) for docid in pred.docid])
        after = sample.at_gold_places(moved)
        if after >= max(LEAST_GAIN, 3 * before, len(pred) / 4):
            finding = "The two sides seem to number their documents from different starts."
            fix = f"with 1 {change} the run's document ids"
            return Cause("no-shared-documents", finding, fix, "docid", after - before, moved)
    return None


def _other_ids_cause(sample: Sample) -> Cause:
    """Document ids that never meet, though their digits may."""
    gold, pred = sample.aligned.gold.spans, sample.pred
    examples = f"Gold has {brief(gold.docid[0])}, and the run {brief(sample.aligned.pred.spans.docid[0])}."
    finding = f"{_NEVER_MEET} {examples} {_same_ids_remedy(sample.aligned)}"
    gold = gold.take(range(min(len(gold), 20 * SAMPLE)))
    by_digits = {digits: docid for docid in gold.docid if (digits := _digits(docid))}
    renamed = pred.replace(docid=[by_digits.get(_digits(docid), docid) for docid in pred.docid])
    partners = gold.in_documents(set(renamed.docid))
    if not measure_of("mention").align(partners, renamed).gold_rows:
        return Cause("no-shared-documents", finding, "", "docid", 1, None)
    fix = "with the ids paired by their digits"
    return Cause("no-shared-documents", finding, fix, "docid", 1, renamed, sample.gold or partners)


def _digits(docid: str) -> str:
    """The numbers in an id, without leading zeros."""
    return " ".join(run.lstrip("0") or "0" for run in re.findall(r"[0-9]+", docid))
