"""One pass over a text for all keywords, which tells where each rule is worth running."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hookwright.detect.patterns import Keywords
from hookwright.detect.secrets.source import Span
from hookwright.rules.secrets import SecretRule

BLOCK = 8192
MARGIN = 512
"""How far a match may reach into the lines around its keyword."""


_TOKEN_RUN = b"x" * 16
_TOKEN_CHARACTERS = bytes(ord("x" if chr(byte).isalnum() or chr(byte) in "_-+" else " ") for byte in range(256))


def may_hold_token(data: bytes) -> bool:
    """Every vendor's format has a long unbroken run. Most commands have none, and need not load those rules."""
    return len(data) > BLOCK or _TOKEN_RUN in data.translate(_TOKEN_CHARACTERS)


class Prefilter:
    def __init__(self, rules: Sequence[SecretRule]) -> None:
        self._unfiltered = [rule for rule in rules if not rule.keywords]
        self._filtered = [rule for rule in rules if rule.keywords]
        self._keywords = Keywords(map(_any_keyword, self._filtered))

    def regions(self, data: bytes) -> dict[SecretRule, list[Span]]:
        """Return, for each rule that may match, the runs of whole lines to search, in order and apart."""
        regions = {rule: [(0, len(data))] for rule in self._unfiltered}
        start = 0
        while start < len(data):
            end = _line_end(data, start + BLOCK)
            if present := self._keywords.present(data[start:end]):
                low, high = data.rfind(b"\n", 0, max(start - MARGIN, 0)) + 1, _line_end(data, end + MARGIN)
                for index in present:
                    spans = regions.setdefault(self._filtered[index], [])
                    spans.append((spans.pop()[0] if spans and spans[-1][1] >= low else low, high))
            start = end
        return regions


def _any_keyword(rule: SecretRule) -> str:
    """Letter case counts unless the pattern starts by ignoring it."""
    keywords = "|".join(map(re.escape, rule.keywords))
    return keywords if rule.pattern.startswith("(?i") else f"(?-i:{keywords})"


def _line_end(data: bytes, position: int) -> int:
    return data.find(b"\n", position) + 1 or len(data)
