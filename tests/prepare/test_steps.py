import gc
from concurrent.futures import ThreadPoolExecutor

from hypothesis import given
from hypothesis import strategies as st

import nereval
from nereval.prepare import aligning, search
from tests.helpers import FIXTURES, counts, notices

GOLD = [{"id": "d", "text": "🎉 Ada left", "spans": [[3, 6, "PER"]]}]


def test_gold_is_prepared_once_for_runs_that_ask_the_same(monkeypatch):
    roles, prepare = [], aligning.prepare
    monkeypatch.setattr(
        aligning, "prepare", lambda target: roles.append(target.reading.role) or prepare(target)
    )
    nereval.compare(GOLD, dict.fromkeys("abc", GOLD), gold_offsets="utf16", pred_offsets="utf16", trials=9)
    assert roles == ["gold", "pred", "pred", "pred"]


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
