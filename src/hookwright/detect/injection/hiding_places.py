"""Finds the comments and hidden elements near leading signals, without parsing all of a large page."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from hookwright.detect.hidden.markup import Region, concealed_regions
from hookwright.detect.injection import cues
from hookwright.detect.injection.wording import Wording, joined
from hookwright.detect.patterns import compiled
from hookwright.system.text import to_bytes

_SMALL_PAGE = 64_000
_REACH = 4000
_MAX_PIECES = 20
_STYLE_SHEET = r"(?is)<style\b.*?</style>"


def regions_near_leads(text: str, wording: Wording) -> list[Region]:
    """Raises `UninspectableError` past a limit of the markup parser."""
    return [region for region in _regions(text, wording) if wording.near_lead(region.start, region.end)]


def _regions(text: str, wording: Wording) -> Iterator[Region]:
    around = joined((max(0, start - _REACH), end + _REACH) for start, end in wording.leads)
    pieces = [(start, text[start:end]) for start, end in around]
    pieces = [(start, piece) for start, piece in pieces if cues.MARKUP in cues.present(to_bytes(piece))]
    if len(text) <= _SMALL_PAGE or len(pieces) > _MAX_PIECES:
        yield from concealed_regions(text)
        return
    sheets = compiled(_STYLE_SHEET).findall(to_bytes(text)) if pieces else []
    styles = b"".join(sheets).decode(errors="surrogatepass")
    for start, piece in pieces:
        shift = start - len(styles)
        for region in concealed_regions(styles + piece):
            if region.start >= len(styles):
                yield replace(region, start=region.start + shift, end=region.end + shift)
