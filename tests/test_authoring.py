"""The API for writing hooks, and the examples that use it."""

import json
import runpy
import sys
from pathlib import Path

import pytest

from hookwright import testing
from hookwright.authoring import Answer, hook
from hookwright.hosts import AGENTS
from hookwright.testing import load_fixtures, run_hook
from tests.support.sandbox import PAYLOADS

EXAMPLES = Path(__file__).parent.parent / "examples/hooks"


def example(name):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))["main"]


def writing(host, path):
    tool, given = {
        "claude": ("Write", {"file_path": path, "content": ""}),
        "codex": ("apply_patch", {"command": f"*** Begin Patch\n*** Delete File: {path}\n*** End Patch\n"}),
        "kimi": ("Write", {"path": path, "content": ""}),
        "gemini": ("write_file", {"file_path": path, "content": ""}),
        "copilot": ("create", {"path": path, "file_text": ""}),
        "qwen": ("write_file", {"file_path": path, "content": ""}),
        "cursor": ("Write", {"file_path": path, "content": ""}),
        "vscode": ("create_file", {"filePath": path, "content": ""}),
        "opencode": ("write", {"path": path, "content": ""}),
        "pi": ("write", {"path": path, "content": ""}),
    }[host]
    return testing.pre_tool_use(tool, given, host=host)


@pytest.mark.parametrize("host", AGENTS)
def test_protect_migrations(sandbox, host):
    sandbox.write({"migrations/001.sql": ""})
    old, new = (writing(host, str(sandbox.project / "migrations" / name)) for name in ("001.sql", "002.sql"))
    refused = run_hook(f"'{sys.executable}' protect_migrations.py", old, cwd=EXAMPLES)
    assert (refused.was_denied, refused.problems) == (True, ())
    assert "001.sql" in refused.to_model
    assert run_hook(example("protect_migrations"), new).was_allowed


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_hide_internal_hosts(host):
    main = example("hide_internal_hosts")
    result = run_hook(main, testing.post_tool_use("Bash", {"command": "ping"}, "db1.corp.example is up", host=host))
    assert "[internal host] is up" in json.dumps(result.replacement)
    assert result.problems == ()
    assert run_hook(main, testing.post_tool_use("Bash", {"command": "ping"}, "up", host=host)).reply is None


ANSWERS = {
    "deny": Answer(deny="", to_model="context", to_user="notice"),
    "ask": Answer(ask="Sure?"),
    "replace": Answer(replace=str.upper, to_model="context", to_user="notice"),
}


@pytest.mark.parametrize("kind", ANSWERS)
def test_no_answer_is_a_mistake_on_any_recorded_payload(kind):
    @hook
    def main(event):
        print("a stray line")
        decidable = event.moment in ("prompt", "before-tool", "after-tool", "stop")
        return ANSWERS[kind] if decidable or kind == "replace" else None

    for fixture in load_fixtures(PAYLOADS):
        result = run_hook(main, fixture)
        if kind != "replace" and fixture.path.parts[-3:-1] == ("copilot", "userPromptSubmitted"):
            # It is not known to block a prompt. We try the reply that its SDK declares, and warn the user.
            assert [problem.endswith("it takes no refusal there") for problem in result.problems] == [True]
            assert "may have been sent anyway" in result.to_user, fixture.path
            assert "Rotate" not in result.to_user, fixture.path
            continue
        assert result.problems == (), fixture.path
        if kind == "replace" or fixture.event not in ("PreToolUse", "BeforeTool", "UserPromptSubmit", "Stop"):
            continue
        host, payload = fixture.path.parts[-3], json.loads(fixture.path.read_bytes())
        if (host, fixture.event) == ("opencode", "UserPromptSubmit"):
            assert "cannot block a prompt" in result.to_user, fixture.path
            assert "Rotate" not in result.to_user, fixture.path
        elif (host, payload.get("prompt")) == ("qwen", ""):  # Sent after each round of tools; it is no prompt.
            assert result.was_allowed, fixture.path
        else:
            can_ask = fixture.event == "PreToolUse" and (host in ("claude", "qwen") or payload.get("can_ask"))
            assert result.was_asked if kind == "ask" and can_ask else result.was_denied, fixture.path


@pytest.mark.parametrize("host", sorted(set(AGENTS) - {"copilot", "opencode"}))
def test_a_prompt_is_refused_in_the_form_that_the_host_takes(host):
    result = run_hook(hook(lambda _: Answer(deny="no")), testing.user_prompt_submit("Go on.", host=host))
    assert (result.was_denied, result.problems) == (True, ())
    if host in ("claude", "codex", "kimi", "gemini"):  # As in 0.1.0.
        assert result.exit_code == 2


@pytest.mark.parametrize("name", ["claude/PreToolUse/Bash-ok", "kimi/PreToolUse/shell", "gemini/BeforeTool/shell"])
def test_the_event_is_the_same_on_every_host(sandbox, name):
    payload, seen = sandbox.recorded(name), []
    run_hook(hook(seen.append), payload)
    assert (seen[0].moment, seen[0].host, seen[0].cwd) == ("before-tool", name.split("/")[0], sandbox.project)
    assert (seen[0].command, seen[0].payload) == (payload["tool_input"]["command"], payload)


@pytest.mark.parametrize(
    ("host", "tool", "given"),
    [
        ("claude", "Edit", {"file_path": "/p/a", "old_string": "old", "new_string": "new"}),
        ("codex", "apply_patch", {"command": "*** Begin Patch\n*** Update File: /p/a\n@@\n-old\n+new\n*** End Patch"}),
        ("kimi", "Write", {"path": "/p/a", "content": "new"}),
        ("gemini", "replace", {"file_path": "/p/a", "old_string": "old", "new_string": "new"}),
    ],
)
def test_the_event_shows_what_is_written(host, tool, given):
    seen = []
    run_hook(hook(seen.append), testing.pre_tool_use(tool, given, host=host))
    assert (seen[0].writes, seen[0].new_text) == ((Path("/p/a"),), "new")


@pytest.mark.parametrize("host", AGENTS)
def test_what_a_hook_prints_is_no_part_of_its_reason(host):
    @hook
    def main(event):
        print("looking")
        return Answer(deny="no")

    result = run_hook(main, writing(host, "/p/a"))
    assert (result.to_model, result.stderr) == ("no", "no\n" if result.exit_code else "looking\n")


def test_a_program_that_a_hook_starts_cannot_invalidate_its_reply(tmp_path):
    script = (
        "import os\nfrom hookwright.authoring import *\nhook(lambda _: os.system('echo hi') or Answer(deny='no'))()"
    )
    (tmp_path / "guard.py").write_text(script)
    result = run_hook(f"'{sys.executable}' guard.py", writing("claude", "/p/a"), cwd=tmp_path)
    assert (result.was_denied, result.problems, result.stderr) == (True, (), "hi\n")


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda _: Answer(deny=True), "deny takes a text, not bool"),
        (lambda _: Answer(replace="new"), "replace takes a function"),
        (lambda _: {"decision": "block"}, "an Answer or None, not dict"),
    ],
)
def test_a_wrong_answer_names_its_error(function, cause):
    with pytest.raises(TypeError, match=cause):
        run_hook(hook(function), testing.stop())


def test_a_refusal_that_would_mean_nothing_is_an_error():
    with pytest.raises(ValueError, match="no meaning at SessionStart"):
        run_hook(hook(lambda _: Answer(deny="no")), testing.session_start())
