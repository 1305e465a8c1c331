"""One input of `check`."""

from dataclasses import dataclass
from typing import Any

from nereval.decoding import decoded
from nereval.diagnosis.excerpts import Excerpts, marked
from nereval.formats.load import load
from nereval.inputs.gold import require_documents
from nereval.model.annotations import Annotations
from nereval.options.settings import Reading
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.aligning import align_peers
from nereval.prepare.annotators import single_view, views
from nereval.prepare.target import Context
from nereval.tasks.check.marks import Marks
from nereval.tasks.check.result import FileCounts

FIRST_SPANS = 3


@dataclass(frozen=True, slots=True)
class Checked:
    """An input as it was read, and each annotator's part of it."""

    whole: Annotations
    marks: list[Marks]

    @classmethod
    def read(cls, name: str, data: Any, reading: Reading, context: Context) -> "Checked":
        whole = require_documents(load(data, reading, name))
        annotator = context.settings.annotator
        chosen = whole if annotator is None else single_view(whole, annotator)
        parts = {who: align_peers([decoded(view, reading)], context) for who, view in views(chosen).items()}
        return cls(whole, [Marks(whole, who, part) for who, part in parts.items()])

    @property
    def parts(self) -> list[AlignedCorpora]:
        return [marks.aligned for marks in self.marks]

    def counts(self) -> FileCounts:
        return FileCounts(
            file=self.whole.name,
            documents=len(set().union(*(part.gold.source.docids for part in self.parts))),
            spans=sum(len(part.gold.spans) for part in self.parts),
            first_spans=self._first_spans(),
        )

    def _first_spans(self) -> list[str]:
        """The first spans in their context, in which a misreading shows at a glance."""
        part = self.parts[0]
        rows = range(min(FIRST_SPANS, len(part.gold.spans)))
        excerpts = Excerpts(part, part.gold.spans.take(rows))
        return [marked(*excerpts.around([row])) for row in rows]
