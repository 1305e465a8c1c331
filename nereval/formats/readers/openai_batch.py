"""The output of OpenAI's and Anthropic's batch APIs: a reply a line, under the request's `custom_id`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from nereval.files import json_stream
from nereval.files.source import Parsed, Source
from nereval.formats.records.reader import read_records
from nereval.formats.shared.format import Batch, Format
from nereval.model.columns import take
from nereval.model.values import natural
from nereval.options.settings import Reading

_KEYS = ("response", "result")


def sniff(source: Source, reading: Reading) -> bool:
    first = next(iter(json_stream.first_records(source)), None)
    if not isinstance(first, dict) or "custom_id" not in first:
        return False
    is_failure = "error" in first and "response" in first
    return is_failure or any(
        isinstance(first.get(key), dict) and first[key].keys() & {"body", "message", "error"} for key in _KEYS
    )


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    """The API returns the lines in any order. Ids that count, as `request-1` does, give the order back."""
    batches = list(json_stream.records(source))
    yield from (Batch.of(parsed) for parsed in batches)
    lines = [line for parsed in batches for line in parsed.lines]
    records = [record for parsed in batches for record in parsed.records]
    ids = [str(record.get("custom_id")) if isinstance(record, dict) else "" for record in records]
    is_counted = _count_up(ids)
    if is_counted:
        order = sorted(range(len(ids)), key=lambda row: natural(ids[row]))
        lines, records = take(lines, order), take(records, order)
    yield from read_records([Parsed(lines, records)], _with_its_keys(reading, records))
    yield Batch(unordered=not is_counted)


def _with_its_keys(reading: Reading, records: list[Any]) -> Reading:
    """The options that name the id and the reply, unless the user has named them for this input."""
    first = records[0] if records and isinstance(records[0], dict) else {}
    fields = {"docid": "custom_id", "response": next((key for key in _KEYS if key in first), _KEYS[0])}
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
