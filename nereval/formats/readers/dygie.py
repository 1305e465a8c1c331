"""DyGIE's documents: tokens by sentence, and inclusive token offsets that run over the whole document."""

from collections.abc import Iterator
from itertools import accumulate, chain, pairwise
from typing import Any

from nereval.files import json_stream
from nereval.files.source import Source
from nereval.formats.records.rewritten import Rebuilt, read_rewritten
from nereval.formats.shared.decisions import ITSELF
from nereval.formats.shared.format import Batch, Format
from nereval.model.problems import InputError, brief
from nereval.model.values import to_whole
from nereval.options.settings import Reading

_OTHER_TASKS = ("relations", "clusters", "events")


def _is_nested(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, list) for item in value)


def sniff(source: Source, reading: Reading) -> bool:
    first = next(iter(json_stream.first_records(source)), None)
    if not isinstance(first, dict) or not _is_nested(first.get("sentences")):
        return False
    return any(
        _is_nested(first.get(key)) and all(map(_is_nested, first[key])) for key in ("ner", "predicted_ner")
    )


def read(source: Source, reading: Reading) -> Iterator[Batch]:
    renamed = {"sentences": "tokens", "doc_key": "docid", "ner": "spans"}
    origins = dict.fromkeys(("start", "end", "type", "score"), ITSELF)
    rebuilt = Rebuilt(_flattened, origins, obstacle="the tokens of a document's sentences are joined")
    return read_rewritten(json_stream.records(source), reading, renamed, rebuilt)


def _flattened(record: dict[str, Any], left_out: list[str]) -> dict[str, Any]:
    sentences = record.get("sentences")
    if not _is_nested(sentences):
        raise InputError(
            "the record has no sentences.", "Give each document a list of tokens for each sentence."
        )
    edges = list(pairwise(accumulate(map(len, record["sentences"]), initial=0)))
    flat: dict[str, Any] = {"sentences": list(chain(*record["sentences"]))}
    for key, value in record.items():
        if key.removeprefix("predicted_") in _OTHER_TASKS:
            if _is_nested(value) and any(value):
                left_out.append("Relations, coreference and events were left out.")
        elif key.endswith("ner") and value is not None:
            flat[key] = _spans(key, value, edges)
        elif key != "sentences":
            flat[key] = value
    return flat


def _spans(key: str, by_sentence: Any, edges: list[tuple[int, int]]) -> list[dict[str, Any]]:
    if not _is_nested(by_sentence) or len(by_sentence) != len(edges):
        raise InputError(
            f"{brief(key)} does not have a list for each sentence.", "Give one without entities []."
        )
    spans = []
    for items, (first, last) in zip(by_sentence, edges, strict=True):
        for item in items:
            if not isinstance(item, list) or len(item) < 3:
                raise InputError(f"{brief(item)} is not a span.", "Write [start, end, type].")
            start, end, kind, *scores = item
            if not first <= to_whole(start, "start") < last:
                raise InputError(
                    f"{brief(item)} starts outside its sentence, which has the tokens {first} to {last - 1}.",
                    "Count the offsets over the whole document, as DyGIE does.",
                )
            # A prediction ends with its logit and its probability.
            spans.append({"start": start, "end": end, "type": kind, "score": scores[-1] if scores else None})
    return spans


FORMAT = Format("dygie", sniff, read, unit="token", inclusive=True)
