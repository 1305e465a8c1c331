"""Likely gold errors: where most runs agree with each other, and not with gold."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from nereval.diagnosis.excerpts import Shown, excerpt
from nereval.measures.classes import Item, classify
from nereval.measures.measure import Measure
from nereval.model.span import is_located
from nereval.prepare.aligned import Frame
from nereval.tasks.score.result import natural


@dataclass(frozen=True, slots=True)
class Suspect:
    """A span that most runs agree on, and that gold lacks or labels otherwise."""

    kind: Annotated[str, Field(serialization_alias="class")]
    docid: str
    votes: int
    runs: list[str]
    gold: Shown | None
    pred: Shown | None
    context: str | None


def find_suspects(frames: dict[str, Frame], measure: Measure) -> list[Suspect]:
    """Wrong predictions that more than half of the runs share, the most widely shared first."""
    votes: defaultdict[Any, dict[str, Item]] = defaultdict(dict)
    for name, frame in frames.items():
        listed = frame.gold.corpus.docids() if frame.gold.corpus.lists_documents else None
        for item in classify(measure, frame.gold.spans, frame.pred.spans):
            span = item.pred
            if (
                span
                and item.kind != "correct"
                and is_located(span)
                and any(measure.select([span]))
                and (listed is None or span.docid in listed)
            ):
                votes[measure.key(frame.in_chars(span) or span)][name] = item
    suspects = []
    for voters in sorted(votes.values(), key=len, reverse=True):
        if 2 * len(voters) > len(frames):
            name, item = next(iter(voters.items()))
            context, (gold, pred) = excerpt(frames[name], item[1:])
            suspects.append(
                Suspect(item.kind, item.span.docid, len(voters), list(voters), gold, pred, context)
            )
    return sorted(suspects, key=lambda s: (-s.votes, natural(s.docid), s.pred and s.pred.start))
