"""XML elements with their lines, as a file streams by. No entity is expanded, and no DTD is fetched."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NoReturn

from nereval.files.json_stream import MAX_DEPTH
from nereval.files.source import MAX_LINE, Source, too_long
from nereval.model.problems import InputError


@dataclass(slots=True)
class Element:
    name: str
    attributes: dict[str, str]
    line: int
    children: list["Element"] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def all(self, name: str) -> list["Element"]:
        """The children of that name."""
        return [child for child in self.children if child.name == name]

    def text_of(self, name: str) -> str | None:
        """The text of the first child of that name."""
        return next((child.text for child in self.all(name)), None)


def children_of_root(source: Source) -> Iterator[Element]:
    """Each element under the root, whole."""
    return _elements(source, depth=1)


def root_of(source: Source) -> Element:
    """The root element, whole."""
    [root] = _elements(source, depth=0)
    return root


def _elements(source: Source, depth: int) -> Iterator[Element]:
    """Each element that lies within so many others. The limits on a JSON record hold for each."""
    from xml.parsers import expat

    parser = expat.ParserCreate()
    parser.buffer_text = True
    unclosed: list[Element] = []
    finished: list[Element] = []

    def start(name: str, attributes: dict[str, str]) -> None:
        unclosed.append(Element(name, attributes, parser.CurrentLineNumber))
        if len(unclosed) > MAX_DEPTH:
            cause = f"the XML is nested more than {MAX_DEPTH} deep."
            raise InputError(cause, "Flatten it.", line=parser.CurrentLineNumber)

    def end(name: str) -> None:
        element = unclosed.pop()
        if len(unclosed) > depth:
            unclosed[-1].children.append(element)
        elif len(unclosed) == depth:
            finished.append(element)

    def characters(text: str) -> None:
        if len(unclosed) > depth:
            unclosed[-1].pieces.append(text)

    def refuse_entity(name: str, *details: object) -> NoReturn:
        cause = f"the XML uses the entity {name!r}, which is not expanded."
        raise InputError(cause, "Write the characters themselves.", line=parser.CurrentLineNumber)

    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = characters
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    held = 0
    try:
        for chunk in source.chunks():
            parser.Parse(chunk)
            held = 0 if finished else held + len(chunk)
            if held > MAX_LINE:
                raise too_long(parser.CurrentLineNumber)
            yield from finished
            finished.clear()
        parser.Parse("", True)
    except expat.ExpatError as error:
        cause = f"this is not valid XML ({expat.ErrorString(error.code)})."
        raise InputError(
            cause, "Correct it, and check that the file is not cut off.", line=error.lineno
        ) from None
    yield from finished
