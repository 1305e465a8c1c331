"""Strings, characters and coverage against their definitions; gates and the options around them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nereval
from nereval import InputError, Span
from tests.helpers import FIXTURES, counts, notices, spans

TEXT = "ab c  de f gh"
sides = st.lists(
    spans("ab") | st.just(Span("a", 0, 9, "PER", fragments=((0, 2), (7, 9)))), min_size=1, max_size=6
)
FILES = [FIXTURES / "redaction" / name for name in ("gold.jsonl", "detector.jsonl")]


def scored(gold, pred, measure):
    return nereval.score(gold, pred, measures=measure, texts=dict.fromkeys("ab", TEXT)).micro


def points(side, typed=False):
    return {(s.docid, at, typed and s.type) for s in side for piece in s.pieces for at in range(*piece)}


@given(sides, sides, st.booleans())
def test_characters(gold, pred, typed):
    truth, run = points(gold, typed), points(pred, typed)
    expected = len(truth & run), len(run - truth), len(truth - run)
    assert counts(scored(gold, pred, "char" if typed else "char-mention")) == expected


@given(sides, sides)
def test_covered(gold, pred):
    truth, run = ({(s.docid, s.pieces, s.type): s for s in side}.values() for side in (gold, pred))
    hidden = sum(all(TEXT[at] == " " for _, at, _ in points([span]) - points(run)) for span in truth)
    touching = sum(bool(points([span]) & points(truth)) for span in run)
    found = scored(gold, pred, "covered")
    assert (found.recall_tp, found.support, found.tp, found.fp) == (
        hidden,
        len(truth),
        touching,
        len(run) - touching,
    )


def test_characters_need_code_points():
    with pytest.raises(InputError, match="needs the text"):
        nereval.score([["B-X"]], [["B-X"]], measures="char")
    assert counts(nereval.score([("d", 0, 10**15, "X")], [("d", 1, 10**15, "X")], measures="char"))[2] == 1


def test_a_string_counts_as_it_was_named():
    gold, run = [{"text": "The U.S. won", "spans": [[4, 8, "X"]]}], [[["u.s.", "X"]]]
    assert counts(nereval.score(gold, run, measures="strings")) == (0, 1, 1)
    assert counts(nereval.score(gold, run, measures="strings", normalize=True)) == (1, 0, 0)
    assert notices(nereval.score(gold, run, normalize=True)) == {"unused-option": 1}


def test_errors_of_gold_without_offsets():
    found = nereval.errors([[["Ada", "PER"], ["Oslo", "LOC"]]], [[["Ada", "LOC"]]])
    assert sorted((item.kind, item.gold.text) for item in found.items) == [
        ("missed", "Oslo"),
        ("type", "Ada"),
    ]


def test_what_leaked_is_marked():
    found = nereval.errors(*FILES, measures="covered", classes="boundary")
    [item] = found.items
    assert [item.context[start:end] for start, end in item.uncovered] == ["-3456"]
    assert found.classes["boundary"].f1_if_fixed > found.micro.f1
    assert found.records().rows[0][-1] == "-3456"


def test_beta_and_means_over_documents():
    gold, run = [("a", 0, 1), ("a", 2, 3), ("b", 0, 1)], [("a", 0, 1), ("b", 0, 1), ("c", 0, 1), ("c", 2, 3)]
    result = nereval.score(gold, run, beta=2, per_document=True).to_dict()["measures"]["mention"]
    assert result["micro"]["fbeta"] == result["macro"]["fbeta"] == pytest.approx(10 / 16)
    expected = {"documents": 3, "perfect": 1, "with_miss": 1, "precision": 2 / 3, "recall": 0.5, "f1": 5 / 9}
    assert result["per_document"] == pytest.approx(expected)


def test_a_sweep_picks_by_beta():
    gold = [("d", 0, 1), ("d", 1, 2)]
    run = [
        Span("d", n, n + 1, score=score) for n, score in ((0, 0.9), (5, 0.5), (6, 0.5), (7, 0.5), (1, 0.1))
    ]
    best = [
        nereval.score(gold, run, sweep=True, beta=beta)["mention"].sweep.best.threshold for beta in (None, 3)
    ]
    assert best == [0.9, 0.1]


def test_a_gate_says_by_how_much_it_failed(cli):
    done = cli("score", *FILES, "--require", "covered:SSN.recall>=0.99", "--require", "covered:recall>=0.5")
    assert done.status == 1
    assert " ".join(done.err.split()).endswith("it is 0.5, which is 0.49 short.")


@pytest.mark.parametrize(
    "condition", ["recall", "recall>0.5", "recal>=0.5", "f1>=95", "coverd:f1>=0.5", "fbeta>=0.5"]
)
def test_a_malformed_gate_is_refused_before_any_file_is_read(condition):
    with pytest.raises(InputError, match="`require`"):
        nereval.score("absent", "absent", require=condition)


def test_a_gate_on_a_type_with_a_dot_and_a_colon():
    assert nereval.score([("d", 0, 1, "a:b.c")], [("d", 0, 1, "a:b.c")], require="ner:a:b.c.f1>=1").passed


def test_renaming_on_one_side():
    gold, run = [("d", 0, 1, "A"), ("d", 1, 2, "B")], [("d", 0, 1, "B-x"), ("d", 1, 2, "B")]
    report = nereval.score(gold, run, pred_map_type={"B*": "A", "B": "C", "A": "D"}, map_type="C=B")
    assert (counts(report), notices(report)) == ((2, 0, 0), {"unused-option": 1})


def test_neighbours_are_joined_on_both_sides():
    gold = [{"text": "Ada  de Byron, Bo", "spans": [[0, 3, "X"], [5, 13, "X"], [15, 17, "X"]]}]
    run = [[[0, 2, "X"], [2, 3, "X"], [5, 7, "X"], [8, 13, "X"], [15, 17, "X"]]]
    assert counts(nereval.score(gold, run, merge_adjacent=True)) == (2, 0, 0)
    assert counts(nereval.score([["B-X", "I-X", "B-Y"]], [["B-X", "B-X", "B-Y"]], merge_adjacent=True)) == (
        2,
        0,
        0,
    )
    with pytest.raises(InputError, match="needs the text"):
        nereval.score([("d", 0, 1)], [("d", 0, 1)], merge_adjacent=True)
