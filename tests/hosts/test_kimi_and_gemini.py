import json

import pytest

from tests.support.dialects import Gemini, Kimi
from tests.support.tokens import token

TOKEN = token("github-token")


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Edit", {"path": "a.py", "old_string": "1", "new_string": f'"{TOKEN}"'}),
        ("Write", {"path": "a.py", "content": TOKEN, "mode": "append"}),
        ("WriteFile", {"path": "b.py", "content": TOKEN}),
        ("StrReplaceFile", {"path": "a.py", "edit": {"old": "1", "new": TOKEN}}),
        ("StrReplaceFile", {"path": "a.py", "edit": [{"old": "1", "new": TOKEN[:9]}, {"old": "\n", "new": TOKEN[9:]}]}),
        ("DeleteFile", {"file_path": "hookwright.toml"}),
        ("MoveFile", {"source": "a.py", "destination": "hookwright.toml"}),
        ("Read", {"path": "conf/.env"}),
        ("Read", {"path": "~/project/conf/.env"}),
        ("Grep", {"pattern": "KEY", "output_mode": "content"}),
        ("Bash", {"command": "head .env", "cwd": "conf"}),
    ],
)
def test_kimi_refuses_through_each_of_its_tools(sandbox, tool, given):
    sandbox.write({"a.py": "x = 1\n", "conf/.env": f"REGION=north\nKEY={TOKEN}\n"})
    assert Kimi(sandbox).send("PreToolUse", tool_name=tool, tool_input=given).reply[0] == 2


@pytest.mark.parametrize("given", [{"pattern": "REGION", "output_mode": "content"}, {"pattern": "KEY"}])
def test_kimi_may_search_where_no_credential_would_be_shown(sandbox, given):
    sandbox.write({".env": f"REGION=north\nKEY={TOKEN}\n"})
    assert Kimi(sandbox).send("PreToolUse", tool_name="Grep", tool_input=given).silent


@pytest.mark.parametrize(("trailer", "opening"), [("", "The tool succeeded."), ("\nExit Code: 3", "The tool failed.")])
def test_a_result_cleaned_for_gemini_says_how_the_tool_ended_and_stays_wrapped(sandbox, trailer, opening):
    result = Gemini(sandbox).shell_result("make", TOKEN + trailer).result
    assert result.startswith(opening)
    assert "<untrusted_context>\nOutput: [hookwright:" in result


def test_gemini_shows_the_user_a_refusal(sandbox):
    payload = sandbox.payload("BeforeTool", tool_name="write_file", tool_input={"file_path": "a.py", "content": TOKEN})
    reply = json.loads(sandbox.respond(payload, host="gemini").stdout)
    assert reply["systemMessage"] == reply["reason"]
