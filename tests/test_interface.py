"""What users' programs depend on. `interface.txt` may gain lines, and must never lose one.

After adding to the interface, record it with: python -m tests.test_interface
"""

import dataclasses
import inspect
import typing
from importlib import import_module
from pathlib import Path

import typer
from pydantic import BaseModel

import nereval
from nereval import labels
from nereval.cli.app import build
from nereval.cli.commands import COMMANDS
from nereval.compat import seqeval
from nereval.formats.registry import all_formats
from nereval.measures.table import MEASURES
from nereval.model.notice import CODES
from nereval.model.result import Result
from nereval.options.schema import OPTIONS
from tests.helpers import FIXTURES

_SEQEVAL = ("metrics", "metrics.sequence_labeling", "metrics.v1", "scheme", "reporters")
DROP_INS = [
    f"nereval.compat.{name}" for name in ("evaluate", "nervaluate", *(f"seqeval.{n}" for n in _SEQEVAL))
]
PINNED = Path(__file__).with_name("interface.txt")


def arguments(name, function):
    for position, p in enumerate(inspect.signature(function).parameters.values()):
        place = position if p.kind is p.POSITIONAL_OR_KEYWORD else p.kind.name.lower()
        yield f"argument {name} {place} {p.name}" + ("" if p.default is p.empty else f"={p.default!r}")


def python():
    for module in (nereval, labels, seqeval, *map(import_module, DROP_INS)):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            yield f"name {path}"
            if inspect.isfunction(value):
                yield from arguments(path, value)
    yield from arguments("nereval.Accumulator", nereval.Accumulator)
    yield from (f"field Span {n} {field.name}" for n, field in enumerate(dataclasses.fields(nereval.Span)))
    yield from (f"keyword {name}={option.default!r}" for name, option in OPTIONS.items())
    for name in nereval.__all__:
        if inspect.isclass(kind := getattr(nereval, name)):
            yield from (f"member {name}.{member}" for member in members(kind) - NOT_PROMISED)


NOT_PROMISED = {"model_config"}
"""Members with public names that are not for users. A new one is either named here or recorded."""


def members(kind):
    """The public methods, properties and attributes that the package's own classes give a class."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("nereval.")]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    return {name for name in names if not name.startswith("_")}


def flags():
    commands = typer.main.get_command(build()).commands
    given = {
        name: {flag for p in command.params for flag in p.opts if flag.startswith("-")}
        for name, command in commands.items()
        if name in COMMANDS
    }
    shared = set.intersection(*given.values())
    yield from (f"flag * {flag}" for flag in shared)
    yield from (f"flag {name} {flag}" for name, own in given.items() for flag in own - shared)
    for kind, names in (
        ("command", commands),
        ("format", all_formats()),
        ("measure", MEASURES),
        ("notice", CODES),
    ):
        yield from (f"{kind} {name}" for name in names)


def keys(kind, seen):
    """The JSON keys of a result model, and of each model within it."""
    for inner in typing.get_args(kind):
        yield from keys(inner, seen)
    if kind in seen or not (
        inspect.isclass(kind) and (issubclass(kind, BaseModel) or dataclasses.is_dataclass(kind))
    ):
        return
    seen.append(kind)
    if issubclass(kind, BaseModel):
        fields = {name: field.annotation for name, field in kind.model_fields.items() if not field.exclude}
    else:
        fields = {
            "class" if field.name == "kind" else field.name: field.type for field in dataclasses.fields(kind)
        }
        fields |= {name: None for name, value in vars(kind).items() if hasattr(value, "decorator_info")}
    for name, annotation in fields.items():
        yield f"key {kind.__name__}.{name}"
        yield from keys(annotation, seen)


def interface():
    seen = []
    results = [getattr(nereval, name) for name in nereval.__all__]
    results.append(type(nereval.convert(FIXTURES / "run.jsonl", to="csv")))
    found = [
        key
        for kind in results
        if inspect.isclass(kind) and issubclass(kind, Result)
        for key in keys(kind, seen)
    ]
    return {*python(), *flags(), *found}


def test_nothing_is_lost_and_everything_is_recorded():
    pinned, now = set(PINNED.read_text().splitlines()), interface()
    assert sorted(pinned - now) == [], "a released name is gone"
    assert sorted(now - pinned) == [], "record the new names"


def test_inherited_members_properties_and_fields_are_found():
    assert members(nereval.Report) >= {"to_flat", "to_pandas", "passed", "kind", "measures"}


def test_kind_is_called_class_in_json():
    gold, run = FIXTURES / "gold.jsonl", FIXTURES / "run.jsonl"
    lists = {
        "items": nereval.errors(gold, run),
        "disagreements": nereval.agree([gold, run]),
        "suspects": nereval.check(gold, against=run),
    }
    assert all("class" in result.to_dict()[key][0] for key, result in lists.items())


if __name__ == "__main__":
    PINNED.write_text(
        "".join(line + "\n" for line in sorted(interface() | set(PINNED.read_text().splitlines())))
    )
