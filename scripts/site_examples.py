"""A Griffe extension for the API page. Markdown would show a bare `>>>` example as a quotation."""

import re
from typing import Any

from griffe import Extension, Object

# An example under `Examples:` is indented, and mkdocstrings already shows it as code.
_BARE_EXAMPLE = re.compile(r"^>>> .*(?:\n.+)*", re.MULTILINE)


class FenceExamples(Extension):
    """Puts each bare example of a docstring into a code block."""

    def on_instance(self, *, obj: Object, **kwargs: Any) -> None:
        if obj.docstring:
            obj.docstring.value = _BARE_EXAMPLE.sub(r"```pycon\n\g<0>\n```", obj.docstring.value)
