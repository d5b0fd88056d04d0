"""Calls that arrive together, at a server that is missing, starting or busy."""

import json
import os
import signal
import socket
import time
from pathlib import Path

import pytest

from hookwright.model.verdict import NO_VERDICT
from hookwright.resident import control, server_lock
from hookwright.resident.dispatch import dispatch
from hookwright.resident.relay import MAX_WAIT_SECONDS
from tests.support.sandbox import Answer
from tests.support.server import FASTEST_RELAY_ONLY, RELAYS, eventually, parent_of


@pytest.fixture
def answered_by(sandbox, server):
    """Return the processes that have run git for a call, as pairs of id and session. Checking a write does so."""
    trace = sandbox.home / "trace"
    sandbox.write({"../bin/git": f"#!/bin/sh\necho $PPID $(cut -d' ' -f6 /proc/$PPID/stat) >> {trace}\nexit 1\n"})
    (sandbox.home / "bin/git").chmod(0o755)
    server.env["PATH"] = f"{sandbox.home}/bin:{server.env['PATH']}"
    return lambda: {tuple(map(int, line.split())) for line in trace.read_text().splitlines()}


def engines(answered_by):
    """Count the calls that were answered in-process. A server has a session of its own."""
    return sum(session == os.getsid(0) for _, session in answered_by())


def assert_each_refused_once(sandbox, server, clients):
    assert ["CWE-798" in Answer(server.reply_of(client)).reason for client in clients] == [True] * len(clients)
    assert len((sandbox.state / "decisions.jsonl").read_text().splitlines()) == len(clients)


def is_waiting(client):
    """A relay sleeps only between its tries, and for the socket."""
    return Path(f"/proc/{client.pid}/stat").read_text().rpartition(")")[2].split()[0] == "S"


def test_of_many_first_calls_one_starts_the_server_and_the_others_wait_for_it(sandbox, server, leak, answered_by):
    assert_each_refused_once(sandbox, server, [server.spawn(leak) for _ in range(12)])
    assert engines(answered_by) == 1
    assert {session for _, session in answered_by()} == {os.getsid(0), server.pid}


def test_when_the_starter_dies_a_waiting_call_takes_its_place(sandbox, server, path, leak, answered_by):
    lock = server_lock.acquire(path)
    server_lock.show_life(lock, 60)
    clients = [server.spawn(leak) for _ in range(4)]
    eventually(lambda: all(map(is_waiting, clients)))
    os.close(lock)
    assert_each_refused_once(sandbox, server, clients)
    assert engines(answered_by) == 1


def test_calls_that_queue_at_a_server_which_dies_while_loading_go_to_the_next(sandbox, server, path, leak, answered_by):
    lock = server_lock.acquire(path)
    server_lock.show_life(lock, 60)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path)
        listener.listen()
        clients = [server.spawn(leak) for _ in range(4)]
        eventually(lambda: all(map(is_waiting, clients)))
    os.close(lock)
    assert_each_refused_once(sandbox, server, clients)
    assert engines(answered_by) == 1


@FASTEST_RELAY_ONLY
def test_no_call_waits_for_ever_for_a_server_that_never_gets_ready(server, path, leak):
    listening = path.replace(str(server.runtime), str(elsewhere := server.runtime / "b"))
    elsewhere.mkdir()
    locks = [server_lock.acquire(path), server_lock.acquire(listening)]
    for lock in locks:
        server_lock.show_life(lock, 600)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(listening)
        listener.listen()
        clients = []
        for server.relay in RELAYS.values():
            clients += [server.spawn(leak), server.spawn(leak, env={"XDG_RUNTIME_DIR": str(elsewhere)})]
        assert all("CWE-798" in Answer(server.reply_of(client)).reason for client in clients)
    for lock in locks:
        os.close(lock)


@FASTEST_RELAY_ONLY
def test_calls_do_not_wait_their_longest_for_a_starter_that_was_suspended(server, path):
    lock = server_lock.acquire(path)
    server_lock.show_life(lock, -1)
    started, clients = time.monotonic(), []
    for server.relay in RELAYS.values():
        clients.append(server.spawn({}))
    for client in clients:
        server.reply_of(client)
    os.close(lock)
    assert time.monotonic() - started < MAX_WAIT_SECONDS - 1


def test_with_the_server_disabled_calls_learn_not_to_wait_until_it_is_enabled(sandbox, server, path, leak):
    sandbox.configure("[server]\nenabled = false")
    assert_each_refused_once(sandbox, server, [server.spawn(leak) for _ in range(2)])
    assert not control.is_alive(path)
    assert not server_lock.is_server_expected(path)
    sandbox.configure("")
    server.call({})
    assert server.pid
    assert server_lock.is_server_expected(path)


def test_a_call_with_the_server_off_leaves_nothing_behind(sandbox, server, leak):
    assert_each_refused_once(sandbox, server, [server.spawn(leak, env={"HOOKWRIGHT_SERVER": "off"})])
    assert not list(server.runtime.iterdir())


def test_where_no_socket_can_be_made_calls_are_answered_and_learn_not_to_wait(sandbox, server, path, leak):
    os.close(server_lock.acquire(path))
    os.mkdir(path)
    assert_each_refused_once(sandbox, server, [server.spawn(leak) for _ in range(2)])
    eventually(lambda: not control.is_alive(path))
    assert not server_lock.is_server_expected(path)


def test_a_call_waits_past_its_first_second_for_a_server_that_shows_life(sandbox, server, path, leak, answered_by):
    pid = server.start(warm=False).pid
    os.killpg(pid, signal.SIGSTOP)
    os.utime(f"{path}.lock", (time.time() + 60,) * 2)
    large = {**leak, "padding": "x" * 1_000_000}  # It does not fit the socket's buffer.
    clients = [server.spawn(leak), server.spawn(large)]
    eventually(lambda: all(map(is_waiting, clients)))
    time.sleep(1.2)
    os.killpg(pid, signal.SIGCONT)
    assert_each_refused_once(sandbox, server, clients)
    assert engines(answered_by) == 0


@FASTEST_RELAY_ONLY
def test_slow_scripts_get_a_worker_each_and_hold_up_no_other_call(sandbox, server, leak, answered_by):
    running, gate = sandbox.home / "running", sandbox.home / "gate"
    os.mkfifo(gate)
    script = f'exec < {gate}; echo $PPID >> {running}; read line; echo \'{{"action": "pass"}}\''
    sandbox.configure(f"[[results.transform]]\nmatcher = 'Bash'\ncommand = {json.dumps(script)}\ntimeout = 90")
    result = sandbox.payload("PostToolUse", **sandbox.call("Bash", command="make"), tool_response={"stdout": "done"})
    server.start()
    with open(gate, "r+b", buffering=0):
        slow = [server.spawn(result) for _ in range(12)]
        eventually(lambda: running.exists() and len(running.read_text().split()) == len(slow))
        assert {parent_of(pid) for pid in running.read_text().split()} == {server.pid}
        assert "CWE-798" in Answer(server.call(leak)).reason
        assert engines(answered_by) == 0
    assert all(Answer(server.reply_of(client)).silent for client in slow)
    eventually(lambda: len(server.workers) == 3)  # With the saver.


@pytest.mark.parametrize(("waited", "left"), [(0, 6), (1.5, 6), (5, 3), (3600, 1.5), (-3600, 1.5)])
def test_a_long_wait_comes_off_the_deadline(sandbox, leak, waited, left):
    deadlines = []
    called_at, before = str(int((time.time() - waited) * 1000)), time.monotonic()
    payload = json.dumps(leak).encode()

    def note_deadline(ctx):
        deadlines.append(ctx.workspace.deadline)
        return NO_VERDICT

    dispatch(["hook"], payload, sandbox.env, sandbox.project, note_deadline, called_at=called_at)
    assert deadlines[0] - before == pytest.approx(left, abs=0.4)
