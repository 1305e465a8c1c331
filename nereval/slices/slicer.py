"""From the name of a field to each span's value of it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import Any

from nereval.inputs.metadata import keys_for, metadata, metadata_names
from nereval.inputs.unused import without_used_on
from nereval.measures.alignment import Alignment, Measure
from nereval.measures.strings import STRING
from nereval.model.arguments import Argument, command_name, where_to_name
from nereval.model.document import Document
from nereval.model.notice import Notice, unused_option
from nereval.model.problems import InputError, brief, listed, suggest
from nereval.model.span import IDENTITY
from nereval.model.span_table import SpanTable
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.target import Context
from nereval.slices.bins import bins_argument
from nereval.slices.overlaps import with_values_of_gold
from nereval.slices.request import ENTITY, SPAN, TRAIN, TRAIN_ENTITY, TRAIN_LINK, TRAIN_STRING, SliceRequest
from nereval.slices.slicing import Slicing
from nereval.slices.span_values import lengths, values_of_key
from nereval.slices.training import SEEN, UNSEEN, UNUSUAL, USUAL, Training, strings_of

LENGTH, DOCID, METADATA = "length", "docid", "metadata"
_OF_TRAINING = {
    TRAIN_STRING: (SEEN, UNSEEN),
    TRAIN_ENTITY: (SEEN, UNSEEN),
    TRAIN_LINK: (USUAL, UNUSUAL, UNSEEN),
}
_STRINGS = object()
"""Names the column of gold's strings, and is no field's name."""


class Slicer:
    """Slices the alignments of some runs against one gold. It reads the files that the slices need."""

    def __init__(self, request: SliceRequest, context: Context, runs: Sequence[AlignedCorpora]) -> None:
        self._request, self._runs = request, runs
        self._gold = runs[0].gold
        self.kinds = {field: self._kind_of(field) for field in request.by}
        """For each field, one of the constants that name a kind of slice."""
        self._context = context
        self._notices: list[Notice] = []
        self._written_ids: list[Collection[str | None]] = []
        self._digests: dict[str, str] = {}
        self._by_entity: dict[str, Mapping[Any, str | None]] = {}
        self._by_document: dict[str, Mapping[str, Any]] = {
            field: self._of_documents(field)
            for field, kind in self.kinds.items()
            if kind in (DOCID, METADATA)
        }
        self._of_gold = _GoldColumns()
        self._check_bins()
        self._training: Training | None = None
        if request.train is not None:
            self._read_training()
        if request.entities is not None:
            self._read_entities()

    @property
    def splits_by_string(self) -> bool:
        """Whether there is a training set, unless it is only for its ids and so needs no texts."""
        asked = _OF_TRAINING.keys() & self.kinds.values()
        return self._training is not None and asked != {TRAIN_ENTITY}

    def with_own(self, notices: Iterable[Notice]) -> list[Notice]:
        """The runs' notices and its own. An option that acted only on ids that it read was not unused."""
        ids = chain.from_iterable(self._written_ids)
        return [*without_used_on(ids, self._context, self._gold.ids, notices), *self._notices]

    def for_signature(self) -> dict[str, object]:
        """What can change a slice's numbers."""
        bins = self._request.bins
        return {**self._digests, "bins": {field: bins[field].spelt for field in bins}}

    @cached_property
    def _documents(self) -> list[Document]:
        """Every run's documents. Those of the first come last, so that their metadata wins."""
        return list(chain.from_iterable(run.documents.values() for run in reversed(self._runs)))

    @cached_property
    def _metadata_names(self) -> set[str]:
        return metadata_names(self._documents)

    def _kind_of(self, field: str) -> str:
        if field == LENGTH and len(units := {run.unit for run in self._runs}) > 1:
            cause = (
                f"the runs are scored in different units, {listed(sorted(units))}, so their lengths differ."
            )
            raise InputError(
                cause, f"Bring them to one form with {command_name('convert')}, or slice each alone."
            )
        if field in (LENGTH, DOCID):
            return field
        prefix = next((prefix for prefix in (ENTITY, SPAN, TRAIN) if field.startswith(prefix)), None)
        if prefix is None or keys_for(field, self._metadata_names):
            return METADATA
        if prefix == TRAIN and field not in _OF_TRAINING:
            raise InputError(f"there is no slice {brief(field)}.", suggest(field, _OF_TRAINING))
        kind = field if prefix == TRAIN else prefix
        self._require_inputs(field, kind)
        return kind

    def _require_inputs(self, field: str, kind: str) -> None:
        asked = Argument("by", field)
        if kind in _OF_TRAINING and self._request.train is None:
            raise InputError(f"{asked} needs a training set.", f"Pass it with {Argument('train')}.")
        if kind == ENTITY and self._request.entities is None:
            raise InputError(f"{asked} needs a table of entities.", f"Pass it with {Argument('entities')}.")
        lacks_ids = self._gold.fields is not None and "entity_id" not in self._gold.fields
        if kind in (ENTITY, TRAIN_ENTITY, TRAIN_LINK) and lacks_ids:
            remedy = f"Name its key {where_to_name('entity_id', self._gold.source.provenance.layout)}."
            raise InputError(
                f"no span has an entity_id, which {asked} needs.", remedy, self._gold.source.name
            )

    def _check_bins(self) -> None:
        for field, bins in self._request.bins.items():
            if field not in self.kinds:
                why = f"It groups the slices of {Argument('by', field)}, which was not given."
                self._notices.append(unused_option(bins_argument(field, bins.edges), why))
            elif self.kinds[field] in _OF_TRAINING:
                cause = f"{field} is {listed(_OF_TRAINING[field])}, and {Argument('bins')} needs numbers."
                raise InputError(cause, "Leave its bins out.")

    def _read_training(self) -> None:
        self._training = training = Training.read(self._request.train, self._context, self._gold)
        self._digests["train"] = training.digest
        self._notices += training.aligned.notices
        if self.splits_by_string:
            self._notices += training.string_notices
        if not {TRAIN_ENTITY, TRAIN_LINK}.isdisjoint(self.kinds.values()):
            self._written_ids.append(training.written_ids)
            self._notices += training.id_notices(self._gold)

    def _read_entities(self) -> None:
        columns = {field: field.removeprefix(ENTITY) for field, kind in self.kinds.items() if kind == ENTITY}
        if not columns:
            why = f"To slice by one of its columns, pass {Argument('by', ENTITY + 'COLUMN')}."
            self._notices.append(unused_option(Argument("entities"), why))
            return
        # Imported here, since a run without a table has no use for its readers.
        from nereval.slices.entities import EntityTable

        tables = {side.spans for run in self._runs for side in run.sides}
        ids = set(filter(None, chain.from_iterable(spans.entity_id for spans in tables)))
        table = EntityTable(ids, self._gold.ids, list(columns.values()))
        table.read(self._request.entities, self._context.settings)
        for field, column in columns.items():
            self._by_entity[field] = table.values(column, self._request.bins.get(field))
        self._digests["entities"] = table.digest
        self._notices += table.notices + table.lacking(self._gold.spans.entity_id)
        self._written_ids.append(table.written_ids)

    def _of_documents(self, field: str) -> Mapping[str, str | None]:
        """The slice of each document that has one."""
        if field == DOCID:
            values = {docid: docid for run in self._runs for docid in run.docids}
        else:
            values = metadata(self._documents, field)
        bins = self._request.bins.get(field)
        if bins is None:
            return values
        docids = list(values)
        numbers = [value.strip() or None for value in values.values()]
        names = bins.names_of(numbers, lambda row: (f"document {brief(docids[row])}", None))
        return dict(zip(docids, names, strict=True))

    def applies(self, field: str, measure: Measure) -> bool:
        """Whether each item has one value of the field. An item that is no single place may have several."""
        kind = self.kinds[field]
        if kind in (DOCID, METADATA) or measure.has_offsets:
            return True
        if kind in (ENTITY, TRAIN_ENTITY):
            return "entity_id" in measure.fields
        return kind in (TRAIN_STRING, SPAN) and STRING in measure.fields

    def slicing(self, field: str, run: AlignedCorpora, alignment: Alignment) -> Slicing:
        """An alignment's items by one of the fields that were asked for."""
        if not self.applies(field, alignment.measure):
            other = "link" if "entity_id" in alignment.measure.needs else "mention"
            remedy = f"Choose another with {Argument('measures')}, such as {Argument('measures', other)}."
            raise InputError(f"this measure's items have no {field}.", remedy)
        kind = self.kinds[field]
        if kind in _OF_TRAINING:
            return self.by_training(kind, run, alignment)
        gold = self._of_gold.get(field, run, alignment.gold, partial(self._values, field))
        pred = None if kind == SPAN else self._values(field, run, alignment.pred)
        if pred is not None and alignment.tallies and kind in (ENTITY, LENGTH):
            pred = with_values_of_gold(alignment, gold, pred)
        if bins := self._request.bins.get(field):
            return Slicing(alignment, gold, pred, bins.names, is_ordered=True)
        # A document in which there is nothing to count still has its slice.
        of_documents = dict.fromkeys(self._by_document.get(field, {}).values())
        return Slicing(alignment, gold, pred, list(of_documents))

    def _values(self, field: str, run: AlignedCorpora, spans: SpanTable) -> list[Any]:
        """Each span's value, or its range if the field has bins."""
        kind = self.kinds[field]
        if kind == ENTITY:
            return list(map(self._by_entity[field].get, spans.entity_id))
        if kind in (DOCID, METADATA):
            return list(map(self._by_document[field].get, spans.docid))
        values = values_of_key(field.removeprefix(SPAN), run, spans) if kind == SPAN else lengths(spans)
        if bins := self._request.bins.get(field):
            source = run.gold.source
            return bins.names_of(values, lambda row: (source.file_of(spans.docid[row]), spans.line[row]))
        return values

    def by_training(self, kind: str, run: AlignedCorpora, alignment: Alignment) -> Slicing:
        """Gold's items by what the training set had."""
        values = self._of_gold.get(kind, run, alignment.gold, partial(self._in_training, kind))
        return Slicing(alignment, values, None, _OF_TRAINING[kind], is_ordered=True)

    def _in_training(self, kind: str, run: AlignedCorpora, spans: SpanTable) -> list[Any]:
        assert self._training is not None
        if kind == TRAIN_ENTITY:
            return self._training.by_entity(spans.entity_id)
        strings = self._of_gold.get(_STRINGS, run, spans, strings_of)
        if kind == TRAIN_STRING:
            return self._training.by_string(strings)
        return self._training.by_link(strings, spans.entity_id)


class _GoldColumns:
    """The columns of the last rows of gold that were asked about. Runs and measures mostly share those."""

    def __init__(self) -> None:
        self._whole = self._rows = SpanTable()
        self._columns: dict[object, list[Any]] = {}

    def get(
        self,
        name: object,
        run: AlignedCorpora,
        spans: SpanTable,
        work_out: Callable[[AlignedCorpora, SpanTable], list[Any]],
    ) -> list[Any]:
        if run.gold.spans is not self._whole or not _are_same(spans, self._rows):
            self._whole, self._columns = run.gold.spans, {}
        self._rows = spans
        if name not in self._columns:
            self._columns[name] = work_out(run, spans)
        return self._columns[name]


def _are_same(one: SpanTable, other: SpanTable) -> bool:
    return one is other or all(one[name] == other[name] for name in (*IDENTITY, "line"))
