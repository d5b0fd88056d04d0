"""Notes the agent's task list and its test runs, for the workflow checks. It never speaks."""

from __future__ import annotations

import time

from hookwright.checks.situation import Situation
from hookwright.checks.workflow.tasks import update_of
from hookwright.model.action import PlanTasks, Run
from hookwright.model.verdict import SILENCE, Fact, Verdict


def check(situation: Situation) -> Verdict:
    event = situation.event
    if event.result is None:
        return SILENCE
    facts: list[Fact] = []
    if not event.result.failed:
        facts += [update_of(plan, situation.workspace) for plan in event.actions(PlanTasks)]
    if event.actions(Run) and "test_evidence" in situation.config.mode.checks:
        facts += _test_run(situation, event.result.failed)
    return Verdict(remember=tuple(facts)) if facts else SILENCE


def _test_run(situation: Situation, failed: bool | None) -> list[Fact]:
    from hookwright.checks.commands import analyses
    from hookwright.checks.workflow.runners import Outcome, outcome_of

    outcome = outcome_of([command for analysis in analyses(situation) for command in analysis.commands], failed)
    if outcome is None:
        return []
    from hookwright.checks.workflow.untested import TestsRan, settle

    return [TestsRan(time.time_ns(), outcome), *(settle(situation) if outcome is Outcome.PASSED else [])]
