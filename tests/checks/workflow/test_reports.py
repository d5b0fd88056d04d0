import json
import os
import shutil

import pytest

from tests.support.workflow import FOREIGN, IDENTITY, PAST, add_worktree, in_process, mode, own_lock

ALL = IDENTITY + mode("closing_gate", "drift_warning", "scope_guard", "test_evidence")


@pytest.fixture
def report(sandbox):
    sandbox.configure(ALL)
    run = in_process(sandbox)

    def one(name, cwd=None):
        code, printed, _ = run("check", "--json", "--session-id", sandbox.session, cwd=cwd)
        assert code == 0
        return next(check for check in json.loads(printed)["checks"] if check["name"] == name)

    return one


def changed_files(report, **where):
    return report("scope_guard", **where)["counts"]["changed_files"]


def test_a_clean_project_is_clean(sandbox, report):
    sandbox.commit({"a.py": "", "TODO.md": "- [x] done\n", "LOCK.txt": f"EXPIRES: {PAST}"})
    names = ("closing_gate", "drift_warning", "scope_guard", "test_evidence")
    assert {report(name)["evidence"] for name in names} == {"clean"}


def test_the_closing_gate_counts_each_source_in_the_configured_order(sandbox, report):
    sandbox.commit({"TODO.md": "- [ ] a\n", "docs/next.md": "- [ ] a\n- [ ] b\n", ".gitignore": "LOCK*.txt\n"})
    sandbox.write({"LOCK.txt": own_lock(sandbox), "docs/LOCK.txt": FOREIGN, "a": ""})
    assert report("closing_gate")["findings"] == [
        "1 active lock of this session",
        "1 active lock that this session does not own",
        "1 uncommitted file",
        "1 open task in the plan",
    ]
    sandbox.configure(ALL + '[sources]\norder = ["taskplan", "git"]\nplan_files = ["docs/next.md", "./docs/next.md"]\n')
    assert report("closing_gate")["findings"] == ["2 open tasks in the plan", "1 uncommitted file"]


def test_sources_can_lie_elsewhere(sandbox, report):
    sandbox.write({"../notes/TODO.md": "- [ ] a\n", "inner/a": "", "b": ""})
    sandbox.configure(ALL + '[sources]\nproject_dir = "~/notes"\ngit_dir = "inner"\n')
    assert report("closing_gate")["findings"] == ["1 uncommitted file", "1 open task in the plan"]
    sandbox.configure(ALL + '[sources]\ngit_dir = ".git"\n')
    assert changed_files(report) == 2
    sandbox.configure(ALL + '[sources]\nproject_dir = "gone"\n')
    assert "sources.project_dir is not a folder" in report("closing_gate")["unknown"]


def test_files_are_counted_before_the_first_commit_and_inside_new_folders(sandbox, report):
    sandbox.write({f"new/{number}.txt": "" for number in range(100)} | {"LOCK.txt": FOREIGN})
    assert report("scope_guard")["findings"] == ["100 changed files, above the limit of 15"]
    assert report("drift_warning")["counts"] == {"touched_dirs": 1}


def test_renames_and_odd_names_count_once(sandbox, report):
    sandbox.commit({"old name": "some text\n", "kept": "other\n"})
    sandbox.git("mv", "old name", "new -> name")
    sandbox.git("rm", "--cached", "kept")
    sandbox.write({"line\nbreak": "", 'quo"te/ü': "", os.fsdecode(b"\xff"): ""})
    assert changed_files(report) == 5
    assert report("drift_warning")["counts"] == {"touched_dirs": 2}


def test_the_limits_fire_only_above(sandbox, report):
    sandbox.write({"a/x/1": "", "a/y/2": "", "b/1": "", "c/1": ""} | {f"{n}.txt": "" for n in range(11)})
    assert [report(name)["evidence"] for name in ("drift_warning", "scope_guard")] == ["clean", "clean"]
    sandbox.write({"d/1": ""})
    assert report("drift_warning")["findings"] == ["uncommitted changes in 5 top-level folders, above the limit of 4"]
    assert report("scope_guard")["findings"] == ["16 changed files, above the limit of 15"]


def test_files_inside_a_submodule_are_counted(sandbox, report):
    sandbox.commit({"a": ""})
    sandbox.git("clone", "-q", ".", "../library")
    sandbox.git("-c", "protocol.file.allow=always", "submodule", "add", "../library")
    sandbox.commit()
    sandbox.write({"library/a": "changed", "library/b": ""})
    assert changed_files(report) == 2


def test_a_worktree_has_its_own_changes(sandbox, report):
    tree = add_worktree(sandbox, sandbox.project / "trees/one")
    sandbox.write({"trees/one/a": "", "trees/one/b": "", "c": ""})
    assert (changed_files(report), changed_files(report, cwd=tree)) == (1, 2)


def test_gits_index_is_left_alone(sandbox, report):
    sandbox.commit({"a": ""})
    os.utime(sandbox.project / "a", (1, 1))
    index = sandbox.project / ".git/index"
    before = index.stat().st_ino
    assert changed_files(report) == 0
    assert index.stat().st_ino == before


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda sandbox: shutil.rmtree(sandbox.project / ".git"), "this is not a git repository"),
        (lambda sandbox: sandbox.env.update(PATH=str(sandbox.home)), "git could not be started"),
        (lambda sandbox: sandbox.write({".git/index": "damaged"}), "git status failed"),
    ],
)
def test_without_git_the_evidence_is_unknown(sandbox, report, spoil, cause):
    spoil(sandbox)
    for name in ("closing_gate", "drift_warning", "scope_guard", "test_evidence"):
        assert (report(name)["evidence"], report(name)["unknown"]) == ("unknown", [cause])
    sandbox.write({"TODO.md": "- [ ] a\n"})
    assert report("closing_gate")["evidence"] == "finding"


@pytest.mark.parametrize("name", ["LOCK.txt", "TODO.md"])
def test_a_file_that_cannot_be_read_is_unknown(sandbox, report, name):
    (sandbox.project / name).mkdir()
    assert report("closing_gate")["evidence"] == "unknown"


@pytest.mark.parametrize("mark", ["CACHEDIR.TAG", "pyvenv.cfg"])
def test_a_generated_folder_is_not_searched_for_locks(sandbox, report, mark):
    sandbox.write({mark: "", "src/LOCK.txt": FOREIGN, f"out/{mark}": "", "out/deep/LOCK.txt": FOREIGN})
    assert report("closing_gate")["counts"]["other_locks"] == 1


def test_a_tree_past_the_limit_is_unknown(sandbox, report, monkeypatch):
    monkeypatch.setattr("hookwright.workspace.tree.MAX_ENTRIES", 0)
    assert report("closing_gate")["evidence"] == "unknown"


@pytest.mark.parametrize(
    ("host", "event", "tool", "key"),
    [
        ("claude", "PostToolUse", "TodoWrite", "todos"),
        ("codex", "PostToolUse", "update_plan", "plan"),
        ("kimi", "PostToolUse", "TodoList", "todos"),
        ("gemini", "AfterTool", "write_todos", "todos"),
    ],
)
def test_the_agents_own_list_is_followed(sandbox, report, host, event, tool, key):
    for statuses, count in [(["pending"] * 2, 2), (["completed"], 0), (["pending"] * 2, 2)]:
        given = {key: [{"status": status} for status in statuses]}
        sandbox.respond(sandbox.payload(event, tool_name=tool, tool_input=given), host)
        assert report("closing_gate")["counts"]["open_agent_tasks"] == count


def test_single_tasks_are_followed_and_a_retried_call_counts_once(sandbox, report):
    for number in "122":
        sandbox.send("PostToolUse", **sandbox.call("TaskCreate"), tool_response={"task": {"id": number}})
    sandbox.after("TaskUpdate", "", taskId="1", status="completed")
    sandbox.send("PostToolUseFailure", **sandbox.call("TaskUpdate", taskId="2", status="completed"), error="No.")
    assert report("closing_gate")["counts"]["open_agent_tasks"] == 1


def untested(report):
    return report("test_evidence")["counts"]["untested_files"]


def test_sources_changed_after_the_last_pass_are_untested(sandbox, report):
    sandbox.commit({"a.py": "", "b.py": "b = 1\n", "c.py": "c = 1\n"})
    sandbox.write({"a.py": "a = 1\n"})
    (sandbox.project / "c.py").unlink()
    assert untested(report) == 2
    sandbox.after("Bash", "", command="pytest")
    sandbox.write({"README.md": "", "a.py": "a = 1\n"})
    assert untested(report) == 0
    sandbox.commit()
    assert untested(report) == 0
    sandbox.commit({"a.py": "a = 2\n"})
    (sandbox.project / "b.py").unlink()
    assert report("test_evidence")["findings"] == ["2 source files changed with no test command seen to pass since"]


def test_what_the_user_left_needs_no_test_but_a_first_commit_does(sandbox, report):
    sandbox.write({"users.py": ""})
    assert sandbox.send("UserPromptSubmit", prompt="Start.").context.count("test_evidence") == 0
    sandbox.commit({"new.py": ""})
    assert untested(report) == 1


def test_a_failure_stands_until_the_next_run(sandbox, report):
    sandbox.send("PostToolUseFailure", **sandbox.call("Bash", command="npm test"), error="Exit code 1")
    sandbox.after("Bash", "", command="ls")
    assert report("test_evidence")["findings"] == ["the last test command failed"]
    sandbox.after("Bash", "", command="npm test")
    assert report("test_evidence")["evidence"] == "clean"


def test_a_hidden_status_is_no_pass(sandbox, report):
    sandbox.write({"a.py": ""})
    sandbox.after("Bash", "", command="pytest | tail")
    assert "exit status was hidden" in report("test_evidence")["findings"][0]


def test_a_failure_with_a_hidden_status_after_it_is_not_clean(sandbox, report):
    sandbox.send("PostToolUseFailure", **sandbox.call("Bash", command="pytest"), error="Exit code 1")
    sandbox.after("Bash", "", command="pytest || true")
    assert report("test_evidence")["evidence"] == "unknown"


def test_without_an_exit_code_the_evidence_is_unknown(sandbox, report):
    sandbox.write({"a.py": ""})
    call = sandbox.call("Bash", command="pytest")
    sandbox.respond(sandbox.payload("PostToolUse", **call, tool_response="3 passed"), "codex")
    assert report("test_evidence")["evidence"] == "unknown"


def test_a_script_that_runs_tests_counts(sandbox, report):
    sandbox.write({"a.js": "", "package.json": '{"scripts": {"ci": "eslint . && jest"}}'})
    sandbox.after("Bash", "", command="npm run ci")
    assert untested(report) == 0
