"""`report`."""

from __future__ import annotations

from pathlib import Path

from msgspec.structs import replace

from hookwright.cli.invocation import CommandError, InjectedInvocation
from hookwright.cli.log import start_of
from hookwright.cli.output import say, warn
from hookwright.report.entries import LogFilter, read_log
from hookwright.system.files import write_private
from hookwright.system.text import pluralize
from hookwright.system.worktrees import origin_of
from hookwright.workspace.logs import LogEntry, read_decisions


def report(
    *logs: Path, out: Path | None = None, since: str = "", this_project: bool = False, invocation: InjectedInvocation
) -> None:
    """Export decision logs as a self-contained HTML page.

    Examples: `hookwright report --since 7d --out week.html`, `hookwright report logs/*.jsonl`

    Parameters
    ----------
    logs
        Logs to merge, from any machines. By default your own.
    out
        The file to write. By default report.html in the state folder, where git will not pick it up.
    since
        An age (30m, 2h, 7d) or an ISO date.
    this_project
        Only the current project.
    """
    from hookwright.report.page import render_page

    log_filter = LogFilter(start_of(since))
    if this_project:
        repository = invocation.workspace.repository if logs else None
        origin = origin_of(repository.root) if repository else ""
        log_filter = replace(log_filter, project=str(invocation.project), repository=origin)
    files = [invocation.path(log) for log in logs]
    entries = list(filter(log_filter.matches, _merged(files) if files else read_decisions(invocation.folders.state)))
    file = invocation.path(out) if out else invocation.folders.state / "report.html"
    if file.exists() and not file.is_file():
        raise CommandError(f"--out must name a regular file, and {file} is not one")
    if file.exists() and any(map(file.samefile, files)):
        raise CommandError(f"--out would write over the log {file}")
    write_private(file, render_page(entries, invocation.folders.state).encode(errors="replace"))
    say(f"Wrote {pluralize(len(entries), 'decision')} to {file.as_uri()}")


def _merged(files: list[Path]) -> list[LogEntry]:
    """Two copies of one log, taken on different days, overlap. An entry counts once."""
    merged: dict[LogEntry, None] = {}
    for file in files:
        entries, damaged = read_log(file)
        merged.update(dict.fromkeys(entries))
        if damaged:
            warn(f"{file}: skipped {pluralize(damaged, 'damaged line')}.")
    return sorted(merged, key=lambda entry: entry.time)
