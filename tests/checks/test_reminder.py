import json
import subprocess

import pytest

STASH = "git -c user.name=A -c user.email=a@example.com stash -qu"


@pytest.fixture
def started(sandbox):
    sandbox.commit({"a.txt": "a\n"})
    sandbox.send("SessionStart", source="startup")
    return sandbox


def test_the_user_is_reminded_once_until_the_next_commit(started):
    started.agent_writes("a.txt", "b\n")
    answer = started.send("Stop")
    assert "changed 1 file" in answer.notice
    assert "hookwright scan --changed" in answer.notice
    assert answer.json.keys() == {"systemMessage"}
    assert started.send("Stop").silent
    started.agent_writes("a.txt", "c\n")
    started.agent_writes("b.txt", "c\n")
    assert started.send("Stop").silent
    started.commit()
    started.agent_writes("a.txt", "d\n")
    assert "changed 1 file" in started.send("Stop").notice


def test_a_reminder_that_was_stored_without_its_commit_still_counts(started):
    started.agent_writes("a.txt", "b\n")
    started.send("Stop")
    (journal,) = started.state.rglob("Reminded.jsonl")
    journal.write_text(json.dumps({"files": json.loads(journal.read_text())["files"]}) + "\n")
    assert started.send("Stop").silent


def test_committing_a_part_brings_no_second_reminder(started):
    started.agent_writes("a.txt", "b\n")
    started.agent_writes("b.txt", "b\n")
    assert "changed 2 files" in started.send("Stop").notice
    started.git("commit", "-qam", "Part")
    assert started.send("Stop").silent


def test_a_deletion_by_a_command_counts(started):
    started.agent_runs("rm a.txt")
    assert "changed 1 file" in started.send("Stop").notice


def test_the_users_own_changes_bring_no_reminder(started):
    started.agent_runs("true")
    started.write({"a.txt": "mine\n"})
    assert started.send("Stop").silent


@pytest.mark.parametrize("commands", [[f"{STASH} && git stash pop -q"], [STASH, "git stash pop -q"] * 2])
def test_the_users_files_stay_theirs_through_a_stash_until_the_agent_changes_them(started, commands):
    started.write({"a.txt": "mine\n", "draft.txt": "mine\n", "shared.txt": "mine\n"})
    started.agent_writes("b.txt", "b\n")
    for command in commands:
        started.agent_runs(command)
    started.agent_runs("echo more >> shared.txt")
    assert "changed 2 files" in started.send("Stop").notice


def test_bringing_back_a_stash_of_the_users_is_no_change_of_the_agents(started):
    started.write({"a.txt": "mine\n", "draft.txt": "mine\n"})
    earlier = started.env | {"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"}
    subprocess.run(STASH.split(), cwd=started.project, env=earlier, check=True)
    started.agent_runs("git stash pop -q")
    assert started.send("Stop").silent


def test_committed_work_brings_no_reminder(started):
    started.agent_writes("a.txt", "b\n")
    started.commit()
    assert started.send("Stop").silent


def test_it_can_be_switched_off(started):
    started.configure("[reminder]\nenabled = false\n")
    started.agent_writes("a.txt", "b\n")
    assert started.send("Stop").silent
