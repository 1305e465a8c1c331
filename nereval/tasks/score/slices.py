"""Groups of a measure's items: by document, by length, by metadata, or by whether training had the string."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nereval.formats.load import load
from nereval.inputs.metadata import metadata
from nereval.inputs.signature import HASH_LENGTH, digest_of
from nereval.measures.alignment import Alignment
from nereval.measures.scores import Recall
from nereval.model.arguments import Argument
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
    gold, pred = alignment.gold, alignment.pred
    if field == "length":
        if not alignment.measure.has_offsets:
            remedy = f"Choose another with {Argument('measures')}, such as {Argument('measures', 'link')}."
            raise InputError("this measure's items have no length.", remedy)
        return alignment.by(_lengths(gold), _lengths(pred))
    if field == "docid":
        slice_of: Mapping[str, Any] = {docid: docid for docid in run.docids}
    else:
        slice_of = metadata(run.documents.values(), field)
    counts = alignment.by(list(map(slice_of.get, gold.docid)), list(map(slice_of.get, pred.docid)))
    return dict.fromkeys(slice_of.values(), Counts()) | counts


def _lengths(spans: SpanTable) -> list[int | None]:
    """None for a string that is not in the text."""
    return [length or None for length in spans.lengths()]


@dataclass(frozen=True, slots=True)
class Training:
    """The mention strings of a training set."""

    strings: set[str]
    digest: str
    """As much of its hash as a signature shows."""
    notices: Sequence[Notice]

    @classmethod
    def read(cls, data: Any, context: Context) -> "Training":
        """It is read as gold is."""
        reading, texts = context.settings.reading("gold"), context.texts
        given = pair_and_decode(load(data, reading, "train"), reading, context)
        by_id = texts is not None and not (given.provenance.numbered or texts.provenance.numbered)
        aligned = align_peers([given], Context(Settings.of({}), texts=texts if by_id else None))
        strings = set(_strings(aligned, aligned.gold.spans))
        return cls(strings, digest_of(given)[:HASH_LENGTH], aligned.notices)

    def seen_and_unseen(self, run: AlignedCorpora, alignment: Alignment) -> tuple[Recall, Recall]:
        """Recall on the gold spans whose string training had, and on the others."""
        is_seen = [string in self.strings for string in _strings(run, alignment.gold)]
        groups = alignment.by(is_seen, [False] * len(alignment.pred))
        return _recall(groups.get(True, Counts())), _recall(groups.get(False, Counts()))


def _recall(counts: Counts) -> Recall:
    score = counts.score()
    return Recall(found=score.recall_tp, support=int(score.support), recall=score.recall)


def _strings(aligned: AlignedCorpora, spans: SpanTable) -> Iterator[str]:
    for row, text in enumerate(aligned.surfaces(spans)):
        if text is None:
            docid = brief(spans.docid[row])
            cause = f"{Argument('train')} needs the text of each span, and document {docid} has none."
            raise InputError(cause, no_text_remedy(), aligned.gold.source.name, spans.line[row])
        yield without_whitespace(text)
