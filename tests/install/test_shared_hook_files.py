"""Hosts that have a file of hooks alone, or that load each other's."""

import json

import pytest

from hookwright import testing

UNTESTED = "not tested in the real program"


def problems(machine, host, exits):
    found = json.loads(machine.run("doctor", "--json", exits=exits))["problems"]
    return {problem["code"]: problem["message"] for problem in found if problem["host"] == host}


@pytest.mark.usefixtures("without_probes")
def test_copilot_needs_trust_for_a_projects_hooks(machine):
    machine.run("init", "--host", "copilot")
    assert list(problems(machine, "copilot", 1)) == ["untrusted-folder"]
    machine.sandbox.write({"../.copilot/config.json": json.dumps({"trustedFolders": [str(machine.project)]})})
    assert problems(machine, "copilot", 0) == {}


@pytest.mark.usefixtures("without_probes")
def test_doctor_names_the_borrowed_hooks(machine):
    (machine.home / ".copilot").mkdir()
    machine.run("init", "--host", "vscode")
    assert "not guarded here" in problems(machine, "copilot", 0)["not-wired"]
    machine.run("init", "--host", "claude")
    assert ".claude/settings.local.json" in machine.sandbox.invoke("doctor").stdout.partition("copilot: ")[2]


@pytest.mark.usefixtures("without_probes")
def test_qwen_with_its_hooks_switched_off_is_a_fault(machine):
    machine.run("init", "--host", "qwen")
    machine.edit(".qwen/settings.json", lambda settings: settings.update(disableAllHooks=True))
    assert list(problems(machine, "qwen", 1)) == ["hooks-disabled"]


@pytest.mark.parametrize(("host", "folder"), [("cursor", ".cursor"), ("vscode", ".vscode")])
@pytest.mark.usefixtures("without_probes")
def test_an_editor_is_found_and_labelled_as_untested(machine, host, folder):
    (machine.home / folder).mkdir()
    machine.run("init")
    assert UNTESTED in machine.run("doctor")
    assert machine.run("providers").count(UNTESTED) == 2


def test_a_teams_hooks_print_json_for_cursor_where_we_are_not_installed(machine):
    machine.run("init", "--host", "cursor", "--shared", "--record")
    before = machine.json(".cursor/hooks.json")
    machine.run("init", "--host", "cursor", "--shared")
    assert machine.json(".cursor/hooks.json") == before
    machine.take_off_path()
    assert [machine.shell(entry["command"]).stdout for entry in before["hooks"]["preToolUse"]] == ["{}\n"] * 2


@pytest.mark.parametrize(
    ("host", "file", "tool"),
    [
        ("copilot", ".github/hooks/hookwright.json", "bash"),
        ("cursor", ".cursor/hooks.json", "Shell"),
        ("vscode", ".github/hooks/hookwright-vscode.json", "run_in_terminal"),
    ],
)
def test_run_replays_the_installed_file(machine, host, file, tool):
    machine.run("init", "--host", host)
    payload = testing.pre_tool_use(tool, {"command": "rm -rf ~"}, host=host, cwd=str(machine.project))
    machine.sandbox.write({"a.json": json.dumps(payload)})
    assert "denied" in machine.run("run", "--settings", file, "a.json")
