"""JSON as people write it in settings files: with comments and trailing commas."""

from __future__ import annotations

import json
import re
from typing import Any

_STRING = r'("(?:[^"\\\n]|\\.)*+")'


def blank_comments(text: str) -> str:
    """Turn comments and trailing commas into spaces. Every other character keeps its offset."""

    def blank(match: re.Match[str]) -> str:
        return match[1] or re.sub(r"[^\r\n]", " ", match[0])

    text = re.sub(_STRING + r"|//[^\r\n]*|(?s:/\*.*?(?:\*/|\Z))", blank, text)
    return re.sub(_STRING + r"|,(?=\s*+[]}])", blank, text)


def loads(text: str) -> Any:
    """Raises `json.JSONDecodeError`, whose line and column are those of the text as given."""
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        return json.loads(blank_comments(text))
