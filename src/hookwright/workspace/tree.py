"""Lists what lies below a folder."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from hookwright.model.finding import UninspectableError

MAX_ENTRIES = 2_000_000
_NOT_ENTERED = frozenset({".git", ".hg", ".svn", "node_modules", ".venv", "venv", ".tox", "__pycache__"})
_MARKS_OF_GENERATED_FOLDERS = frozenset({"CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"})


def entries_below(folder: Path) -> Iterator[os.DirEntry[str]]:
    """Follow no link; pass over dependencies, caches and closed folders. Raises `UninspectableError` past a limit."""
    pending, count = [str(folder)], 0
    while pending:
        entries = _listing(current := pending.pop())
        if current != str(folder) and any(entry.name in _MARKS_OF_GENERATED_FOLDERS for entry in entries):
            continue
        count += len(entries)
        if count > MAX_ENTRIES:
            raise UninspectableError(f"the folder holds more than {MAX_ENTRIES:,} files")
        yield from entries
        pending += [e.path for e in entries if e.name not in _NOT_ENTERED and e.is_dir(follow_symlinks=False)]


def _listing(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []
