"""The markers that stand for what a stage took out: `[hookwright:<kind>:<12 hex digits>]`, perhaps with a note."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct

from hookwright.detect.stand_ins import MARKER, PREFIX, is_genuine
from hookwright.model.finding import Finding
from hookwright.workspace.fingerprints import Fingerprints

_LONGEST_MARKER = 170
_LONGEST_KIND = 60


class Splice(Struct, frozen=True, gc=False):
    """Replaces a range of a string with `text`."""

    start: int
    end: int
    text: str


def marker_for(kind: str, value: str, fingerprint: Fingerprints, note: str = "") -> str:
    """The same value gets the same marker, whatever its line endings."""
    kind, digest = _slug(kind), digest_of(value, fingerprint)
    return f"{PREFIX}{kind}:{digest}{fingerprint.check_digits(kind + digest)}{note and ' '}{note}]"


@lru_cache
def _slug(kind: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", kind.lower())[:_LONGEST_KIND]


def digest_of(value: str, fingerprint: Fingerprints) -> str:
    return fingerprint(value.replace("\r\n", "\n") if "\r" in value else value, 8)


def markers_in(text: str, fingerprint: Fingerprints) -> list[re.Match[str]]:
    """Find the markers with valid check digits, which leaves out made-up examples."""
    keyed = fingerprint.of_first_release().check_digits
    return [match for match in re.finditer(MARKER, text) if is_genuine(match, keyed)]


def marker_across(text: str, position: int) -> re.Match[str] | None:
    """Return the marker that a cut at this position would split."""
    start = text.rfind(PREFIX, max(0, position - _LONGEST_MARKER), position + len(PREFIX) - 1)
    marker = re.compile(MARKER).match(text, start) if start >= 0 else None
    return marker if marker and marker.end() > position else None


def redactions_for(text: str, findings: Iterable[Finding], fingerprint: Fingerprints, kind: str = "") -> list[Splice]:
    """Give each finding a marker, by default of its rule's name. An earlier stage's marker is never split."""
    splices: list[Splice] = []
    reached, has_markers = 0, PREFIX in text
    for finding in findings:
        start, end = _with_whole_markers(text, finding) if has_markers else (finding.start, finding.end)
        start = max(start, reached)
        if start < end and not (has_markers and re.fullmatch(MARKER, text[start:end])):
            splices.append(Splice(start, end, marker_for(kind or finding.rule.name, text[start:end], fingerprint)))
            reached = end
    return splices


def _with_whole_markers(text: str, finding: Finding) -> tuple[int, int]:
    left, right = marker_across(text, finding.start), marker_across(text, finding.end)
    return left.start() if left else finding.start, right.end() if right else finding.end


def redact(text: str, findings: Iterable[Finding], fingerprint: Fingerprints, kind: str = "") -> str:
    return apply_splices(text, redactions_for(text, findings, fingerprint, kind))


def apply_splices(text: str, splices: Iterable[Splice]) -> str:
    """The splices are in order and do not overlap."""
    pieces = []
    position = 0
    for splice in splices:
        pieces += [text[position : splice.start], splice.text]
        position = splice.end
    return "".join(pieces) + text[position:]
