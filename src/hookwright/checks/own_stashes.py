"""Remembers which stashes hold only the agent's work, so that it may drop those once a checkpoint has them."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

from hookwright.checkpoints.commits import stashes
from hookwright.checks.checkpoints import holds_commits
from hookwright.checks.context import CheckContext
from hookwright.detect.effects import Command, Keeps, Unstashes
from hookwright.model.event import EventType
from hookwright.model.resource import HOLE
from hookwright.model.verdict import NO_VERDICT, Fact, Verdict
from hookwright.system.paths import is_inside, native_path
from hookwright.workspace.authorship import Author
from hookwright.workspace.git import GitError, Repository

_PUSH = r"git stash($| -| push\b| save\b)"


class StashPlanned(Fact, frozen=True):
    """All that the call could stash is the agent's."""

    stored_as = "StashPlanned"

    call: str
    existing: tuple[str, ...]


class OwnStash(Fact, frozen=True):
    stored_as = "OwnStash"

    commit: str


def check(ctx: CheckContext) -> Verdict:
    pushes, call, repository = _pushes(ctx), ctx.event.call, ctx.workspace.repository_of(ctx.event.cwd)
    if not (pushes and call and repository):
        return NO_VERDICT
    present = tuple(stashes(repository))
    if ctx.event.type is EventType.AFTER_TOOL:
        plans = [plan for plan in ctx.session.recall(StashPlanned) if plan.call == call.id][-1:]
        return Verdict(remember=tuple(OwnStash(c) for plan in plans for c in present if c not in plan.existing))
    if ctx.analysis.effects_of(Unstashes) or any(push.ignored for push in pushes):
        return NO_VERDICT
    stashed = [change for change in repository.changes if not change.untracked or any(p.untracked for p in pushes)]
    is_own = stashed and all(ctx.authorship.of(change.path) is Author.AGENT for change in stashed)
    return Verdict(remember=(StashPlanned(call.id, present),)) if is_own else NO_VERDICT


def drops_only_saved_own_stashes(ctx: CheckContext) -> bool:
    commands, repository = _stash_commands(ctx), _repository_of_commands(ctx)
    if repository is None:
        return False
    # A push may fail or find nothing, so it shields no older stash from the drop.
    older, own = _within_reach(commands, repository), {fact.commit for fact in ctx.session.recall(OwnStash)}
    if not (own.issuperset(older) and holds_commits(older, ctx)):
        return False
    if pushes := [command for command in commands if re.match(_PUSH, _line(command))]:
        with suppress(GitError):
            return _pushes_only_saved_own_work(pushes, repository, ctx)
        return False
    return bool(older) and not _pushes(ctx)


def stashes_at_stake(ctx: CheckContext) -> list[str]:
    """Return the commits of the stashes that a call could drop, or none if they cannot be told."""
    repository = _repository_of_commands(ctx)
    return _within_reach(_stash_commands(ctx), repository) if repository and not _may_push(ctx) else []


def _pushes_only_saved_own_work(commands: list[Command], repository: Repository, ctx: CheckContext) -> bool:
    """A checkpoint is taken before the call, so it holds only what the call's first command stashes."""
    from hookwright.checks.recoverable import can_undo_discard

    first = next(command for command in ctx.analysis.commands if command.words[0] != "cd")
    if commands != [first] or HOLE in _line(first) or not (pushes := _pushes(ctx)):
        return False
    if any(command.words[0] == "git" and command.words[1] != "stash" for command in _stash_commands(ctx)):
        return False  # Git's own options may lead to another repository.
    stashed: list[Path] = []
    for push in pushes:
        place = repository.root if push.path == "/" else native_path(push.path)
        files = [c.path for c in repository.changes if is_inside(c.path, place) and (push.untracked or not c.untracked)]
        if push.ignored or not files:  # A pathspec that names no change may be a pattern.
            return False
        stashed += files
    is_own = all(ctx.authorship.of(path) is Author.AGENT for path in stashed)
    return is_own and can_undo_discard(stashed, ctx)


def _stash_commands(ctx: CheckContext) -> list[Command]:
    return [command for command in ctx.analysis.commands if any("stash" in word for word in command.words)]


def _repository_of_commands(ctx: CheckContext) -> Repository | None:
    """Return the repository that the call starts in, unless a stash command runs elsewhere."""
    repository_of = ctx.workspace.repository_of
    here = repository_of(ctx.event.cwd)
    is_here = all(not c.host and c.cwd and repository_of(ctx.analysis.cwd_of(c)) is here for c in _stash_commands(ctx))
    return here if is_here else None


def _within_reach(commands: list[Command], repository: Repository) -> list[str]:
    present = stashes(repository)
    # Each removal moves the later entries up, so together they reach no further than the sum.
    return present[: sum(_reach(command, len(present)) for command in commands)]


def _may_push(ctx: CheckContext) -> bool:
    """A partial or conditional push keeps nothing for certain, but may still add a stash."""
    return bool(_pushes(ctx)) or any(re.match(_PUSH, _line(command)) for command in _stash_commands(ctx))


def _pushes(ctx: CheckContext) -> list[Keeps]:
    return [keeps for keeps in ctx.analysis.effects_of(Keeps) if keeps.how == "stash"]


def _reach(command: Command, total: int) -> int:
    """Return how many entries from the top a command could remove. In doubt, all."""
    line = _line(command)
    if re.match(r"git stash (list|show|apply)\b", line) or re.match(_PUSH, line):
        return 0
    entry = re.fullmatch(r"git stash (?:drop|pop)(?: (\d+)| stash@\{(\d+)\})?", line)
    return int(entry[1] or entry[2] or 0) + 1 if entry else total


def _line(command: Command) -> str:
    return " ".join(word for word in command.words if word not in ("-q", "--quiet", "--index"))
