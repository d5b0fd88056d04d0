import json
import os
import signal
import socket
import stat
import time
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookwright.resident import control, relay
from hookwright.resident.frames import read_request
from tests.support.sandbox import Answer
from tests.support.server import FASTEST_RELAY_ONLY, eventually, parent_of
from tests.support.tokens import token

TOKEN = token("github-token")


def refuses(server, leak, **more):
    return "CWE-798" in Answer(server.call(leak, **more)).reason


def recorded(sandbox):
    return [json.loads(line) for line in (sandbox.state / "decisions.jsonl").read_text().splitlines()]


@pytest.fixture
def stalled(sandbox, server):
    """Start a call whose transformer waits on its first run, and return the client and the worker that has it."""
    mark = sandbox.home / "worker"
    script = f'test -e {mark} || {{ echo $PPID $$ > {mark}; sleep 60; }}; echo \'{{"action": "pass"}}\''
    sandbox.configure(f"[[results.transform]]\nmatcher = 'Bash'\ncommand = {json.dumps(script)}\ntimeout = 90")
    server.start(warm=False)
    call = sandbox.call("Bash", command="env")
    client = server.spawn(sandbox.payload("PostToolUse", **call, tool_response={"stdout": TOKEN}))
    worker, script_pid = map(int, eventually(lambda: mark.exists() and mark.read_text().split()))
    yield client, worker
    with suppress(ProcessLookupError):
        os.killpg(script_pid, signal.SIGKILL)


def test_the_first_call_is_answered_and_starts_a_server_that_keeps_nothing_of_the_caller(sandbox, server, leak):
    assert sandbox.invoke("server", "status", env=server.env).returncode == 1
    assert refuses(server, leak, env={"API_KEY": "the caller's"})
    assert f"pid {server.pid}" in sandbox.invoke("server", "status", env=server.env).stdout
    process = Path(f"/proc/{server.pid}")
    assert b"the caller's" not in (process / "environ").read_bytes()
    assert (process / "cwd").readlink() == Path("/")
    assert {(process / f"fd/{number}").readlink() for number in range(3)} == {Path(os.devnull)}
    assert stat.S_IMODE(Path(server.socket).parent.stat().st_mode) == 0o700
    everyone = [server.pid, *eventually(lambda: server.workers)]
    assert "has stopped" in sandbox.cli("server", "stop", env=server.env).stdout
    eventually(lambda: not any(map(parent_of, everyone)))


@FASTEST_RELAY_ONLY
def test_a_changed_config_holds_on_the_very_next_call_and_can_switch_the_server_off(sandbox, server, leak):
    server.start(warm=False)
    sandbox.write({"hookwright.toml": 'ignore = ["CWE-798"]'})
    assert not refuses(server, leak)
    sandbox.write({"hookwright.toml": 'ignore = ["CWE-799"]'})
    sandbox.configure("[server]\nenabled = false")
    assert refuses(server, leak)
    eventually(lambda: not control.is_alive(server.socket))
    assert refuses(server, leak)
    assert server.pid is None


@FASTEST_RELAY_ONLY
def test_server_exits_when_idle(sandbox, server):
    sandbox.configure("[server]\nidle_minutes = 0.005")
    server.call({})
    eventually(lambda: not control.is_alive(server.socket))
    assert not os.path.exists(server.socket)


@FASTEST_RELAY_ONLY
def test_a_slow_call_blocks_no_other_and_a_worker_crash_follows_the_failure_table(server, stalled, leak):
    client, worker = stalled
    assert worker in server.workers
    assert refuses(server, leak)
    os.kill(worker, signal.SIGSEGV)
    assert "crashed" in Answer(server.reply_of(client)).notice
    eventually(lambda: len(set(server.workers) - {worker}) >= 3)  # With the saver.


def test_a_call_whose_server_is_killed_is_answered_in_process_and_recorded_once(sandbox, server, stalled):
    client, _ = stalled
    killed = server.pid
    os.killpg(killed, signal.SIGKILL)
    assert Answer(server.reply_of(client)).output["stdout"].startswith("[hookwright:")
    assert len(recorded(sandbox)) == 1
    assert server.start(warm=False).pid != killed  # Over the stale socket.


@FASTEST_RELAY_ONLY
def test_a_worker_that_passes_its_deadline_is_replaced_and_the_call_refused(sandbox, server, leak):
    sandbox.write({"../bin/git": "#!/bin/sh\nkill -STOP $PPID\n"})  # As if the worker hung in native code.
    (sandbox.home / "bin/git").chmod(0o755)
    answer = Answer(server.start(warm=False).call(leak, env={"PATH": str(sandbox.home / "bin")}))
    assert answer.decision == "deny"
    assert "ran out of time" in answer.reason
    assert refuses(server, leak)


def test_a_stopped_server_loses_no_call_and_does_not_repeat_it_when_it_wakes(sandbox, server, leak):
    pid = server.start(warm=False).pid
    os.killpg(pid, signal.SIGSTOP)
    os.utime(f"{server.socket}.lock", (0, 0))  # As if its last sign of life had run out.
    assert refuses(server, leak)
    os.utime(f"{server.socket}.lock", (time.time() + 60,) * 2)  # So that the next call queues behind the first.
    os.killpg(pid, signal.SIGCONT)
    assert refuses(server, leak)
    control.stop(server.socket)
    assert len(recorded(sandbox)) == 2


@FASTEST_RELAY_ONLY
def test_server_survives_disconnects_and_malformed_requests(server, leak):
    pid = server.start(warm=False).pid
    for data in (
        b"",
        b"GET / HTTP/1.1\r\n\r\n",
        relay.header(relay.CALL, 1, 99, 99),
        relay.header(relay.CALL, 9, 0, 0),
    ):
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(server.socket)
            client.sendall(data)
    assert refuses(server, leak)
    assert server.pid == pid


def test_an_over_long_runtime_folder_falls_back_to_the_next(server, leak):
    env = {"XDG_RUNTIME_DIR": "/" + "long" * 40, "TMPDIR": str(server.runtime)}
    assert refuses(server, leak, env=env)
    assert server.pid


@pytest.mark.parametrize("trouble", ["unwritable", "shared"])
def test_an_unusable_runtime_folder_means_no_server_but_the_same_answer(server, leak, trouble):
    folder = server.runtime / f"hookwright-{os.geteuid()}"
    if trouble == "shared":
        folder.mkdir()
        folder.chmod(0o777)
    else:
        folder.touch()
    assert refuses(server, leak)
    assert server.socket is None


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be two users")
def test_relay_sends_nothing_to_another_users_socket(server, path, leak):
    Path(path).parent.mkdir(0o700, exist_ok=True)
    with socket.socket(socket.AF_UNIX) as impostor:
        impostor.bind(path)
        os.seteuid(65534)
        try:
            impostor.listen()
        finally:
            os.seteuid(0)
        assert refuses(server, leak)
        with impostor.accept()[0] as connection:
            assert connection.recv(1) == b""


@given(st.integers(0, 4), st.binary(max_size=40), st.binary(max_size=10))
def test_any_frame_is_a_call_or_a_value_error(count, words, payload):
    parts = iter([relay.header(relay.CALL, count, len(words), len(payload)), words, payload])
    with suppress(ValueError):
        call = read_request(lambda _: next(parts))
        assert (len(call.arguments), call.payload) == (count, payload)
