"""`vet`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from cyclopts import Parameter

from hookwright.cli.invocation import CommandError, InjectedInvocation, Invocation
from hookwright.cli.output import SEVERITY_COLOURS, print_json, say
from hookwright.hosts import AGENTS
from hookwright.model.finding import at_least
from hookwright.rules.checks import check_rule, check_rules
from hookwright.scan.report import Hit, Report, Skipped
from hookwright.system.paths import is_inside
from hookwright.system.text import pluralize, printable
from hookwright.vet.discovery import items_at, loaded_items, without_aliases
from hookwright.vet.model import Item
from hookwright.vet.records import Records, Status, some_of

_MAX_CAPABILITIES_LISTED = 10


def vet(
    *paths: Path,
    accept: bool = False,
    output: Annotated[Literal["text", "json", "sarif"], Parameter(name="--format")] = "text",
    invocation: InjectedInvocation,
) -> int:
    """Show what skills, plugins, hooks and MCP servers make an agent do. Runs none of them.

    Exits 1 on findings of medium severity or above.

    Examples: `hookwright vet`, `hookwright vet ~/Downloads/skill`, `hookwright vet --accept skills/deploy`

    Parameters
    ----------
    paths
        Skills, plugins, settings files or clones; by default, all that the agents would load here.
    accept
        Accept the items at these paths as they are now. Their findings are not reported until they change.
    output
        Output format.
    """
    if accept and not paths:
        raise CommandError("--accept needs the path of what to accept")
    records, cwd = Records(invocation.folders), invocation.cwd
    statuses = [records.status(item, fresh=True) for item in _items(paths, invocation)]
    if accept:
        if not statuses:
            raise CommandError("nothing to accept: no skill, plugin or agent settings were found there")
        for status in statuses:
            records.accept(status)
        statuses = [records.status(status.item) for status in statuses]
    report = Report(
        [hit for status in statuses for hit in _hits(status, cwd)],
        [Skipped(_name(path, cwd), why) for status in statuses for path, why in status.vetted.skipped.items()],
    )
    if output == "json":
        items = [_as_json(status, cwd) for status in statuses]
        print_json(report.as_json() | {"items": msgspec.to_builtins(items)})
    elif output == "sarif":
        from hookwright.scan.sarif import as_sarif

        print_json(as_sarif(report, check_rules()))
    else:
        for status in statuses:
            _print_item(status, cwd)
        say(f"{pluralize(len(report.findings), 'finding')} in {pluralize(len(statuses), 'item')}.")
    return int(any(at_least(hit.severity, "medium") for hit in report.findings))


def _items(paths: tuple[Path, ...], invocation: Invocation) -> list[Item]:
    if not paths:
        return without_aliases(loaded_items(AGENTS, invocation.workspace, invocation.cwd))
    given = [invocation.path(path) for path in paths]
    if missing := next((path for path in given if not os.path.exists(path)), None):
        raise CommandError(f"{missing}: no such file or folder")
    if packed := next((path for path in given if path.suffix in (".zip", ".skill", ".tgz", ".gz", ".tar")), None):
        raise CommandError(f"{packed} is an archive: unpack it, and vet the folder")
    return without_aliases(item for path in given for item in items_at(path))


def _name(path: str | Path, cwd: Path) -> str:
    return (Path(path).relative_to(cwd) if is_inside(path, cwd) else Path(path)).as_posix()


def _hits(status: Status, cwd: Path) -> list[Hit]:
    return [
        Hit(c.rule, None, c.severity, _name(c.path, cwd), c.line, 1, f"{check_rule(c.rule).why} {c.detail}".strip())
        for c in status.concerns
    ]


def _as_json(status: Status, cwd: Path) -> dict[str, object]:
    return {
        "kind": status.item.kind,
        "name": status.item.name,
        "path": _name(status.item.path, cwd),
        "digest": status.digest,
        "accepted": status.accepted,
        "capabilities": status.vetted.capabilities.listed(),
    }


def _print_item(status: Status, cwd: Path) -> None:
    title = f"{status.item.kind} {printable(_name(status.item.path, cwd))}"
    say((title, "bold"), " (accepted)" if status.accepted else "")
    for label, names in status.vetted.capabilities.listed().items():
        if names:
            say((f"  {label}: ", "dim"), some_of(names, _MAX_CAPABILITIES_LISTED))
    for hit in _hits(status, cwd):
        place = f"{printable(hit.path)}:{hit.line}"
        say(f"  {place} ", (hit.severity, SEVERITY_COLOURS[hit.severity]), f" {hit.rule}: {hit.message}")
    for path, reason in status.vetted.skipped.items():
        say((f"  Skipped {printable(_name(path, cwd))} ({reason})", "dim"))
