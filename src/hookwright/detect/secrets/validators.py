"""One validator for each kind of rule. It turns a match into the spans of secrets, or rejects it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial

from hookwright.detect.secrets.allowlist import decode_base64, is_placeholder, is_public_jwt, is_test_value
from hookwright.detect.secrets.checksums import with_checksum
from hookwright.detect.secrets.literals import (
    ascii_prefix,
    bare_value,
    is_expression,
    is_plain_name,
    quoted_items,
    quoted_value,
)
from hookwright.detect.secrets.manifests import kubernetes_values, web_key_members
from hookwright.detect.secrets.names import NameKind, classify_name
from hookwright.detect.secrets.nearby import nearby_values
from hookwright.detect.secrets.private_keys import key_body
from hookwright.detect.secrets.randomness import is_made_of_words, looks_random
from hookwright.detect.secrets.source import Match, ScanText, Span, named_group, secret_span
from hookwright.detect.secrets.tables import column_values
from hookwright.detect.secrets.values import is_credential, is_passphrase, is_stated_credential
from hookwright.detect.secrets.words import word_list
from hookwright.rules.secrets import Kind, SecretRule

_ESCAPE = r"(?:\\[nrtbf]|\\u[0-9a-fA-F]{4}|\\x[0-9a-fA-F]{2}|%[0-9a-fA-F]{2}|\[[0-9;]*[mK]| -[a-zA-Z])$"
_INSIDE_BASE64 = r"[A-Za-z0-9+/]{40}$"
_BEFORE_RESOURCE_NAME = (
    r'"AWS::\w+::$|\barn:aws[\w:*${}.-]*:$'  # A cloud resource's type or address,
    r"|checksum/$|(?:\.svg|img\.shields\.io/\S*)\?(?:\S*&)?$"  # a checksum, or a badge's public token.
)
_PLAIN_PREFIXES = ("key-", "fc-", "sk-", "secret_", "cs_", "re_", "fw_", "cio")
"""These also occur in the middle of ordinary names, such as `cache-key-<digest>`."""
_DELIMITERS = tuple(" \t\n\"'`,;:=|(")
_SHORTEST_DISTINCT_PREFIX = 4
_LAST_WORD = r"(?<![A-Za-z0-9+/])(?:[A-Z]?[a-z]{1,12}|[A-Z]{1,12}|1)\Z"


def _exact(rule: SecretRule, source: ScanText, match: Match) -> Iterator[Span]:
    span = secret_span(match)
    if _has_valid_checksum(rule, source.text(*span)):
        yield span


def _token(rule: SecretRule, source: ScanText, match: Match) -> Iterator[Span]:
    (start, end), (match_start, match_end) = secret_span(match), match.span()
    value = source.text(start, end).rstrip()
    if start == match_start and not (_starts_word(source, start, value) or _follows_word(rule, source, start, value)):
        return
    glued = re.match(r"[A-Za-z0-9]+", source.text(end, end + 16)) if end == match_end else None
    if glued and glued[0].lower() not in word_list("status_words"):
        return
    if source.precedents.is_secret(rule, value, partial(_is_real_token, rule, source, value)):
        yield start, start + len(value)


def _is_real_token(rule: SecretRule, source: ScanText, value: str) -> bool:
    if is_placeholder(value):
        return False
    if rule.checksum:
        return _has_valid_checksum(rule, value)
    return not (is_made_of_words(value) or _is_test(value, source))


def _jwt(rule: SecretRule, source: ScanText, match: Match) -> Iterator[Span]:
    span = secret_span(match)
    value = source.text(*span)
    signature = value.rpartition(".")[2]
    if not (
        is_public_jwt(value) or is_placeholder(signature) or is_made_of_words(signature) or _is_test(value, source)
    ):
        yield span


def _is_test(value: str, source: ScanText) -> bool:
    return source.is_development and is_test_value(value)


def _stated(rule: SecretRule, source: ScanText, match: Match) -> Iterator[Span]:
    span = secret_span(match)
    if is_stated_credential(source.text(*span), source):
        yield span


def _private_key(rule: SecretRule, source: ScanText, match: Match) -> Iterator[Span]:
    if span := key_body(source, match.end()):
        yield span


def _basic(rule: SecretRule, source: ScanText, match: Match) -> Iterator[Span]:
    span = secret_span(match)
    user, colon, password = (decode_base64(source.text(*span)) or "").strip().partition(":")
    if colon and (is_credential(password, NameKind.PASSWORD, source) or is_credential(user, NameKind.TOKEN, source)):
        yield span


def _generated(rule: SecretRule, source: ScanText, match: Match) -> Iterator[Span]:
    start, end = secret_span(match)
    value = source.text(start, end).rstrip(".:")
    kind = _name_kind(_name(match), NameKind.SECRET)
    if kind and looks_random(value) and is_credential(value, kind, source):
        yield start, start + len(value)


def _phrase(rule: SecretRule, source: ScanText, match: Match) -> Iterator[Span]:
    span, name = secret_span(match), _name(match)
    value = source.text(*span)
    if not is_placeholder(value) and (not name or (classify_name(name) and is_passphrase(value, source))):
        yield span


def _list(rule: SecretRule, source: ScanText, match: Match) -> Iterator[Span]:
    if kind := _name_kind(_name(match), NameKind.TOKEN):
        items = quoted_items(source, match.end())
        yield from (
            span for span in items if looks_random(text := source.text(*span)) and is_credential(text, kind, source)
        )


def _password(rule: SecretRule, source: ScanText, match: Match) -> Iterator[Span]:
    span, kind = secret_span(match), _name_kind(_name(match))
    is_image = source.data.startswith(b"@sha256:", span[1])
    value = re.sub(r"%([2-7][0-9A-F])", lambda escape: chr(int(escape[1], 16)), source.text(*span))
    if kind and not is_image and is_credential(value, kind, source):
        yield span


def _following_value(rule: SecretRule, source: ScanText, match: Match) -> Iterator[Span]:
    start, end = match.span()
    if is_plain_name(source, end) or not (kind := _name_kind(name := _name(match))):
        return
    if name == "PASS" and _is_test_outcome(source, match):
        return
    if name == "pass" and "user" in source.text(start - 80, start):  # Alone, it may be a compiler's or a test's.
        kind = NameKind.PASSWORD
    quoted = quoted_value(source, end)
    span = quoted or (bare_value(source, end) if named_group(match, b"quoted") is None else None)
    if not span:
        return
    for value in [span] if quoted else dict.fromkeys([span, ascii_prefix(source, span)]):
        is_code = not quoted and rule.kind == "assignment" and is_expression(source, value, name)
        if (
            not is_code
            and is_credential(source.text(*value), kind, source)
            and not _is_resource_name(source, start, name)
        ):
            yield value
            return


def _is_test_outcome(source: ScanText, match: Match) -> bool:
    """`PASS: name` is what test runners print, unless it is a setting or follows a `USER:`."""
    start, end = match.span()
    if source.text(start, end).rstrip() != "PASS:" or source.is_config:
        return False
    return not re.search(r"\bUSER(?:NAME)?: ", source.text(start - 80, start))


def _is_resource_name(source: ScanText, start: int, name: str) -> bool:
    before, after = source.text(start - 200, start), source.text(start + len(name), start + len(name) + 10)
    if source.is_lock_file and before.rstrip(" ").endswith("\n") and after.startswith(":"):
        return True  # A package.
    if not before.removesuffix("\n").endswith((":", "/", "?", "&")):
        return False
    is_file = re.search(r"\w/$", before) and ("." in name[1:] or re.match(r":\d+:", after))
    return bool(is_file or re.search(_BEFORE_RESOURCE_NAME, before))


def _name(match: Match) -> str:
    return named_group(match, b"name") or ""


def _name_kind(name: str, unnamed: NameKind = NameKind.PASSWORD) -> NameKind | None:
    return classify_name(name[-80:]) if name else unnamed


def _has_valid_checksum(rule: SecretRule, value: str) -> bool:
    return not rule.checksum or value == with_checksum(value, rule.checksum)


def _starts_word(source: ScanText, start: int, value: str) -> bool:
    """Like `\\b`, but true after an escape such as `\\n` or `%3D`, and false inside a long run of base64."""
    before = source.text(start - 40, start)
    if before.endswith(_DELIMITERS) or re.search(_ESCAPE, before[-12:]):
        return True
    if before.endswith(("-", "_")):
        return not value.startswith(_PLAIN_PREFIXES) or before.endswith((":-", "\n-")) or before == "-"
    is_base64 = re.search(_INSIDE_BASE64, before) and not is_made_of_words(before)
    return not (before[-1:].isascii() and before[-1:].isalnum()) and not is_base64


def _follows_word(rule: SecretRule, source: ScanText, start: int, value: str) -> bool:
    """Whether a token is glued to a word. A short prefix may be that word's own end, as `sk-` is in `task-`."""
    word = re.search(_LAST_WORD, source.text(start - 20, start))
    prefix = max((value[: value.find(k) + len(k)] for k in rule.keywords if k in value[: len(k) + 2]), default="")
    if not (word and prefix and looks_random(value.removeprefix(prefix))):
        return False
    is_distinct = len(prefix) >= _SHORTEST_DISTINCT_PREFIX and prefix not in _PLAIN_PREFIXES
    return is_distinct or word[0].lower() in word_list("status_words")


VALIDATORS: dict[Kind, Callable[[SecretRule, ScanText, Match], Iterator[Span]]] = {
    "private-key": _private_key,
    "exact": _exact,
    "token": _token,
    "jwt": _jwt,
    "json-web-key": lambda _, source, match: web_key_members(source, match.span()),
    "basic": _basic,
    "kubernetes": lambda _, source, match: kubernetes_values(source, match.span()),
    "phrase": _phrase,
    "stated": _stated,
    "generated": _generated,
    "password": _password,
    "argument": _following_value,
    "assignment": _following_value,
    "list": _list,
    "table": lambda _, source, match: column_values(source, match),
    "nearby": lambda _, source, match: nearby_values(source, match.span()),
}
