import json

import pytest

import nereval
from nereval import InputError, Span
from tests.helpers import counts, extents

SPAN = {"docid": "d", "start": 0, "end": 3, "type": "PER"}


@pytest.mark.parametrize(
    "record",
    [
        SPAN,
        ["d", "0", 3.0, "PER"],
        {"Doc ID": "d", "begin": 0, "End_Offset": 3, "Label": "PER", "note": [1]},
        {"tweet_id": "d", "span": [0, 3], "entity_group": "PER"},
        {"id": "d", "ents": [{"start_char": 0, "end_char": 3, "tag": "PER"}]},
        {"doc": "d", "id": 5, "label": [[0, 3, "PER"]], "start": "Monday", "end": "Friday"},
        {
            "docid": "d",
            "spans": [[0, 3, "PER"]],
            "labels": ["sport"],
            "tags": ["news"],
            "relations": [[0, 1, "r"]],
        },
        {"docid": "d", "entities": {"PER": [[0, 3]]}},
    ],
)
def test_shapes_and_synonyms(write, record):
    for content in (
        [record],
        json.dumps([record]),
        json.dumps([record], indent=1),
    ):
        assert nereval.read(write("f", content)).spans == [Span("d", 0, 3, "PER")], content


@pytest.mark.parametrize("before", [0, 3000])
@pytest.mark.parametrize("digits", [19, 21, 400])
def test_long_ids_never_pass_through_a_float(write, before, digits):
    ids = [10 ** (digits - 1) + 1, 10 ** (digits - 1) + 2, -(10 ** (digits - 1)) * 9 - 1]
    corpus = nereval.read(write("f", [SPAN] * before + [SPAN | {"docid": n, "entity_id": n} for n in ids]))
    assert [(span.docid, span.entity_id) for span in corpus.spans[before:]] == [(str(n), str(n)) for n in ids]


@pytest.mark.parametrize("before", [1, 3000])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (json.dumps(SPAN | {"end": 0}), 'gold_end="inclusive"'),
        (json.dumps(SPAN | {"end": 3.5}), "whole number"),
        (json.dumps(SPAN | {"start": False}), "whole number"),
        (json.dumps(SPAN | {"docid": 1.45719e18}), "rounded"),
        (json.dumps(SPAN | {"label": "LOC"}), 'field=."type"'),
        (json.dumps(SPAN | {"score": "high"}), "finite"),
        (json.dumps({"start": 0, "end": 3}), "docid is missing"),
        (json.dumps({"what": 1}), "known"),
        (json.dumps(SPAN) + "," + json.dumps(SPAN) + '\n{"docid": "d", "start": 0\n"end": 3}', "JSON"),
        ("42", "neither"),
    ],
)
def test_a_bad_line_is_named(write, before, line, cause):
    with pytest.raises(InputError, match=f"(?s)line {before + 2}: .*{cause}"):
        nereval.read(write("f", (json.dumps(SPAN) + "\n") * before + "\n" + line))


@pytest.mark.parametrize(
    ("record", "named"),
    [
        ({"spans": [[0, 3, "X"]], "predicted": [[0, 2, "X"]]}, "predicted"),
        ({"spans": [[0, 3, "X"]], "entities": [[0, 2, "X"]]}, "entities"),
        ({"spans": [[0, 3, "X"]], "output": [{"text": "Ada", "type": "X"}]}, "output"),
        ({"spans": [[0, 3, "X"]], "model": {"found": [[0, 3, "X"]]}}, "model.found"),
        ({"tokens": ["a"], "tags": ["O"], "system": ["B-X"]}, "system"),
        ({"tokens": ["a"], "ner_tags": [0], "preds": [1]}, "preds"),
        ({"tokens": ["a"], "y": [1]}, '"tags": "y"'),
        ({"id": 1, "data": {"text": "Ada", "entities": [[0, 3, "X"]]}}, '"spans": "data.entities"'),
        ({"tokens": [{"text": "Ada", "ner": "B-X"}]}, '"tags": "tokens.ner"'),
        ({"id": 1, "sentences": [{"ents": []}, {"ents": [[0, 3, "X"]]}]}, '"spans": "sentences.ents"'),
        ({"docid": 1, "from": 0, "to": 3}, '"end": "to"'),
        ({"text": "Ada", "r": {"ner": [{"value": [{"start": 0, "end": 3}]}]}}, '"spans": "r.ner.value"'),
    ],
)
def test_lists_that_need_a_choice(record, named):
    with pytest.raises(InputError, match=f" field=.*{named}"):
        nereval.read([record])


def test_other_tag_layers_of_conll_2003_do_not_compete():
    record = {"tokens": ["Ada"], "pos_tags": [22], "chunks": ["B-NP"], "ner_tags": [1]}
    assert extents(nereval.read([record], tag_names="O,B-PER")) == [(0, 1, "PER")]


def test_a_field_by_dotted_path():
    record = {
        "k": {"id": 1},
        "r": {"ner": [{"value": [{"at": {"from": 0, "to": 3}, "type": "x", "Kind": "PER"}]}]},
    }
    fields = {"docid": "k.id", "spans": "r.ner.value", "start": "at.from", "end": "at.to", "type": "kind"}
    assert nereval.read([record], field=fields).spans == [Span(1, 0, 3, "PER")]


def test_a_shared_field_applies_to_the_side_that_has_it():
    run = [{"docid": "d", "start": 0, "end": 3, "type": "entity", "kind": "PER"}]
    assert counts(nereval.score([SPAN], run, field="type=kind")) == (1, 0, 0)


@pytest.mark.parametrize("option", ["field", "pred_field"])
def test_a_misspelt_field_never_falls_back_on_the_copy_of_gold(option):
    records = [{"docid": "d", "spans": [[0, 3, "PER"]]}]
    with pytest.raises(InputError, match="no record has 'gueses'"):
        nereval.score(records, records, **{option: "spans=gueses"})


def test_a_line_without_the_chosen_list_found_nothing():
    run = [{"id": 1, "spans": [[0, 3, "X"]], "guess": [[0, 3, "X"]]}, {"id": 2, "spans": [[0, 3, "X"]]}]
    assert counts(nereval.score(run, gold_field="spans=spans", pred_field="spans=guess")) == (1, 0, 1)


def test_a_rejected_span_is_left_out():
    corpus = nereval.read(
        [{"id": "d", "spans": [SPAN | {"answer": "accept"}, SPAN | {"end": 9, "answer": "reject"}]}]
    )
    assert (extents(corpus), corpus.notices[0].code) == ([(0, 3, "PER")], "skipped-record")


@pytest.mark.parametrize("nothing", [{}, None, [], {"PER": []}])
def test_a_model_that_found_nothing(nothing):
    gold = [{"text": "Ada", "spans": [[0, 3, "PER"]]}] * 2
    assert counts(nereval.score(gold, [{"entities": nothing}, {"entities": {"PER": ["Ada"]}}])) == (1, 0, 1)


def test_a_long_first_line_with_words_that_are_tags(write):
    record = {"docid": "d", "text": "Ada I O B " * 20_000, "spans": [[0, 3, "PER"]]}
    for content in ([record] * 2, json.dumps([record])):
        assert nereval.read(write("f", content)).spans[0] == Span("d", 0, 3, "PER")


def test_lists_longer_than_a_chunk_are_still_lines(write):
    found = [{"entity_group": "PER", "start": n, "end": n + 1} for n in range(3000)]
    assert [len(spans) for spans in nereval.read(write("f", [found, found[:1]])).by_document().values()] == [
        3000,
        1,
    ]


def test_metadata():
    [document] = nereval.read([{"docid": 1, "year": 2021, "meta": {"lang": "en"}}]).documents
    assert document.meta == {"year": 2021, "lang": "en"}


def test_pipeline_output_as_lists(write):
    found = [{"entity_group": "PER", "word": "Ada", "start": 0, "end": 3, "score": 0.5}]
    for content in ([[], found], json.dumps([[], found])):
        assert nereval.read(write("f", content)).spans == [Span(1, 0, 3, "PER")]
    assert nereval.read(write("f", [found])).spans == nereval.read(found).spans == [Span(0, 0, 3, "PER")]


def test_a_span_line_without_a_docid_among_documents_is_an_error():
    with pytest.raises(InputError, match="item 2: docid is missing"):
        nereval.read([{"id": "a", "spans": [[0, 3, "X"]]}, {"start": 0, "end": 3}])


def test_a_batch_api_may_answer_in_several_files(write):
    for name in "ab":
        reply = {"status_code": 200, "body": {"choices": [{"message": {"content": '{"PER": ["Ada"]}'}}]}}
        path = write(f"run/{name}.jsonl", [{"custom_id": name, "response": reply, "error": None}])
    gold = [{"id": name, "text": "Ada left", "spans": [[0, 3, "PER"]]} for name in "ab"]
    assert counts(nereval.score(gold, path.parent)) == (2, 0, 0)


def test_a_notice_names_only_the_first_of_very_many_unread_keys():
    records = [{"id": n, "text": "Ada", "spans": [], f"k{n}": ["Ada"]} for n in range(50)]
    [notice] = [found for found in nereval.read(records).notices if found.code == "unread-field"]
    assert notice.count == 50 and "'k19'" in notice.message and "'k20'" not in notice.message
    assert notice.message.endswith("So could 30 more keys.")
