"""Adds the heading and the override code to a refusal, or lets the call through if that code was allowed."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from hookwright.checks.context import CheckContext
from hookwright.checks.suppression import without_suppression_notices
from hookwright.engine.decision_log import describe_call, masked
from hookwright.engine.exceptions import draft_exceptions
from hookwright.model.event import EventType
from hookwright.model.verdict import Decision, Verdict
from hookwright.system.faults import Fault, attempt
from hookwright.workspace.allowances import Allowances, Refusal

_HEADINGS = {
    Decision.DENY: "Hookwright refused this call.",
    Decision.ASK: "Hookwright needs confirmation for this call.",
}
_WHEN_TO_ALLOW = {
    Decision.DENY: "If the user wants exactly this call, they (not the agent)",
    Decision.ASK: "If no question appears, the user (not the agent)",
}
_LONGEST_CALL = 20_000


def add_override_code(verdict: Verdict, ctx: CheckContext) -> tuple[Verdict, Refusal | None]:
    """Return the verdict, and the refusal that was stored for it if it has a code."""
    if ctx.event.type is EventType.PROMPT:  # There is no call to allow, and the reason is for the user alone.
        return verdict, None
    reasons = tuple(masked(reason, ctx) for reason in verdict.reasons)
    lines = (_HEADINGS[verdict.decision], *(f"- {reason}" for reason in reasons))
    call, workspace = ctx.event.call, ctx.workspace
    refused = replace(verdict, reasons=lines)
    if verdict.decision is Decision.DENY:
        refused = replace(refused, notices=without_suppression_notices(verdict.notices))
    if verdict.final or call is None:
        return refused, None
    # The actions, not the input: a retry is the same call even if the model describes it anew.
    identity = workspace.fingerprint(repr((workspace.root, call.input if call.malformed else call.actions)), 32)
    allowances = Allowances(workspace.folders.state)
    # An edit may be a secret, or half of one, only together with its file: by itself it would not be masked.
    may_hold_secret = verdict.has_rule_of("secrets", "failure")
    description = describe_call(ctx, _LONGEST_CALL, with_content=not may_hold_secret)
    refusal = Refusal(identity, str(workspace.root), description, reasons, session=ctx.event.session)
    if allowances.use(identity):
        notices = (*verdict.notices, f"Hookwright let a call through once, as you allowed ({refusal.code}).")
        return replace(verdict.with_objections(()), notices=notices), refusal
    if not isinstance(drafts := attempt(partial(draft_exceptions, verdict, ctx)), Fault):
        refusal = replace(refusal, exceptions=drafts[0], fully_excepted=drafts[1])
    with suppress(OSError):
        allowances.record(refusal)
        hint = (
            f"{_WHEN_TO_ALLOW[verdict.decision]} can run this, or type it as a prompt: hookwright allow {refusal.code}"
        )
        return replace(refused, reasons=(*lines, hint)), refusal
    return refused, None
