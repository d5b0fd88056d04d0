"""`run`."""

from __future__ import annotations

import math
import re
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from hookwright.cli.invocation import CommandError, InjectedInvocation, Invocation
from hookwright.cli.output import print_json, say, warn
from hookwright.fixtures.differences import focused, replacement_diff, rewrite_diff
from hookwright.fixtures.hooks import ConfiguredHooks, OneCommand
from hookwright.fixtures.loading import load_all
from hookwright.fixtures.replay import Replay, Replayer
from hookwright.fixtures.runner import FixtureResult, Runner
from hookwright.history.discovery import host_of
from hookwright.hosts import AGENTS, DEFAULT_HOST, AgentName, get_host
from hookwright.hosts.outcomes import reply_model
from hookwright.model.finding import UninspectableError
from hookwright.model.limits import MAX_SETTINGS_BYTES
from hookwright.system.files import read_regular
from hookwright.system.paths import is_inside
from hookwright.system.text import pluralize, printable, shorten

_NOT_RUN = "not run"
_MOST_LINES = 20
_LONGEST_LINE = 400
_LONGEST_JSON_TEXT = 100_000


def run(
    *words: Annotated[str, Parameter(name="COMMAND FIXTURES")],
    settings: Path | None = None,
    event: str | None = None,
    host: AgentName | None = None,
    json: bool = False,
    timeout: float | None = None,
    jobs: int = 1,
    update: bool = False,
    expect: str = "",
    invocation: InjectedInvocation,
) -> int:
    """Replay fixtures through a hook and report what the host would do.

    Exits 1 if any fails.

    Examples: `hookwright run ./guard.sh .claude/fixtures`,
    `hookwright run --settings hooks/hooks.json .claude/fixtures --update`

    Parameters
    ----------
    words
        The hook's shell command as one argument, then files and folders.
    settings
        Run the hooks of this settings file instead of a command.
    event
        Only the fixtures of this event.
    host
        The host to simulate. By default it is detected from each payload.
    json
        Print an array with an object for each fixture.
    timeout
        Seconds for each hook. By default its own timeout in the settings file, or 60.
    jobs
        Number of fixtures to replay in parallel.
    update
        Save each verdict beside its fixture. Later runs fail on any change.
    expect
        A name for this hook's expectations, where several hooks share the fixtures.
    """
    _validate(timeout, jobs, expect)
    names = words if settings else words[1:]
    if not names or not words[0].strip():
        raise CommandError(
            "give a command or --settings, then the fixtures: hookwright run ./guard.sh .claude/fixtures"
        )
    declared = invocation.env.get(get_host(DEFAULT_HOST).CAPABILITIES.project_variable)
    project = invocation.path(declared) if declared and not invocation.overrides.project_dir else invocation.project
    file = settings and invocation.path(settings)
    env = {**invocation.env, **(_plugin_variables(file) if file else {})}
    runner = Runner(
        hooks=_read_settings(file) if file else OneCommand(words[0]),
        replayer=Replayer(cwd=project if file else invocation.cwd, project=project, env=env, timeout=timeout),
        roots={"project": str(project), "home": str(invocation.folders.home)},
        config=invocation.settings.config,
        host=host,
        expectation_name=expect,
        update=update,
    )
    _refuse_transcripts(names, invocation)
    fixtures = list(load_all([invocation.path(name) for name in names], event))
    if not fixtures:
        warn(f"No fixtures{f' of {event}' if event else ''} in {', '.join(names)}.")
    runs = runner.run_all(fixtures, jobs)
    failed = _print_json(runs, invocation) if json else _print_text(runs, invocation, updated=update)
    return 1 if failed or not fixtures else 0


def _refuse_transcripts(names: Iterable[str], invocation: Invocation) -> None:
    for name in names:
        if host := host_of(invocation.path(name)):
            raise CommandError(
                f"{name} is a transcript of {get_host(host).CAPABILITIES.title}, not a fixture. To make fixtures of "
                f"it: hookwright history fixtures {shlex.quote(name)} --out DIR"
            )


def _plugin_variables(file: Path) -> dict[str, str]:
    return dict(item for name in AGENTS for item in reply_model(name).plugin_variables(file).items())


def _validate(timeout: float | None, jobs: int, expect: str) -> None:
    if timeout is not None and not 0 < timeout < math.inf:
        raise CommandError("--timeout takes a number of seconds above 0")
    if jobs < 1:
        raise CommandError("--jobs takes a number from 1")
    if not re.fullmatch(r"[\w-]*", expect):
        raise CommandError("--expect takes a name of letters, digits, - and _")


def _read_settings(path: Path) -> ConfiguredHooks:
    from hookwright.install.documents import open_document
    from hookwright.install.errors import SetupError
    from hookwright.install.integration import integration_of

    try:
        document = open_document(path, read_regular(path, MAX_SETTINGS_BYTES))
    except SetupError as error:
        raise CommandError(str(error)) from None
    except UninspectableError as error:
        raise CommandError(f"{path}: {error}") from None
    settings = ConfiguredHooks.of(path, document.values)
    if (host := settings.host) and (reason := next(integration_of(host).validate(document), "")):
        raise CommandError(f"{get_host(host).CAPABILITIES.title} loads no hook from {path}, because {reason}")
    if not settings.events:
        raise CommandError(f"{path} holds no hooks")
    return settings


def _name_of(path: Path, invocation: Invocation) -> str:
    return (path.relative_to(invocation.cwd) if is_inside(path, invocation.cwd) else path).as_posix()


def _print_json(runs: Iterable[FixtureResult], invocation: Invocation) -> bool:
    entries = [_entry(result, invocation) for result in runs]
    print_json(entries)
    return any("problem" in entry for entry in entries)


def _entry(result: FixtureResult, invocation: Invocation) -> dict[str, Any]:
    entry = {
        "fixture": _name_of(result.path, invocation),
        "event": result.event,
        "exitCode": None,
        "ms": 0,
        "verdict": _NOT_RUN,
    }
    texts = {"problem": "\n".join(result.problems), "changed": "\n".join(result.changes)}
    if replay := result.replay:
        outcome, exchange = replay.outcome, replay.exchange
        exit_code = None if exchange.aborted else exchange.reply.exit_code
        entry |= {"exitCode": exit_code, "ms": replay.ms, "verdict": outcome.disposition.value}
        changes = {"updatedInput": outcome.rewritten_input, "replacement": outcome.replacement}
        entry |= {key: value for key, value in changes.items() if value is not None}
        texts |= {"toUser": outcome.to_user, "toClaude": outcome.to_model, "stderr": exchange.stderr}
        texts |= {"note": "\n".join(outcome.notes), "host": _other_host(replay)}
    return entry | {key: shorten(text, _LONGEST_JSON_TEXT) for key, text in texts.items() if text}


def _other_host(replay: Replay) -> str:
    """The default host goes unnamed, as in plugin-kit, whose output format this keeps."""
    return "" if replay.exchange.host == DEFAULT_HOST else replay.exchange.host


def _print_text(runs: Iterable[FixtureResult], invocation: Invocation, *, updated: bool) -> bool:
    count = failed = expected = 0
    for result in runs:
        _print_run(result, invocation)
        count, failed, expected = count + 1, failed + bool(result.problems), expected + result.has_expectation
    if updated:
        say(f"Saved {pluralize(count - failed, 'expectation')}.")
    elif 0 < expected < count:
        say((f"No expectation for {pluralize(count - expected, 'fixture')}: --update saves them.", "yellow"))
    say(f"{count} run, {failed} failed")
    return failed > 0


def _print_run(result: FixtureResult, invocation: Invocation) -> None:
    replay = result.replay
    ending = [replay.outcome.disposition.value, f"{replay.ms}ms", _other_host(replay)] if replay else [_NOT_RUN]
    columns = filter(None, [_name_of(result.path, invocation), result.event, *ending])
    say(("✗ ", "red") if result.problems else ("✓ ", "green"), printable("  ".join(columns)))
    for problem in result.problems:
        _print_detail("problem", problem)
    if replay:
        outcome, exchange = replay.outcome, replay.exchange
        _print_detail("to model" if _other_host(replay) else "to Claude", outcome.to_model)
        _print_detail("to user", outcome.to_user)
        _print_detail("stderr", exchange.stderr)
        _print_diff("input rewritten", rewrite_diff(outcome, exchange))
        _print_diff("result replaced", replacement_diff(outcome, exchange))
        for note in outcome.notes:
            _print_detail("note", note)
    _print_diff("changed from the expectation", list(result.changes))


def _print_detail(label: str, text: str) -> None:
    if text:
        say(f"    {label}: ", "\n      ".join(_clipped(text.splitlines())))


def _print_diff(label: str, lines: list[str]) -> None:
    if lines:
        say(f"    {label}:")
    for line in _clipped(focused(lines)):
        say("      ", (line, {"-": "red", "+": "green"}.get(line[0], "")))


def _clipped(lines: list[str]) -> list[str]:
    shown = [shorten(line, _LONGEST_LINE) for line in lines[:_MOST_LINES]]
    return [*shown, f"… {pluralize(len(lines) - _MOST_LINES, 'more line')}"] if len(lines) > _MOST_LINES else shown
