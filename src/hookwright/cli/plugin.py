"""`plugin`."""

from __future__ import annotations

import shlex
from pathlib import Path

from hookwright.cli.invocation import InjectedInvocation
from hookwright.cli.output import say
from hookwright.cli.setup_output import setup_errors
from hookwright.hosts import DEFAULT_HOST
from hookwright.install.commands import HookCommand
from hookwright.install.integration import integration_of


def plugin(*, out: Path, shared: bool = False, invocation: InjectedInvocation) -> None:
    """Package Hookwright as a plugin for Claude Code.

    It holds the hooks, the slash commands and the script that cleans failed calls. Use it instead of `init`.

    Example: `hookwright plugin --out ~/plugins/hookwright`

    Parameters
    ----------
    out
        The plugin's folder.
    shared
        For other machines: call `hookwright` by name, and not this installation by its path.
    """
    with setup_errors():
        load = integration_of(DEFAULT_HOST).write_plugin(
            invocation.cwd / out, HookCommand(invocation.overrides, portable=shared)
        )
    say(f"Wrote the plugin. Load it with: {shlex.join([*load, str(out)])}")
