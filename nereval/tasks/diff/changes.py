"""What became of each span of the documents that both versions have."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from nereval.measures.alignment import Measure
from nereval.measures.error_classes import Items, classify
from nereval.measures.exact import EXACT
from nereval.model.arguments import Argument
from nereval.model.columns import rows_where, take
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief
from nereval.model.span import EXTENT
from nereval.model.span_table import SpanTable
from nereval.model.values import UNTYPED
from nereval.tasks.diff.carrying import carried
from nereval.tasks.diff.result import SpanCounts, TypeChange
from nereval.tasks.diff.versions import Version, Versions

KINDS = {
    "correct": "same",
    "missed": "removed",
    "spurious": "added",
    "type": "retyped",
    "link": "relinked",
    "boundary": "resized",
    "type+boundary": "resized",
}
"""What each class of `errors` means, with the old version as gold and the new one as the run."""
LABELS = {"type": "types", "entity_id": "entity ids"}
_ROW = "row"
"""A further column: a span's row in its own version's table."""


@dataclass(frozen=True)
class Changes:
    """Both versions' spans, paired. In `items` they have the new version's ids and offsets."""

    versions: Versions
    items: Items
    uncompared: dict[str, Version]
    """The labels that only one version has, each with the version that lacks it."""

    @classmethod
    def of(cls, versions: Versions, min_iou: float) -> "Changes":
        uncompared = {}
        for name in LABELS:
            sides = [version for version in (versions.old, versions.new) if version.side.fields is not None]
            lacking = [version for version in sides if name not in (version.side.fields or ())]
            if len(lacking) == 1 and len(sides) == 2:
                uncompared[name] = lacking[0]
        old, new = _comparable(versions)
        labels = [name for name in LABELS if name not in uncompared and (old.has(name) or new.has(name))]
        alignment = Measure((*EXTENT, *labels), EXACT).align(old, new)
        return cls(versions, classify(alignment, old, new, min_iou), uncompared)

    @cached_property
    def changed(self) -> Items:
        return self.items.where([kind != "correct" for kind in self.items.kinds])

    def own_row(self, row: int | None) -> int | None:
        """A row of `items.spans` as one of its own version's table."""
        return None if row is None else int(self.items.spans[_ROW][row])

    def counts(self) -> SpanCounts:
        found = dict.fromkeys(KINDS.values(), 0)
        for kind, count in Counter(self.items.kinds).items():
            found[KINDS[kind]] += count
        return SpanCounts(**found)

    def relabelled(self) -> set[str]:
        """The documents that have the same text and other spans."""
        return set(take(self.items.spans.docid, self.changed.lead_rows)).difference(self.versions.edited)

    def types(self) -> list[TypeChange]:
        """Which type became which, the most frequent first, and then the types that came and went."""
        if "type" in self.uncompared:
            return []
        types = self.items.spans.type
        found: Counter[tuple[str | None, str | None]] = Counter()
        for old_row, new_row in zip(self.changed.gold_rows, self.changed.pred_rows, strict=True):
            old = None if old_row is None else types[old_row] or UNTYPED
            new = None if new_row is None else types[new_row] or UNTYPED
            if old != new:
                found[old, new] += 1
        rows = [TypeChange(old=old, new=new, count=count) for (old, new), count in found.items()]
        return sorted(
            rows, key=lambda one: (None in (one.old, one.new), -one.count, one.old or "", one.new or "")
        )

    def notices(self) -> list[Notice]:
        found = []
        for name, version in self.uncompared.items():
            message = f"Only the other version has {LABELS[name]}, so they were not compared."
            found += notice("missing-field", version.name, message)
        return found


def _comparable(versions: Versions) -> tuple[SpanTable, SpanTable]:
    """The spans of the common documents, under the new ids and in one unit."""
    old = _numbered(versions.old.spans).in_documents(versions.new_ids)
    new = _numbered(versions.new.spans).in_documents(versions.old_ids)
    if versions.respelt or not _count_alike(versions):
        _require_texts(versions, old, new)
        old, new = versions.old.aligned.in_chars(old), versions.new.aligned.in_chars(new)
    old = old.renamed("docid", {was: now for was, now in versions.new_ids.items() if was != now})
    return carried(old, new, versions.respelt), new


def _numbered(spans: SpanTable) -> SpanTable:
    return spans.replace(**{_ROW: range(len(spans))}) if spans else spans


def _count_alike(versions: Versions) -> bool:
    """Whether equal offsets in equal texts mean the same in both versions."""
    old, new = versions.old.aligned, versions.new.aligned
    if old.unit != new.unit:
        return False
    if old.unit != "token" or old is new:
        return True
    pairs = ((old.documents.get(was), new.documents.get(now)) for now, was in versions.old_ids.items())
    return all(not (one and other) or one.tokens == other.tokens for one, other in pairs)


def _require_texts(versions: Versions, old: SpanTable, new: SpanTable) -> None:
    """Offsets can be compared with those in another unit, or in a text, only through a text."""
    if versions.old.aligned.unit == versions.new.aligned.unit == "char":
        return
    for version, spans, other, other_ids in (
        (versions.old, old, versions.new, versions.new_ids),
        (versions.new, new, versions.old, versions.old_ids),
    ):
        is_other_unit = version.aligned.unit != other.aligned.unit
        for row in rows_where(docid not in version.aligned.texts for docid in spans.docid):
            docid = spans.docid[row]
            if is_other_unit or other_ids[docid] in other.aligned.texts:
                raise InputError(
                    f"document {brief(docid)} has no text to convert its offsets through.",
                    f"Give the document its text, or pass {Argument('texts', 'FILE')}.",
                    version.name,
                    spans.line[row],
                )
