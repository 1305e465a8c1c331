"""What changed between two versions of a corpus."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Union, Unpack

from nereval.config import ONE_MEASURE, configured
from nereval.formats.load import load
from nereval.inputs.context import open_context, require_names_used
from nereval.inputs.naming import named_inputs
from nereval.inputs.signature import Signature, digest_of
from nereval.inputs.unused import unused_in
from nereval.measures.table import one_name
from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument
from nereval.model.data import Data
from nereval.model.notice import Notice, option_of, unused_option
from nereval.model.problems import InputError
from nereval.model.result import Input
from nereval.model.runtime import entry_point
from nereval.options.described import lists_options
from nereval.options.schema import Options
from nereval.options.settings import Reading
from nereval.prepare.target import Context
from nereval.tasks.diff.changes import Changes
from nereval.tasks.diff.listing import listed
from nereval.tasks.diff.result import Diff, DocumentCounts
from nereval.tasks.diff.runs import scored
from nereval.tasks.diff.versions import Versions, read_version, reading_of

if TYPE_CHECKING:
    from nereval.layouts.model import Layout

_Fields = Mapping[str, Any] | str | Iterable[str] | None
_Layout = Union[str, os.PathLike[str], Mapping[str, Any], "Layout", None]


def is_for_runs(option: str) -> bool:
    """Whether an option says only how runs are read or scored."""
    others = ("measures", "documents", "min_score", "relocate", "whole_words", "normalize", "type_weights")
    return option.startswith("pred_") or option in others


@lists_options(Options)
@entry_point
@configured(ONE_MEASURE)
def diff(
    old: Data,
    new: Data,
    *,
    runs: Mapping[str, Data] | Iterable[Data] | str | None = None,
    measures: str | Iterable[str] | None = None,
    old_field: _Fields = None,
    new_field: _Fields = None,
    old_layout: _Layout = None,
    new_layout: _Layout = None,
    examples: int = 20,
    summary_only: bool = False,
    **options: Unpack[Options],
) -> Diff:
    """Say which documents and spans were added, removed and changed between two versions of a corpus.

    Documents pair by id where both versions have ids, and otherwise by text. Offsets are carried through an
    edited text, so a span that only moved is the same.

    Args:
        old: The earlier version: a path, or data in any form that `score` takes as gold.
        new: The later version, which may have another format.
        runs: Systems' outputs for either version, as paths or as a dict from names to data. Each is scored
            against both versions, on the documents whose text is in both.
        measures: The one measure for the runs. Default: by what the versions have.
        old_field: As `field`, for the old version alone.
        new_field: As `field`, for the new version alone.
        old_layout: As `layout`, for the old version alone.
        new_layout: As `layout`, for the new version alone.
        examples: How many changes the printed result shows.
        summary_only: Keep only the first `examples` of each kind in `items`, which is faster.
        **options: Those for gold, such as `gold_offsets`, apply to both versions, and those for runs to
            `runs`.

    Returns:
        A `Diff` with the counts in `documents` and `spans`, which type became which in `types`, the scores in
        `runs`, and each change in `items`. Its `changed` is false if the versions are the same.

    Raises:
        InputError: An input cannot be read, the versions have no document in common, or a run fits neither.

    Examples:
        >>> old = [{"id": "d", "text": "Ada left Nokia", "spans": [[0, 3, "PER"], [9, 14, "LOC"]]}]
        >>> new = [{"id": "d", "text": "Then Ada left Nokia", "spans": [[5, 8, "PER"], [14, 19, "ORG"]]}]
        >>> found = diff(old, new)
        >>> found.documents.edited, found.spans.same, found.spans.retyped, found.types[0].new
        (1, 1, 1, 'ORG')
    """
    if examples < 0:
        raise InputError(f"{Argument('examples')} is {examples}.", "Use a whole number from 0.")
    names = one_name(measures, "runs are ranked")
    named = {} if runs is None else named_inputs(runs, "run")
    context = open_context(options, old, new, *named.values())
    old_reading = reading_of("old", options, old_field, old_layout)
    new_reading = reading_of("new", options, new_field, new_layout)
    old_read, old_decoded = read_version(old, old_reading, context)
    new_read, new_decoded = read_version(new, new_reading, context)
    loaded = {name: load(data, context.settings.reading("pred"), name) for name, data in named.items()}
    require_names_used(context, [old_read, new_read, *loaded.values()])

    versions = Versions.of(old_decoded, new_decoded, context)
    versions.require_common_document()
    changes = Changes.of(versions, context.settings.min_iou)
    ranking = scored(versions, loaded, names, context) if loaded else None
    measure = ranking.measure if ranking else None
    run_inputs = ranking.inputs if ranking else []

    own = _own_settings(old_reading, context) | _own_settings(new_reading, context)
    signature = Signature.of(context, map(digest_of, (old_read, new_read)), measures=measure, **own)
    return Diff(
        signature=str(signature),
        inputs=context.with_texts(
            [
                versions.old.side.described("old"),
                versions.new.side.described("new"),
                *(Input.of("pred", run) for run in run_inputs),
            ]
        ),
        notices=[
            *versions.notices,
            *changes.notices(),
            *(ranking.notices if ranking else ()),
            *_unused(context, names, [old_decoded, new_decoded], run_inputs),
        ],
        paired_by=versions.paired_by,
        documents=_document_counts(changes),
        spans=changes.counts(),
        types=changes.types(),
        uncompared=list(changes.uncompared),
        measure=measure,
        scored_documents=ranking.documents if ranking else None,
        runs=ranking.runs if ranking else [],
        items=listed(changes, examples if summary_only else None),
        examples=examples,
    )


def _own_settings(reading: Reading, context: Context) -> dict[str, Any]:
    """For the signature, the fields and the layout that only one version was read with."""
    shared = context.settings.reading("gold")
    own: dict[str, Any] = {}
    if reading.fields != shared.fields:
        own[f"{reading.version}_field"] = reading.fields
    if reading.layout and reading.layout != shared.layout:
        own[f"{reading.version}_layout"] = reading.layout
    return own


def _document_counts(changes: Changes) -> DocumentCounts:
    versions = changes.versions
    relabelled, edited = len(changes.relabelled()), len(versions.edited)
    return DocumentCounts(
        same=len(versions.old_ids) - relabelled - edited,
        relabelled=relabelled,
        edited=edited,
        added=len(versions.added),
        removed=len(versions.removed),
    )


def _unused(
    context: Context, measures: list[str], versions: list[Annotations], runs: list[Annotations]
) -> list[Notice]:
    """The notices for options that change nothing."""
    notices = unused_in(context, [*versions, *runs], golds=len(versions))
    if runs:
        return notices
    given = [*context.settings.given(), *(["measures"] if measures else [])]
    idle = list(filter(is_for_runs, given))
    notices = [found for found in notices if getattr(option_of(found), "option", None) not in idle]
    for option in idle:
        why = f"It is for runs, and {Argument('runs')} names none."
        if option in ("pred_field", "pred_layout"):
            why += f" For the new version, pass {Argument(option.replace('pred', 'new'))}."
        notices.append(unused_option(Argument(option), why))
    return notices
