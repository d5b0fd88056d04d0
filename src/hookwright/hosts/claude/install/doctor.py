"""Checks Claude Code's switches, its folder trust and our mod."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from hookwright.hosts import claude
from hookwright.hosts.claude.install import marketplace, plugin
from hookwright.hosts.claude.locations import LOCATIONS
from hookwright.hosts.locations import Scope
from hookwright.hosts.outcomes.exchange import Exchange
from hookwright.install.commands import NAME, HookCommand, is_missing, joined
from hookwright.install.doctor.installation import Installation
from hookwright.install.doctor.probes import HARMLESS, Probe
from hookwright.install.doctor.report import Problem
from hookwright.install.documents import Table, numbered_tables, read_values, value_at
from hookwright.install.locations import Location

_MANAGED_FOLDERS = (Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode"))


def plugin_files(installation: Installation) -> list[Location]:
    """Return the hooks file of each copy of our plugin that Claude Code loads here."""
    enabled: Table = {}
    folders: dict[Path, Scope] = {}
    for location, document in installation.documents.items():
        enabled |= marketplace.enabled_plugins(document)
        folder = plugin.folder_beside(location.file)
        if _loads_skills_beside(location, installation) or marketplace.is_registered(document, folder):
            folders[folder] = location.scope
    index = read_values(LOCATIONS.user_path(installation.workspace) / "plugins/installed_plugins.json")
    for name, is_on in enabled.items():
        if is_on and name.startswith(f"{NAME}@") and not marketplace.is_ours(name):
            for _, copy in list(numbered_tables(value_at(index, "plugins", name)))[:1]:
                folders[Path(str(copy.get("installPath")))] = Scope.USER
    return [
        Location(installation.host, scope, folder / plugin.HOOKS, folder / plugin.MOD)
        for folder, scope in folders.items()
        if plugin.is_our_plugin(folder)
    ]


def _loads_skills_beside(location: Location, installation: Installation) -> bool:
    return location.scope is Scope.USER or location.file.parent.parent == installation.start


def _mods(installation: Installation) -> list[tuple[Location, list[str]]]:
    """Return each intact copy of the mod, with the command that it runs."""
    plugins = (location for location in installation.documents if location.plugin_script)
    return [(location, words) for location in plugins if (words := plugin.mod_command(location.file.parent.parent))]


def is_complete(installation: Installation) -> bool:
    return bool(installation.hooks and _mods(installation))


def problems(installation: Installation) -> Iterator[Problem]:
    workspace, location = installation.workspace, installation.hooks[0].location
    if all(words[0] != NAME and is_missing(words[0], workspace.env) for _, words in _mods(installation)):
        message = "Our mod is missing, broken or not loaded here, so the output of failed commands is not cleaned."
        is_beside = _loads_skills_beside(location, installation) and not location.managed
        fix = installation.reinstall_fix(location) if is_beside else installation.install_here_fix()
        yield installation.fault("missing-mod", message, fix)
    yield from _switches(installation)
    folder = LOCATIONS.moved_folder(workspace) or workspace.folders.home
    projects = read_values(folder / ".claude.json").get("projects")
    trusted = any(value_at(projects, str(path), "hasTrustDialogAccepted") for path in installation.trust_folders)
    if installation.needs_trust and not trusted:
        message = "Claude Code does not trust this folder yet, and until then does not load our mod."
        yield installation.warning("untrusted-folder", message, "Start `claude` here, and trust the folder.")


def _switches(installation: Installation) -> Iterator[Problem]:
    disabled, name = installation.setting("disableAllHooks")
    if disabled is True:
        yield installation.fault("hooks-disabled", f"{name} sets `disableAllHooks`.", "Remove that setting.")
    is_managed = any(installed.location.managed for installed in installation.hooks)
    for folder in _MANAGED_FOLDERS:
        for file in (folder / "managed-settings.json", *sorted(folder.glob("managed-settings.d/*.json"))):
            for key in ("disableAllHooks", *(() if is_managed else ("allowManagedHooksOnly",))):
                if read_values(file).get(key) is True:
                    fix = "Ask your administrator to allow our hooks."
                    yield installation.fault("hooks-disabled", f"{file} sets `{key}`.", fix)
    plugin_id = _plugin_id(installation)
    enabled, name = installation.setting("enabledPlugins", plugin_id)
    if enabled is False:
        message = f"{name} switches our mod off, so the output of failed commands is not cleaned."
        yield installation.fault("hooks-disabled", message, f"Run `claude plugin enable {plugin_id}`.")


def _plugin_id(installation: Installation) -> str:
    """The mod that a marketplace lists shadows the one in `skills/`, even if it is switched off."""
    for location, document in reversed(installation.documents.items()):
        if marketplace.is_registered(document, folder := plugin.folder_beside(location.file)):
            return marketplace.plugin_id(folder)
    return f"{NAME}@skills-dir"


class _ModProbe(Probe, frozen=True):
    def expected_command(self, hook_command: HookCommand) -> str:
        return joined(plugin.mod_words(hook_command), "bash")

    def result_payload(self, output: str) -> Table:
        return self.payload(HARMLESS) | {"error": output}

    def replacement(self, exchange: Exchange) -> object:
        return exchange.stdout if "text" in exchange.top else None


def mod_probes(installation: Installation) -> Iterator[Probe]:
    for location, words in _mods(installation):
        yield _ModProbe(installation, location, claude.MOD_FAILURE, joined(words, "bash"))
