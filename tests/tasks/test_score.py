import gc
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nereval
from nereval import InputError, Span
from tests.helpers import FIXTURES, counts, notices, spans


@pytest.mark.parametrize(
    ("span", "expected"),
    [
        (("X", None), "ner"),
        (("X", "NIL"), "ner nerd link link-all entity"),
        ((None, "Q1"), "link link-all entity mention"),
        ((), "mention"),
    ],
)
def test_gold_chooses_the_measures(span, expected):
    assert list(nereval.score([("d", 0, 3, *span)], [("d", 0, 3, "X", "Q1")]).measures) == expected.split()


def test_a_missing_field():
    gold, run = [("d", 0, 3, "X", "Q1")], [("d", 0, 3, "X")]
    report = nereval.score(gold, run)
    assert (list(report.measures), notices(report)) == (["ner"], {"missing-field": 4})
    with pytest.raises(InputError, match=r'field={"entity_id": "KEY"}.*measures="ner"'):
        nereval.score(gold, run, measures="link")


def test_finding_and_linking():
    gold = [("d", n, n + 1, None, entity) for n, entity in enumerate(["Q1", "Q2", "NIL", "Q4"])]
    linking = nereval.score(gold, [*gold[::2], ("d", 1, 2, None, "Q9")]).linking
    assert (counts(linking.mention), linking.accuracy) == ((3, 0, 1), 2 / 3)


def test_untyped_spans_get_a_row():
    assert list(nereval.score([("d", 0, 3, "X")], [("d", 0, 3, "X"), ("d", 4, 5, None)]).per_type) == [
        "X",
        "(none)",
    ]


def test_surface():
    gold = [{"text": "Bo Bo Cy", "spans": [[0, 2, "X"], [3, 5, "X"], [6, 8, "X"]]}]
    assert counts(nereval.score(gold, [(0, 0, 2, "X")], measures="surface")) == (1, 0, 1)
    with pytest.raises(InputError, match="needs the text"):
        nereval.score([(0, 0, 2, "X")], [], measures="surface")
    with pytest.raises(InputError, match="does not add up"):
        nereval.score(gold, gold, measures="surface", by="docid")


@given(st.lists(spans(), min_size=1), st.lists(st.tuples(spans(), st.sampled_from([0.2, 0.5, 0.9, None]))))
def test_each_point_of_a_sweep_is_a_min_score_run(gold, scored):
    pred = [
        Span("a", 20, 21, "PER", "Q1", score=0.5),
        *(replace(span, score=score) for span, score in scored),
    ]
    for name, result in nereval.score(gold, pred, sweep=True).measures.items():
        assert result.sweep.best.f1 == max(point.f1 for point in result.sweep.points)
        for point in result.sweep.points:
            assert counts(point) == counts(
                nereval.score(gold, pred, measures=name, min_score=point.threshold)
            )


def test_candidates_follow_the_id_rules():
    gold = [("d", 0, 3, None, "Q1"), ("d", 4, 6, None, "Q2"), ("d", 8, 9, None, "NIL")]
    run = [Span("d", 0, 3, None, "Q5", candidates=["Q5", "NIL", "wd:Q1"]), Span("d", 4, 6, None, "Q2")]
    assert nereval.score(gold, run, at=[2, 3]).candidates.recall_at == {2: 0.5, 3: 1}


def test_slices_by_metadata_from_texts():
    texts = [{"docid": "a", "text": "Ada", "Year": 2020}, {"docid": "b", "text": "Bob", "Year": 2021}]
    run = [(docid, 0, 3, "X") for docid in "abc"]
    by = nereval.score(run[:1], run, by="year", texts=texts)["ner"].by["year"]
    assert {year: counts(score) for year, score in by.items()} == {
        "2020": (1, 0, 0),
        "2021": (0, 1, 0),
        "(none)": (0, 1, 0),
    }
    with pytest.raises(InputError, match="Choose from: 'Year'"):
        nereval.score(run, run, by="yr", texts=texts)


def test_seen_and_unseen():
    result = nereval.score(FIXTURES / "gold.conll", FIXTURES / "run.conll", train=FIXTURES / "train.conll")[
        "ner"
    ]
    assert (result.seen.found, result.seen.support, result.unseen.found, result.unseen.support) == (
        1,
        1,
        2,
        3,
    )


def test_the_signature_changes_with_whatever_changes_a_number(write):
    gold, run = FIXTURES / "gold.jsonl", FIXTURES / "run.jsonl"
    settings = [
        {},
        {"min_score": 0},
        {"min_score": 0.5},
        {"map_type": "a|\nb=c"},
        {"trim": True},
        {"zero_division": 1},
        {"measures": "mention"},
        {"map_ids": {1: 2}},
        {"map_ids": {1: 3}},
    ]
    signatures = [nereval.score(gold, run, **options).signature for options in settings]
    signatures.append(nereval.score(write("g", gold.read_text().replace("PER", "P")), run).signature)
    assert len(set(signatures)) == len(signatures)
    assert all(signature.isprintable() for signature in signatures)
    assert nereval.score(write("g", gold.read_bytes()), []).signature == signatures[0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"mesures": "ner"}, "no option"),
        ({"measures": "nre"}, "no measure"),
        ({"repair": "fix"}, "`repair`"),
        ({"field": "typ=x"}, "Did you mean type"),
        ({"input_format": "xml"}, "no format"),
    ],
)
def test_misspelt_options(options, cause):
    with pytest.raises(InputError, match=cause):
        nereval.score(FIXTURES / "gold.jsonl", [], **options)


@pytest.mark.parametrize("enabled", [True, False])
def test_the_library_leaves_the_collector_alone_and_prints_nothing(capsys, enabled):
    (gc.enable if enabled else gc.disable)()
    try:
        nereval.score([["B-X"]], [["B-Y"]])
        with pytest.raises(InputError):
            nereval.score([], [])
        assert (gc.isenabled(), capsys.readouterr()) == (enabled, ("", ""))
    finally:
        gc.enable()


def test_plain_tuples():
    gold, run = (
        [(0, 0, 3, "A", "Q1"), (0, 4, 6, "B", "NIL")],
        [(0, 0, 3, "A", "Q2"), (0, 4, 6, "B"), (1, 0, 1, "B")],
    )
    assert [f(gold, run) for f in (nereval.precision_ner, nereval.recall_ner, nereval.f1_ner)] == [
        2 / 3,
        1,
        0.8,
    ]
    assert [f(gold, run, "B") for f in (nereval.precision_nerd, nereval.recall_nerd, nereval.f1_nerd)] == [
        0.5,
        1,
        2 / 3,
    ]
    assert (nereval.f1_ner([], []), nereval.f1_ner([], [], zero_division=1)) == (0, 1)


def test_a_mention_with_two_right_ids_is_linked_once():
    gold = [("d", 0, 3, "X", "Q1"), ("d", 0, 3, "X", "Q2")]
    assert nereval.score(gold, gold).linking.correct == 1


@pytest.mark.parametrize("own_id", [{"entity_id": "8.0"}, {}])
def test_candidates_from_a_float_column_meet_gold(own_id):
    place = {"docid": "d", "start": 0, "end": 3}
    result = nereval.score(
        [place | {"entity_id": "7"}],
        [place | own_id | {"candidates": ["8.0", "7.0"]}],
        at=[1, 2],
        measures="mention",
    )
    assert result.candidates.recall_at == {1: 0.0, 2: 1.0}
    assert "realigned" in [notice.code for notice in result.notices]
