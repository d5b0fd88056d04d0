"""The decision log, the diagnostic log, and the time of each host's last call. All are best effort."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal, get_args

import msgspec

from hookwright.model.finding import rule_id_of
from hookwright.model.limits import MEGABYTE
from hookwright.system.files import append_capped, path_digest, read_bytes, write_private
from hookwright.system.text import printable, to_bytes

MAX_DECISION_LOG_BYTES = 5 * MEGABYTE
MAX_DEBUG_LOG_BYTES = MEGABYTE
DEBUG_LOG = ".hookwright/hookwright.log"

Answered = Literal["approved", "declined", "failed", "excepted", "granted"]
ANSWERS: tuple[Answered, ...] = get_args(Answered)
"""These entries record what the user said, now or earlier. They interrupted nobody."""
Observed = Literal["would-deny", "would-ask", "would-rework", "would-replace", "would-warn"]
"""What would have happened without `observe`."""
LoggedDecision = Literal[
    "deny", "ask", "allowed-once", "rework", "replace", "restore", "error", "warn", "context", Answered, Observed
]
_TIME = r"^2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$"


class LogEntry(msgspec.Struct, frozen=True, kw_only=True):
    """One line of the decision log. docs/log.md describes the fields."""

    version: int = 1
    time: Annotated[str, msgspec.Meta(pattern=_TIME)]
    host: str
    project: str
    session: str
    event: str
    tool: str = ""
    decision: str
    rules: tuple[str, ...] = ()
    duration_ms: float
    excerpt: str = ""
    message: str = ""
    code: str = ""
    exception: str = ""
    user: str = ""
    repository: str = ""
    hookwright_version: str = ""

    @property
    def rule_ids(self) -> list[str]:
        return list(map(rule_id_of, self.rules))

    @property
    def failures(self) -> list[str]:
        return [label for label in self.rules if label.startswith("failure/")]


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def decision_log(state: Path) -> Path:
    return state / "decisions.jsonl"


def log_decision(state: Path, entry: LogEntry) -> None:
    line = json.dumps(msgspec.to_builtins(entry)) + "\n"
    with suppress(OSError):
        append_capped(decision_log(state), line.encode(), MAX_DECISION_LOG_BYTES)


def parse_entries(data: bytes) -> Iterator[LogEntry]:
    """Damaged lines are skipped."""
    for line in data.splitlines():
        with suppress(ValueError, msgspec.ValidationError):
            entry = msgspec.convert(json.loads(line), LogEntry)
            datetime.fromisoformat(entry.time)  # The pattern lets a 13th month through.
            yield entry


def read_decisions(state: Path) -> list[LogEntry]:
    """Return the entries, oldest first."""
    log = decision_log(state)
    return [entry for file in (f"{log}.1", log) for entry in parse_entries(read_bytes(file) or b"")]


def log_debug(project: Path, event: str, check: str, outcome: str, details: str) -> None:
    log = project / DEBUG_LOG
    line = f"{timestamp()} [{event}] {check}: {outcome}" + (f" — {details}" if details else "")
    with suppress(OSError):
        if log.parent.is_symlink():  # A cloned repository could aim it anywhere.
            return
        if not os.path.lexists(ignore := log.with_name(".gitignore")):
            write_private(ignore, f"/.gitignore\n/{log.name}*\n".encode())
        append_capped(log, to_bytes(printable(line) + "\n"), MAX_DEBUG_LOG_BYTES)


@lru_cache(maxsize=64)
def _heartbeat(state: Path, host: str, project: Path) -> str:
    return f"{state}/last-calls/{host}-{path_digest(project, 16)}"


def record_call(state: Path, host: str, project: Path) -> None:
    file = _heartbeat(state, host, project)
    try:
        os.utime(file)
    except OSError:
        with suppress(OSError):
            write_private(Path(file), b"")


def last_call(state: Path, host: str, project: Path) -> float | None:
    """Return when a host last called us from a project, in seconds since the epoch."""
    try:
        return os.stat(_heartbeat(state, host, project)).st_mtime
    except OSError:
        return None
