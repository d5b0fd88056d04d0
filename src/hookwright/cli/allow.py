"""`allow`: overrides a refusal, once or with a lasting exception, and manages those exceptions."""

from __future__ import annotations

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from msgspec import Struct

from hookwright.cli.invocation import CommandError, InjectedInvocation, Invocation
from hookwright.cli.output import say
from hookwright.config import exceptions as entries
from hookwright.config.layers import read_layers, user_file
from hookwright.config.schema import RuleException
from hookwright.engine.grants import Scope, edit_keeping_trust, grant
from hookwright.workspace.allowances import Allowances
from hookwright.workspace.exceptions import SessionStore, holds_in
from hookwright.workspace.project import Workspace


class _Stored(Struct, frozen=True):
    exception: RuleException
    where: str
    file: Path | None = None


def allow(
    code: str = "",
    /,
    *,
    session: bool = False,
    always: bool = False,
    shared: bool = False,
    expires: str = "",
    show: Annotated[bool, Parameter(name="--list")] = False,
    revoke: str = "",
    invocation: InjectedInvocation,
) -> None:
    """Allow a refused call once, or add a lasting exception for it.

    An exception allows one rule for one target, such as a file or a database. The agent may not run this command. Run
    it in a terminal, or type it as your whole prompt.

    Examples: `hookwright allow 3fa9c1d2`, `hookwright allow 3fa9c1d2 --always --expires 30d`

    Parameters
    ----------
    code
        The allow code, from the refusal or from `hookwright log`.
    session
        Add an exception for the rest of the session that made the call.
    always
        Add an exception for this project to your own config.
    shared
        Add an exception to the project's config, for everyone who trusts it.
    expires
        End the exception after a duration (2h, 30d) or at an ISO date.
    show
        List this project's exceptions and remembered answers.
    revoke
        Remove the exception with this id, from `--list`.
    """
    flags: dict[Scope, bool] = {"session": session, "always": always and not shared, "shared": shared}
    scopes = [scope for scope, given in flags.items() if given]
    if sum(map(bool, (code, show, revoke))) != 1 or (not code and (scopes or expires)):
        raise CommandError("give either the code of a refusal, or --list, or --revoke ID")
    if len(scopes) > 1:
        raise CommandError("choose one of --session, --always and --shared")
    try:
        if show:
            _list(invocation)
        elif revoke:
            _revoke(revoke.strip().lower(), invocation)
        else:
            _grant(code.strip(), scopes[0] if scopes else "once", expires, invocation)
    except ValueError as error:
        raise CommandError(str(error)) from None


def _grant(code: str, scope: Scope, expires: str, invocation: Invocation) -> None:
    refusal = Allowances(invocation.folders.state).find(code)
    if refusal is None:
        raise CommandError(f"no refusal of the last day has the code {code}; `hookwright log` lists them")
    *lines, last = grant(refusal, scope, expires, Workspace(Path(refusal.project), invocation.env, invocation.folders))
    say(("Call in ", "bold"), (refusal.project, "bold"), ":")
    for line in refusal.call.split("\n"):
        say(f"    {line}")
    say(("Refused because:", "bold"))
    for reason in refusal.reasons:
        say(f"    {reason}")
    for line in (*lines, f"{last} Ask the agent to retry."):
        say((line, "green"))


def _stored(invocation: Invocation) -> Iterator[_Stored]:
    for layer in read_layers(invocation.project, invocation.folders, invocation.overrides.config):
        for exception in layer.values.get(entries.KEY, ()):
            if holds_in(exception, invocation.workspace):
                waits = exception not in invocation.settings.config.exception
                yield _Stored(exception, f"{layer.path}{', not in force' if waits else ''}", layer.path)
    for granted in SessionStore(invocation.workspace).read().values():
        yield from (_Stored(exception, f"session {granted.session}") for exception in granted.exceptions)


def _list(invocation: Invocation) -> None:
    stored = list(_stored(invocation))
    for each in stored:
        exception = each.exception
        ends = "expired" if exception.expiry() <= time.time() else f"until {exception.expires}"
        say((entries.id_of(exception), "bold"), "  ", entries.describe(exception))
        say((f"        {each.where}{f', {ends}' if exception.expires else ''}", "dim"))
    if not stored:
        say("This project has no exceptions. `hookwright allow CODE --always` adds one.")
    elif any(request.key == entries.KEY for request in invocation.settings.waiting):
        say("The project's own exceptions wait for `hookwright trust`.")


def _revoke(exception_id: str, invocation: Invocation) -> None:
    found = [each for each in _stored(invocation) if entries.id_of(each.exception) == exception_id]
    if not found:
        raise CommandError(f"no exception of this project has the id {exception_id}; see `allow --list`")
    for file in {each.file for each in found}:
        if file is None:
            SessionStore(invocation.workspace).remove(exception_id)
        elif file == user_file(invocation.folders):
            entries.remove(file, [exception_id])
        else:
            edit_keeping_trust(partial(entries.remove, file, [exception_id]), invocation.workspace)
    say((f"Revoked: {entries.describe(found[0].exception)}", "green"))
