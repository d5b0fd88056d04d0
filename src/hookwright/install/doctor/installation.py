"""Our entries as they really stand in one agent's files."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from hookwright.install import claude_plugin, tracking, validity
from hookwright.install.doctor.report import Level, Problem
from hookwright.install.documents import Document, Hook, Table, open_document, tables_in, value_at
from hookwright.install.errors import SetupError
from hookwright.install.plan import name_of, read_file
from hookwright.install.receipts import Receipts
from hookwright.install.sites import Scope, Site, sites_of, title_of, users_folder
from hookwright.install.spelling import NAME, role_of, words_of
from hookwright.system.files import read_text
from hookwright.system.options import take_options
from hookwright.workspace.logs import last_call
from hookwright.workspace.project import Workspace


class Wired(Struct, frozen=True):
    site: Site
    hook: Hook


class Installation(Struct):
    host: str
    workspace: Workspace
    documents: dict[Site, Document] = {}
    """The widest first."""
    wired: list[Wired] = []
    problems: list[Problem] = []
    """Those of the files as a whole."""
    tracked: set[Site] = set()
    foreign: set[Site] = set()
    """Those that came with the project, by git or in an archive."""

    def name(self, path: Path) -> str:
        return name_of(path, self.workspace)

    def file_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.name(wired.site.file) for wired in self.wired))

    def fault(self, code: str, message: str, fix: str) -> Problem:
        return Problem(self.host, Level.FAULT, code, message, fix)

    def warning(self, code: str, message: str, fix: str) -> Problem:
        return Problem(self.host, Level.WARNING, code, message, fix)

    def rewire(self, site: Site | None = None) -> str:
        flag = f" --{site.scope}" if site and site.scope is not Scope.LOCAL else ""
        return f"Run `hookwright init --host {self.host}{flag}`."

    def mods(self) -> list[tuple[Site, list[str]]]:
        """Return each sound copy of Claude Code's mod, with the command that it runs."""
        plugins = (site for site in self.documents if site.file.match(claude_plugin.HOOKS))
        return [(site, words) for site in plugins if (words := claude_plugin.mod_command(site.file.parent.parent))]

    def paths_given(self, option: str) -> list[Path]:
        """Return what the wired commands give to a global option."""
        named = (take_options(words_of(wired.hook.command), (option,))[0] for wired in self.wired)
        return [Path(path) for options in named for path in options.values() if os.path.isabs(path)]

    def last_call(self) -> float | None:
        states = {self.workspace.folders.state, *self.paths_given("--state-dir")}
        return max(filter(None, (last_call(state, self.host, self.workspace.root) for state in states)), default=None)


def values_in(file: Path) -> Table:
    """Read another program's file. One that cannot be read says nothing."""
    try:
        return open_document(file, read_file(file)).values
    except SetupError:
        return {}


def installation_of(host: str, workspace: Workspace) -> Installation:
    installation = Installation(host, workspace)
    for site in sites_of(host, workspace):
        _load(installation, site)
    for site in list(_claude_plugins(installation)) if host == "claude" else ():
        _load(installation, site)
    receipts = Receipts(workspace.folders.state)
    if not (installation.wired or installation.problems):
        for site in filter(lambda site: receipts.get(site.file), installation.documents):
            message = f"Our hooks are gone from {installation.name(site.file)}."
            fix = f"{installation.rewire(site)} If you meant it, run `hookwright uninstall --host {host}`."
            installation.problems.append(installation.fault("removed", message, fix))
    return installation


def _load(installation: Installation, site: Site) -> None:
    try:
        document = open_document(site.file, read_file(site.file))
    except SetupError as error:
        was_ours = NAME in (read_text(site.file) or "") or Receipts(installation.workspace.folders.state).get(site.file)
        report = installation.fault if was_ours else installation.warning
        installation.problems.append(report("unreadable-settings", f"{error}.", "Mend the file."))
        return
    installation.documents[site] = document
    hooks = [hook for hook in document.hooks() if role_of(hook.command) == "hook"]
    installation.wired += [Wired(site, hook) for hook in hooks]
    if hooks and tracking.is_tracked(site.file, installation.workspace):
        installation.tracked.add(site)
    # A mod's command stands in the file beside its hooks.
    files = (
        [site.file, site.file.parent.parent / claude_plugin.MOD]
        if site.file.match(claude_plugin.HOOKS)
        else [site.file]
    )
    if site.scope is not Scope.USER and any(tracking.came_with_project(file, installation.workspace) for file in files):
        installation.foreign.add(site)
    for flaw in validity.flaws(site.host, document) if hooks else ():
        message = f"{title_of(site.host)} loads no hook from {installation.name(site.file)}, because {flaw}."
        installation.problems.append(installation.fault("dropped-settings", message, "Mend that in the file."))


def _claude_plugins(installation: Installation) -> Iterator[Site]:
    """Yield the hooks file of each copy of our plugin that Claude Code loads here."""
    enabled: Table = {}
    beside: dict[Path, Scope] = {}
    for site, document in installation.documents.items():
        enabled |= plugins if isinstance(plugins := document.values.get("enabledPlugins"), dict) else {}
        beside[claude_plugin.folder_beside(site.file)] = site.scope
    register = values_in(users_folder("claude", installation.workspace) / "plugins/installed_plugins.json")
    for name in (name for name, is_on in enabled.items() if is_on and name.startswith(f"{NAME}@")):
        for _, copy in list(tables_in(value_at(register, "plugins", name)))[:1]:
            beside[Path(str(copy.get("installPath")))] = Scope.USER
    for folder, scope in beside.items():
        if claude_plugin.is_our_plugin(folder):
            yield Site("claude", scope, folder / claude_plugin.HOOKS)
