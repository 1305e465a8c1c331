"""What `--entities` says of the ids in use. The table is read once, and only those ids' rows are kept."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from nereval.files.source import Source
from nereval.formats.entity_table import EntityRows, Row, rows_in_file, rows_in_memory
from nereval.formats.shared.vocabulary import normal
from nereval.inputs.signature import HASH_LENGTH, hash_of
from nereval.model.arguments import Argument
from nereval.model.columns import coalesce, rows_where
from nereval.model.notice import Notice, notice, summed, unused_option
from nereval.model.problems import InputError, brief, listed, name_line
from nereval.model.values import is_path, to_slice_name
from nereval.options.settings import Settings
from nereval.prepare.float_ids import KnownIds, float_spellings, with_other_spellings
from nereval.prepare.ids import IdRules
from nereval.slices.bins import Bins

_IN_MEMORY = "<entities>"
_MOST_COLUMNS = 200
"""How many other columns are remembered for a message. JSON may have another key on each line."""


class _Entity(NamedTuple):
    line: int
    written_id: str | None
    row: Row


def _facts(row: Row, id_key: Any) -> Row:
    """What a row says besides its id, which may be spelt in several ways."""
    return {key: value for key, value in row.items() if key != id_key and value is not None}


class EntityTable:
    """The rows of some ids."""

    def __init__(self, ids: set[str], rules: IdRules, columns: Sequence[str]) -> None:
        self._ids, self._rules = ids, rules
        self._wanted = with_other_spellings(ids)
        self._unseen_columns = {normal(column): column for column in columns}
        self._columns: dict[str, None] = {}
        self._entities: dict[str, _Entity] = {}
        self._first_id: str | None = None
        self._name = _IN_MEMORY
        self.notices: list[Notice] = []
        self.digest = ""

    def read(self, data: Any, settings: Settings) -> None:
        if is_path(data):
            with Source(data, settings.progress, named_encoding=settings.encoding) as source:
                self._name = source.name
                self._read_rows(rows_in_file(source))
            self.notices += source.notices
            self.digest = source.digest[:HASH_LENGTH]
            return
        try:
            self._read_rows(rows_in_memory(data))
        except InputError as error:
            raise error.at(self._name) from None
        self.digest = hash_of((key, own.row) for key, own in self._entities.items())[:HASH_LENGTH]

    def _read_rows(self, batches: Iterable[EntityRows]) -> None:
        for batch in batches:
            self._note_columns(batch.columns)
            self._note_skipped(batch)
            self._keep_wanted(batch)
        if self._unseen_columns:
            column = next(iter(self._unseen_columns.values()))
            remedy = (
                f"Choose from: {listed(self._columns, 20)}."
                if self._columns
                else "Give it a header, and a row for each entity."
            )
            raise InputError(f"the table has no column {brief(column)}.", remedy)
        renamed, _ = float_spellings(KnownIds(self._ids), self._entities, self._entities)
        respelt = {renamed.get(key, key): own for key, own in self._entities.items()}
        self._entities = {key: own for key, own in respelt.items() if key in self._ids}
        if not self._entities:
            self.notices.append(self._no_id_met())

    def _note_columns(self, columns: Iterable[Any]) -> None:
        if not self._unseen_columns:
            return
        for column in dict.fromkeys(columns):
            self._unseen_columns.pop(normal(column), None)
            if len(self._columns) < _MOST_COLUMNS:
                self._columns[str(column)] = None

    def _note_skipped(self, batch: EntityRows) -> None:
        skipped = list(batch.skipped)
        if not all(batch.ids):
            lines = (line for line, entity_id in zip(batch.lines, batch.ids, strict=True) if not entity_id)
            skipped += [("Rows without an id were left out.", line) for line in lines]
        for what, line in skipped:
            self.notices += notice("skipped-record", self._name, what, [name_line(self._name, line)])
        if skipped:
            self.notices = summed(self.notices)

    def _keep_wanted(self, batch: EntityRows) -> None:
        self._first_id = self._first_id or next(filter(None, batch.ids), None)
        ids: Sequence[Any] = batch.ids
        if changes := self._rules.changes(ids):
            ids = list(map(changes.get, ids, ids))
        for place in rows_where(map(self._wanted.__contains__, ids)):
            new = _Entity(batch.lines[place], batch.ids[place], batch.row(place))
            earlier = self._entities.setdefault(ids[place], new)
            if earlier is not new and _facts(earlier.row, batch.id_key) != _facts(new.row, batch.id_key):
                raise self._two_rows(ids[place], earlier, new)

    def _two_rows(self, entity_id: str, earlier: _Entity, new: _Entity) -> InputError:
        cause = (
            f"{brief(entity_id)} has two different rows, here and at {name_line(self._name, earlier.line)}."
        )
        if earlier.written_id != new.written_id:
            cause += f" {brief(earlier.written_id)} and {brief(new.written_id)} come to the same id."
        return InputError(cause, "Keep one row for each entity.", line=new.line)

    def _no_id_met(self) -> Notice:
        why = f"{self._name} has none of the spans' ids, so every span is in (none)."
        if self._first_id and self._ids:
            why += (
                f" It has ids such as {brief(self._first_id)}, and the spans such as {brief(min(self._ids))}."
                " Its ids must be in the first column, or in one named id."
            )
        return unused_option(Argument("entities"), why)

    def lacking(self, gold_ids: Iterable[str | None]) -> list[Notice]:
        """The notice for linked gold spans whose id has no row. A table that meets no id has its own."""
        if not self._entities:
            return []
        absent = [entity_id for entity_id in gold_ids if entity_id and entity_id not in self._entities]
        message = (
            "Linked gold spans have an id that the table lacks, so they are in (none). Add their rows. "
            f"If the table spells the ids otherwise, {Argument('wikipedia_titles', True)} evens out titles, "
            f"and {Argument('map_ids', 'FILE')} renames any id."
        )
        places = (f"id {brief(entity_id)}" for entity_id in dict.fromkeys(absent))
        return notice("unknown-entity", self._name, message, places, len(absent))

    @property
    def written_ids(self) -> list[str | None]:
        """The ids of the rows that were kept, as the table spells them."""
        return [entity.written_id for entity in self._entities.values()]

    def values(self, column: str, bins: Bins | None) -> dict[str, str | None]:
        """The slice of each id that has a row."""
        entities = list(self._entities.values())
        cells: Sequence[Any] = [None] * len(entities)
        for key in sorted(set().union(*(entity.row for entity in entities)), key=str):
            if normal(key) == normal(column):
                cells = coalesce(cells, [entity.row.get(key) for entity in entities])
        values = list(map(to_slice_name, cells))
        if bins:
            values = bins.names_of(values, lambda index: (self._name, entities[index].line))
        return dict(zip(self._entities, values, strict=True))
