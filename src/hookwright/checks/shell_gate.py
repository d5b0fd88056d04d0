"""Stops calls, by any tool, whose effects cannot be undone."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hookwright.checks import suppression
from hookwright.checks.context import CheckContext
from hookwright.detect.effects import Effect, Writes, can_do_harm
from hookwright.model.verdict import NO_VERDICT, Decision, Objection, Verdict

if TYPE_CHECKING:
    from hookwright.detect.policy.violations import Violation
    from hookwright.workspace.facts import WorkspaceFacts

_GUARD_RULES = ("shell/change-guard", "shell/undo")
"""No answer or exception covers these: the same command may switch the guard off, or undo other work, the next time."""


def check(ctx: CheckContext) -> Verdict:
    violations = ctx.once(find_violations)
    if not violations:
        return NO_VERDICT
    ignored = [v for v in violations if not v.rule.final and suppression.is_ignored(v.rule, ctx.settings)]
    from hookwright.checks.lost_commits import commits_sentence
    from hookwright.checks.recoverable import is_recoverable, undo_sentence

    notices = list(suppression.suppression_notice(violation.rule.label for violation in ignored))
    objections = []
    for violation in (violation for violation in violations if violation not in ignored):
        recoverable = is_recoverable(violation, ctx)
        if recoverable and ctx.settings.config_for(violation.rule).gate.recoverable == "notify":
            notices.append(
                f"Hookwright let a loss through ({violation.rule.label}). {violation.detail} {undo_sentence(True)}"
            )
        else:
            remark = commits_sentence(violation, ctx) if recoverable is None else undo_sentence(recoverable)
            objections.append(_objection(violation, remark))
    rules = tuple(dict.fromkeys(violation.rule for violation in violations))
    return Verdict(rules=rules, notices=tuple(notices)).with_objections(objections)


def _objection(violation: Violation, remark: str) -> Objection:
    rule = violation.rule
    targets = () if rule.id in _GUARD_RULES else violation.targets
    return Objection(rule, Decision.of(rule), f"{violation.message} {remark}".rstrip(), targets, rule.final)


def find_violations(ctx: CheckContext) -> list[Violation]:
    effects = [effect for effect in ctx.analysis.effects if not _only_edits(effect, ctx)]
    if not any(map(can_do_harm, effects)):
        return []
    from hookwright.detect.policy import judge

    if not (violations := judge(effects, ctx.once(facts))):
        return []
    from hookwright.checks.lost_commits import loses_only_saved_own_work, with_stashes_named

    return [with_stashes_named(each, ctx) for each in violations if not loses_only_saved_own_work(each, ctx)]


def _only_edits(effect: Effect, ctx: CheckContext) -> bool:
    """`checks/overwrites.py` judges such a write by its content."""
    if not (isinstance(effect, Writes) and effect.replaces and effect.edits):
        return False
    from hookwright.checks.overwrites import only_edits

    return only_edits(effect, ctx)


def facts(ctx: CheckContext) -> WorkspaceFacts:
    from hookwright.checks.checkpoints import can_undo
    from hookwright.workspace.facts import WorkspaceFacts

    return WorkspaceFacts(ctx.workspace, ctx.authorship, lambda paths: can_undo(paths, ctx))
