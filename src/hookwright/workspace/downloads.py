"""Tracks which files may hold external content: downloads, and files that changed after such content was read."""

from __future__ import annotations

import os
from functools import cached_property
from pathlib import Path

from hookwright.model.verdict import Fact
from hookwright.system.files import read_part
from hookwright.system.paths import real, self_and_parents
from hookwright.system.posix import changed_at
from hookwright.workspace.disk import status_of
from hookwright.workspace.project import Workspace
from hookwright.workspace.session import Session

FINGERPRINT_DIGITS = 10
_CLOCK_LAG_SECONDS = 2


class Downloaded(Fact, frozen=True):
    """A path that holds a download; or else every file that changed in `span`, while one was unpacked or copied."""

    stored_as = "Downloaded"

    keys: tuple[str, ...]
    path: str = ""
    span: tuple[int, int] = (0, 0)
    by_project: bool = False


class Downloads:
    def __init__(self, workspace: Workspace, session: Session) -> None:
        self._workspace, self._session = workspace, session

    @cached_property
    def known(self) -> list[Downloaded]:
        return self._session.recall(Downloaded)

    def key_of(self, path: Path) -> str:
        return self._workspace.fingerprint(os.fsencode(path), FINGERPRINT_DIGITS)

    def at(self, path: Path) -> Downloaded | None:
        if not self.known:
            return None
        places = {self.key_of(folder) for name in {path, real(path)} for folder in self_and_parents(name)}
        changed = changed_at(status) if (status := status_of(path)) else -1
        return next((d for d in self.known if d.path in places or d.span[0] <= changed <= d.span[1]), None)


def text_if_changed_since(file: Path, since: float, limit: int) -> str:
    status = status_of(file)
    return read_part(file, 0, limit) if status and status.st_mtime >= since - _CLOCK_LAG_SECONDS else ""
