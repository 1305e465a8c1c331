"""A model's reply under a layout. One that does not fit has failed, and is never an error."""

import json

import pytest

import nereval
from nereval import InputError
from tests.helpers import counts, notices

GOLD = [{"id": "d", "text": "Ada left Oslo", "spans": [[0, 3, "PER"], [9, 13, "LOC"]]}]
BY_PATHS = {"each": "hits[*]", "text": "s", "type": "k"}
BY_LINES = {"pattern": r"^(?P<type>[A-Z]+): (?P<text>.+)$", "nothing": r"(?i)none\.?"}
HITS = {"hits": [{"s": "Ada", "k": "PER"}, {"s": "Oslo", "k": "LOC"}]}


def score(replies, spans):
    run = [{"id": "d", "r": reply} for reply in replies]
    return nereval.score(GOLD, run, pred_layout={"document": {"docid": "id", "reply": "r"}, "spans": spans})


def chat(content, reason="stop"):
    return {"choices": [{"finish_reason": reason, "message": {"role": "assistant", "content": content}}]}


@pytest.mark.parametrize(
    ("reply", "spans"),
    [
        (HITS, BY_PATHS),
        (f"<think>{{}}</think>Sure:\n```json\n{json.dumps(HITS)}\n```", BY_PATHS),
        (chat(repr(HITS)), BY_PATHS),
        ("\n".join(map(json.dumps, HITS["hits"])), {"text": "s", "type": "k"}),
        ("Found:\r\nPER: Ada\r\nLOC: Oslo\r\n", BY_LINES),
        ("<think>\nORG: left\n</think>\nPER: Ada\nLOC: Oslo", BY_LINES),
        (json.dumps(chat("PER: Ada\nLOC: Oslo")), BY_LINES),
        (
            "| Entity | Type |\n|---|---|\n| Ada | PER |\n| Oslo | LOC |",
            {"pattern": r"^\| (?P<text>.+?) \| (?P<t>[A-Z]+) \|$", "type": "t"},
        ),
    ],
)
def test_a_reply_is_read(reply, spans):
    report = score([reply], spans)
    assert (counts(report), notices(report)) == ((2, 0, 0), {})


@pytest.mark.parametrize(
    ("reply", "spans"),
    [
        (None, BY_PATHS),
        (json.dumps(HITS)[:-9], BY_PATHS),
        (chat(json.dumps(HITS), "length"), BY_PATHS),
        ({"hits": [HITS["hits"][0], {"s": "Oslo"}]}, BY_PATHS),
        ({"hits": [{"s": ["Ada"], "k": "PER"}]}, BY_PATHS),
        ({"hits": [{"s": "Ada", "k": {"a": 1}}]}, BY_PATHS),
        ({"hits": [{"s": "Ada", "k": "PER", "at": -4}]}, BY_PATHS | {"start": "at"}),
        (json.dumps(HITS) + json.dumps({"hits": HITS["hits"][:1]}), BY_PATHS),
        ("Ada left Oslo", BY_LINES),
        ("None of my business", BY_LINES),
        (chat("PER: Ada", "length"), BY_LINES),
    ],
)
def test_a_reply_that_does_not_fit_predicts_nothing(reply, spans):
    report = score([reply], spans)
    assert (counts(report), notices(report)["unparsed-response"]) == ((0, 0, 2), 1)


@pytest.mark.parametrize(("reply", "spans"), [(" NONE.\n", BY_LINES), ('{"hits": []}', BY_PATHS)])
def test_a_reply_that_found_nothing_has_not_failed(reply, spans):
    assert "unparsed-response" not in notices(score([reply], spans))


def test_the_replies_for_a_documents_windows_add_up():
    report = score(["PER: Ada", "Sorry", "LOC: Oslo"], BY_LINES)
    assert (counts(report), notices(report)) == ((2, 0, 0), {"unparsed-response": 1})


def test_a_path_out_of_the_reply_is_about_the_file():
    with pytest.raises(InputError, match="there is no kind"):
        score([HITS], BY_PATHS | {"type": "^^kind"})
