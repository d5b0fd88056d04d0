"""Decides what an undo would do to each file. It changes nothing."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from hookwright.checkpoints.databases import files_of_database
from hookwright.checkpoints.index import Index
from hookwright.checkpoints.records import UNDO, Change, Checkpoint, Turn, Version
from hookwright.checkpoints.scan import is_below
from hookwright.workspace.disk import status_of

EDITED_SINCE = "changed since, by you or in another turn"
EDITED_BY_USER = "changed since, and not by an agent"
MAYBE_USERS = "changed during a call that never reported back, so perhaps by you"
MAYBE_ONLY_COPY = "older than this turn, so it may have been moved here and be the only copy"
SPLITS_DATABASE = "another file of this database is left alone, and reverting only a part would corrupt it"


class LoggedChange(Struct, frozen=True):
    checkpoint: Checkpoint
    change: Change
    turn: Turn | None = None
    """None if no call made it."""
    is_sure: bool = False
    """Its call reported back, or it is a loss, which can be reverted without overwriting anything."""


class Target(Struct, frozen=True):
    """The state to go back to."""

    checkpoint: int
    versions: Mapping[str, Version | None]
    doubts: Mapping[str, str]
    """Why a file should be left alone unless the user names it."""
    turn: Turn | None = None
    expected: Mapping[str, Version | None] = {}
    """What the turn left. A file that differs from it has been edited since."""


class Plan(Struct, frozen=True):
    changes: tuple[Change, ...]
    """From the present version to the one that is restored."""
    left_alone: Mapping[str, str]
    doubts: Mapping[str, str] = {}
    """For each change, why it would have been left out had the user not named the file or its folder; or empty."""


def change_log(checkpoints: list[Checkpoint]) -> list[LoggedChange]:
    """Return every change whose earlier version is still stored, oldest first."""
    stored = {checkpoint.id for checkpoint in checkpoints}
    finished = {call for checkpoint in checkpoints for call in checkpoint.finished_calls}
    # A save that was killed just after its commit is repeated by the next, from the same predecessor.
    successors = {checkpoint.previous: checkpoint for checkpoint in checkpoints if checkpoint.previous in stored}
    log = []
    for checkpoint in sorted(successors.values(), key=lambda checkpoint: checkpoint.id):
        log += [LoggedChange(checkpoint, change) for change in checkpoint.other_changes]
        for step in checkpoint.steps:
            is_finished = step.finished or step.call in finished
            log += [LoggedChange(checkpoint, c, step.turn, is_finished or c.is_loss) for c in step.changes]
    return log


def before_latest_turn(log: list[LoggedChange], names: Collection[str], session: str) -> Target | None:
    """Return the state before the latest turn that changed anything, or any of some names."""
    selected = [entry for entry in log if not names or is_below(entry.change.name, names)]
    by_agents = [e for e in selected if e.turn and e.turn.host != UNDO and e.turn.session.startswith(session)]
    for turn in dict.fromkeys(entry.turn for entry in reversed(by_agents) if entry.is_sure or names):
        if target := _before([entry for entry in by_agents if entry.turn == turn]):
            return _with_whole_databases(target, log)
    # No turn as a whole has changed what the user names, so take back its last change, whoever made it.
    earlier = [e for e in selected if names and e.change.before and not (e.turn and e.turn.host == UNDO)]
    target = _before([entry for entry in earlier if entry.checkpoint is earlier[-1].checkpoint])
    return _with_whole_databases(target, log) if target else None


def _before(entries: list[LoggedChange]) -> Target | None:
    chains: dict[str, list[Change]] = {}
    for entry in entries:
        chains.setdefault(entry.change.name, []).append(entry.change)
    chains = {name: chain for name, chain in chains.items() if chain[0].before != chain[-1].after}
    if not chains:
        return None
    doubts = {e.change.name: MAYBE_USERS if e.turn else EDITED_BY_USER for e in entries if not e.is_sure}
    for name, chain in chains.items():
        if any(first.after != second.before for first, second in pairwise(chain)):
            doubts[name] = EDITED_SINCE
    versions = {name: chain[0].before for name, chain in chains.items()}
    expected = {name: chain[-1].after for name, chain in chains.items()}
    return Target(entries[0].checkpoint.previous, versions, doubts, entries[0].turn, expected)


def _with_whole_databases(target: Target, log: list[LoggedChange]) -> Target:
    """Add those files of the target's databases that somebody else has changed."""
    missing = {file for name in target.versions for file in files_of_database(name)} - target.versions.keys()
    later = [entry.change for entry in log if entry.checkpoint.id > target.checkpoint]
    added = {change.name: change.before for change in reversed(later) if change.name in missing}
    return replace(target, versions={**target.versions, **added}, expected={**target.expected, **added})


def doubt_only_copies(target: Target, present: Index, root: Path) -> Target:
    """A file that was moved in from a place that is not saved looks created, but for its modification time."""
    if target.turn is None:
        return target
    # What was copied or renamed within the project is still there after the undo.
    blobs = {entry.version.blob for name, entry in present.files.items() if name not in target.versions}
    sizes = {version.size for version in target.versions.values() if version}
    doubts = {
        name: MAYBE_ONLY_COPY
        for name, left in target.expected.items()
        if left and not target.versions[name] and left.blob not in blobs and left.size not in sizes
        if (status := status_of(root / name)) and status.st_mtime_ns < target.turn.at
    }
    return replace(target, doubts={**doubts, **target.doubts})


def at_checkpoint(number: int, files: Mapping[str, Version], log: list[LoggedChange], present: Index) -> Target:
    """Return the state in a checkpoint. A file that it lacks is removed only if it is known to be newer."""
    later = [entry for entry in log if entry.checkpoint.id > number]
    versions = {entry.change.name: entry.change.before for entry in reversed(later)}
    for name, version in files.items():
        # A tree holds only the executable bit. The log and the index have all of the permissions.
        exact = versions.get(name) or (entry.version if (entry := present.files.get(name)) else None)
        versions[name] = exact if exact and exact.blob == version.blob else version
    return Target(number, versions, {entry.change.name: EDITED_BY_USER for entry in later if not entry.is_sure})


def make_plan(target: Target, present: Index, names: Collection[str]) -> Plan:
    changes, left_alone, doubts = [], {}, {}
    for change in _differences(target, present, names):
        doubt = _doubt(change, target)
        if is_below(change.name, present.head.unsaved):
            left_alone[change.name] = "what is there now could not be saved; move it away first"
        elif doubt and not names:
            left_alone[change.name] = doubt
        else:
            changes.append(change)
            doubts[change.name] = doubt
    split = {file for name in left_alone for file in files_of_database(name)}
    left_alone |= {change.name: SPLITS_DATABASE for change in changes if change.name in split}
    return Plan(tuple(change for change in changes if change.name not in split), left_alone, doubts)


def _doubt(change: Change, target: Target) -> str:
    if target.expected.get(change.name, change.before) != change.before:
        return EDITED_SINCE
    return target.doubts.get(change.name, "") if change.before else ""


def _differences(target: Target, present: Index, names: Collection[str]) -> Iterator[Change]:
    for name, wanted in sorted(target.versions.items()):
        now = entry.version if (entry := present.files.get(name)) else None
        if now != wanted and (not names or is_below(name, names)):
            yield Change(name, now, wanted)


def outside_names(target: Target) -> list[str]:
    return [name for name in target.versions if os.path.isabs(name)]
