"""Lets pickles from 1.0 open: they name their classes by the modules that held them then."""

import sys
from importlib import import_module
from types import ModuleType

_MOVED = {
    "agree": ["tasks.agree.result"],
    "benchmark": ["tasks.benchmark.result"],
    "check": ["tasks.check.result"],
    "convert": ["tasks.convert.result"],
    "errors": ["tasks.errors.result", "diagnosis.breakdown"],
    "excerpts": ["diagnosis.excerpts"],
    "leaderboard": ["stats.leaderboard"],
    "merge": ["tasks.merge.result"],
    "report": ["tasks.score.result", "measures.scores"],
    "suspects": ["tasks.check.result"],
    "tokens": ["tasks.tokens.result"],
}

for _name, _homes in _MOVED.items():
    _module = sys.modules[f"{__name__}.{_name}"] = ModuleType(f"{__name__}.{_name}")
    for _home in _homes:
        vars(_module).update(vars(import_module(f"nereval.{_home}")))
