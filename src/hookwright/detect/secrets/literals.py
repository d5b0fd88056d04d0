"""Reads the value that follows a name or a flag, in whatever syntax it is written."""

from __future__ import annotations

import re

from hookwright.detect.secrets.randomness import looks_random
from hookwright.detect.secrets.source import Source, Span

MAX_VALUE = 8192

_WRAPPER = rb"(?:(?:new )?(?:Secret\w*|String(?:::from)?|Some|\[\]byte|Buffer\.from|(?:aws|pulumi)\.String)\(|\(\s*)?"
_QUOTED = re.compile(
    rb"(?:\r?\n[ \t]+)?" + _WRAPPER + rb"(?:[bBrRuUfF]{1,2}|[@LNE])?"
    rb"""(?:(\\+["']|&quot;|"{3}|'{3})(\S+?)\1|"((?:[^\s"\\]|\\\S)++)"|'((?:[^\s'\\]|\\\S|'')++)'|`([^\s`]++)`)"""
)
_BARE = re.compile(rb"""[^\s"'`\\\x00-\x1f\x80-\xff]{6,}""")
_BLOCK_SCALAR = re.compile(rb"[|>][-+]?\r?\n[ \t]+")
_CONCATENATED_CODE = rb"[+,.;:)\]}].*[+,.(\[{:=?]"
_PATH_OF_NAMES = r"[&*!@$+-]*[A-Za-z_$][\w$]*(?:(?:[.+:=/|&?]|->|!\.)+[\w$]+)+[!?:]?"
_CALL = r"[&*!@$(\[{]*[A-Za-z_$][\w$]*(?:(?:\??\.|->|::)[\w$]+)*!?[(\[<{]"


def quoted_value(source: Source, position: int) -> Span | None:
    """Return the inside of a string literal that holds no white space."""
    match = _QUOTED.match(source.data, position, position + MAX_VALUE)
    if not match or not match.lastindex or re.fullmatch(_CONCATENATED_CODE, match[match.lastindex]):
        return None
    return match.span(match.lastindex)


def bare_value(source: Source, position: int) -> Span | None:
    """Return an unquoted word. Punctuation belongs to it only if the word ends its line."""
    if block := _BLOCK_SCALAR.match(source.data, position):
        position = block.end()
    match = _BARE.match(source.data, position, position + MAX_VALUE)
    if not match or match[0][0] in b"[{(" or (match[0][0] in b"=-" and not looks_random(match[0].decode())):
        return None
    word = match[0].decode()
    ends_line = re.match(r"[ \t]*(?:$|[\r\n#]|\\+[nr])", source.text(match.end(), match.end() + 8))
    boundary = r"[;&,][\w.-]+[=:]|</|[,;]$" if ends_line else r"[;&,|<>)}\]]|[.:]$"
    word = re.split(boundary, word, maxsplit=1)[0]
    while word.endswith((")", "}", "]")) and not re.search(r"[({\[]", word):
        word = word[:-1]
    return position, position + len(word)


def is_expression(source: Source, span: Span, name: str) -> bool:
    """Say whether an unquoted word after `name` is code, such as a variable or a call, and not a value."""
    if source.is_settings:
        return False
    word = source.text(*span)
    if call := re.match(_CALL, word):
        return len(call[0]) < 8 or not looks_random(call[0])
    if re.fullmatch(_PATH_OF_NAMES, word):
        return not any(len(part) >= 12 and _is_never_a_name(part) for part in re.split(r"[.:?|&>]", word))
    if len(word) >= 10 and _is_never_a_name(word) and not re.search(r"[({\[]", word):
        return False
    follows_equals = re.fullmatch(r"\w=", source.text(span[0] - 2, span[0]))
    if not re.fullmatch(r"[&*!@$]?[\w$]+", word):
        return source.is_code and not follows_equals
    if follows_equals and name.isupper():
        return False
    return (source.is_code and not follows_equals) or not re.fullmatch(r"[A-Za-z]+\d{2,}", word)


def _is_never_a_name(word: str) -> bool:
    return looks_random(word) and not re.search(r"(?:Key|Token|Secret|Password|_key|_token)$", word)
