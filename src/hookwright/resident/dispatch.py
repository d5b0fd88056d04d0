"""Answers a command that an agent runs. A worker and the in-process path both come here, so they cannot differ."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from hookwright.engine.command_line import answer_command
from hookwright.engine.pipeline import CheckRunner
from hookwright.model.verdict import Reply
from hookwright.resident.relay import Answer, seconds_since
from hookwright.system.faults import attempt
from hookwright.system.options import command_in

_FREE_WAIT_SECONDS = 2.0
"""Each deadline is 4 s short of the host's timeout. A longer wait than this comes off the deadline."""
_MOST_SECONDS_LATE = 4.5
"""That leaves the shortest deadline enough for an ordinary call."""


def dispatch(
    arguments: list[str],
    payload: bytes,
    env: Mapping[str, str],
    cwd: Path,
    check_runner: CheckRunner | None,
    *,
    called_at: str = "",
) -> Answer:
    if command_in(arguments) == "record":
        recorded = attempt(lambda: _record(arguments, payload, env, cwd))
        reply = recorded if isinstance(recorded, Reply) else Reply()
    else:
        late = min(max(0, seconds_since(called_at) - _FREE_WAIT_SECONDS), _MOST_SECONDS_LATE)
        reply = answer_command(arguments, payload, env, cwd, check_runner, seconds_late=late)
    return reply.exit_code, reply.stdout.encode(errors="replace"), reply.stderr.encode(errors="replace")


def _record(arguments: list[str], payload: bytes, env: Mapping[str, str], cwd: Path) -> Reply:
    from hookwright.fixtures.recorder import empty_reply, record_command

    attempt(lambda: record_command(arguments, payload, env, cwd))
    return Reply(stdout=empty_reply(payload))
