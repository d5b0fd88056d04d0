import json
import re
import sys
from pathlib import Path

import pytest

from hookwright import hosts
from hookwright.cli.invocation import Invocation
from hookwright.engine.request import Overrides
from hookwright.hosts.claude.install import doctor as claude_doctor
from hookwright.hosts.codex.install import review_hash, review_key
from hookwright.hosts.locations import Scope
from hookwright.install import doctor
from hookwright.install.doctor import config
from hookwright.install.doctor.installation import installation_of
from hookwright.install.installer import InitOptions, plan_init
from tests.support.settings_files import CLAUDE, CODEX, FILES, GEMINI, KIMI, MOD, hooks_in, settings_with

GIT = ".git/hooks/pre-commit"
HOSTS = (*FILES, "git")
CODEX_CONFIG, GEMINI_TRUST = "../.codex/config.toml", "../.gemini/trustedFolders.json"
SCRIPT = '[[results.transform]]\ncommand = "cat"\ntimeout = {}\n'


def here(machine):
    return Invocation(Overrides(), machine.sandbox.env, machine.project)


def set_up(machine, *hosts, **options):
    """Install the hooks, and do what the user must do in them."""
    plan, _ = plan_init(InitOptions(hosts=hosts, **options), here(machine).workspace)
    plan.apply()
    project = str(machine.project)
    reviews = [
        f'[hooks.state."{review_key(each.location.file, each.hook)}"]\ntrusted_hash = "{review_hash(each.hook)}"\n'
        for each in installation_of("codex", here(machine).workspace).hooks
    ]
    machine.sandbox.write(
        {
            "../.claude.json": json.dumps({"projects": {project: {"hasTrustDialogAccepted": True}}}),
            CODEX_CONFIG: f'[projects."{project}"]\ntrust_level = "trusted"\n' + "".join(reviews),
            GEMINI_TRUST: json.dumps({f"{machine.home}/other": "TRUST_PARENT"}),
            "../.pi/agent/trust.json": json.dumps({project: True}),
            "../.copilot/config.json": json.dumps({"trustedFolders": [project]}),
        }
    )


def labels(problems):
    return {f"{problem.level} {problem.code}" for problem in problems}


def diagnosed(machine):
    return labels(doctor.diagnose(here(machine).workspace, here(machine).settings).faults())


def handler(name, event, **fields):
    return lambda machine: machine.edit(name, lambda settings: settings["hooks"][event][0]["hooks"][0].update(fields))


def setting(name, **fields):
    return lambda machine: machine.edit(name, lambda settings: settings.update(fields))


def another(name, event, entry):
    return lambda machine: machine.edit(name, lambda settings: settings["hooks"][event].append(entry))


def saved(name, content):
    return lambda machine: machine.sandbox.write({name: content})


def changed(name, pattern, new):
    return lambda machine: machine.sandbox.write({name: re.sub(pattern, new, machine.sandbox.read(name), count=1)})


def variables(**values):
    return lambda machine: machine.sandbox.env.update(values)


def distrusted(machine):
    machine.sandbox.write({GEMINI_TRUST: json.dumps({str(machine.project): "DO_NOT_TRUST"})})


def with_plugin(machine):
    machine.run("plugin", "--out", machine.home / "plugin")
    register = {"plugins": {"hookwright@team": [{"installPath": str(machine.home / "plugin")}]}}
    machine.sandbox.write({"../.claude/plugins/installed_plugins.json": json.dumps(register)})
    setting(CLAUDE, enabledPlugins={"hookwright@team": True})(machine)


def test_a_healthy_installation_passes_and_the_probes_leave_no_trace(machine):
    state = machine.home / "my state"
    set_up(machine, *HOSTS, overrides=Overrides(state_dir=state))
    report = json.loads(machine.run("doctor", "--json"))
    assert report["ok"]
    assert report["problems"] == []
    assert [(h["host"], h["verified"], h["last_call"]) for h in report["hosts"]] == [(h, True, None) for h in HOSTS]
    assert not [*machine.home.rglob("decisions.jsonl"), *machine.home.rglob("last-calls")]


@pytest.mark.usefixtures("without_probes")
def test_it_reports_the_last_call_and_the_fix(machine):
    set_up(machine, "claude")
    machine.sandbox.before("Bash", command="ls")
    setting(CLAUDE, disableAllHooks=True)(machine)
    printed = machine.run("doctor", exits=1)
    assert "last called us less than a minute ago" in printed
    assert "sets `disableAllHooks`.\n    Fix: Remove that setting." in printed


def test_nothing_installed_is_a_fault_and_an_agent_left_out_a_warning(machine):
    (machine.home / ".codex").mkdir()
    problems = json.loads(machine.run("doctor", "--json", exits=1))["problems"]
    assert [(p["level"], p["code"]) for p in problems] == [("warning", "not-wired"), ("fault", "nothing-wired")]


@pytest.mark.parametrize(
    ("host", "damage", "label"),
    [
        ("claude", saved(CLAUDE, "{"), "fault unreadable-settings"),
        ("claude", saved(".claude/settings.json", "{"), "warning unreadable-settings"),
        ("claude", saved(CLAUDE, "{}"), "fault removed"),
        ("claude", changed(CLAUDE, "^", "// note\n"), "fault dropped-settings"),
        ("claude", setting(CLAUDE, permissions=[]), "fault dropped-settings"),
        ("claude", another(CLAUDE, "PreToolUse", {"command": "true"}), "fault dropped-settings"),
        ("claude", handler(CLAUDE, "PreToolUse", timeout="10"), "fault dropped-settings"),
        ("codex", changed(CODEX, "^", "\ufeff"), "fault dropped-settings"),
        ("codex", setting(CODEX, version=1), "fault dropped-settings"),
        ("codex", another(CODEX, "Stop", {"hooks": [{"command": "true"}]}), "fault dropped-settings"),
        ("kimi", changed(KIMI, r"\Z", "name = 'x'\n"), "fault dropped-settings"),
        ("kimi", changed(KIMI, r"\Z", "[[hooks]]\nevent = 'Stopp'\ncommand = 'x'\n"), "fault dropped-settings"),
        ("kimi", changed(KIMI, "timeout = 15", "timeout = 15000"), "fault dropped-settings"),
        ("gemini", changed(GEMINI, r"}\s*\Z", ", // a, b\n}"), "fault dropped-settings"),
        ("gemini", changed(GEMINI, r"}\s*\Z", "// a, b,\n}"), None),
        ("gemini", changed(GEMINI, '"AfterTool"', '"Other"'), "fault missing-event"),
        ("gemini", changed(GEMINI, '"AfterAgent"', '"Other"'), "warning missing-event"),
        ("claude", handler(CLAUDE, "Stop", command="/gone/hookwright-relay hook"), "fault missing-program"),
        ("claude", changed(CLAUDE, r'"PreToolUse": \[\s*{', r'\g<0>"matcher": "Bash",'), "fault narrowed"),
        ("kimi", changed(KIMI, 'event = "PreToolUse"', r'\g<0>\nmatcher = "*"'), "fault narrowed"),
        ("claude", handler(CLAUDE, "PreToolUse", **{"async": True}), "fault async"),
        ("claude", handler(CLAUDE, "Stop", onFailure="block"), "warning blocking-stop"),
        ("gemini", handler(GEMINI, "BeforeTool", timeout=10), "fault short-timeout"),
        ("claude", saved(".claude/skills/hookwright/hooks/register.ts", ""), "fault missing-mod"),
        ("claude", another(CLAUDE, "Stop", {"hooks": [{"command": "hookwright hook"}]}), "warning doubled"),
        ("claude", with_plugin, "warning doubled"),
        ("gemini", lambda machine: machine.sandbox.git("add", "-f", GEMINI), "warning path-in-git"),
        ("claude", saved("../.claude/settings.json", '{"disableAllHooks": true}'), "fault hooks-disabled"),
        ("claude", setting(CLAUDE, enabledPlugins={"hookwright@skills-dir": False}), "fault hooks-disabled"),
        ("claude", changed(CLAUDE, r'(@hookwright-\w+": )true', r"\1false"), "fault hooks-disabled"),
        ("gemini", setting(GEMINI, tools={"sandbox": "docker"}), "fault sandboxed"),
        ("gemini", setting(GEMINI, tools={"sandbox": {"enabled": True, "command": "podman"}}), "fault sandboxed"),
        ("gemini", setting(GEMINI, tools={"sandbox": {"enabled": False, "command": "podman"}}), None),
        ("gemini", setting(GEMINI, tools={"sandbox": "sandbox-exec"}), None),
        ("gemini", variables(GEMINI_SANDBOX="podman"), "fault sandboxed"),
        ("gemini", variables(GEMINI_SANDBOX="podman", SANDBOX_MOUNTS=f"/data,{sys.prefix}"), "warning sandboxed"),
        ("codex", changed(CODEX_CONFIG, r"\Z", "enabled = false\n"), "fault hooks-disabled"),
        ("codex", changed(CODEX_CONFIG, "^", "[features]\nhooks = false\n"), "fault hooks-disabled"),
        ("gemini", setting(GEMINI, hooksConfig={"enabled": False}), "fault hooks-disabled"),
        ("gemini", setting(GEMINI, hooksConfig={"disabled": ["hookwright"]}), "fault hooks-disabled"),
        ("codex", changed(CODEX_CONFIG, r"(?s)\[hooks.*", ""), "fault unreviewed"),
        ("codex", handler(CODEX, "PreToolUse", timeout=20), "fault unreviewed"),
        ("codex", changed(CODEX_CONFIG, '"trusted"', '"untrusted"'), "fault untrusted-folder"),
        ("gemini", distrusted, "fault untrusted-folder"),
        ("gemini", saved(GEMINI_TRUST, "{}"), "warning untrusted-folder"),
        ("claude", saved("../.claude.json", "{}"), "warning untrusted-folder"),
    ],
)
def test_damage_to_the_settings_is_found(machine, host, damage, label):
    set_up(machine, host)
    damage(machine)
    assert labels(doctor.static_problems([host], here(machine).workspace, here(machine).settings)) == {label} - {None}


@pytest.mark.parametrize(
    ("host", "damage", "label"),
    [
        ("claude", handler(CLAUDE, "PreToolUse", command="echo Hi; hookwright hook"), "fault not-refused"),
        ("gemini", handler(GEMINI, "BeforeTool", command="true hookwright hook"), "fault not-refused"),
        (
            "claude",
            handler(CLAUDE, "PreToolUse", command="sh -c 'echo no >&2; exit 2' hookwright hook"),
            "fault not-passed",
        ),
        ("gemini", handler(GEMINI, "AfterTool", command="true hookwright hook"), "fault not-cleaned"),
        ("claude", changed(MOD, r"\[\".*", '["sh", "-c", "true"];'), "fault not-cleaned"),
        ("git", changed(GIT, r"(?m)^.* scan .*", "true"), "fault not-refused"),
        ("git", changed(GIT, r"(?m)^.* scan .*", "/gone/hookwright scan"), "fault not-passed"),
        ("git", lambda machine: (machine.project / GIT).chmod(0o644), "fault hooks-disabled"),
        ("git", lambda machine: machine.sandbox.git("config", "core.hooksPath", "other"), "fault hooks-disabled"),
        ("git", saved(GIT, "#!/bin/sh\n"), "fault removed"),
    ],
)
def test_a_command_that_does_not_do_its_job_is_found(machine, host, damage, label):
    set_up(machine, host)
    damage(machine)
    assert diagnosed(machine) - {"fault nothing-wired"} == {label}


def test_the_pre_commit_framework_may_take_the_hook_over(machine):
    set_up(machine, "git")
    machine.sandbox.write(
        {GIT: "exec python -mpre_commit hook-impl\n", ".pre-commit-config.yaml": "- id: hookwright\n"}
    )
    assert "✓ git (.pre-commit-config.yaml)" in machine.run("doctor")


def test_the_shared_form_needs_us_on_the_path(machine):
    set_up(machine, "gemini", scope=Scope.SHARED)
    machine.take_off_path()
    assert diagnosed(machine) == {"fault not-on-path", "fault not-refused"}


@pytest.mark.usefixtures("without_probes")
def test_an_agent_that_does_not_load_the_projects_hooks_is_a_fault_though_others_do(machine):
    set_up(machine, "claude", "gemini", "git")
    machine.project = machine.project / "src"
    machine.project.mkdir()
    problems = json.loads(machine.run("doctor", "--json", exits=1))["problems"]
    assert [(p["host"], p["code"]) for p in problems if p["level"] == "fault"] == [("gemini", "not-loaded")]


def test_a_gemini_command_without_the_sandbox_fallback_is_still_ours(machine):
    set_up(machine, "gemini")
    current = machine.json(GEMINI)
    for event in current["hooks"]:
        handler(GEMINI, event, command=machine.handler(GEMINI, event)["command"].partition(" || ")[0])(machine)
    earlier = machine.sandbox.read(GEMINI)
    machine.run("init", "--host", "gemini")
    assert machine.json(GEMINI) == current
    machine.sandbox.write({GEMINI: earlier})
    machine.sandbox.git("add", "-f", GEMINI)
    assert diagnosed(machine) == set()
    machine.run("uninstall")
    assert not hooks_in(machine, GEMINI)


def test_a_command_that_came_with_the_repository_is_not_run(machine):
    machine.sandbox.git("config", "core.hooksPath", ".githooks")
    set_up(machine, "gemini", "git", scope=Scope.SHARED)
    changed(GEMINI, "BeforeTool;", "BeforeTool; : > ran;")(machine)
    changed(".githooks/pre-commit", "if command", ": > ../ran; if command")(machine)
    machine.sandbox.git("add", ".")
    report = doctor.diagnose(here(machine).workspace, here(machine).settings)
    assert [(fault.host, fault.code) for fault in report.faults()] == [("gemini", "not-fired"), ("git", "not-fired")]
    assert not (machine.project / "ran").exists()


@pytest.mark.parametrize(
    ("name", "content", "label"),
    [
        ("hookwright.toml", "severity = 3", "fault config-error"),
        ("Hookwright.toml.txt", "", "fault config-error"),
        ("../.config/hookwright/hookwright.toml", "[results]\nenabled = false", "warning masking-off"),
        ("hookwright.toml", SCRIPT.format(5), "fault waits-for-trust"),
        ("hookwright.toml", "[gate]\nenabled = false", "warning waits-for-trust"),
        ("hookwright.toml", 'ignore = ["CWE-798"]', "warning gate-off"),
        ("../.config/hookwright/hookwright.toml", SCRIPT.format(150) * 2, "warning script-timeouts"),
        ("workflowhooker.toml", "[repository_discipline]\nenabled = true", "warning not-supported"),
        (".vcp/config.json", '{"standards_url": "https://example.com/x"}', "warning standards-url"),
    ],
)
def test_config_that_is_not_in_force_is_found(machine, name, content, label):
    machine.sandbox.write({name: content})
    assert labels(config.problems(here(machine).workspace, here(machine).settings)) == {label}


@pytest.mark.parametrize("command", [": > ran; hookwright hook", "hookwright run make hookwright hook"])
def test_a_command_that_came_in_an_archive_is_not_run(machine, command):
    (machine.project / ".git").rename(machine.home / "moved")
    machine.sandbox.write({GEMINI: settings_with(BeforeTool=command)})
    assert "fault not-fired" in diagnosed(machine)
    assert not (machine.project / "ran").exists()


def test_the_config_that_an_installed_command_names_is_checked(machine):
    set_up(machine, "kimi", overrides=Overrides(config=machine.home / "gone.toml"))
    assert diagnosed(machine) == {"fault config-error"}


def test_an_administrator_can_switch_our_hooks_off(machine, monkeypatch):
    monkeypatch.setattr(claude_doctor, "_MANAGED_FOLDERS", [machine.home / "etc"])
    set_up(machine, "claude")
    machine.sandbox.write({"../etc/managed-settings.d/10.json": '{"allowManagedHooksOnly": true}'})
    found = doctor.static_problems(["claude"], here(machine).workspace, here(machine).settings)
    assert labels(found) == {"fault hooks-disabled"}


def test_scripts_need_room_in_the_installed_timeout(machine):
    set_up(machine, "claude")
    handler(CLAUDE, "PostToolUse", timeout=60)(machine)
    assert doctor.static_problems(["claude"], here(machine).workspace, here(machine).settings) == []
    machine.sandbox.configure(SCRIPT.format(60))
    assert labels(doctor.static_problems(["claude"], here(machine).workspace, here(machine).settings)) == {
        "fault short-timeout"
    }


def config_problems(machine):
    return labels(config.problems(here(machine).workspace, here(machine).settings))


def test_a_guard_that_only_observes_is_a_warning(machine):
    assert config_problems(machine) == set()
    machine.sandbox.configure("observe = true")
    assert config_problems(machine) == {"warning observing"}


@pytest.mark.parametrize(
    ("policy", "own", "expected"),
    [
        ("gate.enabled = true", "", set()),
        ("gate.enabled = true", "gate.enabled = false", {"warning overruled"}),
        ("[[", "", {"fault policy-error"}),
    ],
)
def test_a_managed_policy_that_is_broken_or_overrules_the_user_is_reported(machine, policy, own, expected):
    machine.sandbox.write({"../policy.toml": policy})
    machine.sandbox.env["HOOKWRIGHT_POLICY"] = str(machine.home / "policy.toml")
    machine.sandbox.configure(own)
    assert config_problems(machine) == expected


def test_every_code_is_documented_and_produced_here():
    folder = Path(hosts.__file__).parent
    files = [*Path(doctor.__file__).parent.glob("*.py"), *folder.glob("*/install.py"), *folder.glob("*/install/*.py")]
    sources = "".join(file.read_text() for file in files)
    codes = set(re.findall(r'(?:fault\(|warning\(|report\(|FAULT, |WARNING, |level, )\s*"([a-z-]+)"', sources))
    manual = (Path(__file__).parents[2] / "docs/install.md").read_text()
    assert codes == set(re.findall(r"(?m)^\| `([a-z-]+)` \| (?:fault|warning|either)", manual))
    tests = Path(__file__).read_text() + Path(__file__).with_name("test_integration.py").read_text()
    assert [code for code in codes if f'{code}"' not in tests] == []
