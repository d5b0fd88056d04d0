"""A call may name something that cannot be read to its end."""

import json
import os
import resource
import subprocess
import sys

import pytest

from tests.support.sandbox import response_of

MEMORY_CAP = 1024**3
COMMANDS = ["bash F", "python F", "echo a >> F", "rm -r F", "cp F b.py", "pdftotext F -", "git apply F", "cat F | sh"]
ANSWER_ALL = "import hookwright, json, sys; [print(hookwright.respond(p).stdout) for p in json.load(sys.stdin)]"


def huge(path):
    with path.open("wb") as file:
        file.truncate(4 * MEMORY_CAP)


KINDS = {
    "fifo": os.mkfifo,
    "device": lambda path: path.symlink_to("/dev/zero"),
    "loop": lambda path: path.symlink_to(path.name),
    "endless": lambda path: path.symlink_to("/proc/self/pagemap"),
    "huge": huge,
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a memory cap that holds")
@pytest.mark.parametrize("kind", KINDS)
def test_it_neither_hangs_nor_crashes_a_check_under_a_memory_cap(sandbox, kind):
    KINDS[kind](sandbox.project / "odd.py")
    calls = [
        sandbox.call("Write", file_path="odd.py", content="a"),
        sandbox.call("Edit", file_path="odd.py", old_string="a", new_string="b"),
        sandbox.call("Read", file_path="odd.py"),
        *(sandbox.call("Bash", command=command.replace("F", "odd.py")) for command in COMMANDS),
    ]
    payloads = [sandbox.payload("SessionStart")]
    for call in calls:
        payloads.append(sandbox.payload("PreToolUse", **call))
        payloads.append(sandbox.payload("PostToolUse", **call, tool_response=response_of(call, "done")))
    subprocess.run(
        [sys.executable, "-c", ANSWER_ALL],
        input=json.dumps([*payloads, sandbox.payload("Stop")]).encode(),
        env=sandbox.env,
        capture_output=True,
        check=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
    )
    log = (sandbox.state / "decisions.jsonl").read_text()
    assert "Error at " not in log
    assert "out of time" not in log
