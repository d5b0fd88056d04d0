"""Finds the credentials that go along when a folder is packed, copied, staged or uploaded."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import islice

from hookwright.detect.effects import DataSource, DataSources, SourceKind
from hookwright.detect.paths import has_name, is_credential, is_example
from hookwright.detect.shell.state import MAX_SCRIPT_BYTES, ShellScope
from hookwright.system.paths import is_inside

MAX_ENTRIES = 20_000
"""Of one folder. Those nearest to its top are searched."""


def enclosed(scope: ShellScope, sources: DataSources) -> DataSources:
    shared, found = scope.shared, set(sources)
    pending = [source.name for source in sources if source.kind is SourceKind.FILE]
    for folder in pending:
        if (excluded := shared.packed.get(folder)) is None:
            continue
        for path in islice(_files(scope, folder, excluded), MAX_ENTRIES):
            if _holds_credentials(scope, path) and not is_example(path[len(folder) :]):
                found.add(DataSource(SourceKind.ENCLOSED, path))
        for path, content in shared.files.items():  # What the line itself has put there.
            if is_inside(path, folder) and not _is_excluded(path[len(folder) :], excluded):
                found |= {DataSource(SourceKind.ENCLOSED, path)} if _holds_credentials(scope, path) else set()
                pending += [source.name for source in content.sources - found if source.kind is SourceKind.FILE]
                found |= content.sources
    return frozenset(found)


def credentials_at(scope: ShellScope, path: str) -> list[str]:
    """Return the files of credentials at or below a path, but for a project's examples."""
    files = [path] if scope.kind(path) == "file" else islice(_files(scope, path, ()), MAX_ENTRIES)
    project = scope.environment.project
    return [file for file in files if _holds_credentials(scope, file) and not is_example(file.removeprefix(project))]


def _files(scope: ShellScope, folder: str, excluded: Sequence[str]) -> Iterator[str]:
    folders = [folder]
    for current in folders:
        for entry in scope.environment.entries(current):
            path = posixpath.join(current, entry.name)
            if not _is_excluded(path[len(folder) :], excluded, posixpath.basename(folder)):
                if not entry.folder:
                    yield path
                elif len(folders) < MAX_ENTRIES and not has_name(path, "unsearched_folders"):
                    folders.append(path)


def _holds_credentials(scope: ShellScope, path: str) -> bool:
    """Certificates share their suffix with keys."""
    if not is_credential(path, scope.environment.home):
        return False
    return not path.endswith(".pem") or "PRIVATE KEY" in (scope.environment.read(path, MAX_SCRIPT_BYTES) or "")


def _is_excluded(name: str, patterns: Sequence[str], top: str = "") -> bool:
    bare = (pattern.removeprefix("./").removeprefix("**/").strip("/") for pattern in patterns)
    return any(fnmatchcase(f"/{top}{name}/", f"*/{pattern}/*") for pattern in bare)
