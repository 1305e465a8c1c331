"""The layouts that come with the package: a TOML file each, in this folder."""

from pathlib import Path

_FOLDER = Path(__file__).parent


def bundled_names() -> list[str]:
    return sorted(file.stem for file in _FOLDER.glob("*.toml"))


def bundled_text(name: str) -> str:
    """A bundled layout's TOML."""
    return (_FOLDER / f"{name}.toml").read_text(encoding="utf-8")


def is_bundled(value: object) -> bool:
    """Whether an option's value is a bundled layout's name. A file of that name is given as `./NAME`."""
    return isinstance(value, str) and value in bundled_names()
