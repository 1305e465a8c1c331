"""Each change as an item, in its context."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence

from nereval.diagnosis.excerpts import MARGIN, Excerpts, Shown, words_around
from nereval.model.columns import group_rows, rows_where, take
from nereval.model.document import text_of
from nereval.prepare.pairing import first_difference
from nereval.tasks.diff.changes import KINDS, Changes
from nereval.tasks.diff.result import Change, Moved
from nereval.tasks.diff.versions import Version

_DETAILS = {"too short": "shorter", "too long": "longer", "crossing": "shifted"}


class _Shower:
    """Shows some spans of one version. The rest need no excerpt."""

    def __init__(self, version: Version, rows: Iterable[int | None]) -> None:
        wanted = [row for row in rows if row is not None]
        self._index = {row: index for index, row in enumerate(wanted)}
        self._excerpts = Excerpts(version.aligned, version.spans.take(wanted))

    def around(self, row: int | None) -> tuple[str | None, Shown | None]:
        if row is None:
            return None, None
        context, [shown] = self._excerpts.around([self._index[row]])
        return context, shown


def listed(changes: Changes, most: int | None) -> list[Change]:
    """The changes to documents, and then those to spans. `most` keeps only the first of each kind."""
    versions = changes.versions
    in_order = _in_order(changes)
    if most is not None:
        by_kind = group_rows(KINDS[kind] for kind in take(changes.changed.kinds, in_order))
        in_order = take(in_order, sorted(place for places in by_kind.values() for place in places[:most]))
    return [
        *_whole_documents("removed", versions.old, versions.removed[:most]),
        *_whole_documents("added", versions.new, versions.added[:most]),
        *_edited_documents(changes, list(versions.edited)[:most]),
        *_spans(changes, in_order),
    ]


def _in_order(changes: Changes) -> list[int]:
    """The changed spans in the order of the new version. One whose text is gone opens its document."""
    position = {docid: index for index, docid in enumerate(changes.versions.new.docids)}
    spans = changes.changed.spans.take(changes.changed.lead_rows)
    keys = [
        (position.get(docid, len(position)), docid, start or 0, end or 0, kind or "", entity_id or "")
        for docid, start, end, kind, entity_id in zip(
            spans.docid, spans.start, spans.end, spans.type, spans.entity_id, strict=True
        )
    ]
    return sorted(range(len(keys)), key=keys.__getitem__)


def _whole_documents(kind: str, version: Version, docids: Sequence[str]) -> Iterator[Change]:
    """Documents that only one version has, each with its text and all its spans."""
    if not docids:
        return
    spans = version.spans.in_documents(set(docids))
    spans = spans.take(spans.in_order(range(len(spans))))
    excerpts, rows = Excerpts(version.aligned, spans), group_rows(spans.docid)
    for docid in docids:
        text = text_of(version.document(docid))
        shown = [excerpts.in_whole_text(row, text) for row in rows.get(docid, ())]
        old_id = docid if kind == "removed" else None
        yield Change("document", kind, docid, old_id, context=text, spans=shown)


def _edited_documents(changes: Changes, docids: Sequence[str]) -> Iterator[Change]:
    """Each with its new text, the place where the texts first differ, and the spans that only moved."""
    versions = changes.versions
    moved = _moved(changes, set(docids))
    for docid in docids:
        old, new = versions.respelt[docid]
        at = first_difference(old, new)
        yield Change(
            "document",
            "edited",
            docid,
            versions.old_ids[docid],
            context=words_around(new, at, min(len(new), at + MARGIN))[0],
            old_context=words_around(old, at, min(len(old), at + MARGIN))[0],
            text=new,
            moved=sorted(moved[docid], key=lambda one: one.old),
        )


def _moved(changes: Changes, docids: Container[str]) -> defaultdict[str, list[Moved]]:
    """In each of some documents, the spans that are the same and have other offsets."""
    items, old, new = changes.items, changes.versions.old.spans, changes.versions.new.spans
    found: defaultdict[str, list[Moved]] = defaultdict(list)
    if not docids:
        return found
    for item in rows_where(map(docids.__contains__, take(items.spans.docid, items.lead_rows))):
        old_row, new_row = changes.own_row(items.gold_rows[item]), changes.own_row(items.pred_rows[item])
        if items.kinds[item] != "correct" or old_row is None or new_row is None:
            continue
        if old.pieces(old_row) != new.pieces(new_row):
            found[new.docid[new_row]].append(Moved(old.pieces(old_row), new.pieces(new_row)))
    return found


def _spans(changes: Changes, chosen: Sequence[int]) -> Iterator[Change]:
    versions, items = changes.versions, changes.changed.take(chosen)
    old_rows = list(map(changes.own_row, items.gold_rows))
    new_rows = list(map(changes.own_row, items.pred_rows))
    before, after = _Shower(versions.old, old_rows), _Shower(versions.new, new_rows)
    docids = take(items.spans.docid, items.lead_rows)
    for kind, detail, docid, old_row, new_row in zip(
        items.kinds, items.details(), docids, old_rows, new_rows, strict=True
    ):
        old_context, old = before.around(old_row)
        context, new = after.around(new_row)
        yield Change(
            "span",
            KINDS[kind],
            docid,
            versions.old_ids[docid],
            detail=_DETAILS.get(detail or ""),
            old=old,
            new=new,
            context=context if new else old_context,
            old_context=old_context,
        )
