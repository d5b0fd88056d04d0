"""Reads, filters and follows decision logs."""

from __future__ import annotations

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from hookwright.model.finding import UninspectableError
from hookwright.system.durations import parse_duration
from hookwright.system.files import read_regular
from hookwright.system.text import decode, to_bytes
from hookwright.workspace.logs import LogEntry, decision_log, parse_entries

_POLL_SECONDS = 0.2


class LogFilter(Struct, frozen=True):
    since: datetime | None = None
    decision: str | None = None
    rule: str = ""
    host: str = ""
    session: str = ""
    project: str = ""
    repository: str = ""
    """Its entries belong to the project too, whatever their folder."""

    def matches(self, entry: LogEntry) -> bool:
        return (
            (self.since is None or local_time(entry) >= self.since)
            and self.decision in (None, entry.decision)
            and self.rule.lower() in " ".join(entry.rules).lower()
            and self.host in ("", entry.host)
            and entry.session.startswith(self.session)
            and (self.project in ("", entry.project) or (bool(self.repository) and self.repository == entry.repository))
        )


def local_time(entry: LogEntry) -> datetime:
    return datetime.fromisoformat(entry.time).astimezone()


def project_of(entry: LogEntry) -> str:
    """Name the project as it is known on every machine, if it has a remote."""
    return entry.repository or entry.project


def grouped(entries: Iterable[LogEntry], names: Callable[[LogEntry], list[str]]) -> dict[str, list[LogEntry]]:
    """List each entry under each of its names, the largest group first."""
    groups = defaultdict(list)
    for entry in entries:
        for name in dict.fromkeys(names(entry)):
            groups[name].append(entry)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def by_rule(entries: Iterable[LogEntry]) -> dict[str, list[LogEntry]]:
    return grouped(entries, lambda entry: entry.rule_ids)


def read_log(file: Path) -> tuple[list[LogEntry], int]:
    """Return a log's entries, and the number of its damaged lines. Raises `UninspectableError` if it is no log."""
    try:
        data = to_bytes(decode(read_regular(file)))
    except (UninspectableError, UnicodeDecodeError) as error:
        raise UninspectableError(f"{file}: {error}") from None
    entries = list(parse_entries(data))
    damaged = sum(bool(line.strip()) for line in data.splitlines()) - len(entries)
    if damaged and not entries:
        raise UninspectableError(f"{file} is not a decision log: expected the JSON Lines of `hookwright log --json`")
    return entries, damaged


def reason_of(entry: LogEntry) -> str:
    if entry.decision == "context" and not entry.message:
        return "The coding standards were given to the model."
    if not entry.message:
        return ", ".join(entry.rules)
    return "\n".join([entry.message, *entry.failures])


def parse_since(text: str) -> datetime | None:
    """Raises `ValueError` with what to type instead."""
    if (age := parse_duration(text)) is not None:
        return datetime.now(UTC) - age
    try:
        return datetime.fromisoformat(text).astimezone() if text else None
    except (ValueError, OverflowError):
        raise ValueError(f"--since takes an age (30m, 2h, 7d) or an ISO date (2026-01-31), not {text!r}") from None


def follow_decisions(state: Path) -> Iterator[LogEntry]:
    """Return the entries that are written from now on, also when the log is rotated."""
    log = decision_log(state)
    file = _open(log)
    if file:
        file.seek(0, 2)
    return _follow(log, file)


def _open(log: Path) -> BinaryIO | None:
    try:
        return log.open("rb")
    except FileNotFoundError:
        return None


def _follow(log: Path, file: BinaryIO | None) -> Iterator[LogEntry]:
    unfinished = b""
    while True:
        newest = _open(log)
        if file:
            lines, _, unfinished = (unfinished + file.read()).rpartition(b"\n")
            yield from parse_entries(lines)
        if newest and not (file and os.path.sameopenfile(file.fileno(), newest.fileno())):
            file, newest = newest, file
        if newest:
            newest.close()
        time.sleep(_POLL_SECONDS)
