"""Lists the files that a checkpoint should hold. A nested repository or a submodule is a folder like any other."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice

from hookwright.checkpoints.contents import stamp_of
from hookwright.checkpoints.store import Store
from hookwright.detect.paths import has_name, is_regenerable, names
from hookwright.system.paths import folders_above, real
from hookwright.workspace.git import GitError, Repository

MAX_FILES = 300_000
MAX_OUTSIDE_FILES = 10_000
_MAX_PATHSPECS = 100
_UNREADABLE = "it cannot be read"


class TooManyFilesError(Exception):
    pass


class Scan:
    def __init__(self, store: Store, known: Collection[str]) -> None:
        self._store, self._known = store, known
        self._root, state = os.path.join(store.root, ""), real(store.workspace.folders.state)
        self._state_names = (store.name_of(state), state.as_posix())
        self._doubtful: dict[str | None, list[str]] = {}
        """Names that look generated, by the folder of their repository."""
        self._limit = MAX_FILES
        self.stamps: dict[str, int] = {}
        self.unsaved: dict[str, str] = {}
        self.skipped: list[str] = []
        self.repositories: list[str] = []
        """The names of their folders, with a final slash; the project's own is empty."""

    def add_project(self) -> None:
        """Raises `TooManyFilesError`, `TimeoutError` and `GitError`."""
        self._walk("", None)
        while self._doubtful:
            repository, doubtful = self._doubtful.popitem()
            self.skipped += doubtful
            for name in self._kept_by_git(repository, doubtful) if repository is not None else ():
                self._add(name, repository)

    def add_outside(self, name: str) -> None:
        before = len(self.stamps)
        self._limit = before + MAX_OUTSIDE_FILES
        try:
            self._add(name, None)
        except TooManyFilesError:
            self.stamps = dict(islice(self.stamps.items(), before))
            self.unsaved[name] = f"it holds more than {MAX_OUTSIDE_FILES:,} files"
        self.skipped += [name for doubtful in self._doubtful.values() for name in doubtful]
        self._doubtful.clear()

    def _add(self, name: str, repository: str | None) -> None:
        try:
            status = os.lstat(os.path.join(self._store.root, name))
        except OSError:
            return
        if stat.S_ISDIR(status.st_mode):
            self._walk(f"{name}/", repository)
        elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
            self.stamps[name] = stamp_of(status)

    def _walk(self, top: str, outer_repository: str | None) -> None:
        pending = [(top, outer_repository)]
        while pending:
            if len(self.stamps) > self._limit:
                raise TooManyFilesError
            if time.monotonic() > self._store.workspace.deadline:
                raise TimeoutError
            prefix, repository = pending.pop()
            try:
                with _listing(prefix if os.path.isabs(prefix) else self._root + prefix) as entries:
                    pending += self._add_folder(entries, prefix, repository, is_top=prefix == top)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                self.unsaved[prefix[:-1]] = _UNREADABLE

    def _add_folder(
        self, entries: list[os.DirEntry[str]], prefix: str, repository: str | None, *, is_top: bool
    ) -> list[tuple[str, str | None]]:
        """Return the folders to enter, each with its repository. The loop is most of what a save costs."""
        listed = {entry.name for entry in entries}
        if ".git" in listed:
            self.repositories.append(repository := prefix)
        if not is_top and not listed.isdisjoint(names("generated_folder_markers")):
            self._doubtful.setdefault(repository, []).append(prefix[:-1])
            return []
        folders, stamps, known = [], self.stamps, self._known
        for entry in entries:
            name = prefix + entry.name
            if entry.is_dir(follow_symlinks=False):
                if _looks_generated(entry.name):
                    self._doubtful.setdefault(repository, []).append(name)
                elif not has_name(entry.name.lower(), "vcs_folders") and name not in self._state_names:
                    folders.append(f"{name}/")
            elif name in known or self._is_wanted(entry, name, repository):
                try:
                    stamps[name] = stamp_of(entry.stat(follow_symlinks=False))
                except FileNotFoundError:
                    continue
                except OSError:
                    self.unsaved[name] = _UNREADABLE
        return [(folder, repository) for folder in folders]

    def _is_wanted(self, entry: os.DirEntry[str], name: str, repository: str | None) -> bool:
        if has_name(entry.name, "regenerable_files"):
            self._doubtful.setdefault(repository, []).append(name)
            return False
        return entry.name.lower() != ".git" and (entry.is_file(follow_symlinks=False) or entry.is_symlink())

    def _kept_by_git(self, prefix: str, doubtful: list[str]) -> Iterable[str]:
        """Return what is tracked there, and what is in a folder such as `build` that git does not ignore."""
        workspace, wanted = self._store.workspace, {name.removeprefix(prefix) for name in doubtful}
        folders = {name for name in wanted if has_name(name, "output_folders")}
        arguments = ["--others", "--exclude-standard"] if folders else []
        arguments += [f"--exclude={name}" for name in names("regenerable_folders") if folders]
        pathspecs = [f":(literal){name}" for name in wanted] if len(wanted) <= _MAX_PATHSPECS else []
        repository = Repository(self._store.root / prefix, workspace.env, workspace.deadline)
        try:
            listed = repository.run("ls-files", "-z", "-t", "--cached", *arguments, "--", *pathspecs)
        except GitError:
            if time.monotonic() > workspace.deadline:
                raise
            # A damaged repository must not stop the save.
            return [name for name in self._known if is_below(name, set(doubtful))]
        rows = [(row[0] != "?", row[2:].rstrip("/")) for row in os.fsdecode(listed).split("\0")[:-1]]
        return [
            prefix + name
            for tracked, name in rows
            if (is_below(name, wanted) if tracked else is_below(name, folders) and not is_regenerable(name))
        ]


@contextmanager
def _listing(folder: str) -> Iterator[list[os.DirEntry[str]]]:
    """Within the block, an entry's `stat` starts from the open folder, and need not look up the whole path again."""
    if os.scandir not in os.supports_fd:
        yield list(os.scandir(folder))
        return
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield list(os.scandir(descriptor))
    finally:
        os.close(descriptor)


def is_below(name: str, folders: Collection[str]) -> bool:
    """Say whether a name is one of some names, or lies below one. The empty name is the project."""
    return bool(folders) and any(folder in folders for folder in folders_above(name))


@lru_cache(maxsize=4096)
def _looks_generated(folder_name: str) -> bool:
    return has_name(folder_name, "regenerable_folders") or has_name(folder_name, "output_folders")
