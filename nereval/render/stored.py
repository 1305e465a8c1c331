"""A JSON result, read back as the object that wrote it."""

import os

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

_RESULTS = (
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
_BY_KIND = {result.kind: result for result in _RESULTS}


def load_result(path: str | os.PathLike[str]) -> Result:
    """The result in a file that `--json` or `to_dict` gave, of this release or an earlier one."""
    with Source(path, None) as source:
        data = result_json(source)
        kind = kind_of(data)
        if not (isinstance(kind, str) and kind in _BY_KIND):
            cause = f"this result's kind is {brief(kind)}, which is none of {', '.join(sorted(_BY_KIND))}."
            raise InputError(cause, LATER_OR_EDITED)
        return validated(_BY_KIND[kind], data)
