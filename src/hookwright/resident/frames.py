"""Parses a request on the server. relay.py describes the frames."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from msgspec import Struct

from hookwright.model.limits import MEGABYTE
from hookwright.resident.relay import CALL, CALLED_AT, HEADER_BYTES, LOST, MAX_PAYLOAD_BYTES, numbers_in

_MAX_WORDS_BYTES = 16 * MEGABYTE


class RelayRequest(Struct, frozen=True):
    lost: bool
    cwd: Path
    arguments: list[str]
    env: Mapping[str, str]
    payload: bytes
    called_at: str


def read_request(receive: Callable[[int], bytes]) -> RelayRequest:
    """Raises `ValueError` for a malformed request, such as one from a relay of another release."""
    kind, count, words_size, payload_size = numbers_in(receive(HEADER_BYTES))
    if kind not in (CALL, LOST) or words_size > _MAX_WORDS_BYTES or payload_size > MAX_PAYLOAD_BYTES + MEGABYTE:
        raise ValueError("not a request")
    cwd, *words = os.fsdecode(receive(words_size)).split("\0")
    if count >= len(words) or not os.path.isabs(cwd):
        raise ValueError("not a request")
    # Of two variables with one name, the first counts.
    env = {name: value for name, _, value in [word.partition("=") for word in reversed(words[count:-1])]}
    called_at = env.pop(CALLED_AT, "")
    return RelayRequest(kind == LOST, Path(cwd), words[:count], env, receive(payload_size), called_at)
