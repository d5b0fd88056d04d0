"""One pass over a text for all keywords, which tells where each rule is worth running."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from hookwright.detect.patterns import Keywords
from hookwright.detect.secrets.source import Span
from hookwright.rules.secrets import BuiltInSecretRule, SecretRule

BLOCK = 4096
MARGIN = 512
"""How far a match may reach into the neighbouring blocks, beyond the end of its last word."""
NAME_WORDS = (
    *("pass", "pw", "psk", "secret", "token", "key", "cred", "auth", "kennwort", "senha", "contrasena"),
    *("pepper", "_salt", "api_hash", "sonar.login", "_pat", "jwt", "bearer", "_cookie", "community"),
)

_GAP = re.compile(rb"[\n ,]")
_TOKEN_RUN = b"x" * 16
_TOKEN_CHARACTERS = bytes(ord("x" if chr(byte).isalnum() or chr(byte) in "_-+" else " ") for byte in range(256))


def may_hold_token(data: bytes) -> bool:
    """Every vendor's format has a long unbroken run. Most commands have none, and need not load those rules."""
    return len(data) > BLOCK or _TOKEN_RUN in data.translate(_TOKEN_CHARACTERS)


def looks_for_name(rule: SecretRule) -> bool:
    """Say whether a rule has `NAME_WORDS` in place of keywords."""
    return isinstance(rule, BuiltInSecretRule) and not rule.keywords and "(?P<name>" in rule.pattern


class Prefilter:
    """The rules that look for a name get a pass of their own: in one set, its states would multiply."""

    def __init__(self, rules: Sequence[SecretRule]) -> None:
        self._unfiltered = [rule for rule in rules if not rule.keywords and not isinstance(rule, BuiltInSecretRule)]
        self._named = list(filter(looks_for_name, rules))
        self._others = [r for r in rules if (r.keywords or isinstance(r, BuiltInSecretRule)) and not looks_for_name(r)]
        self._triggers = Keywords([*map(_trigger, self._others), "|".join(map(re.escape, NAME_WORDS))])

    @cached_property
    def _name_triggers(self) -> Keywords:
        return Keywords(map(_trigger, self._named))

    def regions(self, data: bytes) -> dict[SecretRule, list[Span]]:
        """Return, for each rule that may match, the stretches to search, in order and apart."""
        regions = {rule: [(0, len(data))] for rule in self._unfiltered}
        start = 0
        while start < len(data):
            end = _next_break(data, start + BLOCK)
            high = _next_break(data, end + MARGIN)
            low = max(start - MARGIN, 0)
            for rule in self._present(data[start:high]):
                spans = regions.setdefault(rule, [])
                spans.append((spans.pop()[0] if spans and spans[-1][1] >= low else low, high))
            start = end
        return regions

    def _present(self, block: bytes) -> Iterator[SecretRule]:
        for index in self._triggers.present(block):
            if index < len(self._others):
                yield self._others[index]
            else:
                yield from (self._named[index] for index in self._name_triggers.present(block))


def _trigger(rule: SecretRule) -> str:
    """A rule whose words are everywhere, such as `key`, has no keywords and is its own trigger."""
    trigger = "|".join(map(re.escape, rule.keywords)) or rule.pattern
    return trigger if rule.pattern.startswith("(?i") else f"(?-i:{trigger})"


def _next_break(data: bytes, position: int) -> int:
    """Return the next place where no token can be cut in two: a line's end, or in a long line a space or a comma."""
    if position >= len(data):
        return len(data)
    if line_end := data.find(b"\n", position, position + MARGIN) + 1:
        return line_end
    gap = _GAP.search(data, position)
    return gap.end() if gap else len(data)
