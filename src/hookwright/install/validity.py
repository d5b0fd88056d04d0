"""What makes an agent drop a whole settings file, and our hooks with it. Each was seen in the real program."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from hookwright.install.documents import Document, tables_in, value_at
from hookwright.system.jsonc import blank_comments

_MARKED_ENCODINGS = {
    "claude": ("UTF-8 with a byte order mark", "UTF-16-LE with a byte order mark"),
    "kimi": ("UTF-8 with a byte order mark",),
}

_CLAUDE_TYPES = {"permissions": dict, "env": dict, "model": str, "disableAllHooks": bool}
_CLAUDE_HANDLERS = ("command", "http", "mcp_tool", "prompt", "agent")
_CODEX_KEYS = ("hooks", "description")
_KIMI_KEYS = ("event", "matcher", "command", "timeout")
_KIMI_LONGEST_TIMEOUT = 600
_KIMI_EVENTS = (
    *("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionResult", "UserPromptSubmit"),
    *("UserPromptQueued", "TurnStarted", "Stop", "StopFailure", "Interrupt", "SessionStart", "SessionEnd"),
    *("SessionHeartbeat", "SubagentStart", "SubagentStop", "TaskStarted", "PreCompact", "PostCompact", "Notification"),
)


def reads_encoding(host: str, document: Document) -> bool:
    return document.encoding in ("UTF-8", *_MARKED_ENCODINGS.get(host, ()))


def flaws(host: str, document: Document) -> Iterator[str]:
    if not reads_encoding(host, document):
        yield f"it is saved as {document.encoding}, not as plain UTF-8"
    yield from {"claude": _claude, "codex": _codex, "kimi": _kimi, "gemini": _gemini}[host](document)


def _strict_json(text: str) -> Iterator[str]:
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        yield f"it has a comment or a trailing comma near line {error.lineno}"


def _claude(document: Document) -> Iterator[str]:
    yield from _strict_json(document.text)
    for key, kind in _CLAUDE_TYPES.items():
        if key in document.values and not isinstance(document.values[key], kind):
            yield f"`{key}` has the wrong type"
    groups = value_at(document.values, "hooks", "PreToolUse")
    for number, group in enumerate(groups if isinstance(groups, list) else (), 1):
        handlers = value_at(group, "hooks")
        if not isinstance(handlers, list) or not all(map(_suits_claude, handlers)):
            yield f"entry {number} of `hooks.PreToolUse` is malformed"


def _suits_claude(handler: Any) -> bool:
    kind = value_at(handler, "type")
    return (
        kind in _CLAUDE_HANDLERS
        and (kind != "command" or isinstance(handler.get("command"), str))
        and type(handler.get("timeout", 1)) in (int, float)
        and handler.get("onFailure", "block") in ("block", "continue")
    )


def _codex(document: Document) -> Iterator[str]:
    yield from _strict_json(document.text)
    if any(key not in _CODEX_KEYS for key in document.values):
        yield "it has a key beside `hooks` and `description`"
    for hook in document.hooks():
        if "type" not in hook.handler or type(hook.handler.get("timeout", 1)) is not int:
            yield f"an entry of `hooks.{hook.event}` lacks a type, or its timeout is not a whole number"


def _gemini(document: Document) -> Iterator[str]:
    # With no closing bracket after it, a trailing comma is not blanked.
    blanked, with_commas = blank_comments(document.text), blank_comments(re.sub(r"[]}]", "x", document.text))
    for comma in re.finditer(",", with_commas):
        if blanked[comma.start()] != ",":
            line = blanked.count("\n", 0, comma.start()) + 1
            yield f"it has a trailing comma in line {line}"
            return


def _kimi(document: Document) -> Iterator[str]:
    for index, entry in tables_in(document.values.get("hooks")):
        timeout, where = entry.get("timeout", 1), f"hook {index + 1}"
        if any(key not in _KIMI_KEYS for key in entry):
            yield f"{where} has a key beside {', '.join(_KIMI_KEYS)}"
        if entry.get("event") not in _KIMI_EVENTS or not entry.get("command"):
            yield f"{where} lacks a known event or a command"
        if type(timeout) is not int or not 1 <= timeout <= _KIMI_LONGEST_TIMEOUT:
            yield f"the timeout of {where} is not 1 to {_KIMI_LONGEST_TIMEOUT} whole seconds"
