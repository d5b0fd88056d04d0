"""`explain`."""

from __future__ import annotations

import shlex
import time
from collections.abc import Iterable

from hookwright.analysis.describe import describe
from hookwright.checks import shell_gate
from hookwright.cli.invocation import InjectedInvocation, Invocation
from hookwright.cli.output import say, warn_of_config
from hookwright.detect.effects import Command, Resource, shown
from hookwright.engine.exceptions import drop_covered
from hookwright.engine.marker_guard import guard_markers
from hookwright.engine.pipeline import run_checks
from hookwright.model.action import Run
from hookwright.model.event import EventType, ToolCall
from hookwright.model.timing import allowed_seconds
from hookwright.model.verdict import Decision
from hookwright.results.secrets import redact_secrets
from hookwright.system.text import printable, shorten
from hookwright.workspace.logs import read_decisions

_MAX_TARGETS = 10
_MAX_LINE_LENGTH = 300
_COLOURS = {Decision.ALLOW: "bold green", Decision.ASK: "bold yellow", Decision.DENY: "bold red"}


def explain(command: str, /, *, invocation: InjectedInvocation) -> None:
    """Explain the verdict for a shell command without running it.

    Example: `hookwright explain 'cd src && git checkout -- .'`

    Parameters
    ----------
    command
        In single quotes. It is checked as part of the last session in which a call was stopped here, or of the one
        that `--session-id` names.
    """
    warn_of_config(invocation.settings)
    call = ToolCall("Bash", "explain", {"command": command}, (Run(command, invocation.cwd),))
    ctx = invocation.check_context(EventType.BEFORE_TOOL, call, session=_last_stopped_session(invocation))
    ctx.workspace.deadline = time.monotonic() + allowed_seconds(EventType.BEFORE_TOOL)
    commands, effects = ctx.analysis.commands, ctx.analysis.effects
    verdict = guard_markers(drop_covered(run_checks(ctx), ctx)[0], ctx)

    def section(title: str, lines: Iterable[str]) -> None:
        say((title, "bold"))
        for line in list(dict.fromkeys(lines)) or ["none"]:
            say("  ", shorten(printable(redact_secrets(shown(line), ctx.config)), _MAX_LINE_LENGTH).rstrip())

    section("Commands", map(_describe_command, commands))
    section("Effects", map(describe, effects))
    section("Facts looked up", ctx.once(shell_gate.facts).looked_up)
    if violations := ctx.once(shell_gate.find_violations):
        section(
            "Targets",
            (_describe_target(found.rule.id, t) for found in violations for t in found.targets[:_MAX_TARGETS]),
        )
    say(("Verdict: ", "bold"), (verdict.decision.name.lower(), _COLOURS[verdict.decision]))
    for line in (*verdict.reasons, *verdict.notices):
        say("  ", line)
    if (observed := verdict.observed) and observed.decision:
        section(f"Without `observe`: {observed.decision.name.lower()}", observed.reasons)


def _last_stopped_session(invocation: Invocation) -> str:
    stopped = (
        e for e in reversed(read_decisions(invocation.folders.state)) if e.code and e.project == str(invocation.project)
    )
    return next((entry.session for entry in stopped), "")


def _describe_target(rule: str, target: Resource) -> str:
    return f"{rule}: {target.kind} {target.name}" + (f" ({target.within})" if target.within else "")


def _describe_command(command: Command) -> str:
    places = [f"on {command.host}"] * bool(command.host) + [f"in {command.script}"] * bool(command.script)
    words = shlex.join(command.words)
    return f"{words}    ({', '.join(places)})" if places else words
