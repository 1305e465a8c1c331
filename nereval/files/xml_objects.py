"""XML elements as objects, so that a layout's paths lead through them as they do through JSON."""

from typing import Any

from nereval.files.xml_stream import Element

TEXT = "#text"


class XmlObject(dict[str, Any]):
    """An element's attributes, a list of its children for each name, and its own text. Names are local."""

    line: int

    def children(self) -> dict[str, list["XmlObject"]]:
        """The lists of children alone."""
        return {name: value for name, value in self.items() if isinstance(value, list)}


def local_name(name: str) -> str:
    return name.rpartition(":")[2]


def as_object(element: Element) -> XmlObject:
    """Where two attributes have one local name, as `xmi:id` and `id` do, the one without a prefix counts."""
    found = XmlObject()
    found.line = element.line
    for name, value in element.attributes.items():
        if ":" not in name and name != "xmlns":
            found[name] = value
        elif not name.startswith("xmlns"):
            found.setdefault(local_name(name), value)
    children: dict[str, list[XmlObject]] = {}
    for child in element.children:
        children.setdefault(local_name(child.name), []).append(as_object(child))
    found.update(children)
    found[TEXT] = element.text
    return found
