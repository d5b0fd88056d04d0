"""Asks before the agent changes Hookwright's config or hook settings. Reading them is allowed."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from hookwright.checks.context import CheckContext
from hookwright.checks.messages import display_name
from hookwright.detect.effects import Deletes, Discards, Keeps, Moves, Writes, shown
from hookwright.model.action import Run, Substitute
from hookwright.model.resource import HOLE, Resource
from hookwright.model.verdict import NO_VERDICT, Decision, Objection, Verdict, stop
from hookwright.system.paths import native_path, real, self_and_parents

if TYPE_CHECKING:
    from hookwright.workspace.edits import FileChange
    from hookwright.workspace.guarded import GuardedFiles


def check(ctx: CheckContext) -> Verdict:
    changes_files = any(isinstance(e, Writes | Deletes | Moves | Discards | Keeps) for e in ctx.analysis.effects)
    if not changes_files or not (reasons := list(_reasons(ctx))):
        return NO_VERDICT
    from hookwright.rules.checks import check_rule

    rule = check_rule("self-protection")
    return stop(Objection(rule, Decision.ASK, f"{rule.id}: {reason}", targets) for reason, targets in reasons)


def _reasons(ctx: CheckContext) -> Iterator[tuple[str, tuple[Resource, ...]]]:
    """A change that may disable the guard has no target, so that no earlier answer covers it."""
    from hookwright.hosts.locations import moved_folders, protected_paths, settings_folders
    from hookwright.workspace.guarded import GuardedFiles

    workspace, analysis = ctx.workspace, ctx.analysis
    guarded = GuardedFiles(
        workspace, ctx.settings.files, protected_paths(), settings_folders(), moved_folders(workspace)
    )
    # Removing the home folder is left to the shell gate.
    removed = set(analysis.removed_paths).difference(self_and_parents(workspace.folders.home))
    targets = [write.target for write in analysis.effects_of(Writes)]
    guessed = [native_path(t.path) for t in targets if t.guessed and t.extent == "itself" and not t.host]
    named = {
        path: what
        for path in dict.fromkeys([*analysis.changed_paths, *guessed])
        if (what := guarded.at(path) or guarded.at(real(path))) or (path in removed and (what := guarded.below(path)))
    }
    for path, what in named.items():
        if (resources := _targets(path, guarded, ctx)) is not None:
            name = display_name(workspace.name_of(path))
            yield f"{name} holds {what}. Only the user may change that, so leave it to them.", resources
    also_removed = [
        f"{display_name(workspace.name_of(path))} ({what})"
        for path, what in guarded.removed_indirectly(analysis.effects).items()
        if not removed.intersection(self_and_parents(path)).intersection(named)
    ]
    if also_removed:
        yield f"This command would also remove {', '.join(also_removed)}. Name only what you mean to remove.", ()


def _targets(path: Path, guarded: GuardedFiles, ctx: CheckContext) -> tuple[Resource, ...] | None:
    """Return None for a change that is not our business."""
    from hookwright.workspace.settings_changes import Impact

    is_removed = path in ctx.analysis.removed_paths
    impact = Impact.MAY_DISABLE if is_removed else guarded.impact(path, _sure_change(path, ctx))
    return {Impact.NONE: None, Impact.KEEPS_GUARD: (Resource("path", str(real(path))),)}.get(impact, ())


def _sure_change(path: Path, ctx: CheckContext) -> FileChange | None:
    """Of several writes to one file, we cannot tell which will run last."""
    analysis, file = ctx.analysis, real(path)
    writes = [write for write in analysis.effects_of(Writes) if file in map(real, write.target.paths)]
    if len(writes) != 1 or writes[0].target.guessed or analysis.effects_of(Moves):
        return None
    if ctx.event.actions(Run) and any(isinstance(edit, Substitute) for edit in writes[0].edits):
        return None  # Our reading of a command's substitution is only approximate.
    return next((c for c in analysis.file_changes if c.path == path and shown(HOLE) not in c.after), None)
