import duckdb
import pytest

import nereval
from nereval import InputError
from nereval.engines import choice
from nereval.engines import duckdb as engine

FLAT = {
    "ends": "inclusive",
    "ignore": "label",
    "document": {"docid": "Doc"},
    "spans": {"start": '"from here"', "end": "to", "type": "kind", "score": "p?"},
}
GOLD = [{"docid": "d", "start": n, "end": n + 2, "type": "A"} for n in range(4)]
RUN = [{"Doc": "d", "from here": n, "to": n + 1, "kind": "AB"[n % 2], "label": "A"} for n in range(4)]


def on_both(gold, run, layout=FLAT):
    python, sql = (nereval.score(gold, run, pred_layout=layout, engine=name) for name in ("python", "duckdb"))
    assert python.to_dict() == sql.to_dict()
    return sql.micro.tp


def test_duckdb_loads_a_flat_layout_itself(write, tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "read_paths", None)
    gold, run = (
        write("g.jsonl", GOLD),
        write("p.jsonl", [*RUN, RUN[0] | {"from here": "9", "to": 9.0, "p": 0.5}]),
    )
    assert on_both(gold, run) == 2
    duckdb.read_json(str(write("p.jsonl", RUN))).write_parquet(str(tmp_path / "p.parquet"))
    assert on_both(gold, tmp_path / "p.parquet") == 2


def test_a_line_that_does_not_fit_stops_duckdb_too(write):
    run = write("p.jsonl", [*RUN, {"Doc": "d", "from here": 7, "to": 8}])
    with pytest.raises(InputError, match="line 5: the path kind"):
        nereval.score(write("g.jsonl", GOLD), run, pred_layout=FLAT, engine="duckdb")


def test_other_layouts_of_span_rows_go_through_the_python_reader(write):
    layout = FLAT | {
        "spans": FLAT["spans"] | {"type": {"value": "A"}, "unless": {"to": 1}},
        "ignore": ["label", "kind"],
    }
    assert on_both(write("g.jsonl", GOLD), write("p.jsonl", RUN), layout) == 3


@pytest.mark.parametrize("change", [{"unit": "utf16"}, {"spans": FLAT["spans"] | {"base": {"value": 0}}}])
def test_what_sql_cannot_say_is_refused_and_left_to_python_by_auto(write, monkeypatch, change):
    files = write("g.jsonl", GOLD), write("p.jsonl", RUN)
    with pytest.raises(InputError, match="cannot handle a layout"):
        nereval.score(*files, pred_layout=FLAT | change, engine="duckdb")
    monkeypatch.setattr(choice, "LARGE", 0)
    assert nereval.score(*files, pred_layout=FLAT | change).micro.tp == 2
