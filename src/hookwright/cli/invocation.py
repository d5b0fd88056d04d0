"""The options, environment, project and settings that a command runs with."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from hookwright.checks.context import CheckContext
from hookwright.config.settings import Settings, load_settings
from hookwright.engine.request import Overrides
from hookwright.hosts import MANUAL_HOST, get_host
from hookwright.model.event import Event, EventType, Result, ToolCall
from hookwright.system.folders import folders_of
from hookwright.system.paths import absolute
from hookwright.workspace.project import Workspace, find_project_root


class CommandError(Exception):
    """Bad input. The message names the cause and says what to do; the exit code is 2."""


class Invocation:
    def __init__(self, overrides: Overrides, env: Mapping[str, str], cwd: Path) -> None:
        self.overrides, self.env, self.cwd = overrides, env, cwd
        self.folders = folders_of(env, overrides.state_dir)
        self.project = overrides.project_dir or find_project_root(cwd, self.folders.home)

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self.project, self.env, self.folders)

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.project, self.folders, self.overrides.config)

    def path(self, given: str | Path) -> Path:
        """Return the absolute form of a path on the command line."""
        return absolute(str(given), self.cwd)

    def require_named_config(self) -> None:
        """For a command that would do the wrong thing without it. The others only warn."""
        if (config := self.overrides.config) and not config.is_file():
            raise CommandError(f"--config {config} is not a file")

    def check_context(
        self, event_type: EventType, call: ToolCall | None = None, result: Result | None = None, session: str = ""
    ) -> CheckContext:
        """Build a context around a synthetic event, for running a check from the CLI."""
        session = self.overrides.session_id or session
        event = Event(
            type=event_type, name=MANUAL_HOST, host=MANUAL_HOST, session=session, cwd=self.cwd, call=call, result=result
        )
        return CheckContext(event, get_host(MANUAL_HOST).CAPABILITIES, self.settings, self.workspace)


InjectedInvocation = Annotated[Invocation, Parameter(parse=False)]
"""A command declares `*, invocation: InjectedInvocation` to be given the invocation."""
