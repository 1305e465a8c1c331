"""Which of a document record's lists holds its spans or its tags."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from nereval.formats.records.layout import ON_SPAN, SPAN_LISTS, TAG_LISTS, normal
from nereval.model.problems import InputError, brief
from nereval.tags import is_tag

_ALSO_CLASSES = frozenset(("label", "labels", "tags"))
ONLY_ANNOTATIONS = frozenset(SPAN_LISTS + TAG_LISTS) - _ALSO_CLASSES
"""Names that never hold a span's type or a document's class."""

_ASIDE = frozenset(("tokens", "sents", "sentences", "relations"))
_CHUNKS = frozenset(("NP", "VP", "PP", "ADVP", "ADJP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP"))
_OFFSETS = frozenset((*ON_SPAN["start"], "span"))


class Found(NamedTuple):
    """A list of annotations, and whether its key is one of the usual names."""

    key: str
    kind: Literal["spans", "tags"]
    value: Any
    known: bool


def are_chunks(labels: Iterable[str]) -> bool:
    """Whether tags are syntactic chunks, which never compete with entities."""
    kinds = {label[2:] for label in labels if label != "O"}
    return bool(kinds & {"NP", "VP", "PP"}) and kinds <= _CHUNKS


def is_list(value: object) -> bool:
    """Whether a value is a JSON array, or its like in memory."""
    return isinstance(value, list | tuple)


def is_number(value: object) -> bool:
    """Whether a value could be an offset, also one written as a string."""
    if isinstance(value, str):
        return value.strip().lstrip("-").replace(".", "", 1).isdecimal()
    return isinstance(value, int | float)


def holds_records(value: Any) -> bool:
    """Whether a list's items are objects or lists."""
    return bool(value) and not isinstance(value[0], str | int | float | None)


def is_annotation_list(name: str, value: Any) -> bool:
    """Whether a key and its value mark a record as a document, even one that also has a start and an end."""
    if name in _ALSO_CLASSES:
        return is_list(value) and (not value or holds_records(value))
    return name in ONLY_ANNOTATIONS and isinstance(value, list | tuple | dict)


def _holds_spans(value: Any) -> bool:
    if not holds_records(value):
        return False
    first = value[0]
    if isinstance(first, Mapping):
        names = set(map(normal, first))
        return bool(names & _OFFSETS or (names & {*ON_SPAN["text"]} and names & {*ON_SPAN["type"]}))
    return is_list(first) and len(first) > 2 and all(map(is_number, first[:2])) and not is_number(first[2])


def _holds_tags(value: Any) -> bool:
    return bool(value) and all(isinstance(item, str) and is_tag(item.strip()) for item in value)


def _kind(name: str, value: Any, length: int | None) -> Literal["spans", "tags"] | None:
    """What a value under one of the usual names is. A document's class labels are neither."""
    if isinstance(value, Mapping):
        return "spans" if name in SPAN_LISTS and value else None
    if holds_records(value):
        return "spans"
    if not value:
        return "spans" if name in SPAN_LISTS else "tags" if name != "tags" or length else None
    if name in ONLY_ANNOTATIONS:
        return "tags" if name in TAG_LISTS else "spans"
    numbers = all(type(item) is int for item in value) and (name == "tags" or length)
    return "tags" if numbers or len(value) == length or _holds_tags(value) else None


def candidates(items: Iterable[tuple[Any, str, Any]], length: int | None, at: str = "") -> Iterator[Found]:
    """The lists of spans or tags among a record's (key, normal key, value) items."""
    for key, name, value in items:
        if name in _ASIDE or not isinstance(value, list | tuple | Mapping):
            continue
        if not at and (name in SPAN_LISTS or name in TAG_LISTS):
            if kind := _kind(name, value, length):
                yield Found(str(key), kind, value, True)
        elif isinstance(value, Mapping):
            if "pred" in name and any(map(is_list, value.values())):
                yield Found(f"{at}{key}", "spans", value, False)
            elif not at:
                yield from candidates(((k, normal(k), v) for k, v in value.items()), length, f"{key}.")
        elif _holds_tags(value) and length in (None, len(value)) and not are_chunks(value):
            yield Found(f"{at}{key}", "tags", value, False)
        elif "pred" in name or _holds_spans(value):
            kind = "tags" if value and len(value) == length and not holds_records(value) else "spans"
            yield Found(f"{at}{key}", kind, value, False)


def choose(found: list[Found], flag: str) -> Found | None:
    """The one list to read. Two are an error, since a run often carries a copy of gold."""
    if len(found) > 1 and (any(item.value for item in found) or not all(item.known for item in found)):
        raise InputError(
            f"the record holds several lists of annotations: {', '.join(brief(i.key) for i in found)}.",
            f"Choose one, as in --field {found[-1].kind}={found[-1].key} ({flag} for this input alone).",
        )
    if found and not found[0].known and found[0].value:
        raise unnamed_list(found[0].key, found[0].kind)
    return found[0] if found and found[0].known else None


def unnamed_list(key: str, kind: str) -> InputError:
    """The error for annotations under a key that is none of the usual ones."""
    return InputError(
        f"no list of spans or tags has a known name, but {brief(key)} holds a list.",
        f'If those are the annotations, pass --field {kind}={key}. If there are none, add "spans": [].',
    )


def overlooked(
    fields: Mapping[str, Any], items: list[tuple[Any, str, Any]], length: int | None
) -> InputError | None:
    """The error for a document that may be empty only because its annotations have other names."""
    if other := _other_list(((key, value) for key, _, value in items), length):
        return unnamed_list(*other)
    tokens = fields.get("tokens")
    for key, value in (
        tokens[0].items() if is_list(tokens) and tokens and isinstance(tokens[0], Mapping) else ()
    ):
        if key != "text" and isinstance(value, str) and is_tag(value):
            return unnamed_list(f"tokens.{key}", "tags")
    numbers = [key for key, _, value in items if type(value) is int]
    if len(numbers) > 1 and not fields.keys() & {"text", "tokens"}:
        return InputError(
            "the record has no start and end, no text and no list of spans.",
            f"If it is a span, name its offsets, as in --field start={numbers[0]} --field end={numbers[1]}.",
        )
    return None


def _other_list(items: Iterable[tuple[Any, Any]], length: int | None) -> tuple[str, str] | None:
    """The path and kind of a list, at any depth, that could be annotations under an unknown name."""
    for key, value in items:
        if normal(key) in _ASIDE:
            sentences = value if normal(key).startswith("sent") and is_list(value) else ()
            for sentence in sentences:
                if isinstance(sentence, Mapping) and (inner := _other_list(sentence.items(), None)):
                    return f"{key}.{inner[0]}", inner[1]
        elif isinstance(value, Mapping):
            if inner := _other_list(value.items(), length):
                return f"{key}.{inner[0]}", inner[1]
        elif is_list(value) and holds_records(value):
            first = value[0]
            inner = _other_list(first.items(), length) if isinstance(first, Mapping) else None
            return (f"{key}.{inner[0]}", inner[1]) if inner and not _holds_spans(value) else (key, "spans")
        elif is_list(value) and value and len(value) == length:
            return key, "tags"
    return None
