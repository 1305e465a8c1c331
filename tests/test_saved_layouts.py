"""The law that reading under a saved layout gives what detection gave, and what a result says was read."""

import csv
import io
import json
import random
from dataclasses import asdict, replace
from pathlib import Path

import pytest

import nereval
from nereval.formats.detected import NoLayoutError, comments_on, detected_layout
from nereval.formats.load import load
from nereval.inputs.context import open_context
from nereval.layouts.toml_text import toml_text

FIXTURES = Path(__file__).parents[1] / "fixtures" / "formats"
TEXT = "Ada left London"
TOKENS = TEXT.split()
ENTITIES = [(0, 3, "PER"), (9, 15, "LOC")]
SPAN = {"start": 0, "end": 3, "label": "PER"}


def reading_of(**options):
    return open_context(options).settings.reading("only")


def saved(data, **options):
    reading = reading_of(**options)
    return toml_text(detected_layout(data, reading), comments_on(load(data, reading, "x"), reading))


def content(corpus):
    spans = [asdict(span) | {"line": None} for span in corpus.spans]
    return spans, [replace(document, line=None) for document in corpus.documents], corpus.unit


def assert_the_law(data, tmp_path, **options):
    """The layout goes through its file, and the options are not given again."""
    file = tmp_path / "saved.toml"
    file.write_text(saved(data, **options), encoding="utf-8")
    assert content(nereval.read(data, layout=file)) == content(nereval.read(data, **options))


def lines_file(tmp_path, records):
    file = tmp_path / "records.jsonl"
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    return file


# Generated shapes. Each is a function from a source of randomness to records.


def span_object(rng, start, end, kind):
    place = rng.choice(
        [{"start": start, "end": end}, {"begin": start, "end_char": end}, {"span": [start, end]}]
    )
    extras = {"confidence": 0.5, "qid": "Q1", "word": TEXT[start:end], "answer": "reject", "note": "x"}
    chosen = {key: value for key, value in extras.items() if rng.random() < 0.3}
    return place | {rng.choice(["type", "Label"]): kind} | chosen


def by_type(rng):
    return {kind: [TEXT[start:end]] for start, end, kind in ENTITIES}


def span_list(form):
    return lambda rng: [form(rng, *entity) for entity in rng.sample(ENTITIES, rng.randint(1, 2))]


LISTS = {
    "objects": span_list(span_object),
    "lengths": span_list(lambda rng, start, end, kind: {"offset": start, "length": end - start, "tag": kind}),
    "tuples": span_list(lambda rng, start, end, kind: [start, end, kind, "Q1"][: rng.randint(3, 4)]),
    "quoted": span_list(lambda rng, start, end, kind: [TEXT[start:end], start, end, kind]),
    "pairs": span_list(lambda rng, start, end, kind: [TEXT[start:end], kind]),
    "strings": span_list(lambda rng, start, end, kind: TEXT[start:end]),
    "by type": by_type,
}


def document(rng, number, annotations):
    extras = {"genre": "news", "year": 1843, "meta": {"Source Name": "a"}, "user": "kim"}
    chosen = {key: value for key, value in extras.items() if rng.random() < 0.4}
    return {rng.choice(["id", "doc_id"]): f"d{number}", "text": TEXT} | annotations | chosen


def documents(rng, make_list):
    keys = rng.sample(["spans", "entities", "ents"], rng.randint(1, 2))
    records = [document(rng, number, {rng.choice(keys): make_list(rng)}) for number in range(3)]
    return [*records, document(rng, 3, rng.choice([{}, {keys[0]: []}]))]


def tagged(rng):
    tokens = rng.choice([TOKENS, TEXT, [{"text": token} for token in TOKENS]])
    key = rng.choice(["tags", "ner_tags"])
    return [document(rng, number, {"tokens": tokens, key: ["B-PER", "O", "B-LOC"]}) for number in range(3)]


def span_lines(rng):
    first = {"docid": "d0"} | SPAN
    return [first, *({"doc": f"d{n}"} | span_object(rng, *one) for n in (1, 2) for one in ENTITIES)]


OBJECTS = {name: (lambda rng, make=make: documents(rng, make)) for name, make in LISTS.items()}
OBJECTS |= {"tagged": tagged, "span lines": span_lines}
ROWS = {
    "span tuples": lambda rng: [
        [f"d{n}", *one, "Q1"][: rng.randint(4, 5)] for n in (1, 2) for one in ENTITIES
    ],
    "span lists": lambda rng: [LISTS["objects"](rng) for _ in range(3)],
    "tag lists": lambda rng: [["B-PER", "O", rng.choice(["O", "B-LOC"])] for _ in range(3)],
    "tokens and tags": lambda rng: [[TOKENS, ["B-PER", "O", rng.choice(["O", "B-LOC"])]] for _ in range(3)],
    "text and object": lambda rng: [[TEXT, {"entities": LISTS["tuples"](rng), "n": n}] for n in range(3)],
}


def held(records, holder, tmp_path):
    if holder == "memory":
        return records
    if holder == "lines":
        return lines_file(tmp_path, records)
    file = tmp_path / "records.json"
    value = {"version": 2, "Test Set": records} if holder == "wrapped" else records
    file.write_text(json.dumps(value, indent=1))
    return file


@pytest.mark.parametrize("holder", ["memory", "lines", "array", "wrapped"])
@pytest.mark.parametrize("shape", OBJECTS | ROWS)
def test_a_generated_shape_reads_the_same(shape, holder, tmp_path):
    for seed in range(4):
        records = (OBJECTS | ROWS)[shape](random.Random(seed))
        assert_the_law(held(records, holder, tmp_path), tmp_path)


@pytest.mark.parametrize("form", ["objects", "tuples", "pairs", "by type"])
def test_lists_by_document_read_the_same(form, tmp_path):
    rng = random.Random(0)
    assert_the_law({"a": LISTS[form](rng), "b": LISTS[form](rng), "c": []}, tmp_path)


def table_of(records):
    keys = list(dict.fromkeys(key for record in records for key in record))
    rows = [map(record.get, keys) for record in records]
    return [keys, *([repr(cell) if isinstance(cell, list | dict) else cell for cell in row] for row in rows)]


def table_file(rows, suffix, tmp_path):
    file = tmp_path / f"table{suffix}"
    if suffix == ".xlsx":
        book = pytest.importorskip("openpyxl").Workbook()
        for row in rows:
            book.active.append(row)
        book.save(file)
        return file
    text = io.StringIO()
    csv.writer(text, delimiter="\t" if suffix == ".tsv" else ",").writerows(rows)
    file.write_text(text.getvalue(), newline="")
    return file


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
@pytest.mark.parametrize("form", [*LISTS, "span rows"])
def test_a_table_reads_the_same(form, suffix, tmp_path):
    rng = random.Random(0)
    if form == "span rows":
        records = [{"Doc Id": "a"} | SPAN, {"Doc Id": "b"} | SPAN | {"score": 0.5}, {"Doc Id": "c"}]
    else:
        records = [{"id": f"d{n}", "text": TEXT, "entities": LISTS[form](rng), "n": n} for n in range(3)]
    assert_the_law(table_file(table_of(records), suffix, tmp_path), tmp_path)


def test_parquet_reads_the_same(tmp_path):
    source = lines_file(tmp_path, [{"id": "a", "text": TEXT, "spans": [SPAN]}, {"id": "b", "spans": []}])
    pytest.importorskip("duckdb").read_json(str(source)).write_parquet(str(tmp_path / "a.parquet"))
    assert_the_law(tmp_path / "a.parquet", tmp_path)


# Real files.

WITH_A_LAYOUT = {
    *("by-document.json", "cluener.jsonl", "doccano.jsonl", "document.jsonl", "documents.csv", "gliner.json"),
    *("langextract.jsonl", "prodigy.jsonl", "spacy.json", "spans.csv", "spans.jsonl", "strings.jsonl"),
    *("pipeline.jsonl", "tagged.jsonl", "wrapped.json"),
}


@pytest.mark.parametrize("name", sorted(file.name for file in FIXTURES.iterdir()))
def test_a_fixture_reads_the_same_or_is_refused(name, tmp_path):
    if name in WITH_A_LAYOUT:
        assert_the_law(FIXTURES / name, tmp_path)
    else:
        with pytest.raises(NoLayoutError):
            saved(FIXTURES / name)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in ("doccano.jsonl", "gliner.json", "rasa.json", "spacy-tuples.json")),
        ("two-tag-layers.json", {"field": {"tags": "tags_skill"}}),
    ],
)
def test_a_public_export_reads_the_same(name, options, data, tmp_path):
    assert_the_law(data / "exports" / name, tmp_path, **options)


# What goes into the layout.


@pytest.mark.parametrize(
    ("record", "options"),
    [
        ({"spans": [SPAN]}, {"gold_end": "inclusive", "gold_offsets": "utf16"}),
        ({"spans": [SPAN], "offsets": "byte"}, {}),
        ({"data": {"text": TEXT}, "spans": [SPAN]}, {}),
        ({"spans": [SPAN], "pred": [SPAN | {"end": 2}]}, {"field": {"spans": "pred"}}),
        ({"Parts": [{"Found": [SPAN]}, {"Found": []}]}, {"field": {"spans": "parts.found"}}),
        ({"spans": [SPAN | {"links": [{"id": "Q1"}]}]}, {"field": {"entity_id": "links.0.id"}}),
        ({"spans": [SPAN | {"links": [{"id": "Q1"}]}]}, {"field": {"candidates": "links.id"}}),
        ({"spans": [SPAN | {"text": "Ada"}, "London"]}, {}),
    ],
)
def test_options_and_special_keys_end_up_in_the_layout(record, options, tmp_path):
    assert_the_law(lines_file(tmp_path, [record, record]), tmp_path, **options)


def test_only_a_key_that_some_item_lacks_may_be_absent():
    records = [{"id": "a", "text": TEXT, "spans": [SPAN | {"text": "Ada"}, SPAN | {"score": None}]}]
    layout = detected_layout(records, reading_of())
    assert (layout.document.docid, layout.document.text) == ("id", "text")
    assert layout.spans[0].model_dump(exclude_defaults=True) == {
        "each": "spans[*]",
        "start": "start",
        "end": "end",
        "type": "label",
        "text": "text?",
        "score": "score?",
    }
    with pytest.raises(nereval.InputError, match="there is no label"):
        nereval.read([records[0] | {"spans": [{"start": 0, "end": 3, "kind": "PER"}]}], layout=layout)


def test_unread_keys_are_named_in_comments_and_not_ignored():
    records = [{"text": TEXT, "pred": "Ada", "spans": [SPAN | {"pred_label": "LOC"}]}]
    text = saved(records)
    assert "could hold annotations: 'pred', 'pred_label'" in text
    assert 'but for metadata.\npred = "pred"' in text
    assert detected_layout(records, reading_of()).ignore == []


def test_an_option_that_no_layout_has_is_named():
    assert "keep passing them: `tag_names`" in saved([{"tags": [1, 0]}], tag_names="O,B-PER")


@pytest.mark.parametrize(
    ("data", "options", "why"),
    [
        ([{"spans": [SPAN]}, {"spans": [], "answer": "ignore"}], {}, "ignored .* item 2"),
        ([{"text": TEXT, "spans": [SPAN], "region": [0, 5]}], {}, "the region of item 1"),
        ([{"id": "a", "spans": [SPAN | {"docid": "b"}]}], {}, "the docid of the span .* 'b'.* 'a'"),
        ([{"docid": "a"} | SPAN, {"docid": "b", "spans": []}], {}, "some records are spans"),
        ([{"text": TEXT, "spans": []}], {}, "no record has a span"),
        ([{"spans": {"start": [0], "end": [3]}}], {}, "a list for each field"),
        ({"docid": ["a"], "start": [0], "end": [3]}, {}, "data frame"),
        ([[("Ada", "B-PER"), ("left", "O"), ("it", "O")]], {}, "each token has its own tag"),
        ([{"text": TEXT, "out": '["Ada"]'}], {"field": {"response": "out"}}, "reply"),
    ],
)
def test_what_no_layout_can_say_is_refused_with_the_reason(data, options, why):
    with pytest.raises(NoLayoutError, match=why):
        saved(data, **options)


# A result names only keys that the file has, and that were read.

OF_SPANS = {"start": "start", "end": "end", "type": "label"}
EXTRACTION = {"extraction_class": "PER", "extraction_text": "Ada"}


@pytest.mark.parametrize(
    ("record", "fields"),
    [
        (
            {"tokenized_text": TOKENS, "spans": [[0, 0, "PER"]]},
            {"tokens": "tokenized_text", "spans": "spans"},
        ),
        ({"Tokenized_Text": TOKENS, "NER": [[0, 0, "PER"]]}, {"tokens": "Tokenized_Text", "spans": "NER"}),
        ({"label": {"PER": {"Ada": [[0, 2]]}}}, {"spans": "label"}),
        ({"extractions": [EXTRACTION]}, {"spans": "extractions", "type": "extraction_class"}),
        ({"sentences": [TOKENS], "ner": [[[0, 0, "PER"]]]}, {"tokens": "sentences", "spans": "ner"}),
        ({"a": [SPAN], "b": []}, OF_SPANS),
        ([TEXT, {"entities": [[0, 3, "PER"]]}], {"spans": "entities"}),
        ({"a": [{"word": "Ada", "bio": "B-PER"}]}, {"tokens": "word", "tags": "bio"}),
        ({"tokens": 3, "data": {"n": 1}, "spans": [SPAN]}, {"spans": "spans"} | OF_SPANS),
        (
            {"spans": [{"entity": "B-PER", "index": 1, "start": 0, "end": 3}]},
            {"spans": "spans", "start": "start", "end": "end", "type": "entity"},
        ),
    ],
)
def test_fields_are_keys_of_the_file(record, fields, tmp_path):
    assert nereval.read(lines_file(tmp_path, [record])).fields == fields


def test_the_keys_that_a_reply_is_given_are_no_fields():
    records = [{"out": '[{"name": "Ada", "category": "PER"}]'}]
    assert nereval.read(records, field={"response": "out"}).fields == {"response": "out"}


def test_a_table_without_offsets_has_no_start(tmp_path):
    file = table_file([["docid", "text", "type"], ["a", "Ada", "PER"], ["b", "", ""]], ".csv", tmp_path)
    assert nereval.read(file).fields == {"docid": "docid", "text": "text", "type": "type"}
