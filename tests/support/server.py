"""A resident server in a runtime folder of its own, and the relays to it."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest

from hookwright import Reply
from hookwright.resident import control
from hookwright.resident.launcher import compiled_relay, python_relay

RELAYS = {"python": python_relay()} | ({"compiled": [compiled_relay()]} if compiled_relay() else {})
FASTEST = list(RELAYS.values())[-1]
FASTEST_RELAY_ONLY = pytest.mark.parametrize("server", list(RELAYS)[-1:], indirect=True)
"""For a test of the server itself."""


def eventually(holds):
    deadline = time.monotonic() + 60
    while not (value := holds()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


class Server:
    def __init__(self, sandbox, relay):
        self.sandbox, self.relay = sandbox, relay
        self.runtime = Path(tempfile.mkdtemp(prefix="hw"))  # A socket's path must be short.
        self.env = {**sandbox.env, "XDG_RUNTIME_DIR": str(self.runtime), "HOOKWRIGHT_SERVER": ""}

    def spawn(self, payload, *arguments, env=None):
        with tempfile.TemporaryFile() as stdin:
            stdin.write(payload if isinstance(payload, bytes) else json.dumps(payload).encode())
            stdin.seek(0)
            pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            command = [*self.relay, *(arguments or ["hook"])]
            return subprocess.Popen(command, cwd=self.sandbox.project, env=self.env | (env or {}), **pipes)

    @staticmethod
    def reply_of(process):
        stdout, stderr = process.communicate(timeout=120)
        return Reply(process.returncode, stdout.decode(), stderr.decode())

    def call(self, payload, *arguments, env=None):
        return self.reply_of(self.spawn(payload, *arguments, env=env))

    @property
    def socket(self):
        return next((str(lock.with_suffix("")) for lock in self.runtime.glob("*/*.lock")), None)

    @property
    def pid(self):
        return self.socket and control.server_pid(self.socket)

    def start(self, *, warm=True):
        """Warming up takes two seconds, and ends by replacing the workers. Only a test that watches them needs it."""
        self.call({})
        eventually(lambda: self.workers)
        if warm:
            control.wait_until_warm(self.socket)
        return self

    @property
    def workers(self):
        return children_of(self.pid)

    def close(self):
        with suppress(ProcessLookupError):
            if pid := self.pid:
                os.killpg(pid, signal.SIGKILL)
        shutil.rmtree(self.runtime)


def parent_of(pid):
    """Return None for a process that has ended."""
    with suppress(OSError):
        state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
        return None if state == "Z" else int(parent)
    return None


def children_of(pid):
    return [int(name) for name in os.listdir("/proc") if pid and name.isdigit() and parent_of(name) == pid]
