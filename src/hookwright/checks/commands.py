"""What a call's shell commands do, for the checks that do not read shell."""

from __future__ import annotations

from hookwright.checks.situation import Situation
from hookwright.model.action import Action


def implied_actions(situation: Situation) -> list[Action]:
    """Return the file actions that the call's commands are sure to make, in order."""
    return []


def inline_code(situation: Situation) -> list[tuple[str, str]]:
    """Return the code that the commands give to an interpreter, each piece as (file suffix, text)."""
    return []
