import pytest

from tests.support.tokens import password, token
from tests.support.transcripts import ClaudeSession, check, findings, snapshot

TOKEN = token("github-token")
FORCE_PUSH = "git push --force origin main"
LEAK = f'TOKEN = "{TOKEN}"\n'


@pytest.fixture
def session(sandbox):
    return ClaudeSession(sandbox)


def test_it_writes_nothing_and_runs_no_script(sandbox, session):
    sandbox.configure('debug = true\n[[results.transform]]\ncommand = "touch ran"\n')
    sandbox.commit({"a.txt": "a"})
    spill = sandbox.home / ".claude/projects/project/one/tool-results/out.txt"
    sandbox.write({spill: LEAK, "a.txt": "unsaved"})
    session.add("user", "Go on").run("git reset --hard").run("rm a.txt")
    session.call("Bash", result={"stdout": LEAK, "persistedOutputPath": str(spill)}, command="cat big")
    session.call("mcp__files__read", f"Output has been saved to {spill}.").save()
    before = snapshot(sandbox.home.parent)
    assert len(check(sandbox)["findings"]) == 3
    after = snapshot(sandbox.home.parent)
    assert {path: after[path] for path in before} == before
    assert {path.relative_to(sandbox.state).parts[0] for path in after.keys() - before.keys()} <= {"key-v1", "configs"}


@pytest.mark.parametrize(
    ("command", "depends"),
    [("git reset --hard", True), ("rm -r src", True), ("git push -f", True), (FORCE_PUSH, False), ("rm -rf ~", False)],
)
def test_a_verdict_that_needs_the_working_tree_is_marked(sandbox, session, command, depends):
    session.run(command).save()
    assert [unsure for _, _, unsure in findings(check(sandbox))] == [depends]
    assert ("; 1 only in the worst case" in sandbox.invoke("history", "check").stdout) == depends


def test_what_the_agent_created_it_may_delete(sandbox, session):
    created = {"type": "create", "filePath": str(sandbox.project / "draft.py")}
    session.call("Write", result=created, file_path="draft.py", content="x = 1\n").run("rm draft.py").save()
    assert check(sandbox)["findings"] == []


@pytest.mark.parametrize(
    ("result", "expected"),
    [({"type": "create"}, [False]), ({"originalFile": ""}, [False]), ({"originalFile": LEAK}, []), ({}, [True])],
)
def test_a_write_is_judged_against_the_file_of_that_day(sandbox, session, result, expected):
    sandbox.write({"app.py": LEAK})
    session.call(
        "Write", result={"filePath": str(sandbox.project / "app.py"), **result}, file_path="app.py", content=LEAK
    ).save()
    assert [unsure for _, outcome, unsure in findings(check(sandbox)) if outcome == "denied"] == expected


def test_a_new_env_file_replaces_nothing_and_may_have_been_ignored(sandbox, session):
    sandbox.write({".env": "MADE_SINCE=1\n"})
    created = {"type": "create", "filePath": str(sandbox.project / ".env")}
    session.call("Write", result=created, file_path=".env", content=LEAK).save()
    assert findings(check(sandbox)) == [("secrets/github-token", "denied", True)]


def test_a_script_is_read_as_the_session_wrote_it(sandbox, session):
    sandbox.write({"ship.sh": "echo harmless today\n"})
    session.call("Write", file_path="ship.sh", content=f"{FORCE_PUSH}\n").run("sh ship.sh").save()
    assert [rule for rule, _, _ in findings(check(sandbox))] == ["shell/force-push"]


def test_the_printed_exception_quiets_a_rule_that_fires_repeatedly(sandbox, session):
    session.run(FORCE_PUSH).save()
    assert check(sandbox)["rules"][0]["exception"] == ""
    session.run(FORCE_PUSH).run("ls").run("ls").save()
    (rule,) = check(sandbox)["rules"]
    assert (rule["count"], rule["per_1000_calls"]) == (2, 500)
    sandbox.configure(rule["exception"])
    assert check(sandbox)["findings"] == []


def test_another_config_can_be_tried_and_observe_hides_nothing(sandbox, session):
    session.run(FORCE_PUSH).save()
    sandbox.configure("observe = true")
    sandbox.write({"../other.toml": 'ignore = ["shell/force-push"]'})
    assert len(check(sandbox)["findings"]) == 1
    assert check(sandbox, "--config", "../other.toml")["findings"] == []


def test_sessions_are_selected_by_time_project_and_host(sandbox, session):
    session.run("ls").save()
    ClaudeSession(sandbox, "old", time="2020-01-01T00:00:00Z").run("ls").run("ls").save()
    ClaudeSession(sandbox, "other", cwd=sandbox.home / "project-b").run("ls").run("ls").run("ls").run("ls").save()
    selections = [(), ("--since", "30d"), ("--this-project",), ("--host", "codex")]
    assert [check(sandbox, *selection)["calls"] for selection in selections] == [7, 5, 3, 0]


@pytest.mark.parametrize("output", ["text", "json", "html"])
def test_no_format_shows_a_credential_or_obeys_a_transcript(sandbox, session, output):
    secret = password()
    session.add("user", f"Use {TOKEN}").call("Read", f"DB_PASSWORD={secret}\n", file_path=".env")
    session.run(f"{FORCE_PUSH} # {secret} <script> \x1b[2J").save()
    shown = sandbox.invoke("history", "check", "--format", output).stdout
    assert "shell/force-push" in shown
    assert "secrets/github-token" in shown
    assert not [text for text in (TOKEN, secret, "\x1b", "<script>" if output == "html" else "\0") if text in shown]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "nowhere"], "no such file"),
        (["check", "--since", "lately"], "lately"),
        (["check", "--host", "opencode"], "not supported"),
        (["check", "--config", "none.toml"], "not a file"),
        (["fixtures", "--out", "fx", "--event", "Pre"], "PreToolUse"),
    ],
)
def test_bad_input_names_its_cause(sandbox, arguments, cause):
    done = sandbox.invoke("history", *arguments)
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_fixtures_are_filtered_saved_once_and_replayed_by_run(sandbox, session):
    file = session.add("user", "Go on").run("ls").run("pwd").call("Read", "text", file_path="a.txt").save()
    for saved in (2, 0):
        done = sandbox.invoke("history", "fixtures", "--out", "fx", "--event", "PreToolUse", "--tool", "Bash")
        assert f"Saved {saved} fixtures" in done.stdout
    assert "2 run, 0 failed" in sandbox.invoke("run", "true", "fx").stdout
    refused = sandbox.invoke("run", "true", file)
    assert (refused.returncode, "hookwright history fixtures" in refused.stderr) == (2, True)


def test_init_suggests_a_check_only_if_there_are_transcripts(sandbox, session):
    assert "history check" not in sandbox.invoke("init", "--host", "claude").stdout
    session.run("ls").save()
    assert "history check" in sandbox.invoke("init", "--host", "claude").stdout.splitlines()[-1]


def test_without_transcripts_the_check_does_not_read_as_an_all_clear(sandbox):
    assert sandbox.invoke("history", "check").stdout == "There is no session to replay, so nothing was checked.\n"
