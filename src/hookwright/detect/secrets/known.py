"""Finds a value that is already known, as it is or encoded, the way CI systems mask their secrets in logs."""

from __future__ import annotations

import re
from binascii import b2a_base64
from collections.abc import Iterator
from functools import lru_cache

from hookwright.detect.secrets.source import Span
from hookwright.system.text import to_bytes

MIN_LENGTH = 8
MAX_LENGTH = 8192
SECRET_WORD = r"(?i)pass|pw|psk|secret|token|key|cred|auth|pepper|salt|_pat\b|jwt|bearer"

_ASSIGNMENT = (
    r"(?m)^[ \t]*+(?:export[ \t]++)?(\w{1,100}+)[ \t]*+=[ \t]*+"
    r"""(?:"((?:[^"\\]|\\.)*+)"|'([^']*+)'|([^\s#]\S*+(?:[ \t]++[^\s#]\S*+)*+))"""
)
_URL_PASSWORD = r"://[^\s:/@]*:([^\s/]+)@"
_BASE64_CHARACTERS = frozenset("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_")


def assignments(text: str) -> Iterator[tuple[str, str]]:
    """Yield the names and values of an env file."""
    for match in re.finditer(_ASSIGNMENT, text):
        yield match[1], match[2] or match[3] or match[4] or ""


def candidate(name: str, value: str) -> tuple[str, str] | None:
    """Return the name to judge a variable by, and the part of it that may be a secret. A quick test, run on all."""
    if not MIN_LENGTH <= len(value) <= MAX_LENGTH:
        return None
    if "://" in value and (password := re.search(_URL_PASSWORD, value)):
        return ("password", password[1]) if len(password[1]) >= MIN_LENGTH else None
    return (name, value) if _may_name_secret(name) and not value.startswith(("~/", "./")) else None


@lru_cache(maxsize=1024)
def _may_name_secret(name: str) -> bool:
    return name not in ("PWD", "OLDPWD") and re.search(SECRET_WORD, name) is not None


class Haystack:
    """A text in which to find values, also where they are wrapped over lines or printed as spaced bytes."""

    def __init__(self, text: str) -> None:
        self._text, self._unspaced = text, "".join(text.split())

    def find(self, value: str) -> Iterator[Span]:
        for spelling, is_base64 in _spellings(value).items():
            if spelling in self._unspaced:
                for match in re.finditer(r"\s*+".join(map(re.escape, spelling)), self._text):
                    yield self._with_edges(match.span()) if is_base64 else match.span()

    def _with_edges(self, span: Span) -> Span:
        """The characters on either side hold some bits of the value too."""
        start, end = span
        start -= start > 0 and self._text[start - 1] in _BASE64_CHARACTERS
        rest = re.match(r"[\w+/-]{0,3}={1,2}|[\w+/-]?", self._text[end : end + 5])
        return start, end + (rest.end() if rest else 0)


@lru_cache(maxsize=512)
def _spellings(value: str) -> dict[str, bool]:
    """Return the forms of a value without white space, and for each whether it is base64."""
    data = to_bytes(value)
    plain = ["".join(form.split()) for form in (value, *_escaped(value), data.hex(), data.hex().upper())]
    encoded = [form for offset in range(3) for form in _base64(data, offset)]
    return dict.fromkeys(encoded, True) | {form: False for form in plain if len(form) >= MIN_LENGTH}


def _escaped(value: str) -> Iterator[str]:
    """Yield a value as it stands in a URL, a form or a JSON string, and a URL's password as its program uses it."""
    if re.fullmatch(r"[\w.~-]*", value, re.ASCII):
        return
    from json import dumps
    from urllib.parse import quote, quote_plus, unquote

    data = to_bytes(value)
    quoted = quote(data, safe=""), quote(data), quote(data, safe="!*'()"), quote_plus(data)
    yield from (*quoted, re.sub("%..", lambda escape: escape[0].lower(), quoted[0]), unquote(value), dumps(value)[1:-1])


def _base64(data: bytes, offset: int) -> tuple[str, str]:
    """Return, in both alphabets, the characters that depend on the value alone when `offset` bytes come before it."""
    whole = b2a_base64(bytes(offset) + data, newline=False).decode()
    core = whole[(offset * 4 + 2) // 3 : (offset + len(data)) * 4 // 3]
    return core, core.replace("+", "-").replace("/", "_")
