"""Applies what the checkpoints hold to the shell gate's questions about deleting a branch or a stash."""

from __future__ import annotations

from contextlib import suppress

from msgspec.structs import replace

from hookwright.checkpoints.commits import stashes
from hookwright.checks.checkpoints import holds_commits
from hookwright.checks.context import CheckContext
from hookwright.checks.own_stashes import drops_only_saved_own_stashes, stashes_at_stake
from hookwright.detect.effects import Resource
from hookwright.detect.policy.violations import Violation
from hookwright.system.paths import native_path
from hookwright.workspace.git import GitError, Repository

_STASH, _BRANCH = "shell/drop-stash", "shell/delete-unmerged-branch"


def loses_only_saved_own_work(violation: Violation, ctx: CheckContext) -> bool:
    if violation.rule.id != _BRANCH:
        return violation.rule.id == _STASH and drops_only_saved_own_stashes(ctx)
    # What the call itself commits is in no checkpoint yet.
    is_own = not ctx.analysis.runs_git("commit") and all(_is_agents(branch, ctx) for branch in violation.targets)
    return is_own and holds_commits(_at_stake(violation, ctx), ctx)


def with_stashes_named(violation: Violation, ctx: CheckContext) -> Violation:
    """An answer holds for the stashes that are there now, and not for work that is stashed later."""
    if violation.rule.id != _STASH:
        return violation
    return replace(violation, targets=tuple(_with_stashes(target, ctx) for target in violation.targets))


def _with_stashes(target: Resource, ctx: CheckContext) -> Resource:
    repository = ctx.workspace.repository_of(native_path(target.name)) if target.known and not target.within else None
    return replace(target, within=" ".join(commit[:12] for commit in stashes(repository))) if repository else target


def commits_sentence(violation: Violation, ctx: CheckContext) -> str:
    """Say whether undo helps. Empty for a violation of any other rule."""
    if violation.rule.id not in (_STASH, _BRANCH):
        return ""
    if (commits := _at_stake(violation, ctx)) and holds_commits(commits, ctx):
        return "A checkpoint holds the commits, so `hookwright undo` would show how to bring them back."
    return "`hookwright undo` may not be able to bring it back."


def _at_stake(violation: Violation, ctx: CheckContext) -> list[str]:
    return stashes_at_stake(ctx) if violation.rule.id == _STASH else [_tip_of(each, ctx) for each in violation.targets]


def _repository_of(branch: Resource, ctx: CheckContext) -> Repository | None:
    return ctx.workspace.repository_of(native_path(branch.within)) if branch.known else None


def _is_agents(branch: Resource, ctx: CheckContext) -> bool:
    naming = [c for c in ctx.analysis.commands if c.words[0] == "git" and branch.name in " ".join(c.words)]
    if len(naming) > 1:  # Another command may give the name to other work first.
        return False
    with suppress(GitError):
        if repository := _repository_of(branch, ctx):
            return ctx.authorship.made_branch(repository, branch.name)
    return False


def _tip_of(branch: Resource, ctx: CheckContext) -> str:
    with suppress(GitError):
        if repository := _repository_of(branch, ctx):
            return repository.tip_of(branch.name)
    return ""
