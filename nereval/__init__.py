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
    from nereval.analysis.accumulate import Accumulator
    from nereval.analysis.agree import Agreement, agree
    from nereval.analysis.benchmark import Benchmark, benchmark
    from nereval.analysis.check import Check, check
    from nereval.analysis.compare import compare
    from nereval.analysis.convert import convert
    from nereval.analysis.errors import Errors, errors
    from nereval.analysis.inputs import read
    from nereval.analysis.leaderboard import Comparison
    from nereval.analysis.merge import Merged, merge
    from nereval.analysis.report import Report
    from nereval.analysis.score import score
    from nereval.analysis.shortcuts import (
        f1_ner,
        f1_nerd,
        precision_ner,
        precision_nerd,
        recall_ner,
        recall_nerd,
    )
    from nereval.analysis.tokens import TokenReport, score_tokens
    from nereval.compat.huggingface import compute_metrics
    from nereval.model.corpus import Corpus, Document
    from nereval.model.counts import Counts, Score
    from nereval.model.notice import Notice
    from nereval.model.problems import InputError
    from nereval.model.span import Span
    from nereval.render.page import report
    from nereval.render.plots import plot

# Each name is imported on first use, so that a small run does not pay for NumPy, Jinja2 or the rest.
_HOMES = {
    "analysis.accumulate": ("Accumulator",),
    "analysis.agree": ("Agreement", "agree"),
    "analysis.benchmark": ("Benchmark", "benchmark"),
    "analysis.check": ("Check", "check"),
    "analysis.compare": ("compare",),
    "analysis.convert": ("convert",),
    "analysis.errors": ("Errors", "errors"),
    "analysis.inputs": ("read",),
    "analysis.leaderboard": ("Comparison",),
    "analysis.merge": ("Merged", "merge"),
    "analysis.report": ("Report",),
    "analysis.score": ("score",),
    "analysis.shortcuts": (
        "f1_ner",
        "f1_nerd",
        "precision_ner",
        "precision_nerd",
        "recall_ner",
        "recall_nerd",
    ),
    "analysis.tokens": ("TokenReport", "score_tokens"),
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
