"""Spans that end past their text, misquote it, or have white space at an edge."""

from collections.abc import Callable, Sequence

from nereval.model.arguments import Argument
from nereval.model.notice import Notice
from nereval.model.problems import brief
from nereval.model.span_table import SpanTable
from nereval.prepare.offsets import loosely
from nereval.prepare.search import cuts_word
from nereval.prepare.target import Target


class TextCheck:
    """The rows of one input whose offsets do not fit their texts.

    `placed` has the spans in code points of each row's text in `texts`. Notices show the offsets of `given`.
    """

    def __init__(
        self, given: SpanTable, placed: SpanTable, texts: Sequence[str | None], target: Target
    ) -> None:
        self._given = given
        self._placed = placed
        self._texts = texts
        self._target = target
        self._past: list[int] = []
        self._misquoted: list[int] = []
        self._spaced: list[int] = []
        self._find_faults()
        if target.unit == "token":
            self._spaced = []
        trims = target.settings.trim or (target.settings.whole_words and target.reading.role != "gold")
        self.to_trim = {row for row in self._spaced if trims and self._actual(row).strip()}
        """The rows that are to lose the white space at their edges, and so get no notice."""

    def _find_faults(self) -> None:
        """One pass finds all three kinds, and calls nothing for a span that is in order."""
        placed = self._placed
        by_token = self._target.unit == "token"
        columns = zip(self._texts, placed.start, placed.end, placed.text, placed.fragments, strict=True)
        for row, (text, start, end, stated, fragments) in enumerate(columns):
            if end is None:
                continue
            if text is None:
                if by_token and self._is_past_tokens(row):
                    self._past.append(row)
                continue
            if end > len(text):
                self._past.append(row)
                continue
            may_differ = stated and (fragments or stated != text[start:end])
            if may_differ and loosely(stated or "") != loosely(self._actual(row)):
                self._misquoted.append(row)
            if fragments:
                _, end = fragments[-1]
            if text[start].isspace() or text[end - 1].isspace():
                self._spaced.append(row)

    def _is_past_tokens(self, row: int) -> bool:
        document = self._target.documents.get(self._given.docid[row])
        length = document.length if document else None
        return length is not None and self._given.end[row] > length

    def _actual(self, row: int) -> str:
        """The text at a span's offsets."""
        text = self._texts[row] or ""
        return " ".join(text[start:end] for start, end in self._placed.pieces(row))

    def _is_words_and_space(self, row: int) -> bool:
        """Whether trimming would leave whole words. Offsets that are one off also cut a word."""
        text = self._texts[row] or ""
        edges = self._placed.start[row], self._placed.end[row]
        return bool(self._actual(row).strip()) and not any(cuts_word(text, edge) for edge in edges)

    def notices(self) -> list[Notice]:
        reading = self._target.reading
        check = f"Check {reading.argument('offsets')} and {reading.argument('end')}."
        past = f"Spans end past their text. {check}"
        misquoted = f"Spans state a text that is not the text at their offsets. {check}"
        if reading.role == "pred" and not self._target.settings.relocate:
            misquoted += f" If a model made its offsets up, pass {Argument('relocate', True)}."
        spaced = "Spans start or end with white space, and were scored so."
        untrimmed = [row for row in self._spaced if row not in self.to_trim]
        # Where there is gold and a run, diagnosis tries whether trimming gains anything.
        if reading.role == "only" and 2 * sum(map(self._is_words_and_space, untrimmed)) > len(untrimmed):
            spaced += f" {Argument('trim', True)} trims them."
        return [
            *self._noted("out-of-range", past, self._past, self._place),
            *self._noted("text-mismatch", misquoted, self._misquoted, self._place_and_both_texts),
            *self._noted("edge-whitespace", spaced, untrimmed, self._place_and_text),
        ]

    def _noted(self, code: str, message: str, rows: list[int], place: Callable[[int], str]) -> list[Notice]:
        return self._target.source.notices_at(code, message, self._given, rows, place)

    def _place(self, row: int) -> str:
        return self._target.source.place_of(self._given, row)

    def _place_and_text(self, row: int) -> str:
        return f"{self._place(row)}: {brief(self._actual(row))}"

    def _place_and_both_texts(self, row: int) -> str:
        return f"{self._place(row)}: {brief(self._given.text[row])} is {brief(self._actual(row))}"
