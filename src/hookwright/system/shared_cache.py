"""A cache in memory that a process shares with those that it forks afterwards."""

from __future__ import annotations

import mmap
import struct
from hashlib import sha256

_CURSOR = struct.Struct("II")
"""The next entry to replace, and where the next value goes."""
_ENTRY = struct.Struct("32s32sII")
"""Digests of the key and of the value, and the value's start and size."""


class SharedCache:
    """New values overwrite the oldest. There is no lock, because a writer may be killed at any point.

    A value that was overwritten, or torn by two writers, no longer fits its digest, and is a miss.
    """

    def __init__(self, entries: int, size: int) -> None:
        self._entries = entries
        self._cursor = mmap.mmap(-1, _CURSOR.size)
        self._index = mmap.mmap(-1, entries * _ENTRY.size)
        self._values = mmap.mmap(-1, size)

    def get(self, key: bytes) -> bytes | None:
        wanted = sha256(key).digest()
        for key_digest, digest, start, size in _ENTRY.iter_unpack(self._index[:]):
            if key_digest == wanted and _digest(wanted, value := self._values[start : start + size]) == digest:
                return value
        return None

    def put(self, key: bytes, value: bytes) -> None:
        """A value that is larger than the whole cache is not kept."""
        if len(value) > len(self._values):
            return
        entry, start = _CURSOR.unpack(self._cursor[:])
        if start + len(value) > len(self._values):
            start = 0
        self._cursor[:] = _CURSOR.pack((entry + 1) % self._entries, start + len(value))
        self._values[start : start + len(value)] = value
        key_digest = sha256(key).digest()
        _ENTRY.pack_into(self._index, entry * _ENTRY.size, key_digest, _digest(key_digest, value), start, len(value))


def _digest(key_digest: bytes, value: bytes) -> bytes:
    return sha256(key_digest + value).digest()
