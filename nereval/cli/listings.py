"""The lists of names that help texts show and shells complete.

Each comes from its table, which is imported only then, so that an ordinary run does not pay for it.
"""

import re
from collections.abc import Callable, Iterable


def measures() -> Iterable[str]:
    from nereval.measures.table import MEASURES

    return MEASURES


def own_measures() -> Iterable[str]:
    """Without neleval's names."""
    from nereval.measures.neleval import NAMES

    return [name for name in measures() if name not in NAMES]


def formats() -> Iterable[str]:
    from nereval.formats.registry import format_names

    return sorted(format_names())


def written_formats() -> Iterable[str]:
    from nereval.writing.encode import WRITERS

    return sorted(WRITERS)


def schemes() -> Iterable[str]:
    from nereval.tags import SCHEMES

    return SCHEMES


def error_classes() -> Iterable[str]:
    from nereval.measures.error_classes import CLASSES

    return CLASSES


def stages() -> Iterable[str]:
    from nereval.measures.stages import STAGES

    return STAGES


def forms() -> Iterable[str]:
    from nereval.render.forms import FORMS

    return FORMS


def engines() -> Iterable[str]:
    from nereval.engines.choice import ENGINES

    return ENGINES


_BY_PLACEHOLDER: dict[str, Callable[[], Iterable[str]]] = {
    "measures": own_measures,
    "formats": formats,
    "written_formats": written_formats,
    "schemes": schemes,
    "error_classes": error_classes,
    "stages": stages,
    "forms": forms,
    "engines": engines,
}


def filled_in(help_text: str) -> str:
    """A help text with the names in place of each placeholder.

    >>> filled_in("{engines}. Default: auto.")
    'auto, python or duckdb. Default: auto.'
    """

    def listed(placeholder: re.Match[str]) -> str:
        *others, last = _BY_PLACEHOLDER[placeholder["name"]]()
        return f"{', '.join(others)} or {last}"

    return re.sub(r"\{(?P<name>\w+)\}", listed, help_text)
