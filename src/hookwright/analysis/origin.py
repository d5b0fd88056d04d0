"""Where a call's output came from: which files, and whether it is the project's own content."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator
from enum import Enum, auto
from functools import partial
from pathlib import Path

from msgspec import Struct

from hookwright.analysis.call import CallAnalysis
from hookwright.detect import paths
from hookwright.detect.destinations import destination_of
from hookwright.detect.effects import HOLE, Command, Pushes, Reads, RunsLocalCode, RunsRemoteCode, SourceKind, Unknown
from hookwright.model.action import Fetch, McpCall, Run
from hookwright.rules.destinations import destination_data
from hookwright.system.faults import attempt_for, attempt_until
from hookwright.system.paths import absolute, exists, is_inside, native_path, real

_MAX_CPU_SECONDS = 2.0
_MAX_SECONDS = 15.0
_MAX_WORDS = 1000
_SEARCH_HIT = r"\n([^\s:\0]{1,300}+):(.*)"  # `re` finds a literal much faster than the start of a line.
_WILDCARD = rf"[*?{HOLE}]"


class OriginKind(Enum):
    PROJECT = auto()
    """Nothing but the project's own files."""
    LOCAL = auto()
    """A local program's output, or the user's own settings."""
    EXTERNAL = auto()
    """The network, an MCP server, a document, a download, a dependency, or a file outside the project."""
    UNKNOWN = auto()
    """The call could not be analysed, so its output may come from anywhere."""


class OutputOrigin(Struct, frozen=True):
    kind: OriginKind
    files: tuple[Path, ...] = ()
    """The files and folders whose text the output may hold."""
    only_files: bool = False
    """The output holds nothing else."""
    label: str = ""
    """The host, file or program that makes it external, if the call names one."""


def origin_of(analysis: CallAnalysis) -> OutputOrigin:
    # The limit counts CPU time, so that a busy machine does not change the answer.
    work = partial(attempt_for, partial(_analysed_origin, analysis), _MAX_CPU_SECONDS)
    origin = attempt_until(work, time.monotonic() + _MAX_SECONDS)
    if isinstance(origin, OutputOrigin):
        return origin
    runs = analysis.event.actions(Run)
    words = (absolute(word.strip("'\";"), run.cwd) for run in runs for word in run.command.split()[:_MAX_WORDS])
    return OutputOrigin(OriginKind.UNKNOWN, tuple(filter(os.path.isfile, words)))


def _analysed_origin(analysis: CallAnalysis) -> OutputOrigin | None:
    event, commands = analysis.event, analysis.commands
    if event.call and event.call.changes_files:  # The result echoes the files.
        local = analysis.written_paths
    elif event.actions(Run) and not commands and analysis.effects_of(Unknown):
        return None
    else:
        local = list(dict.fromkeys(_files_shown(analysis)))
    remote = [read.target for read in analysis.effects_of(Reads) if read.target.guessed or read.target.host]
    files = (*local, *(native_path(target.path) for target in remote if target.path))
    only_files = _only_shows_files(analysis) if commands else bool(local)
    label = _external_source(analysis, local)
    if label is not None:
        return OutputOrigin(OriginKind.EXTERNAL, files, only_files, label)
    is_own = only_files and all(map(analysis.workspace.contains, local))
    return OutputOrigin(OriginKind.PROJECT if is_own else OriginKind.LOCAL, files, only_files)


def search_hits(text: str) -> dict[str, list[str]]:
    """Return the lines of a search's output, which have the form `path:line`, by path."""
    hits: dict[str, list[str]] = {}
    for path, line in re.findall(_SEARCH_HIT, f"\n{text}"):
        hits.setdefault(path, []).append(line)
    return hits


def _files_shown(analysis: CallAnalysis) -> Iterator[Path]:
    yield from analysis.files_read
    for source in sorted(analysis.output_sources):
        if source.kind is SourceKind.FILE and source.name.startswith("/") and re.search(_WILDCARD, source.name):
            yield _folder_of(source.name)
    for command in analysis.commands:
        if command.words[0] in destination_data().names.searchers and not command.host:
            yield from _places_searched(command, analysis)


def _folder_of(pattern: str) -> Path:
    """Return the folder that holds all that an absolute pattern may match."""
    return native_path(os.path.dirname(re.split(_WILDCARD, pattern)[0]))


def _places_searched(command: Command, analysis: CallAnalysis) -> list[Path]:
    """Return the operands that are paths, or else the working folder."""
    program, *words = command.words
    if program == "git":  # As in `git show HEAD:.env`.
        words = [word.rpartition(":")[2] for word in words[1:]]
    cwd, read = analysis.cwd_of(command), set(analysis.files_read)
    named = [absolute(word, cwd) for word in words if word.strip("/") and not word.startswith("-")]
    if not read.isdisjoint(named) or command.fed:
        return []
    return list(filter(exists, named)) or ([] if re.search(_WILDCARD, "".join(words[-1:])) else [cwd])


def _only_shows_files(analysis: CallAnalysis) -> bool:
    if any(isinstance(effect, RunsLocalCode | Unknown) for effect in analysis.effects):
        return False
    for source in analysis.output_sources:
        is_variable = source.kind in (SourceKind.VARIABLE, SourceKind.UNSET) and source.name not in ("HOME", "PWD")
        if is_variable or source.kind in (SourceKind.DOWNLOAD, SourceKind.CREDENTIALS) or source.name.startswith(HOLE):
            return False
    return all(map(_is_viewer, analysis.commands))


def _is_viewer(command: Command) -> bool:
    names, program = destination_data().names, command.words[0]
    return not names.git_viewers.isdisjoint(command.words[1:3]) if program == "git" else program in names.viewers


def _external_source(analysis: CallAnalysis, files: list[Path]) -> str | None:
    """Return a label for the external source, which may be empty, or None if there is no such source."""
    downloads = sorted(source.name for source in analysis.output_sources if source.kind is SourceKind.DOWNLOAD)
    addresses = [*analysis.contacts, *downloads, *(run.destination for run in analysis.effects_of(RunsRemoteCode))]
    if destination := next(filter(None, map(destination_of, addresses)), None):
        return destination.host
    if any([addresses, analysis.event.actions(Fetch), analysis.event.actions(McpCall)]):
        return ""
    places = dict.fromkeys([*files, *_documents_named(analysis), *map(analysis.cwd_of, analysis.commands)])
    if path := next((path for path in places if _is_external(path, analysis)), None):
        return analysis.workspace.name_of(path)
    clients = (command.words[0] for command in analysis.commands if _uses_network(command.words))
    return next(clients, "git" if analysis.effects_of(Pushes) else None)


def _documents_named(analysis: CallAnalysis) -> Iterator[Path]:
    """Yield the documents that are given to a program that the analyser does not know, or quoted in inline code."""
    texts = [word for command in analysis.commands for word in command.words[1:]]
    for text in (*texts, *(code.text for code in analysis.inline_code)):
        yield from (absolute(name, analysis.event.cwd) for name in re.split("['\"]", text) if paths.is_document(name))


def _is_external(path: Path, analysis: CallAnalysis) -> bool:
    workspace = analysis.workspace
    if path == workspace.root:
        return False
    if not workspace.contains(path):
        return not any(path == workspace.folders.home / name for name in destination_data().names.own_settings)
    if not is_inside(real(path), workspace.real_root):
        return True
    name = workspace.name_of(path)
    return paths.is_dependency(name) or paths.is_document(name) or analysis.downloads.at(path) is not None


def _uses_network(words: tuple[str, ...]) -> bool:
    """Whether a command fetches its output without naming an address."""
    names = destination_data().names
    if words[0] == "git":
        return not {"clone", "fetch", "pull", "ls-remote"}.isdisjoint(words[1:4])
    if words[1:3] in (("repo", "create"), ("repo", "fork")):  # They print the address of the user's new repository.
        return False
    is_query = words[0] in names.package_managers and not names.package_queries.isdisjoint(words[1:3])
    return is_query or words[0] in names.network_programs
