"""What is in an input, how it is read, and what is left unread."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Unpack

from nereval.config import NO_RUNS, configured
from nereval.files.output import refuse_overwrite, write_files
from nereval.files.source import Source
from nereval.formats.detected import NoLayoutError, comments_on, detected_layout
from nereval.formats.detected.comments import SAVED
from nereval.inputs.context import open_context
from nereval.inputs.gold import readable_twice
from nereval.inputs.signature import Signature, digest_of
from nereval.layouts.bundled import bundled_names, bundled_text
from nereval.layouts.loading import StatedLayout
from nereval.layouts.model import VERSION, Layout
from nereval.layouts.paths import spelt
from nereval.layouts.toml_text import toml_text
from nereval.model.arguments import Argument, by_interface, command_name
from nereval.model.data import Data
from nereval.model.problems import InputError
from nereval.model.result import Input
from nereval.model.runtime import entry_point
from nereval.options.described import lists_options
from nereval.options.schema import Options, files_named
from nereval.options.settings import Reading
from nereval.prepare.target import Context
from nereval.tasks.inspect.draft import draft_for
from nereval.tasks.inspect.outline import Node, Outline
from nereval.tasks.inspect.result import FoundPath, Inspection, LayoutPath
from nereval.tasks.inspect.roles import UNREAD, Use, roles_by_name, roles_under, uses_in
from nereval.tasks.inspect.sample import Sample, sample_of
from nereval.tasks.inspect.trial import Trial, bundled_layout_of, name_for

_Target = str | os.PathLike[str] | None
_LONGEST_EXAMPLE = 60
_MOST_KEYS = 5


@lists_options(Options)
@entry_point
@configured(NO_RUNS)
def inspect(
    source: Data | None = None, *, save: _Target = None, draft: _Target = None, **options: Unpack[Options]
) -> Inspection:
    """Show what is in an input, how it is read, and what is left unread.

    Args:
        source: A file, a folder, a pattern or data in memory. Without one, only `layout` is shown.
        save: A file to which to write the layout that was detected, or a copy of the one that was stated.
        draft: A new file to which to write a layout to fill in.
        **options: How the input is read. With `layout`, it is read under that layout. `Options` has them all.

    Returns:
        The paths with their roles, the first spans and the layout. An input that cannot be read raises
        nothing: its result has `readable` false, the `cause`, and a `draft` of a layout.

    Raises:
        InputError: `save` or `draft` cannot be written, or no layout can say how the input is read.

    Examples:
        >>> found = inspect([{"text": "Ada left", "spans": [{"start": 0, "end": 3, "label": "PER"}]}])
        >>> found.readable, found.first_spans
        (True, ['0: [Ada](PER) left'])
        >>> found.paths[-1].path, found.paths[-1].role
        ('spans[*].label', 'type')
    """
    result, files = inspect_with_files(source, save, draft, options)
    write_files(files)
    return result


def inspect_with_files(
    source: Any, save: _Target, draft: _Target, options: Mapping[str, Any]
) -> tuple[Inspection, dict[str, str]]:
    """The result, and the content of the files that were asked for."""
    refuse_overwrite([save, draft], [source, *files_named(options).values()])
    if draft and os.path.isfile(draft):
        cause = "this exists already, and a draft replaces no file: it may have been filled in."
        raise InputError(cause, "Choose another name.", os.fspath(draft))
    if save and _was_written_by_hand(save):
        cause = "this exists already, and was not saved by nereval, so it is not replaced."
        raise InputError(cause, "Remove it, or choose another name.", os.fspath(save))
    context = open_context(options, source)
    if source is None:
        result = _of_layout_alone(context)
    else:
        result = _inspected(source, context, wants_layout=bool(save), wants_draft=bool(draft))
    files = {}
    if save:
        files[os.fspath(save)] = _layout_to_save(result)
    if draft:
        files[os.fspath(draft)] = _draft_to_save(result)
    return result, files


def _was_written_by_hand(path: str | os.PathLike[str]) -> bool:
    if not os.path.isfile(path):
        return False
    with Source(path, None) as source:
        opening = source.opening
    is_bundled = any(bundled_text(name).startswith(opening) for name in bundled_names())
    return not is_bundled and not opening.startswith(f"# {SAVED}")


def _layout_to_save(result: Inspection) -> str:
    if result.layout_text is not None:
        return result.layout_text
    remedy = "It is read without one."
    if result.bundled:
        remedy = f"To copy a bundled layout that reads it, add {Argument('layout', result.bundled)}."
    elif result.paths:
        remedy = f"For a layout to fill in, pass {Argument('draft', 'FILE')} instead."
    if result.readable:
        raise InputError(f"no layout says how this is read: {result.no_layout}.", remedy, result.file)
    cause = f"there is no layout to save, since the input cannot be read: {result.cause}"
    raise InputError(cause, remedy if result.paths else result.remedy or "")


def _draft_to_save(result: Inspection) -> str:
    if result.draft is None:
        remedy = "A layout is for JSON, XML or a table."
        raise InputError("there are no records of which to make a draft.", remedy, result.file)
    return result.draft


def _of_layout_alone(context: Context) -> Inspection:
    stated = context.settings.reading("only").layout
    if stated is None:
        call = by_interface(shell="FILE", python="a file or data")
        raise InputError(f"{command_name('inspect')} needs {call}, or {Argument('layout')}.", "Pass one.")
    signature = str(Signature.of(context, []))
    return Inspection(signature=signature, notices=[], readable=True, **_Known.stated(stated).described())


@dataclass(frozen=True, slots=True)
class _Known:
    """The layout of an input, or why it has none."""

    layout: Layout | None = None
    text: str | None = None
    name: str | None = None
    why_none: str | None = None

    @classmethod
    def stated(cls, stated: StatedLayout) -> _Known:
        return cls(stated.layout, stated.text or toml_text(stated.layout), stated.name)

    @classmethod
    def detected(cls, data: Any, reading: Reading, trial: Trial) -> _Known:
        try:
            layout = detected_layout(data, reading)
        except NoLayoutError as error:
            return cls(why_none=error.why)
        return cls(layout, toml_text(layout, comments_on(trial.as_read, reading)))

    def described(self) -> dict[str, Any]:
        """The result's fields for it."""
        keys = self.layout and {"version": VERSION} | self.layout.model_dump(exclude_defaults=True)
        return {
            "layout": keys,
            "layout_text": self.text,
            "layout_name": self.name,
            "no_layout": self.why_none,
        }


def _inspected(source: Any, context: Context, *, wants_layout: bool, wants_draft: bool) -> Inspection:
    reading = context.settings.reading("only")
    data = readable_twice(source)
    sample = sample_of(data, reading)
    try:
        trial: Trial | None = Trial.of(data, sample, reading, context)
    except InputError as error:
        if not (sample.values or sample.first_lines):
            raise
        trial, outcome = None, _of_failure(error, data, sample, context)
    if trial:
        outcome = _of_success(trial, context)
    known = _known_layout(data, reading, sample, trial, wants_layout)
    finds_nothing = not reading.layout and (trial is None or not trial.whole.spans)
    needs_draft = wants_draft or finds_nothing or _leaves_some_unread(trial, known)
    return Inspection(
        **outcome,
        **known.described(),
        **_of_paths(sample, known, trial),
        bundled=bundled_layout_of(data, sample, reading, context) if finds_nothing else None,
        first_lines=sample.first_lines,
        draft=_draft(sample) if needs_draft else None,
    )


def _of_success(trial: Trial, context: Context) -> dict[str, Any]:
    described = Input.of("input", trial.whole, trial.parts[0].gold.source.unit)
    return {
        "signature": str(Signature.of(context, [digest_of(trial.as_read)])),
        "notices": trial.notices(context),
        "inputs": context.with_texts([described]),
        "readable": True,
        "partial": trial.is_partial,
        "first_spans": trial.first_spans(),
        **described.model_dump(include={"file", "format", "documents", "spans", "fields"}),
    }


def _of_failure(error: InputError, data: Any, sample: Sample, context: Context) -> dict[str, Any]:
    return {
        "signature": str(Signature.of(context, [])),
        "notices": list(context.notices),
        "readable": False,
        "file": name_for(data),
        "format": sample.format,
        "cause": error.headline,
        "remedy": error.remedy,
    }


def _known_layout(
    data: Any, reading: Reading, sample: Sample, trial: Trial | None, is_wanted: bool
) -> _Known:
    if reading.layout:
        return _Known.stated(reading.layout)
    if trial is None or not (sample.values or is_wanted):
        return _Known()
    if trial.is_partial and not is_wanted:
        return _Known(why_none=f"one is found only by reading all of the input, as {Argument('save')} does")
    return _Known.detected(data, reading, trial)


def _leaves_some_unread(trial: Trial | None, known: _Known) -> bool:
    """Whether detection passes over what could be annotations, and there is no layout to add them to."""
    return trial is not None and known.layout is None and bool(trial.whole.provenance.suspects)


def _draft(sample: Sample) -> str | None:
    if not sample.values:
        return None
    return draft_for(Outline(sample).root, is_one_value=sample.is_one_value)


def _of_paths(sample: Sample, known: _Known, trial: Trial | None) -> dict[str, Any]:
    if not sample.values:
        return {}
    uses = list(uses_in(known.layout)) if known.layout else []
    outline = Outline(sample, [use.steps for use in uses])
    nodes = list(outline.root.walk())
    if trial is None:
        roles = {node: None if node.children else UNREAD for node in nodes}
    elif known.layout:
        roles = roles_under(uses, outline.root, trial.whole.provenance)
    else:
        roles = roles_by_name(outline.root, trial.whole.provenance)
    return {
        "starts_from": sample.starts_from(),
        "paths": [path for node in nodes for path in _found_paths(node, roles[node])],
        "sampled": outline.is_partial,
        "layout_paths": [] if trial else [_layout_path(use, nodes) for use in uses],
    }


def _found_paths(node: Node, role: str | None) -> Iterator[FoundPath]:
    path, keys = spelt(node.steps), [_shortened(key) for key in node.keys[:_MOST_KEYS]]
    for kind, count in node.kinds.most_common():
        example = None if kind in ("array", "object") else _example(node.examples.get(kind))
        yield FoundPath(path=path, kind=kind, count=count, example=example, role=role, keys=keys)
    if not node.kinds:
        yield FoundPath(path=path, kind=None, count=0, example=None, role=role, keys=keys)


def _example(value: Any) -> bool | int | float | str | None:
    """A value that JSON can hold."""
    if value is None or (isinstance(value, int | float) and abs(value) < 2**63 and math.isfinite(value)):
        return value
    return _shortened(str(value))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_EXAMPLE else f"{text[: _LONGEST_EXAMPLE - 1]}…"


def _layout_path(use: Use, nodes: list[Node]) -> LayoutPath:
    return LayoutPath(key=use.key, path=spelt(use.steps), count=sum(n.count for n in nodes if use.ends_at(n)))
