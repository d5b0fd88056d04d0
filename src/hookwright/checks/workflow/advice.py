"""Gives what the workflow checks find as advice, within the budget. It never blocks."""

from __future__ import annotations

import time

from hookwright.checks.situation import Situation
from hookwright.checks.workflow.budget import Budget, Evaluated
from hookwright.checks.workflow.own_work import own_work
from hookwright.checks.workflow.reports import REPORTS, Report
from hookwright.checks.workflow.untested import SourcesSettled, settle
from hookwright.model.event import Moment
from hookwright.model.verdict import SILENCE, Evidence, Verdict, combine

_TOLD_BY_THE_GATE = ("closing_gate", "test_evidence")


def advise(situation: Situation) -> Verdict:
    if situation.event.generated:
        return SILENCE
    _note_users_sources(situation)
    at_stop, now = situation.event.moment is Moment.STOP, time.time()
    budget = Budget(situation.config.mode, situation.session.recall(Evaluated), at_stop=at_stop, now=now)
    names = budget.awake()
    if at_stop and situation.config.stop_gate.enabled and situation.once(own_work).report.findings:
        names = [name for name in names if name not in _TOLD_BY_THE_GATE]
    if not names:
        return SILENCE
    reports = {name: REPORTS[name](situation) for name in names}
    fingerprint = situation.workspace.fingerprint
    said = budget.due({name: fingerprint(report.text) for name, report in reports.items() if report.findings})
    clean = tuple(name for name in names if reports[name].evidence is Evidence.CLEAN)
    evaluated = Evaluated(now, at_stop, clean, tuple(name for name in names if name not in clean), said)
    evidence = max(report.evidence for report in reports.values())
    message = _message({name: reports[name] for name in said}, situation)
    return combine([message, Verdict(evidence=evidence, remember=(evaluated,))])


def _note_users_sources(situation: Situation) -> None:
    """Saved at once, because this same evaluation must not ask for tests of what the user left."""
    wanted = situation.event.moment is Moment.PROMPT and "test_evidence" in situation.config.mode.checks
    if wanted and not situation.session.recall(SourcesSettled):
        situation.session.remember(settle(situation, users_only=True))


def _message(reports: dict[str, Report], situation: Situation) -> Verdict:
    lines = tuple(f"Hookwright {name}: {report.text}." for name, report in reports.items())
    rules = tuple(f"workflow/{name}" for name in reports)
    if situation.event.moment in situation.host.context_at:
        return Verdict(context=lines, rules=rules)
    return Verdict(notices=lines, rules=rules)  # Held for the model, the counts would be stale when they arrived.
