"""Path arithmetic, and the conversion between this machine's paths and the portable ones of effects."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from hookwright.system import windows_paths

IS_WINDOWS = sys.platform == "win32"
IGNORES_CASE = sys.platform in ("darwin", "win32")
"""The usual file system does. One volume or folder may differ."""


def to_portable(path: str | Path) -> str:
    """Spell a path of this machine as effects do."""
    return windows_paths.portable(str(path)) if IS_WINDOWS else str(path)


def to_native(path: str) -> str:
    """Spell a path of an effect, or of Git Bash, as this machine does."""
    return windows_paths.native(windows_paths.from_git_bash(path)) if IS_WINDOWS else path


def native_path(path: str) -> Path:
    return Path(to_native(path))


@lru_cache(maxsize=64)
def absolute(path: str, cwd: Path) -> Path:
    """Join and normalise, without following links."""
    return Path(os.path.normpath(os.path.join(cwd, to_native(path))))


def real(path: Path) -> Path:
    """Follow links as far as they lead. A loop, or a name that no file can have, is no error."""
    try:
        return Path(os.path.realpath(path))
    except ValueError:
        return path


def real_entry(path: Path) -> Path:
    """Resolve links in the parent only: deleting or moving a link does not touch what it points to."""
    return real(path.parent) / path.name


class RealEntries:
    """`real_entry` for many paths of a tree that stands still meanwhile: each folder is looked at once."""

    def __init__(self) -> None:
        self._folders: dict[str, str] = {}
        """What each resolves to, with a final separator."""

    def __call__(self, path: str | Path) -> str:
        folder, _, name = os.fspath(path).rpartition(os.sep)
        if IS_WINDOWS or not (name and folder.startswith(os.sep)):
            return str(real_entry(Path(path)))
        return (self._folders.get(folder) or self._resolve(folder)) + name

    def _resolve(self, folder: str) -> str:
        names = []
        while folder and folder not in self._folders:
            folder, _, name = folder.rpartition(os.sep)
            names.append(name)
        resolved = self._folders.get(folder, os.sep)
        for name in reversed(names):
            folder, resolved = folder + os.sep + name, resolved + name
            is_plain = name not in ("", ".", "..") and not os.path.islink(resolved)
            resolved = self._folders[folder] = resolved + os.sep if is_plain else os.path.join(real(Path(resolved)), "")
        return resolved


def is_inside(path: str | Path, folder: str | Path) -> bool:
    """`Path.is_relative_to`, ten times as fast. Either path may be portable."""
    inner, outer = str(path), str(folder)
    if IS_WINDOWS:
        inner, outer = to_portable(inner).lower(), to_portable(outer).lower()
    return inner == outer or inner.startswith(outer.rstrip("/") + "/")


def as_on_disk(path: Path, known: Path) -> Path:
    """Where the file system ignores letter case, give each name the case that it has: `.Git` is `.git`.

    The folders that it shares with `known` keep the spelling of that.
    """
    if not IGNORES_CASE:
        return path
    spelled, shared = Path(), {str(folder).casefold(): folder for folder in self_and_parents(known)}
    for index, name in enumerate(path.parts):
        entry = spelled / name
        if not os.path.lexists(entry):
            return spelled.joinpath(*path.parts[index:])
        folder = shared.get(str(entry).casefold())
        spelled = folder if folder and _is_same(folder, entry) else spelled / _listed_name(spelled, name)
    return spelled


def _is_same(first: Path, second: Path) -> bool:
    return first == second or (os.path.lexists(first) and os.path.samestat(os.lstat(first), os.lstat(second)))


def _listed_name(folder: Path, name: str) -> str:
    try:
        names = os.listdir(folder)
    except OSError:
        return name
    return name if name in names else next((each for each in names if each.casefold() == name.casefold()), name)


@lru_cache(maxsize=256)
def self_and_parents(start: Path) -> tuple[Path, ...]:
    return (start, *start.parents)


def folders_above(path: str) -> Iterator[str]:
    """Yield a path and each of its parents, as strings."""
    yield path
    while path != (folder := os.path.dirname(path)):
        yield (path := folder)


def find_upwards(start: Path, names: Iterable[str]) -> Path | None:
    """Return the nearest folder that holds one of the names."""
    return next((folder for folder, path in _places_upwards(start, *names) if exists(path)), None)


@lru_cache(maxsize=256)
def _places_upwards(start: Path, *names: str) -> list[tuple[Path, str]]:
    return [(folder, f"{folder}/{name}") for folder in self_and_parents(start) for name in names]


def exists(path: str | Path) -> bool:
    try:
        return os.access(path, os.F_OK)  # Unlike `stat`, it raises nothing for the common "no".
    except ValueError:
        return False


def working_directory() -> Path:
    """Return this process's directory, which the agent may have deleted under us."""
    try:
        return Path.cwd()
    except OSError:
        return Path(os.sep)
