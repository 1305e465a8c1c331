import json

import pytest

import nereval
from nereval import InputError
from tests.helpers import library

TEXT = "Ada met Bob"
SPANS = [{"start": 0, "end": 3, "type": "PER", "hard": "yes"}, {"start": 8, "end": 11, "type": "PER"}]
LINKS = [
    {"span": [0, 3], "id": 0, "entity_id": "Q1", "hard": "yes"},
    {"span": [8, 11], "id": 1, "entity_id": "Q2"},
]
RESULTS = [
    {"id": "a", "from_name": "ner", "value": {"start": 0, "end": 3, "labels": ["PER"]}},
    {"id": "a", "from_name": "hard", "type": "choices", "value": {"start": 0, "end": 3, "choices": ["yes"]}},
    {"id": "b", "from_name": "ner", "value": {"start": 8, "end": 11, "labels": ["PER"]}},
]
ANNOTATIONS = [
    {"infons": {"type": "PER", "hard": "yes"}, "locations": [{"offset": 0, "length": 3}]},
    {"infons": {"type": "PER"}, "locations": [{"offset": 8, "length": 3}]},
]
EXTRACTIONS = [
    {
        "extraction_class": "PER",
        "char_interval": {"start_pos": 0, "end_pos": 3},
        "attributes": {"hard": "yes"},
    },
    {"extraction_class": "PER", "char_interval": {"start_pos": 8, "end_pos": 11}, "attributes": None},
]
NIF = """@prefix nif: <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#> .
@prefix itsrdf: <http://www.w3.org/2005/11/its/rdf#> .
<http://x/d> a nif:Context ; nif:isString "Ada met Bob" .
<http://x/a> nif:referenceContext <http://x/d> ; nif:beginIndex 0 ; nif:endIndex 3 ;
    itsrdf:taIdentRef <http://x/Ada> ; <http://x/hard> "yes" .
<http://x/b> nif:referenceContext <http://x/d> ; nif:beginIndex 8 ; nif:endIndex 11 ;
    itsrdf:taIdentRef <http://x/Bob> .
"""
FILES = {
    "documents.jsonl": json.dumps({"id": "d", "text": TEXT, "spans": SPANS}),
    "spans.jsonl": "\n".join(json.dumps({"docid": "d", **span}) for span in SPANS),
    "spans.csv": "docid,start,end,type,Hard\nd,0,3,PER,yes\nd,8,11,PER,\n",
    "tweets.tsv": "tweet_id\tphrase\tstart\tend\tentityId\tscore\thard\n1\tAda\t0\t3\tQ1\t3\tyes\n"
    "2\tNO_PHRASE\t-1\t-1\tNO_ENTITY\t-1\tno\n1\tBob\t8\t11\tQ2\t2\t\n",
    "marks.txt": '<PER hard="yes">Ada</PER> met <PER>Bob</PER>\n',
    "d.ann": "T1\tPER 0 3\tAda\nT2\tPER 8 11\tBob\nA1\thard T1 yes\n",
    "bioc.json": json.dumps(
        {"id": "d", "passages": [{"offset": 0, "text": TEXT, "annotations": ANNOTATIONS}]}
    ),
    "studio.json": json.dumps([{"id": 1, "data": {"text": TEXT}, "annotations": [{"result": RESULTS}]}]),
    "elevant.jsonl": json.dumps({"id": 0, "text": TEXT, "evaluation_span": [0, 11], "labels": LINKS}),
    "extractions.jsonl": json.dumps({"document_id": "d", "text": TEXT, "extractions": EXTRACTIONS}),
    "neleval.tsv": 'd\t0\t2\tQ1\t1\t{"type": "PER", "hard": "yes"}\nd\t8\t10\tQ2\t1\tPER\n',
    "webanno.tsv": "#FORMAT=WebAnno TSV 3.3\n#T_SP=de.NamedEntity|hard|value\n\n\n#Text=Ada met Bob\n"
    "1-1\t0-3\tAda\tyes\tPER\n1-2\t4-7\tmet\t_\t_\n1-3\t8-11\tBob\t*\tPER\n",
    "nif.ttl": NIF,
}


def found(gold, run, key="hard", **options):
    report = nereval.score(gold, run, by=f"span:{key}", **options)
    return {value: (own.tp, own.support) for value, own in report[report.primary].by[f"span:{key}"].items()}


@pytest.mark.parametrize("name", FILES)
def test_every_format_that_has_keys(tmp_path, name):
    if name == "nif.ttl":
        library("rdflib")
    (tmp_path / name).write_text(FILES[name])
    (tmp_path / "d.txt").write_text(TEXT)
    corpus = nereval.read(tmp_path / name)
    run = [span for span in corpus.spans if span.start == 0]
    assert found(tmp_path / name, run) == {"yes": (1, 1), "(none)": (0, 1)}


def test_under_a_layout(tmp_path):
    layout = tmp_path / "layout.toml"
    layout.write_text('[document]\ndocid = "n"\n[spans]\neach = "m[*]"\nstart = "a"\nend = "b"\n')
    marks = [{"a": 0, "b": 3, "more": {"hard": True}}, {"a": 8, "b": 11, "more": {"hard": False}}]
    gold = [{"n": "d", "m": marks}]
    assert found(gold, [("d", 0, 3)], "more.hard", gold_layout=layout) == {"false": (0, 1), "true": (1, 1)}
    xml = tmp_path / "gold.xml"
    xml.write_text('<r><d n="d"><m a="0" b="3"><hard>yes</hard></m><m a="8" b="11" hard="no"/></d></r>')
    layout.write_text('records = "d[*]"\n' + layout.read_text())
    assert found(xml, [("d", 0, 3)], gold_layout=layout) == {"no": (0, 1), "yes": (1, 1)}


def test_values_of_any_kind_stay_with_their_spans():
    values = [1, True, 1.0, ["b", "a"], " ", None, 0]
    gold = [
        {"docid": "d", "start": n, "end": n + 1, "type": "A", "k": value} for n, value in enumerate(values)
    ]
    gold.insert(0, {"docid": "d", "start": 20, "end": 21, "type": "B", "k": "filtered"})
    assert found(gold, [("d", 1, 2, "A"), ("d", 30, 31, "A")], "k", only_type="A") == {
        "0": (0, 1),
        "1": (0, 2),
        "a|b": (0, 1),
        "true": (1, 1),
        "(none)": (0, 2),
    }


def test_strings_without_offsets_keep_their_keys():
    gold = [
        {
            "id": "d",
            "text": TEXT,
            "spans": [{"text": "Bob", "type": "A", "hard": 1}, {"text": "Ada", "type": "A"}],
        }
    ]
    assert found(gold, [("d", 8, 11, "A")]) == {"1": (1, 1), "(none)": (0, 1)}


def test_votes_and_other_fields(tmp_path):
    (tmp_path / "g.tsv").write_text(FILES["tweets.tsv"])
    run = [(1, 0, 3, None, "Q1")]
    for key in ("votes", "score"):
        assert found(tmp_path / "g.tsv", run, key) == {"2": (0, 1), "3": (1, 1)}
    assert found(tmp_path / "g.tsv", run, "votes", bins="span:votes=3") == {"<3": (0, 1), ">=3": (1, 1)}
    gold = [{"docid": "d", "start": 0, "end": 3, "label": "PERSON"}]
    assert found(gold, gold, "label", map_type={"PERSON": "PER"}) == {"PER": (1, 1)}


def test_a_key_that_is_sliced_by_is_not_called_unread():
    gold = [{"docid": "d", "start": n, "end": n + 1, "hard": n == 1} for n in range(2)]
    assert [found.code for found in nereval.score(gold, [("d", 0, 1)]).notices] == ["unread-field"]
    assert not nereval.score(gold, [("d", 0, 1)], by="span:hard").notices


def test_errors():
    gold = [{"docid": "d", **span} for span in SPANS]
    with pytest.raises(InputError, match=r"no span has a value for 'herd'.\n.*'hard'"):
        found(gold, gold, "herd")
    with pytest.raises(InputError, match="item 1: span:hard is 'yes'"):
        found(gold, gold, bins="span:hard=1")


def test_a_spans_text_may_come_from_its_document():
    gold = [
        {
            "text": "Paris and Bath",
            "spans": [{"start": 0, "end": 5, "text": "Paris"}, {"start": 10, "end": 14}],
        }
    ]
    assert list(nereval.score(gold, gold, by="span:text")["mention"].by["span:text"]) == ["Bath", "Paris"]
