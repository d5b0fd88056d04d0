"""Reads the value that follows a name or a flag, in whatever syntax it is written."""

from __future__ import annotations

import re

from hookwright.detect.secrets.randomness import looks_random
from hookwright.detect.secrets.source import Source, Span

MAX_VALUE = 8192

_WRAPPER = (
    rb"(?:(?:new )?(?:Secret\w*|String(?:::from)?|Some|\[\]byte|Buffer\.from|(?:aws|pulumi)\.String)\(|\(\s*|\{)?"
)
_QUOTED = re.compile(
    rb"(?:\r?\n[ \t]+)?" + _WRAPPER + rb"(?:[bBrRuUfF]{1,2}|[@LNE])?"
    rb"""(?:(\\{1,8}["']|&quot;|"{3}|'{3})(\S+?)\1|"((?:[^\s"\\]|\\\S)++)"|'((?:[^\s'\\]|\\\S|'')++)'|`([^\s`]++)`)"""
)
_BARE = re.compile(rb"""[\w+/.~%:-]{200,}+=*|[^\s"'`\\\x00-\x1f\x80-\xff]{6,200}""")
_YAML_LEAD = re.compile(rb"[|>][-+]?\r?\n[ \t]+|&[\w-]+ ")
_CONCATENATED_CODE = rb"[+,.;:)\]}].*[+,.(\[{:?]|[,;)].*="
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
    if lead := _YAML_LEAD.match(source.data, position):
        position = lead.end()
    match = _BARE.match(source.data, position, position + MAX_VALUE)
    if not match or match[0][0] in b"[{(" or (match[0][0] in b"=-" and not looks_random(match[0].decode())):
        return None
    word = match[0].decode()
    ends_line = re.match(r"[ \t]*(?:$|[\r\n#]|\\{1,8}[nr])", source.text(match.end(), match.end() + 8))
    boundary = r"[;&,][\w.-]+[=:]|</|[,;]$" if ends_line else r"[;&,|<>)}\]]|[.:]$"
    word = re.split(boundary, word, maxsplit=1)[0]
    if word.rstrip("=").count("=") > 2 or "${" in word:
        return None
    if not re.search(r"[({\[]", word):
        word = word.rstrip(")}]")
    return position, position + len(word)


def is_expression(source: Source, span: Span, name: str) -> bool:
    """Say whether an unquoted word after `name` is code, such as a variable or a call, and not a value."""
    word, before = source.text(*span), source.text(span[0] - len(name) - 3, span[0])
    if before.endswith(f":{name}:") and not before[0].isdigit():
        return True  # Part of a resource's name, as in `arn:aws:secretsmanager:*:*:secret:orders`.
    if source.is_settings or _is_never_code(word, source):
        return False
    if re.match(_CALL, word) or re.fullmatch(_PATH_OF_NAMES, word):
        return True
    follows_equals = bool(re.search(r"\w=$", before))
    if source.is_code and not follows_equals:
        return True
    is_variable = re.fullmatch(r"[&*!@$]?[\w$]+", word) and not re.fullmatch(r"[A-Za-z]+\d{2,}", word)
    return bool(is_variable) and not (follows_equals and name.isupper())


def _is_never_code(word: str, source: Source) -> bool:
    if re.search(r"(?:Key|Token|Secret|Password|_key|_token)$", word):
        return False
    first, *others = parts = re.split(r"[.:?|&>(\[{=,]", word)
    if not others:
        return len(word) >= 10 and looks_random(word)
    if len(others) == 1 and not source.is_code and min(map(len, parts)) >= 4 and len(word) >= 14:
        return looks_random(word) and not re.search(r"[_)\]]|^[a-z]+\d*[.(]", word)
    return any(len(part) >= 12 and looks_random(part) for part in ([first] if re.match(_CALL, word) else parts))
