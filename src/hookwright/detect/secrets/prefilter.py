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


class Prefilter:
    def __init__(self, rules: Sequence[SecretRule]) -> None:
        self._unfiltered = [rule for rule in rules if not rule.keywords]
        self._filtered = [rule for rule in rules if rule.keywords]
        self._keywords = Keywords("|".join(map(re.escape, rule.keywords)) for rule in self._filtered)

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


def _line_end(data: bytes, position: int) -> int:
    return data.find(b"\n", position) + 1 or len(data)
