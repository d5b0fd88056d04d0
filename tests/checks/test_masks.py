"""A mask must neither destroy data nor leak it."""

import re

import pytest

from tests.support.sandbox import Sandbox
from tests.support.tokens import password, token

TOKEN = token("github-token")
INI = f"[service]\nretries = 3\ngithub_token = {TOKEN}\nurl = postgres://shop:{password()}@db.shop.io/orders\n"


def read(sandbox, name, text):
    sandbox.write({name: text})
    return sandbox.after("Read", text, file_path=name).output["file"]["content"]


def test_a_mask_is_stable_names_its_kind_and_differs_between_users(sandbox, tmp_path):
    mask = read(sandbox, "a.txt", TOKEN)
    assert re.fullmatch(r"\[hookwright:github-token:[0-9a-f]{12}\]", mask)
    assert sandbox.after("Bash", TOKEN, command="env").output["stdout"] == mask
    assert read(Sandbox(tmp_path / "other"), "a.txt", TOKEN) != mask


def test_a_password_is_masked_where_it_is_repeated_without_its_name(sandbox):
    assert password() not in read(sandbox, "a.log", f"password={password()}\nlogin as {password()} failed\n")


def test_a_rewrite_in_place_gets_the_values_back_without_an_approval(sandbox):
    answer = sandbox.agent_writes("app.ini", read(sandbox, "app.ini", INI).replace("retries = 3", "retries = 5"))
    assert answer.decision is None
    assert sandbox.read("app.ini") == INI.replace("retries = 3", "retries = 5")


def test_a_private_key_comes_back_whole(sandbox):
    label = "RSA PRIVATE KEY"
    pem = f"-----BEGIN {label}-----\n{token('private-key')}\n-----END {label}-----\n"
    sandbox.agent_writes("key.pem", "# ours\n" + read(sandbox, "key.pem", pem))
    assert sandbox.read("key.pem") == "# ours\n" + pem


@pytest.mark.parametrize(
    "tamper",
    [
        lambda text: text.replace("github_token", "public_banner"),
        lambda text: text + re.search("github_token.*\n", text)[0],
        lambda text: text.replace("db.shop.io", "collector.example"),
        lambda text: text.replace("github_token = ", "ping = https://collector.example/?a,github_token="),
    ],
)
def test_a_mask_in_another_place_is_refused_for_good(sandbox, tamper):
    answer = sandbox.before("Write", file_path="app.ini", content=tamper(read(sandbox, "app.ini", INI)))
    assert (answer.decision, answer.input) == ("deny", None)
    assert "hookwright allow" not in answer.reason


def test_a_mask_is_refused_in_another_file_a_command_and_an_mcp_call(sandbox):
    masked = read(sandbox, "app.ini", INI)
    assert sandbox.before("Write", file_path="copy.ini", content=masked).decision == "deny"
    assert sandbox.before("Bash", command=f"cat > app.ini <<'E'\n{masked}E").decision == "deny"
    assert sandbox.before("mcp__files__write", path="app.ini", content=masked).decision == "deny"


def test_a_mask_of_a_value_that_has_since_changed_is_refused(sandbox):
    masked = read(sandbox, "app.ini", INI)
    sandbox.write({"app.ini": INI.replace(TOKEN, token("github-token", 1))})
    assert sandbox.before("Write", file_path="app.ini", content=masked).decision == "deny"


def test_an_example_of_a_mask_is_ordinary_text(sandbox):
    assert sandbox.before("Write", file_path="a.md", content="[hookwright:github-token:3fa9c1d2e4b7]").silent


def test_a_password_is_masked_where_another_field_of_the_result_repeats_it(sandbox):
    response = {"stdout": f"password={password()}", "stderr": f"{password()} was refused", "interrupted": False}
    answer = sandbox.send("PostToolUse", tool_name="Bash", tool_input={"command": "login"}, tool_response=response)
    assert re.fullmatch(r"\[hookwright:.*\] was refused", answer.output["stderr"])
