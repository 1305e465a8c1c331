from hypothesis import given, settings
from hypothesis import strategies as st

import nereval
from nereval import Span
from tests.helpers import counts, spans


def covered(span):
    return {index for start, end in span.pieces for index in range(start, end)}


def brute_force(gold, pred, min_iou):
    if not gold:
        return 0
    first, *rest = gold
    fits = [
        p
        for p in pred
        if p.type == first.type
        and (both := covered(p) & covered(first))
        and len(both) / len(covered(p) | covered(first)) >= min_iou
    ]
    return max(
        [brute_force(rest, pred, min_iou), *(1 + brute_force(rest, pred - {p}, min_iou) for p in fits)]
    )


plain = spans("a").map(lambda span: Span("a", span.start, span.end, span.type))
broken = plain.map(
    lambda s: Span("a", s.start, s.end + 3, s.type, fragments=[(s.start, s.end), (s.end + 2, s.end + 3)])
)


@settings(max_examples=300)
@given(st.data(), st.sampled_from([plain, plain | broken]), st.sampled_from([0, 0, 0.3, 0.5]))
def test_exact_first_then_the_largest_matching(data, kind, min_iou):
    gold, pred = data.draw(st.sets(kind, min_size=1, max_size=7)), data.draw(st.sets(kind, max_size=7))
    expected = len(gold & pred) + brute_force(list(gold - pred), pred - gold, min_iou)
    assert nereval.score(gold, pred, measures="overlap", min_iou=min_iou).micro.tp == expected


def test_large_documents():
    size = 20_000
    nested = [("d", index, 3 * size - index, "X") for index in range(size)]
    chain = [("d", 4 * index, 4 * index + 4, "X") for index in range(size)]
    for gold, min_iou in ((nested, 0), (chain, 0.3)):
        pred = [("d", start + 2, end + 2, "X") for _, start, end, _ in gold]
        assert counts(nereval.score(gold, pred, measures="overlap", min_iou=min_iou)) == (size, 0, 0)


def test_partial_credit():
    report = nereval.score(
        [("d", 0, 4, "A"), ("d", 6, 9, "A")], [("d", 0, 4, "B"), ("d", 7, 9, "B")], measures="partial"
    )
    assert counts(report) == (1.5, 0.5, 0.5)
