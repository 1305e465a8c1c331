"""Two Spark DataFrames of spans as the table that the SQL runs on."""

import unicodedata
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import reduce
from operator import and_
from typing import Any

from nereval.engines.choice import is_spark_frame
from nereval.engines.sql import COLUMNS, UnsupportedError
from nereval.formats.audit import in_spans
from nereval.formats.collecting.validation import valid_spans
from nereval.formats.detection.field_names import FieldNames
from nereval.formats.shared.unknown import unknown_field
from nereval.formats.shared.vocabulary import USUAL_LISTS, names_an_answer
from nereval.model.annotations import Annotations, Provenance
from nereval.model.columns import columns_of
from nereval.model.problems import InputError, require
from nereval.model.values import MAX_OFFSET, ROUNDED_ID
from nereval.options.settings import Reading

_SPACE = r"[\s\x1c-\x1f\x85\p{Z}]"
_SAMPLE = 1000
"""How many rows are looked at for a column that could hold annotations."""
_IDS = ("docid", "entity_id", "type")
_WHOLE = r"^[+-]?[0-9]{1,15}(?:\.0{0,2})?$"
_NUMBER = r"^[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?$"
_NUMERIC = ("tinyint", "smallint", "int", "bigint", "float", "double", "decimal", "string", "void")


class Cluster:
    """A Spark session that holds both sides' spans as a temporary view."""

    marker, matches, first_group = ":", "regexp_like", "$1"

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
        name = ("<gold>", "<prediction>")[side]
        if not is_spark_frame(frame):
            raise UnsupportedError("one side on a cluster and the other off it", name)
        columns = dict.fromkeys(frame.columns, ())
        names = FieldNames.of(reading, [columns])
        try:
            self._sides.append(_checked(frame, reading, names, side))
        except InputError as error:
            raise error.at(name) from None
        if side == 1:
            both = self._sides[0].unionByName(self._sides[1]).persist()
            self._views.callback(both.unpersist)
            self.table = self._view(both)
        found = frozenset(names.found_in(columns))
        for field in sorted(reading.own_fields - found):
            raise unknown_field(field, reading.fields[field], name)
        return Annotations(
            name,
            provenance=Provenance(
                "spark",
                digest="spark",
                fields_found=found,
                fields=names.key_map(tuple(columns), on_span=True).names(),
            ),
        )


def _checked(frame: Any, reading: Reading, names: FieldNames, side: int) -> Any:
    f = require("pyspark.sql.functions", "Scoring Spark DataFrames")
    kinds = dict(frame.dtypes)
    layout = names.key_map(tuple(kinds), on_span=True)
    if layout.paths.keys() & {"fragments", "annotator", "span"}:
        raise UnsupportedError("fragments, annotators or a span column")
    if side == 0 and "optional" in layout.paths:
        raise UnsupportedError("optional gold")
    for key, name in layout.rest:
        if names_an_answer(key) or name == "answer" or name in USUAL_LISTS:
            raise UnsupportedError(f"the column {key!r}, which could change what the rows mean")
    if layout.rest and (rows := frame.take(_SAMPLE)):
        sample = columns_of([row.asDict() for row in rows])
        for key, _ in layout.rest:
            if any(in_spans(key, sample[key], layout.values(sample))):
                raise UnsupportedError(f"the column {key!r}, which could hold annotations")
    if len(kinds) < len(frame.columns):
        raise InputError("two columns have one name.", "Rename one.")
    # Under plain names, no column can be mistaken for another, whether or not Spark tells cases apart.
    position = {key: f"column{index}" for index, key in enumerate(frame.columns)}
    frame, given, kind_of = frame.toDF(*position.values()), {}, {}
    for name in COLUMNS:
        key = layout.column(name)
        if key is None and (name in layout.paths or name in ("docid", "start", "end")):
            raise InputError(
                f"no single column holds the {name}.", f"Name it with field={{'{name}': COLUMN}}."
            )
        exact = name not in _IDS or kinds.get(key) not in ("float", "double")
        if key and not (exact and kinds[key].partition("(")[0] in _NUMERIC):
            raise InputError(
                f"the column {key!r} is of type {kinds[key]}.",
                "Store ids as strings, and offsets as integers.",
            )
        given[name] = frame[position[key]] if key else f.lit(None)
        kind_of[name] = kinds[key].partition("(")[0] if key else "void"

    def text(name: str) -> Any:
        """A decimal id is the integer that it equals. One that equals none is refused."""
        whole = given[name].try_cast("decimal(38, 0)") if kind_of[name] == "decimal" else given[name]
        return whole.cast("string")

    def trimmed(name: str) -> Any:
        stripped = f.regexp_replace(
            text(name) if name in _IDS else given[name].cast("string"), f"^{_SPACE}+|{_SPACE}+$", ""
        )
        return f.when(stripped != "", stripped)

    def is_exact(name: str, pattern: str = _WHOLE) -> Any:
        """Spark's casts accept more than Python does, such as `1d`, and round what does not fit."""
        if kind_of[name] == "string" and name not in _IDS:
            return trimmed(name).isNull() | trimmed(name).rlike(pattern)
        if kind_of[name] == "decimal" and name != "score":
            return given[name].isNull() | given[name].cast("string").rlike(r"^-?[0-9]+(?:\.0*)?$|^0E-[0-9]+$")
        return f.lit(True)

    def whole(name: str) -> Any:
        number = given[name].try_cast("double")
        return f.when((number == f.rint(number)) & (f.abs(number) < MAX_OFFSET), number.try_cast("bigint"))

    shift, inclusive = reading.shift, reading.is_inclusive(False)
    start, end = whole("start") + shift, whole("end") + shift + int(inclusive)
    score = given["score"].try_cast("double")
    valid = (
        ~trimmed("docid").rlike(f"^{ROUNDED_ID}$")
        & ~f.coalesce(trimmed("entity_id"), f.lit("")).rlike(f"^{ROUNDED_ID}$")
        & reduce(and_, (is_exact(name) for name in COLUMNS if name != "score"), is_exact("score", _NUMBER))
        & (start >= 0)
        & (start < end)
        & (trimmed("score").isNull() | (f.abs(score) < float("inf")))
        & (trimmed("votes").isNull() | whole("votes").isNotNull())
    )
    for row in (
        frame.where(~f.coalesce(valid, f.lit(False))).select(*(c.alias(n) for n, c in given.items())).take(1)
    ):
        _, errors = valid_spans(columns_of([row.asDict()]), reading, inclusive=inclusive)
        for error in errors.values():
            raise InputError(f"{error.cause} The row is {row.asDict()}.", error.remedy)
        raise InputError(
            f"the row {row.asDict()} cannot be read.", "Store ids as strings, and offsets as integers."
        )
    accented = (
        frame.select(trimmed("docid").alias("docid"))
        .where(f.col("docid").rlike(r"[^\x00-\u02ff]"))
        .distinct()
    )
    for [docid] in accented.toLocalIterator():
        if not unicodedata.is_normalized("NFC", docid):
            raise UnsupportedError(f"the docid {docid!a}, which is not NFC-normalised")
    columns = (trimmed("docid"), start, end, text("type"), trimmed("entity_id"), score, whole("votes"))
    return frame.select(
        f.lit(side).alias("side"), *(c.alias(n) for c, n in zip(columns, COLUMNS.values(), strict=True))
    )


@contextmanager
def cluster(frame: Any) -> Iterator[Cluster]:
    """The frame's session, left without any of our views afterwards."""
    with ExitStack() as views:
        yield Cluster(frame.sparkSession, views)
