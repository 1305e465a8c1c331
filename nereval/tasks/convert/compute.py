"""Write a corpus in another format, or say what that format cannot hold."""

import os
from collections.abc import Iterable
from typing import Any, Unpack

from nereval import tags
from nereval.files.output import refuse_overwrite, write_files
from nereval.inputs.accounting import unused_in
from nereval.inputs.context import open_context
from nereval.inputs.signature import Signature, digest_of
from nereval.inputs.single import read_single
from nereval.model.problems import choice
from nereval.model.result import Input
from nereval.model.runtime import entry_point
from nereval.model.values import many
from nereval.options.schema import FILE_OPTIONS, Options
from nereval.tasks.convert.result import Converted
from nereval.writing.encode import WRITERS, encode, format_for
from nereval.writing.losses import DROPPABLE


@entry_point
def convert(
    source: Any,
    target: str | os.PathLike[str] | None = None,
    *,
    to: str | None = None,
    to_scheme: str | None = None,
    drop: str | Iterable[str] | None = None,
    **options: Unpack[Options],
) -> Converted:
    """Convert an input, and write it to `target` if there is one.

    An annotation that the format cannot hold is an error, unless `drop` names it.

    >>> print(convert([{"text": "Ada sang", "spans": [[0, 3, "PER"]]}], to="conll").content.split())
    ['Ada', 'B-PER', 'sang', 'O']
    """
    to = format_for(target, to)
    writer, scheme = choice("format to write", to, WRITERS), tags.to_scheme(to_scheme) or "BIO"
    dropped = {name for name in many(drop) if choice("thing to drop", name, DROPPABLE)}
    refuse_overwrite([None if writer.is_folder else target], [source, *map(options.get, FILE_OPTIONS)])
    context = open_context(options, source)
    as_read, whole = read_single(source, context)
    content, given, unit = encode(
        whole.noting(unused_in(context.settings, [whole])), context, to, scheme, dropped
    )
    if target is not None:
        write_files({target: content})
    return Converted(
        signature=str(Signature.of(context, [digest_of(as_read)], to=to, drop=sorted(dropped))),
        notices=[*context.notices, *given.notices],
        inputs=context.with_texts([Input.of("input", whole, unit)]),
        format=to,
        documents=len(given.docids),
        spans=len(given.spans.located()),
        content=content if isinstance(content, str) else "",
        files=content if isinstance(content, dict) else {},
    )
