"""How far annotators agree, and where they do not."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Unpack

from nereval.config import NO_RUNS, configured
from nereval.inputs.annotators import Annotators
from nereval.measures.alignment import Measure
from nereval.measures.table import Contents, choose, fields_of, one_name, require_needs
from nereval.model.arguments import Argument
from nereval.model.data import Data
from nereval.model.notice import notice
from nereval.model.problems import InputError
from nereval.model.runtime import entry_point
from nereval.options.described import lists_options
from nereval.options.schema import Options
from nereval.stats.resampling import Resampler
from nereval.tasks.agree.disagreements import find_disagreements
from nereval.tasks.agree.overlap import Overlap
from nereval.tasks.agree.pair_scores import PairScores
from nereval.tasks.agree.result import MOST_IN_MATRIX, Agreement
from nereval.tasks.agree.token_labels import TokenLabels


@lists_options(Options)
@entry_point
@configured(NO_RUNS)
def agree(
    annotators: Mapping[str, Data] | Iterable[Data] | str,
    *,
    measures: str | Iterable[str] | None = None,
    examples: int = 5,
    summary_only: bool = False,
    trials: int = 10_000,
    seed: int = 0,
    **options: Unpack[Options],
) -> Agreement:
    """Measure agreement between annotators.

    Args:
        annotators: An input for each annotator, as a list of paths or a dict from names to data; or one
            export that has several.
        measures: The one measure, which must treat both sides alike. Default: by what the annotators gave.
        examples: How many examples the printed result shows.
        summary_only: Keep only the first `examples` of the disagreements, which is faster on a large corpus.
            Of over 100 annotators, also keep only the pairs that share a document.
        trials: How many times the documents are resampled for intervals and tests.
        seed: The seed of the resampling.
        **options: How the inputs are read and prepared. `Options` has them all.

    Returns:
        An `Agreement`, with `mean_f1`, each pair's F1 and the `disagreements`.

    Raises:
        InputError: An input cannot be read, or there are fewer than two annotators.

    Examples:
        >>> agree({"ann": [("d", 0, 3, "PER"), ("d", 5, 9, "LOC")], "bo": [("d", 0, 3, "PER")]}).mean_f1
        0.6666666666666666
    """
    names = one_name(measures, "agreement is measured")
    draw = Resampler(trials, seed)
    people = Annotators.read(annotators, options)
    name, measure = _measure_for(people, names)
    overlap = Overlap(people)
    labels = TokenLabels(people.aligned, overlap, measure)
    scores = PairScores(people, overlap, measure, labels)
    notices = [*people.aligned.notices, *people.unchecked()]
    if not scores.pairs:
        message = "No two annotators had the same document. Check the document ids."
        notices += notice("no-shared-documents", None, message)
    is_crowd = len(people.spans) > MOST_IN_MATRIX
    pairs = scores.pairs if summary_only and is_crowd else scores.every_pair()
    docids, disagreements = find_disagreements(people, measure, examples if summary_only else None)
    return Agreement(
        **people.heading(measures=name, trials=None if trials == 10_000 else trials, seed=seed or None),
        notices=notices,
        measure=name,
        mean_f1=scores.of_all.mean(),
        interval=scores.interval(draw),
        pooled_f1=scores.pooled_f1(),
        per_type=scores.of_all.means_by_type(),
        per_annotator_type={who: own.means_by_type() for who, own in scores.of_annotator.items()},
        per_annotator={who: own.mean() for who, own in scores.of_annotator.items()},
        pairs=pairs,
        token_alpha=labels.alpha(),
        token_kappa=pairs[0].token_kappa if len(people.spans) == 2 else None,
        documents=dict(Counter(docids).most_common()),
        disagreements=disagreements,
        examples=examples,
    )


def _measure_for(people: Annotators, names: Sequence[str]) -> tuple[str, Measure]:
    """The measure that was named, or else the default one, if agreement can be measured under it."""
    inputs = fields_of(people.aligned.sides)
    chosen, _ = choose(names or Contents.in_any(inputs).default_names()[0], inputs)
    [(name, measure)] = chosen.items()
    measure.require_additive(name, "agree")
    if not measure.matching.symmetric:
        cause = f"{name} treats gold and a run differently, and annotators are equals."
        raise InputError(cause, f"Use {Argument('measures', 'ner')}.")
    require_needs(people.aligned, name)
    return name, measure
