"""Claude Code's tool results. A replacement that lacks the tool's own shape lets the original through, silently."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hookwright.hosts.contract import Payload
from hookwright.hosts.fields import as_text, table_at, text_at
from hookwright.model.event import Attachment, Result
from hookwright.model.verdict import Replacement

SPILL_KEYS = ("persistedOutputPath", "persistedOutputSize")
_NOT_TEXT = frozenset({"base64", "backgroundOutputPath", "usage", "toolsUsed", *SPILL_KEYS})
_STRUCTURE = frozenset(
    {"type", "mode", "status", "cellType", "cell_type", "old_cell_type", "cell_id", "edit_mode", "output_type"}
    | {"language", "notText", "exitMeaning", "codeText", "media_type", "mimeType", "backgroundTaskId", "taskId"}
    | {"agentId", "agentType", "resolvedModel", "harnessSectionHash"}
)
_LONGEST_STRUCTURE = 32
_ECHOED_INPUTS = frozenset({"filePath", "notebook_path", "url", "query", "prompt"})
_ONLY_CONFIRMED = ("Edit", "Write")
_BINARY_BLOCKS = ("image", "audio", "document")


def read(payload: Payload) -> Result:
    response = table_at(payload, "tool_response")
    texts: list[str] = []

    def collect(text: str) -> str:
        texts.append(text)
        return text

    _map_texts(payload, collect)
    spill, code = text_at(response, SPILL_KEYS[0]), response.get("code")
    unfinished = response.get("backgroundTaskId") or response.get("interrupted")
    return Result(
        texts=tuple(texts),
        attachments=_attachments(payload.get("tool_response")),
        failed=None if unfinished else False,
        spill=Path(spill) if spill else None,
        status_code=code if isinstance(code, int) else None,
        reaches_model=not _is_only_confirmed(payload),
    )


def _is_only_confirmed(payload: Payload) -> bool:
    """Such a result holds the whole file and a patch, of which the model is shown nothing."""
    has_patch = "structuredPatch" in table_at(payload, "tool_response")
    return has_patch and text_at(payload, "tool_name") in _ONLY_CONFIRMED


def replaced(payload: Payload, replacement: Replacement) -> Any:
    if replacement.whole:
        return _result_with_only(payload, "\n".join(replacement.texts))
    texts = iter(replacement.texts)
    response = _map_texts(payload, lambda _: next(texts))
    return _without_spill(response) if replacement.hide_spill else response


def _result_with_only(payload: Payload, text: str) -> Any:
    """Return a result of the tool's shape that says nothing but the text."""
    tool, response = text_at(payload, "tool_name"), payload.get("tool_response")
    if tool.startswith("mcp__") or not isinstance(response, dict):
        return text if isinstance(response, str) else [{"type": "text", "text": text}]
    if tool == "Read":
        lines = text.count("\n") + 1
        path = text_at(table_at(response, "file"), "filePath") or text_at(table_at(payload, "tool_input"), "file_path")
        file = {"filePath": path, "content": text, "numLines": lines, "startLine": 1, "totalLines": lines}
        return {"type": "text", "file": file}
    if "stdout" in response:
        return _without_spill({"interrupted": False, **response, "stdout": text, "stderr": "", "isImage": False})
    blank = _map_texts(payload, lambda _: "")
    if main := next((key for key in ("content", "result") if isinstance(response.get(key), str)), None):
        return {**blank, main: text}
    texts = iter([text])
    return _map_texts(payload, lambda _: next(texts, ""))


def _without_spill(response: Any) -> Any:
    return {k: v for k, v in response.items() if k not in SPILL_KEYS} if isinstance(response, dict) else response


def _map_texts(payload: Payload, change: Callable[[str], str]) -> Any:
    """Copy the response with each of its text fields changed."""
    response = payload.get("tool_response")
    from_mcp = text_at(payload, "tool_name").startswith("mcp__")
    if from_mcp and isinstance(response, dict):
        return _json_or_text(change(as_text(response)))  # As one text, so that a value is seen with its key.
    given, has_patch = table_at(payload, "tool_input").values(), _is_only_confirmed(payload)

    def walk(value: Any, key: str) -> Any:
        if key in _NOT_TEXT and not from_mcp:
            return value
        if isinstance(value, dict):
            binary = _is_binary(value) or value.get("isImage") is True
            return value if binary else {name: walk(item, name) for name, item in value.items()}
        if isinstance(value, list):
            if has_patch and key == "lines" and value and all(isinstance(line, str) for line in value):
                return change("\n".join(value)).split("\n")  # A hunk is one text.
            return [walk(item, key) for item in value]
        if not isinstance(value, str) or (key in _STRUCTURE and len(value) <= _LONGEST_STRUCTURE):
            return value
        return value if key in _ECHOED_INPUTS and value in given else change(value)

    return walk(response, "")


def _is_binary(block: Payload) -> bool:
    return block.get("type") in _BINARY_BLOCKS and table_at(block, "source").get("type") not in ("text", "content")


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _attachments(response: Any) -> tuple[Attachment, ...]:
    if isinstance(response, dict):
        file = table_at(response, "file")
        media_type = "application/pdf" if response.get("type") == "pdf" else text_at(file, "type")
        return (Attachment(media_type, text_at(file, "base64")),) if text_at(file, "base64") else ()
    blocks = [block for block in response if isinstance(block, dict)] if isinstance(response, list) else []
    sources = [table_at(block, "source") or block for block in blocks if _is_binary(block)]
    return tuple(Attachment(text_at(s, "media_type") or text_at(s, "mimeType"), text_at(s, "data")) for s in sources)
