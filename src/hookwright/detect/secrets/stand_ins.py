"""Made-up values that take the place of secrets in recorded fixtures."""

from __future__ import annotations

from hookwright.detect.secrets.examples import expand
from hookwright.detect.secrets.search import search
from hookwright.model.finding import Finding


def stand_in(finding: Finding, seed: bytes) -> str:
    """Return a made-up value that trips the same rule. The same value and seed give the same stand-in."""
    from hashlib import sha256

    number = int.from_bytes(sha256(seed + finding.identity.encode(errors="replace")).digest())
    return search(expand(finding.rule.stops[0], number), "", ())[0].identity
