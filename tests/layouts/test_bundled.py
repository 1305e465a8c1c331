"""Each bundled layout, on its fixture and on its maker's other variants."""

import json
from pathlib import Path

import pytest

import nereval
from nereval import InputError
from nereval.layouts.bundled import bundled_names

FIXTURES = {file.stem: file for file in (Path(__file__).parents[2] / "fixtures" / "layouts").iterdir()}
TEXT = "🎉 Zoë left Oslo"
CHARS, UTF16, TOKENS = [(2, 5), (11, 15)], [(3, 6), (12, 16)], [(1, 2), (3, 4)]
EXPECTED = {
    "aws-comprehend": ("notes.txt/0", CHARS, "LOCATION", None),
    "azure-language": ("a", CHARS, "Location", None),
    "bigbio": ("a", CHARS, "LOC", "Q585"),
    "dataturks": ("0", CHARS, "LOC", None),
    "dbpedia-spotlight": ("0", UTF16, None, "http://dbpedia.org/resource/Oslo"),
    "docred": ("Trip/0", TOKENS, "LOC", None),
    "google-nl": ("0", CHARS, "LOCATION", "https://en.wikipedia.org/wiki/Oslo"),
    "i2b2": ("i2b2", CHARS, "CITY", None),
    "medcat": ("7", CHARS, None, "C02"),
    "spert": ("0", TOKENS, "Loc", None),
    "uima-xmi": ("uima-xmi", UTF16, "LOC", "http://www.wikidata.org/entity/Q585"),
    "w2ner": ("0", TOKENS, "LOC", None),
}


def edited(tmp_path, name, old, new):
    """A layout's fixture with one change, read under that layout."""
    text = FIXTURES[name].read_text(encoding="utf-8")
    assert old in text
    file = tmp_path / FIXTURES[name].name
    file.write_text(text.replace(old, new), encoding="utf-8")
    return nereval.read(file, layout=name)


def codes(corpus):
    return [found.code for found in corpus.notices]


def test_every_layout_has_a_fixture():
    assert bundled_names() == sorted(FIXTURES) == sorted(EXPECTED)


@pytest.mark.parametrize("name", EXPECTED)
def test_the_spans_of_a_fixture(name):
    docid, offsets, kind, entity_id = EXPECTED[name]
    corpus = nereval.read(FIXTURES[name], layout=name)
    assert [(span.docid, span.start, span.end) for span in corpus.spans] == [(docid, *at) for at in offsets]
    assert (corpus.spans[1].type, corpus.spans[1].entity_id) == (kind, entity_id)
    assert codes(corpus) == []


@pytest.mark.parametrize("name", EXPECTED)
def test_the_unit_puts_the_spans_on_their_words(name):
    docid = EXPECTED[name][0]
    gold = [{"docid": docid, "text": TEXT, "tokens": TEXT.split(), "spans": [[2, 5, "X"], [11, 15, "X"]]}]
    run = nereval.read(FIXTURES[name], layout=name)
    report = nereval.score(gold, run, measures="mention", gold_offsets="char", documents="gold")
    assert report.measures["mention"].micro.f1 == 1


@pytest.mark.parametrize("name", EXPECTED)
def test_no_layout_reads_spans_from_anothers_file(name):
    for other in FIXTURES.keys() - {name}:
        try:
            corpus = nereval.read(FIXTURES[other], layout=name)
        except InputError:
            continue
        assert not corpus.spans, other


def test_a_batch_job_of_comprehend(tmp_path):
    found = {"BeginOffset": 0, "EndOffset": 3, "Score": 0.9, "Type": "NAME"}
    lines = [{"File": "a.txt", "Entities": [found]}, {"File": "b.txt", "ErrorCode": "X", "ErrorMessage": "x"}]
    (tmp_path / "output").write_text("\n".join(map(json.dumps, lines)))
    corpus = nereval.read(tmp_path / "output", layout="aws-comprehend")
    assert [(span.docid, span.type) for span in corpus.spans] == [("a.txt", "NAME")]
    assert codes(corpus) == ["failed-request"]


def test_replies_of_comprehend_are_numbered():
    replies = [{"Entities": [], "ResponseMetadata": {"RetryAttempts": 0}}]
    replies.append({"Entities": [{"BeginOffset": 0, "EndOffset": 3, "Score": 0.9, "Type": "NAME"}]})
    assert [span.docid for span in nereval.read(replies, layout="aws-comprehend").spans] == ["1"]


def test_google_without_an_encoding_type(tmp_path):
    with pytest.raises(InputError, match="encodingType"):
        edited(tmp_path, "google-nl", '"beginOffset": 11', '"beginOffset": -1')


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("aws-comprehend", '"BeginOffset": 2, "EndOffset": 5', '"BlockReferences": []'),
        ("azure-language", '"offset": 2, "length": 3', '"matches": []'),
        ("google-nl", "beginOffset", "begin_offset"),
        ("dbpedia-spotlight", '"@text"', '"annotation"'),
        ("dataturks", '["PER"]', '"PER"'),
        ("i2b2", 'TYPE="CITY"', 'time="before DCT"'),
        ("w2ner", '"ner"', '"entity"'),
    ],
)
def test_a_variant_that_is_not_covered_is_an_error(tmp_path, name, old, new):
    with pytest.raises(InputError, match="does not fit"):
        edited(tmp_path, name, old, new)


@pytest.mark.parametrize(
    ("name", "old", "new", "path"),
    [
        ("dataturks", '["PER"]', '["PER", "ORG"]', "label[1]"),
        ("bigbio", '"Q585"}', '"Q585"}, {"db_name": "Wikidata", "db_id": "Q1"}', "normalized[1]"),
        ("uima-xmi", "<cas:View", '<cas:Sofa xmi:id="9" sofaString="Other"/><cas:View', "Sofa[1]"),
        ("uima-xmi", "<cas:View", '<ner:Drug sofa="1" begin="3" end="6" label="X"/><cas:View', "Drug"),
    ],
)
def test_what_is_left_unread_is_named(tmp_path, name, old, new, path):
    (found,) = edited(tmp_path, name, old, new).notices
    assert found.code == "unread-field"
    assert path in found.message


def test_medcat_leaves_out_what_was_rejected(tmp_path):
    corpus = edited(
        tmp_path, "medcat", '"correct": true, "deleted": false', '"correct": false, "deleted": true'
    )
    assert [span.entity_id for span in corpus.spans] == ["C02"]
    assert codes(corpus) == ["skipped-record"]


def test_docred_without_titles_keeps_its_articles_apart():
    article = {"vertexSet": [[{"sent_id": 0, "pos": [0, 1], "type": "PER"}]]}
    assert [span.docid for span in nereval.read([article] * 2, layout="docred").spans] == ["0/0", "1/0"]


def test_bigbio_offsets_with_a_gap(tmp_path):
    span = edited(tmp_path, "bigbio", "[[2, 5]]", "[[2, 5], [11, 15]]").spans[0]
    assert list(span.fragments) == CHARS
