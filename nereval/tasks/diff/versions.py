"""Two versions of a corpus, read, prepared and paired."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal

from nereval.formats.load import load
from nereval.inputs.gold import require_documents
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument, command_name
from nereval.model.document import Document, text_of
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief
from nereval.model.span_table import SpanTable
from nereval.options.settings import Reading, Settings, checked
from nereval.prepare.aligned import AlignedCorpora, Side
from nereval.prepare.aligning import align_peers, pair_and_decode
from nereval.prepare.by_text import all_texts, known_texts, unspaced
from nereval.prepare.offsets import are_same_text
from nereval.prepare.pairing import paired, with_ids_spelt_alike
from nereval.prepare.selection import done_ids
from nereval.prepare.target import Context
from nereval.tasks.diff.partners import Keys, partners_by_text

PairedBy = Literal["id", "text", "position"]


def reading_of(name: str, options: Mapping[str, Any], field: Any, layout: Any) -> Reading:
    """Both versions are read as gold. A version's own fields or layout replace those that gold is given."""
    own = dict(options)
    if field or layout:
        if field and layout:
            both = f"{Argument(f'{name}_field')} and {Argument(f'{name}_layout')}"
            raise InputError(f"{both} both say how one input is read.", "Give the path in the layout.")
        own["layout"] = None
        own["gold_field"] = checked("gold_field", field, f"{name}_field")
        own["gold_layout"] = layout
    return replace(Settings.of(own).reading("gold"), version=name)


def read_version(data: Any, reading: Reading, context: Context) -> tuple[Annotations, Annotations]:
    """A version as it was read, and decoded."""
    given = require_documents(load(data, reading, reading.version or "gold"))
    if given.spans.unlocated:
        row = given.spans.unlocated[0]
        raise InputError(
            f"the span {brief(given.spans.text[row])} has no start and end.",
            f"Locate the strings with {command_name('convert')}, and compare the files that it writes.",
            given.file_of(given.spans.docid[row]),
            given.spans.line[row],
        )
    return given, pair_and_decode(given, reading, context)


@dataclass(frozen=True)
class Version:
    """One version, with its own texts and its own unit."""

    aligned: AlignedCorpora
    side: Side

    @property
    def name(self) -> str:
        return self.side.whole.name

    @property
    def spans(self) -> SpanTable:
        return self.side.spans

    @cached_property
    def docids(self) -> dict[str, None]:
        """Its documents in order, without those that were rejected or never done."""
        source = self.side.source
        if not source.skipped:
            return source.docids
        return dict.fromkeys(filter(done_ids(source).__contains__, source.docids))

    def document(self, docid: str) -> Document | None:
        return self.aligned.documents.get(docid)

    def all_texts(self) -> dict[str, str]:
        texts = all_texts(self.side.source, self.aligned.documents)
        return {docid: texts[docid] for docid in self.docids}

    @property
    def has_all_texts(self) -> bool:
        return self.docids.keys() <= known_texts(self.side.source, self.aligned.documents).keys()

    def labels(self, docids: Collection[str], fields: Sequence[str]) -> Keys:
        """Some documents' spans with those fields, in a form that no unit or spacing changes."""
        spans = self.aligned.in_chars(self.spans.in_documents(docids))
        found: defaultdict[str, set[Hashable]] = defaultdict(set)
        for row, docid in enumerate(spans.docid):
            text = self.aligned.texts.get(docid, "")
            edges = [len(unspaced(text[:edge])) for piece in spans.pieces(row) for edge in piece]
            found[docid].add((*edges, *(spans[name][row] for name in fields)))
        return {docid: frozenset(labels) for docid, labels in found.items()}


@dataclass(frozen=True)
class Versions:
    """The old version and the new one, and the documents that are in both."""

    old: Version
    new: Version
    paired_by: PairedBy
    old_ids: dict[str, str]
    """For each document of both, its old id under its new one."""

    @classmethod
    def of(cls, old: Annotations, new: Annotations, context: Context) -> "Versions":
        old, new = with_ids_spelt_alike([old, new])
        has_ids = not (old.provenance.numbered or new.provenance.numbered)
        by_text = context.settings.pair_by == "text"
        if by_text or (_has_any_text(old) and _has_any_text(new)):
            before, after = _alone(old, context), _alone(new, context)
            if by_text or not has_ids:
                labels = partial(_shared_labels, before, after)
                old_ids = partners_by_text(before.all_texts(), after.all_texts(), labels)
                return cls(before, after, "text", old_ids)
        else:
            before, after = _together(old, new, context)
        return cls(before, after, "id" if has_ids else "position", _same_ids(before, after))

    @cached_property
    def new_ids(self) -> dict[str, str]:
        return {old: new for new, old in self.old_ids.items()}

    @cached_property
    def added(self) -> list[str]:
        return [docid for docid in self.new.docids if docid not in self.old_ids]

    @cached_property
    def removed(self) -> list[str]:
        return [docid for docid in self.old.docids if docid not in self.new_ids]

    @cached_property
    def respelt(self) -> dict[str, tuple[str, str]]:
        """The old and the new text of each document in which they are not identical, under its new id."""
        before, after = self.old.aligned.documents, self.new.aligned.documents
        found = {}
        for docid, old_id in self.old_ids.items():
            old_text, text = text_of(before.get(old_id)), text_of(after.get(docid))
            if old_text != text and old_text is not None and text is not None:
                found[docid] = old_text, text
        return found

    @cached_property
    def edited(self) -> dict[str, None]:
        """The documents that have another text. A text and its own tokens are the same text."""
        found: dict[str, None] = {}
        for docid, texts in self.respelt.items():
            old, new = self.old.aligned.documents[self.old_ids[docid]], self.new.aligned.documents[docid]
            is_text_and_tokens = (old.text is None) != (new.text is None)
            if not (is_text_and_tokens and are_same_text(*texts)):
                found[docid] = None
        return found

    @property
    def notices(self) -> list[Notice]:
        return [*self.old.aligned.notices, *self.new.aligned.notices, *self._renumbered()]

    def _renumbered(self) -> list[Notice]:
        """The notice for texts that left one id and came to another."""
        if self.paired_by != "id":
            return []
        old_texts, new_texts = self.old.aligned.texts, self.new.aligned.texts
        left = [*self.removed, *map(self.old_ids.__getitem__, self.edited)]
        was = {old_texts[docid]: docid for docid in left if docid in old_texts}
        moved = [docid for docid in (*self.edited, *self.added) if new_texts.get(docid) in was]
        if not (moved and self.old.has_all_texts and self.new.has_all_texts):
            return []
        message = (
            "Documents were paired by id, and some have a text that had another id in the old version. "
            f"If they were renumbered, pass {Argument('pair_by', 'text')}."
        )
        places = (f"{brief(docid)} was {brief(was[new_texts[docid]])}" for docid in moved)
        return notice("assumed-pairing", self.new.name, message, places, len(moved))

    def require_common_document(self) -> None:
        if self.old_ids:
            return
        remedy = "Check that both are versions of one corpus."
        if self.paired_by != "text":
            remedy = f"Their ids differ, as {_first_id(self.new)} and {_first_id(self.old)} do. {remedy}"
            has_texts = self.old.has_all_texts and self.new.has_all_texts
            if has_texts and partners_by_text(self.old.all_texts(), self.new.all_texts()):
                remedy = f"Their ids differ, and some texts are the same. Pass {Argument('pair_by', 'text')}."
        raise InputError(f"it has no document in common with {self.old.name}.", remedy, self.new.name)


def _shared_labels(
    old: Version, new: Version, old_ids: Collection[str], new_ids: Collection[str]
) -> tuple[Keys, Keys]:
    """The spans of some documents of each version, with the fields that both versions have."""
    fields = [name for name in ("type", "entity_id") if old.spans.has(name) and new.spans.has(name)]
    return old.labels(old_ids, fields), new.labels(new_ids, fields)


def _same_ids(old: Version, new: Version) -> dict[str, str]:
    """The ids that both have. A version that names only the documents with a span had the other's too."""
    shared = [docid for docid in new.docids if docid in old.docids]
    if not shared:
        return {}
    if not old.side.source.documents:
        shared = list(new.docids)
    if not new.side.source.documents:
        shared += old.docids
    return {docid: docid for docid in shared}


def _first_id(version: Version) -> str:
    return brief(next(iter(version.docids), ""))


def _has_any_text(given: Annotations) -> bool:
    return any(text_of(document) is not None for document in given.documents)


def _alone(given: Annotations, context: Context) -> Version:
    aligned = align_peers([given], context, role="gold")
    return Version(aligned, aligned.sides[0])


def _together(old: Annotations, new: Annotations, context: Context) -> tuple[Version, Version]:
    """A version without any text takes that of the other, as a run takes gold's."""
    aligned = align_peers([old, paired(old, new)], context, role="gold")
    return Version(aligned, aligned.sides[0]), Version(aligned, aligned.sides[1])
