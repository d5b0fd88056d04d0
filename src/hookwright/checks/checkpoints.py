"""Keeps the project's checkpoints up to date, and tells other checks what undo could bring back. It stops no call."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from hookwright.checkpoints.records import CallEnded, CallStarted, Report, TurnEnded, TurnStarted
from hookwright.checkpoints.store import Store
from hookwright.checks.context import CheckContext
from hookwright.detect.effects import AppliesPatch, ChangesAccess, Deletes, Discards, Hazard, Moves, Unknown, Writes
from hookwright.hosts import MANUAL_HOST
from hookwright.model.action import McpCall, Run
from hookwright.model.event import EventType, ToolCall
from hookwright.model.verdict import NO_VERDICT, Verdict
from hookwright.rules.loader import read_data
from hookwright.system.folders import REPLAY_STATE
from hookwright.system.paths import is_inside, native_path, real, real_entry
from hookwright.system.posix import changed_at, file_clock
from hookwright.system.text import shorten
from hookwright.workspace.authorship import Author
from hookwright.workspace.disk import kind_of, status_of
from hookwright.workspace.project import Workspace
from hookwright.workspace.tree import is_real_folder

if TYPE_CHECKING:
    from hookwright.checkpoints.index import Index

_RESERVED_SECONDS = 2.0
"""Of the event's deadline, for the other checks and the reply."""
_SMALL_PROJECT_FILES = 2_000
"""Without a server, a project up to this size is saved after each call too."""
_REPORTING_DELAY_MS = 2000
_LONGEST_LABEL = 80
_LONGEST_SECRET = 10_000
_MAX_NAMED_PATHS = 200
_CHANGES = (Writes, Deletes, Moves, Discards, ChangesAccess, AppliesPatch, Hazard, Unknown)


def check(ctx: CheckContext) -> Verdict:
    event = ctx.event
    if not _is_live(ctx):
        return NO_VERDICT
    with suppress(OSError):  # `state_notice` reports a state folder that cannot be written.
        if event.call is None:
            _between_calls(ctx)
        elif _may_change_files(event.call, ctx):
            (_before if event.type is EventType.BEFORE_TOOL else _after)(event.call, ctx)
    if not ctx.session.recall(Report):
        return NO_VERDICT
    from hookwright.checks.checkpoint_notices import notices

    return notices(ctx)


def can_undo(paths: Sequence[Path], ctx: CheckContext) -> bool:
    """Say whether a checkpoint holds all of some files or folders as they are now. Takes one first, once per call."""
    from hookwright.checkpoints.coverage import holds

    index, store = ctx.once(_fresh_index), ctx.once(store_of)
    return all(holds(index, store, real_entry(path)) for path in paths)


def holds_commits(commits: Sequence[str], ctx: CheckContext) -> bool:
    """Say whether a checkpoint holds some branches' or stashes' commits. Takes one first, once per call."""
    saved = ctx.once(_fresh_index).head.commits.values()
    return {commit for each in saved if each.complete for commit in each.references.values()}.issuperset(commits)


def store_of(ctx: CheckContext) -> Store:
    old = ctx.workspace
    workspace = Workspace(old.root, old.env, old.folders, old.deadline - _RESERVED_SECONDS)
    return Store.around(old.working_tree(ctx.event.cwd), workspace, ctx.config.checkpoints)


def _is_live(ctx: CheckContext) -> bool:
    """A replay or an explanation changes no file."""
    return ctx.event.host != MANUAL_HOST and REPLAY_STATE not in ctx.workspace.env


def _between_calls(ctx: CheckContext) -> None:
    event, store = ctx.event, ctx.once(store_of)
    now = file_clock()[1]
    # A Stop is the last chance to report a loss, so it waits for the calls that no save has seen.
    must_wait = event.type is EventType.STOP and (store.is_save_due or store.has_unsaved_call)
    if event.type is not EventType.PROMPT:
        store.record(TurnEnded(event.session, event.host, now))
    elif not event.generated:
        store.record(TurnStarted(event.session, event.host, now, _label(event.prompt, ctx)))
        store.resume()
    if store.is_paused:
        return
    store.request_save()
    if must_wait or (not _hand_over(ctx) and event.type is EventType.PROMPT):
        from hookwright.checkpoints import saver

        # Pruning is left to a server, if there is one.
        (saver.save_if_due if ctx.save_in_background else saver.save_and_tidy)(store, event.session)
        _leave_unfinished(ctx)


def _before(call: ToolCall, ctx: CheckContext) -> None:
    event, store = ctx.event, ctx.once(store_of)
    if not store.is_paused:
        _save_first(call, ctx)
    paths = None if call.runs_a_program else _names(ctx.once(_changed_paths), store)
    store.record(CallStarted(event.session, event.host, file_clock()[1], call.id, paths, _announced(ctx)))


def _save_first(call: ToolCall, ctx: CheckContext) -> None:
    store = ctx.once(store_of)
    if not _needs_own_save(ctx):
        if store.is_save_due and (call.runs_a_program or not ctx.save_in_background or _changes_newer_file(ctx)):
            from hookwright.checkpoints.saver import save_if_due

            save_if_due(store, ctx.event.session)
            _leave_unfinished(ctx)
        # After the wait, because the save that was under way usually holds the file.
        if store.is_paused or not _changes_newer_file(ctx):
            return
    ctx.once(_fresh_index)


def _after(call: ToolCall, ctx: CheckContext) -> None:
    event, store, now = ctx.event, ctx.once(store_of), file_clock()[0]
    duration = event.result.duration_ms if event.result else None
    not_before = 0 if duration is None else now - (duration + _REPORTING_DELAY_MS) * 10**6
    label = _label(" ".join(run.command for run in event.actions(Run)) or call.name, ctx)
    store.record(CallEnded(event.session, event.host, now, call.id, label, not_before))
    if not store.is_paused and (ctx.save_in_background or store.last_scan[1] <= _SMALL_PROJECT_FILES):
        store.request_save()
        if not _hand_over(ctx):
            from hookwright.checkpoints.saver import save_if_due

            save_if_due(store, event.session)


def _fresh_index(ctx: CheckContext) -> Index:
    from hookwright.checkpoints.index import Index, load_index
    from hookwright.checkpoints.saver import fresh_index

    if not ctx.config.checkpoints.enabled or REPLAY_STATE in ctx.workspace.env:
        return Index()
    store = ctx.once(store_of)
    if store.is_paused or not _is_live(ctx) or time.monotonic() > store.workspace.deadline:
        return load_index(store)
    index = fresh_index(store, ctx.event.session, ctx.once(_outside_names))
    _leave_unfinished(ctx)
    return index


def _hand_over(ctx: CheckContext) -> bool:
    return bool(ctx.save_in_background and ctx.save_in_background(ctx.once(store_of), ctx.event.session))


def _leave_unfinished(ctx: CheckContext) -> None:
    """Without a server, a save that ran out of time goes on at the next prompt, so that it does not slow each call."""
    store = ctx.once(store_of)
    if time.monotonic() > store.workspace.deadline and store.is_save_due and not _hand_over(ctx):
        store.pause()


def _may_change_files(call: ToolCall, ctx: CheckContext) -> bool:
    if call.changes_files or ctx.event.actions(McpCall):
        return True
    if not ctx.event.actions(Run):
        return False
    analysis = ctx.analysis
    if ctx.event.result and analysis.failed:
        return True
    changes = any(isinstance(effect, _CHANGES) and not _is_to_a_device(effect) for effect in analysis.effects)
    return changes or not all(_is_read_only(command.words) for command in analysis.commands)


def _is_to_a_device(effect: object) -> bool:
    return isinstance(effect, Writes) and effect.target.path.startswith("/dev/")


def _is_read_only(words: tuple[str, ...]) -> bool:
    if words[:1] == ("git",):
        return len(words) > 1 and words[1] in _words("read_only_git_commands")
    return not words or words[0] in _words("read_only_programs")


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(read_data("checkpoints.toml")[name].split())


def _changed_paths(ctx: CheckContext) -> list[Path]:
    analysis = ctx.analysis
    emptied = [path for delete in analysis.effects_of(Deletes) if delete.content_only for path in delete.target.paths]
    changed = [*map(real_entry, analysis.removed_paths), *map(real, [*analysis.written_paths, *emptied])]
    return list(dict.fromkeys(changed))


def _needs_own_save(ctx: CheckContext) -> bool:
    """Say whether the call is known to change something of which no stamp tells whether a checkpoint holds it."""
    store = ctx.once(store_of)
    if ctx.once(_outside_names) or ctx.analysis.effects_of(Discards) or not store.last_scan[0]:
        return True
    return any(is_real_folder(path) and _is_saved(path, store) for path in map(real_entry, ctx.analysis.removed_paths))


def _changes_newer_file(ctx: CheckContext) -> bool:
    """Say whether the call is known to change a file that may be newer than the last checkpoint."""
    store = ctx.once(store_of)
    statuses = {path: status for path in ctx.once(_changed_paths) if (status := status_of(path))}
    last_scan = store.last_scan[0] if statuses else 0
    return any(changed_at(status) >= last_scan and _is_saved(path, store) for path, status in statuses.items())


def _is_saved(path: Path, store: Store) -> bool:
    from hookwright.detect.paths import is_regenerable

    return store.covers(path) and not is_regenerable(store.name_of(path))


def _outside_names(ctx: CheckContext) -> list[str]:
    store, workspace = ctx.once(store_of), ctx.workspace
    paths = [path for path in ctx.once(_changed_paths) if not store.covers(path)]
    removed = set(map(real_entry, ctx.analysis.removed_paths)) if paths else set()
    # To write into a folder destroys nothing, and the agent's own scratch files are not worth a wait.
    paths = [path for path in paths if path in removed or kind_of(str(path)) == "file"]
    paths = [p for p in paths if not (workspace.is_temporary(p) and ctx.authorship.of(p) is not Author.USER)]
    if not paths:
        return []
    from hookwright.checkpoints.outside import outside_names

    return outside_names(paths, store)


def _announced(ctx: CheckContext) -> tuple[str, ...]:
    if not (ctx.config.gate.enabled and ctx.analysis.runs):
        return ()
    from hookwright.checks.shell_gate import find_violations

    targets = [target for violation in ctx.once(find_violations) for target in violation.targets]
    paths = [
        native_path(target.name) for target in targets if target.kind == "path" and target.known and not target.within
    ]
    return _names(paths, ctx.once(store_of))


def _names(paths: list[Path], store: Store) -> tuple[str, ...]:
    """Too many for a line of the journal stand for the whole project."""
    is_whole = len(paths) > _MAX_NAMED_PATHS or any(is_inside(store.root, path) for path in paths)
    return ("",) if is_whole else tuple(map(store.name_of, paths))


def _label(text: str, ctx: CheckContext) -> str:
    from hookwright.results.secrets import redact_secrets

    # Masked before it is cut: half a secret would no longer be recognised.
    return shorten(" ".join(redact_secrets(text[:_LONGEST_SECRET], ctx.config).split()), _LONGEST_LABEL)
