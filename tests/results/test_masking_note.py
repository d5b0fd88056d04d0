import pytest

from hookwright.checks.standards import estimated_tokens
from hookwright.results.masking_note import FULL, SHORT
from tests.support.tokens import token


def note(sandbox):
    return sandbox.after("Bash", token("github-token"), command="./login").context


@pytest.mark.parametrize(
    ("event", "fields", "then"),
    [
        ("PreCompact", {"trigger": "auto"}, FULL),
        ("SessionStart", {"source": "compact"}, FULL),
        ("SessionStart", {"source": "resume"}, SHORT),
    ],
)
def test_the_note_is_given_once_and_again_after_each_compaction(sandbox, event, fields, then):
    assert [note(sandbox), note(sandbox)] == [FULL, SHORT]
    for _ in range(2):
        sandbox.send(event, **fields)
        assert [note(sandbox), note(sandbox)] == [then, SHORT]


def test_a_default_session_costs_under_a_thousand_tokens(sandbox):
    contexts = [
        sandbox.send("SessionStart", source="startup").context,
        sandbox.send("UserPromptSubmit", prompt="Fix the login.").context,
        sandbox.agent_writes("login.py", "attempts = 3\n").context,
        note(sandbox),
        sandbox.send("Stop", stop_hook_active=False).context,
    ]
    assert 0 < sum(map(estimated_tokens, contexts)) < 1000


def test_the_user_hears_of_each_credential_once_and_the_model_each_time(sandbox):
    first, second = token("github-token"), token("npm-token")
    assert "masked 1 credential" in sandbox.after("Bash", first, command="./login").notice
    sandbox.send("SessionStart", source="compact")

    again = sandbox.after("Bash", f"token: {first}", command="./status")
    both = sandbox.after("Bash", f"{first} {second}", command="./status")

    assert (again.notice, again.context, both.context) == ("", FULL, SHORT)
    assert "[hookwright:github-token:" in str(again.json)
    assert both.notice == "Hookwright masked 1 credential in a tool's result (secrets/npm-token)."
