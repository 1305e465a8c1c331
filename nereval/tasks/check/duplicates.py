"""Documents that have the same text, or nearly, within and across files."""

import re
import string
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Literal

from nereval.model.annotations import Annotations
from nereval.model.document import Document, text_of
from nereval.tasks.check.checked import Checked
from nereval.tasks.check.lists import Duplicate, DuplicatePlace

_OPENING = 70
_TEXTS_A_BATCH = 1000
_BREAK = "\0"
_ASCII = bytes(range(128))
_ADDRESSES = re.compile(r"https?://[^\s\0]+"), re.compile(r"www\.(?<!\wwww\.)[^\s\0]+")
_NAME = re.compile(r"@ ?\w+")
"""Some tokenisers part the @ from the name."""
_RETWEET = re.compile(r"\0[^\w\0]*(?:rt\b[^\w\0]*)+")

_Text = tuple[Annotations, Document, str]


def find_duplicates(files: Sequence[Checked]) -> list[Duplicate]:
    """Groups that reach across files come first, and then the largest.

    A `near` group has every document with that wording, also those that are in a `same` group.
    """
    texts = list(chain.from_iterable(map(_texts_of, files)))
    strings = [text for _, _, text in texts]
    exact = _keys(strings, lambda joined: _without(str.isspace, joined))
    # Equal texts must be near the same others, even where a space cuts an address in one of them.
    distinct = dict(zip(exact, strings, strict=True))
    reduced = zip(distinct.items(), _keys(list(distinct.values()), _wording), strict=True)
    wordings = {key: wording or _first_address(text) for (key, text), wording in reduced}

    groups: list[tuple[Literal["same", "near"], list[int]]] = []
    if len(distinct) < len(texts):
        groups += [("same", rows) for rows in _repeated(exact)]
    if len(set(wordings.values())) < len(distinct):
        for rows in _repeated([wordings[key] for key in exact]):
            if len({exact[row] for row in rows}) > 1:
                groups.append(("near", rows))

    def rank(rows: list[int]) -> tuple[bool, int, int]:
        inputs_and_files = {(id(given), given.file_of(d.docid)) for given, d, _ in (texts[r] for r in rows)}
        return len(inputs_and_files) == 1, -len(rows), rows[0]

    groups.sort(key=lambda group: rank(group[1]))
    return [_described(kind, [texts[row] for row in rows]) for kind, rows in groups]


def _texts_of(file: Checked) -> Iterator[_Text]:
    """Each document that has a text. Several annotators' copies of it are one document."""
    documents: dict[str, Document] = {}
    for part in file.parts:
        own = part.gold.source.docids
        documents.update({docid: one for docid, one in part.documents.items() if docid in own})
    for document in documents.values():
        if text := text_of(document):
            yield file.whole, document, text


def _repeated(keys: list[bytes]) -> list[list[int]]:
    """The rows of each key that comes more than once. An empty key is equal to no other."""
    repeated = {key for key, size in Counter(keys).items() if size > 1 and key}
    rows = defaultdict(list)
    for row, key in enumerate(keys):
        if key in repeated:
            rows[key].append(row)
    return list(rows.values())


def _keys(texts: list[str], reduce: Callable[[str], bytes]) -> list[bytes]:
    """Each text, reduced. One call for many texts, with a break before each, is several times faster."""
    keys: list[bytes] = []
    for first in range(0, len(texts), _TEXTS_A_BATCH):
        batch = [text.replace(_BREAK, " ") for text in texts[first : first + _TEXTS_A_BATCH]]
        keys += reduce(_BREAK + _BREAK.join(batch)).split(_BREAK.encode())[1:]
    return keys


def _wording(joined: str) -> bytes:
    """Texts without case, spaces, punctuation, web addresses, @names and a leading RT."""
    joined = unicodedata.normalize("NFC", joined.casefold())
    for pattern in (*_ADDRESSES, _NAME):
        joined = pattern.sub(" ", joined)
    joined = _RETWEET.sub(lambda opening: opening[0].replace("rt", ""), joined)
    return _without(_is_space_or_punctuation, joined)


def _first_address(text: str) -> bytes:
    """A text that has no words is known by the address that it shares."""
    for pattern in _ADDRESSES:
        if address := pattern.search(text.casefold()):
            return "".join(filter(str.isalnum, address[0])).encode()
    return b""


def _is_space_or_punctuation(char: str) -> bool:
    return char.isspace() or char in string.punctuation or unicodedata.category(char).startswith("P")


def _without(is_dropped: Callable[[str], bool], text: str) -> bytes:
    """A text without some characters, as UTF-8, from which they are far faster to delete."""
    data = text.encode(errors="surrogatepass")
    for char in set(data.translate(None, _ASCII).decode(errors="surrogatepass")):
        if is_dropped(char):
            data = data.replace(char.encode(), b"")
    return data.translate(None, bytes(code for code in _ASCII if is_dropped(chr(code))))


def _described(kind: Literal["same", "near"], texts: list[_Text]) -> Duplicate:
    _, _, text = texts[0]
    opening = " ".join(text[:_OPENING].split()) + ("…" if len(text) > _OPENING else "")
    places = [DuplicatePlace(given.file_of(one.docid), one.docid, one.line) for given, one, _ in texts]
    return Duplicate(kind=kind, opening=opening, places=places)
