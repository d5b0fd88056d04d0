"""Parses the value that follows a name or a flag, in any language."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hookwright.detect.secrets.randomness import is_generated_password, is_unpronounceable, looks_random
from hookwright.detect.secrets.source import ScanText, Span, to_unicode

MAX_VALUE = 8192

_WRAPPER = (
    rb"(?:(?:new )?(?:Secret\w*|String(?:::from)?|Some|\[\]byte|Buffer\.from|(?:aws|pulumi)\.String"
    rb"|(?=[\w.:]{,80}+\()"  # Only a call is worth the backtracking.
    rb"[\w.:]{,60}(?i:fromhex|unhexlify|b64decode|FromBase64String|DecodeString|GetBytes|Utf8\.parse|atob|\.encode))\("
    rb"|\(\s*|\{|string\(\d+\) |\x22(?=\\\x22))?"
)
_QUOTED = re.compile(
    rb"(?:\r?\n[ \t]+)?" + _WRAPPER + rb"(?:[bBrRuUfF]{1,2}|[@LNE])?"
    rb"""(?:(\\{1,8}["']|&quot;|"{3}|'{3})(\S+?)\1|"((?:[^\s"\\]|\\\S)++)"|'((?:[^\s'\\]|\\\S|'')++)'|`([^\s`]++)`"""
    rb"|qq?\{([^\s{}]++)\}|\[\[([\w+/=-]++)\]\])"  # Perl's and Lua's.
)
_ITEM = re.compile(rb"""\s*+b?(\\*+["'])([^"'\\\n]*+)\1\s*+(?:,|(?=[)\]}]))""")
_PLAIN_NAME = re.compile(rb"(?:[A-Z]?[a-z]{1,9}+(?![a-z])|[_.\[\]])++(?:[,;)\r\n]| [=|])")
_NOT_IN_A_WORD = (
    rb"\xc2[\x80-\xa0\xab\xbb]|\xe2\x80[\x80-\x8f\x94\x98-\x9f\xa6-\xaf]"  # Spaces, quotes, a dash and an ellipsis,
    rb"|\xe2[\x86\x94\x95]|\xe3\x80|\xef\xbc[\x88\x89\x8c\x9a\x9b]|\xef\xbb\xbf"  # arrows, boxes, CJK punctuation.
)
_BARE = re.compile(
    rb"(?<![\w+/.~%:-]{200})[\w+/.~%:-]{200,}+=*"  # A long run is not read again for each name inside it.
    rb"""|(?:[^\s"'`\\\x00-\x1f\x80-\xff]|(?!""" + _NOT_IN_A_WORD + rb")[\xc2-\xf4][\x80-\xbf]++){6,200}"
)
_VALUE_PREFIX = re.compile(rb"[|>][-+]?\r?\n[ \t]+|&[\w-]+ |(?<==)\{(?=[^\s{}]*\d[^\s{}]*\};)")
"""What YAML puts before a value, and the brace in which ODBC wraps one."""
_CONCATENATED_CODE = rb"[+,.;:)\]}].*[+,.(\[{:?]|[,;)].*="
_PATH_OF_NAMES = r"[&*!@$+-]*[A-Za-z_$][\w$]*(?:(?:[.+:=/|&?]|->|!\.)+[\w$]+)+[!?:]?"
_CALL = r"[&*!@$(\[{]*[A-Za-z_$][\w$]*(?:(?:\??\.|->|::)[\w$]+)*!?[(\[<{]"


def is_plain_name(source: ScanText, position: int) -> bool:
    """A quick test for what follows most names in code: a variable, an attribute or a type, made of short words."""
    return source.is_code and bool(_PLAIN_NAME.match(source.data, position, position + MAX_VALUE))


def quoted_value(source: ScanText, position: int) -> Span | None:
    """Return the inside of a string literal that holds no white space."""
    match = _QUOTED.match(source.data, position, position + MAX_VALUE)
    if not match or not match.lastindex or re.fullmatch(_CONCATENATED_CODE, match[match.lastindex]):
        return None
    return match.span(match.lastindex)


def quoted_items(source: ScanText, position: int) -> Iterator[Span]:
    """Yield the string literals that start a list or a call's arguments."""
    while match := _ITEM.match(source.data, position, position + MAX_VALUE):
        position = match.end()
        yield match.span(2)


def bare_value(source: ScanText, position: int) -> Span | None:
    """Return an unquoted word. Punctuation belongs to it only if the word ends its line."""
    if lead := _VALUE_PREFIX.match(source.data, position):
        position = lead.end()
    match = _BARE.match(source.data, position, position + MAX_VALUE)
    word = source.text(*match.span()) if match else ""
    if (
        not match
        or word[0] in "[{"
        or (word[0] in "=-(" and not is_generated_password(word) and not _is_token(word[1:]))
    ):
        return None
    if word.isalnum():
        return match.span()
    ends_line = re.match(r"[ \t]*(?:$|[\r\n#]|\\{1,8}[nr])", source.text(match.end(), match.end() + 8))
    boundary = r"[;&,][\w.-]+(?::|=(?![=,]|$))|</|[,;]$" if ends_line else r"[;&,|<>)}\]]|[.:]$"
    word = re.split(rf"{boundary}|%26\w+%3D", word, maxsplit=1)[0]
    if len(re.findall(r"=[^=,]", word)) > 2 + len(word) // 25 or "${" in word:
        return None
    if not re.search(r"[({\[]", word):
        word = re.sub(r"\):$", "", word).rstrip(")}]")
    return position, position + len(word)


def ascii_prefix(source: ScanText, span: Span) -> Span:
    """Cut a word where ASCII ends: in Chinese or Japanese, the sentence goes on after a token without a space."""
    word = source.text(*span)
    other = None if word.isascii() else re.search(r"[^\0-\x7f]", word)
    return (span[0], span[0] + other.start()) if other else span


def is_expression(source: ScanText, span: Span, name: str) -> bool:
    """Whether an unquoted word after `name` is code, such as a variable or a call, rather than a value."""
    word, before = to_unicode(source.text(*span)), source.text(span[0] - len(name) - 3, span[0])
    if before.endswith(f":{name}:") and not before[0].isdigit():
        return True  # Part of a resource's name, as in `arn:aws:secretsmanager:*:*:secret:orders`.
    if source.is_config or _is_never_code(word, source) or (not source.is_code and is_generated_password(word)):
        return False
    if re.match(_CALL, word) or re.fullmatch(_PATH_OF_NAMES, word):
        return True
    follows_equals = bool(re.search(r"\w=$", before))
    if source.is_code and not follows_equals:
        return True
    is_variable = re.fullmatch(r"[&*!@$]?[\w$]+", word) and not re.fullmatch(r"[A-Za-z]+\d{2,}", word)
    return bool(is_variable) and not (follows_equals and name.isupper())


def _is_never_code(word: str, source: ScanText) -> bool:
    if re.search(r"(?:Key|Token|Secret|Password|_key|_token)$", word):
        return False
    first, *others = parts = re.split(r"[.:?|&>(\[{=,]", word)
    if not others:
        return _is_token(word)
    if len(others) == 1 and not source.is_code and min(map(len, parts)) >= 4 and len(word) >= 14:
        return looks_random(word) and not re.search(r"[_)\]]|^[a-z]+\d*[.(]", word)
    return any(len(part) >= 12 and looks_random(part) for part in ([first] if re.match(_CALL, word) else parts))


def _is_token(word: str) -> bool:
    return len(word) >= 10 and "(" not in word and (looks_random(word) or is_unpronounceable(word))
