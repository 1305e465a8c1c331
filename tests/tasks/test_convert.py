import json
from typing import get_args

import pytest

import nereval
from nereval import InputError, Span
from nereval.tasks.convert.compute import Droppable, WrittenFormat
from nereval.writing.encode import WRITERS
from nereval.writing.losses import DROPPABLE
from tests.helpers import FIXTURES, counts, extents, notices

RICH = [
    {
        "docid": "=1",
        "annotator": "a",
        "text": "@Ada and Bo",
        "year": 2020,
        "meta": {"type": "tweet"},
        "answer": "ignore",
        "spans": [
            {
                "fragments": [[0, 4], [9, 11]],
                "type": "-X",
                "entity_id": "Q1",
                "score": 0.1,
                "votes": 2,
                "text": "@Ada Bo",
                "candidates": ["Q1", "Q2"],
            }
        ],
    },
    {"docid": "=1", "annotator": "b", "text": "@Ada and Bo", "spans": [{"text": "Cusco", "type": "X"}]},
]


def content(source):
    return list(map(json.loads, nereval.convert(source, to="jsonl").content.splitlines()))


@pytest.mark.parametrize(
    "source",
    [
        RICH,
        FIXTURES / "gold.jsonl",
        FIXTURES / "run.jsonl",
        FIXTURES / "gold.conll",
        FIXTURES / "export.json",
        FIXTURES / "formats" / "gliner.json",
        FIXTURES / "tweetnerd" / "gold" / "OOD.tsv",
    ],
)
def test_jsonl_holds_everything(tmp_path, source):
    nereval.convert(source, tmp_path / "out.jsonl.gz")
    assert content(tmp_path / "out.jsonl.gz") == content(source)


def test_csv_holds_every_field_of_a_span_as_text(tmp_path):
    spans = content(nereval.read(RICH).spans)
    written = nereval.convert(spans, tmp_path / "out.csv").content
    assert (content(tmp_path / "out.csv"), written.splitlines()[1][:3]) == (spans, "'=1")


@pytest.mark.parametrize(
    ("source", "form"), [("tweetnerd/gold/OOD.tsv", "tweetnerd"), ("gold.conll", "conll")]
)
def test_there_and_back_gives_the_same_bytes(tmp_path, source, form):
    nereval.convert(FIXTURES / source, tmp_path / "middle.jsonl")
    assert nereval.convert(tmp_path / "middle.jsonl", to=form).content == (FIXTURES / source).read_text()


@pytest.mark.parametrize("scheme", ["BIO", "IOB1", "BILOU"])
def test_a_tag_file_keeps_ids_texts_and_metadata(tmp_path, scheme):
    nereval.convert(FIXTURES / "gold.jsonl", tmp_path / "out.conll", to_scheme=scheme)
    report = nereval.score(tmp_path / "out.conll", FIXTURES / "run.jsonl", pred_offsets="char", by="year")
    assert (report.measures, report.notices) == (
        nereval.score(FIXTURES / "gold.jsonl", FIXTURES / "run.jsonl", by="year").measures,
        [],
    )


def test_gold_and_a_run_tokenised_apart_still_pair(tmp_path):
    for name, end in (("gold", 7), ("run", 3)):
        nereval.convert(
            [{"text": "Annabel met Bo", "spans": [[0, end, "X"], [12, 14, "X"]]}], tmp_path / name, to="conll"
        )
    assert counts(nereval.score(tmp_path / "gold", tmp_path / "run")) == (1, 1, 1)


def test_units_and_ids_are_translated(tmp_path):
    nereval.convert([{"text": "🎉 Bo", "spans": [[2, 4, None, "Q1"]]}], tmp_path / "out", to="tweetnerd")
    assert extents(nereval.read(tmp_path / "out")) == [(3, 5, None)]
    nereval.convert(FIXTURES / "formats" / "pubtator.txt", tmp_path / "out", to="jsonl")
    assert nereval.read(tmp_path / "out").spans[0].entity_id == "NIL"


@pytest.mark.parametrize(
    ("spans", "options", "cause"),
    [
        ([[0, 6, "X"], [4, 6, "Y"]], {"to": "conll"}, "overlap"),
        ([[0, 3, "X"], [4, 6, "X"]], {"to": "conll", "to_scheme": "IO"}, "neighbouring"),
        ([[0, 4, "X"]], {"to": "conll"}, "trim=True"),
        ([[0, 3, "X", "Q1"]], {"to": "conll"}, r'drop=\["entity_id"'),
        ([[0, 3, "A|B"]], {"to": "conll"}, "map_type"),
        ([[0, 3, "X"]], {"to": "tweetnerd"}, r'drop=\["type"'),
        ([[0, 3, "X", "NILE"]], {"to": "neleval"}, "as NIL"),
        ([Span("d", 0, 6, fragments=[(0, 1), (4, 6)])], {"to": "neleval"}, "discontinuous"),
        (["Cusco"], {"to": "csv"}, r'drop=\["strings"'),
    ],
)
def test_what_the_target_cannot_hold(write, spans, options, cause):
    target = write("out", "precious")
    with pytest.raises(InputError, match=cause):
        nereval.convert([{"docid": "d", "text": "Ada Bo", "spans": spans}], target, **options)
    assert target.read_text() == "precious"


def test_what_stays_behind_is_named():
    result = nereval.convert(FIXTURES / "gold.jsonl", to="csv")
    assert notices(result) == {"skipped-record": 1}
    assert "texts, metadata, documents without spans" in result.notices[0].message


def test_type_checkers_know_every_format_and_thing_to_drop():
    assert set(get_args(WrittenFormat)) == set(WRITERS)
    assert set(get_args(Droppable)) == set(DROPPABLE)


@pytest.mark.parametrize("line_break", ["\u2028", "\f", "\x85", "\r\n"])
def test_brat_gets_a_fragment_on_each_side_of_any_line_break(tmp_path, line_break):
    text = f"Ada{line_break}King left"
    gold = [{"id": "d", "text": text, "spans": [[0, text.index(" "), "PER"]]}]
    nereval.convert(gold, tmp_path / "out", to="brat")
    [line] = (tmp_path / "out" / "d.ann").read_text(encoding="utf-8").splitlines()
    assert line.endswith("\tAda King")
    report = nereval.score(gold, tmp_path / "out")
    assert (report.micro.f1, report.notices) == (1, [])


def test_brats_configuration_leaves_out_the_types_that_would_void_it(tmp_path):
    types = ["<PERSON>", "[X]", "a|b", "#1", "LOC"]
    gold = [{"id": "d", "text": "abcde", "spans": [[n, n + 1, kind] for n, kind in enumerate(types)]}]
    result = nereval.convert(gold, tmp_path / "out", to="brat")
    assert (tmp_path / "out" / "annotation.conf").read_text().startswith("[entities]\nLOC\n\n")
    assert "cannot name the types '#1', '<PERSON>', '[X]', 'a|b'" in result.notices[0].message
    assert nereval.score(gold, tmp_path / "out").micro.f1 == 1
