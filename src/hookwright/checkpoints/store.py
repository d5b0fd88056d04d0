"""A project's folder in the state folder, and the little that a hook call does there without saving anything."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any

from hookwright.checkpoints import FOLDER
from hookwright.checkpoints.records import Activity, CallEnded, CallStarted, TurnEnded, TurnStarted, decode, encode
from hookwright.config.schema import Checkpoints
from hookwright.system.files import (
    PRIVATE_FILE,
    append_capped,
    append_private,
    make_private_folder,
    path_digest,
    read_bytes,
    write_private,
)
from hookwright.system.folders import Folders
from hookwright.system.paths import exists, is_inside, real, self_and_parents
from hookwright.workspace.disk import list_folder
from hookwright.workspace.project import Workspace

_MAX_JOURNAL_BYTES = 256 * 1024
_RECENT_LINES = 50
_ACTIVITIES: Any = TurnStarted | TurnEnded | CallStarted | CallEnded
_LOCK_POLL_SECONDS = 0.002


class Store:
    def __init__(self, root: Path, workspace: Workspace, config: Checkpoints) -> None:
        self.root, self.workspace, self.config = root, workspace, config
        self.folder = _folder_of(root, workspace)

    @classmethod
    def around(cls, folder: Path, workspace: Workspace, config: Checkpoints) -> Store:
        """Return the store of the nearest work tree or saved project, which may have been deleted, or of the folder."""
        start = real(folder)
        for root in self_and_parents(start):
            is_marked = exists(f"{root}/.git") or exists(f"{_folder_of(root, workspace)}/index")
            if is_marked and (store := cls(root, workspace, config)).is_project:
                return store
        return cls(start, workspace, config)

    @classmethod
    def all(cls, workspace: Workspace, config: Checkpoints) -> list[Store]:
        roots = (read_bytes(f"{entry.path}/project") for entry in list_folder(f"{workspace.folders.state}/{FOLDER}"))
        return [cls(Path(os.fsdecode(root)), workspace, config) for root in roots if root]

    @cached_property
    def is_project(self) -> bool:
        """Otherwise the root is too broad to be saved whole, and every file counts as outside the project."""
        root = self.root
        is_work_tree = exists(f"{root}/.git") and root not in (root.parent, real(self.workspace.folders.home))
        return is_work_tree or not is_too_broad(root, self.workspace.folders)

    def covers(self, path: Path) -> bool:
        return self.is_project and is_inside(path, self.root)

    def name_of(self, path: Path) -> str:
        return (path.relative_to(self.root) if self.covers(path) else path).as_posix()

    def record(self, activity: Activity) -> None:
        journal = f"{self.folder}/journal"
        if append_private(journal, encode(activity) + b"\n") > _MAX_JOURNAL_BYTES:
            append_capped(Path(journal), b"", _MAX_JOURNAL_BYTES)

    def journal(self, last: int = 0) -> list[Activity]:
        """Return all of it, or the last lines."""
        lines = b"".join(read_bytes(f"{self.folder}/{name}") or b"" for name in ("journal.1", "journal")).splitlines()
        activities: list[Activity] = []
        for line in lines[-last:]:
            with suppress(ValueError):  # Half a line, left by a full disk.
                activities.append(decode(line, _ACTIVITIES))
        return activities

    @property
    def has_unsaved_call(self) -> bool:
        """Say whether a call has not reported back, or did so after the last save began."""
        activities, last_scan = self.journal(last=_RECENT_LINES), self.last_scan[0]
        since_turn = takewhile(lambda activity: not isinstance(activity, TurnStarted), reversed(activities))
        started = {(a.session, a.call) for a in since_turn if isinstance(a, CallStarted)}
        ended = {(a.session, a.call): a.at for a in activities if isinstance(a, CallEnded)}
        return not started <= ended.keys() or any(at > last_scan for at in ended.values())

    def request_save(self) -> None:
        append_private(f"{self.folder}/due", b"")

    @property
    def is_save_due(self) -> bool:
        """Also true while a save is under way, and after one was cut short."""
        return exists(f"{self.folder}/due") or exists(f"{self.folder}/saving")

    def begin_save(self) -> None:
        append_private(f"{self.folder}/saving", b"")
        Path(self.folder, "due").unlink(missing_ok=True)

    def end_save(self) -> None:
        Path(self.folder, "saving").unlink(missing_ok=True)

    @property
    def is_paused(self) -> bool:
        """After a save has failed, no call tries again until the next prompt."""
        return exists(f"{self.folder}/paused")

    def pause(self) -> None:
        append_private(f"{self.folder}/paused", b"")

    def resume(self) -> None:
        Path(self.folder, "paused").unlink(missing_ok=True)

    @property
    def last_scan(self) -> tuple[int, int]:
        """When the last complete save began, and how many files it looked at. Zeros if there was none."""
        at, _, files = (read_bytes(f"{self.folder}/scanned") or b"").partition(b" ")
        return (int(at), int(files)) if at.isdigit() and files.isdigit() else (0, 0)

    def note_scan(self, at: int, files: int) -> None:
        write_private(Path(self.folder, "scanned"), b"%d %d" % (at, files))

    @contextmanager
    def locked(self, seconds: float) -> Iterator[None]:
        """Only the holder may change the objects or the index. Raises `TimeoutError`."""
        from filelock import FileLock

        make_private_folder(Path(self.folder))
        # Beside the folder, which its holder may remove.
        lock = FileLock(f"{self.folder}.lock", mode=PRIVATE_FILE)
        with lock.acquire(max(min(seconds, 86_400), 0), poll_interval=_LOCK_POLL_SECONDS):
            if not exists(f"{self.folder}/project"):
                write_private(Path(self.folder, "project"), os.fsencode(self.root))
            yield


def is_too_broad(path: Path, folders: Folders) -> bool:
    """A home, a folder of the system or a temp folder is nobody's project."""
    from hookwright.detect.policy import places
    from hookwright.detect.policy.facts import NoFacts

    facts = NoFacts(home=real(folders.home).as_posix())
    return path == path.parent or path in folders.temporary or places.is_critical(path.as_posix(), facts)


def _folder_of(root: Path, workspace: Workspace) -> str:
    return f"{workspace.folders.state}/{FOLDER}/{path_digest(root)}"
