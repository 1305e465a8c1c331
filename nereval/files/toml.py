"""TOML, with its errors in our form."""

import re
import tomllib
from typing import Any

from nereval.model.problems import InputError


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        # Before Python 3.14, `tomllib` gives the line only in its message.
        line = re.search(r"line (\d+)", str(error))
        raise InputError(
            f"this is not valid TOML: {error}.", "Correct it.", line=int(line[1]) if line else None
        ) from None
