"""The registry of hosts. Each is a package that meets `contract.Host` and holds no policy."""

from __future__ import annotations

from collections import ChainMap
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, cast

from msgspec import Struct

from hookwright.hosts.contract import Host, Match, Payload


class Registration(Struct, frozen=True):
    package: str
    marker: str = ""
    """A key that all its payloads have. A hook call imports another host's package only if it sees that key."""


AGENTS = {
    "claude": Registration("hookwright.hosts.claude"),
    "codex": Registration("hookwright.hosts.codex", marker="turn_id"),
    "kimi": Registration("hookwright.hosts.kimi", marker="client_type"),
    "gemini": Registration("hookwright.hosts.gemini", marker="timestamp"),
    "copilot": Registration("hookwright.hosts.copilot", marker="timestamp"),
    "qwen": Registration("hookwright.hosts.qwen", marker="timestamp"),
    "cursor": Registration("hookwright.hosts.cursor", marker="cursor_version"),
    "vscode": Registration("hookwright.hosts.vscode", marker="timestamp"),
    "opencode": Registration("hookwright.hosts.opencode", marker="release_line"),
    "pi": Registration("hookwright.hosts.pi", marker="bridge"),
}
DEFAULT_HOST = "claude"
MANUAL_HOST = "manual"
HOSTS = ChainMap({MANUAL_HOST: Registration("hookwright.hosts.manual")}, AGENTS)

if TYPE_CHECKING:
    AgentName = str
    HostName = str
else:  # The argument parser takes its choices from these.
    AgentName, HostName = Literal[*AGENTS], Literal[*HOSTS]


@cache
def get_host(name: str) -> Host:
    if name not in HOSTS:
        raise ValueError(f"unknown host {name!r}; the hosts are {', '.join(HOSTS)}")
    return cast(Host, import_module(HOSTS[name].package))


def agent_module(name: str, module: str) -> Any:
    """Import a module of an agent's package that hook calls do not need, such as `reply_model`."""
    if name not in AGENTS:
        raise ValueError(f"unknown host {name!r}; the hosts are {', '.join(AGENTS)}")
    return import_module(f"{AGENTS[name].package}.{module}")


def identify(payload: Payload, declared: str) -> str:
    """Name the host that sent a payload. Hosts load each other's settings, so a certain match overrules `--host`."""
    if declared == MANUAL_HOST:
        return declared
    host = get_host(declared)
    is_foreign_event = host.KEYS.event in payload and str(payload[host.KEYS.event]) not in host.EVENTS
    candidates = [name for name, entry in AGENTS.items() if is_foreign_event or entry.marker in payload]
    certain = (name for name in (declared, *candidates) if get_host(name).match(payload) is Match.CERTAIN)
    return next(certain, declared)


def guess_host(payload: Payload) -> str:
    """Name the likeliest sender of a payload that comes without `--host`."""
    return max((DEFAULT_HOST, *AGENTS), key=lambda name: get_host(name).match(payload))
