"""Stops changes to files that another session has locked or the config protects. Every reason is fixed text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from hookwright.checks.context import CheckContext
from hookwright.checks.identity import our_holder
from hookwright.checks.suppression import matches_globs
from hookwright.model.action import Run
from hookwright.model.event import ToolCall
from hookwright.model.resource import Resource
from hookwright.model.verdict import NO_VERDICT, Decision, Objection, Verdict, combine, stop
from hookwright.rules.checks import check_rule
from hookwright.system.options import GLOBAL_OPTIONS, take_options
from hookwright.system.paths import is_inside, real, real_entry
from hookwright.workspace.locks import find_locks
from hookwright.workspace.project import Workspace
from hookwright.workspace.tree import entries_below, is_real_folder

_DISASTER = "shell/delete-system-or-home"
_FOREIGN_SESSION = (
    "This command could change a lock that is not this session's. Give `lock` this session's own --session-id."
)


def _stop(name: str, decision: Decision, paths: Iterable[Path] = (), *, reason: str = "") -> Verdict:
    rule = check_rule(f"action-guard/{name}")
    message = f"{rule.id}: {reason or f'{rule.why} {rule.instead}'}"
    targets = tuple(Resource("path", str(path)) for path in paths)
    return stop([Objection(rule, decision, message, targets, final=decision is Decision.DENY)])


def check(ctx: CheckContext) -> Verdict:
    call = ctx.event.call
    if call is None or not call.name or (call.changes_files and (call.malformed or not call.actions)):
        return _stop("malformed", Decision.DENY) if ctx.host.tested else NO_VERDICT
    if _acts_for_another_session(ctx):
        return _stop("foreign-lock", Decision.DENY, reason=_FOREIGN_SESSION)
    if not (named := ctx.analysis.changed_paths):
        return NO_VERDICT
    removed = list(map(real_entry, ctx.analysis.removed_paths))
    targets = list(dict.fromkeys([*removed, *map(real, ctx.analysis.written_paths)]))
    folders = list(filter(is_real_folder, removed))
    if folders and (refusal := _by_disaster(ctx)):
        return refusal
    # A link's own place counts for what is forbidden, but only the place it leads to for what is permitted.
    reached = list(dict.fromkeys([*named, *map(real_entry, named), *targets]))
    return (
        _by_locks(reached, folders, call, ctx)
        or _by_protected_list(reached, folders, ctx)
        or _by_allowlist(targets, call, ctx)
        or NO_VERDICT
    )


def _acts_for_another_session(ctx: CheckContext) -> bool:
    """`hookwright lock` believes the session that it is given, or that it has none: the user's own locks have none."""
    if not any("lock" in run.command for run in ctx.event.actions(Run)):
        return False
    ours, tree = our_holder(ctx), ctx.workspace.working_tree(ctx.event.cwd)
    for command in ctx.analysis.commands:
        options, words = take_options(list(command.words), GLOBAL_OPTIONS)
        if words[:2] == ["hookwright", "lock"] and words[2:3] in (["acquire"], ["release"]):
            claimed = replace(ours, session=options.get("--session-id", ""))
            locks = find_locks(ctx.workspace, [tree], below=[tree]).active
            if claimed != ours and any(lock.belongs_to(claimed) for lock in locks):
                return True
    return False


def _by_disaster(ctx: CheckContext) -> Verdict | None:
    """A whole disk or home is too large to search for locks, so the shell gate's refusal stands, and is final."""
    if not ctx.config.gate.enabled:
        return None
    from hookwright.checks import shell_gate

    if not any(violation.rule.id == _DISASTER for violation in ctx.once(shell_gate.find_violations)):
        return None
    objections = shell_gate.check(ctx).objections
    refusals = [replace(each, final=True) for each in objections if each.rule and each.rule.id == _DISASTER]
    return stop(refusals) if refusals else None


def _by_locks(paths: list[Path], folders: list[Path], call: ToolCall, ctx: CheckContext) -> Verdict | None:
    locks = find_locks(ctx.workspace, paths, below=folders)
    if locks.unreadable:
        return _stop("unreadable-lock", Decision.DENY)
    holder = our_holder(ctx)
    blocking = [lock for lock in locks.active if lock.affects(call.name) and lock.blocks(holder)]
    if not blocking:
        return None
    return _stop("protected-lock" if any(lock.protected for lock in blocking) else "foreign-lock", Decision.DENY)


def _by_protected_list(paths: list[Path], folders: list[Path], ctx: CheckContext) -> Verdict | None:
    if not (globs := ctx.config.action_guard.protected):
        return None
    contents = (Path(entry.path) for folder in folders for entry in entries_below(folder))
    names = _names_in_project(chain(paths, contents), ctx)
    return _stop("protected-path", Decision.DENY) if any(matches_globs(name, globs) for name in names) else None


def _by_allowlist(targets: list[Path], call: ToolCall, ctx: CheckContext) -> Verdict | None:
    workspace, guard = ctx.workspace, ctx.config.action_guard
    allowed, owner = guard.allowed, our_holder(ctx).owner
    if guard.protected and not (allowed or owner):  # The list is all that the user has asked for.
        return None
    targets = [target for target in targets if not _is_hosts_note(target, workspace)]
    if not call.changes_files:  # Commands keep scratch files in the temp folder all the time.
        targets = [target for target in targets if not workspace.is_temporary(target)]
    if not targets:
        return None
    if not (owner or allowed):
        return _stop("no-owner", Decision.ASK, targets)
    names = {target: next(_names_in_project([target], ctx), None) for target in targets}
    outside = [target for target, name in names.items() if name is None]
    unlisted = [target for target, name in names.items() if name and allowed and not matches_globs(name, allowed)]
    questions = {"outside-project": outside, "unlisted-path": unlisted}
    return combine(_stop(name, Decision.ASK, paths) for name, paths in questions.items() if paths)


def _is_hosts_note(path: Path, workspace: Workspace) -> bool:
    """Some hosts have the agent keep its plans and its memory outside the project."""
    from hookwright.hosts.locations import agent_notes

    return any(
        is_inside(path, folder) and matches_globs(path.relative_to(folder).as_posix(), globs)
        for folder, globs in agent_notes(workspace).items()
    )


def _names_in_project(paths: Iterable[Path], ctx: CheckContext) -> Iterator[str]:
    """Yield the paths that are inside the project, relative to it, for matching against globs."""
    # The work tree comes first, because hosts keep theirs inside the main clone.
    roots = dict.fromkeys([ctx.workspace.working_tree(ctx.event.cwd), real(ctx.workspace.root)])
    for path in paths:
        if root := next((root for root in roots if is_inside(path, root)), None):
            yield path.relative_to(root).as_posix() + ("/" if is_real_folder(path) else "")
