"""Pairing by text, and annotators whose texts differ."""

import pytest

import nereval
from nereval import InputError
from tests.helpers import counts, notices


def tagged(*sentences):
    rows = ([word.partition("/") for word in sentence.split()] for sentence in sentences)
    return [{"tokens": [w for w, _, _ in row], "tags": [t or "O" for _, _, t in row]} for row in rows]


def document(docid, text, *spans):
    return {"id": docid, "text": text, "spans": [list(span) for span in spans]}


GOLD = tagged("Ada/B-PER left", "Oslo/B-LOC", "we saw Bo/B-PER")


def test_order_and_numbers_of_documents_do_not_matter():
    run = tagged("we saw Bo/B-PER", "Gone/B-PER", "Ada/B-PER left")
    result = nereval.score(GOLD, run, pair_by="text")
    assert counts(result) == (2, 1, 1)
    assert notices(result) == {"unknown-document": 1, "missing-document": 1}
    assert "pair-by:text" in result.signature
    assert counts(nereval.score(GOLD, run, pair_by="text", documents="common")) == (2, 0, 0)


def test_an_id_does_not_pair_two_texts():
    gold = [document("a", "Ada", (0, 3, "PER")), document("b", "Oslo", (0, 4, "LOC"))]
    run = [document("a", "Bob", (0, 3, "PER")), document("x", "Oslo", (0, 4, "LOC"))]
    assert counts(nereval.score(gold, run, pair_by="text")) == (1, 1, 1)


def test_equal_texts_pair_in_order():
    gold = tagged("Jordan/B-PER", "no", "Jordan/B-LOC")
    assert counts(nereval.score(gold, tagged("no", "Jordan/B-PER", "Jordan/B-LOC"), pair_by="text")) == (
        2,
        0,
        0,
    )


def test_tokens_pair_with_their_text():
    run = [document("x", "Hi, Ada!", (4, 7, "PER"))]
    assert counts(nereval.score(tagged("no", "Hi , Ada/B-PER !"), run, pair_by="text")) == (1, 0, 0)


def test_golds_texts_may_come_from_the_option():
    texts = [{"docid": "d", "text": "Ada left"}]
    run = [document("x", "Ada left", (0, 3, "PER"))]
    assert counts(nereval.score([("d", 0, 3, "PER")], run, texts=texts, pair_by="text")) == (1, 0, 0)


@pytest.mark.parametrize(
    ("run", "said"), [([["O"]], "no text and no tokens"), (tagged("x"), "no document has")]
)
def test_what_cannot_pair_by_text_is_refused(run, said):
    with pytest.raises(InputError, match=said):
        nereval.score(GOLD, run, pair_by="text")


@pytest.mark.parametrize(
    ("run", "helps"),
    [
        (GOLD[1:], True),
        (GOLD[:2], True),
        (GOLD[::-1], True),
        ([sentence["tags"] for sentence in GOLD[:2]], False),
        (tagged("quite other", "words"), False),
        ([*GOLD[:2], *tagged("we saw")], False),
    ],
)
def test_errors_name_the_option_only_where_it_helps(run, helps):
    with pytest.raises(InputError) as raised:
        nereval.score(GOLD, run)
    assert ("pair_by" in str(raised.value)) == helps


def test_annotators_share_a_text_that_the_first_lacks():
    people = {
        "a": tagged("Ada/B-PER"),
        "b": tagged("Oslo/B-LOC", "Ada/B-PER", "Bo/B-PER"),
        "c": tagged("Cy/B-PER", "Ada/B-PER", "Oslo/B-LOC"),
    }
    merged = nereval.merge(people, pair_by="text")
    assert sorted((span.text, span.votes) for span in merged.spans) == [
        ("Ada", 3),
        ("Bo", 1),
        ("Cy", 1),
        ("Oslo", 2),
    ]


def test_one_input_has_nothing_to_pair():
    assert notices(nereval.convert(GOLD, to="jsonl", pair_by="text")) == {"unused-option": 1}


LIMA = document("c", "Lima", (0, 4, "LOC"))
COLD = document("b", "Oslo is cold.", (0, 4, "LOC"))
LONGER = document("b", "In Oslo is cold.", (3, 7, "LOC"))


def test_annotators_whose_texts_differ_in_length_are_not_compared_there():
    people = {"x": [COLD, LIMA], "y": [LONGER, LIMA], "z": [LONGER]}
    merged = nereval.merge(people)
    assert [(span.docid, span.votes) for span in merged.spans] == [("c", 2)]
    assert (merged.documents, merged.annotators) == (1, ["x", "y"])
    assert notices(merged) == {"document-mismatch": 1}
    assert nereval.agree(people).mean_f1 == 1


def test_annotators_whose_texts_differ_in_white_space_are_realigned():
    result = nereval.agree({"x": [COLD], "y": [document("b", "  Oslo is cold.", (2, 6, "LOC"))]})
    assert (result.mean_f1, notices(result)) == (1, {"realigned": 1})


def test_annotators_without_a_common_text_are_refused():
    with pytest.raises(InputError, match="differ in every document"):
        nereval.agree({"x": [COLD], "y": [LONGER]})
