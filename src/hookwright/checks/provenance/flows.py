"""Where a call would send data, or take code from."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from hookwright.checks.situation import Situation
from hookwright.hosts.fields import strings_in
from hookwright.model.action import Fetch, McpCall, Run
from hookwright.workspace.git import GitError

_READING_TOOL = (
    r"(?i)(?:^|[_.-])(?:get|fetch|read|search|list|navigate|browse|open|scrape|crawl|find|view|lookup|download)"
)
_ADDRESS_KEY = (
    r"(?i)(?:^|[_.-])(?:to|b?cc)(?:$|[_.-])|ur[li]s?$|recipient|endpoint|host|e?mail|address|webhook|remote|dest|target"
    r"|server|attendee|invite|share|registry"
)
_BODY_KEY = r"(?i)^(?:body|data|payload|json|form|files?|attachments?)$"
_SENDING_METHODS = frozenset({"POST", "PUT", "PATCH"})


class Flow(Struct, frozen=True):
    kind: Literal["send", "run", "visit", "save", "run-file"]
    """A visit sends data only if its address carries some."""
    address: str = ""
    path: str = ""


def flows_of(situation: Situation) -> list[Flow]:
    event = situation.event
    flows = [Flow("visit", url) for fetch in event.actions(Fetch) for url in re.findall(r"\w+://\S+", fetch.request)]
    for call in event.actions(McpCall):
        flows += _of_mcp(call)
    if event.actions(Run):
        from hookwright.checks.commands import analyses

        for analysis in analyses(situation):
            flows += _of_effects(analysis.effects, situation)
    return flows


def _of_effects(found: Sequence[object], situation: Situation) -> Iterator[Flow]:
    from hookwright.detect.shell import effects

    added: dict[str, str] = {}
    for effect in found:
        match effect:
            case effects.Sends() if effect.origins or not effect.authenticates:
                yield Flow("send", effect.destination)
            case effects.Contacts():
                yield Flow("visit", effect.destination)
            case effects.RunsRemoteCode():
                yield Flow("run", effect.destination)
            case effects.Saves():
                yield Flow("save", effect.destination, effect.path)
            case effects.RunsLocalCode():
                yield Flow("run-file", path=effect.path)
            case effects.AddsRemote():
                added[effect.name] = effect.destination
            case effects.Pushes():
                known = remotes_of(Path(effect.directory), situation) if effect.directory else {}
                named = {**known, **{name: [address] for name, address in added.items()}}
                # Which remote is the default depends on the branch, so then any of them may be meant.
                chosen = [named.get(effect.remote, [])] if effect.remote else named.values()
                yield from (Flow("send", address) for addresses in chosen for address in addresses)


def remotes_of(folder: Path, situation: Situation) -> dict[str, list[str]]:
    remotes: dict[str, list[str]] = {}
    if repository := situation.workspace.repository_of(folder):
        with suppress(GitError):
            listed = repository.run("config", "-z", "--get-regexp", r"^remote\..*\.(push)?url$", accept=(0, 1))
            for entry in filter(None, listed.decode(errors="replace").split("\0")):
                key, _, address = entry.partition("\n")
                remotes.setdefault(key.removeprefix("remote.").rpartition(".")[0], []).append(address)
    return remotes


def _of_mcp(call: McpCall) -> Iterator[Flow]:
    """A link in a message's text is not where the message goes: only arguments that address count."""
    given = call.arguments
    has_body = any(value for key, value in given.items() if re.search(_BODY_KEY, key))
    sends = has_body or str(given.get("method")).upper() in _SENDING_METHODS or not re.search(_READING_TOOL, call.tool)
    addresses = [
        word for text in _addressing(given) for word in re.split(r"[\s,;<>]+", text) if re.search("[.@]", word)
    ]
    if "github" in call.server.lower() and given.get("owner") and given.get("repo"):
        addresses.append(f"github.com/{given['owner']}/{given['repo']}")
    return (Flow("send" if sends else "visit", address) for address in addresses)


def _addressing(arguments: Mapping[str, Any]) -> Iterator[str]:
    for key, value in arguments.items():
        if re.search(_ADDRESS_KEY, re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key)):
            yield from strings_in(value)
        else:
            for item in value if isinstance(value, list) else [value]:
                yield from _addressing(item) if isinstance(item, dict) else ()
