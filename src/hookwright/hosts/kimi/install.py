"""Installs hooks for Kimi Code."""

from __future__ import annotations

from collections.abc import Iterator

from hookwright.install.documents import Document, numbered_tables
from hookwright.install.integration import Integration

_KEYS = ("event", "matcher", "command", "timeout")
_MAX_TIMEOUT = 600
_EVENTS = (
    *("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionResult", "UserPromptSubmit"),
    *("UserPromptQueued", "TurnStarted", "Stop", "StopFailure", "Interrupt", "SessionStart", "SessionEnd"),
    *("SessionHeartbeat", "SubagentStart", "SubagentStop", "TaskStarted", "PreCompact", "PostCompact", "Notification"),
)


class KimiIntegration(Integration):
    other_encodings = ("UTF-8 with a byte order mark",)
    match_all = ("", ".*")  # A matcher is always a regular expression, and `*` is not one.

    def validate(self, document: Document) -> Iterator[str]:
        yield from super().validate(document)
        for index, entry in numbered_tables(document.values.get("hooks")):
            timeout, where = entry.get("timeout", 1), f"hook {index + 1}"
            if any(key not in _KEYS for key in entry):
                yield f"{where} has a key beside {', '.join(_KEYS)}"
            if entry.get("event") not in _EVENTS or not entry.get("command"):
                yield f"{where} lacks a known event or a command"
            if type(timeout) is not int or not 1 <= timeout <= _MAX_TIMEOUT:
                yield f"the timeout of {where} is not 1 to {_MAX_TIMEOUT} whole seconds"


INTEGRATION = KimiIntegration
