"""The checksums that some vendors put at the end of a token."""

from __future__ import annotations

from zlib import crc32

from hookwright.rules.secrets import Checksum

_BASE62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"


def checksum_of(start: str, kind: Checksum) -> str:
    """Return the characters that complete the start of a token."""
    covered = start.rpartition("_")[2] if kind == "crc32-base62" else start.removesuffix("_")
    checksum = crc32(covered.encode())
    if kind == "whole-crc32-hex":
        return checksum.to_bytes(4, "little").hex()
    return "".join(_BASE62[checksum // 62**place % 62] for place in reversed(range(6)))


def with_checksum(token: str, kind: Checksum) -> str:
    """Return the token as it would be if it ended in the right checksum."""
    start = token[: -len(checksum_of("", kind))]
    return start + checksum_of(start, kind)
