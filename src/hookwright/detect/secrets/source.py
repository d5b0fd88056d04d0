"""The text being scanned, and what its path says about it."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property, lru_cache
from operator import itemgetter

from hookwright.detect import paths
from hookwright.detect.patterns import Pattern
from hookwright.detect.secrets.precedents import Precedents

Span = tuple[int, int]
Match = Pattern

_MASK = r"\[hookwright:[\w.-]+:[0-9a-f]{12}\]"
_DOWNLOAD_LINK = (
    r"https://(?:(?:release-assets|objects|pkg-containers|private-user-images)\.githubusercontent\.com"
    r"|(?:cdn-lfs[\w-]*|cas-bridge\.xethub)\.(?:hf|huggingface)\.co|production\.cloudflare\.docker\.com)"
    r"/[\w./%-]*\?[\w.%&=:+/~-]*\Z"
)
_LONGEST_LINK = 2000
_END = itemgetter(1)


class ScanText:
    """All offsets count bytes."""

    def __init__(self, data: bytes, path: str) -> None:
        self.data = data
        self.precedents = Precedents()
        self._path = path

    def text(self, start: int, end: int) -> str:
        """Return a slice with one character for each byte, so that offsets carry over."""
        return self.data[max(start, 0) : end].decode("latin-1")

    @cached_property
    def is_code(self) -> bool:
        """A bare word is a variable here."""
        return paths.has_suffix(self._path, "program_suffixes")

    @cached_property
    def is_config(self) -> bool:
        """A bare word is a value here."""
        return paths.is_config(self._path) and not self.is_code

    @cached_property
    def is_example(self) -> bool:
        """A test or an example, where people make passwords up."""
        return not self._path.startswith("/") and paths.is_example(self._path)

    @cached_property
    def is_production(self) -> bool:
        """A file that is deployed, where even a weak password counts."""
        return bool(self._path) and paths.is_production(self._path)

    @cached_property
    def is_development(self) -> bool:
        """A file that is not deployed: a test, a doc, a Compose or CI file."""
        return bool(self._path) and not self._path.startswith("/") and not self.is_production

    @cached_property
    def is_lock_file(self) -> bool:
        """Here a name is a package, and its value a checksum."""
        return self._path.lower().endswith(".lock")

    def overlaps_mask(self, span: Span) -> bool:
        following = bisect_right(self._masks, span[0], key=_END)
        return following < len(self._masks) and self._masks[following][0] < span[1]

    def in_download_link(self, span: Span) -> bool:
        """Whether a span is in the query of a link that a download server signs for one file and a few minutes."""
        before = max(0, span[0] - _LONGEST_LINK), span[0]
        return self.data.find(b"?", *before) >= 0 and re.search(_DOWNLOAD_LINK, self.text(*before)) is not None

    @cached_property
    def _masks(self) -> list[Span]:
        return [match.span() for match in re.finditer(_MASK.encode(), self.data)]


def to_unicode(text: str) -> str:
    """Decode what `ScanText.text` returned as UTF-8."""
    return text if text.isascii() else text.encode("latin-1", "replace").decode(errors="replace")


@lru_cache(maxsize=1024)
def _groups(pattern: Pattern) -> tuple[dict[bytes, int], list[int]]:
    """Return the named groups and the others. RE2 would work them out anew for every match."""
    named = pattern.groupindex
    return named, [group for group in range(1, pattern.groups + 1) if group not in named.values()]


def named_group(match: Match, name: bytes) -> str | None:
    index = _groups(match.re)[0].get(name)
    start, end = match.span(index) if index else (-1, -1)
    return str(match.string[start:end], "latin-1") if start >= 0 else None


def secret_span(match: Match) -> Span:
    """Return the first unnamed group that took part in a match, or else the whole match."""
    for group in (*_groups(match.re)[1], 0):
        span: Span = match.span(group)
        if span[0] >= 0:
            break
    return span
