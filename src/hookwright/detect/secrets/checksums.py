"""The checksum that GitHub and npm put at the end of a token."""

from __future__ import annotations

from zlib import crc32

_BASE62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
_DIGITS = 6


def crc32_base62(body: str) -> str:
    checksum = crc32(body.encode())
    return "".join(_BASE62[checksum // 62**place % 62] for place in reversed(range(_DIGITS)))


def with_checksum(token: str) -> str:
    """Return the token as it would be if its last characters were the checksum of those after its prefix."""
    unchecked = token[:-_DIGITS]
    return unchecked + crc32_base62(unchecked.rpartition("_")[2])
