"""Keys that change what spans mean, failed requests, tried remedies, and files of one record."""

import json
import re

import pytest

import nereval
from nereval import InputError
from tests.helpers import counts, extents, notices

TEXT = "Ada left. Bob came."
GOLD = [{"id": "a", "text": TEXT, "spans": [[0, 3, "PER"], [10, 13, "PER"]]}, {"id": "b", "spans": []}]
SPAN = {"start": 0, "end": 3, "label": "PER"}
SECTIONS = [{"id": "a", "sections": [{"offset": 0, "entities": [SPAN]}, {"offset": 10, "entities": [SPAN]}]}]


def lines(tmp_path, records, name="run.jsonl"):
    (tmp_path / name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return tmp_path / name


def unread(data, **options):
    found = nereval.read(data, **options).notices
    messages = " ".join(notice.message for notice in found if notice.code == "unread-field")
    return re.findall(r"'(\S+)' could", messages)


def windows(first, second):
    return [{"id": "a", "entities": [SPAN], **first}, {"id": "a", "entities": [SPAN], **second}]


@pytest.mark.parametrize(
    ("first", "second", "key"),
    [
        ({"offset": 0}, {"offset": 10}, "offset"),
        ({}, {"windowStart": "10"}, "windowStart"),
        ({"range": [0, 9]}, {"range": [10, 19]}, "range"),
        ({"metadata": {"start_index": 0}}, {"metadata": {"start_index": 10}}, "metadata.start_index"),
    ],
)
def test_the_offset_of_a_window_is_named(first, second, key):
    assert unread(windows(first, second)) == [key]


def test_an_offset_is_quiet_where_it_can_change_nothing():
    assert unread(windows({"offset": 0}, {"offset": 10, "id": "b"})) == []
    assert unread(windows({"offset": 0}, {"offset": 0})) == []
    assert unread(windows({"start_time": 5}, {"start_time": 9})) == []


def test_the_offset_of_a_section_is_named_until_a_layout_adds_it():
    spans = {"each": "sections[*].entities[*]", "start": "start", "end": "end", "type": "label"}
    layout = {"document": {"docid": "id"}, "spans": spans}
    assert unread(SECTIONS, field={"spans": "sections.entities"}) == ["sections.offset"]
    assert unread(SECTIONS, layout=layout) == ["sections[*].offset"]
    report = nereval.score(GOLD[:1], SECTIONS, pred_layout=layout | {"spans": spans | {"base": "^offset"}})
    assert (counts(report), notices(report)) == ((2, 0, 0), {})


def test_a_key_that_a_layout_takes_as_metadata_is_still_named():
    records = windows({"offset": 0}, {"offset": 10})
    layout = nereval.inspect(records).layout
    assert layout["document"]["meta"] == {"offset": "offset"}
    assert unread(records, layout=layout) == ["offset"]
    assert unread(records, layout=layout | {"ignore": ["offset"]}) == []


def test_a_row_that_starts_before_its_own_window_counts_from_it():
    assert unread([{"docid": "a", "chunk_start": 10, **SPAN}]) == ["chunk_start"]
    assert unread([{"docid": "a", "chunk_start": 10, "start": 10, "end": 13}]) == []


@pytest.mark.parametrize(
    ("first", "second", "named"),
    [
        ({"killed": False}, {"killed": True}, ["killed"]),
        ({}, {"correct": False}, ["correct"]),
        ({"valid": "TRUE"}, {"valid": "False"}, ["valid"]),
        ({"manual": True}, {"manual": True}, []),
    ],
)
def test_a_mark_is_named_if_spans_differ_in_it(first, second, named):
    assert unread([{"id": 1, "spans": [SPAN | first]}, {"id": 2, "spans": [SPAN | second]}]) == named


def test_a_mark_that_differs_only_late_in_a_table(tmp_path):
    rows = [f"d{number},0,3,PER,false" for number in range(5000)]
    (tmp_path / "run.csv").write_text("\n".join(["docid,start,end,type,killed", *rows, "e,0,3,PER,true"]))
    assert unread(tmp_path / "run.csv") == ["killed"]


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"first_word": 2, "last_word": 2}, ["first_word", "last_word"]),
        ({"offsets": [10, 13]}, ["offsets"]),
        ({"where": {"from": 10, "to": 13}}, ["where"]),
        ({"id": 7, "count": 2, "salience": 0.5}, []),
    ],
)
def test_whole_numbers_on_a_string_are_named(keys, named):
    assert unread([{"id": "a", "entities": [{"text": "Bob", "label": "PER", **keys}]}]) == named


@pytest.mark.parametrize(
    ("record", "failed"),
    [
        ({"error": "timeout", "status": 504}, 1),
        ({"entities": [], "error": {"code": 429}}, 1),
        ({"entities": None, "ErrorMessage": "too long"}, 1),
        ({"entities": [], "error": None}, None),
        ({"entities": [], "errors": []}, None),
        ({"entities": [], "error_code": 0}, None),
    ],
)
def test_a_failed_request_is_named(record, failed):
    report = nereval.score(GOLD, [{"id": "b", "entities": []}, {"id": "a", **record}])
    assert (counts(report), notices(report).get("failed-request")) == ((0, 0, 2), failed)


def test_an_error_beside_annotations_is_no_failed_request():
    assert notices(nereval.read([{"id": "a", "entities": [SPAN], "error": "slow"}])) == {}


@pytest.mark.parametrize("label", ["[]", "['PER']", '[{"word": "Ada"}]', '{"PER": 1}'])
def test_a_list_or_an_object_is_never_a_type(label):
    for data in ([("a", 0, 3, label)], [[label, "O"]], [[label]]):
        with pytest.raises(InputError, match="saved as text"):
            nereval.read(data)


def test_a_type_may_be_in_brackets():
    assert extents(nereval.read([("a", 0, 3, "[PER]")])) == [(0, 3, "[PER]")]


def refusal(data):
    with pytest.raises(InputError) as caught:
        nereval.read(data)
    return str(caught.value)


@pytest.mark.parametrize("in_memory", [True, False])
def test_a_flag_is_suggested_only_if_it_works(tmp_path, in_memory):
    def message(record):
        records = [record, record | {"id": "b"}]
        return refusal(records if in_memory else lines(tmp_path, records))

    assert 'field={"spans": "found"}' in message({"id": "a", "text": TEXT, "found": [SPAN]})
    for record in (SECTIONS[0], {"id": "a", "text": TEXT, "found": [{"at": 0, "size": 3}]}):
        assert "field=" not in message(record) and "nereval.inspect" in message(record)


def test_a_notice_suggests_no_flag_that_reads_nothing():
    def message(output):
        [found] = nereval.read([{"id": "a", "text": TEXT, "spans": [SPAN], "output": output}]).notices
        return found.message

    assert 'field={"response": "output"}' in message('[{"text": "Ada", "type": "PER"}]')
    assert "field=" not in message("Ada is a person.")


def test_two_keys_for_a_formats_list_are_refused(tmp_path):
    record = {"tokenized_text": ["Ada", "left"], "ner": [[0, 0, "PER"]], "spans": [[1, 1, "PER"]]}
    assert "'ner' and 'spans' both hold the spans" in refusal(lines(tmp_path, [record]))


def outcome(path, options):
    """The first document's spans and the codes of the notices, or the cause of the refusal."""
    try:
        corpus = nereval.read(path, **options)
    except InputError as error:
        return error.cause
    spans = [(s.start, s.end, s.type) for s in corpus.spans if s.docid == corpus.spans[0].docid]
    return spans, set(notices(corpus))


@pytest.mark.parametrize(
    ("record", "options"),
    [
        (SECTIONS[0], {}),
        (SECTIONS[0], {"field": {"spans": "sections.entities"}}),
        ({"id": "a", "parts": [{"text": "Ada", "entities": [SPAN]}, {"text": "Bob", "entities": []}]}, {}),
        ({"id": "a", "found": [["Ada", 0, 3, "PER"], ["Bob", 10, 13, "PER"]]}, {}),
        ({"id": "a", "result": {"entities": [SPAN]}}, {"field": {"spans": "result.entities"}}),
        ({"docid": "a", "fragments": [[0, 1], [2, 3]], "type": "PER"}, {"tag_names": "O,B-PER"}),
        ([["Ada", "B-PER"], ["left", "O"]], {}),
        ([["Ada", "left"], ["B-PER", "O"]], {}),
        ([[0, 3, "PER"], [10, 13, "PER"]], {}),
        ([SPAN], {}),
        (["B-PER", "O"], {}),
    ],
)
def test_one_record_reads_as_it_does_among_many(tmp_path, record, options):
    other = record
    if isinstance(record, dict):
        other = record | {key: "b" for key in ("id", "docid") if key in record}
    alone, among = lines(tmp_path, [record], "one.jsonl"), lines(tmp_path, [record, other], "two.jsonl")
    assert outcome(alone, options) == outcome(among, options)


def test_an_array_of_records_on_one_line_is_still_its_records(tmp_path):
    assert len(nereval.read(lines(tmp_path, [GOLD])).documents) == 2
    assert len(nereval.read(lines(tmp_path, [[["B-PER", "O"], ["O", "O"]]])).documents) == 2
    assert len(nereval.read(lines(tmp_path, [{"id": "run", "documents": GOLD}])).documents) == 2


@pytest.mark.parametrize(
    ("kept", "rejected"),
    [
        ({"status": "accepted"}, {"status": "Rejected"}),
        ({"deleted": 0}, {"deleted": 1}),
        ({"deleted_at": None}, {"deleted_at": "2024-05-01"}),
        ({"is_correct": "1"}, {"is_correct": "0"}),
    ],
)
def test_a_rejection_in_other_words_is_named(kept, rejected):
    assert unread([{"docid": 1, **SPAN, **kept}, {"docid": 2, **SPAN, **rejected}]) == list(kept)
    assert unread([{"docid": 1, **SPAN, **kept}]) == []


FIELDS = {"start": "start", "end": "end", "type": "label"}
LAYOUT = {"document": {"docid": "id"}, "spans": {"each": "entities[*]", **FIELDS}}


@pytest.mark.parametrize(
    ("records", "key"),
    [
        ([{"id": "a", "entities": [SPAN | {"answer": "reject"}]}], "entities[*].answer"),
        ([{"id": "a", "entities": [SPAN | {"fragments": [[0, 1], [2, 3]]}]}], "entities[*].fragments"),
        ([{"id": "a", "entities": [SPAN], "answer": "reject"}], "answer"),
        ([{"id": "a", "entities": [], "error": "timeout"}], "error"),
        (windows({"model": "x"}, {"model": "y"}), "model"),
    ],
)
def test_a_key_on_which_detection_acts_is_named_under_a_layout(records, key):
    assert unread(records, layout=LAYOUT) == [key]


def test_a_stop_reason_beside_a_reply_is_named():
    def records(reason):
        return [{"id": "a", "log": {"said": '{"PER": ["Ada"]}', "stop_reason": reason}}]

    layout = {"document": {"docid": "id", "reply": "log.said"}, "spans": {"each": "PER[*]", "text": "."}}
    for options in ({"layout": layout}, {"field": {"response": "log.said"}}):
        assert unread(records("max_tokens"), **options) == ["log.stop_reason"]
        assert unread(records("end_turn"), **options) == []


def test_a_condition_that_fails_only_by_spelling_is_named():
    layout = LAYOUT | {"spans": LAYOUT["spans"] | {"unless": {"bad": 1}}}
    for value, expected in (("1.0", "unused-option"), (True, "unused-option"), ("1", "skipped-record")):
        corpus = nereval.read([{"id": "a", "entities": [SPAN | {"bad": value}]}], layout=layout)
        assert expected in notices(corpus)


def test_a_base_for_strings_is_named():
    layout = {"document": {"docid": "id"}, "spans": {"each": "found[*]", "text": ".", "base": "^from"}}
    assert notices(nereval.read([{"id": "a", "from": 9, "found": ["Bob"]}], layout=layout)) == {
        "unused-option": 1
    }


def as_entities(kind):
    return json.dumps({"entities": [{"text": "Ada", "type": kind}]})


@pytest.mark.parametrize(
    ("reply", "expected", "failed"),
    [
        (f"{as_entities('LOC')} Wait: {as_entities('PER')}", (0, 0, 2), 1),
        ('{"LOC": ["Ada"]} Wait: {"PER": ["Ada"]}', (0, 0, 2), 1),
        ('{"PER": ["Ada"]} Final answer: {"PER": ["Ada"]}', (1, 0, 1), None),
        ('{"text": "Ada", "type": "PER"}\n{"text": "Bob", "type": "PER"}', (2, 0, 0), None),
        (
            [{"role": "assistant", "content": as_entities("PER")}, {"role": "user", "content": TEXT}],
            (0, 0, 2),
            1,
        ),
    ],
)
def test_only_one_whole_answer_is_read(reply, expected, failed):
    report = nereval.score(GOLD[:1], [{"id": "a", "reply": reply}], pred_field={"response": "reply"})
    assert (counts(report), notices(report).get("unparsed-response")) == (expected, failed)


def test_two_whole_answers_fail_under_a_layout_too():
    layout = {
        "document": {"docid": "id", "reply": "reply"},
        "spans": {"each": "entities[*]", "text": "text", "type": "type"},
    }
    run = [{"id": "a", "reply": f"{as_entities('LOC')} Wait: {as_entities('PER')}"}]
    assert notices(nereval.score(GOLD[:1], run, pred_layout=layout))["unparsed-response"] == 1


def test_a_word_after_an_emoji_is_a_whole_word():
    both = [{"id": "a", "text": "\u2708\ufe0fOslo", "spans": [[2, 6, "LOC"]]}]
    assert counts(nereval.score(both, both, whole_words=True)) == (1, 0, 0)


def test_saving_a_layout_replaces_only_a_saved_one(tmp_path):
    path = tmp_path / "layout.toml"
    nereval.inspect(GOLD, save=path)
    nereval.inspect(GOLD, save=path)
    path.write_text("[spans]\n")
    with pytest.raises(InputError, match="not replaced"):
        nereval.inspect(GOLD, save=path)
    assert path.read_text() == "[spans]\n"


def test_a_base_for_strings_is_named_among_spans_with_offsets():
    spans = {"each": "found[*]", "start": "at?", "text": "text", "base": "^from"}
    record = {"id": "a", "from": 9, "found": [{"at": 1, "text": "Bob"}, {"text": "came"}]}
    corpus = nereval.read([record], layout={"document": {"docid": "id"}, "spans": spans})
    assert notices(corpus) == {"unused-option": 1}


def test_a_mark_is_named_though_one_value_is_neither_true_nor_false():
    rows = [{"docid": "a", **SPAN, "killed": value} for value in ("false", "true", "unsure")]
    assert unread(rows) == ["killed"]


def test_the_remedy_for_a_rejected_document_gives_detections_score():
    gold = [
        {"id": docid, "answer": answer, "entities": [SPAN]}
        for docid, answer in (("a", "reject"), ("b", "accept"))
    ]
    run = [("a", 0, 3, "PER"), ("b", 0, 3, "PER")]
    [found] = nereval.read(gold, layout=LAYOUT).notices
    assert "remove those documents from every input" in found.message
    followed = nereval.score(gold[1:], run[1:], gold_layout=LAYOUT)
    assert counts(followed) == counts(nereval.score(gold, run)) == (1, 0, 0)
