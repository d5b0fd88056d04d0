"""`install-snippet`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from hookwright.cli.invocation import CommandError, InjectedInvocation, Invocation
from hookwright.cli.output import print_exactly, warn
from hookwright.cli.setup_output import Provider, setup_errors
from hookwright.hosts import DEFAULT_HOST
from hookwright.install.commands import HookCommand
from hookwright.install.snippets import Variant, holds_other_settings, managed_snippet, snippet
from hookwright.resident.relay import scripts_folder
from hookwright.system.files import read_text, write_user_file
from hookwright.system.paths import is_inside


def install_snippet(
    *,
    provider: Annotated[Provider, Parameter(alias="--host")] = DEFAULT_HOST,
    variant: Variant = "default",
    managed: bool = False,
    out: Path | None = None,
    invocation: InjectedInvocation,
) -> None:
    """Print hook entries to paste into a host's settings.

    Example: `hookwright install-snippet --variant full`

    Parameters
    ----------
    provider
        The host.
    variant
        `default` runs the workflow checks, `action-guard` checks the file tools, `full` is every hook of `init`.
    managed
        Print every hook, for the host's managed settings, which only an administrator can change.
    out
        Write the fragment to this file.
    """
    if managed:
        text = _managed(provider, invocation)
    else:
        text = snippet(provider, variant, HookCommand(invocation.overrides), invocation.workspace)
    if out is None:
        print_exactly(text)
        return
    file = invocation.cwd / out
    if read_text(file) != text and (file.exists() if managed else holds_other_settings(file, provider)):
        raise CommandError(f"{out} holds more than a fragment of ours. Name a new file, or use `hookwright init`")
    write_user_file(file, text.encode(errors="surrogateescape"))
    warn(f"Wrote {out}.")


def _managed(host: str, invocation: Invocation) -> str:
    with setup_errors():
        file, text = managed_snippet(host, invocation.workspace)
    warn(f"Merge this into {file}. A local administrator can still edit that file, the policy and Hookwright itself.")
    if is_inside(scripts_folder(), invocation.folders.home):
        warn("It runs a program in your home folder. Print it from an installation that users cannot change.")
    return text
