"""What a store records. These are stored formats: give a new field a default.

A file's name is its path from the project's root, with forward slashes, or its absolute path if it lies outside.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import msgspec
from msgspec import Struct

from hookwright.model.verdict import Fact

T = TypeVar("T")

UNDO = "undo"
"""Stands for the host and the session in the records of `hookwright undo`."""


class Activity(Struct, frozen=True, omit_defaults=True, tag=True):
    """A line of the journal, from which a save learns who changed what."""

    session: str
    host: str
    at: int
    """On the clock that stamps files, in nanoseconds."""


class TurnStarted(Activity, frozen=True):
    prompt: str = ""
    """Its first words, masked."""


class TurnEnded(Activity, frozen=True):
    """A Stop, or the start of a session."""


class CallStarted(Activity, frozen=True):
    call: str
    paths: tuple[str, ...] | None = None
    """The files that a file tool changes. None for a command, which may change any."""
    announced: tuple[str, ...] = ()
    """The paths whose loss the user is asked about, or told of, before the call."""


class CallEnded(Activity, frozen=True):
    call: str
    label: str = ""
    """The call in a few words, masked."""
    not_before: int = 0
    """Until then, the host was waiting for the user's permission."""


class Version(Struct, frozen=True, array_like=True, gc=False):
    """The content and permissions of a file or a symbolic link."""

    mode: int
    size: int
    blob: str


class Change(Struct, frozen=True, array_like=True):
    name: str
    before: Version | None
    after: Version | None

    @property
    def is_loss(self) -> bool:
        """The file was removed or emptied."""
        return self.before is not None and (self.after is None or self.after.size == 0 < self.before.size)


class Turn(Struct, frozen=True):
    session: str = ""
    host: str = ""
    at: int = 0
    prompt: str = ""


class Step(Struct, frozen=True):
    """The changes that one call made."""

    turn: Turn
    call: str
    label: str
    finished: bool
    """False if the call had not reported back: it was still running, was interrupted, or never ran."""
    changes: tuple[Change, ...] = ()


class Bundle(Struct, frozen=True):
    blob: str
    size: int
    tips: tuple[str, ...]


class Commits(Struct, frozen=True):
    """A repository's references, and bundles of the commits that no remote has."""

    stamp: int
    references: dict[str, str] = {}
    bundles: tuple[Bundle, ...] = ()
    """The second, if any, builds on the first."""
    remotes: dict[str, str] = {}
    complete: bool = True


class Checkpoint(Struct, frozen=True, kw_only=True):
    """The message of a checkpoint's commit. Its changes are those since `previous`."""

    id: int
    previous: int
    time: float
    turn: Turn
    files: int
    steps: tuple[Step, ...] = ()
    other_changes: tuple[Change, ...] = ()
    """Those that no agent's call made."""
    finished_calls: tuple[str, ...] = ()
    """Calls of earlier steps that have reported back since."""
    commits: dict[str, Commits] = {}
    """By the name of the repository's folder."""
    unsaved: dict[str, str] = {}
    """Why each of these could not be saved."""

    @property
    def changes(self) -> list[Change]:
        return [*self.other_changes, *(change for step in self.steps for change in step.changes)]


class Report(Fact, frozen=True):
    """Something that a save found and that the session has to be told, once."""

    stored_as = "CheckpointReport"

    id: str
    rule: str
    names: tuple[str, ...] = ()
    """The first few, printable."""
    count: int = 0
    detail: str = ""


def encode(record: object) -> bytes:
    """Unlike msgspec's, the standard encoder takes the names of files that are not UTF-8."""
    return json.dumps(msgspec.to_builtins(record), separators=(",", ":")).encode()


def decode(data: bytes, kind: type[T]) -> T:
    """Raises `ValueError`."""
    with suppress(ValueError):  # Several times as fast, but refuses what `encode` makes of such names.
        return cast(T, _decoder(kind).decode(data))
    try:
        return msgspec.convert(json.loads(data), kind)
    except msgspec.ValidationError as error:
        raise ValueError(error) from None


_decoder: Callable[..., msgspec.json.Decoder[Any]] = cache(msgspec.json.Decoder)
