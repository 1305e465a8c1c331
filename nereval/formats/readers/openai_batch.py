"""The output of OpenAI's and Anthropic's batch APIs: a reply a line, under the request's `custom_id`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from nereval.files import json_stream
from nereval.files.source import Parsed, Source
from nereval.formats.records.reader import read_records
from nereval.formats.shared.format import Batch, Format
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
    rows = [row for parsed in batches for row in zip(parsed.lines, parsed.records, strict=True)]
    ids = [str(record.get("custom_id")) if isinstance(record, dict) else "" for _, record in rows]
    is_counted = _count_up(ids)
    if is_counted:
        rows = [row for _, row in sorted(zip(ids, rows, strict=True), key=lambda pair: natural(pair[0]))]
    key = next(
        (key for key in _KEYS if rows and isinstance(rows[0][1], dict) and key in rows[0][1]), _KEYS[0]
    )
    fields = {"docid": "custom_id", "response": key}
    own = replace(
        reading,
        fields=fields | {n: reading.fields[n] for n in reading.own_fields},
        own_fields=reading.own_fields | fields.keys(),
    )
    yield from read_records([Parsed([line for line, _ in rows], [record for _, record in rows])], own)
    yield Batch(unordered=not is_counted)


def _count_up(ids: list[str]) -> bool:
    """Whether the ids differ only in a number, which has no gaps."""
    parts = [re.fullmatch(r"(?P<name>\D*)(?P<number>[0-9]{1,9})", one) for one in ids]
    numbers = sorted(int(part["number"]) for part in parts if part)
    is_one_name = len({part and part["name"] for part in parts}) == 1
    return is_one_name and bool(numbers) and numbers == list(range(numbers[0], numbers[0] + len(ids)))


FORMAT = Format("openai-batch", sniff, read)
