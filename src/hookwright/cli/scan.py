"""`scan`."""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from msgspec.structs import replace

from hookwright.checks.suppression import suppression_notice
from hookwright.cli.invocation import CommandError, InjectedInvocation, Invocation
from hookwright.cli.output import warn, warn_of_config
from hookwright.cli.progress import with_progress
from hookwright.cli.scan_baseline import Baseline
from hookwright.cli.scan_output import Format, print_report
from hookwright.config.keys import suggestion
from hookwright.config.settings import Settings
from hookwright.detect import detector
from hookwright.model.event import EventType
from hookwright.model.finding import FAMILIES, Family, Severity
from hookwright.scan import selection
from hookwright.scan.files import Scanner
from hookwright.scan.report import Hit, Report
from hookwright.scan.selection import Selection
from hookwright.workspace.exceptions import Exceptions
from hookwright.workspace.project import Workspace

_SCANNED_FAMILIES: tuple[Family, ...] = tuple(family for family in FAMILIES if family != "shell")
_OVERRIDE_HINT = (
    "Hookwright refuses this. For a false positive, put `hookwright: ignore[RULE] and the reason` in a comment on its "
    "line, or list it under `ignore` or `exclude` in hookwright.toml."
)


def scan(
    *paths: Path,
    staged: bool = False,
    changed: bool = False,
    base: str | None = None,
    pre_commit: bool = False,
    baseline: Path | None = None,
    update_baseline: bool = False,
    gate: bool = False,
    only: str = "secrets,code",
    severity: Severity | None = None,
    output: Annotated[Format, Parameter(name="--format")] = "text",
    invocation: InjectedInvocation,
) -> int:
    """Scan files for secrets, insecure code and other findings.

    Exits 1 on findings.

    Examples: `hookwright scan`, `hookwright scan --base origin/main`, `hookwright scan tests --only tests`

    Parameters
    ----------
    paths
        Files and folders; by default the current folder. Git-ignored files inside them are skipped.
    staged
        Scan only staged changes.
    changed
        Scan only uncommitted changes.
    base
        Scan what this branch's commits add since its merge base with this ref. For pull requests.
    pre_commit
        Like --staged if every path given is staged; otherwise scan them whole. For the pre-commit tool.
    baseline
        Leave out the findings that this file accepts.
    update_baseline
        Write the current findings to the baseline.
    gate
        Report only blocking findings, and print nothing if there are none. For git hooks.
    only
        Comma-separated rule families: secrets, code, tests, injection, hidden, personal.
    severity
        Minimum severity to report. Overrides the config.
    output
        Output format.
    """
    started, settings, cwd = time.monotonic(), invocation.settings, invocation.cwd
    families = _families(only)
    mode = _mode({"--staged": staged, "--changed": changed, "--base": base is not None, "--pre-commit": pre_commit})
    if update_baseline and not baseline:
        raise CommandError("--update-baseline needs --baseline FILE")
    if update_baseline and (mode or gate):
        raise CommandError(f"--update-baseline needs a scan of whole files, so leave out {mode or '--gate'}")
    accepted = Baseline.load(invocation.path(baseline), update=update_baseline) if baseline else None
    chosen = _select([invocation.path(path) for path in paths], mode, base or "", invocation)
    if gate and not settings.config.gate.enabled:
        chosen = Selection([])
    warn_of_config(settings)
    workspace = Workspace(invocation.project, dict(invocation.env), invocation.folders)  # Workers get it pickled.
    exceptions = (Exceptions.of_commit if gate else Exceptions)(settings, workspace)
    scanner = Scanner(families, settings, workspace, cwd, severity, gate, exceptions, chosen.since)
    report = _run(scanner, chosen)
    root = workspace.repository.root if workspace.repository else invocation.project
    gone = accepted.apply(report, scanner, root, [] if gate else chosen.covered) if accepted else None
    print_report(report, output, scanner, root, gone)
    fails = any(not gate or _decision(hit, settings) == "deny" for hit in report.findings)
    if gate and report.findings:
        warn(_OVERRIDE_HINT if fails else "These rules only observe or warn, so the commit goes ahead.")
        if chosen.is_commit:
            _log_commit(report.findings, invocation, time.monotonic() - started)
    for line in suppression_notice(report.suppressed):
        warn(line)
    return int(fails)


def _families(only: str) -> tuple[Family, ...]:
    names = [name.strip().lower() for name in only.split(",")]
    for name in names:
        if name not in _SCANNED_FAMILIES:
            known = ", ".join(_SCANNED_FAMILIES)
            raise CommandError(f"--only takes {known}, not {name!r}{suggestion(name, _SCANNED_FAMILIES)}")
    return tuple(family for family in _SCANNED_FAMILIES if family in names)


def _mode(options: dict[str, bool]) -> str:
    given = [name for name, is_given in options.items() if is_given]
    if len(given) > 1:
        raise CommandError(f"give {given[0]} or {given[1]}, not both")
    return given[0] if given else ""


def _select(paths: list[Path], mode: str, base: str, invocation: Invocation) -> Selection:
    if mode != "--staged" and (missing := next((path for path in paths if not os.path.lexists(path)), None)):
        raise CommandError(f"{missing}: no such file or folder")
    workspace = invocation.workspace
    if not mode:
        return selection.whole(paths or [invocation.overrides.project_dir or invocation.cwd], workspace)
    if (repository := workspace.repository) is None:
        raise CommandError(f"{mode} needs a git repository, and {invocation.project} is not in one")
    repository.index_file = invocation.env.get("GIT_INDEX_FILE")  # `git commit -a` stages into an index of its own.
    if mode == "--base":
        return selection.branch(paths or [repository.root], repository, base)
    if mode == "--pre-commit" and not selection.is_commit(paths, repository):
        return selection.whole(paths, workspace)
    return selection.uncommitted(paths or [repository.root], repository, staged=mode != "--changed")


def _run(scanner: Scanner, chosen: Selection) -> Report:
    report = Report()
    for part in with_progress(
        "Scanning", scanner.scan_all(chosen.targets), len(chosen.targets), lambda part: part.files
    ):
        report.add(part)
    if chosen.history and "secrets" in scanner.families:
        earlier = replace(scanner, families=("secrets",)).scan_all(chosen.history)
        for part in with_progress("Scanning", earlier, len(chosen.history), lambda part: part.files):
            report.add_history(part)
        report.files = len({target.path for target in (*chosen.targets, *chosen.history)})
    return report


def _decision(hit: Hit, settings: Settings) -> str:
    """Return what the gate does about a finding, in the log's words."""
    custom = [rule for rule in settings.config.rule if rule.id == hit.rule]
    is_built_in = any(rule.id == hit.rule for rule in detector(hit.rule.partition("/")[0]).rules())
    if not is_built_in and all(rule.decision == "warn" for rule in custom):
        return "warn"
    return "would-deny" if settings.observes(custom) else "deny"


def _log_commit(hits: list[Hit], invocation: Invocation, seconds: float) -> None:
    from hookwright.engine.decision_log import log_commit

    ctx = invocation.check_context(EventType.BEFORE_TOOL)
    by_decision: dict[str, list[Hit]] = {}
    for hit in hits:
        by_decision.setdefault(_decision(hit, invocation.settings), []).append(hit)
    for decision, found in by_decision.items():
        message = "\n".join(f"{hit.place} {hit.label}: {hit.message}" for hit in found)
        log_commit(decision, [hit.label for hit in found], [hit.path for hit in found], message, ctx, seconds)
