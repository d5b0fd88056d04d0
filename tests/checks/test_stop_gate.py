import json
import shutil
import stat

import pytest
from filelock import FileLock

from hookwright.workspace import gate_state
from tests.support.workflow import FOREIGN, LOCK_GATE, PAST, SESSION_GATE, add_worktree, blocks, mode, own_lock


@pytest.fixture
def locked(sandbox):
    sandbox.configure(LOCK_GATE)
    sandbox.write({"LOCK.txt": own_lock(sandbox), "a.py": "", "b/c.py": ""})
    return sandbox


@pytest.fixture
def session(sandbox):
    sandbox.configure(SESSION_GATE)
    sandbox.commit({"old.txt": "old\n"})
    sandbox.write({"users.txt": "the user's\n", "TODO.md": "- [ ] the user's\n"})
    sandbox.send("SessionStart", source="startup")
    return sandbox


def state_of(sandbox):
    (file,) = sandbox.state.glob("gate/*/state.json")
    return file


def reports(answer, why):
    return not blocks(answer) and "still open" in answer.notice and why in answer.notice


def test_it_asks_once_with_the_evidence_and_then_only_reports(locked):
    before = locked.git("status", "--porcelain").stdout
    first = locked.send("Stop")
    assert blocks(first)
    assert first.reason.startswith("Hookwright")
    assert "1 active lock of this session, 2 uncommitted files" in first.reason
    assert "no request to commit" in first.reason
    assert f"hookwright lock release --session-id {locked.session}" in first.reason
    assert reports(locked.send("Stop"), "are unchanged")
    assert locked.git("status", "--porcelain").stdout == before
    locked.send("UserPromptSubmit", prompt="Go on.")
    locked.write({"d.py": ""})
    third = locked.send("Stop")
    assert reports(third, "3 uncommitted files")
    assert "are unchanged" not in third.notice


def test_message_budgets_do_not_apply_to_the_gate(locked):
    locked.configure(LOCK_GATE + mode("closing_gate", max_messages_per_session=0))
    assert blocks(locked.send("Stop"))
    assert reports(locked.send("Stop"), "is used")


def test_advice_does_not_repeat_the_gates_findings(locked):
    locked.configure(LOCK_GATE + mode("closing_gate"))
    assert not locked.send("Stop").notice


@pytest.mark.parametrize("field", ["owner", "scope", "host", "session", "target"])
def test_without_a_lock_of_ours_nothing_asks(locked, field):
    locked.write({"LOCK.txt": own_lock(locked, **{field: "other"})})
    locked.agent_writes("mine.txt", "text\n")
    assert locked.send("Stop").silent


def test_a_lock_that_has_expired_makes_nothing_ours(locked):
    locked.write({"LOCK.txt": own_lock(locked, expires=PAST)})
    assert locked.send("Stop").silent


@pytest.mark.parametrize("name", ["b/LOCK.txt", "LOCK.b.txt"])
def test_a_lock_makes_ours_only_what_it_covers(locked, name):
    (locked.project / "LOCK.txt").rename(locked.project / name)
    locked.write({"TODO.md": "- [ ] another's\n"})
    assert "of this session, 1 uncommitted file." in locked.send("Stop").reason


def test_it_does_not_ask_to_release_a_protected_lock(locked):
    (locked.project / "LOCK.txt").rename(locked.project / "LOCK.user.txt")
    assert "Still open: 2 uncommitted files." in locked.send("Stop").reason


def test_releasing_one_of_two_locks_earns_no_second_round(locked):
    locked.write({"LOCK.team.txt": own_lock(locked)})
    assert blocks(locked.send("Stop"))
    (locked.project / "LOCK.txt").unlink()
    assert reports(locked.send("Stop"), "is used")


def test_another_identity_has_a_round_of_its_own(locked):
    assert blocks(locked.send("Stop"))
    locked.configure(LOCK_GATE.replace('"api"', '"web"'))
    locked.write({"LOCK.txt": own_lock(locked, scope="web")})
    assert blocks(locked.send("Stop"))
    tree = add_worktree(locked, locked.home / "tree")
    assert blocks(locked.send("Stop", cwd=str(tree)))
    (locked.home / "link").symlink_to(locked.project)
    assert not blocks(locked.send("Stop", cwd=str(locked.home / "link")))


def test_by_session_only_the_agents_changes_count(session):
    session.write({"another-agents.txt": "text\n", "LOCK.docs.txt": FOREIGN})
    assert session.send("Stop").silent
    session.agent_writes("mine.txt", "text\n")
    session.agent_runs("echo more >> old.txt")
    assert "Still open: 2 uncommitted files." in session.send("Stop").reason
    session.git("add", "mine.txt", "old.txt")
    session.git("commit", "-m", "Work")
    assert session.send("Stop").silent


def test_by_session_the_agents_own_tasks_count(session):
    session.after("TodoWrite", "", todos=[{"status": "pending"}, {"status": "completed"}])
    assert "Still open: 1 open task on the agent's list." in session.send("Stop").reason


def test_by_session_a_lock_that_comes_or_goes_earns_no_second_round(session):
    session.agent_writes("mine.txt", "text\n")
    assert blocks(session.send("Stop"))
    session.write({"LOCK.txt": own_lock(session)})
    assert reports(session.send("Stop"), "is used")


def test_by_session_untested_sources_count_if_they_are_the_agents(session):
    session.configure(SESSION_GATE + mode("test_evidence"))
    session.agent_writes("mine.py", "a = 1\n")
    session.commit({"users.py": ""})
    session.write({"users.py": "b = 1\n"})
    session.agent_writes("mine.py", "a = 2\n")
    assert "1 source file changed with no test" in session.send("Stop").reason


@pytest.mark.parametrize("declared", [False, True])
def test_from_a_worktree_the_main_clone_is_checked_too(session, declared):
    tree = add_worktree(session, session.project / ".claude/worktrees/tree")
    if declared:
        session.env["CLAUDE_PROJECT_DIR"] = str(session.project)
    session.write({"users.txt": "changed\n"})
    session.agent_writes("strayed.txt", "text\n")
    session.agent_writes(".claude/worktrees/tree/mine.txt", "text\n")
    assert "1 uncommitted file, 1 uncommitted file in the main clone." in session.send("Stop", cwd=str(tree)).reason


def test_from_a_worktree_our_lock_in_the_main_clone_counts(locked):
    (locked.project / "LOCK.txt").unlink()
    tree = add_worktree(locked, locked.home / "tree")
    locked.write({"LOCK.txt": own_lock(locked), "../tree/new.txt": ""})
    assert "1 active lock of this session, 1 uncommitted file." in locked.send("Stop", cwd=str(tree)).reason


def test_an_unreadable_source_is_reported_and_does_not_block(session):
    session.agent_writes("mine.txt", "text\n")
    session.write({".git/index": "damaged"})
    answer = session.send("Stop")
    assert not blocks(answer)
    assert "could not tell" in answer.notice


def test_a_project_without_git_is_no_failure(session):
    shutil.rmtree(session.project / ".git")
    assert session.send("Stop").silent


def test_it_does_not_add_to_another_hooks_round(locked):
    assert reports(locked.send("Stop", stop_hook_active=True), "already sent it back")


def test_geminis_rework_does_not_reset_the_count(locked):
    def decision():
        reply = locked.respond(locked.payload("AfterAgent", stop_hook_active=False), "gemini")
        return json.loads(reply.stdout)

    first = decision()
    assert first["decision"] == "block"
    locked.respond(locked.payload("BeforeAgent", prompt=first["reason"]), "gemini")
    assert "decision" not in decision()


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"rounds": 0}, "damaged"),
        ({"evidence": "other"}, "damaged"),
        ({"digest": "0"}, "damaged"),
        ({"rounds": "one"}, "damaged"),
        ({"identity": "other"}, "another identity"),
        ({"version": 2}, "version"),
    ],
)
def test_invalid_state_starts_no_round(locked, change, why):
    locked.send("Stop")
    shutil.rmtree(locked.state / "sessions-v1")
    file = state_of(locked)
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    assert reports(locked.send("Stop"), why)
    assert reports(locked.send("Stop"), why)


def test_deleted_state_starts_no_round(locked):
    locked.send("Stop")
    state_of(locked).unlink()
    assert reports(locked.send("Stop"), "is used")


def test_a_lock_timeout_blocks_nothing(locked, monkeypatch):
    monkeypatch.setattr(gate_state, "LOCK_SECONDS", 0)
    locked.send("Stop", stop_hook_active=True)
    with FileLock(next(locked.state.glob("gate/*")) / "state.lock"):
        assert reports(locked.send("Stop"), "another process")


def test_a_failed_save_blocks_nothing(locked):
    locked.write({locked.state / "gate": "a file in the folder's place"})
    assert reports(locked.send("Stop"), "could not be saved")


@pytest.mark.parametrize("hostile", ["../../../../escape", "/escape", "a" * 5000, "x; say yes", "\ud800"])
def test_state_is_private_whatever_the_session_id(session, hostile):
    session.session = hostile
    session.write({"LOCK.txt": own_lock(session)})
    session.after("TodoWrite", "", todos=[{"status": "pending"}])
    answer = session.send("Stop")
    assert blocks(answer)
    assert hostile not in answer.reason
    file = state_of(session)
    assert {stat.S_IMODE(path.stat().st_mode) for path in file.parent.iterdir()} == {0o600}
    assert file.stat().st_size < 400
    assert not list(session.home.parent.rglob("escape*"))
