"""The effects of a tool call, and the views of them that checks and result stages use."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from hookwright.analysis import shell
from hookwright.config.custom_rules import CustomRules
from hookwright.config.schema import Config
from hookwright.detect.effects import (
    Analysis,
    AppliesPatch,
    Command,
    Contacts,
    DataSources,
    Deletes,
    Effect,
    Moves,
    Reads,
    RunsInlineCode,
    Sends,
    Unknown,
    Writes,
)
from hookwright.model.action import Action, Fetch, McpCall, PlanTasks, Run, Upload
from hookwright.model.event import Event
from hookwright.system.paths import native_path
from hookwright.workspace.downloads import Downloads
from hookwright.workspace.edits import FileChange, file_changes
from hookwright.workspace.project import Workspace
from hookwright.workspace.session import Session

if TYPE_CHECKING:
    from hookwright.analysis.origin import OutputOrigin

E = TypeVar("E", bound=Effect)


class CallAnalysis:
    """Computed on first use, and cached. Any property raises `UninspectableError` if the call is past a limit."""

    def __init__(self, event: Event, workspace: Workspace, config: Config, custom_rules: CustomRules) -> None:
        self.event, self.call, self.workspace, self.config = event, event.call, workspace, config
        self._custom_rules = custom_rules
        self.downloads = Downloads(workspace, Session(workspace.folders.state, event.session))

    @cached_property
    def _analyses(self) -> list[Analysis]:
        return [self._lower(action) for action in (*self.call.actions, *self._mcp_runs)] if self.call else []

    @cached_property
    def _mcp_runs(self) -> list[Run]:
        if not (calls := self.event.actions(McpCall)):
            return []
        from hookwright.analysis import mcp

        return [run for call in calls for run in mcp.commands(call, self.event.cwd, self.workspace.folders.home)]

    @property
    def runs(self) -> list[Run]:
        """The command lines, of a shell tool or of an MCP tool."""
        return [*self.event.actions(Run), *self._mcp_runs]

    def _lower(self, action: Action) -> Analysis:
        match action:
            case Run():
                rules = self.config.rules_of("shell")
                return self._custom_rules.run(rules, lambda working: shell.lower(action, self.workspace, working))
            case Fetch() | Upload():
                from hookwright.analysis import web

                return Analysis(tuple(web.lower(action)))
            case McpCall():
                from hookwright.analysis import mcp

                return Analysis(tuple(mcp.lower(action, self.event.cwd, self.workspace.folders.home)))
            case PlanTasks():
                return Analysis()
        from hookwright.analysis import files

        return Analysis((files.lower(action),))

    @cached_property
    def effects(self) -> list[Effect]:
        """All effects, in the order in which they would happen."""
        effects = list(_expand_patches(effect for found in self._analyses for effect in found.effects))
        if self.call and (self.call.malformed or not self.call.actions):
            effects.append(Unknown(f"the input of {self.call.name}"))
        return effects

    def effects_of(self, kind: type[E]) -> list[E]:
        return [effect for effect in self.effects if isinstance(effect, kind)]

    @cached_property
    def commands(self) -> list[Command]:
        return [command for found in self._analyses for command in found.commands]

    def runs_git(self, *subcommands: str) -> bool:
        """Say whether the call may run one of these, under any condition. An operand of that name counts too."""
        return any(c.words[:1] == ("git",) and not set(subcommands).isdisjoint(c.words) for c in self.commands)

    def cwd_of(self, command: Command) -> Path:
        return native_path(command.cwd) if command.cwd else self.event.cwd

    @cached_property
    def origin(self) -> OutputOrigin:
        """Where the output came from. Never raises: a result must be cleaned even if its call cannot be analysed."""
        from hookwright.analysis.origin import origin_of

        return origin_of(self)

    @property
    def failed(self) -> bool:
        """After a call: the analyser crashed, stalled or met a limit, and would do so again. Never raises."""
        from hookwright.analysis.origin import OriginKind

        return self.origin.kind is OriginKind.UNKNOWN

    @cached_property
    def output_sources(self) -> DataSources:
        """The files, downloads and programs that the standard output of the commands is made from."""
        return frozenset(source for found in self._analyses for source in found.output)

    @cached_property
    def files_read(self) -> list[Path]:
        return list(dict.fromkeys(path for read in self.effects_of(Reads) for path in read.target.paths))

    @cached_property
    def written_paths(self) -> list[Path]:
        """The paths that are created or changed, including the destinations of moves."""
        moved = [native_path(move.destination) for move in self.effects_of(Moves) if move.destination]
        return list(
            dict.fromkeys([*(path for write in self.effects_of(Writes) for path in write.target.paths), *moved])
        )

    @cached_property
    def removed_paths(self) -> list[Path]:
        """The paths that are deleted or moved away."""
        deletes = [delete for delete in self.effects_of(Deletes) if not delete.content_only]
        targets = [delete.target for delete in deletes] + [move.target for move in self.effects_of(Moves)]
        return list(dict.fromkeys(path for target in targets for path in target.paths))

    @cached_property
    def changed_paths(self) -> list[Path]:
        return list(dict.fromkeys([*self.removed_paths, *self.written_paths]))

    @cached_property
    def file_changes(self) -> list[FileChange]:
        """Each file whose new content is known, before and after the call. Valid only before the call runs."""
        return file_changes(self.effects)

    @cached_property
    def contacts(self) -> list[str]:
        """The network destinations, as the call spells them."""
        return list(dict.fromkeys(e.destination for e in self.effects if isinstance(e, Contacts | Sends)))

    @cached_property
    def inline_code(self) -> list[RunsInlineCode]:
        return self.effects_of(RunsInlineCode)


def _expand_patches(effects: Iterable[Effect]) -> Iterator[Effect]:
    for effect in effects:
        if isinstance(effect, AppliesPatch):
            from hookwright.analysis import files

            yield from files.lower_patch(effect)
        else:
            yield effect
