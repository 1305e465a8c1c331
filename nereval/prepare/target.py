"""What the steps of preparing are given, besides the spans."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from nereval.model.annotations import Annotations, Unit
from nereval.model.document import Document
from nereval.model.notice import Notice
from nereval.model.result import Input
from nereval.model.span_table import SpanTable
from nereval.options.settings import Reading, Settings
from nereval.prepare.ids import IdRules

Prepared = tuple[SpanTable, list[Notice]]
"""What every step returns."""


@dataclass(frozen=True, slots=True)
class Context:
    """A call's options, with the files that they name already read."""

    settings: Settings
    ids: IdRules = field(default_factory=IdRules)
    texts: Annotations | None = None
    digests: dict[str, str] = field(default_factory=dict)
    """Hashes of the data that options name, for the signature."""
    notices: Sequence[Notice] = ()
    type_weights: Mapping[tuple[str, str], float] = field(default_factory=dict)

    def with_texts(self, inputs: Iterable[Input]) -> list[Input]:
        """A result's inputs, followed by `--texts` if there are any."""
        if self.texts is None:
            return list(inputs)
        return [*inputs, Input.of("texts", self.texts)]


@dataclass(frozen=True, slots=True)
class Target:
    """One input, and what its spans are to be brought to."""

    source: Annotations
    reading: Reading
    settings: Settings
    ids: IdRules
    documents: dict[str, Document]
    """The texts and tokens that all sides share."""
    to_char: bool
    """Offsets become code points of the shared text."""
    trust_tokens: bool
    """The joined tokens may stand in for a missing text."""
    for_writing: bool = False
    """The spans will be written and not scored, so copies stay, and so does the spelling of ids."""
    gold: Annotations | None = None
    """What the input is scored against, if anything."""

    @property
    def unit(self) -> Unit:
        """What the input's offsets count."""
        return self.source.unit or "char"
