"""Implements the command analysers' `Environment` on the real file system."""

from __future__ import annotations

import os
import stat
from pathlib import Path

from hookwright.detect.environment import DirEntry, Kind
from hookwright.system.files import read_text
from hookwright.system.paths import IS_WINDOWS, as_on_disk, native_path, to_native, to_portable
from hookwright.workspace.project import Workspace


class Disk:
    def __init__(self, workspace: Workspace, cwd: Path) -> None:
        self.cwd, self.home, self.project = map(to_portable, (cwd, workspace.folders.home, workspace.root))
        self._env = workspace.env
        self._spellings: dict[str, str] = {}

    def variable(self, name: str) -> str | None:
        return self._env.get(name, self._env.get(name.upper()) if IS_WINDOWS else None)

    def spelled(self, path: str) -> str:
        if path not in self._spellings:
            self._spellings[path] = to_portable(as_on_disk(native_path(path), native_path(self.cwd)))
        return self._spellings[path]

    def kind(self, path: str) -> Kind:
        return kind_of(path)

    def entries(self, folder: str) -> list[DirEntry]:
        return [DirEntry(entry.name, entry.is_dir(follow_symlinks=False)) for entry in list_folder(folder)]

    def read(self, path: str, limit: int) -> str | None:
        return read_text(to_native(path), limit)


def status_of(path: str | Path) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except (OSError, ValueError):
        return None


def kind_of(path: str) -> Kind:
    try:
        return "folder" if stat.S_ISDIR(os.stat(to_native(path)).st_mode) else "file"
    except PermissionError:
        return "unknown"
    except (OSError, ValueError):
        return "missing"


def list_folder(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(to_native(folder)) as entries:
            return list(entries)
    except (OSError, ValueError):
        return []
