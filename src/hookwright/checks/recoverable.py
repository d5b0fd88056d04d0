"""Applies what the checkpoints hold to the shell gate's questions."""

from __future__ import annotations

from pathlib import Path

from hookwright.checks.checkpoints import can_undo
from hookwright.checks.context import CheckContext
from hookwright.detect.paths import is_regenerable
from hookwright.detect.policy.violations import Violation
from hookwright.system.paths import native_path
from hookwright.workspace.disk import list_folder, status_of
from hookwright.workspace.git import GitError

_LOSSES = frozenset(
    f"shell/{name}"
    for name in (
        "delete-outside-project",
        "git-internals",
        "delete-unsaved-work",
        "delete-whole-tree",
        "discard-work",
        "irreplaceable-file",
        "overwrite-unsaved-work",
        "unknown-target",
    )
)
_OUT_OF_REACH = frozenset(
    f"shell/{name}"
    for name in (
        "destroy-backup",
        "destroy-cloud-resource",
        "destroy-cluster-resource",
        "destroy-container-data",
        "destroy-forge-resource",
        "destroy-infrastructure",
        "destroy-secret",
        "destroy-service-resource",
        "force-push",
    )
)


def is_recoverable(violation: Violation, ctx: CheckContext) -> bool | None:
    """Say whether undo could bring back all that would be lost. None unless it asks about a loss of files or data."""
    rule, targets = violation.rule, violation.targets
    if rule.decision == "ask" and rule.id in _OUT_OF_REACH:
        return False
    if rule.decision != "ask" or not (rule.id in _LOSSES or all(target.kind == "database" for target in targets)):
        return None
    paths = [native_path(target.name) for target in targets if target.known and not target.within]
    if len(paths) < len(targets) or not all(path.is_absolute() for path in paths):
        return False
    if rule.id == "shell/irreplaceable-file" and not any(map(status_of, paths)):
        return None
    if rule.id == "shell/delete-whole-tree":
        entries = [entry for path in paths for entry in list_folder(str(path))]
        paths = [Path(entry) for entry in entries if entry.name != ".git" and not is_regenerable(entry.name)]
    return can_undo_discard(paths, ctx) if rule.id == "shell/discard-work" else can_undo(paths, ctx)


def can_undo_discard(paths: list[Path], ctx: CheckContext) -> bool:
    """Say whether a checkpoint holds all that is lost when git resets some files, on disk and in its index."""
    return can_undo(paths, ctx) and not _has_staged_version(paths, ctx)


def undo_sentence(recoverable: bool) -> str:
    if recoverable:
        return "A checkpoint holds all of it, so `hookwright undo` could bring it back."
    return "`hookwright undo` could not bring all of it back."


def _has_staged_version(paths: list[Path], ctx: CheckContext) -> bool:
    """A checkpoint holds what is on disk, and not a third version that is only in git's index."""
    repositories = set(filter(None, map(ctx.workspace.repository_of, {path.parent for path in paths})))
    try:
        changes = [change for repository in repositories for change in repository.changes]
    except GitError:
        return True
    return not {c.path for c in changes if c.staged not in " ?" and c.unstaged != " "}.isdisjoint(paths)
