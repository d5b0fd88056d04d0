"""Detects that the package under a running server was upgraded, edited or removed."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_SOURCES = (".py", ".toml")


def _file_versions(paths: Iterable[str]) -> list[tuple[int, int] | None]:
    versions: list[tuple[int, int] | None] = []
    for path in paths:
        try:
            status = os.stat(path)
            versions.append((status.st_ino, status.st_ctime_ns))
        except OSError:
            versions.append(None)
    return versions


class PackageWatcher:
    def __init__(self) -> None:
        # Every installer replaces the package's files, and changes site-packages for a dependency.
        self._sentinels = [str(_PACKAGE / "__init__.py"), str(_PACKAGE.parent)]
        self._files = [
            f"{folder}/{name}" for folder, _, names in os.walk(_PACKAGE) for name in names if name.endswith(_SOURCES)
        ]
        self._at_start = _file_versions(self._sentinels), _file_versions(self._files)

    def is_same_install(self) -> bool:
        """Cheap enough for every call."""
        return _file_versions(self._sentinels) == self._at_start[0]

    def is_unedited(self) -> bool:
        """Sees an edit in place too, as in a checkout."""
        return _file_versions(self._files) == self._at_start[1]
