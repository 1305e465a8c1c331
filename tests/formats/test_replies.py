"""Language models' replies, and the formats that hold them."""

import json

import pytest

import nereval
from nereval import InputError
from nereval.formats.replies.reader import read_reply
from tests.helpers import counts, extents, notices

TEXT = "Ada left Oslo for <URL>"
GOLD = [{"id": "a", "text": TEXT, "spans": [[0, 3, "PER"], [9, 13, "LOC"]]}]
BY_TYPE = '{"PER": ["Ada"], "LOC": ["Oslo"]}'


def scored(reply, **options):
    return nereval.score(GOLD, [{"id": "a", "reply": reply}], pred_field="response=reply", **options)


@pytest.mark.parametrize(
    "reply",
    [
        f"It's this [1]:\n{BY_TYPE}\nI'd give [] if there were none.",
        f'<think>Maybe {{"ORG": ["Ada"</think>```json\n{BY_TYPE}\n```',
        f"<answer>{BY_TYPE}</answer></s>",
        '{"text": "Ada", "type": "PER"}\n{"text": "Oslo", "type": "LOC"}',
        '{"note": "x", "ents": [{"entity": "PER", "word": "Ada"}, {"entity": "Oslo", "label": "LOC"}]}',
        '{"result": {"named_entities": {"PER": "Ada", "LOC": ["Oslo"], "ORG": null}}}',
        '[{"type": "PER", "mentions": ["Ada"]}, {"type": "LOC", "mentions": ["Oslo"]}]',
        "[('Ada', 'PER', 0.9), ['Oslo', 'LOC', 9, 13],]",
        '[{"text": "Ada", "type": "PER", "start": 5, "end": 2}, [9, 13, "LOC"]]',
        '{"PER": "Ada", "LOC": "Oslo"}',
        '{"text": ["Ada", "Oslo"], "type": ["PER", "LOC"], "score": [0.9, 0.8]}',
        "Sure: <PER>Ada</PER> left <LOC>Oslo</LOC> for <URL> Bye!",
        '<entity type="PER">Ada</entity>\n<entity type="LOC">Oslo</entity>',
        '{"marked": "[Ada](PER) left [Oslo](LOC) for <URL>"}',
        {"choices": [{"message": {"tool_calls": [{"function": {"arguments": BY_TYPE}}], "content": None}}]},
        {"role": "assistant", "content": [{"type": "thinking"}, {"type": "text", "text": BY_TYPE}]},
        [{"generated_text": [{"role": "user", "content": "[]"}, {"role": "assistant", "content": BY_TYPE}]}],
        f"<thinking>hm</thinking><tool_call>{{'name': 'f', 'arguments': {BY_TYPE}}}</tool_call>",
        {"tool_calls": [{"function": {"arguments": a}} for a in ('{"PER": ["Ada"]}', '{"LOC": ["Oslo"]}')]},
        [{"type": "tool_use", "input": {"PER": ["Ada"]}}, {"type": "tool_use", "input": {"LOC": ["Oslo"]}}],
        {"candidates": [{"content": {"parts": [{"text": BY_TYPE}], "role": "model"}}]},
        [{"type": "text", "text": BY_TYPE}],
        {"content": BY_TYPE, "type": "ai"},
        {"status_code": 200.0, "body": {"choices": [{"message": {"content": BY_TYPE}}]}},
        {"name": "extract", "parameters": {"PER": ["Ada"], "LOC": ["Oslo"]}},
        {"output": [{"role": "assistant", "content": [{"type": "output_text", "text": BY_TYPE}]}]},
        [{"name": "extract", "arguments": json.loads(BY_TYPE)}],
        [{"id": "c", "type": "function", "function": {"name": "extract", "arguments": BY_TYPE}}],
        [{"name": "extract", "args": json.loads(BY_TYPE), "type": "tool_call"}],
        [{"type": "reasoning", "summary": []}, {"type": "function_call", "name": "f", "arguments": BY_TYPE}],
        {"type": "function", "name": "extract", "parameters": json.loads(BY_TYPE)},
        '[TOOL_CALLS] [{"name": "f", "arguments": {"PER": ["Ada"], "LOC": ["Oslo"], "PER": []}}]',
        [{"text": "Ada", "type": "PER", "role": "user"}, {"text": "Oslo", "type": "LOC", "role": "source"}],
        [{"name": "Ada", "type": "PER", "input": TEXT}, {"name": "Oslo", "label": "LOC", "arguments": []}],
        {"entity": ["Ada", "Oslo"], "label": ["PER", "LOC"], "reason": ["a name", "a city"]},
        {"name": ["Ada", "Oslo"], "label": ["PER", "LOC"]},
        {"entities": ["Ada", "Oslo"], "categories": ["PER", "LOC"]},
        {"starts": [0, 9], "ends": [3, 13], "types": ["PER", "LOC"]},
        {"entities": [["Ada", "PER"], ["Oslo", "LOC"]], "labels": ["LOC", "ORG", "PER"]},
        {
            "output": {"message": {"role": "assistant", "content": [{"text": BY_TYPE}]}},
            "stopReason": "end_turn",
        },
        [{"toolUse": {"name": "extract", "input": json.loads(BY_TYPE)}}],
        [{"type": "reasoning", "summary": []}, {"type": "message", "role": "assistant", "content": BY_TYPE}],
        {"type": "text", "text": BY_TYPE},
        {"raw": {"content": "", "type": "ai"}, "parsed": json.loads(BY_TYPE), "parsing_error": None},
        [{"entityText": "Ada", "entityType": "PER"}, {"token": "Oslo", "ner_tag": "LOC"}],
        {"Ada": {"type": "PER", "description": "a poet"}, "Oslo": {"type": "LOC"}},
        json.loads(BY_TYPE) | {"relations": [{"head": "Ada", "tail": "Oslo", "type": "left"}]},
    ],
    ids=range(47),
)
def test_replies_that_are_read(reply):
    for logged in [reply] if isinstance(reply, str) else [reply, json.dumps(reply), repr(reply)]:
        report = scored(logged)
        assert (counts(report), report.replies.failed) == ((2, 0, 0), 0), logged


def test_names_of_fields_that_may_be_types():
    for reply in ({"name": ["Ada"], "category": ["x"]}, {"name": ["Ada"], "type": ["x"], "brand": ["y"]}):
        assert [item["type"] for item in read_reply(reply)[0]] == list(reply)


def test_the_text_shows_which_side_of_a_mapping_are_the_types():
    for reply in ('{"person": "Ada"}', '{"Ada": "person"}'):
        assert counts(scored(reply, map_type="person=PER")) == (1, 0, 1)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ('[{"text": "Ada", "type": "PER"}, {"te', "cut off"),
        ('```json\n[["Ada", "PER"]', "cut off"),
        ("<PER>Ada</PER> left Os", "cut off"),
        ("<PER>Ada</PER> left <LOC>Oslo for <URL>", "never closed"),
        ("<PER>Ada</PER> went to <LO", "never closed"),
        (f"<think>{BY_TYPE}", "cut off"),
        ({"choices": [{"message": {"content": BY_TYPE}, "finish_reason": "length"}]}, "cut off"),
        ({"status_code": 500, "body": {"error": {}}}, "request failed"),
        ('{PER: ["Ada"]}', "not valid JSON"),
        ("['Ada' 'Oslo']", "not valid JSON"),
        ("[__import__('os')]", "no JSON"),
        (f'{BY_TYPE} or {{"PER": ["Oslo"]}}', "several answers"),
        ('[{"text": "Ada", "type": "PER"}, true]', "names no entities"),
        ('{"error": "no"}', "names no entities"),
        ('[["Ada", "B-PER"]]', "tags in place"),
        ('[["\\ud83d", "PER"]]', "surrogate"),
        ("None.", "no JSON"),
        ("- [ ] Ada is a person", "no JSON"),
        ('{"text": ["Ada", "Oslo"], "type": ["PER"]}', "differ in length"),
        ("- PER: Ada\n- LOC: Oslo\n- ORG: []", "not JSON"),
        ("**PER**: [Ada]\n**ORG**: []", "not JSON"),
        ('{"choices": [{"message": {"content": "[]"}, "finish_reason": "length"}]}', "cut off"),
        ("", "no JSON"),
        (None, "there is none"),
        ("PER:\n  - Ada\nLOC: []", "not JSON"),
        ("entities=[Entity(text='Ada', type='PER', aliases=[])]", "not JSON"),
        ({"generation": BY_TYPE, "stop_reason": "stop"}, "unknown object"),
        ({"results": [{"outputText": "<PER>Ada</PER> left"}]}, "unknown object"),
        ({"text": ["[]"]}, "unknown object"),
        ("Error code: 529 - {'type': 'error', 'error': {'type': 'overloaded_error'}}", "request failed"),
        ({"object": "error", "message": "too long", "code": 400}, "request failed"),
        ({"promptFeedback": {"blockReason": "SAFETY"}}, "request failed"),
        ({"message": "Too many requests"}, "names no entities"),
        ({"PER": [{"who": "Ada", "type": "poet"}]}, "without a text"),
        ("<entity><text>Ada</text><type>PER</type></entity>", "XML"),
        ({"generations": [[{"text": BY_TYPE, "type": "Generation"}]]}, "unknown object"),
    ],
    ids=range(36),
)
def test_a_failed_reply_predicts_nothing_and_is_counted(reply, reason):
    report = scored(reply)
    assert (counts(report), report.replies.failed) == ((0, 0, 2), 1)
    assert reason in report.notices[0].places[0]
    assert "Replies that failed: 1 of 1." in str(report)


@pytest.mark.parametrize(
    "reply",
    [
        *("[]", "{}", '{"entities": []}', '{"PER": []}', f" {TEXT}\n"),
        *("PER: []\nLOC: []", "Reasoning: no names\nFinal answer: []", "No entities found: []"),
    ],
)
def test_a_reply_that_found_nothing_has_not_failed(reply):
    assert (counts(scored(reply)), notices(scored(reply))) == ((0, 0, 2), {})


@pytest.mark.parametrize(
    "piece", ["[", '["', "{", "<A>", "[]", "```", '{"a":', "<A>x", "'", "a: [] ", "a:  "]
)
def test_hostile_replies_name_nothing(piece):
    assert read_reply(piece * 50_000 + "</A>" * 50_000)[0] == []


def test_a_corpus_keeps_its_replies():
    run = nereval.read([{"id": "a", "reply": "Ada left <X>Ada</X>"}], field="response=reply")
    assert counts(nereval.score([{"id": "a", "text": "Ada left Ada", "spans": [[9, 12, "X"]]}], run)) == (
        1,
        0,
        0,
    )


def test_replies_in_memory_and_in_a_table(write):
    for run in ([BY_TYPE], {"a": BY_TYPE}):
        assert counts(nereval.score(GOLD, run, pred_field="response=.")) == (2, 0, 0)
    table = write("f", 'id,output\na,"{""PER"":\n [""Ada""]}"\n')
    with pytest.raises(InputError, match=r'pred_field={"response": "output"'):
        nereval.score(GOLD, table)
    assert counts(nereval.score(GOLD, table, pred_field="response=output")) == (1, 0, 1)


def test_one_line_whose_reply_has_lists_inside(write):
    run = write("f", [{"id": "a", "reply": [{"text": "Ada", "type": "PER", "mentions": ["she"]}]}])
    assert counts(nereval.score(GOLD, run, pred_field="response=reply")) == (1, 0, 1)


def test_an_answer_in_an_unknown_object_can_be_named():
    run = [{"id": "a", "reply": {"generation": BY_TYPE}}]
    assert counts(nereval.score(GOLD, run, pred_field="response=reply.generation")) == (2, 0, 0)


def test_code_may_be_an_entity():
    reply = [{"text": text, "type": "CODE"} for text in ("[]", "<b>x</b>")]
    assert [item["text"] for item in read_reply(reply)[0]] == ["[]", "<b>x</b>"]


def test_two_samples_are_not_one_reply():
    with pytest.raises(InputError, match="second reply"):
        nereval.score(GOLD, [{"id": "a", "reply": "[]"}] * 2, pred_field="response=reply")


def test_the_order_of_a_batch(write):
    def line(docid, content):
        body = {"choices": [{"message": {"role": "assistant", "content": content}}]}
        return {"custom_id": docid, "response": {"status_code": 200, "body": body}, "error": None}

    gold = [{"text": "Ada", "spans": [[0, 3, "PER"]]}, {"text": "no", "spans": []}]
    run = write("f", [line("request-10", "[]"), line("request-9", '{"PER": ["Ada"]}')])
    assert counts(nereval.score(gold, run)) == (1, 0, 0)
    with pytest.raises(InputError, match="any order"):
        nereval.score(gold, write("f", [line("x", "[]"), line("y", "[]")]))


def test_word_pieces():
    labels = [(1, "B-PER"), (2, "I-PER"), (3, "B-PER"), (5, "I-PER"), (6, "I-LOC"), (7, "O")]
    pieces = [{"entity": tag, "index": n, "start": n, "end": n + 1, "score": n / 10} for n, tag in labels]
    corpus = nereval.read([pieces])
    assert extents(corpus) == [(1, 3, "PER"), (3, 4, "PER"), (5, 6, "PER"), (6, 7, "LOC")]
    assert corpus.spans[0].score == pytest.approx(0.15)
    unnamed = [pieces[0] | {"entity": "LABEL_1"}]
    with pytest.raises(InputError, match="tag_names="):
        nereval.read([unnamed])
    assert extents(nereval.read(unnamed, tag_names="O,B-X")) == [(1, 2, "X")]


def test_the_real_pipeline_joins_as_we_do(data):
    runs = (nereval.read(data / "wnut17" / "bert" / f"{name}.jsonl") for name in ("none", "simple"))
    assert len({tuple(run.spans) for run in runs}) == 1


def test_occurrences_and_relocation():
    gold = [{"text": "Bo met Bob and Bo", "spans": [[0, 2, "X"], [15, 17, "X"]]}]
    named = [[["Bo", "X"]]]
    assert notices(nereval.score(gold, named)) == {"ambiguous-string": 1}
    report = nereval.score(gold, [[["Bo", "X"]] * 3], occurrences="all")
    assert (counts(report), "occurrences:all" in report.signature) == ((2, 0, 0), True)
    run = [
        [
            {"text": "Bo", "type": "X", "start": 9, "end": 11},
            {"text": "Cy", "type": "X", "start": 3, "end": 5},
        ]
    ]
    report = nereval.score(gold, run, relocate=True)
    assert (counts(report), notices(report)) == ((1, 1, 1), {"realigned": 1, "text-mismatch": 1})


@pytest.mark.parametrize(
    "reply",
    [
        "[Ada](PER) left [Os",
        '{"text": "Ada", "type": "PER"},',
        [{"role": "user", "content": BY_TYPE}],
        {"choices": [{"message": {"content": content}} for content in (BY_TYPE, "[]")]},
        {"choices": [{"message": {"role": "assistant"}}]},
    ],
    ids=range(5),
)
def test_what_is_not_one_whole_answer_fails(reply):
    report = scored(reply)
    assert (counts(report), report.replies.failed) == ((0, 0, 2), 1)


@pytest.mark.parametrize("kind", ["id", "text", "note"])
def test_a_usual_key_is_a_type_where_it_lists_strings(kind):
    reply = {"input": "x", "thoughts": ["hm"], kind: ["A1"], "name": ["Ada"]}
    assert [item["type"] for item in read_reply(reply)[0]] == [kind, "name"]
