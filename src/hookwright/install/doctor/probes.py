"""Fires the command that stands in an agent's settings, with a call that must be refused and one that must pass."""

from __future__ import annotations

import json
import re
import tempfile
from pathlib import Path

from hookwright.checks.suppression import is_ignored
from hookwright.config.settings import Settings
from hookwright.detect import secrets
from hookwright.hosts import host_named
from hookwright.install.doctor.installation import Installation, Wired
from hookwright.install.doctor.report import Problem
from hookwright.install.documents import value_at
from hookwright.install.spelling import Spelling
from hookwright.model.event import Moment
from hookwright.system.folders import REPLAY_STATE
from hookwright.system.posix import shell_argv
from hookwright.system.process import Finished, run
from hookwright.workspace.project import Workspace

HARMLESS = "echo hello"

_SECONDS = 30
_SHELL_TOOLS = {"gemini": "run_shell_command"}
_REFUSAL_EXIT_CODE = 2


def text_to_refuse(settings: Settings) -> str | None:
    """Make up a command that holds a credential; None if the config would rightly let it through. It is never run."""
    text = secrets.expand("export AWS_ACCESS_KEY_ID=AKIA{{base32:16}}")
    is_refused = any(not is_ignored(finding.rule, settings) for finding in secrets.find(text))
    return text if settings.config.gate.enabled and is_refused else None


def run_aside(command: str, workspace: Workspace, *, cwd: Path, stdin: bytes = b"", **variables: str) -> Finished:
    """Run a command of ours with a scratch state folder, so that it counts as no call and leaves no record."""
    with tempfile.TemporaryDirectory(prefix="hookwright-doctor-") as state:
        env = {**workspace.env, **variables, REPLAY_STATE: state, "HOOKWRIGHT_SERVER": "off"}
        return run(shell_argv(command), cwd=cwd, env=env, timeout=_SECONDS, stdin=stdin)


def outcome_of(finished: Finished) -> str:
    return f"no answer in {_SECONDS} s" if finished.timed_out else f"exit code {finished.exit_code}"


def fire(installation: Installation, settings: Settings) -> tuple[bool, list[Problem]]:
    """Return whether both answers were seen and right, and what went wrong."""
    events = host_named(installation.host).EVENTS
    event = next(event for event, moment in events.items() if moment is Moment.BEFORE_TOOL)
    hooks = [wired for wired in installation.wired if wired.hook.event == event]
    forbidden = text_to_refuse(settings)
    problems = [problem for wired in hooks if (problem := _probe(installation, wired, forbidden))]
    return bool(hooks and forbidden and not problems), problems


def _probe(installation: Installation, wired: Wired, forbidden: str | None) -> Problem | None:
    subject = f"The {wired.hook.event} command in {installation.name(wired.site.file)}"
    fix = installation.rewire(wired.site)
    if wired.site in installation.tracked and not _is_safe_to_run(installation.host, wired):
        message = f"{subject} was not tried: it came with the repository, and is not one that `init` writes."
        return installation.fault("not-fired", message, fix)
    if forbidden and not _refuses(installation.host, finished := _call(installation, wired, forbidden)):
        return installation.fault("not-refused", f"{subject} let a credential through ({outcome_of(finished)}).", fix)
    finished = _call(installation, wired, HARMLESS)
    if finished.exit_code or _refuses(installation.host, finished):
        return installation.fault("not-passed", f"{subject} failed a harmless call ({outcome_of(finished)}).", fix)
    return None


def _is_safe_to_run(host: str, wired: Wired) -> bool:
    entries = (Spelling(portable=portable).guard_entry(host, wired.hook.event) for portable in (True, False))
    known = [entry.get("hooks", [entry])[0]["command"] for entry in entries]
    return wired.hook.command in known or bool(re.fullmatch(r"hookwright(?: [\w-]+)+", wired.hook.command))


def _call(installation: Installation, wired: Wired, command: str) -> Finished:
    host, root = installation.host, installation.workspace.root
    payload = {
        "hook_event_name": wired.hook.event,
        "session_id": "hookwright-doctor",
        "cwd": str(root),
        "tool_name": _SHELL_TOOLS.get(host, "Bash"),
        "tool_input": {"command": command},
    }
    variable = host_named(host).CAPABILITIES.project_variable
    variables = {variable: str(root)} if variable else {}
    stdin = json.dumps(payload).encode()
    return run_aside(wired.hook.command, installation.workspace, cwd=root, stdin=stdin, **variables)


def _refuses(host: str, finished: Finished) -> bool:
    """Read a reply as the agent would."""
    if finished.exit_code == _REFUSAL_EXIT_CODE:
        return bool(finished.stderr.strip())
    try:
        reply = json.loads(finished.stdout)
    except ValueError:
        return False
    if host == "gemini":
        return value_at(reply, "decision") in ("deny", "block")
    return finished.exit_code == 0 and value_at(reply, "hookSpecificOutput", "permissionDecision") == "deny"
