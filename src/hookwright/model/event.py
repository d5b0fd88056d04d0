"""One hook call, in terms that no host owns."""

from __future__ import annotations

import builtins
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from hookwright.model.action import Action, McpCall, Run

A = TypeVar("A", bound=Action)


class EventType(StrEnum):
    SESSION_START = "session-start"
    PROMPT = "prompt"
    BEFORE_TOOL = "before-tool"
    AFTER_TOOL = "after-tool"
    BEFORE_COMPACT = "before-compact"
    STOP = "stop"
    OTHER = "other"


class ToolCall(Struct, frozen=True):
    name: str
    """The host's name for the tool."""
    id: str
    """The same before and after the call."""
    input: Mapping[str, Any]
    """As the host sent it, for users' scripts and for rewriting. Checks read `actions`."""
    actions: tuple[Action, ...] = ()
    malformed: bool = False
    """A tool that we know, with input that we could not understand."""
    changes_files: bool = False
    """One of the host's file tools, even if `malformed`."""
    alias: str = ""

    @property
    def canonical_name(self) -> str:
        """The same on every host: Bash, Read, Write, Edit, Grep, Glob, WebFetch, WebSearch, `mcp__server__tool`..."""
        return self.alias or self.name

    @property
    def runs_a_program(self) -> bool:
        """A shell command or an MCP tool, which may touch files that the call does not name."""
        return any(isinstance(action, Run | McpCall) for action in self.actions)

    @property
    def names(self) -> tuple[str, str]:
        """What a user's matcher or list of tools is compared with."""
        return self.name, self.canonical_name


class Attachment(Struct, frozen=True):
    """A binary part of a result."""

    media_type: str
    base64: str


class Result(Struct, frozen=True):
    texts: tuple[str, ...] = ()
    """Every text field that can reach the model or the transcript, in a fixed order."""
    attachments: tuple[Attachment, ...] = ()
    failed: bool | None = None
    """None where the host does not say, or the command is still running."""
    spill: Path | None = None
    """The file in which the host keeps the whole of a large output."""
    status_code: int | None = None
    duration_ms: int | None = None
    replaceable: bool = True
    """Whether the host honours a replacement of this result."""
    reaches_model: bool = True
    """False if the model gets only a confirmation, and the texts go to the screen and the transcript."""


class Event(Struct, frozen=True, kw_only=True):
    type: EventType
    name: str
    """The host's name for the event."""
    host: str
    session: str = ""
    """Subagents share their parent's."""
    cwd: Path
    call: ToolCall | None = None
    result: Result | None = None
    prompt: str = ""
    generated: bool = False
    """The prompt came from the host, not from a person."""
    may_be_queued: bool = False
    """It counts as generated only because it came right after a Stop, as a prompt that a person queued does too."""
    source: str = ""
    """Why a session starts: startup, resume, clear or compact."""
    reworking: bool = False
    """The host says that this Stop follows one that was blocked."""
    occurrence: str = ""
    """Set by a host that may report one event to several hooks of ours. It is the same in each report."""
    can_ask: bool = False
    """The host would really ask a person for confirmation, or else refuse."""
    can_block_prompt: bool = True
    can_rewrite: bool = True
    """False where a host that rewrites input would, in this release, show the new input to the model."""

    def actions(self, kind: builtins.type[A]) -> list[A]:
        return [action for action in self.call.actions if isinstance(action, kind)] if self.call else []
