"""Inputs that can be compared span by span, and the text at their spans."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from nereval.model.annotations import Annotations, Unit
from nereval.model.document import Document, text_of
from nereval.model.notice import Notice
from nereval.model.problems import InputError
from nereval.model.result import Input
from nereval.model.span_table import SpanTable
from nereval.prepare.ids import IdRules
from nereval.prepare.offsets import OffsetMap, to_code_points
from nereval.prepare.placing import moves_by_document


@dataclass(frozen=True, slots=True)
class Side:
    """One input, ready to be compared."""

    source: Annotations
    """The input as it was read, paired and cut to the scored documents."""
    spans: SpanTable
    """Distinct spans in the shared unit, with None for every NIL."""
    fields: frozenset[str] | None
    """Which of `type` and `entity_id` the input has at all; None if it has no spans."""
    follows: bool
    """The input took its unit from the other side."""
    whole: Annotations
    """The input before `--documents` cut it."""
    unplaced: InputError | None = None
    """Why its strings have no offsets."""
    regions: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    ids: IdRules = field(default_factory=IdRules)

    @property
    def strings_only(self) -> bool:
        """Whether it names strings, none of which has offsets or can be given any."""
        return bool(self.whole.spans and self.unplaced) and not self.whole.spans.has("end")

    @property
    def is_partial(self) -> bool:
        """Whether some of its spans are optional, or only parts of its documents were annotated."""
        return bool(self.regions) or self.spans.has("optional")

    def described(self, role: str) -> Input:
        return Input.of(
            role, self.whole, self.source.unit, self.ids.count_redirected(self.whole.spans.entity_id)
        )


@dataclass(frozen=True)
class AlignedCorpora:
    """Sides with the same documents, unit, types and ids. Gold, where there is one, comes first."""

    sides: list[Side]
    documents: dict[str, Document]
    unit: Unit
    notices: Sequence[Notice]
    type_weights: Mapping[tuple[str, str], float] = field(default_factory=dict)
    """What a gold type earns when it is predicted as another."""

    @property
    def gold(self) -> Side:
        return self.sides[0]

    @property
    def pred(self) -> Side:
        return self.sides[-1]

    @cached_property
    def docids(self) -> dict[str, None]:
        """Every document of any side, as an ordered set."""
        return dict.fromkeys(chain.from_iterable(side.source.docids for side in self.sides))

    def require_offsets(self) -> None:
        """Refuse sides whose strings could not be looked for in a text."""
        for side in self.sides:
            if side.unplaced:
                raise side.unplaced

    def shares_no_documents(self) -> bool:
        """Whether the run has documents, and none of them is gold's."""
        run = self.pred.whole.docids
        return bool(run) and run.keys().isdisjoint(self.gold.source.docids)

    @cached_property
    def texts(self) -> dict[str, str]:
        """Each document's text or joined tokens, where it has any."""
        return {docid: text for docid, document in self.documents.items() if (text := text_of(document))}

    def in_chars(self, spans: SpanTable) -> SpanTable:
        """The spans in code points of `texts`. Those of a document without a text stay as they are."""

        def map_of(docid: str) -> OffsetMap:
            return to_code_points(self.texts[docid], self.unit, self.documents[docid].tokens)

        return spans if self.unit == "char" else spans.moved(moves_by_document(spans, self.texts, map_of))

    def surfaces(self, spans: SpanTable) -> list[str | None]:
        """The text at each span's offsets, or else the text that it states."""
        return self.surfaces_in_chars(self.in_chars(spans))

    def surfaces_in_chars(self, spans: SpanTable) -> list[str | None]:
        """The same, for spans that are in code points already."""
        texts = map(self.texts.get, spans.docid)
        columns = zip(texts, spans.start, spans.end, spans.fragments, spans.text, strict=True)
        surfaces = []
        for text, start, end, fragments, stated in columns:
            if text is None or end is None:
                surfaces.append(stated)
            elif fragments:
                surfaces.append(" ".join(text[first:last] for first, last in fragments))
            else:
                surfaces.append(text[start:end])
        return surfaces
