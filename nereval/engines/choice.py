"""Whether an SQL engine comes into question. Small runs ask this, and import no engine."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any, Literal, get_args

from nereval.model.problems import choice
from nereval.model.values import is_path

Engine = Literal["auto", "python", "duckdb"]
ENGINES: tuple[Engine, ...] = get_args(Engine)
LARGE = 24 * 2**20
"""From this many bytes on, DuckDB makes up for the time that it takes to start."""


def is_spark_frame(data: object) -> bool:
    """Whether the data lives on a Spark cluster."""
    return type(data).__module__.startswith("pyspark.sql")


def may_use_sql(engine: Engine, inputs: Sequence[Any]) -> bool:
    """Whether the engine was asked for, the data is in Spark, or the files are large enough for DuckDB."""
    choice("engine", engine, dict.fromkeys(ENGINES))
    if engine == "duckdb" or any(map(is_spark_frame, inputs)):
        return True
    are_files = engine == "auto" and all(is_path(data) and os.path.isfile(data) for data in inputs)
    return are_files and sum(map(os.path.getsize, inputs)) >= LARGE and find_spec("duckdb") is not None
