"""A span: one marked stretch of one document."""

import dataclasses
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, ConfigDict
from pydantic.dataclasses import dataclass

from nereval.model import values
from nereval.model.runtime import default_missing_fields
from nereval.model.values import Fragments

_uncompared = partial(dataclasses.field, default=None, kw_only=True, compare=False)
"""A field that is no part of a span's identity."""


@dataclass(frozen=True, slots=True, repr=False, config=ConfigDict(extra="forbid", defer_build=True))
class Span:
    """A stretch of a document from `start` up to, but without, `end`.

    Equality and hash use the five positional fields and `fragments`, so sets of spans intersect.

    Attributes:
        docid: The document's id.
        start: The offset at which the span starts.
        end: The offset just after the span's last position.
        type: The span's type.
        entity_id: The id of the span's entity.
        fragments: The start and end of each piece of a discontinuous span.
        score: The prediction's confidence.
        votes: How many annotators marked it.
        text: The span's string.
        candidates: The entity ids that were considered, the best first.
        annotator: Who annotated it.
        line: Where the span was read, for messages.
        optional: In gold: the span need not be found, and to find it is neither right nor wrong.

    >>> {Span("d", 0, 3, "PER", score=0.5)} & {Span("d", 0, 3, "PER")} == {Span("d", 0, 3, "PER")}
    True
    """

    docid: Annotated[str, BeforeValidator(values.to_docid)]
    start: Annotated[int, BeforeValidator(lambda value: values.to_whole(value, "start"))]
    end: Annotated[int, BeforeValidator(lambda value: values.to_whole(value, "end"))]
    type: Annotated[str | None, BeforeValidator(values.to_type)] = None
    entity_id: Annotated[
        str | None, BeforeValidator(lambda value: values.to_optional_id(value, "entity_id"))
    ] = None
    fragments: Annotated[Fragments | None, BeforeValidator(values.to_fragments)] = dataclasses.field(
        default=None, kw_only=True
    )
    score: Annotated[float | None, BeforeValidator(values.to_score)] = _uncompared()
    votes: Annotated[int | None, BeforeValidator(values.to_votes)] = _uncompared()
    text: str | None = _uncompared()
    candidates: Annotated[tuple[str, ...] | None, BeforeValidator(values.to_candidates)] = _uncompared()
    annotator: Annotated[
        str | None, BeforeValidator(lambda value: values.to_optional_id(value, "annotator"))
    ] = _uncompared()
    line: int | None = _uncompared()
    optional: Annotated[bool | None, BeforeValidator(values.to_optional)] = _uncompared()

    if TYPE_CHECKING:

        def __init__(
            self,
            docid: str | int,
            start: int,
            end: int,
            type: str | None = None,
            entity_id: str | int | None = None,
            *,
            fragments: Fragments | None = None,
            score: float | None = None,
            votes: int | None = None,
            text: str | None = None,
            candidates: tuple[str, ...] | list[str] | None = None,
            annotator: str | None = None,
            line: int | None = None,
            optional: bool | None = None,
        ) -> None: ...

    def __post_init__(self) -> None:
        object.__setattr__(self, "fragments", values.check_extent(self.start, self.end, self.fragments))

    @property
    def pieces(self) -> Fragments:
        """The stretches that the span covers: its fragments, or itself."""
        return self.fragments or ((self.start, self.end),)

    def __repr__(self) -> str:
        positional = (*EXTENT, "type")
        given = [repr(getattr(self, name)) for name in positional]
        for name in FIELDS:
            value = getattr(self, name)
            if value is not None and name not in (*positional, "line"):
                given.append(f"{name}={value!r}")
        return f"Span({', '.join(given)})"


default_missing_fields(Span)
FIELDS = tuple(field.name for field in dataclasses.fields(Span))
EXTENT = ("docid", "start", "end")
IDENTITY = (*EXTENT, "type", "entity_id")
"""What tells two spans apart. Fragments count as a part of the extent."""
_Draft: Any = type("_Draft", (), {"__slots__": FIELDS})


def trusted_span(
    docid: str,
    start: int,
    end: int,
    type: str | None = None,
    entity_id: str | None = None,
    fragments: Fragments | None = None,
    score: float | None = None,
    votes: int | None = None,
    text: str | None = None,
    candidates: tuple[str, ...] | None = None,
    annotator: str | None = None,
    line: int | None = None,
    optional: bool | None = None,
) -> Span:
    """A span from values that were validated already.

    Filling a mutable twin with the same slots, and then giving it the frozen class, is several times
    faster than either validating again or going through `object.__setattr__`.
    """
    draft = _Draft()
    draft.docid = docid
    draft.start = start
    draft.end = end
    draft.type = type
    draft.entity_id = entity_id
    draft.fragments = fragments
    draft.score = score
    draft.votes = votes
    draft.text = text
    draft.candidates = candidates
    draft.annotator = annotator
    draft.line = line
    draft.optional = optional
    draft.__class__ = Span
    return draft  # type: ignore[no-any-return]
