"""A JSON result, read back as the object that wrote it."""

import os
from typing import TypeVar, overload

from nereval.files.source import Source
from nereval.inputs.stored import LATER_OR_EDITED, kind_of, result_json, validated
from nereval.model.problems import InputError, brief
from nereval.model.result import Result
from nereval.stats.leaderboard import Comparison
from nereval.tasks.agree.result import Agreement
from nereval.tasks.benchmark.result import Benchmark
from nereval.tasks.check.result import Check
from nereval.tasks.convert.result import Converted
from nereval.tasks.diff.result import Diff
from nereval.tasks.errors.result import Errors
from nereval.tasks.inspect.result import Inspection
from nereval.tasks.merge.result import Merged
from nereval.tasks.score.result import Report
from nereval.tasks.tokens.result import TokenReport

R = TypeVar("R", bound=Result)

RESULTS = (
    Report,
    TokenReport,
    Comparison,
    Benchmark,
    Errors,
    Check,
    Agreement,
    Merged,
    Converted,
    Inspection,
    Diff,
)
_BY_KIND = {result.kind: result for result in RESULTS}


@overload
def load_result(path: str | os.PathLike[str], kind: None = None) -> Result: ...
@overload
def load_result(path: str | os.PathLike[str], kind: type[R]) -> R: ...
def load_result(path: str | os.PathLike[str], kind: type[Result] | None = None) -> Result:
    """Open a result that was stored as JSON, by this release or an earlier one.

    Args:
        path: The file that `--json` or `to_dict` gave.
        kind: The class that you expect, such as `nereval.Report`. A type checker then knows the result's
            fields.

    Returns:
        An object of the class that wrote the file.

    Raises:
        InputError: The file is no result, or is one of another kind.

    Examples:
        >>> load_result("fixtures/release-1.0/results/score.json", Report).micro.tp > 0
        True
    """
    with Source(path, None) as source:
        data = result_json(source)
        found = kind_of(data)
        if not (isinstance(found, str) and found in _BY_KIND):
            cause = f"this result's kind is {brief(found)}, which is none of {', '.join(sorted(_BY_KIND))}."
            raise InputError(cause, LATER_OR_EDITED)
        if kind not in (None, Result, _BY_KIND[found]):
            cause = f"this is a result of {found}, and kind is {getattr(kind, '__name__', brief(kind))}."
            raise InputError(cause, f"Pass the class {_BY_KIND[found].__name__}, or leave kind out.")
        return validated(_BY_KIND[found], data)
