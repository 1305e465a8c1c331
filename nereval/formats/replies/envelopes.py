"""The text inside what an API returns."""

from collections.abc import Mapping
from typing import Any

from nereval.formats.records.layout import follow
from nereval.formats.replies.values import UnparsedError

_CUT_OFF = {
    "finish_reason": "length",
    "stop_reason": "max_tokens",
    "done_reason": "length",
    "status": "incomplete",
}
_MARKS = ("status_code", "choices", "finish_reason", "role", "generated_text", "done_reason")
"""Keys that only an API's own objects have."""
_INNER = (
    *(("body",), ("choices", 0), ("message",), ("tool_calls", 0, "function", "arguments")),
    *(("content",), ("output",), ("generated_text",), ("response",), ("text",), ("refusal",)),
)


def _is_envelope(value: Any) -> bool:
    if not isinstance(value, Mapping):
        return False
    if isinstance(value.get("generated_text"), list):
        return True
    is_result = value.get("type") in ("succeeded", "errored") or value.get("object") == "response"
    return (
        is_result
        or any(isinstance(value.get(key), str | int) for key in _MARKS)
        or bool(value.keys() & {"choices", "tool_calls"})
        or (isinstance(message := value.get("message"), Mapping) and "content" in message)
    )


def content_of(value: Any) -> Any:
    """The answer in a chat completion, a list of messages or a pipeline's output.

    Anything else is its own.
    """
    if isinstance(value, list) and value and all(map(_is_envelope, value)):
        return content_of(value[-1] if "role" in value[-1] else value[0])
    if not _is_envelope(value):
        return value
    if any(value.get(key) == reason for key, reason in _CUT_OFF.items()):
        raise UnparsedError("cut off")
    inner = next((found for path in _INNER if (found := follow(value, path))), None)
    if inner is None or value.get("status_code", 200) != 200:
        raise UnparsedError("the request failed")
    if isinstance(inner, list) and not all(map(_is_envelope, inner)):
        # The blocks of a message: its reasoning, and then its text or the input of a tool.
        blocks = [block for block in inner if isinstance(block, Mapping)]
        answers = [
            block.get("input", block if _is_envelope(block) else block.get("text")) for block in blocks
        ]
        inner = next((answer for answer in reversed(answers) if answer is not None), inner)
    return content_of(
        inner.get("content") if isinstance(inner, Mapping) and inner.keys() == {"content"} else inner
    )
