"""Decoding files, and making text safe to display."""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

T = TypeVar("T")

_BINARY_SAMPLE = 8000
_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}


class FileEncoding(NamedTuple):
    codec: str = "utf-8"
    bom: bool = False

    def encode(self, text: str) -> bytes:
        return ("\ufeff" * self.bom + text).encode(self.codec, errors="surrogateescape")


def decode(data: bytes) -> str:
    """Decode UTF-8, UTF-16 or UTF-32. Raises `UnicodeDecodeError` if one of the last two is damaged.

    Bytes that are not UTF-8, such as Latin-1 letters, become lone surrogates, and encode back to the same bytes.
    """
    return data.decode(json.detect_encoding(data), errors="surrogateescape")


def as_first_release_read(text: str) -> str:
    """Migrate a decoded config, lock or fixture: 0.1.0 took the bytes that are not UTF-8 for Latin-1 letters."""
    return text.translate(_LATIN_1)


def decode_for_editing(data: bytes) -> tuple[str, FileEncoding]:
    """Return the text, and the encoding with which to write it back."""
    codec = json.detect_encoding(data).removesuffix("-sig")
    if codec in ("utf-16", "utf-32"):  # These would write this machine's byte order.
        codec += "-le" if data.startswith(codecs.BOM_LE) else "-be"
    return decode(data), FileEncoding(codec, bom=data.startswith("\ufeff".encode(codec)))


def is_binary(text: str) -> bool:
    """Git's test: a NUL near the start."""
    return "\0" in text[:_BINARY_SAMPLE]


def well_formed(text: str) -> str:
    """Replace lone surrogates, which strict parsers reject, with U+FFFD."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def to_bytes(text: str) -> bytes:
    """Encode text for a parser or a digest. JSON allows lone surrogates, so they must not raise."""
    return text.encode(errors="surrogatepass")


def printable(text: str, *, keep: str = "") -> str:
    """Escape control and invisible characters, so that untrusted text cannot control a terminal or forge a line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in keep else c.encode("unicode_escape").decode() for c in text)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def first_few(items: Sequence[T], most: int, show: Callable[[T], str]) -> str:
    """Return a list such as "a, b and 3 more"."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(show, items[:most])) + more


def pluralize(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
