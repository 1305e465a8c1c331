import pytest

import nereval
from nereval import InputError


def test_a_token_takes_the_longest_span_that_touches_it():
    gold = [{"text": "Bank of Oslo, yes", "spans": [[8, 12, "LOC"], [0, 12, "ORG"]]}]
    report = nereval.score_tokens(gold, [(0, 9, 10, "LOC")])
    assert report.confusion["ORG"] == {"LOC": 1, "ORG": 0, "O": 2}
    assert (report.accuracy, list(report.per_type)) == (0.25, ["LOC", "ORG"])


def test_tags_are_compared_in_golds_scheme():
    gold = [["B-X", "I-X", "B-X"]]
    assert nereval.score_tokens(gold, [["B-X", "E-X", "S-X"]], tags=True).accuracy == 1
    assert nereval.score_tokens(gold, [["I-X", "I-X", "I-X"]], tags=True).accuracy == 1 / 3
    assert nereval.score_tokens(gold, [["I-X", "I-X", "I-X"]]).accuracy == 1


@pytest.mark.parametrize(
    "names",
    [
        ("very good", "not good"),
        ("#1", "#2"),
        ("a=b", "c|d"),
        ("[PAD]", "{x}"),
        ("0", "1"),
        ("E-mail", "Spam"),
        ("O", "cat"),
        ("a,b", "start"),
    ],
)
def test_one_label_a_line_may_hold_anything(write, names):
    a, b = names
    report = nereval.score_tokens(write("g", f"{a}\n{a}\n{b}\n"), write("p", f"{a}\n{b}\n{b}\n"))
    assert (report.accuracy, report.confusion[a][b]) == (2 / 3, 1)


def test_plain_labels_in_memory():
    assert nereval.score_tokens([1, 0, 1, 1], [1, 1, 1, 1]).per_type["1"].precision == 0.75
    with pytest.raises(InputError, match="1 tokens, and 2"):
        nereval.score_tokens(["cat", "dog"], ["cat"])


def test_spans_alone_have_no_tokens():
    with pytest.raises(InputError, match='texts="FILE"'):
        nereval.score_tokens([("d", 0, 3, "X")], [("d", 0, 3, "X")])
