from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nereval
from nereval import Span
from tests.helpers import FIXTURES, spans

sides = st.lists(spans(), min_size=1, max_size=10)


@given(sides, sides, st.sampled_from(["ner", "nerd", "mention", "link-all", "link"]))
def test_every_span_is_in_one_item_whatever_the_order(gold, pred, measure):
    found, micro = (
        nereval.errors(gold, pred, measures=measure),
        nereval.score(gold, pred, measures=measure).micro,
    )
    assert found.items == nereval.errors(gold[::-1], pred[::-1], measures=measure).items
    assert found.classes["correct"].count == micro.tp
    for side, size in (("gold", micro.support), ("pred", micro.tp + micro.fp)):
        shown = [span for item in found.items if (span := getattr(item, side))]
        assert sum(measure != "link" or span.entity_id is not None for span in shown) == size
    assert sum(sum(row.values()) for row in found.confusion.values()) == len(found.items)
    assert Counter(item.kind for item in found.items) == +Counter(
        {k: c.count for k, c in found.classes.items()}
    )


@given(sides, sides)
def test_fixing_a_class_gives_its_f1(gold, pred):
    found = nereval.errors(gold, pred, measures="nerd")
    for kind, summary in found.classes.items():
        chosen = [(item.docid, item.gold if item.kind == kind else item.pred) for item in found.items]
        fixed = [Span(docid, s.start, s.end, s.type, s.entity_id) for docid, s in chosen if s]
        assert summary.f1_if_fixed == nereval.f1_nerd(gold, fixed)


@pytest.mark.parametrize(
    ("ours", "theirs", "detail"),
    [
        ("Q1", (3, 5, "Q1"), "too short"),
        ("Q1", (2, 7, "Q1"), "too long"),
        ("Q1", (1, 4, "Q1"), "crossing"),
        ("Q1", (2, 6, "Q2"), "wrong entity"),
        ("Q1", (2, 6, "NIL"), "wrongly NIL"),
        ("NIL", (2, 6, "Q1"), "wrongly linked"),
    ],
)
def test_details(ours, theirs, detail):
    [item] = nereval.errors([("d", 2, 6, None, ours)], [("d", *theirs[:2], None, theirs[2])]).items
    assert item.detail == detail


def test_filters_narrow_the_items_only():
    files = FIXTURES / "gold.jsonl", FIXTURES / "run.jsonl"
    found = nereval.errors(*files, classes="boundary", types="LOC")
    assert [(item.gold.text, item.pred.text) for item in found.items] == [("Cam", "the Cam")]
    assert found.classes == nereval.errors(*files).classes
    assert {item.docid for item in nereval.errors(*files, docids="d4").items} == {"d4"}


def test_examples_with_and_without_text():
    gold, run = [("d", 5, 10, "LOC")], [("d", 5, 8, "LOC")]
    assert "pred: 🎉🎉 [Tar](LOC)tu won" in str(
        nereval.errors(gold, run, gold_offsets="utf16", texts={"d": "🎉🎉 Tartu won"})
    )
    assert "gold: 5-10 LOC" in str(nereval.errors(gold, run))
