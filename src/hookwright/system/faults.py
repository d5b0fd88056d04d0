"""The error boundary: turns a crash, an overrun or a limit into a value that is safe to show."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable
from functools import partial
from typing import NoReturn, TypeVar

from msgspec import Struct

from hookwright.model.finding import UninspectableError
from hookwright.system.posix import alarm

T = TypeVar("T")


class DeadlineExceeded(BaseException):
    """The deadline has passed. Not an `Exception`, so that no library swallows it."""


def raise_deadline_exceeded(*_: object) -> NoReturn:
    raise DeadlineExceeded


class Fault(Struct, frozen=True):
    cause: str
    """Fixed words for a message."""
    origin: str = ""
    """The exception's type and place, for the log. Never its text, which may quote the input."""


TIMED_OUT = Fault("it ran out of time")
CRASHED = Fault("of an internal error")


def attempt(work: Callable[[], T], deadline: float = math.inf) -> T | Fault:
    if time.monotonic() >= deadline:
        return TIMED_OUT
    try:
        return work()
    except UninspectableError as limit:
        return Fault(str(limit).rstrip("."))
    except DeadlineExceeded:
        return TIMED_OUT
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # noqa: BLE001 - a native parser's panic is no Exception
        return Fault(CRASHED.cause, _origin(error))


def attempt_until(work: Callable[[], T], deadline: float) -> T | Fault:
    """Like `attempt`, and interrupt the work at the deadline."""
    if deadline == math.inf:
        return attempt(work)
    return attempt(partial(_interrupted, work, deadline - time.monotonic()), deadline)


def attempt_for(work: Callable[[], T], cpu_seconds: float, deadline: float = math.inf) -> T | Fault:
    """Like `attempt`, with a limit on CPU time, which does not depend on the machine's load."""
    return attempt(partial(_interrupted, work, cpu_seconds, cpu=True), deadline) if cpu_seconds > 0 else TIMED_OUT


def _interrupted(work: Callable[[], T], seconds: float, *, cpu: bool = False) -> T:
    with alarm(seconds, raise_deadline_exceeded, cpu=cpu):
        return work()


def _origin(error: BaseException) -> str:
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    place = f"{os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}" if trace else "?"
    return f"{type(error).__name__} at {place}"
