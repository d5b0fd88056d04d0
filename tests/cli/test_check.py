"""`check`, and `hook-run` as WorkflowHooker's users call it."""

import json

import pytest

from tests.support.workflow import FOREIGN, GUARD, LOCK_GATE, advising, in_process, own_lock

WORKFLOWHOOKER_TOML = """
[mode]
checks = ["closing_gate", "drift_warning", "scope_guard"]
max_messages_per_session = 3
cooldown_minutes = 5
idle_disable_after = 20
[sources]
order = ["files", "git", "taskplan"]
project_dir = ""
git_dir = ""
[identity]
owner = ""
[action_guard]
enabled = false
[stop_gate]
enabled = false
max_rework_rounds = 1
[checks.drift_warning]
max_touched_dirs = 4
[checks.scope_guard]
max_changed_files = 1
[providers]
order = ["claude", "manual"]
"""


@pytest.fixture
def run(sandbox):
    return in_process(sandbox)


def test_an_existing_config_works_as_it_is(sandbox):
    sandbox.write({"workflowhooker.toml": WORKFLOWHOOKER_TOML, "a": ""})
    done = sandbox.invoke("check")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == [
        "closing_gate: 2 uncommitted files",
        "drift_warning: clean",
        "scope_guard: 2 changed files, above the limit of 1",
    ]


def test_global_options_stand_before_or_after(sandbox, run):
    sandbox.write({"../named.toml": WORKFLOWHOOKER_TOML, "a": ""})
    options = ("--config", "named.toml", "--project-dir", "project", "--state-dir", "state", "--session-id", "s")
    before, after = run(*options, "check", cwd=sandbox.home), run("check", *options, cwd=sandbox.home)
    assert before == after
    assert "1 uncommitted file" in after[1]


def test_check_ignores_and_keeps_the_message_budget(sandbox, run):
    sandbox.configure(advising("closing_gate", max_messages_per_session=1))
    sandbox.write({"a": ""})
    first = run("check", "--session-id", sandbox.session)
    assert sandbox.send("Stop").notice
    assert run("check", "--session-id", sandbox.session) == first == (0, "closing_gate: 1 uncommitted file\n", "")


def test_check_names_the_lock(sandbox, run):
    sandbox.configure(GUARD)
    sandbox.write({"src/LOCK.txt": "OWNER: a\x1b[2Jb\n", "LOCK.docs.txt": own_lock(sandbox), "LOCK.x.txt": bytes(16)})
    assert run("check")[1].splitlines() == [
        "No workflow check is enabled. To enable some, set `checks` under [mode] in hookwright.toml.",
        "LOCK.docs.txt: hard, held by me with another session, no end",
        "src/LOCK.txt: hard, held by a\\x1b[2Jb, no end",
        "LOCK.x.txt: cannot be read",
    ]


@pytest.mark.parametrize(
    ("text", "key"), [('[mode]\nchecks = ["closing"]', "mode.checks"), ("[stop_gate]\nmax_rework_rounds = 2", "rounds")]
)
def test_an_invalid_setting_is_an_error(sandbox, run, text, key):
    sandbox.write({"workflowhooker.toml": text})
    code, _, complaint = run("check")
    assert code == 1
    assert key in complaint


def test_hook_run_gives_plain_advice_without_a_payload(sandbox):
    sandbox.write({"workflowhooker.toml": WORKFLOWHOOKER_TOML})
    state = sandbox.project / "state"
    arguments = ("--state-dir", state, "hook-run", "Stop", "--provider", "claude", "--format", "plain", "--block")
    first, second = (sandbox.hook(*arguments, "--session-id", "s") for _ in range(2))
    assert (first.exit_code, first.stdout) == (0, "Hookwright closing_gate: 1 uncommitted file.\n")
    assert (second.exit_code, second.stdout) == (0, "")
    assert not sandbox.state.exists()


def test_hook_run_blocks_a_stop_once_in_kimis_way(sandbox):
    sandbox.write({"workflowhooker.toml": LOCK_GATE, "LOCK.txt": own_lock(sandbox)})
    payload = json.dumps({"session_id": sandbox.session})
    first, second = (sandbox.cli("hook-run", "Stop", "--provider", "kimi", "--block", stdin=payload) for _ in range(2))
    assert (first.returncode, second.returncode) == (2, 0)
    assert "1 active lock" in first.stderr


def test_hook_run_guards_an_action(sandbox):
    sandbox.write({"workflowhooker.toml": GUARD, "LOCK.txt": FOREIGN})
    payload = json.dumps(sandbox.call("Write", file_path="a", content=""))
    done = sandbox.cli("hook-run", "PreToolUse", "--provider", "claude", stdin=payload)
    assert json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"
