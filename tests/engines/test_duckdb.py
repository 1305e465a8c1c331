import gzip
import json

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nereval
from nereval import InputError
from nereval.engines import choice, sql
from nereval.measures.table import MEASURES
from tests.helpers import FIXTURES, counts, notices

SET_MEASURES = list({measure: name for name, measure in MEASURES.items() if sql.supports(measure)}.values())
pick = st.sampled_from
records = st.fixed_dictionaries(
    {
        "docid": pick([7, "7", 7.0, "o'clock", "é", " 7", 2**64 + 1, str(2**64 + 1), "8.0"]),
        "start": pick([0, 0, 1, "1", 1.0]),
        "end": pick([2, 2, 3, "3"]),
    },
    optional={
        "type": pick(["A", " A", "é", "e\u0301", "O'X", "", None, 5, "🎉"]),
        "entity_id": pick(
            ["Q1", "wd:Q1", " Q1", "x:Q1", "x:", "Q2", "NIL", "NIL7", "NILE", "NOT FOUND", "", None, 5, "é"]
        ),
        "score": pick([0.2, 0.5, 1, "0.7", None]),
        "votes": pick([1, 2, None]),
        "note": pick(["}{", [1], None]),
        "answer": pick(["accept", "reject"]),
    },
)
GOOD = '{"docid": 7, "start": 0, "end": 2, "type": "A", "entity_id": "Q1", "score": 0.5, "votes": 2}'
BAD = [
    *(GOOD.replace('"end": 2', f'"end": {end}') for end in ("2.5", "0", "true", "null", "-1", "1e99", "02")),
    *(
        GOOD.replace("7", docid)
        for docid in ("1.45719E+18", '"1.45719E+18"', '"145719000000000000.0"', "null", '""', "[7]", "true")
    ),
    GOOD.replace("0.5", "NaN"),
    GOOD.replace("0.5", '"x"'),
    GOOD.replace('"A"', '"\\ud83d"'),
    GOOD.replace("}", ",}"),
    GOOD.replace("}", ', "label": "B"}'),
    GOOD + GOOD,
    GOOD + "," + GOOD,
    GOOD + ",",
    GOOD[:-5],
    GOOD.replace(", ", ",\n", 1),
    "7",
    "// x",
]
options = st.fixed_dictionaries(
    {},
    optional={
        "measures": st.lists(pick(SET_MEASURES), min_size=1, max_size=3),
        "map_type": st.just({"é": "O'X"}),
        "only_type": st.just(["A", "O'X"]),
        "ignore_type": st.just("A"),
        "strip_id_prefix": st.just("x:"),
        "map_ids": st.just({"Q2": "Q1", "é": "NIL"}),
        "nil": st.just("5"),
        "no_default_nil": st.booleans(),
        "min_score": st.just(0.5),
        "min_votes": st.just(2),
        "pred_shift": st.just(1),
        "gold_end": st.just("inclusive"),
    },
)


def outcome(*files, **options):
    try:
        result = nereval.score(*files, **options).to_dict()
    except InputError as error:
        return str(error)
    # The engines diagnose different samples, in a different order.
    return result | {
        "notices": [n for n in result["notices"] if not n["code"].startswith(("likely", "no-shared"))]
    }


def same_on_both(*files, refusal=None, **options):
    """Both engines give one result, or if `refusal` is given, one error with those words."""
    expected = outcome(*files, engine="python", **options)
    if refusal is None:
        assert isinstance(expected, dict), expected
    else:
        assert isinstance(expected, str) and refusal in expected
    assert outcome(*files, engine="duckdb", **options) == expected


@settings(max_examples=80)
@given(
    st.lists(records, max_size=12),
    st.lists(records, max_size=12),
    options,
    pick(["\n", "\r\n", "\n\n"]),
    st.booleans(),
)
def test_dirty_inputs_give_the_same_result(write, gold, pred, options, newline, escaped):
    texts = (
        newline.join([GOOD, *(json.dumps(record, ensure_ascii=escaped) for record in side)])
        for side in (gold, pred)
    )
    same_on_both(write("g*", next(texts)), write("g'p", next(texts)), **options)


@pytest.mark.parametrize("line", BAD)
def test_bad_rows_give_the_same_error(write, line):
    same_on_both(write("g", GOOD), write("p", f"{GOOD}\n\n{line}\n{GOOD}\n"), refusal="p, line 3")


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(GOOD.encode()),
        GOOD.encode("utf-16"),
        GOOD.replace("A", "é").encode("cp1252"),
        b'[7, 0, 2, "A"]',
        f"[{GOOD}]".encode(),
        GOOD.replace("}", ', "end": 3}').encode(),
        b'{"Doc ID": 7, "begin": 0, "end": 2, "Label": "A"}',
    ],
    ids=range(7),
)
def test_other_ways_to_save(write, content):
    same_on_both(write("g", GOOD), write("p", content))
    same_on_both(write("p", content), write("g", GOOD))


def test_an_empty_file_is_a_run_and_no_gold(write):
    same_on_both(write("g", GOOD), write("p", b""))
    same_on_both(write("p", b""), write("g", GOOD), refusal="no documents here")


def test_a_run_needs_types_only_if_gold_has_them(write):
    typed, untyped = write("g", GOOD), write("p", b'{"docid": 7, "start": 0, "end": 2}')
    same_on_both(untyped, typed)
    same_on_both(typed, untyped, refusal="no span has a type")


@pytest.mark.parametrize("first", [GOOD, GOOD.replace("7", '"7"'), GOOD.replace(" ", "")])
def test_lines_that_differ_from_the_first_in_one_value(write, first):
    changes = [('"Q1"', new, None) for new in ('" Q1"', '"Q1\u00a0"', '""', "null", '"Q\\u0031"')]
    changes += [
        ('"Q1"', '"1E+18"', "a rounded number"),
        ("0.5", "nan", "JSON"),
        ("0.5", "inf", "JSON"),
        ("7", "-7", None),
        ("7", "7e0", None),
        ('"A"', '""', None),
        ("2}", "9007199254740993}", "not a whole number in range"),
    ]
    for old, new, refusal in changes:
        run = write("p", f"{first}\n{first.replace(old, new)}")
        same_on_both(write("g", first), run, measures="nerd", refusal=refusal)


def test_named_fields(write):
    gold, run = write("g", GOOD), write("p", GOOD.replace("type", "kind's"))
    same_on_both(gold, run, field="type=kind's")
    same_on_both(gold, run, pred_field="type=kin", refusal="no record has")


@pytest.mark.parametrize(
    ("row", "refusal"),
    [
        ("7, 0, 2, 'A', 'Q1'", None),
        ("'7', 0.0, 2.0, ' A', NULL::VARCHAR", None),
        ("7, 0, 2.5, 'A', 5", "not a whole number"),
        ("7, NULL::INT, 2, 'A', ''", "start is missing"),
        ("1.45719e18, 0, 2, 'A', ' Q1'", "a rounded number"),
        ("7, 0, 2, 'A', ' Q1'", None),
    ],
)
def test_parquet(write, tmp_path, row, refusal):
    duckdb.sql(f'FROM (VALUES ({row})) AS t(docid, start, "end", type, entity_id)').write_parquet(
        str(tmp_path / "p")
    )
    same_on_both(write("g", GOOD), tmp_path / "p", refusal=refusal)
    same_on_both(tmp_path / "p", write("g", GOOD), refusal=refusal)


def test_diagnosis(write):
    gold, run = ([{"docid": n, "start": 7, "end": end + n, "type": "X"} for n in range(8)] for end in (10, 9))
    assert "likely-inclusive-end" in notices(
        nereval.score(write("g", gold), write("p", run), engine="duckdb")
    )


@pytest.mark.parametrize(
    ("gold", "options"),
    [
        ("gold.jsonl", {}),
        ("gold.conll", {}),
        ("run.jsonl", {"measures": "overlap"}),
        ("run.jsonl", {"by": "docid"}),
        ("run.jsonl", {"pred_offsets": "utf16"}),
    ],
)
def test_it_refuses_what_it_cannot_do_and_auto_falls_back(monkeypatch, gold, options):
    files = FIXTURES / gold, FIXTURES / "baseline.jsonl"
    with pytest.raises(InputError, match='engine="python"'):
        nereval.score(*files, engine="duckdb", **options)
    monkeypatch.setattr(choice, "LARGE", 0)
    assert nereval.score(*files, **options) == nereval.score(*files, engine="python", **options)


def test_auto_takes_large_files(monkeypatch):
    monkeypatch.setattr(choice, "LARGE", 0)
    monkeypatch.setattr("nereval.tasks.score.compute.read_pair", None)
    assert counts(nereval.score(FIXTURES / "run.jsonl", FIXTURES / "run.jsonl")) == (17, 0, 0)


@pytest.mark.parametrize("mark", [{"correct": False}, {"deleted": 1}, {"chunk_start": 9}])
def test_a_key_that_qualifies_spans_is_named_however_late(tmp_path, mark):
    rows = [{"docid": f"d{number}", "start": 0, "end": 3} for number in range(9000)]
    path = tmp_path / "spans.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in [*rows, rows[0] | {"docid": "e"} | mark]))
    assert notices(nereval.score(path, path, engine="duckdb"))["unread-field"]
