import pytest

import nereval
from nereval import InputError
from tests.helpers import counts, extents, notices


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Ada B-PER\nsang O\n", ["Ada", "sang"]),
        ("Ada King\tB-PER\n \tO\n", ["Ada King", " "]),
        ("Ada\u00a0K  B-PER \n  O\n", ["Ada\u00a0K", " "]),
        ("# text = x\n# note\n#Ada B-PER\n# O\n", ["#Ada", "#"]),
        ("#Ada\tB-PER\n", ["#Ada"]),
        ("#Ada PER\nsang O\n", ["#Ada", "sang"]),
        ("1\tAda\tB-PER\t-\n2\tsang\tO\t-\n", ["Ada", "sang"]),
        ("1\tB-PER\n2\tO\n", ["1", "2"]),
        ("[\tB-PER\n{\tO\n", ["[", "{"]),
        ("[CLS] B-PER\n] O\n", ["[CLS]", "]"]),
        ("Ada NNP B-NP B-PER\nsang VBD B-VP O\n", ["Ada", "sang"]),
        ("Ada B-NP PER\nsang B-VP O\n", ["Ada", "sang"]),
        ("Ada\tB-PER\tQ1\nsang\tO\t\n", ["Ada", "sang"]),
        ("token\ttag\nAda\tB-PER\n", ["Ada"]),
        ("Ada\t0\t3\tB-PER\nsang\t4\t8\tO\n", ["Ada", "sang"]),
        ("a.org/start/end/ B-PER\n", ["a.org/start/end/"]),
        ("B-PER\nO\n", None),
    ],
)
def test_layouts(write, text, tokens):
    corpus = nereval.read(write("f", text))
    assert (extents(corpus), corpus.documents[0].tokens) == ([(0, 1, "PER")], tokens)


def test_articles(write):
    corpus = nereval.read(write("f", "-DOCSTART- O\n\na O\n\nb O\n-DOCSTART-\nc B-X\n"))
    assert [document.meta["article"] for document in corpus.documents] == [1, 1, 2]


def test_a_run_that_found_nothing_beside_chunks(write):
    assert nereval.read(write("f", "Ada B-NP O\nsang B-VP O\n")).spans == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a\tO\nb\tB-X\nOs", "line 3"),
        ("a\tO\nb\tO\nc O\n", "line 3"),
        ("a B-X\nb O\nc 0\n", "line 3: '0' is not a tag"),
        ("a\tO\nb\tB-X\n#c\tBX\n", "line 3"),
        ("a B-X B-Y\n", "columns 2, 3"),
        ("a NN\nb VB\n", "unknown format"),
        ("a 0\nb 1\n", "tag_names="),
        ("1\ta\tname=B-X|Space=No\n2\tb\tO\n", "unknown format"),
    ],
)
def test_errors(write, text, cause):
    with pytest.raises(InputError, match=cause):
        nereval.read(write("f", text))


def test_integer_tags(write):
    assert extents(nereval.read(write("f", "a 0\nb 1\n"), tag_names="O,B-X")) == [(1, 2, "X")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a B-X B-X\nb O B-X\n", (1, 1, 0)),
        ("a B-X O\n", (0, 0, 1)),
        ("a O B-X\n", (0, 1, 0)),
        ("a X X\nb O Y\nc O O\n", (1, 1, 0)),
    ],
)
def test_one_file_with_both_columns(write, text, expected):
    assert counts(nereval.score(write("f", text))) == expected


def test_one_named_column_is_never_scored_against_itself(write):
    path = write("f", "a B-X O\n")
    with pytest.raises(InputError, match="name both"):
        nereval.score(path, gold_field="tags=3")
    assert counts(nereval.score(path, gold_field="tags=3", pred_field="tags=2")) == (0, 1, 0)


def test_each_column_has_its_own_notices(write):
    assert notices(nereval.score(write("f", "a B-X B-X\nb I-Y I-Y\n"))) == {"repaired-tag": 2}


@pytest.mark.parametrize("text", ["a B-X\n", "a B-X B-X B-X\n", '["d", 0, 3, "X"]\n'])
def test_one_file_needs_exactly_two_columns(write, text):
    with pytest.raises(InputError, match="second file"):
        nereval.score(write("f", text))
