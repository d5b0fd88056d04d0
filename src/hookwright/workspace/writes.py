"""Records what each of the agent's writes found and left, as fingerprints."""

from __future__ import annotations

import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from hookwright.model.limits import MAX_FILE_BYTES, MEGABYTE
from hookwright.model.verdict import Fact
from hookwright.system.files import read_text
from hookwright.system.paths import real_entry
from hookwright.system.posix import changed_at
from hookwright.workspace.disk import status_of
from hookwright.workspace.project import Workspace
from hookwright.workspace.session import Session

UNKNOWN = "?"


class WritePlanned(Fact, frozen=True, gc=False):
    """Contents are fingerprints: empty for no file, and `UNKNOWN` for what we cannot know or did not read."""

    stored_as = "WritePlanned"

    call: str
    path: str
    before: str
    after: str
    before_changed_at: int = 0


class WriteDone(Fact, frozen=True, gc=False):
    """What a write really left. Hosts reformat notebooks, for one."""

    stored_as = "WriteDone"

    call: str
    path: str
    after: str


def path_fingerprint(workspace: Workspace, path: Path) -> str:
    return real_path_fingerprint(workspace, real_entry(path))


def real_path_fingerprint(workspace: Workspace, path: str | Path) -> str:
    return workspace.fingerprint(os.fsencode(path), 12)


def content_fingerprint(workspace: Workspace, text: str | None) -> str:
    """Hosts and git change line endings, and add a last one."""
    return "" if text is None else workspace.fingerprint(text.replace("\r\n", "\n").rstrip("\n"))


def plan_write(workspace: Workspace, call: str, path: Path, after: str) -> WritePlanned:
    """Record what a file contains before a call changes it. `after` is a content fingerprint."""
    status = status_of(path)
    text = read_text(path, MEGABYTE if after == UNKNOWN else MAX_FILE_BYTES)
    before = UNKNOWN if status and text is None else content_fingerprint(workspace, text)
    return WritePlanned(call, path_fingerprint(workspace, path), before, after, changed_at(status) if status else 0)


def finish_write(workspace: Workspace, call: str, path: Path) -> WriteDone:
    return WriteDone(call, path_fingerprint(workspace, path), content_fingerprint(workspace, read_text(path)))


class RecordedWrites:
    """The agent's writes by their file, each with what it really left."""

    def __init__(self, session: Session, about: str = "") -> None:
        self._session, self._about = session, about
        self.planned: defaultdict[str, list[WritePlanned]] = defaultdict(list)
        for plan in session.recall(WritePlanned, about=about):
            self.planned[plan.path].append(plan)

    def to(self, name: str) -> list[WritePlanned]:
        if name not in self.planned:
            return []
        left = {fact.call: fact.after for fact in self._done.get(name, ())}
        return [replace(plan, after=left.get(plan.call, plan.after)) for plan in self.planned[name]]

    @cached_property
    def contents(self) -> set[str]:
        return {write.after for name in self.planned for write in self.to(name)}

    @cached_property
    def _done(self) -> dict[str, list[WriteDone]]:
        done = defaultdict(list)
        for fact in self._session.recall(WriteDone, about=self._about):
            done[fact.path].append(fact)
        return done
