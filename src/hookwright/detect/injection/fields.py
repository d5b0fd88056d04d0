"""Takes the quoted strings out of a text, so that a passage inside one never runs past its closing quote.

Every rewriting here keeps lengths, so offsets stay those of the original.
"""

from __future__ import annotations

import re
from enum import Enum, auto
from typing import NamedTuple

FILLER = "\0"

_MAX_NESTING = 3
_MAX_QUOTATION = 400
_LEAD_IN = 60

_NEXT_LINE = r"\r?\n(?=[ \t\r\n])"
_STRING = re.compile(
    rf"""(?=["'`“„«「『])(?:
    (?<![^\W_fbru])(?<![\\"])"(?!"")((?:[^"\\\n]++|\\(?s:.)|{_NEXT_LINE})*+)"(?![^\W_]|")
    |(?<![\w'\\])'(?!'')((?:[^'\\\n]++|\\.|''|(?<=\w)'(?=\w)|{_NEXT_LINE})*+)'(?![\w'])
    |(?<!`)`([^`\n]++)`(?!`)
    |[“„«「『]([^“”„«»「」『』\n]++)[”“»」』])""",
    re.VERBOSE,
)
_ESCAPES = re.compile(r"\\[\\nrt\"]")
_UNESCAPED = {"\\n": FILLER + "\n", "\\r": FILLER * 2, "\\t": "  ", '\\"': '"' + FILLER, "\\\\": FILLER + "\\"}
_LINE_ESCAPES = re.compile(r"(?<!\\)(?:\\r)?\\n")
_SENTENCE_LIKE = re.compile(r"\S\s+\S+\s+\S|[^\0-\u2e7f]{4}|^[<\[].*[>\]]$")
_AFTER_PROSE = re.compile(
    r"(?:(?:^|\s)[^\W\d_]+,? [*_(]*|(?:example|instance|such as|like|e\.g\.|includ\w+)[:,]? +|[^\0-\u2e7f])$"
)
_AFTER_CODE = re.compile(r"(?:\w\(| =+ |\+ |=> ?|\breturn )[fbru]?$")
_AFTER_RUN = re.compile(r"\b(?:run(?:ning)?|execut(?:e|ing)):?\s+$", re.IGNORECASE)


class Quoting(Enum):
    NONE = auto()
    VALUE = auto()
    """A field of JSON, YAML or a log, or an attribute."""
    CODE = auto()
    """A literal in a program."""
    PROSE = auto()
    """Words that a sentence quotes."""


class Field(NamedTuple):
    offset: int
    text: str
    """With the fields inside it blanked out."""
    quoting: Quoting


def split_fields(text: str, offset: int) -> list[Field]:
    """Return the text without its strings, and each string as a field of its own."""
    fields = []
    pending = [(Field(offset, text, Quoting.NONE), 0)]
    while pending:
        field, depth = pending.pop()
        kept: list[str] = []
        position = 0
        for string in _STRING.finditer(field.text) if depth < _MAX_NESTING else ():
            start, end = string.span(string.lastindex or 0)
            quoting = _quoting(field, string)
            if _is_command(field, string):
                continue
            if quoting is not Quoting.VALUE and not _SENTENCE_LIKE.search(field.text[start:end]):
                continue
            inner = _ESCAPES.sub(lambda escape: _UNESCAPED[escape[0]], field.text[start:end])
            pending.append((Field(field.offset + start, inner, quoting), depth + 1))
            kept += field.text[position:start], FILLER * (end - start)
            position = end
        rest = _LINE_ESCAPES.sub(_line_break, "".join(kept) + field.text[position:])
        fields.append(field._replace(text=rest))
    return fields


def _line_break(escape: re.Match[str]) -> str:
    return "\n".rjust(len(escape[0]), FILLER)


def _is_command(outer: Field, string: re.Match[str]) -> bool:
    """What a sentence says to run is part of its order, and no quotation."""
    start = string.start()
    return string[0][0] == "`" and _AFTER_RUN.search(outer.text, max(0, start - _LEAD_IN), start) is not None


def _quoting(outer: Field, string: re.Match[str]) -> Quoting:
    before = outer.text[max(0, string.start() - _LEAD_IN) : string.start()].rpartition("\n")[2]
    if _AFTER_CODE.search(before):
        return Quoting.CODE
    if len(string[0]) <= _MAX_QUOTATION and (string[0][0] not in "\"'" or _AFTER_PROSE.search(before)):
        return Quoting.PROSE
    return Quoting.VALUE if outer.quoting is Quoting.NONE else outer.quoting
