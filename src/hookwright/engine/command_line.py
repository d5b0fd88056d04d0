"""Reads the arguments of `hook` and `hook-run`. Nothing in them is an error that stops the guard."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from hookwright.engine.pipeline import CheckRunner, answer
from hookwright.engine.request import Overrides, Request
from hookwright.hosts import DEFAULT_HOST, HOSTS, MANUAL_HOST, get_host
from hookwright.model.verdict import Reply
from hookwright.system.options import GLOBAL_OPTIONS, take_options
from hookwright.system.text import printable

_OPTIONS = (*GLOBAL_OPTIONS, "--host", "--event", "--provider", "--format")


def answer_command(
    arguments: list[str],
    payload: bytes,
    env: Mapping[str, str],
    cwd: Path,
    runner: CheckRunner | None = None,
    *,
    seconds_late: float = 0,
) -> Reply:
    options, (command, *rest) = take_options(arguments, _OPTIONS)
    host = options.get("--host") or options.get("--provider") or DEFAULT_HOST
    event = options.get("--event", "")
    if command == "hook-run":
        rest = [word for word in rest if word != "--block"]  # Whether a Stop is blocked is up to [stop_gate].
        event = rest.pop(0) if rest else event
        payload = payload if payload.strip() else b"{}"
    warnings = [f"hookwright: ignored the argument {printable(word)}\n" for word in rest]
    if host not in HOSTS:
        warnings.append(f"hookwright: unknown host {printable(host)}; answered as for {DEFAULT_HOST}\n")
        host = DEFAULT_HOST
    if options.get("--format") == "plain" and not get_host(host).CAPABILITIES.plain_replies:
        host = MANUAL_HOST
    overrides = Overrides.from_options(options, cwd)
    request = Request(
        payload=payload, host=host, event=event, env=env, cwd=cwd, overrides=overrides, seconds_late=seconds_late
    )
    reply = answer(request, runner)
    return replace(reply, stderr=reply.stderr + "".join(warnings)) if warnings else reply
