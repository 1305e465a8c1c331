"""What each key of a layout does, and what a file that does not fit is told."""

import gzip
import json

import pytest

import nereval
from nereval import InputError
from tests.helpers import counts, extents, library, notices

EACH = {"each": "e[*]", "start": "a", "end": "b"}


def read(data, document=None, top=None, **spans):
    return nereval.read(data, layout={"document": document, "spans": spans, **(top or {})})


def places(corpus):
    return [(span.docid, span.start, span.end) for span in corpus.spans]


@pytest.mark.parametrize(
    ("record", "spans", "said"),
    [
        ({"x": []}, {}, "there is no e in an object with the keys 'x'"),
        ({"e": [{"a": 0, "bb": 3}]}, {}, r"path b of .* at e\[0\]: .*'a', 'bb'.*Did you mean 'bb'"),
        ({"e": {"a": 0, "b": 3}}, {}, r"\[\*\] needs a list, and there is an object"),
        ({"e": '[{"a": 0, "b"'}, {"each": "e[*]?"}, "no whole JSON"),
        ({"e": "Internal error"}, {"each": "e[*]?"}, "there is the string 'Internal error'"),
        ({"e": [[0, 3]]}, {}, "there is no a in a list of 2"),
        ({"e": [{"a": "x", "b": 3}]}, {}, "start is 'x'.*\n.*the path that <layout> gives for start"),
        ({"e": [{"a": None, "b": None}]}, {}, "start is missing"),
        ({"e": [{"a": 3, "b": 3}]}, {}, "not after start"),
    ],
)
def test_a_record_that_does_not_fit_stops_with_its_line(write, record, spans, said):
    path = write("f.jsonl", [{"e": [{"a": 0, "b": 1}]}] * 5000 + [record])
    with pytest.raises(InputError, match=f"(?s)f.jsonl, line 5001: .*{said}"):
        read(path, **EACH | spans)


def test_a_record_inside_one_value_has_its_own_line(write):
    value = {"out": {"docs": [{"e": []}, {"e": [{"a": 0}]}]}}
    with pytest.raises(InputError, match=r"line 7: .* at out.docs\[1\].e\[0\]"):
        read(write("f.json", json.dumps(value, indent=1)), top={"records": "out.docs[*]"}, **EACH)


def test_a_key_that_comes_twice_would_lose_a_record(write):
    with pytest.raises(InputError, match="line 2: the key 'x' comes again"):
        read(write("f.json", '{"x": {"e": []},\n"x": {"e": []}}'), top={"records": ".*"}, **EACH)


def test_a_comment_explains_a_bad_value(write):
    layout = write(
        "l.toml", '[spans]\nstart = "a"  # -1 means that none was asked for\ntext = "t"\nbase = "o"'
    )
    with pytest.raises(InputError, match=r"(?s)negative.*none was asked for"):
        nereval.read([{"a": -1, "t": "Ada", "o": 9}], layout=layout)


def test_a_single_line_that_is_a_list_is_an_array_unless_the_file_is_lines(write):
    line = '[{"a": 0, "b": 1}, {"a": 2, "b": 3}]\n'
    assert places(read(write("f.json", line), start="a", end="b")) == [("0", 0, 1), ("1", 2, 3)]
    for lines in (write("f.jsonl", line), write("g.ndjson.gz", gzip.compress(line.encode()))):
        assert places(read(lines, each="[*]", start="a", end="b")) == [("0", 0, 1), ("0", 2, 3)]
    assert len(read(write("f.json", line * 2), each="[*]", start="a", end="b").documents) == 2


def test_levels_keys_and_the_files_name(write):
    value = {"run": "r", "out": [{"doc": {"PER": {"Ada": [{"at": {"a": 0}, "p": 0.5}]}}}]}
    corpus = read(
        write("x.y.json", json.dumps(value)),
        {"docid": ["@file", "^^run", "^@key", "absent", "@key"]},
        {"records": "out[*].doc"},
        each=".*.*[*].at",
        start="a",
        score="^p",
        text="^^@key",
        type="^^^@key",
    )
    [span] = corpus.spans
    assert (span.docid, span.end, span.type, span.score) == ("x.y/r/0/doc", 3, "PER", 0.5)


def test_a_level_without_spans_need_not_have_their_keys():
    record = {"s": [{"e": []}, {"o": 10, "e": [{"a": 0, "b": 3}]}]}
    assert extents(read([record], **EACH | {"each": "s[*].e[*]", "base": "^o"})) == [(10, 13, None)]


@pytest.mark.parametrize("ends", ["exclusive", "inclusive"])
@pytest.mark.parametrize(
    ("spans", "unit", "end"),
    [
        ({"start": "a", "length": "n"}, None, 4),
        ({"start": "a", "text": "t"}, None, 5),
        ({"start": "a", "text": "t"}, "utf16", 6),
        ({"start": "a", "text": "t"}, "byte", 9),
        ({"start": "a", "text": "t"}, "token", 3),
        ({"indices": "i"}, "token", 3),
        ({"indices": "w[*].at"}, "token", 3),
    ],
)
def test_an_end_that_is_worked_out_is_the_same_under_either_convention(spans, unit, end, ends):
    record = {"a": "1", "n": 3, "t": "é 🎉b", "i": [2, 1, 2], "w": [{"at": 1}, {"at": 2}]}
    assert extents(read([record], top={"unit": unit, "ends": ends}, **spans)) == [(1, end, None)]


def test_the_options_for_unit_and_ends_win():
    layout = {"unit": "token", "ends": "inclusive", "spans": EACH}
    corpus = nereval.read(
        [{"e": [{"a": 0, "b": 2}]}], layout=layout, gold_end="exclusive", gold_offsets="byte"
    )
    assert (extents(corpus), corpus.unit) == ([(0, 2, None)], "byte")


def test_fragments_move_with_their_base():
    [span] = read(
        [{"f": "[[0, 1], [4, 5]]", "o": 10}], top={"ends": "inclusive"}, fragments="f", base="o"
    ).spans
    assert span.fragments == ((10, 12), (14, 16))


def test_a_null_start_makes_a_string():
    run = [{"e": [{"a": None, "b": 0, "t": "left"}, {"a": 0, "b": 3, "t": "Ada"}]}]
    gold = [{"text": "Ada left", "spans": [[0, 3], [4, 8]]}]
    assert counts(nereval.score(gold, run, pred_layout={"spans": EACH | {"text": "t"}})) == (2, 0, 0)


def test_equal_spans_count_once_across_bases_with_the_best_score_and_are_named_within_one():
    def window(base, *scores):
        return {"id": "d", "o": base, "e": [{"a": 5 - base, "b": 8 - base, "p": score} for score in scores]}

    layout = {"document": {"docid": "id"}, "spans": EACH | {"base": "^o", "score": "p"}}
    for run in ([window(0, 0.2), window(4, 0.9)], [window(4, 0.9), window(0, 0.2)]):
        report = nereval.score([["d", 5, 8]], run, pred_layout=layout, min_score=0.5)
        assert (counts(report), notices(report)) == ((1, 0, 0), {})
    report = nereval.score([["d", 5, 8]], [window(0, 0.2), window(4, 0.9, 0.9)], pred_layout=layout)
    assert notices(report) == {"duplicate-span": 1}


def test_records_of_one_document_must_agree_on_its_text():
    records = [{"id": 1, "t": "Ada", "e": []}, {"id": 1, "t": "left", "e": []}]
    with pytest.raises(InputError, match="leave text out of the layout"):
        read(records, {"docid": "id", "text": "t"}, **EACH)


def test_a_null_docid_does_not_turn_into_numbering():
    with pytest.raises(InputError, match=r"item 1: the docid \(id\) is null"):
        read([{"id": None, "e": []}], {"docid": "id"}, **EACH)


@pytest.mark.parametrize(
    ("value", "conditions", "is_kept"),
    [
        ("TRUE", {"where": {"k": True}}, True),
        ("1", {"where": {"k": [2, 1]}}, True),
        (1, {"where": {"k": True}}, False),
        (1.0, {"where": {"k": 1}}, True),
        ("per", {"where": {"k": "PER"}}, False),
        ({"m": "x"}, {"where": {"k": {"m": "x"}}}, True),
        ("x", {"where": {"k": "x", "absent": "x"}}, False),
        ("x", {"unless": {"absent": "x", "k.deeper": "x"}}, True),
        ("x", {"unless": {"absent": "y", "k": "x"}}, False),
        ("x", {"where": {"^kind": "doc"}}, True),
    ],
)
def test_where_and_unless(value, conditions, is_kept):
    corpus = read([{"kind": "doc", "e": [{"a": 0, "b": 1, "k": value}]}], **EACH | conditions)
    assert (len(corpus.spans), notices(corpus).get("skipped-record", 0)) == (is_kept, not is_kept)


@pytest.mark.parametrize("document", [{"docid": "id"}, {"docid": "id", "meta": {"k": "k"}}])
def test_a_record_that_is_left_out_moves_no_span_to_another_document(document):
    records = [{"id": docid, "a": 0, "b": 1, "k": docid} for docid in "xyz"]
    corpus = read(records, document, start="a", end="b", unless={"k": "x"})
    assert places(corpus) == [("y", 0, 1), ("z", 0, 1)]


def test_a_span_that_is_left_out_need_not_fit():
    record = {"e": [{"kind": "relation"}, {"kind": "entity", "a": 0, "b": 1}]}
    assert len(read([record], **EACH, where={"kind": "entity"}).spans) == 1


def test_first_takes_what_is_there_and_says_if_nothing_ever_is():
    items = [{"x": None, "y": "B"}, {"x": {"name": "A"}}, {"x": "C"}, {}]
    corpus = read(
        [{"e": [{"a": 0, "b": 1} | item for item in items]}], **EACH, type={"first": ["x.name", "x", "y"]}
    )
    assert [span.type for span in corpus.spans] == ["B", "A", "C", None] and not corpus.notices
    assert notices(read([{"e": [{"a": 0, "b": 1}]}], **EACH, type={"first": ["x", "y"]})) == {
        "missing-field": 1
    }


def test_a_failed_request_keeps_its_place_among_numbered_documents():
    errors = [None, {"code": 504}, False, "", [], "false"]
    records = [
        {"err": error} | ({} if n == 1 else {"t": "Ada", "e": [{"a": 0, "b": 1}]})
        for n, error in enumerate(errors)
    ]
    corpus = read(records, {"error": "err", "text": "t"}, **EACH)
    assert [span.docid for span in corpus.spans] == list("02345")
    assert [d.text for d in corpus.documents][:3] == ["Ada", None, "Ada"]
    assert [(n.code, n.places) for n in corpus.notices] == [("failed-request", ["line 2: {'code': 504}"])]


def test_tags_metadata_and_annotators():
    record = {"w": "Ada left", "y": "[1, 0]", "m": {"lang": "en"}, "who": "bo"}
    layout = {"document": {"tokens": "w", "tags": "y", "annotator": "who", "meta": {"language": "m.lang"}}}
    corpus = nereval.read([record], layout=layout, tag_names="O,B-PER")
    [document] = corpus.documents
    assert (extents(corpus), document.meta, document.annotator) == ([(0, 1, "PER")], {"language": "en"}, "bo")


def test_candidates_from_a_list_or_from_each_item():
    record = {"a": 0, "b": 1, "c": [{"qid": "Q2"}, {"qid": "Q1"}], "ids": "['Q3']"}
    assert read([record], start="a", end="b", candidates="c[*].qid").spans[0].candidates == ("Q2", "Q1")
    assert read([record], start="a", end="b", candidates="ids").spans[0].candidates == ("Q3",)


SPAN = {"start": 0, "end": 3, "label": "X"}


@pytest.mark.parametrize(
    ("more", "on_span", "unread"),
    [
        ({"x": {"found": [SPAN]}}, {}, ["x"]),
        ({}, {"children": [SPAN]}, ["out[0].e[*].children"]),
        ({}, {"pred_label": "Y"}, ["out[0].e[*].pred_label"]),
        ({"title": "A", "n": 3}, {"note": "x"}, []),
    ],
)
def test_unread_keys_are_named_at_any_depth_unless_ignored(more, on_span, unread):
    run = [{"out": [{"e": [{"a": 0, "b": 3} | on_span]}], **more}]
    layout = {"spans": EACH | {"each": "out[0].e[*]"}}
    assert nereval.score([[[0, 3]]], run, pred_layout=layout).inputs[1].unread == unread
    ignoring = layout | {"ignore": ["found", "children", "pred_label"]}
    assert nereval.score([[[0, 3]]], run, pred_layout=ignoring).inputs[1].unread == []


def test_the_items_beside_an_index_are_named():
    run = [{"out": [{"e": []}, {"e": [SPAN]}]}]
    assert "'out[1]' could hold" in read(run, **EACH | {"each": "out[0].e[*]"}).notices[0].message


TABLE = {
    "document": {"docid": "Doc"},
    "spans": {"start": '"From Here"', "text": "Word", "type": "T", "score": "P?"},
}
ROWS = [["Doc", "From Here", "Word", "T", "P"], ["d", 0, "Ada", "PER", 0.5], ["d", 3, " left, Bo", "O", None]]


def as_text(delimiter, point="."):
    cells = [["" if cell is None else str(cell).replace(".", point) for cell in row] for row in ROWS]
    return "".join(delimiter.join(f'"{c}"' if delimiter in c else c for c in row) + "\r\n" for row in cells)


@pytest.mark.parametrize(
    "text",
    [as_text(","), as_text("\t"), as_text(";", ","), "\ufeffExport of May\n\n" + as_text(",") + ",,,,\n"],
)
def test_a_table_however_it_was_saved(write, text):
    corpus = nereval.read(write("f.txt", text), layout=TABLE)
    assert [(s.start, s.end, s.type, s.score) for s in corpus.spans] == [
        (0, 3, "PER", 0.5),
        (3, 12, "O", None),
    ]
    assert not corpus.lists_documents


def test_a_data_frame_a_workbook_and_parquet(tmp_path):
    frame = library("pandas").DataFrame(ROWS[1:], columns=ROWS[0])
    frame.to_excel(tmp_path / "f.xlsx", index=False)
    library("duckdb").from_df(frame.astype({"Doc": object, "Word": object, "T": object})).write_parquet(
        str(tmp_path / "f.parquet")
    )
    for data in (frame, tmp_path / "f.xlsx", tmp_path / "f.parquet"):
        assert extents(nereval.read(data, layout=TABLE)) == [(0, 3, "PER"), (3, 12, "O")]


XML = """<x:all xmlns:x="u" version="2">
<x:note x:id="9" id="a"><T><![CDATA[ Ada <left>]]></T>
<G kind="g"><N s="1" e="4"/></G></x:note>
<other/>
<x:note id="b"><T/><G>
<P s="0" e="1"/></G></x:note></x:all>"""
IN_XML = {"each": "G[0].*[*]", "start": "s", "end": "e", "type": "^@key"}


@pytest.mark.parametrize("docid", [["id", "@key"], ["id", "@key", "^absent"]], ids=["streamed", "whole"])
def test_xml(write, docid):
    corpus = read(
        write("f.xml", XML), {"docid": docid, "text": 'T[0]."#text"'}, {"records": "note[*]"}, **IN_XML
    )
    assert [(s.docid, s.type, s.line) for s in corpus.spans] == [("a/0", "N", 3), ("b/1", "P", 6)]
    assert [document.text for document in corpus.documents] == [" Ada <left>", ""]


def test_xml_without_its_records_or_with_entities_is_refused(write):
    with pytest.raises(InputError, match=r"no notes in an object with the keys .*'note'"):
        read(write("f.xml", XML), top={"records": "notes[*]"}, **IN_XML)
    with pytest.raises(InputError, match="entity"):
        read(write("f.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a/>'), **IN_XML)


def test_the_limit_on_nesting_holds_inside_a_string():
    with pytest.raises(InputError, match="no whole JSON"):
        read([{"e": "[" * 200 + "]" * 200}], **EACH)
