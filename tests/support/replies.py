"""Answers that hooks give before a tool call, and what each real agent was seen to do with them."""

import json

from hookwright import Reply

RUNS, DENIED, ENDS, ASKED = "runs", "denied", "ends", "asked"
TIMEOUT = Reply(-9)


def said(reply=None, code=0, stderr="", **top):
    return Reply(code, json.dumps({**(reply or {}), **top}), stderr)


def specific(event="PreToolUse", **fields):
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


DENY = specific(permissionDecision="deny", permissionDecisionReason="no")


def own_denial(host):
    return {"decision": "deny", "reason": "no"} if host == "gemini" else DENY


COLUMNS = (("codex", False), ("codex", True), ("kimi", False), ("gemini", False))
"""Host, and whether the hook's entry fails closed."""

THREE_HOSTS = {
    "exit 2 with stderr": (Reply(2, "", "no"), DENIED, DENIED, DENIED, DENIED),
    "exit 2 alone": (Reply(2), RUNS, DENIED, DENIED, RUNS),
    "exit 2 with stderr and {}": (Reply(2, "{}", "no"), DENIED, DENIED, DENIED, RUNS),
    "exit 1": (Reply(1, "", "no"), RUNS, DENIED, RUNS, RUNS),
    "exit 3": (Reply(3, "", "no"), RUNS, DENIED, RUNS, DENIED),
    "exit 127": (Reply(127, "", "no"), RUNS, DENIED, RUNS, DENIED),
    "permissionDecision deny": (said(DENY), DENIED, DENIED, DENIED, RUNS),
    "the same without a reason": (said(specific(permissionDecision="deny")), RUNS, DENIED, DENIED, RUNS),
    "decision block": (said(decision="block", reason="no"), DENIED, DENIED, RUNS, DENIED),
    "decision deny": (said(decision="deny", reason="no"), RUNS, DENIED, RUNS, DENIED),
    "both spellings": (said(DENY, decision="block", reason="no"), DENIED, DENIED, DENIED, DENIED),
    "an unknown key": (lambda host: said(own_denial(host), extra=1), RUNS, DENIED, DENIED, DENIED),
    "a denial with exit 1": (lambda host: said(own_denial(host), code=1), RUNS, DENIED, RUNS, DENIED),
    "ask": (said(specific(permissionDecision="ask")), RUNS, DENIED, RUNS, RUNS),
    "bare allow": (said(specific(permissionDecision="allow")), RUNS, DENIED, RUNS, RUNS),
    "continue false": (said({"continue": False}), RUNS, DENIED, RUNS, ENDS),
    "broken JSON": (Reply(0, '{"decision": '), RUNS, DENIED, RUNS, RUNS),
    "timeout": (TIMEOUT, RUNS, DENIED, RUNS, RUNS),
    "nothing": (Reply(), RUNS, RUNS, RUNS, RUNS),
}

CLAUDE = {
    # The reply; by default; with `"onFailure": "block"`; whether it is a mistake.
    "nothing": (Reply(), RUNS, RUNS, False),
    "{}": (said(), RUNS, RUNS, False),
    "deny": (said(DENY), DENIED, DENIED, False),
    "deny with exit 1": (said(DENY, code=1), DENIED, DENIED, True),
    "deny with extra keys": (said(DENY, extra=1), DENIED, DENIED, False),
    "decision block": (said(decision="block", reason="no"), DENIED, DENIED, False),
    "exit 2": (Reply(2, "", "no"), DENIED, DENIED, False),
    "exit 2 with allow": (said(specific(permissionDecision="allow"), code=2, stderr="no"), DENIED, DENIED, False),
    "ask": (said(specific(permissionDecision="ask")), ASKED, ASKED, False),
    "allow": (said(specific(permissionDecision="allow")), RUNS, RUNS, False),
    "exit 1": (Reply(1, "", "no"), RUNS, DENIED, True),
    "not found": (Reply(127, "", "sh: 1: guard: not found"), RUNS, DENIED, True),
    "timeout": (TIMEOUT, RUNS, DENIED, True),
    "broken JSON": (Reply(0, '{"decision": '), RUNS, DENIED, True),
    "unknown decision": (said(specific(permissionDecision="refuse")), RUNS, DENIED, True),
    "top-level deny": (said(decision="deny", reason="no"), RUNS, DENIED, True),
    "wrong event name": (said(specific("PostToolUse", permissionDecision="deny")), RUNS, DENIED, True),
    "no event name": (said(hookSpecificOutput={"permissionDecision": "deny"}), RUNS, DENIED, True),
    "null message": (said(DENY, systemMessage=None), RUNS, DENIED, True),
    "wrong level": (said(permissionDecision="deny"), RUNS, RUNS, True),
    "plain text": (Reply(0, "no"), RUNS, RUNS, True),
    "a line before": (Reply(0, f"checking\n{json.dumps(DENY)}"), RUNS, RUNS, True),
    "a line after": (Reply(0, f"{json.dumps(DENY)}\ndone"), RUNS, RUNS, True),
}
