"""Every POSIX-only call of the in-process path, with what stands in for it on Windows."""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

IS_POSIX = os.name == "posix"
NONBLOCKING: int = getattr(os, "O_NONBLOCK", 0)
NO_FOLLOW: int = getattr(os, "O_NOFOLLOW", 0)
BINARY: int = getattr(os, "O_BINARY", 0)

_LINUX_COARSE_CLOCK = 5


def file_clock_ns() -> int:
    """Read the clock that stamps files. On Linux it lags the precise one by up to a timer tick."""
    if sys.platform == "linux":
        return time.clock_gettime_ns(_LINUX_COARSE_CLOCK)
    return time.time_ns()


def kill_group(leader: int) -> None:
    """End a process that was started in a session of its own, and all that it started."""
    with suppress(OSError):
        if IS_POSIX:
            os.killpg(leader, signal.SIGKILL)
        else:
            os.kill(leader, signal.SIGTERM)


def shell_argv(command: str) -> list[str]:
    return ["/bin/sh", "-c", command] if IS_POSIX else ["cmd.exe", "/c", command]


@contextmanager
def alarm(seconds: float, ring: Callable[..., None]) -> Iterator[None]:
    """Call `ring` in this thread after a time, unless there are no alarms here or the embedding program uses them."""
    if not IS_POSIX or threading.current_thread() is not threading.main_thread():
        yield
        return
    if signal.getsignal(signal.SIGALRM) is not signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, max(seconds, 0.001))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
