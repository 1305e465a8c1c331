"""Telling the parts of one run from several runs that one pattern or folder happens to match."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

from nereval.model.arguments import Argument, command_name
from nereval.model.columns import Columns, size_of
from nereval.model.problems import InputError
from nereval.model.span import IDENTITY
from nereval.model.span_table import SpanTable
from nereval.options.settings import Role
from nereval.tags import OUTSIDE


class FileContents:
    """What each file of one input holds."""

    def __init__(self, role: Role) -> None:
        self._role = role
        self._spans: defaultdict[str, set[Hashable]] = defaultdict(set)
        self._documents: defaultdict[str, set[Hashable]] = defaultdict(set)
        self._types: defaultdict[str, set[str | None]] = defaultdict(set)

    def add_spans(self, file: str, spans: SpanTable) -> None:
        self._spans[file].update(
            map(hash, zip(*(spans[name] for name in (*IDENTITY, "text", "annotator")), strict=True))
        )
        self._types[file].update(spans.type)

    def add_documents(self, file: str, raw: Columns, identity: Columns) -> None:
        """`identity` has the documents' valid docids, or their numbers, and their annotators."""
        keys: Iterable[Hashable] = identity["docid"]
        if not any(raw.get("docid", ())):
            keys = _content_keys(raw, identity["docid"], first=len(self._documents[file]))
        self._documents[file].update(zip(keys, identity["annotator"], strict=True))
        labels = set().union(*filter(None, raw.get("tags", ())))
        self._types[file].update(label[2:] for label in labels if label and label != OUTSIDE)

    def require_one_run(self, name: str) -> None:
        """Refuse files that repeat over half of each other's spans, or of the documents for one type."""
        if pairs := _overlapping(self._spans):
            raise _several_runs(pairs[0], "repeat each other's spans", name, self._role)
        for first, second in _overlapping(self._documents):
            if self._types[first] & self._types[second]:
                raise _several_runs((first, second), "list the same documents", name, self._role)


def _content_keys(raw: Columns, numbers: Sequence[str], first: int) -> Iterator[int]:
    """A document without an id is known by its place in the file and its content."""
    nothing = [None] * size_of(raw)
    contents = zip(raw.get("text") or nothing, raw.get("tokens") or nothing, numbers, strict=True)
    for place, (text, tokens, number) in enumerate(contents, first):
        yield hash((place, text or tuple(tokens or ()) or number))


def _overlapping(contents: dict[str, set[Hashable]]) -> list[tuple[str, str]]:
    """The pairs of files that share over half of the smaller one's items."""
    first_file: dict[Hashable, str] = {}
    shared = Counter(
        (first_file.setdefault(item, file), file) for file, items in contents.items() for item in items
    )
    return [
        (first, second)
        for (first, second), size in shared.items()
        if first != second and 2 * size > min(len(contents[first]), len(contents[second]))
    ]


def _several_runs(files: tuple[str, str], sign: str, name: str, role: Role) -> InputError:
    if role == "pred":
        kind = "runs"
        seeds = f"{command_name('compare')} with {Argument('seeds', True)}"
        use = f"To score a system's training seeds, use {seeds}."
    else:
        kind = "runs or annotators,"
        use = f"To make one gold of a file for each annotator, give each file to {command_name('merge')}."
    return InputError(
        f"{' and '.join(files)} {sign}, so they are several {kind} and not the parts of one.",
        f"Name each file on its own. {use}",
        name,
    )
