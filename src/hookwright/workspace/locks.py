"""Finds the locks that apply to a path."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from hookwright.model.finding import UninspectableError
from hookwright.model.limits import MEGABYTE
from hookwright.system.files import read_text
from hookwright.system.paths import self_and_parents
from hookwright.system.text import as_first_release_read
from hookwright.workspace.lock_format import FOLDER_LOCK, PREFIX, Coverage, Lock, child_lock, kind_of, parse
from hookwright.workspace.project import Workspace
from hookwright.workspace.tree import entries_below

MAX_LOCK_BYTES = MEGABYTE


class Locks(Struct, frozen=True):
    active: tuple[Lock, ...]
    ended: tuple[Lock, ...]
    unreadable: tuple[Path, ...]
    """Lock files, and folders that may hold some."""


def read_lock(path: Path) -> Lock | None:
    kind, text = kind_of(path.name), read_text(path, MAX_LOCK_BYTES)
    return None if kind is None or text is None else parse(path, kind, as_first_release_read(text))


def find_locks(workspace: Workspace, paths: Iterable[Path], *, below: Iterable[Path] = ()) -> Locks:
    """Read the locks that cover any of `paths`, and those inside the folders `below`; in the main clone too."""
    search = _LockSearch(workspace)
    for path in paths:
        for place in search.equivalents(path):
            search.look_above(place)
    for folder in below:
        for place in search.equivalents(folder):
            search.look_below(place)
    return search.read()


class _LockSearch:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._files: set[Path] = set()
        self._unreadable: set[Path] = set()
        self._listed: set[Path] = set()
        self._coverage = Coverage()

    def equivalents(self, path: Path) -> Iterator[Path]:
        """Yield a path and, if it lies in a linked work tree, the same path in the main clone."""
        yield path
        for folder in self_and_parents(path):
            repository = self._workspace.repository_of(folder) if os.path.isfile(f"{folder}/.git") else None
            if repository and not os.path.isdir(repository.git_dir):
                self._unreadable.add(folder / ".git")
            elif repository and repository.main_clone:
                yield repository.main_clone.root / path.relative_to(folder)

    def look_above(self, path: Path) -> None:
        for folder in self_and_parents(path):
            if folder not in self._listed:
                self._coverage.add(folder / name for name in self._lock_names_in(folder, path))
        self._files.update(self._coverage.locks_over(path))

    def look_below(self, folder: Path) -> None:
        try:
            self._files.update(Path(entry.path) for entry in entries_below(folder) if kind_of(entry.name))
        except UninspectableError:
            self._unreadable.add(folder)

    def read(self) -> Locks:
        read = {path: read_lock(path) for path in sorted(self._files)}
        # A lock that was released since we listed it is no failure.
        failed = {path for path, lock in read.items() if lock is None and os.path.lexists(path)}
        locks, now = list(filter(None, read.values())), datetime.now(UTC)
        return Locks(
            active=tuple(lock for lock in locks if lock.is_active(now)),
            ended=tuple(lock for lock in locks if not lock.is_active(now)),
            unreadable=tuple(sorted(self._unreadable | failed)),
        )

    def _lock_names_in(self, folder: Path, target: Path) -> list[str]:
        try:
            names = os.listdir(folder)
        except (FileNotFoundError, NotADirectoryError):
            names = []
        except OSError:  # Above a project, folders that we may enter but not list are common: `/home` often is one.
            if self._workspace.contains(folder):
                self._unreadable.add(folder)
            return [FOLDER_LOCK, *map(child_lock, target.relative_to(folder).parts[:1])]
        self._listed.add(folder)
        return [name for name in names if name.startswith(PREFIX) and kind_of(name)]
