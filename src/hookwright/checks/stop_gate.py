"""Block a Stop once if the agent has unfinished work of its own. After that, only report it."""

from __future__ import annotations

import re

from hookwright.checks.context import CheckContext
from hookwright.checks.identity import our_holder
from hookwright.checks.workflow.own_work import OwnWork, own_work
from hookwright.checks.workflow.reports import Evidence
from hookwright.checks.workflow.status import work_status
from hookwright.model.verdict import NO_VERDICT, REWORK_OPENING, Fact, Verdict
from hookwright.rules.checks import check_rule
from hookwright.workspace.gate_state import GateIdentity, Round, claim_round, digest

RULE = "stop-gate"

_PLAIN_ID = r"(?:session_)?[0-9a-f-]{32,36}"
_WHY_NOT_BLOCKED = {
    Round.USED: "the one round of rework is used",
    Round.USED_UNCHANGED: "the one round of rework is used, and these findings are unchanged",
    Round.NOT_REQUESTED: "a stop hook has already sent it back in this turn",
    Round.FOREIGN: "the gate's saved state is another identity's or version's",
    Round.DAMAGED: "the gate's saved state is damaged",
    Round.BUSY: "another process holds the gate's state",
    Round.NOT_SAVED: "the gate's state could not be saved",
}
_REQUEST = (
    "Finish what belongs to your task, or tell the user what remains and why. This is no request to commit: "
    "do that only if the user asked for it. Discard nothing, and leave other people's changes and locks alone."
)


class RoundAsked(Fact, frozen=True):
    """A second record of the round, in case the gate's state is deleted."""

    stored_as = "RoundAsked"

    identity: str


def check(ctx: CheckContext) -> Verdict:
    work = ctx.once(own_work)
    report = work.report
    if report.evidence is Evidence.CLEAN:
        return NO_VERDICT
    if report.evidence is Evidence.UNKNOWN:
        notice = f"Hookwright could not tell whether the agent left work open: {'; '.join(report.unknowns)}."
        return Verdict(notices=(notice,), rules=(check_rule(RULE),))
    identities = _identities(work, ctx)
    outcome = _claim(identities, work, ctx)
    if outcome is not Round.GRANTED:
        notice = f"Hookwright: still open: {report.text}. The agent may stop, because {_WHY_NOT_BLOCKED[outcome]}."
        return Verdict(notices=(notice,), rules=(check_rule(RULE),))
    request = [f"{REWORK_OPENING}, and will not ask again. Still open: {report.text}.", _REQUEST]
    if report.counts.get("own_locks"):
        request.append(f"When you are done, release this session's lock: `{_release_command(ctx)}`.")
    records = tuple(RoundAsked(identity.key) for identity in identities)
    return Verdict(rework=tuple(request), rules=(check_rule(RULE),), remember=records)


def _release_command(ctx: CheckContext) -> str:
    """Not every host tells its commands the session's id. It comes from outside, so only a plain one is repeated."""
    session = ctx.event.session
    return "hookwright lock release" + (f" --session-id {session}" if re.fullmatch(_PLAIN_ID, session) else "")


def _identities(work: OwnWork, ctx: CheckContext) -> list[GateIdentity]:
    """Where the session is what makes work ours, a lock that comes or goes must not make a new identity."""
    status = work_status(ctx)
    by_session = ctx.config.stop_gate.ownership == "session"
    kinds = ["session"] if by_session else sorted({lock.kind.value for lock in work.locks})
    project, worktree = status.project, status.folder
    return [GateIdentity(our_holder(ctx), str(project), kind, str(worktree)) for kind in kinds]


def _claim(identities: list[GateIdentity], work: OwnWork, ctx: CheckContext) -> Round:
    """One round uses up that of each kind of lock held, so that releasing one of them earns no other."""
    evidence = digest([work.report.findings, [str(path) for path in work.files]])
    recorded = {fact.identity for fact in ctx.session.recall(RoundAsked)}
    asked_before = any(identity.key in recorded for identity in identities)
    state, may_ask = ctx.workspace.folders.state, not (asked_before or ctx.event.reworking)
    for identity in identities:
        outcome = claim_round(state, identity, evidence, may_grant=may_ask)
        if outcome is not Round.GRANTED:
            return Round.USED if outcome is Round.NOT_REQUESTED and asked_before else outcome
    return Round.GRANTED
