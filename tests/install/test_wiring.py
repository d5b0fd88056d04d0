import json
import shlex
import sys
import tomllib

import pytest

from hookwright.hosts import AGENTS, host_named
from hookwright.install import spelling
from hookwright.install.documents import open_document
from hookwright.install.settings_file import our_hooks
from hookwright.model.timing import allowed_seconds
from tests.support.tokens import token

CLAUDE, SHARED_CLAUDE, USERS_CLAUDE = (
    ".claude/settings.local.json",
    ".claude/settings.json",
    "../.claude/settings.json",
)
CODEX, GEMINI, KIMI = ".codex/hooks.json", ".gemini/settings.json", "../.kimi-code/config.toml"
FILES = {"claude": CLAUDE, "codex": CODEX, "kimi": KIMI, "gemini": GEMINI}
MOD = ".claude/skills/hookwright/hooks/register.ts"
ALL = [word for host in AGENTS for word in ("--host", host)]


def settings_with(**commands):
    hooks = {
        event: [{"matcher": "Bash", "hooks": [{"type": "command", "command": c}]}] for event, c in commands.items()
    }
    return json.dumps({"hooks": hooks}, indent=4)


def hooks_in(machine, name, role="hook"):
    path = machine.project / name
    return our_hooks(open_document(path, path.read_bytes()), role) if path.exists() else []


def secret_call(machine):
    call = machine.sandbox.call("Write", file_path="a.py", content=f'KEY = "{token("github-token")}"')
    return machine.sandbox.payload("PreToolUse", **call)


@pytest.mark.parametrize("host", AGENTS)
def test_one_hook_per_event_with_time_to_answer(machine, host):
    machine.run("init", "--host", host)
    events, hooks = host_named(host).EVENTS, hooks_in(machine, FILES[host])
    assert [hook.event for hook in hooks] == list(events)
    for hook in hooks:
        assert hook.handler["timeout"] / (1000 if host == "gemini" else 1) > allowed_seconds(events[hook.event])
        assert ("onFailure" in hook.handler) == (hook.event == "PreToolUse" and host != "kimi")


def test_it_finds_the_installed_agents_and_git(machine):
    (machine.home / ".codex").mkdir()
    (machine.home.parent / "bin/gemini").symlink_to("sh")
    assert "Wired: Codex, Gemini CLI, git." in machine.run("init")
    assert not (machine.project / ".claude").exists()


def test_it_says_so_when_there_is_no_agent(machine):
    assert "No agent was found" in machine.run("init")


@pytest.mark.parametrize("flags", [[], ["--user"], ["--shared"], ["--record"]])
def test_a_second_run_changes_nothing_and_uninstall_undoes_the_first(machine, flags):
    before = machine.snapshot()
    machine.run("init", *ALL, "--host", "git", *flags)
    wired = machine.snapshot()
    assert "Nothing to change" in machine.run("init", *ALL, "--host", "git", *flags)
    assert machine.snapshot() == wired != before
    machine.run("uninstall")
    assert machine.snapshot() == before


def test_a_dry_run_shows_the_diff(machine):
    machine.sandbox.write({GEMINI: '{\n  "a": 1\n}\n'})
    before = machine.snapshot()
    printed = machine.run("init", "--host", "gemini", "--dry-run")
    assert '-  "a": 1\n+  "a": 1,\n+  "hooks": {' in printed
    assert machine.snapshot() == before


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(text, "utf-8") for text in ("", "{ }", '{"hooks": {"AfterAgent": []}}')]
    + [('{\r\n\t// é\r\n\t"a": 1\r\n}', encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "latin-1")],
)
def test_settings_come_back_byte_for_byte(machine, text, encoding):
    machine.sandbox.write({GEMINI: text.encode(encoding)})
    machine.run("init", "--host", "gemini")
    assert (machine.project / GEMINI).read_bytes().startswith(b"{" + b"\r\n" * ("\r" in text))
    assert hooks_in(machine, GEMINI)
    machine.run("uninstall")
    assert (machine.project / GEMINI).read_bytes() == text.encode(encoding)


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


def test_uninstall_keeps_what_changed_since(machine):
    machine.sandbox.write({CLAUDE: settings_with(Stop="make lint")})
    machine.run("init", "--host", "claude")
    machine.edit(CLAUDE, lambda settings: settings.update(model="new"))
    machine.sandbox.write({"hookwright.toml": "debug = true\n"})
    machine.run("uninstall")
    assert machine.json(CLAUDE) == json.loads(settings_with(Stop="make lint")) | {"model": "new"}
    assert machine.sandbox.read("hookwright.toml") == "debug = true\n"


def test_uninstall_needs_no_receipt(machine):
    machine.sandbox.write({KIMI: 'model = "x"\n'})
    machine.run("init", *ALL, "--state-dir", machine.home / "elsewhere")
    machine.run("uninstall")
    assert machine.sandbox.read(KIMI) == 'model = "x"\n'
    assert not any((machine.project / name).exists() for name in (CLAUDE, CODEX, GEMINI, ".claude/skills/hookwright"))


def test_uninstall_can_be_narrowed(machine):
    machine.run("init", *ALL, "--record")
    machine.run("uninstall", "--record")
    machine.run("uninstall", "--host", "codex")
    assert [host for host, name in FILES.items() if hooks_in(machine, name)] == ["claude", "kimi", "gemini"]
    assert not hooks_in(machine, CLAUDE, "record")
    assert machine.seen_by_git() == ["hookwright.toml"]
    machine.run("uninstall", "--project")
    assert [host for host, name in FILES.items() if hooks_in(machine, name)] == ["kimi"]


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


def test_git_sees_no_path_of_this_machine(machine):
    machine.sandbox.commit({GEMINI: "{}\n", ".gitignore": "!.codex/hooks.json\n"})
    machine.run("init", *ALL)
    assert sorted(machine.seen_by_git()) == [CODEX, GEMINI, "hookwright.toml"]
    assert not any(sys.prefix in machine.sandbox.read(name) for name in machine.seen_by_git())
    assert sys.prefix in machine.sandbox.read(CLAUDE)


def test_a_link_into_a_dotfiles_repository_stays_a_link_and_portable(machine):
    machine.sandbox.write({"../dotfiles/claude.json": "{}"})
    dotfiles = machine.home / "dotfiles"
    (dotfiles / "claude.json").chmod(0o600)
    machine.sandbox.git("init", cwd=dotfiles)
    machine.sandbox.git("add", ".", cwd=dotfiles)
    (machine.home / ".claude").mkdir()
    (machine.project / USERS_CLAUDE).symlink_to(dotfiles / "claude.json")
    machine.run("init", "--host", "claude", "--user")
    assert (machine.project / USERS_CLAUDE).is_symlink()
    assert (dotfiles / "claude.json").stat().st_mode & 0o777 == 0o600
    assert all(spelling.is_portable(hook.command) for hook in hooks_in(machine, USERS_CLAUDE))


def test_the_shared_form_guards_with_us_and_only_warns_without(machine):
    machine.run("init", "--host", "claude", "--shared", "--state-dir", machine.home / "state")
    assert MOD in machine.seen_by_git()
    for name in machine.seen_by_git():
        assert sys.prefix not in machine.sandbox.read(name)
        assert str(machine.home) not in machine.sandbox.read(name)
    start, gate = (machine.handler(SHARED_CLAUDE, event) for event in ("SessionStart", "PreToolUse"))
    assert '"deny"' in machine.shell(gate["command"], secret_call(machine)).stdout
    machine.take_off_path()
    assert "not on your PATH" in json.loads(machine.shell(start["command"]).stdout)["systemMessage"]
    unguarded = machine.shell(gate["command"], secret_call(machine))
    assert (unguarded.returncode, unguarded.stdout) == (0, "")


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


def test_entries_of_an_older_installation_are_replaced(machine):
    machine.sandbox.write({CLAUDE: settings_with(Stop="/old/bin/hookwright hook", SessionEnd="hookwright hook")})
    machine.run("init", "--host", "claude")
    assert len(hooks_in(machine, CLAUDE)) == len(host_named("claude").EVENTS)
    assert "/old/" not in machine.sandbox.read(CLAUDE)


@pytest.mark.parametrize(("flag", "file"), [("--user", USERS_CLAUDE), ("--shared", SHARED_CLAUDE)])
def test_a_wider_scope_takes_over_and_is_never_doubled(machine, flag, file):
    for flags in ([], [flag], []):
        machine.run("init", "--host", "claude", *flags)
    assert hooks_in(machine, file)
    assert not (machine.project / CLAUDE).exists()
    assert (MOD in machine.seen_by_git()) == (machine.project / MOD).exists() == (flag == "--shared")


def test_moved_homes_are_followed(machine):
    variables = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "KIMI_CODE_HOME", "GEMINI_CLI_HOME")
    machine.sandbox.env |= {name: str(machine.home / str(number)) for number, name in enumerate(variables)}
    machine.run("init", *ALL, "--user")
    for name in ("0/settings.json", "1/hooks.json", "2/config.toml", "3/.gemini/settings.json"):
        assert hooks_in(machine, f"../{name}")
    assert machine.seen_by_git() == []


def test_predecessors_are_pointed_out_swapped_and_given_back(machine):
    theirs = settings_with(
        PreToolUse="bun /x/hooks/security-gate.ts",
        Stop="python -m workflowhooker hook-run Stop",
        SessionEnd='plugin-kit record --out "$HOME/f"',
        PostToolUse="make lint",
    )
    machine.sandbox.commit({SHARED_CLAUDE: theirs, USERS_CLAUDE: '{"enabledPlugins": {"vcp@vcp": true}}'})
    printed = machine.run("init", "--host", "claude")
    assert "VCP and WorkflowHooker and plugin-kit's recorder" in printed
    assert "claude plugin disable vcp@vcp" in printed
    assert machine.sandbox.read(SHARED_CLAUDE) == theirs
    machine.run("init", "--host", "claude", "--replace")
    assert set(machine.json(SHARED_CLAUDE)["hooks"]) == {"PostToolUse", "SessionEnd"}
    (recorder,) = hooks_in(machine, SHARED_CLAUDE, "record")
    assert 'then hookwright record --out "$HOME/f";' in recorder.command
    assert recorder.entry["matcher"] == "Bash"
    machine.run("uninstall")
    assert machine.sandbox.read(SHARED_CLAUDE) == theirs


def test_predecessors_come_back_into_a_file_that_has_changed(machine):
    theirs = settings_with(Stop="python -m workflowhooker hook-run Stop")
    machine.sandbox.write({CODEX: theirs})
    machine.run("init", "--host", "codex", "--replace")
    machine.edit(CODEX, lambda settings: settings.update(description="new"))
    machine.run("uninstall")
    assert machine.json(CODEX) == json.loads(theirs) | {"description": "new"}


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


def test_the_recorder_follows_the_guard_into_the_shared_form(machine):
    machine.run("init", "--host", "codex", "--record", "--state-dir", machine.home / "it's mine")
    machine.sandbox.write({CODEX: machine.sandbox.read(CODEX).replace(" record ", " record --raw ", 1)})
    machine.run("init", "--host", "codex", "--shared")
    commands = [hook.command.partition("then ")[2] for hook in hooks_in(machine, CODEX, "record")]
    assert commands[:2] == ["hookwright record --raw; fi", "hookwright record; fi"]
    assert CODEX in machine.seen_by_git()


def test_codex_in_a_linked_work_tree_is_wired_through_the_main_clone(machine):
    machine.sandbox.commit()
    machine.sandbox.git("worktree", "add", "../linked")
    machine.run("init", "--host", "codex")
    machine.project = machine.home / "linked"
    assert "lacks a `.codex` folder" in machine.run("doctor", exits=1)
    assert "lacks" not in machine.run("init", "--host", "codex")
    assert [path.name for path in (machine.project / ".codex").iterdir()] == [".gitignore"]
    machine.run("uninstall")
    assert not (machine.project / ".codex").exists()


def test_a_repository_that_git_will_not_read_is_named_as_the_cause(machine):
    machine.sandbox.write({".git/config": "[broken"})
    assert "Does `git status` work here?" in machine.run("init", "--host", "claude", exits=2)
