"""Plainly generated values that have no name of their own, in a statement or a sentence about credentials."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hookwright.detect.secrets.names import Claim, claim_of
from hookwright.detect.secrets.randomness import is_scrambled, looks_random, vocabulary, words
from hookwright.detect.secrets.source import Source, Span
from hookwright.detect.secrets.values import is_credential

REACH = 100

_CANDIDATE = re.compile(
    rb"""(["'`]|(?<=[^-=])>)(?:[\w.@-]+:|\{noop\})?(?=[^\s"\x27]{0,40}\d)([\w+/=!@#$%^&*-]{12,130}+)(?=\\*\1|</)"""
    rb"|[ \t](?:\w+:)?(?=\w{0,40}\d)([A-Za-z0-9]{14,130}+)\.?(?=[ \r\n\x22]|$)"
)
_LABEL = r"""(?<![\w.-])([\w.-]++)(?:[\\"'\]]* *(?:=>|:=|[:=])|(?=>$)) *[\\"'`>]*$|--?([\w-]+) +["']?$"""
_NEUTRAL_LABELS = vocabulary("value default key")
_SIGN_IN = vocabulary(
    "login auth authenticate connect connection credential credentials ftp smtp encrypt decrypt cipheriv decipheriv "
    "pw sign hmac cookie certificate"
)
_LOOK_UP = vocabulary("get find fetch delete remove revoke describe load read id ids hash sha md digest public test")
_HEX_KEY = r"[0-9a-f]{32}|[0-9a-f]{64}"


def nearby_values(source: Source, stretch: Span) -> Iterator[Span]:
    for match in _CANDIDATE.finditer(source.data, *stretch):
        is_quoted = bool(match[1])
        span = match.span(2 if is_quoted else 3)
        value = source.text(*span)
        if (source.is_code and not is_quoted) or not (before := _statement_before(source, match.start() + 1)):
            continue
        is_hex = is_quoted and not source.is_illustration and re.fullmatch(_HEX_KEY, value)
        if not (is_hex or _is_plainly_generated(value)):
            continue
        is_cued = _names_credential(before) or (is_quoted and not is_hex and _signs_in(before, source))
        if is_cued and is_credential(value, Claim.SECRET, source):
            yield span


def _is_plainly_generated(value: str) -> bool:
    changes = len(re.findall(r"[a-z][A-Z0-9]|[0-9][A-Za-z]", value))
    is_mixed = not value.islower() and not value.isupper() and changes >= len(value) / 6
    return (is_mixed and bool(re.search(r"[0-9]", value)) and looks_random(value)) or is_scrambled(value)


def _statement_before(source: Source, position: int) -> str:
    """Return nothing if the value has a label of its own. Only an open line, or a field's `value`, looks further up."""
    lines = source.text(position - REACH, position).split("\n")
    if label := re.search(_LABEL, lines[-1]):
        name = (label[1] or label[2]).lower()
        is_field = name != "key" and not re.search(r"""(?i)\b(?:name|key|id)["']? *[:=]""", "".join(lines[-2:]))
        return "\n".join(lines[-3 if is_field else -1 :]) if name in _NEUTRAL_LABELS else ""
    is_continued = len(lines) > 1 and not lines[-1].strip(" \t\"'") and lines[-2].rstrip().endswith((":", "(", "="))
    return lines[-2] if is_continued else re.split(r";|\\n", lines[-1])[-1]


def _names_credential(before: str) -> bool:
    """The last word that says anything decides: `get_secret(` and `password_hash(` say no."""
    for name in reversed(re.findall(r"[A-Za-z][\w-]*", before)):
        if not _LOOK_UP.isdisjoint(words(name)):
            return False
        if claim_of(name) in (Claim.PASSWORD, Claim.SECRET) or name.lower().endswith("credentials"):
            return words(name) != ["pass"]
    return False


def _signs_in(before: str, source: Source) -> bool:
    calls = [words(name) for name in re.findall(r"(\w+)[({](?![^()]*\))", before)]
    is_look_up = any(not _LOOK_UP.isdisjoint(call[:1]) for call in calls if call != ["get", "bytes"])
    is_sign_in = any(not _SIGN_IN.isdisjoint(call) or call[-1:] == ["token"] for call in calls)
    return is_sign_in and not is_look_up and not source.is_illustration
