"""Lists and mappings as Python prints them, rewritten as JSON. Nothing is evaluated.

`ast.literal_eval` would join `['Ada' 'left']`, as NumPy prints a list, into one string.
"""

import re

import orjson

_TOKEN = re.compile(
    r"""\s*+(?:
        [ur]?(?P<string>'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+")
      | (?P<number>-?[0-9]++(?:\.[0-9]*+)?+(?:[eE][-+]?[0-9]++)?+)
      | (?P<word>(?:None|null|nan|True|true|False|false)\b)
      | (?P<call>(?:np\.|numpy\.)?(?:array|list|tensor|str_|u?int[0-9]+|float[0-9]+)\()
      | (?P<dtype>,\s*+dtype=[\w.<>'"]++)
      | (?P<opening>[\[({])
      | (?P<closing>[\])}])
      | (?P<separator>[,:])
      | (?P<other>\S)
    )""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|[\\'\"abfnrtv])")
_WORDS = {"None": "null", "nan": "null", "True": "true", "False": "false"}
_PAIRS = {"[": "]", "(": ")", "{": "}"}


def as_json(text: str, *, commas_optional: bool = False) -> str | None:
    """The same value as JSON, or None for a text that is no literal. NumPy prints no commas.

    >>> print(as_json("[('Ada', 0.5), {'id': None},]"), as_json("['a' 'b']", commas_optional=True))
    [["Ada",0.5],{"id":null}] ["a","b"]
    """
    written = _JsonText()
    after_value = False
    for token in _TOKEN.finditer(text.rstrip()):
        kind = token.lastgroup or ""
        lacks_comma = after_value and kind not in ("separator", "closing", "dtype")
        if lacks_comma:
            if not commas_optional:
                return None
            written.parts.append(",")
        if not written.add(kind, token[kind]):
            return None
        after_value = kind not in ("opening", "call", "separator")
    return None if written.unclosed else "".join(written.parts)


class _JsonText:
    """The JSON for a literal's tokens so far."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.unclosed: list[tuple[str, str]] = []
        """For each open bracket, what closes it in the literal and in JSON."""

    def add(self, kind: str, token: str) -> bool:
        """Add a token of one of `_TOKEN`'s kinds. False if no literal has it here."""
        if kind == "string":
            return self._add_string(token)
        if kind == "closing":
            return self._close(token)
        if kind == "call":
            self.unclosed.append((")", ""))
        elif kind == "opening":
            opening = "{" if token == "{" else "["
            self.parts.append(opening)
            self.unclosed.append((_PAIRS[token], _PAIRS[opening]))
        elif kind in ("number", "word", "separator"):
            self.parts.append(_WORDS.get(token, token.removesuffix(".")))
        return kind != "other"

    def _add_string(self, quoted: str) -> bool:
        try:
            self.parts.append(orjson.dumps(_ESCAPE.sub(_unescaped, quoted[1:-1])).decode())
        except orjson.JSONEncodeError:  # half of a surrogate pair
            return False
        return True

    def _close(self, bracket: str) -> bool:
        if not self.unclosed:
            return False
        expected, in_json = self.unclosed.pop()
        if self.parts and self.parts[-1] == ",":
            self.parts.pop()
        self.parts.append(in_json)
        return bracket == expected


def _unescaped(escape: re.Match[str]) -> str:
    return escape[0].encode().decode("unicode_escape")
