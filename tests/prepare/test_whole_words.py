"""A word belongs to the prediction that covers its first character."""

import json

import pytest

import nereval
from nereval import InputError
from tests.helpers import counts, extents, notices

TEXT = "Waltengoo Nar is @cold, 東京"


def whole(spans, tmp_path):
    target = tmp_path / "whole.jsonl"
    run = [{"id": "a", "text": TEXT, "spans": spans}]
    nereval.convert(run, target, whole_words=True, pred_offsets="char")
    return sorted(extents(nereval.read(target)))


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([(0, 3, "L")], [(0, 9, "L")]),
        ([(3, 9, "L")], []),
        ([(3, 11, "L")], [(10, 13, "L")]),
        ([(0, 3, "L"), (3, 6, "P"), (6, 13, "L")], [(0, 13, "L")]),
        ([(0, 3, "P"), (3, 13, "L")], [(0, 9, "P"), (10, 13, "L")]),
        ([(0, 9, "L"), (9, 13, "L")], [(0, 9, "L"), (10, 13, "L")]),
        ([(0, 13, "L"), (10, 13, "P")], [(0, 13, "L"), (10, 13, "P")]),
        ([(9, 10, "L")], []),
        ([(17, 18, "L"), (18, 20, "L")], [(17, 18, "L"), (18, 22, "L")]),
        ([(25, 26, "L")], [(25, 26, "L")]),
        ([(20, 99, "L")], [(20, 99, "L")]),
    ],
)
def test_the_rule(spans, expected, tmp_path):
    assert whole(spans, tmp_path) == expected


def test_the_words_are_golds_tokens_and_never_the_runs():
    text, tokens = "@cold cannot", ["@cold", "can", "not"]
    gold = [{"text": text, "tokens": tokens, "tags": ["B-X", "O", "B-X"]}]
    run = [{"text": text, "spans": [(0, 1, "X"), (9, 10, "X")]}]
    assert counts(nereval.score(gold, run, whole_words=True)) == (2, 0, 0)
    gold_spans = [{"text": text, "spans": [(6, 12, "X")]}]
    pieces = [{"text": text, "tokens": tokens, "tags": ["O", "B-X", "B-X"]}]
    assert counts(nereval.score(gold_spans, pieces, whole_words=True)) == (1, 0, 0)


def test_gold_stays_and_a_notice_counts_the_changes():
    both = [{"text": TEXT, "spans": [(0, 3, "L"), (10, 13, "L")]}]
    report = nereval.score(both, both, whole_words=True)
    assert (counts(report), notices(report)) == ((1, 1, 1), {"realigned": 1})
    assert "whole-words:true" in report.signature


def test_another_unit():
    gold, run = ([{"text": "🎉 Oslo", "spans": [(3, end, "L")]}] for end in (7, 5))
    report = nereval.score(gold, run, whole_words=True, gold_offsets="utf16", pred_offsets="utf16")
    assert counts(report) == (1, 0, 0)


@pytest.mark.parametrize(("scores", "expected"), [((0.9, 0.1), (1, 0, 0)), ((0.1, 0.9), (0, 0, 1))])
def test_the_first_piece_meets_the_threshold(scores, expected):
    gold = [{"text": TEXT, "spans": [(0, 13, "L")]}]
    pieces = zip((0, 3), (3, 13), scores, strict=True)
    run = [{"spans": [{"start": a, "end": b, "type": "L", "score": s} for a, b, s in pieces]}]
    assert counts(nereval.score(gold, run, whole_words=True, min_score=0.5)) == expected


def test_it_needs_the_text_unless_offsets_count_tokens():
    with pytest.raises(InputError, match="needs the documents' text"):
        nereval.score([("a", 0, 3, "L")], [("a", 0, 2, "L")], whole_words=True)
    assert counts(nereval.score([["B-X", "B-X"]], [["B-X", "B-X"]], whole_words=True)) == (2, 0, 0)


def test_a_real_model(data):
    folder = data / "wnut17" / "bert"
    options = {"map_type": {"PER": "person", "LOC": "location"}, "only_type": ["person", "location"]}
    plain = nereval.score(folder / "gold.conll", folder / "simple.jsonl", **options)
    assert counts(plain) == (78, 91, 66)
    assert "whole_words=True it would be 74.02" in json.dumps(plain.to_dict())
    for run in ("simple.jsonl", "none.jsonl"):
        report = nereval.score(folder / "gold.conll", folder / run, whole_words=True, **options)
        assert counts(report) == (104, 33, 40)
        assert "likely-word-pieces" not in notices(report)
