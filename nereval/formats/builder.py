"""Collects what a reader finds into a `Corpus`, validating it on the way."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from operator import lt
from types import GenericAlias
from typing import Annotated, Any

from pydantic import FailFast, Field, TypeAdapter, ValidationError

from nereval.formats.records.layout import Fields
from nereval.model import values
from nereval.model.columns import SpanColumns, column
from nereval.model.corpus import Corpus, Document, Mention, Unit
from nereval.model.notice import Notices
from nereval.model.problems import InputError, brief, name_place
from nereval.model.span import Span, trusted_span
from nereval.options.settings import Reading

_CONVERT: dict[str, Callable[[Any], Any]] = {
    "docid": values.to_id,
    "start": partial(values.to_whole, field="start"),
    "end": partial(values.to_whole, field="end"),
    "type": values.to_type,
    "entity_id": values.to_optional_id,
    "fragments": values.to_fragments,
    "score": values.to_score,
    "votes": values.to_votes,
    "text": values.to_text,
    "candidates": values.to_candidates,
    "annotator": partial(values.to_optional_id, field="annotator"),
}
_Whole = Annotated[int, Field(ge=0, lt=values.MAX_OFFSET)]
# Values that need no conversion. A whole column of them is validated in one call.
_CLEAN: dict[str, Any] = {
    "docid": str,
    "start": _Whole,
    "end": _Whole,
    "entity_id": str | None,
    "votes": _Whole | None,
}


@cache
def _adapter(name: str) -> TypeAdapter[list[Any]]:
    kind: Any = Annotated[GenericAlias(list, _CLEAN[name]), FailFast()]
    return TypeAdapter(kind)


def _validated(name: str, raw: list[Any]) -> list[Any]:
    if name == "type":
        try:
            kinds = set(raw)
        except TypeError:
            kinds = {0}
        if all(kind is None or type(kind) is str for kind in kinds):
            return list(map({kind: values.to_type(kind) for kind in kinds}.get, raw))
    if name in _CLEAN:
        try:
            clean = _adapter(name).validate_python(raw, strict=True)
            if name not in ("docid", "entity_id") or _are_plain_ids(clean):
                return clean
        except ValidationError:
            pass
    return list(map(_CONVERT[name], raw))


def _are_plain_ids(ids: list[str | None]) -> bool:
    """Whether no id is empty, could be a rounded number or needs trimming."""
    joined = "\0".join(filter(None, ids))
    if "+" in joined or ".0" in joined or "" in ids:
        return False
    return joined.split(maxsplit=1) == [joined] or all(i == i.strip() for i in ids if i)


class Builder:
    """The corpus under construction. Readers hand it raw values; several files may feed one."""

    def __init__(self, name: str, reading: Reading) -> None:
        self.reading = reading
        self.corpus = Corpus(name=name)
        self.spans: SpanColumns | list[Span] = SpanColumns()
        self.file = name
        self.fields = Fields(reading)
        self.notices = Notices()
        self.unread: set[str] = set()
        self.on_batch: Callable[[], None] = lambda: None
        self._documents: dict[tuple[str, str | None], Document] = {}
        self._listed = False
        self._has_ids: bool | None = None
        self._numbers: dict[tuple[Any, int], str] = {}
        self._repeats: Counter[Any] = Counter()
        self._errors: list[InputError] = []
        self.set_ends(inclusive=False)

    def set_ends(self, *, inclusive: bool) -> None:
        """Say what the format's ends are. The user's flag overrides it."""
        self.corpus.inclusive = inclusive if self.reading.end is None else self.reading.end == "inclusive"
        self._shift = self.reading.shift
        self._end_shift = self.reading.shift + self.corpus.inclusive

    def set_unit(self, unit: Unit) -> None:
        """Say what the input's offsets count."""
        if self.corpus.unit not in (None, unit):
            raise InputError(
                f"these offsets count in {unit}, and earlier ones in {self.corpus.unit}.",
                "Use one unit throughout.",
            )
        self.corpus.unit = unit

    def fail(self, error: InputError, line: int | None = None) -> None:
        """Report a bad record. It is raised at once, unless the reading collects several."""
        self._errors.append(error.at(self.file, line))
        if len(self._errors) >= self.reading.most_errors:
            self._raise_errors()

    def _raise_errors(self) -> None:
        if self._errors:
            first, *others = sorted(self._errors, key=lambda error: (error.file or "", error.line or 0))
            first.others = others
            raise first

    def skip(self, what: str, line: int | None) -> None:
        """Note a record that holds nothing to score."""
        place = name_place(self.file, line).removeprefix(f"{self.file}, ")
        self.notices.add("skipped-record", self.file, what, [place])

    def span(self, line: int | None, raw: Mapping[str, Any]) -> None:
        """Add one span from its raw fields."""
        found = {name: _CONVERT[name](value) for name, value in raw.items()}
        if fragments := found.get("fragments"):
            found.setdefault("start", fragments[0][0])
            found.setdefault("end", max(end for _, end in fragments))
            fragments = tuple((start + self._shift, end + self._end_shift) for start, end in fragments)
        for name in ("start", "end", "docid"):
            if name not in found:
                _CONVERT[name](None)
        found["start"] += self._shift
        found["end"] += self._end_shift
        flag = "" if self.corpus.inclusive else self.reading.flag("end")
        found["fragments"] = values.check_extent(found["start"], found["end"], fragments, flag)
        if isinstance(self.spans, SpanColumns):
            self.spans = list(self.spans)
        self.spans.append(trusted_span(**found, line=line))

    def columns(self, lines: Sequence[int], raw: Mapping[str, list[Any]]) -> bool:
        """Add a batch of spans at once. False, with nothing added, if a row needs a closer look."""
        if "fragments" in raw:
            return False
        try:
            found = {name: _validated(name, given) for name, given in raw.items()}
        except InputError:
            return False
        for name, shift in (("start", self._shift), ("end", self._end_shift)):
            if shift:
                found[name] = [offset + shift for offset in found[name]]
        if min(found["start"], default=0) < 0 or not all(map(lt, found["start"], found["end"])):
            return False
        # A document's spans mostly follow each other, so sharing ids in a batch saves most of their memory.
        found["docid"] = list(map(dict[str, str]().setdefault, found["docid"], found["docid"]))
        batch = {**found, "line": lines}
        if isinstance(self.spans, SpanColumns):
            self.spans.add(batch)
        else:
            self.spans.extend(SpanColumns(batch))
        return True

    def mention(self, line: int | None, raw: Mapping[str, Any]) -> None:
        """Add a string that has no offsets, to be located in the text later."""
        found = {name: _CONVERT[name](value) for name, value in raw.items()}
        key = (values.to_id(found.get("docid")), found.get("annotator"))
        document = self._documents.get(key) or self._documents.setdefault(
            key, Document(key[0], annotator=key[1], line=line)
        )
        if not isinstance(document.unlocated, list):
            document.unlocated = []
        details = (found.get(name) for name in ("type", "entity_id", "score", "candidates"))
        document.unlocated.append(Mention(found["text"] or "", *details))

    def document(self, docid: Any, **details: Any) -> Document:
        """Add a document. Without an id it gets the next number."""
        if self._has_ids is None:
            self._has_ids = docid is not None
        if self._has_ids != (docid is not None):
            raise InputError("some documents have an id and some have none.", "Give every document its id.")
        self._listed = True
        document = Document("" if docid is None else values.to_id(docid), **details)
        document.annotator = values.to_optional_id(document.annotator, "annotator")
        if docid is None:
            document.docid = self._number(document)
        known = self._documents.setdefault((document.docid, document.annotator), document)
        return document if known is document else self._again(known, document)

    def _number(self, document: Document) -> str:
        """Without ids, the same text from another annotator is the same document."""
        key: tuple[Any, int] = (None, len(self._numbers))
        content = document.text or tuple(document.tokens or ())
        if document.annotator is not None and content:
            self._repeats[content, document.annotator] += 1
            key = (content, self._repeats[content, document.annotator])
        return self._numbers.setdefault(key, str(len(self._numbers)))

    def _again(self, known: Document, document: Document) -> Document:
        for name in ("text", "tokens", "tags"):
            before, now = getattr(known, name), getattr(document, name)
            if before is None:
                setattr(known, name, now)
            elif now is not None and now != before:
                raise InputError(
                    f"document {brief(known.docid)} comes again with other {name} (first on line "
                    f"{known.line}).",
                    "Give each document its own id, or name the key that holds it with --field docid=KEY.",
                )
        if known.skipped != document.skipped:
            raise InputError(
                f"document {brief(known.docid)} is both accepted and rejected.", "Keep one of its records."
            )
        if document.tags is not None:
            message = "A tagged document came again and was read once."
            self.notices.add("duplicate-document", self.file, message, [f"line {document.line}"])
        known.meta = document.meta | known.meta
        return known

    def finish(self, *, streamed: bool = False) -> Corpus:
        """The corpus, with its tags not yet decoded. `streamed` says that its spans were taken away."""
        self._raise_errors()
        documents = list(self._documents.values())
        if any(document.tags is not None for document in documents):
            if self.spans or any(document.unlocated for document in documents):
                raise InputError("some records have tags and some have spans.", "Use one kind.", self.file)
            self.corpus.unit = "token"
            for document in documents:
                if document.tags is None and document.tokens is None and document.text is None:
                    document.tags = ()
        elif self.reading.unit:
            self.corpus.unit = self.reading.unit
        if documents or self.spans or (streamed and self.corpus.format):
            for name in sorted(self.reading.own_fields - self.fields.found):
                raise unknown_field(name, self.reading.fields[name], self.corpus.name)
        return replace(
            self.corpus,
            spans=self.spans,
            documents=documents,
            numbered=self._has_ids is False,
            spans_only=not self._listed,
            notices=list(self.notices),
            fields_found=frozenset(self.fields.found),
            unread=frozenset(self.unread),
        )

    @property
    def size(self) -> tuple[int, int]:
        """How many spans and documents there are so far."""
        return len(self.spans), len(self._documents)

    def ids_since(self, size: tuple[int, int]) -> list[str]:
        """The documents named since the builder had that size."""
        listed = list(self._documents)[size[1] :]
        return [docid for docid, _ in listed] + list(column(self.spans[size[0] :], "docid"))


def unknown_field(name: str, theirs: str, file: str | None) -> InputError:
    """The error for a `--field` that names nothing."""
    return InputError(
        f"no record has {brief(theirs)}, which --field names as the {name}.", "Check the spelling.", file
    )
