"""Telling the parts of one run from several runs that one pattern or folder happens to match."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

from nereval.model.columns import Columns, size_of
from nereval.model.problems import InputError
from nereval.model.span import IDENTITY
from nereval.model.span_table import SpanTable
from nereval.tags import OUTSIDE


class FileContents:
    """What each file of one input holds."""

    def __init__(self) -> None:
        self._spans: defaultdict[str, set[Hashable]] = defaultdict(set)
        self._documents: defaultdict[str, set[Hashable]] = defaultdict(set)
        self._types: defaultdict[str, set[str | None]] = defaultdict(set)

    def add_spans(self, file: str, spans: SpanTable) -> None:
        self._spans[file].update(
            map(hash, zip(*(spans[name] for name in (*IDENTITY, "text", "annotator")), strict=True))
        )
        self._types[file].update(spans.type)

    def add_documents(self, file: str, raw: Columns, identity: Columns) -> None:
        """A document without an id is known by its place in the file and its content."""
        nothing, first = [None] * size_of(raw), len(self._documents[file])
        keys: Iterable[Hashable] = identity["docid"]
        if not any(raw.get("docid", ())):
            contents = zip(raw.get("text") or nothing, raw.get("tokens") or nothing, keys, strict=True)
            keys = (
                hash((n, text or tuple(tokens or ()) or own))
                for n, (text, tokens, own) in enumerate(contents, first)
            )
        self._documents[file].update(zip(keys, identity["annotator"], strict=True))
        labels = set().union(*filter(None, raw.get("tags", ())))
        self._types[file].update(label[2:] for label in labels if label and label != OUTSIDE)

    def require_one_run(self, name: str) -> None:
        """Refuse files that repeat over half of each other's spans, or of the documents for one type."""
        repeats = [(pair, "repeat each other's spans") for pair in _overlapping(self._spans)]
        repeats += [
            ((a, b), "list the same documents")
            for a, b in _overlapping(self._documents)
            if self._types[a] & self._types[b]
        ]
        for (first, second), what in repeats:
            raise InputError(
                f"{first} and {second} {what}, so they are several runs and not the parts of one.",
                "Name each file on its own. To score a system's training seeds, use compare --seeds.",
                name,
            )


def _overlapping(contents: dict[str, set[Hashable]]) -> list[tuple[str, str]]:
    first: dict[Hashable, str] = {}
    shared = Counter(
        (first.setdefault(item, file), file) for file, items in contents.items() for item in items
    )
    return [
        (a, b)
        for (a, b), size in shared.items()
        if a != b and 2 * size > min(len(contents[a]), len(contents[b]))
    ]
