"""Finding, in the text, the strings that a system named without offsets."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from nereval.model.corpus import Document, Mention
from nereval.model.span import Span, trusted_span
from nereval.prepare.offsets import Extent, squeeze

# Scripts that are written without spaces, or that attach particles, have a word boundary anywhere.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]"
)


def _is_letter(char: str) -> bool:
    return (char.isalnum() or unicodedata.category(char)[0] == "M") and not _UNSPACED.match(char)


def cuts_word(text: str, offset: int) -> bool:
    """Whether an offset falls between two letters or digits of one word."""
    return 0 < offset < len(text) and _is_letter(text[offset - 1]) and _is_letter(text[offset])


def _occurrences(text: str, wanted: str, *, loose: bool) -> Iterator[Extent]:
    if not loose:
        start = text.find(wanted)
        while start >= 0:
            yield start, start + len(wanted)
            start = text.find(wanted, start + 1)
        return
    folded = [(i, letter) for i, char in enumerate(text) if not char.isspace() for letter in _fold(char)]
    for start, end in _occurrences(
        "".join(letter for _, letter in folded), _fold(squeeze(wanted)), loose=False
    ):
        yield folded[start][0], folded[end - 1][0] + 1


def _fold(text: str) -> str:
    return unicodedata.normalize("NFD", text.casefold())


def _find(
    text: str, mention: Mention, covered: bytearray, taken: set[tuple[Extent, str | None]]
) -> Extent | None:
    wanted = mention.text.strip()
    for loose in (False, True) if wanted else ():
        best: tuple[tuple[bool, bool], Extent] | None = None
        for start, end in _occurrences(text, wanted, loose=loose):
            if ((start, end), mention.type) not in taken:
                rank = cuts_word(text, start) or cuts_word(text, end), any(covered[start:end])
                best = min(best or (rank, (start, end)), (rank, (start, end)))
                if not any(rank):
                    break
        if best:
            return best[1]
    return None


def locate(document: Document, text: str | None, placed: Iterable[Span]) -> Iterator[Span]:
    """A span for each of a document's strings. One that is not found gets offsets that match nothing.

    Each takes its first free occurrence: whole words before parts of words, outside the spans so far
    before inside them, and as written before ignoring case and white space.
    """
    text = text or ""
    covered = bytearray(len(text))
    taken: set[tuple[Extent, str | None]] = set()

    def take(start: int, end: int, kind: str | None) -> None:
        taken.add(((start, end), kind))
        covered[start:end] = b"\1" * len(covered[start:end])

    for span in placed:
        take(span.start, span.end, span.type)
    for index, mention in enumerate(document.unlocated, 1):
        if extent := _find(text, mention, covered, taken):
            take(*extent, mention.type)
        yield trusted_span(
            document.docid,
            *(extent or (-2 * index, -2 * index + 1)),
            mention.type,
            mention.entity_id,
            score=mention.score,
            text=mention.text,
            candidates=mention.candidates,
            annotator=document.annotator,
            line=document.line,
        )
