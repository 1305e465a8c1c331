"""What a model answered for one document, and whether that answer counts."""

from dataclasses import dataclass

from nereval.model.runtime import default_missing_fields


@dataclass(frozen=True, slots=True)
class Reply:
    """A reply as it was read. What depends on the document's text is decided once that is known."""

    written: str
    fault: str | None = None
    """Why it could not be parsed."""
    unmarked: str | None = None
    """For a reply with marks, the text under them."""
    marks: tuple[tuple[int, int], ...] = ()
    """Where each of its strings is in `unmarked`."""
    unpaired: tuple[str, ...] = ()
    """Marks without a partner, which are a fault unless the document has them too."""
    may_be_reversed: bool = False
    """It maps strings to strings, and only the text can show which of the two are the types."""
    is_settled: bool = False
    """It was read under a layout, so the text decides nothing, and a failed one gave no spans."""

    def repeats(self, text: str | None) -> bool:
        """Whether the reply is the text itself, and so found nothing."""
        return not self.is_settled and text is not None and _visible(self.written) == _visible(text)

    def failure(self, text: str | None) -> str | None:
        """Why the reply predicts nothing for a document with that text, if it failed."""
        if self.repeats(text):
            return None
        if self.fault or self.unmarked is None:
            return self.fault
        if any(mark not in (text or "") for mark in self.unpaired):
            return "a mark is never closed"
        is_the_text = bool(_visible(text)) and _visible(self.unmarked) == _visible(text)
        if not self.marks and not is_the_text:
            return "no JSON and no marks"
        return "cut off" if self._is_cut_off(self.unmarked, text) else None

    def _is_cut_off(self, unmarked: str, text: str | None) -> bool:
        """Whether the reply copies the start of the text, and stops before its last word."""
        copied, whole = _visible(unmarked), _visible(text)
        stops_early = whole.startswith(copied) and any(map(str.isalnum, whole[len(copied) :]))
        # A reply of marks alone lists the entities, and may happen to list the text's first words.
        marked = sum(len(_visible(unmarked[start:end])) for start, end in self.marks)
        return stops_early and len(copied) > marked


default_missing_fields(Reply)


def _visible(text: str | None) -> str:
    """The text without its white space."""
    return "".join((text or "").split())
