"""Texts that are spelt differently and are the same."""

import itertools
import unicodedata

import pytest

import nereval
from nereval import InputError
from tests.helpers import counts, notices

WORDS = ["Zoé", "ﬁnds", "한국", "…", "Việt", "Ada"]


def document(form, separator=" "):
    words = [unicodedata.normalize(form, word) for word in WORDS]
    text = separator.join(words)
    spans = [[text.index(word), text.index(word) + len(word), "X"] for word in words]
    return [{"id": "a", "text": text, "spans": spans}]


def tagged(form):
    return [{"id": "a", "tokens": [unicodedata.normalize(form, word) for word in WORDS], "tags": ["B-X"] * 6}]


@pytest.mark.parametrize(("one", "other"), list(itertools.permutations(["NFC", "NFD", "NFKC"], 2)))
def test_unicode_normalisation_changes_no_score(one, other):
    pairs = [
        (document(one), document(other)),
        (document(one), document(other, "  ")),
        (document(one), tagged(other)),
        (tagged(one), tagged(other)),
    ]
    for gold, run in pairs:
        found = nereval.score(gold, run)
        assert (counts(found), notices(found)) == ((6, 0, 0), {"realigned": 1})


@pytest.mark.parametrize(
    ("one", "other"), list(itertools.permutations(["Ada left Oslo", "Ada **** Oslo", "Ada******Oslo"], 2))
)
def test_masks_move_nothing(one, other):
    gold, run = ([{"id": "a", "text": text, "spans": [[0, 3, "X"], [9, 13, "X"]]}] for text in (one, other))
    found = nereval.score(gold, run)
    assert (counts(found), notices(found)) == ((2, 0, 0), {"realigned": 1})


@pytest.mark.parametrize("text", ["Zoe **** Oslo", "Zoé *** Oslo", "Zoe left Oslo"])
def test_other_differences_are_still_refused(text):
    gold, run = ([{"id": "a", "text": own, "spans": [[0, 3, "X"]]}] for own in ("Zoé left Oslo", text))
    with pytest.raises(InputError, match="texts differ"):
        nereval.score(gold, run)


def task(text):
    region = {
        "from_name": "l",
        "to_name": "text",
        "type": "labels",
        "value": {"start": 0, "end": 3, "labels": ["PER"]},
    }
    return [{"id": 1, "data": {"text": text}, "annotations": [{"result": [region]}]}]


@pytest.mark.parametrize(
    "text", ["/data/upload/1/a.txt", "s3://notes/my a.txt", "/data/local-files/?d=a.txt"]
)
def test_texts_replace_an_address_in_label_studio(write, text):
    run = [{"id": 1, "entities": {"PER": ["Ada"]}}]
    found = nereval.score(write("g.json", task(text)), run, texts=[{"id": 1, "text": "Ada left"}])
    assert (counts(found), notices(found)) == ((1, 0, 0), {})


def test_convert_writes_the_text_in_place_of_its_address(write):
    path = write("g.json", task("/data/upload/1/a.txt"))
    written = nereval.convert(path, to="conll", texts=[{"id": 1, "text": "Ada left"}])
    assert "Ada\tB-PER\nleft\tO" in written.content


def test_texts_replace_no_other_text_in_label_studio(write):
    run = [{"id": 1, "entities": {"PER": ["Bob"]}}]
    found = nereval.score(write("g.json", task("Bob left")), run, texts=[{"id": 1, "text": "Ada left"}])
    assert counts(found) == (1, 0, 0)
