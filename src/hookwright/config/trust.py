"""The user's word that a project's waiting settings, and the scripts that they name, may take effect."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from hookwright.system.files import name_for, read_bytes, write_private
from hookwright.system.folders import Folders
from hookwright.system.paths import absolute

_VERSION = 1


class Request(msgspec.Struct, frozen=True):
    """A project's setting that needs trust."""

    file: Path
    key: str
    value: Any

    @property
    def subject(self) -> str:
        """The same entry of `ignore` may already hold for secrets, code and tests."""
        return "ignore (for commands and results)" if self.key == "ignore" else self.key


def scripts_named(requests: Sequence[Request], project: Path, folders: Folders) -> list[Path]:
    """Return the files that the requested commands name."""
    commands = [entry.command for request in requests if request.key == "results.transform" for entry in request.value]
    paths = (_expand(word, project, folders.home) for command in commands for word in _words(command))
    return sorted({path for path in paths if os.path.isfile(path)})


def _words(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:
        words = command.split()
    # A name may also stand inside `sh -c '...'`, after `--option=`, or as the module of `python -m`.
    pieces = {piece for word in words for piece in (word, *word.split(), word.partition("=")[2]) if piece}
    return [*pieces, *(f"{piece.replace('.', '/')}{end}" for piece in pieces for end in (".py", "/__main__.py"))]


def _expand(word: str, project: Path, home: Path) -> Path:
    for name, folder in (("CLAUDE_PROJECT_DIR", project), ("PWD", project), ("HOME", home)):
        word = word.replace(f"${{{name}}}", str(folder)).replace(f"${name}", str(folder))
    return absolute(f"{home}{word[1:]}" if word.startswith("~/") else word, project)


def _digest(requests: Sequence[Request], project: Path, folders: Folders) -> str:
    settings = [(request.key, msgspec.to_builtins(request.value)) for request in requests]
    scripts = [
        (str(path), sha256(read_bytes(path) or b"").hexdigest()) for path in scripts_named(requests, project, folders)
    ]
    return sha256(json.dumps([settings, scripts], sort_keys=True).encode()).hexdigest()


def _record_file(project: Path, folders: Folders) -> Path:
    # Beside the user's config, not under the state folder: `--state-dir` can come from a project's own hook command.
    return folders.config / "trust" / f"{name_for(os.path.realpath(project))}.json"


def is_trusted(requests: Sequence[Request], project: Path, folders: Folders) -> bool:
    with suppress(ValueError, KeyError, TypeError):
        recorded = json.loads(read_bytes(_record_file(project, folders)) or b"")["digest"]
        return bool(recorded == _digest(requests, project, folders))
    return False


def grant(requests: Sequence[Request], project: Path, folders: Folders) -> None:
    record = {"version": _VERSION, "project": str(project), "digest": _digest(requests, project, folders)}
    write_private(_record_file(project, folders), json.dumps(record).encode())


def revoke(project: Path, folders: Folders) -> None:
    _record_file(project, folders).unlink(missing_ok=True)
