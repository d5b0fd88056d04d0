"""Write a hook once, as a function, for every host. See docs/testing-hooks.md."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from hookwright.engine.request import read_payload
from hookwright.hosts import host_named, replies
from hookwright.hosts.contract import Payload
from hookwright.hosts.degrade import degrade
from hookwright.hosts.fields import text_at
from hookwright.hosts.outcomes import sender_of
from hookwright.model import event as inner
from hookwright.model.action import Delete, Move, Read, Run, Write
from hookwright.model.event import Moment
from hookwright.model.verdict import Decision, Replacement, Reply, Verdict
from hookwright.system.paths import absolute, working_directory

__all__ = ["Answer", "Event", "hook"]


class Event(Struct, frozen=True, kw_only=True):
    """One call of a hook, in the same terms on every host. A field that does not apply is empty."""

    moment: Literal["session-start", "prompt", "before-tool", "after-tool", "before-compact", "stop", "other"]
    host: str
    """`claude`, `codex`, `kimi` or `gemini`."""
    cwd: Path
    prompt: str
    tool: str
    """The host's name for the tool."""
    command: str
    """The command line, if the tool is a shell."""
    reads: tuple[Path, ...]
    writes: tuple[Path, ...]
    """What a file tool creates, changes, moves or deletes."""
    result: str
    """The text that the tool returned."""
    payload: Mapping[str, Any]
    """All that the host sent."""


class Answer(Struct, frozen=True, kw_only=True):
    """What a hook wants. Return None to leave everything as it is."""

    deny: str | None = None
    """Refuse the call or the prompt, withhold the result, or send a stopping agent back to work, with this reason."""
    ask: str | None = None
    """Put the call to the user. Where nobody would be asked, it is refused."""
    replace: Callable[[str], str] | None = None
    """Pass each text of the tool's result through this function before the model reads it."""
    to_model: str = ""
    to_user: str = ""


def hook(function: Callable[[Event], Answer | None]) -> Callable[[], None]:
    """Turn a function of the event into a script's main function, which reads stdin, prints the reply and exits."""

    def main() -> None:
        reply = _reply(function, read_payload(sys.stdin.buffer.read()))
        for stream, text in ((sys.stdout, reply.stdout), (sys.stderr, reply.stderr)):
            stream.buffer.write(text.encode(errors="replace"))
            stream.flush()
        sys.exit(reply.exit_code)

    return main


def _reply(function: Callable[[Event], Answer | None], payload: Payload) -> Reply:
    host = host_named(sender_of(payload))
    cwd = absolute(text_at(payload, "cwd"), working_directory())
    event = host.parse(text_at(payload, "hook_event_name"), payload, cwd)
    with redirect_stdout(sys.stderr):  # A stray `print` would void the reply.
        answer = function(_public(event, payload))
        verdict = degrade(_verdict(answer, event), event) if answer else None
    if verdict is None:
        return replies.NOTHING
    if verdict.decision and event.moment is Moment.PROMPT:
        return replies.by_exit_code(verdict.reasons)
    context = verdict.context if event.moment in host.CAPABILITIES.context_at else ()
    notices = verdict.notices if event.moment in host.CAPABILITIES.notices_at else ()
    return host.render(event, replace(verdict, context=context, notices=notices), payload)


def _public(event: inner.Event, payload: Payload) -> Event:
    moved = [path for move in event.actions(Move) for path in (move.source, move.destination)]
    return Event(
        moment=event.moment.value,
        host=event.host,
        cwd=event.cwd,
        prompt=event.prompt,
        tool=event.call.name if event.call else "",
        command=replies.joined(run.command for run in event.actions(Run)),
        reads=tuple(read.path for read in event.actions(Read)),
        writes=(*(write.path for write in event.actions(Write)), *(d.path for d in event.actions(Delete)), *moved),
        result=replies.joined(filter(None, event.result.texts)) if event.result else "",
        payload=payload,
    )


def _verdict(answer: Answer, event: inner.Event) -> Verdict:
    spoken = Verdict(context=_some(answer.to_model), notices=_some(answer.to_user))
    given = answer.ask if answer.deny is None else answer.deny
    if given is None:
        return replace(spoken, replacement=_replacement(answer.replace, event.result))
    reasons = (given.strip() or "A hook refused this.",)  # Some hosts ignore a refusal that has no reason.
    match event.moment:
        case Moment.BEFORE_TOOL | Moment.PROMPT:
            return replace(spoken, decision=Decision.ASK if answer.deny is None else Decision.DENY, reasons=reasons)
        case Moment.AFTER_TOOL:
            return replace(spoken, replacement=Replacement(reasons, whole=True))
        case Moment.STOP:
            return replace(spoken, rework=reasons)
    raise ValueError(f"deny and ask have no meaning at {event.name}: look at event.moment first")


def _replacement(change: Callable[[str], str] | None, result: inner.Result | None) -> Replacement | None:
    if change is None or result is None:
        return None
    texts = tuple(text and change(text) for text in result.texts)
    return None if texts == result.texts else Replacement(texts, hide_spill=True)


def _some(text: str) -> tuple[str, ...]:
    return (text,) if text else ()
