"""Lets pickles from 1.0 open: they name their classes by the modules that held them then."""

import sys
from importlib import import_module
from types import ModuleType

_MOVED = {
    "agree": ["tasks.agree.compute"],
    "benchmark": ["tasks.benchmark.compute"],
    "check": ["tasks.check.compute"],
    "convert": ["tasks.convert.compute"],
    "errors": ["tasks.errors.compute"],
    "excerpts": ["diagnosis.excerpts"],
    "leaderboard": ["stats.leaderboard"],
    "merge": ["tasks.merge.compute"],
    "report": ["tasks.score.result"],
    "suspects": ["tasks.check.suspects"],
    "tokens": ["tasks.tokens.compute"],
}

for _name, _homes in _MOVED.items():
    _module = sys.modules[f"{__name__}.{_name}"] = ModuleType(f"{__name__}.{_name}")
    for _home in _homes:
        vars(_module).update(vars(import_module(f"nereval.{_home}")))
