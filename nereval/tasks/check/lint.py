"""Annotations that are valid, but often a slip."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from nereval.model.corpus import Corpus, group_by_document
from nereval.model.notice import Notices
from nereval.model.problems import brief, listed
from nereval.model.span import Span, in_order, is_located
from nereval.prepare.aligned import Frame
from nereval.prepare.locate import cuts_word
from nereval.prepare.offsets import squeeze, text_of


def report_doubts(frame: Frame, notices: Notices) -> None:
    """Crossing spans, cut words and strings with several labels, in a frame's one side."""
    corpus = frame.gold.corpus
    spans = sorted(filter(is_located, frame.gold.spans), key=in_order)

    def report(code: str, message: str, places: list[str]) -> None:
        notices.add(code, corpus.name, message, places, len(places))

    crossing = [f"{corpus.place_of(a)} and {b.start}-{b.end}" for a, b in _crossing(spans)]
    report(
        "overlapping-spans",
        "Spans cross: each has a part outside the other. Check their boundaries.",
        crossing,
    )
    cut = [
        f"{corpus.place_of(span)}: {brief(frame.surface(span))}"
        for span in spans
        if _cuts_a_word(frame, span)
    ]
    report("split-word", "Spans start or end inside a word. Check their offsets.", cut)
    report(
        "inconsistent-label",
        "One string has several types or ids. Check that each is meant.",
        list(_inconsistent(frame, spans)),
    )


def overlapping_pairs(spans: list[Span]) -> Iterator[tuple[Span, Span]]:
    """The pairs of one document's sorted spans whose extents overlap, the earlier one first."""
    active: list[Span] = []
    for span in spans:
        active = [other for other in active if other.end > span.start]
        yield from ((other, span) for other in active)
        active.append(span)


def _crossing(spans: list[Span]) -> Iterator[tuple[Span, Span]]:
    for group in group_by_document(spans).values():
        for other, span in overlapping_pairs(group):
            touch = any(a < d and c < b for a, b in other.pieces for c, d in span.pieces)
            if touch and other.start < span.start and other.end < span.end:
                yield other, span


def _cuts_a_word(frame: Frame, span: Span) -> bool:
    document = frame.documents.get(span.docid)
    if (
        frame.unit == "token"
        or document is None
        or document.text is None
        or not (placed := frame.in_chars(span))
    ):
        return False
    return any(cuts_word(document.text, offset) for piece in placed.pieces for offset in piece)


def _inconsistent(frame: Frame, spans: list[Span]) -> Iterator[str]:
    """Labels that are stacked on a string in the same way everywhere are consistent."""
    with_ids = "entity_id" in (frame.gold.fields or ())
    labels: defaultdict[str, defaultdict[Any, list[Span]]] = defaultdict(lambda: defaultdict(list))
    for span in spans:
        if text := " ".join((frame.surface(span) or "").split()):
            labels[text][span.docid, span.start, span.end].append(span)

    def label(span: Span) -> str:
        return " ".join(filter(None, (span.type, (span.entity_id or "NIL") if with_ids else None)))

    for text, places in sorted(labels.items(), key=lambda entry: (-len(entry[1]), entry[0])):
        ways = {"+".join(map(label, stack)): stack[0] for stack in reversed(places.values())}
        if len(ways) > 1:
            counts = Counter("+".join(map(label, stack)) for stack in places.values()).most_common()
            rarest = frame.gold.corpus.place_of(ways[counts[-1][0]])
            yield f"{rarest}: {brief(text)} is {', '.join(f'{way} ({n})' for way, n in counts[:4])}"


def report_similar_types(types: Counter[str], file: str | None, notices: Notices) -> None:
    """Type names that differ only by case."""
    spellings = defaultdict(list)
    for kind, _ in types.most_common():
        spellings[kind.casefold()].append(kind)
    for usual, *others in spellings.values():
        if others:
            message = (
                f"The types {listed([usual, *others])} differ only by case; "
                f"--map-type {others[0]}={usual} joins them."
            )
            notices.add(
                "likely-type-names",
                file,
                message,
                (f"type {brief(kind)}" for kind in others),
                sum(types[k] for k in others),
            )


def report_leaks(files: list[tuple[Corpus, list[Frame]]], notices: Notices) -> None:
    """Documents whose text is also in an earlier file, as when training data leaks into a test set."""
    first: dict[str, tuple[Corpus, str]] = {}
    for corpus, frames in files:
        for document in {docid: d for frame in frames for docid, d in frame.documents.items()}.values():
            text = text_of(document) or ""
            earlier, docid = first.setdefault(squeeze(text), (corpus, document.docid))
            if earlier is not corpus and text.strip():
                place = (
                    f"{corpus.place(document.docid, document.line)} is document {brief(docid)} of "
                    f"{earlier.name}: {brief(text, 40)}"
                )
                message = (
                    "Documents have the same text as one in another file. Keep test data out of training."
                )
                notices.add("duplicate-document", corpus.name, message, [place])
