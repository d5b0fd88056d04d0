"""A worker process: handles one hook call at a time."""

from __future__ import annotations

import gc
import os
import resource
import signal
import socket
import sys
import time
from contextlib import suppress
from functools import partial

from hookwright.checks.context import CheckContext
from hookwright.engine import failures
from hookwright.engine.pipeline import run_checks
from hookwright.model.event import EventType
from hookwright.model.limits import MEGABYTE
from hookwright.model.verdict import Verdict
from hookwright.resident.dispatch import dispatch
from hookwright.resident.frames import RelayRequest, read_request
from hookwright.resident.package_watcher import PackageWatcher
from hookwright.resident.relay import REPLY, WAIT, header, peer_of, receive
from hookwright.resident.saver import SaveQueue
from hookwright.resident.scoreboard import Scoreboard
from hookwright.system.faults import Fault
from hookwright.system.options import command_in, is_agent_command

_SECONDS_TO_READ = 5.0
_SECONDS_TO_RECORD = 5.0
_SECONDS_TO_RETIRE = 1.0
_GRACE_SECONDS = 0.4
"""After its deadline, a worker gets this long to give the failure table's answer itself."""
_CLIENT_GRACE_SECONDS = 1.5
_MAX_GROWTH_BYTES = 40 * MEGABYTE
_CALLS_BETWEEN_COLLECTIONS = 200
"""The collector counts objects, and does not see how large the syntax trees behind a few of them are."""
_LOST = Fault("the process that worked on it crashed or ran out of time", "worker lost")


class Worker:
    def __init__(
        self, slot: int, board: Scoreboard, package: PackageWatcher, saves: SaveQueue, wake_supervisor: int
    ) -> None:
        self._slot, self._board, self._package, self._wake_supervisor = slot, board, package, wake_supervisor
        self._saves = saves
        self._stopping = self._busy = False
        self._calls = 0

    def serve(self, listener: socket.socket) -> None:
        signal.signal(signal.SIGTERM, partial(self._stop, listener))
        supervisor, memory_limit = os.getppid(), _peak_memory() + _MAX_GROWTH_BYTES
        # Python keeps the memory that a large document took, so a worker that has grown is replaced.
        while not self._stopping and os.getppid() == supervisor and _peak_memory() < memory_limit:
            with suppress(BlockingIOError, TimeoutError):  # The listener's timeout: check that the supervisor is alive.
                self._handle(listener.accept()[0])

    def _stop(self, listener: socket.socket, *_: object) -> None:
        self._stopping = True
        listener.close()  # Calls that queue for a server which is ending are let go when nobody holds its socket.
        if not self._busy:
            os._exit(0)

    def _handle(self, connection: socket.socket) -> None:
        self._busy = True
        self._board.record_call()
        self._board.busy(self._slot, time.monotonic() + _SECONDS_TO_READ)
        if not self._board.any_idle:
            self._wake()
        with connection, suppress(OSError, ValueError):
            if peer_of(connection)[1] == os.geteuid():
                self._answer(read_request(partial(receive, connection)), connection)
        self._board.record_call()
        self._board.idle(self._slot)
        self._busy = False
        self._calls += 1
        if self._calls % _CALLS_BETWEEN_COLLECTIONS == 0:
            gc.collect()

    def _answer(self, call: RelayRequest, connection: socket.socket) -> None:
        """Without a reply, the client asks again, and in the end answers in-process."""
        if not self._package.is_same_install():
            self._board.idle_limit = 0
            self._wake()
            self._busy = False
            time.sleep(_SECONDS_TO_RETIRE)  # We are ended once the socket is gone, so the client finds a successor.
            return
        if not is_agent_command(call.arguments):
            return
        if command_in(call.arguments) == "record":
            self._announce_deadline(connection, time.monotonic() + _SECONDS_TO_RECORD)
        check_runner = partial(self._run_checks, connection, lost=call.lost)
        exit_code, stdout, stderr = dispatch(
            call.arguments, call.payload, call.env, call.cwd, check_runner, called_at=call.called_at
        )
        connection.sendall(header(REPLY, exit_code, len(stdout), len(stderr)) + stdout + stderr)

    def _run_checks(self, connection: socket.socket, ctx: CheckContext, *, lost: bool) -> Verdict:
        runs_scripts = ctx.event.type is EventType.AFTER_TOOL and bool(ctx.config.results.transform)
        self._announce_deadline(connection, ctx.workspace.deadline, runs_scripts=runs_scripts)
        ctx.save_in_background = self._saves.submit
        server = ctx.config.server
        if self._board.idle_limit:
            self._board.idle_limit = server.idle_minutes * 60 if server.enabled else 0
        return failures.all_checks_failed(_LOST, ctx) if lost else run_checks(ctx)

    def _announce_deadline(self, connection: socket.socket, deadline: float, *, runs_scripts: bool = False) -> None:
        self._board.busy(self._slot, deadline + _GRACE_SECONDS, runs_scripts=runs_scripts)
        try:
            connection.sendall(header(WAIT, int((deadline - time.monotonic() + _CLIENT_GRACE_SECONDS) * 1000), 0, 0))
        except OSError:
            # The client gave up on us and has answered by itself. Going on would change our state twice.
            os._exit(0)

    def _wake(self) -> None:
        with suppress(OSError):
            os.write(self._wake_supervisor, b"\0")


def _peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
