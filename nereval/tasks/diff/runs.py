"""How the change of gold moves each run's score and rank."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from nereval.measures.table import align, common_measures, notices_under
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument
from nereval.model.counts import Score
from nereval.model.notice import Notice, notice
from nereval.model.problems import InputError
from nereval.prepare.aligned import AlignedCorpora
from nereval.prepare.selection import done_ids
from nereval.prepare.target import Context
from nereval.tasks.diff.result import RunChange
from nereval.tasks.diff.run_pairing import Origin, beside_both, possible_origins
from nereval.tasks.diff.versions import Versions


class Scored(NamedTuple):
    """The runs, each against both versions."""

    measure: str
    documents: int
    runs: list[RunChange]
    inputs: list[Annotations]
    """The runs, decoded."""
    notices: list[Notice]


def scored(
    versions: Versions, loaded: Mapping[str, Annotations], names: Sequence[str], context: Context
) -> Scored:
    """Each run's scores on the documents whose text is in both versions, the best on the new one first."""
    unedited = {now: was for now, was in versions.old_ids.items() if now not in versions.edited}
    if not unedited:
        cause = "no document has the same text in both versions, so the runs cannot be scored against both."
        raise InputError(cause, "Score each version's own runs against it.")
    paired_runs = {
        name: _likeliest(possible_origins(run, versions, context), versions, unedited, names, context)
        for name, run in loaded.items()
    }
    if context.settings.documents == "common":
        unedited = _in_every_run(unedited, paired_runs.values(), versions)
    pairs = {
        name: beside_both(run, own, versions, unedited, context) for name, (own, run) in paired_runs.items()
    }
    old_runs, new_runs = zip(*pairs.values(), strict=True)
    [measure] = common_measures(old_runs, names or _shared_measure(old_runs, new_runs))
    common_measures(new_runs, [measure])
    notices: list[Notice] = []
    old_scores: dict[str, Score] = {}
    new_scores: dict[str, Score] = {}
    for name, pair in pairs.items():
        found = []
        for scores, run in zip((old_scores, new_scores), pair, strict=True):
            alignment = align(run, measure, context.settings)
            scores[name] = alignment.counts.score()
            found.append(list(notices_under(run, [measure], alignment)))
        notices += _naming_versions(found[0], found[1], paired_runs[name][1])
    rows = [
        RunChange(
            name=name,
            old=old_scores[name],
            new=new_scores[name],
            difference=new_scores[name].f1 - old_scores[name].f1,
            old_rank=_rank(name, old_scores),
            new_rank=_rank(name, new_scores),
        )
        for name in pairs
    ]
    rows.sort(key=lambda row: row.new_rank)
    return Scored(measure, len(unedited), rows, [run for _, run in paired_runs.values()], notices)


def _in_every_run(old_ids: dict[str, str], runs: Iterable[Origin], versions: Versions) -> dict[str, str]:
    """Under `--documents common`, all runs are ranked on the same documents."""
    for own, run in runs:
        if run.documents:
            done = done_ids(run)
            old_ids = {
                now: was for now, was in old_ids.items() if (was if own is versions.old else now) in done
            }
    if not old_ids:
        cause = "no document of both versions is in every run."
        raise InputError(cause, f"Leave {Argument('documents', 'common')} out.")
    return old_ids


def _shared_measure(old_runs: Sequence[AlignedCorpora], new_runs: Sequence[AlignedCorpora]) -> list[str]:
    """The usual measure of the version that has fewer labels."""
    fewer = min(old_runs, new_runs, key=lambda runs: len(runs[0].gold.fields or ("type", "entity_id")))
    return list(common_measures(fewer, []))


def _rank(name: str, scores: Mapping[str, Score]) -> int:
    """Runs with the same F1 share a rank."""
    return 1 + sum(score.f1 > scores[name].f1 for score in scores.values())


def _likeliest(
    origins: Sequence[Origin],
    versions: Versions,
    unedited: Mapping[str, str],
    names: Sequence[str],
    context: Context,
) -> Origin:
    """Of two versions that fit a run, the one that gives it higher scores, with a notice if they differ."""
    if len(origins) == 1:
        return origins[0]
    scores = []
    for own, run in origins:
        with suppress(InputError):
            old, new = beside_both(run, own, versions, unedited, context)
            [measure] = common_measures([old], names or _shared_measure([old], [new]))
            scores.append(
                ((own, run), [align(one, measure, context.settings).counts.score() for one in (old, new)])
            )
    if not scores:
        return origins[0]
    scores.sort(key=lambda one: -sum(score.f1 for score in one[1]))
    (own, run), best = scores[0]
    _, worst = scores[-1]
    if [score.f1 for score in best] == [score.f1 for score in worst]:
        return own, run
    taken, other = ("old", "new") if own is versions.old else ("new", "old")
    message = (
        "The run has no texts to show which version it was made on, and the two differ in their documents' "
        f"order, spacing or offset unit. It was read as a run on the {taken} version, which scores it "
        f"higher. As one on the {other} version, its old F1 would be {100 * worst[0].f1:.2f} and its new F1 "
        f"{100 * worst[1].f1:.2f}. To settle it, give the run its documents' texts or tokens."
    )
    return own, run.noting(notice("assumed-pairing", run.name, message))


def _naming_versions(old: Sequence[Notice], new: Sequence[Notice], run: Annotations) -> Iterator[Notice]:
    """The notices of a run against each version. One about the run says which version it is true of."""

    def finding(found: Notice) -> tuple[object, ...]:
        return found.code, found.file, found.message, found.count

    in_both = set(map(finding, old)).intersection(map(finding, new))
    for name, notices in (("old", old), ("new", new)):
        for found in notices:
            if found.file != run.name or found in run.notices:
                yield found
            elif finding(found) not in in_both:
                yield replace(found, message=f"{found.count:,} against the {name} version: {found.message}")
            elif found in old and found in new:
                yield replace(found, message=f"Against both versions: {found.message}")
            elif name == "old":
                yield replace(found, message=f"Against both versions, under the old ids: {found.message}")
