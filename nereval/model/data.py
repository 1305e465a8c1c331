"""The type of what the public functions take as gold, a run or a corpus."""

import os
from collections.abc import Iterable
from typing import Any, Protocol, TypeAlias


class DataFrame(Protocol):
    """A table of pandas, Polars, Arrow or Spark."""

    @property
    def columns(self) -> Any: ...


Data: TypeAlias = str | os.PathLike[str] | Iterable[Any] | DataFrame
"""Annotations in any form that nereval reads.

That is a file, a folder or a pattern; a list of spans, documents or tag sequences; a dict of documents by
id; a data frame or a Hugging Face dataset; spaCy's documents; or a `Corpus`.
"""
