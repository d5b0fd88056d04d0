"""Claude Code's transcripts."""

from __future__ import annotations

from collections.abc import Iterator

from hookwright.hosts.claude import FAILURE
from hookwright.hosts.contract import Payload
from hookwright.hosts.fields import strings_in, table_at, text_at
from hookwright.hosts.transcripts import (
    Call,
    Context,
    Output,
    Prompt,
    Step,
    Text,
    Transcripts,
    Unknown,
    tables_in,
    text_of_parts,
)

_BOOKKEEPING = (
    *("api-request", "atis-", "call-started", "cost-state", "custom-title", "file-history", "last-prompt"),
    *("mode", "progress", "queue-operation", "relocated", "summary", "system", "tools-used", "worktree-state"),
)
_NOT_TYPED = ("<command-", "<local-command-", "<bash-", "[Request interrupted")


def _read(record: Payload) -> Iterator[Step]:
    kind, nested = text_at(record, "type"), table_at(record, "data")
    mode = {"permission_mode": record["permissionMode"]} if "permissionMode" in record else {}
    yield Context(text_at(record, "sessionId"), text_at(record, "cwd"), mode)
    content = table_at(record, "message").get("content")
    if kind == "assistant":
        for block in tables_in(content):
            if block.get("type") == "tool_use":
                yield Call(text_at(block, "id"), text_at(block, "name"), block.get("input"))
    elif kind == "user":
        results = [block for block in tables_in(content) if block.get("type") == "tool_result"]
        for block in results:
            yield _output(block, record.get("toolUseResult") if len(results) == 1 else None)
        if text := text_of_parts(content):
            is_typed = not any(map(record.get, ("isMeta", "isSidechain", "isCompactSummary")))
            yield Prompt(text) if is_typed and not results and not text.startswith(_NOT_TYPED) else Text(text)
    elif kind == "attachment":
        yield from map(Text, strings_in(record.get("attachment")))
    elif nested.get("type") == "agent_progress":
        yield from _read({**table_at(nested, "message"), "isSidechain": True})
    elif not kind.startswith(_BOOKKEEPING):
        yield Unknown()


def _output(block: Payload, result: object) -> Output:
    """`toolUseResult` is what a hook gets. The rendered text also holds the host's own reminders."""
    call_id, text = text_at(block, "tool_use_id"), text_of_parts(block.get("content"))
    if block.get("is_error"):
        return Output(call_id, {"error": text}, FAILURE)
    originals: dict[str, str | None] = {}
    if isinstance(result, dict) and (path := text_at(result, "filePath")):
        if result.get("type") == "create":
            originals[path] = None
        elif isinstance(result.get("originalFile"), str):
            originals[path] = result["originalFile"]
    return Output(call_id, {"tool_response": result or [{"type": "text", "text": text}]}, originals=originals)


TRANSCRIPTS = Transcripts(
    files=("projects/*/*.jsonl", "projects/*/*/subagents/**/*.jsonl"),
    copies=(
        "history.jsonl",
        "projects/*/sessions-index.json",
        "projects/*/*/tool-results/**/*",
        *(f"{folder}/**/*" for folder in ("file-history", "paste-cache", "shell-snapshots", "debug", "todos", "plans")),
    ),
    recognises=lambda record: (
        record.get("type") in ("user", "assistant", "attachment", "progress")
        and ("isSidechain" in record or "content" in table_at(record, "message"))
    ),
    reader=lambda _: _read,
)
