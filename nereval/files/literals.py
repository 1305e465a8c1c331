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
    parts: list[str] = []
    closings: list[tuple[str, str]] = []  # for each open bracket, what closes it in the text and in JSON
    after_value = False
    for token in _TOKEN.finditer(text.rstrip()):
        kind = token.lastgroup or ""
        written = token[kind]
        if kind == "other":
            return None
        if after_value and kind not in ("separator", "closing", "dtype"):
            if not commas_optional:
                return None
            parts.append(",")
        if kind == "string":
            try:
                parts.append(orjson.dumps(_ESCAPE.sub(_unescaped, written[1:-1])).decode())
            except orjson.JSONEncodeError:  # half of a surrogate pair
                return None
        elif kind == "call":
            closings.append((")", ""))
        elif kind == "opening":
            parts.append("{" if written == "{" else "[")
            closings.append((_PAIRS[written], _PAIRS[parts[-1]]))
        elif kind == "closing":
            if not closings or closings[-1][0] != written:
                return None
            if parts[-1:] == [","]:
                parts.pop()
            parts.append(closings.pop()[1])
        elif kind != "dtype":
            parts.append(_WORDS.get(written, written.removesuffix(".")))
        after_value = kind not in ("opening", "call", "separator")
    return None if closings else "".join(parts)


def _unescaped(escape: re.Match[str]) -> str:
    return escape[0].encode().decode("unicode_escape")
