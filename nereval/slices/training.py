"""What a training set had: its strings, its entities, and which entity it gave each string most often."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import Any

from nereval.formats.load import load
from nereval.inputs.signature import HASH_LENGTH, digest_of
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument, where_to_name
from nereval.model.document import text_of
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError, brief
from nereval.model.span_table import WRITTEN_ID, SpanTable
from nereval.options.settings import Settings
from nereval.prepare.aligned import AlignedCorpora, Side
from nereval.prepare.aligning import align_peers, pair_and_decode
from nereval.prepare.ids import IdRules
from nereval.prepare.pairing import paired, with_ids_spelt_alike
from nereval.prepare.selection import restricted
from nereval.prepare.target import Context
from nereval.prepare.texts import no_text_remedy

SEEN, UNSEEN, USUAL, UNUSUAL = "seen", "unseen", "usual", "unusual"


def strings_of(aligned: AlignedCorpora, spans: SpanTable) -> list[str]:
    """Each span's string as training's are compared: in NFC, with its case, and without white space."""
    texts: list[Any] = aligned.surfaces(spans)
    if None in texts:
        row = texts.index(None)
        docid = brief(spans.docid[row])
        cause = f"{Argument('train')} needs the text of each span, and document {docid} has none."
        raise InputError(cause, no_text_remedy(), aligned.gold.source.name, spans.line[row])
    return [unicodedata.normalize("NFC", "".join(text.split())) for text in texts]


@dataclass(frozen=True)
class Training:
    """A training set. Its strings and its ids are each worked out only if a slice needs them."""

    aligned: AlignedCorpora
    rules: IdRules
    digest: str
    """As much of its hash as a signature shows."""
    string_notices: Sequence[Notice]
    """The notices that matter only where its strings are used."""

    @classmethod
    def read(cls, data: Any, context: Context, gold: Side) -> "Training":
        """It is read as gold is. The options that choose which spans are scored take none from it."""
        reading = context.settings.reading("gold")
        as_read = pair_and_decode(load(data, reading, "train"), reading, context)
        _, given = with_ids_spelt_alike([gold.whole, as_read])
        texts, borrowed = _texts_for(given, context.texts, gold.whole)
        settings, not_applied = _settings_for(given, texts, context.settings)
        aligned = align_peers([given], Context(settings, context.ids, texts))
        rules = context.ids.for_format(given.provenance.nil_pattern, composite=gold.ids.composite)
        return cls(aligned, rules, digest_of(as_read)[:HASH_LENGTH], [*borrowed, *not_applied])

    def id_notices(self, gold: Side) -> list[Notice]:
        """The notice for a training set that has none of gold's ids."""
        own, of_gold = set(filter(None, self._ids)), set(filter(None, gold.spans.entity_id))
        if not own or not of_gold or not own.isdisjoint(of_gold):
            return []
        message = (
            f"The training set has none of gold's ids, so no entity is seen and no link is usual. It has ids "
            f"such as {brief(min(own))}, and gold such as {brief(min(of_gold))}. If they name the same "
            f"entities in two ways, pass a table of both with {Argument('map_ids', 'FILE')}."
        )
        return notice("likely-id-mismatch", self.aligned.gold.source.name, message, count=len(own))

    @property
    def written_ids(self) -> list[str | None]:
        return self.aligned.gold.spans[WRITTEN_ID]

    @cached_property
    def _strings(self) -> list[str]:
        return strings_of(self.aligned, self.aligned.gold.spans)

    @cached_property
    def _ids(self) -> list[str | None]:
        spans, source = self.aligned.gold.spans, self.aligned.gold.source
        if not spans.has(WRITTEN_ID):
            remedy = f"Name its key {where_to_name('entity_id', source.provenance.layout)}."
            raise InputError("no span of the training set has an entity_id.", remedy, source.name)
        return spans.renamed(WRITTEN_ID, self.rules.changes(spans[WRITTEN_ID]))[WRITTEN_ID]

    @cached_property
    def _distinct_strings(self) -> set[str]:
        return set(self._strings)

    @cached_property
    def _usual_ids(self) -> dict[str, set[str]]:
        """The most frequent ids of each string that was linked. NIL is no entity, and does not count."""
        most: dict[str, int] = {}
        usual: dict[str, set[str]] = {}
        for (string, entity_id), times in Counter(zip(self._strings, self._ids, strict=True)).most_common():
            if entity_id and times == most.setdefault(string, times):
                usual.setdefault(string, set()).add(entity_id)
        return usual

    def by_string(self, strings: Sequence[str]) -> list[str]:
        known = self._distinct_strings
        return [SEEN if string in known else UNSEEN for string in strings]

    def by_entity(self, ids: Sequence[str | None]) -> list[str | None]:
        """None for NIL."""
        values: dict[str | None, str | None] = dict.fromkeys(self._ids, SEEN)
        values[None] = None
        return list(map(values.get, ids, repeat(UNSEEN)))

    def by_link(self, strings: Sequence[str], ids: Sequence[str | None]) -> list[str | None]:
        """None for NIL."""
        values: list[str | None] = []
        for usual, entity_id in zip(map(self._usual_ids.get, strings), ids, strict=True):
            if entity_id is None:
                values.append(None)
            elif usual is None:
                values.append(UNSEEN)
            else:
                values.append(USUAL if entity_id in usual else UNUSUAL)
        return values


def _with_text(given: Annotations | None) -> set[str]:
    return {d.docid for d in given.documents if text_of(d) is not None} if given else set()


def _texts_for(
    training: Annotations, texts: Annotations | None, gold: Annotations
) -> tuple[Annotations | None, list[Notice]]:
    """What training may take from `texts`. Under an id that gold has too, they may be of another document."""
    if texts is None or training.provenance.numbered or texts.provenance.numbered:
        return None, []
    spans = training.spans
    without_string = {docid for docid, text in zip(spans.docid, spans.text, strict=True) if text is None}
    in_need = without_string - _with_text(training)
    shared = training.docids.keys() & gold.docids.keys()
    texts = paired(training, texts)
    texts = restricted(texts, texts.docids.keys() - (shared - in_need))
    borrowed = sorted(shared & in_need & _with_text(texts))
    message = (
        f"Training documents have the ids of gold's, so their strings were cut from gold's texts in "
        f"{Argument('texts')}. If they are other documents, what counts as seen is wrong: "
        "give each training span its text, or give the documents ids of their own."
    )
    places = (f"document {brief(docid)}" for docid in borrowed)
    return texts, notice("duplicate-document", training.name, message, places, len(borrowed))


def _settings_for(
    training: Annotations, texts: Annotations | None, settings: Settings
) -> tuple[Settings, list[Notice]]:
    """The options that change the bounds of gold's spans, as far as training's texts allow them."""
    with_text = _with_text(training) | _with_text(texts)
    has_all_texts = with_text.issuperset(training.spans.docid)
    can_merge = has_all_texts and not (training.spans.has("optional") or training.regions)
    own = replace(
        Settings.of({}),
        map_type=settings.map_type,
        gold_map_type=settings.gold_map_type,
        trim=settings.trim and bool(with_text),
        merge_adjacent=settings.merge_adjacent and can_merge,
    )
    if can_merge or not settings.merge_adjacent:
        return own, []
    message = (
        f"{Argument('merge_adjacent')} joined no spans of the training set, so a name that it has in parts "
        "is unseen. Joining needs the text of each document, and no optional spans or annotated regions."
    )
    return own, notice("unused-option", training.name, message)
