"""The answers of OpenAI's, Anthropic's and Google's APIs, in the shapes that their SDKs' types give."""

import json

import pytest

import nereval
from tests.helpers import counts, notices

GOLD = [{"id": "a", "text": "Ada left Oslo", "spans": [[0, 3, "PER"], [9, 13, "LOC"]]}]
FOUND = {"PER": ["Ada"], "LOC": ["Oslo"]}
ANSWER = json.dumps(FOUND)
WRONG = '{"ORG": ["left"]}'


def chat(reason="stop", choice=None, **message):
    nothing = {"content": None, "refusal": None, "function_call": None, "tool_calls": None, "annotations": []}
    message = {"role": "assistant", **nothing, **message}
    return {
        "object": "chat.completion",
        "choices": [{"finish_reason": reason, "message": message, **(choice or {})}],
    }


def response(*output, status="completed"):
    return {
        "object": "response",
        "status": status,
        "error": None,
        "output": list(output),
        "text": {"format": {"type": "text"}},
    }


def said(*texts, status="completed"):
    blocks = [{"type": "output_text", "text": text, "annotations": []} for text in texts]
    return {"type": "message", "role": "assistant", "status": status, "content": blocks}


def claude(*blocks, reason="end_turn"):
    return {"type": "message", "role": "assistant", "content": list(blocks), "stop_reason": reason}


def text(words):
    return {"type": "text", "text": words}


def gemini(*parts, reason="STOP", key="finishReason"):
    return {
        "candidates": [{"content": {"role": "model", "parts": list(parts)}, key: reason}],
        "modelVersion": "m",
    }


def in_every_logged_form(reply):
    for logged in (reply, json.dumps(reply), repr(reply)):
        yield nereval.score(GOLD, [{"id": "a", "r": logged}], pred_field="response=r")


SEARCH = {"name": "search", "input": json.loads(WRONG)}
COMPLETE = [
    chat("function_call", function_call={"name": "f", "arguments": ANSWER}),
    chat(
        "tool_calls",
        content="Calling.",
        tool_calls=[{"type": "custom", "custom": {"name": "f", "input": ANSWER}}],
    ),
    chat(content=ANSWER, choice={"stop_reason": 128009}),
    {"object": "text_completion", "choices": [{"text": ANSWER, "finish_reason": "stop"}]},
    response(
        {"type": "reasoning", "summary": [], "content": [{"type": "reasoning_text", "text": WRONG}]},
        said(ANSWER),
    ),
    response(said(WRONG), {"type": "web_search_call", "status": "completed"}, said(ANSWER[:9], ANSWER[9:])),
    response({"type": "mcp_call", "name": "f", "arguments": WRONG}, said(ANSWER)),
    response(said("I will call it."), {"type": "custom_tool_call", "name": "f", "input": ANSWER}),
    response(
        {"type": "function_call", "name": "f", "arguments": WRONG},
        {"type": "function_call_output"},
        said(ANSWER),
    ),
    claude(text("<PER>Ada</PER> left "), text("<LOC>Oslo</LOC>"), reason="stop_sequence"),
    claude({"type": "thinking", "thinking": WRONG}, {"type": "server_tool_use", **SEARCH}, text(ANSWER)),
    claude(
        {"type": "mcp_tool_use", **SEARCH},
        {"type": "mcp_tool_result", "content": [text(WRONG)]},
        text(ANSWER),
    ),
    claude(text(WRONG), {"type": "tool_use", "name": "f", "input": FOUND}, reason="tool_use"),
    gemini({"text": WRONG, "thought": True}, {"text": ANSWER[:9]}, {"text": ANSWER[9:]}),
    gemini({"text": None, "function_call": {"name": "f", "args": FOUND}}, key="finish_reason"),
    gemini(
        {"tool_call": {"args": json.loads(WRONG)}, "function_call": None},
        {"text": ANSWER, "function_call": None},
    ),
    gemini({"text": ANSWER}, reason=1, key="finish_reason"),
    gemini({"text": ANSWER}, reason="FinishReason.STOP"),
    {"type": "ai", "content": [ANSWER], "response_metadata": {"stop_reason": "end_turn"}, "tool_calls": []},
    {"response": ANSWER, "done": True, "done_reason": "stop"},
    FOUND | {"CHOICES": [], "Role": []},
]
FAILED = [
    *(chat(reason, content=ANSWER) for reason in ("length", "content_filter", None)),
    chat(refusal=ANSWER),
    chat(content=""),
    {"object": "chat.completion", "choices": [], "model": "m"},
    *(
        response(said(ANSWER), status=status)
        for status in ("incomplete", "failed", "cancelled", "in_progress")
    ),
    response(said(ANSWER, status="incomplete")),
    response(),
    response({"type": "reasoning", "summary": [{"type": "summary_text", "text": ANSWER}]}),
    response(said() | {"content": [{"type": "refusal", "refusal": "No."}]}),
    [{"type": "refusal", "refusal": "No."}],
    *(
        claude(text(ANSWER), reason=reason)
        for reason in ("max_tokens", "refusal", "pause_turn", "model_context_window_exceeded")
    ),
    claude({"type": "server_tool_use", "name": "search", "input": FOUND}),
    claude(),
    *(
        gemini({"text": ANSWER}, reason=reason)
        for reason in ("MAX_TOKENS", "SAFETY", "RECITATION", "OTHER", 2)
    ),
    gemini({"text": ANSWER}, reason="MAX_TOKENS", key="finish_reason"),
    gemini({"text": ANSWER, "thought": True}),
    gemini(),
    {"candidates": [{"finishReason": "SAFETY", "index": 0}]},
    {"candidates": None, "prompt_feedback": {"block_reason": "SAFETY"}},
    {"usageMetadata": {"promptTokenCount": 9}, "modelVersion": "m"},
    {
        "output": {"message": {"role": "assistant", "content": [{"text": ANSWER}]}},
        "stopReason": "guardrail_intervened",
    },
    {"type": "ai", "content": ANSWER, "response_metadata": {"finish_reason": "length"}},
    {
        "raw": {"type": "ai", "content": "", "response_metadata": {"stop_reason": "max_tokens"}},
        "parsed": FOUND,
        "parsing_error": None,
    },
    {"response": ANSWER, "done": False, "done_reason": "stop"},
]


@pytest.mark.parametrize("reply", COMPLETE, ids=range(len(COMPLETE)))
def test_a_complete_answer_is_read(reply):
    for report in in_every_logged_form(reply):
        assert (counts(report), notices(report)) == ((2, 0, 0), {})


@pytest.mark.parametrize("reply", FAILED, ids=range(len(FAILED)))
def test_any_other_has_failed_and_none_of_it_is_an_entity(reply):
    for report in in_every_logged_form(reply):
        assert (counts(report), report.replies.failed) == ((0, 0, 2), 1)


@pytest.mark.parametrize(
    ("reply", "failed"),
    [
        ("I could not do that [ ] sorry", 1),
        ("I cannot help with [] or {} here.", 1),
        ("[ ] try again later", 1),
        ("Entities: [].", 0),
        ("[]\n\nThere are none.", 0),
        ("There are none.\n```json\n[ ]\n```", 0),
    ],
)
def test_empty_brackets_amid_prose_are_no_answer(reply, failed):
    assert nereval.score(GOLD, [{"id": "a", "r": reply}], pred_field="response=r").replies.failed == failed


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            {"custom_id": "b", "result": {"type": "expired"}},
            {"result": {"type": "succeeded", "message": claude(text(ANSWER))}},
        ),
        (
            {"custom_id": "b", "result": {"type": "canceled"}},
            {"result": {"type": "succeeded", "message": claude(text(ANSWER))}},
        ),
        ({"key": "b", "error": {"code": 429, "message": "quota"}}, {"response": gemini({"text": ANSWER})}),
        (
            {"key": "b", "status": "Bad Request", "response": {}},
            {"status": "", "response": gemini({"text": ANSWER})},
        ),
    ],
)
def test_a_batch_needs_no_flag_whichever_line_comes_first(write, first, second):
    gold = [*GOLD, {"id": "b", "text": "Bo", "spans": [[0, 2, "PER"]]}]
    second = {next(iter(first)): "a", **second}
    for lines in ([first, second], [second, first]):
        report = nereval.score(gold, write("f.jsonl", lines))
        assert (counts(report), notices(report)) == ((2, 0, 1), {"unparsed-response": 1})
