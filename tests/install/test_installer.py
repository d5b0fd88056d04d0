import json
import shlex
import sys
import tomllib

import pytest

from hookwright.hosts import AGENTS, get_host
from hookwright.install.commands import NOT_IN_SANDBOX
from hookwright.model.timing import allowed_seconds
from tests.support.settings_files import (
    ALL,
    CLAUDE,
    FILES,
    GEMINI,
    KIMI,
    MOD,
    SHARED_CLAUDE,
    USERS_CLAUDE,
    hooks_in,
    secret_call,
    settings_with,
)
from tests.support.tokens import token


@pytest.mark.parametrize("host", AGENTS)
def test_one_hook_per_event_with_time_to_answer(machine, host):
    machine.run("init", "--host", host)
    events, hooks = get_host(host).EVENTS, hooks_in(machine, FILES[host])
    assert [hook.event for hook in hooks] == list(events)
    for hook in hooks:
        timeout = hook.handler["timeoutSec" if host == "copilot" else "timeout"]
        assert timeout / (1000 if host == "gemini" else 1) > allowed_seconds(events[hook.event])
        is_bridged_result = "showConfig" in hook.handler
        assert ("onFailure" in hook.handler) == (
            is_bridged_result or (hook.event == "PreToolUse" and host not in ("kimi", "qwen", "vscode"))
        )


def test_it_finds_the_installed_agents_and_git(machine):
    (machine.home / ".codex").mkdir()
    (machine.home.parent / "bin/gemini").symlink_to("sh")
    assert "Hooks installed: Codex, Gemini CLI, git." in machine.run("init")
    assert not (machine.project / ".claude").exists()


def test_it_says_so_when_there_is_no_agent(machine):
    assert "No agent was found" in machine.run("init")


def test_a_dry_run_shows_the_diff(machine):
    machine.sandbox.write({GEMINI: '{\n  "a": 1\n}\n'})
    before = machine.snapshot()
    printed = machine.run("init", "--host", "gemini", "--dry-run")
    assert '-  "a": 1\n+  "a": 1,\n+  "hooks": {' in printed
    assert machine.snapshot() == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_encoding_that_the_agent_reads_is_kept(machine, encoding):
    machine.sandbox.write({CLAUDE: '{"model": "é"}'.encode(encoding)})
    machine.run("init", "--host", "claude")
    written = (machine.project / CLAUDE).read_bytes()
    assert written.startswith('{"model": "é", "hooks"'.encode(encoding))


def test_comments_are_kept_and_named_where_the_agent_cannot_read_them(machine):
    machine.sandbox.write({CLAUDE: "{\n  // mine\n}"})
    assert "loads no hook from .claude/settings.local.json" in machine.run("init", "--host", "claude")
    assert "// mine" in machine.sandbox.read(CLAUDE)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (GEMINI, '{"a": ', "line 1"),
        (GEMINI, "[]", "expected a JSON object"),
        (GEMINI, '{"hooks": []}', "must be an object"),
        (GEMINI, '{"hooks": {"BeforeTool": {}}}', "must be a list"),
        (GEMINI, b"\0\1\2\0\0\0", "not a text file"),
        (GEMINI, "[" * 100_000, "nested too deeply"),
        (f"{GEMINI}/inside", "", "not a regular file"),
        (KIMI, "a = ", "cannot be parsed"),
        (KIMI, "[hooks]\n", "must be a list"),
        (MOD, "somebody else's", "in the way"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_one_bad_file_stops_everything(machine, name, content, cause):
    machine.sandbox.write({name: content})
    before = machine.snapshot()
    assert cause in machine.run("init", *ALL, exits=2)
    assert machine.snapshot() == before


def test_a_link_in_the_mods_folder_is_not_followed(machine):
    machine.run("init", "--host", "claude")
    machine.sandbox.write({"../notes": "mine"})
    (machine.project / MOD).unlink()
    (machine.project / MOD).symlink_to(machine.home / "notes")
    machine.run("init", "--host", "claude", exits=2)
    assert machine.sandbox.read("../notes") == "mine"


def test_odd_paths_and_shadowing_files_do_no_harm(machine):
    config = machine.home / "it's my $HOME/config é.toml"
    trap = "raise SystemExit(0)"
    machine.sandbox.write({config: 'ignore = ["CWE-502"]', "json.py": trap, "hookwright/__init__.py": trap})
    machine.run("init", "--host", "claude", "--host", "kimi", "--config", config)
    command = machine.handler(CLAUDE, "PreToolUse")["command"]
    assert '"deny"' in machine.shell(command, secret_call(machine)).stdout
    assert (
        shlex.split(command)[-2:] == shlex.split(hooks_in(machine, KIMI)[0].command)[-2:] == ["--config", str(config)]
    )


def test_geminis_hooks_pass_with_a_warning_only_in_a_sandbox_that_lacks_us(machine):
    machine.run("init", "--host", "gemini", "--record")
    hooks = [hook for hook in hooks_in(machine, GEMINI, None) if hook.event == "BeforeAgent"]
    commands = [f"/gone{hook.command}" for hook in hooks]
    assert [machine.shell(command).returncode for command in commands] == [127, 127]
    machine.sandbox.env["SANDBOX"] = "container"
    replies = [json.loads(machine.shell(command).stdout) for command in commands]
    assert replies == [{"systemMessage": NOT_IN_SANDBOX}, {}]
    assert "Nothing to change" in machine.run("init", "--host", "gemini", "--record")


def test_entries_of_an_older_installation_are_replaced(machine):
    machine.sandbox.write({CLAUDE: settings_with(Stop="/old/bin/hookwright hook", SessionEnd="hookwright hook")})
    machine.run("init", "--host", "claude")
    assert len(hooks_in(machine, CLAUDE)) == len(get_host("claude").EVENTS)
    assert "/old/" not in machine.sandbox.read(CLAUDE)


@pytest.mark.parametrize(("flag", "file"), [("--user", USERS_CLAUDE), ("--shared", SHARED_CLAUDE)])
def test_a_wider_scope_takes_over_and_is_never_duplicated(machine, flag, file):
    for flags in ([], [flag], []):
        machine.run("init", "--host", "claude", *flags)
    assert hooks_in(machine, file)
    copies = [hook.entry for hook in hooks_in(machine, file) if flag == "--shared"]  # Claude Code runs them once.
    assert [hook.entry for hook in hooks_in(machine, CLAUDE)] == copies
    assert (MOD in machine.seen_by_git()) == (machine.project / MOD).exists() == (flag == "--shared")


def test_moved_homes_are_followed(machine):
    variables = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "KIMI_CODE_HOME", "GEMINI_CLI_HOME")
    machine.sandbox.env |= {name: str(machine.home / str(number)) for number, name in enumerate(variables)}
    machine.run("init", *ALL, "--user")
    for name in ("0/settings.json", "1/hooks.json", "2/config.toml", "3/.gemini/settings.json"):
        assert hooks_in(machine, f"../{name}")
    assert machine.seen_by_git() == []


def test_the_config_fits_the_project_and_needs_no_trust(machine):
    machine.sandbox.write({"package.json": '{"dependencies": {"vue": "19"}}'})
    machine.run("init", "--host", "claude")
    text = machine.sandbox.read("hookwright.toml")
    assert "web-frontend" in tomllib.loads(text)["standards"]["scopes"]
    suggestions = text[text.index("# [mode]") :].replace("# ", "")
    machine.sandbox.write({"hookwright.toml": text + suggestions})
    shown = json.loads(machine.run("config", "--json"))
    assert shown["settings"]["stop_gate.ownership"]["value"] == "session"
    assert shown["waiting"] == shown["problems"] == []


def test_the_config_does_not_overrule_one_that_is_there(machine):
    vcp = '{"scopes": {"cli": true}}'
    machine.sandbox.write({"package.json": '{"dependencies": {"vue": "19"}}', ".vcp/config.json": vcp})
    machine.run("init", "--host", "claude")
    assert json.loads(machine.run("config", "--json"))["settings"]["standards.scopes"]["value"] == ["cli"]


def test_the_diff_shows_no_credential(machine):
    machine.sandbox.write({KIMI: f'api_key = "{token("github-token")}"\n'})
    assert 'api_key = "[' in machine.run("init", "--host", "kimi", "--dry-run")


@pytest.mark.usefixtures("without_probes")
def test_codex_in_a_linked_work_tree_is_installed_through_the_main_clone(machine):
    machine.sandbox.commit()
    machine.sandbox.git("worktree", "add", "../linked")
    machine.run("init", "--host", "codex")
    machine.project = machine.home / "linked"
    assert "lacks a `.codex` folder" in machine.run("doctor", exits=1)
    assert "lacks" not in machine.run("init", "--host", "codex")
    assert [path.name for path in (machine.project / ".codex").iterdir()] == [".gitignore"]
    machine.run("uninstall")
    assert not (machine.project / ".codex").exists()


def test_a_copy_in_a_cache_and_the_home_folder_are_reported(machine, monkeypatch):
    monkeypatch.setattr(sys, "prefix", "/home/dev/.cache/uv/archive-v0/abc")
    machine.project = machine.home
    printed = machine.run("init", "--host", "kimi", "--dry-run")
    assert "in a cache" in printed
    assert "This is your home folder" in printed
