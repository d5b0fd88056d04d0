"""The resident server: owns the socket, warms up, keeps the workers and the saver, and exits when idle."""

from __future__ import annotations

import gc
import os
import select
import signal
import socket
import struct
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from hookwright.resident import server_lock
from hookwright.resident.control import warm_up_folder
from hookwright.resident.package_watcher import PackageWatcher
from hookwright.resident.pool import STALL_SECONDS, Pool
from hookwright.resident.relay import MAX_WAIT_SECONDS
from hookwright.resident.saver import SaveQueue
from hookwright.resident.scoreboard import Scoreboard
from hookwright.resident.warmup import WarmUp
from hookwright.resident.worker import Worker
from hookwright.results.documents import cache  # noqa: F401 - workers share its memory only if it is there before them

_TICK_SECONDS = 0.5
_SIGN_OF_LIFE_SECONDS = 2
_ONE_WORKER_SECONDS = 2
_IN_USE_SECONDS = 10
_ORPHAN_CHECK_SECONDS = 1


class Supervisor:
    def __init__(self, path: str, lock: int, listener: socket.socket, idle_limit: float) -> None:
        self._path, self._lock, self._listener = path, lock, listener
        self._socket_inode = os.stat(path).st_ino
        self._package = PackageWatcher()
        self._warm_up = WarmUp(warm_up_folder(path))
        self._board = Scoreboard()
        self._board.idle_limit = idle_limit
        self._pool = Pool(self._board, lambda slot: self._fork(partial(self._work, slot)))
        self._saves, self._saver = SaveQueue(), 0
        self._next_tick = time.monotonic() + _TICK_SECONDS
        self._load_by = time.monotonic() + _ONE_WORKER_SECONDS
        self._wakeup_reader, self._wake = os.pipe()
        os.set_blocking(self._wake, False)

    def run(self) -> None:
        signal.set_wakeup_fd(self._wake)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.signal(signal.SIGTERM, self._stop)
        while self._board.seconds_since_call < self._board.idle_limit:
            if self._warm_up.is_loaded:
                self._pool.scale()
            else:  # Until then each worker loads for itself what its calls need, and one does that soonest.
                self._pool.keep(1)
            self._keep_saver()
            if self._should_warm_up():
                self._continue_warm_up()
            else:
                self._sleep(_TICK_SECONDS if self._board.any_idle else STALL_SECONDS)
            self._pool.reap()
            if time.monotonic() >= self._next_tick:
                self._tick()
        self._shut_down()

    def _should_warm_up(self) -> bool:
        """Calls come first, unless one worker does not get through them."""
        if self._warm_up.is_done:
            return False
        if not self._warm_up.is_loaded and (self._pool.runs_scripts or time.monotonic() >= self._load_by):
            return True
        return self._board.any_idle and not select.select([self._listener], [], [], 0)[0]

    def _continue_warm_up(self) -> None:
        self._show_life(MAX_WAIT_SECONDS)  # On a crowded machine, one step can take seconds.
        self._warm_up.step()
        if self._warm_up.is_done:
            gc.unfreeze()
            gc.collect()
            self._pool.retire_all()
            self._pool.scale()
            self._show_life(_SIGN_OF_LIFE_SECONDS)
            self._warm_up.remove_files()

    def _tick(self) -> None:
        self._next_tick = time.monotonic() + _TICK_SECONDS
        self._show_life(_SIGN_OF_LIFE_SECONDS)
        in_use = self._board.seconds_since_call < _IN_USE_SECONDS
        fresh = self._package.is_unedited() if in_use else self._package.is_same_install()
        if not (fresh and self._owns_socket()):
            self._stop()

    def _show_life(self, seconds: float) -> None:
        with suppress(OSError):
            server_lock.show_life(self._lock, seconds)

    def _shut_down(self) -> None:
        if self._owns_socket():
            os.unlink(self._path)
            self._warm_up.remove_files()
        self._listener.close()
        os.close(self._lock)  # A successor may start while our workers finish.
        self._pool.retire_all()
        while self._pool:
            self._sleep(_TICK_SECONDS)
            self._pool.reap()
        if self._saver:  # What it leaves unfinished is still due, and the next call does it.
            os.kill(self._saver, signal.SIGTERM)
            os.waitpid(self._saver, 0)

    def _keep_saver(self) -> None:
        if not self._saver or os.waitpid(self._saver, os.WNOHANG)[0]:
            self._saver = self._fork(self._save)

    def _save(self) -> None:
        self._listener.close()
        self._saves.serve()

    def _work(self, slot: int) -> None:
        Worker(slot, self._board, self._package, self._saves, self._wake).serve(self._listener)

    def _stop(self, *_: object) -> None:
        self._board.idle_limit = 0

    def _owns_socket(self) -> bool:
        try:
            return os.stat(self._path).st_ino == self._socket_inode
        except OSError:
            return False

    def _fork(self, serve: Callable[[], None]) -> int:
        gc.freeze()  # Or the child's collector would touch, and so copy, every page that they share.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])  # In a child, our handler would stop the server.
        if pid := os.fork():
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
            return pid
        try:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
            os.close(self._lock)
            os.close(self._wakeup_reader)
            serve()
        finally:
            os._exit(0)

    def _sleep(self, seconds: float) -> None:
        """A signal ends it early, and so does the last idle worker when it takes a call."""
        if select.select([self._wakeup_reader], [], [], seconds)[0]:
            os.read(self._wakeup_reader, 4096)


def _adopt(descriptor: int) -> socket.socket:
    listener = socket.socket(fileno=descriptor)
    listener.set_inheritable(False)
    if sys.platform == "linux":  # The kernel's own timeout. Python's polls, and so wakes every worker for every call.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", _ORPHAN_CHECK_SECONDS, 0))
    else:  # On macOS, `accept` ignores that one.
        listener.settimeout(_ORPHAN_CHECK_SECONDS)
    return listener


if __name__ == "__main__":
    Supervisor(sys.argv[1], int(sys.argv[2]), _adopt(int(sys.argv[3])), float(sys.argv[4])).run()
