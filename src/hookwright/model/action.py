"""What a tool call does, whatever the host calls it. Paths are absolute and normalised; links are not followed."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct


class Overwrite(Struct, frozen=True):
    text: str


class Append(Struct, frozen=True):
    text: str


class Substitute(Struct, frozen=True):
    old: str
    new: str
    everywhere: bool = False


class Hunk(Struct, frozen=True):
    """Whole lines to swap, as a patch gives them. The search starts after the `anchors`, if there are any."""

    old: tuple[str, ...]
    new: tuple[str, ...]
    anchors: tuple[str, ...] = ()


class CellEdit(Struct, frozen=True):
    """A change to one cell of a notebook."""

    cell_id: str
    source: str
    mode: Literal["replace", "insert", "delete"] = "replace"
    cell_type: str = ""


Edit = Overwrite | Append | Substitute | Hunk | CellEdit


class Run(Struct, frozen=True):
    command: str
    cwd: Path


class Write(Struct, frozen=True):
    """A file is created or changed. With no `edits`, the new content is not known (`make > log`)."""

    path: Path
    edits: tuple[Edit, ...] = ()


class Delete(Struct, frozen=True):
    path: Path


class Move(Struct, frozen=True):
    source: Path
    destination: Path


class Read(Struct, frozen=True):
    path: Path


class Search(Struct, frozen=True):
    """Lines of the files at or below `path` are shown."""

    path: Path
    pattern: str = ""


class Fetch(Struct, frozen=True):
    """A request to the web. `request` is a URL, a query, or a prompt that holds URLs."""

    request: str


class McpCall(Struct, frozen=True):
    server: str
    tool: str
    arguments: Mapping[str, Any]


class Task(Struct, frozen=True):
    id: str
    open: bool


class PlanTasks(Struct, frozen=True):
    """The agent updates its own task list, or with `whole` replaces it."""

    tasks: tuple[Task, ...]
    whole: bool


Action = Run | Write | Delete | Move | Read | Search | Fetch | McpCall | PlanTasks
