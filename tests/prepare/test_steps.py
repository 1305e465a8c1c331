import gc
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nereval
from nereval.inputs.context import open_context
from nereval.inputs.gold import Gold
from nereval.prepare import search
from nereval.prepare.ids import IdRules
from tests.helpers import FIXTURES, counts, notices

GOLD = [{"id": "d", "text": "🎉 Ada left", "spans": [[3, 6, "PER"]]}]


def test_runs_that_ask_the_same_share_one_prepared_gold():
    """Gold's time and memory then do not grow with the number of runs."""
    gold = Gold.read(GOLD, open_context({"gold_offsets": "utf16"}))
    run = [{"id": "d", "offsets": "char", "spans": [[2, 5, "PER"]]}]
    first, second = gold.read_runs({"a": run, "b": run}).values()
    assert first.gold.spans.start == [2]
    assert first.gold.spans is second.gold.spans


def test_a_fault_in_gold_counts_once_for_all_runs():
    twice = [GOLD[0] | {"spans": [[2, 5, "PER"]] * 2}]
    once = [GOLD[0] | {"spans": [[2, 5, "PER"]]}]
    assert notices(nereval.compare(twice, dict.fromkeys("abc", once), trials=999))["duplicate-span"] == 1


def span(start, end, kind="X", **more):
    return {"start": start, "end": end, "type": kind, **more}


ORDER = {
    "offsets are trimmed before copies are dropped": ([span(0, 3)], [span(0, 3), span(0, 4)], {"trim": True}),
    "a span that is left out still takes up its place": (
        [span(4, 7)],
        [span(0, 3, "Y"), {"text": "Ada", "type": "X"}],
        {"ignore_type": "Y"},
    ),
    "a threshold goes by the new name of a type": (
        [span(0, 3)],
        [span(0, 3), span(4, 7, "Y", score=0.1)],
        {"map_type": "Y=X", "min_score": {"X": 0.5}},
    ),
    "ids are resolved before copies are dropped": (
        [span(0, 3, entity_id="Q1")],
        [span(0, 3, entity_id="Q1"), span(0, 3, entity_id="wd:Q1")],
        {"measures": "link"},
    ),
    "types are renamed before neighbours are joined": (
        [span(0, 7)],
        [span(0, 3), span(4, 7, "Y")],
        {"map_type": "Y=X", "merge_adjacent": True},
    ),
    "a span under the threshold is not joined": (
        [span(0, 3)],
        [span(0, 3, score=0.9), span(4, 7, score=0.1)],
        {"min_score": 0.5, "merge_adjacent": True},
    ),
}
"""What the order of the steps is for: gold, a run that is perfect only under that order, and options."""


@pytest.mark.parametrize("rule", ORDER)
def test_the_order_of_the_steps(rule):
    gold, run, options = ORDER[rule]
    gold, run = ([{"id": "d", "text": "Ada Ada", "spans": spans}] for spans in (gold, run))
    result = nereval.score(gold, run, **options)
    assert counts(result) == (1, 0, 0)
    if "copies" in rule:
        assert notices(result) == {"duplicate-span": 1}


def test_gold_is_prepared_again_for_a_run_in_another_unit():
    runs = {
        "utf16": [{"id": "d", "offsets": "utf16", "spans": [[3, 6, "PER"]]}],
        "char": [{"id": "d", "offsets": "char", "spans": [[2, 5, "PER"]]}],
    }
    result = nereval.compare(GOLD, runs, gold_offsets="utf16", trials=9)
    assert [counts(run) for run in result.runs] == [(1, 0, 0)] * 2
    assert (result.pairs[0].only_a, result.pairs[0].only_b) == (0, 0)


def test_threads_get_their_own_results():
    calls = [
        lambda: nereval.score(FIXTURES / "gold.jsonl", FIXTURES / "run.jsonl", map_type={"PER": "LOC"}),
        lambda: nereval.score(FIXTURES / "gold.jsonl", FIXTURES / "release-1.0" / "spans.csv"),
        lambda: nereval.check([{"id": n, "text": "a", "spans": [[0, 5]]} for n in range(30)]),
        lambda: nereval.score(*[[{"id": n, "text": "a", "spans": [[0, 5]]} for n in range(30)]] * 2),
    ]
    alone = [call() for call in calls]
    assert [len(result.notices[0].places) for result in alone[2:]] == [20, 5]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda call: call(), calls * 10)) == alone * 10
    assert gc.isenabled()


@given(st.text("ab ", max_size=20), st.sets(st.text("ab ", min_size=1, max_size=3), max_size=5))
def test_many_strings_are_found_as_few_are(text, strings):
    many = strings | {f"z{number}" for number in range(search._FEW_STRINGS + 1)}
    found = search._find_all(text, many)
    expected = {s: [at for at in range(len(text)) if text.startswith(s, at)] for s in strings}
    assert {string: found[string] for string in strings} == search._find_all(text, strings) == expected


def test_progress_is_told_of_every_file():
    calls = []
    path = FIXTURES / "gold.jsonl"
    nereval.read(path, progress=lambda *call: calls.append(call))
    assert calls[-1] == (str(path), path.stat().st_size, path.stat().st_size)


def test_a_span_that_ends_just_past_the_tags():
    assert notices(nereval.score([["B-X", "O"]], [(0, 0, 3, "X")], pred_offsets="token")) == {
        "out-of-range": 1
    }


def test_offsets_follow_a_text_with_other_white_space():
    run = [{"id": "d", "text": "🎉   Ada left", "spans": [[4, 7, "PER"]]}]
    assert counts(nereval.score(GOLD, run, gold_offsets="utf16")) == (1, 0, 0)


def test_a_wide_character_inside_a_span_moves_its_end_when_written():
    content = nereval.convert([{"id": 1, "text": "a🎉b", "spans": [[0, 3]]}], to="tweetnerd").content
    assert content.splitlines()[1].split("\t")[2:4] == ["0", "4"]


def test_a_string_does_not_take_the_place_of_a_span_with_offsets():
    gold = [{"id": "d", "text": "Ada Ada", "spans": [[0, 3, "X"], [4, 7, "X"]]}]
    assert counts(nereval.score(gold, [{"id": "d", "spans": [[0, 3, "X"], ["Ada", "X"]]}])) == (2, 0, 0)


def test_a_document_that_the_run_skipped_is_not_common():
    gold = [{"id": name, "spans": [[0, 3, "X"]]} for name in "ab"]
    assert counts(nereval.score(gold, [gold[0], gold[1] | {"answer": "ignore"}], documents="common")) == (
        1,
        0,
        0,
    )


def test_gold_is_prepared_again_for_a_run_that_brings_another_text():
    runs = {
        text: [{"id": "d", "text": text, "spans": [[len(text) - 3, len(text), "X"]]}]
        for text in ("🎉 Ada", "ab Ada")
    }
    result = nereval.compare([("d", 3, 6, "X")], runs, gold_offsets="utf16", trials=9)
    assert [counts(run) for run in result.runs] == [(1, 0, 0)] * 2


def test_a_token_belongs_to_the_longest_span():
    gold = [{"text": "New York Times", "spans": [[0, 14, "ORG"], [0, 8, "LOC"]]}]
    assert list(nereval.score_tokens(gold, gold).per_type) == ["ORG"]


def test_id_rules_as_1_1_pickled_them():
    rules = IdRules.__new__(IdRules)
    rules.__setstate__([("kb:",), {}, frozenset(), (), False])
    assert rules.resolve("kb:new York") == "new York"
