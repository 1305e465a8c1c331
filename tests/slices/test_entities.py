import gzip
import json
import tracemalloc

import pytest

import nereval
from nereval import InputError
from tests.helpers import counts, library, notices

GOLD = [("d", 0, 1, None, "Q1"), ("d", 2, 3, None, "Q2"), ("d", 4, 5, None, "Q3"), ("d", 6, 7, None, "NIL")]
RUN = [("d", 0, 1, None, "Q1"), ("d", 2, 3, None, "Q1"), ("d", 4, 5, None, "Q9")]
ROWS = [
    {"id": "Q1", "views": 500},
    {"id": "Q2", "views": 5},
    {"id": "Q3", "views": None},
    {"id": "Q7", "views": 1},
]
EXPECTED = {"5": (0, 0, 1), "500": (1, 1, 0), "(none)": (0, 1, 1)}


def scored(entities, gold=GOLD, run=RUN, **options):
    return nereval.score(
        gold, run, **{"measures": "link", "by": "entity:views", "entities": entities} | options
    )


def by_views(entities, **options):
    return {
        value: counts(own) for value, own in scored(entities, **options)["link"].by["entity:views"].items()
    }


@pytest.fixture
def table(tmp_path):
    def write(text, name="e.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        "qid,views\nQ1,500\nQ2,5\nQ3,\n",
        'name;ID;Views\n"a;b";Q1;500\nb; Q2 ;5\n',
        ",id,views\n0,Q1,500\n1,Q2,5\n2,Q2,5\n",
        'title\tviews\tname\nQ1\t500\t"Heroes" (album)\nQ2\t5\t"x\nTotal\t1\ty\n',
        "id,views\nhttp://www.wikidata.org/entity/Q1,500\nwd:Q2,5\nQ2,5\n",
        "".join(json.dumps(row) + "\n" for row in ROWS),
        json.dumps(ROWS, indent=1),
        '{"qid": "Q3"}\n{"qid": "Q1", "views": 500.0}\n{"views": 5, "qid": "Q2"}\n',
        gzip.compress(b"id,views\nQ1,500\nQ2,5\n", mtime=0),
    ],
)
def test_each_span_goes_by_its_own_id(table, text):
    assert by_views(table(text)) == EXPECTED
    assert notices(scored(table(text))) == ({} if "Q3" in str(text) else {"unknown-entity": 1})


def test_parquet_and_data_in_memory(tmp_path):
    frame = library("pandas").DataFrame(ROWS)
    library("duckdb").from_df(frame).write_parquet(str(tmp_path / "e.parquet"))
    by_id = {row["id"]: {"views": row["views"]} for row in ROWS}
    for entities in (tmp_path / "e.parquet", frame, frame.set_index("id"), ROWS, iter(ROWS), by_id):
        assert by_views(entities) == EXPECTED


@pytest.mark.parametrize(
    ("ids", "options"),
    [
        (("kb/Q1", "kb/Q2"), {"strip_id_prefix": "kb/"}),
        (("old", "Q2"), {"map_ids": {"old": "Q1"}}),
        (("https://en.wikipedia.org/wiki/Q1", "q2"), {"wikipedia_titles": True}),
    ],
)
def test_ids_go_through_the_usual_steps_which_are_then_not_unused(ids, options):
    rows = [{"id": entity_id, "views": views} for entity_id, views in zip(ids, (500, 5), strict=True)]
    assert (by_views(rows, **options), notices(scored(rows, **options))) == (EXPECTED, {"unknown-entity": 1})
    assert notices(scored(ROWS, **options)) == {"unused-option": 1}


def test_ids_from_a_column_of_floats_and_ids_with_quotes(table):
    gold = [("d", 0, 1, None, "12"), ("d", 2, 3, None, '"Weird Al"')]
    found = by_views(table('id\tviews\n12.0\t1\n"""Weird Al"""\t2\n'), gold=gold, run=gold)
    assert found == {"1": (1, 0, 0), "2": (1, 0, 0)}


def test_bins_include_their_lower_edge_and_keep_their_order():
    found = by_views(ROWS, bins={"entity:views": [0.5, 5, 1e3]})
    assert list(found.items()) == [
        ("<0.5", (0, 0, 0)),
        ("0.5 to <5", (0, 0, 0)),
        ("5 to <1000", (1, 1, 1)),
        (">=1000", (0, 0, 0)),
        ("(none)", (0, 1, 1)),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,fame\nQ1,5\n", "e.csv: the table has no column 'views'.\nChoose from: 'id', 'fame'"),
        ('{"id": "Q1", "fame": 5}\n', "no column 'views'"),
        ("", "no column 'views'"),
        ("id,views\nQ1,5\nQ2,many\n", "e.csv, line 3: entity:views is 'many'"),
        ("id,views\nQ1,nan\n", "line 2: entity:views is 'nan'"),
        ("id,views,x\nQ1,5,a\nQ2,1,a\nQ1,5,b\n", "line 4: 'Q1' has two different rows, here and at line 2"),
        ("id,views\nQ1,5\nwd:Q1,6\n", "'Q1' and 'wd:Q1' come to the same id"),
        ("id,views\nQ1,5\nQ2\n", "line 3: the row has 1 cells"),
        ("id,views,views\nQ1,5,6\n", "two columns are named 'views'"),
        ("id,views\n1.2E+15,5\n", "line 2: .*1.2E"),
        ('{"id": "Q1", "views": 1}\n["Q2", 5]\n', "line 2: .* is not an entity's row"),
    ],
)
def test_a_bad_table(table, text, message):
    with pytest.raises(InputError, match=message):
        scored(table(text), bins="entity:views=10")


def test_notices(table):
    [found] = scored(table("id,views\nParis,5\n")).notices
    assert found.code == "unused-option" and "'Paris'" in found.message and "'Q1'" in found.message
    assert notices(scored(table("id,views\nQ1,5\n,6\n"))) == {"skipped-record": 1, "unknown-entity": 2}
    assert notices(scored(ROWS, by=None)) == notices(scored(ROWS, bins="length=3")) == {"unused-option": 1}


def test_the_table_and_the_bins_are_in_the_signature(table):
    others = scored(table("id,views\nQ1,5\n")), scored(table("id,views\nQ1,6\n")), scored(ROWS)
    assert len({one.signature for one in (*others, scored(ROWS, bins="entity:views=3"))}) == 4


def test_rows_of_other_ids_are_not_kept(table):
    def peak(rows):
        path = table("id,views\n" + "".join(f"Q{n},{n}\n" for n in range(rows)))
        tracemalloc.start()
        assert "2" in by_views(path)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(10)
    assert peak(60_000) < 1.5 * peak(20_000)


@pytest.mark.parametrize("first", ["", "Unnamed: 0", "index"])
def test_row_numbers_are_not_ids(tmp_path, first):
    gold, table = [("d", 0, 5, None, "1")], tmp_path / "e.csv"
    table.write_text(f"{first},entity_id,views\n0,1,5000\n1,2,7\n")
    assert list(nereval.score(gold, gold, by="entity:views", entities=table)["link"].by["entity:views"]) == [
        "5000"
    ]
    table.write_text(f"{first},page,views\n0,1,5000\n1,2,7\n")
    with pytest.raises(nereval.InputError, match=r"e\.csv.*row numbers"):
        nereval.score(gold, gold, by="entity:views", entities=table)


def test_golds_ids_that_the_table_lacks_are_counted():
    gold = [
        ("d", at, at + 1, None, title) for at, title in enumerate(["Paris", "New_York", "New_York", "NIL"])
    ]
    options = {"by": "entity:views", "entities": {"Paris": {"views": 5}, "New York": {"views": 7}}}
    [found] = nereval.score(gold, gold, **options).notices
    assert (found.code, found.count, found.places) == ("unknown-entity", 2, ["id 'New_York'"])
    assert not nereval.score(gold, gold, wikipedia_titles=True, **options).notices
