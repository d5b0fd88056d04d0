"""The variables of the caller's environment and of the project's env files that may hold secrets. None is stored."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice, takewhile
from pathlib import Path

from msgspec import Struct

from hookwright.detect.secrets.known import assignments, candidate
from hookwright.system.files import read_text
from hookwright.workspace.disk import list_folder
from hookwright.workspace.project import Workspace

MAX_FILE_BYTES = 256 * 1024
MAX_VARIABLES = 256
_MAX_SUBFOLDERS = 64
_PACKAGE_GROUPS = ("apps", "packages", "services")
_USUAL_FILES = (".env", ".env.local")


class Variable(Struct, frozen=True):
    name: str
    value: str
    """All of it, of which the secret may be a part: the password of a URL."""
    secret: str
    label: str
    """The name that says what kind of secret it would be."""
    file: Path | None = None

    def __repr__(self) -> str:
        return f"Variable({self.name})"


def secret_variables(workspace: Workspace, cwd: Path) -> list[Variable]:
    """Return candidates only. Judging one takes git and the detector, so it waits until its value is seen."""
    inherited = _variables(workspace.env.items(), None)
    if cwd not in workspace.env_files:
        workspace.env_files[cwd] = list(_env_files(workspace, cwd))
    saved = [variable for file in workspace.env_files[cwd] for variable in _in_file(file)]
    return [*inherited, *saved][:MAX_VARIABLES]


def _variables(pairs: Iterable[tuple[str, str]], file: Path | None) -> list[Variable]:
    return [Variable(name, value, part[1], part[0], file) for name, value in pairs if (part := candidate(name, value))]


def _env_files(workspace: Workspace, cwd: Path) -> Iterator[str]:
    """Yield all those from the root down to the working folder, and the usual ones of the project's packages."""
    root = workspace.root
    listed = dict.fromkeys([root, *takewhile(workspace.contains, chain([cwd], cwd.parents))])
    entries = [entry for folder in listed for entry in list_folder(str(folder))]
    yield from (entry.path for entry in entries if _is_env_file(entry.name))
    groups = [entry.path for entry in entries if entry.name in _PACKAGE_GROUPS]
    entries += [entry for group in groups for entry in list_folder(group)]
    folders = (entry.path for entry in entries if entry.name[0] != "." and entry.is_dir(follow_symlinks=False))
    for folder in islice(folders, _MAX_SUBFOLDERS):
        yield from (file for name in _USUAL_FILES if os.access(file := f"{folder}/{name}", os.R_OK))


def _is_env_file(name: str) -> bool:
    return name.startswith((".env", ".dev.vars")) or name.endswith(".env")


def _in_file(file: str) -> tuple[Variable, ...]:
    try:
        status = os.stat(file)
    except OSError:
        return ()
    return _parsed(file, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=64)
def _parsed(file: str, _version: tuple[int, ...]) -> tuple[Variable, ...]:
    text = read_text(file, MAX_FILE_BYTES) or ""
    return tuple(_variables(assignments(text), Path(file)))
