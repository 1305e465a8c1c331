"""The result of `diff`."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

from pydantic import Field

from nereval.diagnosis.excerpts import Shown, marked
from nereval.model.arguments import Argument, by_interface
from nereval.model.counts import Score
from nereval.model.display import Cell, Table, percent
from nereval.model.flat import Number, numbers_in
from nereval.model.result import Model, Result
from nereval.model.values import Fragments

_MOST_TYPE_ROWS = 20
_LONGEST_NAME = 40
_LONGEST_LINE = 200
_ORDER = [
    *(("span", kind) for kind in ("retyped", "resized", "relinked", "added", "removed")),
    *(("document", kind) for kind in ("edited", "removed", "added")),
]


class DocumentCounts(Model):
    """How many documents had each fate.

    Attributes:
        same: They have the same text and the same spans.
        relabelled: They have the same text, and other spans.
        edited: They have another text.
        added: Only the new version has them.
        removed: Only the old version has them.
    """

    same: int
    relabelled: int
    edited: int
    added: int
    removed: int


class SpanCounts(Model):
    """How many spans had each fate, in the documents that both versions have.

    Attributes:
        same: Also those that an edit of the text moved.
        added: Only the new version has them.
        removed: Only the old version has them.
        retyped: They have the same bounds and another type, whatever their id.
        relinked: They have the same bounds and type, and another entity id.
        resized: They overlap and have other bounds, whatever their type and id.
    """

    same: int
    added: int
    removed: int
    retyped: int
    relinked: int
    resized: int


class TypeChange(Model):
    """How many spans of one type became another.

    Attributes:
        old: None for spans that were added.
        new: None for spans that were removed.
        count: How many spans changed so.
    """

    old: str | None
    new: str | None
    count: int


class RunChange(Model):
    """A run's micro score and rank against each version.

    Attributes:
        name: The run's name.
        old: Its score against the old version.
        new: Its score against the new version.
        difference: The new F1 less the old.
        old_rank: Its place against the old version, from 1.
        new_rank: Its place against the new version.
    """

    name: str
    old: Score
    new: Score
    difference: float
    old_rank: int
    new_rank: int


@dataclass(frozen=True, slots=True)
class Moved:
    """The pieces of a span that stayed the same, before and after its text was edited.

    Attributes:
        old: Its pieces in the old text.
        new: Its pieces in the new text.
    """

    old: Fragments
    new: Fragments


@dataclass(frozen=True, slots=True)
class Change:
    """One change to a document or a span. Offsets are those of each version, in its own unit.

    Attributes:
        level: Whether a document or a span changed.
        kind: `added`, `removed` or `edited` for a document. For a span, one of the keys of `spans` but
            `same`.
        docid: The document's id in the new version, or in the old one if the document was removed.
        old_docid: Its id in the old version. Documents without ids are numbered from 0 in each.
        detail: Whether a resized span became `longer` or `shorter`, or `shifted`.
        old: The span in the old version, if there is one.
        new: The span in the new version, if there is one.
        context: The words around the change in the new version, or in the old one for what was removed. For a
            document that was added or removed, it is the whole text.
        old_context: The words around the change in the old version.
        text: The whole new text of an edited document.
        spans: The spans of a document that was added or removed.
        moved: The spans of an edited document that are the same, and have other offsets.
    """

    level: Literal["document", "span"]
    kind: str
    docid: str
    old_docid: str | None
    detail: str | None = None
    old: Shown | None = None
    new: Shown | None = None
    context: str | None = None
    old_context: str | None = None
    text: str | None = None
    spans: list[Shown] | None = None
    moved: list[Moved] | None = None


class Diff(Result):
    """What changed between two versions of a corpus.

    Attributes:
        paired_by: How the documents of the two versions were paired.
        documents: How many documents changed in each way.
        spans: How many spans changed in each way.
        types: Which type became which, also among resized spans; and then the types of added and removed
            spans.
        uncompared: Which of `type` and `entity_id` only one version has. Spans were compared without it.
        measure: The measure that the runs were scored with.
        scored_documents: How many documents the runs were scored on.
        runs: The runs in the order of their new ranks.
        items: The changes to documents, and then those to spans in the order of the new version.
        examples: How many examples the printed result shows.
    """

    kind = "diff"
    is_for_comments = True

    paired_by: Literal["id", "text", "position"]
    documents: DocumentCounts
    spans: SpanCounts
    types: list[TypeChange]
    uncompared: list[str] = []
    measure: str | None = None
    scored_documents: int | None = None
    runs: list[RunChange] = []
    items: list[Change]
    examples: int = Field(20, exclude=True)

    @property
    def changed(self) -> bool:
        """Whether the versions differ in a document, a span, or in having types or ids at all."""
        return bool(self._changes or self.uncompared)

    @property
    def _changes(self) -> int:
        documents = self.documents.edited + self.documents.added + self.documents.removed
        return documents + sum(count for kind, count in self.spans if kind != "same")

    def _numbers(self) -> Iterator[Number]:
        yield from numbers_in(self)
        for run in self.runs:
            yield from numbers_in(run, "runs", run.name)

    def tables(self) -> list[Table]:
        tables = [self._documents_table(), self._spans_table()]
        if self.types:
            tables.append(self._types_table())
        if self.runs:
            tables.append(self._runs_table())
        if self.examples and self.items:
            tables.append(self._examples_table())
        return tables

    def _documents_table(self) -> Table:
        notes = []
        if self.paired_by == "text" and self.documents.added and self.documents.removed:
            notes.append("A document whose text was corrected, split or joined counts as removed and added.")
        return _counts_table(f"Documents, paired by {self.paired_by}", self.documents, notes)

    def _spans_table(self) -> Table:
        names = {"type": "types", "entity_id": "entity ids"}
        notes = [
            f"Only one version has {names[name]}, so they were not compared." for name in self.uncompared
        ]
        if not self.changed:
            notes.append("Nothing changed.")
        return _counts_table("Spans, in the documents of both versions", self.spans, notes)

    def _types_table(self) -> Table:
        rows: list[list[Cell]] = [
            [
                _cut(one.old or "(added)", _LONGEST_NAME),
                _cut(one.new or "(removed)", _LONGEST_NAME),
                one.count,
            ]
            for one in self.types[:_MOST_TYPE_ROWS]
        ]
        notes = []
        if rest := self.types[_MOST_TYPE_ROWS:]:
            notes.append(
                f"The JSON has {len(rest):,} more rows, of {sum(one.count for one in rest):,} spans."
            )
        return Table("Which type became which", ("Old", "New", "Spans"), rows, notes=notes)

    def _runs_table(self) -> Table:
        rows: list[list[Cell]] = [
            [
                run.name,
                percent(run.old.f1),
                percent(run.new.f1),
                percent(run.difference, signed=True),
                run.old_rank,
                run.new_rank,
            ]
            for run in self.runs
        ]
        size = self.scored_documents or 0
        title = f"Runs under {self.measure}, on the documents whose text is in both versions: {size:,}"
        return Table(title, ("Run", "Old F1", "New F1", "Change", "Old rank", "New rank"), rows)

    def _examples_table(self) -> Table:
        # Take the kinds in turn, so that the first examples show each of them.
        by_kind = ([i for i in self.items if (i.level, i.kind) == kind][: self.examples] for kind in _ORDER)
        first = [item for turn in zip_longest(*by_kind) for item in turn if item][: self.examples]
        rows: list[list[Cell]] = [
            [_name_of(item), _place_of(item), "\n".join(_lines_of(item))]
            for item in sorted(first, key=lambda item: _ORDER.index((item.level, item.kind)))
        ]
        notes = [_how_to_see_more()] if len(rows) < self._changes else []
        title = f"Changes: {len(rows):,} of {self._changes:,}"
        return Table(title, ("Change", "Document", "Context"), rows, notes=notes, prose=True)

    def records(self) -> Table:
        parts = ("start", "end", "type", "entity_id", "text")
        rows: list[list[Cell]] = []
        for item in self.items:
            sides = [getattr(side, part, None) for side in (item.old, item.new) for part in parts]
            named = [item.level, item.kind, item.detail, item.docid, item.old_docid]
            rows.append([*named, *sides, item.old_context, item.context])
        side_columns = [f"{side}_{part}" for side in ("old", "new") for part in parts]
        columns = ("level", "kind", "detail", "docid", "old_docid", *side_columns, "old_context", "context")
        return Table("", columns, rows)


def _counts_table(title: str, counts: Model, notes: list[str]) -> Table:
    return Table(title, [name.capitalize() for name, _ in counts], [[n for _, n in counts]], notes=notes)


def _cut(text: str, most: int) -> str:
    """The text without its middle, if it is too long. This bounds the length of a comment."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def _name_of(item: Change) -> str:
    if item.level == "document":
        return f"document {item.kind}"
    return ", ".join(filter(None, (item.kind, item.detail)))


def _place_of(item: Change) -> str:
    docid = _cut(item.docid, _LONGEST_NAME)
    if item.old_docid in (None, item.docid):
        return docid
    return f"{docid} (was {_cut(item.old_docid or '', _LONGEST_NAME)})"


def _lines_of(item: Change) -> Iterator[str]:
    """What a change looks like in the versions that have it."""
    if item.spans is not None:
        shown = {"old" if item.kind == "removed" else "new": marked(item.context, item.spans)}
    elif item.level == "document":
        shown = {"old": _with_breaks(item.old_context), "new": _with_breaks(item.context)}
    else:
        nil = "NIL" if item.kind == "relinked" else None
        sides = {"old": (item.old_context, item.old), "new": (item.context, item.new)}
        shown = {name: marked(context, [span], nil) for name, (context, span) in sides.items() if span}
    for name, text in shown.items():
        yield f"{name}: {_cut(text, _LONGEST_LINE)}"


def _with_breaks(context: str | None) -> str:
    """An edit may be to the line breaks alone, so they are shown."""
    return (context or "").replace("\n", "\\n")


def _how_to_see_more() -> str:
    more = by_interface(shell=str(Argument("examples", "N")), python=str(Argument("examples")))
    everything = by_interface(shell="-o FILE.csv", python="`to_pandas()`")
    return f"{more} shows more, and {everything} holds all."
