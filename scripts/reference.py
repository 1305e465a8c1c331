"""Write docs/reference.md from the code. A test fails if the page is out of date."""

import inspect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import typer

import nereval
from nereval.cli.app import build
from nereval.formats.registry import all_formats
from nereval.measures.table import MEASURES
from nereval.model.notice import CODES

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _flags() -> Iterator[str]:
    application: Any = typer.main.get_command(build())
    takers: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for name, command in application.commands.items():
        for option in (one for one in command.params if one.param_type_name == "option"):
            takers[f"`{', '.join(option.opts)} {option.metavar}".strip() + "`", option.help].append(name)
    for name in application.commands:
        yield f"### {name}"
        yield inspect.cleandoc(application.commands[name].help).replace("Example: ", "    ")
        own = [
            flag for flag, names in takers.items() if name in names and len(names) < len(application.commands)
        ]
        yield _table(("Flag", "Does"), own)
    yield "### Every command"
    yield _table(
        ("Flag", "Does"), (flag for flag, names in takers.items() if len(names) == len(application.commands))
    )


def _measures() -> str:
    names = defaultdict(list)
    for name, measure in MEASURES.items():
        names[measure].append(name)
    rows = (
        (_names(own), ", ".join(measure.fields), measure.over, "yes" if measure.additive else "no")
        for measure, own in names.items()
    )
    return _table(("Measure", "Compares", "Over spans", "Adds up over documents"), rows)


def _formats() -> str:
    rows = (
        (f"`{name}`", found.unit or "", "inclusive" if found.inclusive else "", "yes" if found.writer else "")
        for name, found in sorted(all_formats().items())
    )
    return _table(("Format", "Its own unit", "Ends", "Written"), rows)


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
        "`scripts/reference.py` makes this page from the code.",
        "## Flags",
        *_flags(),
        "## Measures",
        "[Measures](measures.md) says how each one matches.",
        _measures(),
        "## Formats",
        "[Formats](formats.md) has a sample of each.",
        _formats(),
        "## Notices",
        f"[Notices](notices.md) explains {_names(CODES)}.",
        "## Python",
        "`options` are the flags of [every command](#every-command), as [keywords](python.md).",
        _table(("Name", "Is"), _python()),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
