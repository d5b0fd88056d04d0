"""The supervisor's workers: how many there are to be, and which of them must go."""

from __future__ import annotations

import os
import signal
import time
from collections.abc import Callable

from hookwright.resident.scoreboard import MAX_WORKERS, Scoreboard

STALL_SECONDS = 0.02
"""Quick calls that merely overlap are answered sooner than a spare worker would start."""
_LONG_STALL_SECONDS = 0.25
_MIN_WORKERS = 2
_COMPUTING_WORKERS = 4
"""More would only share the same cores and take memory. One that waits for a user's script does not count."""
_SPARE_SECONDS = 2


class Pool:
    def __init__(self, board: Scoreboard, fork_worker: Callable[[int], int]) -> None:
        self._board, self._fork_worker = board, fork_worker
        self._pids: dict[int, int] = {}
        self._retiring: set[int] = set()
        self._last_stall = 0.0

    def __len__(self) -> int:
        return len(self._pids)

    @property
    def runs_scripts(self) -> bool:
        return any(map(self._board.runs_scripts, self._pids))

    def keep(self, count: int) -> None:
        """Have that many workers that take calls, as far as there is room."""
        for _ in range(min(count - len(self._active()), MAX_WORKERS - len(self))):
            slot = min(set(range(MAX_WORKERS)) - set(self._pids))
            self._board.idle(slot)
            self._pids[slot] = self._fork_worker(slot)

    def scale(self) -> None:
        """Add a worker if all are busy and no call has begun or ended for a while. Retire spares afterwards."""
        active, stalled = self._active(), 0 if self._board.any_idle else self._board.seconds_since_call
        if stalled >= STALL_SECONDS:
            self._last_stall = time.monotonic()
            computing = sum(not self._board.runs_scripts(slot) for slot in active)
            if computing < _COMPUTING_WORKERS or stalled >= _LONG_STALL_SECONDS:
                self.keep(len(active) + 1)
        elif time.monotonic() - self._last_stall > _SPARE_SECONDS:
            self._retire(list(filter(self._board.is_idle, active))[_MIN_WORKERS:])
        self.keep(_MIN_WORKERS)

    def retire_all(self) -> None:
        """Each finishes its call first."""
        self._retire(self._active())

    def reap(self) -> None:
        """Forget the workers that have ended, and end those that are overdue."""
        for slot, pid in list(self._pids.items()):
            if os.waitpid(pid, os.WNOHANG)[0]:
                del self._pids[slot]
                self._retiring.discard(slot)
                self._board.free(slot)
            elif self._board.is_overdue(slot):
                os.kill(pid, signal.SIGKILL)

    def _active(self) -> list[int]:
        return [slot for slot in self._pids if slot not in self._retiring]

    def _retire(self, slots: list[int]) -> None:
        self._retiring.update(slots)
        for slot in slots:
            os.kill(self._pids[slot], signal.SIGTERM)
