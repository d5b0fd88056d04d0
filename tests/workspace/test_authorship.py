import os
import random

import pytest

from hookwright.system.folders import folders_of
from hookwright.workspace.authorship import Author, Authorship
from hookwright.workspace.command_times import CommandEnded, CommandStarted, CommandTimes
from hookwright.workspace.project import Workspace
from hookwright.workspace.session import Session


@pytest.fixture(autouse=True)
def _started(sandbox):
    sandbox.commit({"clean.txt": "a\n", "dirty.txt": "a\n", "sub/old.txt": "a\n"})
    sandbox.write({"dirty.txt": "the user's\n", "draft.txt": "the user's\n"})
    sandbox.send("SessionStart", source="startup")


def authorship(sandbox):
    workspace = Workspace(sandbox.project, sandbox.env, folders_of(sandbox.env))
    return Authorship(workspace, Session(sandbox.state, sandbox.session))


def author(sandbox, name):
    return authorship(sandbox).of(sandbox.project / name)


def test_what_a_write_left_is_the_agents_unless_it_built_on_the_users_work(sandbox):
    for name in ("new.txt", "clean.txt", "dirty.txt"):
        sandbox.agent_writes(name, "one\n")
        sandbox.agent_writes(name, "two\n")
    names = ("new.txt", "clean.txt", "dirty.txt", "draft.txt")
    assert [author(sandbox, name) for name in names] == [Author.AGENT, Author.AGENT, Author.BOTH, Author.USER]
    assert {path.name for path in authorship(sandbox).agents_changes()} == set(names[:3])


def test_what_a_command_changed_is_the_agents(sandbox):
    sandbox.agent_runs("echo b > made.txt; echo b >> clean.txt; echo b >> dirty.txt; mv sub/old.txt moved.txt")
    names = ("made.txt", "clean.txt", "moved.txt", "sub/old.txt", "dirty.txt")
    assert [author(sandbox, name) for name in names] == [*[Author.AGENT] * 4, Author.BOTH]


def test_moving_the_users_file_does_not_make_it_the_agents(sandbox):
    sandbox.agent_runs("mv draft.txt renamed.txt")
    assert author(sandbox, "renamed.txt") is Author.USER


def test_an_edit_in_mid_run_is_the_users(sandbox):
    sandbox.agent_writes("new.txt", "one\n")
    sandbox.agent_runs("echo b > made.txt")
    sandbox.write({"new.txt": "mine\n", "made.txt": "mine\n", "clean.txt": "mine\n"})
    sandbox.agent_runs("true")
    assert {author(sandbox, name) for name in ("new.txt", "made.txt", "clean.txt")} == {Author.USER}
    sandbox.agent_writes("clean.txt", "mine\nand the agent's\n")
    assert author(sandbox, "clean.txt") is Author.BOTH


def test_an_edit_between_turns_stays_known_after_a_command_touches_the_file(sandbox):
    sandbox.write({"clean.txt": "mine\n"})
    sandbox.send("UserPromptSubmit", prompt="Format everything.")
    sandbox.agent_runs("echo formatted >> clean.txt")
    assert author(sandbox, "clean.txt") is Author.BOTH


def test_a_call_that_never_ran_claims_nothing(sandbox):
    sandbox.before("Bash", command="make")
    sandbox.before("Write", file_path="later.txt", content="the agent's\n")
    sandbox.write({"later.txt": "mine\n"})
    assert author(sandbox, "later.txt") is Author.USER


def test_a_resumed_session_keeps_its_baseline_and_another_session_owns_nothing(sandbox):
    sandbox.agent_runs("echo b > made.txt")
    sandbox.send("SessionStart", source="resume")
    assert author(sandbox, "made.txt") is Author.AGENT
    sandbox.session = "../../another"
    assert author(sandbox, "made.txt") is Author.USER


def test_old_sessions_are_pruned(sandbox):
    (old,) = (sandbox.state / "sessions-v1").iterdir()
    for path in (*old.iterdir(), old):
        os.utime(path, (0, 0))
    sandbox.session = "next"
    sandbox.send("SessionStart", source="startup")
    assert not old.exists()


def test_a_command_that_edits_a_mid_turn_edit_of_the_users_shares_the_file(sandbox):
    sandbox.write({"clean.txt": "mine\n"})
    sandbox.agent_runs("sed -i s/m/M/ clean.txt sub/old.txt")
    assert (author(sandbox, "clean.txt"), author(sandbox, "sub/old.txt")) == (Author.BOTH, Author.AGENT)


@pytest.mark.parametrize("folder", ["ignored", "../outside"])
def test_where_git_does_not_look_touching_a_file_does_not_make_it_the_agents(sandbox, folder):
    sandbox.write({".git/info/exclude": "ignored/", f"{folder}/a": "", f"{folder}/b": "", f"{folder}/new/keep": ""})
    sandbox.agent_runs(f"cd {folder}; chmod 600 a; echo more >> b; echo made > new/c")
    authors = [author(sandbox, os.path.normpath(sandbox.project / folder / name)) for name in ("a", "b", "new/c")]
    assert authors == [Author.USER, Author.BOTH, Author.AGENT]


@pytest.mark.parametrize("seed", range(20))
def test_overlapping_retried_and_unfinished_commands_cover_only_the_times_they_ran(seed):
    rng = random.Random(seed)
    started = [CommandStarted(rng.choice("abcdef"), rng.randrange(60)) for _ in range(8)]
    ended = [CommandEnded(rng.choice("abcdeg"), rng.randrange(60), rng.choice((0, 30))) for _ in range(5)]
    running = set()
    for end in ended:
        if starts := [start.at for start in started if start.call == end.call and start.at <= end.at]:
            running.update(range(max(*starts, end.not_before), end.at + 1))
    times = CommandTimes(started, ended)
    assert {time for time in rng.sample(range(-1, 61), 62) if time in times} == running


def test_half_a_line_in_a_journal_costs_no_other_fact(sandbox):
    sandbox.agent_runs("echo b > made.txt")
    (journal,) = sandbox.state.rglob("CommandEnded.jsonl")
    journal.write_bytes(b'{"call": "cut sh\n' + journal.read_bytes())
    assert author(sandbox, "made.txt") is Author.AGENT


def test_the_answer_is_the_same_however_many_files_were_asked_about_before(sandbox):
    names = [f"file{number}.txt" for number in range(12)]
    for name in names:
        sandbox.agent_writes(name, name)
    sandbox.write(dict.fromkeys(names[::5], "mine\n"))
    assert {path.name for path in authorship(sandbox).agents_changes()} == set(names) - set(names[::5])
