"""Whether an API says that its answer is complete."""

from collections.abc import Mapping
from typing import Any

from nereval.formats.replies.values import UnparsedError, with_snake_keys
from nereval.formats.shared.vocabulary import snake_case
from nereval.model.problems import brief

STOP_KEYS = ("finish_reason", "stop_reason", "done_reason")
_NORMAL_ENDS = frozenset(
    (
        *("stop", "tool_calls", "function_call"),  # OpenAI; Gemini and Ollama have the first
        *("end_turn", "stop_sequence", "tool_use"),  # Anthropic and Bedrock
        *("eos", "eos_token", "complete", "tool_call"),  # other servers of the same interfaces
        "1",  # Gemini's STOP as a number
    )
)
_CUT_OFF = frozenset(("length", "max_tokens", "model_length", "model_context_window_exceeded", "incomplete"))
_UNFINISHED = frozenset(("incomplete", "failed", "in_progress", "cancelled", "queued"))
"""The statuses of OpenAI's responses and their items, other than `completed`."""
_DETAILS = ("response_metadata", "generation_info", "details")
"""Where LangChain and Hugging Face's server keep the stop reason."""


def require_complete(envelope: Mapping[str, Any]) -> None:
    """Fail an answer that states any end but a normal one. The keys are in snake case."""
    reason = _stated_reason(envelope)
    if reason is not None and reason not in _NORMAL_ENDS:
        raise _stopped(reason)
    status = envelope.get("status")
    if isinstance(status, str) and status in _UNFINISHED:
        raise _stopped(status)
    if envelope.get("done") is False:
        raise _stopped("incomplete")
    for key in _DETAILS:
        if isinstance(envelope.get(key), Mapping):
            require_complete(with_snake_keys(envelope[key]))


def is_an_early_stop(reason: object) -> bool:
    """Whether a stop reason that was logged beside a reply is a word, and none of the normal ends."""
    return isinstance(reason, str) and reason[:1].isalpha() and _name_of(reason) not in _NORMAL_ENDS


def _stated_reason(envelope: Mapping[str, Any]) -> str | None:
    """A null reason says that the model has not stopped yet."""
    # Beside a finish reason, vLLM's `stop_reason` is the string or token at which the model stopped.
    for key in ("finish_reason", "stop_reason"):
        if key in envelope:
            return "null" if envelope[key] is None else _name_of(envelope[key])
    return _name_of(envelope["done_reason"]) if envelope.get("done_reason") else None


def _name_of(reason: object) -> str:
    """`stop` for `STOP`, and for `FinishReason.STOP`, as Python prints it."""
    return snake_case(str(reason).removesuffix(".0").rpartition(".")[2])


def _stopped(reason: str) -> UnparsedError:
    return UnparsedError("cut off" if reason in _CUT_OFF else f"its stop reason is {brief(reason, 40)}")
