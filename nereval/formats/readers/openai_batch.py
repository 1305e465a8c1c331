"""The output of OpenAI's, Anthropic's and Gemini's batch APIs: a reply a line, with its request's id."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from nereval.files import json_stream
from nereval.files.source import Parsed, Source
from nereval.formats.records.reader import read_records
from nereval.formats.replies.values import with_snake_keys
from nereval.formats.shared.format import Batch, Format
from nereval.model.columns import take
from nereval.model.values import natural
from nereval.options.settings import Reading

_KEYS = ("response", "result")
_NO_MESSAGE = ("expired", "canceled")
"""The types of Anthropic's results that have neither a message nor an error."""
_GEMINI_KEYS = frozenset(("key", "response", "error", "status", "request", "processed_time"))
_IN_GEMINIS_RESPONSE = frozenset(("candidates", "prompt_feedback", "usage_metadata"))


def sniff(source: Source, reading: Reading) -> bool:
    first = next(iter(json_stream.first_records(source)), None)
    if not isinstance(first, dict):
        return False
    return _has_a_result(first) if "custom_id" in first else _is_geminis(first)


def _has_a_result(line: dict[str, Any]) -> bool:
    if "error" in line and "response" in line:
        return True
    results = [line[key] for key in _KEYS if isinstance(line.get(key), dict)]
    return any(one.keys() & {"body", "message", "error"} or one.get("type") in _NO_MESSAGE for one in results)


def _is_geminis(line: dict[str, Any]) -> bool:
    if "key" not in line:
        return False
    response = line.get("response")
    if isinstance(response, dict) and not _IN_GEMINIS_RESPONSE.isdisjoint(with_snake_keys(response)):
        return True
    has_failed = isinstance(line.get("error"), dict) or bool(line.get("status"))
    return has_failed and not response and line.keys() <= _GEMINI_KEYS


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    """The API returns the lines in any order. Ids that count, as `request-1` does, give the order back."""
    batches = list(json_stream.records(source))
    yield from (Batch.of(parsed) for parsed in batches)
    lines = [line for parsed in batches for line in parsed.lines]
    records = [_without_empty_response(record) for parsed in batches for record in parsed.records]
    id_key = "key" if records and isinstance(records[0], dict) and _is_geminis(records[0]) else "custom_id"
    ids = [str(record.get(id_key)) if isinstance(record, dict) else "" for record in records]
    is_counted = _count_up(ids)
    if is_counted:
        order = sorted(range(len(ids)), key=lambda row: natural(ids[row]))
        lines, records = take(lines, order), take(records, order)
    for batch in read_records([Parsed(lines, records)], _with_its_keys(reading, id_key, records)):
        # A request that failed is named once here, as a reply that failed.
        batch.notices = [found for found in batch.notices if found.code != "failed-request"]
        yield batch
    yield Batch(unordered=not is_counted)


def _without_empty_response(record: Any) -> Any:
    """Vertex writes `{}` for a request that failed. As a reply, that would be one that found nothing."""
    return (
        record | {"response": None} if isinstance(record, dict) and record.get("response") == {} else record
    )


def _with_its_keys(reading: Reading, id_key: str, records: list[Any]) -> Reading:
    """The options that name the id and the reply, unless the user has named them for this input."""
    first = records[0] if records and isinstance(records[0], dict) else {}
    fields = {"docid": id_key, "response": next((key for key in _KEYS if key in first), _KEYS[0])}
    own = {name: reading.fields[name] for name in reading.own_fields}
    return replace(reading, fields=fields | own, own_fields=reading.own_fields | fields.keys())


def _count_up(ids: list[str]) -> bool:
    """Whether the ids differ only in a number, which has no gaps."""
    parts = [found for one in ids if (found := re.fullmatch(r"(?P<name>\D*)(?P<number>[0-9]{1,9})", one))]
    if len(parts) < len(ids) or len({part["name"] for part in parts}) != 1:
        return False
    numbers = sorted(int(part["number"]) for part in parts)
    return numbers == list(range(numbers[0], numbers[0] + len(ids)))


FORMAT = Format("openai-batch", sniff, read)
