"""The parts of a message: text, calls of tools, thoughts and refusals."""

from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from nereval.formats.replies.stop_reasons import require_complete
from nereval.formats.replies.values import UnparsedError, with_snake_keys
from nereval.formats.shared.vocabulary import ON_SPAN

_TEXT_TYPES = ("text", "output_text", "Generation", "ChatGeneration")
_CALL_TYPES = ("tool_use", "tool_call", "function", "function_call", "custom", "custom_tool_call")
"""Calls of the caller's own tools. A server's own, such as a search, have other types."""
_RESULT_TYPES = ("tool_result", "function_call_output", "custom_tool_call_output")
_CALL_KEYS = ("function", "function_call", "tool_use", "custom")
_ARGUMENTS = ("arguments", "parameters", "args", "input")
_OWN_KEY_OF_TYPE = {
    "output_text": "text",
    "refusal": "refusal",
    "thinking": "thinking",
    "reasoning": "summary",
    "server_tool_use": "input",
}
"""The types that only a block has, each with a key that such a block has too."""


def is_block(value: Any) -> bool:
    """Whether a value that is in no message is a part of one. An entity, too, has a type and a text."""
    if not isinstance(value, Mapping):
        return False
    kind = value.get("type")
    if isinstance(kind, str) and _OWN_KEY_OF_TYPE.get(kind) in value:
        return True
    if kind in _TEXT_TYPES:
        return any(mark in str(value.get("text")) for mark in "{[<")
    arguments = own_arguments(value)
    if arguments is None:
        return False
    # An entity, too, has a name, but no JSON for its input.
    return kind is not None or str(arguments).lstrip().startswith(("{", "["))


def own_arguments(block: Any) -> Any:
    """What a model passed to one of the caller's tools, in any API's words. None if this is no such call."""
    if not isinstance(block, Mapping):
        return None
    outer = with_snake_keys(block)
    inner = next((outer[key] for key in _CALL_KEYS if isinstance(outer.get(key), Mapping)), None)
    call = outer if inner is None else inner
    kinds = [part[key] for part in (outer, call) for key in ON_SPAN["type"] if part.get(key)]
    if any(kind not in _CALL_TYPES for kind in kinds):
        return None
    if not kinds and inner is None and not isinstance(call.get("name"), str):
        return None
    return next((call[key] for key in _ARGUMENTS if call.get(key) is not None), None)


def since_the_last_result(blocks: Sequence[Any]) -> Sequence[Any]:
    """A call that a tool has answered was a step on the way, and is not the model's answer."""
    results = [at for at, block in enumerate(blocks) if _type_of(block) in _RESULT_TYPES]
    return blocks[results[-1] + 1 :] if results else blocks


def arguments_in(blocks: Sequence[Any]) -> str | None:
    """The arguments of every call of the caller's tools, a line each. None if there is no such call."""
    lines = []
    for block in blocks:
        arguments = own_arguments(block)
        if arguments is not None:
            require_complete(with_snake_keys(block))
            lines.append(
                arguments if isinstance(arguments, str) else orjson.dumps(arguments, default=str).decode()
            )
    return "\n".join(lines) if lines else None


def text_in(blocks: Sequence[Any]) -> str:
    """The text blocks, joined. Thoughts are left out, and a refusal fails the reply."""
    if any(_type_of(block) == "refusal" for block in blocks):
        raise UnparsedError("the model refused")
    texts = [text for text in map(_text_of, blocks) if text is not None]
    if not texts:
        raise UnparsedError("the API's answer has no text")
    return "".join(texts)


def _type_of(block: Any) -> Any:
    return block.get("type") if isinstance(block, Mapping) else None


def _text_of(block: Any) -> str | None:
    if isinstance(block, str):
        return block
    if (
        not isinstance(block, Mapping)
        or block.get("thought")
        or block.get("type") not in (None, *_TEXT_TYPES)
    ):
        return None
    text = block.get("text")
    return text if isinstance(text, str) else None
