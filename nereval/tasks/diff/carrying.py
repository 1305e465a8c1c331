"""The old version's spans, at their places in the new version's texts."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import filterfalse

from nereval.model.columns import group_rows, rows_where, take
from nereval.model.span_table import SpanTable
from nereval.model.values import Fragments
from nereval.prepare.offsets import Extent, are_same_text, respelling

_CONTEXT = 12
"""How many characters on one side of a span must have moved with it."""
_LEAST_CONTEXT = 5
"""The same, where its sentence starts or ends sooner."""
_SENTENCE_END = re.compile(r"[.!?。\n]\s*")


def carried(old: SpanTable, new: SpanTable, texts: dict[str, tuple[str, str]]) -> SpanTable:
    """The old spans in the new one of each document's two `texts`. One whose text is gone has no offsets."""
    if not texts:
        return old
    starts, ends, fragments = list(old.start), list(old.end), list(old.fragments)
    new_rows = _rows_by_document(new, texts)
    for docid, rows in _rows_by_document(old, texts).items():
        marked = [piece for row in new_rows.get(docid, ()) for piece in new.pieces(row)]
        places = _places([piece for row in rows for piece in old.pieces(row)], marked, *texts[docid])
        new_pieces = _kept_apart(map(old.pieces, rows), places)
        for row in rows:
            pieces = new_pieces.get(old.pieces(row), ())
            starts[row] = pieces[0][0] if pieces else None
            ends[row] = max((end for _, end in pieces), default=None)
            fragments[row] = pieces if len(pieces) > 1 else None
    return old.replace(start=starts, end=ends, fragments=fragments)


def _kept_apart(spans: Iterable[Fragments], places: dict[Extent, Extent]) -> dict[Fragments, Fragments]:
    """Each span's new pieces. Of spans that an edit brings to one place, the nearest in length takes it."""
    coming: defaultdict[Fragments, list[Fragments]] = defaultdict(list)
    for pieces in sorted(set(spans)):
        coming[tuple(sorted({places[piece] for piece in pieces if piece in places}))].append(pieces)
    return {min(olds, key=partial(_difference_in_length, new)): new for new, olds in coming.items()}


def _difference_in_length(one: Fragments, other: Fragments) -> int:
    return abs(sum(end - start for start, end in one) - sum(end - start for start, end in other))


def _rows_by_document(spans: SpanTable, docids: dict[str, tuple[str, str]]) -> dict[str, list[int]]:
    rows = rows_where(map(docids.__contains__, spans.docid))
    return {docid: take(rows, members) for docid, members in group_rows(take(spans.docid, rows)).items()}


def _places(extents: Sequence[Extent], marked: Sequence[Extent], old: str, new: str) -> dict[Extent, Extent]:
    """Where each stretch of the old text is now. Where that is open to doubt, one that is `marked` wins."""
    if are_same_text(old, new):
        move = respelling(old, new)
        return {extent: move(*extent) for extent in extents}
    # Imported here, since most versions differ only in their spans.
    from nereval.tasks.diff.edits import Edit

    edit = Edit(old, new)
    free = set(marked)
    places = {}
    for extent in extents:
        if (place := edit.unchanged(*extent)) and place in free:
            places[extent] = place
    free.difference_update(places.values())
    rest = sorted(set(extents).difference(places))
    places |= _moved(rest, sorted(place for place in free if edit.is_inserted(place[0])), old, new)
    free.difference_update(places.values())
    for extent in filterfalse(places.__contains__, rest):
        possible = edit.carried(*extent)
        best = [*filter(free.__contains__, [*possible, *edit.beside_neighbours(*extent)]), *possible]
        if best:
            places[extent] = best[0]
    return places


def _moved(extents: Sequence[Extent], inserted: Sequence[Extent], old: str, new: str) -> dict[Extent, Extent]:
    """The stretches that are found again, with their neighbouring words, in what seems to be inserted.

    An alignment keeps the order of the words, so it takes a passage that was moved as deleted and inserted.
    """
    waiting: defaultdict[tuple[str, str, str], deque[Extent]] = defaultdict(deque)
    for place in inserted:
        for key in _in_context(new, *place):
            waiting[key].append(place)
    places: dict[Extent, Extent] = {}
    taken = set()
    for extent in extents:
        for key in _in_context(old, *extent):
            candidates = waiting[key]
            while candidates and candidates[0] in taken:
                candidates.popleft()
            if candidates:
                places[extent] = candidates[0]
                taken.add(candidates[0])
                break
    return places


def _in_context(text: str, start: int, end: int) -> Iterator[tuple[str, str, str]]:
    """A stretch with what follows it, and with what precedes it, each within its sentence or line."""
    after = _SENTENCE_END.split(text[end : end + _CONTEXT])[0]
    before = _SENTENCE_END.split(text[max(0, start - _CONTEXT) : start])[-1]
    if len(after) >= _LEAST_CONTEXT:
        yield "", text[start:end], after
    if len(before) >= _LEAST_CONTEXT:
        yield before, text[start:end], ""
