"""Score named-entity recognition and linking, and find out why a score is low.

>>> import nereval
>>> nereval.score([["B-PER", "I-PER", "O"]], [["B-PER", "I-PER", "B-LOC"]]).micro.precision
0.5
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nereval.model.version import __version__

if TYPE_CHECKING:
    from nereval import labels
    from nereval.compat.huggingface import compute_metrics
    from nereval.inputs.loading import read
    from nereval.model.corpus import Corpus, Document
    from nereval.model.counts import Counts, Score
    from nereval.model.notice import Notice
    from nereval.model.problems import InputError
    from nereval.model.span import Span
    from nereval.render.page import report
    from nereval.render.plots import plot
    from nereval.stats.leaderboard import Comparison
    from nereval.tasks.agree.compute import Agreement, agree
    from nereval.tasks.benchmark.compute import Benchmark, benchmark
    from nereval.tasks.check.compute import Check, check
    from nereval.tasks.compare.compute import compare
    from nereval.tasks.convert.compute import convert
    from nereval.tasks.errors.compute import Errors, errors
    from nereval.tasks.merge.compute import Merged, merge
    from nereval.tasks.score.accumulator import Accumulator
    from nereval.tasks.score.compute import score
    from nereval.tasks.score.result import Report
    from nereval.tasks.score.shortcuts import (
        f1_ner,
        f1_nerd,
        precision_ner,
        precision_nerd,
        recall_ner,
        recall_nerd,
    )
    from nereval.tasks.tokens.compute import TokenReport, score_tokens

# Each name is imported on first use, so that a small run does not pay for NumPy, Jinja2 or the rest.
_HOMES = {
    "tasks.score.accumulator": ("Accumulator",),
    "tasks.agree.compute": ("Agreement", "agree"),
    "tasks.benchmark.compute": ("Benchmark", "benchmark"),
    "tasks.check.compute": ("Check", "check"),
    "tasks.compare.compute": ("compare",),
    "tasks.convert.compute": ("convert",),
    "tasks.errors.compute": ("Errors", "errors"),
    "inputs.loading": ("read",),
    "stats.leaderboard": ("Comparison",),
    "tasks.merge.compute": ("Merged", "merge"),
    "tasks.score.result": ("Report",),
    "tasks.score.compute": ("score",),
    "tasks.score.shortcuts": (
        "f1_ner",
        "f1_nerd",
        "precision_ner",
        "precision_nerd",
        "recall_ner",
        "recall_nerd",
    ),
    "tasks.tokens.compute": ("TokenReport", "score_tokens"),
    "compat.huggingface": ("compute_metrics",),
    "model.corpus": ("Corpus", "Document"),
    "model.counts": ("Counts", "Score"),
    "model.notice": ("Notice",),
    "model.problems": ("InputError",),
    "model.span": ("Span",),
    "render.page": ("report",),
    "render.plots": ("plot",),
}

__all__ = [
    "Accumulator", "Agreement", "Benchmark", "Check", "Comparison", "Corpus", "Counts", "Document", "Errors",
    "InputError", "Merged", "Notice", "Report", "Score", "Span", "TokenReport", "__version__", "agree",
    "benchmark", "check", "compare", "compute_metrics", "convert", "errors", "f1_ner", "f1_nerd", "labels",
    "merge", "plot", "precision_ner", "precision_nerd", "read", "recall_ner", "recall_nerd", "report",
    "score", "score_tokens",
]  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "labels":
            return import_module("nereval.labels")
        for module, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"nereval.{module}"), name))
        raise AttributeError(f"module 'nereval' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
