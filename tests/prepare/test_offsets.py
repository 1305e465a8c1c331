import pytest

import nereval
from nereval import InputError
from tests.helpers import counts, notices

TEXT = "🎉é Tartu won"
GOLD = [{"docid": "d", "text": TEXT, "spans": [[3, 8, "X"]]}]


@pytest.mark.parametrize(
    ("unit", "start", "end"), [("char", 3, 8), ("utf16", 4, 9), ("byte", 7, 12), ("token", 1, 2)]
)
def test_units(unit, start, end):
    assert counts(nereval.score(GOLD, [("d", start, end, "X")], pred_offsets=unit)) == (1, 0, 0)


@pytest.mark.parametrize(("unit", "start"), [("utf16", 1), ("byte", 5)])
def test_an_offset_inside_a_character(write, unit, start):
    with pytest.raises(InputError, match=r"(?s)p, line 1: .*inside the character.*`pred_offsets`"):
        nereval.score(GOLD, write("p", [["d", start, 8, "X"]]), pred_offsets=unit)


def test_two_units_need_a_text():
    with pytest.raises(InputError, match='texts="FILE"'):
        nereval.score([("d", 0, 3)], [("d", 0, 3)], gold_offsets="utf16", pred_offsets="char")


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        (["", "do", "n't", "New", "York"], "don't\r\n New  York"),
        (["``", "Hi", "''", "New", "York"], '"Hi" New  York'),
        (["[CLS]", "sa", "##ng", "new", "york"], "Sang New  York"),
    ],
)
def test_tokens_are_located_in_the_text(tokens, text):
    gold = [{"tokens": tokens, "tags": ["O", "O", "O", "B-X", "I-X"]}]
    start = text.index("New")
    run = [
        {
            "text": text,
            "spans": [[start, len(text), "X"], [start, len(text) - 1, "X"], [start - 1, len(text), "X"]],
        }
    ]
    assert counts(nereval.score(gold, run)) == (1, 2, 0)


def test_tags_without_tokens_must_fit_the_words():
    run = [{"text": "Hi, Ada", "spans": [[4, 7, "X"]]}]
    assert counts(nereval.score([["O", "B-X"]], run)) == (1, 0, 0)
    with pytest.raises(InputError, match="3 tags, no tokens, and 2 words"):
        nereval.score([["O", "O", "B-X"]], run)


def test_tokens_of_another_text():
    with pytest.raises(InputError, match="paired tokens differ"):
        nereval.score(
            [{"tokens": ["Oslo", "is", "cold"], "tags": ["B-X", "O", "O"]}],
            [{"text": "Lima was warm", "spans": [[0, 4, "X"]]}],
        )


def test_spans_that_contradict_their_text():
    run = [
        ("d", 2, 8, "X"),
        ("d", 9, 40, "X"),
        {"docid": "d", "start": 3, "end": 8, "type": "X", "text": "##TAR tu"},
        {"docid": "d", "start": 9, "end": 12, "type": "X", "text": "lost"},
    ]
    assert notices(nereval.score(GOLD, run)) == {"edge-whitespace": 1, "out-of-range": 1, "text-mismatch": 1}
    assert notices(nereval.score(GOLD, run, trim=True))["duplicate-span"] == 1


@pytest.mark.parametrize(
    ("text", "strings", "expected"),
    [
        ("Lima Foods in Lima", ["Lima Foods", "Lima"], [(0, 10), (14, 18)]),
        ("Bank of Oslo, Oslofjord", ["Bank of Oslo", "Oslo"], [(0, 12), (8, 12)]),
        ("Annabel met Ann", ["Ann", "Ann"], [(12, 15), (0, 3)]),
        ("in NEW\n YORK or new york", ["New York", "new york"], [(3, 12), (16, 24)]),
        ("in der Straße", ["STRASSE"], [(7, 13)]),
        ("我住在北京市北京", ["北京", "北京"], [(3, 5), (6, 8)]),
    ],
)
def test_strings_are_located(text, strings, expected):
    gold = [{"text": text, "spans": [[start, end, "X"] for start, end in expected]}]
    assert counts(nereval.score(gold, [{"entities": {"X": strings}}])) == (len(expected), 0, 0)


@pytest.mark.parametrize("measure", ["ner", "overlap", "partial", "surface"])
def test_invented_strings_are_false_positives(measure):
    report = nereval.score(
        GOLD, [{"docid": "d", "entities": {"X": ["Tartu", "Cusco", "Lima"]}}], measures=measure
    )
    assert (counts(report), notices(report)) == ((1, 2, 0), {"unlocated-span": 2})


def test_strings_are_located_before_types_are_left_out():
    gold = [{"docid": 1, "text": "Lima Foods in Lima", "spans": [[14, 18, "LOC"]]}]
    run = [{"docid": 1, "text": "Lima Foods", "type": "ORG"}, {"docid": 1, "text": "Lima", "type": "LOC"}]
    assert counts(nereval.score(gold, run, only_type="LOC")) == (1, 0, 0)


def test_strings_need_a_text_and_gold_needs_offsets():
    strings = [{"docid": "d", "entities": ["Tartu"]}]
    with pytest.raises(InputError, match='texts="FILE"'):
        nereval.score([("d", 3, 8)], strings)
    with pytest.raises(InputError, match="no start and end"):
        nereval.score(strings, GOLD, measures="mention")
