"""Recognises the files that Hookwright depends on: its config, state and code, agents' hook settings and git hooks."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from hookwright.config.layers import FILE_NAME
from hookwright.detect.effects import Effect
from hookwright.system.files import read_text
from hookwright.system.paths import exists, is_inside, real, self_and_parents
from hookwright.workspace.edits import FileChange, current_text
from hookwright.workspace.git import GitError
from hookwright.workspace.project import Workspace

if TYPE_CHECKING:
    from hookwright.workspace.settings_changes import Impact

_CONFIG = "Hookwright's configuration"
_CONFIG_OR_STATE = "Hookwright's configuration or state"
_SETTINGS = "an agent's hook settings"
_GIT_HOOKS = "git's hooks"
_OWN_CONFIGS = dict.fromkeys(("hookwright.toml", "workflowhooker.toml", ".vcp/config.json"), _CONFIG)
_OTHER_FILES = {
    ".hookwright-stand-ins": "the list of made-up credentials that may be committed",
    ".git/hooks": _GIT_HOOKS,
    ".git/config": _GIT_HOOKS,
}
_HOOK_NAMES = frozenset({"pre-commit", "pre-merge-commit", "commit-msg", "prepare-commit-msg", "pre-push"})
_HOOK_FOLDERS = (".husky", ".githooks", "_")
_HOOK_MANAGERS = (".pre-commit-config.yaml", "lefthook.yml", ".husky", ".githooks")
_MAY_RUN_US = r"hookwright|pre.commit|lefthook|husky"
_PROGRAMS = ("hookwright", "hookwright-relay")
_PACKAGE = Path(__file__).parent.parent


class GuardedFiles(Struct, frozen=True):
    """Its methods describe what a guarded file contains, in words for a message."""

    workspace: Workspace
    config_files: Collection[Path]
    settings_files: Collection[str]
    """Of all agents, relative to a project or to the home folder, as are `settings_folders`."""
    settings_folders: Collection[str]
    moved_folders: Mapping[Path, str]
    """The usual name of each settings folder that an environment variable has moved."""

    def at(self, path: Path) -> str | None:
        workspace = self.workspace
        if any(is_inside(path, folder) for folder in (workspace.folders.config, workspace.folders.state)):
            return _CONFIG_OR_STATE
        if is_inside(path, _PACKAGE) or (path.name in _PROGRAMS and path.parent.name == "bin"):
            return "Hookwright's own code or rules"
        if path in self.config_files:
            return _SETTINGS if path.as_posix().endswith(tuple(self.settings_files)) else _CONFIG
        if path.suffix == ".sample" or (workspace.is_temporary(path) and not is_inside(workspace.root, path.parent)):
            return None
        lowered = f"{path.as_posix().lower()}/"  # Some file systems ignore letter case.
        for moved, usual in self.moved_folders.items():
            lowered = lowered.replace(f"{moved.as_posix().lower()}/", f"/{usual}/")
        if self._is_settings_folder(lowered) and os.path.isdir(path):  # A copy or an archive is unpacked over it.
            return _SETTINGS
        named = next((what for name, what in self._names().items() if f"/{name.lower()}/" in lowered), None)
        return named or (_GIT_HOOKS if self._is_git_hook(path) else None)

    def impact(self, path: Path, change: FileChange | None) -> Impact:
        """Judge a write to a guarded file. `change` is None if the new content is not known."""
        from hookwright.workspace.settings_changes import Impact, of_agent_settings, of_own_config

        if change and change.before != current_text(path):  # The edit does not fit, but a host may still make it.
            return Impact.MAY_DISABLE
        what = self.at(path) or self.at(real(path))
        if what == _GIT_HOOKS and path.name in _HOOK_NAMES:
            return Impact.MAY_DISABLE if re.search(_MAY_RUN_US, read_text(path) or "") else Impact.KEEPS_GUARD
        if change and what == _SETTINGS and path.suffix in (".json", ".jsonc", ".toml"):
            return of_agent_settings(change)
        if change and what in (_CONFIG, _CONFIG_OR_STATE) and path.name == FILE_NAME:
            return of_own_config(change)
        return Impact.MAY_DISABLE

    def below(self, folder: Path) -> str | None:
        """Describe a guarded file that would be removed together with a folder."""
        folders = self.workspace.folders
        if any(is_inside(own, folder) and exists(own) for own in (folders.config, folders.state)):
            return _CONFIG_OR_STATE
        if folder.name in _HOOK_MANAGERS and exists(folder):
            return _GIT_HOOKS
        if not os.path.isdir(folder):
            return None
        return next((what for file, what in self._existing() if is_inside(file, folder)), None)

    def removed_indirectly(self, effects: list[Effect]) -> dict[Path, str]:
        """Return the files in use that the effects remove without naming them, as `git clean` and `find` do."""
        from hookwright.workspace.removals import removals_in, removed_files

        if not (removals := removals_in(effects)):
            return {}
        in_use = dict.fromkeys(self.config_files, _CONFIG) | {
            file: what
            for file, what in self._existing()
            if what == _SETTINGS and (os.path.isdir(file) or "hookwright" in (read_text(file) or ""))
        }

        def is_intact(file: Path, version: bytes) -> bool:
            """Any committed config will do, but an agent's settings must still run Hookwright."""
            return b"hookwright" in version or in_use.get(file) == _CONFIG

        return {file: in_use[file] for file in removed_files(list(in_use), removals, self.workspace, is_intact)}

    def _names(self) -> dict[str, str]:
        return _OWN_CONFIGS | dict.fromkeys(self.settings_files, _SETTINGS) | _OTHER_FILES

    def _existing(self) -> Iterator[tuple[Path, str]]:
        names = self._names()
        for base in dict.fromkeys((*self_and_parents(self.workspace.root), self.workspace.folders.home)):
            yield from ((base / name, what) for name, what in names.items() if exists(f"{base}/{name}"))

    def _is_settings_folder(self, lowered: str) -> bool:
        return any(lowered.endswith(f"/{folder.lower()}/") for folder in self.settings_folders)

    def _is_git_hook(self, path: Path) -> bool:
        if path.name not in _HOOK_NAMES:
            return False
        with suppress(GitError):
            if self.workspace.repository and path.parent == self.workspace.repository.hooks_folder:
                return True
        return path.parent.name in _HOOK_FOLDERS
