"""A hook call as it reaches the engine, which never looks at its own process's environment or directory."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import DecodeError, Struct

from hookwright.hosts.contract import Payload
from hookwright.model.finding import UninspectableError
from hookwright.model.limits import MAX_PAYLOAD_BYTES, MAX_PAYLOAD_DEPTH, MEGABYTE
from hookwright.system.paths import absolute
from hookwright.system.text import decode


class Overrides(Struct, frozen=True):
    """The global options."""

    config: Path | None = None
    state_dir: Path | None = None
    project_dir: Path | None = None
    session_id: str | None = None

    @classmethod
    def from_options(cls, options: Mapping[str, str], cwd: Path) -> Overrides:
        def path(name: str) -> Path | None:
            return absolute(options[name], cwd) if options.get(name) else None

        return cls(path("--config"), path("--state-dir"), path("--project-dir"), options.get("--session-id"))


class Request(Struct, frozen=True, kw_only=True):
    payload: bytes | Payload
    host: str
    event: str = ""
    """The event that the hook was installed for. It decides the reply to a payload that cannot be read."""
    env: Mapping[str, str]
    cwd: Path
    overrides: Overrides = Overrides()
    seconds_late: float = 0
    """Comes off the deadline: the host's timeout has been running while the call waited."""


def read_payload(payload: bytes | Payload) -> Payload:
    """Raises `UninspectableError` with the cause."""
    try:
        value = _decode(payload) if isinstance(payload, bytes) else json.loads(as_json(payload))
    except RecursionError:
        raise UninspectableError("it is nested too deeply") from None
    except (ValueError, TypeError):
        raise UninspectableError("it is not valid JSON") from None
    if not isinstance(value, dict):
        raise UninspectableError("it is not a JSON object")
    if _deeper_than(value, MAX_PAYLOAD_DEPTH):
        raise UninspectableError("it is nested too deeply")
    return value


def as_json(payload: Payload) -> str:
    return json.dumps(payload, default=_plain)


def _plain(value: object) -> object:
    return dict(value) if isinstance(value, Mapping) else str(value)


def _decode(data: bytes) -> Any:
    if len(data) > MAX_PAYLOAD_BYTES:
        raise UninspectableError(f"it is larger than {MAX_PAYLOAD_BYTES // MEGABYTE} MB")
    with suppress(DecodeError, UnicodeError):
        return msgspec.json.decode(data)
    # PowerShell pipes text with a byte order mark. The standard parser is slower, but takes lone surrogates.
    return json.loads(decode(data))


def _deeper_than(value: Any, limit: int) -> bool:
    level = [value]
    for _ in range(limit):
        members = (item for part in level for item in (part.values() if type(part) is dict else part))
        level = [item for item in members if type(item) is dict or type(item) is list]
        if not level:
            return False
    return True
