"""For each kind of rule, turns a match into the place of the secret, or dismisses it."""

from __future__ import annotations

import re
from collections.abc import Callable

from hookwright.detect.secrets.checksums import with_checksum
from hookwright.detect.secrets.source import Match, Source, Span, secret_span
from hookwright.detect.secrets.values import is_filler, is_generated, is_password
from hookwright.rules.secrets import Kind, SecretRule


def _token(rule: SecretRule, source: Source, match: Match) -> Span | None:
    span = secret_span(match)
    value = source.text(*span)
    return None if is_filler(value) or (rule.checksum and value != with_checksum(value)) else span


def _password(_rule: SecretRule, source: Source, match: Match) -> Span | None:
    span = secret_span(match)
    return span if is_password(source.text(*span)) else None


def _assignment(_rule: SecretRule, source: Source, match: Match) -> Span | None:
    start = match.end()
    value = re.match(r"""\\?["']([^"'\\\n]+)|([^\s"'\\(\[.,;]+)(?![^\s"'\\,;])""", source.text(start, start + 1024))
    if not value:
        return None
    group = value.lastindex or 0
    accepts = is_password if group == 1 and b"pass" in match.group().lower() else is_generated
    return (start + value.start(group), start + value.end(group)) if accepts(value[group]) else None


JUDGES: dict[Kind, Callable[[SecretRule, Source, Match], Span | None]] = {
    "token": _token,
    "jwt": _token,
    "private-key": _token,
    "password": _password,
    "assignment": _assignment,
}
