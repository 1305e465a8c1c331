"""Checking a side's offsets against the text, and moving them into the unit that is scored."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from nereval.model.corpus import Corpus, Document, Unit, group_by_document
from nereval.model.notice import Notices
from nereval.model.problems import InputError, brief
from nereval.model.span import Span, is_located, moved
from nereval.options.settings import Reading
from nereval.prepare.locate import locate
from nereval.prepare.offsets import Extent, Move, loosely, respelling, ruler, squeeze, stay, text_of

Origin = dict[tuple[str, int, int], Extent]
"""For each span that was moved, the offsets that its input gave."""


def resolve_units(sides: list[Corpus], notices: Notices) -> list[Corpus]:
    """Give every side a unit. One that does not say is `char` if it has text, and else follows the others."""
    units: list[Unit | None] = [
        side.unit or ("char" if any(document.text is not None for document in side.documents) else None)
        for side in sides
    ]
    known: Unit = next((unit for unit in units if unit), "char")
    for side, unit in zip(sides, units, strict=True):
        if unit is None and known != "char" and side.spans:
            flag = "--gold-offsets" if side is sides[0] else "--pred-offsets"
            message = (
                f"The input does not say what its offsets count, so the other side's unit, {known}, "
                f"was assumed. {flag} sets it."
            )
            notices.add("assumed-unit", side.name, message)
    return [replace(side, unit=unit or known) for side, unit in zip(sides, units, strict=True)]


def to_shared_text(unit: Unit, own: Document | None, common: Document) -> tuple[str, Move, Move] | None:
    """The text that a side's offsets refer to, the move to its code points, and on to the shared text."""
    shared = text_of(common)
    if shared is None:
        return None
    if unit == "token":
        return shared, ruler(shared, unit, own.tokens if own and own.tokens else common.tokens), stay
    text = shared if own is None or own.text is None else own.text
    onward = respelling(text, shared) if text != shared and squeeze(text) == squeeze(shared) else stay
    return text, ruler(text, unit), onward


@dataclass
class Placer:
    """Places one side's spans."""

    side: Corpus
    reading: Reading
    shared: dict[str, Document]
    notices: Notices
    to_char: bool
    trim: bool
    trust_tokens: bool
    """The joined tokens may stand in for a missing text."""
    origin: Origin = field(default_factory=dict)

    def spans(self) -> Sequence[Span]:
        """The side's spans, checked, in the unit that is scored, and with its strings located."""
        side, unit = self.side, self.side.unit or "char"
        known = any(d.text is not None or d.length is not None for d in self.shared.values())
        from_tags = side.scheme is not None and not self.reading.shift
        placed = side.spans
        if known and (self.to_char or not from_tags):
            own = {document.docid: document for document in side.documents}
            placed = [
                span
                for docid, spans in group_by_document(side.spans).items()
                for span in self._document(unit, spans, own.get(docid), self.shared.get(docid))
            ]
        with_strings = [
            document for document in side.documents if document.unlocated and not document.skipped
        ]
        return [*placed, *self._located(with_strings, placed)] if with_strings else placed

    def _document(
        self, unit: Unit, spans: list[Span], own: Document | None, common: Document | None
    ) -> list[Span]:
        if common is None:
            return spans
        moves = to_shared_text(unit, own, common) if common.text is not None or self.trust_tokens else None
        if moves is None:
            for span in spans:
                if unit == "token" and common.length is not None and span.end > common.length:
                    self._out_of_range(span)
            return spans
        if unit == "token" and not (common.tokens or (own and own.tokens)):
            words = len(moves[0].split())
            if common.length not in (None, words):
                cause = (
                    f"document {brief(common.docid)} has {common.length} tags, no tokens, "
                    f"and {words} words in its text."
                )
                raise InputError(
                    cause, "Give the tokens beside the tags.", self.side.file_of(common.docid), spans[0].line
                )
            message = "No side has tokens, so the text's words were taken as the tokens."
            self.notices.add("assumed-unit", self.side.name, message, [self.side.place_of(spans[0])])
        text, to_char, onward = moves
        placed = []
        for span in spans:
            try:
                in_chars = span if to_char is stay else moved(span, to_char)
            except InputError as error:
                error.remedy = f"The offsets may count something else: set {self.reading.flag('offsets')}."
                error.cause = f"document {brief(span.docid)}: {error.cause}"
                raise error.at(self.side.file_of(span.docid), span.line) from None
            if self.side.scheme is None or self.reading.shift:
                in_chars = self._checked(span, in_chars, text)
            if self.to_char:
                result = in_chars if onward is stay else moved(in_chars, onward)
                if result is not span:
                    self.origin[span.docid, result.start, result.end] = span.start, span.end
            placed.append(result if self.to_char else span)
        return placed

    def _note(self, code: str, message: str, span: Span, detail: str = "") -> None:
        place = (self.side.place_of(span) + detail for _ in range(1))
        self.notices.add(code, self.side.file_of(span.docid), message, place)

    def _out_of_range(self, span: Span) -> None:
        flags = f"{self.reading.flag('offsets')} and {self.reading.flag('end')}"
        self._note("out-of-range", f"Spans end past their text. Check {flags}.", span)

    def _checked(self, span: Span, in_chars: Span, text: str) -> Span:
        if in_chars.end > len(text):
            self._out_of_range(span)
            return in_chars
        actual = " ".join(text[start:end] for start, end in in_chars.pieces)
        if span.text and span.text != actual and loosely(span.text) != loosely(actual):
            flags = f"{self.reading.flag('offsets')} and {self.reading.flag('end')}"
            message = f"Spans state a text that is not the text at their offsets. Check {flags}."
            self._note("text-mismatch", message, span, f": {brief(span.text)} is {brief(actual)}")
        if self.side.unit == "token" or not (actual[0].isspace() or actual[-1].isspace()):
            return in_chars
        if self.trim and actual.strip():
            return moved(in_chars, lambda start, end: _trimmed(text, start, end))
        message = "Spans start or end with white space, and were scored so. --trim trims them."
        self._note("edge-whitespace", message, span, f": {brief(actual)}")
        return in_chars

    def _located(self, documents: list[Document], placed: Sequence[Span]) -> list[Span]:
        file, line = self.side.file_of(documents[0].docid), documents[0].line
        if self.reading.role == "gold":
            raise InputError(
                f"gold's span {brief(documents[0].unlocated[0].text)} has no start and end.",
                "Name their keys with --field start=KEY, or locate the strings first with nereval convert.",
                file,
                line,
            )
        if all(text_of(document) is None for document in self.shared.values()):
            cause = "the spans have no start and end, and there is no text to find their strings in."
            raise InputError(
                cause, "Pass --texts FILE, or name the offsets with --field start=KEY.", file, line
            )
        by_document = group_by_document(placed)
        found = [
            span
            for document in documents
            for span in locate(document, text_of(self.shared[document.docid]), by_document[document.docid])
        ]
        for span in found:
            if not is_located(span):
                message = "Strings are not in the text, or not so often, and count as false positives."
                self._note("unlocated-span", message, span)
        return found


def _trimmed(text: str, start: int, end: int) -> Extent:
    piece = text[start:end]
    if piece.isspace():
        return start, end
    return end - len(piece.lstrip()), start + len(piece.rstrip())
