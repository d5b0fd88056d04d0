"""The command registry and the CLI's error boundary."""

from __future__ import annotations

import io
import os
import shlex
import sys
from pkgutil import resolve_name

from cyclopts import App, CycloptsError, Group, Parameter, UnusedCliTokensError

from hookwright.cli.invocation import CommandError, Invocation
from hookwright.cli.output import warn
from hookwright.engine.request import Overrides
from hookwright.model.finding import UninspectableError
from hookwright.model.version import VERSION
from hookwright.system.options import GLOBAL_OPTIONS, command_in, take_options
from hookwright.system.paths import working_directory

USAGE_ERROR = 2

_VERSION_FLAGS = ("--version", "-V")
_COMMANDS = {
    "Setup": {
        "demo": "demo:demo",
        "init": "init:init",
        "doctor": "doctor:doctor",
        "uninstall": "uninstall:uninstall",
        "trust": "trust:trust",
        "config": "config:app",
        "providers": "providers:providers",
        "install-snippet": "install_snippet:install_snippet",
        "plugin": "plugin:plugin",
    },
    "Recovery": {"undo": "undo:undo", "checkpoints": "checkpoints:app"},
    "Inspection": {
        "log": "log:log",
        "report": "report:report",
        "history": "history:app",
        "explain": "explain:explain",
        "allow": "allow:allow",
        "rules": "rules:app",
        "context": "context:context",
    },
    "Manual checks": {
        "scan": "scan:scan",
        "vet": "vet:vet",
        "clean": "clean:clean",
        "check": "check:check",
        "lock": "lock:app",
    },
    "Hook testing": {"record": "hook_help:record", "run": "run:run", "fixtures": "fixtures:app"},
    "Agent integration": {"hook": "hook_help:hook", "hook-run": "hook_help:hook_run", "server": "server:app"},
}

_HELP = """One local guard for every hook of a coding agent.

Start with `hookwright demo`, then `hookwright init` in your project.

A host is an agent program, such as Claude Code or Codex. These options work with every command:

- `--config FILE`: use this file instead of the project's config
- `--state-dir DIR`: keep the log, checkpoints and other state here
- `--project-dir DIR`: treat this folder as the project
- `--session-id ID`: act for this session of an agent"""


def build_app(wanted: str = "") -> App:
    """Import only the command that is wanted: none for the version, and all for help, completion and suggestions."""
    parameters = Parameter(negative=(), show_default=lambda value: str(value) if value else None)
    app = App("hookwright", help=_HELP, version=VERSION, version_flags=_VERSION_FLAGS, default_parameter=parameters)
    known = wanted in _VERSION_FLAGS or any(wanted in commands for commands in _COMMANDS.values())
    for order, (title, commands) in enumerate(_COMMANDS.items()):
        group = Group(title, sort_key=order)
        for place, (name, target) in enumerate(commands.items()):
            if name == wanted or not known:
                app.command(resolve_name(f"hookwright.cli.{target}"), name=name)
                app[name].group, app[name].sort_key = group, place
    app.register_install_completion_command()
    options = Group("Options", sort_key=len(_COMMANDS))
    for flag in ("--help", "--version", "--install-completion"):
        app[flag].group = options
    return app


def run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return _dispatch(arguments)
    except CycloptsError as error:
        warn(("hookwright: ", "red"), _usage_error(error))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (CommandError, UninspectableError) as error:
        warn(("hookwright: ", "red"), str(error))
    except OSError as error:
        warn(("hookwright: ", "red"), f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        return 130
    return USAGE_ERROR


def _usage_error(error: CycloptsError) -> str:
    cause = f"Unexpected: {shlex.join(error.unused_tokens or ())}" if isinstance(error, UnusedCliTokensError) else error
    return f"{cause}\nSee `{' '.join(['hookwright', *(error.command_chain or ())])} --help`."


def _dispatch(arguments: list[str]) -> int:
    options, rest = take_options(arguments, GLOBAL_OPTIONS)
    if rest[:1] == ["help"]:
        rest = [*rest[1:], "--help"]
    if rest and rest[-1] in GLOBAL_OPTIONS:
        raise CommandError(f"{rest[-1]} needs a value")
    command, bound, unparsed = build_app(command_in(rest)).parse_args(rest, exit_on_error=False, print_error=False)
    cwd = working_directory()
    overrides = Overrides.from_options(options, cwd)
    if overrides.project_dir and not overrides.project_dir.is_dir():
        raise CommandError(f"--project-dir {overrides.project_dir} is not a folder")
    extra = {"invocation": Invocation(overrides, os.environ, cwd)} if "invocation" in unparsed else {}
    outcome = command(*bound.args, **bound.kwargs, **extra)
    sys.stdout.flush()
    return outcome if isinstance(outcome, int) else 0
