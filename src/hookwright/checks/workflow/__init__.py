"""The workflow checks: sources, the reports made from them, and the budget within which they advise."""

from __future__ import annotations

from hookwright.checks.situation import Situation
from hookwright.model.verdict import Verdict


def check(situation: Situation) -> Verdict:
    # Every tool call imports this package for `workflow_memory`, and should not pay for the rest.
    from hookwright.checks.workflow.advice import advise

    return advise(situation)
