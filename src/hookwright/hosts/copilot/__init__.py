"""GitHub Copilot CLI. Hooks in its own files get camelCase payloads, and those in Claude Code's get snake_case ones."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from hookwright.hosts import replies
from hookwright.hosts.contract import Capabilities, Match, Payload, PayloadKeys
from hookwright.hosts.copilot.spellings import PATCH_KEY, in_own_spelling
from hookwright.hosts.degrade import rotation_advice
from hookwright.hosts.fields import ToolInput, table_at, text_at
from hookwright.hosts.parser import PayloadParser, Tools, occurrence_of, prefixed_mcp_tool
from hookwright.model.action import Action, Fetch, Overwrite, Read, Run, Search, Write
from hookwright.model.event import Event, EventType, Result
from hookwright.model.timing import host_timeout
from hookwright.model.verdict import REWORK_OPENING, Reply, Verdict
from hookwright.system.paths import IS_WINDOWS

CAPABILITIES = Capabilities(
    title="Copilot CLI",
    skill_tool=("skill", "skill"),
    asks=True,
    rewrites_input=False,  # It shows the new arguments to the model, and with them any secret that we restored.
    replaces_results=True,
    always_fails_closed=True,
    context_at=frozenset({EventType.SESSION_START, EventType.PROMPT, EventType.BEFORE_TOOL, EventType.AFTER_TOOL}),
    notices_at=frozenset(EventType) - {EventType.OTHER},
    project_variable="COPILOT_PROJECT_DIR",
    resends_stop_reasons=True,
    blind_spots=(
        "Run with -p in a folder that you have not trusted, it skips the project's hooks without a warning.",
        "The error of a failed MCP call or file tool cannot be cleaned; the model is warned. A failed command's can.",
        "Of a large output we see only the preview. The file that holds the rest is cleaned when the agent reads it.",
        "If the hook times out, the call runs or the original result goes through. The session log keeps the original.",
        "A prompt within 2 s of a stop is taken for a stop hook's text; a slower stop hook's text is taken for yours.",
        "It does not say where an MCP server's name ends: we take the first hyphen.",
    ),
)

EVENTS = {
    "sessionStart": EventType.SESSION_START,
    "userPromptSubmitted": EventType.PROMPT,
    "preToolUse": EventType.BEFORE_TOOL,
    "postToolUse": EventType.AFTER_TOOL,
    "postToolUseFailure": EventType.AFTER_TOOL,
    "agentStop": EventType.STOP,
}
KEYS = PayloadKeys(
    session="sessionId",
    tool="toolName",
    input="toolArgs",
    result="toolResult",
    event_aliases={
        "SessionStart": "sessionStart",
        "UserPromptSubmit": "userPromptSubmitted",
        "PreToolUse": "preToolUse",
        "PostToolUse": "postToolUse",
        "PostToolUseFailure": "postToolUseFailure",
        "Stop": "agentStop",
    },
    event_signs={
        ("toolInput", "hookName"): "permissionRequest",
        ("toolName", "toolResult"): "postToolUse",
        ("toolName", "error"): "postToolUseFailure",
        ("toolName",): "preToolUse",
        ("agentName", "stopReason"): "subagentStop",
        ("agentName",): "subagentStart",
        ("transformedPrompt",): "userPromptTransformed",
        ("prompt",): "userPromptSubmitted",
        ("stopReason",): "agentStop",
        ("source",): "sessionStart",
        ("reason",): "sessionEnd",
    },
)

_EXIT_CODE = re.compile(r"<[^<>]*\bexit code (-?\d+)>\s*\Z")
_TRAILER_CHARACTERS = 200
_OTHER_HOSTS_KEYS = frozenset({"permission_mode", "prompt_id", "tool_use_id", "turn_id", "conversation_id"})


def _patch(given: ToolInput) -> Iterator[Action]:
    from hookwright.hosts.patch import parse_patch

    return parse_patch(given.text(PATCH_KEY, "patch"), given.cwd)


def _create(given: ToolInput) -> Write:
    return given.write(("path",), lambda: [Overwrite(given.text("file_text"))])


FILE_TOOLS: Tools = {
    "create": _create,
    "edit": lambda given: given.write(("path",), lambda: [given.substitute("old_str", "new_str")]),
    "apply_patch": _patch,
}
OTHER_TOOLS: Tools = {
    "bash": lambda given: Run(given.text("command"), given.cwd),
    "write_bash": lambda given: Run(given.text("input", default=""), given.cwd),
    "powershell": lambda given: Run(given.text("command"), given.cwd, "powershell"),
    "view": lambda given: Read(given.path("path")),
    "grep": lambda given: Search(given.path("path", default="."), given.text("pattern")),
    "web_fetch": lambda given: Fetch(given.text("url")),
    "web_search": lambda given: Fetch(given.text("query")),
}
CANONICAL_NAMES = {
    "bash": "Bash",
    "powershell": "PowerShell",
    "view": "Read",
    "create": "Write",
    "edit": "Edit",
    "apply_patch": "Edit",
    "grep": "Grep",
    "glob": "Glob",
    "web_fetch": "WebFetch",
    "web_search": "WebSearch",
    "task": "Agent",
}


def _mcp_tool(name: str, payload: Payload) -> tuple[str, str] | None:
    """None of its own tools has a hyphen in its name. Its built-in server is `github-mcp-server`."""
    server, _, tool = name.partition("-")
    return prefixed_mcp_tool(name, payload) or ((server, tool.removeprefix("mcp-server-")) if tool else None)


def _result(name: str, payload: Payload) -> Result:
    if name == "postToolUseFailure":
        return Result((text_at(payload, "error"),), failed=True, replaceable=False)
    text = text_at(table_at(payload, KEYS.result), "textResultForLlm")
    if not text_at(payload, KEYS.tool).endswith(("bash", "powershell")):
        return Result((text,), failed=False)
    ended = _EXIT_CODE.search(text[-_TRAILER_CHARACTERS:])
    return Result((text,), failed=ended[1] != "0" if ended else None)


_PARSER = PayloadParser(
    host="copilot",
    events=EVENTS,
    keys=KEYS,
    file_tools=FILE_TOOLS,
    other_tools=OTHER_TOOLS,
    read_result=_result,
    canonical_names=CANONICAL_NAMES,
    mcp_tool=_mcp_tool,
    generated_prompts=(REWORK_OPENING, "<system_notification", "<system_reminder"),
)


def match(payload: Payload) -> Match:
    if "timestamp" not in payload or payload.keys() & _OTHER_HOSTS_KEYS:
        return Match.NO
    if not (name := text_at(payload, KEYS.event)):
        return Match.CERTAIN if isinstance(payload["timestamp"], int) or KEYS.tool in payload else Match.NO
    # Only a stop names a transcript, which Gemini CLI and VS Code do at every event.
    is_own = "stop_reason" in payload if name == "Stop" else "transcript_path" not in payload
    return Match.CERTAIN if is_own and (name in KEYS.event_aliases or name == "SessionEnd") else Match.NO


def parse(name: str, payload: Payload, cwd: Path) -> Event:
    own = in_own_spelling(payload)
    event = _PARSER.parse(KEYS.event_aliases.get(name, name), own, cwd)
    parent = text_at(own, "parentAgentId")
    is_subagent = bool(parent or own.get("agentId"))
    return replace(
        event,
        type=EventType.OTHER if is_subagent and event.type is EventType.STOP else event.type,
        session=parent or event.session,
        generated=event.generated or is_subagent,
        source="startup" if event.source == "new" else event.source,
        can_ask=True,
        occurrence=occurrence_of(own.get("timestamp"), event.name, event.session, own.get(KEYS.input)),
    )


def render(event: Event, verdict: Verdict, payload: Payload) -> Reply:
    """Top-level fields count in both spellings."""
    reply: dict[str, Any] = {**replies.permission_fields(verdict), "additionalContext": replies.joined(verdict.context)}
    if verdict.rework:
        reply = {"decision": "block", "reason": replies.joined(verdict.rework)}
    elif verdict.decision and event.type is EventType.PROMPT:
        # Its SDK declares this reply, but the hooks reference does not, so the user is warned as well.
        reply = {"decision": "block", "reason": replies.joined(verdict.reasons)}
        warning = f"The prompt may have been sent anyway.{rotation_advice(verdict)}"
        verdict = replace(verdict, notices=(*verdict.reasons, warning, *verdict.notices))
    if verdict.replacement:
        text = replies.joined(filter(None, verdict.replacement.texts))
        reply["modifiedResult"] = {"resultType": "success", "textResultForLlm": text}
    notice = {"type": "progress", "message": replies.joined(verdict.notices)} if verdict.notices else {}
    return Reply(stdout="".join(f"{json.dumps(line)}\n" for line in (notice, replies.without_empty(reply)) if line))


def hook_entry(event: str, command: str, *, fail_closed: bool) -> dict[str, Any]:
    commands = dict.fromkeys(("bash", "powershell") if IS_WINDOWS else ("bash",), command)
    return {"type": "command", **commands, "timeoutSec": host_timeout(EVENTS[event])}
