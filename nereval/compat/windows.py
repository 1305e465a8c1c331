"""From a token classifier's word pieces, in windows that may overlap, to one tag for each word."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from nereval.compat.arrays import plain
from nereval.model.problems import InputError, brief
from nereval.tags import MASKED

PaddingSide = Literal["left", "right"]
_SAME_DATA = "Pass the word_ids of the data that is evaluated, in its order."


class Piece(NamedTuple):
    """Where a word piece is: its window, and its position among that window's word ids."""

    window: int
    position: int


@dataclass(frozen=True)
class _Window:
    words: dict[int, int]
    """The word at each position that has one."""
    length: int

    @classmethod
    def of(cls, word_ids: Any, number: int) -> "_Window":
        ids = plain(word_ids)
        if not isinstance(ids, list | tuple) or not all(plain(w) is None or _is_id(w) for w in ids):
            raise InputError(
                f"the word_ids of window {number} are {brief(ids)}.",
                "Pass a list for each window, as in [encoding.word_ids(i) for i in range(n)].",
            )
        # An array cannot hold None, and has -1 or -100 in its place.
        words = {at: int(word) for at, word in enumerate(ids) if word is not None and word >= 0}
        if list(words.values()) != sorted(words.values()):
            raise InputError(
                f"the word_ids of window {number} start again, as those of a pair of texts do.",
                "Put None in place of those of the text that is not tagged.",
            )
        return cls(words, len(ids))

    @property
    def first_word(self) -> int:
        return min(self.words.values(), default=0)


def _is_id(value: Any) -> bool:
    return isinstance(plain(value), int)


class Windows:
    """Which word piece stands for each word of each document."""

    def __init__(self, word_ids: Iterable[Any], documents: Iterable[Hashable] | None) -> None:
        self._windows = [_Window.of(ids, number) for number, ids in enumerate(word_ids)]
        self._documents = self._one_each() if documents is None else self._grouped(documents)
        self._first_pieces = list(map(self._first_pieces_of, self._documents))

    def __len__(self) -> int:
        return len(self._windows)

    def _one_each(self) -> list[list[int]]:
        for number, window in enumerate(self._windows[1:], 1):
            # A text's first word may have no piece, so word 1 can open a text too.
            if 1 < window.first_word <= max(self._windows[number - 1].words.values(), default=0) + 1:
                raise InputError(
                    f"window {number} starts at word {window.first_word}, so it continues the one before.",
                    'Also pass documents=encoding["overflow_to_sample_mapping"].',
                )
        return [[number] for number in range(len(self))]

    def _grouped(self, documents: Iterable[Hashable]) -> list[list[int]]:
        docids = [plain(docid) for docid in documents]
        if len(docids) != len(self):
            cause = f"word_ids has {len(self)} windows, and documents has {len(docids)}."
            raise InputError(cause, "Give each window its document.")
        groups: defaultdict[Hashable, list[int]] = defaultdict(list)
        for number, docid in enumerate(docids):
            if groups[docid] and not self._continues(groups[docid][-1], number):
                raise InputError(
                    f"window {number} does not continue document {brief(docid)}.",
                    "Keep each document's windows in order, and give each document an id of its own: "
                    "overflow_to_sample_mapping starts again at 0 in each batch of Dataset.map.",
                )
            groups[docid].append(number)
        return list(groups.values())

    def _continues(self, earlier: int, later: int) -> bool:
        """Two windows in a row may open in the same long word."""
        advance = self._windows[later].first_word - self._windows[earlier].first_word
        return advance > 0 or (advance == 0 and later == earlier + 1)

    def _first_pieces_of(self, numbers: Sequence[int]) -> dict[int, list[Piece]]:
        """Each word's first piece in every window that has it, the one farthest from an edge first."""
        found: defaultdict[int, list[tuple[int, Piece]]] = defaultdict(list)
        for number in numbers:
            words = self._windows[number].words
            first, last = min(words, default=0), max(words, default=0)
            for position, word in words.items():
                # The word that opens a window may have begun in the one before.
                continues = word in found if position == first else words.get(position - 1) == word
                if not continues:
                    margin = min(position - first, last - position)
                    found[word].append((-margin, Piece(number, position)))
        return {word: [piece for _, piece in sorted(pieces)] for word, pieces in found.items()}

    def require_count(self, count: int, remedy: str = _SAME_DATA) -> None:
        """Refuse predictions for another number of windows."""
        if count != len(self):
            raise InputError(
                f"word_ids has {len(self)} windows, and there are predictions for {count}.", remedy
            )

    def _shifts(self, predictions: Sequence[list[Any]], side: PaddingSide) -> list[int]:
        """For each window, what to add to a position among its word ids to get the one in its row."""
        shifts = []
        for number, (window, row) in enumerate(zip(self._windows, predictions, strict=True)):
            # The Trainer joins batches of different widths by adding -100 on the right.
            width = max((at + 1 for at, value in enumerate(row) if value != MASKED), default=0)
            shift = width - window.length if side == "left" else 0
            if not all(0 <= position + shift < len(row) for position in window.words):
                cause = f"window {number} has {window.length} word_ids, and {len(row)} predictions."
                raise InputError(cause, _SAME_DATA)
            shifts.append(shift)
        return shifts

    def predicted(self, predictions: Sequence[list[Any]], side: PaddingSide) -> list[list[Any]]:
        """Each document's prediction for each word. A word without pieces has None."""
        shifts = self._shifts(predictions, side)
        documents = []
        for first_pieces in self._first_pieces:
            row: list[Any] = [None] * (max(first_pieces, default=-1) + 1)
            for word, ((window, position), *_) in first_pieces.items():
                row[word] = predictions[window][position + shifts[window]]
            documents.append(row)
        return documents

    def labelled(
        self, labels: Sequence[list[Any]], predictions: Sequence[list[Any]], side: PaddingSide | None
    ) -> list[list[tuple[Any, Any]]]:
        """Each document's label and prediction for each word that has a label.

        Without `side`, the padding is on the side on which the labels fit the words.
        """
        if side:
            return self._labelled(labels, predictions, side)
        fitting, errors = [], []
        for tried in ("right", "left"):
            try:
                fitting.append(self._labelled(labels, predictions, tried))
            except InputError as error:
                errors.append(error)
        if not fitting:
            raise errors[0]
        if fitting[0] != fitting[-1]:
            cause = "the labels fit the word_ids with padding on either side."
            raise InputError(cause, "Pass padding_side=tokenizer.padding_side.")
        return fitting[0]

    def _labelled(
        self, labels: Sequence[list[Any]], predictions: Sequence[list[Any]], side: PaddingSide
    ) -> list[list[tuple[Any, Any]]]:
        shifts = self._shifts(predictions, side)
        by_position = [
            {at - shift: label for at, label in enumerate(row) if label != MASKED}
            for row, shift in zip(labels, shifts, strict=True)
        ]
        documents = []
        for index, predicted in enumerate(self.predicted(predictions, side)):
            gold = self._word_labels(index, by_position)
            documents.append([(gold[word], predicted[word]) for word in sorted(gold)])
        return documents

    def _word_labels(self, document: int, labels: Sequence[dict[int, Any]]) -> dict[int, Any]:
        """The label of each word that has one. A word may be masked in all of its windows but one."""
        gold: dict[int, Any] = {}
        for word, pieces in self._first_pieces[document].items():
            for window, position in pieces:
                label = labels[window].get(position)
                if label is not None and gold.setdefault(word, label) != label:
                    cause = (
                        f"word {word} has one label in window {window}, and another in an overlapping one."
                    )
                    raise InputError(cause, _SAME_DATA)
        for window in self._documents[document]:
            words = self._windows[window].words
            opening = min(words, default=0)
            if words and opening in labels[window]:
                gold.setdefault(words[opening], labels[window][opening])
            if not all(words.get(position) in gold for position in labels[window]):
                raise InputError(
                    f"the labels of window {window} are not on the first pieces of its words.",
                    f"{_SAME_DATA} Label each word's first piece, and give special tokens -100.",
                )
        return gold


def require_side(side: object) -> None:
    """Refuse what is no side of padding."""
    if side not in ("left", "right"):
        raise InputError(f"padding_side is {brief(side)}.", 'Pass "left" or "right".')
