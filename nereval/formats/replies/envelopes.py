"""The model's answer inside what an API returns. What is known as an API's is never read as entities."""

from collections.abc import Mapping, Sequence
from typing import Any

from nereval.formats.replies.blocks import arguments_in, is_block, since_the_last_result, text_in
from nereval.formats.replies.stop_reasons import require_complete
from nereval.formats.replies.values import UnparsedError, with_snake_keys
from nereval.formats.shared.dotted_paths import follow
from nereval.formats.shared.vocabulary import ON_SPAN

Envelope = Mapping[str, Any]
"""An API's object, with its keys in snake case."""

_MARKS = ("status_code", "finish_reason", "generated_text", "done_reason")
"""Keys that only an API's own objects have, with a string or a number."""
_SAMPLES = ("choices", "candidates")
_INNER = ("body", "message", "content", "parts", "output", "generated_text", "response")
_ASKERS = ("user", "system", "developer", "human", "tool", "function")
_LANGCHAIN_TURNS = ("ai", "human")
_FAILED = "the request failed"


def content_of(value: Any) -> Any:
    """The answer in a completion, a conversation, a message's blocks or a pipeline's output.

    Anything else is its own. An API's object without a complete answer raises `UnparsedError`.
    """
    if isinstance(value, list):
        return _in_list(value)
    if not isinstance(value, Mapping):
        return value
    envelope = with_snake_keys(value)
    if _is_error(envelope):
        raise UnparsedError(_FAILED)
    if envelope.keys() >= {"raw", "parsed", "parsing_error"}:
        return _in_structured_output(envelope)
    if _is_envelope(envelope):
        return _in_envelope(envelope)
    return _in_blocks([value]) if is_block(value) else value


# What is an API's


def _is_error(value: Envelope) -> bool:
    """Whether a value is what an API returns in place of an answer."""
    if "error" in (value.get("type"), value.get("object")) and value.keys() & {"error", "message"}:
        return True
    if len(value) == 1 and value.get("type") in ("expired", "canceled", "cancelled"):
        return True
    feedback = value.get("prompt_feedback")
    is_blocked = isinstance(feedback, Mapping) and with_snake_keys(feedback).get("block_reason")
    return bool(is_blocked or follow(value, ("error", "message")))


def _is_an_envelope(value: Any) -> bool:
    return isinstance(value, Mapping) and _is_envelope(with_snake_keys(value))


def _is_envelope(value: Envelope) -> bool:
    return _has_api_key(value) or _is_message(value) or _names_its_kind(value) or _wraps(value)


def _has_api_key(value: Envelope) -> bool:
    if value.keys() & {"choices", "tool_calls", "usage_metadata", "prompt_feedback"}:
        return True
    if isinstance(value.get("generated_text"), list):
        return True
    return any(isinstance(value.get(key), str | int | float) for key in _MARKS)


def _is_message(value: Envelope) -> bool:
    """An entity, too, may have a role."""
    role = value.get("role")
    if not isinstance(role, str):
        return False
    is_speaker = role.lower() in (*_ASKERS, "assistant", "model") and value.keys().isdisjoint(ON_SPAN["type"])
    return is_speaker or "content" in value or "parts" in value


def _names_its_kind(value: Envelope) -> bool:
    """A result of a batch, a response, or one of LangChain's messages."""
    if value.get("type") in _LANGCHAIN_TURNS and "content" in value:
        return True
    return value.get("type") in ("succeeded", "errored") or value.get("object") == "response"


def _wraps(value: Envelope) -> bool:
    """Whether it holds a message, a response's output, or Gemini's candidates or parts."""
    message, output, content = value.get("message"), value.get("output"), value.get("content")
    if isinstance(message, Mapping) and message.keys() & {"content", "role"}:
        return True
    if isinstance(content, Mapping) and "parts" in content:
        return True
    if _is_an_envelope(output) or (isinstance(output, list) and any(map(_is_an_envelope, output))):
        return True
    if value.keys() == {"parts"}:
        return isinstance(follow(value, ("parts", 0)), Mapping)
    candidate = follow(value, ("candidates", 0))
    return isinstance(candidate, Mapping) and ("content" in candidate or _is_an_envelope(candidate))


# Where its answer is


def _in_envelope(envelope: Envelope) -> Any:
    if envelope.get("status_code", 200) not in (200, "200") or envelope.get("type") == "errored":
        raise UnparsedError(_FAILED)
    require_complete(envelope)
    if envelope.get("refusal"):
        raise UnparsedError("the model refused")
    for key in _SAMPLES:
        if isinstance(envelope.get(key), list) and envelope[key]:
            return _in_samples(envelope[key])
    if arguments := arguments_in(_calls_of(envelope)):
        return arguments
    for key in _INNER:
        if envelope.get(key):
            return _in_part(key, envelope[key])
    # A response's `text` is an object of its settings.
    if envelope.get("text") and isinstance(envelope["text"], str):
        return envelope["text"]
    raise UnparsedError("the API's answer has no text")


def _calls_of(message: Envelope) -> list[Any]:
    """The calls of tools that stand beside a message's content."""
    calls = message.get("tool_calls")
    older_call = {"function": message.get("function_call")}
    return [*calls, older_call] if isinstance(calls, list) else [older_call]


def _in_part(key: str, part: Any) -> Any:
    """The answer in one of an envelope's values. An object that is no API's is an answer that was parsed."""
    if isinstance(part, list):
        return _in_turns(part) if all(map(_is_an_envelope, part)) else _in_blocks(part)
    if isinstance(part, Mapping) and (key == "message" or "parts" in part or part.keys() == {"content"}):
        return _in_envelope(with_snake_keys(part))
    return content_of(part)


def _in_structured_output(envelope: Envelope) -> Any:
    """LangChain keeps the message beside what it parsed of it."""
    if envelope["parsed"] is None:
        return content_of(envelope["raw"])
    if isinstance(envelope["raw"], Mapping):
        require_complete(with_snake_keys(envelope["raw"]))
    return envelope["parsed"]


def _in_list(items: list[Any]) -> Any:
    if items and all(map(_is_an_envelope, items)):
        return _in_turns(items)
    if any(is_block(item) or _is_message_item(item) for item in items):
        return _in_blocks(items)
    return items


def _is_message_item(item: Any) -> bool:
    """A message among the items of a response's output."""
    return isinstance(item, Mapping) and item.get("type") == "message" and _is_message(item)


def _in_turns(envelopes: Sequence[Mapping[Any, Any]]) -> Any:
    """The model's last turn in a conversation. Envelopes that are no turns are samples."""
    last = envelopes[-1]
    if "role" not in last and last.get("type") not in _LANGCHAIN_TURNS:
        return _in_samples(envelopes)
    if last.get("role", last.get("type")) in ("user", "human") and not _gives_a_result(last):
        raise UnparsedError("the conversation ends without an answer")
    turns = [turn for turn in envelopes if turn.get("role", turn.get("type")) not in _ASKERS]
    return content_of(turns[-1]) if turns else None


def _gives_a_result(turn: Mapping[Any, Any]) -> bool:
    """Anthropic and Gemini send a tool's result as the user's turn. The call before it is the answer."""
    parts = turn.get("content") or turn.get("parts")
    if not isinstance(parts, list):
        return False
    blocks = [with_snake_keys(part) for part in parts if isinstance(part, Mapping)]
    return any(
        one.get("type") == "tool_result" or one.keys() & {"tool_result", "function_response"}
        for one in blocks
    )


def _in_samples(samples: Sequence[Any]) -> Any:
    """The answer that all of a request's samples gave."""
    first, *others = (
        _in_envelope(with_snake_keys(one)) if isinstance(one, Mapping) else one for one in samples
    )
    if any(other != first for other in others):
        raise UnparsedError("several answers that differ")
    return first


def _in_blocks(blocks: Sequence[Any]) -> Any:
    """The arguments of the caller's own tools, or else the last message's text."""
    blocks = since_the_last_result(blocks)
    if arguments := arguments_in(blocks):
        return arguments
    messages = [block for block in blocks if isinstance(block, Mapping) and _is_message(block)]
    return _in_turns(messages) if messages else text_in(blocks)
