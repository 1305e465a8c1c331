"""What a model answered for one document, and whether that answer counts."""

from dataclasses import dataclass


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

    def repeats(self, text: str | None) -> bool:
        """Whether the reply is the text itself, and so found nothing."""
        return text is not None and "".join(self.written.split()) == "".join(text.split())

    def failure(self, text: str | None) -> str | None:
        """Why the reply predicts nothing for a document with that text, if it failed."""
        if self.repeats(text):
            return None
        if self.fault or self.unmarked is None:
            return self.fault
        if any(mark not in (text or "") for mark in self.unpaired):
            return "a mark is never closed"
        own, whole = ("".join(one.split()) for one in (self.unmarked, text or ""))
        if not self.marks and not (whole and own == whole):
            return "no JSON and no marks"
        is_cut = whole.startswith(own) and any(map(str.isalnum, whole[len(own) :]))
        # A reply of marks alone lists the entities, and may happen to list the text's first words.
        has_prose = len(own) > sum(len("".join(self.unmarked[a:b].split())) for a, b in self.marks)
        return "cut off" if is_cut and has_prose else None
