"""Notices that the package under a running server was upgraded, edited or removed."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def _stamps(paths: Iterable[str]) -> list[tuple[int, int] | None]:
    stamps: list[tuple[int, int] | None] = []
    for path in paths:
        try:
            status = os.stat(path)
            stamps.append((status.st_ino, status.st_ctime_ns))
        except OSError:
            stamps.append(None)
    return stamps


class Freshness:
    def __init__(self) -> None:
        # Every installer replaces the package's files, and changes site-packages for a dependency.
        self._telltales = [str(_PACKAGE / "__init__.py"), str(_PACKAGE.parent)]
        self._files = [str(path) for path in _PACKAGE.rglob("*") if path.suffix in (".py", ".toml")]
        self._at_start = _stamps(self._telltales), _stamps(self._files)

    def is_installed(self) -> bool:
        """Cheap enough for every call."""
        return _stamps(self._telltales) == self._at_start[0]

    def is_unedited(self) -> bool:
        """Sees an edit in place too, as in a checkout."""
        return _stamps(self._files) == self._at_start[1]
