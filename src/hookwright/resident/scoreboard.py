"""Worker state, in memory shared with the supervisor."""

from __future__ import annotations

import mmap
import time

MAX_WORKERS = 128
_FREE, _IDLE = -1.0, 0.0


class Scoreboard:
    """A slot for each worker, which holds the time by which it must have answered."""

    def __init__(self) -> None:
        self._numbers = memoryview(mmap.mmap(-1, 8 * (MAX_WORKERS + 2))).cast("d")
        self._deadlines = self._numbers[2:]
        self._runs_scripts = mmap.mmap(-1, MAX_WORKERS)
        for slot in range(MAX_WORKERS):
            self.free(slot)
        self.record_call()

    def record_call(self) -> None:
        """Note that a call has begun or ended."""
        self._numbers[0] = time.monotonic()

    @property
    def seconds_since_call(self) -> float:
        return time.monotonic() - self._numbers[0]

    @property
    def idle_limit(self) -> float:
        """Seconds without a call after which the server exits."""
        return self._numbers[1]

    @idle_limit.setter
    def idle_limit(self, seconds: float) -> None:
        self._numbers[1] = seconds

    def busy(self, slot: int, deadline: float, *, runs_scripts: bool = False) -> None:
        self._deadlines[slot] = deadline
        self._runs_scripts[slot] = runs_scripts

    def idle(self, slot: int) -> None:
        self._deadlines[slot] = _IDLE

    def free(self, slot: int) -> None:
        self._deadlines[slot] = _FREE

    def is_overdue(self, slot: int) -> bool:
        return _IDLE < self._deadlines[slot] < time.monotonic()

    def is_idle(self, slot: int) -> bool:
        return self._deadlines[slot] == _IDLE

    def runs_scripts(self, slot: int) -> bool:
        return bool(self._runs_scripts[slot])

    @property
    def any_idle(self) -> bool:
        return _IDLE in self._deadlines
