"""The workflow checks. Each reports counts that it observed, and claims nothing more."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum, auto

from msgspec import Struct

from hookwright.checks.context import CheckContext
from hookwright.checks.identity import our_holder
from hookwright.checks.workflow.status import work_status
from hookwright.checks.workflow.untested import last_run_status, untested_sources
from hookwright.detect.test_runs import RunStatus
from hookwright.model.finding import UninspectableError
from hookwright.system.text import pluralize
from hookwright.workspace.work_status import Uncommitted

_HIDDEN = "the last test command's exit status was hidden by the rest of its line"
_GIT_DISABLED = "git is not in sources.order"
_NOUNS = {
    "own_locks": ("active lock", " of this session"),
    "other_locks": ("active lock", " that this session does not own"),
    "uncommitted_files": ("uncommitted file", ""),
    "uncommitted_files_in_main_clone": ("uncommitted file", " in the main clone"),
    "open_plan_items": ("open task", " in the plan"),
    "open_agent_tasks": ("open task", " on the agent's list"),
}


class Evidence(Enum):
    CLEAN = auto()
    UNKNOWN = auto()
    FINDING = auto()


class WorkflowReport(Struct, frozen=True):
    counts: dict[str, int] = {}
    findings: tuple[str, ...] = ()
    unknowns: tuple[str, ...] = ()
    """Why a source could not be read."""

    @property
    def evidence(self) -> Evidence:
        return Evidence.FINDING if self.findings else Evidence.UNKNOWN if self.unknowns else Evidence.CLEAN

    @property
    def text(self) -> str:
        unknown = f"not known: {'; '.join(self.unknowns)}" if self.unknowns else ""
        return "; ".join(filter(None, [", ".join(self.findings), unknown]))


def open_work(counts: dict[str, int], problems: Iterable[str]) -> WorkflowReport:
    findings = (pluralize(count, _NOUNS[name][0]) + _NOUNS[name][1] for name, count in counts.items() if count)
    return WorkflowReport(counts, tuple(findings), tuple(dict.fromkeys(filter(None, problems))))


def untested_finding(count: int, last: RunStatus | None) -> str:
    hidden = f" ({_HIDDEN})" if last is RunStatus.HIDDEN else ""
    return f"{pluralize(count, 'source file')} changed with no test command seen to pass since{hidden}"


def closing_gate(ctx: CheckContext) -> WorkflowReport:
    status = work_status(ctx)
    counts: dict[str, int] = {}
    for source in status.order:
        if source == "files":
            ours = sum(lock.belongs_to(our_holder(ctx)) for lock in status.locks.active)
            counts |= {"own_locks": ours, "other_locks": len(status.locks.active) - ours}
        elif source == "git" and not status.uncommitted.problem:
            counts["uncommitted_files"] = len(status.uncommitted.changes)
        elif source == "taskplan":
            counts["open_plan_items"] = sum(status.plan.open_items.values())
            counts["open_agent_tasks"] = status.plan.agent_tasks
    return open_work(counts, map(status.problem_of, status.order))


def drift_warning(ctx: CheckContext) -> WorkflowReport:
    work, base = _uncommitted(ctx), work_status(ctx).git_folder
    folders = {path.relative_to(base).parent.parts[:1] for path in work.paths}
    limit = ctx.config.checks.drift_warning.max_touched_dirs
    finding = f"uncommitted changes in {pluralize(len(folders), 'top-level folder')}, above the limit of {limit}"
    return _against_limit(work, "touched_dirs", len(folders), limit, finding)


def scope_guard(ctx: CheckContext) -> WorkflowReport:
    work, limit = _uncommitted(ctx), ctx.config.checks.scope_guard.max_changed_files
    finding = f"{pluralize(len(work.changes), 'changed file')}, above the limit of {limit}"
    return _against_limit(work, "changed_files", len(work.changes), limit, finding)


def test_evidence(ctx: CheckContext) -> WorkflowReport:
    last = last_run_status(ctx)
    if last is RunStatus.FAILED:
        return WorkflowReport(findings=("the last test command failed",))
    if last is RunStatus.UNREPORTED:
        return WorkflowReport(unknowns=("the host gave no exit code for the last test command",))
    if not ctx.event.session:
        return WorkflowReport(unknowns=("test runs are tracked per session, so give --session-id",))
    if problem := _uncommitted(ctx).problem:
        return WorkflowReport(unknowns=(problem,))
    try:
        count = len(untested_sources(ctx))
    except UninspectableError as cause:
        return WorkflowReport(unknowns=(str(cause),))
    if last is RunStatus.HIDDEN and not count:
        return WorkflowReport(unknowns=(_HIDDEN,))
    return WorkflowReport({"untested_files": count}, (untested_finding(count, last),) if count else ())


def _uncommitted(ctx: CheckContext) -> Uncommitted:
    status = work_status(ctx)
    return status.uncommitted if "git" in status.order else Uncommitted(problem=_GIT_DISABLED)


def _against_limit(work: Uncommitted, name: str, count: int, limit: int, finding: str) -> WorkflowReport:
    return (
        WorkflowReport(unknowns=(work.problem,))
        if work.problem
        else WorkflowReport({name: count}, (finding,) * (count > limit))
    )


REPORTS: dict[str, Callable[[CheckContext], WorkflowReport]] = {
    "closing_gate": closing_gate,
    "drift_warning": drift_warning,
    "scope_guard": scope_guard,
    "test_evidence": test_evidence,
}
