"""What `check` and `lock` share: whose session this is, and how locks are shown."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace

from hookwright.checks.identity import our_holder
from hookwright.checks.situation import Situation
from hookwright.checks.wording import shown
from hookwright.cli.invocation import Invocation
from hookwright.cli.output import say
from hookwright.hosts import AGENTS, host_named
from hookwright.model.event import Moment
from hookwright.system.paths import is_inside, real
from hookwright.workspace.lock_format import Lock
from hookwright.workspace.locks import Locks


def manual_situation(here: Invocation) -> Situation:
    """Without `--session-id`, take the session of the agent that runs this command, if there is just one."""
    situation = here.situation(Moment.STOP)
    variables = filter(None, (host_named(agent).CAPABILITIES.session_variable for agent in AGENTS))
    sessions = {here.env[name] for name in variables if here.env.get(name)}
    if here.overrides.session_id is not None or len(sessions) != 1:
        return situation
    event = replace(situation.event, session=sessions.pop())
    return Situation(event, situation.host, situation.settings, situation.workspace)


def name_of(path: Path, situation: Situation) -> str:
    root = real(situation.workspace.root)
    return (path.relative_to(root) if is_inside(path, root) else path).as_posix()


def locks_as_json(locks: Locks, situation: Situation) -> dict[str, Any]:
    def row(lock: Lock, *, active: bool) -> dict[str, Any]:
        return {
            "path": name_of(lock.path, situation),
            "kind": lock.kind.value,
            "active": active,
            "ours": lock.belongs_to(our_holder(situation)),
            "protected": lock.protected,
            "mode": "soft" if lock.soft else "hard",
            "ends": lock.ends and lock.ends.isoformat(),
            "operations": sorted(lock.operations),
            **asdict(lock.holder),
        }

    return {
        "locks": [row(lock, active=True) for lock in locks.active] + [row(lock, active=False) for lock in locks.ended],
        "unreadable_locks": [name_of(path, situation) for path in locks.unreadable],
    }


def print_locks(locks: Locks, situation: Situation) -> None:
    for lock in locks.active:
        end = f"until {lock.ends.isoformat(' ', 'minutes')}" if lock.ends else "no end"
        strength = "protected" if lock.protected else "soft" if lock.soft else "hard"
        only = f", only for {shown(', '.join(sorted(lock.operations)))}" if lock.operations else ""
        say((shown(name_of(lock.path, situation)), "bold"), f": {strength}, {_whose(lock, situation)}, {end}{only}")
    for lock in locks.ended:
        say((f"{shown(name_of(lock.path, situation))}: ended", "dim"))
    for path in locks.unreadable:
        say((shown(name_of(path, situation)), "bold"), ": ", ("cannot be read", "red"))


def _whose(lock: Lock, situation: Situation) -> str:
    ours, theirs = our_holder(situation), lock.holder
    if lock.belongs_to(ours):
        return "ours"
    if not theirs.owner:
        return "with no owner"
    if theirs.owner != ours.owner:
        return f"held by {shown(theirs.owner)}"
    differing = [name for name, value in asdict(theirs).items() if value != getattr(ours, name)]
    return f"held by {shown(theirs.owner)} with another {' and '.join(differing)}"
