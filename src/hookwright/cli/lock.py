"""`lock acquire`, `lock release` and `lock status`."""

from __future__ import annotations

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter, validators

from hookwright.checks.context import CheckContext
from hookwright.checks.identity import our_holder
from hookwright.checks.messages import display_name
from hookwright.checks.workflow.status import work_status
from hookwright.cli.invocation import CommandError, InjectedInvocation, Invocation
from hookwright.cli.locks_view import locks_as_json, manual_context, name_of, print_locks
from hookwright.cli.output import print_json, say, warn, warn_of_config
from hookwright.system.paths import real
from hookwright.workspace import locking

_JSON_VERSION = 1
_MAX_MINUTES = 10 * 365 * 24 * 60

app = App("lock", help="Acquire, release or list project locks.")


@app.command
def acquire(
    path: str = "",
    /,
    *,
    minutes: Annotated[int | None, Parameter(validator=validators.Number(gt=0, lte=_MAX_MINUTES))] = None,
    invocation: InjectedInvocation,
) -> int:
    """Acquire or renew a lock on the project, a folder or a file.

    Exits 1 if another lock conflicts.

    Example: `hookwright lock acquire src --minutes 90`

    Parameters
    ----------
    path
        The folder or file; by default the whole project.
    minutes
        Minutes until the lock expires; by default it lasts until it is released.
    """
    ctx = _with_owner(invocation)
    target = _resolve(path, invocation) if path else work_status(ctx).folder
    if not os.path.exists(target):
        raise CommandError(f"there is no file or folder {target}")
    expires = datetime.now(UTC) + timedelta(minutes=minutes) if minutes else None
    try:
        file = locking.acquire(ctx.workspace, target, our_holder(ctx), expires)
    except ValueError as error:
        raise CommandError(str(error)) from None
    except locking.LockedError as error:
        return _report_conflict(error.obstacle, ctx)
    say("Acquired ", (display_name(name_of(file, ctx)), "bold"), ".")
    if not ctx.event.session:
        say("It names no session, so it keeps every agent out. To lock for an agent, give --session-id.")
    return 0


@app.command
def release(path: str = "", /, *, invocation: InjectedInvocation) -> int:
    """Release your locks.

    Other owners' locks are never removed. Exits 1 if only those exist.

    Example: `hookwright lock release`

    Parameters
    ----------
    path
        The folder or file that was locked; by default all your locks on the project.
    """
    ctx = _with_owner(invocation)
    holder = our_holder(ctx)
    if path:
        try:
            named = locking.lock_file_for(_resolve(path, invocation))
        except ValueError as error:
            raise CommandError(str(error)) from None
        files = [named] if os.path.lexists(named) else []
    else:
        locks = work_status(ctx).locks
        files = [lock.path for lock in (*locks.active, *locks.ended) if locking.may_release(lock, holder)]
        if locks.active and not files:
            return _report_conflict(locks.active[0].path, ctx)
    for file in files:
        try:
            locking.release(file, holder)
        except locking.LockedError as error:
            return _report_conflict(error.obstacle, ctx)
        say("Released ", (display_name(name_of(file, ctx)), "bold"), ".")
    if not files:
        say("There is no lock to release.")
    return 0


@app.command
def status(*, as_json: Annotated[bool, Parameter(name="--json")] = False, invocation: InjectedInvocation) -> None:
    """List the locks in and above the project, and in the main worktree.

    Example: `hookwright lock status --json`

    Parameters
    ----------
    as_json
        Print JSON.
    """
    ctx = manual_context(invocation)
    locks = work_status(ctx).locks
    if as_json:
        print_json({"version": _JSON_VERSION, **locks_as_json(locks, ctx)})
    elif locks.active or locks.ended or locks.unreadable:
        print_locks(locks, ctx)
    else:
        say("There is no lock.")
    warn_of_config(invocation.settings)


def _with_owner(invocation: Invocation) -> CheckContext:
    ctx = manual_context(invocation)
    warn_of_config(invocation.settings)
    if not our_holder(ctx).owner:
        raise CommandError("a lock needs an owner: run `hookwright config set identity.owner NAME`")
    return ctx


def _resolve(path: str, invocation: Invocation) -> Path:
    return real(invocation.path(path))


def _report_conflict(obstacle: Path, ctx: CheckContext) -> int:
    name = display_name(name_of(obstacle, ctx))
    warn(("hookwright: ", "red"), f"{name} is not yours and was left unchanged. See `hookwright lock status`.")
    return 1
