"""Where each agent keeps its hooks."""

from __future__ import annotations

import shutil
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from hookwright.hosts import AGENTS, host_named
from hookwright.system.paths import absolute, real
from hookwright.workspace.project import Workspace

GIT = "git"


class Scope(StrEnum):
    LOCAL = "local"
    """One project, on this machine."""
    SHARED = "shared"
    """One project, for everyone who clones it."""
    USER = "user"
    """All projects of this user."""


class _Layout(Struct, frozen=True):
    folder: str
    variable: str
    """Moves the user's folder."""
    files: dict[Scope, str]


_LAYOUTS = {
    "claude": _Layout(
        ".claude",
        "CLAUDE_CONFIG_DIR",
        {Scope.USER: "settings.json", Scope.SHARED: "settings.json", Scope.LOCAL: "settings.local.json"},
    ),
    "codex": _Layout(".codex", "CODEX_HOME", {Scope.USER: "hooks.json", Scope.LOCAL: "hooks.json"}),
    "kimi": _Layout(".kimi-code", "KIMI_CODE_HOME", {Scope.USER: "config.toml"}),
    "gemini": _Layout(".gemini", "GEMINI_CLI_HOME", {Scope.USER: "settings.json", Scope.LOCAL: "settings.json"}),
}


class Site(Struct, frozen=True):
    """One settings file of one agent."""

    host: str
    scope: Scope
    file: Path


def title_of(host: str) -> str:
    return GIT if host == GIT else host_named(host).CAPABILITIES.title


def has_project_hooks(host: str) -> bool:
    return Scope.LOCAL in _LAYOUTS[host].files


def users_folder(host: str, workspace: Workspace) -> Path:
    layout = _LAYOUTS[host]
    if not (moved := workspace.env.get(layout.variable)):
        return workspace.folders.home / layout.folder
    folder = absolute(moved, workspace.root)
    return folder / layout.folder if host == "gemini" else folder  # Gemini's variable stands for the home itself.


def _project(host: str, workspace: Workspace) -> Path:
    """In a linked work tree, Codex reads the hooks of the main clone."""
    repository = workspace.repository
    if host == "codex" and repository and repository.root == workspace.root and repository.main_clone:
        return repository.main_clone.root
    return workspace.root


def signpost(site: Site, workspace: Workspace) -> Path | None:
    """Codex turns to the main clone only if the linked work tree has a `.codex` folder too. Name a file to keep one."""
    folder = workspace.root / _LAYOUTS[site.host].folder
    is_elsewhere = site.host == "codex" and site.scope is Scope.LOCAL and site.file.parent != folder
    return folder / ".gitignore" if is_elsewhere else None


def sites_of(host: str, workspace: Workspace) -> list[Site]:
    """Return the files that an agent loads in this project, the widest first."""
    layout = _LAYOUTS[host]
    sites: dict[Path, Site] = {}
    for scope, name in layout.files.items():
        folder = users_folder(host, workspace) if scope is Scope.USER else _project(host, workspace) / layout.folder
        sites.setdefault(real(folder / name), Site(host, scope, folder / name))
    return list(sites.values())


def site_for(host: str, scope: Scope, workspace: Workspace) -> Site:
    """Return the file for a scope, or else the agent's narrowest."""
    sites = sites_of(host, workspace)
    return next((site for site in sites if site.scope is scope), sites[-1])


def installed_agents(workspace: Workspace) -> list[str]:
    def is_installed(host: str) -> bool:
        folders = (users_folder(host, workspace), workspace.root / _LAYOUTS[host].folder)
        return any(map(Path.is_dir, folders)) or bool(shutil.which(host, path=workspace.env.get("PATH", "")))

    return [host for host in AGENTS if is_installed(host)]
