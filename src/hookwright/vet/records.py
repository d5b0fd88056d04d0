"""The cache of what was vetted, and the versions of items that the user has accepted."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from hookwright.system.files import make_private_folder, path_digest, read_bytes, write_private
from hookwright.system.folders import Folders
from hookwright.system.paths import real
from hookwright.system.text import first_few, printable, shorten, to_bytes
from hookwright.vet.discovery import files_of
from hookwright.vet.model import Capabilities, Concern, Item, Vetted

T = TypeVar("T")

_MAX_LISTED = 5
_GRACE_SECONDS = 1.0
"""An item that was begun just in time may take this much longer."""


class _Cached(Struct):
    stamp: str
    vetted: Vetted


class _Accepted(Struct):
    digests: dict[str, str]
    capabilities: Capabilities


class Status(Struct, frozen=True):
    item: Item
    vetted: Vetted
    accepted: bool = False
    change: str = ""
    """What has changed since it was accepted."""

    @property
    def concerns(self) -> list[Concern]:
        changed = [Concern("vet/changed", "low", str(self.item.file), 1, self.change)] if self.change else []
        return [] if self.accepted else [*self.vetted.concerns, *changed]

    @property
    def digest(self) -> str:
        return sha256(to_bytes(repr(sorted(self.vetted.digests.items())))).hexdigest()


class Records:
    def __init__(self, folders: Folders) -> None:
        self._home, self._folder = folders.home, folders.state / "vet-v1"

    def status(self, item: Item, deadline: float = float("inf"), *, fresh: bool = False) -> Status:
        """Vet an item, unless the cache holds the whole of it as it is now."""
        cached = None if fresh else self._cached(item)
        return self._compared(item, cached if cached and cached.complete else self._vet(item, deadline))

    def quick_statuses(self, items: Iterable[Item], deadline: float) -> Iterator[Status]:
        """Take whatever the cache holds, and vet the other items while there is time."""
        for item in items:
            if cached := self._cached(item):
                yield self._compared(item, cached)
            elif time.monotonic() < deadline:
                yield self._compared(item, self._vet(item, deadline + _GRACE_SECONDS))

    def _cached(self, item: Item) -> Vetted | None:
        cached = self._load("cache", item, _Cached)
        is_current = cached and cached.stamp == _own_stamp(item) + _stamp(sorted(cached.vetted.followed))
        return cached.vetted if cached and is_current else None

    def _vet(self, item: Item, deadline: float) -> Vetted:
        from hookwright.vet.inspection import inspect

        stamp = _own_stamp(item)
        vetted = inspect(item, self._home, deadline=deadline)
        with suppress(OSError, UnicodeError):
            self._save("cache", item, _Cached(stamp + _stamp(sorted(vetted.followed)), vetted))
        return vetted

    def _compared(self, item: Item, vetted: Vetted) -> Status:
        accepted = self._load("accepted", item, _Accepted)
        if accepted is None or not vetted.complete:
            return Status(item, vetted)
        change = _change(accepted, vetted)
        return Status(item, vetted, not change, change)

    def accept(self, status: Status) -> None:
        self._save("accepted", status.item, _Accepted(status.vetted.digests, status.vetted.capabilities))

    def is_news(self, status: Status) -> bool:
        """Say whether the user has yet to be told of these findings, and note that they now are."""
        told = sorted(f"{concern.rule} {concern.detail}" for concern in status.concerns)
        told += [status.digest] if status.change else []
        if self._load("told", status.item, list[str]) == told:
            return False
        with suppress(OSError):
            self._save("told", status.item, told)
        return True

    def _file(self, part: str, item: Item) -> Path:
        return self._folder / part / f"{item.kind}-{path_digest(real(item.path))}.json"

    def _load(self, part: str, item: Item, kind: type[T]) -> T | None:
        try:
            return msgspec.json.decode(read_bytes(self._file(part, item)) or b"", type=kind)
        except msgspec.DecodeError:
            return None

    def _save(self, part: str, item: Item, record: object) -> None:
        make_private_folder(self._folder / part)
        write_private(self._file(part, item), msgspec.json.encode(record))


def _own_stamp(item: Item) -> str:
    """An upgrade replaces this module, and so empties the cache."""
    return _stamp([__file__, *files_of(item)])


def _stamp(files: Iterable[Path | str]) -> str:
    """The change time is included because, unlike the modification time, a program cannot set it back."""
    marks = []
    for file in files:
        with suppress(OSError, ValueError):
            found = os.stat(file)
            marks.append((str(real(Path(file))), found.st_size, found.st_mtime_ns, found.st_ctime_ns))
    return sha256(to_bytes(repr(marks))).hexdigest()[:32]


def _change(accepted: _Accepted, vetted: Vetted) -> str:
    old, new, could = accepted.digests, vetted.digests, accepted.capabilities.listed()
    if old == new:
        return ""
    parts = {
        "Changed": [name for name in new if old.get(name, new[name]) != new[name]],
        "Added": [name for name in new if name not in old],
        "Removed": [name for name in old if name not in new],
    }
    for label, names in vetted.capabilities.listed().items():
        parts[f"New under {label}"] = [name for name in names if name not in could[label]]
    return " ".join(f"{label}: {some_of(names)}." for label, names in parts.items() if names)


def some_of(names: list[str], most: int = _MAX_LISTED) -> str:
    return first_few(names, most, lambda name: printable(shorten(name, 80)))
