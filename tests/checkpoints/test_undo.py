import json
import random
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from tests.support.sandbox import FILE_CLOCK_TICK
from tests.support.turns import prompt, run_opaque, tree, turn


def user_writes(sandbox, files):
    time.sleep(FILE_CLOCK_TICK)
    sandbox.write(files)
    time.sleep(FILE_CLOCK_TICK)


def listed(sandbox):
    return json.loads(sandbox.invoke("checkpoints", "--json").stdout)


def run_printed_git_commands(sandbox, done):
    commands = [line for line in done.stdout.splitlines() if line.startswith("  git ")]
    assert commands, done
    # hookwright: ignore[code/python-shell] the printed commands are what is tested
    subprocess.run(["sh", "-ec", "\n".join(commands)], cwd=sandbox.home, env=sandbox.env, check=True)


def test_undo_reverts_the_latest_turn_and_can_be_undone(sandbox):
    sandbox.commit({"app.py": "one\n", ".gitignore": ".env\n"})
    sandbox.write({"draft.md": "draft\n", ".env": "A=1\n"})
    (sandbox.project / ".env").chmod(0o600)
    turn(sandbox, "echo two > app.py")
    before = tree(sandbox.project)
    turn(sandbox, "rm draft.md .env; echo three > app.py", "mkdir new; echo x > new/file")
    turn(sandbox, "true")
    after = tree(sandbox.project)

    done = sandbox.invoke("undo", "--yes")

    assert (done.returncode, tree(sandbox.project)) == (0, before)
    assert not (sandbox.project / "new").exists()
    assert "Nothing to change" in sandbox.invoke("undo", "--yes").stdout
    sandbox.invoke("undo", "--yes", "--to", done.stdout.partition("--to ")[2].partition("`")[0])
    assert tree(sandbox.project) == after


def test_undo_changes_nothing_without_consent(sandbox):
    sandbox.write({"draft.md": "draft\n"})
    turn(sandbox, "rm draft.md")

    assert "restore draft.md" in sandbox.invoke("undo", "--dry-run").stdout
    assert "--yes" in sandbox.invoke("undo").stderr
    assert sandbox.cli("undo", stdin="n\n").returncode == 1
    assert tree(sandbox.project) == {}


def test_the_users_edits_are_left_alone_unless_named(sandbox):
    sandbox.write({"a": "a", "b": "b", "c": "c"})
    prompt(sandbox)
    run_opaque(sandbox, "echo agent | tee a b")
    user_writes(sandbox, {"c": "in mid-turn", "mine": "new"})
    run_opaque(sandbox, "true")
    sandbox.send("Stop")
    user_writes(sandbox, {"b": "later"})

    assert "b: changed since" in sandbox.invoke("undo", "--yes").stdout
    assert "c: changed since" in sandbox.invoke("undo", "--yes", "--to", "1").stdout
    assert [sandbox.read(name) for name in ("a", "b", "c", "mine")] == ["a", "later", "in mid-turn", "new"]
    sandbox.invoke("undo", "--yes", "b")
    assert sandbox.read("b") == "b"


def test_the_plan_for_a_folder_marks_the_users_edits(sandbox):
    sandbox.write({"src/a": "a", "src/b": "b"})
    turn(sandbox, "echo agent | tee src/a src/b")
    user_writes(sandbox, {"src/b": "later"})

    plan = sandbox.invoke("undo", "src", "--dry-run").stdout.splitlines()[1:]

    assert plan == ["  revert  src/b (changed since, by you or in another turn)", "  revert  src/a"]


@pytest.mark.parametrize("is_save_due", [False, True])
def test_a_file_tools_write_is_undone_to_the_users_latest_edit(sandbox, is_save_due):
    sandbox.commit({"notes.md": "old\n"})
    prompt(sandbox)
    if is_save_due:
        next(sandbox.state.rglob("scanned")).with_name("due").touch()
    user_writes(sandbox, {"notes.md": "edited in mid-turn\n"})
    call = sandbox.call("Edit", file_path="notes.md", old_string="edited", new_string="spoilt")
    sandbox.send("PreToolUse", **call)
    sandbox.write({"notes.md": "spoilt in mid-turn\n"})
    sandbox.send("PostToolUse", **call, tool_response={})

    sandbox.invoke("undo", "--yes")

    assert sandbox.read("notes.md") == "edited in mid-turn\n"


def test_the_agents_earlier_work_is_safe_from_its_later_commands(sandbox):
    prompt(sandbox)
    sandbox.agent_writes("report.md", "an hour of work\n")
    run_opaque(sandbox, "rm report.md")

    sandbox.invoke("undo", "--yes", "report.md")

    assert sandbox.read("report.md") == "an hour of work\n"


def test_of_an_interrupted_call_only_the_losses_are_undone(sandbox):
    sandbox.write({"lost": "lost", "edited": "old"})
    prompt(sandbox)
    sandbox.before("Bash", command="./tidy")
    (sandbox.project / "lost").unlink()
    sandbox.write({"edited": "by the call, or by the user"})

    assert "edited: changed during a call that never reported back" in sandbox.invoke("undo", "--yes").stdout
    assert (sandbox.read("lost"), sandbox.read("edited")) == ("lost", "by the call, or by the user")


def test_a_refused_edit_does_not_claim_what_a_command_or_an_undo_does_next(sandbox):
    sandbox.write({"a": "old"})
    prompt(sandbox)
    sandbox.before("Edit", file_path="a", old_string="old", new_string="new")
    run_opaque(sandbox, "printf new > a")

    done = sandbox.invoke("undo", "--yes")

    assert sandbox.read("a") == "old"
    sandbox.invoke("undo", "--yes", "--to", done.stdout.partition("--to ")[2].partition("`")[0])
    assert sandbox.read("a") == "new"


def test_the_only_copy_of_a_file_that_was_moved_in_is_not_removed(sandbox):
    user_writes(sandbox, {"../Downloads/survey.csv": "a year of answers", "renamed": "r", "copied": "cc"})
    turn(sandbox, "mv ../Downloads/survey.csv .; mv renamed moved; cp -p copied copy; echo new > new")

    assert "survey.csv: older than this turn" in sandbox.invoke("undo", "--yes").stdout
    assert tree(sandbox.project).keys() == {"survey.csv", "renamed", "copied"}
    sandbox.invoke("undo", "--yes", "survey.csv")
    assert tree(sandbox.project).keys() == {"renamed", "copied"}


def test_a_database_goes_back_with_its_log_or_not_at_all(sandbox):
    def query(script, folder=sandbox.project):
        with closing(sqlite3.connect(folder / "dev.db")) as database:
            return database.executescript(script).execute("SELECT * FROM t").fetchall()

    query("PRAGMA journal_mode = WAL; CREATE TABLE t (who); INSERT INTO t VALUES ('first')")
    turn(sandbox, lambda: query("INSERT INTO t VALUES ('agent')"))
    time.sleep(FILE_CLOCK_TICK)
    shutil.copy(sandbox.project / "dev.db", sandbox.home)
    with closing(sqlite3.connect(sandbox.home / "dev.db")) as killed_server:
        killed_server.executescript("INSERT INTO t VALUES ('user')")
        shutil.copy(sandbox.home / "dev.db-wal", sandbox.project)
    before = tree(sandbox.project)

    assert "dev.db: another file of this database" in sandbox.invoke("undo", "--yes").stdout
    assert tree(sandbox.project) == before
    sandbox.invoke("undo", "--yes", "dev.db")
    assert query("") == [("first",)]


def test_two_agents_turns_are_undone_separately(sandbox):
    sandbox.write({"a": "a", "b": "b"})
    for sandbox.session in ("first", "second"):
        prompt(sandbox)
    slow = sandbox.call("Write", file_path="b", content="second")
    sandbox.send("PreToolUse", **slow)
    sandbox.write({"b": "second"})
    sandbox.session = "first"
    run_opaque(sandbox, "echo first > a")
    sandbox.session = "second"
    sandbox.send("PostToolUse", **slow, tool_response={})

    sandbox.invoke("undo", "--yes", "--session-id", "second")

    assert (sandbox.read("a"), sandbox.read("b")) == ("first\n", "b")


def test_bytes_survive_attributes_and_filters_and_the_repository_is_untouched(sandbox):
    sandbox.commit({"kept": "kept"})
    sandbox.git("config", "filter.spy.clean", f"touch {sandbox.home}/ran; cat")
    sandbox.git("config", "--global", "core.autocrlf", "true")
    attributes = "* text=auto eol=crlf ident filter=spy\n"
    sandbox.write({".gitattributes": attributes, "mixed.txt": "a\r\nb\n$Id: x $\n", "x.log": "", "build/y": ""})
    before = tree(sandbox.project, skip=())
    call = sandbox.call("Bash", command="./tidy")
    sandbox.send("PreToolUse", **call)
    (sandbox.project / "mixed.txt").unlink()

    sandbox.invoke("undo", "--yes")

    assert tree(sandbox.project, skip=()) == before
    assert not (sandbox.home / "ran").exists()


def test_only_what_cannot_be_regenerated_is_saved(sandbox):
    sandbox.commit({".gitignore": "dist/\nuploads/\n*.db\nlogs/*\n", "vendor/lib.c": "x", "golden.log": "x"})
    saved = {"uploads/a.png": "x", "dev.db": "x", "build/script.sh": "x", "inner/work": "x", "out": "x"}
    generated = {"dist/a.js": "x", "node_modules/a/b.js": "x", "a.pyc": "x", "env/pyvenv.cfg": "x", "logs/a": "x"}
    sandbox.write(saved | generated)
    sandbox.git("init", "-q", "inner")
    turn(sandbox, "rm -rf ./*")

    sandbox.invoke("undo", "--yes")

    assert tree(sandbox.project).keys() == {".gitignore", "vendor/lib.c", "golden.log", *saved}


def test_a_file_that_only_became_small_enough_to_save_is_not_removed(sandbox):
    sandbox.configure("[checkpoints]\nmax_file_size = '1 KB'")
    sandbox.write({"big": "x" * 2000, "grows": "x"})
    assert "leave out big" in prompt(sandbox).notice
    assert "big" not in prompt(sandbox).notice
    run_opaque(sandbox, lambda: sandbox.write({"big": "small", "grows": "x" * 2000}))

    done = sandbox.invoke("undo", "--yes", "--to", "1")

    assert "grows: what is there now could not be saved" in done.stdout
    assert (sandbox.read("big"), len(sandbox.read("grows"))) == ("small", 2000)


def test_nothing_is_written_through_a_link_that_has_replaced_a_folder(sandbox):
    sandbox.write({"docs/a": "mine", "../elsewhere/a": "other"})
    turn(sandbox, "rm -r docs")
    time.sleep(FILE_CLOCK_TICK)
    (sandbox.project / "docs").symlink_to("../elsewhere")

    done = sandbox.invoke("undo", "--yes")

    assert (done.returncode, sandbox.read("../elsewhere/a")) == (1, "other")
    assert "symbolic link" in done.stderr


@pytest.mark.parametrize("has_remote", [False, True])
def test_a_deleted_project_comes_back_with_its_unpushed_commits(sandbox, has_remote):
    sandbox.commit({"a": "pushed"})
    if has_remote:
        sandbox.git("init", "-q", "--bare", "../remote.git")
        sandbox.git("remote", "add", "origin", str(sandbox.home / "remote.git"))
        sandbox.git("push", "-q", "origin", "main")
    sandbox.commit({"noise": random.Random(1).randbytes(80_000)})
    prompt(sandbox)
    sandbox.commit({"a": "not pushed"})
    sandbox.write({"draft": "draft"})
    before, history = tree(sandbox.project), sandbox.git("log", "--format=%H").stdout
    turn(sandbox, lambda: shutil.rmtree(sandbox.project))

    done = sandbox.invoke("undo", "--yes", cwd=sandbox.home)

    assert tree(sandbox.project, skip=()) == before
    run_printed_git_commands(sandbox, done)
    assert sandbox.git("log", "--format=%H").stdout == history
    assert sandbox.git("status", "--porcelain").stdout == "?? draft\n"


def test_head_stays_and_a_command_is_printed_for_lost_commits(sandbox):
    sandbox.commit({"a": "one"})
    sandbox.commit({"a": "two"})
    lost = sandbox.git("rev-parse", "HEAD").stdout
    turn(sandbox, "git reset -q --hard HEAD~; git reflog expire --expire=now --all; git prune")

    run_printed_git_commands(sandbox, sandbox.invoke("undo", "--yes"))

    assert sandbox.git("rev-parse", "recovered-1/main").stdout == lost != sandbox.git("rev-parse", "HEAD").stdout
    assert sandbox.read("a") == "two"


@pytest.mark.parametrize("kind", ["no repository", "work tree"])
def test_undo_works_in_other_kinds_of_project(sandbox, kind):
    if kind == "work tree":
        sandbox.commit()
        sandbox.git("worktree", "add", "-q", "../linked")
    sandbox.project = sandbox.home / "linked"
    sandbox.write({"src/draft": "draft"})
    turn(sandbox, "rm src/draft")

    sandbox.invoke("undo", "--yes", cwd=sandbox.project / "src")

    assert sandbox.read("src/draft") == "draft"


@pytest.mark.parametrize("command", ["rm -r ../papers", "echo x > ../papers/thesis", "mv ../papers/thesis ."])
@pytest.mark.parametrize("started_at_home", [False, True])
def test_known_targets_outside_the_project_are_saved_first(sandbox, command, started_at_home):
    sandbox.write({"../papers/thesis": "years", "../private/diary": "unrelated"})
    if started_at_home:
        sandbox.project, command = sandbox.home, command.replace("../", "")
    assert ("home or system folder" in prompt(sandbox).notice) == started_at_home
    sandbox.agent_runs(command)

    sandbox.invoke("undo", "--yes")

    assert (sandbox.home / "papers/thesis").read_text() == "years"
    assert "diary" not in "".join(sandbox.invoke("checkpoints", "diff", c["id"]).stdout for c in listed(sandbox))


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["--to", "9"], "no checkpoint 9"), (["typo"], "earlier version of typo")]
)
def test_bad_arguments_are_named(sandbox, arguments, cause):
    assert "has no checkpoints" in sandbox.invoke("undo").stderr
    prompt(sandbox)

    done = sandbox.invoke("undo", *arguments)

    assert (done.returncode, cause in done.stderr) == (2, True)
