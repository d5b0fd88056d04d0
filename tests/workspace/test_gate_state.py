"""At most one round per identity: under contention, under kills, and under any history."""

import itertools
import os
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from hookwright.workspace import gate_state
from hookwright.workspace.gate_state import GateIdentity, Round, claim_round, state_file
from hookwright.workspace.lock_format import Holder
from tests.support.sandbox import Sandbox
from tests.support.workflow import LOCK_GATE, blocks, own_lock

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

IDENTITY = GateIdentity(Holder("me", session="one"), "/project", "folder", "/project")
DAY = 24 * 3600
NO_GIT = '[sources]\norder = ["files"]\n'


def claim(state, identity=IDENTITY):
    return claim_round(state, identity, "evidence", may_grant=True)


def fork(work):
    """Run in a child process, whose exit code is what `work` returns."""
    if child := os.fork():
        return child
    code = 99
    try:
        code = int(work())
    finally:
        os._exit(code)


def exit_code(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def test_32_stops_at_once_give_exactly_one_block(sandbox, monkeypatch):
    sandbox.configure(LOCK_GATE)
    sandbox.write({"LOCK.txt": own_lock(sandbox)})
    sandbox.send("Stop", stop_hook_active=True)  # Loads the code, so that the children reach the state together.
    shutil.rmtree(sandbox.state)
    save = gate_state.write_private  # Slowed, so that without the lock the others would load before it ends.
    monkeypatch.setattr(gate_state, "write_private", lambda *given: time.sleep(0.5) or save(*given))
    monkeypatch.setattr(gate_state, "LOCK_SECONDS", 60)  # On a busy machine the queue is slow.
    gate, opener = os.pipe()

    def stop():
        os.read(gate, 1)
        answer = sandbox.send("Stop")
        return 1 if blocks(answer) else 0 if "still open" in answer.notice else 2

    children = [fork(stop) for _ in range(32)]
    os.write(opener, bytes(32))
    assert Counter(map(exit_code, children)) == {1: 1, 0: 31}
    os.close(gate)
    os.close(opener)


def claim_until_killed(state, step):
    """Die before the given line of the transaction, counting those that write the file."""
    lines = itertools.count()

    def trace(frame, event, _):
        if not frame.f_code.co_filename.endswith(("gate_state.py", "system/files.py")):
            return None
        if event == "line" and next(lines) == step:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace

    sys.settrace(trace)
    return claim(state) is Round.GRANTED


@pytest.mark.parametrize("used_before", [False, True])
def test_a_process_killed_at_any_step_never_yields_a_second_round(tmp_path, used_before):
    claim(tmp_path / "warm")
    after_kills = set()
    for step in itertools.count():
        state = tmp_path / str(step)
        if used_before:
            claim(state)
        code = exit_code(fork(lambda: claim_until_killed(state, step)))  # noqa: B023 - called at once
        after, then = claim(state), claim(state)
        assert then is Round.USED_UNCHANGED
        if code != -signal.SIGKILL:
            break
        after_kills.add(after)
    assert (code, after) == (not used_before, Round.USED_UNCHANGED)
    assert after_kills == {Round.USED_UNCHANGED} | (set() if used_before else {Round.GRANTED})


def test_state_is_pruned_by_age_unless_its_session_still_stops(tmp_path):
    idle, busy, new = (GateIdentity(Holder("me", session=name), "/p", "folder", "/p") for name in "abc")
    claim(tmp_path, idle), claim(tmp_path, busy)
    for path in tmp_path.rglob("*"):
        os.utime(path, (0, time.time() - gate_state.MAX_AGE_SECONDS - DAY))
    assert claim(tmp_path, busy) is Round.USED_UNCHANGED
    claim(tmp_path, new)
    assert [state_file(tmp_path, identity).exists() for identity in (idle, busy, new)] == [False, True, True]


SESSIONS = st.sampled_from(["one", "two", "../one"])
LOCKS = st.sampled_from(["LOCK.txt", "LOCK.team.txt"])
DAMAGE = st.sampled_from(["cut", "flip", "swap", "folder", "delete"])


class Gate(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp()).resolve()
        self.sandbox = Sandbox(self.root)
        self.sandbox.configure(LOCK_GATE + NO_GIT)
        self.offset, self.rounds = 0, Counter()

    def teardown(self):
        shutil.rmtree(self.root)

    def send(self, session, event, **fields):
        self.sandbox.session, now = session, time.time() + self.offset
        with mock.patch("time.time", return_value=now):
            return self.sandbox.send(event, **fields)

    @rule(session=SESSIONS, lock=LOCKS, flagged=st.booleans(), disk_full=st.booleans())
    def stop(self, session, lock, flagged, disk_full):
        self.sandbox.write({lock: own_lock(self.sandbox, session=session)})
        save = mock.Mock(side_effect=OSError) if disk_full else gate_state.write_private
        with mock.patch.object(gate_state, "write_private", save):
            answer = self.send(session, "Stop", stop_hook_active=flagged)
        (self.sandbox.project / lock).unlink()
        assert blocks(answer) == (not (flagged or disk_full or self.rounds[session, lock]))
        assert blocks(answer) or "still open" in answer.notice
        self.rounds[session, lock] += blocks(answer)

    @rule(session=SESSIONS, event=st.sampled_from(["UserPromptSubmit", "SessionStart", "PreCompact"]))
    def other_event(self, session, event):
        assert not blocks(self.send(session, event, prompt="Go on.", source="resume"))

    @rule(days=st.integers(-400, 13))
    def set_the_clock(self, days):
        self.offset = days * DAY

    @rule(damage=DAMAGE, which=st.integers(0, 5), place=st.integers(0, 200))
    def damage_a_file(self, damage, which, place):
        files = sorted(filter(Path.is_file, self.sandbox.state.glob("gate/*/state.json")))
        if not files:
            return
        file = files[which % len(files)]
        data = file.read_bytes()
        file.unlink()
        if damage == "folder":
            file.mkdir()
        elif damage != "delete":
            other = files[0].read_bytes() if files[0].exists() else b"{}"
            file.write_bytes(
                {"cut": data[:place], "flip": data[:place] + b"\xff" + data[place:], "swap": other}[damage]
            )

    @invariant()
    def at_most_one_round_per_identity(self):
        assert max(self.rounds.values(), default=0) <= 1


TestGate = Gate.TestCase
TestGate.settings = settings(max_examples=settings().max_examples // 6, stateful_step_count=25)
