"""Whether a low score is only a convention. Diagnosis gives notices, and never changes a score."""

import re
from collections.abc import Iterator, Mapping

from nereval.diagnosis.name_causes import id_causes, type_causes
from nereval.diagnosis.offset_causes import offset_causes
from nereval.diagnosis.sample import LEAST_GAIN, SAMPLE, Cause, Sample, is_count, places
from nereval.measures.alignment import Conditions, Measure
from nereval.measures.optional import align_with_optional
from nereval.measures.table import measure_of
from nereval.model.counts import Counts
from nereval.model.notice import Notice, notice
from nereval.model.problems import brief
from nereval.options.settings import Settings
from nereval.prepare.aligned import AlignedCorpora

_NEVER_MEET = "No document id is on both sides."
_SAME_IDS = "Give both the same ids, or name their key with --field docid=KEY."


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
    uses_strings = any(measure_of(name).matching.needs == "strings" for name in counts)
    message = "--normalize changed nothing. It applies to -m strings."
    unused = notice("unused-option", None, message, count=int(settings.normalize and not uses_strings))
    if aligned.type_weights and not any(measure_of(name).typed for name in counts):
        unused += notice("unused-option", None, "--type-weights changed nothing. No measure compares types.")
    return unused + _likely_causes(aligned, counts, settings, shared, whole)


def _likely_causes(
    aligned: AlignedCorpora,
    counts: Mapping[str, Counts],
    settings: Settings,
    shared: bool | None,
    whole: bool,
) -> list[Notice]:
    gold, pred, file = aligned.gold.spans, aligned.pred.spans, aligned.pred.source.name
    has_places = not any(side.unplaced for side in aligned.sides)
    if not (pred and has_places) and aligned.shares_no_documents():
        return notice("no-shared-documents", file, f"{_NEVER_MEET} {_SAME_IDS}")
    if not (gold and pred and has_places) or all(
        found.correct == found.predicted for found in counts.values()
    ):
        return []
    sample, notices = Sample.of(aligned, settings), []
    conditions = Conditions.of(aligned, settings)
    whole = whole and len(sample.gold) == len(gold) and len(sample.pred) == len(pred)
    if shared is None:
        shared = any(found.correct for found in counts.values()) or not aligned.shares_no_documents()
    for cause in _causes(sample, shared):
        name = next((n for n in counts if _can_show(measure_of(n), cause)), None)
        outlook = ""
        if name and cause.pred is not None:
            before = align_with_optional(measure_of(name), sample.gold, sample.pred, conditions).counts
            after = align_with_optional(
                measure_of(name), cause.gold or sample.gold, cause.pred, conditions
            ).counts
            if after.correct <= before.correct and shared:
                continue
            about = cause.bound or ("" if whole else "about ")
            outlook = (
                f" {name} F1 is {100 * counts[name].f1:.2f}; "
                f"{cause.fix} it would be {about}{100 * after.f1:.2f}{'' if whole else ' (on a sample)'}."
            )
        if outlook or not shared:
            notices += notice(cause.code, file, cause.finding + outlook, count=cause.count)
    return notices


def _can_show(measure: Measure, cause: Cause) -> bool:
    """Whether a measure can say, on a sample, what putting a cause right would gain."""
    return measure.additive and not measure.matching.knows_optional and cause.field in measure.fields


def _causes(sample: Sample, shared: bool) -> Iterator[Cause]:
    misplaced = filter(None, (_document_cause(sample, shared), offset_causes(sample) if shared else None))
    if cause := max(misplaced, key=lambda cause: cause.count, default=None):
        yield cause
    else:
        yield from filter(None, (type_causes(sample), id_causes(sample)))


def _document_cause(sample: Sample, shared: bool) -> Cause | None:
    """Ids that count from another number, or that never meet."""
    pred = sample.pred
    before = sum(map(sample.gold_at.__contains__, places(pred)))
    for fix, step in (("taken from", -1), ("added to", 1)) if all(map(is_count, pred.docid)) else ():
        moved = pred.replace(docid=[str(int(docid) + step) for docid in pred.docid])
        after = sum(map(sample.gold_at.__contains__, places(moved)))
        if after >= max(LEAST_GAIN, 3 * before, len(pred) / 4):
            finding = "The two sides seem to number their documents from different starts."
            return Cause(
                "no-shared-documents",
                finding,
                f"with 1 {fix} the run's document ids",
                "docid",
                after - before,
                moved,
            )
    if shared:
        return None
    gold, whole_run = (side.spans for side in sample.aligned.sides)
    finding = (
        f"{_NEVER_MEET} Gold has {brief(gold.docid[0])}, and the run {brief(whole_run.docid[0])}. {_SAME_IDS}"
    )
    gold = gold.take(range(min(len(gold), 20 * SAMPLE)))
    by_number = {_number(docid): docid for docid in gold.docid}
    renamed = pred.replace(docid=[by_number.get(_number(docid) or None, docid) for docid in pred.docid])
    partners = gold.in_documents(set(renamed.docid))
    if not measure_of("mention").align(partners, renamed).gold_rows:
        return Cause("no-shared-documents", finding, "", "docid", 1, None)
    fix = "with the ids paired by their digits"
    return Cause("no-shared-documents", finding, fix, "docid", 1, renamed, sample.gold or partners)


def _number(docid: str) -> str | None:
    return " ".join(run.lstrip("0") or "0" for run in re.findall(r"[0-9]+", docid))
