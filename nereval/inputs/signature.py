"""The line that says how to get a result's numbers again."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from typing import Any

import orjson

from nereval.model.columns import rows
from nereval.model.corpus import Corpus
from nereval.model.span import IDENTITY
from nereval.model.version import __version__
from nereval.prepare.context import Context

HASH_LENGTH = 10


def hash_of(items: Iterable[Any]) -> str:
    return hashlib.sha256("".join(sorted(map(ascii, items))).encode()).hexdigest()


def digest_of(corpus: Corpus) -> str:
    """The hash of an input's files, or of the content of one that came from memory."""
    documents = ((d.docid, d.text, d.tokens, d.tags) for d in corpus.documents)
    return corpus.digest or hash_of([*rows(corpus.spans, IDENTITY), *documents])


def signature(context: Context, golds: Iterable[str], **settings: Any) -> str:
    """One line with the version, each setting that can change a number, and the gold files' hashes."""
    options = context.options
    digests = {name: digest[:HASH_LENGTH] for name, digest in context.digests.items()}
    hashes = [digest[:HASH_LENGTH] for digest in golds]
    shown = settings | {"documents": options.documents, "repair": options.repair} | options.given() | digests
    parts = [
        f"{name.replace('_', '-')}:{_setting(value)}"
        for name, value in shown.items()
        if value not in (None, [], {})
    ]
    return "|".join([f"nereval:{__version__}", *parts, f"gold:{','.join(hashes)}"])


def _setting(value: Any) -> str:
    if isinstance(value, Mapping):
        return ",".join(f"{_setting(key)}={_setting(item)}" for key, item in sorted(value.items()))
    if isinstance(value, list | tuple):
        return ",".join(map(_setting, value))
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return text if re.fullmatch(r"[\w.:/+-]+", text) else orjson.dumps(ascii(text)[1:-1]).decode()
