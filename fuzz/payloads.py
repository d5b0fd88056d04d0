"""Fuzzes the engine with the payloads of the JavaScript bridge, and with the arguments of MCP tools. Nothing is run.

uv pip install atheris
python -m fuzz.payloads -max_total_time=120
"""

import json
import sys

import atheris

with atheris.instrument_imports(include=["hookwright.hosts", "hookwright.analysis"]):
    from hookwright.analysis import mcp  # noqa: F401 - imported lazily later, and so not instrumented
    from hookwright.hosts import get_host

    BRIDGED = [host for host in ("opencode", "pi") if get_host(host)]

from fuzz.mutation import mutated, raise_crashes, scratch_home
from tests.support.sandbox import PAYLOADS

WORDS = [*" \n\0;'\"{}[]:@*", "a", "a/b", "https://", "a.example", "drop table ", "rm -r ", '{"path":', ";base64,"]
WORDS += ["path", "command", "args", "sql", "url", "arguments", "tool", "cwd", "resource", "data", "text", "edits"]
MCP_CALLS = {
    "db__execute_sql": {"sql": "drop table a", "database": "a", "params": [1]},
    "shell__run_command": {"command": "rm", "args": ["-r", "a"], "cwd": "a"},
    "filesystem__write_file": {"path": "a/b", "content": "a"},
    "filesystem__edit_file": {"path": "a/b", "edits": [{"oldText": "a", "newText": "b"}]},
    "filesystem__move_file": {"source": "a/b", "destination": "a/c"},
    "github__push_files": {"owner": "a", "repo": "b", "files": [{"path": "a.py", "content": "a"}]},
    "web__http_request": {"url": "https://a.example", "method": "POST", "body": {"to": ["a@a.example"]}},
    "gateway__call_tool": {"name": "delete_file", "arguments": '{"path": "a/b"}'},
}


def answer_bridge(given):
    host, payload = given.PickValueInList(recorded)
    reply = sandbox.respond(mutated(given, payload, WORDS), host)
    assert isinstance(json.loads(reply.stdout or "{}"), dict)


def answer_mcp_call(given):
    tool = given.PickValueInList(list(MCP_CALLS))
    sandbox.send("PreToolUse", tool_name=f"mcp__{tool}", tool_input=mutated(given, MCP_CALLS[tool], WORDS))


def one_input(data):
    given = atheris.FuzzedDataProvider(data)
    given.PickValueInList([answer_bridge, answer_mcp_call])(given)


if __name__ == "__main__":
    with scratch_home() as sandbox, raise_crashes():
        sandbox.configure("checkpoints.enabled = false")
        sandbox.commit({"a/b": "a"})
        recorded = [
            (host, sandbox.recorded(file.relative_to(PAYLOADS).with_suffix("")))
            for host in BRIDGED
            for file in sorted((PAYLOADS / host).rglob("*.json"))
        ]
        atheris.Setup([*sys.argv, "-len_control=0", "-max_len=256"], one_input)
        atheris.Fuzz()
