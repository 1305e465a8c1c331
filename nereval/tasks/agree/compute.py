"""How far annotators agree, and where they do not."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, combinations
from statistics import fmean
from typing import Annotated, Any, Unpack

from pydantic import Field

from nereval.diagnosis.excerpts import Shown, excerpt, marked
from nereval.inputs.annotators import People
from nereval.measures.alignment import match
from nereval.measures.classes import CLASSES, classify
from nereval.measures.measure import Measure, choose, default_names, named
from nereval.model.display import Cell, Figure, Table, percent
from nereval.model.problems import InputError
from nereval.model.result import Model, Result
from nereval.model.runtime import paused_gc
from nereval.model.span import Span, in_order
from nereval.model.values import UNTYPED
from nereval.options.schema import Options
from nereval.prepare.aligned import Frame
from nereval.prepare.projection import Tokens
from nereval.stats.agreement import cohen_kappa, krippendorff_alpha
from nereval.tasks.score.result import natural
from nereval.tasks.score.slices import require_additive


class AnnotatorPair(Model):
    """Two annotators over the documents that both had. `f1` is None if neither marked anything."""

    a: str
    b: str
    f1: float | None
    documents: int
    token_kappa: float | None


@dataclass(frozen=True, slots=True)
class Disagreement:
    """One place where annotators differ. The class is that of the runner-up against the commonest view."""

    kind: Annotated[str, Field(serialization_alias="class")]
    docid: str
    said: dict[str, list[Shown]]
    context: str | None


def _coefficient(value: float | None) -> Figure:
    return Figure("-" if value is None else f"{value:.3f}")


class Agreement(Result):
    """Pairwise F1, chance-corrected agreement on tokens, and each disagreement."""

    measure: str
    mean_f1: float | None
    per_type: dict[str, float]
    per_annotator: dict[str, float | None]
    pairs: list[AnnotatorPair]
    token_alpha: float | None
    token_kappa: float | None
    """Cohen's kappa, where there are exactly two annotators."""
    documents: dict[str, int]
    """The number of disagreements in each document that has any, most first."""
    disagreements: list[Disagreement]
    examples: int = Field(5, exclude=True)

    def matrix(self) -> dict[str, dict[str, float | None]]:
        """Pairwise F1 as `matrix[a][b]`."""
        f1 = {pair: found.f1 for found in self.pairs for pair in ((found.a, found.b), (found.b, found.a))}
        return {a: {b: f1.get((a, b)) for b in self.per_annotator} for a in self.per_annotator}

    def tables(self) -> list[Table]:
        rows: list[list[Cell]] = [
            ["Mean pairwise F1", percent(self.mean_f1)],
            ["Krippendorff's alpha, on tokens", _coefficient(self.token_alpha)],
        ]
        if len(self.pairs) == 1:
            rows.append(["Cohen's kappa, on tokens", _coefficient(self.token_kappa)])
        tables = [Table(f"Agreement under {self.measure}", ("Statistic", "Value"), rows)]
        rows = [
            [a, *(None if a == b else percent(f1) for b, f1 in row.items()), percent(self.per_annotator[a])]
            for a, row in self.matrix().items()
        ]
        means = sorted((f1, name) for name, f1 in self.per_annotator.items() if f1 is not None)
        odd = (
            [f"{means[0][1]} agrees least with the others."]
            if len(means) > 2 and means[0][0] < means[1][0]
            else []
        )
        tables.append(
            Table("F1 between annotators", ("Annotator", *self.per_annotator, "Mean"), rows, notes=odd)
        )
        if self.per_type:
            tables.append(
                Table(
                    "By type",
                    ("Type", "Mean F1"),
                    [[kind, percent(f1)] for kind, f1 in self.per_type.items()],
                )
            )
        if self.disagreements and self.examples:
            rows = [[docid, count] for docid, count in list(self.documents.items())[:5]]
            tables.append(Table("Documents with most disagreement", ("Document", "Disagreements"), rows))
            rows = [
                [found.kind, found.docid, _who_said_what(found)]
                for found in self.disagreements[: self.examples]
            ]
            title = f"Disagreements: {len(rows):,} of {len(self.disagreements):,}"
            note = (
                ["--examples N shows more, and -o FILE.csv holds all."]
                if len(rows) < len(self.disagreements)
                else []
            )
            tables.append(Table(title, ("Class", "Document", "Who said what"), rows, notes=note, prose=True))
        return tables

    def records(self) -> Table:
        parts = ("start", "end", "type", "entity_id", "text")
        rows: list[list[Cell]] = [
            [
                number,
                found.kind,
                found.docid,
                name,
                *(getattr(span, part, None) for part in parts),
                found.context,
            ]
            for number, found in enumerate(self.disagreements, 1)
            for name, spans in found.said.items()
            for span in spans or [None]  # type: ignore[list-item]
        ]
        return Table("", ("disagreement", "class", "docid", "annotator", *parts, "context"), rows)


def _who_said_what(found: Disagreement) -> str:
    camps = defaultdict(list)
    for name, spans in found.said.items():
        camps[marked(found.context, spans)].append(name)
    return "\n".join(f"{', '.join(names)}: {view}" for view, names in camps.items())


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


@paused_gc()
def agree(
    annotators: Mapping[str, Any] | Iterable[Any] | str,
    *,
    measures: str | Iterable[str] | None = None,
    examples: int = 5,
    **options: Unpack[Options],
) -> Agreement:
    """Measure agreement between inputs, or between the people within one export.

    >>> agree({"ann": [("d", 0, 3, "PER"), ("d", 5, 9, "LOC")], "bo": [("d", 0, 3, "PER")]}).mean_f1
    0.6666666666666666
    """
    names = list(named(measures))
    if len(names) > 1:
        raise InputError("agreement is measured under one measure at a time.", "Pass one -m.")
    people = People.read(annotators, options)
    frame, min_iou = people.frame, people.context.options.min_iou
    sides = [(side.corpus.name, side.fields) for side in frame.sides]
    [(name, measure)] = choose(names or default_names(people.fields)[0], sides, frame.notices).items()
    require_additive(name, measure, "agree")
    documents = people.by_document()
    labels = {}
    for docid, said in documents.items():
        if len(said) > 1 and (tokens := Tokens(frame, docid)).known:
            labels[docid] = {person: tokens.labels(spans) for person, spans in said.items()}
    pairs, per_type = [], defaultdict(list)
    for (a, ours), (b, theirs) in combinations(people.spans.items(), 2):
        common = [docid for docid in ours if docid in theirs]
        matches = match(
            measure,
            *(chain.from_iterable(map(work.__getitem__, common)) for work in (ours, theirs)),
            min_iou=min_iou,
        )
        for kind, counts in matches.by_type().items():
            per_type[kind or UNTYPED].append(counts.f1)
        kappa = cohen_kappa(
            *([label for d in common if d in labels for label in labels[d][who]] for who in (a, b))
        )
        f1 = matches.counts.f1 if matches.gold or matches.pred else None
        pairs.append(AnnotatorPair(a=a, b=b, f1=f1, documents=len(common), token_kappa=kappa))
    if not any(pair.documents for pair in pairs):
        frame.notices.add(
            "no-shared-documents", None, "No two annotators had the same document. Check the document ids."
        )
    disagreements = [
        found
        for docid, said in documents.items()
        for found in _disagreements(frame, docid, said, measure, min_iou)
    ]
    return Agreement(
        signature=people.signature(measures=name),
        notices=list(frame.notices),
        measure=name,
        mean_f1=_mean(pair.f1 for pair in pairs),
        per_type={kind: fmean(per_type[kind]) for kind in sorted(per_type, key=natural)},
        per_annotator={
            who: _mean(pair.f1 for pair in pairs if who in (pair.a, pair.b)) for who in people.spans
        },
        pairs=pairs,
        token_alpha=krippendorff_alpha(
            unit for said in labels.values() for unit in zip(*said.values(), strict=True)
        ),
        token_kappa=pairs[0].token_kappa if len(pairs) == 1 else None,
        documents=dict(Counter(found.docid for found in disagreements).most_common()),
        disagreements=disagreements,
        examples=examples,
    )


def _disagreements(
    frame: Frame, docid: str, said: dict[str, list[Span]], measure: Measure, min_iou: float
) -> Iterator[Disagreement]:
    """The spans that not everyone marked, in groups that overlap."""
    keys = {name: set(map(measure.key, spans)) for name, spans in said.items()}
    unanimous = set.intersection(*keys.values())
    disputed = [
        (span, name) for name, spans in said.items() for span in spans if measure.key(span) not in unanimous
    ]
    groups: list[list[tuple[Span, str]]] = []
    reached = 0
    for span, name in sorted(disputed, key=lambda entry: in_order(entry[0])):
        if not groups or span.start >= reached:
            groups.append([])
            reached = span.end
        groups[-1].append((span, name))
        reached = max(reached, span.end)
    for group in groups:
        if not any(measure.select(span for span, _ in group)):
            continue
        views = {name: tuple(span for span, who in group if who == name) for name in said}
        sizes = Counter(frozenset(map(measure.key, view)) for view in views.values())
        first, *others = sorted(
            views.values(), key=lambda view: (-sizes[frozenset(map(measure.key, view))], -len(view))
        )
        kinds = (
            {item.kind for item in classify(measure, first, other, min_iou)} - {"correct"} for other in others
        )
        if kind := min(next(filter(None, kinds), ()), key=CLASSES.index, default=None):
            context, shown = excerpt(frame, (span for span, _ in group))
            spans = {
                name: [s for s, (_, who) in zip(shown, group, strict=True) if s and who == name]
                for name in said
            }
            yield Disagreement(kind, docid, spans, context)
