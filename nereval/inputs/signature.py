"""The line that says how to get a result's numbers again. It is data until it is printed."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson

from nereval.model.annotations import Annotations
from nereval.model.document import Document
from nereval.model.span import IDENTITY
from nereval.model.values import natural
from nereval.model.version import __version__
from nereval.prepare.target import Context

HASH_LENGTH = 10


class Setting(NamedTuple):
    """One part of a signature. In a benchmark, `tasks` names those that have it, unless all do."""

    name: str
    value: str
    tasks: tuple[str, ...] = ()

    def __str__(self) -> str:
        scope = f"@{','.join(map(ascii, self.tasks))}" if self.tasks else ""
        return f"{self.name.replace('_', '-')}:{self.value}{scope}"


@dataclass(frozen=True, slots=True)
class Signature:
    """Each setting that can change a number, and the hashes of gold."""

    settings: Sequence[Setting]
    golds: Sequence[str]

    @classmethod
    def of(cls, context: Context, golds: Iterable[str], **own: Any) -> "Signature":
        """The signature of a call's options, after the command's `own` settings."""
        settings = context.settings
        digests = {name: digest[:HASH_LENGTH] for name, digest in context.digests.items()}
        always_shown = {"documents": settings.documents, "repair": settings.repair}
        shown = own | always_shown | settings.given() | digests
        return cls(
            [Setting(n, _spelt(value)) for n, value in shown.items() if value not in (None, [], {})],
            list(golds),
        )

    def __str__(self) -> str:
        hashes = ",".join(digest[:HASH_LENGTH] for digest in self.golds)
        return "|".join([f"nereval:{__version__}", *map(str, self.settings), f"gold:{hashes}"])


def parts_of(signature: str) -> dict[str, str]:
    """A printed signature's values by name, as a stored result has no other record of its settings.

    >>> parts_of('nereval:1.0.0|nil:"a|b"|gold:0f')
    {'nereval': '1.0.0', 'nil': '"a|b"', 'gold': '0f'}
    """
    return dict(re.findall(r'([^|:]+):((?:"(?:\\.|[^"\\])*"|[^|"])*)', signature))


def _spelt(value: Any) -> str:
    if isinstance(value, Mapping):
        return ",".join(f"{_spelt(key)}={_spelt(item)}" for key, item in sorted(value.items()))
    if isinstance(value, list | tuple):
        return ",".join(map(_spelt, value))
    text = str(value).lower() if isinstance(value, bool) else str(value)
    # Anything but a plain word is quoted, and in ASCII, so that no value can pass for a separator.
    return text if re.fullmatch(r"[\w.:/+-]+", text) else orjson.dumps(ascii(text)[1:-1]).decode()


def hash_of(items: Iterable[Any]) -> str:
    return hashlib.sha256("".join(sorted(map(ascii, items))).encode()).hexdigest()


def digest_of(given: Annotations) -> str:
    """The hash of an input's files, or of the content of one that came from memory."""
    if given.provenance.digest:
        return given.provenance.digest
    spans = given.spans
    further = [
        name for name in ("score", "votes", "text", "candidates", "annotator", "optional") if spans.has(name)
    ]
    items: list[object] = [*zip(*(spans[name] for name in (*IDENTITY, "fragments", *further)), strict=True)]
    for document in given.documents:
        items += _hashed_parts(document)
    conventions = {"further": further} | _conventions(given)
    items += [(name, value) for name, value in conventions.items() if value]
    return hash_of(items)


def _hashed_parts(document: Document) -> Iterator[tuple[object, ...]]:
    """What a document adds to the hash. What it lacks adds nothing, so published hashes stay valid."""
    content = (document.docid, document.text, document.tokens, document.tags)
    details = (sorted(document.meta.items()), document.annotator, document.skipped)
    yield (*content, *details) if any(details) else content
    if document.region or document.links or document.labels:
        yield document.docid, document.region, document.links, document.labels


def _conventions(given: Annotations) -> dict[str, object]:
    """What can change a number besides the spans and documents. Each is empty where it is as usual."""
    # Documents without ids pair by position, so the order of gold's can change a number.
    order = list(given.by_docid)
    unit_is_implied = given.unit == "token" and any(d.tags is not None for d in given.documents)
    return {
        "order": order if order != sorted(order, key=natural) else None,
        "unit": None if unit_is_implied else given.unit,
        "tagging": given.tagging if given.from_tags else None,
        "ids": given.provenance.nil_pattern or given.provenance.composite_ids,
        "unannotated": given.provenance.unannotated,
    }
