"""Failures of a save, pruning, and saving in the server."""

import errno
import json
import os
import random
import sys
import time

import pytest

from hookwright.checkpoints import contents, save
from hookwright.checkpoints.objects import Objects
from hookwright.system.faults import DeadlineExceeded
from tests.support.sandbox import Answer
from tests.support.server import FASTEST, Server, eventually
from tests.support.turns import prompt, run_opaque, tree, turn

DAY = 24 * 3600


def ids(sandbox):
    return [checkpoint["id"] for checkpoint in json.loads(sandbox.invoke("checkpoints", "--json").stdout)]


def test_a_full_disk_is_told_once_blocks_nothing_and_damages_nothing(sandbox, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    sandbox.write({"draft": "first"})
    prompt(sandbox)
    with monkeypatch.context() as patch:
        patch.setattr(Objects, "_import", full)
        first, second, _ = turn(sandbox, "echo second > draft", "echo third > draft")
        assert "No space left" in first.notice
        assert second.silent
        assert "cannot be saved first" in sandbox.invoke("undo", "--yes").stderr

    sandbox.invoke("undo", "--yes")

    assert sandbox.read("draft") == "first"


def test_a_file_that_keeps_changing_is_named_and_is_not_recoverable(sandbox, monkeypatch):
    def read_while_written(path, status):
        with open(path, "ab") as file:
            file.write(b"x")
        return read(path, status)

    read = contents._read
    monkeypatch.setattr(contents, "_read", read_while_written)
    sandbox.write({"busy.db": "x"})

    assert "leave out busy.db, because it keeps changing" in prompt(sandbox).notice
    assert "could not bring" in sandbox.before("Bash", command="rm busy.db").reason


def test_a_save_that_was_cut_short_goes_on_from_there(sandbox, monkeypatch):
    def read_until_cut_short(path, now):
        read.append(path)
        if len(read) == 5:
            raise DeadlineExceeded
        return contents.read_entry(path, now + 10**10)

    read = []
    monkeypatch.setattr(save, "_BATCH_FILES", 2)
    monkeypatch.setattr(save, "read_entry", read_until_cut_short)
    sandbox.write({name: name for name in "abcdef"})
    before = tree(sandbox.project)
    prompt(sandbox)
    prompt(sandbox)

    assert len(read) == 7
    run_opaque(sandbox, "rm ./*")
    sandbox.invoke("undo", "--yes")
    assert tree(sandbox.project) == before


def test_a_state_is_kept_for_keep_days_after_it_was_replaced(sandbox):
    sandbox.write({"draft": "first"})
    turn(sandbox, "echo second > draft")
    for reference in sandbox.state.glob("checkpoints-v1/*/git/refs/checkpoints/*"):
        os.utime(reference, (time.time() - 8 * DAY,) * 2)
    turn(sandbox, "rm draft")

    assert "Removed 1 checkpoint." in sandbox.invoke("checkpoints", "prune").stdout
    assert ids(sandbox) == [2, 3]
    sandbox.invoke("undo", "--yes")
    assert sandbox.read("draft") == "second\n"


def test_the_oldest_checkpoints_go_when_the_stores_pass_max_size(sandbox):
    sandbox.configure("[checkpoints]\nmax_size = '200 KB'")
    for seed in range(7):
        sandbox.write({"data": random.Random(seed).randbytes(50_000)})
        prompt(sandbox)

    assert sum(pack.stat().st_size for pack in sandbox.state.rglob("pack-*")) <= 200 * 1024
    sandbox.invoke("undo", "--yes", "--to", ids(sandbox)[-2], "data")
    assert (sandbox.project / "data").read_bytes() == random.Random(5).randbytes(50_000)


def test_a_state_folder_inside_the_project_is_not_saved_into_itself(sandbox):
    sandbox.env["XDG_STATE_HOME"] = str(sandbox.project / "state")
    sandbox.write({"draft": "draft"})
    for _ in range(2):
        prompt(sandbox)

    assert ids(sandbox) == [1]


def test_a_damaged_index_loses_no_checkpoint(sandbox):
    sandbox.write({"draft": "first"})
    turn(sandbox, "rm draft")
    next(sandbox.state.glob("checkpoints-v1/*/index")).write_bytes(b"\xc1 damaged")

    sandbox.invoke("undo", "--yes")

    assert sandbox.read("draft") == "first"


@pytest.mark.skipif(sys.platform != "linux", reason="watching a server takes /proc")
def test_the_server_saves_without_keeping_the_reply_waiting(sandbox, shared_server):
    server = Server(sandbox, FASTEST)
    server.runtime.rmdir()
    server.env["XDG_RUNTIME_DIR"] = shared_server.env["XDG_RUNTIME_DIR"]
    gate = sandbox.home / "go"
    held_git = f'[ "$1" = fast-import ] && while [ ! -e {gate} ]; do sleep 0.02; done\nPATH=${{PATH#*:}} exec git "$@"'
    sandbox.write({"draft": "draft", "../bin/git": f"#!/bin/sh\n{held_git}\n"})
    (sandbox.home / "bin/git").chmod(0o755)
    server.env["PATH"] = f"{sandbox.home}/bin:{server.env['PATH']}"
    call = sandbox.call("Bash", command="./tidy")

    try:
        assert Answer(server.call(sandbox.payload("UserPromptSubmit", prompt="Tidy up"))).silent
        assert Answer(server.call(sandbox.payload("PreToolUse", **sandbox.call("Bash", command="git status")))).silent
        assert ids(sandbox) == []
    finally:
        gate.touch()
    eventually(lambda: ids(sandbox))
    server.call(sandbox.payload("PreToolUse", **call))
    (sandbox.project / "draft").unlink()
    events = [sandbox.payload("PostToolUse", **call, tool_response={}), sandbox.payload("Stop")]

    assert "no copy of: draft" in "".join(Answer(server.call(event)).notice for event in events)
