"""`init`."""

from __future__ import annotations

from hookwright.cli.invocation import Here
from hookwright.cli.output import say
from hookwright.install import agents, claude_plugin
from hookwright.install.plan import Plan
from hookwright.install.sites import Scope, installed_agents, site_for
from hookwright.install.spelling import Spelling


def init(*, host: list[str] | None = None, here: Here) -> None:
    """Wire Hookwright into the agents that are installed.

    Example: `hookwright init --host claude`

    Parameters
    ----------
    host
        An agent to wire.
    """
    plan, spelling = Plan(here.workspace), Spelling(here.overrides)
    for name in host or installed_agents(here.workspace):
        site = site_for(name, Scope.LOCAL, here.workspace)
        agents.wire_guard(plan, site, spelling)
        if name == "claude":
            agents.wire_plugin(plan, claude_plugin.folder_beside(site.file), spelling)
    plan.apply()
    for change in plan.changes:
        say(f"{change.verb} {plan.name_of(change.path)}")
