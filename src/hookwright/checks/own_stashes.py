"""Remembers which stashes hold only the agent's work, so that it may drop those once a checkpoint has them."""

from __future__ import annotations

import re

from hookwright.checkpoints.commits import stashes
from hookwright.checks.checkpoints import holds_commits
from hookwright.checks.context import CheckContext
from hookwright.detect.effects import Command, Keeps, Unstashes
from hookwright.model.event import EventType
from hookwright.model.verdict import NO_VERDICT, Fact, Verdict
from hookwright.workspace.authorship import Author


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
    at_stake, own = stashes_at_stake(ctx), {fact.commit for fact in ctx.session.recall(OwnStash)}
    return bool(at_stake) and own.issuperset(at_stake) and holds_commits(at_stake, ctx)


def stashes_at_stake(ctx: CheckContext) -> list[str]:
    """Return the commits of the stashes that a call could drop, or none if they cannot be told."""
    commands = [command for command in ctx.analysis.commands if any("stash" in word for word in command.words)]
    repository = ctx.workspace.repository_of(ctx.event.cwd)
    is_here = all(
        not c.host and c.cwd and ctx.workspace.repository_of(ctx.analysis.cwd_of(c)) is repository for c in commands
    )
    if not (repository and is_here) or _pushes(ctx):
        return []
    present = stashes(repository)
    # Each removal moves the later entries up, so together they reach no further than the sum.
    return present[: sum(_reach(command, len(present)) for command in commands)]


def _pushes(ctx: CheckContext) -> list[Keeps]:
    return [keeps for keeps in ctx.analysis.effects_of(Keeps) if keeps.how == "stash"]


def _reach(command: Command, total: int) -> int:
    """Return how many entries from the top a command could remove. In doubt, all."""
    line = " ".join(word for word in command.words if word not in ("-q", "--quiet", "--index"))
    if re.match(r"git stash (list|show|apply)\b", line):
        return 0
    entry = re.fullmatch(r"git stash (?:drop|pop)(?: (\d+)| stash@\{(\d+)\})?", line)
    return int(entry[1] or entry[2] or 0) + 1 if entry else total
