"""Remembers which lines of which files the agent has been shown."""

from __future__ import annotations

import re
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path

from hookwright.model.limits import MEGABYTE
from hookwright.model.verdict import Fact
from hookwright.system.files import read_text
from hookwright.system.paths import real
from hookwright.workspace.authorship import Authorship
from hookwright.workspace.project import Workspace
from hookwright.workspace.session import Session
from hookwright.workspace.writes import content_fingerprint, path_fingerprint

_LINE_NUMBER = r"(?m)^ *L?\d+(?:\t|→|[|:] ?)"
_COMPARED_CHARACTERS = 200
"""Hosts cut long lines short."""


class LinesRead(Fact, frozen=True):
    """Lines `start` to `end`, of the `total` that one version of a file has, counted from 0."""

    stored_as = "LinesRead"

    file: str
    version: str
    start: int
    end: int
    total: int


def lines_shown(path: Path, output: str, workspace: Workspace) -> LinesRead | None:
    """Return the longest stretch of a file that an output holds. Few hosts say which lines they showed."""
    if not (text := read_text(path, MEGABYTE)):
        return None
    total = text.count("\n") + 1
    start, end = (0, total) if text.strip() in output else _longest_stretch(text, output)
    file = path_fingerprint(workspace, real(path))
    return LinesRead(file, content_fingerprint(workspace, text), start, end, total) if end else None


def _longest_stretch(text: str, output: str) -> tuple[int, int]:
    def starts(lines: str) -> Iterator[str]:
        return map(itemgetter(slice(_COMPARED_CHARACTERS)), map(str.strip, lines.split("\n")))

    shown = {"", *starts(output)}
    if (unnumbered := re.sub(_LINE_NUMBER, "", output)) != output:
        shown.update(starts(unnumbered))
    is_shown = bytes(map(shown.__contains__, starts(text)))  # A byte for each line.
    longest = max(is_shown.split(b"\0"), key=len)
    start = is_shown.find(longest)
    return start, start + len(longest)


def is_read_in_full(path: Path, workspace: Workspace, session: Session, authorship: Authorship) -> bool:
    """Whether the agent has seen all of a file, at once or in parts, and nobody else has changed it since."""
    file = path_fingerprint(workspace, real(path))
    reads = sorted((read for read in session.recall(LinesRead) if read.file == file), key=lambda read: read.start)
    reached: dict[str, int] = {}
    for read in reads:
        if read.start <= reached.setdefault(read.version, 0):
            reached[read.version] = max(reached[read.version], read.end)
    whole = {read.version for read in reads if reached[read.version] >= read.total}
    return bool(whole) and (content_fingerprint(workspace, read_text(path)) in whole or authorship.changed_last(path))
