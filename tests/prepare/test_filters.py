import pytest

import nereval
from nereval import InputError, Span
from tests.helpers import counts, notices


def same(ours, theirs, **options):
    gold, run = ([("d", 0, 3, "X", entity), ("d", 5, 6, "X", "Q9")] for entity in (ours, theirs))
    return nereval.score(gold, run, measures="link-all", **options).micro.tp == 2


@pytest.mark.parametrize(
    "nil",
    [
        None,
        "",
        "NIL",
        "NIL007",
        "NIL_x",
        "NIL-1",
        "<NIL>",
        "<NO_MAPPING>",
        "--NME--",
        "NOT FOUND",
        "NOT_FOUND",
        "AMBIGUOUS",
    ],
)
def test_nils_match_each_other(nil):
    assert same("NIL3", nil)


@pytest.mark.parametrize("entity", ["NILE", "NIL_", "nil", "-1", "NIL1a"])
def test_entities_that_look_like_nil(entity):
    assert not same("NIL", entity)
    assert same("NIL", entity, nil=entity)


def test_without_the_default_nils():
    assert not same("NIL", "AMBIGUOUS", no_default_nil=True)


@pytest.mark.parametrize(
    "url", ["wd:Q7", "http://www.wikidata.org/entity/Q7", "https://wikidata.org/wiki/Q7", " Q7 "]
)
def test_wikidata(url):
    assert same("Q7", url)


def test_redirects(write):
    assert same("Q1", "x:Q3", strip_id_prefix="x:", map_ids=write("m", "Q3,Q2\nwd:Q2,Q1\n"))
    assert same("NIL", "Q3", map_ids={"Q3": "NIL"})
    for text, cause in (("a\tb\nb\ta\n", "circle"), ("a\tb\na\tc\n", "two ids"), ("a\tb\nc\n", "line 2")):
        with pytest.raises(InputError, match=cause):
            same("a", "b", map_ids=write("m", text))


def test_types_are_mapped_once_and_then_filtered():
    gold, run = [("d", 0, 1, "A"), ("d", 2, 3, "C")], [("d", 0, 1, "A"), ("d", 4, 5, "B")]
    assert list(nereval.score(gold, run, map_type={"A": "B", "B": "A"}, only_type="B").per_type) == ["B"]
    assert counts(nereval.score(gold, run, map_type="B=C", ignore_type="C")) == (1, 0, 0)
    assert notices(nereval.score(gold, run, only_type="a")) == {"unknown-type": 1}


def test_thresholds():
    gold = [Span("d", 0, 1, votes=1), Span("d", 2, 3, votes=2, score=0.1), Span("d", 4, 5)]
    run = [
        Span("d", 2, 3, score=0.2),
        Span("d", 2, 3, score=0.5),
        Span("d", 4, 5),
        Span("d", 6, 7, score=0.0),
    ]
    assert counts(nereval.score(gold, run, min_score=0.5, min_votes=2)) == (2, 0, 0)
    for option in ("min_score", "min_votes"):
        with pytest.raises(InputError, match="no span has"):
            nereval.score([("d", 0, 1)], [("d", 0, 1)], **{option: 1})


def test_duplicates_are_counted_after_ids_are_resolved():
    run = [
        ("d", 0, 3, "X", "NIL1"),
        ("d", 0, 3, "X", "NIL2"),
        ("d", 0, 3, "X", "Q1"),
        ("d", 0, 3, "X", "wd:Q1"),
    ]
    report = nereval.score(run[:1], run)
    assert (counts(report["nerd"]), notices(report)) == ((1, 1, 0), {"duplicate-span": 2})
