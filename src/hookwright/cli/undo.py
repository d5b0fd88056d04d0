"""`undo`: puts files back as a checkpoint has them."""

from __future__ import annotations

from typing import Annotated

from cyclopts import Parameter

from hookwright.checkpoints.plan import Plan, Target
from hookwright.checkpoints.save import SaveError
from hookwright.checkpoints.store import Store
from hookwright.checkpoints.undo import Undo, UndoError
from hookwright.cli.checkpoints import describe_turn, find_store, none_yet
from hookwright.cli.invocation import CommandError, InjectedInvocation
from hookwright.cli.output import confirm, say, warn
from hookwright.system.paths import is_inside, real_entry
from hookwright.system.text import pluralize, printable

_MAX_SHOWN = 50


def undo(
    *paths: str,
    to: int | None = None,
    dry_run: bool = False,
    yes: Annotated[bool, Parameter(alias="-y")] = False,
    invocation: InjectedInvocation,
) -> int:
    """Revert what the agent changed, deleted or created in its latest turn.

    It shows the plan and asks. It takes a checkpoint first, so an undo can be undone, and it never changes your git
    repository. Exits 1 if there are no checkpoints, if you decline, or if a file could not be restored.

    Examples: `hookwright undo`, `hookwright undo notes.md`, `hookwright undo --to 12 --dry-run`

    Parameters
    ----------
    paths
        Only these files or folders, even if you have edited them since.
    to
        Go back to this checkpoint, from `hookwright checkpoints`.
    dry_run
        Show the whole plan, and change nothing.
    yes
        Do not ask.
    """
    given = [real_entry(invocation.path(path)) for path in paths]
    if not (store := find_store(invocation, given)):
        warn(f"Nothing to undo: {none_yet(invocation)}.")
        return 1
    names = {"" if store.is_project and is_inside(store.root, path) else store.name_of(path) for path in given}
    try:
        prepared = Undo(store, names, to, invocation.overrides.session_id or "")
        _show(prepared.plan, prepared.target, store, limit=None if dry_run else _MAX_SHOWN)
        is_done = dry_run or not prepared.plan.changes or ((yes or confirm()) and _carry_out(prepared))
    except UndoError as error:
        raise CommandError(str(error)) from None
    except SaveError as error:
        raise CommandError(f"nothing was changed, because the present state cannot be saved first: {error}") from None
    for command in prepared.recovery_commands():
        say(("Commits were lost too. To bring them back, run:", "yellow"), f"\n  {command}")
    return 0 if is_done else 1


def _show(plan: Plan, target: Target | None, store: Store, limit: int | None) -> None:
    if target is None:
        say("Nothing to undo: no agent has changed a file. `hookwright checkpoints` lists the states for --to.")
        return
    what = f"before the turn of {describe_turn(target.turn)}" if target.turn else f"checkpoint {target.checkpoint}"
    say(("Back to " if plan.changes else "Nothing to change to get back to ", "bold"), what, f", in {store.root}")
    for change in sorted(plan.changes, key=lambda change: not plan.doubts[change.name])[:limit]:
        doubt = plan.doubts[change.name]
        verb, style = ("remove", "red") if not change.after else ("revert" if change.before else "restore", "green")
        say((f"  {verb:<8}", style), printable(change.name), (f" ({doubt})" if doubt else "", "yellow"))
    if limit and len(plan.changes) > limit:
        say(f"  and {len(plan.changes) - limit:,} more, which --dry-run lists")
    if plan.left_alone:
        say(("Left alone, unless you name them as in `hookwright undo PATH`:", "yellow"))
    for name, why in plan.left_alone.items():
        say(f"  {printable(name)}: {why}")


def _carry_out(prepared: Undo) -> bool:
    checkpoint, failed = prepared.carry_out()
    for name, why in failed.items():
        warn(("not restored: ", "red"), f"{printable(name)}: {why}")
    done = pluralize(len(prepared.plan.changes) - len(failed), "file")
    say((f"Put back {done}.", "green"), f" `hookwright undo --to {checkpoint}` takes this back.")
    return not failed
