"""`checkpoints`, `checkpoints diff` and `checkpoints prune`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from hookwright.checkpoints import prune as pruning
from hookwright.checkpoints.objects import Objects
from hookwright.checkpoints.records import Change, Checkpoint, Turn
from hookwright.checkpoints.store import Store
from hookwright.checkpoints.undo import LOCK_WAIT_SECONDS
from hookwright.cli.invocation import CommandError, InjectedInvocation, Invocation
from hookwright.cli.output import print_exactly, print_json, say, warn
from hookwright.model.limits import MEGABYTE
from hookwright.system.paths import is_inside, real
from hookwright.system.text import first_few, pluralize, printable

app = App("checkpoints")

_MAX_NAMED = 4


@app.default
def show(*, as_json: Annotated[bool, Parameter(name="--json")] = False, invocation: InjectedInvocation) -> None:
    """List, compare or prune the saved states that `undo` goes back to.

    With no command, it lists this project's checkpoints, oldest first and by turn, with the files that changed.

    Examples: `hookwright checkpoints`, `hookwright checkpoints diff 12`

    Parameters
    ----------
    as_json
        Print a JSON array.
    """
    store = find_store(invocation)
    checkpoints = Objects(store).checkpoints() if store else []
    if as_json:
        print_json([_as_json(checkpoint) for checkpoint in checkpoints])
        return
    if not checkpoints:
        warn(none_yet(invocation))
    with_changes = (checkpoint for checkpoint in checkpoints if checkpoint.changes or checkpoint is checkpoints[0])
    for turn, of_turn in groupby(with_changes, key=lambda checkpoint: checkpoint.turn):
        say((turn.host, "bold"), f'  "{printable(turn.prompt)}"' if turn.prompt else "")
        for checkpoint in of_turn:
            _show_one(checkpoint)
    for name, why in checkpoints[-1].unsaved.items() if checkpoints else ():
        say(("not saved: ", "yellow"), f"{printable(name)}, because {why}")


@app.command
def diff(checkpoint: int, /, *, invocation: InjectedInvocation) -> None:
    """Show what changed in a checkpoint as a patch, with credentials masked.

    The oldest checkpoint has nothing before it, so it is compared with the latest.

    Parameters
    ----------
    checkpoint
        Its id, from `hookwright checkpoints`.
    """
    from hookwright.results.secrets import redact_secrets

    if not (store := find_store(invocation)):
        raise CommandError(none_yet(invocation))
    objects = Objects(store)
    checkpoints = objects.checkpoints()
    old, new = _with_id(checkpoint, checkpoints).previous, checkpoint
    if old not in objects.times():
        old, new = checkpoint, checkpoints[-1].id
        warn(f"No checkpoint is kept from before {old}, so this is what has changed since, up to {new}.")
    patch = objects.diff(old, new).decode(errors="surrogateescape")
    print_exactly(redact_secrets(patch, invocation.settings.config))


@app.command
def prune(*, invocation: InjectedInvocation) -> None:
    """Remove the checkpoints, of all projects, that are past `keep_days` or `max_size`."""
    workspace, config = invocation.workspace, invocation.settings.config.checkpoints
    removed = pruning.prune(Store.around(invocation.project, workspace, config), LOCK_WAIT_SECONDS)
    size = sum(map(pruning.size_of, Store.all(workspace, config)))
    say(f"Removed {pluralize(removed, 'checkpoint')}. The rest take {size / MEGABYTE:,.1f} MB.")


def find_store(invocation: Invocation, paths: Sequence[Path] = ()) -> Store | None:
    """The project's folder may be gone, and the user in the folder above it, or still in the deleted one."""
    workspace, config = invocation.workspace, invocation.settings.config.checkpoints
    here = invocation.cwd
    if here == here.parent and os.path.isabs(last_known := invocation.env.get("PWD", "")):
        here = Path(last_known)
    stores = [store for store in Store.all(workspace, config) if Objects(store).times()]
    for place in map(real, filter(None, (invocation.overrides.project_dir, *paths[:1], here))):
        nearest = Store.around(place, workspace, config).root
        around = [store for store in stores if is_inside(place, store.root)]
        if around := [store for store in around if is_inside(store.root, nearest) or not (nearest / ".git").exists()]:
            return max(around, key=lambda store: len(store.root.parts))
    gone = [store for store in stores if is_inside(store.root, real(here)) and not store.root.exists()]
    return max(gone, key=lambda store: store.last_scan, default=None)


def none_yet(invocation: Invocation) -> str:
    if not invocation.settings.config.checkpoints.enabled:
        return f"{invocation.project} has no checkpoints, because checkpoints.enabled is false"
    return f"{invocation.project} has no checkpoints; the first is taken when an agent with our hooks gets a prompt"


def _with_id(number: int, checkpoints: list[Checkpoint]) -> Checkpoint:
    for checkpoint in checkpoints:
        if checkpoint.id == number:
            return checkpoint
    raise CommandError(f"there is no checkpoint {number}; `hookwright checkpoints` lists them")


def describe_turn(turn: Turn) -> str:
    when = datetime.fromtimestamp(turn.at / 10**9).strftime(" at %Y-%m-%d %H:%M") if turn.at else ""
    return printable(f"{turn.host}{when}" + (f' ("{turn.prompt}")' if turn.prompt else ""))


def _show_one(checkpoint: Checkpoint) -> None:
    when = datetime.fromtimestamp(checkpoint.time).strftime("%Y-%m-%d %H:%M:%S")
    rows = [(printable(step.label or "a call"), f": {_summary(step.changes)}") for step in checkpoint.steps]
    if checkpoint.other_changes:
        rows.append(("not by an agent", f": {_summary(checkpoint.other_changes)}"))
    for cause, changes in rows or [("", f"{pluralize(checkpoint.files, 'file')} saved")]:
        say((f"{checkpoint.id:>6}", "bold"), (f"  {when}  ", "dim"), (cause, "cyan"), changes)


def _kind(change: Change) -> str:
    return "deleted" if not change.after else "changed" if change.before else "created"


def _summary(changes: Sequence[Change]) -> str:
    return first_few(changes, _MAX_NAMED, lambda change: f"{_kind(change)} {printable(change.name)}")


def _as_json(checkpoint: Checkpoint) -> dict[str, object]:
    by_call = [(change, step.label or "a call") for step in checkpoint.steps for change in step.changes]
    changes = [*by_call, *((change, None) for change in checkpoint.other_changes)]
    return {
        "id": checkpoint.id,
        "time": datetime.fromtimestamp(checkpoint.time, UTC).isoformat(timespec="seconds"),
        "agent": checkpoint.turn.host,
        "session": checkpoint.turn.session,
        "prompt": checkpoint.turn.prompt,
        "files": [{"path": change.name, "change": _kind(change), "call": call} for change, call in changes],
        "not_saved": checkpoint.unsaved,
    }
