"""The markers that stand for what a stage took out: `[hookwright:<kind>:<12 hex digits>]`."""

from __future__ import annotations

import re
from collections.abc import Iterable

from msgspec import Struct

from hookwright.workspace.fingerprints import Fingerprints

PREFIX = "[hookwright:"
_MARKER = r"\[hookwright:([a-z0-9-]{1,60}):([0-9a-f]{8})([0-9a-f]{4})\]"


class Cut(Struct, frozen=True):
    start: int
    end: int
    marker: str


def marker_for(kind: str, value: str, fingerprint: Fingerprints) -> str:
    digest = fingerprint(value, 8)
    return f"{PREFIX}{kind}:{digest}{fingerprint(kind + digest, 4)}]"


def markers_in(text: str, fingerprint: Fingerprints) -> list[re.Match[str]]:
    """Find the markers made with this user's key. The last four digits tell them from examples in a manual."""
    return [match for match in re.finditer(_MARKER, text) if fingerprint(match[1] + match[2], 4) == match[3]]


def apply_cuts(text: str, cuts: Iterable[Cut]) -> str:
    """The cuts are in order and do not overlap."""
    pieces = []
    position = 0
    for cut in cuts:
        pieces += [text[position : cut.start], cut.marker]
        position = cut.end
    return "".join(pieces) + text[position:]
