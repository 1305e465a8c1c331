"""The laws that every measure obeys."""

from collections import Counter
from dataclasses import astuple, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nereval
from nereval.measures import table
from nereval.measures.stages import has_stages
from nereval.model.counts import total
from nereval.tags import encode
from nereval.tasks.report.compute import explore
from tests.helpers import counts, entities, spans

TEXTS = {"a": "abcabcabcabca", "b": "xyzabcxyzabcx", "c": "aaaaaaaaaaaaa"}
sides = st.lists(spans(), max_size=8)
WRITTEN = ["overlap-summax:None:span+type", "overlap-maxmax:is_linked:span", "pairwise_negative:None:span"]
MEASURES = table.named([*table.MEASURES, *WRITTEN, "sets:is_first:span+eid"])
# ELEVANT's rules depend on the order of the run, and give recall a denominator that depends on the run too.
NAMES = list({m: name for name, m in reversed(MEASURES.items()) if not m.matching.knows_optional}.values())
every_measure = pytest.mark.parametrize("name", NAMES)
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


@pytest.mark.parametrize("name", [name for name in NAMES if has_stages(MEASURES[name])])
@quick
@given(sides.filter(lambda side: any(span.entity_id != "NIL" for span in side)), sides)
def test_stages_add_up_to_the_linked_gold_spans(name, gold, pred):
    found = nereval.errors(listing(gold), listing(pred), measures=name)
    fields = MEASURES[name].fields
    linked = {tuple(getattr(span, field) for field in fields) for span in gold if span.entity_id != "NIL"}
    assert sum(found.stages.values()) == len(linked)
    assert Counter(item.stage for item in found.items if item.stage) == +Counter(found.stages)


@every_measure
@quick
@given(sides, sides)
def test_each_side_has_its_own_size(name, gold, pred):
    found = result(name, gold, pred).micro
    sizes = found.recall_tp + found.fn, found.tp + found.fp
    assert sizes == pytest.approx((counts(result(name, gold, []))[2], counts(result(name, [], pred))[1]))


@every_measure
@quick
@given(sides, sides)
def test_groups_add_up(name, gold, pred):
    measure = MEASURES[name]
    by = ["docid", "length"][: measure.additive + measure.has_offsets] if measure.additive else []
    found = result(name, gold, pred, by=by)
    groups = [*found.by.values(), *([found.per_type] if measure.has_rows else [])]
    assert groups or not measure.matching.has_items
    for rows in groups:
        assert astuple(total(score.counts for score in rows.values()).score()) == pytest.approx(
            astuple(found.micro)
        )
        assert all(score.fp >= 0 and score.fn >= 0 for score in rows.values())


@pytest.mark.parametrize(
    "name", [name for name in NAMES if MEASURES[name].additive and MEASURES[name].has_offsets]
)
@settings(max_examples=10)
@given(sides.filter(bool), sides)
def test_slices_add_up_to_the_total(name, gold, pred):
    gold = [{**document, "spans": list(map(with_key, document["spans"]))} for document in listing(gold)]
    options = {
        "measures": name,
        "by": ["entity:views", "length", "span:odd", "train:string", "train:entity", "train:link"],
        "entities": {"Q1": {"views": 5}},
        "train": [{"text": "abcab", "spans": [[0, 1, "PER", "Q1"], [1, 3, "LOC", "Q2"]]}],
        "bins": {"length": [2, 4]},
    }
    found = nereval.score(gold, listing(pred), **options)[name]
    compared = nereval.compare(gold, {"run": listing(pred)}, trials=1, **options)
    for field, slices in found.by.items():
        keys = ("recall_tp", "fn", "support", *(("tp", "fp") if field in ("entity:views", "length") else ()))
        sums = [sum(getattr(score, key) for score in slices.values()) for key in keys]
        assert sums == pytest.approx([getattr(found.micro, key) for key in keys])
        within = {one.value: one.runs[0].micro for one in compared.slices if one.field == field}
        assert within.keys() == {
            value for value, score in slices.items() if score.support or score.tp or score.fp
        }
        for value, score in within.items():
            assert astuple(score) == pytest.approx(astuple(slices[value]))


def with_key(span):
    fields = {"start": span.start, "end": span.end, "type": span.type, "entity_id": span.entity_id}
    return fields | {"odd": span.start % 2}


@pytest.mark.parametrize("name", [name for name in NAMES if MEASURES[name].matching.symmetric])
@quick
@given(sides, sides, st.sampled_from([0, 0.5]))
def test_swapping_sides_swaps_precision_and_recall(name, gold, pred, min_iou):
    one, other = (
        result(name, gold, pred, min_iou=min_iou).micro,
        result(name, pred, gold, min_iou=min_iou).micro,
    )
    assert (one.precision, one.recall) == pytest.approx((other.recall, other.precision))


@every_measure
@quick
@given(sides, sides)
def test_an_empty_document_changes_nothing(name, gold, pred):
    assert result(name, gold, pred) == result(name, gold, pred, docids="abcd")


@every_measure
@quick
@given(sides, sides, sides)
def test_optional_gold_is_never_missed_and_never_wrong(name, gold, optional, pred):
    extra = [replace(span, optional=True) for span in optional]
    plain, lenient = (result(name, side, pred).micro for side in (gold, gold + extra))
    assert lenient.support == plain.support or MEASURES[name].over == "first"
    assert lenient.fp <= plain.fp + 1e-9 or not MEASURES[name].additive or MEASURES[name].over == "first"
    assert result(name, extra, optional).micro.fp == pytest.approx(0)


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
    names = ["ner", "mention", "overlap", "partial", "surface", "strings", "char", "covered"]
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


@every_measure
@settings(max_examples=8)
@given(sides.filter(bool), sides)
def test_every_command_gives_the_same_counts(name, gold, pred):
    files, measure = (listing(gold), listing(pred)), MEASURES[name]
    expected, found = result(name, gold, pred).micro, nereval.errors(*files, measures=name)
    assert found.micro == expected
    halves = found.classes["boundary"].count / 2 if measure == MEASURES["partial"] else 0
    # The classes are of whole spans, so they cannot add up to a count of characters or clusters.
    if measure.matching.needs != "code points" and measure.matching.has_items:
        assert found.classes["correct"].count + halves == expected.recall_tp
    if measure.additive:
        page = explore(files[0], {"run": files[1]}, measures=name, trials=2)
        compared = nereval.compare(files[0], {"run": files[1]}, measures=name, trials=2)
        assert (
            compared.runs[0].micro
            == page.scores["run"][name].micro
            == page.breakdowns["run"].micro
            == expected
        )
        drawn = [item[0] for passage in page.passages for item in passage["runs"][0]]
        assert drawn.count("correct") == found.classes["correct"].count


WORDS = ["Ada", "left", "New", "York", "for", "old", "Rome", "today"]
SHAPES = {
    "tuples": lambda found: [list(entity) for entity in found],
    "objects": lambda found: [{"start": a, "end": b, "label": kind} for a, b, kind in found],
    "strings": lambda found: [" ".join(WORDS[a:b]) for a, b, _ in found],
    "pairs": lambda found: [[" ".join(WORDS[a:b]), kind] for a, b, kind in found],
    "by type": lambda found: {
        kind: [" ".join(WORDS[a:b]) for a, b, k in found if k == kind] for _, _, kind in found
    },
    "tags": lambda found: encode(found, 8, "BIO"),
}


@pytest.mark.parametrize("shape", SHAPES)
@quick
@given(
    entities().filter(bool),
    entities().filter(bool),
    st.sampled_from(["x", "Found", "llm_output", "result"]),
    st.booleans(),
)
def test_moved_annotations_are_named(shape, gold, pred, key, with_copy):
    truth = {"tokens": WORDS, "spans": list(map(list, gold))}
    run = (truth if with_copy else {"tokens": WORDS}) | {key: SHAPES[shape](pred)}
    try:
        said = " ".join(notice.message for notice in nereval.score([truth], [run]).notices)
    except nereval.InputError as error:
        said = str(error)
    assert key in said


@settings(max_examples=20)
@given(
    st.lists(
        st.tuples(sides.filter(bool), st.integers(1, 2), st.sampled_from([None, 2])), min_size=2, max_size=3
    ),
    sides,
)
def test_one_signature_is_one_result(golds, pred):
    results = {}
    for marked, votes, least in [*golds, *((marked, 3 - votes, least) for marked, votes, least in golds)]:
        report = nereval.score([replace(span, votes=votes) for span in marked], pred, min_votes=least)
        assert results.setdefault(report.signature, report.measures) == report.measures


words = st.lists(st.sampled_from(["Ada", "Adam", "in", "Oslo", "é", ".", "\n"]), min_size=7, max_size=12)
versions = st.tuples(
    st.fixed_dictionaries({"a": words}, optional={"b": words, "c": words}), st.lists(spans(), max_size=12)
)


def applied(items, texts, marked):
    """The texts and spans of the old version, after a diff's items."""
    texts, leaving, coming = dict(texts), set(), set()
    for item in items:
        if item.kind == "edited":
            texts[item.docid] = item.text
        elif item.level == "document" and item.kind == "added":
            texts[item.docid] = item.context
        elif item.level == "document":
            del texts[item.docid]
        gone, new = ([item.old], [item.new]) if item.level == "span" else ([], [])
        (gone if item.kind == "removed" else new).extend(item.spans or ())
        leaving |= {(item.docid, s.start, s.end, s.type, s.entity_id) for s in gone if s}
        coming |= {(item.docid, s.start, s.end, s.type, s.entity_id) for s in new if s}
    moves = {(item.docid, *one.old[0]): one.new[0] for item in items for one in item.moved or ()}
    return texts, coming | {(s[0], *moves.get(s[:3], s[1:3]), *s[3:]) for s in marked - leaving}


@settings(max_examples=150)
@given(versions, versions, st.booleans())
def test_a_diffs_items_turn_the_old_version_into_the_new(old, new, keeps_texts):
    def contents(texts, side):
        marked = {(s.docid, s.start, s.end, s.type, s.entity_id) for s in side if s.docid in texts}
        nil_as_none = {(*span[:4], None if span[4] == "NIL" else span[4]) for span in marked}
        return {docid: " ".join(own) for docid, own in texts.items()}, nil_as_none

    def lines(texts, side):
        return [
            {"docid": docid, "text": " ".join(own), "spans": [s for s in side if s.docid == docid]}
            for docid, own in texts.items()
        ]

    if keeps_texts:
        new = new[0] | old[0], new[1]
    found = nereval.diff(lines(*old), lines(*new))
    assert applied(found.items, *contents(*old)) == contents(*new)
