"""`check`."""

from __future__ import annotations

from typing import Annotated, Any

from cyclopts import Parameter

from hookwright.checks.workflow.reports import REPORTS, Evidence, WorkflowReport
from hookwright.checks.workflow.status import work_status
from hookwright.cli.invocation import InjectedInvocation
from hookwright.cli.locks_view import locks_as_json, manual_context, print_locks
from hookwright.cli.output import print_json, say, warn_of_config

_JSON_VERSION = 1
_STYLES = {Evidence.CLEAN: "green", Evidence.UNKNOWN: "yellow", Evidence.FINDING: "red"}


def check(*, as_json: Annotated[bool, Parameter(name="--json")] = False, invocation: InjectedInvocation) -> int:
    """Run the workflow checks and list locks.

    The limits on messages in a session do not apply. Exits 0 even with findings, and 1 if the config is invalid.

    Example: `hookwright check --json`

    Parameters
    ----------
    as_json
        Print JSON.
    """
    ctx = manual_context(invocation)
    names = [*ctx.config.mode.checks, *(["closing_gate"] if ctx.config.stop_gate.enabled else [])]
    reports = {name: REPORTS[name](ctx) for name in dict.fromkeys(names)}
    locks = work_status(ctx).locks
    if as_json:
        checks = [_as_json(name, report) for name, report in reports.items()]
        print_json({"version": _JSON_VERSION, "checks": checks, **locks_as_json(locks, ctx)})
    else:
        _print(reports)
        print_locks(locks, ctx)
    warn_of_config(invocation.settings)
    return 1 if invocation.settings.problems else 0


def _as_json(name: str, report: WorkflowReport) -> dict[str, Any]:
    return {
        "name": name,
        "evidence": report.evidence.name.lower(),
        "counts": report.counts,
        "findings": report.findings,
        "unknown": report.unknowns,
    }


def _print(reports: dict[str, WorkflowReport]) -> None:
    if not reports:
        say("No workflow check is enabled. To enable some, set `checks` under [mode] in hookwright.toml.")
    for name, report in reports.items():
        say((name, "bold"), ": ", (report.text or "clean", _STYLES[report.evidence]))
