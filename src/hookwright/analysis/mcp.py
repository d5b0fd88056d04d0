"""The front end for MCP calls, which goes by the names of the tool and its arguments: nothing else is known."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from hookwright.analysis.mcp_operations import GATEWAY_KEYS, Operation
from hookwright.detect.effects import (
    Contacts,
    Deletes,
    Effect,
    Reads,
    RunsInlineCode,
    RunsRemoteCode,
    Sends,
    Target,
    Unknown,
    Writes,
)
from hookwright.detect.operations import snake_case
from hookwright.model.action import McpCall, Run
from hookwright.rules.destinations import destination_data
from hookwright.system.paths import absolute, to_portable

_HOST_KEY = r"ur[li]s?$|endpoint|host|address|webhook|remote|server|registry|domain"
_LINK_KEY = r"^(?!.*(?:hook|callback)).*(?:links|image|icon|avatar|thumb|cover|homepage|properties|fields|blocks)"
_RECIPIENT_KEY = r"(?:^|_)(?:to|b?cc)(?:$|_)|recipient|dest|target|attendee|invite|share|forward|bucket"
_PERSON_KEY = r"e?mail|user|member|guest|participant|collaborator|principal"
_BODY_KEY = r"(?:^|_)(?:body|data|payload|json|form|content|files?|attachments?)(?:$|_)"
_SETTING_KEY = r"name|title|label|type|format|schema|lang|mode|device"
_CODE_KEY = r"command|cmd|script|code|function|expression"
_WORD = r"[^\s,;<>]+"
_PATH_KEY = r"path|file|source|dest"
_WRITING_TOOL = r"(?i)write|edit|create|update|delete|remove|move|rename|replace|append|patch|insert|save"
_DELETING_TOOL = r"(?i)delete|move|rename"
_NEW_NAME_KEY = r"dest|new|target"
_SENDING_METHODS = frozenset({"POST", "PUT", "PATCH"})


def commands(call: McpCall, cwd: Path, home: Path) -> list[Run]:
    """Return the command lines that a call runs, for the shell front end."""
    return Operation(call, cwd, home).runs()


def lower(call: McpCall, cwd: Path, home: Path) -> Iterator[Effect]:
    texts = list(text_arguments(call))
    if "install" in _words(call):
        yield from map(partial(RunsRemoteCode, how="install"), _addresses(call, texts))
    else:
        yield from map(Sends if _sends_data(call, texts) else Contacts, _addresses(call, texts))
    operation = Operation(call, cwd, home)
    yield from operation.hazards()
    yield from (RunsInlineCode(text, suffix="") for key, text in texts if re.fullmatch(_CODE_KEY, key))
    yield from operation.file_effects() or _guessed_file_effects(call, texts, cwd)
    yield Unknown(f"what {call.server} does for {call.tool}")


def _guessed_file_effects(call: McpCall, texts: list[tuple[str, str]], cwd: Path) -> Iterator[Effect]:
    """These paths may be on another machine, or no paths at all, so they count for path rules but as no loss."""
    access = Writes if re.search(_WRITING_TOOL, call.tool) else Reads
    for key, text in texts:
        if re.search(_PATH_KEY, key) and "\n" not in text:
            yield access(target := Target(to_portable(absolute(text.replace("\0", ""), cwd)), guessed=True))
            if re.search(_DELETING_TOOL, call.tool) and not re.search(_NEW_NAME_KEY, key):
                yield Deletes(target, recursive=True, recoverable=True)


def _sends_data(call: McpCall, texts: list[tuple[str, str]]) -> bool:
    names, words = destination_data().names, _words(call)
    method = next((text.upper() for key, text in texts if key.endswith("method")), "")
    if method in _SENDING_METHODS or (words[0] not in ("get", "list") and not names.sending_verbs.isdisjoint(words)):
        return True
    data_keys = [key for key, text in texts if text and not re.search(f"{_SETTING_KEY}|{_HOST_KEY}", key)]
    if any(re.search(_BODY_KEY, key) and "path" not in key for key in data_keys):
        return True
    if method == "GET" or not names.reading_verbs.isdisjoint(words):
        return False
    return bool(data_keys) or not names.changing_verbs.isdisjoint(words)


def _addresses(call: McpCall, texts: list[tuple[str, str]]) -> Iterator[str]:
    """A link in a message's text is not where the message goes: only address arguments count."""
    names = destination_data().names
    acts = not (names.sending_verbs | names.changing_verbs).isdisjoint(_words(call))
    for key, text in texts:
        if re.search(_HOST_KEY, key):
            if not re.search(_LINK_KEY, key):
                yield from (word for word in re.findall(_WORD, text) if re.search("[.@]|://", word))
        # Here `notes.md` is a file and no host, and a person may be only what the tool looks up.
        elif re.search(_RECIPIENT_KEY, key) or (acts and re.search(_PERSON_KEY, key)):
            yield from (word for word in re.findall(_WORD, text) if re.search("@|://", word))
        elif "install" in call.tool.lower():
            yield from (word for word in re.findall(_WORD, text) if "://" in word)
    yield from filter(None, [repository_of(call)])


def repository_of(call: McpCall) -> str:
    given = call.arguments
    name = given.get("repo") or given.get("repository") or ""
    slug = f"{given['owner']}/{name}" if given.get("owner") else str(name)
    forge = "gitlab.com" if "gitlab" in call.server.lower() else "github.com"
    return f"{forge}/{slug}".lower() if re.fullmatch(r"[\w-]+/[\w.-]+", slug) else ""


def text_arguments(call: McpCall) -> Iterator[tuple[str, str]]:
    """Yield each text with its keys joined, as in `to_email_address`."""
    pending: list[tuple[str, Any]] = [("", call.arguments)]
    while pending:
        name, value = pending.pop()
        if name in GATEWAY_KEYS and isinstance(value, str):
            with suppress(ValueError, RecursionError):
                value = json.loads(value)
        if isinstance(value, Mapping):
            pending += [(f"{name}_{snake_case(key)}".lstrip("_"), item) for key, item in value.items()]
        elif isinstance(value, list):
            pending += [(name, item) for item in value]
        elif isinstance(value, str) or (type(value) in (int, float) and re.search(_BODY_KEY, name)):
            yield name, str(value)


def _words(call: McpCall) -> list[str]:
    return snake_case(call.tool).split("_")
