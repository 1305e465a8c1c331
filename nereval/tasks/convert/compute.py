"""Write a corpus in another format, or say what that format cannot hold."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Literal, Unpack

from nereval import tags
from nereval.config import NO_RUNS, configured
from nereval.files.output import refuse_overwrite, write_files
from nereval.formats.reviews import refuse_decided
from nereval.inputs.context import open_context
from nereval.inputs.signature import Signature, digest_of
from nereval.inputs.single import read_single
from nereval.inputs.unused import unused_in
from nereval.model.data import Data
from nereval.model.problems import choice
from nereval.model.result import Input
from nereval.model.runtime import entry_point
from nereval.model.values import many
from nereval.options.described import lists_options
from nereval.options.schema import Options, files_named
from nereval.tasks.convert.result import Converted
from nereval.writing.encode import WRITERS, encode, format_for
from nereval.writing.losses import DROPPABLE

# For type checkers, which cannot read the tables. A test holds each to its table.
WrittenFormat = Literal["jsonl", "conll", "csv", "neleval", "tweetnerd", "label-studio", "brat"]
Droppable = Literal[
    "type", "entity_id", "score", "votes", "candidates", "annotator", "optional", "region", "alternatives",
    "skipped", "strings",
]  # fmt: skip


@lists_options(Options)
@entry_point
@configured(NO_RUNS)
def convert(
    source: Data,
    target: str | os.PathLike[str] | None = None,
    *,
    to: WrittenFormat | None = None,
    to_scheme: str | None = None,
    drop: Droppable | Iterable[Droppable] | None = None,
    **options: Unpack[Options],
) -> Converted:
    """Write a corpus in another format.

    Args:
        source: The corpus: a path, or data in memory.
        target: The file to write. Without one, the text is only returned.
        to: The format to write. Default: by the extension of `target`.
        to_scheme: The tag scheme to write, for a format of tags.
        drop: The kinds of annotation to give up, if the format cannot hold them.
        **options: How the inputs are read and prepared. `Options` has them all.

    Returns:
        A `Converted`, whose `content` is the text.

    Raises:
        InputError: The input cannot be read, or the format cannot hold an annotation that `drop` does not
            name.

    Examples:
        >>> print(convert([{"text": "Ada sang", "spans": [[0, 3, "PER"]]}], to="conll").content.split())
        ['Ada', 'B-PER', 'sang', 'O']
    """
    format_name = format_for(target, to)
    writer = choice("format to write", format_name, WRITERS)
    scheme = tags.to_scheme(to_scheme) or "BIO"
    drops = many(drop)
    for name in drops:
        choice("thing to drop", name, DROPPABLE)
    dropped = set(drops)
    refuse_overwrite([None if writer.is_folder else target], [source, *files_named(options).values()])
    refuse_decided([target])
    context = open_context(options, source)
    as_read, whole = read_single(source, context)
    noted = whole.noting(unused_in(context, [whole]))
    content, given, unit = encode(noted, context, format_name, scheme, dropped)
    if target is not None:
        write_files({target: content})
    return Converted(
        signature=str(Signature.of(context, [digest_of(as_read)], to=format_name, drop=sorted(dropped))),
        notices=[*context.notices, *given.notices],
        inputs=context.with_texts([Input.of("input", whole, unit)]),
        format=format_name,
        documents=len(given.docids),
        spans=len(given.spans.located()),
        content=content if isinstance(content, str) else "",
        files=content if isinstance(content, dict) else {},
    )
