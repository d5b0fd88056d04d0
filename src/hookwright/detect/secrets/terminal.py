"""Terminal escapes, which may stand right before a secret, between it and its name, or in the middle of it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter

from hookwright.detect.secrets.source import Span

View = tuple[bytes, Callable[[Span], Span]]
"""A text to search, and a function that maps its spans back to the original."""

_ESC = (b"\x1b", rb"\x1b", rb"\x1B", rb"\033", rb"\u001b", rb"\u001B")
_AMBIGUOUS_CSI = (rb"\e[", rb"\E[", b"^[[", "\x9b".encode())
"""Ordinary text holds these forms of ESC too, so they count only where a control sequence starts."""
_CSI = (*(esc + b"[" for esc in _ESC), *_AMBIGUOUS_CSI)
_AFTER_CSI = rb"[0-?]{,64}[ !\"$']?[@-~]"
_AFTER_ESC = (
    rb"(?:[()*+#%][0-9@A-Z]"  # A character set,
    rb"|\](?:8;[\w=:-]{,64};|\d{1,4};)"  # the start of a link or a title, whose text is searched like any other,
    rb"|\\{1,2}(?!u001|x1[bB]|033)|[6-9=>DEHMNOPXZ^_c])"  # its end, or a single function.
)
_ESCAPE = b"|".join([*(re.escape(csi) + _AFTER_CSI for csi in _CSI), *(re.escape(esc) + _AFTER_ESC for esc in _ESC)])
"""Each branch starts with a literal, which lets `re` skip from one such character to the next."""
_STARTS = {
    first: b"|".join(map(re.escape, starts)) for first, starts in groupby((*_ESC, *_AMBIGUOUS_CSI), key=itemgetter(0))
}
"""What an escape can start with, by its first byte. Forms that share one must stand together."""
_KEEPS_CURSOR = (b"m", b"K", b"(B")


def views(data: bytes) -> Iterator[View]:
    """Yield the text without its colours, and with its other escapes as white space.

    A colour inside a word may part two words, or be `grep` marking half of one, so such a text is read both ways.
    """
    if not _has_escape(data):
        yield data, _same
        return
    blanked = bytearray(data)
    colours: list[Span] = []
    for escape in re.finditer(_ESCAPE, data):
        start, end = escape.span()
        blanked[start:end] = b" " * (end - start)
        if escape[0].endswith(_KEEPS_CURSOR):
            colours.append((colours.pop()[0] if colours and colours[-1][1] == start else start, end))
    yield _without(blanked, colours)
    outside_words = [(a, b) for a, b in colours if not re.fullmatch(rb"[\w-]{2}", data[a - 1 : a] + data[b : b + 1])]
    if outside_words != colours:
        yield _without(blanked, outside_words)


def _has_escape(data: bytes) -> bool:
    """A search for one byte is many times as fast as one for several."""
    return any(first in data and re.search(pattern, data) for first, pattern in _STARTS.items())


def _same(span: Span) -> Span:
    return span


def _without(data: bytearray, gaps: list[Span]) -> View:
    kept, starts, origins = bytearray(), [], []
    position = 0
    for start, end in (*gaps, (len(data), len(data))):
        starts.append(len(kept))
        origins.append(position)
        kept += data[position:start]
        position = end

    def original(offset: int) -> int:
        piece = bisect_right(starts, offset) - 1
        return origins[piece] + offset - starts[piece]

    return bytes(kept), lambda span: (original(span[0]), original(span[1] - 1) + 1)
