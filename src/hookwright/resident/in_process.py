"""Answers a call that no server has answered, and starts one for the others."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import partial

from hookwright.resident.relay import Answer


def answer_in_process(arguments: list[str], payload: bytes, called_at: str) -> Answer:
    from hookwright.resident.dispatch import dispatch
    from hookwright.system.paths import working_directory

    return dispatch(arguments, payload, os.environ, working_directory(), None, called_at=called_at)


def start_server(path: str, lock: int | None) -> None:
    """Start one if the relay has taken the lock, or it is free. Nothing here may prevent the answer."""
    from hookwright.resident import server_lock
    from hookwright.system.faults import attempt

    with suppress(OSError):
        if lock is None or not server_lock.is_lock_of(path, lock):  # Its number may come from the environment.
            lock = server_lock.acquire(path)
        attempt(partial(_start_if_enabled, path, lock))
        os.close(lock)


def _start_if_enabled(path: str, lock: int) -> None:
    from hookwright.config.settings import load_settings
    from hookwright.resident import control, server_lock
    from hookwright.system.folders import folders_of

    server = load_settings(None, folders_of(os.environ)).config.server
    server_lock.announce(lock, starting=server.enabled)
    if server.enabled:
        control.start(path, lock, server.idle_minutes * 60)
