"""The laws that every measure obeys."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nereval
from nereval.measures.table import MEASURES
from nereval.model.counts import total
from nereval.tags import encode
from tests.helpers import counts, entities, spans

TEXTS = {"a": "abcabcabcabca", "b": "xyzabcxyzabcx", "c": "aaaaaaaaaaaaa"}
sides = st.lists(spans(), max_size=8)
every_measure = pytest.mark.parametrize(
    "name", list({measure: name for name, measure in reversed(MEASURES.items())}.values())
)
quick = settings(max_examples=25)


def listing(side, docids="abc"):
    return [
        {"docid": d, "text": TEXTS.get(d, "empty"), "spans": [s for s in side if s.docid == d]}
        for d in docids
    ]


def result(name, gold, pred, docids="abc", **options):
    return nereval.score(listing(gold, docids), listing(pred, docids), measures=name, **options)[name]


@every_measure
@quick
@given(sides)
def test_gold_against_itself_scores_one(name, gold):
    assert result(name, gold, gold, zero_division=1).micro.f1 == 1


@every_measure
@quick
@given(sides, sides, st.randoms(use_true_random=False))
def test_order_changes_nothing(name, gold, pred, rng):
    shuffled = (rng.sample(side, len(side)) for side in (gold, pred))
    assert result(name, gold, pred) == result(name, *shuffled, docids="cab")


@every_measure
@quick
@given(sides, sides)
def test_each_side_has_its_own_size(name, gold, pred):
    tp, fp, fn = counts(result(name, gold, pred))
    assert (tp + fn, tp + fp) == (counts(result(name, gold, []))[2], counts(result(name, [], pred))[1])


@every_measure
@quick
@given(sides, sides)
def test_groups_add_up(name, gold, pred):
    by = {"surface": [], "entity": ["docid"]}.get(name, ["docid", "length"])
    found = result(name, gold, pred, by=by)
    groups = [*found.by.values(), *([found.per_type] if MEASURES[name].typed else [])]
    assert groups
    for rows in groups:
        assert total(score.counts for score in rows.values()) == found.micro.counts
        assert all(score.fp >= 0 and score.fn >= 0 for score in rows.values())


@every_measure
@quick
@given(sides, sides, st.sampled_from([0, 0.5]))
def test_swapping_sides_swaps_precision_and_recall(name, gold, pred, min_iou):
    one, other = (
        result(name, gold, pred, min_iou=min_iou).micro,
        result(name, pred, gold, min_iou=min_iou).micro,
    )
    assert (one.precision, one.recall) == (other.recall, other.precision)


@every_measure
@quick
@given(sides, sides)
def test_an_empty_document_changes_nothing(name, gold, pred):
    assert result(name, gold, pred) == result(name, gold, pred, docids="abcd")


@given(sides, sides, st.sampled_from([0, 0.5, 1]))
def test_overlap_is_never_below_exact(gold, pred, min_iou):
    for loose, exact in (("overlap", "ner"), ("overlap-mention", "partial"), ("partial", "mention")):
        assert (
            result(loose, gold, pred, min_iou=min_iou).micro.f1
            >= result(exact, gold, pred, min_iou=min_iou).micro.f1
        )


@given(entities(), entities(), st.sampled_from(["IOB1", "BIO", "IOE1", "IOE2", "BIOES", "BILOU", "BMES"]))
def test_scheme_and_unit_change_nothing(gold, pred, scheme):
    tokens = ["🎉", "é", "a", "北京", "b", "😀😀", "c", "d"]
    truth = [{"tokens": tokens, "tags": encode(gold, 8, "BIO")}]
    names = ["ner", "mention", "overlap", "partial", "surface"]
    expected = nereval.score(truth, [encode(pred, 8, "BIO")], measures=names).measures
    assert (
        nereval.score(truth, [encode(pred, 8, scheme)], measures=names, pred_scheme=scheme).measures
        == expected
    )
    for unit, size in (
        ("char", len),
        ("byte", lambda t: len(t.encode())),
        ("utf16", lambda t: len(t.encode("utf-16-le")) // 2),
    ):
        run = [
            (0, size(" ".join([*tokens[:a], ""])), size(" ".join(tokens[:b])), kind) for a, b, kind in pred
        ]
        assert nereval.score(truth, run, measures=names, pred_offsets=unit).measures == expected


@quick
@given(sides.filter(bool), sides.filter(bool), st.sampled_from(["jsonl", "csv", "neleval"]))
def test_file_format_changes_nothing(tmp_path, gold, pred, form):
    for name, side in (("gold", gold), ("pred", pred)):
        nereval.convert(side, tmp_path / name, to=form)
    assert nereval.score(tmp_path / "gold", tmp_path / "pred").measures == nereval.score(gold, pred).measures
