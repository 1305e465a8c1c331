"""`to_flat`, `to_pandas` and `load_result`."""

import io
import json
import re

import pandas as pd
import pytest

import nereval
from nereval import InputError
from nereval.render.forms import as_csv
from tests.helpers import FIXTURES

GOLD, RUN, EXPORT = FIXTURES / "gold.jsonl", FIXTURES / "run.jsonl", FIXTURES / "export.json"
RESULTS = {
    "score": lambda: nereval.score(GOLD, RUN, by="docid", sweep=True, per_document=True, require="recall>=1"),
    "beta": lambda: nereval.score(GOLD, RUN, measures=["covered", "partial"], beta=2),
    "tokens": lambda: nereval.score_tokens(GOLD, RUN),
    "compare": lambda: nereval.compare(GOLD, [RUN, GOLD], trials=50),
    "seeds": lambda: nereval.compare(GOLD, (FIXTURES / "seeds").iterdir(), seeds=True, average="macro"),
    "benchmark": lambda: nereval.benchmark(FIXTURES / "tweetnerd" / "benchmark.toml", trials=50),
    "errors": lambda: nereval.errors(GOLD, RUN, measures="covered"),
    "check": lambda: nereval.check(GOLD, against=[RUN, FIXTURES / "baseline.jsonl"]),
    "agree": lambda: nereval.agree(EXPORT),
    "merge": lambda: nereval.merge(EXPORT),
    "convert": lambda: nereval.convert(GOLD, to="jsonl"),
}


@pytest.mark.parametrize("name", RESULTS)
def test_every_result_is_data(name, tmp_path):
    result = RESULTS[name]()
    (tmp_path / "r.json").write_text(json.dumps(result.to_dict()))
    back = nereval.load_result(tmp_path / "r.json")
    assert (type(back), back.to_dict(), str(back)) == (type(result), result.to_dict(), str(result))
    flat = result.to_flat("eval/")
    assert flat == back.to_flat("eval/") != {}
    assert all(re.fullmatch(r"eval/[\w\-. /]+", key) and type(value) is float for key, value in flat.items())
    frame, written = result.to_pandas(), pd.read_csv(io.StringIO(as_csv(result)))
    assert (list(frame.columns), len(frame)) == (list(written.columns), len(written))


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_says_its_kind_and_opens_without_it(name, write):
    result = RESULTS[name]()
    stored = result.to_dict()
    assert stored.pop("kind") == {"beta": "score", "seeds": "compare"}.get(name, name)
    assert nereval.load_result(write("r.json", json.dumps(stored))).to_dict() == result.to_dict()


def holds(now, stored):
    if isinstance(stored, dict):
        return all(holds(now[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return all(holds(*pair) for pair in zip(now, stored, strict=True))
    return now == stored


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("release-1.0/results/*.json")), ids=lambda p: p.stem)
def test_the_results_of_the_first_release_open_whole(path):
    result = nereval.load_result(path)
    assert holds(result.to_dict(), json.loads(path.read_text(encoding="utf-8")))
    assert str(result)


def test_a_type_never_takes_an_averages_key():
    flat = nereval.score([("a", 0, 1, "macro"), ("a", 1, 2, "B")], [("a", 0, 1, "macro")]).to_flat()
    assert (flat["ner/macro/f1"], flat["ner/macro/f1_2"], flat["ner/recall"]) == (0.5, 1, 0.5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"schema": 1,', "not valid JSON"),
        ('{"spans": []}', "not a result"),
        ('{"schema": 2, "signature": "", "runs": []}', "format version 2"),
        ('{"schema": 1, "signature": "", "runs": []}', "field required"),
        ('{"schema": 1, "signature": ""}', "not a result"),
        ('{"schema": 1, "kind": "later", "signature": "", "runs": []}', "kind is 'later'.*none of agree"),
        ('{"schema": 1, "kind": [], "signature": "", "runs": []}', "none of agree"),
        ('{"schema": 1, "kind": "score", "signature": "", "notices": [], "runs": []}', "measures: field req"),
    ],
)
def test_what_is_no_result_is_refused(write, text, cause):
    with pytest.raises(InputError, match=rf"r\.json.*{cause}"):
        nereval.load_result(write("r.json", text))
