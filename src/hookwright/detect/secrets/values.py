"""Decides whether a value is a real credential, given the kind of name that it has."""

from __future__ import annotations

import re
from functools import partial

from hookwright.detect.secrets.allowlist import decode_base64, is_allowlisted, is_test_value
from hookwright.detect.secrets.names import NameKind
from hookwright.detect.secrets.passwords import ascii_shape, is_complex_password, is_human_password, names_a_secret
from hookwright.detect.secrets.randomness import is_unpronounceable, looks_random
from hookwright.detect.secrets.source import ScanText, to_unicode
from hookwright.detect.secrets.words import word_list, word_lists, words

MIN_LENGTH = 6
MIN_TOKEN = 16
MIN_GENERATED = {NameKind.PASSWORD: 8, NameKind.SECRET: 12}
MAX_CHECKED_LENGTH = 1024
_COMMON_HEX_KEY = 32

_DUMMY_PREFIX = r"(?:my|a)?(?:test(?![aiy])|dummy|fake|wrong|changeit|your|notreal)"
_SHORT_DIGEST = r"(?:0x)?[0-9a-fA-F]{,19}"
_CODE = r"\[[^\[]*(?:a-z|A-Z)|\\(?:033|x1b)\["
"""A pattern's character class, or a terminal's colour."""
_KUBERNETES_NAME = r"(?:[a-z]{2,12}-)+(?:[bcdfghj-np-tv-xz24-9]{5}){1,2}"
_PIECE_OF_PASSWORD = r"[A-Za-z]{3}[!#*]?\d\d|(?<![\w-])\d{4}|\d[!#*]|[a-z][013457@][a-z]{2}"
_ABOUT_PASSWORDS = r"(?i)passw|char|error|must|requir|length|byte|\bbit|hash|sha-?\d|base64|rfc|utf|expir|[,.:] "
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_LEETSPEAK = str.maketrans("0134@$5", "oieaass")


def is_credential(value: str, kind: NameKind, source: ScanText) -> bool:
    return len(value) >= MIN_LENGTH and source.precedents.is_secret(kind, value, partial(_judge, value, kind, source))


def _judge(value: str, kind: NameKind, source: ScanText) -> bool:
    if re.search(r"\s", value, re.ASCII):
        return False
    value = value[:MAX_CHECKED_LENGTH]
    is_plausible = _is_generated(value, kind, source) or _is_human_made(value, kind, source)
    return is_plausible and not _is_false_positive(value, source)


def is_passphrase(value: str, source: ScanText) -> bool:
    """Several words are a label or a message, unless one of them looks like part of a password."""
    if not re.search(_PIECE_OF_PASSWORD, value) or re.search(_ABOUT_PASSWORDS, value):
        return False
    return not source.is_example and not _is_false_positive(value, source)


def is_stated_credential(value: str, source: ScanText) -> bool:
    """Judge a value whose place leaves no doubt about what it is for, so that a plain word counts too."""
    value = value[:MAX_CHECKED_LENGTH]
    decoded = (decode_base64(value) if len(value) % 4 == 0 else None) or value
    is_made_up = is_allowlisted(value) or _is_dummy(decoded.strip(), source) or source.is_example
    return len(value) >= MIN_LENGTH and not is_made_up


def is_secret_value(value: str, kind: NameKind) -> bool:
    """Judge what a variable really holds. That is never code or a label, so any long value counts."""
    source = ScanText(b"", "")
    if is_credential(value, kind, source) or "PRIVATE KEY-----" in value:
        return True
    is_long = len(value) >= MIN_TOKEN and kind in (NameKind.PASSWORD, NameKind.SECRET) and not names_a_secret(value)
    return is_long and is_stated_credential(value, source)


def _is_generated(value: str, kind: NameKind, source: ScanText) -> bool:
    if len(value) < MIN_GENERATED.get(kind, MIN_TOKEN) or not value.isascii():
        return False
    if not looks_random(value) and not (kind is NameKind.PASSWORD and is_unpronounceable(value)):
        return False
    if re.fullmatch(_SHORT_DIGEST, value):
        return "x" not in value and (kind is NameKind.PASSWORD or (kind is NameKind.SECRET and len(value) >= MIN_TOKEN))
    if kind is NameKind.SECRET and re.fullmatch(_KUBERNETES_NAME, value):
        return False
    if kind in (NameKind.PASSWORD, NameKind.SECRET):
        return not re.search(_CODE, value)
    if re.fullmatch(_UUID, value):
        return kind is NameKind.SETTING and not source.is_example
    if not re.fullmatch(r"[\w+/=.:|~%!@#$^&*-]+", value):
        return False
    unbroken = max(re.split(r"[.:|]", value), key=len)
    if kind is NameKind.KEY and re.search(r"[0-9a-fA-F]{16}", value):
        return len(value) == _COMMON_HEX_KEY and not source.is_example
    return len(unbroken) >= MIN_TOKEN


def _is_human_made(value: str, kind: NameKind, source: ScanText) -> bool:
    if source.is_example:
        return False
    value = ascii_shape(to_unicode(value))
    if kind is NameKind.PASSWORD:
        return source.is_production if value.isdigit() else is_human_password(value)
    return kind is NameKind.SECRET and is_complex_password(value)


def _is_false_positive(value: str, source: ScanText) -> bool:
    if is_allowlisted(value) or (source.is_development and is_test_value(value)):
        return True
    plain = decode_base64(value) if len(value) % 4 == 0 else None
    if plain and len(value) >= 8 and (value.endswith("=") or len(value) >= 12):
        is_word = not re.search(r"[0-9]", plain) and not looks_random(plain)
        return is_word or _is_dummy(plain.strip(), source)
    return _is_dummy(value, source)


def _is_dummy(value: str, source: ScanText) -> bool:
    if re.match(r"(?i)(?:sk-)?(?:test|fake|dummy|mock|sample)[-_]", value):
        return True
    variants = words(value), words(value.rstrip("0123456789!@#$").translate(_LEETSPEAK))
    weak_word = "|".join(word_lists()["weak_passwords"].split())
    if not source.is_production and any(not re.sub(weak_word, "", "".join(parts)) for parts in variants):
        return True
    if looks_random(value) and len(value) >= MIN_TOKEN:
        return False
    return any(
        word in word_list("placeholders") or re.match(_DUMMY_PREFIX, word) for parts in variants for word in parts
    )
