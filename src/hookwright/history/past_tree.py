"""Stands in for the working tree of a past session, which is gone, with what the transcript shows of it.

What it does not show is assumed: first the worst, then the best. A verdict that differs between the two is not known.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from hookwright.analysis import CallAnalysis
from hookwright.detect import paths
from hookwright.detect.effects import Discards
from hookwright.detect.environment import DirEntry, Kind
from hookwright.detect.paths import is_build_output
from hookwright.detect.policy.facts import Unsaved
from hookwright.model.action import Overwrite, Write
from hookwright.system.folders import Folders
from hookwright.system.paths import absolute, is_inside, native_path, to_portable
from hookwright.workspace.edits import FileChange, file_changes
from hookwright.workspace.project import Workspace

_MAX_FILES = 500


class PastTree(Workspace):
    """It has no repository, so no check starts git, and none of today's variables."""

    def __init__(self, root: Path, folders: Folders) -> None:
        super().__init__(root, {"HOME": str(folders.home)}, folders)
        self.assumes_worst = True
        self.has_assumed = False
        self._texts: dict[Path, str | None] = {}
        self._created: set[Path] = set()

    def assume_worst(self) -> bool:
        self.has_assumed = True
        return self.assumes_worst

    def learn(self, originals: Mapping[str, str | None]) -> None:
        self._texts |= {absolute(name, self.root): text for name, text in originals.items()}

    def apply(self, changes: Iterable[FileChange], touched: Iterable[Path]) -> None:
        """Follow a call that has run. An edit of a file that we do not know tells only a part of it."""
        known = {change.path: change.after for change in changes if change.path in self._texts or change.before is None}
        self._created |= {path for path in known if self._texts.get(path, "") is None}
        for path in touched:
            self._texts.pop(path, None)
        self._texts |= known
        for path in list(self._texts)[:-_MAX_FILES]:
            del self._texts[path]

    def text_before(self, write: Write, path: Path) -> str | None:
        """At best, a file that is overwritten held the same already."""
        if path in self._texts:
            return self._texts[path]
        first = write.edits[0]
        if not isinstance(first, Overwrite):
            return ""
        return None if self.assume_worst() else first.text

    def is_missing(self, path: str) -> bool:
        return self._texts.get(native_path(path), "") is None

    def text_of(self, path: str) -> str | None:
        return self._texts.get(native_path(path))

    def was_created(self, path: str) -> bool:
        return native_path(path) in self._created

    def repository_of(self, path: Path) -> None:
        return None

    def seen_from(self, cwd: Path) -> PastEnvironment:
        return PastEnvironment(self, cwd)

    def is_ignored(self, path: Path) -> bool:
        """Source code is taken to be tracked. A file of settings or keys may well not be."""
        name = str(path)
        may_be = paths.is_config(name) or paths.is_credential(name, str(self.folders.home))
        return may_be and not self.assume_worst()


class PastAnalysis(CallAnalysis):
    workspace: PastTree

    def continue_from(self, before: CallAnalysis) -> None:
        """Take over the reading of the call, which is the same after it has run."""
        self._analyses = before._analyses

    @cached_property
    def file_changes(self) -> list[FileChange]:
        return file_changes(self.effects, self.workspace.text_before)


class PastEnvironment:
    """The `Environment` of a past command, and the `Facts` on which it is judged."""

    def __init__(self, tree: PastTree, cwd: Path) -> None:
        self._tree = tree
        self.cwd, self.home, self.project = map(to_portable, (cwd, tree.folders.home, tree.root))
        self.temp_folders = [to_portable(folder) for folder in tree.folders.temporary]

    def variable(self, name: str) -> str | None:
        return self._tree.env.get(name)

    def spelled(self, path: str) -> str:
        return path

    def kind(self, path: str) -> Kind:
        if self._tree.is_missing(path):
            return "missing"
        if self._tree.text_of(path) is not None:
            return "file"
        return "folder" if is_inside(self.cwd, path) else "unknown"

    def entries(self, folder: str) -> Sequence[DirEntry]:
        return ()

    def read(self, path: str, limit: int) -> str | None:
        text = self._tree.text_of(path)
        return text if text and len(text) <= limit else None

    def resolve(self, path: str) -> str:
        return path.rstrip("/") or "/"

    def unsaved(self, paths: Sequence[str]) -> list[Unsaved]:
        """Git is taken to ignore folders such as `dist`."""
        work = [path for path in paths if not is_build_output(path.removeprefix(self.project))]
        return [Unsaved(path) for path in work] if work and self._tree.assume_worst() else []

    def discarded(self, discards: Discards) -> list[Unsaved]:
        return [Unsaved(discards.directory, tracked=not discards.untracked)] if self._tree.assume_worst() else []

    def is_whole_tree(self, discards: Discards) -> bool:
        return self._tree.assume_worst()

    def users_files(self, paths: Sequence[str]) -> list[str]:
        return [path for path in paths if not self.is_agents_only(path)]

    def is_agents_only(self, path: str) -> bool:
        return self._tree.was_created(path) or not self._tree.assume_worst()

    def can_undo(self, paths: Sequence[str]) -> bool:
        return False

    def repository(self, directory: str) -> str:
        return self.project if is_inside(directory, self.project) else ""

    def current_branch(self, directory: str) -> str:
        return "" if self._tree.assume_worst() else "a-branch-of-ones-own"

    def default_branch(self, directory: str) -> str:
        return ""

    def is_merged(self, directory: str, branch: str) -> bool:
        return not self._tree.assume_worst()

    def has_branch(self, directory: str, branch: str) -> bool:
        return self._tree.assume_worst()
