"""Finds and reads the files that settings come from."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import IntEnum
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from hookwright.config import formats
from hookwright.config.keys import TYPES, flatten
from hookwright.model.finding import UninspectableError
from hookwright.model.limits import MAX_SETTINGS_BYTES
from hookwright.system.files import path_digest, read_bytes, read_regular, write_private
from hookwright.system.folders import POLICY_VARIABLE, Folders
from hookwright.system.paths import exists, find_upwards, is_inside, real
from hookwright.system.posix import changed_at
from hookwright.system.text import as_first_release_read, decode

FILE_NAME = "hookwright.toml"
PROJECT_FILES = ((".vcp/config.json", formats.vcp), ("workflowhooker.toml", formats.toml), (FILE_NAME, formats.toml))
SYSTEM_POLICY = {
    "darwin": f"/Library/Application Support/Hookwright/{FILE_NAME}",
    "win32": rf"C:\Program Files\Hookwright\{FILE_NAME}",  # Any user may create a folder in ProgramData.
}.get(sys.platform, f"/etc/hookwright/{FILE_NAME}")
_IGNORE_FILES = (".aiignore", ".cursorignore", ".geminiignore")
_CLAUDE_FILES = (".claude/settings.json", ".claude/settings.local.json")
_LAST_VALID_VERSION = 1


class Owner(IntEnum):
    """Whose file it is, in the order in which files are merged."""

    ADMINISTRATOR = 0
    USER = 1
    PROJECT = 2


class Layer(Struct, frozen=True, eq=False):
    """One file. An unchanged file gives the same object, so layers can key a cache."""

    path: Path
    owner: Owner
    values: Mapping[str, Any]
    problems: tuple[str, ...] = ()
    unsupported: tuple[str, ...] = ()
    incomplete: bool = False
    """Some or all of it is missing, and no valid version can stand in."""


def user_file(folders: Folders) -> Path:
    return folders.config / FILE_NAME


def read_layers(project: Path | None, folders: Folders, named: Path | None = None) -> tuple[Layer, ...]:
    """Return the layers that exist, lowest precedence first. `named` takes the place of the project's TOML files."""
    found = (_read(path, form, owner, folders.state) for path, form, owner in _candidates(project, folders, named))
    lower = (layer for layer in found if layer.values or layer.problems or layer.path.suffix == ".toml")
    return (*_read_policies(folders), *lower)


def read_ignore_files(project: Path, folders: Folders) -> tuple[Layer, ...]:
    found = ((find_upwards(project, [name]), name) for name in _IGNORE_FILES)
    paths = (os.path.join(folder, name) for folder, name in found if folder)
    return tuple(_read(path, formats.ignore_file, Owner.PROJECT, folders.state) for path in paths)


def _read_policies(folders: Folders) -> Iterator[Layer]:
    """Their last valid versions are kept beside the user's config, where `--state-dir` does not hide them."""
    if _may_exist(SYSTEM_POLICY):
        yield _read(SYSTEM_POLICY, formats.toml, Owner.ADMINISTRATOR, folders.config)
    if folders.policy and not folders.policy.is_absolute():  # Each cloned repository could supply such a file.
        problem = f"{POLICY_VARIABLE} must be an absolute path. The file is not in force"
        yield Layer(folders.policy, Owner.ADMINISTRATOR, {}, (problem,), incomplete=True)
    elif folders.policy and str(folders.policy) != SYSTEM_POLICY:
        yield _read(str(folders.policy), formats.toml, Owner.ADMINISTRATOR, folders.config)


def _may_exist(path: str) -> bool:
    """A closed folder or a dangling link is a fault to report, not the absence of a policy."""
    try:
        os.lstat(path)
    except OSError as error:
        return not isinstance(error, FileNotFoundError | NotADirectoryError)
    return True


def _candidates(
    project: Path | None, folders: Folders, named: Path | None
) -> Iterator[tuple[str, formats.Format, Owner]]:
    own = [
        (f"{folders.home}/{_CLAUDE_FILES[0]}", formats.claude_settings),
        (f"{folders.home}/.vcp/config.json", formats.vcp),
        (f"{folders.config}/{FILE_NAME}", formats.toml),
    ]
    yield from ((path, form, Owner.USER) for path, form in own if exists(path))
    if project is not None:
        theirs = [(f"{project}/{name}", formats.claude_settings) for name in _CLAUDE_FILES]
        for name, form in PROJECT_FILES[: 1 if named else None]:
            if folder := find_upwards(project, [name]):
                theirs.append((os.path.join(folder, name), form))
        yield from ((path, form, Owner.PROJECT) for path, form in theirs if exists(path) and (path, form) not in own)
    if named:
        yield str(named), formats.toml, Owner.PROJECT if project and _is_part_of(named, project) else Owner.USER


def _is_part_of(file: Path, project: Path) -> bool:
    return is_inside(file, project) or is_inside(real(file), real(project))


def _read(path: str, form: formats.Format, owner: Owner, state: Path) -> Layer:
    try:
        return _parse(path, read_regular(path, MAX_SETTINGS_BYTES), changed_at(os.stat(path)), form, owner, state)
    except OSError as error:
        cause = error.strerror or "cannot be read"
    except RecursionError:
        cause = "it is nested too deeply"
    except (ValueError, UninspectableError) as error:
        cause = re.sub(r"\(?'.{4,}'(?:,\))?", "a key", str(error))  # Some hosts show notices to the model.
    if (document := _last_valid(path, state)) is None:
        return replace(_layer(path, owner, {}, f"{cause}. The file is not in force"), incomplete=True)
    return _layer(path, owner, document, f"{cause}. Its last valid version stays in force")


@lru_cache(maxsize=128)
def _parse(path: str, data: bytes, _changed: int, form: formats.Format, owner: Owner, state: Path) -> Layer:
    """`_changed` is only there to key the cache: content that comes back must become the last valid version again."""
    if owner is Owner.ADMINISTRATOR and not data:  # As a failed deployment leaves it.
        raise ValueError("it is empty")
    document = form(as_first_release_read(decode(data)))
    layer = _layer(path, owner, document)
    if owner is not Owner.ADMINISTRATOR or not layer.problems:
        _save_last_valid(path, document, state)
        return layer
    # Dropping only the bad key would let a typing error switch a company's rule off.
    if (earlier := _last_valid(path, state)) is None:
        return replace(layer, incomplete=True)
    return _layer(
        path, owner, earlier, *(f"{problem}. Its last valid version stays in force" for problem in layer.problems)
    )


def _layer(path: str, owner: Owner, document: formats.Document, *faults: str) -> Layer:
    if not document:
        return Layer(Path(path), owner, {}, faults)
    from hookwright.config.validation import validate

    supported, unsupported = formats.split_unsupported(document)
    values, problems = validate(supported)
    return Layer(Path(path), owner, values, (*faults, *problems), tuple(unsupported))


def _last_valid_file(path: str, state: Path) -> Path:
    return state / "configs" / f"{path_digest(path)}.json"


def _save_last_valid(path: str, document: formats.Document, state: Path) -> None:
    file = _last_valid_file(path, state)
    supported, _ = formats.split_unsupported(document)
    known = {key: value for key, value in flatten(supported) if key in TYPES}  # Others may hold somebody's secret.
    data = json.dumps({"version": _LAST_VALID_VERSION, "settings": known}, default=str).encode()
    kept = read_bytes(file)
    if kept != data and (known or kept):
        with suppress(OSError):
            write_private(file, data)


def _last_valid(path: str, state: Path) -> formats.Document | None:
    with suppress(ValueError, KeyError, TypeError):
        return dict(json.loads(read_bytes(_last_valid_file(path, state)) or b"")["settings"])
    return None
