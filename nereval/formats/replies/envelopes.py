"""The text inside what an API returns."""

from collections.abc import Mapping
from typing import Any

import orjson

from nereval.formats.replies.values import UnparsedError
from nereval.formats.shared.dotted_paths import follow
from nereval.formats.shared.vocabulary import ON_SPAN

_CUT_OFF = {
    "finish_reason": "length",
    "stop_reason": "max_tokens",
    "done_reason": "length",
    "status": "incomplete",
    "finishReason": "MAX_TOKENS",
    "stopReason": "max_tokens",
}
_MARKS = ("status_code", "choices", "finish_reason", "generated_text", "done_reason")
"""Keys that only an API's own objects have."""
_INNER = (
    *("body", "choices", "candidates", "message", "tool_calls", "content", "parts", "output"),
    *("generated_text", "response", "text", "refusal"),
)
_ASKERS = ("user", "system", "developer", "human", "tool")
_TEXT_BLOCKS = ("text", "output_text", "Generation", "ChatGeneration")
_CALL_BLOCKS = ("tool_use", "tool_call", "function", "function_call")
_CALL_KEYS = ("function", "functionCall", "toolUse")
_ARGUMENTS = ("arguments", "parameters", "args", "input")


def _is_envelope(value: Any) -> bool:
    return isinstance(value, Mapping) and (_has_api_key(value) or _names_its_kind(value) or _wraps(value))


def _has_api_key(value: Mapping[str, Any]) -> bool:
    if value.keys() & {"choices", "tool_calls"} or isinstance(value.get("generated_text"), list):
        return True
    return _is_message(value) or any(isinstance(value.get(key), str | int | float) for key in _MARKS)


def _is_message(value: Mapping[str, Any]) -> bool:
    """An entity, too, may have a role."""
    if not isinstance(role := value.get("role"), str):
        return False
    is_speaker = role.lower() in (*_ASKERS, "assistant", "model") and value.keys().isdisjoint(ON_SPAN["type"])
    return is_speaker or not value.keys().isdisjoint(("content", "parts"))


def _names_its_kind(value: Mapping[str, Any]) -> bool:
    """A result of a batch, a response, or one of LangChain's messages."""
    if value.get("type") in ("ai", "human") and "content" in value:
        return True
    return value.get("type") in ("succeeded", "errored") or value.get("object") == "response"


def _wraps(value: Mapping[str, Any]) -> bool:
    """Whether it holds a message, a response's output, or Gemini's candidates or parts."""
    message, output = value.get("message"), value.get("output")
    if isinstance(message, Mapping) and message.keys() & {"content", "role"}:
        return True
    if _is_envelope(output) or (isinstance(output, list) and any(map(_is_envelope, output))):
        return True
    if value.keys() == {"parts"}:
        return isinstance(follow(value, ("parts", 0)), Mapping)
    return any(follow(value, path) for path in (("candidates", 0, "content"), ("content", "parts")))


def _is_block(value: Any) -> bool:
    """A part of a message. An entity, too, has a type and a text, but its text holds no answer."""
    if not isinstance(value, Mapping):
        return False
    has_answer = any(mark in str(value.get("text")) for mark in "{[<")
    is_message = value.get("type") == "message" and _is_message(value)
    return (value.get("type") in _TEXT_BLOCKS and has_answer) or is_message or _is_call(value)


def _is_error(value: Any) -> bool:
    """Whether a value is what an API returns in place of an answer."""
    if not isinstance(value, Mapping):
        return False
    says_so = "error" in (value.get("type"), value.get("object")) and value.keys() & {"error", "message"}
    return bool(
        says_so or follow(value, ("error", "message")) or follow(value, ("promptFeedback", "blockReason"))
    )


def _is_call(value: Any) -> bool:
    """Whether a value is a call of a tool. An entity, too, has a name, but a type of its own."""
    if (arguments := _arguments(value)) is None:
        return False
    if kind := next(filter(None, map(value.get, ON_SPAN["type"])), None):
        return kind in _CALL_BLOCKS
    is_named = isinstance(value.get("name"), str) or not value.keys().isdisjoint(_CALL_KEYS)
    return is_named and str(arguments).lstrip().startswith(("{", "["))


def _arguments(call: Any) -> Any:
    """What a model passed to a tool, in any API's words. None if this is no call."""
    if not isinstance(call, Mapping):
        return None
    call = next((call[key] for key in _CALL_KEYS if key in call), call)
    if not (isinstance(call, Mapping) and call.keys() & {"name", "arguments", "input"}):
        return None
    return next((call[key] for key in _ARGUMENTS if key in call), None)


def _in_blocks(blocks: list[Any]) -> Any:
    """The input of every tool that was called, or else the last text, which follows any reasoning."""
    if calls := [found for block in blocks if (found := _arguments(block)) is not None]:
        return "\n".join(c if isinstance(c, str) else orjson.dumps(c, default=str).decode() for c in calls)
    objects = (block for block in reversed(blocks) if isinstance(block, Mapping))
    answers = (content_of(block) if _is_envelope(block) else block.get("text") for block in objects)
    return next((answer for answer in answers if answer is not None), blocks)


def _in_envelopes(envelopes: list[Any]) -> Any:
    """The model's last turn in a conversation, or the answer that all of its samples gave."""
    if "role" in envelopes[-1] or envelopes[-1].get("type") in ("ai", "human"):
        turns = [turn for turn in envelopes if turn.get("role", turn.get("type")) not in _ASKERS]
        return content_of(turns[-1]) if turns else None
    first, *others = map(content_of, envelopes)
    if any(other != first for other in others):
        raise UnparsedError("several answers that differ")
    return first


def content_of(value: Any) -> Any:
    """The answer in a chat completion, a list of messages or a pipeline's output.

    Anything else is its own.
    """
    if _is_error(value):
        raise UnparsedError("the request failed")
    if isinstance(value, Mapping) and value.keys() >= {"raw", "parsed", "parsing_error"}:
        return content_of(value["raw"]) if value["parsed"] is None else value["parsed"]
    if isinstance(value, list) and value and all(map(_is_envelope, value)):
        return _in_envelopes(value)
    if isinstance(value, list) and any(map(_is_block, value)):
        return _in_blocks(value)
    if not _is_envelope(value):
        return _in_blocks([value]) if _is_block(value) else value
    if any(value.get(key) == reason for key, reason in _CUT_OFF.items()):
        raise UnparsedError("cut off")
    inner = next(filter(None, map(value.get, _INNER)), None)
    if inner is None or value.get("status_code", 200) not in (200, "200"):
        raise UnparsedError("the request failed")
    if isinstance(inner, list) and not all(map(_is_envelope, inner)):
        inner = _in_blocks(inner)
    return content_of(
        inner.get("content") if isinstance(inner, Mapping) and inner.keys() == {"content"} else inner
    )
