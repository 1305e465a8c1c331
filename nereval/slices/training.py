"""What a training set had: its strings, its entities, and which entity it gave each string most often."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

from nereval.formats.load import load
from nereval.inputs.signature import HASH_LENGTH, digest_of
from nereval.model.arguments import Argument, where_to_name
from nereval.model.notice import Notice
from nereval.model.problems import InputError, brief
from nereval.model.span_table import WRITTEN_ID, SpanTable
from nereval.options.settings import Settings
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.aligning import align_peers, pair_and_decode
from nereval.prepare.ids import IdRules
from nereval.prepare.target import Context
from nereval.prepare.texts import no_text_remedy

SEEN, UNSEEN, USUAL, UNUSUAL = "seen", "unseen", "usual", "unusual"


def strings_of(aligned: AlignedCorpora, spans: SpanTable) -> list[str]:
    """Each span's string as training's are compared: with its case, and without white space."""
    texts: list[Any] = aligned.surfaces(spans)
    if None in texts:
        row = texts.index(None)
        docid = brief(spans.docid[row])
        cause = f"{Argument('train')} needs the text of each span, and document {docid} has none."
        raise InputError(cause, no_text_remedy(), aligned.gold.source.name, spans.line[row])
    return list(map("".join, map(str.split, texts)))


@dataclass(frozen=True)
class Training:
    """A training set. Its strings and its ids are each worked out only if a slice needs them."""

    aligned: AlignedCorpora
    rules: IdRules
    digest: str
    """As much of its hash as a signature shows."""

    @classmethod
    def read(cls, data: Any, context: Context, *, composite_ids: bool) -> "Training":
        """It is read as gold is. `composite_ids` says whether gold's ids may be sets of ids."""
        reading, texts = context.settings.reading("gold"), context.texts
        given = pair_and_decode(load(data, reading, "train"), reading, context)
        by_id = texts is not None and not (given.provenance.numbered or texts.provenance.numbered)
        aligned = align_peers([given], Context(Settings.of({}), texts=texts if by_id else None))
        rules = context.ids.for_format(given.provenance.nil_pattern, composite=composite_ids)
        return cls(aligned, rules, digest_of(given)[:HASH_LENGTH])

    @property
    def notices(self) -> Sequence[Notice]:
        return self.aligned.notices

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
