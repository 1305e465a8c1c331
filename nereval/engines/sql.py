"""Set measures as SQL over one table of spans, for any engine that runs it.

The table has the column `side`, which is 0 for gold and 1 for the run, and those of `COLUMNS`.
Users' values only ever reach a query as bound parameters.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from itertools import starmap
from typing import Any, NamedTuple, Protocol

from nereval.inputs.unused import unused_for_ids, unused_for_types
from nereval.measures.alignment import Measure
from nereval.measures.exact import EXACT
from nereval.measures.table import MEASURES, measure_of
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument
from nereval.model.counts import Counts, total
from nereval.model.notice import MAX_PLACES, Notice
from nereval.model.problems import InputError
from nereval.model.result import Input
from nereval.model.span import IDENTITY
from nereval.model.span_table import SpanTable
from nereval.model.values import to_type
from nereval.options.settings import Settings
from nereval.prepare import filters
from nereval.prepare.float_ids import DECIMAL_CODE, WHOLE_NUMBER
from nereval.prepare.ids import MISSING_VALUES, WIKIDATA_PATTERN
from nereval.prepare.target import Context

COLUMNS = {
    "docid": "docid",
    "start": "start_at",
    "end": "end_at",
    "type": "type",
    "entity_id": "entity_id",
    "score": "score",
    "votes": "votes",
}
"""Each field's column. `end` is a reserved word in SQL."""
GOLD, PRED = 0, 1
"""The values of the column `side`."""
_SUPPORTED_OPTIONS = frozenset(
    (
        *("measures", "zero_division"),
        *("input_format", "gold_format", "pred_format", "field", "gold_field", "pred_field"),
        *("layout", "gold_layout", "pred_layout"),
        *("gold_end", "pred_end", "pred_shift", "map_type", "only_type", "ignore_type"),
        *("nil", "no_default_nil", "strip_id_prefix", "map_ids", "min_score", "min_votes"),
    )
)
"""The keywords of `score` that the SQL engines take. Any other is refused."""
_OVER = {"all": "TRUE", "linked": "entity_id IS NOT NULL", "nil": "entity_id IS NULL"}
_MISSING_VALUES = ", ".join(f"'{value}'" for value in MISSING_VALUES)
_EXTENT = "docid, start_at, end_at"


class UnsupportedError(InputError):
    """Something that only the Python engine can do."""

    def __init__(self, what: str, file: str | None = None) -> None:
        remedy = f"Use files or lists with {Argument('engine', 'python')}."
        super().__init__(f"this engine cannot handle {what}.", remedy, file)


def supports(measure: Measure) -> bool:
    """Whether a measure is one of the named set measures that `Scorer.counts` can say in SQL."""
    return measure.matching == EXACT and measure.over in _OVER and measure in MEASURES.values()


def require_supported(settings: Settings, keywords: Iterable[str], measures: Iterable[str]) -> None:
    """Refuse what cannot be said in SQL, before anything is read. `keywords` are the command's own."""
    for keyword in (*settings.given(), *keywords):
        if keyword not in _SUPPORTED_OPTIONS:
            raise UnsupportedError(str(Argument(keyword)))
    for reading in (settings.reading("gold"), settings.reading("pred")):
        if reading.stated_unit not in (None, "char"):
            raise UnsupportedError(f"a layout whose unit is {reading.stated_unit}")
    if isinstance(settings.min_score, dict):
        raise UnsupportedError(f"a {Argument('min_score')} for each type")
    for name in measures:
        if not supports(measure_of(name)):
            raise UnsupportedError(f"the measure {name}")


class Backend(Protocol):
    """A database that holds the spans, and the little in which its dialect differs."""

    table: str
    marker: str
    """What a named parameter starts with."""
    matches: str
    """The function that searches for a regular expression."""
    first_group: str
    """How a replacement refers to a pattern's first group."""

    def rows(self, sql: str, parameters: dict[str, Any]) -> list[tuple[Any, ...]]: ...

    def pairs(self, pairs: dict[str, str]) -> str:
        """Store a mapping as a table with the columns `old_id` and `new_id`, and return its name."""
        ...


class _TypeProfile(NamedTuple):
    """How many spans of one side and type have each field."""

    side: int
    type: str | None
    docid: int
    entity_id: int
    score: int
    votes: int
    float_ids: int
    """Those with an id that ends in `.0`."""
    odd_ids: int
    """Those whose id may stand for a missing value."""


class Scorer:
    """Generates and runs the queries."""

    def __init__(self, backend: Backend, context: Context, names: tuple[str, str]) -> None:
        self._backend = backend
        self._context = context
        self._names = names
        self._parameters: dict[str, Any] = {}
        self._distinct = False
        """A measure has shown that no row is repeated."""
        self._type_sizes: dict[str | None, Counts] | None = None
        counted = (
            "count(*), count(entity_id), count(score), count(votes),"
            " count_if(docid LIKE '%.0' OR entity_id LIKE '%.0'),"
            f" count_if(entity_id IN ({_MISSING_VALUES}))"
        )
        rows = backend.rows(f"SELECT side, type, {counted} FROM {backend.table} GROUP BY side, type", {})
        self._profile = list(starmap(_TypeProfile, rows))
        self.fields = [self._optional_fields(GOLD), self._optional_fields(PRED)]
        has = [partial(self._has, GOLD), partial(self._has, PRED)]
        filters.require_thresholds(context.settings, [(names[0], "gold", has[0]), (names[1], "pred", has[1])])
        if self._has(GOLD, "float_ids") or self._has(PRED, "float_ids"):
            self._refuse_float_ids()
        redirects = context.ids.redirects
        self._pairs = backend.pairs(redirects) if redirects else None
        self._ids = self._ids_with_prefixes() + self._any_id()
        self._named_ids = self._ids_that_options_name()
        self._type, self._is_scored_type = self._scored_type()
        self._spans = self._spans_clause()

    def _optional_fields(self, side: int) -> frozenset[str] | None:
        """Which of `type` and `entity_id` a side has; None if it has no spans."""
        if not self._has(side, "docid"):
            return None
        return frozenset(field for field in ("type", "entity_id") if self._has(side, field))

    def _refuse_float_ids(self) -> None:
        """What to make of ids that meet only with or without `.0` is for Python to decide."""
        table, marker = self._backend.table, self._backend.marker

        def exists(pattern: str, column: str, grouping: str = "") -> bool:
            query = f"SELECT 1 FROM {table} WHERE {self._backend.matches}({column}, {marker}pattern)"
            return bool(self._backend.rows(f"{query} {grouping} LIMIT 1", {"pattern": f"^{pattern}$"}))

        for column in ("docid", "entity_id"):
            on_both_sides = "HAVING min(side) < max(side)"
            shared = f"GROUP BY {column} {on_both_sides}"
            twins = f"GROUP BY replace({column}, '.0', '') {on_both_sides} AND min({column}) < max({column})"
            are_codes = exists(DECIMAL_CODE, column) and exists(WHOLE_NUMBER, column, shared)
            if not are_codes and exists(WHOLE_NUMBER, column, twins):
                raise UnsupportedError("ids that are written both with and without .0")

    def _missing_score_notices(self) -> list[Notice]:
        lacks_some = any(row.score < row.docid for row in self._profile if row.side == PRED)
        if self._context.settings.min_score is None or not lacks_some:
            return []
        unscored = (
            f"FROM {self._backend.table} WHERE side = {PRED} AND score IS NULL AND {self._is_scored_type}"
        )
        [[size]] = self._rows(f"SELECT count(*) {unscored}")
        places = self._rows(f"SELECT DISTINCT {_EXTENT} {unscored} ORDER BY {_EXTENT} LIMIT {MAX_PLACES}")
        return filters.missing_scores_notice(self._names[PRED], int(size), places)

    def _any_id(self) -> list[str]:
        query = f"SELECT entity_id FROM {self._backend.table} WHERE entity_id IS NOT NULL LIMIT 1"
        return (
            [found for [found] in self._backend.rows(query, {})]
            if self._context.settings.no_default_nil
            else []
        )

    def _ids_that_options_name(self) -> list[dict[str, int]]:
        """For each side, how many spans have each id that is redirected or named as NIL."""
        sizes: list[dict[str, int]] = [{}, {}]
        if self._pairs is None and not self._context.ids.nil_ids:
            return sizes
        is_named = self._among("id", self._context.ids.nil_ids)
        if self._pairs:
            is_named += f" OR id IN (SELECT old_id FROM {self._pairs})"
        bare = f"SELECT side, entity_id, {self._bare_id()} AS id FROM {self._backend.table}"
        named = f"({bare}) AS bare WHERE {is_named}"
        query = f"SELECT side, entity_id, count(*) FROM {named} GROUP BY side, entity_id"
        for side, entity_id, size in self._backend.rows(query, self._parameters):
            sizes[side][entity_id] = size
        self._parameters = {}
        return sizes

    def _ids_with_prefixes(self) -> list[str]:
        """An id for each prefix that any has."""
        table, marker = self._backend.table, self._backend.marker
        ids = []
        for prefix in self._context.ids.prefixes:
            query = (
                f"SELECT entity_id FROM {table} WHERE substr(entity_id, 1, "
                f"{len(prefix)}) = {marker}prefix LIMIT 1"
            )
            ids += [found for [found] in self._backend.rows(query, {"prefix": prefix})]
        several = f"SELECT 1 FROM {table} WHERE entity_id LIKE '%:%|%:%' LIMIT 1"
        if self._context.ids.prefixes and self._backend.rows(several, {}):
            raise UnsupportedError(f"{Argument('strip_id_prefix')} on ids from several databases")
        return ids

    def described(self, sides: Sequence[Annotations]) -> list[Input]:
        """How each side was read."""
        query = f"SELECT side, count(DISTINCT docid) FROM {self._backend.table} GROUP BY side"
        documents = dict(self._backend.rows(query, {}))
        inputs = []
        for side, role in ((GOLD, "gold"), (PRED, "pred")):
            spans = sum(row.docid for row in self._profile if row.side == side)
            mapped = self._context.ids.count_redirected(Counter(self._named_ids[side]).elements())
            sizes = {"documents": documents.get(side, 0), "spans": spans}
            inputs.append(Input.of(role, sides[side], "char", mapped).model_copy(update=sizes))
        return inputs

    def _has(self, side: int, field: str) -> bool:
        values = (getattr(row, field) for row in self._profile if row.side == side)
        return any(map(to_type, values) if field == "type" else values)

    def _bind(self, value: object) -> str:
        name = f"p{len(self._parameters)}"
        self._parameters[name] = value
        return self._backend.marker + name

    def _among(self, column: str, values: Collection[str]) -> str:
        return f"{column} IN ({', '.join(map(self._bind, sorted(values)))})" if values else "FALSE"

    def _spans_clause(self) -> str:
        """The table after the type, id and threshold options, as the relation `spans`."""
        conditions = " AND ".join([self._is_scored_type, *self._thresholds()])
        return (
            f"WITH bare AS (SELECT side, {_EXTENT}, {self._type} AS type, {self._bare_id()} AS id"
            f" FROM {self._backend.table} WHERE {conditions}), redirected AS ({self._redirected()}),"
            f" spans AS (SELECT side, {_EXTENT}, type,"
            f" CASE WHEN {self._is_nil()} THEN NULL ELSE id END AS entity_id FROM redirected) "
        )

    def _scored_type(self) -> tuple[str, str]:
        """The expression for a span's type after renaming, and the condition that its type is scored."""
        renamed, dropped = "", set()
        for old in dict.fromkeys(row.type for row in self._profile):
            kept, new = filters.scored_type(to_type(old), self._context.settings, "only")
            if not kept:
                dropped.add(old or "")
            elif old != new:
                renamed += f"WHEN type = {self._bind(old)} THEN {'NULL' if new is None else self._bind(new)} "
        kind = f"CASE {renamed}ELSE type END" if renamed else "type"
        return kind, "NOT " + self._among("coalesce(type, '')", dropped)

    def _thresholds(self) -> list[str]:
        return [
            f"(side <> {side} OR {name} IS NULL OR {name} >= {self._bind(least)})"
            for side, role in ((GOLD, "gold"), (PRED, "pred"))
            for name, least in filters.thresholds(self._context.settings, role).items()
        ]

    def _bare_id(self) -> str:
        """The expression for an id without the user's prefixes and without Wikidata's."""
        cases = "".join(
            f"WHEN length(entity_id) > {len(prefix)}"
            f" AND substr(entity_id, 1, {len(prefix)}) = {self._bind(prefix)}"
            f" THEN substr(entity_id, {len(prefix) + 1}) "
            for prefix in self._context.ids.prefixes
        )
        stripped = f"CASE {cases}ELSE entity_id END" if cases else "entity_id"
        wikidata = self._bind(f"^(?:{WIKIDATA_PATTERN})$")
        return f"regexp_replace({stripped}, {wikidata}, {self._bind(self._backend.first_group)})"

    def _redirected(self) -> str:
        if self._pairs is None:
            return "SELECT * FROM bare"
        joined = f"bare LEFT JOIN {self._pairs} ON id = old_id"
        return f"SELECT side, {_EXTENT}, type, coalesce(new_id, id) AS id FROM {joined}"

    def _is_nil(self) -> str:
        rules = self._context.ids
        patterns = [self._bind(f"^(?:{pattern})$") for pattern in rules.nil_patterns]
        conditions = [f"{self._backend.matches}(id, {pattern})" for pattern in patterns]
        return " OR ".join([*conditions, self._among("id", rules.nil_ids)])

    def _rows(self, query: str) -> list[tuple[Any, ...]]:
        return self._backend.rows(self._spans + query, self._parameters)

    def counts(self, measure: Measure) -> dict[str | None, Counts]:
        """The counts by type, or under None.

        A group of the measure's key with both sides in it is correct. `sides` is 1 for a group that only
        gold has, 2 for one that only the run has, and 3 for both.
        """
        keys = ", ".join(COLUMNS[name] for name in measure.fields)
        rows = self._rows(
            "SELECT kind, count_if(sides = 3), count_if(sides > 1), count_if(sides <> 2) FROM"
            f" (SELECT {'type' if measure.typed else 'CAST(NULL AS STRING)'} AS kind, "
            "bit_or(side + 1) AS sides"
            f" FROM spans WHERE {_OVER[measure.over]} GROUP BY {keys}) AS items GROUP BY kind"
        )
        counts = {kind: Counts(*(int(value or 0) for value in sizes)) for kind, *sizes in rows}
        if measure.over == "all":
            # As many items as rows means that no row is repeated, which saves a pass over the data.
            [[size]] = self._rows("SELECT count(*) FROM spans")
            micro = total(counts.values())
            if micro.gold + micro.predicted == size:
                self._distinct = True
            if measure.typed:
                self._type_sizes = counts
        return counts

    def linking(self) -> tuple[Counts, int]:
        """The mention counts, and how many found mentions have a right id."""
        links = f"SELECT {_EXTENT} FROM spans GROUP BY {_EXTENT}, entity_id HAVING min(side) < max(side)"
        [[linked]] = self._rows(
            f"SELECT count(*) FROM (SELECT DISTINCT {_EXTENT} FROM ({links}) AS links) AS found"
        )
        return total(self.counts(MEASURES["mention"]).values()), int(linked)

    def notices(self) -> list[Notice]:
        """The notices about duplicates and types. Call it after the measures, which can spare it passes."""
        duplicates = self._duplicate_notices()
        # The order is that of the Python engine, which prepares gold first.
        notices = [
            *(found for found in duplicates if found.file == self._names[GOLD]),
            *self._missing_score_notices(),
            *(found for found in duplicates if found.file != self._names[GOLD]),
            *self._type_notices(),
            *self._missing_value_notices(),
        ]
        context = self._context
        notices += unused_for_types(context.settings, {"only": {to_type(row.type) for row in self._profile}})
        named = (entity_id for sizes in self._named_ids for entity_id in sizes)
        return notices + unused_for_ids(context, {*self._ids, *named}, context.ids)

    def _duplicate_notices(self) -> list[Notice]:
        if self._distinct:
            return []
        repeated = (
            f"(SELECT side, {_EXTENT}, count(*) AS copies FROM spans"
            f" GROUP BY side, {_EXTENT}, type, entity_id HAVING count(*) > 1) AS repeated"
        )
        notices = []
        for side, size in sorted(self._rows(f"SELECT side, sum(copies - 1) FROM {repeated} GROUP BY side")):
            places = self._rows(
                f"SELECT DISTINCT {_EXTENT} FROM {repeated} WHERE side = {int(side)} ORDER BY "
                f"{_EXTENT} LIMIT {MAX_PLACES}"
            )
            notices += filters.duplicates_notice(self._names[side], int(size), places)
        return notices

    def _type_notices(self) -> list[Notice]:
        sizes = self._type_sizes
        if sizes is None or not all(counts.gold for counts in sizes.values()):
            rows = self._rows(
                f"SELECT type, count_if(side = {PRED}), count_if(side = {GOLD})"
                " FROM (SELECT DISTINCT * FROM spans) AS items GROUP BY type"
            )
            sizes = {kind: Counts(0, run, gold) for kind, run, gold in rows}
        gold_types = [kind for kind, counts in sizes.items() if counts.gold]
        run_types = {kind: int(counts.predicted) for kind, counts in sizes.items() if counts.predicted}
        return filters.type_notices(gold_types, run_types, self._names[PRED], self._context.settings)

    def _missing_value_notices(self) -> list[Notice]:
        both_have_ids = self._has(GOLD, "entity_id") and self._has(PRED, "entity_id")
        if not (both_have_ids and any(row.odd_ids for row in self._profile)):
            return []
        odd = f"SELECT DISTINCT * FROM spans WHERE entity_id IN ({_MISSING_VALUES})"
        rows = self._rows(f"SELECT side, entity_id, count(*) FROM ({odd}) AS odd GROUP BY side, entity_id")
        sides = [
            (name, {entity_id: size for own_side, entity_id, size in rows if own_side == side})
            for side, name in enumerate(self._names)
        ]
        return filters.missing_value_notices(sides)

    def share_a_document(self) -> bool:
        """Whether any document has spans on both sides."""
        query = f"SELECT docid FROM {self._backend.table} GROUP BY docid HAVING min(side) < max(side) LIMIT 1"
        return bool(self._backend.rows(query, {}))

    def first_spans(self, most: int) -> list[SpanTable]:
        """Both sides' spans in the first documents, as a sample to diagnose."""
        last = f"(SELECT max(docid) FROM (SELECT docid FROM spans ORDER BY docid LIMIT {most}))"
        rows = self._rows(
            f"SELECT DISTINCT * FROM spans WHERE docid <= {last} ORDER BY docid, start_at LIMIT {most}"
        )
        columns = map(list, zip(*rows, strict=True))
        both = SpanTable(dict(zip(("side", *IDENTITY), columns, strict=False)))
        return [both.where(found == side for found in both["side"]) for side in (GOLD, PRED)]
