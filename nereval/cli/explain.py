"""The command `explain`, which reads no input."""

from collections.abc import Iterable
from typing import Annotated

import typer

from nereval.cli import console
from nereval.cli.completion import among
from nereval.model.problems import InputError, brief, nearest

EXAMPLES = ("explain measures", "explain unread-field")
_LONGEST_NAME = 21
"""After a longer name, the meaning is not lined up with the others."""


def _topics() -> dict[str, dict[str, str]]:
    # Imported here, so that no other command pays for it.
    from nereval.cli.glossary import topics

    return topics()


def _words() -> Iterable[str]:
    topics = _topics()
    return [*topics, *(name for meanings in topics.values() for name in meanings)]


def explain(
    word: Annotated[
        str | None,
        typer.Argument(
            metavar="WORD",
            help="measures, formats, layouts, fields or notices; or one name among them. Default: all.",
            autocompletion=among(_words),
        ),
    ] = None,
) -> None:
    """Say what each measure, format, layout, field and notice is."""
    topics = _topics()
    if word in topics:
        topics = {word: topics[word]}
    elif word is not None:
        topics = {topic: {word: meanings[word]} for topic, meanings in topics.items() if word in meanings}
    if not topics:
        console.show_error(_unknown(str(word)))
        raise typer.Exit(2)
    print("\n\n".join(_listing(topic, meanings) for topic, meanings in topics.items()), flush=True)


def _unknown(word: str) -> InputError:
    remedy = "nereval explain, on its own, lists them all."
    if close := nearest(word, _words()):
        remedy = f"Did you mean {close}? {remedy}"
    return InputError(f"{brief(word)} is no measure, format, layout, field or notice.", remedy)


def _listing(topic: str, meanings: dict[str, str]) -> str:
    width = min(max(map(len, meanings)), _LONGEST_NAME)
    lines = [f"{name:{width}}  {meaning}" for name, meaning in meanings.items()]
    return "\n".join([topic.capitalize(), *lines])
