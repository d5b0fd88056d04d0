"""`history check`, `history scrub` and `history fixtures`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import msgspec
from cyclopts import App, Parameter

from hookwright.cli.history_view import as_page, print_credential, print_skipped, print_summary
from hookwright.cli.invocation import CommandError, InjectedInvocation, Invocation
from hookwright.cli.log import start_of
from hookwright.cli.output import confirm, print_exactly, print_json, say, warn, warn_of_config
from hookwright.cli.progress import with_progress
from hookwright.history import scrub as scrubbing
from hookwright.history.credentials import credentials_of
from hookwright.history.discovery import HostFile, copies_of, host_of, installed_transcripts, transcripts_in
from hookwright.history.export import Exporter
from hookwright.history.in_use import files_in_use
from hookwright.history.redaction import Redactor
from hookwright.history.replay import Replayer
from hookwright.history.sessions import Selection, Transcript
from hookwright.history.summary import summarize
from hookwright.hosts import AgentName, get_host
from hookwright.hosts.transcripts import hosts_with_transcripts
from hookwright.model.limits import MEGABYTE
from hookwright.system.parallel import map_on_all_cores
from hookwright.system.paths import is_inside, real
from hookwright.system.text import pluralize, printable
from hookwright.workspace.disk import status_of

T = TypeVar("T")

app = App("history", help="Try the guard on your past sessions, and scrub the credentials that they hold.")

_BYTES_WORTH_A_POOL = 2 * MEGABYTE


@app.command
def check(
    *paths: Path,
    since: str = "",
    this_project: bool = False,
    host: AgentName | None = None,
    output: Annotated[Literal["text", "json", "html"], Parameter(name="--format")] = "text",
    invocation: InjectedInvocation,
) -> None:
    """Report what the guard would have done in past sessions, and the credentials that reached a model.

    It runs nothing and changes nothing.

    Examples: `hookwright history check --since 30d`, `hookwright history check --format html > month.html`

    Parameters
    ----------
    paths
        Transcripts, or folders that hold them. By default those of all installed agents.
    since
        An age (30m, 2h, 7d) or an ISO date.
    this_project
        Only the sessions that started in the current project.
    host
        Only the sessions of this host.
    output
        Output format.
    """
    summary = _Findings(paths, host, _selection(since, this_project, invocation), invocation).summary
    if output == "json":
        print_json(msgspec.to_builtins(summary))
    elif output == "html":
        print_exactly(as_page(summary) + "\n")
    else:
        print_summary(summary)


@app.command
def scrub(
    *paths: Path,
    host: AgentName | None = None,
    dry_run: bool = False,
    yes: bool = False,
    invocation: InjectedInvocation,
) -> int:
    """Overwrite the credentials in transcripts, and in the agents' other copies of them.

    It shows its plan and asks. It cannot be undone. Exits 1 if a copy is left.

    Example: `hookwright history scrub --dry-run`

    Parameters
    ----------
    paths
        Only the transcripts and copies at these files and folders. By default those of all installed agents.
    host
        Only the files of this host.
    dry_run
        Show the plan, and change nothing.
    yes
        Do not ask.
    """
    found = _Findings(paths, host, Selection(), invocation)
    if not found.credentials:
        say(f"No credentials in {pluralize(found.summary.sessions, 'session')}.")
        print_skipped(found.summary.skipped)
        return 0
    say(("Scrubbing cannot be undone, and no backup is kept.", "bold yellow"))
    say("These credentials have reached a model's provider, so rotating them is the real fix:")
    for credential in found.summary.credentials:
        print_credential(credential)
    planned, is_complete = _plan(found)
    if dry_run:
        return 0
    if planned and not (yes or confirm()):
        return 1
    return 0 if _carry_out(planned, found) and is_complete else 1


@app.command
def fixtures(
    *paths: Path,
    out: Path,
    event: str = "",
    tool: str = "",
    since: str = "",
    this_project: bool = False,
    host: AgentName | None = None,
    invocation: InjectedInvocation,
) -> None:
    """Turn past prompts, calls and results into fixtures, with credentials masked.

    Example: `hookwright history fixtures --out tests/fixtures --event PreToolUse --tool Bash`

    Parameters
    ----------
    paths
        Transcripts, or folders that hold them. By default those of all installed agents.
    out
        The folder of fixtures.
    event
        Only this event, by the host's name for it.
    tool
        Only this tool, by the host's name for it or the canonical one.
    since
        An age (30m, 2h, 7d) or an ISO date.
    this_project
        Only the sessions that started in the current project.
    host
        Only the sessions of this host.
    """
    events = dict.fromkeys(name for each in _hosts(host) for name in get_host(each).EVENTS)
    if event and event not in events:
        raise CommandError(f"--event takes one of {', '.join(events)}, not {event!r}")
    folder, selection = invocation.path(out), _selection(since, this_project, invocation)
    if folder.exists() and not folder.is_dir():
        raise CommandError(f"--out must name a folder, and {folder} is not one")
    exporter = Exporter(folder, event, tool, invocation.settings.config, invocation.workspace.fingerprint)
    files = [file for file in _transcripts(paths, host, invocation) if selection.may_match(file.path)]
    for file in with_progress("Exporting", iter(files), len(files)):
        exporter.export(Transcript(file, selection))
    say(f"Saved {pluralize(exporter.saved, 'fixture')} in {folder}.")
    print_skipped(exporter.skipped)


class _Findings:
    """Two passes: the replay finds the credentials, and a search of all the hosts' files then counts their copies."""

    def __init__(self, paths: Sequence[Path], host: str | None, selection: Selection, invocation: Invocation) -> None:
        invocation.require_named_config()
        warn_of_config(invocation.settings)
        transcripts = _transcripts(paths, host, invocation)
        selected = [file for file in transcripts if selection.may_match(file.path)]
        replayer = Replayer(invocation.folders, invocation.overrides.config, selection)
        self.replays = _for_each("Replaying", replayer.replay, selected)
        self.credentials = credentials_of(sighting for each in self.replays for sighting in each.sightings)
        self.redactor = Redactor(self.credentials)
        files = _with_copies(transcripts, paths, invocation) if self.credentials else []
        self.surveys = _for_each("Counting copies", partial(scrubbing.survey, self.redactor), files)
        self.summary = summarize(self.replays, self.credentials, self.surveys)


def _selection(since: str, this_project: bool, invocation: Invocation) -> Selection:
    start = start_of(since)
    return Selection(start.timestamp() if start else 0, real(invocation.project) if this_project else None)


def _hosts(host: str | None) -> list[str]:
    supported = hosts_with_transcripts()
    if host and host not in supported:
        title = get_host(host).CAPABILITIES.title
        raise CommandError(f"the transcripts of {title} are not supported; those of {', '.join(supported)} are")
    return [host] if host else supported


def _transcripts(paths: Sequence[Path], host: str | None, invocation: Invocation) -> list[HostFile]:
    given, hosts = [invocation.path(path) for path in paths], _hosts(host)
    for path in given:
        if not path.exists():
            raise CommandError(f"{path}: no such file or folder")
        if not path.is_dir() and not host_of(path):
            warn(f"{path} is not a transcript of a supported host.")
    found = list(transcripts_in(given, hosts) if given else installed_transcripts(hosts, invocation.workspace))
    if not found:
        warn(f"Found no transcripts of {', '.join(hosts)}.")
    return found


def _with_copies(transcripts: list[HostFile], paths: Sequence[Path], invocation: Invocation) -> list[HostFile]:
    hosts = dict.fromkeys(file.host for file in transcripts)
    given = [real(invocation.path(path)) for path in paths]
    copies = (copy for host in hosts for copy in copies_of(host, invocation.workspace))
    wanted = (copy for copy in copies if not given or any(is_inside(copy.path, path) for path in given))
    return list(dict.fromkeys([*transcripts, *wanted]))


def _plan(found: _Findings) -> tuple[list[HostFile], bool]:
    """Print the plan. Return the files to scrub, and whether no copy will be left then."""
    holding = {each.file.host for each in found.surveys if each.tally.found}
    # In a database, a value may be split between two pages, where the survey does not see it.
    surveys = [
        s for s in found.surveys if s.tally.found or s.problem or (s.file.is_database and s.file.host in holding)
    ]
    in_use = files_in_use([each.file for each in surveys], found.replays)
    planned, left = [], []
    say(("Copies to overwrite:", "bold"))
    for each in surveys:
        tally, name = each.tally, printable(str(each.file.path))
        if each.problem or each.file.path in in_use:
            if each.problem or tally.found:
                left.append(f"{name}: {each.problem or 'still in use; close its agent'}")
            continue
        if tally.replaced or each.file.is_database:
            planned.append(each.file)
        if tally.replaced:
            say(f"  {tally.replaced.total():>5,}  {name}")
        if tally.signed:
            left.append(f"{name}: {tally.signed.total():,} in signed reasoning, which a change would make invalid")
        if tally.structural:
            left.append(f"{name}: {tally.structural.total():,} where a change would damage the record")
    if left:
        say(("Skipped:", "yellow"), *(f"\n  {line}" for line in left))
    return planned, not left


def _carry_out(planned: list[HostFile], found: _Findings) -> bool:
    in_use = files_in_use(planned, found.replays)  # The question may have waited for long.
    changed = failed = 0
    for file in with_progress("Scrubbing", iter(planned), len(planned)):
        try:
            if file.path in in_use:
                raise scrubbing.ScrubError("it is in use now")
            changed += bool(scrubbing.scrub(found.redactor, file).replaced)
        except scrubbing.ScrubError as error:
            warn(("Not scrubbed: ", "red"), f"{printable(str(file.path))}: {error}")
            failed += 1
    say(f"Scrubbed {pluralize(changed, 'file')}.")
    return not failed


def _for_each(title: str, work: Callable[[HostFile], T], files: list[HostFile]) -> list[T]:
    sizes = {file: status.st_size if (status := status_of(real(file.path))) else 0 for file in files}
    largest_first = sorted(sizes, key=sizes.__getitem__, reverse=True)  # Or one core may end up alone with a long one.
    results = map_on_all_cores(work, largest_first, worthwhile=sum(sizes.values()) > _BYTES_WORTH_A_POOL)
    done = dict(zip(largest_first, with_progress(title, results, len(sizes)), strict=True))
    return [done[file] for file in files]
