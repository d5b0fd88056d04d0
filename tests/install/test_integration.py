"""Hosts with other kinds of hook files. Each borrows Codex's name, so that the installed commands really run."""

import sys

import pytest

from hookwright.hosts import AGENTS, Registration, codex, get_host, locations

ADAPTER = """
from hookwright.hosts.codex import *

def hook_entry(event, command, *, fail_closed):
    return {entry}
"""
LOCATIONS = """
from hookwright.hosts.locations import Locations, Scope

LOCATIONS = Locations(
    user_folder=".config/toy",
    project_folder=".toy/hooks",
    files={{Scope.USER: "hooks/{file}", Scope.LOCAL: "{file}"}},
)
"""
INSTALL = """
from pathlib import Path
from hookwright.install.documents import JsonDocument, PluginScript
from hookwright.install.integration import Integration

class Flat(JsonDocument):
    has_matcher_groups, command_key, preamble = False, "bash", {{"version": 1}}

class Script(PluginScript):
    template = Path(__file__).with_name("plugin.js")

class INTEGRATION(Integration):
    document_type = {kind}
"""
KINDS = {
    "default": ("hooks.json", '{"hooks": [{"type": "command", "command": command}]}'),
    "Flat": ("hookwright.json", '{"bash": command}'),
    "Script": ("hookwright.js", '{"event": event, "command": command}'),
}


@pytest.fixture
def file(request, machine, tmp_path, monkeypatch):
    name, entry = KINDS[request.param]
    package = tmp_path / "packages/borrowed"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text(ADAPTER.format(entry=entry))
    (package / "locations.py").write_text(LOCATIONS.format(file=name))
    for module in ("reply_model", "samples"):
        (package / f"{module}.py").write_text(f"from hookwright.hosts.codex.{module} import *")
    if request.param != "default":
        (package / "install.py").write_text(INSTALL.format(kind=request.param))
        (package / "plugin.js").write_text("const HOOKS = @HOOKS@;\nexport default () => HOOKS;\n")
    monkeypatch.syspath_prepend(package.parent)
    monkeypatch.setitem(AGENTS, "codex", Registration("borrowed"))
    monkeypatch.setattr(locations, "_load", locations._load.__wrapped__)  # The package differs from test to test.
    get_host.cache_clear()
    yield machine.project / ".toy/hooks" / name
    get_host.cache_clear()
    for module in [module for module in sys.modules if module.partition(".")[0] == "borrowed"]:
        del sys.modules[module]


@pytest.mark.parametrize("file", KINDS, indirect=True)
def test_every_kind_of_file_is_installed_verified_and_removed(machine, file):
    before = machine.snapshot()
    machine.run("init", "--host", "codex")
    assert "Nothing to change" in machine.run("init", "--host", "codex")
    assert "Its command refused a credential" in machine.run("doctor")
    assert machine.run("install-snippet", "--host", "codex", "--variant", "full") == file.read_text()
    machine.run("init", "--host", "codex", "--user")
    assert not file.exists()
    machine.run("uninstall")
    assert machine.snapshot() == before


@pytest.mark.parametrize("file", ["Flat"], indirect=True)
def test_flat_json_starts_with_its_preamble_and_keeps_other_hooks(machine, file):
    machine.run("init", "--host", "codex")
    assert machine.json(file)["version"] == 1
    assert list(machine.json(file)["hooks"]) == list(codex.EVENTS)
    machine.edit(file, lambda settings: settings["hooks"]["Stop"].append({"bash": "make lint"}))
    machine.run("uninstall")
    assert machine.json(file) == {"version": 1, "hooks": {"Stop": [{"bash": "make lint"}]}}


@pytest.mark.parametrize("file", ["Script"], indirect=True)
@pytest.mark.usefixtures("without_probes")
def test_an_edited_plugin_is_a_fault_until_init_rewrites_it(machine, file):
    machine.run("init", "--host", "codex")
    written = file.read_text()
    file.write_text(written.replace("=> HOOKS", "=> []"))
    assert '"modified-plugin"' in machine.run("doctor", "--json", exits=1)
    machine.run("init", "--host", "codex")
    assert file.read_text() == written


@pytest.mark.parametrize("file", ["Script"], indirect=True)
def test_another_plugin_of_the_same_name_is_not_overwritten(machine, file):
    machine.sandbox.write({file: "export default {};\n"})
    assert "not Hookwright's plugin" in machine.run("init", "--host", "codex", exits=2)
    assert file.read_text() == "export default {};\n"
