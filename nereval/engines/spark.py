"""Two Spark DataFrames of spans as the table that the SQL runs on."""

import unicodedata
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import reduce
from operator import and_
from typing import Any

from nereval.engines.choice import is_spark_frame
from nereval.engines.flat_layouts import FlatLayout, Names, names_for, shown_fields
from nereval.engines.sql import COLUMNS, GOLD, PRED, UnsupportedError
from nereval.formats.audit.span_keys import SpanKeys
from nereval.formats.collecting.suspects import Suspects, unread_notices
from nereval.formats.collecting.validation import valid_spans
from nereval.formats.detection.field_names import KeyMap
from nereval.formats.detection.record_kinds import may_be_more_than_a_span
from nereval.formats.shared.format import Batch
from nereval.formats.shared.unknown import unknown_field
from nereval.model.annotations import Annotations, Provenance
from nereval.model.arguments import Argument
from nereval.model.columns import columns_of
from nereval.model.problems import InputError, brief, listed, require
from nereval.model.unread import Unread
from nereval.model.values import MAX_OFFSET, ROUNDED_ID
from nereval.options.settings import Reading

_USUAL_TYPES = "Store ids as strings, and offsets as integers."
_SPACE = r"[\s\x1c-\x1f\x85\p{Z}]"
_SAMPLE = 1000
"""How many rows are looked at for a column that could hold annotations."""
_IDS = ("docid", "entity_id", "type")
_WHOLE = r"^[+-]?[0-9]{1,15}(?:\.0{0,2})?$"
_NUMBER = r"^[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?$"
_READABLE = ("tinyint", "smallint", "int", "bigint", "float", "double", "decimal", "string", "void")


class Cluster:
    """A Spark session that holds both sides' spans as a temporary view."""

    marker = ":"
    matches = "regexp_like"
    first_group = "$1"

    def __init__(self, session: Any, views: ExitStack) -> None:
        self._session, self._views = session, views
        self._sides: list[Any] = []
        self.table = ""

    def _view(self, frame: Any) -> str:
        name = f"nereval_{uuid.uuid4().hex}"
        frame.createOrReplaceTempView(name)
        self._views.callback(self._session.catalog.dropTempView, name)
        return name

    def rows(self, sql: str, parameters: dict[str, Any]) -> list[tuple[Any, ...]]:
        return [tuple(row) for row in self._session.sql(sql, args=parameters).collect()]

    def pairs(self, pairs: dict[str, str]) -> str:
        return self._view(self._session.createDataFrame(list(pairs.items()), "old_id string, new_id string"))

    def load(self, frame: Any, reading: Reading, side: int) -> Annotations:
        """Add one side, after checking all of its rows on the cluster."""
        name = "<gold>" if side == GOLD else "<prediction>"
        if not is_spark_frame(frame):
            raise UnsupportedError("one side on a cluster and the other off it", name)
        columns = dict.fromkeys(frame.columns, ())
        try:
            names = _names_for(frame, reading)
            key_map = names.key_map(tuple(dict(frame.dtypes)), on_span=True)
            _require_plain_spans(key_map, side)
            suspects = _unread_columns(frame, key_map, reading)
            self._sides.append(_checked(frame, reading, key_map, side))
        except InputError as error:
            raise error.at(name) from None
        if side == PRED:
            both = self._sides[GOLD].unionByName(self._sides[PRED]).persist()
            self._views.callback(both.unpersist)
            self.table = self._view(both)
        found = frozenset(names.found_in(columns))
        if missing := sorted(reading.own_fields - found):
            raise unknown_field(missing[0], reading.fields[missing[0]], name)
        return Annotations(
            name,
            notices=unread_notices(suspects, name, reading),
            provenance=Provenance(
                "spark",
                suspects=suspects,
                digest="spark",
                fields_found=found,
                fields=shown_fields(names, names.key_map(columns, on_span=True).names()),
                layout=reading.layout.name if reading.layout else None,
            ),
        )


def _names_for(frame: Any, reading: Reading) -> Names:
    names = names_for(reading, [dict.fromkeys(frame.columns, ())])
    if names is None:
        raise UnsupportedError("a layout that is more than a column for each field of a span")
    if isinstance(names, FlatLayout) and (missing := names.missing(frame.columns)):
        cause = (
            f"the layout names the column {brief(missing[0])}, and the frame has {listed(frame.columns, 20)}."
        )
        raise InputError(cause, "Correct the layout, or end the path with ? if the column may be absent.")
    return names


def _checked(frame: Any, reading: Reading, key_map: KeyMap, side: int) -> Any:
    """A frame with the table's columns, whose every row Python would read in the same way."""
    spans = _SpanColumns(frame, key_map, reading)
    spans.require_valid_rows()
    spans.require_normalised_docids()
    return spans.as_table(side)


def _require_plain_spans(key_map: KeyMap, side: int) -> None:
    """Refuse columns that only the Python engine understands."""
    if key_map.paths.keys() & {"fragments", "annotator", "span"}:
        raise UnsupportedError("fragments, annotators or a span column")
    if side == GOLD and "optional" in key_map.paths:
        raise UnsupportedError("optional gold")
    for key, _ in key_map.rest:
        if may_be_more_than_a_span(key):
            raise UnsupportedError(f"the column {key!r}, which could change what the rows mean")


def _unread_columns(frame: Any, key_map: KeyMap, reading: Reading) -> tuple[Unread, ...]:
    """The columns that could change what the first rows mean. One that could hold annotations is refused."""
    rows = frame.take(_SAMPLE) if key_map.rest else []
    if not rows:
        return ()
    sample = columns_of([row.asDict() for row in rows])
    spans = key_map.values(sample)
    audit = Suspects(reading)
    audit.add(
        Batch(spans=spans, leftovers=[SpanKeys({key: sample[key] for key, _ in key_map.rest}, spans)]), []
    )
    suspects = audit.result(ids_repeat=False, trial=None)
    for suspect in suspects:
        if not suspect.qualifies_spans:
            raise UnsupportedError(f"the column {suspect.key!r}, which could hold annotations")
    return suspects


def _key_of(field: str, key_map: KeyMap) -> str | None:
    """The column that holds a field, or None for an optional field that the frame does not have."""
    key: str | None = key_map.column(field)
    if key is None and (field in key_map.paths or field in ("docid", "start", "end")):
        remedy = f"Name it with {Argument('field', {field: 'COLUMN'})}."
        raise InputError(f"no single column holds the {field}.", remedy)
    return key


def _base_type(field: str, key: str, spark_type: str) -> str:
    """A column's type without its precision, if the field can be read from it."""
    base = spark_type.partition("(")[0]
    is_rounded_id = field in _IDS and base in ("float", "double")
    if is_rounded_id or base not in _READABLE:
        raise InputError(f"the column {key!r} is of type {spark_type}.", _USUAL_TYPES)
    return base


class _SpanColumns:
    """The fields of one frame, as Spark expressions."""

    def __init__(self, frame: Any, key_map: KeyMap, reading: Reading) -> None:
        self._f = require("pyspark.sql.functions", "Scoring Spark DataFrames")
        self._reading = reading
        self._inclusive = reading.is_inclusive(False)
        spark_types = dict(frame.dtypes)
        if len(spark_types) < len(frame.columns):
            raise InputError("two columns have one name.", "Rename one.")
        # Under plain names, no column can be mistaken for another, whether or not Spark tells cases apart.
        plain_names = {key: f"column{index}" for index, key in enumerate(frame.columns)}
        self._frame = frame.toDF(*plain_names.values())
        self._given = dict.fromkeys(COLUMNS, self._f.lit(None))
        self._types = dict.fromkeys(COLUMNS, "void")
        for field in COLUMNS:
            if key := _key_of(field, key_map):
                self._types[field] = _base_type(field, key, spark_types[key])
                self._given[field] = self._frame[plain_names[key]]
        self._start = self._whole("start") + reading.shift
        self._end = self._whole("end") + reading.shift + int(self._inclusive)
        self._score = self._given["score"].try_cast("double")

    def _text(self, field: str) -> Any:
        """A decimal id is the integer that it equals. One that equals none is refused."""
        column = self._given[field]
        if field in _IDS and self._types[field] == "decimal":
            column = column.try_cast("decimal(38, 0)")
        return column.cast("string")

    def _trimmed(self, field: str) -> Any:
        """Null where nothing but white space is given."""
        stripped = self._f.regexp_replace(self._text(field), f"^{_SPACE}+|{_SPACE}+$", "")
        return self._f.when(stripped != "", stripped)

    def _whole(self, field: str) -> Any:
        """Null where the value is no whole number."""
        f = self._f
        number = self._given[field].try_cast("double")
        return f.when((number == f.rint(number)) & (f.abs(number) < MAX_OFFSET), number.try_cast("bigint"))

    def _casts_exactly(self, field: str) -> Any:
        """Spark's casts accept more than Python does, such as `1d`, and round what does not fit."""
        if self._types[field] == "string" and field not in _IDS:
            text = self._trimmed(field)
            return text.isNull() | text.rlike(_NUMBER if field == "score" else _WHOLE)
        if self._types[field] == "decimal" and field != "score":
            column = self._given[field]
            return column.isNull() | column.cast("string").rlike(r"^-?[0-9]+(?:\.0*)?$|^0E-[0-9]+$")
        return self._f.lit(True)

    def _is_valid(self) -> Any:
        f = self._f
        conditions = [
            ~self._trimmed("docid").rlike(f"^{ROUNDED_ID}$"),
            ~f.coalesce(self._trimmed("entity_id"), f.lit("")).rlike(f"^{ROUNDED_ID}$"),
            *map(self._casts_exactly, COLUMNS),
            self._start >= 0,
            self._start < self._end,
            self._trimmed("score").isNull() | (f.abs(self._score) < float("inf")),
            self._trimmed("votes").isNull() | self._whole("votes").isNotNull(),
        ]
        return f.coalesce(reduce(and_, conditions), f.lit(False))

    def require_valid_rows(self) -> None:
        """Refuse the first invalid row, in the words of the Python reader if that refuses it too."""
        fields = [column.alias(field) for field, column in self._given.items()]
        invalid = self._frame.where(~self._is_valid()).select(*fields).take(1)
        if not invalid:
            return
        row = invalid[0].asDict()
        _, errors = valid_spans(columns_of([row]), self._reading, inclusive=self._inclusive)
        if errors:
            error = next(iter(errors.values()))
            raise InputError(f"{error.cause} The row is {row}.", error.remedy)
        raise InputError(f"the row {row} cannot be read.", _USUAL_TYPES)

    def require_normalised_docids(self) -> None:
        """Python compares docids in NFC, and Spark has no function for that."""
        docids = self._frame.select(self._trimmed("docid").alias("docid"))
        accented = docids.where(self._f.col("docid").rlike(r"[^\x00-\u02ff]")).distinct()
        for [docid] in accented.toLocalIterator():
            if not unicodedata.is_normalized("NFC", docid):
                raise UnsupportedError(f"the docid {docid!a}, which is not NFC-normalised")

    def as_table(self, side: int) -> Any:
        values = {
            "docid": self._trimmed("docid"),
            "start": self._start,
            "end": self._end,
            "type": self._text("type"),
            "entity_id": self._trimmed("entity_id"),
            "score": self._score,
            "votes": self._whole("votes"),
        }
        columns = [values[field].alias(column) for field, column in COLUMNS.items()]
        return self._frame.select(self._f.lit(side).alias("side"), *columns)


@contextmanager
def cluster(frame: Any) -> Iterator[Cluster]:
    """The frame's session, left without any of our views afterwards."""
    with ExitStack() as views:
        yield Cluster(frame.sparkSession, views)
