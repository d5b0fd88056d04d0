"""What the checkpoints add to the conversation: notices of losses, and fewer questions."""

import pytest

from tests.support.tokens import token
from tests.support.turns import prompt, run_opaque, turn


@pytest.fixture
def project(sandbox):
    sandbox.commit({"app.py": "one\n", "dos.txt": "a\nb\n", ".gitignore": ".env\n"})
    return sandbox


def test_a_loss_is_told_once_with_its_call_and_files(project):
    project.write({"draft.md": "draft\n", ".env": "A=1\n"})

    lost, later, stop = turn(project, "rm draft.md; : > .env", "true")

    assert "`./tidy` removed or emptied 2 files that git has no copy of: .env, draft.md" in lost.notice
    assert "hookwright undo" in lost.notice
    assert "draft.md" in lost.context
    assert "draft.md" not in later.notice + stop.notice


def test_in_a_large_project_without_a_server_a_loss_is_told_at_stop(project, monkeypatch):
    monkeypatch.setattr("hookwright.checks.checkpoints._SMALL_PROJECT_FILES", 1)
    project.write({"draft.md": "draft\n"})

    lost, stop = turn(project, "rm draft.md")

    assert lost.silent
    assert "`./tidy` removed or emptied 1 file" in stop.notice


def test_the_loss_of_a_call_that_never_reported_back_is_told_at_stop(project):
    project.write({"draft.md": "draft\n"})
    prompt(project)
    project.before("Bash", command="./tidy")
    (project.project / "draft.md").unlink()

    assert "did not report back removed or emptied 1 file" in project.send("Stop").notice


def test_no_notice_for_what_is_committed_moved_the_agents_or_confirmed(project):
    project.write({"dos.txt": "a\r\nb\r\n", "moved": "moved", "asked": "asked", "dev.db-wal": "x"})
    prompt(project)
    run_opaque(project, "echo scratch > own")

    assert run_opaque(project, "rm app.py dos.txt own dev.db-wal; mv moved elsewhere").silent
    assert project.agent_runs("rm asked").silent


@pytest.mark.parametrize("command", ["git reset --hard", "git restore ."])
def test_the_agent_may_discard_its_own_saved_work_but_not_the_users(project, command):
    prompt(project)
    project.agent_writes("app.py", "two\n")
    assert project.before("Bash", command=command).silent

    project.configure("[checkpoints]\nenabled = false")
    assert "could not bring" in project.before("Bash", command=command).reason

    project.configure("")
    project.write({"dos.txt": "mine\n"})
    assert "could bring it back" in project.before("Bash", command=command).reason


@pytest.mark.parametrize("by_command", [False, True])
@pytest.mark.parametrize(("user_edits", "decision"), [(False, None), (True, "ask")])
def test_a_commit_in_between_does_not_make_the_agents_edits_the_users(project, by_command, user_edits, decision):
    def edit(text):
        return project.agent_runs(f"sed -i 1s/^/{text}/ app.py") if by_command else project.agent_writes("app.py", text)

    prompt(project)
    edit("two")
    project.agent_runs("git commit -qam Two")
    if user_edits:
        project.write({"app.py": "mine\n"})
    edit("three")

    assert project.before("Bash", command="git restore app.py").decision == decision


@pytest.mark.parametrize(
    ("users_part", "decision"),
    [("none", None), ("an edit", "ask"), ("an earlier commit", "ask"), ("the last commit", "ask")],
)
def test_the_agent_may_delete_a_branch_that_holds_only_its_own_work(project, users_part, decision):
    if users_part == "an edit":
        project.write({"dos.txt": "mine\n"})
    prompt(project)
    project.agent_runs("git switch -qc spike")
    if users_part == "an earlier commit":
        project.git("commit", "--allow-empty", "-m", "Mine", "--date", "1 hour ago")
    project.agent_runs("echo two > app.py; git commit -qam Try")
    if users_part == "the last commit":
        project.commit()
    project.agent_runs("git switch -q main")

    assert project.before("Bash", command="git branch -D spike").decision == decision
    project.configure("checkpoints.enabled = false")
    assert project.before("Bash", command="git branch -D spike").decision == "ask"


SPIKE = "git switch -qc spike; echo two > app.py; git add -Af; git commit -qm Try; git switch -q main"


@pytest.mark.parametrize("agent_edits", [False, True])
def test_a_branch_that_took_what_the_user_wrote_in_mid_turn_is_not_the_agents(project, agent_edits):
    prompt(project)
    project.write({"dos.txt": "mine\n"})
    if agent_edits:
        project.agent_writes("dos.txt", "mine\nmore\n")
    for command in SPIKE.split(";"):
        project.agent_runs(command)

    assert project.before("Bash", command="git branch -D spike").decision == "ask"


@pytest.mark.parametrize("folder", [".", "notes"])
def test_a_branch_with_files_that_the_baseline_does_not_list_is_not_the_agents(project, folder):
    project.write({".git/info/exclude": "notes/\n", "notes/plan.md": "mine\n"})
    if folder == "notes":
        for words in ("init -qb main", "commit -qm Start --allow-empty"):
            project.git("-C", folder, *words.split())
    prompt(project)
    project.agent_runs(f"cd {folder}; {SPIKE}")

    assert project.before("Bash", command=f"git -C {folder} branch -D spike").decision == "ask"


@pytest.mark.parametrize(
    "line",
    [
        "git switch spike; if make; then git commit -am More; fi; git switch main; git branch -D spike",
        "git branch -D spike; git branch -m mine spike; git branch -D spike",
    ],
)
def test_a_call_that_may_change_the_agents_branch_cannot_also_delete_it(project, line):
    prompt(project)
    project.agent_runs(SPIKE)

    assert [project.before("Bash", command=c).decision for c in ("git branch -D spike", line)] == [None, "ask"]


@pytest.mark.parametrize("entry", ["", "1", "stash@{1}"])
def test_the_users_stash_stays_theirs_when_the_agent_brings_it_back(project, entry):
    project.env["GIT_COMMITTER_DATE"] = "2020-01-01T00:00:00Z"
    for name in ("dos.txt", "app.py") if entry else ("dos.txt",):
        project.write({name: "mine\n"})
        project.git("stash")
    prompt(project)
    project.agent_runs(f"git stash pop -q {entry}")

    assert project.before("Bash", command="git restore dos.txt").decision == "ask"


def test_the_agents_stash_stays_its_own_when_it_brings_it_back(project):
    prompt(project)
    project.agent_writes("app.py", "two\n")
    project.agent_runs("git stash -q")
    project.agent_runs("git stash pop -q")

    assert project.before("Bash", command="git restore app.py").decision is None


def test_work_that_waits_in_the_index_stays_the_users(project):
    project.write({"app.py": "mine\n"})
    project.git("add", "app.py")
    prompt(project)
    project.agent_writes("app.py", "one\n")
    project.agent_writes("app.py", "three\n")

    assert project.before("Bash", command="git reset --hard").decision == "ask"


def test_work_that_waited_in_a_stash_stays_the_users(project):
    project.commit({"list.txt": "a\nb\nc\nd\ne\n"})
    prompt(project)
    project.write({"list.txt": "mine\nb\nc\nd\ne\n"})
    project.agent_writes("list.txt", "mine\nB\nc\nd\ne\n")
    project.agent_runs("git stash -q")
    project.agent_writes("list.txt", "a\nb\nc\nd\nE\n")
    project.agent_runs("git add list.txt; git stash pop -q")

    assert project.before("Bash", command="git reset --hard").decision == "ask"


def test_a_yes_to_dropping_one_stash_does_not_cover_work_that_is_stashed_later(project):
    project.write({"app.py": "old\n"})
    project.git("stash")
    project.agent_runs("git stash drop -q")
    project.write({"app.py": "new\n"})
    project.git("stash")

    assert project.before("Bash", command="git stash clear").decision == "ask"


def test_the_agent_may_drop_its_own_stash_but_not_the_users(project):
    project.write({"dos.txt": "mine\n"})
    prompt(project)
    project.agent_runs("git stash -q")
    assert project.before("Bash", command="git stash drop").decision == "ask"
    project.agent_writes("app.py", "two\n")
    project.agent_runs("git stash -q")

    commands = ["git stash drop", "git stash drop 1", "git stash clear", "git stash pop; git stash drop"]
    assert [project.before("Bash", command=c).decision for c in commands] == [None, "ask", "ask", "ask"]

    project.agent_runs("git stash drop -q")
    assert "stash store" in project.invoke("undo", "--dry-run").stdout


@pytest.mark.parametrize("command", ["git push --force origin main", "terraform destroy", "kubectl delete ns shop"])
def test_a_question_about_a_remote_or_a_cloud_says_that_undo_cannot_help(project, command):
    project.configure("gate.recoverable = 'notify'")

    assert "could not bring" in project.before("Bash", command=command).reason


def test_notify_lets_through_only_what_a_checkpoint_fully_holds(project):
    project.configure("gate.recoverable = 'notify'\ncheckpoints.max_file_size = 5000")
    project.write({"draft.md": "draft", "big": "x" * 6000, "../papers/a": "a", "app.py": "staged"})
    project.git("add", "app.py")
    project.write({"app.py": "on disk"})
    prompt(project)

    for command in ("rm draft.md", "rm -r ../papers"):
        answer = project.before("Bash", command=command)
        assert (answer.decision, "hookwright undo" in answer.notice) == (None, True)
    for command in ("rm draft.md big", "rm -rf ./*", "git reset --hard", "rm -rf .git", 'rm -rf "$(./where)"'):
        assert project.before("Bash", command=command).decision, command


def test_a_project_cannot_switch_checkpoints_off_without_trust(project):
    config = "gate.recoverable = 'notify'\n[checkpoints]\nenabled = false\nmax_file_size = 1"
    project.write({"hookwright.toml": config, "draft.md": "draft"})

    assert "could bring it back" in project.before("Bash", command="rm draft.md").reason


@pytest.mark.parametrize("command", ["git branch -D spike", "git stash drop"])
def test_a_question_about_commits_says_whether_undo_helps_and_is_never_waived(project, command):
    project.git("switch", "-c", "spike")
    project.commit({"idea.py": "x = 1\n"})
    project.git("switch", "main")
    project.write({"app.py": "mine\n"})
    project.git("stash")
    project.configure('gate.recoverable = "notify"\n')
    assert "A checkpoint holds the commits" in project.before("Bash", command=command).reason
    assert "may not be able" in project.before("Bash", command=f'cd "$(./where)" && {command}').reason

    project.agent_runs(command)
    assert "Commits were lost too" in project.invoke("undo", "--yes").stdout


def test_the_agent_needs_confirmation_to_undo_or_to_touch_the_store(project):
    store = project.state / "checkpoints-v1"
    asked = [f"cat {store}/a/index", f"git --git-dir={store}/a/git show 1", f"rm -r {store}", "hookwright undo -y"]
    silent = ["hookwright checkpoints", "hookwright undo --dry-run", f"cat {project.state}/decisions.jsonl"]

    assert {project.before("Bash", command=command).decision for command in asked} == {"ask"}
    assert {project.before("Bash", command=command).decision for command in silent} == {None}
    assert project.before("Read", file_path=store / "a/index").decision == "ask"


def test_the_list_names_each_turn_once_and_leaves_out_what_changed_no_file(project):
    turn(project, "echo a > a", "git branch idea", "echo b > b", text="Add two files")

    heading, *rows = project.invoke("checkpoints").stdout.splitlines()

    assert heading == 'claude  "Add two files"'
    assert [row.rpartition("  ")[2] for row in rows] == ["3 files saved", "./tidy: created a", "./tidy: created b"]


def test_the_list_and_the_diff_show_no_credential(project):
    secret = token("github-token")
    turn(project, f"echo TOKEN={secret} > .env", text=f"Store {secret} somewhere")

    listed, patch = project.invoke("checkpoints").stdout, project.invoke("checkpoints", "diff", "2").stdout

    assert 'claude  "Store [github-token] somewhere"' in listed
    assert "./tidy: created .env" in listed
    assert "+TOKEN=[github-token]" in patch
