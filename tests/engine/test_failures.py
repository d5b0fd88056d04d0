import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookwright.checks import registry
from hookwright.hosts import HOSTS, claude, codex, gemini, get_host, kimi
from hookwright.model import timing
from hookwright.model.event import EventType
from hookwright.model.limits import MAX_PAYLOAD_BYTES
from hookwright.results import pipeline
from tests.support.dialects import DIALECTS
from tests.support.properties import FEW_EXAMPLES
from tests.support.tokens import token

TOKEN = token("github-token")


def crash(*_):
    raise RuntimeError("text from the input")


def spin(*_):
    while True:
        time.sleep(0.01)


def sabotage(monkeypatch, name, fault):
    real = registry.Check.run
    monkeypatch.setattr(registry.Check, "run", lambda check, s: fault() if check.name == name else real(check, s))


def test_a_fail_closed_check_that_crashes_denies_with_a_fixed_message(sandbox, monkeypatch):
    sabotage(monkeypatch, "content_gate", crash)
    answer = sandbox.before("Bash", command="ls")
    assert answer.decision == "deny"
    assert "from the input" not in answer.reason + sandbox.invoke("log", "--json").stdout


def test_unchecked_content_is_not_stored_even_if_another_check_has_a_finding(sandbox, monkeypatch):
    sabotage(monkeypatch, "content_gate", crash)
    reason = sandbox.before("Write", file_path="hookwright.toml", content="# half of a password").reason
    assert "could not be" in reason
    (refusal,) = (sandbox.state / "refusals").glob("????????.json")
    assert "write hookwright.toml" in refusal.read_text()
    assert "half of a password" not in refusal.read_text()
    assert "self-protection" in sandbox.invoke("log", "--json").stdout


def test_a_fail_closed_check_that_times_out_denies(sandbox, monkeypatch):
    monkeypatch.setitem(timing._DEADLINES, EventType.BEFORE_TOOL, 0.05)
    sabotage(monkeypatch, "restore", spin)
    assert "ran out of time" in sandbox.before("Bash", command="ls").reason


def test_a_fail_open_check_that_crashes_is_only_logged(sandbox, monkeypatch):
    sabotage(monkeypatch, "reminder", crash)
    assert sandbox.send("Stop").silent
    entry = json.loads(sandbox.invoke("log", "--json").stdout)
    assert entry["decision"] == "error"
    assert entry["rules"][0].startswith("failure/reminder RuntimeError at test_failures.py:")


@pytest.mark.parametrize(("mode", "shown"), [("pass", "key [hookwright:"), ("block", "[Hookwright withheld")])
def test_a_stage_that_crashes_follows_fail_mode(sandbox, monkeypatch, mode, shown):
    real = pipeline._stage
    monkeypatch.setattr(pipeline, "_stage", lambda name: crash if name == "documents" else real(name))
    sandbox.configure(f'[results]\nfail_mode = "{mode}"')
    answer = sandbox.after("Bash", f"key {TOKEN}", command="pdftotext a.pdf -")
    assert answer.output["stdout"].startswith(shown)
    assert "documents stage" in answer.notice


def test_the_guard_works_when_no_state_can_be_saved(sandbox):
    sandbox.write({"../.local": "a file in the way"})
    assert "cannot write to" in sandbox.send("SessionStart", source="startup").notice
    assert sandbox.before("Bash", command="ls").silent
    assert "CWE-798" in sandbox.before("Write", file_path="a", content=TOKEN).reason
    assert TOKEN not in sandbox.after("Bash", TOKEN, command="env").output["stdout"]


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        pytest.param(b"[]", "not a JSON object", id="list"),
        pytest.param(b'{"a":' * 300 + b"1" + b"}" * 300, "nested too deeply", id="deep"),
        pytest.param(b"[" * 100_000, "nested too deeply", id="bottomless"),
        pytest.param(None, "larger than 64 MB", id="padded"),
    ],
)
def test_a_payload_past_a_limit_is_refused_with_the_cause(sandbox, payload, cause):
    done = sandbox.cli("hook", "--event", "PreToolUse", stdin=payload or b"{}" + b" " * (MAX_PAYLOAD_BYTES + 9))
    assert '"deny"' in done.stdout
    assert cause in done.stdout


@pytest.mark.parametrize("arguments", [["--bogus"], ["--host"], ["--host", "nobody"], ["--config", "absent.toml"]])
def test_a_bad_flag_neither_exits_2_nor_switches_the_guard_off(sandbox, arguments):
    payload = sandbox.payload("PreToolUse", **sandbox.call("Write", file_path="é.py", content=TOKEN))
    done = sandbox.cli("hook", *arguments, stdin=json.dumps(payload, ensure_ascii=False), env={"LC_ALL": "C"})
    assert done.returncode == 0
    assert "é.py" in json.loads(done.stdout)["hookSpecificOutput"]["permissionDecisionReason"]


def test_an_import_error_does_not_exit_2(sandbox):
    sandbox.write({"../broken/msgspec.py": "raise ImportError"})
    broken = {"PYTHONPATH": str(sandbox.home / "broken")}
    done = sandbox.cli("hook", stdin="{}", env=broken)
    assert (done.returncode, done.stdout) == (1, "")
    assert "Traceback" not in done.stderr
    assert sandbox.cli("record", stdin="{}", env=broken).returncode == 0


KEYS = ["command", "file_path", "path", "content", "old_string", "new_string", "edits", "edit", "url", "text", "file"]
KEYS += ["llmContent", "error", "message", "stdout", "todos", "notebook_path", "new_source", "type", "base64"]
TEXT = st.text(st.characters(codec=None), max_size=20) | st.sampled_from(
    ["", "\0", "\ud800", "a.py", "/", "rm $(", TOKEN]
)
JSON = st.recursive(
    TEXT | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=8,
)
TOOLS = sorted({tool for host in (claude, codex, kimi, gemini) for tool in (*host.FILE_TOOLS, *host.OTHER_TOOLS)})
FIELDS = st.fixed_dictionaries(
    {
        "tool_name": st.sampled_from([*TOOLS, "mcp__a__b"]) | JSON,
        "tool_input": st.dictionaries(st.sampled_from(KEYS), TEXT) | JSON,
    },
    optional=dict.fromkeys(["tool_response", "tool_output", "error", "prompt", "session_id", "source"], JSON),
)


@pytest.mark.parametrize("host", HOSTS)
def test_any_json_gets_a_reply_that_the_host_accepts(sandbox, host):
    agent = DIALECTS[host](sandbox)

    @FEW_EXAMPLES
    @given(st.sampled_from(sorted(get_host(host).EVENTS)), FIELDS)
    def holds(event, fields):
        reply = agent.send(event, **fields).reply
        assert "internal error" not in repr(reply)
        assert TOKEN not in repr(reply)

    holds()
    assert "failure/" not in sandbox.invoke("log", "--json", "-n", "9999").stdout


@pytest.mark.parametrize("host", HOSTS)
def test_any_bytes_get_a_reply_that_the_host_accepts(sandbox, host):
    @FEW_EXAMPLES
    @given(st.binary())
    def holds(data):
        reply = sandbox.respond(data, host)
        assert not DIALECTS[host](sandbox).read("", reply.exit_code, reply.stdout, reply.stderr).denied

    holds()
