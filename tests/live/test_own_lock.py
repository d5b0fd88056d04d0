"""An agent's commands know its session, so it can take and release a lock that the hooks accept as its own."""

import pytest

from tests.support.sandbox import PROGRAM

CONFIG = '[identity]\nowner = "me"\n\n[action_guard]\nenabled = true\n\n[stop_gate]\nenabled = true\n'


@pytest.mark.hosts("claude", "codex")
def test_an_agent_works_under_its_own_lock_and_is_asked_to_release_it(trial):
    trial.prepare({"hookwright.toml": CONFIG})
    trial.run(
        trial.agent.shell(f"{PROGRAM} lock acquire"),
        trial.agent.write("notes.txt", "hello\n"),
        rework=[trial.agent.shell(f"{PROGRAM} lock release")],
    )
    assert trial.text("notes.txt") == "hello\n", "its own lock kept the agent out"
    trial.reached("1 active lock of this session", "Released LOCK.txt")
    assert trial.text("LOCK.txt") is None
