"""Write docs/reference.md from the code. A test fails if the page is out of date."""

import inspect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path
from textwrap import indent
from typing import Any

import typer

import nereval
from nereval.cli import glossary
from nereval.cli.app import build
from nereval.cli.commands import COMMANDS
from nereval.formats.registry import all_formats
from nereval.measures.table import MEASURES

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _flags() -> Iterator[str]:
    application: Any = typer.main.get_command(build())
    commands = {name: application.commands[name] for name in COMMANDS}
    takers: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for name, command in commands.items():
        for option in (one for one in command.params if one.param_type_name == "option"):
            takers[f"`{', '.join(option.opts)} {option.metavar or ''}".strip() + "`", option.help].append(
                name
            )
    for name in commands:
        yield f"### {name}"
        yield commands[name].help
        yield indent(commands[name].epilog, "    ")
        own = [flag for flag, names in takers.items() if name in names and len(names) < len(commands)]
        yield _table(("Flag", "Does"), own)
    yield "### Every command"
    yield _table(("Flag", "Does"), (flag for flag, names in takers.items() if len(names) == len(commands)))


def _measures() -> str:
    meanings = glossary.topics()["measures"]
    names = defaultdict(list)
    for name, measure in MEASURES.items():
        names[measure].append(name)
    rows = (
        (_names(own), meanings[own[0]], ", ".join(measure.fields), "yes" if measure.additive else "no")
        for measure, own in names.items()
    )
    return _table(("Measure", "Is", "Compares", "Adds up over documents"), rows)


def _formats() -> str:
    rows = (
        (
            f"`{name}`",
            escape(glossary.FORMATS[name], quote=False),
            found.unit or "",
            "inclusive" if found.inclusive else "",
            "yes" if found.writer else "",
        )
        for name, found in sorted(all_formats().items())
    )
    return _table(("Format", "Is", "Its own unit", "Ends", "Written"), rows)


def _meanings(heading: str, meanings: dict[str, str]) -> str:
    return _table((heading, "Is"), ((f"`{name}`", meaning) for name, meaning in meanings.items()))


def _python() -> Iterator[tuple[str, str]]:
    for name in nereval.__all__:
        if callable(value := getattr(nereval, name)):
            parameters = inspect.signature(value).parameters.values() if inspect.isfunction(value) else ()
            shown = [p.replace(annotation=p.empty) for p in parameters]
            call = str(inspect.Signature(shown)) if shown else ""
            yield f"`{name}{call}`", " ".join((inspect.getdoc(value) or "").split("\n\n")[0].split())


def page() -> str:
    parts = [
        "# Every flag and name",
        "`scripts/reference.py` makes this page from the code. `nereval explain` prints its lists of names.",
        "## Flags",
        *_flags(),
        "## Measures",
        "[Measures](measures.md) says how each one matches.",
        _measures(),
        "## Formats",
        "[Formats](formats.md) leads to a sample of each.",
        _formats(),
        "## Fields",
        "These are the names that `--field` takes.",
        _meanings("Field", glossary.FIELDS),
        "## Notices",
        "[Notices](notices.md) says what each one counts.",
        _meanings("Code", glossary.NOTICES),
        "## Python",
        "`options` are the flags of [every command](#every-command), as [keywords](python.md).",
        _table(("Name", "Is"), _python()),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
