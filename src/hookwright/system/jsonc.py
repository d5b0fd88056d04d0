"""JSON as people write it in settings files: with comments and trailing commas."""

from __future__ import annotations

import json
import re
from typing import Any

_STRING = r'("(?:[^"\\\n]|\\.)*+")'
_COMMENT = r"//[^\r\n]*|(?s:/\*.*?(?:\*/|\Z))"
_TRAILING_COMMA = r",(?=\s*+[]}])"


def blank_comments(text: str) -> str:
    """Turn comments and trailing commas into spaces. Every other character keeps its offset."""

    def blank(match: re.Match[str]) -> str:
        return match[1] or re.sub(r"[^\r\n]", " ", match[0])

    for unwanted in (_COMMENT, _TRAILING_COMMA):
        if re.search(unwanted, text):  # Most files have neither, and stepping over every string is slow.
            text = re.sub(f"{_STRING}|{unwanted}", blank, text)
    return text


def loads(text: str) -> Any:
    """Raises `json.JSONDecodeError`, whose line and column are those of the text as given."""
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        return json.loads(blank_comments(text))
