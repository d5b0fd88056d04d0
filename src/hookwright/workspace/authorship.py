"""Tells the agent's work from the user's.

A change is the agent's if one of its own calls made it: the content is what its write left, or the file changed while
one of its commands ran. Everything else is the user's.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from enum import Enum
from functools import cached_property
from itertools import islice
from pathlib import Path

from hookwright.detect.paths import has_name
from hookwright.model.verdict import Fact
from hookwright.system.files import read_bytes, read_text, text_of
from hookwright.system.paths import RealEntries, is_inside, self_and_parents
from hookwright.system.posix import changed_at, file_clock
from hookwright.workspace.command_times import CommandEnded, CommandStarted, CommandTimes
from hookwright.workspace.disk import status_of
from hookwright.workspace.git import Repository
from hookwright.workspace.project import Workspace
from hookwright.workspace.session import Session
from hookwright.workspace.writes import (
    UNKNOWN,
    RecordedWrites,
    WritePlanned,
    content_fingerprint,
    real_path_fingerprint,
)

_MAX_USERS_FILES = 20_000
_MAX_STASHED_FILES = 500
_MAX_VERSION_BYTES = 256 * 1024
_MAX_JOURNAL_SEARCHES = 4
"""For more files than this, it is cheaper to decode all writes."""


class Author(Enum):
    USER = "user"
    AGENT = "agent"
    BOTH = "both"
    """The agent changed a file that held uncommitted work of the user's."""


class UsersFiles(Fact, frozen=True):
    """Uncommitted files that were the user's when we looked. The first of these facts is the session's baseline."""

    stored_as = "UsersFiles"

    paths: tuple[str, ...]
    inodes: tuple[int, ...]
    complete: bool = True
    at: int = 0
    versions: tuple[str, ...] = ()
    """Of files in a stash. The command that brings one back writes it, but changes nothing in it."""


class Authorship:
    def __init__(self, workspace: Workspace, session: Session) -> None:
        self._workspace, self._session = workspace, session
        self._real_entry = RealEntries()
        self._searched_writes: dict[str, list[WritePlanned]] = {}

    def of(self, path: Path) -> Author:
        """Return the author of a file's uncommitted content, or of its deletion."""
        name, status = self._name(path), status_of(path)
        if chain := self._writes_behind(path, name, status):
            return Author.BOTH if self._wrote_over_the_user(path, name, *chain) else Author.AGENT
        if self._no_command_touched(path, name, status):
            return Author.USER
        if status and self._only_moved(status):
            return Author.AGENT
        is_shared = name in self._users.paths or self._held_users_work(path, name)
        return Author.BOTH if is_shared else Author.AGENT

    def _is_untouched(self, path: str | Path, name: str, status: os.stat_result | None) -> bool:
        """Return whether the agent had no part in a file's content or deletion. Cheaper than `of`, which asks git."""
        return not self._writes_behind(path, name, status) and self._no_command_touched(path, name, status)

    def _no_command_touched(self, path: str | Path, name: str, status: os.stat_result | None) -> bool:
        if not self._changed_by_command(path, status):
            return True
        if status and self._only_moved(status):
            was_there = name in self._users.paths or status.st_ino in self._users.inodes
            in_mid_run = status.st_mtime_ns > self._users.since and not self._holds_a_write(path)
            return was_there or in_mid_run or not self._baseline_sees(Path(path))
        return name in self._users.paths and (status is None or self._is_back_from_a_stash(Path(path)))

    def _is_back_from_a_stash(self, path: Path) -> bool:
        return bool(self._users.versions) and self.version_of(path, by_content=True) in self._users.versions

    def _writes_behind(self, path: str | Path, name: str, status: os.stat_result | None) -> list[WritePlanned]:
        """Return the agent's writes that led to a file's present content, if they did, oldest first."""
        if not (writes := self._writes_to(name)):
            return []
        content = content_fingerprint(self._workspace, read_text(path))
        return self._chain(writes, content) if content or status is None else []

    def changed_last(self, path: Path) -> bool:
        """Return whether the latest change to a file was the agent's."""
        writes = self._writes_to(self._name(path))
        content = content_fingerprint(self._workspace, read_text(path)) if writes else None
        return any(write.after == content for write in writes) or self._changed_by_command(path, status_of(path))

    def agents_changes(self) -> list[Path]:
        """Return the uncommitted files of the project's repository that the agent changed. Raises `GitError`."""
        repository = self._workspace.repository
        if repository is None or not self._has_acted:
            return []
        named = self._named(repository.uncommitted_paths(ignored=False).items())
        return [Path(path) for name, path in named.items() if not self._is_untouched(path, name, status_of(path))]

    def made_branch(self, repository: Repository, branch: str) -> bool:
        """Return whether the agent's commands alone made a branch and what it adds to HEAD. Raises `GitError`."""
        reflog = repository.common_dir / "logs/refs/heads" / branch
        if not ((status := status_of(reflog)) and self._during_command(status.st_mtime_ns)):
            return False
        added = f"HEAD..refs/heads/{branch}"
        moved = re.findall(rb"> (\d+) [+-]\d{4}", read_bytes(reflog) or b"")
        seconds = map(int, [*moved, *repository.run("log", "--format=%at", added, "--").split()])
        if not all(map(self._in_second_of_command, seconds)):
            return False
        changed = repository.paths("log", "--format=", "--name-only", "--no-renames", "-z", added, "--")
        if not (self._users.complete and self._workspace.repository):
            return False
        # The baseline names an ignored folder or an inner repository, and nothing inside it.
        places = {place for path in changed for place in self_and_parents(path)}
        is_users = not self._users.paths.isdisjoint(map(self._name, places))
        return not (is_users or any(self._overwrote_users_work(path, self._name(path)) for path in set(changed)))

    def switched_branch(self) -> bool:
        """Return whether one of the agent's commands checked out the project's current branch."""
        repository = self._workspace.repository
        head = status_of(repository.git_dir / "HEAD") if repository else None
        return head is not None and self._during_command(head.st_mtime_ns)

    def version_of(self, path: Path, *, by_content: bool) -> str:
        """Fingerprint a file's current version: by content if that is wanted and small, else by size and mtime."""
        content = read_bytes(path, _MAX_VERSION_BYTES) if by_content else None
        if content is None:
            status = status_of(path)
            content = f"{status.st_size} {status.st_mtime_ns}".encode() if status else b"deleted"
        return self._version(path, content)

    def _version(self, path: Path, content: bytes) -> str:
        return self._workspace.fingerprint(self._name(path).encode() + content, 12)

    def observe_users_files(self, *, shared: bool = False) -> UsersFiles | None:
        """Return the uncommitted files that are newly known to be the user's. Raises `GitError`.

        With `shared`, also those in which the agent has since written over the user's work.
        """
        repository = self._workspace.repository
        files = repository.uncommitted_paths(ignored=True) if repository else {}
        named = self._named(islice(files.items(), _MAX_USERS_FILES))
        fresh = {name: status_of(path) for name, path in named.items() if name not in self._users.paths}
        if fresh and self._has_acted:
            fresh = {
                name: status
                for name, status in fresh.items()
                if self._is_untouched(named[name], name, status)
                or (shared and self._overwrote_users_work(Path(named[name]), name))
            }
        if self.has_baseline and not fresh:
            return None
        inodes = tuple(status.st_ino for status in fresh.values() if status)
        return UsersFiles(tuple(fresh), inodes, len(files) <= _MAX_USERS_FILES, file_clock()[0])

    def observe_users_versions(self) -> UsersFiles | None:
        """Return the versions of the user's uncommitted files, before they are stashed. Raises `GitError`."""
        repository = self._workspace.repository
        named = self._named(repository.uncommitted_paths(ignored=False).items()) if repository else {}
        theirs = (path for name, path in named.items() if self._is_untouched(path, name, status_of(path)))
        versions = {self.version_of(Path(path), by_content=True) for path in islice(theirs, _MAX_STASHED_FILES)}
        fresh = tuple(sorted(versions - self._users.versions))
        return UsersFiles((), (), versions=fresh) if fresh and self.has_baseline else None

    def observe_stash(self, entry: str) -> UsersFiles | None:
        """Return the files of a stash as the user's, unless one of the agent's commands made it. Raises `GitError`."""
        repository = self._workspace.repository
        if not (repository and self.has_baseline):
            return None
        if self._in_second_of_command(int(repository.run("log", "-1", "--format=%ct", entry, "--"))):
            return None
        files = repository.paths("stash", "show", "--include-untracked", "--name-only", "--no-renames", "-z", entry)
        read = files[:_MAX_STASHED_FILES]
        trees = (entry, f"{entry}^3")  # The third parent holds the untracked files.
        stashed = (pair for tree in trees for pair in zip(read, repository.contents(read, tree), strict=True))
        versions = tuple(self._version(path, content) for path, content in stashed if content is not None)
        return UsersFiles(tuple(map(self._name, files)), (), at=file_clock()[0], versions=versions)

    def _named(self, real_entries: Iterable[tuple[str, str]]) -> dict[str, str]:
        return {real_path_fingerprint(self._workspace, entry): path for path, entry in real_entries}

    def _name(self, path: str | Path) -> str:
        return real_path_fingerprint(self._workspace, self._real_entry(path))

    @property
    def has_baseline(self) -> bool:
        return bool(self._observations)

    @staticmethod
    def _chain(writes: list[WritePlanned], content: str | None) -> list[WritePlanned]:
        """Follow the agent's writes back from the present content, as far as each started from the one before."""
        chain = []
        for write in reversed(writes):
            if write.after == content:
                chain.append(write)
                content = write.before
        return chain[::-1]

    def _overwrote_users_work(self, path: Path, name: str) -> bool:
        writes = self._writes_to(name)
        left = {write.after for write in writes} - {UNKNOWN}
        runs = (writes[number:] for number, write in enumerate(writes) if write.before not in left)
        return any(self._wrote_over_the_user(path, name, *run) for run in runs)

    def _held_users_work(self, path: Path, name: str) -> bool:
        """Return whether a file that a command changed may have held work of the user's that we had not seen."""
        if self._writes_to(name):
            return self._overwrote_users_work(path, name)
        # A file that was made changes its folder; one that was edited does not, but for a database with its journal.
        folder = status_of(path.parent)
        may_be_older = has_name(path.name, "data_files") or (folder and not self._during_command(folder.st_mtime_ns))
        return bool(may_be_older) and not self._baseline_sees(path)

    def _holds_a_write(self, path: str | Path) -> bool:
        return content_fingerprint(self._workspace, read_text(path)) in self._all_writes.contents

    def _baseline_sees(self, path: Path) -> bool:
        repository = self._workspace.repository
        if repository is None or not self._users.complete or not is_inside(path, repository.root):
            return False
        return repository.ignored_entries.isdisjoint(self_and_parents(path.parent))

    def _wrote_over_the_user(self, path: Path, name: str, write: WritePlanned, *later: WritePlanned) -> bool:
        """If a later write started from what is committed, nothing uncommitted was left of what came before it.

        Not so in a file that is known to be the user's, whose work may have waited in the index or a stash.
        """
        if not write.before:
            return False
        if self._during_command(write.before_changed_at) and name not in self._users.paths:
            return False
        repository = self._workspace.repository_of(path.parent)
        committed = repository.content(path) if repository else None
        starts = {write.before} if name in self._users.paths else {each.before for each in (write, *later)}
        return committed is None or content_fingerprint(self._workspace, text_of(committed)) not in starts

    def _changed_by_command(self, path: str | Path, status: os.stat_result | None) -> bool:
        if status is not None:
            return self._during_command(changed_at(status))
        # A deletion leaves its time on the nearest folder that is left.
        folder = next(filter(None, map(status_of, self_and_parents(Path(path).parent))), None)
        return folder is not None and self._during_command(folder.st_mtime_ns)

    def _only_moved(self, status: os.stat_result) -> bool:
        return not self._during_command(status.st_mtime_ns)

    def _during_command(self, time_ns: int) -> bool:
        return time_ns in self._command_times

    def _in_second_of_command(self, second: int) -> bool:
        return self._command_times.overlaps(second * 10**9, (second + 1) * 10**9)

    @property
    def _has_acted(self) -> bool:
        return bool(self._command_times or self._all_writes.planned)

    @cached_property
    def _command_times(self) -> CommandTimes:
        recall = self._session.recall
        return CommandTimes(recall(CommandStarted, distinct=False), recall(CommandEnded, distinct=False))

    def _writes_to(self, name: str) -> list[WritePlanned]:
        searched = self._searched_writes
        if name not in searched and len(searched) < _MAX_JOURNAL_SEARCHES:
            searched[name] = RecordedWrites(self._session, about=name).to(name)
        return searched[name] if name in searched else self._all_writes.to(name)

    @cached_property
    def _all_writes(self) -> RecordedWrites:
        return RecordedWrites(self._session)

    @cached_property
    def _observations(self) -> list[UsersFiles]:
        return self._session.recall(UsersFiles)

    @cached_property
    def _users(self) -> _Baseline:
        return _Baseline(self._observations)


class _Baseline:
    def __init__(self, observations: list[UsersFiles]) -> None:
        self.paths = {path for seen in observations for path in seen.paths}
        self.inodes = {inode for seen in observations for inode in seen.inodes}
        self.versions = {version for seen in observations for version in seen.versions}
        self.since = observations[0].at if observations else 0
        self.complete = bool(observations) and all(seen.complete for seen in observations)
