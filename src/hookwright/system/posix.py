"""Every POSIX-only call of the in-process path, with its fallback on Windows."""

from __future__ import annotations

import _thread
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO

IS_POSIX = os.name == "posix"
NONBLOCKING: int = getattr(os, "O_NONBLOCK", 0)
NO_FOLLOW: int = getattr(os, "O_NOFOLLOW", 0)
BINARY: int = getattr(os, "O_BINARY", 0)
_SOONEST_ALARM = 0.001
_alarm_handlers: dict[int, Callable[..., None]] = {}
"""Those of the alarms that are running. `signal.getsignal` is slow to return a function."""


def file_clock() -> tuple[int, int]:
    """Return the latest stamp that a file changed until now can have, and the earliest for one changed from now on.

    Files are stamped from a clock that lags by up to a timer tick, so ask a file. Since Linux 6.13, a stamp that has
    been looked at is followed by a precise one, and the two numbers then tell before from after exactly.
    """
    with suppress(OSError), _unnamed_file() as file:
        until_now = changed_at(os.fstat(file.fileno()))
        file.write(b"\0")
        return until_now, changed_at(os.fstat(file.fileno()))
    return (time.time_ns(),) * 2


def _unnamed_file() -> IO[bytes]:
    if sys.platform == "linux" and hasattr(os, "memfd_create"):
        with suppress(OSError):
            return open(os.memfd_create("clock"), "wb", buffering=0)
    import tempfile

    return tempfile.TemporaryFile(buffering=0)


def changed_at(status: os.stat_result) -> int:
    """Return when a file last changed in any way. On Windows, its `ctime` is when it was created."""
    return status.st_ctime_ns if IS_POSIX else max(status.st_ctime_ns, status.st_mtime_ns)


@contextmanager
def process_group(leader: int) -> Iterator[Callable[[], None]]:
    """Yield a function that kills a child that has just started a session, and all that it has started."""
    if sys.platform == "win32":
        from hookwright.system.win32 import job_of

        with job_of(leader) as job:
            yield job.kill
    else:
        yield partial(_kill_group, leader)


def _kill_group(leader: int) -> None:
    with suppress(OSError):
        os.killpg(leader, signal.SIGKILL)


def limit_own_memory(size: int) -> None:
    """macOS enforces no such limit."""
    if sys.platform == "win32":
        from hookwright.system.win32 import job_of

        with job_of(os.getpid()) as job:
            job.limit_memory(size)
    elif sys.platform == "linux":
        import resource

        if not 0 <= resource.getrlimit(resource.RLIMIT_AS)[0] < size:
            resource.setrlimit(resource.RLIMIT_AS, (size, size))


def is_own(path: os.PathLike[str]) -> bool:
    """Say whether a file belongs to this user. Where files have no such owner, no."""
    return hasattr(os, "geteuid") and os.lstat(path).st_uid == os.geteuid()


def shell_argv(command: str) -> list[str]:
    return ["/bin/sh", "-c", command] if IS_POSIX else ["cmd.exe", "/c", command]


@contextmanager
def alarm(seconds: float, callback: Callable[..., None], *, cpu: bool = False) -> Iterator[None]:
    """Call `callback` in this thread after a delay, unless alarms are unavailable or the embedding program uses them.

    Inside another alarm with the same `callback`, the earlier one fires first and the outer one is then restored.
    """
    # Windows has no timer signals, and never sends SIGTERM itself.
    number = (signal.SIGPROF if cpu else signal.SIGALRM) if IS_POSIX else signal.SIGTERM
    handler = _alarm_handlers.get(number) or signal.getsignal(number)
    if threading.current_thread() is not threading.main_thread() or handler not in (signal.SIG_DFL, callback):
        yield
        return
    is_outermost = handler is signal.SIG_DFL  # Changing a handler costs more than the timer does.
    if is_outermost:
        signal.signal(number, callback)
        _alarm_handlers[number] = callback
    try:
        with (_interval_timer if IS_POSIX else _timer_thread)(seconds, time.process_time if cpu else time.monotonic):
            yield
    finally:
        if is_outermost:
            del _alarm_handlers[number]
            signal.signal(number, handler)


@contextmanager
def _interval_timer(seconds: float, clock: Callable[[], float]) -> Iterator[None]:
    timer = signal.ITIMER_PROF if clock is time.process_time else signal.ITIMER_REAL
    outer, started = signal.getitimer(timer)[0], clock()
    try:
        signal.setitimer(timer, max(min(seconds, outer or seconds), _SOONEST_ALARM))
        yield
    finally:
        signal.setitimer(timer, outer and max(outer - (clock() - started), _SOONEST_ALARM))


@contextmanager
def _timer_thread(seconds: float, clock: Callable[[], float]) -> Iterator[None]:
    """It needs the interpreter's lock, so unlike a signal it cannot interrupt one long match of `re`."""
    due, cancelled = clock() + seconds, threading.Event()

    def watch() -> None:
        while not cancelled.wait(min(max(due - clock(), _SOONEST_ALARM), threading.TIMEOUT_MAX)):
            if clock() >= due:
                _thread.interrupt_main(signal.SIGTERM)
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        cancelled.set()
        watcher.join()
