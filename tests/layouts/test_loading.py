"""A fault in a layout names the file, the key, and what would do."""

import pickle

import pytest

import nereval
from nereval import InputError, Layout

SPANS = '[spans]\neach = "e[*]"\nstart = "a"\nend = "b"\n'
RECORDS = [{"id": 1, "e": [{"a": 0, "b": 3}]}]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (SPANS + 'tpye = "t"', "no key spans.tpye.\nDid you mean type"),
        (SPANS + 'docid = "id"', r"Move docid under \[document\]"),
        (SPANS + 'unit = "char"', "Move unit to the top"),
        ('record = "x"\n' + SPANS, "Did you mean records"),
        ("version = 2\nnew = 1\n" + SPANS, "version is 2"),
        ("version = true\n" + SPANS, "version is True"),
        ('unit = "grapheme"\n' + SPANS, "unit: 'grapheme': it should be 'char'"),
        ("[spans\n", "line 1: this is not valid TOML"),
        ('spans = "e"', "spans: 'e' is not a table"),
        ("", r"no \[spans\]"),
        (SPANS + 'type = "a b"', "spans.type: 'a b' is not a path"),
        (SPANS + "type = 3", "spans.type: 3 is none of"),
        (SPANS + 'type = ["a", "b"]', "only docid may be a list"),
        (SPANS + 'type = "t[*]"', r"has a \*"),
        (SPANS + 'type = "^^t"', r"spans.type is '\^\^t', which goes up past"),
        (SPANS + 'length = "n"', "both end and length"),
        (SPANS + "where = { a = [] }", "spans.where"),
        ('[spans]\nstart = "a"', "no end, length or text"),
        ('[spans]\ntype = "a"', "nothing says where a span is"),
        ('[spans]\neach = "@key"\ntext = "."', "spans.each"),
        ("[spans]\npattern = '(?P<text>.)'", "names no reply"),
        ("[document]\nreply = 'r'\n[spans]\npattern = '('", "not a regular expression"),
        ("[document]\nreply = 'r'\n[spans]\npattern = '(?P<text>.)'\ntype = 'kind'", "no group of that name"),
        ('[document]\ntags = "t"\n' + SPANS, "tags, and also spans"),
        ('[[spans]]\ntext = "a"\n[[spans]]\ntxet = "a"', r"spans.txet \(in table 2\)"),
    ],
)
def test_a_fault_is_named(write, text, said):
    with pytest.raises(InputError, match=f"(?s)l.toml.*{said}"):
        nereval.read(RECORDS, layout=write("l.toml", text))


def test_a_missing_file():
    with pytest.raises(InputError, match="no such layout file"):
        nereval.read(RECORDS, layout="nowhere.toml")


def test_the_signature_follows_the_content_alone(write):
    def signature(layout):
        return nereval.score([[1, 0, 3]], RECORDS, pred_layout=layout).signature

    text = '[document]\ndocid = "id"\n' + SPANS
    table = {"document": {"docid": "id"}, "spans": {"end": "b", "start": "a", "each": "e[*]"}}
    saved = write("windows.toml", f"\ufeffversion = 1  # why\n{text}".replace("\n", "\r\n"))
    same = {signature(layout) for layout in (write("l.toml", text), saved, table, Layout(**table))}
    assert len(same) == 1 and "|pred-layout:" in min(same)
    assert signature(table | {"ends": "inclusive"}) not in same


def test_the_shared_layout_is_for_each_side_without_its_own():
    own = {"spans": {"each": "[*]", "start": "[0]", "end": "[1]"}}
    shared = {"spans": {"each": "e[*]", "start": "a", "end": "b"}}
    assert nereval.score([[[0, 3]]], RECORDS, layout=shared, gold_layout=own).micro.f1 == 1


def test_a_corpus_was_read_already_and_takes_no_layout():
    layout = {"ends": "inclusive", "spans": {"each": "e[*]", "start": "a", "end": "b"}}
    assert nereval.score(nereval.read([[[0, 4, None]]]), RECORDS, layout=layout).micro.f1 == 1


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"pred_field": "type=t"}, "`pred_field` and `pred_layout`"),
        ({"field": "type=t"}, "For the other side alone, pass `gold_field`"),
        ({"pred_format": "conll"}, "a format can only be"),
    ],
)
def test_no_option_guesses_beside_a_layout(write, options, said):
    with pytest.raises(InputError, match=said):
        nereval.score([[0, 0, 3]], RECORDS, pred_layout=write("l.toml", SPANS), **options)


def test_paths_are_relative_to_the_file_that_names_them(write):
    write("project/l.toml", '[document]\ndocid = "id"\n' + SPANS)
    gold, run = write("project/gold.jsonl", [[1, 0, 3]]), write("project/run.jsonl", RECORDS)
    config = write("project/nereval.toml", 'pred_layout = "l.toml"')
    assert nereval.score(gold, run, config=config).micro.f1 == 1
    plan = '[splits]\ntest = "gold.jsonl"\n[tasks.t]\nmeasures = ["mention"]\nsystems = {a = "run.jsonl"}\n'
    plan = write("project/plan.toml", plan + '[options]\npred_layout = "l.toml"')
    assert nereval.benchmark(plan, trials=100).cells[0].micro.f1 == 1


def test_no_output_replaces_a_layout(cli, write):
    layout = write("l.txt", SPANS)
    done = cli("check", write("f.jsonl", RECORDS), "--layout", layout, "-o", layout)
    assert done.status == 2 and layout.read_text() == SPANS


def test_an_accumulator_with_a_layout_can_be_pickled(write):
    total = pickle.loads(pickle.dumps(nereval.Accumulator("mention", layout=write("l.toml", SPANS))))
    total.update(RECORDS, RECORDS)
    assert total.compute().micro.tp == 1
