"""Groups of a measure's items: by document, by length, by metadata, or by whether training had the string."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from nereval.formats.load import load
from nereval.inputs.metadata import metadata
from nereval.inputs.signature import digest_of
from nereval.measures.alignment import Alignment
from nereval.measures.scores import Recall
from nereval.model.counts import Counts
from nereval.model.notice import Notice
from nereval.model.problems import InputError, brief
from nereval.model.span_table import SpanTable
from nereval.options.settings import Settings
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.aligning import align_peers, pair_and_decode
from nereval.prepare.offsets import without_whitespace
from nereval.prepare.target import Context
from nereval.prepare.texts import no_text_remedy


def slice_counts(run: AlignedCorpora, alignment: Alignment, field: str) -> dict[Any, Counts]:
    """The counts of each slice, including those of documents in which there is nothing to count."""
    tables = alignment.gold, alignment.pred
    if field == "length":
        if not alignment.measure.has_offsets:
            raise InputError(
                "this measure's items have no length.", "Choose another with -m, such as -m link."
            )
        return alignment.by(*([length or None for length in spans.lengths()] for spans in tables))
    values = (
        {docid: docid for docid in run.docids}
        if field == "docid"
        else metadata(run.documents.values(), field)
    )
    counts = alignment.by(*(list(map(values.get, spans.docid)) for spans in tables))
    return dict.fromkeys(values.values(), Counts()) | counts


@dataclass(frozen=True, slots=True)
class Training:
    """The mention strings of a training set."""

    strings: set[str]
    digest: str
    notices: Sequence[Notice]

    @classmethod
    def read(cls, data: Any, context: Context) -> "Training":
        """It is read as gold is."""
        reading, texts = context.settings.reading("gold"), context.texts
        given = pair_and_decode(load(data, reading, "train"), reading, context)
        by_id = texts is not None and not (given.provenance.numbered or texts.provenance.numbered)
        aligned = align_peers([given], Context(Settings.of({}), texts=texts if by_id else None))
        return cls(set(_strings(aligned, aligned.gold.spans)), digest_of(given), aligned.notices)

    def seen_and_unseen(self, run: AlignedCorpora, alignment: Alignment) -> dict[str, Recall]:
        """Recall on the gold spans whose string training had, and on the others."""
        if not (alignment.measure.has_offsets and alignment.measure.matching.has_items):
            return {}
        names = ["seen" if string in self.strings else "unseen" for string in _strings(run, alignment.gold)]
        groups = alignment.by(names, ["unseen"] * len(alignment.pred))
        scores = {name: groups.get(name, Counts()).score() for name in ("seen", "unseen")}
        return {
            name: Recall(found=s.recall_tp, support=int(s.support), recall=s.recall)
            for name, s in scores.items()
        }


def _strings(aligned: AlignedCorpora, spans: SpanTable) -> Iterator[str]:
    for row, text in enumerate(aligned.surfaces(spans)):
        if text is None:
            cause = f"--train needs the text of each span, and document {brief(spans.docid[row])} has none."
            raise InputError(cause, no_text_remedy(), aligned.gold.source.name, spans.line[row])
        yield without_whitespace(text)
