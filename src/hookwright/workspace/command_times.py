"""The times at which one of the agent's commands was running."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from operator import attrgetter

from hookwright.model.verdict import Fact

_AT = attrgetter("at")


class CommandStarted(Fact, frozen=True, gc=False):
    stored_as = "CommandStarted"

    call: str
    at: int


class CommandEnded(Fact, frozen=True, gc=False):
    stored_as = "CommandEnded"

    call: str
    at: int
    not_before: int = 0
    """The command cannot have started earlier: until then, the host was waiting for the user's permission."""


class CommandTimes:
    """A command that never reported back may have been refused, and is left out.

    Most questions are about the last few of a long session's commands, so ends are paired with their starts from the
    latest backwards, and only as far as a question reaches.
    """

    def __init__(self, started: Iterable[CommandStarted], ended: Iterable[CommandEnded]) -> None:
        self._started, self._ended = sorted(started, key=_AT), sorted(ended, key=_AT)
        self._calls_backwards = [start.call for start in reversed(self._started)]
        self._earliest_starts = [math.inf]
        """At index n, the earliest start among the n commands that ended last."""

    def __bool__(self) -> bool:
        return any(self._start_of(end) < math.inf for end in reversed(self._ended))

    def __contains__(self, time_ns: int) -> bool:
        return self.overlaps(time_ns, time_ns)

    def overlaps(self, first_ns: int, last_ns: int) -> bool:
        if not self._started or last_ns < self._started[0].at:
            return False
        ended_since = len(self._ended) - bisect_left(self._ended, first_ns, key=_AT)
        earliest = self._earliest_starts
        while len(earliest) <= ended_since:
            earliest.append(min(earliest[-1], self._start_of(self._ended[-len(earliest)])))
        return earliest[ended_since] <= last_ns

    def _start_of(self, end: CommandEnded) -> float:
        """Return the latest start of the same call before its end, or infinity."""
        started_later = len(self._started) - bisect_right(self._started, end.at, key=_AT)
        try:
            start = self._started[-1 - self._calls_backwards.index(end.call, started_later)]
        except ValueError:
            return math.inf
        return max(start.at, end.not_before)
