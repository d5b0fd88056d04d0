"""Records what the agent's calls change, to tell its work from the user's. It produces no message."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hookwright.checks.context import CheckContext
from hookwright.detect.effects import Keeps, Moves, Unstashes, Writes
from hookwright.model.event import EventType, ToolCall
from hookwright.model.verdict import NO_VERDICT, Fact, Verdict
from hookwright.system.posix import file_clock
from hookwright.workspace.command_times import CommandEnded, CommandStarted
from hookwright.workspace.git import GitError
from hookwright.workspace.writes import UNKNOWN, content_fingerprint, finish_write, plan_write

_REPORTING_DELAY_MS = 2000
_MAX_RECORDED_WRITES = 200
_STASH_ENTRY = r"(?:stash@\{)?(\d+)\}?"


def check(ctx: CheckContext) -> Verdict:
    event = ctx.event
    if event.call is None:
        facts = _observe(ctx)
    elif event.type is EventType.BEFORE_TOOL:
        facts = _before(event.call, ctx)
    else:
        facts = _after(event.call, ctx)
    remember = tuple(facts)
    return Verdict(remember=remember) if remember else NO_VERDICT


def _observe(ctx: CheckContext) -> Iterator[Fact]:
    """Take the baseline once. Between turns the user edits too, and a later command may touch those same files."""
    authorship = ctx.authorship
    if not authorship.has_baseline:
        ctx.session.prune_old_sessions()
    elif ctx.event.type is not EventType.PROMPT or ctx.event.generated:
        return
    if seen := authorship.observe_users_files():
        yield seen


def _before(call: ToolCall, ctx: CheckContext) -> Iterator[Fact]:
    workspace, analysis = ctx.workspace, ctx.analysis
    planned: dict[Path, str]
    if call.runs_a_program:
        yield CommandStarted(call.id, file_clock()[1])
        with suppress(GitError):
            yield from filter(None, _before_git_moves_work(ctx))
        # The user may have edited these in mid-turn, which only their present content can show.
        moved = {move.destination for move in analysis.effects_of(Moves)}
        writes = [write for write in analysis.effects_of(Writes) if write.edits or write.target.path not in moved]
        written = [path for write in writes for path in write.target.paths]
        planned = dict.fromkeys(written[:_MAX_RECORDED_WRITES], UNKNOWN)
    else:
        planned = dict.fromkeys(analysis.removed_paths, "")
        planned |= {change.path: content_fingerprint(workspace, change.after) for change in analysis.file_changes}
    yield from (plan_write(workspace, call.id, path, after) for path, after in planned.items())


def _before_git_moves_work(ctx: CheckContext) -> Iterator[Fact | None]:
    """Look for the user's work while it can be told: once git has moved it, a command was the last to write it."""
    analysis, authorship = ctx.analysis, ctx.authorship
    if any(keeps.how == "stash" for keeps in analysis.effects_of(Keeps)):
        yield authorship.observe_users_files(shared=True)
        yield authorship.observe_users_versions()
    elif analysis.effects_of(Unstashes):
        words = (word for command in analysis.commands if "stash" in command.words for word in command.words)
        numbers = [match[1] for word in words if (match := re.fullmatch(_STASH_ENTRY, word))]
        yield from (authorship.observe_stash(f"stash@{{{number}}}") for number in numbers or ["0"])
    elif analysis.runs_git("commit") and (analysis.runs_git("switch", "checkout") or authorship.switched_branch()):
        yield authorship.observe_users_files()  # The agent may delete a branch of its own.


def _after(call: ToolCall, ctx: CheckContext) -> Iterator[Fact]:
    result, workspace = ctx.event.result, ctx.workspace
    if call.runs_a_program:
        now = file_clock()[0]
        duration = result.duration_ms if result else None
        yield CommandEnded(call.id, now, 0 if duration is None else now - (duration + _REPORTING_DELAY_MS) * 10**6)
    elif result and not result.failed:
        yield from (finish_write(workspace, call.id, path) for path in ctx.analysis.written_paths)
