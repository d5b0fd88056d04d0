"""Finds the project's root, and answers questions about its paths and repositories."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from hookwright.config.layers import PROJECT_FILES
from hookwright.system.files import write_private
from hookwright.system.folders import Folders
from hookwright.system.paths import find_upwards, is_inside, real
from hookwright.workspace.fingerprints import Fingerprints
from hookwright.workspace.git import GitError, Repository

if TYPE_CHECKING:
    from hookwright.detect.environment import Environment


def find_project_root(cwd: Path, home: Path) -> Path:
    """Return the work tree that holds a folder; else the nearest folder with a config; else the folder itself."""
    return _marked_root(cwd, home) or cwd


def project_of_session(started_in: Path, cwd: Path, home: Path) -> Path:
    """A session keeps the project that it was started in. One started in none works in each that it enters."""
    return _marked_root(started_in, home) or _marked_root(cwd, home) or started_in


def _marked_root(folder: Path, home: Path) -> Path | None:
    for markers in ([".git"], [name for name, _ in PROJECT_FILES]):
        root = find_upwards(folder, markers)
        if root and root != home:  # A repository of dotfiles does not make the whole home one project.
            return root
    return None


class Workspace:
    """Lives for one event, and caches its lookups."""

    def __init__(self, root: Path, env: Mapping[str, str], folders: Folders, deadline: float = float("inf")) -> None:
        self.root, self.env, self.folders = root, env, folders
        self.deadline = deadline
        """On the clock of `time.monotonic`."""
        self.env_files: dict[Path, list[str]] = {}
        """Those found so far, by the working folder."""
        self._repositories: dict[Path, Repository] = {}

    @cached_property
    def real_root(self) -> Path:
        return real(self.root)

    @cached_property
    def fingerprint(self) -> Fingerprints:
        return Fingerprints.load(self.folders.state)

    @cached_property
    def repository(self) -> Repository | None:
        return self.repository_of(self.root)

    def repository_of(self, path: Path) -> Repository | None:
        found = Repository.around(path, self.env, self.deadline)
        return found and self._repositories.setdefault(found.root, found)

    def working_tree(self, cwd: Path) -> Path:
        """Return the project, or the linked work tree of it that holds `cwd`. Links are resolved."""
        project, here = self.real_root, self.repository_of(cwd)
        main = here and here.root != self.root and here.main_clone
        return real(here.root) if here and main and real(main.root) == project else project

    def seen_from(self, cwd: Path) -> Environment:
        """Return the files and variables that a command in a folder finds."""
        from hookwright.workspace.disk import Disk

        return Disk(self, cwd)

    def can_write_state(self) -> bool:
        try:
            write_private(self.folders.state / "writable", b"\n")
        except OSError:
            return False
        return True

    def contains(self, path: Path) -> bool:
        return is_inside(path, self.root)

    def name_of(self, path: Path) -> str:
        """Format a path with forward slashes, relative to the project if it lies inside."""
        if not self.contains(path):
            return path.as_posix()
        return "/".join(path.parts[len(self.root.parts) :]) or "."  # `relative_to` is slow.

    def is_temporary(self, path: Path) -> bool:
        """Say whether a path lies in a temp folder. A project or a home that is kept in one is not temporary."""
        return any(
            is_inside(path, folder)
            and not any(is_inside(path, kept) and is_inside(kept, folder) for kept in self._kept_folders)
            for folder in self.folders.temporary
        )

    @cached_property
    def _kept_folders(self) -> tuple[Path, Path]:
        """An agent that was started in a subfolder names that as the project."""
        return find_project_root(self.root, self.folders.home), self.folders.home

    def ignored_entries(self, folder: Path) -> set[Path]:
        """Return the files and whole folders that git ignores in a folder's repository. In doubt, none."""
        repository = self.repository_of(folder)
        try:
            return repository.ignored_entries if repository else set()
        except GitError:
            return set()

    def is_ignored(self, path: Path) -> bool:
        """Say whether git would leave alone the file that a path leads to. In doubt, no."""
        target = real(path)
        repository = self.repository_of(target.parent)
        try:
            return repository is not None and bool(repository.ignored([target]))
        except GitError:
            return False
