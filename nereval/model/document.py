"""A document: its text, tokens, tags and metadata."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from nereval.model.reply import Reply


@dataclass(frozen=True, slots=True)
class Mention:
    """A string that a system named without saying where it is.

    Attributes:
        text: The span's string.
        type: The span's type.
        entity_id: The id of the span's entity.
        score: The prediction's confidence.
        candidates: The entity ids that were considered, the best first.
    """

    text: str
    type: str | None = None
    entity_id: str | None = None
    score: float | None = None
    candidates: tuple[str, ...] | None = None


ABSENT_PARENT = -1
"""The parent of a label whose parent is not in its document. Such a label is no root, and nobody's child."""


@dataclass(frozen=True, slots=True)
class Label:
    """A gold span among its alternatives. Its parent and children are places in the document's `labels`."""

    start: int
    end: int
    entity_id: str | None
    optional: bool = False
    numeric: bool = False
    """A quantity or a date, which names no entity."""
    parent: int | None = None
    children: tuple[int, ...] = ()


@dataclass(slots=True)
class Document:
    """One annotator's copy of one document. Its spans are kept apart from it.

    Attributes:
        docid: The document's id.
        text: Its text, if the input has it.
        tokens: Its tokens, if the input has them.
        meta: Its other simple values, which can be sliced by.
        annotator: Who annotated it.
        tags: The tags as written, with None where a position is masked.
        unlocated: Filled in a `Corpus` only. Inside the package, strings are spans without offsets.
        skipped: The annotator rejected, ignored or cancelled the document, or never did it.
        line: The line on which it was read.
        token_lines: The line of each token.
        reply: The model's reply that the document's spans were read from.
        region: In gold, the part that was annotated, if that is not all.
        links: Beside the tags, each token's ids, best first.
        labels: ELEVANT's gold, in which a label's children are another way to annotate it.
    """

    docid: str
    text: str | None = None
    tokens: Sequence[str] | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    annotator: str | None = None
    tags: Sequence[str | None] | None = None
    unlocated: Sequence[Mention] = ()
    skipped: bool = False
    line: int | None = None
    token_lines: Sequence[int] | None = None
    reply: Reply | None = None
    region: tuple[int, int] | None = None
    links: Sequence[tuple[str, ...]] | None = None
    labels: Sequence[Label] = ()

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        """A field that a pickle from an earlier release lacks takes its default."""
        Document.__init__(self, **state[1])

    @property
    def length(self) -> int | None:
        """The number of tokens, where that is known."""
        row = self.tags if self.tokens is None else self.tokens
        return None if row is None else len(row)

    def with_content(
        self, text: str | None, tokens: Sequence[str] | None, meta: dict[str, Any]
    ) -> "Document":
        """A copy with another text, tokens and metadata. It is several times faster than `replace`."""
        return Document(
            self.docid,
            text,
            tokens,
            meta,
            self.annotator,
            self.tags,
            self.unlocated,
            self.skipped,
            self.line,
            self.token_lines,
            self.reply,
            self.region,
            self.links,
            self.labels,
        )

    def line_of(self, token: int) -> int | None:
        """The line that a token was read from."""
        lines = self.token_lines
        if not lines:
            return self.line
        return lines[token] if token < len(lines) else lines[-1]


def text_of(document: Document | None) -> str | None:
    """A document's text, or else its tokens joined by one space."""
    if document is None:
        return None
    if document.text is None and document.tokens:
        return " ".join(document.tokens)
    return document.text
