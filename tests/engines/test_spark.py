import os
import random
import shutil
import sys
from decimal import Decimal

import pytest

import nereval
from nereval import InputError
from tests.helpers import library, need

SCHEMA = "tweet_id string, start int, end double, label string, entity_id string, score double"


@pytest.fixture(scope="module")
def spark():
    sql = library("pyspark.sql")
    need(shutil.which("java"), "a Java runtime")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_HOME", os.path.dirname(library("pyspark").__file__))
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        builder = sql.SparkSession.builder.master("local-cluster[2,1,1024]")
        settings = {
            "spark.ui.enabled": "false",
            "spark.sql.shuffle.partitions": "2",
            "spark.driver.host": "127.0.0.1",
        }
        session = builder.config(map=settings).getOrCreate()
        yield session
        session.stop()


def rows(seed):
    pick = random.Random(seed).choice
    ids = ["Q1", "wd:Q1", " Q1", "x:Q2", "Q2", "NIL7", "NILE", "", None]
    return [
        (
            pick(["1", "o'clock", "é"]),
            pick([0, 1]),
            pick([2.0, 3.0]),
            pick(["A", " A", "O'X", "B", None]),
            pick(ids),
            pick([0.2, 0.9, None]),
        )
        for _ in range(60)
    ]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {
            "measures": ["nerd", "strong_nil_match"],
            "map_type": "B=O'X",
            "ignore_type": "A",
            "strip_id_prefix": "x:",
            "map_ids": {"Q2": "Q1"},
            "min_score": 0.5,
            "pred_end": "inclusive",
        },
    ],
)
def test_the_same_result_as_python(spark, options):
    frames = [spark.createDataFrame(rows(seed), SCHEMA) for seed in (1, 2)]
    found = nereval.score(*frames, **options)
    expected = nereval.score(*([row.asDict() for row in frame.collect()] for frame in frames), **options)
    assert (found.measures, found.linking) == (expected.measures, expected.linking)
    assert found.notices == [notice for notice in expected.notices if not notice.code.startswith("likely")]
    assert spark.catalog.listTables() == []


def test_refusals(spark):
    good = spark.createDataFrame(rows(1), SCHEMA)
    with pytest.raises(InputError, match=r"end is 2\.5"):
        nereval.score(good, spark.createDataFrame([("1", 0, 2.5, "A", "Q1", None)], SCHEMA))
    for other, options in ((good, {"measures": "overlap"}), ([("1", 0, 2, "A")], {})):
        with pytest.raises(InputError, match="cannot handle"):
            nereval.score(good, other, **options)


COLUMNS = [
    ("string", "string", [(" 7", "0", "3.0", "Q1"), ("8", "4", "9", None)], True),
    ("bigint", "int", [(7, 0, 3, 70), (8, 4, 9, None)], True),
    ("decimal(10,2)", "decimal(10,2)", [tuple(map(Decimal, (7, 0, 3, 70)))], True),
    ("decimal(10,2)", "int", [(Decimal("7.5"), 0, 3, None)], False),
    ("double", "int", [(7.0, 0, 3, float("nan"))], False),
    ("string", "float", [("7", 0.0, float("nan"), None)], False),
    ("string", "string", [("7", "0", "3d", None)], False),
    ("string", "int", [("7", None, 3, None)], False),
]


@pytest.mark.parametrize(
    ("ansi", "case_sensitive"), [(True, True), (True, False), (False, True), (False, False)]
)
def test_settings_and_column_types_give_pythons_counts_or_a_refusal(spark, ansi, case_sensitive):
    settings = {"spark.sql.ansi.enabled": ansi, "spark.sql.caseSensitive": case_sensitive}
    gold = [("7", 0, 3, "70"), ("8", 4, 9, "Q1")]
    frame = spark.createDataFrame(gold, "docid string, start int, end int, entity_id string")
    try:
        for name, value in settings.items():
            spark.conf.set(name, value)
        for ids, offsets, given, is_valid in COLUMNS:
            run = spark.createDataFrame(
                given, f"DocId {ids}, Start {offsets}, End {offsets}, Entity_Id {ids}"
            )
            if not is_valid:
                with pytest.raises(InputError):
                    nereval.score(frame, run, measures="link")
                continue
            in_python = ([row.asDict() for row in side.collect()] for side in (frame, run))
            assert (
                nereval.score(frame, run, measures="link").measures
                == nereval.score(*in_python, measures="link").measures
            )
    finally:
        for name in settings:
            spark.conf.unset(name)


def test_a_flat_layout(spark):
    gold = spark.createDataFrame(rows(0), SCHEMA)
    run = spark.createDataFrame(rows(1), SCHEMA).toDF("Doc", "from here", "to", "kind", "q", "p")
    fields = {"start": '"from here"', "end": "to", "type": "kind", "entity_id": "q", "score": "p"}
    layout = {"document": {"docid": "Doc"}, "spans": fields}
    detected = nereval.score(gold, spark.createDataFrame(rows(1), SCHEMA), measures="nerd")
    assert nereval.score(gold, run, measures="nerd", pred_layout=layout).measures == detected.measures
    with pytest.raises(InputError, match="names the column 'kind'"):
        nereval.score(gold, run.drop("kind"), pred_layout=layout)
    with pytest.raises(InputError, match="cannot handle a layout"):
        nereval.score(gold, run, pred_layout=layout | {"spans": fields | {"where": {"kind": "A"}}})


def test_a_mark_of_rejection_is_named(spark):
    frame = spark.createDataFrame(
        [("d", 0, 3, False), ("d", 4, 9, True)], ["docid", "start", "end", "killed"]
    )
    assert {found.code for found in nereval.score(frame, frame).notices} == {"unread-field"}
