"""What `help` shows of a result: its own fields and methods, and not pydantic's."""

import re
from inspect import cleandoc
from typing import TYPE_CHECKING

from pydantic import BaseModel


def described_attributes(docstring: str | None) -> dict[str, str]:
    """The descriptions under `Attributes:` in a class's docstring, by name."""
    # Python 3.13 takes the indentation off docstrings, and earlier versions keep it.
    section = re.search(r"^( *)Attributes:\n((?:\1 +.*\n)+)", docstring or "", re.MULTILINE)
    if section is None:
        return {}
    entry = rf"^{section[1]} {{4}}(\w+): (.*(?:\n{section[1]} {{8}}.*)*)"
    return {name: " ".join(text.split()) for name, text in re.findall(entry, section[2], re.MULTILINE)}


if TYPE_CHECKING:
    Described = BaseModel
else:

    class _OwnNamesOnly(type(BaseModel)):
        def __dir__(cls) -> list[str]:
            """`help` lists what `dir` gives, which would be hundreds of lines about pydantic."""
            names = set(super().__dir__()).difference(dir(BaseModel))
            return sorted(name for name in names if not name.startswith("_"))

    class Described(BaseModel, metaclass=_OwnNamesOnly, defer_build=True):
        """A model whose fields take their descriptions from its docstring."""

        @classmethod
        def __pydantic_init_subclass__(cls, **keywords: object) -> None:
            own = described_attributes(cls.__doc__)
            inherited = []
            for name, field in cls.model_fields.items():
                if name in own:
                    field.description = own[name]
                elif field.description:
                    inherited.append(f"    {name}: {field.description}")
            if own and inherited:
                cls.__doc__ = "\n".join([cleandoc(cls.__doc__), *inherited, ""])
