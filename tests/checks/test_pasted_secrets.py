import pytest

from tests.support.dialects import DIALECTS
from tests.support.tokens import token

TOKEN = token("jwt")


def paste(sandbox, prompt=f"why is {TOKEN} rejected?"):
    return sandbox.send("UserPromptSubmit", prompt=prompt)


def test_the_user_is_told_once_to_rotate_a_pasted_credential(sandbox):
    answer = paste(sandbox)
    assert "Rotate it" in answer.notice
    assert answer.json.keys() == {"systemMessage"}
    assert paste(sandbox).silent
    assert TOKEN not in answer.notice
    assert not [file for file in sandbox.state.rglob("*") if file.is_file() and TOKEN.encode() in file.read_bytes()]


@pytest.mark.parametrize(
    ("host", "event", "decision"),
    [
        ("claude", "UserPromptSubmit", "block"),
        ("codex", "UserPromptSubmit", "block"),
        ("gemini", "BeforeAgent", "deny"),
    ],
)
def test_a_prompt_can_be_blocked(sandbox, host, event, decision):
    sandbox.configure('[prompts]\nsecrets = "block"\n')
    reply = sandbox.respond(sandbox.payload(event, prompt=f"use {TOKEN}"), host).stdout
    assert f'"decision": "{decision}"' in reply
    assert not [text for text in (TOKEN, "permissionDecision", "this call") if text in reply]
    assert paste(sandbox, "use the token in $API_TOKEN").silent


@pytest.mark.parametrize(
    ("host", "sign"),
    [
        ("cursor", '"continue": false'),
        ("vscode", '"continue": false'),
        ("copilot", '"decision": "block"'),
        ("pi", '"decision": "block"'),
        ("opencode", "cannot block a prompt"),
    ],
)
def test_each_host_blocks_in_its_own_way_or_warns(sandbox, host, sign):
    sandbox.configure('[prompts]\nsecrets = "block"\n')
    reply = DIALECTS[host](sandbox).prompt(f"use {TOKEN}").reply[1]
    assert sign in reply
    assert "holds a credential" in reply
    assert ("Rotate the credential" in reply) == (host in ("copilot", "opencode"))
    assert TOKEN not in reply


def test_a_project_cannot_silently_ignore_what_the_user_blocks(sandbox):
    sandbox.configure('[prompts]\nsecrets = "block"\n')
    sandbox.write({"hookwright.toml": 'ignore = ["secrets"]\n'})
    assert "suppressed 1 finding" in paste(sandbox).notice


def test_the_warning_can_be_switched_off(sandbox):
    sandbox.configure('[prompts]\nsecrets = "off"\n')
    assert paste(sandbox).silent


def test_a_prompt_that_the_host_made_is_not_the_users_paste(sandbox):
    assert paste(sandbox, f"<task-notification>{TOKEN}</task-notification>").silent


@pytest.mark.parametrize(
    ("value", "rest", "decision"),
    [
        (TOKEN, "localhost:8000/me", None),
        (TOKEN, "https://api.shop.example/me", "deny"),
        (TOKEN, "localhost:8000/me https://api.shop.example/me", "deny"),
        (token("jwt", 1), "localhost:8000/me", "deny"),
    ],
)
def test_a_pasted_credential_may_go_to_this_machine_only(sandbox, value, rest, decision):
    paste(sandbox)
    assert sandbox.before("Bash", command=f"curl -H 'Authorization: Bearer {value}' {rest}").decision == decision
