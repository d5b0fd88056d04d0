"""The checks of each event, in the order in which they run. A check's module is imported only when it applies."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from functools import cache
from importlib import import_module
from types import ModuleType

from msgspec import Struct

from hookwright.checks.context import CheckContext
from hookwright.model.action import Run, Write
from hookwright.model.event import EventType
from hookwright.model.finding import HOUSE_FAMILIES
from hookwright.model.verdict import Verdict


class FailPolicy(Enum):
    """What happens when a check crashes or times out."""

    CLOSED = "the call is denied"
    CONFIGURED = "results.fail_mode decides"
    OPEN = "it is only logged"


class Check(Struct, frozen=True, eq=False):
    name: str
    on_failure: FailPolicy = FailPolicy.OPEN
    applies: Callable[[CheckContext], object] = bool
    observable: bool = True
    """False if its verdict holds even with `observe`."""
    replayable: bool = False
    """Whether `history` runs it: it starts no program, writes nothing, and can judge without today's disk and locks."""

    def run(self, ctx: CheckContext) -> Verdict:
        verdict: Verdict = _module(self.name).check(ctx)
        return verdict


@cache
def _module(name: str) -> ModuleType:
    return import_module(f"hookwright.checks.{name}")


_AUTHORSHIP = Check("authorship")
_CONFIG_NOTICES = Check(
    "config_notices",
    observable=False,
    applies=lambda c: c.settings.problems or c.settings.unsupported or c.settings.overruled or c.settings.waiting,
)
_PROVENANCE_MEMORY = Check("provenance.sources", applies=lambda c: c.config.provenance.enabled, replayable=True)
_COMPACTION = Check("compaction", applies=lambda c: c.event.source not in ("startup", "resume"))
_CHECKPOINTS = Check("checkpoints", applies=lambda c: c.config.checkpoints.enabled)
_PASTED_SECRETS = Check(
    "pasted_secrets",
    applies=lambda c: c.event.prompt and (c.event.may_be_queued or not c.event.generated),
    replayable=True,
)
_OWN_STASHES = Check(
    "own_stashes",
    applies=lambda c: c.config.checkpoints.enabled and any("stash" in run.command for run in c.event.actions(Run)),
)
_WORKFLOW = Check("workflow", applies=lambda c: c.config.mode.checks)


def _may_use_skill(ctx: CheckContext) -> bool:
    return bool(ctx.host.skill_invoked_by(ctx.event.call)) or any(p.name == "SKILL.md" for p in ctx.analysis.files_read)


def _may_write_item(ctx: CheckContext) -> bool:
    """Items lie in hidden files and folders, under `skills`, or in JSON files."""
    names = (ctx.workspace.name_of(path) for path in ctx.analysis.written_paths)
    return any(
        "/." in f"/{name}" or "skills/" in name or name.endswith(("SKILL.md", ".json", ".jsonc")) for name in names
    )


CHECKS: dict[EventType, tuple[Check, ...]] = {
    EventType.SESSION_START: (
        Check("standards", applies=lambda c: c.config.standards.enabled),
        _CONFIG_NOTICES,
        Check("state_notice", observable=False),
        Check("vet", applies=lambda c: c.config.vet.enabled),
        _COMPACTION,
        _AUTHORSHIP,
        _PROVENANCE_MEMORY,
        _CHECKPOINTS,
    ),
    EventType.PROMPT: (
        Check("vet", applies=lambda c: c.config.vet.enabled and c.event.prompt.startswith(("/", "$"))),
        _PASTED_SECRETS,
        _PROVENANCE_MEMORY,
        _CONFIG_NOTICES,
        _WORKFLOW,
        _AUTHORSHIP,
        _CHECKPOINTS,
    ),
    EventType.BEFORE_TOOL: (
        Check("action_guard", FailPolicy.CLOSED, lambda c: c.config.action_guard.enabled),
        # A marker from before `observe` was set must still be put back.
        Check("restore", FailPolicy.CLOSED, observable=False),
        Check("content_gate", FailPolicy.CLOSED, lambda c: c.config.gate.enabled, replayable=True),
        Check("shell_gate", FailPolicy.CLOSED, lambda c: c.config.gate.enabled, replayable=True),
        Check("overwrites", FailPolicy.CLOSED, lambda c: c.config.gate.enabled and c.analysis.written_paths),
        Check(
            "saved_plans",
            FailPolicy.CLOSED,
            lambda c: (
                c.config.gate.enabled
                and any(
                    name in run.command for run in c.event.actions(Run) for name in ("terraform", "tofu", "terragrunt")
                )
            ),
        ),
        Check(
            "house_rules",
            FailPolicy.CLOSED,
            lambda c: c.config.gate.enabled and any(rule.family in HOUSE_FAMILIES for rule in c.config.rule),
            replayable=True,
        ),
        Check("checkpoint_reads", FailPolicy.CLOSED, lambda c: c.config.gate.enabled),
        Check("self_protection", FailPolicy.CLOSED, lambda c: c.config.gate.enabled, replayable=True),
        Check(
            "credential_reads", FailPolicy.CLOSED, lambda c: c.config.results.enabled and not c.host.replaces_results
        ),
        Check("vet", FailPolicy.CLOSED, lambda c: c.config.vet.enabled and _may_use_skill(c)),
        Check("vet_writes", FailPolicy.CLOSED, lambda c: c.config.vet.enabled and _may_write_item(c)),
        Check("provenance.gate", FailPolicy.CLOSED, lambda c: c.config.provenance.enabled, replayable=True),
        Check("test_quality", applies=lambda c: c.config.tests.enabled, replayable=True),
        # After every check that runs custom rules, because it reports those that failed.
        Check("custom_rules", FailPolicy.CLOSED, lambda c: c.custom_rules.failed, replayable=True),
        _CONFIG_NOTICES,
        _AUTHORSHIP,
        _OWN_STASHES,
        _CHECKPOINTS,
    ),
    EventType.AFTER_TOOL: (
        _AUTHORSHIP,
        Check("results", FailPolicy.CONFIGURED, lambda c: c.config.results.enabled, replayable=True),
        Check("failed_tests", applies=lambda c: c.config.tests.enabled and c.event.actions(Run)),
        Check("lines_read", applies=lambda c: c.config.gate.enabled),
        Check("test_quality", applies=lambda c: c.config.tests.enabled and c.event.actions(Write)),
        _PROVENANCE_MEMORY,
        Check("workflow_memory", applies=lambda c: c.config.mode.checks or c.config.stop_gate.enabled),
        _OWN_STASHES,
        _CHECKPOINTS,
    ),
    EventType.BEFORE_COMPACT: (_WORKFLOW, _COMPACTION),
    EventType.STOP: (
        Check("stop_gate", applies=lambda c: c.config.stop_gate.enabled),
        _WORKFLOW,
        Check("reminder", applies=lambda c: c.config.reminder.enabled),
        _CONFIG_NOTICES,
        _CHECKPOINTS,
    ),
    EventType.OTHER: (),
}
