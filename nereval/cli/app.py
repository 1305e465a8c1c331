"""The Typer application, put together from the commands and their shared flags."""

import inspect
from collections.abc import Callable, Collection, Iterable
from difflib import get_close_matches
from typing import Annotated, Any

import typer

from nereval.cli import config, console, output
from nereval.cli.commands import COMMANDS, Command
from nereval.cli.flags import GATES, INPUT
from nereval.model.arguments import flag_of, in_shell
from nereval.model.problems import InputError
from nereval.model.version import __version__
from nereval.options.schema import Progress

_GROUPS = (
    None,
    "Measures",
    "Items",
    "Deciding",
    "Statistics",
    "Output",
    GATES,
    "Types and thresholds",
    "Reading",
)
_COMMON = (
    "measures",
    "output",
    "json",
    "form",
    "fail_under",
    "map_type",
    "only_type",
    "ignore_type",
    "field",
)


def _place_in_help(parameter: inspect.Parameter) -> tuple[int, int]:
    """Groups in the order of `_GROUPS`, and the common flags first in each."""
    group = getattr(parameter.annotation.__metadata__[0], "rich_help_panel", None)
    order = _GROUPS.index(group) if group in _GROUPS else len(_GROUPS)
    return order, _COMMON.index(parameter.name) if parameter.name in _COMMON else len(_COMMON)


def _settings(command: Command, given: dict[str, Any], progress: Progress) -> dict[str, Any]:
    path, turned_off = given.pop("config", None), given.pop("no_config", False)
    if path and turned_off:
        raise InputError("--config and --no-config contradict each other.", "Pass one.")
    return {} if turned_off else config.settings_for(path, command.configured, given, progress)


def _is_unset(value: object) -> bool:
    return value is None or value is False or value == []


def _callback(command: Command, left_out: Collection[str]) -> Callable[..., None]:
    """A function whose signature has the handler's own parameters and the shared ones, as Typer needs it."""

    def run(**values: Any) -> None:
        given = {name: v for name, v in values.items() if name not in command.shared or not _is_unset(v)}
        out = output.Output(**{name: given.pop(name) for name in output.KEYS if name in given})
        try:
            out.check(map(given.get, command.outputs))
            with console.reading() as (progress, inputs):
                settings = _settings(command, given, progress)
                out.from_config = settings.keys()
                result = command.handler(out, progress=progress, **given, **settings)
            status = out.deliver(result, inputs)
        except InputError as error:
            console.show_error(error)
            status = 2
        except MemoryError:
            console.show_error(
                InputError("the data does not fit in memory.", "Split it, or try --engine duckdb.")
            )
            status = 2
        raise typer.Exit(status)

    keyword = inspect.Parameter.KEYWORD_ONLY
    own = [
        parameter.replace(kind=keyword)
        for parameter in list(inspect.signature(command.handler).parameters.values())[1:-1]
    ]
    shared = [
        inspect.Parameter(
            name, keyword, annotation=annotation, default=False if annotation.__origin__ is bool else None
        )
        for name, annotation in command.shared.items()
        if name not in left_out
    ]
    run.__signature__ = inspect.Signature(sorted(own + shared, key=_place_in_help))  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in own + shared}
    run.__doc__ = f"{command.handler.__doc__}\n\nExample: nereval {command.example}"
    return run


def _version(asked: bool) -> None:
    if asked:
        print(f"nereval {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_version, is_eager=True)
    ] = False,
) -> None:
    """Score named-entity recognition and linking, and find out why a score is low.

    Example: nereval score gold.jsonl run.jsonl
    """


def build(names: Iterable[str] = COMMANDS, left_out: Collection[str] = ()) -> typer.Typer:
    """The application with those commands, and without some of their shared flags."""
    app = typer.Typer(
        add_completion=names is COMMANDS,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for name in names:
        app.command(name)(_callback(COMMANDS[name], left_out))
    return app


def _spread(arguments: list[str]) -> list[str]:
    """`--against a b` as `--against a --against b`, so that a shell pattern can follow the flag."""
    spread: list[str] = []
    for argument in arguments:
        if spread[-2:-1] == ["--against"] and not argument.startswith("-"):
            spread.append("--against")
        spread.append(argument)
    return spread


def _not_needed(arguments: list[str]) -> set[str]:
    """The options about input that no argument names, or comes near enough for Typer to suggest."""
    if any(argument.startswith(("-h", "--help")) for argument in arguments):
        return set()
    keywords = {flag_of(keyword): keyword for keyword in INPUT}
    typed = {argument.partition("=")[0] for argument in arguments if argument.startswith("--")}
    near = {flag for one in typed for flag in get_close_matches(one, keywords, len(keywords))}
    return {keyword for flag, keyword in keywords.items() if flag not in near}


def run(arguments: list[str]) -> None:
    """Run the command line. Only the named command and flags are built, which shortens start-up."""
    is_named = bool(arguments) and arguments[0] in COMMANDS
    app = build(arguments[:1], _not_needed(arguments)) if is_named else build()
    with in_shell():
        app(args=_spread(arguments), prog_name="nereval")
