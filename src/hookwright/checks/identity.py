"""Who and where we are, to a lock."""

from __future__ import annotations

from pathlib import Path

from hookwright.checks.situation import Situation
from hookwright.system.paths import real
from hookwright.workspace.lock_format import Holder


def our_holder(situation: Situation) -> Holder:
    given = situation.config.identity
    values = (given.owner, given.scope, given.host, situation.event.session, given.target)
    return Holder(*(value.strip() for value in values))


def working_tree(situation: Situation) -> Path:
    """Return the project, or the linked work tree of it that the agent has entered. Links are resolved."""
    project = real(situation.workspace.root)
    here = situation.workspace.repository_of(situation.event.cwd)
    entered = here and here.root != situation.workspace.root and here.main_clone
    return real(here.root) if here and entered and real(entered.root) == project else project
