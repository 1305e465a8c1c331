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
    from nereval.compat.huggingface import compute_metrics, word_tags
    from nereval.compat.seqeval.metrics import classification_report
    from nereval.layouts.model import Layout
    from nereval.model.corpus import Corpus
    from nereval.model.counts import Counts, Score
    from nereval.model.data import Data
    from nereval.model.document import Document
    from nereval.model.notice import Notice
    from nereval.model.problems import InputError
    from nereval.model.span import Span
    from nereval.options.described import Options
    from nereval.render.page import report
    from nereval.render.plots import plot
    from nereval.render.stored import load_result
    from nereval.stats.leaderboard import Comparison
    from nereval.tasks.agree.compute import agree
    from nereval.tasks.agree.result import Agreement
    from nereval.tasks.benchmark.compute import benchmark
    from nereval.tasks.benchmark.result import Benchmark
    from nereval.tasks.check.compute import check
    from nereval.tasks.check.result import Check
    from nereval.tasks.compare.compute import compare
    from nereval.tasks.convert.compute import convert
    from nereval.tasks.diff.compute import diff
    from nereval.tasks.diff.result import Diff
    from nereval.tasks.errors.compute import errors
    from nereval.tasks.errors.result import Errors
    from nereval.tasks.inspect.compute import inspect
    from nereval.tasks.inspect.result import Inspection
    from nereval.tasks.merge.compute import merge
    from nereval.tasks.merge.result import Merged, Review
    from nereval.tasks.read.compute import read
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
    from nereval.tasks.tokens.compute import score_tokens
    from nereval.tasks.tokens.result import TokenReport

# Each name is imported on first use, so that a small run does not pay for NumPy, Jinja2 or the rest.
_HOMES = {
    "compat.huggingface": "compute_metrics word_tags",
    "tasks.read.compute": "read",
    "layouts.model": "Layout",
    "model.corpus": "Corpus",
    "model.counts": "Counts Score",
    "model.data": "Data",
    "options.described": "Options",
    "compat.seqeval.metrics": "classification_report",
    "model.document": "Document",
    "model.notice": "Notice",
    "model.problems": "InputError",
    "model.span": "Span",
    "render.page": "report",
    "render.plots": "plot",
    "render.stored": "load_result",
    "stats.leaderboard": "Comparison",
    "tasks.agree.compute": "agree",
    "tasks.agree.result": "Agreement",
    "tasks.benchmark.compute": "benchmark",
    "tasks.benchmark.result": "Benchmark",
    "tasks.check.compute": "check",
    "tasks.check.result": "Check",
    "tasks.compare.compute": "compare",
    "tasks.convert.compute": "convert",
    "tasks.diff.compute": "diff",
    "tasks.diff.result": "Diff",
    "tasks.errors.compute": "errors",
    "tasks.errors.result": "Errors",
    "tasks.inspect.compute": "inspect",
    "tasks.inspect.result": "Inspection",
    "tasks.merge.compute": "merge",
    "tasks.merge.result": "Merged Review",
    "tasks.score.accumulator": "Accumulator",
    "tasks.score.compute": "score",
    "tasks.score.result": "Report",
    "tasks.score.shortcuts": "f1_ner f1_nerd precision_ner precision_nerd recall_ner recall_nerd",
    "tasks.tokens.compute": "score_tokens",
    "tasks.tokens.result": "TokenReport",
}

__all__ = [
    "Accumulator", "Agreement", "Benchmark", "Check", "Comparison", "Corpus", "Counts", "Data", "Diff",
    "Document", "Errors", "InputError", "Inspection", "Layout", "Merged", "Notice", "Options", "Report",
    "Review", "Score", "Span", "TokenReport", "__version__", "agree", "benchmark", "check",
    "classification_report", "compare", "compute_metrics", "convert", "diff", "errors", "f1_ner", "f1_nerd",
    "inspect", "labels", "load_result", "merge", "plot", "precision_ner", "precision_nerd", "read",
    "recall_ner", "recall_nerd", "report", "score", "score_tokens", "word_tags",
]  # fmt: skip

_SEQEVALS = ("f1_score", "precision_score", "recall_score", "accuracy_score")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "labels":
            return import_module("nereval.labels")
        for module, names in _HOMES.items():
            if name in names.split():
                return globals().setdefault(name, getattr(import_module(f"nereval.{module}"), name))
        message = f"module 'nereval' has no attribute {name!r}"
        if name in _SEQEVALS:
            message += (
                f". Call nereval.score(gold, pred), or import {name} from nereval.compat.seqeval.metrics"
            )
        raise AttributeError(message)


def __dir__() -> list[str]:
    return sorted(__all__)
